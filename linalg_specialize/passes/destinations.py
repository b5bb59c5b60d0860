"""The tensor that a chain of ops writes over. A loop bufferizes only if what it yields is written over what it got."""

from __future__ import annotations

from ..graph.kernel import Kernel
from ..graph.memory import viewed_operands, viewed_positions
from ..graph.nodes import Block, Gap, Op, Variable
from ..graph.rewriter import Proposal
from ..steps import SoftmaxStep, StructuredStep

_NEW_TENSORS = ("tensor.empty", "arith.constant")


def still_bufferizes(proposal: Proposal) -> bool:
    return _keeps_its_destination(proposal) and not _reads_what_a_loop_overwrites(proposal)


def _reads_what_a_loop_overwrites(proposal: Proposal) -> bool:
    """Whether a read of a loop's own tensor moves to or past an op that writes over it, which then needs a copy."""
    window, proved = proposal.window, proposal.attempt.proved
    assert proved
    for new in proved.new_ops:
        operands = [window.variables[place] if place < len(window.variables) else None for place in new.operands]
        inits = [operands[position] for position in viewed_positions(new.kernel)] if new.kernel.is_linalg else []
        for read in (operands[position] for position in _input_positions(new.kernel)):
            if read is None or not _is_carried_by_a_loop(root := _first_written_over(read, set())):
                continue
            if read in [window.last.operands[position] for position in _input_positions(window.last.kernel)]:
                continue
            if any(init and _first_written_over(init, set()) is root for init in inits):
                return True
            if any(_writes_over(user, read) and user not in window.ops for user in read.uses):
                return True
    return False


def _input_positions(kernel: Kernel | None) -> list[int]:
    step = kernel and kernel.step
    inputs = (
        step.op.inputs if isinstance(step, StructuredStep) else (step.source,) if isinstance(step, SoftmaxStep) else ()
    )
    return [
        position
        for position, name in enumerate(kernel.operands if kernel else ())
        if any(name == each.name for each in inputs)
    ]


def _is_carried_by_a_loop(variable: Variable) -> bool:
    owner = variable.owner
    return isinstance(owner, Block) and not (owner.region.owner and owner.region.owner.is_function)


def _writes_over(user: Op | Gap, tensor: Variable) -> bool:
    return "extract" not in user.plain_name if isinstance(user, Gap) else tensor in viewed_operands(user)


def _keeps_its_destination(proposal: Proposal) -> bool:
    """Whether the raised op writes over the tensor that the old one did, unless that one was new."""
    window, proved = proposal.window, proposal.attempt.proved
    assert proved
    # The destination of each of the window's variables, and then of each result of a new op.
    values: list[Variable | None] = list(window.variables)
    raised = None
    for new in proved.new_ops:
        viewed = viewed_positions(new.kernel)
        destination = values[new.operands[viewed[0]]] if viewed else None
        values += [destination] * len(new.results)
        if 0 in new.results:
            raised = destination
    old, seen = window.last.results[0], set()
    while old is not raised and old not in seen:
        seen.add(old)
        old = _written_over(old)
    if raised is not None:
        raised = _first_written_over(raised, seen | {old})
    return raised in seen or raised is old or (old.definer is not None and old.definer.name in _NEW_TENSORS)


def _first_written_over(variable: Variable, stops: set[Variable]) -> Variable:
    seen = set()
    while variable not in stops and variable not in seen:
        seen.add(variable)
        variable = _written_over(variable)
    return variable


def _written_over(variable: Variable) -> Variable:
    """Its init, or the source that it is a reshape of. Any other value stands for itself."""
    op = variable.definer
    viewed = viewed_operands(op) if op and variable in op.results else ()
    return viewed[min(op.results.index(variable), len(viewed) - 1)] if op and viewed else variable
