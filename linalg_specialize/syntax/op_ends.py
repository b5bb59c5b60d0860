"""Finds where a known op ends, without parsing it. The end is just before the op's location."""

from __future__ import annotations

import re

from .skipping import skip_atom, skip_group, skip_sigil_name, skip_trivia, skip_value
from .source import Source
from .tokens import BLANK, VALUE, WORD, WORD_END


def _plain_group(depth: int) -> bytes:
    """Brackets with no comment and no long string within. The parser checks that they match."""
    inner = rb"|" + _plain_group(depth - 1) if depth > 1 else b""
    return rb'[(\[{](?>(?:[^()\[\]{}"/]{1,4096}+|"[^"\\\n]{0,64}+"%b){0,256})[)\]}]' % inner


_GROUP = rb"(?!\{-\#)" + _plain_group(4)  # `{-#` opens a file's resources
_CLAUSE = rb"(?:ins|outs|attrs|indexing_maps|kind|permutation|dimensions?)" + WORD_END
_LINALG_PARTS = re.compile(rb"(?:%b(?:%b|%b))*" % (BLANK, _GROUP, _CLAUSE))
# Operands, groups, and keywords such as `output_shape` or `fastmath<nnan>`.
_SIMPLE_PARTS = re.compile(rb"(?:%b(?:%b|,|%b|(?![\w$]*\.)%b(?:<[\w, ]*>)?))*" % (BLANK, VALUE, _GROUP, WORD))
_TYPE_JOINT = re.compile(rb"%b(?:(?:into|to)%b|,|->)%b" % (BLANK, WORD_END, BLANK))
_OPENERS = (b"(", b"[", b"{", b"<")


def linalg_end(source: Source, name_end: int) -> int:
    """A linalg op in the custom form: groups and clauses, in any order, and `-> type`."""
    data, end = source.data, name_end
    while True:
        end = _LINALG_PARTS.match(data, end).end()  # type: ignore[union-attr]
        at = skip_trivia(source, end)
        ahead = data[at : at + 3]
        if ahead.startswith(_OPENERS) and ahead != b"{-#":
            end = skip_group(source, at)
        elif ahead.startswith(b"->"):
            end = skip_atom(source, skip_trivia(source, at + 2))
        elif ahead.startswith(b"="):
            end = skip_atom(source, skip_trivia(source, at + 1))
        elif ahead.startswith(b"#") and end == name_end:
            end = skip_sigil_name(source, at)
        else:
            return end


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


def simple_end(source: Source, name_end: int) -> int | None:
    """Operands, then `: type`, perhaps with a second type. None if the op is not of that shape."""
    at = skip_trivia(source, _SIMPLE_PARTS.match(source.data, name_end).end())  # type: ignore[union-attr]
    if source.data[at : at + 1] != b":":
        return None
    end = skip_atom(source, skip_trivia(source, at + 1))
    joint = _TYPE_JOINT.match(source.data, end)
    return skip_atom(source, joint.end()) if joint else end
