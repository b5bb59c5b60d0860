"""Small programs that only some releases take. The unit tests and the conformance tests share them."""

from __future__ import annotations

import re
from collections.abc import Container
from typing import NamedTuple

from linalg_specialize.catalog.releases import NEVER, RELEASES, since, until

_TYPES = {
    **{"s": "f32", "n": "index", "v": "tensor<4xf32>", "h": "tensor<4xf16>", "bf": "tensor<4xbf16>"},
    **{"i": "tensor<4xi32>", "c": "tensor<4xi8>", "u": "tensor<4xui8>", "x": "tensor<4xindex>", "z": "tensor<f32>"},
    **{"m": "tensor<4x4xf32>", "b": "tensor<4x4x4xf32>", "vs": "tensor<4xvector<2xf32>>", "mv": "memref<4xf32>"},
    **{"seven": "tensor<7xf32>", "tiles": "tensor<2x4xf32>", "spare": "tensor<3x4xf32>", "any": "tensor<?x?xf32>"},
    **{"wide": "tensor<2x12xf32>", "turned": "tensor<3x2x4xf32>", "mt": "memref<1x4xf32>"},
    **{"image": "tensor<1x4x1xf32>", "window": "tensor<1xf32>", "tiny": "tensor<4xf4E2M1FN>"},
    **{"filter": "tensor<2x3x3x5xf32>", "winograd": "tensor<6x6x5x2xf32>"},
}


class Case(NamedTuple):
    text: str
    taken_by: Container[int]
    moves_to: Container[int] = RELEASES  # the releases that take it after --retarget


def program(op: str, aliases: str = "") -> str:
    """`T(name)` is the type of `%name`, and `on(a, b)` gives a linalg op its operands."""

    def operands(found: re.Match) -> str:
        *inputs, output = found[1].split(", ")
        ins = f"ins({', '.join(f'%{name}' for name in inputs)} : {', '.join(f'T({name})' for name in inputs)}) "
        return ins * bool(inputs) + f"outs(%{output} : T({output}))"

    op = re.sub(r"\bT\((\w+)\)", lambda found: _TYPES[found[1]], re.sub(r"\bon\((.*?)\)", operands, op))
    arguments = ", ".join(f"%{name}: {type}" for name, type in _TYPES.items() if re.search(rf"%{name}\b", op))
    return f"{aliases}func.func @f({arguments}) {{\n  {op}\n  return\n}}\n"


def generic(op: str, source: str = "v", result: str = "v", attribute: str = "") -> str:
    maps = "indexing_maps = [affine_map<(d) -> (d)>, affine_map<(d) -> (d)>]"
    first, second = (_TYPES[name].removeprefix("tensor<4x")[:-1] for name in (source, result))
    return f"""%r = linalg.generic {{{maps}, iterator_types = ["parallel"]{attribute}}} on({source}, {result}) {{
  ^bb0(%p: {first}, %q: {second}):
    %y = {op}
    linalg.yield %y : {second}
  }} -> T({result})"""


def _pack(name: str, source: str, result: str, clauses: str) -> str:
    return f"%r = DIALECT.{name} %{source} {clauses} into %{result} : T({source}) -> T({result})"


_BY_FOUR = "inner_dims_pos = [0] inner_tiles = [4]"
_PADDED = f"padding_value(%s : f32) {_BY_FOUR}"
_QUOTED_LISTS = "inner_dims_pos = array<i64: 0>, static_inner_tiles = array<i64: 4>"
# Each with the releases that take it under their own name for the op.
_PACKS = {
    "padded": (_pack("pack", "seven", "tiles", _PADDED), RELEASES),
    "unpack": (_pack("unpack", "tiles", "seven", _BY_FOUR), RELEASES),
    "permuted": (
        _pack("pack", "wide", "turned", "outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [4]"),
        RELEASES,
    ),
    "dynamic tile": (_pack("pack", "v", "any", "inner_dims_pos = [0] inner_tiles = [%n]"), RELEASES),
    "spare tiles": (_pack("pack", "seven", "spare", _PADDED), until(21)),
    "unpack of spare tiles": (_pack("unpack", "spare", "seven", _BY_FOUR), until(21)),
    "static tile of a dynamic type": (_pack("pack", "v", "any", _BY_FOUR), until(19)),
    "quoted": (
        f'%r = "DIALECT.pack"(%seven, %tiles, %s) <{{{_QUOTED_LISTS}, operandSegmentSizes = array<i32: 1, 1, 1, 0>}}>'
        " : (T(seven), T(tiles), f32) -> T(tiles)",
        RELEASES,
    ),
    "quoted spare tiles": (
        f'%r = "DIALECT.unpack"(%spare, %seven) <{{{_QUOTED_LISTS}}}> : (T(spare), T(seven)) -> T(seven)',
        until(21),
    ),
    "memrefs": (_pack("pack", "mv", "mt", _BY_FOUR).removeprefix("%r = "), since(23)),
}
PACKS = {
    f"{dialect}.pack, {name}": Case(program(op.replace("DIALECT", dialect)), set(releases) & set(own), releases)
    for name, (op, releases) in _PACKS.items()
    for dialect, own in (("tensor", until(20)), ("linalg", since(21)))
}


def _map(arguments: str, body: str, operands: str = "v, v") -> str:
    return program(f"%r = linalg.map on({operands}) ({arguments}) {{\n    %y = {body}\n    linalg.yield %y : f32\n  }}")


def _quoted_map(label: str, body: str, operands: str = "v, v") -> str:
    names = operands.split(", ")
    values, types = ", ".join(f"%{name}" for name in names), ", ".join(f"T({name})" for name in names)
    ops = f'%y = {body}\n    "linalg.yield"(%y) : (f32) -> ()'
    return program(f'%r = "linalg.map"({values}) ({{{label}\n    {ops}\n  }}) : ({types}) -> T(v)')


_OPAQUE = '"my.op"(%p) : (f32) -> f32'
_WITHOUT_INPUT = '"my.op"() : () -> f32'
MAPS = {
    "old map": Case(_map("%p: f32", "math.exp %p : f32"), until(21)),
    "new map": Case(_map("%p: f32, %q: f32", "math.exp %p : f32"), since(22)),
    "old opaque map": Case(_map("%p: f32", _OPAQUE), until(21)),
    "new opaque map": Case(_map('%p: f32 loc("p"), %q: f32 loc("q")', _OPAQUE), since(22)),
    "comment between arguments": Case(_map("%p: f32, // in\n %q: f32", _OPAQUE), since(22)),
    "init named only in a string": Case(_map("%p: f32, %q: f32", '"my.op"() {a = "%q"} : () -> f32'), since(22)),
    "old map of nothing": Case(_map("", _WITHOUT_INPUT, "v"), until(21)),
    "new map of nothing": Case(_map("%q: f32", _WITHOUT_INPUT, "v"), since(22)),
    "old quoted map": Case(_quoted_map("^bb0(%p: f32):", _OPAQUE), until(21)),
    "new quoted map": Case(_quoted_map("^bb0(%p: f32, %q: f32):", _OPAQUE), since(22)),
    "quoted map without a label": Case(_quoted_map("", _WITHOUT_INPUT, "v"), until(21)),
    "quoted map with a bare label": Case(_quoted_map("^entry:", _WITHOUT_INPUT, "v"), until(21)),
    "new quoted map of nothing": Case(_quoted_map("^bb0(%q: f32):", _WITHOUT_INPUT, "v"), since(22)),
    "map that reads its init": Case(_map("%p: f32, %q: f32", "arith.remf %p, %q : f32"), since(22)),
    "opaque map that reads its init": Case(
        _map("%p: f32, %q: f32", '"my.op"(%q) : (f32) -> f32'), since(22), since(22)
    ),
}

_KIND = "#kind = #linalg.elementwise_kind<exp>\n"
_UNSIGNED = '#linalg.type_fn<"cast_unsigned">'
_TRUNCI = '"arith.trunci"(%p) <{overflowFlags = #arith.overflow<none>}> : (i32) -> i8'
SPELLINGS = {
    "quoted flag": Case(program(generic('arith.remf %p, %p fastmath<"nnan"> : f32')), since(22)),
    "default flags": Case(program(generic(_TRUNCI, "i", "c")), since(21)),
    "quoted attribute": Case(program(f"linalg.copy {{mine = {_UNSIGNED}}} on(mv, mv)"), since(22)),
    "quoted attribute of a replaced op": Case(
        program(f"%r = linalg.elementwise <exp> {{mine = {_UNSIGNED}}} on(v, v) -> T(v)"), since(24)
    ),
    "alias of a kind": Case(program("%r = linalg.elementwise kind=#kind on(v, v) -> T(v)", _KIND), range(21, 24)),
    "alias of a newer kind": Case(
        program("%r = linalg.elementwise #kind on(v, v) -> T(v)", _KIND.replace("exp", "sin")), since(24)
    ),
    "alias of an alias": Case(
        program("%r = linalg.copy {cast = #b} on(c, i) -> T(i)", f"#a = {_UNSIGNED}\n#b = #a\n"), since(22)
    ),
    "alias of strides": Case(
        program(
            "%r = linalg.pooling_nwc_sum {strides = #one} on(image, window, image) -> T(image)",
            "#one = dense<tensor<1xi64> : 1 : i64>\n",
        ),
        since(23),
    ),
}


def _stuck(op: str, taken_by: Container[int], aliases: str = "") -> Case:
    return Case(program(op, aliases), taken_by, taken_by)


_WINOGRAD = "%r = linalg.winograd_filter_transform {} on(filter, winograd) -> T(winograd)"
_QUOTED_WINOGRAD = (
    '%r = "linalg.winograd_filter_transform"(%filter, %winograd) <{{{}}}> : (T(filter), T(winograd)) -> T(winograd)'
)
_BATCH_MAPS = ", ".join(f"affine_map<(b, m, n, k) -> ({axes})>" for axes in ("b, m, k", "b, n, k", "b, m, n"))
REJECTIONS = {
    "unsigned maximum of floats": Case(
        program("%r = linalg.pooling_nwc_max_unsigned on(image, window, image) -> T(image)"), until(21)
    ),
    "arithmetic on index": Case(program("%r = linalg.add on(x, x, x) -> T(x)"), until(20)),
    "cast between halves": Case(program("%r = linalg.copy on(h, bf) -> T(bf)"), since(24), since(23)),
    "alias for batch maps": Case(
        program("%r = linalg.batch_matmul indexing_maps = #maps on(b, b, b) -> T(b)", f"#maps = [{_BATCH_MAPS}]\n"),
        NEVER,
    ),
    "attributes before the maps": Case(
        program(f"%r = linalg.batch_matmul {{mine}} indexing_maps = [{_BATCH_MAPS}] on(b, b, b) -> T(b)"), NEVER
    ),
    "vectors": _stuck("%r = linalg.exp on(vs, vs) -> T(vs)", until(20)),
    "vectors in a category op": _stuck("%r = linalg.elementwise <exp> on(vs, vs) -> T(vs)", since(24)),
    "mixed elements": _stuck("%r = linalg.add on(v, h, v) -> T(v)", NEVER),
    "cast of unsigned integers": _stuck("%r = linalg.copy on(u, i) -> T(i)", NEVER),
    "copy of unsigned integers": _stuck("%r = linalg.copy on(u, u) -> T(u)", RELEASES),
    "tensor and memref": _stuck("linalg.copy on(v, mv)", NEVER),
    "fill from a tensor": _stuck("%r = linalg.fill on(z, v) -> T(v)", NEVER),
    "newer element type": _stuck("%r = linalg.copy on(tiny, v) -> T(v)", since(20)),
    "newer payload op": _stuck(generic("math.erfc %p : f32"), since(21)),
    "newer opaque op": _stuck(generic("math.clampf %p to [%p, %p] : f32"), since(22)),
    "newer op in a short body": _stuck("%r = linalg.reduce { arith.maximumnumf } on(m, v) dimensions = [0]", since(24)),
    "newer op only named": _stuck(generic('math.exp2 %p {a = "math.erfc"} : f32 // math.erfc'), RELEASES),
    "overflow": _stuck(generic("arith.trunci %p overflow<nsw> : i32 to i8", "i", "c"), since(21)),
    "exact": _stuck(generic("arith.divsi %p, %p exact : i32", "i", "i"), since(22)),
    "quoted exact": _stuck(generic('"arith.divsi"(%p, %p) <{isExact}> : (i32, i32) -> i32', "i", "i"), since(22)),
    "nneg": _stuck(generic("arith.extui %p nneg : i8 to i32", "c", "i"), since(23)),
    "alias that stays in use": _stuck("linalg.copy {mine = #kind} on(mv, mv)", since(21), _KIND),
    "type before elements": _stuck("linalg.copy {mine = dense<tensor<1xi64> : 1 : i64>} on(mv, mv)", since(23)),
    "old Winograd": _stuck(_WINOGRAD.format("m(4) r(3)"), until(20)),
    "new Winograd": _stuck(_WINOGRAD.format("fmr(F_4_3)"), since(21)),
    "old quoted Winograd": _stuck(_QUOTED_WINOGRAD.format("m = 4, r = 3"), until(20)),
    "new quoted Winograd": _stuck(_QUOTED_WINOGRAD.format("fmr = 1 : i32"), since(21)),
    "attributes with the names of ops": _stuck(
        '"my.op"(%s) {tensor.pack, tensor.unpack = [1]} : (f32) -> ()', RELEASES
    ),
}

CASES = PACKS | MAPS | SPELLINGS | REJECTIONS
