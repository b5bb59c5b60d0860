"""What each release's parser and verifier accept, and the stricter rules for ops that the tool writes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..ir.affine import AffineMap
from ..ir.payload import INPUT, Expr, operations
from ..ir.reason import Refusal
from ..ir.scalar_ops import COMMUTATIVE, CONVERSIONS
from ..ir.types import element_class
from .entry import Call
from .expand import expand, input_count
from .functions import FUNCTIONS
from .releases import ARITHMETIC_ON_VECTORS, IDENTITY_TRANSPOSE_COPIES, NEWER_TYPES, UNARY_ON_VECTORS, describe
from .scalar_attributes import I0_ARITHMETIC, refused_types, require_scalar_op

# The standard combiners of linalg.reduce are exactly the payload ops that commute.
COMBINERS = COMMUTATIVE


def require_well_formed(call: Call) -> None:
    """The rules that hold in every release that has the op."""
    entry = call.op
    if entry.form == "generic":
        return
    if entry.kind_attribute and call.kind not in FUNCTIONS:
        raise Refusal("malformed", f"it has no kind '{call.kind}'")
    _require_operand_counts(call)
    _require_stride_counts(call)
    if entry.list_attribute:
        _require_axes(call)
    if call.maps is not None and len(call.maps) != len(call.inputs) + 1:
        raise Refusal("maps", f"it has {len(call.maps)} indexing maps for {len(call.inputs) + 1} operands")
    if call.maps is not None and entry.map_choices:
        _require_map_choices(call, call.maps, f"{entry.map_choices.output} {entry.map_choices.read_only_output}")
    if entry.name == "contract":
        _require_einsum(call)


def require_accepted(call: Call, release: int) -> None:
    """The rules of one release, apart from element types, which expanding the call settles."""
    entry = call.op
    if release not in entry.releases:
        raise Refusal("release", f"LLVM {release} lacks it (it is in {describe(entry.releases)})")
    if entry.name == "elementwise" and release not in (releases := FUNCTIONS[call.kind].kind_releases):
        raise Refusal("release", f"LLVM {release} lacks the kind {call.kind} (it is in {describe(releases)})")
    if call.maps is not None and not entry.takes_maps(release):
        raise Refusal("release", f"it takes no indexing_maps in LLVM {release}")


def require_carried_out(call: Call, release: int) -> None:
    """Refuses a call that a release accepts, and then does not carry out."""
    is_on_memrefs = any(output.type.kind == "memref" for output in call.outputs)
    if _is_identity_transpose(call) and is_on_memrefs and release not in IDENTITY_TRANSPOSE_COPIES:
        raise Refusal("release", f"LLVM {release} deletes a transpose that moves no axis")


def require_operand_types(call: Call, release: int) -> None:
    """The rules for operands that hold whatever the payload is."""
    types = [value.type for value in call.inputs + call.outputs]
    if {"tensor", "memref"} <= {type.kind for type in types}:
        raise Refusal("operands", "it mixes tensors and memrefs")
    if call.op.name == "fill" and types[0].kind != "scalar":
        raise Refusal("operands", f"it takes a bare scalar, not {types[0]}")
    _require_elements({type.element for type in types}, release)


def require_payload_types(nodes: Sequence[Expr], release: int) -> None:
    """Refuses a type that the release lacks, or on which it lacks one of the ops."""
    _require_elements({node.type for node in nodes}, release)
    for op, types in dict.fromkeys((node.op, f"{node.args[0].type} {node.type}") for node in nodes if node.args):
        if what := refused_types(op, types, release):
            raise Refusal("element-type", f"LLVM {release} lacks {what}")


def _require_elements(elements: Iterable[str], release: int) -> None:
    """An element may be a vector, or complex."""
    text = " ".join(elements)
    for name, releases in NEWER_TYPES.items():
        if name in text and release not in releases:
            raise Refusal("element-type", f"LLVM {release} lacks the type {name}")


def require_buildable(call: Call, release: int) -> None:
    """Refuses element types that the custom form's parser can build no region for. Unknown types pass."""
    elements = [value.type.element for value in call.inputs + call.outputs]
    function = FUNCTIONS.get(call.kind or call.op.formula.term.name)
    only_moves = function is FUNCTIONS["select"] or (call.op.name in ("copy", "fill") and len(set(elements)) == 1)
    on_vectors = UNARY_ON_VECTORS if function and function.arity == 1 else ARITHMETIC_ON_VECTORS
    if elements[0].startswith("vector<") and not only_moves and release not in on_vectors:
        raise Refusal("element-type", f"LLVM {release} has no such op on {elements[0]} elements")
    if "i0" in elements and not only_moves and release not in I0_ARITHMETIC:
        raise Refusal("element-type", f"LLVM {release} lacks arithmetic on i0")
    if all(element_class(element) != "other" or element.startswith(("si", "ui")) for element in elements):
        expand(call, release)


def require_writable(call: Call, release: int) -> None:
    """Everything that must hold before the tool writes a call."""
    require_well_formed(call)
    require_accepted(call, release)
    entry = call.op
    for node in operations(call.body.yields if call.body else ()):
        require_scalar_op(node.op, node.attributes, release)
    if entry.form == "generic":
        return
    if not entry.emitted:
        raise Refusal("release", "it is read, but never written")
    if call.unsigned and release not in entry.unsigned_cast:
        raise Refusal("cast", f"it always casts signed in LLVM {release}")
    if any(factor < 1 for factor in call.strides + call.dilations):
        raise Refusal("maps", "a stride or dilation is not positive")
    if call.maps is not None and entry.map_choices:
        _require_map_choices(call, call.maps, entry.map_choices.output)
    if entry.name == "elementwise" and call.maps is not None and not call.maps[-1].is_permutation:
        raise Refusal("maps", "its output map is no permutation")
    if _is_identity_transpose(call):
        # MLIR crashes on that at rank 0, and LLVM 19 folds it away even on memrefs.
        raise Refusal("shape", "its permutation moves no axis")
    if entry.has_body and not _has_standard_combiners(call):
        raise Refusal("payload", "its payload is not one standard combiner per result")
    _require_operand_kinds(call)


def _is_identity_transpose(call: Call) -> bool:
    return call.op.indexing == "permutation" and list(call.axes) == sorted(call.axes)


def _require_operand_counts(call: Call) -> None:
    inputs = input_count(call)
    outputs = max(len(call.inputs), 1) if call.op.indexing == "reduced_dimensions" else 1
    lacks_input = call.op.list_attribute and not call.inputs
    if lacks_input or (len(call.inputs), len(call.outputs)) != (inputs, outputs):
        given = f"{len(call.inputs)} and {len(call.outputs)}"
        raise Refusal("malformed", f"it takes {inputs or 1} input(s) and {outputs} output(s), not {given}")


def _require_stride_counts(call: Call) -> None:
    count = call.op.formula.stride_count
    for name, factors in (("strides", call.strides), ("dilations", call.dilations)):
        if factors and not count:
            raise Refusal("maps", f"it has no {name}, and the maps need {name} {list(factors)}")
        if factors and len(factors) != count:
            raise Refusal("malformed", f"it takes {count} {name}, not {len(factors)}")


def _require_axes(call: Call) -> None:
    source, result = call.inputs[0].type, call.outputs[0].type
    rank = max(source.rank, result.rank)
    if len(set(call.axes)) != len(call.axes) or not set(call.axes) <= set(range(rank)):
        raise Refusal("malformed", f"{call.op.list_attribute} {list(call.axes)} does not fit rank {rank}")
    if call.op.indexing == "reduced_dimensions" and list(call.axes) != sorted(call.axes):
        raise Refusal("malformed", f"dimensions {list(call.axes)} must increase")
    if call.op.indexing == "permutation":
        fits = len(call.axes) == source.rank and tuple(source.shape[axis] for axis in call.axes) == result.shape
    else:
        wide, narrow = (source, result) if call.op.indexing == "reduced_dimensions" else (result, source)
        fits = tuple(extent for axis, extent in enumerate(wide.shape) if axis not in call.axes) == narrow.shape
    same_shapes = all(len({value.type.shape for value in side}) == 1 for side in (call.inputs, call.outputs))
    if not (fits and same_shapes):
        types = " and ".join(str(value.type) for value in call.inputs + call.outputs)
        raise Refusal("shape", f"it needs extents that are equal as written, and has {types}")


def _require_map_choices(call: Call, maps: tuple[AffineMap, ...], outputs: str) -> None:
    """Refuses maps that are none of the op's choices. `outputs` are the choices for the output."""
    entry = call.op
    assert entry.map_choices
    roles = ("first input", "second input", "output")
    allowed = (entry.map_choices.lhs, entry.map_choices.rhs, outputs)
    for role, value, indexing, choices in zip(roles, call.inputs + call.outputs, maps, allowed):
        subject = f"the map of its {role}, {value.name},"
        if indexing.loop_count != len(entry.loops):
            raise Refusal("maps", f"{subject} must have the {len(entry.loops)} loops ({', '.join(entry.loops)})")
        if indexing.projection() not in [tuple(map(entry.loops.index, choice)) for choice in choices.split()]:
            wanted = " or ".join(f"({', '.join(choice)})" for choice in choices.split())
            raise Refusal("maps", f"{subject} is ({indexing.spelled(entry.loops)}) but must be {wanted}")
    if unbound := set(range(len(entry.loops))).difference(*(indexing.loops for indexing in maps)):
        raise Refusal("maps", f"neither input's map has the loop {entry.loops[min(unbound)]}")


def _require_einsum(call: Call) -> None:
    if call.maps is None:
        raise Refusal("maps", "it needs indexing_maps")
    for value, indexing in zip(call.inputs + call.outputs, call.maps):
        if indexing.projection() is None:
            raise Refusal("maps", f"{value.name} is indexed by ({indexing.spelled()}), not by distinct loops")
    lhs, rhs, output = (indexing.loops for indexing in call.maps)
    summed = set(range(call.maps[-1].loop_count)) - output
    if not summed:
        raise Refusal("maps", "no loop is summed")
    if lonely := summed - (lhs & rhs):
        raise Refusal("maps", f"the summed loop d{min(lonely)} is not in both inputs")


def _has_standard_combiners(call: Call) -> bool:
    if call.body is None:
        return False
    return all(_is_combiner(result, position) for position, result in enumerate(call.body.yields[: len(call.outputs)]))


def _is_combiner(result: Expr, position: int) -> bool:
    """Whether it combines the init at this position with the input there, which may be converted first."""
    sides = [arg for arg in result.args if not arg.is_init(position)]
    if result.op not in COMBINERS or result.detail or len(sides) != 1:
        return False
    element = sides[0].args[0] if sides[0].op in CONVERSIONS and not sides[0].detail else sides[0]
    return element.op == INPUT and element.position == position


def _require_operand_kinds(call: Call) -> None:
    entry, output = call.op, call.outputs[0].type
    if len({value.type.kind for value in call.inputs + call.outputs} - {"scalar"}) != 1:
        raise Refusal("operands", "it mixes tensors and memrefs")
    names = list(entry.formula.inputs) if not entry.has_body else ["A"] * len(call.inputs)
    # MLIR verifies neither a convolution nor a quantized matmul as a contraction.
    is_contraction = entry.formula.is_sum and not (entry.formula.has_window or entry.formula.scalars)
    for name, value in zip(names, call.inputs):
        is_scalar, wants_scalar = value.type.kind == "scalar", name in entry.formula.scalars
        if entry.indexing == "identity" and wants_scalar and not is_scalar:
            raise Refusal("operands", f"{value.name} is no bare scalar")
        if is_scalar and not (wants_scalar or entry.name in ("copy", "elementwise")):
            raise Refusal("operands", f"{value.name} is a scalar, and it takes shaped operands")
        if entry.indexing == "identity" and not is_scalar and value.type.rank != output.rank:
            raise Refusal("operands", f"{value.name} has a lower rank than the output")
        if is_scalar and value.type.element.startswith(("tensor<", "memref<")):
            raise Refusal("element-type", f"it would index a bare {value.type.element}")
        if is_contraction:
            _require_same_domain(value.type.element, output.element)


def _require_same_domain(element: str, output: str) -> None:
    """Refuses a cast to complex: its several payload ops hide a contraction from the verifier."""
    if element != output and element_class(output) == "complex":
        raise Refusal("element-type", f"it does not cast {element} to {output}")
