"""The work on one file."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial
from typing import TYPE_CHECKING

from ..errors import SpecializeError
from ..options.choices import Options
from ..output.splice import Edit, Shifts
from ..records import NamedTuple
from ..report import Diagnostic, Report
from ..stages import Outcome, Stages, unused_implementations
from ..syntax.source import Buffer, Source
from .files import Output, failing_as, mapped, read_input, rewriting, temporary_file, writing
from .paths import STANDARD_STREAM, can_be_replaced, display_name, is_same_file

if TYPE_CHECKING:
    from ..linking.library import Library
    from .entry_files import EntryWriter

Writer = Callable[[bytes], object]
Watcher = Callable[[Source], None]  # is shown each source as the work on it begins


class Job(NamedTuple):
    """What to do with each file."""

    stages: tuple[Options, ...]  # several only for several of mlir-opt's passes, which run in turn
    output: str | None  # None writes nothing
    in_place: bool = False
    with_report: bool = False
    with_diff: bool = False
    libraries: Sequence[Library] = ()  # for the last stage
    is_one_file: bool = True  # of several, only all together can tell that an implementation is unused
    folder: str = ""  # where to leave the report's entries and the diff's hunks, which may be too large for memory


class FileResult(NamedTuple):
    """How the work on one file went."""

    outcome: Outcome
    error: SpecializeError | None = None
    entries_file: str | None = None
    hunks_file: str | None = None

    @staticmethod
    def of_failure(path: str, error: SpecializeError) -> FileResult:
        return FileResult(Outcome(Report(path, 0, (), ())), error)

    @property
    def report(self) -> Report:
        return self.outcome.report


def process(job: Job, path: str, watch: Watcher = lambda _: None) -> FileResult:
    """Does the job on one file. An error becomes part of the outcome."""
    name = display_name(path)
    try:
        return _process(job, path, watch)
    except SpecializeError as error:
        return FileResult.of_failure(name, error)
    except MemoryError:
        pass  # the exception still holds what filled the memory
    gc.collect()
    return FileResult.of_failure(name, SpecializeError("there is not enough memory to process it", name, 1, 1))


def _process(job: Job, path: str, watch: Watcher) -> FileResult:
    if job.in_place and not can_be_replaced(path) and not os.path.isdir(path):
        raise SpecializeError("cannot rewrite it in place: it is a pipe, a device or an open descriptor", path, 1, 1)
    source, status = read_input(path)
    *earlier_stages, options = job.stages
    earlier_warnings: list[Diagnostic] = []
    placed: list[tuple[int, str]] = []  # the same, by their offsets in the latest text
    edits: list[Edit] | None = [] if job.with_diff or earlier_stages else None
    entries = _entry_writer(job.folder, source.path) if job.with_report else None
    with _destination(job, path, status) as output:
        for stage in earlier_stages:
            source, earlier, stage_edits = _after_stage(source, stage)
            earlier_warnings += earlier.report.warnings
            placed = [*_surviving(placed, stage_edits), *earlier.placed_warnings]
        watch(source)
        stages = Stages(source, options, job.libraries, entries.add if entries else None, partial(_stored, source.path))
        outcome = stages.run(output.write if output else None, edits)
        entries_file = entries.finish() if entries else None
        hunks_file = _save_hunks(source, edits, job.folder) if edits and job.with_diff else None
        source.close()  # Windows cannot replace a file that is mapped

        unused = unused_implementations(job.libraries, outcome.used) if job.is_one_file else []
        has_failed = options.warnings_as_errors and bool(earlier_warnings or outcome.report.warnings or unused)
        if output and (has_failed or (job.in_place and not outcome.changed)):
            output.wanted = False
    warnings = _without_repeats(earlier_warnings, outcome.report.warnings)
    if warnings and (outcome.changed or earlier_stages) and not has_failed and _overwrites(job, path):
        placed = list(dict.fromkeys([*_surviving(placed, edits or ()), *outcome.placed_warnings]))
        with closing(read_input(path)[0]) as written:
            warnings = tuple(Diagnostic(source.path, *written.locate(at), text) for at, text in placed)
    report = outcome.report._replace(warnings=(*warnings, *unused))
    return FileResult(outcome._replace(report=report), None, entries_file, hunks_file)


def _surviving(warnings: Sequence[tuple[int, str]], edits: Iterable[Edit]) -> list[tuple[int, str]]:
    """Where warnings are after some edits. One about an op that was replaced no longer holds."""
    shifts = Shifts(edits if warnings else ())
    return [(shifts.moved(at), text) for at, text in warnings if not shifts.is_replaced(at)]


def _overwrites(job: Job, path: str) -> bool:
    """Whether the input's name now leads to the output, so that a warning must give its place in that."""
    is_own_output = job.output not in (None, STANDARD_STREAM) and path != STANDARD_STREAM
    return job.in_place or (is_own_output and can_be_replaced(path) and is_same_file(path, job.output or ""))


def _stored(path: str, pieces: Iterable[bytes]) -> Buffer:
    """In a file, as it may hold a network's weights."""
    with failing_as("keep a temporary copy of it", path), temporary_file() as file:
        file.writelines(pieces)
        return mapped(file, path).data


def _entry_writer(folder: str, path: str) -> EntryWriter:
    from .entry_files import EntryWriter  # most runs write no report, and start-up counts

    return EntryWriter(folder, path)


def _destination(job: Job, path: str, status: os.stat_result) -> AbstractContextManager[Output | None]:
    if job.in_place:
        return rewriting(path, made_from=status)
    return nullcontext() if job.output is None else writing(job.output, made_from=status)


def _after_stage(source: Source, options: Options) -> tuple[Source, Outcome, list[Edit]]:
    """What a stage before the last makes of the source, and by which edits. The source is closed."""
    edits: list[Edit] = []
    with closing(source), temporary_file() as file:
        stages = Stages(source, options._replace(inventory=False), store=partial(_stored, source.path))
        outcome = stages.run(file.write, edits)
        return mapped(file, source.path), outcome, edits


def _without_repeats(earlier: Sequence[Diagnostic], last: Sequence[Diagnostic]) -> tuple[Diagnostic, ...]:
    """The warnings of all stages. One that the last stage gives again is kept only there."""
    repeated = {warning.message for warning in last}
    return (*(warning for warning in earlier if warning.message not in repeated), *last)


def _save_hunks(source: Source, edits: list[Edit], folder: str) -> str:
    from tempfile import NamedTemporaryFile

    from .diff import hunks

    with failing_as("write its diff", source.path), NamedTemporaryFile(dir=folder, delete=False) as file:
        file.writelines(hunks(source, edits))
    return file.name
