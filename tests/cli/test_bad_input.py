"""Bad input gets status 1 and one located message."""

import os

import pytest

from .running import PROGRAM, contents, create, error_of, output_of, run
from .samples import GENERIC, GENERIC_OP, MALFORMED, MALFORMED_OP, NAMED, NAMED_OP, PRECIOUS, function

_BAD = {
    "cut in an op": (GENERIC[: GENERIC.index(b"math.exp")], "closed"),
    "cut after an op": (GENERIC.removesuffix(b"}\n"), "closed"),
    "cut in a string": (GENERIC[: GENERIC.index(b"rallel")], "string"),
    "bytecode": (b"ML\xefR\x0dMLIR22.0.0\0\1", "mlir-opt"),
    "utf-16": (GENERIC.decode().encode("utf-16"), "UTF-8"),
    "utf-16 with no bom": (GENERIC.decode().encode("utf-16-be"), "UTF-8"),
    "binary": (bytes(range(256)), "binary"),
    "undefined alias": (GENERIC.replace(b"#i =", b"#j ="), "#i"),
    "circular alias": (GENERIC.replace(b"affine_map<(i) -> (i)>", b"#i"), "#i"),
    "too few maps": (MALFORMED, "map"),
}


@pytest.mark.parametrize(("text", "clue"), _BAD.values(), ids=_BAD)
def test_it_is_named_and_the_old_output_stays(text: bytes, clue: str) -> None:
    files = {"in.mlir": text, "out.mlir": PRECIOUS}
    create(files)
    message = error_of("in.mlir", "-o", "out.mlir")
    assert message.startswith("in.mlir:")
    assert clue in message
    assert contents() == files


def test_a_missing_file() -> None:
    assert (
        error_of("modèle.mlir", "-o", "out.mlir") == "modèle.mlir:1:1: error: cannot read it: No such file or directory"
    )
    assert contents() == {}


def test_an_unreadable_file(unprivileged: tuple[str, ...]) -> None:
    create({"in.mlir": GENERIC})
    os.chmod("in.mlir", 0)
    assert error_of("in.mlir", program=unprivileged) == "in.mlir:1:1: error: cannot read it: Permission denied"


def test_endless_binary_data_is_refused() -> None:
    assert "binary" in error_of("/dev/zero")


def test_the_caret_stands_under_the_fault_in_a_line_cut_short() -> None:
    line = b" " * 5000 + b" ".join(MALFORMED_OP.split()) + b" " * 5000
    head, excerpt, caret = run(input=function(line)).stderr.decode().splitlines()
    assert head.startswith("<stdin>:4:5001: error: ")
    assert len(excerpt) < 200
    assert excerpt[caret.index("^") :].startswith("linalg.generic")


def test_a_message_holds_no_escapes_from_the_text_or_the_path() -> None:
    create({"\x1b[2J.mlir": MALFORMED.replace(b"{index", b'{doc = "\x1b[2J", index')})
    done = run("\x1b[2J.mlir")
    assert done.stderr.count(b"?[2J") == 2
    assert b"\x1b" not in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_a_path_is_shown_whatever_the_encoding(encoding: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PYTHONIOENCODING", encoding)
    assert error_of(os.fsdecode(b"\xc3\xa9\xff.mlir")).endswith(
        ".mlir:1:1: error: cannot read it: No such file or directory"
    )


def test_keep_going_leaves_a_malformed_op_and_rewrites_the_rest() -> None:
    done = run("--keep-going", "-q", input=function(MALFORMED_OP, GENERIC_OP))
    assert (done.returncode, done.stdout) == (0, function(MALFORMED_OP, NAMED_OP))
    assert done.stderr.startswith(b"<stdin>:4:3: warning: ")
    assert done.stderr.count(b"\n") == 1


@pytest.mark.parametrize("case", ["cut in an op", "binary"])
def test_keep_going_does_not_excuse_a_broken_file(case: str) -> None:
    text, clue = _BAD[case]
    assert clue in error_of("--keep-going", input=text)


def test_only_strict_refuses_custom_syntax() -> None:
    assert output_of(input=GENERIC) == NAMED
    assert error_of("--strict", input=GENERIC).startswith("<stdin>:3:1: error: ")


def test_a_huge_op_is_refused_for_its_size_before_memory_runs_out() -> None:
    create({"in.mlir": GENERIC.replace(b"^bb0", b"%x " * 5_000_000 + b"^bb0")})
    limited = ("sh", "-c", 'ulimit -v 200000; exec "$@"', "sh", *PROGRAM)
    assert "longer than" in error_of("in.mlir", program=limited)
