"""Holds the verdicts of `compare` against real MLIR: what is proved runs alike, and a counterexample is true."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from linalg_specialize import Comparison, Counterexample, compare

from ..unit.second_opinion import counterexamples
from .buffers import EPSILON, Slot
from .differential import without_flags
from .execution import Pair, results_on, run_pairs
from .mlir import COMPILER_RELEASE, GENERALIZE, MlirError, functions, opt_each
from .passes import PASSES

INLINE = "--inline=default-pipeline="  # and canonicalize nothing

_SIGNATURE = re.compile(r"\s*func\.func @\w+\((.*?)\)(?: -> \(?(.*?)\)?)? \{\n")
_SHOWN_ERROR = 1000  # in epsilons; a value that library functions leave open is shown by the middle of its range


class Trial(NamedTuple):
    """The first text is compared with what a pass makes of the second, which is the same text or a mutant."""

    first: str
    second: str
    pass_name: str = "reprint"


@dataclass
class Finding:
    trial: Trial
    after: str = ""  # empty if MLIR rejects a text, or the pass fails
    comparison: Comparison | None = None
    ran: str = "unrunnable"  # or same, or different
    confirmed: int = 0  # counterexamples that real MLIR bears out
    detail: str = ""  # what the tool did wrong

    @property
    def status(self) -> str:
        """As that of an `Outcome`."""
        if self.detail or self.comparison is None:
            return "failed" if self.detail else "invalid"
        return "unrunnable" if self.ran == "unrunnable" else "agreed"

    @property
    def is_refuted(self) -> bool:
        return self.comparison is not None and any(each.counterexample for each in self.comparison.verdicts)

    def as_file(self) -> str:
        return f"// {self.trial.pass_name}: {' '.join(self.detail.split())}\n{self.trial.first}// -----\n{self.after}"


def judge_trials(trials: Sequence[Trial]) -> list[Finding]:
    """One finding for each trial. Pass many, as with `judge`."""
    findings = [Finding(trial) for trial in trials]
    befores = runnable(trial.first for trial in trials)
    for name in {trial.pass_name for trial in trials}:
        seconds = {trial.second: trial.second for trial in trials if trial.pass_name == name}
        printed = opt_each(COMPILER_RELEASE, seconds, *PASSES[name])
        for each in findings:
            if each.trial.pass_name == name and each.trial.first in befores:
                each.after = text if isinstance(text := printed[each.trial.second], str) else ""
    afters = runnable(each.after for each in findings if each.after)
    valid = [each for each in findings if each.after in afters and _compare(each)]
    pairs = [_pair(each, befores[each.trial.first], afters[each.after]) for each in valid]
    for finding, verdict in zip(valid, run_pairs(pairs)):
        # Where the second does not even compile, it is MLIR's lowering that lacks something.
        finding.ran = "unrunnable" if "does not: " in verdict.detail else verdict.kind
        if finding.ran == "different" and any(each.proved for each in finding.comparison.verdicts):
            finding.detail = f"the results differ, and `compare` proves them equal: {verdict.detail}"
    _check_counterexamples(valid, befores, afters)
    return findings


def runnable(texts: Iterable[str], release: int = COMPILER_RELEASE) -> dict[str, dict[str, str]]:
    """The functions of each valid text, in generics and with their calls inlined."""
    printed = opt_each(release, {text: without_flags(text) for text in texts}, INLINE, GENERALIZE)
    return {text: functions(each) for text, each in printed.items() if not isinstance(each, MlirError)}


def _compare(finding: Finding) -> bool:
    texts = finding.trial.first, finding.after
    try:
        finding.comparison = compare(*texts, target=COMPILER_RELEASE)
        proved = {each.function for each in finding.comparison.verdicts if each.proved}
        if proved and (accused := proved & counterexamples(*texts, target=COMPILER_RELEASE).keys()):
            finding.detail = f"{accused} is proved, and has a counterexample too"
    except Exception as error:
        finding.detail = f"`compare` raises {error!r}"
    return finding.comparison is not None


def _pair(finding: Finding, before: Mapping[str, str], after: Mapping[str, str]) -> Pair:
    """The last function is static, and calls any other."""
    name = list(before)[-1]
    return Pair(before[name], after[name], any(each.reordered for each in finding.comparison.verdicts))


def _check_counterexamples(
    findings: Sequence[Finding], befores: Mapping[str, Mapping[str, str]], afters: Mapping[str, Mapping[str, str]]
) -> None:
    claims = [
        (finding, found, [_witness(side[verdict.function], found) for side in sides])
        for finding in findings
        for verdict in finding.comparison.verdicts
        for sides in [(befores[finding.trial.first], afters[finding.after])]
        if (found := verdict.counterexample) and not _is_of_shapes(found)
    ]
    inlined = runnable(text for _, _, texts in claims for text in texts)
    claims = [claim for claim in claims if all(text in inlined for text in claim[2])]
    calls = [
        (inlined[text]["witness"], list(map(_flat, found.inputs.values())))
        for _, found, texts in claims
        for text in texts
    ]
    results = iter(results_on(calls))
    for finding, found, texts in claims:
        old, new = next(results), next(results)
        if old is None or new is None:
            if finding.ran != "unrunnable":
                finding.detail = f"a text traps on its counterexample: {found}"
            continue
        ((old,),), ((new,),), element = old, new, texts[0].split()[-2]
        if repr(old) != repr(new) and _is_near(found.first, old, element) and _is_near(found.second, new, element):
            finding.confirmed += 1
        else:
            finding.detail = f"real MLIR gives {old} and {new} on its counterexample: {found}"


def _is_of_shapes(found: Counterexample) -> bool:
    return str(found.first).startswith("of shape")


def _witness(function: str, found: Counterexample) -> str:
    """The function, and one that calls it on tensors of the inputs' extents and returns the element that differs."""
    arguments, results = _SIGNATURE.match(function).groups()
    types, result_types = [each.partition(": ")[2] for each in arguments.split(", ") if each], results.split(", ")
    parameters, lines, operands = [], [], []
    for at, (type, value) in enumerate(zip(types, found.inputs.values())):
        extents = iter(_shape(value))
        given = re.sub(r"(\?|\d+)x", lambda old, extents=extents: f"{next(extents, old[1].replace('?', '0'))}x", type)
        parameters.append(f"%a{at}: {given}")
        lines += [f"%b{at} = tensor.cast %a{at} : {given} to {type}"] * (given != type)
        operands.append(f"%{'a' if given == type else 'b'}{at}")
    name, position = re.search(r"@\w+", function)[0], int(found.output.removeprefix("result "))
    lines.append(f"%r:{len(result_types)} = call {name}({', '.join(operands)}) : ({', '.join(types)}) -> ({results})")
    lines += [f"%i{axis} = arith.constant {index} : index" for axis, index in enumerate(found.element)]
    indices, type = ", ".join(f"%i{axis}" for axis in range(len(found.element))), result_types[position]
    element = re.search(r"(\w+)>$", re.sub(r"[\d?]+x", " ", type))[1]
    lines += [f"%e = tensor.extract %r#{position}[{indices}] : {type}", f"return %e : {element}"]
    return "\n".join([function, f"func.func @witness({', '.join(parameters)}) -> {element} {{", *lines, "}"])


def _shape(value: Any) -> list[int]:
    return [len(value), *(_shape(value[0]) if value else [])] if isinstance(value, list) else []


def _flat(value: Any) -> list[float]:
    if isinstance(value, list):
        return [number for each in value for number in _flat(each)]
    return [float(value) if isinstance(value, str) else value]


def _is_near(claimed: Any, real: float, element: str) -> bool:
    if element not in EPSILON:
        return [real] == (slot := Slot.of(element)).read(slot.write([claimed]))
    room = min(_SHOWN_ERROR * EPSILON[element], 0.1)
    return repr(float(claimed)) == repr(real) or math.isclose(float(claimed), real, rel_tol=room, abs_tol=room)
