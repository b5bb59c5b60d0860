"""Reads a pack or an unpack, in either op form."""

from __future__ import annotations

from ..catalog.packs import Pack
from .attributes import Attributes
from .op_ends import quoted_end
from .parser import parse_span
from .skipping import Lexeme, skip_atom, skip_group, skip_trivia, tokens_in
from .source import Malformed, Source, decode
from .step_reader import DYNAMIC_EXTENT
from .tree import Branch, Tree, dictionaries_of, fail, integer, nodes

_CUSTOM_WORDS = (b"padding_value", b"outer_dims_perm", b"inner_dims_pos", b"inner_tiles", b"into")

_Lists = dict[str, tuple[int | None, ...]]  # by the name of their clause; None stands for a value


def read_pack(source: Source, attributes: Attributes, start: int, name_end: int) -> Pack | None:
    """The op whose name is at `start`. None if the text is no such op: it may be an attribute of that name."""
    name = source.data[start:name_end]
    try:
        if name.startswith(b'"'):
            lists, types = _quoted(attributes, parse_span(source, start, quoted_end(source, name_end), "operation"))
        else:
            lists, types = _custom(source, name_end)
        first, second = map(attributes.type, types)
    except Malformed:
        return None
    unpacked, packed = (second, first) if b"unpack" in name else (first, second)
    return Pack(
        unpacked,
        packed,
        tiled_axes=tuple(axis for axis in lists.get("inner_dims_pos", ()) if axis is not None),
        tiles=lists.get("inner_tiles", ()),
        outer_order=tuple(axis for axis in lists.get("outer_dims_perm", ()) if axis is not None),
    )


def _quoted(attributes: Attributes, operation: Branch) -> tuple[_Lists, list[Branch]]:
    assert isinstance(operation, Tree)
    op = nodes(operation, "quoted_op")[0]
    lists: _Lists = {}
    for holder in dictionaries_of(op):
        for name, value in attributes.named(holder).items():
            if name in ("outer_dims_perm", "inner_dims_pos", "static_inner_tiles"):
                numbers = attributes.integers(value)
                lists[name.removeprefix("static_")] = tuple(None if n == DYNAMIC_EXTENT else n for n in numbers)
    operand_types, _ = attributes.function_types(op)
    if len(operand_types) < 2:
        raise fail(op, "expected a source and a destination")
    return lists, operand_types[:2]


def _custom(source: Source, offset: int) -> tuple[_Lists, list[Branch]]:
    """`%a inner_dims_pos = [0] inner_tiles = [4] into %b : source -> destination`, with some optional clauses."""
    lists: _Lists = {}
    clause = ""
    while (token := _next_token(source, offset)).text != b":":
        offset = token.end
        if token.text in (b"(", b"[", b"{"):
            offset = skip_group(source, token.start)
            if token.text == b"[":
                lists[clause] = _sizes(source, token.start, offset)
        elif token.text in _CUSTOM_WORDS:
            clause = decode(token.text)
        elif token.kind != "value" and token.text != b"=":
            raise Malformed(token.start, "expected a clause of a pack or an unpack")
    if clause != "into":
        raise Malformed(token.start, "expected 'into'")
    return lists, _types(source, skip_trivia(source, token.end))


def _next_token(source: Source, offset: int) -> Lexeme:
    for token in tokens_in(source, offset, source.size):
        return token
    raise Malformed(offset, "expected the op's types")


def _sizes(source: Source, start: int, end: int) -> tuple[int | None, ...]:
    sizes = [token for token in tokens_in(source, start, end) if token.kind != "mark"]
    return tuple(None if size.kind == "value" else integer(decode(size.text), size.start) for size in sizes)


def _types(source: Source, start: int) -> list[Branch]:
    first_end = skip_atom(source, start)
    second_start = skip_trivia(source, _next_token(source, first_end).end)
    spans = [(start, first_end), (second_start, skip_atom(source, second_start))]
    return [parse_span(source, *span, "attribute") for span in spans]
