"""Rows of what the prover calls equal: an original, one spelling that is the same, and some that are nearly so."""

from typing import NamedTuple

from linalg_specialize import compare

from .programs import program
from .second_opinion import counterexamples

FLOATS = "x y z: tensor<4x4xf32>; u v w: tensor<4xf32>; o p: tensor<f32>; s t: f32"
INTEGERS = "a b c: tensor<4xi32>; o: tensor<i32>; m: tensor<4x?xi32>; d: tensor<?xi32>; s t: i32; n: tensor<4xi8>"
DYNAMIC = "x y z: tensor<?x?xf32>; u v w: tensor<?xf32>; o: tensor<f32>; n m: index"
GROUPED = "x: tensor<3x4xf32>; y: tensor<4x3xf32>; u v: tensor<12xf32>; o: tensor<f32>; w: tensor<3xf32>"


class Row(NamedTuple):
    """Each spelling is lines of `programs.py`, joined by `;`. They follow the lines of `setup`."""

    arguments: str
    original: str
    same: str
    others: tuple[str, ...]
    setup: str
    fastmath: str

    def _texts(self, spelling):
        return [
            program(self.arguments, *filter(None, f"{self.setup}; {lines}".split("; ")))
            for lines in (self.original, spelling)
        ]

    def compared_with(self, spelling):
        return compare(*self._texts(spelling), target=24, fastmath=self.fastmath)

    def why_not_the_same(self):
        """Empty if the same spelling is proved, with no reduction reordered, and has no counterexample."""
        if found := counterexamples(*self._texts(self.same), target=24, fastmath=self.fastmath):
            return f"it differs: {found}"
        comparison = self.compared_with(self.same)
        is_exact = comparison.proved and not any(verdict.reordered for verdict in comparison.verdicts)
        return "" if is_exact else f"not exactly proved: {comparison.verdicts}"

    def proved_others(self):
        return [other for other in self.others if self.compared_with(other).proved]


def row(arguments, original, same, *others, setup="", fastmath="none"):
    return Row(arguments, original, same, others, setup, fastmath)


def each(pattern, *parts):
    """The pattern with each part in place of its `$`."""
    return [pattern.replace("$", part) for part in parts]


def collapse(name, source, groups, wide, narrow, kind="tensor"):
    return f"%{name} = {kind}.collapse_shape %{source} {groups} : {kind}<{wide}xf32> into {kind}<{narrow}xf32>"


def expand(name, source, sizes, narrow, wide):
    types = f"tensor<{narrow}xf32> into tensor<{wide}xf32>"
    return f"%{name} = tensor.expand_shape %{source} [[0, 1]] output_shape [{sizes}] : {types}"


def dim(name, source, axis, shape):
    return f"%{name} = tensor.dim %{source}, %c{axis} : tensor<{shape}xf32>"


AXES = "; ".join(f"%c{number} = arith.constant {number} : index" for number in range(5))
SOFTMAX = "%r = linalg.softmax dimension(1) ins(%x : tensor<4x4xf32>) outs(%z : tensor<4x4xf32>) -> tensor<4x4xf32>"


def softmax(
    seed="f32('0xFF800000')",
    peak="maximumf(out, x[i, J])",
    power="exp(subf(x[i, j], peak[i]))",
    zero="f32('0.0')",
    total="addf(out, power[i, J])",
    result="divf(power[i, j], total[i])",
):
    return (
        f"seeds = w[i] <- {seed}; peak = seeds[i] <- {peak}; power = z[i, j] <- {power}; "
        f"zeros = w[i] <- {zero}; total = zeros[i] <- {total}; r = z[i, j] <- {result}"
    )
