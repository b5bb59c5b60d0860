"""Compares two whole texts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from ..errors import SpecializeError
from ..options.choices import Options
from ..records import NamedTuple
from ..syntax.source import Malformed, Source
from .difference import Difference, Spot
from .lockstep import Prover, prove_equal, prove_rewritten
from .program import Program
from .spine import RESOURCES, Function, Spine
from .verdicts import Comparison, Place, Verdict

OUTPUT_NAME = "<output>"
_OUR_BUG = "This is a bug in linalg-specialize, and nothing was written."
_ELISION = "and such weights can only be paired in their order"
_REST = None  # the key of all that is outside functions


def compare_sources(first: Source, second: Source, options: Options) -> Comparison:
    """The verdict on each function, and on what is outside functions."""
    before = Program(first, options.input_release, options.split_marker, keep_going=options.keep_going)
    after = Program(second, options.target, options.split_marker, keep_going=options.keep_going)
    comparer = _Comparer(before, after, options, prove_equal)
    comparison = comparer.comparison()
    if comparison.proved and not comparer.has_bodies:
        places = tuple(Place(source.path, 1, 1) for source in (first, second))
        return Comparison(options.target, (Verdict(None, False, False, "neither text defines a function", places),))
    return comparison


def verify(source: Source, output: Source, options: Options) -> None:
    """Raises an error unless the output of a run, read anew, is proved to compute what its input does."""
    original = Program(source, options.input_release, options.split_marker, keep_going=True)
    try:
        rewritten = Program(output, options.target, options.split_marker, keep_going=True)
    except SpecializeError as error:
        message = f"--verify cannot read the output: {error.message}. {_OUR_BUG}"
        raise SpecializeError(message, source.path, 1, 1, error.excerpt) from None
    failure = _first_failure(original, rewritten, options)
    if failure is None:
        return
    # A text that is not even proved equal to itself is not valid MLIR, and that is no fault of the rewrite.
    if flaw := _first_failure(original, original, options):
        place = flaw.places[0]
        message = f"--verify cannot follow the input: {flaw.message}"
        raise SpecializeError(message, source.path, place.line or 1, place.column or 1)
    place = failure.places[0]
    message = f"--verify cannot prove the output: {failure.message}. {_OUR_BUG}"
    raise SpecializeError(message, source.path, place.line or 1, place.column or 1, failure.side_by_side())


def _first_failure(original: Program, rewritten: Program, options: Options) -> Verdict | None:
    verdicts = _Comparer(original, rewritten, options, prove_rewritten).comparison().verdicts
    return next((verdict for verdict in verdicts if not verdict.proved), None)


class _Mention(NamedTuple):
    """Where a function first mentions a symbol, in the first text."""

    key: Hashable  # of the function
    offset: int


class _Comparer:
    """Pairs the functions of two programs, and gives each pair to the prover."""

    def __init__(self, first: Program, second: Program, options: Options, prover: Prover) -> None:
        self._programs = (first, second)
        self._options = options
        self._prover = prover
        self.has_bodies = False
        self._verdicts: dict[Hashable, Verdict] = {}
        self._mentions: dict[str, list[_Mention]] = {}  # by symbol

    def comparison(self) -> Comparison:
        first_rest, second_rest = (_spine(program, None) for program in self._programs)
        first, second = self._by_key(first_rest.functions), self._by_key(second_rest.functions)
        for key, function in {**first, **second}.items():
            verdict = self._compare_functions(key, first.get(key), second.get(key))
            self.has_bodies |= function.body is not None
            if function.body or not verdict.proved:
                self._verdicts[key] = verdict
        self._verdicts[_REST] = self._compare_spines(_REST, None, first_rest, second_rest)
        self._doubt_users()
        has_only_functions = not first_rest.items and not first_rest.ops
        if has_only_functions and self._verdicts[_REST].proved:
            del self._verdicts[_REST]
        return Comparison(self._options.target, tuple(self._verdicts.values()))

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
        absent = Spot(None, "no such function")
        if first is None:
            assert second
            return self._unproved(second.name, "the first text lacks it", absent, Spot(second.gap.start))
        if second is None:
            return self._unproved(first.name, "the second text lacks it", Spot(first.gap.start), absent)
        before, after = self._programs
        old, new = Spot(first.gap.start, before.header(first.gap)), Spot(second.gap.start, after.header(second.gap))
        kinds = {(each.gap.plain_name.removesuffix(".func"), each.body is None) for each in (first, second)}
        if old.formula != new.formula or len(kinds) > 1:
            return self._unproved(first.name, "its signature, its visibility or its attributes have changed", old, new)
        return self._compare_spines(key, first.name, _spine(before, first), _spine(after, second))

    def _compare_spines(self, key: Hashable, name: str | None, first: Spine, second: Spine) -> Verdict:
        for symbol, offset in first.symbols.items():
            self._mentions.setdefault(symbol, []).append(_Mention(key, offset))
        if first.elided != second.elided:
            message = f"the two texts have different numbers of elided weights, {_ELISION}"
            return self._unproved(name, message, Spot(first.entry.start + 1), Spot(second.entry.start + 1))
        try:
            is_reordered = self._prover(first, second, self._options.fastmath)
        except Difference as difference:
            why = f"; its weights are elided, {_ELISION}" if max(first.elided.values(), default=0) > 1 else ""
            return self._unproved(name, difference.message + why, *difference.spots)
        return Verdict(name, proved=True, reordered=is_reordered)

    def _unproved(self, name: str | None, message: str, *spots: Spot) -> Verdict:
        places = []
        for program, (offset, formula) in zip(self._programs, spots):
            line, column = (0, 0) if offset is None else program.source.locate(offset)
            places.append(Place(program.source.path, line, column, formula))
        return Verdict(name, proved=False, message=message, places=tuple(places))

    def _doubt_users(self) -> None:
        """Takes back the proof of each function that refers to an unproved function, global or resource."""
        functions = {verdict.function for verdict in self._verdicts.values()}
        defined_outside = [symbol for symbol in self._mentions if symbol not in functions]
        doubted = [verdict.function for verdict in self._verdicts.values() if not verdict.proved]
        for name in doubted:  # the list grows as the doubt spreads
            symbols = defined_outside if name is None else [name]
            for symbol in symbols:
                doubted += self._doubt_users_of(symbol)

    def _doubt_users_of(self, symbol: str) -> list[str | None]:
        """Returns the names of those that had counted as proved."""
        what = "a resource" if symbol == RESOURCES else f"@{symbol}"
        names = []
        for key, offset in self._mentions.get(symbol, ()):
            if (user := self._verdicts[key]).proved:
                message = f"it relies on {what}, which is not"
                self._verdicts[key] = self._unproved(user.function, message, Spot(offset), Spot())
                names.append(user.function)
        return names


def _spine(program: Program, function: Function | None) -> Spine:
    try:
        return Spine(program, function)
    except Malformed as problem:
        raise program.source.error(problem) from None
