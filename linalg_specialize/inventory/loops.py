"""How often a loop of scf or affine runs its body, in either op form."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence

from ..graph.nodes import Gap, Variable
from ..kernels.memo import Kernels

Bounds = Sequence[int | None]  # one for each axis; None is no constant

_LOOPS = ("scf.for", "scf.forall", "scf.parallel", "affine.for", "affine.parallel")
_OPEN_LOOPS = ("scf.while",)
# These match a loop's text without blanks, and with each constant in the place of its value.
_LIST = r"(?:-?\d+|\((?:-?\d+,?)*\))"
_CUSTOM = re.compile(
    rf"[^=]*?(?:\)in|=(?P<lows>{_LIST})to)(?P<highs>{_LIST})(?:step(?P<steps>{_LIST})|(?!step|\d))",
)
# The properties of the generic form. A slot in one is filled by the next operand.
_PROPERTIES = {
    "scf.forall": ("staticLowerBound", "staticUpperBound", "staticStep"),
    "affine.for": ("lowerBoundMap", "upperBoundMap", "step"),
    "affine.parallel": ("lowerBoundsMap", "upperBoundsMap", "steps"),
}
_VALUE = r"=(?:array<i64:|affine_map<[^>]*>\(|\[)?(?P<items>-?\d+(?=:)|[^\])>]*)"
_SLOT = re.compile(rf"{-(2**63)}|[ds]\d+")


def trips(kernels: Kernels, op: Gap) -> int | None:
    """1 for an op that is no loop, and None for a loop whose bounds are no constants."""
    if op.plain_name not in _LOOPS:
        return None if op.plain_name in _OPEN_LOOPS else 1
    text = "".join(_words(kernels, op))
    lows, highs, steps = _quoted_bounds(op, text) if op.is_quoted else _custom_bounds(text)
    if not highs or not len(lows) == len(highs) == len(steps):  # some bound is the least of several
        return None
    counts = list(map(_trips_of_axis, lows, highs, steps))
    return None if None in counts else math.prod(count or 0 for count in counts)


def _trips_of_axis(low: int | None, high: int | None, step: int | None) -> int | None:
    if low is None or high is None or step is None or step < 1:
        return None
    return max(-((low - high) // step), 0)


def _words(kernels: Kernels, loop: Gap) -> Iterator[str]:
    """Its tokens, with decimal numbers for constants, and with what each alias stands for."""
    constants = {start: _constant(operand) for (start, _), operand in zip(loop.mentions, loop.operands)}
    for at, token in enumerate(loop.tokens):
        is_bound_here = [each.text for each in loop.tokens[at + 1 : at + 2]] == [b"="]
        if (constant := constants.get(token.start)) is not None and not is_bound_here:
            yield str(constant)
        elif token.text.startswith(b"0x"):
            yield str(int(token.text, 16))
        elif token.kind == "sigil" and kernels.aliases.meanings([token.text], token.start) != [None]:
            alias = kernels.aliases.lookup(token.text, token.start)
            yield "".join(kernels.source.text(alias.start, alias.end).split())
        else:
            yield token.text.decode(errors="replace")


def _constant(variable: Variable) -> int | None:
    value = variable.constant.value if variable.constant else None
    return value if isinstance(value, int) else None


def _custom_bounds(text: str) -> tuple[Bounds, Bounds, Bounds]:
    if not (found := _CUSTOM.match(text)):
        return (), (), ()
    lows, highs, steps = ([int(each) for each in re.findall(r"-?\d+", part or "")] for part in found.groups())
    return lows or [0] * len(highs), highs, steps or [1] * len(highs)


def _quoted_bounds(loop: Gap, text: str) -> tuple[Bounds, Bounds, Bounds]:
    constants = list(map(_constant, loop.operands))
    if loop.plain_name not in _PROPERTIES:
        found = re.search(r"operandSegmentSizes=array<i32:(\d+)", text)
        rank = int(found[1]) if found else 1
        return constants[:rank], constants[rank : 2 * rank], constants[2 * rank : 3 * rank]
    operands = iter(constants)

    def bound(item: str) -> int | None:
        if _SLOT.fullmatch(item):
            return next(operands, None)
        return int(item) if re.fullmatch(r"-?\d+", item) else None

    values = (re.search(rf"\b{key}{_VALUE}", text) for key in _PROPERTIES[loop.plain_name])
    lows, highs, steps = ([bound(item) for item in each["items"].split(",")] if each else [] for each in values)
    return lows, highs, steps
