"""The tensor that a chain of ops writes over. A loop bufferizes only if what it yields is written over what it got."""

from __future__ import annotations

from collections.abc import Sequence

from ..gate.rewriter import Proposal
from ..graph.memory import Memory
from ..graph.nodes import Block, Gap, Op, Variable
from ..ir.storage import may_overlap
from ..kernels.kernel import Kernel
from ..ops.linalg import Linalg
from ..ops.softmax import Softmax

_NEW_TENSORS = ("tensor.empty", "arith.constant")


def still_bufferizes(proposal: Proposal, memory: Memory) -> bool:
    """Whether the raised op writes over what the old one did, and reads no overwritten tensor of a loop."""
    window, proved = proposal.window, proposal.attempt.proved
    assert proved
    old_reads = _reads(window.last.kernel, window.last.operands)
    # Each of the window's variables, and then for each result of a new op the variable that it is written over.
    values: list[Variable | None] = list(window.variables)
    written: list[Variable] = []
    raised = None
    for new in proved.new_ops:
        operands = [values[place] for place in new.operands]
        assert new.kernel.step
        destination = next((operands[new.kernel.operands.index(value)] for value in new.kernel.step.viewed), None)
        written += [destination] if destination and new.kernel.is_linalg else []
        given = [window.variables[place] if place < len(window.variables) else None for place in new.operands]
        for read, _ in _reads(new.kernel, given) - old_reads:
            if read and _is_carried_by_a_loop(read, memory):
                overwritten = any(may_overlap(memory.storage(read), memory.storage(each)) for each in written)
                if overwritten or any(_writes_over(user, read) and user not in window.ops for user in read.uses):
                    return False
        values += [destination] * len(new.results)
        raised = destination if 0 in new.results else raised
    old = _written_over(window.last.results[0])
    is_new_tensor = old[-1].definer is not None and old[-1].definer.name in _NEW_TENSORS
    return is_new_tensor or (raised is not None and _written_over(raised)[-1] is old[-1])


def _reads(kernel: Kernel, operands: Sequence[Variable | None]) -> set[tuple[Variable | None, bool]]:
    """Each input of an op, and whether it is read just where the output is written."""
    step, variables = kernel.step, dict(zip(kernel.operands, operands))
    if isinstance(step, Linalg):
        return {(variables[value], indexing == step.op.maps[-1]) for value, indexing in step.op.ins}
    return {(variables[step.source], False)} if isinstance(step, Softmax) else set()


def _is_carried_by_a_loop(variable: Variable, memory: Memory) -> bool:
    owners = (origin.owner for origin in memory.storage(variable) if isinstance(origin, Variable))
    return any(isinstance(each, Block) and not (each.region.owner and each.region.owner.is_function) for each in owners)


def _writes_over(user: Op | Gap, tensor: Variable) -> bool:
    if isinstance(user, Gap):
        return "extract" not in user.plain_name
    return "extract" not in user.name and tensor in user.viewed


def _written_over(variable: Variable) -> list[Variable]:
    """The value, its init or the source that it is a reshape of, and so on."""
    chain = {variable: None}
    while (
        (op := variable.definer)
        and variable in op.results
        and op.name.endswith(("shape", ".cast")) | op.name.startswith("linalg.")
        and (viewed := op.viewed)
    ):
        variable = viewed[min(op.results.index(variable), len(viewed) - 1)]
        if variable in chain:
            break
        chain[variable] = None
    return list(chain)
