"""Runs tests/lit under the real lit, and shows that the suite can fail."""

import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

SUITE = Path(__file__).parents[1] / "lit"
TESTS = sorted(SUITE.rglob("*.mlir"))

_DROPS_COMMENTS = re.compile(r"--strip-comments|-linalg-(specialize-generic|generalize-named|categorize|morph)-ops")
_SHOWS_NO_IR = re.compile(r"-o %t 2>&1|--input-file %t")


def lit(path: Path) -> subprocess.CompletedProcess[str]:
    program = Path(sysconfig.get_path("scripts"), "lit")
    return subprocess.run([program, "--verbose", "--workers=1", path], capture_output=True, text=True)


def test_the_suite_passes() -> None:
    done = lit(SUITE)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"Total Discovered Tests: {len(TESTS)}\n" in done.stdout


@pytest.mark.parametrize(
    ("directive", "passes"),
    [
        ("CHECK: linalg.exp ins(", True),
        ("CHECK: linalg.log ins(", False),
        ("CHECK: linalg.generic", False),
        ("CHECK-NOT: linalg.exp", False),
    ],
)
def test_a_wrong_check_line_fails(tmp_path: Path, directive: str, passes: bool) -> None:
    shutil.copy(SUITE / "lit.cfg.py", tmp_path)
    (tmp_path / "exp.mlir").write_text(f"""\
// RUN: linalg-specialize --strip-comments %s | FileCheck %s
// {directive}
#i = affine_map<(i) -> (i)>
func.func @f(%a: memref<4xf32>, %c: memref<4xf32>) {{
  linalg.generic {{indexing_maps = [#i, #i], iterator_types = ["parallel"]}}
      ins(%a : memref<4xf32>) outs(%c : memref<4xf32>) {{
  ^bb0(%x: f32, %out: f32):
    %0 = math.exp %x : f32
    linalg.yield %0 : f32
  }}
  return
}}
""")
    done = lit(tmp_path)
    assert done.returncode == (0 if passes else 1), done.stdout + done.stderr
    assert ("exp.mlir:2: error:" in done.stdout) != passes


def test_no_check_line_can_match_its_own_echo() -> None:
    commands = [
        (test.name, command)
        for test in TESTS
        for command in re.findall(r"// RUN: (.*FileCheck.*)", test.read_text().replace("\\\n// RUN:", ""))
    ]
    assert {name for name, _ in commands} == {test.name for test in TESTS}
    assert [each for each in commands if not (_DROPS_COMMENTS.search(each[1]) or _SHOWS_NO_IR.search(each[1]))] == []
