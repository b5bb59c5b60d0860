"""--diff shows exactly what a real run would do."""

import difflib
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from linalg_specialize.cli.diff import header, hunks
from linalg_specialize.output.splice import Edit
from linalg_specialize.syntax import source

from .running import contents, create, output_of, run
from .samples import GENERIC, GENERIC_OP, MALFORMED, NAMED, STAYING_OP, function

_ONE_LINE_OP = b" ".join(GENERIC_OP.split()) + b" "
_SHAPES = {
    "plain": GENERIC,
    "crlf": GENERIC.replace(b"\n", b"\r\n"),
    "no final newline": GENERIC.rstrip(),
    "crlf and no final newline": GENERIC.replace(b"\n", b"\r\n").rstrip(),
    "bom": b"\xef\xbb\xbf" + GENERIC,
    "bom and two comments": b"\xef\xbb\xbf// one\n" + GENERIC,
    "adjacent": function(GENERIC_OP, GENERIC_OP),
    "two on a line": function(_ONE_LINE_OP, _ONE_LINE_OP),
    "all on one line": b" ".join(GENERIC.split()[3:]),
    "op at the very end": GENERIC.removesuffix(b"\n  return\n}\n") + b" return }",
    "comment inside": GENERIC.replace(b"%x : f32\n", b"%x : f32 // why\n"),
    "comment at the very end": GENERIC + b"// the end",
    "only comments": b"// one\n// two\n",
    "lone carriage return": b'#a = "\x0c"\r#b = 1\n' + GENERIC,
    "modèle 模型": GENERIC.replace(b"A comment", b"caf\xc3\xa9 \xff"),
    "network": (Path(__file__).parents[2] / "examples" / "network.mlir").read_bytes(),
} | {f"gap of {gap}": function(GENERIC_OP, b"\n" * gap, GENERIC_OP, STAYING_OP, GENERIC_OP) for gap in (1, 5, 6, 7, 8)}


@pytest.mark.parametrize("options", [(), ("--strip-comments", "--split-payloads")], ids=["default", "more edits"])
@pytest.mark.parametrize(
    "applier",
    [("patch", "-p0", "--binary", "--fuzz=0", "--force"), ("git", "apply", "-p0", "-v")],
    ids=["patch", "git"],
)
def test_applying_it_gives_the_real_output(applier: tuple[str, ...], options: tuple[str, ...]) -> None:
    if not shutil.which(applier[0]):
        pytest.skip(f"{applier[0]} is not installed")
    files = {f"tree/{name}.mlir": text for name, text in _SHAPES.items()}
    create(files)
    output_of("-i", "tree", *options)
    rewritten = contents()
    assert sum(rewritten[name] == files[name] for name in files) <= 1

    create(files)
    diff = output_of("--diff", ".", *options)
    assert contents() == files
    applied = subprocess.run(applier, input=diff, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert applied.returncode == 0, applied.stdout.decode(errors="replace")
    assert b"offset" not in applied.stdout
    assert {name: Path(name).read_bytes() for name in files} == rewritten


def test_it_reads_as_any_unified_diff() -> None:
    lines = difflib.diff_bytes(difflib.unified_diff, GENERIC.splitlines(True), NAMED.splitlines(True))
    old, new, *hunks = output_of("--diff", input=GENERIC).splitlines(True)
    assert (old.split(), new.split()) == ([b"---", b"<stdin>"], [b"+++", b"<stdin>"])
    assert hunks == list(lines)[2:]


def test_it_is_empty_when_nothing_changes() -> None:
    assert output_of("--diff", input=NAMED) == b""


def test_with_check_it_sets_the_status() -> None:
    done = run("--diff", "--check", input=GENERIC)
    assert done.returncode == 1
    assert b"\n+  linalg.exp\n" in done.stdout


def test_a_bad_file_does_not_hide_the_others() -> None:
    create({"a.mlir": MALFORMED, "b.mlir": GENERIC})
    done = run("--diff", "a.mlir", "b.mlir")
    assert done.returncode == 1
    assert done.stderr.startswith(b"a.mlir:4:3: error: ")
    assert done.stdout.startswith(b"--- b.mlir")


@pytest.mark.skipif(not shutil.which("patch"), reason="patch is not installed")
def test_any_edits_give_a_diff_that_applies(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(source, "PIECE", 3)  # so that lines span several pieces
    rng, diff, expected = random.Random(1), b"", {}
    for number in range(400):
        old = bytes(rng.choices(b"abc\n\n", k=rng.randrange(1, 60)))
        cuts = sorted(rng.choices(range(len(old) + 1), k=2 * rng.randrange(1, 5)))
        edits = [Edit(*span, bytes(rng.choices(b"X\n", k=rng.randrange(3)))) for span in zip(cuts[::2], cuts[1::2])]
        edits = [edit for edit in edits if edit.text or edit.start < edit.end]
        new = old
        for edit in reversed(edits):
            new = new[: edit.start] + edit.text + new[edit.end :]
        name = f"{number}.mlir"
        create({name: old})
        expected[name] = new
        if edits:
            diff += header(name) + b"".join(hunks(source.Source(old, name), edits))
    applied = subprocess.run(["patch", "-p0", "--binary", "--fuzz=0", "--force"], input=diff, capture_output=True)
    assert applied.returncode == 0, applied.stdout + applied.stderr
    assert contents() == expected
