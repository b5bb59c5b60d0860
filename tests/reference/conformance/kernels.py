"""Generics whose rewrite needs ops besides linalg's own: new tensors, reshapes, constants and hoisted scalar ops."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import cycle, product
from math import prod
from typing import NamedTuple

from linalg_specialize import Type
from linalg_specialize.ir.scalar_ops import PREDICATES, ROUNDING_MODES

from .scalars import signature_of


class Kernel(NamedTuple):
    """`operands` pair a type with its indices, output last. The body reads `%x0`, `%x1`, ... and defines `%r`."""

    loops: str
    operands: Sequence[tuple[Type, str]]
    body: str
    captures: Sequence[str] = ()  # the types of `%s0`, `%s1`, ...

    def text(self, name: str) -> str:
        types = [type for type, _ in self.operands]
        *inputs, output = types
        arguments = [f"%a{n}: {type}" for n, type in enumerate(types)]
        arguments += [f"%s{n}: {type}" for n, type in enumerate(self.captures)]
        maps = ", ".join(f"affine_map<({', '.join(self.loops)}) -> ({indices})>" for _, indices in self.operands)
        iterators = ", ".join('"parallel"' if loop in self.operands[-1][1] else '"reduction"' for loop in self.loops)
        names = ", ".join(f"%a{n}" for n in range(len(inputs)))
        ins = f"ins({names} : {', '.join(map(str, inputs))}) " if inputs else ""
        elements = ", ".join(f"%x{n}: {type.element}" for n, type in enumerate(types))
        result, arrow, returned = ("%o = ", f" -> {output}", f" %o : {output}") if output.kind == "tensor" else [""] * 3
        return (
            f"func.func @{name}({', '.join(arguments)}){arrow} {{\n"
            f"  {result}linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}"
            f" {ins}outs(%a{len(inputs)} : {output}) {{\n"
            f"  ^bb0({elements}):\n    {self.body}\n    linalg.yield %r : {output.element}\n  }}{arrow}\n"
            f"  return{returned}\n}}\n"
        )


def _tensor(*shape: int | None, element: str = "f32") -> Type:
    return Type("tensor", element, shape)


def _hoisted(name: str, operands: Sequence[str], result: str, properties: str = "") -> Kernel:
    names = ", ".join(f"%s{n}" for n in range(len(operands)))
    body = f'%r = "{name}"({names}) <{{{properties}}}> : ({", ".join(operands)}) -> {result}'
    return Kernel("i", [(_tensor(4, element=result), "i")], body.replace(" <{}>", ""), operands)


def scalar_kernel(name: str) -> Kernel:
    """Every iteration computes the same, so the op is hoisted and a fill remains."""
    return _hoisted(name, *signature_of(name), "predicate = 2 : i64" if name in PREDICATES else "")


def scalar_kernels_with_attributes() -> Iterator[Kernel]:
    for name, predicates in PREDICATES.items():
        yield from (_hoisted(name, *signature_of(name), f"predicate = {n} : i64") for n in range(len(predicates)))
    for mode in range(len(ROUNDING_MODES)):
        yield _hoisted("arith.truncf", ["f32"], "f16", f"roundingmode = {mode} : i32")
    flags = "fastmath = #arith.fastmath<nnan,ninf>"
    for name in ("arith.addf", "math.fma", "math.fpowi", "complex.mul", "complex.abs"):
        yield _hoisted(name, *signature_of(name), flags)
    yield _hoisted("arith.cmpf", *signature_of("arith.cmpf"), f"{flags}, predicate = 1 : i64")
    yield _hoisted("arith.truncf", ["f32"], "f16", f"{flags}, roundingmode = 1 : i32")
    yield _hoisted("arith.muli", *signature_of("arith.muli"), "overflowFlags = #arith.overflow<nsw, nuw>")
    yield _hoisted("arith.select", ["vector<2xi1>", "vector<2xf32>", "vector<2xf32>"], "vector<2xf32>")
    yield _hoisted("arith.cmpf", ["vector<2xf32>"] * 2, "vector<2xi1>", "predicate = 1 : i64")


def constant_kernels() -> Iterator[Kernel]:
    literals = {
        "f32": ("1.5", "-0.0", "0x7FC00000", "0xFF800000", "1.0e-45"),
        "f16": ("0.1", "0x7C00"),
        "bf16": ("0.1",),
        "f8E4M3FN": ("2.0",),
        "f64": ("1.0e308",),
        "i8": ("-128", "255", "0x7F"),
        "i64": ("-9223372036854775808",),
        "index": ("7",),
        "vector<2xf32>": ("dense<[1.0, 2.0]>",),
    }
    bodies = [(element, f"arith.constant {each} : {element}") for element in literals for each in literals[element]]
    bodies += [("i1", "arith.constant true"), ("i1", "arith.constant false")]
    bodies += [("complex<f32>", "complex.constant [1.0 : f32, -2.0 : f32] : complex<f32>")]
    return (Kernel("i", [(_tensor(4, element=element), "i")], f"%r = {body}") for element, body in bodies)


_SUB = "%r = arith.subf %x0, %x1 : f32"
MULTIPLY_ADD = "%p = arith.mulf %x0, %x1 : f32\n    %r = arith.addf %x2, %p : f32"


def tensor_kernels() -> Iterator[Kernel]:
    """Operands to unfold, unit axes to collapse and payloads to split, with each extent static or dynamic."""
    for i, j in product((2, None), (3, None)):
        whole = (_tensor(i, j), "i, j")
        yield Kernel("ij", [whole, (_tensor(j, i), "j, i"), whole], _SUB)
        yield Kernel("ij", [whole, (_tensor(j), "j"), whole], _SUB)
        yield Kernel("ij", [whole, (_tensor(1, j), "0, j"), whole], _SUB)
        yield Kernel("ij", [whole, (_tensor(1, 1), "0, 0"), whole], _SUB)
        yield Kernel("ij", [whole, whole], "%r = arith.subf %x0, %s0 : f32", ["f32"])
        yield Kernel("ij", [whole, whole], "%e = math.exp %x0 : f32\n    %r = arith.mulf %e, %x0 : f32")
        product_of = [(_tensor(i, 4), "i, k"), (_tensor(1, 4, 1, j), "0, k, 0, j")]
        yield Kernel("ijk", [*product_of, (_tensor(1, i, 1, j, 1), "0, i, 0, j, 0")], MULTIPLY_ADD)
    yield Kernel("k", [(_tensor(4), "k"), (_tensor(4), "k"), (_tensor(1, 1), "0, 0")], MULTIPLY_ADD)


def _layouts(shape: tuple[int | None, ...]) -> Iterator[str]:
    sizes = [extent or 5 for extent in shape]
    dense = [prod(sizes[axis + 1 :]) for axis in range(len(shape))]
    odd_units = [77 if extent == 1 else stride for extent, stride in zip(shape, dense)]
    unknown_units = ["?" if extent == 1 else stride for extent, stride in zip(shape, dense)]
    padded, unknown = [stride * 2 for stride in dense], ["?"] * len(shape)
    yield ""
    choices = (dense, padded, dense[::-1], odd_units, unknown_units, unknown, [*unknown[1:], 1])
    for strides, offset in [*zip(choices, cycle(("", ", offset: 8", ", offset: ?"))), (dense, ", offset: ?")]:
        yield f"strided<[{', '.join(map(str, strides))}]{offset}>"


def memref_kernels() -> Iterator[Kernel]:
    """A matvec, or a dot, but for unit axes in every place of one operand, on each kind of layout."""
    for indices in ("0 i k", "i 0 k", "i k 0", "0 i 0 k 0", "0 k", "k 0", "0 k 0", "0", "0 0"):
        axes = indices.split()
        for i, k in ((2, 3), (None, 3), (2, None), (None, None)) if "i" in axes else ((2, 3), (2, None)):
            shape = tuple({"0": 1, "i": i, "k": k}[axis] for axis in axes)
            vector = (Type("memref", "f32", (k,)), "k")
            output = (Type("memref", "f32", (i,)), "i") if "i" in axes else (Type("memref", "f32"), "")
            for number, layout in enumerate(dict.fromkeys(_layouts(shape))):
                for space in ("", "3", "#gpu.address_space<workgroup>") if number < 2 and i and k else ("",):
                    odd = (Type("memref", "f32", shape, layout, space), ", ".join(axes))
                    operands = [odd, vector, output] if "k" in axes else [vector, vector, odd]
                    yield Kernel("ik" if "i" in axes else "k", operands, MULTIPLY_ADD)
