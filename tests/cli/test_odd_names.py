"""Files whose names begin with a space or a dash."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from .running import contents, create, output_of, run, usage_error_of
from .samples import GENERIC, NAMED

_HOOKS = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
_REWRITE, _CHECK = (shlex.split(entry) for entry in re.findall(r"entry: linalg-specialize (.*)", _HOOKS))
_DASHED = ["-a.mlir", "-i.mlir", "--check.mlir", "--report=b.mlir", "-o=c.mlir", "-folder/d.mlir"]


@pytest.mark.parametrize("applier", [("patch", "-p0", "--force"), ("git", "apply", "-p0")], ids=["patch", "git"])
def test_a_diff_keeps_the_blanks_around_a_name(applier):
    if not shutil.which(applier[0]):
        pytest.skip(f"{applier[0]} is not installed")
    names = [" a.mlir", "  b c.mlir", " folder/ d.mlir", "e.mlir ", "-f.mlir"]
    create(dict.fromkeys(names, GENERIC))
    subprocess.run(applier, input=output_of("--diff", "--", *names), check=True, capture_output=True)
    assert contents() == dict.fromkeys(names, NAMED)


def test_the_hooks_take_names_with_a_leading_dash():
    create(dict.fromkeys(_DASHED, GENERIC))
    checked = run(*_CHECK, "--target=22", *_DASHED)
    assert checked.returncode == 1
    assert sorted(re.findall(r"^--- (.*)\t", checked.stdout.decode(), re.MULTILINE)) == sorted(_DASHED)
    output_of(*_REWRITE, "--target=22", *_DASHED)
    assert contents() == dict.fromkeys(_DASHED, NAMED)


def test_such_a_word_is_an_option_unless_the_file_exists():
    assert "No such option" in usage_error_of("-i", "-missing.mlir")


def test_a_file_does_not_take_the_place_of_an_option_or_its_value():
    create({"a.mlir": GENERIC, "-q": b"", "-b.mlir": b""})
    output_of("-q", "a.mlir", "-o", "-b.mlir")
    assert contents() == {"a.mlir": GENERIC, "-q": b"", "-b.mlir": NAMED}
