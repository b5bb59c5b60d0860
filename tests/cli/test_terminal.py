"""What shows only on a terminal: colour, the summary line and the progress bar."""

import os
import pty
import re
import select
import subprocess
import sys

import pytest

from .running import PATIENCE, PROGRAM, contents, create, run
from .samples import DEFAULT_OPTIONS, GENERIC, MALFORMED, MIXED, NAMED

_STYLE = re.compile(r"\x1b\[[\d;]*m")
_HIDE_CURSOR, _SHOW_CURSOR = "\x1b[?25l", "\x1b[?25h"


def on_terminal(*arguments, text=b"", withheld_until="", whole=False, program=PROGRAM):
    """What a terminal on standard error (on all output, if `whole`) is sent. `text` waits for `withheld_until`."""
    screen, device = pty.openpty()
    output = device if whole else subprocess.DEVNULL
    with subprocess.Popen([*program, *arguments], stdin=subprocess.PIPE, stdout=output, stderr=device) as process:
        os.close(device)
        shown = b""
        try:
            while withheld_until.encode() not in shown:
                chunk = _read(screen)
                assert chunk, shown
                shown += chunk
            process.stdin.write(text)
            process.stdin.close()
            while chunk := _read(screen):
                shown += chunk
        finally:
            process.kill()
            os.close(screen)
    return shown.decode().replace("\r\n", "\n")


def _read(screen: int) -> bytes:
    assert select.select([screen], [], [], PATIENCE)[0]
    try:
        return os.read(screen, 2**16)
    except OSError:  # how Linux says that the other side has closed
        return b""


def after_the_bar(shown: str) -> str:
    """On a busy machine, even a short run may draw a bar first."""
    return re.sub(r"(?s)\A.*\x1b\[\?25h(\r|\x1b\[\d+[AK])*", "", shown)


@pytest.mark.parametrize(
    ("arguments", "summary"),
    [
        ("a.mlir", "rewrote 1 of 2 ops for LLVM 23"),
        ("a.mlir --diff --target 19", "would rewrite 1 of 2 ops for LLVM 19"),
        ("-i .", "rewrote 1 of 2 ops in 1 of 2 files for LLVM 23"),
    ],
)
def test_the_summary_is_one_line_that_names_the_target(arguments: str, summary: str) -> None:
    create({"a.mlir": MIXED, "b.mlir": b""})
    assert after_the_bar(on_terminal(*arguments.split())) == f"linalg-specialize: {summary}\n"


def test_the_summary_follows_the_ir() -> None:
    assert (
        on_terminal(text=GENERIC, whole=True) == f"{NAMED.decode()}linalg-specialize: rewrote 1 of 1 ops for LLVM 23\n"
    )


def test_quiet_drops_the_summary_but_no_error() -> None:
    assert on_terminal("-q", text=GENERIC) == ""
    assert on_terminal("-q", text=MALFORMED).startswith("<stdin>:4:3: error: ")


def test_a_run_goes_on_without_room_for_the_thread_of_its_bar() -> None:
    limited = ("sh", "-c", 'ulimit -v 200000; ulimit -s 200000; exec "$@"', "sh", *PROGRAM)
    assert on_terminal(text=GENERIC, program=limited) == "linalg-specialize: rewrote 1 of 1 ops for LLVM 23\n"


def test_a_failed_run_has_no_summary() -> None:
    assert after_the_bar(on_terminal(text=MALFORMED)).endswith("^\n")


@pytest.mark.parametrize("option", ["--explain", "--list-ops"])
def test_no_color_drops_the_styles_and_nothing_else(option: str, monkeypatch: pytest.MonkeyPatch) -> None:
    create({"a.mlir": MIXED})
    styled = on_terminal("a.mlir", "-q", option, whole=True)
    monkeypatch.setenv("NO_COLOR", "1")
    plain = on_terminal("a.mlir", "-q", option, whole=True)
    assert styled != plain == _STYLE.sub("", styled)
    assert "\x1b" not in plain


def test_text_from_the_input_is_neither_markup_nor_escapes() -> None:
    name = "[blink]:smile:\x1b[2J.mlir"
    op = b'"acme.[/bold]\x1b[2J\xc2\x9b"(%x) : (f32) -> f32'
    create({name: GENERIC.replace(b"math.exp %x : f32", op)})
    shown = _STYLE.sub("", on_terminal(name, "-q", "--explain"))
    assert shown.startswith(f"{DEFAULT_OPTIONS}\n[blink]:smile:?[2J.mlir:4:3: stays: ")
    assert shown.count("acme.[/bold]?[2J?") == 2, "once in the entry, once in the table"
    assert shown.replace("\n", "").isprintable()


def test_a_long_run_draws_a_bar_and_then_clears_it() -> None:
    shown = on_terminal("-o", "out.mlir", text=GENERIC, withheld_until="Rewriting")
    assert shown.rindex(_SHOW_CURSOR) > shown.rindex(_HIDE_CURSOR)
    assert after_the_bar(shown) == "linalg-specialize: rewrote 1 of 1 ops for LLVM 23\n"
    assert contents() == {"out.mlir": NAMED}


@pytest.mark.parametrize(
    ("is_terminal", "options", "expected"), [(True, (), True), (True, ("-q",), False), (False, (), False)]
)
def test_a_bar_is_started_only_on_a_terminal_and_without_quiet(
    is_terminal: bool, options: tuple[str, ...], expected: bool
) -> None:
    # Waiting could never show that no bar is about to appear, so the bar reports that it was asked for.
    spy = (
        "import contextlib; from linalg_specialize import __main__; from linalg_specialize.cli import session;"
        "session.progress_bar = lambda _: contextlib.nullcontext(print('bar')); __main__.run()"
    )
    screen, device = pty.openpty()
    with open(screen, "rb"), open(device, "wb"):
        done = run(*options, program=(sys.executable, "-c", spy), stderr=device if is_terminal else subprocess.PIPE)
    assert (done.returncode, done.stdout) == (0, b"bar\n" * expected)
