"""Lists the sets of ops that may be a composite, by what they hold and by how many values enter them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import cache

from ..composites.composite import REDUCTIONS, Composite
from ..composites.meaning import typical_form
from ..graph.nodes import Op, Variable
from ..reals.forms import EXP, Form
from ..records import NamedTuple
from .flow import Flow

_MOST_OPS = 48  # that compute, in one composite
_MOST_STEPS = 4000  # of the search from one op
_MOST_SHARED = 2  # ops of a near miss whose results are used outside it too
_MOST_REUSED = 2  # tensors that a value which is used twice, or a constant, may stand in for
_FUNCTIONS = ("exp", "log", "tanh", "erf")
_REPEATS = 4  # fusion computes a value again for each use, and a sum may go an axis at a time

Functions = tuple[str, ...]  # sorted, each as often as it is computed


class Window(NamedTuple):
    """The ops that compute, of which only the root's result is wanted. `inputs` are the origins of their data."""

    root: Op
    ops: frozenset[Op]
    inputs: frozenset[Variable]
    functions: Functions
    shared: tuple[Op, ...] = ()  # those whose results are used outside it too, which makes it a near miss


class Sieve:
    """Tells the windows that can be none of the composites. A near miss may have one function more."""

    def __init__(self, composites: Sequence[Composite], *, keeps_near_misses: bool) -> None:
        self.keeps_near_misses = keeps_near_misses
        self._needs = {composite: _needs(composite) for composite in composites}
        self.growing = cache(self._growing)
        self.complete = cache(self._complete)

    def _growing(self, functions: Functions, inputs: int) -> list[Composite]:
        """Those that a window may still become."""
        has = Counter(functions)
        return [
            composite
            for composite, needs in self._needs.items()
            if inputs <= len(composite.tensors)
            and has["sum"] <= _REPEATS * needs["sum"]
            and sum(max(has[name] - _REPEATS * needs[name], 0) for name in _FUNCTIONS)
            <= (self.keeps_near_misses and needs.total() > 1)
        ]

    def _complete(self, functions: Functions, inputs: int) -> list[Composite]:
        return [
            composite
            for composite in self.growing(functions, inputs)
            if inputs + _MOST_REUSED >= len(composite.tensors) and set(+self._needs[composite]) <= set(functions)
        ]


def _needs(composite: Composite) -> Counter[str]:
    """The functions that it takes of its tensors, and how often its text calls each."""
    atoms = list(typical_form(composite).atoms())
    needs = Counter({atom.kind: max(composite.count(atom.kind), 1) for atom in atoms if atom.kind in _FUNCTIONS})
    needs["sum"] = composite.count(*REDUCTIONS)
    needs["sqrt"] = int(_has_root(typical_form(composite)))
    return needs


def _has_root(form: Form) -> bool:
    return any(
        (atom.kind != EXP and not power.is_whole) or any(map(_has_root, atom.args))
        for product in form.terms
        for atom, power in product
    )


def windows(flow: Flow, root: Op, sieve: Sieve, taken: Set[Op]) -> Iterator[tuple[Window, list[Composite]]]:
    """It goes back from the root, and takes in or leaves out each op in turn, the latest first."""
    most_shared = _MOST_SHARED if sieve.keeps_near_misses else 0
    pending = [_with(flow, Window(root, frozenset(), frozenset(), ()), (), root)]
    for _ in range(_MOST_STEPS):
        if not pending:
            break
        window, undecided = pending.pop()
        if not sieve.growing(window.functions, len(window.inputs)):
            continue
        if not undecided:
            if composites := sieve.complete(window.functions, len(window.inputs)):
                yield window, composites
            continue
        op = max((each.definer for each in undecided if each.definer), key=lambda op: op.site.start)
        others = tuple([each for each in undecided if each.definer is not op])
        pending.append((window._replace(inputs=window.inputs.union(undecided).difference(others)), others))
        if not all(flow.readers(result) <= window.ops for result in op.results):
            window = window._replace(shared=(*window.shared, op))
        if len(window.shared) <= most_shared and len(window.ops) < _MOST_OPS and op not in taken:
            pending.append(_with(flow, window, others, op))


def _with(flow: Flow, window: Window, undecided: tuple[Variable, ...], op: Op) -> tuple[Window, tuple[Variable, ...]]:
    """The window with one more op, and the values whose ops may yet be taken in."""
    inputs, block = window.inputs, window.root.site.block
    for origin in flow.inputs[op]:
        if origin.definer in flow.inputs and origin.definer and origin.definer.site.block is block:
            undecided += (origin,)
        else:
            inputs |= {origin}
    own = flow.parts[op].functions
    functions = tuple(sorted(window.functions + own)) if own else window.functions
    return Window(window.root, window.ops | {op}, inputs, functions, window.shared), undecided
