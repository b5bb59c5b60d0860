"""Starts the installed program, and looks at what it left behind."""

import os
import re
import subprocess
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pytest

Done = subprocess.CompletedProcess[bytes]

PROGRAM = (str(Path(sysconfig.get_path("scripts"), "linalg-specialize")),)
WITH_WORKERS = (sys.executable, str(Path(__file__).with_name("rigged.py")))
PATIENCE = 120  # seconds; only a hang reaches it
needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")


def run(*arguments: str, program: Sequence[str] = PROGRAM, **settings: Any) -> Done:
    if "input" not in settings:
        settings.setdefault("stdin", subprocess.DEVNULL)
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | settings
    done = subprocess.run([*program, *arguments], timeout=PATIENCE, **settings)
    assert b"Traceback" not in (done.stderr or b""), done.stderr.decode(errors="replace")
    return done


def output_of(*arguments: str, **settings: Any) -> bytes:
    """The standard output of a run that must succeed in silence."""
    done = run(*arguments, **settings)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def error_of(*arguments: str, **settings: Any) -> str:
    """The first line of the one located message of a run that must fail."""
    done = run(*arguments, **settings)
    lines = done.stderr.decode().splitlines()
    assert done.returncode == 1, lines
    assert not done.stdout
    assert re.match(r".+:\d+:\d+: error: ", lines[0])
    assert len(lines) == 1 or (len(lines) == 3 and lines[2].strip() == "^"), lines
    return lines[0]


def usage_error_of(*arguments: str, **settings: Any) -> str:
    done = run(*arguments, **settings)
    assert (done.returncode, done.stdout) == (2, b""), done.stderr
    return done.stderr.decode().partition("Error: ")[2]


def create(files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)


def contents() -> dict[str, bytes]:
    """Every file below the working folder, so that a stray temporary one shows."""
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def script(name: str, body: str) -> str:
    Path(name).write_text(f"#!/bin/sh\n{body}\n")
    os.chmod(name, 0o755)
    return f"./{name}"


def redirected(redirection: str) -> tuple[str, ...]:
    return ("sh", "-c", f'exec "$@" {redirection}', "sh", *PROGRAM)
