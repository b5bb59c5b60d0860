"""-o writes all of its file, or none of it."""

import os
import resource
import stat
from pathlib import Path

import pytest

from .running import contents, create, error_of, output_of
from .samples import GENERIC, GENERIC_OP, MALFORMED_OP, NAMED, PRECIOUS, function


def test_a_new_file_follows_the_umask() -> None:
    assert output_of("-o", "out.mlir", input=GENERIC, umask=0o027) == b""
    assert contents() == {"out.mlir": NAMED}
    assert stat.S_IMODE(os.stat("out.mlir").st_mode) == 0o640


def test_a_reader_of_the_old_file_never_sees_the_new_one() -> None:
    create({"out.mlir": PRECIOUS * 100})
    with open("out.mlir", "rb") as old:
        output_of("-o", "out.mlir", input=GENERIC)
        assert old.read() == PRECIOUS * 100
    assert contents() == {"out.mlir": NAMED}


def test_it_is_written_when_nothing_changes() -> None:
    output_of("-o", "out.mlir", input=NAMED)
    assert contents() == {"out.mlir": NAMED}


def test_it_may_be_the_input() -> None:
    create({"in.mlir": GENERIC})
    output_of("in.mlir", "-o", "in.mlir")
    assert contents() == {"in.mlir": NAMED}


def test_a_symlink_is_written_through() -> None:
    os.symlink("real.mlir", "link.mlir")
    output_of("-o", "link.mlir", input=GENERIC)
    assert os.readlink("link.mlir") == "real.mlir"
    assert Path("real.mlir").read_bytes() == NAMED


def test_a_named_pipe_is_written_to_and_not_replaced() -> None:
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        output_of("-o", "pipe", input=GENERIC)
        assert reader.read() == NAMED
    assert Path("pipe").is_fifo()


def test_a_device_is_written_to() -> None:
    assert output_of("-o", "/dev/stdout", input=GENERIC) == NAMED


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_a_descriptor_that_appends_to_a_file_does_not_replace_it(name: str) -> None:
    create({"log": PRECIOUS})
    with open("log", "ab") as log:
        output_of("-o", name, input=GENERIC, stdout=log)
    assert contents() == {"log": PRECIOUS + NAMED}


@pytest.mark.parametrize("name", ["modèle 模型.mlir", "x" * 250 + ".mlir", "🙂" * 62 + ".mlir"], ids=len)
def test_any_name_that_the_system_takes_will_do(name: str) -> None:
    create({name: GENERIC})
    output_of(name, "-o", name)
    assert contents() == {name: NAMED}


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("missing/out.mlir", "No such file or directory"),
        ("missing/", "Is a directory"),
        ("folder", "Is a directory"),
        ("folder/file/out.mlir", "Not a directory"),
    ],
)
def test_a_path_that_can_be_no_file_is_an_error(target: str, cause: str) -> None:
    create({"folder/file": PRECIOUS})
    assert error_of("-o", target, input=GENERIC) == f"{target}:1:1: error: cannot write it: {cause}"
    assert contents() == {"folder/file": PRECIOUS}


@pytest.mark.parametrize("locked", ["folder", "folder/out.mlir"])
def test_an_unwritable_output_stays(unprivileged: tuple[str, ...], locked: str) -> None:
    create({"folder/out.mlir": PRECIOUS})
    os.chmod(locked, 0o555)
    message = error_of("-o", "folder/out.mlir", input=GENERIC, program=unprivileged)
    assert message == "folder/out.mlir:1:1: error: cannot write it: Permission denied"
    assert contents() == {"folder/out.mlir": PRECIOUS}


@pytest.mark.parametrize("comment_count", [1000, 100_000], ids=["on closing", "midway"])
def test_a_full_disk_leaves_the_old_output(comment_count: int) -> None:
    def limit_file_size() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    files = {"in.mlir": b"// padding\n" * comment_count + GENERIC, "out.mlir": PRECIOUS}
    create(files)
    message = error_of("in.mlir", "-o", "out.mlir", preexec_fn=limit_file_size)
    assert message == "out.mlir:1:1: error: cannot write it: File too large"
    assert contents() == files


@pytest.mark.parametrize("target", ["in.mlir", "old.mlir", "new.mlir"])
def test_an_error_after_much_output_changes_no_file(target: str) -> None:
    files = {"in.mlir": b"// padding\n" * 100_000 + function(GENERIC_OP, MALFORMED_OP), "old.mlir": PRECIOUS}
    create(files)
    assert error_of("in.mlir", "-o", target).startswith("in.mlir:100010:3: error: ")
    assert contents() == files
