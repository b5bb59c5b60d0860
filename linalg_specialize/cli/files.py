"""Reading inputs in bounded memory, and writing outputs all at once or not at all."""

from __future__ import annotations

import mmap
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from ..errors import SpecializeError
from ..syntax.source import Source

STANDARD_STREAM = "-"
_SPOOL_BYTES = 4 * 2**20


@contextmanager
def _failing_as(action: str, path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise SpecializeError(f"cannot {action}: {error.strerror or error}", path, 1, 1) from None


def display_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_STREAM else path


def mapped(file: IO[bytes], name: str) -> Source:
    file.flush()
    size = os.fstat(file.fileno()).st_size
    return Source(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if size else b"", name)


def read_source(path: str) -> Source:
    """A pipe is spooled to a temporary file first, so that it can be mapped like any other."""
    name = display_name(path)
    with _failing_as("read it", name), open(0 if path == STANDARD_STREAM else path, "rb") as file:
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode) and status.st_size and not file.tell():
            return mapped(file, name)
        # An endless device of binary data is refused before it fills the disk.
        head = Source(file.read(_SPOOL_BYTES), name)
        if head.size < _SPOOL_BYTES or not head.is_text:
            return head
        with tempfile.TemporaryFile() as spool:
            spool.write(head.data)
            shutil.copyfileobj(file, spool)
            return mapped(spool, name)


class Output:
    """Set `wanted` to False to leave the target as it was."""

    def __init__(self, file: IO[bytes]) -> None:
        self.write = file.write
        self.wanted = True


@contextmanager
def writing(path: str) -> Iterator[Output]:
    """The target changes only if the block ends without an error."""
    is_stream = path == STANDARD_STREAM
    with _failing_as("write it", "<stdout>" if is_stream else path):
        target = Path(path)
        if is_stream or (target.exists() and not target.is_file()):
            yield from _spooled(sys.stdout.fileno() if is_stream else path)
        else:
            yield from _replacing(Path(os.path.realpath(path)))


def _spooled(target: int | str) -> Iterator[Output]:
    with tempfile.SpooledTemporaryFile(_SPOOL_BYTES) as spool:
        yield (output := Output(spool))
        if output.wanted:
            spool.seek(0)
            with open(target, "wb", closefd=isinstance(target, str)) as stream:
                shutil.copyfileobj(spool, stream)


def _replacing(target: Path) -> Iterator[Output]:
    temporary = target.with_name(f".{target.name[:64]}.{os.urandom(4).hex()}.tmp")
    try:
        with temporary.open("xb", buffering=2**18) as file:
            if exists := target.exists():
                shutil.copymode(target, temporary)
            yield (output := Output(file))
        if output.wanted:
            if exists:
                # A rename would get past the file's own permissions.
                os.close(os.open(target, os.O_WRONLY))
                with suppress(OSError, AttributeError):
                    os.chown(temporary, target.stat().st_uid, target.stat().st_gid)
            temporary.replace(target)
    finally:
        with suppress(OSError):
            temporary.unlink()


def mlir_files(paths: Iterable[str]) -> list[str]:
    """Each file once. A folder stands for the `.mlir` files below it, outside hidden folders."""
    found = []
    for path in paths:
        if path == STANDARD_STREAM or not Path(path).is_dir():
            found.append(path)
            continue
        # A folder that cannot be listed is passed on, so that reading it reports the error.
        for folder, subfolders, names in os.walk(path, onerror=lambda error: found.append(error.filename)):
            subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
            found += [str(Path(folder, name)) for name in sorted(names) if name.endswith(".mlir")]
    first_spellings: dict[str, str] = {}
    for path in found:
        first_spellings.setdefault(os.path.realpath(path), path)
    return list(first_spellings.values())
