"""The work on many files, spread over the cores where that pays."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from ..errors import SpecializeError
from .jobs import Job, Outcome, Watcher, process
from .paths import STANDARD_STREAM
from .signals import leave_signals_to_the_parent

if TYPE_CHECKING:
    from concurrent.futures import Executor
    from ctypes import c_bool

# Below this, starting workers that each warm up anew costs more than they save.
_BYTES_WORTH_WORKERS = 2 * 2**20
_FILES_WORTH_WORKERS = 400
_MOST_WORKERS = 61  # Windows can wait for no more
_LARGEST_BATCH = 16
_ADDRESS_SPACE_FOR_THREADS = 512 * 2**20  # each reserves a stack and a heap of its own

_is_over: c_bool  # in a worker: the parent wants no more files begun


def process_all(job: Job, paths: Sequence[str], watch: Watcher) -> Generator[Outcome]:
    """The outcomes in order. One bad file does not stop the others."""
    count = worker_count(paths)
    workers = None
    if count > 1:
        with suppress(OSError, NotImplementedError):  # the system has no shared memory, as in some containers
            workers = _Workers(count)
    if workers:
        yield from workers.process_all(job, paths)
    else:
        yield from (process(job, path, watch) for path in paths)


def worker_count(paths: Sequence[str]) -> int:
    if len(paths) < 2 or STANDARD_STREAM in paths:
        return 1
    if len(paths) < _FILES_WORTH_WORKERS and _total_size(paths) < _BYTES_WORTH_WORKERS:
        return 1
    if not _has_room_for_threads():
        return 1
    return min(len(paths), os.cpu_count() or 1, _MOST_WORKERS)


def _has_room_for_threads() -> bool:
    """Whether a pool could start its threads. Under a tight `ulimit -v` it cannot, and hangs."""
    if sys.platform == "win32":
        return True
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return limit == resource.RLIM_INFINITY or limit >= _ADDRESS_SPACE_FOR_THREADS


def _total_size(paths: Sequence[str]) -> int:
    total = 0
    for path in paths:
        with suppress(OSError):
            total += os.path.getsize(path)
    return total


class _Workers:
    """A pool of processes. Once the parent stops reading outcomes, they begin no further file."""

    def __init__(self, count: int) -> None:
        from concurrent.futures import ProcessPoolExecutor
        from ctypes import c_bool
        from multiprocessing.sharedctypes import RawValue

        self._count = count
        # Not an Event: a worker that is killed while it holds the Event's lock would block the parent for ever.
        self._is_over = RawValue(c_bool, False)
        self._pool: Executor = ProcessPoolExecutor(count, initializer=_start_worker, initargs=(self._is_over,))

    def process_all(self, job: Job, paths: Sequence[str]) -> Iterator[Outcome]:
        from concurrent.futures import BrokenExecutor

        # Several batches for each worker even out the load.
        batch_size = min(len(paths) // (8 * self._count) + 1, _LARGEST_BATCH)
        try:
            yield from self._pool.map(partial(_process_unless_over, job), paths, chunksize=batch_size)
        except BrokenExecutor:
            message = "a worker process was killed, perhaps for want of memory; run again to finish"
            raise SpecializeError(message) from None
        finally:
            self._is_over.value = True
            self._pool.shutdown(cancel_futures=True)


def _start_worker(is_over: c_bool) -> None:
    import multiprocessing
    import threading

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    global _is_over
    _is_over = is_over
    leave_signals_to_the_parent()
    threading.Thread(target=end_with_parent, daemon=True).start()


def _process_unless_over(job: Job, path: str) -> Outcome:
    return Outcome(path) if _is_over.value else process(job, path)
