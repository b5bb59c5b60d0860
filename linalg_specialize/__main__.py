"""Starts the command line."""

import gc
import os
import sys


def run() -> None:
    # Start-up makes many objects and no garbage, and a small file's run is all start-up.
    gc.set_threshold(200_000)
    # No file may take the place of a stream that the caller closed. Using these inputs and outputs still fails.
    for name, mode in (("stdin", "w"), ("stdout", "r"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    from .cli.main import main

    try:
        main(prog_name="linalg-specialize")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
