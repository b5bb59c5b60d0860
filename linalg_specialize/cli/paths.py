"""Which files the paths on a command line stand for. A file is judged by what it is, as it may have many names."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress

STANDARD_STREAM = "-"
_MOST_LINKS = 40  # the system gives up there too


def display_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_STREAM else path


def _resolved(path: str) -> str:
    try:
        return os.path.realpath(path)
    except OSError:  # the working folder has been deleted
        return path


def is_same_file(path: str, other: str | int) -> bool:
    """Whether both lead to one regular file, or would once it is created. A number is an open descriptor."""
    try:
        status = os.stat(path)
        return stat.S_ISREG(status.st_mode) and os.path.samestat(status, os.stat(other))
    except OSError:
        return isinstance(other, str) and _resolved(path) == _resolved(other)


def is_descriptor(path: str) -> bool:
    """Whether a path stands for a file that is already open, as /dev/stdout, /proc/self/fd/1 and links to them do."""
    with suppress(OSError):  # `readlink` fails at the end of the links
        descriptors = os.stat("/dev/fd").st_dev
        for _ in range(_MOST_LINKS):
            folder = os.path.dirname(path)
            if os.stat(folder or os.curdir).st_dev == descriptors:
                return True
            path = os.path.join(folder, os.readlink(path))
    return False


def _is_special(path: str) -> bool:
    """Whether it is a folder, a pipe, a socket or a device."""
    return os.path.exists(path) and not os.path.isfile(path)


def can_be_replaced(path: str) -> bool:
    """Whether renaming a new file to this path is the way to write it."""
    return not (path.endswith(os.sep) or _is_special(path) or is_descriptor(path))


def head_of_replaced_file(path: str, size: int) -> bytes:
    """The first bytes of what writing to this path would destroy: none, for a new file, a pipe or a device."""
    target = _resolved(path)  # as in writing, `missing/../a` leads to `a`
    if not can_be_replaced(path) or not os.path.isfile(target):
        return b""
    with open(target, "rb") as file:
        return file.read(size)


def mlir_files(paths: Iterable[str]) -> list[str]:
    """Each file once. A folder stands for the regular `.mlir` files below it, but for hidden files and folders."""
    found = []
    for path in paths:
        is_folder = path != STANDARD_STREAM and os.path.isdir(path)
        found += _files_below(path) if is_folder else [path]
    # Hard links count as several files, as replacing one leaves the others as they were.
    first_spellings: dict[str, str] = {}
    for path in found:
        first_spellings.setdefault(_resolved(path), path)
    return list(first_spellings.values())


def _files_below(top: str) -> list[str]:
    found: list[str] = []
    # A folder that cannot be listed is passed on, so that reading it reports the error.
    for folder, subfolders, names in os.walk(top, onerror=lambda error: found.append(error.filename)):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in sorted(names):
            path = os.path.join(folder, name)
            if name.endswith(".mlir") and not name.startswith(".") and not _is_special(path):
                found.append(path)
    return found


def names_for_patch(paths: Sequence[str]) -> list[str]:
    """The names under which `patch` finds these files: from the working folder if all are below it, else absolute.

    `patch` follows no symbolic link and no `..`, and takes an absolute name only when it runs in the root folder.
    """
    here = os.path.join(_resolved(os.curdir), "")
    files = {path: _resolved(path) for path in paths if path != STANDARD_STREAM and not is_descriptor(path)}
    if all(name.startswith(here) for name in files.values()):
        files = {path: name.removeprefix(here) for path, name in files.items()}
    return [files.get(path, display_name(path)) for path in paths]
