"""Where the tool gives a float literal a value, every release gives it that value."""

from __future__ import annotations

import math
import random
import re
from decimal import Decimal, localcontext

import pytest

from linalg_specialize.ir.constant import number
from linalg_specialize.ir.floats import FLOAT_FORMATS, FloatFormat, from_bits

from ..mlir import RELEASES, opt_each

_OLDEST = {"f4E2M1FN": 20, "f6E2M3FN": 20, "f6E3M2FN": 20, "f8E3M4": 20, "f8E8M0FNU": 20, "f8E5M3FNU": 23}


def patterns(format: FloatFormat) -> list[int]:
    """All of a narrow format; of a wide one, its edges and some values that a double holds."""
    width = format.magnitude_bits + format.is_signed
    if width <= 8:
        return list(range(1 << width))
    chance = random.Random(width)
    one = (format.bias << format.stores_leading_bit | format.stores_leading_bit) << format.fraction_bits
    unheld_bits = max(format.fraction_bits - 52, 0)
    found = [one + (chance.getrandbits(format.fraction_bits - unheld_bits) << unheld_bits) for _ in range(40)]
    found += [chance.getrandbits(width) for _ in range(40)]
    return [*found, 0, 1, 1 << (width - 1), *range(format.largest_pattern - 1, format.largest_pattern + 3)]


def decimals(format: FloatFormat) -> list[str]:
    """Values, the ties between neighbours, and numbers that only a double takes for those ties."""
    found = ["0.1", "1.0e30", "1.0e-30", "1.0e400", "1.0e-400"]
    with localcontext(prec=1200):
        for bits in patterns(format):
            low, high = from_bits(bits, format), from_bits(bits + 1, format)
            if low is None or not math.isfinite(low):
                continue
            found += [f"{Decimal(low):.60e}", f"{low:.6e}"]
            if high is not None and math.isfinite(high):
                tie = (Decimal(low) + Decimal(high)) / 2
                found += [f"{tie * Decimal(near):.60e}" for near in ("1", "1.0000000000000000001", "0.9999", "1.0001")]
    return found


@pytest.mark.parametrize("release", RELEASES)
def test_known_values_are_what_the_release_reads(release: int) -> None:
    known, modules = {}, {}
    for element, format in FLOAT_FORMATS.items():
        if release >= _OLDEST.get(element, 0):
            literals = [*map(hex, patterns(format)), *decimals(format)]
            known[element] = [each for each in (number(text, element) for text in literals) if each.value is not None]
            assert len(known[element]) >= len(literals) // 5
            modules[element] = "\n".join(f'"my.op"() {{a = {each.text}}} : () -> ()' for each in known[element])
    for element, output in opt_each(release, modules).items():
        assert isinstance(output, str), output
        printed = re.findall(r"a = (\S+) :", output)
        assert len(printed) == len(known[element])
        for constant, literal in zip(known[element], printed):
            assert_spells(literal, constant.value, element, constant.text)


def assert_spells(literal: str, value: float, element: str, context: str) -> None:
    """MLIR prints enough digits to single out a value, so they are far closer to it than to its neighbours."""
    format = FLOAT_FORMATS[element]
    if "x" in literal:
        assert repr(from_bits(int(literal, 16), format)) == repr(value), context
    else:
        assert math.isclose(float(literal), value, rel_tol=1e-5), context
        assert math.copysign(1, float(literal)) == math.copysign(1, value), context
        assert number(literal, element).value in (value, None), context
