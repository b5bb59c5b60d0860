"""Types on which each payload op is valid. The tool takes these from its input, so the catalog does not hold them."""

from __future__ import annotations

from linalg_specialize.ir.scalar_ops import SCALAR_OPS

_CASTS = {
    "extf": ("f16", "f32"),
    "truncf": ("f32", "bf16"),
    "convertf": ("f16", "bf16"),
    "extsi": ("i8", "i32"),
    "extui": ("i1", "i32"),
    "trunci": ("i32", "i8"),
    "sitofp": ("i32", "f32"),
    "uitofp": ("i8", "f16"),
    "fptosi": ("f32", "i32"),
    "fptoui": ("f64", "i8"),
    "index_cast": ("index", "i32"),
    "index_castui": ("i32", "index"),
    "bitcast": ("f32", "i32"),
}


def elements_of(name: str) -> tuple[str, ...]:
    """For an op that is no cast."""
    if name.startswith("complex."):
        return ("complex<f32>",)
    if name.endswith("i") or name in ("math.ctlz", "math.cttz", "math.ctpop"):
        return ("i32", "i1", "index", "vector<2xi8>")
    return ("f32", "bf16", "vector<2xf32>")


def signature_of(name: str) -> tuple[tuple[str, ...], str]:
    """The operand types and the result type of one valid use."""
    arity, signature = SCALAR_OPS[name]
    if signature == "cast":
        source, result = _CASTS[name.removeprefix("arith.")]
        return (source,), result
    element = elements_of(name)[0]
    return {
        "same": ((element,) * arity, element),
        "compare": ((element, element), "i1"),
        "select": (("i1", element, element), element),
        "mixed": (("f32", "i32"), "f32"),
        "part": ((element,), "f32"),
        "create": (("f32", "f32"), element),
    }[signature]
