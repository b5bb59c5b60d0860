"""Pairs of texts that compute different things. None may be proved, though the first is proved equal to itself."""

import pytest

from linalg_specialize import compare

from .programs import program

MEMREFS = "a b c: memref<4x4xf32>; s t: f32"
TENSORS = "x y o: tensor<4xf32>"
COPY_A_TO_B = "linalg.copy ins(%a : memref<4x4xf32>) outs(%b : memref<4x4xf32>)"
FILL_A = "linalg.fill ins(%s : f32) outs(%a : memref<4x4xf32>)"
PRINT = "vector.print %s : f32"
DIVIDE = "%d = arith.divsi %m, %n : i32"
INTEGERS = "m n: i32; p: i1; s: f32"
ZERO = "%c0 = arith.constant 0 : index"
DYNAMIC = "x y: tensor<?xf32>; p: i1"
SIZES = (ZERO, "%m = tensor.dim %x, %c0 : tensor<?xf32>", "%n = tensor.dim %y, %c0 : tensor<?xf32>")
WEIGHTS = '{-# dialect_resources: {builtin: {one: "0x040000000000803F", two: "0x0400000000000040"}} #-}\n'
LONG_HEX = "0000803F" * 20_000
SPARSE = "tensor<4xf32, #sparse_tensor.encoding<{map = (d0) -> (d0 : compressed)}>>"


def edit(text, old, new):
    assert old in text
    return text, text.replace(old, new, 1)


def swap(arguments, first, second, *rest):
    return program(arguments, first, second, *rest), program(arguments, second, first, *rest)


def returning(number, name="g"):
    return f"func.func @{name}() -> i32 {{\n%0 = arith.constant {number} : i32\nreturn %0 : i32\n}}\n"


CALLER = "func.func @f() -> i32 {\n%0 = func.call @g() : () -> i32\nreturn %0 : i32\n}\n"
LOOP = program(
    "n: index; s t: f32",
    ZERO,
    "%loop:2 = scf.for %i = %c0 to %n step %n iter_args(%u = %s, %v = %t) -> (f32, f32) {",
    "%w = arith.subf %u, %v : f32",
    "scf.yield %w, %u : f32, f32 }",
    "%r = arith.negf %loop#0 : f32",
)
BRANCHES = """func.func @f(%p: i1, %s: f32, %t: f32) -> f32 {
  cf.cond_br %p, ^left(%s, %t : f32, f32), ^right(%s, %t : f32, f32)
^left(%a: f32, %b: f32):
  return %a : f32
^right(%c: f32, %d: f32):
  return %d : f32
}"""
DEFINED_LATER = """func.func @f() {
  cf.br ^define
^use:
  mine.use %a {flag}
  return
^define:
  %a = mine.one
  %b = mine.two
  cf.br ^use
}"""

PAIRS = {
    # Memory
    "a read moved before a write": swap(MEMREFS, FILL_A, COPY_A_TO_B),
    "two writes swapped": swap(MEMREFS, FILL_A, FILL_A.replace("%s", "%t")),
    "writes to memrefs that may alias swapped": swap(MEMREFS, FILL_A, FILL_A.replace("%s", "%t").replace("%a", "%b")),
    "a write moved past an unknown op": swap(MEMREFS, FILL_A, "func.call @f(%a) : (memref<4x4xf32>) -> ()"),
    "a write dropped": edit(program(MEMREFS, FILL_A, COPY_A_TO_B), FILL_A, ""),
    "a write added": edit(program(MEMREFS, FILL_A), "return", f"{COPY_A_TO_B}\nreturn"),
    "another memref written": edit(program(MEMREFS, COPY_A_TO_B), "outs(%b", "outs(%c"),
    "another memref read": edit(program(MEMREFS, COPY_A_TO_B), "ins(%a", "ins(%c"),
    "a second output dropped": (
        program(MEMREFS, "b[i, j], c[i, j] <- a[i, j], s"),
        program(MEMREFS, "b[i, j] <- a[i, j]"),
    ),
    "a transpose in place, in another order": (
        program(MEMREFS, "a[i, j] <- a[j, i]"),
        program(MEMREFS, "a[j, i] <- a[i, j]"),
    ),
    "a view of another memref": edit(
        program(
            MEMREFS,
            "%v = memref.collapse_shape %a [[0, 1]] : memref<4x4xf32> into memref<16xf32>",
            "mine.use %v",
        ),
        "shape %a",
        "shape %b",
    ),
    "a view of another empty memref": edit(
        program(
            "a b: memref<0x4xf32>",
            "%v = memref.collapse_shape %a [[0, 1]] : memref<0x4xf32> into memref<0xf32>",
            "memref.dealloc %v : memref<0xf32>",
        ),
        "shape %a",
        "shape %b",
    ),
    "two loads taken for one": edit(
        program(
            "a: memref<f32>; s: f32",
            "%u = memref.load %a[] : memref<f32>",
            "memref.store %s, %a[] : memref<f32>",
            "%v = memref.load %a[] : memref<f32>",
            "%r = arith.negf %v : f32",
        ),
        "negf %v",
        "negf %u",
    ),
    "a payload that loads, moved past a store": swap(
        f"{TENSORS}; a: memref<f32>; s: f32",
        "memref.store %s, %a[] : memref<f32>",
        "%r = linalg.map ins(%x : tensor<4xf32>) outs(%o : tensor<4xf32>) (%e: f32, %init: f32) {\n"
        '%l = memref.load %a[] : memref<f32>\nlinalg.yield %l : f32 } loc("tensor<4xf32>")',
    ),
    # Unknown ops
    "an unused unknown op dropped": edit(program("s: f32", '%u = "mine.op"() : () -> f32'), '%u = "mine.op"', "// "),
    "unknown ops swapped": swap("s t: f32", PRINT, "vector.print %t : f32"),
    "another attribute": edit(program("s: f32", "mine.op {n = 1}"), "n = 1", "n = 2"),
    "a function type for a result": edit(program("s: f32", "mine.op : () -> (f32) -> f32"), "(f32) ->", "f32 ->"),
    "an element type behind an alias": edit("!t = f32\n" + program("s: f32", "mine.op : tensor<2x!t>"), "f32", "f64"),
    "another string": edit(program("s: f32", 'mine.op "a // b"'), "// b", "// c"),
    "layout within a string": edit(program("s: f32", 'mine.op "a b"'), "a b", "a  b"),
    "a location within a string": edit(program("s: f32", 'mine.op "loc(1)"'), "(1)", "(2)"),
    "an attribute called return": edit(program("s: f32", "mine.op {return = 1}"), "= 1", "= 2"),
    "a keyword called return": edit(program("s: f32", "mine.op return 1"), "return 1", "return 2"),
    "another result": edit(program("s: f32", "%u, %v:2 = mine.op", "mine.use %v#1"), "%v#1", "%v#0"),
    "the implied result of a mask": edit(
        program(
            f"{TENSORS}; m: i1",
            "%r = vector.mask %m { linalg.add ins(%x, %y : tensor<4xf32>, tensor<4xf32>) outs(%o : tensor<4xf32>)"
            " -> tensor<4xf32> } : vector<4xi1> -> tensor<4xf32>",
        ),
        "linalg.add",
        "linalg.sub",
    ),
    "an op on whole tensors": edit(program(TENSORS, "%r = arith.subf %x, %y : tensor<4xf32>"), "f %x, %y", "f %y, %x"),
    # Regions and names
    "carried values swapped": edit(LOOP, "subf %u, %v", "subf %v, %u"),
    "carried names swapped": edit(LOOP, "%u = %s, %v = %t", "%v = %s, %u = %t"),
    "initial values swapped": edit(LOOP, "%u = %s, %v = %t", "%u = %t, %v = %s"),
    "a carried value for its initial one": edit(LOOP, "subf %u", "subf %s"),
    "another result of a loop": edit(LOOP, "%loop#0", "%loop#1"),
    "a shadowed constant": (
        program("s: f32", "%k = arith.constant 1.0 : f32", "mine.isolated %k { mine.use %k }"),
        program("s: f32", "%k = arith.constant 1.0 : f32", "%j = arith.constant 1.0 : f32").replace(
            "return", "mine.isolated %k { mine.use %j }\nreturn"
        ),
    ),
    "arguments of a second region": tuple(
        program("s: f32", f"mine.op (%a, %b) {{ {name} = mine.one\nmine.use {name} }} then {{ mine.use {name} }}")
        for name in ("%a", "%b")
    ),
    "a name that is bound and used in one header": tuple(
        program("a b: f32", f"mine.op ({name} = %b, %c = %a) {{ mine.use %a }}".replace("%a", "%k")).replace(
            "mine.op", "%k = arith.constant 1.0 : f32\n%j = arith.constant 1.0 : f32\nmine.op"
        )
        for name in ("%k", "%j")
    ),
    "successors swapped": edit(BRANCHES, "^left(%s, %t : f32, f32), ^right", "^right(%s, %t : f32, f32), ^left"),
    "block arguments swapped": edit(BRANCHES, "^left(%a: f32, %b: f32):", "^left(%b: f32, %a: f32):"),
    "function arguments swapped": edit(BRANCHES, "%s: f32, %t: f32", "%t: f32, %s: f32"),
    "a value from later in the text": edit(DEFINED_LATER, "use %a", "use %b"),
    # Aliases and constants
    "an alias with another meaning": edit("#n = 1 : i32\n" + program("s: f32", "mine.op #n"), "= 1", "= 2"),
    "an alias within an alias": edit("#n = 1\n#m = [#n]\n" + program("s: f32", "mine.op #m"), "= 1", "= 2"),
    "an alias within a dialect's attribute": edit("#n = 1\n" + program("s: f32", "mine.op #a.b<#n>"), "= 1", "= 2"),
    "a type alias with another meaning": edit("!t = f32\n" + program("s: !t"), "f32", "f64"),
    "a map alias with another meaning": edit(
        "#m = affine_map<(i, j) -> (j, i)>\n"
        + program(MEMREFS, "b[i, j] <- a[j, i]").replace("affine_map<(i, j) -> (j, i)>", "#m"),
        "(j, i)",
        "(i, j)",
    ),
    "the sign of a zero": edit(program("s: f32", "%r = arith.constant 0.0 : f32"), "0.0", "-0.0"),
    "another NaN": edit(program("s: f32", "%r = arith.constant 0x7FC00000 : f32"), "00 :", "01 :"),
    "one element": edit(program("s: f32", "%r = arith.constant dense<[1, 2]> : tensor<2xi32>"), "2]", "3]"),
    "the last byte of long weights": edit(
        program("s: f32", f'%r = arith.constant dense<"0x{LONG_HEX}"> : tensor<20000xf32>'), '3F"', '40"'
    ),
    "another resource": edit(
        program("s: f32", "%r = arith.constant dense_resource<one> : tensor<1xf32>") + WEIGHTS, "<one>", "<two>"
    ),
    "other data in a resource": edit(
        program("s: f32", "%r = arith.constant dense_resource<one> : tensor<1xf32>") + WEIGHTS, "803F", "80BF"
    ),
    # Symbols
    "another global": edit(
        'memref.global "private" constant @w : memref<i32> = dense<1>\n'
        + program("s: f32", "%r = memref.get_global @w : memref<i32>"),
        "dense<1>",
        "dense<2>",
    ),
    "another callee": edit(CALLER + returning(1), "constant 1", "constant 2"),
    "a callee in a dialect's attribute": edit(
        program("s: f32", "mine.call #mine.target<@g>") + returning(1), "constant 1", "constant 2"
    ),
    "a callee that is only declared": (CALLER + returning(1), CALLER + "func.func private @g() -> i32"),
    "a callee from another module": (
        f"{returning(1)} module {{ {returning(2)} {CALLER} }}",
        f"module {{ {returning(1)} {CALLER} }} {returning(2)}",
    ),
    "a callee from another part of the file": (
        f"{CALLER}{returning(1)}// -----\n{returning(2)}",
        f"{returning(1)}// -----\n{CALLER}{returning(2)}",
    ),
    "an argument passed by value": edit(
        "llvm.func @f(%p: !llvm.ptr, %n: i32) {\nllvm.store %n, %p : i32, !llvm.ptr\nllvm.return\n}",
        "%p: !llvm.ptr",
        "%p: !llvm.ptr {llvm.byval = i32}",
    ),
    # Undefined contents
    "an empty tensor for a filled one": edit(
        program(
            "x: tensor<4xf32>; s: f32",
            "%e = tensor.empty() : tensor<f32>",
            "z = e[()] <- s",
            "r = z[()] <- addf(out, x[I])",
        ),
        "outs(%z",
        "outs(%e",
    ),
    "a dense empty tensor for a sparse one, which holds zeros": tuple(
        program(
            TENSORS,
            f"%e = tensor.empty() : {type}",
            f"%r = linalg.copy ins(%e : {type}) outs(%o : tensor<4xf32>) -> tensor<4xf32>",
        )
        for type in (SPARSE, "tensor<4xf32>")
    ),
    "another encoding": edit(program("x: tensor<4xf32, {a = 1}>"), "a = 1", "a = 2"),
    # Traps, extents and flags
    "a division moved out of its branch": (
        program(INTEGERS, "scf.if %p {", DIVIDE, "mine.use %d }"),
        program(INTEGERS, DIVIDE, "scf.if %p {", "mine.use %d }"),
    ),
    "a division moved before its check": swap(INTEGERS, 'cf.assert %p, "n is 0"', DIVIDE, "mine.use %d"),
    "a division that was unused": (
        program(INTEGERS, DIVIDE, "mine.use %m"),
        program(INTEGERS, DIVIDE, "%u = arith.select %p, %m, %d : i32", "mine.use %u"),
    ),
    "another dynamic extent": edit(program(DYNAMIC, *SIZES, "%r = tensor.empty(%m) : tensor<?xf32>"), "(%m)", "(%n)"),
    "extents that are equal only in a branch": edit(
        program(
            DYNAMIC,
            *SIZES,
            "scf.if %p {",
            "u = x[i] <- y[i]",
            "mine.use %u }",
            "%r = tensor.empty(%m) : tensor<?xf32>",
        ),
        "(%m)",
        "(%n)",
    ),
    "a check of extents that checks nothing": edit(
        program(
            DYNAMIC,
            *SIZES,
            "u = y[i] <- negf(y[i])",
            "%k = tensor.dim %u, %c0 : tensor<?xf32>",
            "%same = arith.cmpi eq, %m, %k : index",
            'cf.assert %same, "the extents differ"',
            "r = x[i] <- u[i]",
        ),
        "%m, %k",
        "%m, %m",
    ),
    "a flag added": edit(program(INTEGERS, "%r = arith.addi %m, %n : i32"), "%n : i32", "%n overflow<nsw> : i32"),
    "a fast-math flag added": (
        program(TENSORS, "r = o[i] <- addf(x[i], y[i])"),
        program(TENSORS, "r = o[i] <- addf(x[i], y[i], then='fastmath<nnan>')"),
    ),
    "a flag spread to an op that had none": edit(
        program(INTEGERS, "%r = arith.addi %m, %n overflow<nsw> : i32", "%q = arith.addi %m, %n : i32"),
        "return %r, %q",
        "return %r, %r",
    ),
    "a flag moved within a sum": (
        program("a: tensor<4xi32>; o: tensor<i32>", "r = o[()] <- addi(addi(out, a[I], then='overflow<nsw>'), a[I])"),
        program("a: tensor<4xi32>; o: tensor<i32>", "r = o[()] <- addi(addi(out, a[I]), a[I], then='overflow<nsw>')"),
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_a_function_that_differs_is_not_proved(name):
    first, second = PAIRS[name]
    comparison = compare(first, second)
    assert not comparison.proved
    assert not any(verdict.proved for verdict in comparison.verdicts if verdict.function == "f")
    assert compare(first, first).proved
