"""Shows where two terms part."""

from __future__ import annotations

from collections.abc import Mapping

from ..analysis.notation import INFIX
from ..proof.extents import ONE, Extent
from ..proof.indices import Digit, Index, Loop
from ..proof.loops import FIRST_BOUND_LOOP
from ..proof.terms import ACCUMULATOR, CONSTANT, POSITION, REDUCTION, UNDEFINED, Node, Term

_DEPTH = 4
_LONGEST = 200


def parting(first: Term, second: Term) -> list[tuple[Term, Term]]:
    """The pairs of parts that lead from two different terms down to where they first differ."""
    path = [(first, second)]
    while _head(first.node) == _head(second.node) and first.node is not second.node:
        lefts, rights = first.arguments, second.arguments
        only_left = [term for term in lefts if all(term.node is not other.node for other in rights)]
        only_right = [term for term in rights if all(term.node is not other.node for other in lefts)]
        pairs = [
            (left, right) for left in only_left for right in only_right if left.node.arguments and right.node.arguments
        ]
        if not pairs:
            break
        first, second = next((pair for pair in pairs if _head(pair[0].node) == _head(pair[1].node)), pairs[0])
        path.append((first, second))
    return path


def _head(node: Node) -> tuple[object, ...]:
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
        parts = [text(argument, depth + 1) for argument in term.arguments]
        if node.op in INFIX:
            parts = [f"({part})" if each.node.op in INFIX else part for part, each in zip(parts, node.arguments)]
        if node.op == REDUCTION and isinstance(node.detail, tuple):
            loops = ", ".join(f"{_loop(loop)} < {_extent(loop.extent)}" for loop in node.detail)
            return f"reduce({loops}: {parts[0]}, from {parts[len(parts) // 2]})"
        if node.op in INFIX and not node.detail:
            return f" {INFIX[node.op]} ".join(parts)
        return f"{node.op.partition('.')[2]}{f'<{node.detail}>' if node.detail else ''}({', '.join(parts)})"

    whole = text(term, 0)
    return whole if len(whole) <= _LONGEST else f"{whole[:_LONGEST]}..."


def _nodes_near(term: Term) -> set[Node]:
    found = level = {term.node}
    for _ in range(_DEPTH):
        level = {argument.node for node in level for argument in node.arguments}
        found = found | level
    return found


def _index(index: Index) -> str:
    parts = []
    for atom, weight in index:
        factors = [_extent(weight)] if weight != ONE or atom is None else []
        parts.append(" * ".join([*factors, _atom(atom)] if atom else factors))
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
