"""What a rewrite dropped, reordered or assumed, and what would have been cheaper."""

from __future__ import annotations

from ..graph.proofs import Proved, attempt
from ..ir.payload import Expr, walk
from ..options.choices import Options
from ..passes.one_op import rewrite_alone
from ..steps import KnownStep, LinalgStep, ScalarStep, Step, StructuredStep, results_of


def notes_on(proved: Proved) -> list[str]:
    view, replacement = proved.view, proved.replacement
    if replacement.main is None:
        return []
    flags = [node.flags for step in view.steps for node in _scalar_ops(step) if node.flags]
    for node in (node for step in replacement.steps for node in _scalar_ops(step)):
        if node.flags in flags:
            flags.remove(node.flags)
    attributes = [*view.written.dropped, *view.written.ignored] if view.written else []
    attributes += [
        name for kernel in view.kernels for name, text in kernel.style.carried if (name, text) not in proved.carried
    ]
    notes = [f"dropped the flags {each}" for each in dict.fromkeys(flags)]
    notes += [f"dropped the attribute '{name}'" for name in attributes]
    if unused := len(results_of(view.steps[-1])) - len(replacement.results):
        notes.append(f"dropped {unused} unused result(s)")
    if proved.proof.reorders:
        notes.append("reordered the reduction loops, which can change how a float sum rounds")
    if proved.proof.fastmath:
        notes.append(f"needed --fastmath {','.join(proved.proof.fastmath)}")
    return notes


def best_result(proved: Proved, options: Options) -> str | None:
    """The one linalg op that `--emit best` would write in place of a rewrite's several. It is tried, not guessed."""
    view = proved.view
    if options.emit != "named" or not view.written or not isinstance(view.steps[-1], StructuredStep):
        return None
    best = attempt(rewrite_alone, view, options._replace(emit="best")).proved
    calls = [step.call for step in best.replacement.steps if isinstance(step, LinalgStep)] if best else []
    return calls[0].name if len(calls) == 1 else None


def _scalar_ops(step: Step | KnownStep) -> list[Expr]:
    if isinstance(step, StructuredStep):
        return walk(step.op.yields)
    if isinstance(step, LinalgStep) and step.call.body:
        return walk(step.call.body.yields)
    return [step.expr] if isinstance(step, ScalarStep) else []
