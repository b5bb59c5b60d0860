"""One generic for each variant and element type that `only` and `skip` tell apart."""


def generic(maps, types, body, iterators="p"):
    """One generic on memrefs. The block's arguments are %x0, %x1 and so on, and `body` defines %r."""
    loops = ", ".join("ijk"[: len(iterators)])
    indexing = ", ".join(f"affine_map<({loops}) -> ({each})>" for each in maps)
    kinds = ", ".join('"parallel"' if kind == "p" else '"reduction"' for kind in iterators)
    *ins, out = [f"memref<{each}>" for each in types]
    elements = [each.rpartition("x")[2] for each in types]
    return f"""linalg.generic {{indexing_maps = [{indexing}], iterator_types = [{kinds}]}}
        ins({", ".join(f"%in{n}" for n in range(len(ins)))} : {", ".join(ins)}) outs(%out : {out}) {{
    ^bb0({", ".join(f"%x{n}: {element}" for n, element in enumerate(elements))}):
      {body}
      linalg.yield {"%r" if body else "%x0"} : {elements[-1]}
    }}
    """


PRODUCT = "%m = arith.mulf %x0, %x1 : f32 %r = arith.addf %x2, %m : f32"
WIDENED = """%a = arith.extsi %x0 : i8 to i32 %b = arith.extsi %x1 : i8 to i32
    %m = arith.muli %a, %b : i32 %r = arith.addi %x2, %m : i32"""
OPS = {
    "copy": generic("ii", ["4xf32", "4xf32"], ""),
    "widen": generic("ii", ["4xf32", "4xf64"], "%r = arith.extf %x0 : f32 to f64"),
    "mask": generic("ii", ["4xi1", "4xf32"], "%r = arith.uitofp %x0 : i1 to f32"),
    "select": generic("iiii", ["4xi1", "4xf32", "4xf32", "4xf32"], "%r = arith.select %x0, %x1, %x2 : f32"),
    "exp": generic("ii", ["4xf32", "4xf32"], "%r = math.exp %x0 : f32"),
    "dynamic exp": generic("ii", ["?xf32", "?xf32"], "%r = math.exp %x0 : f32"),
    "matmul": generic(["i, k", "k, j", "i, j"], ["4x4xf32"] * 3, PRODUCT, "ppr"),
    "transposed": generic(["k, i", "k, j", "i, j"], ["4x4xf32"] * 3, PRODUCT, "ppr"),
    "int8": generic(["i, k", "k, j", "i, j"], ["4x4xi8", "4x4xi8", "4x4xi32"], WIDENED, "ppr"),
}
