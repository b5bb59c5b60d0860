"""Reading inputs in bounded memory, and writing outputs all at once or not at all.

A small file's run is all start-up, so `pathlib` is not used, and `tempfile` and `shutil` load only where needed.
"""

from __future__ import annotations

import mmap
import os
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import IO

from ..errors import SpecializeError
from ..records import NamedTuple
from ..syntax.source import Buffer, Source
from .paths import STANDARD_STREAM, can_be_replaced, display_name

_SPOOL_BYTES = 4 * 2**20  # more than this waits in a temporary file


class Input(NamedTuple):
    source: Source
    status: os.stat_result  # from before it was read


class Output:
    """A file that is being written. Set `wanted` to False to leave the target as it was."""

    def __init__(self, file: IO[bytes]) -> None:
        self.write = file.write
        self.wanted = True


@contextmanager
def failing_as(action: str, path: str) -> Iterator[None]:
    """Turns the system's errors into ours, such as "a.mlir:1:1: error: cannot read it: Permission denied"."""
    try:
        yield
    except OSError as error:
        raise SpecializeError(f"cannot {action}: {error.strerror or error}", path, 1, 1) from None


def say(message: object, end: str = "\n") -> None:
    """Prints to standard error. If nobody listens there, the work and its exit status stand."""
    with suppress(OSError), open(2, "w", errors="backslashreplace", closefd=False) as stream:
        print(message, end=end, file=stream)


def read_input(path: str) -> Input:
    """Maps a file into memory. A pipe that holds much is copied to a temporary file first."""
    name, is_standard = display_name(path), path == STANDARD_STREAM
    with failing_as("read it", name), open(0 if is_standard else path, "rb", closefd=not is_standard) as file:
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode) and status.st_size and not file.tell():
            return Input(mapped(file, name), status)
        # An endless device of binary data is refused before it fills the disk.
        head = Source(file.read(_SPOOL_BYTES), name)
        if head.size < _SPOOL_BYTES or not head.is_text:
            return Input(head, status)
        with temporary_file() as spool:
            copy(file, spool, head.data)
            return Input(mapped(spool, name), status)


def mapped(file: IO[bytes], name: str) -> Source:
    """All of an open file. The source stays valid when the file is closed."""
    file.flush()
    size = os.fstat(file.fileno()).st_size
    return Source(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if size else b"", name)


def temporary_file() -> IO[bytes]:
    import tempfile

    return tempfile.TemporaryFile()


def temporary_folder() -> AbstractContextManager[str]:
    import tempfile

    try:
        return tempfile.TemporaryDirectory()
    except OSError as error:
        raise SpecializeError(f"cannot make a temporary folder: {error.strerror or error}") from None


def copy(source: IO[bytes], target: IO[bytes] | Output, head: Buffer = b"") -> None:
    """Writes `head`, and then the rest of the source."""
    import shutil

    target.write(head)
    shutil.copyfileobj(source, target)


@contextmanager
def writing(path: str, made_from: os.stat_result | None = None) -> Iterator[Output]:
    """Opens an output. The target changes only if the block ends without an error.

    `made_from` is the status of the input. If the target is that file, it is replaced only if it has not changed since.
    """
    is_standard = path == STANDARD_STREAM
    with failing_as("write it", "<stdout>" if is_standard else path):
        if not is_standard and can_be_replaced(path):
            is_input = made_from and os.path.exists(path) and os.path.samestat(made_from, os.stat(path))
            with _replacing(path, made_from if is_input else None) as output:
                yield output
            return
        # A pipe, a device or an open descriptor.
        with (
            suppress(BrokenPipeError),  # a reader that closes the pipe has what it wanted
            open(1, "wb", closefd=False) if is_standard else open(path, "ab") as stream,
            _spooled(nullcontext(Output(stream))) as output,
        ):
            yield output


@contextmanager
def rewriting(path: str, made_from: os.stat_result) -> Iterator[Output]:
    """As `writing` onto the input, but neither the file nor its folder is touched unless the output is wanted."""
    with failing_as("write it", path), _spooled(_replacing(path, made_from)) as output:
        yield output


@contextmanager
def _spooled(destination: AbstractContextManager[Output]) -> Iterator[Output]:
    """Gathers the output, and opens the destination only when all of it is there."""
    import tempfile

    with tempfile.SpooledTemporaryFile(_SPOOL_BYTES) as spool:
        output = Output(spool)
        yield output
        if output.wanted:
            spool.seek(0)
            with destination as target:
                copy(spool, target)


@contextmanager
def _replacing(path: str, expected: os.stat_result | None) -> Iterator[Output]:
    """Writes a file beside the target, and renames it. With `expected`, the target must still have that status."""
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    temporary = os.path.join(folder, f".{name[:48]}.{os.urandom(4).hex()}.tmp")
    old = os.stat(target) if os.path.exists(target) else None
    if old:  # a rename would get past the file's own permissions
        os.close(os.open(target, os.O_WRONLY))
    try:
        with open(temporary, "xb", buffering=2**18) as file:
            if old:
                os.chmod(temporary, stat.S_IMODE(old.st_mode))
            output = Output(file)
            yield output
        if output.wanted:
            if old:
                _copy_owner(old, temporary)
            if expected and _has_changed(path, expected):
                raise SpecializeError("it changed after it was read, so it is left as it is; run again", path, 1, 1)
            os.replace(temporary, target)
    finally:
        with suppress(OSError):
            os.unlink(temporary)


def _copy_owner(old: os.stat_result, path: str) -> None:
    with suppress(OSError, AttributeError):  # only root gives files away, and Windows has no owners
        os.chown(path, old.st_uid, old.st_gid)


def _has_changed(path: str, before: os.stat_result) -> bool:
    try:
        now = os.stat(path)
    except FileNotFoundError:
        return True
    return not os.path.samestat(now, before) or (now.st_size, now.st_mtime_ns) != (before.st_size, before.st_mtime_ns)
