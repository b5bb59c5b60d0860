"""Lists the sets of ops that may be a composite, by what they hold and by how many values enter them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import cache

from ..composites.composite import REDUCTIONS, Composite
from ..composites.meaning import typical_form
from ..graph.nodes import Op, Variable
from ..reals.forms import EXP, SUM, Form
from ..records import NamedTuple
from .flow import Flow

_MOST_OPS = 48  # that compute, in one composite
_MOST_STEPS = 4000  # of the search from one op
_MOST_SHARED = 2  # ops of a near miss whose results are used outside it too
_MOST_REUSED = 2  # tensors that a value which is used twice, or a constant, may stand in for
_FUNCTIONS = ("exp", "log", "tanh", "erf")
_INVERSES = {"exp": "log", "log": "exp"}  # which may cancel, as in `exp(log_softmax(x))`
_REPEATS = 4  # fusion computes a value again for each use
_REPEATS_OF_A_SUM = 6  # it may also go an axis at a time

Functions = tuple[str, ...]  # sorted, each as often as it is computed


_Undecided = tuple[int, Op, frozenset[Variable]]  # where an op starts, the op, and its results that a window reads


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
        self._least_sums = {each: _sums(typical_form(each)) for each in composites}
        self.growing = cache(self._growing)
        self.complete = cache(self._complete)

    def _growing(self, functions: Functions, inputs: int) -> list[Composite]:
        """Those that a window may still become."""
        has = Counter(functions)
        return [
            composite
            for composite, needs in self._needs.items()
            if inputs <= len(composite.tensors)
            and has["sum"] <= _REPEATS_OF_A_SUM * needs["sum"]
            and sum(max(has[name] - _REPEATS * needs[name] - needs[_INVERSES.get(name, "")], 0) for name in _FUNCTIONS)
            <= (self.keeps_near_misses and needs.total() > 1)
        ]

    def _complete(self, functions: Functions, inputs: int) -> list[Composite]:
        return [
            composite
            for composite in self.growing(functions, inputs)
            if inputs + _MOST_REUSED >= len(composite.tensors)
            and functions.count("sum") >= self._least_sums[composite]
            and set(+self._needs[composite]) <= set(functions)
        ]


def _needs(composite: Composite) -> Counter[str]:
    """The functions that it takes of its tensors, and how often its text calls each."""
    atoms = list(typical_form(composite).atoms())
    needs = Counter({atom.kind: max(composite.count(atom.kind), 1) for atom in atoms if atom.kind in _FUNCTIONS})
    needs["sum"] = composite.count(*REDUCTIONS)
    needs["sqrt"] = int(_has_root(typical_form(composite)))
    return needs


def _sums(form: Form) -> int:
    """How many sums it needs at the least. Several over the same indices may be one sum of several terms."""
    return len({(atom.indices, atom.free) for atom in form.atoms() if atom.kind == SUM})


def _has_root(form: Form) -> bool:
    return any(
        (atom.kind != EXP and not power.is_whole) or any(map(_has_root, atom.args))
        for product in form.terms
        for atom, power in product
    )


def windows(flow: Flow, root: Op, sieve: Sieve, taken: Set[Op]) -> Iterator[tuple[Window, list[Composite]]]:
    """It goes back from the root, and takes in or leaves out each op in turn, the latest first."""
    most_shared = _MOST_SHARED if sieve.keeps_near_misses else 0
    pending = [_with(flow, Window(root, frozenset(), frozenset(), ()), [], root)]
    for _ in range(_MOST_STEPS):
        if not pending:
            break
        window, undecided = pending.pop()
        _, ops, inputs, functions, shared = window
        if not sieve.growing(functions, len(inputs)):
            continue
        if not undecided:
            if composites := sieve.complete(functions, len(inputs)):
                yield window, composites
            continue
        *others, (_, op, values) = undecided
        pending.append((Window(root, ops, inputs | values, functions, shared), others))
        if not flow.all_readers(op) <= ops:
            window = Window(root, ops, inputs, functions, (*shared, op))
        if len(window.shared) <= most_shared and len(ops) < _MOST_OPS and op not in taken:
            pending.append(_with(flow, window, others, op))


def _with(flow: Flow, window: Window, undecided: Sequence[_Undecided], op: Op) -> tuple[Window, Sequence[_Undecided]]:
    """The window with one more op, and the ops that may yet be taken in, in order."""
    root, ops, inputs, functions, shared = window
    by_start = {each[0]: each for each in undecided}
    for origin in flow.inputs[op]:
        definer = origin.definer
        if definer and definer in flow.inputs and definer.site.block is root.site.block:
            start = definer.site.start
            by_start[start] = (start, definer, frozenset([origin, *(by_start[start][2] if start in by_start else ())]))
        else:
            inputs |= {origin}
    own = flow.parts[op].functions
    functions = tuple(sorted(functions + own)) if own else functions
    return Window(root, ops | {op}, inputs, functions, shared), sorted(by_start.values())
