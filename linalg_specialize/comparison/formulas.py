"""Shows where two terms part."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product

from ..analysis.notation import INFIX
from ..terms.equalities import ONE, Extent
from ..terms.integers import Digit, Index, Loop
from ..terms.loops import FIRST_BOUND_LOOP
from ..terms.terms import ACCUMULATOR, CONSTANT, POSITION, REDUCTION, UNDEFINED, Node, Term

_DEPTH = 4  # of the ops that a formula shows
_LONGEST = 200  # characters


def parting(first: Term, second: Term) -> list[tuple[Term, Term]]:
    """The pairs of parts that lead from two different terms down to where they first differ."""
    path = [(first, second)]
    while _head(first.node) == _head(second.node) and first.node is not second.node:
        pairs = list(product(_ops_only_in(first, second), _ops_only_in(second, first)))
        if not pairs:
            break
        alike = [(left, right) for left, right in pairs if _head(left.node) == _head(right.node)]
        first, second = (alike or pairs)[0]
        path.append((first, second))
    return path


def _ops_only_in(term: Term, other: Term) -> list[Term]:
    """The arguments of a term that the other does not have, and that have arguments of their own."""
    theirs = {argument.node for argument in other.arguments}
    return [argument for argument in term.arguments if argument.node.arguments and argument.node not in theirs]


def _head(node: Node) -> tuple[object, ...]:
    """The op of a node, without its arguments."""
    return node.op, node.type, node.detail


def shown(term: Term, other: Term, names: Mapping[Node, str]) -> str:
    """The term in index notation. Parts that the other term has too are shown by their names."""
    shared = _nodes_near(other) - {term.node}

    def text(term: Term, depth: int) -> str:
        node = term.node
        if node.op == CONSTANT and node.constant:
            return node.constant.text.partition(" : ")[0]
        if node.op == POSITION:
            return _index(term.indices[0])
        if node.op in (ACCUMULATOR, UNDEFINED):
            return "acc" if node.op == ACCUMULATOR else UNDEFINED
        if not node.arguments or depth == _DEPTH or (node in shared and node in names):
            name = names.get(node, "..." if node.arguments else node.op)
            return f"{name}[{', '.join(map(_index, term.indices))}]" if term.indices and name != "..." else name
        return _applied(node, [text(argument, depth + 1) for argument in term.arguments])

    whole = text(term, 0)
    return whole if len(whole) <= _LONGEST else f"{whole[:_LONGEST]}..."


def _applied(node: Node, arguments: list[str]) -> str:
    """A node's op on the texts of its arguments."""
    if node.op == REDUCTION and isinstance(node.detail, tuple):
        loops = ", ".join(f"{_loop(loop)} < {_extent(loop.extent)}" for loop in node.detail)
        step, start = arguments[0], arguments[len(arguments) // 2]  # all the steps come first, then all the starts
        return f"reduce({loops}: {step}, from {start})"
    if node.op in INFIX:
        arguments = [f"({text})" if each.node.op in INFIX else text for text, each in zip(arguments, node.arguments)]
        if not node.detail:
            return f" {INFIX[node.op]} ".join(arguments)
    detail = f"<{node.detail}>" if node.detail else ""
    return f"{node.op.partition('.')[2]}{detail}({', '.join(arguments)})"


def _nodes_near(term: Term) -> set[Node]:
    """Those that its formula may show."""
    found = level = {term.node}
    for _ in range(_DEPTH):
        level = {argument.node for node in level for argument in node.arguments}
        found = found | level
    return found


def _index(index: Index) -> str:
    parts = []
    for atom, weight in index:
        factors = [_extent(weight)] if weight != ONE or atom is None else []
        if atom:
            factors.append(_atom(atom))
        parts.append(" * ".join(factors))
    return " + ".join(parts) or "0"


def _atom(atom: Loop | Digit) -> str:
    if isinstance(atom, Loop):
        return _loop(atom)
    text = _index(atom.source) if len(atom.source) == 1 else f"({_index(atom.source)})"
    text += f" floordiv {_extent(atom.stride)}" if atom.stride != ONE else ""
    return f"({text} mod {_extent(atom.size)})" if atom.size else f"({text})"


def _loop(loop: Loop) -> str:
    return f"d{loop.number}" if loop.number < FIRST_BOUND_LOOP else f"k{loop.number - FIRST_BOUND_LOOP}"


def _extent(extent: Extent) -> str:
    return "?" if extent.symbols else str(extent.factor)
