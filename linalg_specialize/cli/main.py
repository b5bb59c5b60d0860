"""Turns the options into work, and refuses those that make no sense together."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from click import UsageError

from ..catalog.releases import DEFAULT_RELEASE
from ..errors import SpecializeError
from ..options.choices import Options, Settings, options_from, with_defaults
from .files import say, writing
from .jobs import Job
from .opt_flags import Pass, read_pipelines
from .paths import STANDARD_STREAM, head_of_replaced_file, is_descriptor, is_same_file, mlir_files
from .session import Session

_STANDARD_INPUT, _STANDARD_OUTPUT = 0, 1


class Target(NamedTuple):
    """The value of `--target`."""

    release: int
    profile: str | None = None  # the one that suits the program which was probed


class Request(NamedTuple):
    """The options that only the command line has. Every other one is a setting, which the library takes too."""

    paths: tuple[str, ...] = ()
    output: str | None = None
    in_place: bool = False
    check: bool = False
    diff: bool = False
    explain: bool = False
    report: str | None = None
    quiet: bool = False
    list_ops: bool = False
    emit_category_ops: bool = False
    pipelines: tuple[str, ...] = ()
    profile: str | None = None
    compare: str | None = None

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.paths or (STANDARD_STREAM,)

    @property
    def takes_many_files(self) -> bool:
        return self.in_place or self.check or self.diff

    @property
    def with_report(self) -> bool:
        return self.explain or self.report is not None

    @property
    def destination(self) -> str | None:
        """Where the MLIR text goes, unless it is written in place or not at all."""
        is_printed = self.output is None and not self.takes_many_files and self.compare is None
        if is_printed and self.report != STANDARD_STREAM:
            return STANDARD_STREAM
        return self.output


def execute(given: Mapping[str, Any]) -> int:
    """Does what the options ask for, and returns the exit status."""
    request = Request(**{name: value for name, value in given.items() if name in Request._fields})
    settings = {name: value for name, value in given.items() if name not in Request._fields}
    if target := settings.get("target"):
        settings["target"] = target.release
        if request.profile is None:
            request = request._replace(profile=target.profile)
    try:
        stages = _stages(request, settings)
    except SpecializeError as error:
        if not error.line:
            raise UsageError(error.message) from None
        say(error)  # at a place in a profile
        return UsageError.exit_code
    try:
        if request.list_ops:
            return _list_ops(stages[-1].target)
        if request.compare is not None:
            return _compare(request, request.compare, stages[-1])
        return _rewrite(request, stages)
    except SpecializeError as error:
        say(error)
        return 1


def _stages(request: Request, settings: dict[str, Any]) -> tuple[Options, ...]:
    """The options of each run over a file: one, or one for each of mlir-opt's passes."""
    if request.emit_category_ops and settings.setdefault("emit", "category") != "category":
        raise UsageError(f"--emit-category-ops contradicts --emit {settings['emit']}")
    if "split_marker" in settings:
        settings["split_marker"] = os.fsencode(settings["split_marker"])
    defaults: Settings = {}
    if request.profile is not None:
        from ..options.profiles import profile_settings

        defaults = profile_settings(request.profile, settings.get("target"))
    passes = read_pipelines(request.pipelines)
    if len(passes) > 1 and ("emit" in settings or "sources" in settings):
        raise UsageError("--emit and --from cannot be combined with several pass flags")
    if not passes:
        return (options_from(with_defaults(settings, defaults)),)
    return tuple(_options_of_pass(each, defaults, settings) for each in passes)


def _options_of_pass(opt_pass: Pass, defaults: Settings, given: Settings) -> Options:
    """The options for one pass. What it implies wins over a profile, and gives way to what the user gave."""
    target = given.get("target", defaults.get("target", DEFAULT_RELEASE))
    settings = {**defaults, **opt_pass.settings(target), **given}
    if given.get("split_payloads"):  # a split adds ops, which most passes rule out
        settings["one_to_one"] = given.get("one_to_one", False)
    settings["skip"] = [*settings.get("skip", ()), *opt_pass.unwritten_ops(target)]
    return options_from(settings)


def _list_ops(target: int) -> int:
    from .display import op_list

    with writing(STANDARD_STREAM) as output:
        output.write(op_list(target).encode())
    return 0


def _compare(request: Request, second: str, options: Options) -> int:
    from .compare import compare_files

    first, *others = request.inputs
    if others or first == second == STANDARD_STREAM:
        raise UsageError("--compare takes two files: A --compare B")
    if request.output is not None or request.takes_many_files or request.pipelines:
        raise UsageError("--compare rewrites nothing, so it cannot be combined with -o, -i, --check, --diff or a pass")
    _refuse_harmful_report(request, [first, second])
    return compare_files(first, second, options, report=request.report, explain=request.explain, quiet=request.quiet)


def _rewrite(request: Request, stages: tuple[Options, ...]) -> int:
    files = mlir_files(request.inputs)
    _refuse_conflicts(request, files)
    if len(stages) > 1 and (request.takes_many_files or request.with_report):
        raise UsageError("several pass flags work only on one file, with no report")
    job = Job(
        stages, request.destination, in_place=request.in_place, with_report=request.with_report, with_diff=request.diff
    )
    session = Session(
        job,
        check=request.check,
        explain=request.explain,
        report=request.report,
        quiet=request.quiet,
        profile=request.profile,
    )
    return session.run(files)


def _refuse_conflicts(request: Request, files: list[str]) -> None:
    if request.output is not None and request.takes_many_files:
        raise UsageError("-o cannot be combined with -i, --check or --diff")
    if request.in_place and (request.check or request.diff):
        raise UsageError("-i cannot be combined with --check or --diff")
    if request.in_place and STANDARD_STREAM in request.inputs:
        raise UsageError("-i needs files or folders, not standard input")
    is_one_file = files == [request.inputs[0]]
    if not is_one_file and not request.takes_many_files:
        raise UsageError("several files or a folder need -i, --check or --diff")
    if request.report == STANDARD_STREAM and (request.diff or request.output == STANDARD_STREAM):
        raise UsageError("--report - needs standard output for itself")
    _refuse_harmful_report(request, files)


def _refuse_harmful_report(request: Request, files: list[str]) -> None:
    report = request.report
    if report is None or report == STANDARD_STREAM:
        return
    from .report_text import HEAD_BYTES, begins_a_report

    if _holds_mlir(report, request, files):
        raise UsageError("--report would overwrite MLIR text")
    try:
        head = head_of_replaced_file(report, HEAD_BYTES)
    except OSError as error:
        raise UsageError(f"--report would overwrite '{report}', which cannot be read: {error.strerror}") from None
    if head and not begins_a_report(head):
        raise UsageError(f"--report would overwrite '{report}', which is not a report; name another file, or delete it")


def _holds_mlir(path: str, request: Request, files: list[str]) -> bool:
    """Whether a path leads to an input or to the output, by whatever name."""
    others: list[str | int] = [_STANDARD_INPUT if file == STANDARD_STREAM else file for file in files]
    if request.destination not in (None, STANDARD_STREAM):
        others.append(request.destination)
    elif (request.destination or request.diff) and not is_descriptor(path):  # a descriptor is only appended to
        others.append(_STANDARD_OUTPUT)
    return any(is_same_file(path, other) for other in others)
