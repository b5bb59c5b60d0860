"""Standard input, output and error."""

import os
import sys
from collections.abc import Iterator

import pytest

from .running import contents, create, error_of, needs_full_device, output_of, redirected, run
from .samples import GENERIC, GENERIC_OP, MALFORMED_OP, NAMED, function


@pytest.fixture
def closed_pipe() -> Iterator[int]:
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("arguments", [(), ("-",), ("-o", "-"), ("/dev/stdin",)])
def test_a_pipe_goes_to_standard_output(arguments: tuple[str, ...]) -> None:
    assert output_of(*arguments, input=GENERIC) == NAMED


def test_a_file_goes_to_standard_output_and_stays_as_it_was() -> None:
    create({"in.mlir": GENERIC})
    assert output_of("in.mlir") == NAMED
    assert contents() == {"in.mlir": GENERIC}


@pytest.mark.parametrize("skipped", [b"", b"read by another program {\n"])
def test_a_redirected_file_is_read_from_where_it_stands(skipped: bytes) -> None:
    create({"in.mlir": skipped + GENERIC})
    with open("in.mlir", "rb", buffering=0) as file:
        file.seek(len(skipped))
        assert output_of(stdin=file) == NAMED


def test_a_pipe_too_large_to_hold_in_memory_arrives_whole() -> None:
    weights = b'#weights = dense<"0x' + b"00" * 3 * 2**20 + b'"> : tensor<3145728xi8>\n'
    assert output_of(input=weights + GENERIC) == weights + NAMED


def test_empty_input_gives_empty_output() -> None:
    create({"empty.mlir": b""})
    assert output_of("empty.mlir") == output_of(input=b"") == b""


def test_a_bom_line_ends_and_stray_bytes_pass_through() -> None:
    def dressed(text: bytes) -> bytes:
        return b"\xef\xbb\xbf// caf\xc3\xa9 \xff\r\n" + text.replace(b"\n", b"\r\n").rstrip()

    assert output_of(input=dressed(GENERIC)) == dressed(NAMED)


def test_nothing_is_printed_before_a_late_error() -> None:
    assert error_of(input=function(GENERIC_OP, MALFORMED_OP)).startswith("<stdin>:10:3: error: ")


def test_the_module_runs_as_the_program() -> None:
    module = (sys.executable, "-m", "linalg_specialize")
    assert output_of(input=GENERIC, program=module) == NAMED
    assert output_of("-h", program=module).startswith(b"Usage: linalg-specialize ")


@pytest.mark.parametrize("arguments", [(), ("--diff",), ("--report", "-"), ("--list-ops",)])
def test_a_closed_pipe_ends_quietly(closed_pipe: int, arguments: tuple[str, ...]) -> None:
    done = run(*arguments, input=GENERIC, stdout=closed_pipe)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_closed_pipe_does_not_hide_what_check_found(closed_pipe: int) -> None:
    assert run("--check", "--diff", input=GENERIC, stdout=closed_pipe).returncode == 1


def test_a_closed_pipe_does_not_hide_bad_input(closed_pipe: int) -> None:
    create({"bad.mlir": function(MALFORMED_OP)})
    assert run("-i", "bad.mlir", stdout=closed_pipe, stderr=closed_pipe).returncode == 1


def test_explaining_to_a_closed_pipe_still_writes_the_output(closed_pipe: int) -> None:
    assert run("--explain", "-o", "out.mlir", input=GENERIC, stderr=closed_pipe).returncode == 0
    assert contents() == {"out.mlir": NAMED}


def test_a_closed_pipe_does_not_cost_the_report(closed_pipe: int) -> None:
    assert run("--report", "report.json", input=GENERIC, stdout=closed_pipe).returncode == 0
    assert b'"linalg.exp"' in contents()["report.json"]


@needs_full_device
@pytest.mark.parametrize("arguments", [(), ("--diff",), ("--report", "-"), ("--list-ops",)])
def test_full_standard_output_is_an_error(arguments: tuple[str, ...]) -> None:
    message = error_of(*arguments, input=GENERIC, program=redirected(">/dev/full"))
    assert message == "<stdout>:1:1: error: cannot write it: No space left on device"


def test_a_missing_stream_is_an_error_where_it_is_needed() -> None:
    assert error_of(program=redirected("<&-")).startswith("<stdin>:1:1: error: cannot read it")
    assert error_of(input=GENERIC, program=redirected(">&-")).startswith("<stdout>:1:1: error: cannot write it")


def test_missing_streams_do_no_harm_otherwise() -> None:
    create({"in.mlir": GENERIC})
    assert run("in.mlir", "--explain", "-o", "out.mlir", program=redirected("<&- >&- 2>&-")).returncode == 0
    assert contents() == {"in.mlir": GENERIC, "out.mlir": NAMED}
