"""Finds the catalog op that an op nearly is, and says what differs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import permutations

from ..analysis.patterns import operands_read
from ..catalog.entry import Call
from ..catalog.expand import expand
from ..catalog.functions import FUNCTIONS
from ..catalog.releases import RELEASES
from ..catalog.windows import WINDOW_OPS
from ..ir.payload import INIT, Expr, operations
from ..ir.reason import Reason, Refusal
from ..ir.scalar_ops import COMMUTATIVE, CONVERSIONS
from ..ir.structured import StructuredOp
from ..ir.types import element_class
from ..matchers import proposals
from ..ops.linalg import LinalgCall
from ..options.choices import Options
from ..proof.prover import require_same
from ..records import NamedTuple

_MOST_OPS = 10  # a longer payload is near to no op
_MOST_DIFFERENCES = 4
_ONLY_THE_MODE = -1  # the distance to an op that only --emit rules out
_LONG_SHOT = 0.5  # added to a distance, it breaks a tie
_KINSHIP = 0.25  # taken off a distance, it breaks a tie
_ROLES = {
    op: role
    for function, role in (("add", "the sum"), ("sub", "the difference"), ("mul", "the product"))
    for op in FUNCTIONS[function].ops.values()
}


class _Miss(NamedTuple):
    distance: float  # the number of differences, roughly
    reason: Reason


def nearest_miss(op: StructuredOp, options: Options) -> Reason | None:
    """How the op differs from the nearest of the matchers' guesses. None if all are far off."""
    if len(operations(op.yields)) > _MOST_OPS:
        return None
    # An op that takes maps is no near miss for a window or a slice, however alike the payloads are.
    is_window_or_slice = op.reduction_loops and any(read.whole_loops is None for read in operands_read(op))
    calls = [call for form in ("named", "category") for call in proposals(op, form)]
    if is_window_or_slice:
        calls = [call for call in calls if not call.maps]
    misses = [miss for call in calls if (miss := _miss(op, call, options))]
    nearest = min(misses, key=lambda miss: miss.distance, default=None)
    return nearest.reason if nearest and nearest.distance <= _MOST_DIFFERENCES else None


def _miss(op: StructuredOp, call: Call, options: Options) -> _Miss | None:
    """How the op differs from one guess. None if the two are not alike at all."""
    name = f"{call.name} {call.kind}".strip()
    try:
        require_same(op, LinalgCall(call, options.target).op)
    except Refusal as refusal:
        code, message = refusal.reason
    else:
        return _Miss(_ONLY_THE_MODE, Reason("mode", f"it is {name}, which --emit {options.emit} does not write"))
    differences = _payload_differences(op, call, options.target)
    if differences is None:
        return None
    if len(differences) == 1 and (twin := _pooling_elsewhere(op, call)):
        return _Miss(1, Reason("layout", f"{twin} has its payload and {name} its layout, but no op has both"))
    penalty = _LONG_SHOT if _is_long_shot(op, call, code) else 0
    if differences:
        penalty -= _KINSHIP if _has_kindred_function(op, call) else 0
        return _Miss(len(differences) + penalty, Reason("payload", f"not {name}: {differences[0]}"))
    if code != "payload" or call.op.has_body:
        return _Miss(penalty, Reason(code, f"not {name}: {message}"))
    return None


def _is_long_shot(op: StructuredOp, call: Call, code: str) -> bool:
    """Whether another guess at the same distance would tell the user more. `code` is why this one was refused."""
    if op.reduction_loops:
        # Most guesses at a matmul's maps are far off.
        return bool(code == "maps" and call.op.map_choices and call.maps)
    # Where a named op is gone, linalg.elementwise has taken its place.
    return code == "release" and call.op.form == "named"


def _has_kindred_function(op: StructuredOp, call: Call) -> bool:
    """Whether the payload ends in a variant of the call's function, as arith.maxnumf is of max_signed."""
    function = call.kind or call.op.formula.term.name
    return op.yields[0].op.partition(".")[2][:3] == function[:3]


def _pooling_elsewhere(op: StructuredOp, call: Call) -> str | None:
    """A pooling op with the op's combiner, if none with the call's layout has it."""
    if not call.op.name.startswith("pooling"):
        return None
    kind = element_class(op.yields[0].type)
    pools = [each for each in WINDOW_OPS if each.name.startswith("pooling") and len(each.loops) == op.loop_count]
    fitting = [each for each in pools if FUNCTIONS[each.formula.term.name].ops.get(kind) == op.yields[0].op]
    if fitting and all(each.formula.inputs != call.op.formula.inputs for each in fitting):
        return f"linalg.{fitting[0].name}"
    return None


def _payload_differences(op: StructuredOp, call: Call, target: int) -> list[str] | None:
    """How the op's payload differs from the call's, in any release that has the call. None if they are not alike."""
    for release in (target, *reversed(RELEASES)):
        try:
            expected = expand(call, release)
        except Refusal:
            continue
        ours, theirs = _arithmetic(op), _arithmetic(expected)
        # A payload with ops to spare that still lacks one computes something else.
        if len(ours) > len(theirs) and not set(ours).issuperset(theirs):
            return None
        return _Comparison(op, expected).differences(op.yields[0], expected.yields[0], "the result")
    return []


def _arithmetic(op: StructuredOp) -> list[str]:
    return [node.op for node in operations(op.yields) if node.op not in CONVERSIONS]


class _Comparison:
    """Holds the user's payload against that of a catalog op."""

    def __init__(self, actual: StructuredOp, expected: StructuredOp) -> None:
        self._actual = actual
        self._expected = expected
        self.differences = cache(self._differences)  # or shared subexpressions would take exponential time

    def _differences(self, actual: Expr, expected: Expr, user: str) -> list[str] | None:
        """The fewest changes that turn one expression into the other. `user` names what reads the expected one."""
        if self._is_same_leaf(actual, expected):
            return []
        # Each account is one way to explain the user's expression as the expected one, with its list of changes.
        accounts = [*self._as_same_step(actual, expected, user), *self._as_extra_step(actual, expected, user)]
        if expected.op in CONVERSIONS and (below := self.differences(actual, expected.args[0], user)) is not None:
            accounts.append([*below, f"{self._role(expected)} would have to be cast to {expected.type} before {user}"])
        return min(accounts, key=len, default=None)

    def _as_same_step(self, actual: Expr, expected: Expr, user: str) -> Iterator[list[str]]:
        """The accounts in which the two ops stand for each other, and so do their operands, in either order."""
        if not actual.args or len(actual.args) != len(expected.args):
            return
        own = []
        if actual.op != expected.op:
            on_type = " on i1" if element_class(expected.type) == "bool" else ""
            own.append(f"{actual} would have to be {expected.op}{on_type}")
        is_binary = len(actual.args) == 2
        user_of_args = user if len(actual.args) == 1 else self._role(expected)
        orders = list(permutations(actual.args)) if is_binary else [actual.args]
        for args in orders:
            below = [self.differences(*pair, user_of_args) for pair in zip(args, expected.args)]
            if None not in below:
                is_swapped = args != actual.args and expected.op not in COMMUTATIVE
                swap = [f"{actual} has its operands the other way round"] if is_swapped else []
                yield [*own, *swap, *(text for texts in below for text in texts or ())]

    def _as_extra_step(self, actual: Expr, expected: Expr, user: str) -> Iterator[list[str]]:
        """The accounts in which the user's op has no counterpart, and one of its operands is what was expected."""
        for arg in dict.fromkeys(actual.args):
            if (below := self.differences(arg, expected, user)) is not None:
                yield [f"{actual} stands between {self._role(expected)} and {user}", *below]

    def _role(self, node: Expr) -> str:
        """What to call a node of the expected payload, such as "the product"."""
        if node.op in CONVERSIONS:
            return self._role(node.args[0])
        if node.op == INIT:
            return "the accumulator"
        operand = self._expected.operand_of(node)
        return operand.value.name if operand else _ROLES.get(node.op, node.op)

    def _is_same_leaf(self, actual: Expr, expected: Expr) -> bool:
        if actual.args or expected.args:
            return False
        ours, theirs = self._actual.operand_of(actual), self._expected.operand_of(expected)
        if theirs is None:  # a constant, such as the 1 of a reciprocal
            return True
        return ours is not None and ours.value == theirs.value
