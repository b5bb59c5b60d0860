"""Starts the command line."""

import gc
import os
import sys
from contextlib import suppress


def run() -> None:
    # Start-up makes many objects and no garbage, and a small file's run is all start-up.
    gc.set_threshold(200_000)
    # No file may take the place of a stream that the caller closed. Using these inputs and outputs still fails.
    for name, mode in (("stdin", "w"), ("stdout", "r"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    try:
        _dispatch(sys.argv[1:])
    finally:
        gc.freeze()


def _dispatch(words: list[str]) -> None:
    """Importing click would take a quarter of a small file's run, so a plain and valid command line goes without."""
    from .cli.flags import BadUsage, plainly_given
    from .cli.main import execute
    from .cli.opt_flags import without_opt_flags

    with suppress(BadUsage):
        others, directions = without_opt_flags(words)
        # A shell asks for completions with no words.
        if words and (given := plainly_given(others)):
            sys.exit(execute(given, directions))
    from .cli.command import command

    command(words, prog_name="linalg-specialize")


if __name__ == "__main__":
    run()
