"""Some ops of one block, cut out of the graph so that a rule and the prover can look at them alone."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import combinations

from ..graph.memory import Memory
from ..graph.nodes import Op, Variable
from ..ir.constant import Constant
from ..ir.payload import NEW, Value
from ..ir.storage import APART, Storage, may_overlap
from ..ir.types import Type
from ..kernels.kernel import Kernel, LinalgKernel, Style
from ..ops.step import Step
from ..proof.prover import Overlaps
from ..records import NamedTuple
from ..syntax.linalg_reader import WrittenOp


class View(NamedTuple):
    """All that a rule may know. The last step is the one to replace, and the others give its operands."""

    steps: tuple[Step, ...]
    kernels: tuple[Kernel, ...]  # one for each step
    used: tuple[int, ...]  # the positions of the last step's results that are used
    places: dict[Value, int]  # among the window's variables
    style: Style  # of the last step
    storage: Overlaps

    @property
    def written(self) -> WrittenOp | None:
        """How the last step was written, if it is one of the user's structured ops."""
        last = self.kernels[-1]
        return last.written if isinstance(last, LinalgKernel) else None


class Window:
    """Windows with equal keys have equal views, as a view is made from what the keys hold and nothing else.

    `key` leaves out `extents`, which a view needs unless it keeps the holes of its one op.
    """

    __slots__ = ("_constants", "_overlaps", "_used", "_wiring", "key", "last", "ops", "variables")

    def __init__(self, memory: Memory, ops: Sequence[Op]) -> None:
        self.ops = ops
        self.last = ops[-1]
        places: dict[Variable, int] = {}
        self._wiring: list[tuple[Kernel, tuple[int, ...]]] = []
        self._constants: list[Constant | None] = []
        for op in ops:
            wires = []
            for variable in op.operands + op.results:
                if variable not in places:
                    places[variable] = len(places)
                    self._constants.append(variable.constant)
                wires.append(places[variable])
            self._wiring.append((op.kernel, tuple(wires)))
        self.variables = list(places)
        results = self.last.results
        self._used = tuple([at for at, result in enumerate(results) if result.uses]) if len(results) > 1 else (0,)
        self._overlaps = () if results else _overlaps(memory, self.variables)
        self.key: Hashable = (*self._wiring, *self._constants, self._used, self._overlaps)

    @property
    def extents(self) -> Hashable:
        return tuple([op.site.extents for op in self.ops])

    def view(self, *, keeps_holes: bool) -> View:
        values: dict[tuple[int, Type], Value] = {}
        steps, style = [], self.last.kernel.style
        # The last op comes first, as it keeps its own names for messages, and its values where they are right.
        for op, (kernel, wires) in reversed(list(zip(self.ops, self._wiring))):
            assert kernel.step
            changed = {}
            for own, place in zip([*kernel.operands, *kernel.step.results], wires):
                type, constant = own.type if keeps_holes else own.type.filled(op.site.extents), self._constants[place]
                is_right = op is self.last and type is own.type and constant == own.constant
                new = own if is_right else Value(own.name if op is self.last else NEW, type, constant)
                changed[own] = values.setdefault((place, type), new)
            steps.append(kernel.step.with_values(changed.__getitem__))
            if op is self.last:
                spellings = {
                    changed.get(key, key) if isinstance(key, Value) else key: text
                    for key, text in style.spellings.items()
                }
                style = style._replace(spellings=spellings)
        places = {value: place for (place, _), value in values.items()}
        kernels = tuple(kernel for kernel, _ in self._wiring)
        return View(
            tuple(reversed(steps)),
            kernels,
            self._used if self.last.results else (),
            places,
            style,
            self._storage(places),
        )

    def _storage(self, places: dict[Value, int]) -> Overlaps:
        """Each pair that may overlap counts as a piece of memory that the two share."""
        storage: dict[Value, Storage] = {}
        for pair in combinations([value for value in places if value.type.kind == "memref"], 2):
            low, high = sorted(map(places.__getitem__, pair))
            if low == high or (low, high) in self._overlaps:
                storage |= {value: storage.get(value, APART) | {pair} for value in pair}
        return storage


def _overlaps(memory: Memory, variables: list[Variable]) -> tuple[tuple[int, int], ...]:
    """The pairs of places whose variables may share memory."""
    storage = enumerate(map(memory.storage, variables))
    return tuple(
        (left, right) for (left, first), (right, second) in combinations(storage, 2) if may_overlap(first, second)
    )
