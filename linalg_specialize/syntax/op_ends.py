"""Finds where a known op ends, without parsing it. The end is just before the op's location.

A pattern takes the parts of an op for as long as they are plain. Where it stops at a part that is not, such as a long
string or a comment within brackets, the routines of `skipping.py` take that one part, and the pattern goes on.
"""

from __future__ import annotations

import re

from .skipping import skip_atom, skip_group, skip_sigil_name, skip_trivia, skip_value
from .source import Source
from .tokens import BLANK, VALUE, WORD, WORD_END


def _plain_group(opener: bytes, closer: bytes, depth: int) -> bytes:
    """Brackets with no comment and no long string within. The parser checks that those of other kinds match."""
    text = rb'[^%b%b"/]{0,4096}+' % (opener, closer)
    inner = rb'"[^"\\\n]{0,64}+"' + (b"|" + _plain_group(opener, closer, depth - 1) if depth > 1 else b"")
    return rb"%b%b(?>%b|(?:(?:%b)%b){1,256}%b)" % (opener, text, closer, inner, text, closer)


_BRACES = _plain_group(rb"\{", rb"\}", depth=2)
_PARENTHESES = _plain_group(rb"\(", rb"\)", depth=1)
_SQUARE_BRACKETS = _plain_group(rb"\[", rb"\]", depth=1)
_CLAUSE = rb"(?:ins|outs|attrs|indexing_maps|kind|permutation|dimensions?)" + WORD_END
# The group `more` starts a part that is not plain. `{-#` opens a file's resources.
_LINALG_PARTS = re.compile(
    rb"""
    (?: \s*+ (?: %b | %b | (?!\{-\#) %b | %b | = (?=\s*\[) | -> \s*+ tensor<[\w?]*+> ) )*
    (?P<more> %b (?: [(\[<=\#:] | \{(?!-\#) | -> | %b ) )?
    """
    % (_PARENTHESES, _CLAUSE, _BRACES, _SQUARE_BRACKETS, BLANK, _CLAUSE),
    re.VERBOSE,
)
# Operands, and keywords such as `output_shape` or `fastmath<nnan>`; then a colon or a bracket.
_SIMPLE_PARTS = re.compile(
    rb"""
    (?: %b (?: %b | , | = (?=\s*\[) | \[[\w\s,%%\[\]]*\] | \(\) | (?![\w$]*\.) %b (?:<[\w, ]*>)? ) )*
    %b (?: (?P<colon>:) %b | (?P<more>[(\[{]) )?
    """
    % (BLANK, VALUE, WORD, BLANK, BLANK),
    re.VERBOSE,
)
_TYPE_JOINT = re.compile(rb"%b(?:(?:into|to)%b|,|->)%b" % (BLANK, WORD_END, BLANK))
_OPENERS = (b"(", b"[", b"{", b"<")


def linalg_end(source: Source, name_end: int) -> int:
    """A linalg op in the custom form: groups and clauses, in any order, and `-> type`."""
    data, end = source.data, name_end
    while (found := _LINALG_PARTS.match(data, end)) and found["more"]:
        end = found.start("more")
        at = skip_trivia(source, end)
        mark = data[at : at + 1]
        if mark in _OPENERS:
            end = skip_group(source, at)
        elif mark in b"-=:":
            end = skip_atom(source, skip_trivia(source, at + len(b"->" if mark == b"-" else b"=")))
        elif mark != b"#":
            end = found.end()  # a clause after a comment
        elif end == name_end:
            end = skip_sigil_name(source, at)
        else:
            return end
    return found.end() if found else end


def quoted_end(source: Source, name_end: int) -> int:
    """Any op in the generic form: groups, then `: (types) -> types`."""
    end = name_end
    while (mark := source.data[(at := skip_trivia(source, end)) : at + 1]) in _OPENERS:
        end = skip_group(source, at)
    return skip_value(source, skip_trivia(source, at + 1)) if mark == b":" else end


def constant_end(source: Source, name_end: int) -> int:
    """`arith.constant {attributes} value`"""
    at = skip_trivia(source, name_end)
    if source.data[at : at + 1] == b"{":
        at = skip_trivia(source, skip_group(source, at))
    return skip_value(source, at)


def apply_end(source: Source, name_end: int) -> int | None:
    """`affine.apply map (dimensions)[symbols] {attributes}`"""
    end = skip_atom(source, skip_trivia(source, name_end))
    for opener in (b"(", b"[", b"{"):
        if source.data[(at := skip_trivia(source, end)) : at + 1] == opener and source.data[at : at + 3] != b"{-#":
            end = skip_group(source, at)
        elif opener == b"(":
            return None
    return end


def assert_end(source: Source, name_end: int) -> int | None:
    """`cf.assert %condition, "message" {attributes}`"""
    if not (found := re.compile(rb"%b%b%b,%b" % (BLANK, VALUE, BLANK, BLANK)).match(source.data, name_end)):
        return None
    at = skip_trivia(source, end := skip_atom(source, found.end()))
    return skip_group(source, at) if source.data[at : at + 1] == b"{" and source.data[at : at + 3] != b"{-#" else end


def simple_end(source: Source, name_end: int) -> int | None:
    """Operands, then `: type`, perhaps with a second type. None if the op is not of that shape."""
    end = name_end
    while (found := _SIMPLE_PARTS.match(source.data, end)) and not found["colon"]:
        if not found["more"]:
            return None
        end = skip_group(source, found.start("more"))
    return types_end(source, found.end() if found else end)


def types_end(source: Source, start: int) -> int:
    """The types after an op's colon, as in `f32, f32 to f16` and `(f32) -> i1`."""
    end = skip_atom(source, start)
    while joint := _TYPE_JOINT.match(source.data, end):
        end = skip_atom(source, joint.end())
    return end
