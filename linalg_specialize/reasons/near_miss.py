"""Finds the catalog op that an op nearly is, and says what differs."""

from __future__ import annotations

from collections.abc import Iterator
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
from ..options.choices import Options
from ..proof.legality import require_legal
from ..proof.prover import require_same

_MOST_OPS = 10
_MOST_DIFFERENCES = 4
_ROLES = {
    op: role
    for function, role in (("add", "the sum"), ("sub", "the difference"), ("mul", "the product"))
    for op in FUNCTIONS[function].ops.values()
}


def nearest_miss(op: StructuredOp, options: Options) -> Reason | None:
    if len(operations(op.yields)) > _MOST_OPS:
        return None
    # An op that takes maps is no near miss for a window or a slice, however alike the payloads are.
    takes_no_maps = op.reduction_loops and any(read.whole_loops is None for read in operands_read(op))
    calls = [call for form in ("named", "category") for call in proposals(op, form)]
    misses = [miss for call in calls if not (takes_no_maps and call.maps) for miss in _miss(op, call, options)]
    distance, reason = min(misses, key=lambda miss: miss[0], default=(0, None))
    return reason if distance <= _MOST_DIFFERENCES else None


def _miss(op: StructuredOp, call: Call, options: Options) -> Iterator[tuple[float, Reason]]:
    """How far the call is from the op, and why. One that only the options rule out is nearest."""
    name = f"{call.name} {call.kind}".strip()
    try:
        require_same(op, require_legal(call, options.target))
    except Refusal as refusal:
        differences = _payload_differences(op, call, options.target)
        # Among the guesses at a matmul's maps, most are far off.
        penalty = 0.5 if call.op.map_choices and call.maps and refusal.reason.code == "maps" else 0
        if len(differences) == 1 and (twin := _pooling_elsewhere(op, call)):
            yield 1, Reason("layout", f"{twin} has its payload and {name} its layout, but no op has both")
        elif differences:
            yield len(differences) + penalty, Reason("payload", f"not {name}: {differences[0]}")
        elif refusal.reason.code != "payload" or call.op.has_body:
            yield penalty, Reason(refusal.reason.code, f"not {name}: {refusal.reason.message}")
    else:
        yield -1, Reason("mode", f"it is {name}, which --emit {options.emit} does not write")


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


def _payload_differences(op: StructuredOp, call: Call, target: int) -> list[str]:
    for release in (target, *reversed(RELEASES)):
        try:
            expected = expand(call, release)
        except Refusal:
            continue
        comparison = _Comparison(op, expected)
        found = [
            text for pair in zip(op.yields, expected.yields) for text in comparison.differences(*pair, "the result")
        ]
        return found
    return []


class _Comparison:
    def __init__(self, actual: StructuredOp, expected: StructuredOp) -> None:
        self._actual = actual
        self._expected = expected

    def _role(self, node: Expr) -> str:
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
        return ours.value == theirs.value if ours and theirs else not theirs

    def differences(self, actual: Expr, expected: Expr, user: str) -> list[str]:
        """The fewest changes that turn the expected expression into the actual one."""
        if self._is_same_leaf(actual, expected):
            return []
        role = self._role(expected)
        stories = []
        if actual.args and len(actual.args) == len(expected.args):
            own = [] if actual.op == expected.op else [f"{actual} is where it has {expected.op} on {expected.type}"]
            for args in permutations(actual.args) if len(actual.args) == 2 else [actual.args]:
                swapped = args != actual.args and expected.op not in COMMUTATIVE
                below = [
                    text
                    for pair in zip(args, expected.args)
                    for text in self.differences(*pair, role if len(args) > 1 else user)
                ]
                stories.append(own + [f"{actual} has its operands the other way round"] * swapped + below)
        if len(actual.args) == 1:
            stories.append(
                [f"{actual} stands between {role} and {user}", *self.differences(actual.args[0], expected, user)]
            )
        if expected.op in CONVERSIONS:
            stories.append([*self.differences(actual, expected.args[0], user), f"it casts {role} before {user}"])
        mismatch = [f"{actual} is where it has {role}"] * (2 + len(operations([actual])))
        return min([*stories, mismatch], key=len)
