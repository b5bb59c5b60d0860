"""The elements of a `dense<...>` attribute, as the literals that spell them as scalars."""

from __future__ import annotations

import re

from ..ir.constant import number
from ..ir.dense import Dense
from ..ir.floats import FLOAT_FORMATS, to_bits
from ..ir.types import bit_width, element_class
from .source import decode
from .tokens import COMMENT
from .tree import Branch, Token, descendants, kind_of, leaves

LONGEST_CONSTANT = 4096  # bytes


def holds_weights(text: bytes) -> bool:
    """Whether the value of a constant is taken for weights, and is not read."""
    return len(text) > LONGEST_CONSTANT // 2 or b"dense_resource" in text


def element_literals(elements: Branch, element: str, count: int) -> list[str]:
    """One literal for all `count` elements, or one for each. There are none if the elements are not certain."""
    if element_class(element) not in ("float", "int", "bool", "index"):
        return []
    words = leaves(elements)
    if any(word.type == "ATTRIBUTE_ALIAS" for word in words):
        return []
    if words[0].type == "STRING":
        literals = _from_hex(words[0], element, count)
    else:
        numbers = (each for each in descendants(elements) if kind_of(each) in ("literal", "TRUE", "FALSE"))
        literals = ["".join(leaves(each)) for each in numbers]
    return literals if len(literals) in (1, count) else []


def _from_hex(string: Token, element: str, count: int) -> list[str]:
    """The literals of a hex string, which holds each element's bytes, lowest first."""
    if len(string) % 2 or not re.fullmatch(r'"0x[0-9a-fA-F]+"', string):
        return []
    data = bytes.fromhex(string[3:-1])
    if element == "i1":
        return _booleans(data, count)
    size = (bit_width(element) + 7) // 8
    if element == "tf32" and len(data) in (3, 3 * count):
        size = 3  # its 19 bits take four bytes only in LLVM 19
    if len(data) % size:
        return []
    if len(data) == size * count and data == data[:size] * count:
        data = data[:size]
    return [_literal(data[start : start + size], element) for start in range(0, len(data), size)]


def _booleans(data: bytes, count: int) -> list[str]:
    """The literal of a hex string of i1, if all releases read it alike.

    Up to LLVM 22 a byte holds eight elements, and later one.
    """
    if not any(data):
        return ["false"]
    return ["true"] if set(data) == {0xFF} or (data == b"\1" and count == 1) else []


def _literal(data: bytes, element: str) -> str:
    if element_class(element) != "float" and bit_width(element) in (8, 16, 32, 64):
        return str(int.from_bytes(data, "little", signed=True))
    return "0x" + data[::-1].hex().upper()


def dense_values(text: bytes, element: str, count: int) -> Dense | None:
    """The values between the angle brackets of `dense<...>`, if they are certain. Just one, if all are equal."""
    if element_class(element) not in ("float", "int", "bool", "index"):
        return None
    size, text = (bit_width(element) + 7) // 8, re.sub(COMMENT, b"", text).strip()
    try:
        data = _hex_data(text, element, count) if text.startswith(b'"') else _listed_data(text, element, size)
    except (ValueError, OverflowError):
        return None
    if len(data) not in (size, size * count):
        return None
    return Dense(element, data[:size] if len(data) > size and data == data[:size] * count else data)


def _hex_data(text: bytes, element: str, count: int) -> bytes:
    data, width = bytes.fromhex(decode(text[1:-1]).removeprefix("0x")), bit_width(element)
    if width == 1 and len(data) == 1:  # it may stand for all elements, or hold up to eight
        return b"".join(b"\1" if literal == "true" else b"\0" for literal in _booleans(data, count))
    if width == 1 and len(data) == (count + 7) // 8:  # only the releases up to LLVM 22 take this length
        return bytes(byte >> place & 1 for byte in data for place in range(8))[:count]
    if width % 8 and (width > 8 or max(data, default=0) >> width):
        raise ValueError  # releases differ on the spare bits
    return data


def _listed_data(text: bytes, element: str, size: int) -> bytes:
    literals = decode(text).translate(str.maketrans("", "", "[] \t\r\n")).split(",")
    return b"".join([_bits(literal, element).to_bytes(size, "little") for literal in literals])


def _bits(literal: str, element: str) -> int:
    if element in FLOAT_FORMATS and literal.startswith("0x"):
        return int(literal, 16)
    value = number(literal, element).value
    if value is None:
        raise ValueError
    return to_bits(value, FLOAT_FORMATS[element]) if isinstance(value, float) else value % (1 << bit_width(element))
