"""Starts the command line."""

import gc


def run() -> None:
    # Start-up makes many objects and no garbage, and a small file's run is all start-up.
    gc.set_threshold(200_000)
    from .cli.main import main

    try:
        main(prog_name="linalg-specialize")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
