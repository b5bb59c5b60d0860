"""The catalog. Where several ops say the same thing, the earlier entry wins."""

from __future__ import annotations

from .entry import MapChoices, OpDef, Uncast
from .functions import FUNCTIONS
from .releases import CATEGORY_OPS, NAMED_ELEMENTWISE_OPS, RELEASES, since, until
from .windows import WINDOW_OPS

_BATCH_LHS, _BATCH_RHS = "bmk bkm bk mk k", "bkn bnk bk kn k"

# fmt: off
_CONTRACTIONS = [
    OpDef("dot", "k", "O += cast(A[k]) * cast(B[k])"),
    OpDef("matvec", "m k", "O[m] += cast(A[m, k]) * cast(B[k])"),
    OpDef("vecmat", "n k", "O[n] += cast(A[k]) * cast(B[k, n])"),
    OpDef("batch_matvec", "b m k", "O[b, m] += cast(A[b, m, k]) * cast(B[b, k])"),
    OpDef("batch_vecmat", "b n k", "O[b, n] += cast(A[b, k]) * cast(B[b, k, n])"),
    OpDef("mmt4d", "m n k m0 n0 k0", "O[m, n, m0, n0] += cast(A[m, k, m0, k0]) * cast(B[n, k, n0, k0])"),
    OpDef("batch_mmt4d", "b m n k m0 n0 k0",
          "O[b, m, n, m0, n0] += cast(A[b, m, k, m0, k0]) * cast(B[b, n, k, n0, k0])"),
    OpDef("matmul", "m n k", "O[m, n] += cast(A[m, k]) * cast(B[k, n])",
          unsigned_cast=RELEASES, map_choices=MapChoices(since(20), "mk km k", "kn nk k", "mn", "nm")),
    OpDef("batch_matmul", "b m n k", "O[b, m, n] += cast(A[b, m, k]) * cast(B[b, k, n])",
          unsigned_cast=since(21), map_choices=MapChoices(since(21), _BATCH_LHS, _BATCH_RHS, "bmn")),
    OpDef("batch_reduce_matmul", "b m n k", "O[m, n] += cast(A[b, m, k]) * cast(B[b, k, n])",
          uncast=Uncast("A", until(19)), map_choices=MapChoices(since(21), _BATCH_LHS, _BATCH_RHS, "mn")),
    OpDef("matmul_transpose_a", "m n k", "O[m, n] += cast(A[k, m]) * cast(B[k, n])",
          releases=until(21), unsigned_cast=RELEASES),
    OpDef("matmul_transpose_b", "m n k", "O[m, n] += cast(A[m, k]) * cast(B[n, k])",
          releases=until(21), unsigned_cast=RELEASES),
    OpDef("batch_matmul_transpose_a", "b m n k", "O[b, m, n] += cast(A[b, k, m]) * cast(B[b, k, n])",
          releases=until(21)),
    OpDef("batch_matmul_transpose_b", "b m n k", "O[b, m, n] += cast(A[b, m, k]) * cast(B[b, n, k])",
          releases=until(21)),
    OpDef("quantized_matmul", "m n k", "O[m, n] += (cast(A[m, k]) - cast(azp)) * (cast(B[k, n]) - cast(bzp))"),
    OpDef("quantized_batch_matmul", "b m n k",
          "O[b, m, n] += (cast(A[b, m, k]) - cast(azp)) * (cast(B[b, k, n]) - cast(bzp))"),
]

_MOVEMENT = [
    OpDef("fill", "", "O[...] = cast(value)", indexing="identity", uncast=Uncast("value", since(22))),
    OpDef("copy", "", "O[...] = cast(A[...])", indexing="identity", unsigned_cast=RELEASES),
    OpDef("transpose", "", "O[...] = A[...]", indexing="permutation"),
    OpDef("broadcast", "", "O[...] = A[...]", indexing="added_dimensions"),
]

_OPEN_ENDED = [
    OpDef("reduce", "", "O[...] = combiner(O, A[...])", indexing="reduced_dimensions", has_body=True),
    OpDef("contract", "", "O[...] += cast(A[...]) * cast(B[...])", indexing="indexing_maps", form="category",
          releases=CATEGORY_OPS, unsigned_cast=RELEASES),
    OpDef("elementwise", "", "O[...] = kind(A[...], B[...], C[...])", indexing="indexing_maps", form="category",
          releases=CATEGORY_OPS, kind_attribute="kind"),
    OpDef("generic", "", "O[...] = body(A[...])", indexing="indexing_maps", form="generic", has_body=True),
]

_READ_ONLY = [
    OpDef("map", "", "O[...] = body(A[...])", indexing="identity", has_body=True, emitted=False),
    OpDef("elemwise_unary", "", "O[...] = kind(cast(A[...]))", indexing="identity", emitted=False,
          releases=until(20), unsigned_cast=RELEASES, kind_attribute="fun", default_kind="exp"),
    OpDef("elemwise_binary", "", "O[...] = kind(cast(A[...]), cast(B[...]))", indexing="identity", emitted=False,
          releases=until(20), unsigned_cast=RELEASES, kind_attribute="fun", default_kind="add"),
]
# fmt: on


def _named_elementwise(name: str, function: str) -> OpDef:
    operands = ", ".join(f"{operand}[...]" for operand in "ABC"[: FUNCTIONS[function].arity])
    return OpDef(name, "", f"O[...] = {function}({operands})", indexing="identity", releases=NAMED_ELEMENTWISE_OPS)


# By scalar function. The remaining functions exist only as kinds of linalg.elementwise.
NAMED_ELEMENTWISE = {
    function: _named_elementwise(function.removesuffix("_signed"), function)
    for function in (
        *("exp", "log", "abs", "ceil", "floor", "negf", "reciprocal", "round", "sqrt", "rsqrt", "square", "tanh"),
        *("erf", "add", "sub", "mul", "div", "div_unsigned", "max_signed", "min_signed", "powf", "select"),
    )
}

FORMULA_OPS = (*_CONTRACTIONS, *WINDOW_OPS)
OPS = {op.name: op for op in (*_MOVEMENT, *NAMED_ELEMENTWISE.values(), *FORMULA_OPS, *_OPEN_ENDED, *_READ_ONLY)}
GENERIC = OPS["generic"]

# It is no structured op, so its formula is only shown, and `terms/softmax.py` defines it.
SOFTMAX = OpDef("softmax", "", "O[...] = div(exp(A[...] - max(A[...])), sum(exp(A[...] - max(A[...]))))")
LISTED_OPS = OPS | {SOFTMAX.name: SOFTMAX}
