"""Reading inputs in bounded memory, and writing outputs all at once or not at all.

A small file's run is all start-up, so `pathlib` is not used, and `tempfile` and `shutil` load only where needed.
"""

from __future__ import annotations

import mmap
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import IO

from ..errors import SpecializeError
from ..syntax.source import Buffer, Source

STANDARD_STREAM = "-"
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/")  # may lead to a file that the caller has open
_SPOOL_BYTES = 4 * 2**20


@contextmanager
def _failing_as(action: str, path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SpecializeError(f"cannot {action}: {error.strerror or error}", path, 1, 1) from None


def say(message: object, end: str = "\n") -> None:
    """To standard error. If nobody listens there, the work and its exit status stand."""
    with suppress(OSError), open(2, "w", errors="backslashreplace", closefd=False) as stream:
        print(message, end=end, file=stream)


def display_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_STREAM else path


def _mapped(file: IO[bytes], name: str) -> Source:
    file.flush()
    size = os.fstat(file.fileno()).st_size
    return Source(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if size else b"", name)


def read_source(path: str) -> Source:
    """A pipe is spooled to a temporary file first, so that it can be mapped like any other."""
    name = display_name(path)
    with _failing_as("read it", name), open(0 if path == STANDARD_STREAM else path, "rb") as file:
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode) and status.st_size and not file.tell():
            return _mapped(file, name)
        # An endless device of binary data is refused before it fills the disk.
        head = Source(file.read(_SPOOL_BYTES), name)
        if head.size < _SPOOL_BYTES or not head.is_text:
            return head
        return through_temporary_file(name, lambda spool: _copy(file, spool, head.data))


def through_temporary_file(name: str, fill: Callable[[IO[bytes]], object]) -> Source:
    import tempfile

    with tempfile.TemporaryFile() as spool:
        fill(spool)
        return _mapped(spool, name)


def _copy(source: IO[bytes], target: IO[bytes] | Output, head: Buffer = b"") -> None:
    import shutil

    target.write(head)
    shutil.copyfileobj(source, target)


class Output:
    """Set `wanted` to False to leave the target as it was."""

    def __init__(self, file: IO[bytes]) -> None:
        self.write = file.write
        self.wanted = True


@contextmanager
def writing(path: str) -> Iterator[Output]:
    """The target changes only if the block ends without an error."""
    is_standard = path == STANDARD_STREAM
    with _failing_as("write it", "<stdout>" if is_standard else path):
        if is_standard or _cannot_be_replaced(path):
            # A reader that closes the pipe has what it wanted.
            with suppress(BrokenPipeError), open(1, "wb", closefd=False) if is_standard else open(path, "ab") as stream:
                yield from _spooled(nullcontext(Output(stream)))
        else:
            yield from _replacing(os.path.realpath(path))


@contextmanager
def rewriting(path: str) -> Iterator[Output]:
    """As `writing`, but neither the file nor its folder is touched unless the output is wanted."""
    with _failing_as("write it", path):
        yield from _spooled(writing(path))


def _cannot_be_replaced(path: str) -> bool:
    return path.startswith(_DESCRIPTORS) or path.endswith(os.sep) or (os.path.exists(path) and not os.path.isfile(path))


def _spooled(destination: AbstractContextManager[Output]) -> Iterator[Output]:
    import tempfile

    with tempfile.SpooledTemporaryFile(_SPOOL_BYTES) as spool:
        yield (output := Output(spool))
        if output.wanted:
            spool.seek(0)
            with destination as target:
                _copy(spool, target)


def _replacing(target: str) -> Iterator[Output]:
    folder, name = os.path.split(target)
    temporary = os.path.join(folder, f".{name[:48]}.{os.urandom(4).hex()}.tmp")
    old = os.stat(target) if os.path.exists(target) else None
    if old:  # a rename would get past the file's own permissions
        os.close(os.open(target, os.O_WRONLY))
    try:
        with open(temporary, "xb", buffering=2**18) as file:
            if old:
                os.chmod(temporary, stat.S_IMODE(old.st_mode))
            yield (output := Output(file))
        if output.wanted:
            if old:
                with suppress(OSError, AttributeError):
                    os.chown(temporary, old.st_uid, old.st_gid)
            os.replace(temporary, target)
    finally:
        with suppress(OSError):
            os.unlink(temporary)


def _below(top: str) -> list[str]:
    found: list[str] = []
    # A folder that cannot be listed is passed on, so that reading it reports the error.
    for folder, subfolders, names in os.walk(top, onerror=lambda error: found.append(error.filename)):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        found.extend(os.path.join(folder, name) for name in sorted(names) if name.endswith(".mlir"))
    return found


def mlir_files(paths: Iterable[str]) -> list[str]:
    """Each file once. A folder stands for the `.mlir` files below it, outside hidden folders."""
    found = []
    for path in paths:
        found += _below(path) if path != STANDARD_STREAM and os.path.isdir(path) else [path]
    first_spellings: dict[str, str] = {}
    for path in found:
        first_spellings.setdefault(os.path.realpath(path), path)
    return list(first_spellings.values())
