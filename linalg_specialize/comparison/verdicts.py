"""The result of comparing two texts, as values and as JSON."""

from __future__ import annotations

from typing import Any

from ..errors import diagnostic, printable
from ..records import NamedTuple
from ..report import REPORT_VERSION

_LONGEST_INPUT = 200  # characters, in a message


class Place(NamedTuple):
    """Where one of the two texts parts from the other, and what it has there. Line 0 is the file as a whole."""

    path: str
    line: int
    column: int
    formula: str = ""


class Counterexample(NamedTuple):
    """Inputs on which two functions differ, and one place where they do.

    A tensor is nested lists. A float that is no number is "nan", "inf" or "-inf". An integer of more than 128 bits is
    a string, in hex.
    """

    inputs: dict[str, Any]  # by the first text's names of the arguments
    output: str  # "result 0", or the name of a memref argument
    element: tuple[int, ...]
    first: Any
    second: Any

    def __str__(self) -> str:
        place = f"{self.output} at {list(self.element)}" if self.element else self.output
        lines = [f"  {place} is {self.first} in the first text, and {self.second} in the second"]
        for name, value in self.inputs.items():
            text = str(value).replace("'", "")
            text = text if len(text) <= _LONGEST_INPUT else f"{text[:_LONGEST_INPUT].rpartition(' ')[0]} ..."
            lines.append(f"  with {name} = {text}")
        return "\n".join(map(printable, lines))


class Verdict(NamedTuple):
    """One function or, with no name, all that is outside functions. Not proved is not the same as different."""

    function: str | None
    proved: bool
    reordered: bool = False  # whether the order of a reduction's steps was forgiven
    message: str | None = None  # why it is not proved
    places: tuple[Place, ...] = ()  # in the first text, then in the second
    counterexample: Counterexample | None = None

    def __str__(self) -> str:
        subject = "the text outside functions" if self.function is None else f"@{self.function}"
        if self.proved:
            forgiven = ", but for the order of a reduction, which can change how a float sum rounds"
            return printable(f"{subject} is proved equal{forgiven if self.reordered else ''}")
        first = next(place for place in self.places if place.line)
        claim = f"{subject} differs" if self.counterexample else f"{subject} is not proved: {self.message}"
        lines = [diagnostic(first.path, first.line, first.column, "error", claim), self.side_by_side()]
        return "\n".join([*lines, str(self.counterexample)] if self.counterexample else lines)

    def side_by_side(self) -> str:
        """A line for each place, with the formulas aligned."""
        labels = [f"{each.path}:{each.line}:{each.column}:" if each.line else f"{each.path}:" for each in self.places]
        width = max(map(len, labels), default=0)
        lines = [f"  {label:{width}} {place.formula}".rstrip() for label, place in zip(labels, self.places)]
        return "\n".join(map(printable, lines))


class Comparison(NamedTuple):
    """The verdicts on two texts. It is true if all of them are proved."""

    target: int
    verdicts: tuple[Verdict, ...]

    @property
    def proved(self) -> bool:
        return all(verdict.proved for verdict in self.verdicts)

    def __bool__(self) -> bool:
        return self.proved

    def to_json(self) -> dict[str, Any]:
        """The document that `--report` writes, ready for `json.dump`."""
        functions = [each._asdict() | {"places": [place._asdict() for place in each.places]} for each in self.verdicts]
        for function, found in zip(functions, (each.counterexample for each in self.verdicts)):
            function["counterexample"] = found and found._asdict() | {"element": list(found.element)}
        return {"version": REPORT_VERSION, "target": self.target, "proved": self.proved, "functions": functions}
