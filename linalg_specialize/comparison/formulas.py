"""Shows where two terms part."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product

from ..analysis.notation import INFIX
from ..terms.integers import ONE, Atom, Integer, Loop, Symbol, total
from ..terms.terms import (
    ACCUMULATOR,
    CONSTANT,
    FIRST_BOUND_LOOP,
    NUMBER,
    POSITION,
    REDUCTION,
    UNDEFINED,
    WHERE,
    Node,
    Term,
)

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
        if node.op == NUMBER and isinstance(node.detail, Integer):
            return _index(node.detail)
        if node.op in (ACCUMULATOR, UNDEFINED):
            return "acc" if node.op == ACCUMULATOR else UNDEFINED
        if not node.arguments or depth == _DEPTH or (node in shared and node in names):
            name = names.get(node, "..." if node.arguments else node.op)
            return f"{name}[{', '.join(map(_index, term.indices))}]" if term.indices and name != "..." else name
        return _applied(term, [text(argument, depth + 1) for argument in term.arguments])

    whole = text(term, 0)
    return whole if len(whole) <= _LONGEST else f"{whole[:_LONGEST]}..."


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
