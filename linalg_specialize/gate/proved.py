"""Turns what a rule proposes into something that may be committed. The only way leads through the prover."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import count

from ..catalog.folds import FILL_CARRIERS
from ..ir.payload import Value
from ..ir.reason import Reason, Refusal
from ..kernels.kernel import AddedKernel
from ..ops.linalg import Linalg, LinalgCall
from ..ops.softmax import Softmax
from ..ops.step import Step
from ..options.choices import Options
from ..printing.printer import Printer, Spellings
from ..printing.template import Template
from ..proof.prover import prove
from ..records import NamedTuple
from .folds import may_arm_a_fold
from .hazards import require_safe, require_same_loops
from .window import View

_template = lru_cache(2**8)(Template)  # many rewrites add the same helpers


class Replacement(NamedTuple):
    """New steps in place of a view's last step."""

    steps: tuple[Step, ...]
    results: Mapping[int, Value]  # by the position of the result that each stands for
    main: int | None = None  # the step that the op is said to become, which gets its attributes
    is_hopeful: bool = False  # the rule has not checked it, so its refusal is nothing to report

    @property
    def main_step(self) -> Step | None:
        return None if self.main is None else self.steps[self.main]


class ExtentsMatter(Exception):
    """A rule cannot choose between its replacements while the view has holes."""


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
        old_results = view.steps[-1].results
        if not set(view.used) <= replacement.results.keys() <= set(range(len(old_results))):
            raise Refusal("several-results", "a result that is in use would be dropped")
        if len(set(replacement.results.values())) < len(replacement.results):
            raise Refusal("several-results", "two results would be one value")
        if any(result in view.places for step in replacement.steps for result in step.results):
            raise Refusal("unproved", "a new value would hide an old one")
        for step in replacement.steps:
            step.require_writable(options.target)
            if isinstance(step, LinalgCall):
                require_safe(step, view, options)
        require_same_loops(view, view.steps[-1], replacement.main_step)
        pairs = {old_results[position]: value for position, value in replacement.results.items()}
        self.proof = prove(view.steps, replacement.steps, pairs, options.fastmath, view.storage)
        self.view = view
        self.replacement = replacement
        self.main_step = replacement.main_step
        self._release = options.target

    @cached_property
    def carried(self) -> tuple[tuple[str, str], ...]:
        """The old op's discardable attributes that the main op would not mistake for its own."""
        main = self.main_step
        reserved = main.call.op.reserved_attributes if isinstance(main, LinalgCall) else {"dimension"}
        return tuple(entry for entry in self.view.style.carried if entry[0] not in reserved)

    @cached_property
    def may_arm_a_fold(self) -> bool:
        return any(may_arm_a_fold(new.kernel) for new in self.new_ops)

    @cached_property
    def moves_a_result(self) -> bool:
        """Whether its main op is a fill, or passes one on."""
        main = self.main_step
        return main is not None and bool(main.results) and main.name in FILL_CARRIERS

    @cached_property
    def forwarded(self) -> dict[int, int]:
        """The old results that a value of the window stands for, and that value's place."""
        places = self.view.places
        return {at: places[value] for at, value in self.replacement.results.items() if value in places}

    @cached_property
    def new_ops(self) -> list[NewOp]:
        positions = {value: position for position, value in self.replacement.results.items()}
        places, next_place = dict(self.view.places), count(max(self.view.places.values(), default=-1) + 1)
        spellings = self._spellings()
        ops = []
        for step in self.replacement.steps:
            kernel = self._kernel(step, spellings)
            taken_over = tuple(map(positions.get, step.results))
            is_helper = not kernel.is_main and set(taken_over) == {None}
            ops.append(NewOp(kernel, tuple([places[value] for value in kernel.operands]), taken_over, is_helper))
            places.update({result: next(next_place) for result in step.results})
        return ops

    def _kernel(self, step: Step, spellings: Spellings) -> AddedKernel:
        old, is_main = self.view.style, step is self.main_step
        style = old._replace(carried=self.carried) if is_main else old._replace(carried=(), listing=())
        operands = tuple(dict.fromkeys(step.operands))
        printer = Printer(
            self._release, operands, spellings, [text for _, text in style.carried], is_quoted=old.is_quoted
        )
        text = _template(step.printed(printer), len(operands), self._aliases)
        return AddedKernel(step, operands, style, text, is_main=is_main)

    @cached_property
    def _aliases(self) -> tuple[bytes, ...]:
        return tuple(name for name in self.view.style.names if not name.startswith(b"%"))

    def _spellings(self) -> Spellings:
        """A result is spelled as the user spelled the type of its output."""
        spellings, old = dict(self.view.style.spellings), self.view.steps[-1]
        for position, value in self.replacement.results.items() if self.view.written else ():
            spellings[value] = spellings.get(old.viewed[position], "")
        for step in self.replacement.steps:
            if isinstance(step, Linalg | Softmax):
                spellings.update(
                    {result: spellings.get(output, "") for result, output in zip(step.results, step.viewed)}
                )
        return spellings


class Attempt:
    """What came of one rule on one view. Attempts compare by identity."""

    def __init__(
        self, view: View, proved: Proved | None = None, *, reason: Reason | None = None, objection: Reason | None = None
    ) -> None:
        self.view = view
        self.proved = proved
        self.reason = reason  # why the rule gave up, if it says
        self.objection = objection  # why the prover refused the rule's last replacement

    @property
    def is_kept_by_a_fold(self) -> bool:
        return self.reason is not None and self.reason.code == "fold"


def attempt(rule: Rule, view: View, options: Options) -> Attempt:
    """The first of the rule's replacements that is proved."""
    outcome = Attempt(view)
    try:
        for replacement in rule(view, options):
            try:
                return Attempt(view, Proved(view, replacement, options))
            except Refusal as refusal:
                outcome = outcome if replacement.is_hopeful else Attempt(view, objection=refusal.reason)
    except Refusal as refusal:
        return Attempt(view, reason=refusal.reason)
    except ExtentsMatter:
        return Attempt(view)
    return outcome
