"""Calls of every catalog entry, legal or not. They are derived from the catalog, so a new entry needs no code here."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, permutations, product

from linalg_specialize import AffineMap, Type, Value, parse_affine_map
from linalg_specialize.catalog.entry import Call, OpDef
from linalg_specialize.catalog.expand import default_maps
from linalg_specialize.catalog.functions import FUNCTIONS
from linalg_specialize.catalog.legality import COMBINERS
from linalg_specialize.catalog.ops import OPS
from linalg_specialize.ir.affine import constant
from linalg_specialize.ir.payload import INIT, INPUT, Expr, Payload
from linalg_specialize.ir.reason import Refusal
from linalg_specialize.ops.linalg import LinalgCall

from .scalars import elements_of

ELEMENTS = (
    *("f32", "f16", "bf16", "f64", "f8E4M3FN", "i8", "i32", "i1", "index"),
    *("complex<f32>", "ui8", "si8", "vector<2xf32>"),
)
RARE_ELEMENTS = (
    *("f8E5M2", "tf32", "f80", "i4", "i64", "ui32", "vector<2xi8>", "vector<f32>", "!some.type"),
    *("complex<f16>", "complex<bf16>", "complex<tf32>", "complex<f64>", "complex<i32>"),
)
# The first input, the other inputs and the output: each kind of cast, and inputs that differ from each other.
MIXED_ELEMENTS = (
    *(("i8", "i8", "i32"), ("i32", "i32", "i8"), ("i1", "i8", "i32"), ("i8", "i8", "i1"), ("i32", "i8", "i32")),
    *(("i8", "f16", "f32"), ("f32", "index", "i32"), ("index", "f32", "i64"), ("f64", "f8E4M3FN", "bf16")),
    *(("f16", "f16", "bf16"), ("ui8", "si8", "i32"), ("f32", "complex<f32>", "complex<f32>")),
    ("complex<f32>", "complex<f32>", "complex<f64>"),
)

WRITTEN_OPS = [entry for entry in OPS.values() if entry.emitted and entry.form != "generic"]
FIXED_PAYLOAD_OPS = [entry for entry in WRITTEN_OPS if not entry.has_body]

_EINSUMS = (
    *("ac,cb->ab", "ca,bc->ba", "a,a->", "ab,ab->", "ab,b->a", "abd,adc->abc", "bda,dac->bc", "acd,dcb->ab"),
    *("ac,c->ab", "abe,ced->dcba", "ba,ac->bc", "a,b->ab", "abd,dc->bc"),
)
_ELEMENTWISE_READS = ("d1, d0", "d0", "d1", "", "0, d1", "d0, d0", "d0 + d1", "d0 floordiv 2, d1 mod 2", "d0 * 2 + 1")


def is_legal(call: Call, release: int) -> bool:
    try:
        LinalgCall(call, release)
    except Refusal:
        return False
    return True


def _shape(indexing: AffineMap) -> tuple[int, ...]:
    """Loop n has extent n + 2, so that no two axes can be mistaken for each other, and nothing is to spare."""
    last = [constant(loop + 1) for loop in range(indexing.loop_count)]
    return tuple(result.substituted(last).offset + 1 for result in indexing.results)


def _shaped(call: Call, maps: Sequence[AffineMap], scalars: Iterable[int] = (), output_count: int = 1) -> Call:
    """Gives a call f32 tensors that fit the maps. The operands have the names that MLIR gives arguments."""
    values = tuple(
        Value(f"%arg{position}", Type("scalar" if position in scalars else "tensor", "f32", _shape(indexing)))
        for position, indexing in enumerate(maps)
    )
    return call._replace(inputs=values[:-output_count], outputs=values[-output_count:])


def _with_maps(entry: OpDef, maps: Sequence[AffineMap], kind: str = "", scalars: Iterable[int] = ()) -> Call:
    return _shaped(Call(entry, (), (), kind, tuple(maps)), maps, scalars)


def _scalar_positions(entry: OpDef) -> list[int]:
    return [position for position, name in enumerate(entry.formula.inputs) if name in entry.formula.scalars]


def _by_formula(entry: OpDef, strides: tuple[int, ...] = (), dilations: tuple[int, ...] = ()) -> Call:
    call = Call(entry, (), (Value("", Type("tensor", "f32")),), strides=strides, dilations=dilations)
    return _shaped(call, default_maps(call), _scalar_positions(entry))


def pointwise(entry: OpDef, rank: int = 2, kind: str = "", scalars: Iterable[int] = ()) -> Call:
    count = FUNCTIONS[kind].arity if kind else len(entry.formula.inputs)
    scalars = {*scalars, *_scalar_positions(entry)}
    maps = [AffineMap.of(rank, () if position in scalars else range(rank)) for position in range(count + 1)]
    return _shaped(Call(entry, (), (), kind), maps, scalars)


def _transpose(order: tuple[int, ...]) -> Call:
    maps = [AffineMap.identity(len(order)), AffineMap.of(len(order), order)]
    return _shaped(Call(OPS["transpose"], (), (), axes=order), maps)


def _broadcast(rank: int, added: tuple[int, ...]) -> Call:
    maps = [AffineMap.of(rank, sorted(set(range(rank)) - set(added))), AffineMap.identity(rank)]
    return _shaped(Call(OPS["broadcast"], (), (), axes=added), maps)


def _contract(einsum: str) -> Call:
    operands = einsum.replace("->", ",").split(",")
    loops = sorted(set("".join(operands)))
    return _with_maps(OPS["contract"], [AffineMap.of(len(loops), map(loops.index, axes)) for axes in operands])


def _reduce(rank: int, axes: tuple[int, ...], *yields: Expr) -> Call:
    kept = AffineMap.of(rank, sorted(set(range(rank)) - set(axes)))
    maps = [AffineMap.identity(rank)] * len(yields) + [kept] * len(yields)
    sides = [next(arg for arg in result.args if arg.op != INIT) for result in yields]
    elements = (*((side.args or [side])[0].type for side in sides), *(result.type for result in yields))
    call = Call(OPS["reduce"], (), (), axes=axes, body=Payload(elements, yields))
    return with_types(_shaped(call, maps, output_count=len(yields)), "element", elements)


def _combined(combiner: str, element: str, position: int = 0, cast: str = "", source: str = "") -> Expr:
    term = Expr(INPUT, source or element, position=position)
    term = Expr(cast, element, [term]) if cast else term
    return Expr(combiner, element, [term, Expr(INIT, element, position=position)])


def _subsets(rank: int) -> list[tuple[int, ...]]:
    return [axes for size in range(rank + 1) for axes in combinations(range(rank), size)]


def retyped(value, **fields):
    return Value(value.name, value.type._replace(**fields))


def with_types(call: Call, field: str, settings: Iterable[object]) -> Call:
    """Sets one field of each operand's type."""
    values = tuple(retyped(value, **{field: setting}) for value, setting in zip(call.inputs + call.outputs, settings))
    return call._replace(inputs=values[: len(call.inputs)], outputs=values[len(call.inputs) :])


def with_elements(call: Call, first: str, others: str, output: str) -> Call:
    elements = [first, *[others] * (len(call.inputs) - 1), output]
    if "select" in (call.kind, call.op.formula.term.name):
        elements[0] = "i1"
    return with_types(call, "element", elements)


def on_memrefs(call: Call) -> Call:
    kinds = ("scalar" if value.type.kind == "scalar" else "memref" for value in call.inputs + call.outputs)
    return with_types(call, "kind", kinds)


def shrunk(call: Call) -> Call:
    """A call with a formula, with every loop of extent 2: small enough to run."""
    last = [constant(1)] * len(call.op.loops)
    shapes = (tuple(result.substituted(last).offset + 1 for result in each.results) for each in default_maps(call))
    return with_types(call, "shape", shapes)


def _dynamic(call: Call, positions: Iterable[int]) -> Call:
    types = [value.type for value in call.inputs + call.outputs]
    return with_types(call, "shape", ((None,) * t.rank if n in positions else t.shape for n, t in enumerate(types)))


@cache
def plain_calls(entry: OpDef) -> list[Call]:
    """The entry at its simplest: one call, or one for each kind."""
    if entry.kind_attribute:
        arity = len(entry.formula.inputs)
        kinds = [kind for kind, function in FUNCTIONS.items() if entry.form == "category" or function.arity == arity]
        return [pointwise(entry, kind=kind) for kind in kinds]
    match entry.indexing:
        case "formula":
            return [_by_formula(entry)]
        case "identity":
            return [pointwise(entry)]
        case "permutation":
            return [_transpose((1, 2, 0))]
        case "added_dimensions":
            return [_broadcast(3, (1,))]
        case "reduced_dimensions":
            return [_reduce(2, (1,), _combined("arith.addf", "f32"))]
    assert entry.name == "contract", f"no cases for {entry.name}"
    return [_contract(_EINSUMS[0])]


def with_workable_elements(call: Call, release: int) -> Call:
    """The call on floats or, if it takes none, on integers."""
    return call if call.body or is_legal(call, release) else with_elements(call, "i32", "i32", "i32")


@cache
def element_calls(entry: OpDef) -> list[Call]:
    """Each class of element, and for an op that casts, each kind of cast with both signs."""
    triples = [(element,) * 3 for element in ELEMENTS]
    if not entry.formula.has_window:
        triples += [(element,) * 3 for element in RARE_ELEMENTS]
    if "cast(" in entry.text:
        triples += MIXED_ELEMENTS
    plain = plain_calls(entry)
    if entry.name == "copy":
        plain = [*plain, pointwise(entry, scalars=[0])]
    elif entry.name == "elementwise":
        whole = AffineMap.identity(2)
        plain = [*plain, _with_maps(entry, [whole, AffineMap(2, ()), whole, whole], "select", [1])]
    calls = [with_elements(call, *triple) for call in plain for triple in triples]
    return calls + [call._replace(unsigned=True) for call in calls if entry.unsigned_cast]


@cache
def cast_calls() -> list[Call]:
    """Every pair of element types. All ops cast alike, but only some have a verifier that looks at the payload."""
    pairs = list(permutations(ELEMENTS + RARE_ELEMENTS, 2))
    plain = [plain_calls(OPS[name])[0] for name in ("copy", "fill", "matmul")]
    calls = [with_elements(call, source, source, result) for call in plain for source, result in pairs]
    return calls + [call._replace(unsigned=True) for call in calls if call.op.name == "copy"]


@cache
def reduce_calls() -> list[Call]:
    """Each combiner on each of its element types, with the accumulator on either side; casts; several results."""
    combined = [_combined(name, element) for name in sorted(COMBINERS) for element in elements_of(name)]
    combined += [result.with_args(result.args[::-1]) for result in combined]
    combined += [
        _combined("arith.addf", "f32", cast="arith.extf", source="f16"),
        _combined("arith.addf", "f32", cast="arith.uitofp", source="i8"),
        _combined("arith.maxui", "i32", cast="arith.extui", source="i1"),
        _combined("arith.addi", "index", cast="arith.index_cast", source="i32"),
    ]
    pair = (_combined("arith.maximumf", "f32"), _combined("arith.addi", "i32", 1, "arith.extsi", "i8"))
    return [*(_reduce(2, (1,), result) for result in combined), _reduce(3, (0, 2), *pair)]


def with_one_map_changed(entry: OpDef, position: int) -> list[Call]:
    """A matmul with each ordered choice of loops on one operand. MLIR crashes on a choice of none."""
    maps, count = default_maps(_by_formula(entry)), len(entry.loops)
    choices = [AffineMap.of(count, loops) for size in range(1, 4) for loops in permutations(range(count), size)]
    return [_with_maps(entry, (*maps[:position], choice, *maps[position + 1 :])) for choice in choices]


def map_choice_calls(entry: OpDef) -> list[Call]:
    """Every combination of the maps that are legal one at a time."""
    newest = entry.releases[-1]
    choices = [
        [call.maps[position] for call in with_one_map_changed(entry, position) if is_legal(call, newest)]
        for position in range(3)
    ]
    return [_with_maps(entry, maps) for maps in product(*choices)]


def _elementwise_with_maps() -> Iterator[Call]:
    entry, whole = OPS["elementwise"], AffineMap.identity(2)
    reads = [parse_affine_map(f"affine_map<(d0, d1) -> ({results})>") for results in _ELEMENTWISE_READS]
    for kind in ("exp", "sub", "select"):
        arity = FUNCTIONS[kind].arity
        calls = [pointwise(entry, rank, kind) for rank in (0, 1, 4)]
        calls += [pointwise(entry, 0, kind, range(arity))]
        for position, read in product(range(arity + 1), reads):
            maps = [read if each == position else whole for each in range(arity + 1)]
            calls.append(_with_maps(entry, maps, kind))
            if not read.results and position < arity:
                calls.append(_with_maps(entry, maps, kind, [position]))
        calls.append(_with_maps(entry, [AffineMap(2, ())] * arity + [whole], kind, range(arity)))
        yield from (with_elements(call, "f32", "f32", "f32") for call in calls)


def _indexings(entry: OpDef) -> Iterator[Call]:
    if entry.loops:
        yield _by_formula(entry)
    if count := entry.formula.stride_count:
        strides, dilations = (2, 3, 4)[:count], (5, 1, 6)[:count]
        for factors in ((strides, dilations), (strides, ()), ((), dilations), ((2,) * count, (3,) * count)):
            yield _by_formula(entry, *factors)
    if entry.loops and (zero_points := _scalar_positions(entry)):
        call = _by_formula(entry)
        for scalars in (zero_points[:1], []):
            yield _shaped(call, default_maps(call), scalars)
    if entry.map_choices:
        yield from map_choice_calls(entry)
    match entry.indexing:
        case "identity":
            for rank, scalars in product((0, 1, 4), ((), (0,))):
                call = pointwise(entry, rank, scalars=scalars)
                yield from (with_elements(call, *[element] * 3) for element in ("f32", "i32"))
        case "permutation":
            yield from (_transpose(order) for rank in range(5) for order in permutations(range(rank)))
        case "added_dimensions":
            yield from (_broadcast(rank, added) for rank in range(4) for added in _subsets(rank))
            yield _broadcast(3, (2, 0))
        case "reduced_dimensions":
            total = _combined("arith.addf", "f32")
            yield from (_reduce(rank, axes, total) for rank in range(4) for axes in _subsets(rank))
            yield _reduce(3, (2, 0), total)
        case "indexing_maps":
            yield from _elementwise_with_maps() if entry.kind_attribute else map(_contract, _EINSUMS)


@cache
def indexing_calls(entry: OpDef) -> list[Call]:
    """Ranks, strides, dilations, maps, axes and scalar operands, on tensors and on memrefs."""
    calls = list(dict.fromkeys(_indexings(entry)))
    return calls + list(map(on_memrefs, calls))


def operand_calls(plain: Call) -> list[Call]:
    """Dynamic, unit and empty extents, layouts, memory spaces and encodings."""
    types = [value.type for value in plain.inputs + plain.outputs]
    everything = range(len(types))
    calls = [_dynamic(plain, positions) for positions in (everything, everything[:1], everything[-1:])]
    calls += [with_types(plain, "shape", ((extent,) * type.rank for type in types)) for extent in (0, 1)]
    layouts = (f"strided<[{', '.join('?' * type.rank)}], offset: ?>" if type.rank else "" for type in types)
    return [
        *calls,
        *map(on_memrefs, calls),
        with_types(with_types(on_memrefs(plain), "layout", layouts), "space", ("3" * bool(t.rank) for t in types)),
        with_types(plain, "layout", ('"encoded"' * bool(type.rank) for type in types)),
    ]
