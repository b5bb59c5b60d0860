"""A progress bar that appears only on a terminal, and only once a run has proved long."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ..syntax.source import Source

_DELAY = 0.5  # seconds
_REFRESH = 0.1  # seconds


class Tracker:
    """How far the run has come. The work sets it, and the painter's thread reads it."""

    def __init__(self, file_count: int) -> None:
        self.file_count = file_count
        self.files_done = 0
        self.source: Source | None = None

    def watch(self, source: Source) -> None:
        self.source = source

    def finish_file(self) -> None:
        self.source = None
        self.files_done += 1

    @property
    def completed(self) -> float:
        """The files that are done, plus the share of the current one that has been read."""
        source = self.source  # read once, as the other thread may clear it
        if source and source.size:
            return self.files_done + source.scanned / source.size
        return self.files_done


@contextmanager
def progress_bar(tracker: Tracker) -> Iterator[None]:
    finished = threading.Event()
    painter = threading.Thread(target=_paint, args=(tracker, finished), daemon=True)
    with suppress(RuntimeError):  # there is no room for a thread, and the work needs no bar
        painter.start()
    try:
        yield
    finally:
        finished.set()
        if painter.is_alive():
            painter.join()


def _paint(tracker: Tracker, finished: threading.Event) -> None:
    if finished.wait(_DELAY):
        return
    with suppress(MemoryError, ImportError):  # loading a library can fail for want of memory too
        _paint_until(finished, tracker)


def _paint_until(finished: threading.Event, tracker: Tracker) -> None:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False) as bar:
        label = "Rewriting" if tracker.file_count == 1 else f"Rewriting {tracker.file_count} files"
        task = bar.add_task(label, total=tracker.file_count)
        while not finished.wait(_REFRESH):
            bar.update(task, completed=tracker.completed, refresh=True)
