"""How often each op of a text runs, where that can be told."""

from __future__ import annotations

from ..graph.nodes import Block
from ..graph.symbols import Definition, SymbolTables
from ..records import NamedTuple
from .loops import trips


class Runs(NamedTuple):
    """A guess counts a loop of unknown length, or a recursion, once."""

    number: int = 1
    is_guess: bool = False

    def times(self, other: Runs) -> Runs:
        return Runs(self.number * other.number, self.is_guess or other.is_guess)


_Callers = dict[Definition, dict[Definition, list[Runs]]]  # of each function, with the runs of each of their calls


def runs_of_functions(tables: SymbolTables) -> dict[Definition, Runs]:
    """A function runs as often as it is called. Recursion counts as no call, and an entry point runs once."""
    callers: _Callers = {function: {} for function in tables.functions}
    for function, calls in callers.items():
        for caller, call in tables.calls_of(function):
            calls.setdefault(caller, []).append(runs_in(tables, call.block))
    runs: dict[Definition, Runs] = {}
    dead = _dead(tables)
    for function in _callers_first(callers):
        parts = [runs[caller].times(each) for caller, calls in callers[function].items() for each in calls]
        is_guess = len(parts) < len(tables.calls_of(function)) or any(each.is_guess for each in parts)
        runs[function] = Runs(sum(each.number for each in parts) if parts else int(function not in dead), is_guess)
    return runs


def _dead(tables: SymbolTables) -> set[Definition]:
    """The private functions that nothing mentions, in a module that has public ones."""
    private = {each for each in tables.functions if each.header and "private" in each.header.keywords}
    open_tables = {each.gap.block for each in tables.functions if each not in private}
    uncalled = {each for each in private if each.gap.block in open_tables and not tables.calls_of(each)}
    others = (gap for gap in tables.gaps if not gap.is_function) if uncalled else ()
    mentioned = {symbol for gap in others for symbol in gap.symbols}
    return {each for each in uncalled if each.name not in mentioned}


def _callers_first(callers: _Callers) -> list[Definition]:
    """Takes out of `callers` each call that closes a cycle, as seen from the functions that nothing calls."""
    callees: dict[Definition, list[Definition]] = {function: [] for function in callers}
    for function, counts in callers.items():
        for caller in counts:
            callees[caller].append(function)
    finished: dict[Definition, None] = {}
    for root in sorted(callers, key=lambda function: bool(callers[function])):
        path = {} if root in finished else {root: iter(callees[root])}
        while path:
            caller = next(reversed(path))
            if (callee := next(path[caller], None)) is None:
                finished[path.popitem()[0]] = None
            elif callee in path:
                del callers[callee][caller]
            elif callee not in finished:
                path[callee] = iter(callees[callee])
    return list(reversed(finished))


def runs_in(tables: SymbolTables, block: Block) -> Runs:
    """How often a block runs each time that its function does."""
    runs, owner = Runs(), block.region.owner
    while owner and not owner.is_function:
        count = trips(tables.kernels, owner)
        runs = runs.times(Runs(is_guess=True) if count is None else Runs(count))
        owner = owner.block.region.owner
    return runs
