"""Proves an adapter, read back from its text: the implementation gets each element where its layout says."""

from __future__ import annotations

from collections.abc import Mapping

from ..composites.composite import NAME, PREFIX
from ..graph.nodes import Variable
from ..graph.symbols import SymbolTables
from ..ir.reason import Refusal
from ..output.functions import Dialect
from ..syntax.source import Source, encode
from ..terms.digits import flattened, unflattened
from ..terms.integers import ZERO, Loop, alone, product
from ..terms.side import Side
from ..terms.tensors import Tensor, any_element
from ..terms.terms import GIVEN, Term
from .adapters import Adapter
from .bodies import arguments_of, returned_by, run_ops
from .implementations import Implementation
from .tagged import Tagged


def prove_adapter(
    tagged: Tagged, implementation: Implementation, adapter: Adapter, dialect: Dialect, release: int
) -> None:
    tag = {PREFIX + NAME: f'"{tagged.composite.name}"'}
    lines = dialect.function("adapter", tagged.arguments, adapter.result, tag, adapter.listing.lines, "")
    (function,) = SymbolTables(Source(encode("\n".join(lines)), ""), release, b"\n").functions
    arguments = arguments_of(function)
    results = [
        *(each for op in function.ops for each in op.results),
        *(each for gap in function.gaps for each in gap.packs),
    ]
    variables: Mapping[str, Variable] = {str(each): each for each in (*arguments, *results)}
    # Its ops may need only those extents to be equal that the composite's ops did.
    side = Side(tagged.side.algebra, tagged.side.equalities, is_original=False)
    shape = tuple([axis.extent for axis in adapter.axes[-1]])
    received = Tensor(
        adapter.received.type,
        shape,
        any_element(side.terms, GIVEN, adapter.received.type.element, adapter.received, shape),
    )
    known = dict(zip(arguments, tagged.given)) | {variables[adapter.received.name]: received}
    known |= {variables[value.name]: tensor for value, tensor in zip(adapter.tensors, tagged.given)}
    on_tensors = [op for op in function.ops if not op.kernel.writes_memory]
    tensors = run_ops(side, on_tensors, known)
    returned = side.resolved(tensors[returned_by(function)])
    if returned.shape != tagged.result.shape:
        raise _unproved()
    assert implementation.layout
    theirs = [*(side.resolved(tensors[variables[value.name]]) for value in adapter.passed), received]
    own = [*tagged.tensors[:-1], returned]
    for pair in zip(zip(own, tagged.layout.words), zip(theirs, implementation.layout.words), strict=True):
        first, second = (_element(tagged, side, tensor, word) for tensor, word in pair)
        if not first.equals(second):
            raise _unproved()


def _element(tagged: Tagged, side: Side, tensor: Tensor, word: str) -> Term:
    """The element at each letter's position. The letters that the word has must have their whole extents."""
    indices = [ZERO] * len(word)
    for letter in set(word):
        axes = [axis for axis, each in enumerate(word) if each == letter]
        extents = [tensor.shape[axis] for axis in axes]
        if not side.equalities.hold(product(extents), tagged.extent(letter)):
            raise _unproved()
        loops = [Loop(index, tagged.pieces.extents[index]) for index in tagged.letters.get(letter, ())]
        position = flattened(list(map(alone, loops)), [loop.extent for loop in loops])
        for axis, index in zip(axes, unflattened(position, extents)):
            indices[axis] = index
    return side.read(tensor, indices)


def _unproved() -> Refusal:
    return Refusal("shape", "needs reshapes that cannot be proved")
