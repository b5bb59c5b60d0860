"""Gives types and attributes their meaning, through any aliases."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import TypeVar

from ..ir.affine import AffineExpr, AffineMap, constant, dim, total
from ..ir.constant import Constant, number
from ..ir.types import Type, scalar
from ..limits import MAX_ALIAS_GROWTH, MAX_LOOPS, MAX_OP_BYTES, MAX_OP_NESTING
from .aliases import Aliases
from .dense import element_literals
from .parser import parse_span
from .source import Source, decode, encode, unquoted
from .tokens import COMMENT, SHORT_STRING
from .tree import (
    Branch,
    Token,
    Tree,
    descendants,
    end_of,
    fail,
    integer,
    kind_of,
    leaves,
    node,
    nodes,
    start_of,
    tokens,
    type_list,
)

T = TypeVar("T")
_ALIASES = ("ATTRIBUTE_ALIAS", "TYPE_ALIAS")
_PLAIN = ("PLAIN_TYPE", "PLAIN_MAP")
_MOST_REMEMBERED = 2**10
_TYPES = ("SCALAR_TYPE", "DIALECT_TYPE", "shaped_type", "complex_type", "tuple_type", "function_type")
# A memref's one extra parameter can be a layout or a memory space. Any other dialect attribute counts as a layout.
_MEMORY_SPACE = r'\d|"|\{|#\w+\.(address_space|memory_space|descriptor_type|storage_class)<'
_ENUM_CASE = (
    r"#[\w.]+<\s*"  # #linalg.type_fn<
    r"(?:\w+\s*<|\w+\s+(?=\w))?\s*"  # the enumeration's name, in #linalg<type_fn<...>> or #linalg<type_fn ...>
    r"([\w\s,]+?)"  # the case, or a list of flags
    r"\s*>?\s*>"
)
_STRING_OR_COMMENT = decode(rb"(%b)|%b" % (SHORT_STRING, COMMENT))


class Attributes:
    """Reads the trees of one file's types and attributes. It parses each alias once."""

    def __init__(self, source: Source, aliases: Aliases) -> None:
        self._source = source
        self._aliases = aliases
        self._trees: dict[int, Branch] = {}
        # The plain tokens, by their text.
        self._types: dict[Branch, Type] = {}
        self._maps: dict[Branch, AffineMap] = {}

    def resolve(self, branch: Branch) -> Branch:
        """The tree that an alias or a plain token stands for. Any other branch stands for itself."""
        if isinstance(branch, Token) and branch.type in _PLAIN:
            return parse_span(self._source, branch.start, branch.end, "attribute")
        while isinstance(branch, Token) and branch.type in _ALIASES:
            alias = self._aliases.lookup(encode(branch), start_of(branch))
            if alias.start == alias.end:
                break  # a location
            if alias.end - alias.start > MAX_OP_BYTES:
                raise fail(branch, f"{branch} is longer than {MAX_OP_BYTES} bytes")
            if alias.meaning not in self._trees:
                self._trees[alias.meaning] = parse_span(self._source, alias.start, alias.end, "attribute")
            branch = self._trees[alias.meaning]
        return branch

    def expect(self, branch: Branch, rule: str, what: str) -> Tree:
        found = self.resolve(branch)
        if isinstance(found, Token) or found.rule != rule:
            raise fail(branch, f"expected {what}")
        return found

    def spelling(self, branch: Branch) -> str:
        """The text as the user wrote it, on one line and without comments."""
        parts, previous_end = [], start_of(branch)
        for token in leaves(branch):
            gap = self._source.text(previous_end, start_of(token))
            parts += [gap if not gap.strip(" ") else " ", token]
            previous_end = end_of(token)
        return "".join(parts)

    def require_defined(self, branch: Branch) -> None:
        """Fails on an alias with no definition. Those in locations may be defined later."""
        if isinstance(branch, Token):
            if branch.type in _ALIASES:
                self._aliases.lookup(encode(branch), start_of(branch))
        elif branch.rule != "location":
            for child in branch.children:
                self.require_defined(child)

    def canonical(self, branch: Branch) -> str:
        """Valid text with every alias expanded, in one layout."""
        if isinstance(branch, Token) and branch.type not in _ALIASES + _PLAIN:
            return _plain(branch)
        parts: list[str] = []
        size = 0
        last = ""  # the character before, where that decides on a space
        pending = [branch]
        while pending:
            piece = self.resolve(pending.pop())
            if not isinstance(piece, Token):
                pending += reversed(piece.children)
                continue
            if piece == ">" and last == ",":
                parts[-1] = last = ">"  # tensor<4xf32,>
            elif piece.type == "SHAPE":
                parts.append(re.sub(r"\s+|(?<!\d)0+(?=\d)", "", piece))
                last = ""  # the element type follows with no space
            else:
                needs_space = (last in (",", ":") and piece != ":") or (last.isalnum() and piece[0].isalnum())
                parts.append(f" {_plain(piece)}" if needs_space else _plain(piece))
                last = parts[-1][-1:]
            size += len(piece)
            if size > MAX_ALIAS_GROWTH:
                raise fail(branch, f"this expands to more than {MAX_ALIAS_GROWTH} bytes")
        return "".join(parts)

    def type(self, branch: Branch) -> Type:
        return _remembered(self._types, branch, self._type)

    def _type(self, branch: Branch) -> Type:
        found = self.resolve(branch)
        if kind_of(found) not in _TYPES:
            raise fail(branch, "expected a type")
        is_vector = isinstance(found, Tree) and found.children[0] == "vector"
        return (None if is_vector else self.ranked(found)) or scalar(self.canonical(found))

    def ranked(self, found: Branch) -> Type | None:
        """A shaped type of known rank. A vector reads as the tensor of its shape."""
        if isinstance(found, Token) or found.rule != "shaped_type":
            return None
        shapes = tokens(found, "SHAPE")
        extents = "".join("".join(shapes).split()).split("x")[:-1]
        if any(extent.startswith(("*", "[")) for extent in extents):
            return None
        shape = tuple(None if extent == "?" else integer(extent, start_of(found)) for extent in extents)
        parameters = found.children[2 + len(shapes) : -1 : 2]  # after `tensor<` and the extents, without the commas
        element, *extras = map(self.canonical, parameters)
        if found.children[0] != "memref":
            return Type("tensor", element, shape, ", ".join(extras))
        space = extras.pop() if len(extras) > 1 or (extras and re.match(_MEMORY_SPACE, extras[0])) else ""
        return Type("memref", element, shape, ", ".join(extras), space)

    def function_types(self, op: Tree) -> tuple[list[Branch], list[Branch]]:
        """The operand types and the result types of an op that ends in a function type, as the generic form does."""
        function = self.expect(op.children[-1], "function_type", "a function type")
        return type_list(node(function, "type_group")), type_list(node(function, "result_types"))

    def entries(self, branch: Branch) -> list[Tree]:
        return nodes(self.expect(branch, "dictionary", "a dictionary of attributes"), "entry")

    def named(self, dictionary: Branch | None) -> dict[str, Branch]:
        """A dictionary's values by name. A unit attribute's value is its name."""
        entries = self.entries(dictionary) if dictionary else []
        return {unquoted(leaves(entry.children[0])[0]): entry.children[-1] for entry in entries}

    def may_hold_a_list(self, entry: Tree) -> bool:
        """Whether the value of a dictionary's entry may be more than one word, number, string, symbol or type."""
        value = self.resolve(entry.children[-1])
        return isinstance(value, Tree) and value.rule not in ("number", "string", "symbol", "location", *_TYPES)

    def items(self, branch: Branch) -> list[Branch]:
        return self.expect(branch, "array", "a list in square brackets").children[1:-1:2]

    def keyword(self, branch: Branch) -> str:
        """The case of an enumeration, from `"parallel"` or `#linalg.iterator_type<parallel>`."""
        found = self.resolve(branch)
        if kind_of(found) == "string":
            return unquoted(leaves(found)[0])
        text = re.sub(_STRING_OR_COMMENT, lambda part: unquoted(part[1] or ""), leaves(found)[0])
        case = re.fullmatch(_ENUM_CASE, text)
        if kind_of(found) != "dialect_attribute" or not case:
            raise fail(branch, "expected a keyword attribute")
        return case[1]

    def literal(self, branch: Branch) -> str | None:
        """The digits of a number, or `true` or `false`."""
        found = self.resolve(branch)
        if isinstance(found, Token):
            return str(found) if found in ("true", "false") else None
        return "".join(leaves(node(found, "literal") or found)) if found.rule in ("number", "literal") else None

    def integer(self, branch: Branch) -> int:
        literal = self.literal(branch.children[0] if isinstance(branch, Tree) and branch.rule == "integer" else branch)
        return integer("0" if literal == "false" else literal or "", start_of(branch))

    def integers(self, branch: Branch) -> tuple[int, ...]:
        """The numbers of `[1, 2]`, `array<i64: 1, 2>` or `dense<[1, 2]> : tensor<2xi64>`."""
        found = self.resolve(branch)
        if isinstance(found, Token) or found.rule not in ("array", "dense_array", "dense"):
            raise fail(branch, "expected a list of integers")
        if found.rule == "array":
            return tuple(map(self.integer, self.items(found)))
        if found.rule == "dense_array":
            return tuple(integer("".join(leaves(literal)), start_of(literal)) for literal in nodes(found, "literal"))
        type, literals = self._dense(found)
        count = type.shape[0] if type.rank == 1 else None
        if not literals or type.element != "i64" or not count or count > MAX_LOOPS:
            raise fail(branch, "expected one 64-bit integer per window, as in dense<[1, 1]> : tensor<2xi64>")
        return tuple(integer(literal, start_of(branch)) for literal in literals) * (count // len(literals))

    def splat(self, branch: Branch) -> Constant | None:
        """The one number that all elements of a `dense<...>` are, spelled as a scalar."""
        found = self.resolve(branch)
        if isinstance(found, Token) or found.rule != "dense":
            return None
        type, literals = self._dense(found)
        return number(literals[0], type.element) if len(set(literals)) == 1 else None

    def _dense(self, dense: Tree) -> tuple[Type, list[str]]:
        """The shape and element type, also of a vector, and the literals of the elements."""
        typed = node(dense, "typed_elements")
        written_type = self.resolve(typed.children[0] if typed else dense.children[-1])
        elements = typed.children[-1] if typed else node(dense, "elements")
        type = self.ranked(written_type) or self.type(written_type)
        if elements is None or type.kind == "scalar" or None in type.shape:
            return type, []
        count = math.prod(extent or 0 for extent in type.shape)
        return type, element_literals(elements, type.element, count)

    def affine_map(self, branch: Branch) -> AffineMap:
        return _remembered(self._maps, branch, self._affine_map)

    def _affine_map(self, branch: Branch) -> AffineMap:
        found = self.expect(branch, "affine_map", "an affine map")
        names = tokens(node(found, "dimensions"), "ID")
        if len(names) > MAX_LOOPS:
            raise fail(branch, f"this map has more than {MAX_LOOPS} loops")
        if len(set(names)) != len(names):
            raise fail(found, "this map gives two loops the same name")
        if tokens(node(found, "symbols"), "ID"):
            raise fail(branch, "an indexing map cannot have symbols")
        loops = {str(name): dim(position) for position, name in enumerate(names)}
        return AffineMap(len(names), tuple(_index(result, loops) for result in map_results(found)))

    def has_arithmetic(self, branch: Branch) -> bool:
        """Whether a map is written with anything but lone loops and numbers."""
        if kind_of(branch) in _PLAIN:
            return False
        return bool(nodes(self.expect(branch, "affine_map", "an affine map"), "sum", "product", "factor"))

    def cancels_loops(self, branch: Branch) -> bool:
        """Whether a result such as `d0 + d1 - d1` or `3 - (3 - d0)` amounts to one loop, which MLIR may not see."""
        if not self.has_arithmetic(branch):
            return False
        found = self.expect(branch, "affine_map", "an affine map")
        return any(
            result.loop is not None and not _surely_folds(written)
            for result, written in zip(self.affine_map(found).results, map_results(found))
        )


def _remembered(known: dict[Branch, T], branch: Branch, read: Callable[[Branch], T]) -> T:
    if kind_of(branch) not in _PLAIN:
        return read(branch)
    if len(known) > _MOST_REMEMBERED:
        known.clear()
    return known.get(branch) or known.setdefault(branch, read(branch))


def _plain(token: Token) -> str:
    """The text of a token without leading zeros in a width: MLIR reads `i01` as `i1`."""
    return re.sub(r"i0+(?=\d)", "i", token) if token.type == "SCALAR_TYPE" and "i0" in token else str(token)


def map_results(affine_map: Tree) -> list[Branch]:
    """The branches between `-> (` and `)>`, without the commas."""
    first = 6 if node(affine_map, "symbols") else 5
    return affine_map.children[first:-2:2]


def _surely_folds(result: Branch) -> bool:
    """Whether MLIR simplifies a result that amounts to one loop. It does not always multiply out or divide a sum."""
    words = leaves(result)
    has_inner_sum = any(kind_of(each) == "sum" for each in descendants(result) if each is not result)
    scales = re.search(r"\*|- [-(]|\b(floordiv|ceildiv|mod)\b", " ".join(words))
    return sum(word.type == "ID" for word in words) == 1 and not (has_inner_sum and scales)


def _index(branch: Branch, loops: dict[str, AffineExpr]) -> AffineExpr:
    """The index expression that a branch spells, if its numbers fit into 64 bits."""
    found = _folded(branch, loops)
    if max([abs(found.offset), *(abs(factor) for _, factor in found.terms)]) >= 2**63:
        raise fail(branch, "this index expression overflows 64 bits")
    return found


def _folded(branch: Branch, loops: dict[str, AffineExpr]) -> AffineExpr:
    if isinstance(branch, Token):
        if branch.type == "INT":
            return constant(integer(branch, start_of(branch)))
        if branch not in loops:
            raise fail(branch, f"the map has no loop called {branch}")
        return loops[branch]
    children = branch.children
    if branch.rule == "factor":
        inner = children[-2] if children[-1] == ")" else children[-1]
        return _index(inner, loops).times((-1) ** len(tokens(branch, "MINUS")))
    result, *operands = (_index(child, loops) for child in children[::2])
    operators = children[1::2]
    if branch.rule == "sum":
        signed = [term.times(-1 if sign == "-" else 1) for sign, term in zip(operators, operands)]
        return total([result, *signed])
    if len(operands) > MAX_OP_NESTING:
        raise fail(branch, f"this product has more than {MAX_OP_NESTING} factors")
    for operator, operand in zip(operators, operands):
        if operand.terms and (result.terms or operator != "*"):
            raise fail(operator, "this is not affine: it needs a constant operand")
        if operator != "*":
            result = result.divided(str(operator), operand.offset)
        else:
            result = operand.times(result.offset) if operand.terms else result.times(operand.offset)
    return result
