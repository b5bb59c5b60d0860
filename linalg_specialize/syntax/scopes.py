"""What is known of the region around an op: its function, its constants and the uses of its values."""

from __future__ import annotations

import re
from functools import cached_property

from .source import Source, decode
from .uses import NumberedUses, Uses

# The regions of these dialects' ops see the values around them, and cannot give their names new meanings.
_OPEN_DIALECTS = (b"scf", b"affine", b"linalg", b"tensor", b"memref")
_HEADER_REACH = 4096
_COMMENT = re.compile(rb'("(?:[^"\\\n]|\\.)*")|//.*')  # the group is a string, which may hold two slashes


class Scope:
    """The text between a `{` and its `}`, or the whole file."""

    def __init__(self, source: Source, parent: Scope | None, start: int) -> None:
        self._source = source
        self.parent = parent
        self.start = start
        self.function_at: int | None = (parent.next_function_at or parent.function_at) if parent else None
        self.next_function_at: int | None = None
        self.constants: dict[bytes, bytes] = {}
        self.pinned: set[bytes] = set()  # names that must not lose a use
        self._numbered_uses: NumberedUses = parent._numbered_uses if parent else NumberedUses(source)

    def literal_of(self, name: bytes) -> bytes | None:
        """The literal of the `arith.constant` that certainly defines a name."""
        scope = self
        while (literal := scope.constants.get(name)) is None:
            if scope.parent is None or not scope._sees_outside:
                return None
            scope = scope.parent
        return literal

    def pins(self, name: bytes) -> bool:
        scope: Scope | None = self
        while scope and name not in scope.pinned:
            scope = scope.parent
        return scope is not None

    @cached_property
    def function(self) -> str | None:
        if self.function_at is None:
            return None
        custom = rb'\.func(?>(?:\s+\w*|//.*)*)@(?:"((?:[^"\\]|\\.)*)"|([\w$.]+))'
        quoted = rb'"(?s:.*?)sym_name\s*=\s*"((?:[^"\\]|\\.)*)"'
        found = re.compile(custom + b"|" + quoted).match(self._source.data, self.function_at)
        return decode(found[found.lastindex or 0]) if found else None

    @property
    def _header(self) -> bytes:
        return self._source.data[max(self.start - _HEADER_REACH, 0) : self.start]

    @cached_property
    def holds_one_op(self) -> bool:
        """A `vector.mask` takes no second op."""
        _, mask, rest = _COMMENT.sub(rb"\1", self._header).rpartition(b"vector.mask")
        return bool(mask) and re.fullmatch(rb'"?[\s(]*%[^{}=:]*', rest) is not None

    @cached_property
    def _sees_outside(self) -> bool:
        """An isolated op may reuse an outer name for an argument, so only known owners let a constant in."""
        header = re.sub(rb'"[^"\n]*"|//.*', b"", self._header).rstrip()
        if header.endswith((b"(", b",")) or re.search(rb"\b(else|do|default|case \d+)$", header[-24:]):
            return True
        dialects = re.findall(rb"(?<![\w$.%@#!^-])([a-z_]\w*)\.[a-z_]|\b(module)\b", header)
        return bool(dialects) and dialects[-1][0] in _OPEN_DIALECTS

    @cached_property
    def uses(self) -> Uses:
        return Uses(self._source, self.start, self._numbered_uses, is_whole_file=self.parent is None)
