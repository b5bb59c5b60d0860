"""The work on one file, and on many."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from typing import IO, NamedTuple

from ..errors import SpecializeError
from ..options.choices import Options
from ..report import Report
from ..rewrite.run import Run
from ..rewrite.splice import Edit
from ..syntax.source import Source
from .files import display_name, read_source, rewriting, through_temporary_file, writing

# Below this, starting workers that each warm up anew costs more than they save.
_BYTES_WORTH_WORKERS = 2 * 2**20
_FILES_WORTH_WORKERS = 400


class Job(NamedTuple):
    """`stages` has several entries only for several of mlir-opt's pass flags, which run in turn."""

    stages: tuple[Options, ...]
    output: str | None  # None writes nothing
    in_place: bool = False
    with_diff: bool = False
    with_report: bool = False


class Outcome(NamedTuple):
    path: str
    report: Report | None = None
    error: SpecializeError | None = None
    changed: bool = False
    read_count: int = 0
    rewritten_count: int = 0
    diff: bytes = b""


def process(job: Job, path: str, watch: Callable[[Source], None] = lambda _: None) -> Outcome:
    name = display_name(path)
    try:
        return _process(job, path, watch)
    except SpecializeError as error:
        return Outcome(name, error=error)
    except MemoryError:
        return Outcome(name, error=SpecializeError("there is not enough memory to process it", name, 1, 1))


def _run_stage(source: Source, options: Options, output: IO[bytes]) -> None:
    Run(source, options, output.write).finish()


def _process(job: Job, path: str, watch: Callable[[Source], None]) -> Outcome:
    source = read_source(path)
    target = rewriting(path) if job.in_place else nullcontext() if job.output is None else writing(job.output)
    edits: list[Edit] | None = [] if job.with_diff else None
    with target as output:
        for options in job.stages[:-1]:
            source = through_temporary_file(source.path, partial(_run_stage, source, options))
        watch(source)
        run = Run(source, job.stages[-1], output.write if output else None, with_report=job.with_report, edits=edits)
        report = run.finish()
        if output and job.in_place:
            output.wanted = run.changed
    diff = b""
    if edits:
        from .diff import unified_diff

        diff = unified_diff(source, edits)
    return Outcome(source.path, report, None, run.changed, run.read_count, run.rewritten_count, diff)


def process_all(job: Job, paths: Sequence[str], watch: Callable[[Source], None]) -> Iterator[Outcome]:
    """The outcomes in order. One bad file does not stop the others."""
    workers = min(len(paths), os.cpu_count() or 1)
    if workers < 2 or "-" in paths or (len(paths) < _FILES_WORTH_WORKERS and _total_size(paths) < _BYTES_WORTH_WORKERS):
        for path in paths:
            yield process(job, path, watch)
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_start_worker)
    try:
        yield from pool.map(partial(process, job), paths, chunksize=min(len(paths) // (8 * workers) + 1, 16))
    except BrokenExecutor:
        raise SpecializeError("a worker process was killed, perhaps for want of memory; run again to finish") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    import multiprocessing
    import threading

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    # The parent takes an interrupt; each worker finishes the files that it has begun.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _total_size(paths: Sequence[str]) -> int:
    total = 0
    for path in paths:
        with suppress(OSError):
            total += os.path.getsize(path)
    return total
