"""What must match between two functions, apart from their bodies."""

from __future__ import annotations

from ..catalog.other_ops import FUNC_OPS
from ..syntax.skipping import outside_strings, tokens_in
from ..syntax.source import decode
from ..syntax.tokens import BLANK, WORD_START
from .outline import Function
from .program import Program, plain_name
from .words import words

_FUNCTION_TYPE = rb"%bfunction_type%b=" % (WORD_START, BLANK)


def signature(program: Program, function: Function) -> str:
    """The types of a func.func. Other dialects give attributes a meaning, such as `llvm.byval`, so there all counts."""
    gap, body = function.gap, function.body
    if plain_name(gap) not in FUNC_OPS:
        header = [*words(program, gap.start, body.start), *words(program, body.end, program.end_of(gap, body))]
        return decode(b" ".join(word for word in header if not word.startswith(b"%")))
    types = _without_names_and_attributes(list(words(program, *_span_of_types(program, function))))
    return decode(b"".join(types)).replace(",", ", ").replace("->", " -> ").strip()


def _span_of_types(program: Program, function: Function) -> tuple[int, int]:
    """A span that starts with the function's types, and may go on past them."""
    source, gap = program.source, function.gap
    if gap.name.startswith(b'"'):
        dictionaries = [region for region in gap.regions if not region.is_in_parentheses]
        for dictionary in dictionaries:
            for found in outside_strings(source, dictionary.start, dictionary.end, _FUNCTION_TYPE):
                return found.end(), dictionary.end
    openers = (token.start for token in tokens_in(source, gap.name_end, function.body.start) if token.text == b"(")
    return next(openers, gap.name_end), function.body.start


def _without_names_and_attributes(header: list[bytes]) -> list[bytes]:
    """`(%a: f32 {attribute}) -> (f32)` and `(f32) -> f32` both give `f32 -> f32`."""
    kept: list[bytes] = []
    open_marks: list[bytes] = []
    for word in header:
        if word in (b")", b"]", b"}", b">") and open_marks:
            opener = open_marks.pop()
            closes_list = opener == b"(" and not open_marks
            closes_attributes = opener == b"{" and b"<" not in open_marks
            if closes_list or closes_attributes:
                continue
        elif word in (b"(", b"[", b"{", b"<"):
            open_marks.append(word)
        elif not open_marks and word in (b"attributes", b",", b"}"):
            break  # the types are over
        # Braces within angle brackets are part of a type.
        is_attribute = b"{" in open_marks and b"<" not in open_marks[: open_marks.index(b"{")]
        is_punctuation = open_marks == [b"("] and (word in (b"(", b":") or word.startswith(b"%"))
        if not is_attribute and not is_punctuation:
            kept.append(word)
    return kept[:-1] if kept[-1:] == [b"->"] else kept
