"""Names for new functions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import count

from ..syntax.source import Source, decode, encode, unquoted

_ESCAPED = re.compile(rb'(?:@|sym_name\s*=\s*)("[^"\n]*\\[^"\n]*")')
_NUMBER = re.compile(rb"\d{1,9}")


class Symbols:
    """A name is taken if it stands anywhere in the text, so no op's syntax needs to be known."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._fresh: dict[str, Iterator[str]] = {}
        self._reserved: set[str] = set()

    def reserve(self, names: Iterable[str]) -> None:
        self._reserved.update(names)

    def fresh(self, stem: str) -> str:
        """Such as `gelu_0`."""
        if stem not in self._fresh:
            taken = set(self._followers(encode(stem) + b"_"))
            self._fresh[stem] = (f"{stem}_{number}" for number in count() if number not in taken)
        return next(name for name in self._fresh[stem] if name not in self._reserved)

    def _followers(self, prefix: bytes) -> Iterator[int]:
        """The numbers that follow a prefix, also in a name with escapes."""
        texts = [self._source, *(Source(encode(name), "") for name in self._escaped_names())]
        for source in texts:
            offset = 0
            while (offset := source.find(prefix, offset, source.size)) >= 0:
                offset += len(prefix)
                if number := _NUMBER.match(source.data, offset):
                    yield int(number[0])

    def _escaped_names(self) -> list[str]:
        has_escapes = self._source.find(b"\\", 0, self._source.size) >= 0
        return [unquoted(decode(found[1])) for found in _ESCAPED.finditer(self._source.data)] if has_escapes else []
