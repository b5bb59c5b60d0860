"""The ops that give the same elements, in the same order, other axes."""

from __future__ import annotations

from collections.abc import Sequence

from ..catalog.views import Groups, collapsed_shape, collapsed_type, has_two_dynamic_axes
from ..ir.payload import Value
from ..ir.reason import Refusal
from ..ir.types import INDEX, Type, element_class
from ..printing.printer import Printer
from ..syntax.op_syntax import OpSyntax
from ..syntax.tree import fail
from ..terms.digits import flattened, unflattened
from ..terms.integers import ZERO, integer, product
from ..terms.side import Side
from ..terms.tensors import Extents, Tensor, axes, is_too_large, kept_small
from .step import Step, are_plain_tensors


class Reshape(Step):
    """`collapse_shape` or `expand_shape`, as the ranks say. An expansion's further operands are its dynamic extents."""

    names = ("tensor.collapse_shape", "tensor.expand_shape", "memref.collapse_shape", "memref.expand_shape")
    inherent = ("reassociation", "static_output_shape")

    def __init__(self, result: Value, source: Value, groups: Groups, sizes: Sequence[Value] = ()) -> None:
        self.collapses = result.type.rank < source.type.rank
        self.groups = groups
        super().__init__(
            f"{source.type.kind}.{'collapse' if self.collapses else 'expand'}_shape", [result], [source, *sizes]
        )

    @property
    def _wide_and_narrow(self) -> tuple[Type, Type]:
        return (self.source.type, self.result.type) if self.collapses else (self.result.type, self.source.type)

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        result, (source, *sizes) = op.signature(op.types[-1], op.types[0])
        grouping = op.attribute("reassociation") if op.is_quoted else op.tree.children[2]
        step = cls(result, source, tuple(map(op.attributes.integers, op.attributes.items(grouping))), sizes)
        if step.name != op.name or (not step.collapses and op.lists("static_output_shape") != [result.type.shape]):
            raise fail(op.tree, f"the types do not fit {op.name}")
        return step

    def is_well_typed(self) -> bool:
        wide, narrow = self._wide_and_narrow
        return (
            collapsed_shape(wide.shape, self.groups) == narrow.shape
            and (wide.kind, wide.element) == (narrow.kind, narrow.element)
            and wide.kind != "scalar"
            and [size.type for size in self.operands[1:]] == [INDEX] * (0 if self.collapses else wide.shape.count(None))
        )

    def require_writable(self, release: int) -> None:
        super().require_writable(release)
        wide, narrow = self._wide_and_narrow
        if wide.rank == narrow.rank or collapsed_type(wide, self.groups, release) != narrow:
            raise Refusal("shape", f"{wide} does not collapse into {narrow}")
        if not self.collapses and has_two_dynamic_axes(wide.shape, self.groups):
            raise Refusal("shape", f"MLIR cannot lower an expansion into {wide}")
        if not self.collapses and wide.layout:
            raise Refusal("shape", f"the layout of {narrow} keeps it from being expanded")

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        source, *sizes = operands
        pairs: list[_Pair] = [((axis,), group) for axis, group in enumerate(self.groups)]
        if self.collapses:
            shape = tuple(product(source.shape[axis] for axis in group) for group in self.groups)
            pairs = [pair[::-1] for pair in pairs]
        else:
            shape = side.integers(self.result.type.shape, sizes)
        return [_regrouped(side, source, self.result.type, shape, pairs)]

    def printed(self, printer: Printer) -> str:
        grouping = str([list(group) for group in self.groups])
        custom, properties = f" {printer.name(self.source)} {grouping}", [f"reassociation = {grouping}"]
        if not self.collapses:
            custom += f" output_shape {printer.mixed(self.result.type.shape, self.operands[1:])}"
            properties.append(f"static_output_shape = {printer.array(self.result.type.shape)}")
        custom += f" : {printer.type(self.source)} into {printer.type(self.result)}"
        return printer.op(self.name, self.operands, self.result, custom, *properties)


class FlatReshape(Step):
    """`tensor.reshape`, whose second operand holds the new extents."""

    names = ("tensor.reshape",)

    def __init__(self, result: Value, source: Value, shape: Value) -> None:
        super().__init__(self.names[0], [result], [source, shape])

    @classmethod
    def read(cls, op: OpSyntax) -> Step:
        result, operands = op.signature(op.types[-1], op.types[0], op.types[-1])
        return cls(result, *operands[:2])

    def is_well_typed(self) -> bool:
        sizes = self.operands[1].type
        has_an_extent_per_axis = (sizes.kind, sizes.shape) == ("tensor", (self.result.type.rank,))
        holds_integers = element_class(sizes.element) in ("int", "bool", "index")
        return are_plain_tensors(self.source, self.result) and has_an_extent_per_axis and holds_integers

    def evaluate(self, side: Side, *operands: Tensor) -> Sequence[Tensor]:
        (source, sizes), type = operands, self.result.type
        given = [side.integer(side.algebra.as_index(side.read(sizes, [integer(axis)]))) for axis in range(type.rank)]
        shape = tuple(size if extent is None else side.terms.static(extent) for extent, size in zip(type.shape, given))
        for extent, size in zip(shape, given):
            side.need_equal(extent, size)
        return [_regrouped(side, source, type, shape, [(range(len(source.shape)), range(type.rank))])]

    def printed(self, printer: Printer) -> str:
        source, shape = map(printer.name, self.operands)
        custom = f" {source}({shape}) : ({printer.types(self.operands)}) -> {printer.type(self.result)}"
        return printer.op(self.name, self.operands, self.result, custom)


_Pair = tuple[Sequence[int], Sequence[int]]  # some old axes, and the new ones that hold the same elements


def _regrouped(side: Side, source: Tensor, type: Type, shape: Extents, pairs: Sequence[_Pair]) -> Tensor:
    old_indices, new_indices = [ZERO] * len(source.shape), axes(shape)
    for old, new in pairs:
        old_extents, new_extents = [source.shape[axis] for axis in old], [shape[axis] for axis in new]
        side.need_equal(product(old_extents), product(new_extents))
        if ZERO not in shape + source.shape:
            position = flattened([new_indices[axis] for axis in new], new_extents)
            for axis, index in zip(old, unflattened(position, old_extents)):
                old_indices[axis] = index
    view = Tensor(type, shape, side.read(source, old_indices))
    if type.kind == "memref" and is_too_large(view.term):
        raise Refusal("shape", "its views are too tangled to tell which memref they show")
    return kept_small(side.terms, view)
