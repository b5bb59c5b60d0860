"""A tagged function of the text. Its tag is proved again, as the text may have been edited since it was written."""

from __future__ import annotations

import math
from contextlib import suppress

from ..catalog.other_ops import RETURN_OPS
from ..composites.composite import GUARDS, LAYOUT, PREFIX, Composite
from ..graph.symbols import Definition
from ..ir.payload import Value
from ..ir.reason import Refusal
from ..ir.types import INDEX
from ..outlining.pieces import pieces_of
from ..proof.evaluator import settled
from ..proof.tags import Computation, Reading, indices_of_letters, prove_tag
from ..syntax.attributes import Attributes
from ..syntax.source import Malformed
from ..syntax.tree import Branch, kind_of
from ..terms.algebra import Algebra
from ..terms.equalities import Equalities
from ..terms.integers import Integer, product
from ..terms.side import Side
from ..terms.tensors import Tensor, given
from .bodies import arguments_of, returned_by, run_ops
from .implementations import read_guards, read_layout
from .rearranging import Axis


class Tagged:
    """Making one raises a `Refusal` unless the function's ops compute what its tag says."""

    def __init__(self, attributes: Attributes, function: Definition, composite: Composite) -> None:
        header = function.header
        assert header
        self.composite = composite
        try:
            types = [attributes.type(each.type) for each in header.arguments]
            (self.result_type,) = (attributes.type(each.type) for each in header.results)
            self.layout = read_layout(attributes, header.attributes[PREFIX + LAYOUT], composite)
            self.constants = {
                name: _float(attributes, header.attributes[PREFIX + name]) for name in composite.constants
            }
            stated = header.attributes.get(PREFIX + GUARDS)
            self.guards = read_guards(attributes, stated) if stated else frozenset()
        except (Malformed, KeyError, ValueError):
            raise Refusal("tag", "its attributes do not fit its formula") from None
        variables, count = arguments_of(function), len(composite.tensors)
        is_plain = all(each.kind == "tensor" and not each.layout for each in (*types[:count], self.result_type))
        if not is_plain or len(types) != len(variables) or types[count:] != [INDEX] * (len(types) - count):
            raise Refusal("tag", "its arguments are not the formula's tensors, and then sizes")
        self.arguments = [Value(str(variable), type) for variable, type in zip(variables, types)]
        self.side = Side(Algebra(frozenset()), Equalities(), is_original=True)
        self.given = [given(self.side.terms, place, type) for place, type in enumerate(types)]
        self.result = self._evaluated(function)
        self._prove(Computation(self.side, self.given[:count], self.result))

    def _evaluated(self, function: Definition) -> Tensor:
        is_known = all(op.step and not op.kernel.writes_memory for op in function.ops if op.operands)
        if not is_known or any(op.name == "cf.assert" for op in function.ops) or _other_gaps(function):
            raise Refusal("tag", "its body holds an op that a proof cannot follow")
        known, tensors = dict(zip(arguments_of(function), self.given)), {}
        settled(self.side, lambda: tensors.update(run_ops(self.side, function.ops, known)))
        result = tensors.get(returned_by(function))
        if result is None or result.type != self.result_type:
            raise Refusal("tag", "its body does not compute what it returns")
        return self.side.resolved(result)

    def _prove(self, computation: Computation) -> None:
        if len(computation.arguments) != len(self.composite.tensors) or any(
            len(word) != tensor.type.rank
            for word, tensor in zip(self.layout.words, (*computation.arguments, self.result))
        ):
            raise Refusal("tag", "its layout does not fit its tensors")
        for respells in (False, True):
            with suppress(Refusal):
                self.pieces, _ = pieces_of(computation)
                reading = Reading(computation, self.pieces, respells=respells)
                self.guards |= set(prove_tag(reading, self.composite, self.layout, dict(self.constants.items())))
                self.letters = indices_of_letters(self.pieces, self.composite, self.layout)
                return
        raise Refusal("tag", "its tag cannot be proved from its ops")

    @property
    def tensors(self) -> list[Tensor]:
        """The formula's, and last the result."""
        return [*map(self.side.resolved, self.given[: len(self.composite.tensors)]), self.result]

    @property
    def axes(self) -> list[list[Axis]]:
        """Those of each of `tensors`."""
        return [list(map(Axis, word, tensor.shape)) for word, tensor in zip(self.layout.words, self.tensors)]

    def extent(self, letter: str) -> Integer:
        return product(self.pieces.extents[index] for index in self.letters.get(letter, ()))


def _other_gaps(function: Definition) -> bool:
    """Whether its body holds an unknown op. The names in its dictionaries are no ops."""
    return any(
        gap.block.region is function.body and gap.plain_name not in RETURN_OPS for gap in function.gaps if gap.name
    )


def _float(attributes: Attributes, branch: Branch) -> float:
    is_string = kind_of(attributes.resolve(branch)) == "string"
    value = float(attributes.keyword(branch) if is_string else attributes.literal(branch) or "")
    if math.isnan(value):
        raise ValueError
    return value
