"""The work on many files, spread over the cores where that pays.

Each worker has a pipe of its own, on which it gets a path and answers with the outcome. Either side stops when the
other's end closes. The standard pools share locked queues instead, which can block for ever once a worker has died.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, cast

from ..errors import SpecializeError
from .jobs import FileResult, Job, Watcher, process
from .paths import STANDARD_STREAM
from .signals import leave_signals_to_the_parent, signals_held

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

# Below this, starting workers that each warm up anew costs more than they save.
_BYTES_WORTH_WORKERS = 2 * 2**20
_FILES_WORTH_WORKERS = 400
_MOST_WORKERS = 61  # Windows can wait for no more
_ADDRESS_SPACE_FOR_THREADS = 512 * 2**20  # each reserves a stack and a heap of its own


@contextmanager
def processing(job: Job, paths: Sequence[str], watch: Watcher) -> Iterator[Iterator[FileResult]]:
    """Gives the outcomes in order. One bad file does not stop the others. It may fork, so start threads only inside.

    When the block ends, the workers finish the file in hand, and begin no other.
    """
    count = worker_count(paths)
    workers: dict[Connection, BaseProcess] = {}
    try:
        with signals_held(), suppress(OSError):  # the system may allow fewer processes, or none
            while count > 1 and len(workers) < count:
                pipe, worker = _start_worker(job, list(workers))
                workers[pipe] = worker
        yield _hand_out(paths, list(workers)) if workers else (process(job, path, watch) for path in paths)
    finally:
        for pipe in workers:
            pipe.close()
        for worker in workers.values():
            worker.join()


def worker_count(paths: Sequence[str]) -> int:
    if len(paths) < 2 or STANDARD_STREAM in paths:
        return 1
    if len(paths) < _FILES_WORTH_WORKERS and _total_size(paths) < _BYTES_WORTH_WORKERS:
        return 1
    if not _has_room_for_threads():
        return 1
    return min(len(paths), os.cpu_count() or 1, _MOST_WORKERS)


def _has_room_for_threads() -> bool:
    """Whether a worker could start its thread. Under a tight `ulimit -v` it cannot."""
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


def _start_worker(job: Job, other_pipes: list[Connection]) -> tuple[Connection, BaseProcess]:
    import multiprocessing

    # Not Python's default: a signal to the whole group kills its fork server, and the workers cannot be waited for.
    context = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")
    parent_end, worker_end = context.Pipe()
    worker = context.Process(target=_work, args=(job, worker_end, [parent_end, *other_pipes]), daemon=True)
    with worker_end:
        worker.start()
    return parent_end, worker


def _hand_out(paths: Sequence[str], idle: list[Connection]) -> Iterator[FileResult]:
    """Gives each idle worker the next path, and yields the outcomes in the order of the paths."""
    from multiprocessing.connection import wait

    waiting = enumerate(paths)
    in_hand: dict[Connection, int] = {}
    finished: dict[int, FileResult] = {}
    try:
        for next_due in range(len(paths)):
            while next_due not in finished:
                for pipe, (index, path) in zip(idle, waiting):
                    pipe.send(path)
                    in_hand[pipe] = index
                idle = cast("list[Connection]", wait(in_hand))
                finished |= {in_hand.pop(pipe): pipe.recv() for pipe in idle}
            yield finished.pop(next_due)
    except (EOFError, OSError):
        raise SpecializeError("a worker process was killed, perhaps for want of memory; run again to finish") from None


def _work(job: Job, pipe: Connection, parent_ends: list[Connection]) -> None:
    """The life of a worker."""
    import threading

    for inherited in parent_ends:  # a pipe stays open while any process holds its end
        inherited.close()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    leave_signals_to_the_parent()
    with suppress(EOFError, ConnectionError, MemoryError):  # the parent says what went wrong, if anything did
        while True:
            pipe.send(process(job, pipe.recv()))


def _end_with_parent() -> None:
    """Drops the file in hand if the parent is killed."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
