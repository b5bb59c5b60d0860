"""The rule that rewrites one of the user's ops by itself, into the form that the options ask for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from ..analysis.invariants import require_regular
from ..gate.proved import Replacement
from ..gate.window import View
from ..ir.payload import LOOP_INDEX
from ..ir.reason import Reason, Refusal
from ..ir.structured import StructuredOp
from ..kernels.kernel import LinalgKernel
from ..kernels.meaning import misfit
from ..ops.linalg import Linalg
from ..options.choices import Options
from ..planning.convert import convert
from ..planning.idioms import apply_idioms, fastmath_attempts
from ..planning.morph import as_generic, as_same_function
from ..planning.normalize import extracts_as_inputs, keep_results
from ..planning.plan import Plan, replacements
from ..syntax.linalg_reader import WrittenOp


def why_untouched(kernel: LinalgKernel, options: Options) -> Reason | None:
    """Why no rewrite of an op is even tried."""
    entry, meaning = kernel.written.call.op, kernel.meaning
    if misfit(kernel.written, meaning, options.target) is None:
        if entry.form not in options.sources:
            return Reason("unchanged", f"LLVM {options.target} takes it as it is")
        if entry.emitted and entry.form == options.forms[0]:
            return Reason("unchanged", f"it is a {entry.form} op already")
    if meaning.doubt:
        return meaning.doubt
    if options.keep_flags and meaning.op.payload.flags and options.emit != "generic":
        return Reason("flags", f"its payload has {meaning.op.payload.flags[0]}, and --keep-flags is set")
    return None


def rewrite_alone(view: View, options: Options) -> Iterator[Replacement]:
    """The replacements of each mode in turn. Only the last mode's refusal is passed on."""
    kernel, step, written = view.kernels[-1], view.steps[-1], view.written
    assert isinstance(kernel, LinalgKernel) and isinstance(step, Linalg) and written
    if reason := why_untouched(kernel, options):
        raise Refusal(*reason)
    refusal = None
    for mode in _modes(kernel, options):
        try:
            refusal = None
            yield from _replacements(view, written, step.op, mode)
        except Refusal as problem:
            refusal = problem
    if refusal:
        raise refusal


def _modes(kernel: LinalgKernel, options: Options) -> list[Options]:
    """The options to try in turn: what the user asked for, then the fallbacks of --retarget."""
    entry = kernel.written.call.op
    is_misfit = misfit(kernel.written, kernel.meaning, options.target) is not None
    modes = []
    if entry.form in options.sources:
        may_stay = not is_misfit and entry.form in options.forms and entry.emitted
        # A category op that may stay changes only into one named op.
        modes += [_only_named(options)] if may_stay else _named_first(entry.form, options)
    if is_misfit and options.retarget:
        if entry.form == "category":
            modes.append(options._replace(emit="category"))
        modes += _named_first(entry.form, options._replace(emit="best"))
        modes.append(options._replace(emit="generic"))
    return modes


def _only_named(options: Options) -> Options:
    return options._replace(one_to_one=True, named_only=True)


def _named_first(form: str, options: Options) -> list[Options]:
    """The options, after a try at one named op if the op is no generic and either form may be written.

    Otherwise `as_same_function` could give a category op that a second run would turn into a named one.
    """
    may_keep_function = form != "generic" and len(options.forms) > 1
    return [_only_named(options), options] if may_keep_function else [options]


def _replacements(view: View, written: WrittenOp, op: StructuredOp, options: Options) -> Iterator[Replacement]:
    plan = Plan(view, options)
    results = as_generic(plan, op) if options.emit == "generic" else as_same_function(plan, op, written.call)
    if results is not None:
        yield plan.replacement(range(len(results)), results)
        return
    for fastmath in fastmath_attempts(options):
        yield from replacements(view, options, partial(_converted, *simplified(op, view.used, fastmath)))


def _converted(op: StructuredOp, kept: Sequence[int], plan: Plan) -> Replacement | None:
    results = plan.attempt(partial(convert, plan, op))
    if results is None and plan.options.split_payloads and not plan.options.one_to_one:
        from ..planning.split import split

        results = plan.attempt(partial(split, plan, op))
    return None if results is None else plan.replacement(kept, results)


def simplified(op: StructuredOp, used: Sequence[int], fastmath: frozenset[str]) -> tuple[StructuredOp, Sequence[int]]:
    """The op without unused results, extracts and idioms, and the positions of the results that remain."""
    kept: Sequence[int] = range(len(op.outputs))
    if used and all(output.type.kind == "tensor" for output in op.outputs):
        # All results remain if a used one reads the running value of an unused one.
        with suppress(Refusal):
            op, kept = keep_results(op, used), used
    require_regular(op)
    for node in op.nodes:
        if node.op == LOOP_INDEX:
            raise Refusal("loop-index", f"the payload reads the position in loop d{node.position} ({node})")
    return apply_idioms(extracts_as_inputs(op), fastmath), kept
