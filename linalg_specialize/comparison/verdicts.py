"""The result of comparing two texts, as values and as JSON."""

from __future__ import annotations

from typing import Any

from ..errors import diagnostic, printable
from ..records import NamedTuple
from ..report import REPORT_VERSION


class Place(NamedTuple):
    """Where one of the two texts parts from the other, and what it has there. Line 0 is the file as a whole."""

    path: str
    line: int
    column: int
    formula: str = ""


class Verdict(NamedTuple):
    """One function or, with no name, all that is outside functions. Not proved is not the same as different."""

    function: str | None
    proved: bool
    reordered: bool = False  # whether the order of a reduction's steps was forgiven
    message: str | None = None  # why it is not proved
    places: tuple[Place, ...] = ()  # in the first text, then in the second

    def __str__(self) -> str:
        subject = "the text outside functions" if self.function is None else f"@{self.function}"
        if self.proved:
            forgiven = ", but for the order of a reduction, which can change how a float sum rounds"
            return printable(f"{subject} is proved equal{forgiven if self.reordered else ''}")
        first = next(place for place in self.places if place.line)
        headline = diagnostic(first.path, first.line, first.column, "error", f"{subject} is not proved: {self.message}")
        return f"{headline}\n{self.side_by_side()}"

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
        return {"version": REPORT_VERSION, "target": self.target, "proved": self.proved, "functions": functions}
