"""The dense constants and the resources of a text, as what they hold."""

from __future__ import annotations

import hashlib
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise

from ..graph.nodes import Region
from ..ir.dense import Dense
from ..ir.types import Type
from ..records import NamedTuple
from ..syntax.dense import dense_values
from ..syntax.skipping import Lexeme, skip_group, tokens_in
from ..syntax.source import Malformed, Source, decode, encode, unquoted

_LONGEST_DECODED = 4096  # bytes of text; longer weights are decoded only if the other text spells them otherwise
_MOST_ELEMENTS = 4096  # that are kept
_RESOURCE = re.compile(rb'dense_resource\s*<\s*(?:"([^"]*)"|([\w$.-]+))\s*>')


class Table(NamedTuple):
    """A dense constant. Of a large one only a digest is kept."""

    type: Type
    values: Dense | bytes


def digest(source: Source, start: int, end: int) -> bytes:
    found = hashlib.sha256()
    for piece in source.pieces(start, end):
        found.update(piece)
    return found.hexdigest().encode()


class Constants:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.digests = {start: digest(source, start, end) for start, end in self._weights()}
        self.shared: set[bytes] = set()  # the digests that the other text has too
        self.tables: dict[bytes, Table] = {}  # by the word that stands for each
        self._resources: dict[bytes, bytes] = {}

    def _weights(self) -> Iterator[tuple[int, int]]:
        source, end = self._source, 0
        while (start := source.find(b"dense<", end, source.size)) >= 0:
            end = start + len(b"dense")
            with suppress(Malformed):  # it may stand in a comment or a string
                if (end := skip_group(source, end)) - start > _LONGEST_DECODED:
                    yield start, end

    def word(self, dense: Lexeme, type: Type, type_text: str) -> bytes:
        """A word that is equal for constants of one type with equal values."""
        values: Dense | bytes = self.digests.get(dense.start) or digest(self._source, dense.start, dense.end)
        if values not in self.shared:
            text = self._source.data[dense.start : dense.end].partition(b"<")[2][:-1]
            values = dense_values(text, type.element, math.prod(extent or 0 for extent in type.shape)) or values
        summary = hashlib.sha256(values.data).hexdigest().encode() if isinstance(values, Dense) else b"text " + values
        word = b"dense<%b> : %b" % (summary, encode(type_text))
        is_small = isinstance(values, Dense) and values.length <= _MOST_ELEMENTS
        if type_text.startswith("tensor<") and None not in type.shape and not type.layout:
            self.tables[word] = Table(type, values if is_small else summary)
        return word

    def read_resources(self, sections: Iterable[Region]) -> list[bytes]:
        """Takes in those of `dense_resource`. Returns the entries of other dialects, which may be used unseen."""
        others = []
        for section in sections:
            path: list[bytes] = []
            key = b""
            for before, token in pairwise(tokens_in(self._source, section.start + 2, section.end - 2)):
                if token.text == b"{":
                    path.append(key)
                elif token.text == b"}":
                    del path[-1:]
                elif token.text == b":":
                    key = encode(unquoted(decode(before.text)))
                elif before.text == b":" and path == [b"dialect_resources", b"builtin"]:
                    self._resources[key] = self._resources.get(key, b"") + self._content(token)
                elif before.text == b":" and path[:1] == [b"dialect_resources"]:
                    others.append(b" ".join([*path, key, self._content(token)]))
        return sorted(others)

    def _content(self, string: Lexeme) -> bytes:
        found = hashlib.sha256()
        for piece in self._source.pieces(string.start, string.end):
            found.update(piece.upper() if string.text.startswith(b'"0x') else piece)
        return found.hexdigest().encode()

    def with_resources(self, text: bytes) -> bytes:
        """The text with what each resource holds after its name."""

        def resolved(found: re.Match[bytes]) -> bytes:
            name = encode(unquoted(decode(b'"%b"' % found[1]))) if found[2] is None else found[2]
            return b"dense_resource<%b %b>" % (name, self._resources.get(name, b""))

        return _RESOURCE.sub(resolved, text) if b"dense_resource" in text else text
