"""The scalar computation in an op's region, as a graph of expressions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from ..records import NamedTuple
from .constant import Constant
from .reason import Reason
from .scalar_ops import FAST, FLAG_ATTRIBUTES, PREDICATES
from .types import Type

# Leaves. INPUT and INIT are block arguments, by position; CAPTURE is a value from outside the op.
INPUT = "input"
INIT = "init"
CAPTURE = "capture"
CONSTANT = "constant"
LOOP_INDEX = "linalg.index"
EXTRACT = "tensor.extract"  # of a tensor from outside the op, at plain loop indices
GATHER = "gather"  # a tensor.extract at any other indices, which are its operands


class Value:
    """An SSA value. It equals only itself, whatever its name. `constant` is set where its definition is certain."""

    __slots__ = ("constant", "name", "type")

    def __init__(self, name: str, type: Type, constant: Constant | None = None) -> None:
        self.name = name
        self.type = type
        self.constant = constant

    def __repr__(self) -> str:
        return f"<{self.name} : {self.type}>"

    def __str__(self) -> str:
        return self.name


Change = Callable[[Value], Value]
NEW = "%new"  # what a value is called that the user has not named


class Expr:
    """One node of a payload. Nodes compare by identity, so a shared subexpression is never walked twice."""

    __slots__ = ("args", "detail", "flags", "label", "literal", "loops", "op", "position", "type", "value")

    def __init__(
        self,
        op: str,
        type: str,
        args: Sequence[Expr] = (),
        *,
        position: int = 0,
        value: Value | None = None,
        literal: Constant | None = None,
        loops: tuple[int, ...] = (),
        detail: str = "",
        flags: str = "",
        label: str = "",
    ) -> None:
        self.op = op
        self.type = type
        self.args = tuple(args)
        self.position = position  # of a block argument, or the loop of a linalg.index
        self.value = value  # of a capture or an extract
        self.literal = literal
        self.loops = loops  # the one that indexes each axis of an extract
        self.detail = detail  # a comparison's predicate or a rounding mode
        self.flags = flags  # such as "fastmath<nnan>"
        self.label = label  # the user's name for the result

    def with_args(self, args: Sequence[Expr]) -> Expr:
        if tuple(args) == self.args:
            return self
        return Expr(self.op, self.type, args, value=self.value, detail=self.detail, flags=self.flags, label=self.label)

    def with_value(self, value: Value) -> Expr:
        """The same capture, extract or gather, of another value."""
        return Expr(self.op, self.type, self.args, value=value, loops=self.loops, label=self.label)

    @property
    def attributes(self) -> list[str]:
        """The names of the attributes that its detail and its flags stand for."""
        names = [FLAG_ATTRIBUTES[flag.partition("<")[0]] for flag in self.flags.split()]
        if self.detail:
            names.append("predicate" if self.op in PREDICATES else "roundingmode")
        return names

    @property
    def single_flags(self) -> list[str]:
        """Its flags one by one, such as nsw, nuw and exact."""
        found: list[str] = []
        for flag in self.flags.split():
            cases = flag.rpartition("<")[2].removesuffix(">")  # a flag with no brackets is its own case
            for case in cases.split(","):
                found += FAST if case == "fast" else [case]
        return found

    def is_init(self, position: int = 0) -> bool:
        return self.op == INIT and self.position == position

    def __str__(self) -> str:
        """The node as a message names it."""
        if self.op in (INPUT, INIT, CAPTURE):
            return self.label or (self.value.name if self.value else f"{self.op} {self.position}")
        what = f"{self.op} {self.literal.text if self.literal else self.detail}".strip()
        return f"{self.label} = {what}" if self.label else what


def captured(value: Value) -> Expr:
    return Expr(CAPTURE, value.type.element, value=value)


class Payload(NamedTuple):
    """The region of an op. Only what the yields reach is kept, so dead ops are gone from the start."""

    arguments: tuple[str, ...]  # the types of the block's arguments
    yields: tuple[Expr, ...]
    unreadable: Reason | None = None  # when set, `yields` is empty
    flags: tuple[str, ...] = ()  # all that were written on its ops
    checks: tuple[Expr, ...] = ()  # the conditions that it asserts
    # Of one that is unreadable only for gathers, asserts and `affine.apply`. No rule takes those, but proofs do.
    followed: Payload | None = None


def walk(roots: Iterable[Expr]) -> list[Expr]:
    """Every node once, operands first. Payloads can be deeper than Python's stack, so nothing recurses."""
    order: list[Expr] = []
    seen: set[Expr] = set()
    pending = list(roots)[::-1]
    while pending:
        node = pending[-1]
        if node not in seen and (missing := [arg for arg in node.args[::-1] if arg not in seen]):
            pending += missing
        elif pending.pop() not in seen:
            seen.add(node)
            order.append(node)
    return order


def transform(roots: Sequence[Expr], change: Callable[[Expr], Expr]) -> tuple[Expr, ...]:
    """Rebuilds the graph from the leaves up; `change` sees each node with its operands already changed."""
    done: dict[Expr, Expr] = {}
    for node in walk(roots):
        done[node] = change(node.with_args([done[arg] for arg in node.args]))
    return tuple(done[root] for root in roots)


def captures(roots: Iterable[Expr]) -> tuple[Value, ...]:
    return tuple([node.value for node in walk(roots) if node.value])


def with_captures(roots: Sequence[Expr], change: Change) -> tuple[Expr, ...]:
    return transform(roots, lambda node: node.with_value(change(node.value)) if node.value else node)


def operations(roots: Iterable[Expr]) -> list[Expr]:
    """The nodes that compute something from other nodes."""
    return [node for node in walk(roots) if node.args]
