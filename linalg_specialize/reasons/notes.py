"""What a rewrite dropped, reordered or assumed, and what would have been cheaper."""

from __future__ import annotations

from collections.abc import Iterable

from ..gate.proved import Proved, attempt
from ..ir.payload import Expr
from ..ops.linalg import Linalg, LinalgCall
from ..ops.scalars import Scalar
from ..ops.step import Step
from ..options.choices import Options
from ..rules.one_op import rewrite_alone


def notes_on(proved: Proved) -> list[str]:
    view, replacement = proved.view, proved.replacement
    if replacement.main is None:
        return []
    notes = [f"dropped the flags {flags}" for flags in _dropped_flags(proved)]
    notes += [f"dropped the attribute '{name}'" for name in _dropped_attributes(proved)]
    if unused := len(view.steps[-1].results) - len(replacement.results):
        notes.append(f"dropped {unused} unused result(s)")
    if proved.proof.reorders:
        notes.append("reordered the reduction loops, which can change how a float sum rounds")
    if proved.proof.fastmath:
        notes.append(f"needed --fastmath {','.join(proved.proof.fastmath)}")
    return notes


def _dropped_flags(proved: Proved) -> list[str]:
    """The flags that fewer payload ops carry after the rewrite than before."""
    dropped = _flags_in(proved.view.steps)
    for flags in _flags_in(proved.replacement.steps):
        if flags in dropped:
            dropped.remove(flags)
    return list(dict.fromkeys(dropped))


def _flags_in(steps: Iterable[Step]) -> list[str]:
    return [node.flags for step in steps for node in _scalar_ops(step) if node.flags]


def _dropped_attributes(proved: Proved) -> list[str]:
    view = proved.view
    names = [*view.written.dropped, *view.written.ignored] if view.written else []
    for kernel in view.kernels:
        names += [name for name, text in kernel.style.carried if (name, text) not in proved.carried]
    return names


def best_result(proved: Proved, options: Options) -> str | None:
    """The one linalg op that `--emit best` would write in place of a rewrite's several. It is tried, not guessed."""
    view = proved.view
    if options.emit != "named" or not view.written or not isinstance(view.steps[-1], Linalg):
        return None
    best = attempt(rewrite_alone, view, options._replace(emit="best")).proved
    calls = [step.call for step in best.replacement.steps if isinstance(step, LinalgCall)] if best else []
    return calls[0].name if len(calls) == 1 else None


def _scalar_ops(step: Step) -> list[Expr]:
    if isinstance(step, Linalg):
        return step.op.nodes
    return [step.expr] if isinstance(step, Scalar) else []
