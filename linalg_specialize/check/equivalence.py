"""Whether two structured ops compute the same. Each difference that is forgiven has a comment."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from itertools import islice, product

from ..analysis.invariants import visits_once
from ..ir.payload import INIT, Expr, walk
from ..ir.reason import Refusal
from ..ir.scalar_ops import COMMUTATIVE
from ..ir.structured import StructuredOp

# Only a value that is several operands at once leaves a choice of loops.
_MOST_PAIRINGS = 256


def require_same(original: StructuredOp, other: StructuredOp) -> dict[int, int]:
    """Returns the original's loop for each loop of the other op."""
    if unreadable := original.payload.unreadable or other.payload.unreadable:
        raise Refusal(*unreadable)
    if original.outputs != other.outputs:
        raise Refusal("operands", "it writes other outputs")
    numbers: dict[Hashable, int] = {}
    own_loops = {loop: loop for loop in range(original.loop_count)}
    wanted = _payload_form(original, own_loops, numbers)
    # Forgiven: all loops, where both ops leave their outputs as they were.
    if _changes_nothing(original) and _changes_nothing(other):
        return {}
    difference = Refusal("maps", "its loops do not run over the same axes")
    for loops in _pairings(original, other):
        # Forgiven: loop numbering, and with it the order of several reduction loops.
        if any(other.iterators[loop] != original.iterators[twin] for loop, twin in loops.items()):
            difference = Refusal("iterators", "its iterator types differ")
        elif [output.map.renumbered(loops) for output in other.outs] != [output.map for output in original.outs]:
            difference = Refusal("maps", "it indexes the output differently")
        elif _payload_form(other, loops, numbers) != wanted:
            difference = Refusal("payload", "it computes something else, or reads other elements")
        else:
            return loops
    raise difference


def _pairings(original: StructuredOp, other: StructuredOp) -> Iterator[dict[int, int]]:
    """Pairs loops that index the same axes of the same values, which proves that their extents are equal."""
    if original.loop_count != other.loop_count or not all(other.axes_of_loops):
        return
    known = [set(axes) for axes in original.axes_of_loops]
    choices = [[twin for twin, twin_axes in enumerate(known) if twin_axes >= set(axes)] for axes in other.axes_of_loops]
    for twins in islice(product(*choices), _MOST_PAIRINGS):
        if len(set(twins)) == len(twins):
            yield dict(enumerate(twins))


def _changes_nothing(op: StructuredOp) -> bool:
    return all(
        result.is_init(position) or (op.operand_of(result) == op.outs[position] and visits_once(op))
        for position, result in enumerate(op.yields)
    )


def _payload_form(op: StructuredOp, loops: dict[int, int], numbers: dict[Hashable, int]) -> list[int]:
    """Numbers each node so that equal numbers mean equal values. Dead ops and unused inputs are never reached."""
    forms: dict[Expr, int] = {}
    init_is_plain_read = visits_once(op)
    for node in walk(op.yields):
        key: Hashable
        if constant := op.constant_of(node):
            # Forgiven: whether a constant is in the payload, captured or an operand.
            key = (node.type, constant.identity)
        elif node.op == INIT and not init_is_plain_read:
            key = (INIT, node.position)
        elif operand := op.operand_of(node):
            # Forgiven: operand order, and the spelling of affine expressions.
            key = (operand.value.name, node.type, operand.map.renumbered(loops).results)
        else:
            # Forgiven: the order of commutative operands, and fast-math and overflow flags.
            args = [forms[arg] for arg in node.args]
            ordered = sorted(args) if node.op in COMMUTATIVE else args
            key = (node.op, node.type, node.detail, None if args else loops.get(node.position), *ordered)
        forms[node] = numbers.setdefault(key, len(numbers))
    return [forms[root] for root in op.yields]
