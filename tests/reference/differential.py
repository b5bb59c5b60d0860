"""Rewrites inputs with the tool, and lets real MLIR judge the outputs. It shares no code with the tool's checker."""

from __future__ import annotations

import re
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import linalg_specialize

from ..unreported import output_of
from .canonicalization import canonicalized, casts_to_hide, with_casts_hidden
from .execution import ROUNDING_CHANGED, Pair, Verdict, run_pairs
from .litter import litter
from .mlir import COMPILER_RELEASE, GENERALIZE, MlirError, functions, opt_each

_COMMENT_LINE = re.compile(r"^[ \t]*(//.*\S)", re.MULTILINE)
_EMPTY_TENSOR = re.compile(r"[<x]0x")
_LINALG_OP = re.compile(r'= "?(linalg\.(?!index)\w+)')
_FLAGS = re.compile(r"\b(fastmath|overflow)<(?!none>)([\w, ]*)>")


@dataclass(frozen=True)
class Case:
    """A module of one or more functions, and how to rewrite it."""

    text: str
    options: Mapping[str, Any]  # keywords of `specialize`, with a target
    becomes: frozenset[str] = frozenset()  # if given, each op must become one of these
    stays: bool = False
    release: int = COMPILER_RELEASE  # the release whose reading of the input counts
    leaves: tuple[str, ...] = ()  # if given, all the linalg ops of the output
    original: str = ""  # what the text is a mutant of. If `compare` proves the two equal, they must run alike.

    @property
    def may_reorder(self) -> bool:
        """Whether the tool is allowed to change the order of a float sum or product."""
        return "reassoc" in self.options.get("fastmath", ())

    @property
    def flags(self) -> str:
        """The options, as the command line spells them."""
        words = []
        for name, value in self.options.items():
            flag = "--from" if name == "sources" else f"--{name.strip('_').replace('_', '-')}"
            if value is True:
                words.append(flag)
            elif value:
                words += [flag, ",".join(value) if isinstance(value, tuple) else str(value)]
        return " ".join(words)


@dataclass
class Outcome:
    """`invalid` means that MLIR rejects the input; `failed` is always the tool's fault."""

    case: Case
    status: Literal["invalid", "kept", "agreed", "unrunnable", "failed"] = "kept"
    detail: str = ""
    output: str = ""
    results: list[str | None] = field(default_factory=list)
    fastmath: frozenset[str] = frozenset()  # the flags that the report says were needed
    comparison: linalg_specialize.Comparison | None = None  # of the original with the mutant

    @property
    def rewritten(self) -> bool:
        return bool(self.output) and self.output != self.case.text

    def fail(self, detail: str) -> None:
        self.status, self.detail = "failed", detail

    def as_file(self) -> str:
        """The input, under a comment that gives the flags and the fault."""
        original = f"// -----\n// The original:\n{self.case.original}" if self.case.original else ""
        return f"// {self.case.flags}: {' '.join(self.detail.split())}\n{self.case.text}{original}"


class _Canonicalized(NamedTuple):
    """An output after canonicalization, and its functions beside the input's if the target came through."""

    outcome: Outcome
    text: str | MlirError
    pairs: list[Pair]


def judge(cases: Sequence[Case], *, canonicalize: bool = False) -> list[Outcome]:
    """One outcome for each case. Pass many: starting the drivers and the compiler costs about a second.

    With `canonicalize`, each output must also survive its target's `--canonicalize --cse`.
    """
    outcomes = [Outcome(case) for case in cases]
    inputs = _generalize({number: (case.release, case.text) for number, case in enumerate(cases)})
    for number, outcome in enumerate(outcomes):
        if isinstance(inputs[number], MlirError):
            outcome.status, outcome.detail = "invalid", str(inputs[number])
        else:
            _rewrite(outcome)
            _compare(outcome)
    pending = {number: each for number, each in enumerate(outcomes) if each.rewritten and each.status != "failed"}
    outputs = _generalize({number: (each.case.options["target"], each.output) for number, each in pending.items()})
    owned = [
        (outcome, pair)
        for number, outcome in pending.items()
        for pair in _pairs(outcome, str(inputs[number]), outputs[number])
    ]
    proved = _proved_pairs(outcomes, inputs)
    folded = _canonicalize_outputs(pending, inputs) if canonicalize else []
    pairs = [pair for _, pair in owned + proved] + [pair for each in folded for pair in each.pairs]
    verdicts = _run(pairs)
    for outcome, pair in proved:
        verdict = verdicts[pair]
        # A rounding mode is judged by the text, which cannot tell whether its op ever runs.
        is_moot = verdict == ROUNDING_CHANGED and _EMPTY_TENSOR.search(outcome.case.text)
        if verdict.kind == "different" and not is_moot:
            outcome.fail(f"the results differ from the original's, which `compare` proves equal: {verdict.detail}")
    for outcome, pair in owned:
        verdict = verdicts[pair]
        if verdict.kind == "different":
            outcome.fail(f"the results differ: {verdict.detail}")
        elif verdict.kind == "unrunnable" and outcome.status != "failed":
            outcome.status, outcome.detail = "unrunnable", verdict.detail
        elif outcome.status == "kept":
            outcome.status = "agreed"
    _judge_canonicalized([each for each in folded if each.outcome.status != "failed"], verdicts)
    return outcomes


def tally(outcomes: Iterable[Outcome]) -> Counter[str]:
    return Counter(outcome.status for outcome in outcomes)


def describe(outcomes: Sequence[Outcome], shown: int = 3) -> str:
    """For an assertion's message."""
    details = [f"{outcome.as_file()}\n// The output:\n{outcome.output}" for outcome in outcomes[:shown]]
    return "\n".join([f"{len(outcomes)} case(s): {dict(tally(outcomes))}", *details])


def _generalize(modules: Mapping[int, tuple[int, str]]) -> dict[int, str | MlirError]:
    """Each (release, text) verified by that release, and in generics, which mean the same in every release."""
    printed = {}
    for release in {release for release, _ in modules.values()}:
        texts = [text for reader, text in modules.values() if reader == release]
        printed[release] = opt_each(release, {text: text for text in [*texts, *map(without_flags, texts)]}, GENERALIZE)
    return {
        number: printed[release][text if isinstance(printed[release][text], MlirError) else without_flags(text)]
        for number, (release, text) in modules.items()
    }


def _run(pairs: Iterable[Pair]) -> dict[Pair, Verdict]:
    distinct = list(dict.fromkeys(pairs))
    return dict(zip(distinct, run_pairs(distinct)))


def without_flags(text: str) -> str:
    """Flags let MLIR and LLVM change results, so both sides run without them."""
    return _FLAGS.sub(r"\1<none>", text)


def _rewrite(outcome: Outcome) -> None:
    case = outcome.case
    try:
        first = linalg_specialize.specialize(case.text, **case.options, verify=True)
        outcome.output = first.text
        second = output_of(first.text, **case.options) if outcome.rewritten else first.text
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        outcome.fail(f"the {'second' if outcome.output else 'first'} run raises {error!r} in {place.name}")
        return
    ops = first.report.ops
    outcome.results = [op.result for op in ops]
    outcome.fastmath = frozenset(flag for op in ops for flag in op.fastmath)
    if second != first.text:
        outcome.fail("a second run changes the output")
    elif outcome.rewritten != any(outcome.results):
        outcome.fail(f"the report says {outcome.results}, and the text disagrees")
    elif set(_FLAGS.findall(first.text)) - set(_FLAGS.findall(case.text)):
        outcome.fail("a fast-math or overflow flag was added")
    elif fault := litter(case.text, first.text, outcome.results):
        outcome.fail(f"the output has litter: {fault}")
    elif lost := [comment for comment in _COMMENT_LINE.findall(case.text) if comment not in first.text]:
        outcome.fail(f"a comment was lost: {lost[0]}")
    elif case.stays and outcome.rewritten:
        outcome.fail(f"it must stay, and became {outcome.results}")
    elif case.leaves and (left := tuple(_LINALG_OP.findall(first.text))) != case.leaves:
        outcome.fail(f"it must leave {case.leaves}, and leaves {left}")
    elif case.becomes and not (ops and case.becomes.issuperset(outcome.results)):
        found = [op.result or (op.reason and op.reason.message) for op in ops]
        outcome.fail(f"it must become {' or '.join(sorted(case.becomes))}, and the report says {found}")


def _compare(outcome: Outcome) -> None:
    case = outcome.case
    if case.original:
        try:
            outcome.comparison = linalg_specialize.compare(case.original, case.text, target=case.release)
        except Exception as error:
            outcome.fail(f"`compare` raises {error!r}")


def _proved_pairs(outcomes: Sequence[Outcome], inputs: Mapping[int, str | MlirError]) -> list[tuple[Outcome, Pair]]:
    """The functions of each mutant that is proved equal to its original, beside the original's."""
    proved = {number: outcome for number, outcome in enumerate(outcomes) if outcome.comparison}
    originals = _generalize({number: (each.case.release, each.case.original) for number, each in proved.items()})
    pairs = []
    for number, outcome in proved.items():
        mutants = functions(str(inputs[number]))
        reordered = any(verdict.reordered for verdict in outcome.comparison.verdicts)
        for name, text in functions(str(originals[number])).items():
            pairs.append((outcome, Pair(text, mutants[name], reordered)))
    return pairs


def _pairs(outcome: Outcome, before: str, after: str | MlirError) -> list[Pair]:
    if isinstance(after, MlirError):
        outcome.fail(f"the output is invalid: {after}")
        return []
    old, new = functions(before), functions(after)
    if not old or list(old) != list(new):
        outcome.fail(f"the functions {list(old)} became {list(new)}")
        return []
    return [Pair(text, new[name], outcome.case.may_reorder, outcome.fastmath) for name, text in old.items()]


def _canonicalize(outcomes: Sequence[Outcome], side: Callable[[Outcome], tuple[int, str]]) -> list[str | MlirError]:
    """The (release, text) of each outcome, canonicalized. Its input and its output have the same casts hidden."""
    modules: dict[int, dict[str, str]] = {}
    for number, outcome in enumerate(outcomes):
        release, text = side(outcome)
        hidden = with_casts_hidden(without_flags(text), casts_to_hide(outcome.case.text))
        modules.setdefault(release, {})[str(number)] = hidden
    printed = {name: text for release, texts in modules.items() for name, text in canonicalized(release, texts).items()}
    return [printed[str(number)] for number in range(len(outcomes))]


def _input(outcome: Outcome) -> tuple[int, str]:
    """An input that is moved to another release may be invalid there."""
    case = outcome.case
    return case.release if case.options.get("retarget") else case.options["target"], case.text


def _output(outcome: Outcome) -> tuple[int, str]:
    return outcome.case.options["target"], outcome.output


def _canonicalize_outputs(
    outcomes: Mapping[int, Outcome], inputs: Mapping[int, str | MlirError]
) -> list[_Canonicalized]:
    valid = {number: outcome for number, outcome in outcomes.items() if outcome.status != "failed"}
    return [
        _Canonicalized(outcome, text, _pairs(outcome, str(inputs[number]), text) if isinstance(text, str) else [])
        for (number, outcome), text in zip(valid.items(), _canonicalize(list(valid.values()), _output))
    ]


def _judge_canonicalized(outputs: Sequence[_Canonicalized], verdicts: Mapping[Pair, Verdict]) -> None:
    """Fails the outputs that canonicalization breaks, unless it breaks their inputs too.

    An input that comes through gives the same results as before. So only the inputs of suspects are canonicalized.
    """
    faults = [(output, fault) for output in outputs if (fault := _fault(output, verdicts))]
    inputs = _canonicalize([output.outcome for output, _ in faults], _input)
    suspects = [
        (output.outcome, fault, _unchanged_input(output, text))
        for (output, fault), text in zip(faults, inputs)
        if isinstance(text, str)
    ]
    controls = _run(pair for _, _, pairs in suspects for pair in pairs)
    for outcome, fault, pairs in suspects:
        if all(controls[pair].kind != "different" for pair in pairs):
            hidden = ", ".join(casts_to_hide(outcome.case.text))
            outcome.fail(f"{fault}{hidden and f' (the casts {hidden} were hidden from it)'}")


def _fault(output: _Canonicalized, verdicts: Mapping[Pair, Verdict]) -> str | None:
    if isinstance(output.text, MlirError):
        return f"the output does not survive canonicalization: {output.text}"
    differences = (verdicts[pair].detail for pair in output.pairs if verdicts[pair].kind == "different")
    return next((f"the results differ after canonicalization: {detail}" for detail in differences), None)


def _unchanged_input(output: _Canonicalized, canonicalized_input: str) -> list[Pair]:
    """Each function of the input, before and after its own canonicalization."""
    return [Pair(pair.before, text) for pair, text in zip(output.pairs, functions(canonicalized_input).values())]
