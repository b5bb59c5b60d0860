"""Says why some ops that look like a composite are none, in the formula's words."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import permutations

from ..catalog.notation import Expression
from ..catalog.other_ops import RETURN_OPS
from ..composites.composite import Composite
from ..composites.meaning import Meaning, Values, summed_indices, typical_values
from ..graph.nodes import Gap
from ..ir.reason import Refusal
from ..proof.tags import Reading, guards_of
from ..reals.forms import GROUP, Form
from ..reals.numbers import Number
from ..records import NamedTuple
from .bodies import Body
from .candidates import Candidate
from .constants import solved
from .flow import Flow
from .letters import Lettering
from .matching import Analysis, Matcher, form_of
from .silhouettes import silhouettes_of
from .windows import Window
from .wording import Wording

# How near a miss is.
_BLOCKED, _ONE_NUMBER, _NUMBERS, _ONE_PART, _ONE_INDEX = range(5)
_MOST_FITS = 24


class Miss(NamedTuple):
    distance: int
    window: Window
    composite: Composite
    message: str


def blocked(flow: Flow, matcher: Matcher, candidate: Candidate, obstacle: str | None) -> Miss:
    """Of ops that have the formula's form."""
    window = candidate.window
    message = _outside_use(flow, window) or obstacle or candidate.body.obstacle() or _undefined(matcher, candidate)
    return Miss(
        _BLOCKED, window, candidate.composite, message or "no layout was found that says how it reads its tensors"
    )


def different(matcher: Matcher, body: Body, composite: Composite) -> Miss | None:
    """Of ops that have another form, if that is near."""
    is_plain = not body.window.shared and len(body.window.inputs) == len(composite.tensors)
    analysis = matcher.analysis(body) if is_plain else None
    found = analysis and matcher.kept(("miss", body.key, composite), partial(_difference, analysis, composite))
    return Miss(found[0], body.window, composite, found[1]) if found else None


def _outside_use(flow: Flow, window: Window) -> str | None:
    for result in (result for op in window.shared for result in op.results):
        if users := flow.readers(result) - window.ops:
            name = min(user.plain_name if isinstance(user, Gap) else user.name for user in users)
            return f"{result} is also returned" if name in RETURN_OPS else f"{result} is also used by {name}"
    return None


def _undefined(matcher: Matcher, candidate: Candidate) -> str | None:
    composite, analysis = candidate.composite, matcher.analysis(candidate.body)
    if not analysis or not (letterings := analysis.letters(composite).letterings()):
        return None
    reading, order = analysis.reading(respells=candidate.match.respells), range(len(composite.tensors))
    meaning = Meaning(composite, reading.indexing(letterings[0].letters, order), candidate.match.constants)
    if (form := reading.terms.domain.beyond(meaning.domain)) is None:
        try:
            guards_of(reading, composite, meaning.form)
        except Refusal as refusal:
            return refusal.reason.message
        return None
    return (
        f"it is undefined for some values of {Wording(composite, order, letterings[0]).form(form)}, unlike the formula"
    )


def _difference(analysis: Analysis, composite: Composite) -> tuple[int, str] | None:
    fits = [fit for fit, _ in zip(analysis.fits(composite), range(_MOST_FITS))]
    if not fits:
        return _other_index(analysis, composite)
    *_, (_, reading) = analysis.readings()
    found = filter(None, (_other_form(reading, composite, order, lettering) for order, lettering in fits))
    return min(found, key=lambda each: each[0], default=None)


def _other_index(analysis: Analysis, composite: Composite) -> tuple[int, str] | None:
    """Where the indices fit but for one tensor, or for one sum."""
    for order in permutations(range(len(composite.tensors))) if len(composite.lines) > 1 else ():
        nearest = analysis.letters(composite, order).nearest()
        misfits = {name: (index, letter) for index, letter, names in nearest for name in names}
        if len(misfits) == 1 and composite.summed_letters <= {letter for _, letter, _ in nearest}:
            ((name, (misfit, letter)),) = misfits.items()
            if tuple(map(analysis.silhouettes.__getitem__, order)) not in silhouettes_of(composite):
                continue
            if not name:
                does, does_not = (
                    ("it", "the formula") if letter not in composite.summed_letters else ("the formula", "it")
                )
                return _ONE_INDEX, f"{does} sums over `{letter}`, and {does_not} does not"
            place = order[composite.tensors.index(name)] if name in composite.tensors else len(order)
            letter_of = {index: letter for index, letter, _ in nearest}
            held = [index for axis in analysis.pieces.axes[place] for index in axis]
            own = dict.fromkeys(map(letter_of.__getitem__, held))
            if letter in own and misfit not in held:
                return _ONE_INDEX, f"its `{name}` has only some of the axes that are `{letter}`"
            has, wanted = (f"`{name}[{', '.join(letters)}]`" for letters in (own, composite.indices[name]))
            return _ONE_INDEX, f"it has {has}, where the formula has {wanted}"
    return None


def _other_form(
    reading: Reading, composite: Composite, order: Sequence[int], lettering: Lettering
) -> tuple[int, str] | None:
    formula, wording = form_of(composite, reading, order, lettering), Wording(composite, order, lettering)
    for line, expression in composite.lines.items():
        for part in (each for each in expression.parts() if _is_a_number(each)):
            values = solved(reading.form, formula, [*composite.constants, id(part)])
            if values and _is_written(values[id(part)], reading):
                own = Number(values[id(part)], 1e-6)
                if not part.args:
                    return _ONE_NUMBER, f"it has {own}, where the formula has {part.name}"
                count = reading.terms.domain.count(summed_indices(composite, part, line, lettering.letters))
                return _ONE_NUMBER, f"it divides by {own}, where `mean` divides by {wording.form(count)}"
    if composite.count("where"):
        turned = composite.with_lines({line: _turned(each) for line, each in composite.lines.items()})
        if solved(reading.form, form_of(turned, reading, order, lettering), composite.constants) is not None:
            return _ONE_NUMBER, "it has the branches of `where` the other way round"
    if (usual := _of_one_shape(reading.form, formula, composite)) is not None:
        return (_NUMBERS, f"it computes {wording.form(reading.form)}") if composite.size > 1 and usual else None
    theirs = {atom.kind for atom in formula(next(typical_values(composite.constants))).atoms()}
    extra = [atom for atom in reading.form.atoms() if atom.kind not in (*theirs, GROUP) and atom.args]
    if extra and composite.size > 1:
        return _ONE_PART, f"it has {wording.atom(extra[0])}, which the formula lacks"
    return None


def _turned(expression: Expression) -> Expression:
    """As torch's `masked_fill` has it, whose mask says what to drop."""
    args = tuple(map(_turned, expression.args))
    return Expression(expression.name, (args[0], args[2], args[1]) if expression.name == "where" else args)


def _is_written(number: float, reading: Reading) -> bool:
    """Whether the ops have it, or its reciprocal. Another number may make up for a difference elsewhere."""
    return any(
        math.isclose(1, ratio, rel_tol=0.01)
        for each in reading.terms.literals
        if number
        for ratio in (each / number, each * number)
    )


def _is_a_number(part: Expression) -> bool:
    return part.name == "mean" if part.args else part.name[0].isdigit()


def _of_one_shape(form: Form, formula: Callable[[Values], Form], composite: Composite) -> Form | None:
    for start in typical_values(composite.constants):
        try:
            if (own := formula(start)).shape == form.shape:
                return own
        except Refusal:
            continue
    return None
