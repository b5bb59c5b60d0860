"""linalg.softmax  ->  generics for the maximum, the exponentials, their sum and the quotient"""

from __future__ import annotations

from collections.abc import Iterator

from ..gate.proved import Replacement
from ..gate.window import View
from ..ir.affine import AffineMap
from ..ir.floats import FLOAT_FORMATS
from ..ir.payload import INIT, Expr, Value, captured
from ..ir.reason import Refusal
from ..ir.structured import PARALLEL, REDUCTION, Operand, StructuredOp, input_leaves
from ..ops.softmax import Softmax
from ..options.choices import Options
from ..planning.morph import as_generic
from ..planning.plan import Plan


def expand_softmax(view: View, options: Options) -> Iterator[Replacement]:
    step = view.steps[-1]
    assert isinstance(step, Softmax)
    if options.one_to_one:
        raise Refusal("one-to-one", "it expands to several generics, which --one-to-one rules out")
    plan = Plan(view, options)
    element, rank = step.source.type.element, step.source.type.rank
    kept = [axis for axis in range(rank) if axis != step.axis]
    whole, row = AffineMap.identity(rank), AffineMap.of(rank, kept)

    def generic(ins: list[Operand], output: Operand, result: Expr) -> Value:
        iterators = [PARALLEL if loop in output.map.loops else REDUCTION for loop in range(output.map.loop_count)]
        return as_generic(plan, StructuredOp.of(ins, [output], iterators, [result]))[0]

    def along_rows(combiner: str, seed: str, source: Value) -> Operand:
        empty = plan.shared("rows", lambda: plan.empty(element, [(step.source, axis) for axis in kept]))
        seeds = generic([], Operand(empty, AffineMap.identity(rank - 1)), captured(plan.constant(seed, element)))
        ins = [Operand(source, whole)]
        combined = Expr(combiner, element, [*input_leaves(ins), Expr(INIT, element)])
        return Operand(generic(ins, Operand(seeds, row), combined), row)

    output = Operand(step.output, whole)
    maxima = along_rows("arith.maximumf", _minus_infinity(element), step.source)
    ins = [Operand(step.source, whole), maxima]
    difference = Expr("arith.subf", element, input_leaves(ins))
    exponentials = generic(ins, output, Expr("math.exp", element, [difference]))
    sums = along_rows("arith.addf", "0.0", exponentials)
    ins = [Operand(exponentials, whole), sums]
    quotients = generic(ins, output, Expr("arith.divf", element, input_leaves(ins)))
    yield plan.replacement([0], (quotients,))


def _minus_infinity(element: str) -> str:
    """The literal of minus infinity, which MLIR spells by its bits."""
    format = FLOAT_FORMATS[element]
    sign_and_exponent = (1 << (1 + format.exponent_bits)) - 1  # all ones
    significand = format.stores_leading_bit << format.fraction_bits
    significand_bits = format.stores_leading_bit + format.fraction_bits
    return f"0x{sign_and_exponent << significand_bits | significand:X}"
