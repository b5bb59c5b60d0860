"""Some ops of one block, cut out of the graph so that a rule and the prover can look at them alone."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import NamedTuple

from ..graph.memory import Memory
from ..graph.nodes import Op, Variable
from ..ir.payload import Value, split_use
from ..ir.storage import Storage, may_overlap
from ..kernels.kernel import Kernel, LinalgKernel
from ..kernels.memo import Kernels
from ..steps import FRESH, Change, KnownStep, known_with_values, results_of
from ..syntax.linalg_reader import WrittenOp


class View(NamedTuple):
    """All that a rule may know. The last step is the one to replace, and the others give its operands."""

    steps: tuple[KnownStep, ...]
    kernels: tuple[Kernel, ...]  # one for each step
    used: tuple[int, ...]  # the positions of the last step's results that are used
    places: dict[str, int]  # for each value's name, its place among the window's variables
    written: WrittenOp | None  # how the last step was written, if it is one of the user's structured ops
    storage: dict[str, Storage]  # by name, of the memrefs that may overlap others


class Window:
    """Windows with equal keys have equal views, as the view is made from what the key holds and nothing else."""

    __slots__ = ("_constants", "_overlaps", "_used", "_wiring", "key", "last", "ops", "variables")

    def __init__(self, kernels: Kernels, memory: Memory, ops: Sequence[Op]) -> None:
        self.ops = ops
        self.last = ops[-1]
        places: dict[Variable, int] = {}
        self._wiring: list[tuple[Kernel, tuple[int, ...]]] = []
        for op in ops:
            wires = [places.setdefault(each, len(places)) for each in op.operands + op.results]
            self._wiring.append((op.kernel or kernels.of(op), tuple(wires)))
        self.variables = list(places)
        self._constants = list(map(kernels.constant_of, self.variables))
        results = self.last.results
        self._used = tuple([at for at, result in enumerate(results) if result.uses]) if len(results) > 1 else (0,)
        self._overlaps = () if results else _overlaps(memory, self.variables)
        self.key: Hashable = (*self._wiring, *self._constants, self._used, self._overlaps)

    def key_with(self, kernel: Kernel) -> Hashable:
        """The key that the window would have with another kernel for its last op."""
        return (*self._wiring[:-1], (kernel, self._wiring[-1][1]), *self._constants, self._used, self._overlaps)

    def view(self) -> View:
        kernels = tuple(kernel for kernel, _ in self._wiring)
        # The last op keeps its own names, as messages and its spellings of types use them.
        names = {place: f"%{FRESH}{place}" for place in range(len(self.variables))}
        own_names = reversed(_places_by_name(*self._wiring[-1]))
        names.update({place: name for name, place in own_names if FRESH not in name})
        changes = [self._renaming(_places_by_name(*wiring), names) for wiring in self._wiring]
        steps = tuple(known_with_values(_step(kernel), change) for kernel, change in zip(kernels, changes))
        last = kernels[-1]
        written = last.written if isinstance(last, LinalgKernel) else None
        used = self._used if self.last.results else ()
        # Each pair that may overlap counts as a piece of memory that the two share.
        storage: dict[str, Storage] = {
            names[place]: frozenset(pair for pair in self._overlaps if place in pair)
            for place in set().union(*self._overlaps)
        }
        return View(steps, kernels, used, {name: place for place, name in names.items()}, written, storage)

    def _renaming(self, places_by_name: list[tuple[str, int]], names: dict[int, str]) -> Change:
        places = {split_use(name): place for name, place in places_by_name}

        def renamed(value: Value) -> Value:
            place = places[split_use(value.name)]
            return Value(names[place], value.type, self._constants[place])

        return renamed


def _overlaps(memory: Memory, variables: list[Variable]) -> tuple[tuple[int, int], ...]:
    """The pairs of places whose variables may share memory."""
    storage = enumerate(map(memory.storage, variables))
    return tuple(
        (left, right) for (left, first), (right, second) in combinations(storage, 2) if may_overlap(first, second)
    )


def _step(kernel: Kernel) -> KnownStep:
    assert kernel.step
    return kernel.step


def _places_by_name(kernel: Kernel, places: tuple[int, ...]) -> list[tuple[str, int]]:
    return list(zip([*kernel.operands, *(result.name for result in results_of(_step(kernel)))], places))
