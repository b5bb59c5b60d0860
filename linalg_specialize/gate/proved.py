"""Turns what a rule proposes into something that may be committed. The only way leads through the prover."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from ..catalog.folds import FILL_CARRIERS
from ..ir.affine import AffineMap
from ..ir.payload import Value
from ..ir.reason import Reason, Refusal
from ..kernels.kernel import AddedKernel
from ..options.choices import Options
from ..printing.printer import Printer, op_name
from ..printing.template import Template
from ..proof.legality import legal_meaning
from ..proof.prover import prove
from ..steps import LinalgStep, Step, StructuredStep, operands_of, results_of
from .folds import may_arm_a_fold
from .hazards import require_safe, require_same_loops
from .window import View


class Replacement(NamedTuple):
    """New steps in place of a view's last step."""

    steps: tuple[Step, ...]
    results: Mapping[int, Value]  # by the position of the result that each stands for
    main: int | None = None  # the step that the op is said to become, which gets its attributes


# A rule is not trusted. It gives its best replacement first, and may end with a `Refusal` that says why it has no more.
Rule = Callable[[View, Options], Iterable[Replacement]]


class NewOp(NamedTuple):
    kernel: AddedKernel
    operands: tuple[int, ...]  # places among the window's variables, and then the results of the new ops
    results: tuple[int | None, ...]  # for each result, the position of the old result that it takes over
    is_helper: bool  # whether it only gives values to other new ops


class Proved:
    """A replacement that the target takes, and that computes what the view's ops do. Making one proves that."""

    def __init__(self, view: View, replacement: Replacement, options: Options) -> None:
        old_results = results_of(view.steps[-1])
        if not set(view.used) <= replacement.results.keys() <= set(range(len(old_results))):
            raise Refusal("several-results", "a result that is in use would be dropped")
        if len(set(replacement.results.values())) < len(replacement.results):
            raise Refusal("several-results", "two results would be one value")
        if any(result.name in view.places for step in replacement.steps for result in results_of(step)):
            raise Refusal("unproved", "a new value would hide an old one")
        self._meanings = [legal_meaning(step, options.target) for step in replacement.steps]
        for step, meaning in zip(replacement.steps, self._meanings):
            if isinstance(step, LinalgStep) and isinstance(meaning, StructuredStep):
                require_safe(step.call, meaning.op, view, options)
        main = None if replacement.main is None else self._meanings[replacement.main]
        require_same_loops(view, view.steps[-1], main)
        pairs = {old_results[position]: value for position, value in replacement.results.items()}
        self.proof = prove(view.steps, self._meanings, pairs, options.fastmath, view.storage)
        self.view = view
        self.replacement = replacement
        self._release = options.target

    @property
    def main_step(self) -> Step | None:
        main = self.replacement.main
        return None if main is None else self.replacement.steps[main]

    @cached_property
    def carried(self) -> tuple[tuple[str, str], ...]:
        """The old op's discardable attributes that the main op would not mistake for its own."""
        main = self.main_step
        reserved = main.call.op.reserved_attributes if isinstance(main, LinalgStep) else {"dimension"}
        return tuple(entry for entry in self.view.kernels[-1].style.carried if entry[0] not in reserved)

    @cached_property
    def may_arm_a_fold(self) -> bool:
        return any(may_arm_a_fold(new.kernel) for new in self.new_ops)

    @cached_property
    def moves_a_result(self) -> bool:
        """Whether its main op is a fill, or passes one on."""
        main = self.main_step
        return isinstance(main, LinalgStep) and bool(main.results) and main.call.name in FILL_CARRIERS

    @cached_property
    def forwarded(self) -> dict[int, int]:
        """The old results that a value of the window stands for, and that value's place."""
        places = self.view.places
        return {at: places[value.name] for at, value in self.replacement.results.items() if value.name in places}

    @cached_property
    def new_ops(self) -> list[NewOp]:
        style, replacement = self.view.kernels[-1].style, self.replacement
        printer = Printer(self._release, style.is_quoted, {**style.spellings, **self._result_spellings()})
        positions = {value.name: position for position, value in replacement.results.items()}
        places = dict(self.view.places)
        aliases = [name for name in style.names if not name.startswith(b"%")]
        ops = []
        for number, (step, meaning) in enumerate(zip(replacement.steps, self._meanings)):
            is_main = number == replacement.main
            carried = self.carried if is_main else ()
            operands = tuple(dict.fromkeys(value.name for value in operands_of(step)))
            names = {name: f"%{position}" for position, name in enumerate(operands)}
            text = Template(printer.print(step, names, [text for _, text in carried]), len(operands), aliases)
            kernel = AddedKernel(
                op_name(step),
                meaning,
                operands,
                style._replace(carried=carried, listing=style.listing if is_main else ()),
                text,
                is_main=is_main,
            )
            results = results_of(step)
            taken_over = tuple([positions.get(result.name) for result in results])
            is_helper = not is_main and set(taken_over) == {None}
            ops.append(NewOp(kernel, tuple([places[name] for name in operands]), taken_over, is_helper))
            for result in results:
                places[result.name] = len(places)
        return ops

    def _result_spellings(self) -> dict[str | AffineMap, str]:
        """A result is spelled as the user spelled the type of its output."""
        written = self.view.written
        outputs = written.call.outputs if written else ()
        spellings = self.view.kernels[-1].style.spellings
        pairs = [(value, outputs[at]) for at, value in self.replacement.results.items() if outputs]
        return {value.name: spellings.get(output.name, "") for value, output in pairs}


class Attempt:
    """What came of one rule on one view. Attempts compare by identity."""

    def __init__(
        self, view: View, proved: Proved | None = None, *, reason: Reason | None = None, objection: Reason | None = None
    ) -> None:
        self.view = view
        self.proved = proved
        self.reason = reason  # why the rule gave up, if it says
        self.objection = objection  # why the prover refused the rule's last replacement


def attempt(rule: Rule, view: View, options: Options) -> Attempt:
    """The first of the rule's replacements that is proved."""
    outcome = Attempt(view)
    try:
        for replacement in rule(view, options):
            try:
                return Attempt(view, Proved(view, replacement, options))
            except Refusal as refusal:
                outcome = Attempt(view, objection=refusal.reason)
    except Refusal as refusal:
        return Attempt(view, reason=refusal.reason)
    return outcome
