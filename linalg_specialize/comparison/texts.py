"""Compares two whole texts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from ..errors import SpecializeError
from ..options.choices import Options
from ..syntax.source import Malformed, Source
from .difference import Difference, Spot
from .lockstep import Prover, prove_equal, prove_rewritten
from .outline import RESOURCES, Function, Outline
from .program import Program
from .signatures import signature
from .verdicts import Comparison, Place, Verdict

OUTPUT_NAME = "<output>"
_OUR_BUG = "This is a bug in linalg-specialize, and nothing was written."
_REST = None  # the key of all that is outside functions


def compare_sources(first: Source, second: Source, options: Options) -> Comparison:
    before = Program(first, options.input_release, options.split_marker, keep_going=options.keep_going)
    after = Program(second, options.target, options.split_marker, keep_going=options.keep_going)
    return _Comparer(before, after, options, prove_equal).comparison()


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


class _Comparer:
    def __init__(self, first: Program, second: Program, options: Options, prover: Prover) -> None:
        self._programs = (first, second)
        self._options = options
        self._prover = prover
        self._verdicts: dict[Hashable, Verdict] = {}
        self._users: dict[str, list[tuple[Hashable, Spot]]] = {}  # of each symbol, with its first mention

    def comparison(self) -> Comparison:
        rests = [_outline(program, None) for program in self._programs]
        first, second = (self._by_key(rest.functions) for rest in rests)
        for key in {**first, **second}:
            self._verdicts[key] = self._compare_functions(key, first.get(key), second.get(key))
        self._verdicts[_REST] = self._compare_outlines(_REST, None, *rests)
        self._doubt_users()
        if self._verdicts[_REST].proved and not rests[0].items and not rests[0].ops:
            del self._verdicts[_REST]
        return Comparison(self._options.target, tuple(self._verdicts.values()))

    def _by_key(self, functions: list[Function]) -> dict[Hashable, Function]:
        """Functions pair up by name, within the same module and the same part of a split file."""
        is_split = all(program.has_parts for program in self._programs)
        repeats: Counter[Hashable] = Counter()
        by_key: dict[Hashable, Function] = {}
        for function in functions:
            key = (function.name, function.scope, is_split and function.part)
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
        sides = list(zip(self._programs, (first, second)))
        old, new = (Spot(function.gap.start, signature(program, function)) for program, function in sides)
        if old.formula != new.formula:
            return self._unproved(first.name, "its signature has changed", old, new)
        return self._compare_outlines(key, first.name, *(_outline(*side) for side in sides))

    def _compare_outlines(self, key: Hashable, name: str | None, first: Outline, second: Outline) -> Verdict:
        for symbol, offset in first.symbols.items():
            self._users.setdefault(symbol, []).append((key, Spot(offset)))
        try:
            is_reordered = self._prover(first, second, self._options.fastmath)
        except Difference as difference:
            return self._unproved(name, difference.message, *difference.spots)
        return Verdict(name, proved=True, reordered=is_reordered)

    def _unproved(self, name: str | None, message: str, *spots: Spot) -> Verdict:
        places = []
        for program, (offset, formula) in zip(self._programs, spots):
            line, column = (0, 0) if offset is None else program.source.locate(offset)
            places.append(Place(program.source.path, line, column, formula))
        return Verdict(name, proved=False, message=message, places=tuple(places))

    def _doubt_users(self) -> None:
        """A function is proved only if the functions, globals and resources that it refers to are."""
        functions = {verdict.function for verdict in self._verdicts.values()}
        defined_outside = [symbol for symbol in self._users if symbol not in functions]
        doubted = [verdict.function for verdict in self._verdicts.values() if not verdict.proved]
        for name in doubted:
            for symbol in defined_outside if name is None else [name]:
                for key, spot in self._users.get(symbol, ()):
                    if (user := self._verdicts[key]).proved:
                        what = "a resource" if symbol == RESOURCES else f"@{symbol}"
                        self._verdicts[key] = self._unproved(
                            user.function, f"it relies on {what}, which is not", spot, Spot()
                        )
                        doubted.append(user.function)


def _outline(program: Program, function: Function | None) -> Outline:
    try:
        return Outline(program, function)
    except Malformed as problem:
        raise program.source.error(problem) from None
