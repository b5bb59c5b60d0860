"""Orders the passes, and decides what becomes of one op."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from ..analysis.invariants import require_regular
from ..catalog.entry import Call
from ..graph.meaning import Meaning, misfit
from ..ir.payload import LOOP_INDEX, Value, walk
from ..ir.reason import Reason, Refusal
from ..ir.structured import StructuredOp
from ..options.choices import Options
from ..steps import LinalgStep, Step
from ..syntax.reader import WrittenOp
from .convert import convert
from .idioms import apply_idioms
from .morph import as_generic, as_same_function, require_no_extract
from .normalize import keep_results
from .plan import Plan, Results
from .split import split


class Rewrite(NamedTuple):
    steps: tuple[Step, ...]
    results: dict[int, Value]  # by the position of the result that each replaces


def main_call(rewrite: Rewrite) -> Call:
    """The last linalg op. It takes over the old op's attributes."""
    return [step.call for step in rewrite.steps if isinstance(step, LinalgStep)][-1]


def decide(written: WrittenOp, meaning: Meaning, used: Sequence[int], options: Options) -> Rewrite | Reason | None:
    """A rewrite, or why the op stays. None if no pass found a way: `diagnose` then works out why."""
    entry = written.call.op
    is_misfit = misfit(written, meaning, options.target) is not None
    is_selected = entry.form in options.sources
    if not is_selected and not is_misfit:
        return Reason("unchanged", f"LLVM {options.target} takes it as it is")
    if is_selected and not is_misfit and entry.emitted and entry.form == options.forms[0]:
        return Reason("unchanged", f"it is a {entry.form} op already")
    if meaning.doubt:
        return meaning.doubt
    if options.keep_flags and meaning.op.payload.flags and options.emit != "generic":
        return Reason("flags", f"its payload has {meaning.op.payload.flags[0]}, and --keep-flags is set")
    attempts = []
    if is_selected and not is_misfit and entry.form in options.forms and entry.emitted:
        attempts = [_only_named(options)]
    elif is_selected:
        attempts = _named_first(written, options)
    if is_misfit and options.retarget:
        attempts += _nearest_forms(written, options)
    outcome: Rewrite | Reason | None = None
    for attempt in attempts:
        if isinstance(outcome := _rewrite(written, meaning.op, used, attempt), Rewrite):
            break
    return outcome


def _only_named(options: Options) -> Options:
    """A category op that may stay changes only into one named op."""
    return options._replace(one_to_one=True, named_only=True)


def _named_first(written: WrittenOp, options: Options) -> list[Options]:
    """Keeping an op's function must not give a category op that a second run would turn into a named one."""
    may_keep_function = written.call.op.form != "generic" and len(options.forms) > 1
    return [_only_named(options), options] if may_keep_function else [options]


def _nearest_forms(written: WrittenOp, options: Options) -> list[Options]:
    own = [options._replace(emit="category")] if written.call.op.form == "category" else []
    return [*own, *_named_first(written, options._replace(emit="best")), options._replace(emit="generic")]


def _rewrite(written: WrittenOp, op: StructuredOp, used: Sequence[int], options: Options) -> Rewrite | Reason | None:
    plan = Plan(options)
    kept: Sequence[int] = range(len(op.outputs))
    if options.emit == "generic":
        try:
            results: Results | None = as_generic(plan, op)
        except Refusal as refusal:
            return refusal.reason
    elif (results := as_same_function(plan, op, written.call)) is None:
        try:
            op, kept = simplified(op, used)
        except Refusal as refusal:
            return refusal.reason
        results = _specialize(plan, op)
    return None if results is None else Rewrite(plan.needed_steps(results), dict(zip(kept, results)))


def simplified(op: StructuredOp, used: Sequence[int]) -> tuple[StructuredOp, Sequence[int]]:
    """The op without unused results and idioms, and the positions of the results that remain."""
    kept: Sequence[int] = range(len(op.outputs))
    if used and all(output.type.kind == "tensor" for output in op.outputs):
        # All results remain if a used one reads the running value of an unused one.
        with suppress(Refusal):
            op, kept = keep_results(op, used), used
    require_no_extract(op)
    require_regular(op)
    for node in walk(op.yields):
        if node.op == LOOP_INDEX:
            raise Refusal("loop-index", f"the payload reads the position in loop d{node.position} ({node})")
    return apply_idioms(op), kept


def _specialize(plan: Plan, op: StructuredOp) -> Results | None:
    may_split = plan.options.split_payloads and not plan.options.one_to_one
    return plan.attempt(partial(convert, plan, op), lambda: split(plan, op) if may_split else None)
