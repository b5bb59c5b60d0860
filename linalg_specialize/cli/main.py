"""Turns the options into work, and refuses those that make no sense together."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from click import UsageError

from ..catalog.releases import DEFAULT_RELEASE
from ..errors import SpecializeError
from ..options.choices import Options, options_from
from ..options.layers import Layer, merged
from ..records import NamedTuple
from ..stages import libraries_of
from .files import say, writing
from .jobs import Job
from .opt_flags import Pass, read_pipelines
from .origins import goal, options_in_effect
from .paths import STANDARD_STREAM, head_of_replaced_file, is_descriptor, is_same_file, mlir_files
from .session import Session

if TYPE_CHECKING:
    from ..linking.library import Library

COMMAND_LINE = "the command line"
_STANDARD_INPUT, _STANDARD_OUTPUT = 0, 1


class Target(NamedTuple):
    """The value of `--target`."""

    release: int
    origin: str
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
    profiles: tuple[str, ...] = ()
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
    try:
        layers_of_stages = _layers_of_stages(request, settings)
        stages = tuple(options_from(merged(layers)) for layers in layers_of_stages)
        libraries = libraries_of(stages[-1])
    except SpecializeError as error:
        if not error.line:
            raise UsageError(error.message) from None
        say(error)  # at a place in a profile, or in another file that an option names
        return UsageError.exit_code
    try:
        if request.list_ops:
            return _list_ops(stages[-1])
        if request.compare is not None:
            return _compare(request, request.compare, stages[-1], layers_of_stages[-1])
        return _rewrite(request, stages, libraries, layers_of_stages[-1])
    except SpecializeError as error:
        say(error)
        return 1


def _layers_of_stages(request: Request, settings: dict[str, Any]) -> list[list[Layer]]:
    """Where the options of each run over a file come from. There is one run, or one for each of mlir-opt's passes."""
    if request.emit_category_ops and settings.setdefault("emit", "category") != "category":
        raise UsageError(f"--emit-category-ops contradicts --emit {settings['emit']}")
    if "split_marker" in settings:
        settings["split_marker"] = os.fsencode(settings["split_marker"])
    below = _profiles_and_target(request.profiles, settings.pop("target", None))
    typed = Layer(COMMAND_LINE, settings)
    passes = read_pipelines(request.pipelines)
    if len(passes) > 1 and ("emit" in settings or "sources" in settings):
        raise UsageError("--emit and --from cannot be combined with several pass flags")
    return [_layers_of_pass(each, below, typed) for each in passes] or [[*below, typed]]


def _profiles_and_target(profiles: Sequence[str], target: Target | None) -> list[Layer]:
    release, implied = (target.release, target.profile) if target else (None, None)
    layers = []
    if profiles or implied:
        from ..options.profiles import profile_layers

        layers = profile_layers(profiles, release, implied)
    return [*layers, Layer(target.origin, {"target": release})] if target else layers


def _layers_of_pass(opt_pass: Pass, below: list[Layer], typed: Layer) -> list[Layer]:
    """What a pass implies wins over a profile. It gives way to what was typed, but for the ops that it never writes."""
    target = merged(below).get("target", DEFAULT_RELEASE)
    implied = dict(opt_pass.settings(target))
    if typed.settings.get("split_payloads"):  # a split adds ops, which most passes rule out
        implied["one_to_one"] = False
    return [*below, Layer("the pass", implied), typed, Layer("the pass", {"skip": opt_pass.unwritten_ops(target)})]


def _list_ops(options: Options) -> int:
    from .display import op_list

    with writing(STANDARD_STREAM) as output:
        output.write(op_list(options).encode())
    return 0


def _compare(request: Request, second: str, options: Options, layers: Sequence[Layer]) -> int:
    from .compare import compare_files

    first, *others = request.inputs
    if others or first == second == STANDARD_STREAM:
        raise UsageError("--compare takes two files: A --compare B")
    if request.output is not None or request.takes_many_files or request.pipelines:
        raise UsageError("--compare rewrites nothing, so it cannot be combined with -o, -i, --check, --diff or a pass")
    _refuse_harmful_report(request, [first, second])
    _explain_options(request, layers)
    return compare_files(first, second, options, report=request.report, explain=request.explain, quiet=request.quiet)


def _rewrite(
    request: Request, stages: tuple[Options, ...], libraries: Sequence[Library], layers: Sequence[Layer]
) -> int:
    files = mlir_files(request.inputs)
    _refuse_conflicts(request, files, stages[-1])
    if len(stages) > 1 and (request.takes_many_files or request.with_report):
        raise UsageError("several pass flags work only on one file, with no report")
    job = Job(
        stages,
        request.destination,
        in_place=request.in_place,
        with_report=request.with_report,
        with_diff=request.diff,
        libraries=libraries,
        is_one_file=len(files) == 1,
    )
    session = Session(
        job,
        check=request.check,
        explain=request.explain,
        report=request.report,
        quiet=request.quiet,
        goal=goal(stages[-1].target, layers),
    )
    _explain_options(request, layers)
    return session.run(files)


def _explain_options(request: Request, layers: Sequence[Layer]) -> None:
    if request.explain:
        say(options_in_effect(layers))


def _refuse_conflicts(request: Request, files: list[str], options: Options) -> None:
    if request.output is not None and any(
        is_same_file(request.output, each) for each in (*options.link, *options.formulas)
    ):
        raise UsageError("-o would overwrite a library, or a file of formulas")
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
