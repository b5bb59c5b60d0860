"""Starts the command line."""

import gc
import os
import sys

from .cli.signals import unwind_on_signals


def run() -> None:
    # Start-up and the memos make many objects and little garbage, and each graph is freed without the collector.
    gc.set_threshold(400_000)
    unwind_on_signals()
    # No file may take the place of a stream that the caller closed. Using these inputs and outputs still fails.
    for name, mode in (("stdin", "w"), ("stdout", "r"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115

    try:
        from .cli.command import command

        command(prog_name="linalg-specialize")
    except OSError as error:  # click could not print, as with `--help >/dev/full`
        from .cli.files import say

        say(f"error: {error.strerror or error}")
        sys.stdout = sys.stderr = None  # or Python would try again as it exits
        sys.exit(1)
    except MemoryError:
        os.write(2, b"error: there is not enough memory\n")  # takes no more of it
        sys.exit(1)
    finally:
        gc.freeze()  # spares the collection at exit


if __name__ == "__main__":
    run()
