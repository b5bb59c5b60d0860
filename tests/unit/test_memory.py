"""Memrefs that may overlap keep their loop order, and a read of a buffer stays on its side of a write."""

import pytest

from linalg_specialize import compare, specialize
from linalg_specialize.proof.prover import evaluated, require_same
from linalg_specialize.terms.algebra import Algebra

from .programs import are_proved, program
from .steps import refusal, step, structured

M, T = "memref<4x4xf32>", "tensor<4x4xf32>"
GLOBAL = f"memref.get_global @g : {M}"
CAST = f"memref.cast %m : {M} to {M}"
# As linalg.copy, its loops would trade places.
SHIFT = "b[j, i] <- a[j, i]"


def fate(text, **options):
    op = specialize(text, verify=True, **options).report.ops[-1]
    return op.result or op.reason.code


@pytest.mark.parametrize(
    "lines",
    [
        [f"%a = {CAST}", f"%b = {CAST}"],
        [f"%a = {GLOBAL}", f"%b = {GLOBAL}"],
        [f"%a = {GLOBAL}", f"%b = func.call @any() : () -> {M}"],
        [f"%a = {CAST}", f"%b = arith.select %p, %m, %n : {M}"],
        [f"%a = {CAST}", f'%b = "mine.view"(%m) : ({M}) -> {M}'],
        [f"%a = {CAST}", f"%b = scf.if %p -> {M} {{ scf.yield %m : {M} }} else {{ scf.yield %n : {M} }} // {M}"],
        [f"%a = {CAST}", f"memref.store %m, %box[] : memref<{M}>", f"%b = memref.load %box[] : memref<{M}> // {M}"],
        [f"%a = {CAST}", "call @keep(%m, %box) : () -> ()", f"%b = memref.load %box[] : memref<{M}> // {M}"],
        [f"%c:2 = memref.distinct_objects %n, %m : {M}, {M}", f"%a = {CAST}", f"%b = memref.cast %c#1 : {M} to {M}"],
        [f"%a = {CAST}", f"cf.br ^next(%m : {M})", f"^next(%c: {M}):", f"%b = memref.cast %c : {M} to {M}"],
    ],
    ids=lambda lines: lines[-1][5:25],
)
def test_memrefs_that_derive_from_one_value_keep_their_loop_order(lines):
    text = program(f"m n: {M}; p: i1; box: memref<{M}>", *lines, SHIFT)
    assert fate(text) == "operands"
    assert fate(text.replace("(i, j) ->", "(j, i) ->")) == "linalg.copy"
    assert not compare(text, text.replace("(i, j) ->", "(j, i) ->"))


@pytest.mark.parametrize(
    "lines",
    [
        [f"%a = {CAST}", f"%b = memref.cast %n : {M} to {M}"],
        [f"%a = {GLOBAL}", f"%b = memref.get_global @h : {M}"],
        [f"%a = memref.alloc()[%k] : {M}", f"%b = memref.alloc()[%k] : {M}"],
        [f"%{new} = memref.subview %{old}[%k, 0] [4, 4] [1, 1] : {M} to {M}" for new, old in ("am", "bn")],
    ],
)
def test_other_memrefs_are_apart(lines):
    assert fate(program(f"m n: {M}; k: index", *lines, SHIFT)) == "linalg.copy"


def test_a_name_that_a_region_may_have_bound_may_still_be_the_outer_memref():
    lines = [f"%a = {CAST}", "mine.touch %b", "mine.region {", SHIFT, "}"]
    assert fate(program(f"m: {M}", f"%b = {CAST}", *lines)) == "operands"


@pytest.mark.parametrize(("strides", "result"), [("1, 1", None), ("0, 1", None), ("1, 4", "linalg.copy")])
def test_a_memref_that_overlaps_itself_keeps_its_loop_order(strides, result):
    text = program(f"a: {M}; b: memref<4x4xbf16>", SHIFT.replace("a[j, i]", 'truncf(a[j, i], "bf16")'))
    text = text.replace("xbf16>", f"xbf16, strided<[{strides}]>>")
    assert specialize(text).report.ops[0].result == result


VIEW = f"%a = bufferization.to_tensor %m restrict : {M} to {T}"
TRANSPOSE = f"%t = linalg.transpose ins(%a : {T}) outs(%o : {T}) permutation = [1, 0]"
MATMUL = f"%r = linalg.matmul ins(%t, %x : {T}, {T}) outs(%o : {T}) -> {T}"
WRITES = [
    f"linalg.fill ins(%s : f32) outs(%m : {M})",
    f"memref.dealloc %m : {M}",
    "func.call @any() : () -> ()",
    "call @any() : () -> ()",
    f"linalg.softmax dimension(0) ins(%m : {M}) outs(%m : {M})",
]
ARGUMENTS = f"m: {M}; x o: {T}; s: f32"


@pytest.mark.parametrize("write", WRITES)
def test_raising_moves_no_read_of_a_buffer_past_a_write(write):
    text = program(ARGUMENTS, VIEW, TRANSPOSE, write, MATMUL)
    assert specialize(text, raise_=True, target=22).text == text
    assert not compare(text, program(ARGUMENTS, VIEW, write, TRANSPOSE, MATMUL))
    assert (
        "transpose" not in specialize(program(ARGUMENTS, VIEW, write, TRANSPOSE, MATMUL), raise_=True, verify=True).text
    )


def test_raising_moves_no_read_past_the_end_of_a_tensor():
    text = program(f"a x o: {T}", TRANSPOSE, f"bufferization.dealloc_tensor %a : {T}", MATMUL)
    assert specialize(text, raise_=True).text == text


@pytest.mark.parametrize(
    ("view", "source", "transposes", "generics"),
    # --cse would merge two transposes of a view that MLIR knows, so there the second op stays.
    [(VIEW, "x", 1, 0), (VIEW, "a", 1, 1), (f'%a = "mine.view"(%m) : ({M}) -> {T}', "a", 2, 0)],
)
def test_an_added_op_that_reads_a_buffer_is_not_shared_across_a_write(view, source, transposes, generics):
    first, second = (f"{name} = o[i, j] <- addf({source}[j, i], o[i, j])" for name in "qr")
    text = specialize(program(ARGUMENTS, view, first, WRITES[0], second), verify=True).text
    assert (text.count("linalg.transpose"), text.count("linalg.generic")) == (transposes, generics)


def test_a_read_of_a_buffer_does_not_leave_a_loop_that_writes_it():
    read, use = "q = o[i, j] <- negf(a[i, j])", f'"mine.use"(%q) : ({T}) -> ()'
    inside = program(ARGUMENTS, VIEW, "mine.loop {", read, use, WRITES[0], "}").replace("return %q", "return %x")
    hoisted = program(ARGUMENTS, VIEW, read, "mine.loop {", use, WRITES[0], "}").replace("return %q", "return %x")
    assert compare(inside, inside) and not compare(inside, hoisted)


def test_a_copy_from_before_a_write_is_not_the_view_after_it():
    copied = program(ARGUMENTS, VIEW, "%e = tensor.empty() : " + T, "r = e[i, j] <- a[i, j]", WRITES[0])
    assert not compare(copied, copied.replace("return %r", "return %a"))


def test_an_output_sees_what_earlier_iterations_wrote_to_another():
    arguments = "m: memref<1xf32>; a n: memref<4xf32>"
    accumulate = "m[0] <- addf(m[0], a[i])"
    together = ["m[0], n[i] <- addf(m[0], a[i]), m[0]"]
    assert not are_proved(arguments, together, ["n[i] <- m[0]", accumulate])
    first, second = (structured(arguments, each) for each in ("m[0], n[i] <- a[i], m[0]", "n[i], m[0] <- m[0], a[i]"))
    assert "something else" in refusal(require_same, first, second)


def test_a_copy_beside_a_write_to_its_source_is_no_copy_beforehand():
    together = step("m: memref<1xf32>; a n: memref<4xf32>", "m[0], n[i] <- a[i], m[0]")
    side, _ = evaluated(Algebra(frozenset()), [together])
    ((source, copy),) = side.writes
    assert together.results == ()
    assert copy.contents.term != source.memref.term


def test_an_op_that_reads_its_output_through_a_view_keeps_its_loop_order():
    def rewritten(source):
        text = program(
            "b: memref<2x2x4xi32>; c d: memref<4x4xi32>",
            f"%a = memref.expand_shape %{source} [[0], [1, 2]] output_shape [4, 2, 2]"
            " : memref<4x4xi32> into memref<4x2x2xi32>",
            "c[i, n] <- addi(out, muli(a[i, K, L], b[K, L, n]))",
        )
        return specialize(text, verify=True).text

    assert "linalg.generic" in rewritten("c")
    assert "linalg.matmul" in rewritten("d")
