"""The text of a composite's function. Its ops are the user's own words, with other names only where they must."""

from __future__ import annotations

from collections.abc import Mapping

from ..composites.composite import GUARDS, LAYOUT, NAME, PREFIX
from ..graph.builder import uses_in
from ..graph.nodes import Op, Variable
from ..ir.payload import Value
from ..ir.types import INDEX
from ..kernels.op_text import value_names
from ..output.functions import Dialect, Listing, float_attribute
from ..output.layout import indentation_at, location_after
from ..syntax.skipping import comments_in
from ..syntax.source import Source, decode, encode
from .bodies import Body, Slot
from .flow import Flow, type_of
from .matching import Tag
from .sizes import Recipe

Span = tuple[int, int]


def tag_attributes(tag: Tag) -> dict[str, str]:
    strings = {NAME: tag.composite.name, LAYOUT: tag.layout, GUARDS: ",".join(tag.guards)}
    attributes = {PREFIX + key: f'"{text}"' for key, text in strings.items() if text}
    return attributes | {f"{PREFIX}{name}": float_attribute(value) for name, value in tag.constants.items()}


def in_order(flow: Flow, body: Body) -> list[int]:
    """The numbers of its items. Those that moved keep their order, and a copy comes just before its first user."""
    order: dict[int, None] = {}

    def add(number: int) -> None:
        if number not in order:
            for slot in body.items[number].operands:
                if slot.kind == "result":
                    add(slot.number)
            order[number] = None

    moved = [number for number, (op, _) in enumerate(body.items) if body.is_moved(op)]
    for number in sorted(moved, key=lambda number: body.items[number].op.site.start):
        add(number)
    return list(order)


class FunctionText:
    """`spans` has the ops that take the comments around them along. `ops` has each op by the line of its name."""

    def __init__(
        self, source: Source, flow: Flow, body: Body, tag: Tag, spans: Mapping[Op, Span], dialect: Dialect, release: int
    ) -> None:
        self._source = source
        self._body = body
        self._dialect = dialect
        self._tag = tag
        texts = [source.data[op.site.start : op.site.end] for op, _ in body.items]
        own = {decode(name) for op, _ in body.items for name, _ in op.site.packs}
        local = {
            decode(name)
            for (op, _), text in zip(body.items, texts)
            for name in set(value_names(text)) - {each.name for each in (*op.operands, *op.results)}
        }
        self._listing = listing = Listing(release, own | local, is_quoted=dialect.is_quoted)
        slots = [Slot("argument", place) for place in range(len(body.arguments))]
        self._values = {slot: listing.value(name, body.types[slot]) for slot, name in zip(slots, tag.composite.tensors)}
        self._values |= {slot: listing.value("size", INDEX) for slot in tag.sizes.passed}
        self.arguments = list(self._values.values())
        for slot, recipes in tag.sizes.recipes.items():
            sizes = list(map(self._size, recipes))
            type = body.types[slot]
            self._values[slot] = listing.size_as(sizes[0], type) if slot.kind == "size" else listing.empty(type, sizes)
        self._names: dict[tuple[int, bytes], bytes] = {}  # of each item's results
        self.ops: dict[int, Op] = {}
        for number in in_order(flow, body):
            self._add(number, spans, local)

    def lines(self, symbol: str, indent: str) -> list[str]:
        result = Value(decode(self._spelling(self._body.result_slot, self._body.result)), type_of(self._body.result))
        return self._dialect.function(
            symbol, self.arguments, result, tag_attributes(self._tag), self._listing.lines, indent
        )

    def _size(self, recipe: Recipe) -> Value:
        extents = [self._listing.extent(self.arguments[place], axis) for place, axis in recipe.extents]
        return self._listing.product(recipe.factor, extents)

    def _spelling(self, slot: Slot, variable: Variable) -> bytes:
        if slot.kind != "result":
            return encode(self._values[slot].name)
        return self._names[slot.number, variable.name] + variable.spelling.removeprefix(variable.name)

    def _add(self, number: int, spans: Mapping[Op, Span], defined: set[str]) -> None:
        source, (op, operands) = self._source, self._body.items[number]
        site = op.site
        for name, _ in site.packs:
            is_taken = decode(name) in defined
            self._names[number, name] = encode(self._listing.value("copy", INDEX).name) if is_taken else name
            defined.add(decode(name))
        spellings = {variable: self._spelling(slot, variable) for variable, slot in zip(op.operands, operands)}
        start, end = spans.get(op) or (site.start, location_after(source, site.end)[1])
        results = source.data[site.start : site.name_start]
        for use in reversed(uses_in(Source(results, ""), 0, len(results))):
            results = results[: use.start] + self._names[number, use.name] + results[use.end :]
        before = source.data[start : site.start] + results
        text = before + renamed(source, op, spellings) + source.data[site.end : end]
        indentation = indentation_at(source, site.start) or b""
        self.ops[len(self._listing.lines) + len(before.splitlines()) - 1] = op
        self._listing.lines += [decode(line.removeprefix(indentation)) for line in text.splitlines()]


def renamed(source: Source, op: Op, spellings: Mapping[Variable, bytes]) -> bytes:
    """The op from its name on, with other spellings of some operands."""
    site = op.site
    new = {(each.name, each.number): text for each, text in spellings.items() if text != each.spelling}
    pieces, copied = [], site.name_start
    for use in uses_in(source, site.name_start, site.end) if new else ():
        if (use.name, use.number) in new:
            # A comment may stand between `%r` and `#1`, and a word may follow at once.
            comments = [b" " + source.data[start:end] + b"\n" for start, end in comments_in(source, use.start, use.end)]
            is_tight = source.data[use.end : use.end + 1].isalpha()
            pieces += [source.data[copied : use.start], new[use.name, use.number], *comments, b" " * is_tight]
            copied = use.end
    return b"".join([*pieces, source.data[copied : site.end]])
