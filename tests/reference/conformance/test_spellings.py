"""Unusual spellings of named ops are read as each release reads them, and respelled for those that do not."""

from __future__ import annotations

import pytest

from linalg_specialize import specialize
from linalg_specialize.catalog.entry import MEMOIZED_MAPS, Call
from linalg_specialize.catalog.expand import default_maps
from linalg_specialize.catalog.ops import OPS
from linalg_specialize.ir.affine import AffineMap

from ..mlir import GENERALIZE, RELEASES, functions, opt, opt_each
from .agreement import difference, summary
from .calls import on_memrefs, plain_calls, retyped, with_elements, with_workable_elements
from .texts import printed

_UNSIGNED = "cast = #linalg.type_fn<cast_unsigned>"
_TRANSPOSED = "[affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]"
_TYPES = {"a": "3x3xf32", "b": "3x3xf32", "c": "3x3xf32", "small": "3x3xi8", "wide": "3x3xi32"}
_TYPES |= {"image": "1x9x1xf32", "window": "1xf32", "pooled": "1x3x1xf32"}


def on(*names: str) -> str:
    *inputs, output = names
    types = ", ".join(f"memref<{_TYPES[name]}>" for name in inputs)
    return f"ins({', '.join(f'%{name}' for name in inputs)} : {types}) outs(%{output} : memref<{_TYPES[output]}>)"


def module(op: str, aliases: str = "") -> str:
    arguments = ", ".join(f"%{name}: memref<{type}>" for name, type in _TYPES.items())
    return f"{aliases}\nfunc.func @f({arguments}) {{\n  {op}\n  return\n}}\n"


def with_property(call: Call, text: str, release: int) -> str:
    return printed("f", call, release).replace(" ins(", f" <{{{text}}}> ins(", 1)


def property_cases(release: int) -> dict[str, str]:
    """Each op that a formula defines, with each attribute that it or its kin obey."""
    cases = {}
    for name, entry in OPS.items():
        if release not in entry.releases or not (entry.loops or name in ("copy", "contract")):
            continue
        call = on_memrefs(with_workable_elements(plain_calls(entry)[0], release))
        if entry.formula.casts and not entry.formula.scalars and not entry.uncast:
            cases[f"{name} cast"] = with_property(with_elements(call, "i8", "i8", "i32"), _UNSIGNED, release)
        if entry.loops:
            loops = {loop: len(entry.loops) - 1 - loop for loop in range(len(entry.loops))}
            maps = ", ".join(str(each.renumbered(loops)) for each in default_maps(call))
            cases[f"{name} memoized"] = with_property(call, f"{MEMOIZED_MAPS} = [{maps}]", release)
        if entry.formula.has_window:
            # With an image of unknown extents, every stride fits.
            image = retyped(call.inputs[0], shape=(None,) * call.inputs[0].type.rank)
            call = call._replace(inputs=(image, *call.inputs[1:]))
            for attribute in ("strides", "dilations"):
                factors = f"dense<2> : tensor<{entry.formula.stride_count or 1}xi64>"
                cases[f"{name} {attribute}"] = with_property(call, f"{attribute} = {factors}", release)
        if entry.map_choices:
            square = [retyped(value, shape=(3,) * value.type.rank) for value in call.inputs]
            output = retyped(call.outputs[0], shape=(3,) * call.outputs[0].type.rank)
            lhs, rhs, result = default_maps(call)
            swapped = AffineMap(rhs.loop_count, (*rhs.results[:-2], rhs.results[-1], rhs.results[-2]))
            call = call._replace(inputs=tuple(square), outputs=(output,))
            cases[f"{name} maps"] = with_property(call, f"indexing_maps = [{lhs}, {swapped}, {result}]", release)
    both = f"<{{{_UNSIGNED}}}> {{{_UNSIGNED}}}"
    cases["copy both"] = module(f"linalg.copy {both} {on('small', 'wide')}")
    if release >= 20:
        plain = _TRANSPOSED.replace("(j, k)>", "(k, j)>")
        cases["matmul both"] = module(
            f"linalg.matmul indexing_maps = {plain} <{{indexing_maps = {_TRANSPOSED}}}> {on('a', 'b', 'c')}"
        )
    if release <= 20:
        cases["elemwise fun"] = module(f"linalg.elemwise_binary <{{fun = #linalg.binary_fn<mul>}}> {on('a', 'b', 'c')}")
    else:
        exp = "linalg.elementwise " + ("<exp>" if release >= 24 else "kind=#linalg.elementwise_kind<exp>")
        maps = "[affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>]"
        cases["elementwise kind"] = module(f"{exp} <{{kind = #linalg.elementwise_kind<log>}}> {on('a', 'c')}")
        cases["elementwise maps"] = module(f"{exp} <{{indexing_maps = {maps}}}> {on('a', 'c')}")
    return cases


def is_contradiction(case: str, release: int) -> bool:
    name, attribute = case.split()
    if attribute == "maps":
        return not OPS[name].takes_maps(release)
    return attribute in ("fun", "kind") or (attribute == "cast" and OPS[name].unsigned_cast == RELEASES)


@pytest.mark.parametrize("release", RELEASES)
def test_properties_of_the_custom_form(release: int) -> None:
    cases = property_cases(release)
    results = {name: specialize(text, emit="generic", target=release) for name, text in cases.items()}
    stayed = {name for name, result in results.items() if not result.report.ops[0].result}
    assert stayed == {name for name in cases if is_contradiction(name, release)}
    before = opt_each(release, cases, GENERALIZE)
    after = opt_each(release, {name: result.text for name, result in results.items()}, GENERALIZE)
    complaints = [f"{name}: {text}" for name, text in [*before.items(), *after.items()] if not isinstance(text, str)]
    assert not complaints, summary(complaints)
    complaints = [difference(functions(before[name])["f"], functions(after[name])["f"]) for name in cases]
    assert not any(complaints), summary(list(filter(None, complaints)))


_POOL = on("image", "window", "pooled")
_QUOTED_COPY = """"linalg.copy"(%wide, %small) <{operandSegmentSizes = array<i32: 1, 1>}> ({
  ^bb0(%x: i32, %y: i8):
    %t = "arith.trunci"(%x) <{overflowFlags = #arith.overflow<none>}> : (i32) -> i8
    "linalg.yield"(%t) : (i8) -> ()
  }) : (memref<3x3xi32>, memref<3x3xi8>) -> ()"""
# Each with the first release that takes it.
SPELLINGS = {
    "hex strides": (
        19,
        module(f'linalg.pooling_nwc_sum {{strides = dense<"0x0200000000000000"> : tensor<1xi64>}} {_POOL}'),
    ),
    "identity": (20, module(f"linalg.transpose {on('a', 'c')} permutation = [0, 1]")),
    "maps alias": (21, module(f"linalg.matmul indexing_maps = #maps {on('a', 'b', 'c')}", f"#maps = {_TRANSPOSED}")),
    "region": (21, module(_QUOTED_COPY)),
    "quotes": (22, module(f'linalg.copy {{cast = #linalg.type_fn<"cast_unsigned">}} {on("small", "wide")}')),
    "type first": (23, module(f"linalg.pooling_nwc_sum {{strides = dense<tensor<1xi64> : 2 : i64>}} {_POOL}")),
    "kind alias": (24, module(f"linalg.elementwise #kind {on('a', 'c')}", "#kind = #linalg.elementwise_kind<exp>")),
    "quoted kind": (24, module(f'linalg.elementwise <"exp"> {on("a", "c")}')),
}


@pytest.mark.parametrize("target", RELEASES)
def test_newer_spellings_are_respelled_where_needed(target: int) -> None:
    texts = {name: text for name, (_, text) in SPELLINGS.items()}
    wanted = opt_each(RELEASES[-1], texts, GENERALIZE)
    as_written = opt_each(target, texts, GENERALIZE)
    moved = {name: specialize(text, retarget=True, target=target).text for name, text in texts.items()}
    found = opt_each(target, moved, GENERALIZE)
    for name, (oldest, text) in SPELLINGS.items():
        assert ("linalg.generic" in str(as_written[name])) == (target >= oldest), name
        assert (moved[name] == text) == (target >= oldest), name
        assert isinstance(found[name], str), found[name]
        assert not difference(functions(wanted[name])["f"], functions(found[name])["f"])


@pytest.mark.parametrize("emit", ["named", "category"])
@pytest.mark.parametrize("index", ["3 - (3 - k)", "k + i - i"])
def test_an_alias_that_mlir_does_not_fold_is_written_out(index: str, emit: str) -> None:
    maps = "[#a, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]"
    generic = f"""linalg.generic {{indexing_maps = {maps}, iterator_types = ["parallel", "parallel", "reduction"]}}
      {on("a", "b", "c")} {{
    ^bb0(%x: f32, %y: f32, %sum: f32):
      %product = arith.mulf %x, %y : f32
      %next = arith.addf %sum, %product : f32
      linalg.yield %next : f32
    }}"""
    text = module(generic, f"#a = affine_map<(i, j, k) -> ({index}, i)>")
    assert "linalg.generic" not in opt(22, specialize(text, target=22, emit=emit).text)


@pytest.mark.parametrize("release", [23, 24])
def test_the_token_type_is_builtin(release: int) -> None:
    text = '"my.op"() {type = token} : () -> ()\n'
    assert "token" in opt(release, specialize(text, strict=True, target=release).text)
