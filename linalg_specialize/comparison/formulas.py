"""Shows where two terms part, as two formulas."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import accumulate

from ..analysis.notation import INFIX
from ..ir.scalar_ops import CONVERSIONS
from ..terms.digits import flattened, unflattened
from ..terms.integers import ONE, ZERO, Atom, Integer, Loop, Symbol, total
from ..terms.tensors import Tensor, axes
from ..terms.terms import (
    ACCUMULATOR,
    CONSTANT,
    FIRST_BOUND_LOOP,
    NUMBER,
    POSITION,
    REDUCTION,
    TABLE,
    UNDEFINED,
    WHERE,
    Node,
    Term,
)

_DEPTH = 4  # of the ops that a formula shows
_LONGEST = 200  # characters

Names = Mapping[Node, tuple[str, Tensor]]  # a value that has each node


def parting(first: Term, second: Term) -> list[tuple[Term, Term]]:
    """The pairs of parts that lead from two different terms down to the ops in which they differ."""
    path = [(first, second)]
    while _head(first.node) == _head(second.node) and first.node is not second.node:
        own, theirs = first.arguments, second.arguments
        pairs = [(left, right) for left in own if left not in theirs for right in theirs if right not in own]
        deeper = [
            pair
            for pair in pairs
            if pair[0].node.arguments and pair[1].node.arguments and pair[0].node is not pair[1].node
        ]
        if not deeper:
            break
        first, second = next((pair for pair in deeper if _head(pair[0].node) == _head(pair[1].node)), deeper[0])
        path.append((first, second))
    return path


def _head(node: Node) -> tuple[object, ...]:
    """The op of a node, without its arguments."""
    return node.op, node.type, node.detail


def differing(first: Term, second: Term, first_names: Names, second_names: Names) -> tuple[str, str]:
    """The two terms in index notation, cut down to where they part. What both have is shown by its name."""
    first, second = parting(first, second)[-1]
    while True:
        texts = _shown(first, _nodes_near(second), first_names), _shown(second, _nodes_near(first), second_names)
        pairs = [pair for pair in zip(first.arguments, second.arguments) if pair[0] != pair[1]]
        if texts[0] != texts[1]:
            return texts
        if not pairs:
            return f"{texts[0]} : {first.node.type}", f"{texts[1]} : {second.node.type}, which is another value"
        first, second = pairs[0]  # what differs was cut off


def _shown(whole: Term, shared: set[Node], names: Names) -> str:
    def text(term: Term, depth: int) -> str:
        node = term.node
        if node.op == CONSTANT and node.constant:
            return node.constant.text.partition(" : ")[0]
        if node.op == POSITION:
            return _index(term.indices[0])
        if node.op == NUMBER and isinstance(node.detail, Integer):
            return _index(node.detail)
        if node.op in (ACCUMULATOR, UNDEFINED):
            return "acc" if node.op == ACCUMULATOR else UNDEFINED
        is_cut_short = not node.arguments or depth == _DEPTH
        if (is_cut_short or node in shared) and node in names and (element := _element(term, *names[node])):
            return element
        return "..." if is_cut_short else _applied(term, [text(argument, depth + 1) for argument in term.arguments])

    formula = text(whole, 0)
    return formula if len(formula) <= _LONGEST else f"{formula[:_LONGEST].rpartition(' ')[0]} ..."


def _element(term: Term, name: str, tensor: Tensor) -> str | None:
    """The term as an element of a value that has its node, if that can be worked out."""
    if term.node.op == TABLE and tensor.term.indices == (flattened(axes(tensor.shape), tensor.shape),):
        indices = unflattened(term.indices[0], tensor.shape)
    else:
        values = {own.loop.number: index for own, index in zip(tensor.term.indices, term.indices) if own.loop}
        indices = [values.get(axis.loop.number, ZERO) if axis.loop else ZERO for axis in axes(tensor.shape)]
    if tensor.at(indices) != term:
        return None
    return f"{name}[{', '.join(map(_index, indices))}]" if indices else name


def _applied(term: Term, arguments: list[str]) -> str:
    """A term's op on the texts of its arguments."""
    node = term.node
    if node.op == WHERE:
        return f"where({arguments[0]} < 0, {arguments[1]}, {arguments[2]})"
    if node.op == REDUCTION:
        loops = ", ".join(f"{_atom(loop)} < {_index(loop.extent)}" for loop in term.loops)
        step, start = arguments[0], arguments[len(arguments) // 2]  # all the steps come first, then all the starts
        return f"reduce({loops}: {step}, from {start})"
    if node.op in INFIX:
        # A space outside all brackets shows that an argument is a sum or a product itself.
        arguments = [f"({text})" if " " in _outside_brackets(text) else text for text in arguments]
        if not node.detail:
            return f" {INFIX[node.op]} ".join(arguments)
    details = [str(detail) for detail in (node.detail, node.type if node.op in CONVERSIONS else "") if detail]
    return f"{node.op.rpartition('.')[2]}{''.join(f'<{each}>' for each in details)}({', '.join(arguments)})"


def _outside_brackets(text: str) -> str:
    depths = accumulate((char in "([") - (char in ")]") for char in text)
    return "".join(char for char, depth in zip(text, depths) if not depth)


def _nodes_near(term: Term) -> set[Node]:
    """Those that its formula may show."""
    found = level = {term.node}
    for _ in range(_DEPTH):
        level = {argument.node for node in level for argument in node.arguments}
        found = found | level
    return found


def _index(index: Integer) -> str:
    parts = [
        " * ".join([*([str(factor)] if factor != 1 or not atoms else []), *map(_atom, reversed(atoms))])
        for atoms, factor in sorted(index.parts, key=lambda part: (not part[0], total([part]).key))
    ]
    return " + ".join(parts).replace("+ -1 * ", "- ").replace("+ -", "- ") or "0"


def _atom(atom: Atom) -> str:
    if isinstance(atom, Symbol):
        return f"n{atom.number}"
    if isinstance(atom, Loop):
        return f"d{atom.number}" if atom.number < FIRST_BOUND_LOOP else f"k{atom.number - FIRST_BOUND_LOOP}"
    text = _factor(atom.source) + (f" floordiv {_factor(atom.stride)}" if atom.stride is not ONE else "")
    return f"({text} mod {_factor(atom.size)})" if atom.size else f"({text})"


def _factor(index: Integer) -> str:
    return _index(index) if index.atom or not index.atoms else f"({_index(index)})"
