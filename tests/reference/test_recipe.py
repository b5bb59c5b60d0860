"""The manual's lit test of a pass finds a real miscompile, and prints what the manual shows."""

import os
import subprocess
import sysconfig

from ..manual import blocks
from .mlir import driver


def run_lines(text, folder):
    """Runs a lit test's RUN lines under LLVM 22, and gives the result of each."""
    (folder / "before.mlir").write_text(text)
    (folder / "mlir-opt").symlink_to(driver(22).resolve())
    path = os.pathsep.join([str(folder), sysconfig.get_path("scripts"), os.environ["PATH"]])
    lines = [line.removeprefix("// RUN: ") for line in text.splitlines() if line.startswith("// RUN: ")]
    commands = [line.replace("%s", "before.mlir").replace("%t", "after.mlir") for line in lines]
    environment = os.environ | {"PATH": path}
    return [
        subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
        for command in commands
    ]


def recipe():
    (text,) = [block for block in blocks("docs/recipes.md", "mlir") if "--compare" in block]
    return text


def test_the_recipe_catches_the_miscompile(tmp_path):
    rewrite, comparison = run_lines(recipe(), tmp_path)
    assert (rewrite.returncode, comparison.returncode) == (0, 1)
    assert [comparison.stderr] == blocks("docs/recipes.md", "text")


def test_the_recipe_passes_where_the_pass_is_right(tmp_path):
    plain_matmul = recipe().replace("addf %acc, %negated", "addf %acc, %product")
    plain_matmul = plain_matmul.replace("    %negated = arith.negf %product : f32\n", "")
    assert [done.returncode for done in run_lines(plain_matmul, tmp_path)] == [0, 0]
    assert "linalg.matmul" in (tmp_path / "after.mlir").read_text()
