"""Rewrites inputs with the tool, and lets real MLIR judge the outputs. It shares no code with the tool's checker."""

from __future__ import annotations

import re
import traceback
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import linalg_specialize

from .execution import ROUNDING_CHANGED, Pair, run_pairs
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


def judge(cases: Sequence[Case]) -> list[Outcome]:
    """One outcome for each case. Pass many: starting the drivers and the compiler costs about a second."""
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
    verdicts = run_pairs([pair for _, pair in owned + proved])
    for (outcome, _), verdict in zip(proved, verdicts[len(owned) :]):
        # A rounding mode is judged by the text, which cannot tell whether its op ever runs.
        is_moot = verdict == ROUNDING_CHANGED and _EMPTY_TENSOR.search(outcome.case.text)
        if verdict.kind == "different" and not is_moot:
            outcome.fail(f"the results differ from the original's, which `compare` proves equal: {verdict.detail}")
    for (outcome, _), verdict in zip(owned, verdicts):
        if verdict.kind == "different":
            outcome.fail(f"the results differ: {verdict.detail}")
        elif verdict.kind == "unrunnable" and outcome.status != "failed":
            outcome.status, outcome.detail = "unrunnable", verdict.detail
        elif outcome.status == "kept":
            outcome.status = "agreed"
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
        printed[release] = opt_each(release, {text: text for text in [*texts, *map(_strict, texts)]}, GENERALIZE)
    return {
        number: printed[release][text if isinstance(printed[release][text], MlirError) else _strict(text)]
        for number, (release, text) in modules.items()
    }


def _strict(text: str) -> str:
    """Flags let MLIR and LLVM change results, so both sides run without them."""
    return _FLAGS.sub(r"\1<none>", text)


def _rewrite(outcome: Outcome) -> None:
    case = outcome.case
    try:
        first = linalg_specialize.specialize(case.text, **case.options, verify=True)
        outcome.output = first.text
        second = linalg_specialize.specialize(first.text, **case.options) if outcome.rewritten else first
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        outcome.fail(f"the {'second' if outcome.output else 'first'} run raises {error!r} in {place.name}")
        return
    ops = first.report.ops
    outcome.results = [op.result for op in ops]
    outcome.fastmath = frozenset(flag for op in ops for flag in op.fastmath)
    if second.text != first.text:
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
