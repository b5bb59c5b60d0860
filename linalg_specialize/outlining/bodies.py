"""The body of the function that a window would become."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Sequence
from typing import Literal

from ..graph.nodes import Op, Variable
from ..ir.reason import Refusal
from ..ir.types import INDEX, Type
from ..ops.linalg import Linalg
from ..ops.scalars import Scalar
from ..ops.sizes import FromElements
from ..proof.evaluator import Evaluator, settled
from ..proof.tags import Computation
from ..records import NamedTuple
from ..terms.algebra import Algebra
from ..terms.equalities import Equalities
from ..terms.index_arithmetic import size_term
from ..terms.side import Side
from ..terms.tensors import Tensor, any_element, given
from ..terms.terms import GIVEN, Terms
from .arguments import Argument
from .flow import Flow, type_at
from .windows import Window

_MOST_ITEMS = 250  # well within Python's stack, as they are gathered by recursion


class Slot(NamedTuple):
    """A value of the body. A size is an `index` from outside, and a blank a tensor that is used only for its shape."""

    kind: Literal["argument", "result", "size", "blank"]
    number: int
    result: int = 0  # which of an item's


class Item(NamedTuple):
    op: Op
    operands: tuple[Slot, ...]


class Body:
    """The window's ops and the views within it, and copies of the ops that make its constants. Operands come first.

    Two bodies with one `key` differ only in their names.
    """

    def __init__(self, flow: Flow, window: Window, arguments: Sequence[Argument], result: Variable) -> None:
        self.window = window
        self.arguments = arguments
        self.result = result
        self.items: list[Item] = []
        self.outside: dict[Slot, Variable] = {}  # for each slot that is no item's result
        self.types: dict[Slot, Type] = {}  # of those
        self._flow = flow
        self._places = {use: place for place, argument in enumerate(arguments) for use in argument.uses}
        self._numbers: dict[tuple[Op, int | None], int] = {}
        self._slots: dict[Variable, Slot] = {}
        self._depth = 0
        self.result_slot = self._result(result, None)
        dynamic = [slot for slot, type in self.types.items() if slot.kind == "size" or None in type.shape]
        known = flow.sizes.of((self.outside[slot], self.types[slot]) for slot in dynamic) if dynamic else ()
        self._sizes = dict(zip(dynamic, known))
        self.key: Hashable = (known, *[(op.kernel, op.site.extents, operands) for op, operands in self.items])

    def is_moved(self, op: Op) -> bool:
        """Whether the op computes with the window's data, or is a view of what it computes. Others are copied."""
        return self._flow.origin(op.results[0]).definer in self.window.ops

    def obstacle(self) -> str | None:
        """Why its ops cannot wait until the last of them, where the call will stand."""
        memory, ops = (
            self._flow.memory,
            [op for op, _ in self.items if op.step and op.results[0] not in self._flow.made],
        )
        start, end = min(op.site.start for op in ops), ops[-1].site.start
        is_in_one_block = all(op.site.block is ops[-1].site.block for op in ops)
        if memory.may_change(
            [each for slot, each in self.outside.items() if slot.kind != "size"],
            start,
            end if is_in_one_block else sys.maxsize,
        ):
            return "a buffer that it reads may be written between its ops"
        if any(not op.is_pure and memory.writes_before(op.site.start) < memory.writes_before(end) for op in ops):
            return "it asserts, and an op with side effects stands between its ops"
        if self._asserts_on_a_size():
            return "it asserts something of a size"
        return None

    def _asserts_on_a_size(self) -> bool:
        """A size is made anew from any extent that the ops need to equal it, and the assert may check just that."""
        sized: set[int] = set()  # the items whose elements depend on a size
        for number, (op, operands) in enumerate(self.items):
            takes_a_size = isinstance(op.step, Linalg | Scalar) and any(slot.kind == "size" for slot in operands)
            if takes_a_size or any(slot.kind == "result" and slot.number in sized for slot in operands):
                sized.add(number)
        return any(not self.items[number].op.is_pure for number in sized)

    def _result(self, variable: Variable, argument: int | None) -> Slot:
        """`argument` is the one that the value is a view of."""
        op = variable.definer
        assert op
        if (number := self._numbers.get((op, argument))) is None:
            self._depth += 1
            if self._depth + len(self.items) > _MOST_ITEMS:
                raise Refusal("size", "it has too many ops")
            operands = tuple([self._operand(op, position, argument) for position in range(len(op.operands))])
            self._depth -= 1
            number = self._numbers[op, argument] = len(self.items)
            self.items.append(Item(op, operands))
        return Slot("result", number, op.results.index(variable))

    def _operand(self, op: Op, position: int, viewed: int | None) -> Slot:
        flow, variable = self._flow, op.operands[position]
        is_read = position in flow.parts[op].reads
        if not is_read and _is_size(op, position) and not variable.constant:
            return self._outside("size", op, position)
        argument = self._places.get((op, position), viewed) if is_read else None
        if argument is not None:
            if variable is not self.arguments[argument].variable:
                return self._result(variable, argument)
            return self._filled(Slot("argument", argument), op, position)
        # The shape that a static `tensor.reshape` takes is a constant that is not read as one.
        is_shape = op.name == "tensor.reshape" and position == 1
        if is_shape and not (variable in flow.made or (variable.definer and not variable.definer.operands)):
            raise Refusal("shape", "it reshapes by sizes that it does not know")
        if is_shape or variable in flow.made or flow.origin(variable).definer in self.window.ops:
            return self._result(variable, None)
        return self._outside("blank", op, position)

    def _outside(self, kind: Literal["size", "blank"], op: Op, position: int) -> Slot:
        return self._filled(self._slots.setdefault(op.operands[position], Slot(kind, len(self._slots))), op, position)

    def _filled(self, slot: Slot, op: Op, position: int) -> Slot:
        if slot not in self.outside:
            self.outside[slot], self.types[slot] = op.operands[position], type_at(op, position)
        return slot

    def _given(self, terms: Terms, slot: Slot) -> Tensor:
        """Its sizes are related as they are where the call will stand."""
        type = self.types[slot]
        sizes = (size.whole(terms) for size in self._sizes.get(slot, ()))
        if slot.kind == "size":
            return Tensor(type, (), size_term(terms, next(sizes), type.element))
        shape = tuple([next(sizes) if extent is None else terms.static(extent) for extent in type.shape])
        return Tensor(type, shape, any_element(terms, GIVEN, type.element, slot, shape))

    def evaluated(self) -> tuple[Computation, dict[Slot, Tensor]]:
        """What it computes, and what each slot from outside holds."""
        algebra = Algebra(frozenset())
        slots = [Slot("argument", place) for place in range(len(self.arguments))]
        if any(self.types[slot].kind != "tensor" for slot in slots):
            raise Refusal("operands", "it takes a number that is no constant")
        outside = {slot: self._given(algebra.terms, slot) for slot in self.types}
        values = Evaluator[Slot](lambda slot, type: given(algebra.terms, slot, type), outside)
        side = Side(algebra, Equalities(), is_original=True)

        def run() -> None:
            for number, (op, operands) in enumerate(self.items):
                if step := op.step:
                    places = [op.kernel.operands.index(operand) for operand in step.operands]
                    tensors = [values.tensor_of(operands[at], type_at(op, at)) for at in places]
                    values.run(side, step, tensors, [Slot("result", number, at) for at in range(len(op.results))])

        settled(side, run)
        if (result := values.tensors[self.result_slot]).type.kind != "tensor":
            raise Refusal("operands", "its result is no tensor")
        return Computation(side, [outside[slot] for slot in slots], result), outside


def _is_size(op: Op, position: int) -> bool:
    return op.kernel.operands[position].type == INDEX or isinstance(op.step, FromElements)
