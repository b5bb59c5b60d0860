"""Each known op's definition gives what real MLIR computes, as every release writes the op, in both op forms."""

import itertools
from random import Random

import pytest

from linalg_specialize import compare
from linalg_specialize.comparison.program import Program as Text
from linalg_specialize.comparison.search import outputs_of
from linalg_specialize.comparison.spine import Spine
from linalg_specialize.execution.machine import Array, Machine
from linalg_specialize.ir.arithmetic import wrapped
from linalg_specialize.ir.types import Type
from linalg_specialize.syntax.source import Source

from ..unit.programs import program
from .comparisons import runnable
from .compilation import Function
from .execution import results_on
from .generators.layouts import LAYOUT_OPS, layout_program
from .generators.program import OpenProgram
from .mlir import COMPILER_RELEASE, RELEASES, functions, opt, opt_each

OP_FORMS = ((), ("--mlir-print-op-generic",))


def signed(slot, elements):
    return [wrapped(each, slot.scalar) if isinstance(each, int) else each for each in elements]


def drawn(function):
    slots = Function.parse(function).arguments.values()
    return [signed(slot, slot.read(slot.draw(Random(at), "fine", at))) for at, slot in enumerate(slots)]


def by_definition(text, release, function, arguments):
    """The elements of the result of the text's last function, which has the signature of `function`."""
    whole = Text(Source(text.encode(), ""), release, b"// -----", keep_going=False)
    inputs = []
    for slot, elements in zip(Function.parse(function).arguments.values(), arguments):
        shape = tuple(map(int, slot.type.removeprefix("tensor<").removesuffix(f"{slot.scalar}>").split("x")[:-1]))
        inputs.append(Array.of(Type(slot.kind, slot.scalar, shape if slot.kind == "tensor" else ()), elements))
    spine = Spine(whole, Spine(whole).functions[-1])
    return outputs_of(spine, inputs, Machine(frozenset(), lambda work: None))[0].elements


def assert_defined_as_mlir_computes(release, texts, mains):
    """Both are by the name of a case. `mains` are the texts' last functions, as they can be compiled."""
    arguments = {name: drawn(main) for name, main in mains.items()}
    results = dict(zip(mains, results_on([(mains[name], arguments[name]) for name in mains])))
    for printed in [texts, *(opt_each(release, texts, *flags) for flags in OP_FORMS)]:
        for name, text in printed.items():
            ((_, slot),), (real,) = Function.parse(mains[name]).results, results[name]
            assert repr(by_definition(text, release, mains[name], arguments[name])) == repr(signed(slot, real)), text
            assert compare(texts[name], text, target=release).proved, text


@pytest.mark.parametrize("release", RELEASES)
def test_each_op_static_and_dynamic_within_a_call(release):
    texts = {}
    for op, is_dynamic in itertools.product(LAYOUT_OPS, (False, True)):
        rng = Random(f"{op} {is_dynamic} {release}")
        texts[f"{op} {is_dynamic}"] = layout_program(rng, OpenProgram(rng, release), op, is_dynamic=is_dynamic).text()
    inlined = runnable(texts.values(), release)
    assert_defined_as_mlir_computes(release, texts, {name: inlined[text]["main"] for name, text in texts.items()})


def test_tiles_of_a_dynamic_size():
    """MLIR lowers only static tiles, so canonicalization makes them that before the run."""
    start = ["%n = arith.constant 3 : index", "%p = tensor.cast %b : tensor<3x2x3xf32> to tensor<?x2x?xf32>"]
    clauses = "outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [%n]"
    packed = [
        f"%e = linalg.pack %a padding_value(%s : f32) {clauses} into %p : tensor<2x7xf32> -> tensor<?x2x?xf32>",
        "%r = tensor.cast %e : tensor<?x2x?xf32> to tensor<3x2x3xf32>",
    ]
    unpacked = [f"%r = linalg.unpack %p {clauses} into %a : tensor<?x2x?xf32> -> tensor<2x7xf32>"]
    arguments = "a: tensor<2x7xf32>; b: tensor<3x2x3xf32>; s: f32"
    texts = {"pack": program(arguments, *start, *packed), "unpack": program(arguments, *start, *unpacked)}
    mains = {name: functions(opt(COMPILER_RELEASE, text, "--canonicalize"))["f"] for name, text in texts.items()}
    assert_defined_as_mlir_computes(COMPILER_RELEASE, texts, mains)
