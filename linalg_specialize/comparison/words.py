"""The tokens of unknown syntax, without what a reprint changes: layout, comments, locations, aliases and spellings."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import takewhile

from ..ir.constant import number
from ..kernels.memo import Kernels
from ..syntax.headers import Header, Parameter
from ..syntax.parser import parse_span
from ..syntax.skipping import LONGEST_LEXEME, Lexeme, skip_atom, skip_group, skip_trivia, tokens_in
from ..syntax.source import Malformed, decode, encode, unquoted
from ..syntax.tokens import ALIAS, BLANK
from ..syntax.tree import Branch, Token, Tree, end_of, kind_of, leaves, start_of
from .constants import Constants, digest

_ALIAS = re.compile(ALIAS)
_LONGEST_FLOAT = 64
_LONGEST_DICTIONARY = 2**14
# memref.global has the type before the value.
_TYPE_BEFORE = re.compile(rb"(memref<[\w?]*>)\s*=\s*$")
_ELEMENT = rb"(?:b?f|[su]?i)\d+|index"
# `-> (f32)` is `-> f32`, unless the brackets begin a function type.
_ONE_RESULT = re.compile(
    rb"\s*(?P<open>\()\s*(?:(?:tensor|memref|vector)<[\w?]*>|%b)\s*(?P<close>\))(?!%b->)" % (_ELEMENT, BLANK)
)
# In `tensor<2x3xf32>` the element type ends a word, and in `tensor<2x3x!alias>` it is one of its own.
_EXTENTS_AND_ELEMENT = re.compile(rb"((?:x\d+)*x)(%b)" % _ELEMENT)


class Words:
    """Reads one text. `skipped` has the spans that make no difference: their ends, by their starts."""

    def __init__(self, kernels: Kernels, constants: Constants) -> None:
        self._source = kernels.source
        self._aliases = kernels.aliases
        self._attributes = kernels.attributes
        self._constants = constants
        self.skipped: dict[int, int] = {}

    def between(self, start: int, end: int) -> Iterator[bytes]:
        """The words of a span. Ops and values in it count by their spelling, like any other token."""
        while token := self.next_token(start, end):
            yield from self.of(token)
            start = token.end

    def next_token(self, start: int, end: int) -> Lexeme | None:
        """The next token that is part of no location, and of no skipped span. A constant or a map is one token."""
        source = self._source
        while token := next(tokens_in(source, start, end), None):
            if token.start in self.skipped:
                start = self.skipped[token.start]
            elif token.text == b"loc" and (opener := self._after(token.end, b"(")):
                start = skip_group(source, opener)
            else:
                if token.text == b"->" and (result := _ONE_RESULT.match(source.data, token.end)):
                    self.skipped.update(map(result.span, ("open", "close")))
                with suppress(Malformed):
                    return self._whole(token, end)
                return token
        return None

    def _after(self, offset: int, mark: bytes) -> int | None:
        at = skip_trivia(self._source, offset)
        return at if self._source.data[at : at + 1] == mark else None

    def _whole(self, token: Lexeme, limit: int) -> Lexeme:
        if token.kind == "weights":
            return self._dense(token, limit)
        if token.text in (b"affine_map", b"affine_set", b"dense_resource") and (opener := self._after(token.end, b"<")):
            end = skip_group(self._source, opener)
            parts = list(tokens_in(self._source, opener, end))
            texts = [part.text for part in parts] if token.text == b"dense_resource" else self._map_words(token, parts)
            return Lexeme("word", token.start, end, token.text + b"".join(texts))
        if (
            token.kind == "number"
            and b"." in token.text
            and len(token.text) < _LONGEST_FLOAT
            and not re.search(rb"[eE][+-]?\d{4}", token.text)
        ):
            return token._replace(text=b"%d/%d" % Fraction(decode(token.text)).as_integer_ratio())
        return token

    def _map_words(self, keyword: Lexeme, parts: list[Lexeme]) -> list[bytes]:
        """Those of a map or a set, with its names numbered. MLIR also simplifies the sums of a map as it reads them."""
        with suppress(Malformed):
            tree = parse_span(self._source, keyword.start, parts[-1].end, "attribute")
            if not self._attributes.cancels_loops(tree):
                return [encode(str(self._attributes.affine_map(tree)))]
        heading = takewhile(lambda part: part.text not in (b"->", b":"), parts)
        names = [part.text for part in heading if part.kind == "word"]
        return [b" d%d" % names.index(part.text) if part.text in names else b" " + part.text for part in parts]

    def _dense(self, token: Lexeme, limit: int) -> Lexeme:
        source, end = self._source, token.end
        if (colon := self._after(end, b":")) and colon < limit:
            span = (start := skip_trivia(source, colon + 1), end := skip_atom(source, start))
        elif before := _TYPE_BEFORE.search(source.data, max(token.start - _LONGEST_FLOAT * 4, 0), token.start):
            span = before.span(1)
        else:
            return token
        written = parse_span(source, *span, "attribute")
        type = self._attributes.ranked(self._attributes.resolve(written))
        return (
            Lexeme("word", token.start, end, self._constants.word(token, type, self._attributes.canonical(written)))
            if type
            else token
        )

    def of(self, token: Lexeme) -> Iterator[bytes]:
        """The words of one token. An alias stands for its definition, and a very long token for its digest."""
        if token.kind == "weights" and token.end - token.start <= LONGEST_LEXEME:
            yield b"dense"
            yield from self.between(token.start + len(b"dense"), token.end)
        elif token.kind != "word" and token.end - token.start > LONGEST_LEXEME:
            yield b"%b...%b" % (token.text[:16], digest(self._source, token.start, token.end))
        elif token.kind == "symbol":
            yield b'@"%b"' % encode(unquoted(decode(token.text[1:])))
        elif token.kind == "sigil" and _ALIAS.fullmatch(token.text):
            yield from self._definition(token.text, token.start)
        elif token.kind == "word" and (shaped := _EXTENTS_AND_ELEMENT.fullmatch(token.text)):
            yield from shaped.groups()
        else:
            yield self._constants.with_resources(token.text)
            for name in (
                _ALIAS.findall(token.text) if token.kind == "sigil" else ()
            ):  # a dialect may resolve those in its body
                yield from self._definition(name, token.start)

    def _definition(self, name: bytes, offset: int) -> Iterator[bytes]:
        try:
            alias = self._aliases.lookup(name, offset)
        except Malformed:
            yield name
        else:
            yield from self.between(alias.start, alias.end)

    def dictionary(self, start: int, end: int) -> str | None:
        """The one spelling of a dictionary of attributes, if the span is that."""
        with suppress(Malformed):
            if end - start < _LONGEST_DICTIONARY:
                return self._entries(self._attributes.named(parse_span(self._source, start, end, "attribute")))
        return None

    def header(self, header: Header) -> str:
        """The header without its name, in one spelling for all that say the same."""

        def listed(parameters: list[Parameter]) -> str:
            parts = [(self._normalized(type), self._entries(own)) for type, own in parameters]
            return f"({', '.join(' '.join(filter(None, each)) for each in parts)})"

        signature = (
            f"{listed(header.arguments)} -> {listed(header.results)}" if header.arguments or header.results else ""
        )
        return " ".join(filter(None, [*header.keywords, signature, self._entries(header.attributes)]))

    def _entries(self, entries: Mapping[str, Branch]) -> str:
        """A dictionary in the order of its names, or nothing if it is empty."""
        texts = [
            name + ("" if kind_of(value) in ("ID", "STRING", "UNIT") else f" = {self._normalized(value)}")
            for name, value in sorted(
                (name if re.fullmatch(r"[\w.$]+", name) else repr(name), value) for name, value in entries.items()
            )
        ]
        return f"{{{', '.join(texts)}}}" if texts else ""

    def _normalized(self, branch: Branch) -> str:
        attributes = self._attributes
        match found := attributes.resolve(branch):
            case Tree(rule="dictionary"):
                return self._entries(attributes.named(found)) or "{}"
            case Tree(rule="array"):
                return f"[{', '.join(map(self._normalized, attributes.items(found)))}]"
            case Tree(rule="number"):
                literal = "".join(leaves(found.children[0]))
                element = attributes.canonical(found.children[-1]) if len(found.children) > 1 else ""
                element = element or ("f64" if "." in literal else "i64")
                return f"{number(literal, element).identity} : {element}"
            case Tree(rule="string", children=[Token() as text]):
                return repr(unquoted(text))
            case Tree(rule="dense" | "dense_resource" | "affine_map" | "affine_set" | "symbol" | "dialect_attribute"):
                return decode(b" ".join(self.between(start_of(found), end_of(found))))
        return attributes.canonical(found)
