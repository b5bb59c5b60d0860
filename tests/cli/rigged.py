"""The program, with what depends on the machine and on timing under a test's control.

Two files are enough to start workers. With PAUSE_FOLDER set, each process stops between rewriting a file and
putting it in place: it leaves `paused-PID` in that folder, and goes on once `resume` appears there. The parent
leaves `shutdown` when it begins to wait for its workers to end. SETUP holds Python to run first.
"""

import os
import time
from multiprocessing.process import BaseProcess
from pathlib import Path

from linalg_specialize.__main__ import run
from linalg_specialize.cli import workers

_replace = os.replace
_join = BaseProcess.join


def _pause_and_replace(source: str, target: str) -> None:
    folder = Path(os.environ["PAUSE_FOLDER"])
    if target.endswith(".mlir"):
        (folder / f"paused-{os.getpid()}").touch()
        while not (folder / "resume").exists():
            time.sleep(0.01)
    _replace(source, target)


def _mark_and_join(worker: BaseProcess) -> None:
    Path(os.environ["PAUSE_FOLDER"], "shutdown").touch()
    _join(worker)


# At module level, as workers that are not forked import this file anew.
os.cpu_count = lambda: 2
workers._FILES_WORTH_WORKERS = 2
if "PAUSE_FOLDER" in os.environ:
    os.replace = _pause_and_replace
    BaseProcess.join = _mark_and_join

if __name__ == "__main__":
    exec(os.environ.get("SETUP", ""))
    run()
