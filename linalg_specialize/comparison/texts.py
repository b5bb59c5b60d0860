"""Compares two whole texts."""

from __future__ import annotations

from collections.abc import Hashable

from ..errors import SpecializeError
from ..options.choices import Options
from ..syntax.skipping import outside_strings, tokens_in
from ..syntax.source import Malformed, Source, decode
from ..syntax.tokens import BLANK, WORD_START
from .lockstep import Difference, Lockstep, Spot
from .outline import Function, Outline
from .program import Program
from .verdicts import Comparison, Place, Verdict
from .words import signature

OUTPUT_NAME = "<output>"
_OUR_BUG = "This is a bug in linalg-specialize, and nothing was written."
_FUNCTION_TYPE = rb"%bfunction_type%b=" % (WORD_START, BLANK)


def compare_sources(first: Source, second: Source, options: Options) -> Comparison:
    programs = [
        Program(source, release, options.split_marker, keep_going=options.keep_going)
        for source, release in ((first, options.input_release), (second, options.target))
    ]
    return _Comparer(programs[0], programs[1], options, by_name=False).comparison()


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
    verdicts = _Comparer(original, rewritten, options, by_name=True).comparison().verdicts
    return next((verdict for verdict in verdicts if not verdict.proved), None)


class _Comparer:
    def __init__(self, first: Program, second: Program, options: Options, *, by_name: bool) -> None:
        self._programs = (first, second)
        self._options = options
        self._by_name = by_name
        self._symbols: dict[Hashable, set[bytes]] = {}  # those that each function mentions

    def comparison(self) -> Comparison:
        first, second = (self._outline(program, None) for program in self._programs)
        verdicts = {
            key: self._compare_functions(key, first.functions.get(key), second.functions.get(key))
            for key in dict.fromkeys([*first.functions, *second.functions])
        }
        rest = self._verdict(None, first, second)
        self._doubt_callers(verdicts, first, second, is_rest_proved=rest.proved)
        has_rest = first.items or first.ops or not rest.proved
        return Comparison(self._options.target, (*verdicts.values(), *([rest] if has_rest else [])))

    def _outline(self, program: Program, function: Function | None) -> Outline:
        try:
            return Outline(program, function)
        except Malformed as problem:
            raise program.source.error(problem) from None

    def _compare_functions(self, key: Hashable, first: Function | None, second: Function | None) -> Verdict:
        if not first or not second:
            name = next(each.name for each in (first, second) if each)
            spots = [
                Spot(each.gap.start, f"@{name}") if each else Spot(None, "no such function") for each in (first, second)
            ]
            return self._unproved(name, f"the {'second' if first else 'first'} text lacks it", *spots)
        signatures = [self._signature(*pair) for pair in zip(self._programs, (first, second))]
        if signatures[0] != signatures[1]:
            spots = [Spot(each.gap.start, _joined(types)) for each, types in zip((first, second), signatures)]
            return self._unproved(first.name, "its signature has changed", *spots)
        outlines = [self._outline(*pair) for pair in zip(self._programs, (first, second))]
        self._symbols[key] = outlines[0].symbols
        return self._verdict(first.name, *outlines)

    def _signature(self, program: Program, function: Function) -> list[bytes]:
        source, gap = program.source, function.gap
        if gap.name.startswith(b'"'):
            for region in (region for region in gap.regions if not region.is_in_parentheses):
                for found in outside_strings(source, region.start, region.end, _FUNCTION_TYPE):
                    return signature(program, found.end(), region.end)
        openers = (token for token in tokens_in(source, gap.name_end, function.body.start) if token.text == b"(")
        return signature(program, next((token.start for token in openers), gap.name_end), function.body.start)

    def _verdict(self, name: str | None, first: Outline, second: Outline) -> Verdict:
        try:
            reordered = Lockstep(first, second, self._options.fastmath, by_name=self._by_name).prove()
        except Difference as difference:
            return self._unproved(name, difference.message, *difference.spots)
        return Verdict(name, proved=True, reordered=reordered)

    def _unproved(self, name: str | None, message: str, *spots: Spot) -> Verdict:
        places = []
        for program, (offset, formula) in zip(self._programs, spots):
            line, column = (0, 0) if offset is None else program.source.locate(offset)
            places.append(Place(program.source.path, line, column, formula))
        return Verdict(name, proved=False, message=message, places=tuple(places))

    def _doubt_callers(
        self, verdicts: dict[Hashable, Verdict], first: Outline, second: Outline, *, is_rest_proved: bool
    ) -> None:
        """A function is proved only if the functions and globals that it refers to are."""
        users: dict[str, list[Hashable]] = {}
        for key, symbols in self._symbols.items():
            for symbol in symbols:
                users.setdefault(decode(symbol), []).append(key)
        doubted = [verdict.function for verdict in verdicts.values() if not verdict.proved]
        if not is_rest_proved:
            doubted += users.keys() - {verdict.function for verdict in verdicts.values()}
        for name in doubted:
            for key in (key for key in users.get(name or "", ()) if verdicts[key].proved):
                spots = [Spot(outline.functions[key].gap.start) for outline in (first, second)]
                verdicts[key] = self._unproved(verdicts[key].function, f"it relies on @{name}, which is not", *spots)
                doubted.append(verdicts[key].function)


def _joined(types: list[bytes]) -> str:
    return decode(b"".join(types)).replace(",", ", ").replace("->", " -> ")
