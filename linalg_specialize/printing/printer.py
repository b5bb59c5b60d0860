"""The words that ops are written with, for one release and op form."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ..ir.affine import AffineMap
from ..ir.payload import Expr, Value
from ..ir.types import Hole, Shape
from ..syntax.op_syntax import DYNAMIC
from .scalars import spell_scalar

LOCAL_PREFIX = "%local"  # of the values within a region
HOLE_MARK = "\0"  # stands on both sides of the number of an extent's hole

Spellings = Mapping[Value | AffineMap, str]  # the user's own words for the types of values, and for maps


class Printer:
    """Prints one op. Its operands are called `%0`, `%1` and so on, and `carried` are its discardable attributes."""

    def __init__(
        self, release: int, operands: Sequence[Value], spellings: Spellings, carried: Sequence[str], *, is_quoted: bool
    ) -> None:
        self.release = release
        self.is_quoted = is_quoted
        self.carried = carried
        self.attributes = dictionary(carried)
        self._operands = operands
        self._spellings = spellings

    def name(self, value: Value) -> str:
        return f"%{self._operands.index(value)}"

    def names(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.name, values))

    def type(self, value: Value) -> str:
        return self._spellings.get(value) or value.type.spelled(_extent)

    def types(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.type, values))

    def typed(self, values: Sequence[Value]) -> str:
        return f"{self.names(values)} : {self.types(values)}"

    def maps(self, maps: Iterable[AffineMap]) -> str:
        return f"indexing_maps = [{', '.join(self._spellings.get(each) or str(each) for each in maps)}]"

    def mixed(self, static: Shape, dynamic: Iterable[Value]) -> str:
        """A list such as `[4, %n]`."""
        values = iter(dynamic)
        return f"[{', '.join(self.name(next(values)) if each is None else _extent(each) for each in static)}]"

    def array(self, numbers: Shape) -> str:
        listed = ", ".join(_extent(DYNAMIC if each is None else each) for each in numbers)
        return f"array<i64: {listed}>" if listed else "array<i64>"

    def op(self, name: str, operands: Sequence[Value], result: Value, custom: str, *properties: str) -> str:
        """An op with one result and no region. `custom` follows its name in the custom form."""
        if not self.is_quoted:
            return name + custom
        return quoted(name, self.names(operands), properties, self.types(operands), self.type(result), self.attributes)

    def scalar(self, node: Expr, operands: Sequence[str]) -> str:
        name, custom, properties = spell_scalar(node, operands)
        if self.is_quoted:
            return quoted(name, ", ".join(operands), properties, ", ".join(arg.type for arg in node.args), node.type)
        return f"{name} {custom}"


def _extent(extent: int) -> str:
    return f"{HOLE_MARK}{extent.number}{HOLE_MARK}" if isinstance(extent, Hole) else str(extent)


def dictionary(entries: Sequence[str]) -> str:
    return f"{{{', '.join(entries)}}}" if entries else ""


def quoted(name: str, operands: str, properties: Sequence[str], types: str, results: str, region: str = "") -> str:
    """An op in the generic op form."""
    parts = [f'"{name}"({operands})', f"<{dictionary(properties)}>" if properties else "", region]
    return f"{' '.join(filter(None, parts))} : ({types}) -> {results}"
