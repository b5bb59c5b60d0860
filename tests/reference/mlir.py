"""Finds and runs the real MLIR driver of each LLVM release."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

RELEASES = range(19, 25)
REFERENCES = Path(os.environ.get("MLIR_REFERENCES") or Path.home() / ".cache/mlir-references")
COMPILER_RELEASE = 22  # the one release whose code generator is installed
COMPILER_TOOLS = (f"mlir-translate-{COMPILER_RELEASE}", f"llc-{COMPILER_RELEASE}", "gcc")
GENERALIZE = "--linalg-generalize-named-ops"
WHOLE_FILE = "--mlir-print-local-scope=false"  # prints aliases and resources, as a driver does by default

_HANG_SECONDS = 300  # some malformed ops hang a driver
_SEPARATOR = "\n// -----\n"
_FUNCTION = re.compile(r"^( *)func\.func (?:\w+ )?@([\w$.]+)\([^\n]*\{\n.*?^\1\}", re.MULTILINE | re.DOTALL)


class MlirError(Exception):
    """A driver rejected its input, or crashed on it."""


def driver(release: int) -> Path:
    return REFERENCES / f"opt-{release}"


def missing_tools() -> list[str]:
    drivers = [str(driver(release)) for release in RELEASES]
    return [tool for tool in (*drivers, *COMPILER_TOOLS) if not shutil.which(tool)]


def run_driver(release: int, text: str, *flags: str) -> subprocess.CompletedProcess[str]:
    """Runs a driver whatever comes of it. Maps are printed in place, so each function of the output stands alone."""
    command = [
        driver(release),
        *("--allow-unregistered-dialect", "--mlir-print-local-scope", "--mlir-disable-threading"),
        *flags,
    ]
    return subprocess.run(
        command,
        input=text,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=_HANG_SECONDS,
        env=os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"},  # a symbolized crash takes seconds
    )


def opt(release: int, text: str, *flags: str) -> str:
    """What a release's driver prints for `text`. Raises MlirError if it does not verify."""
    done = run_driver(release, text, *flags)
    if done.returncode:
        raise MlirError(_complaint(release, done))
    return done.stdout


def opt_each(release: int, modules: Mapping[str, str], *flags: str) -> dict[str, str | MlirError]:
    """`opt` on many modules, by name, in few processes: starting a driver costs more than most inputs do."""
    if not modules:
        return {}
    done = run_driver(release, _SEPARATOR.join(modules.values()), "--split-input-file", *flags)
    outputs = re.split(r"^// -----\n", done.stdout, flags=re.MULTILINE)
    if done.returncode in (0, 1) and len(outputs) == len(modules):
        # A rejected module prints nothing, and its diagnostics name the line at which it starts.
        results: dict[str, str | MlirError] = {}
        line = 1
        for (name, text), output in zip(modules.items(), outputs):
            results[name] = output if output.strip() else MlirError(_diagnostics(release, done.stderr, line, text))
            line += (text + _SEPARATOR).count("\n")
        return results
    if len(modules) == 1:
        return dict.fromkeys(modules, MlirError(_complaint(release, done)))
    # A crash takes the whole batch with it, so halve until the culprit is alone.
    items = list(modules.items())
    half = len(items) // 2
    return opt_each(release, dict(items[:half]), *flags) | opt_each(release, dict(items[half:]), *flags)


def functions(module: str) -> dict[str, str]:
    """The functions of a module that a driver printed, by name."""
    return {found[2]: found[0] for found in _FUNCTION.finditer(module)}


def _complaint(release: int, done: subprocess.CompletedProcess[str]) -> str:
    return f"LLVM {release} exits with status {done.returncode}: {done.stderr.strip()[:2000]}"


def _diagnostics(release: int, stderr: str, first_line: int, text: str) -> str:
    # Releases count either from the separator's line or from the start of the whole input.
    start, end = max(first_line - 1, 1), first_line + text.count("\n")
    errors = re.findall(r"^(?:within split at )?<stdin>:(\d+)\b.*?(error: .*)", stderr, re.MULTILINE)
    messages = [message for line, message in errors if start <= int(line) <= end]
    return f"LLVM {release} rejects it: {'; '.join(messages)[:2000]}"
