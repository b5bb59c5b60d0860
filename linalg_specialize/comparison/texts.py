"""Compares two whole texts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from ..errors import SpecializeError
from ..options.choices import Options
from ..records import NamedTuple
from ..syntax.source import Malformed, Source
from .difference import Difference, Spot
from .items import Function
from .lockstep import Prover, prove_equal, prove_rewritten
from .program import Program
from .search import Search
from .spine import Spine
from .verdicts import Comparison, Place, Verdict

OUTPUT_NAME = "<output>"
_OUR_BUG = "This is a bug in linalg-specialize, and nothing was written."
_ELISION = "and such weights can only be paired in their order"
_REST = None  # the key of all that is outside functions


def compare_sources(first: Source, second: Source, options: Options) -> Comparison:
    """The verdict on each function, and on what is outside functions."""
    before = Program(first, options.input_release, options.split_marker, keep_going=options.keep_going)
    after = Program(second, options.target, options.split_marker, keep_going=options.keep_going)
    comparer = _Comparer(before, after, options, prove_equal, Search(options.fastmath))
    comparison = comparer.comparison()
    if comparison.proved and not comparer.has_bodies:
        places = tuple(Place(source.path, 1, 1) for source in (first, second))
        message = (
            "the two texts have no function in common" if comparer.has_functions else "neither text defines a function"
        )
        return Comparison(options.target, (Verdict(None, False, False, message, places),))
    return comparison


def verify(source: Source, output: Source, options: Options, prover: Prover = prove_rewritten) -> None:
    """Raises an error unless the output of a run, read anew, is proved to compute what its input does."""
    original = Program(source, options.input_release, options.split_marker, keep_going=True)
    try:
        rewritten = Program(output, options.target, options.split_marker, keep_going=True)
    except SpecializeError as error:
        message = f"--verify cannot read the output: {error.message}. {_OUR_BUG}"
        raise SpecializeError(message, source.path, 1, 1, error.excerpt) from None
    failure = _first_failure(original, rewritten, options, prover)
    if failure is None:
        return
    # A text that is not even proved equal to itself is not valid MLIR, and that is no fault of the rewrite.
    if flaw := _first_failure(original, original, options, prover):
        place = flaw.places[0]
        message = f"--verify cannot follow the input: {flaw.message}"
        raise SpecializeError(message, source.path, place.line or 1, place.column or 1)
    place = failure.places[0]
    message = f"--verify cannot prove the output: {failure.message}. {_OUR_BUG}"
    raise SpecializeError(message, source.path, place.line or 1, place.column or 1, failure.side_by_side())


def _first_failure(original: Program, rewritten: Program, options: Options, prover: Prover) -> Verdict | None:
    verdicts = _Comparer(original, rewritten, options, prover).comparison().verdicts
    return next((verdict for verdict in verdicts if not verdict.proved), None)


class _Mention(NamedTuple):
    """Where a function first mentions a symbol, in the first text."""

    key: Hashable  # of the function
    offset: int


class _Comparer:
    """Pairs the functions of two programs, and gives each pair to the prover."""

    def __init__(
        self, first: Program, second: Program, options: Options, prover: Prover, search: Search | None = None
    ) -> None:
        self._programs = (first, second)
        self._options = options
        self._prover = prover
        self._search = search
        self.has_bodies = False
        self.has_functions = False
        self._verdicts: dict[Hashable, Verdict] = {}
        self._mentions: dict[str, list[_Mention]] = {}  # by symbol
        self._named: set[str] = set()  # the symbols that either text mentions, other than in a call that is followed
        first.constants.shared = second.constants.shared = {*first.constants.digests.values()} & {
            *second.constants.digests.values()
        }

    def comparison(self) -> Comparison:
        first_rest, second_rest = (self._spine(program, None) for program in self._programs)
        shared = {each.name for each in first_rest.functions} & {each.name for each in second_rest.functions}
        for program in self._programs:
            program.shared_functions = shared
        first, second = self._by_key(first_rest.functions), self._by_key(second_rest.functions)
        verdicts = {key: self._compare_functions(key, first.get(key), second.get(key)) for key in {**first, **second}}
        for key, verdict in verdicts.items():
            pair = first.get(key), second.get(key)
            has_body = any(function and function.body for function in pair)
            self.has_functions |= has_body
            if has_body if verdict.proved else not self._is_unseen(*pair):
                self._verdicts[key] = verdict
                self.has_bodies |= has_body
        self._verdicts[_REST] = self._compare_spines(_REST, None, first_rest, second_rest)
        self._doubt_users()
        has_only_functions = not first_rest.items and not first_rest.ops
        if has_only_functions and self._verdicts[_REST].proved:
            del self._verdicts[_REST]
        return Comparison(self._options.target, tuple(self._verdicts.values()))

    def _is_unseen(self, first: Function | None, second: Function | None) -> bool:
        """Whether a private function counts only through calls that were followed, and so may come, go or change."""
        sides = [(program, function) for program, function in zip(self._programs, (first, second)) if function]
        name = sides[0][1].name
        is_private = all(program.header(function.gap).startswith("private") for program, function in sides)
        is_called = all(name in program.called for program, _ in sides)
        return is_private and name not in self._named and (len(sides) == 1 or is_called)

    def _by_key(self, functions: list[Function]) -> dict[Hashable, Function]:
        """Functions pair up by name, within the same module and the same part of a split file."""
        is_split = all(program.has_parts for program in self._programs)
        repeats: Counter[Hashable] = Counter()
        by_key: dict[Hashable, Function] = {}
        for function in functions:
            key = (function.name, function.scope, function.part if is_split else None)
            repeats[key] += 1
            by_key[key, repeats[key]] = function
        return by_key

    def _compare_functions(self, key: Hashable, first: Function | None, second: Function | None) -> Verdict:
        before, after = self._programs
        spines = [
            self._spine(program, function) for program, function in ((before, first), (after, second)) if function
        ]
        absent = Spot(None, "no such function")
        if first is None:
            assert second
            return self._unproved(second.name, "the first text lacks it", absent, Spot(second.gap.start))
        if second is None:
            return self._unproved(first.name, "the second text lacks it", Spot(first.gap.start), absent)
        old, new = Spot(first.gap.start, before.header(first.gap)), Spot(second.gap.start, after.header(second.gap))
        kinds = {(each.gap.plain_name.removesuffix(".func"), each.body is None) for each in (first, second)}
        if old.formula != new.formula or len(kinds) > 1:
            return self._unproved(first.name, "its signature, its visibility or its attributes have changed", old, new)
        verdict = self._compare_spines(key, first.name, *spines)
        if verdict.proved or self._search is None:
            return verdict
        return verdict._replace(counterexample=self._search.counterexample(*spines))

    def _spine(self, program: Program, function: Function | None) -> Spine:
        try:
            spine = Spine(program, function)
        except Malformed as problem:
            raise program.source.error(problem) from None
        self._named.update(spine.symbols)
        return spine

    def _compare_spines(self, key: Hashable, name: str | None, first: Spine, second: Spine) -> Verdict:
        for symbol, offset in first.symbols.items():
            self._mentions.setdefault(symbol, []).append(_Mention(key, offset))
        if first.weights.elided != second.weights.elided:
            message = f"the two texts have different numbers of elided weights, {_ELISION}"
            return self._unproved(name, message, Spot(first.entry.start + 1), Spot(second.entry.start + 1))
        try:
            is_reordered = self._prover(first, second, self._options.fastmath)
        except Difference as difference:
            why = f"; its weights are elided, {_ELISION}" if first.weights.may_be_mixed_up else ""
            return self._unproved(name, difference.message + why, *difference.spots)
        return Verdict(name, proved=True, reordered=is_reordered)

    def _unproved(self, name: str | None, message: str, *spots: Spot) -> Verdict:
        places = []
        for program, (offset, formula) in zip(self._programs, spots):
            line, column = (0, 0) if offset is None else program.source.locate(offset)
            places.append(Place(program.source.path, line, column, formula))
        return Verdict(name, proved=False, message=message, places=tuple(places))

    def _doubt_users(self) -> None:
        """Takes back the proof of each function that refers to an unproved function or global."""
        functions = {verdict.function for verdict in self._verdicts.values()}
        defined_outside = [symbol for symbol in self._mentions if symbol not in functions]
        doubted = [verdict.function for verdict in self._verdicts.values() if not verdict.proved]
        for name in doubted:  # the list grows as the doubt spreads
            symbols = defined_outside if name is None else [name]
            for symbol in symbols:
                doubted += self._doubt_users_of(symbol)

    def _doubt_users_of(self, symbol: str) -> list[str | None]:
        """Returns the names of those that had counted as proved."""
        names = []
        for key, offset in self._mentions.get(symbol, ()):
            if (user := self._verdicts.get(key)) and user.proved:
                self._verdicts[key] = self._unproved(
                    user.function, f"it relies on @{symbol}, which is not", Spot(offset), Spot()
                )
                names.append(user.function)
        return names
