"""Follows the calls of functions whose bodies are known, by putting copies of their ops in each call's place."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from copy import copy
from itertools import takewhile

from ..catalog.other_ops import CALL_OPS, CONSTANT_OP, RETURN_OPS
from ..graph.functions import body_of, function_name, header_of
from ..graph.nodes import Block, Gap, Op, Site, Variable, replace_operand
from ..kernels.memo import Kernels
from ..records import NamedTuple
from ..syntax.skipping import skip_trivia, skip_value
from ..syntax.source import Source, decode

# Calls within calls can multiply, so the copies are bounded. Past that, a call is an unknown op.
_MOST_COPIES = 20_000
_MOST_COPIES_PER_OP = 30
_DEEPEST = 64
_HARMLESS_ATTRIBUTES = ("composite.", "no_inline", "llvm.emit_c_interface", "inlining_policy")


class Invocation:
    """A call in either op form, with no attributes. It has `ops` if it is followed, and else a `problem`."""

    def __init__(self, gap: Gap, callee: str, end: int) -> None:
        self.gap = gap
        self.callee = callee
        self.end = end
        self.ops: list[Op] | None = None
        self.problem = f"@{callee} calls itself, or calls nest very deeply"


class _Body(NamedTuple):
    """A function that is a plain list of known ops."""

    arguments: Sequence[Variable]
    ops: list[Op]
    returned: Gap


class Calls:
    """Making one changes the graph: the users of a followed call get the results of the copies."""

    def __init__(self, kernels: Kernels, sites: Sequence[Site], gaps: Sequence[Gap]) -> None:
        self._source = kernels.source
        self._attributes = kernels.attributes
        found = (_invocation(self._source, gap) for gap in gaps if gap.plain_name in CALL_OPS)
        self.by_start = {call.gap.start: call for call in found if call}
        self.callees: dict[int, str] = {}  # the function that each copied op is from, by the offset of its name
        self._budget = _MOST_COPIES + _MOST_COPIES_PER_OP * len(sites)
        self._functions: dict[tuple[Block, str | None], list[Gap]] = {}
        self._contents: dict[Gap | None, list[Site | Gap]] = {}
        self._bodies: dict[Gap, _Body | str] = {}
        if not self.by_start:
            return
        ops: list[Site | Gap] = [*sites, *gaps]
        for op in sorted(ops, key=lambda op: op.start):
            self._contents.setdefault(op.block.region.function, []).append(op)
            if isinstance(op, Gap) and op.is_function:
                self._functions.setdefault((op.block, function_name(self._source, self._attributes, op)), []).append(op)
        for functions in self._functions.values():
            for function in functions:
                self._body(function, 0)

    def _body(self, function: Gap, depth: int) -> _Body | str:
        """Follows the calls within a function. Returns its body, or why its own calls cannot be followed."""
        if function not in self._bodies and depth < _DEEPEST:
            self._bodies[function] = ""  # for the calls that lead back to it
            for op in self._contents.get(function, ()):
                if call := self.by_start.get(op.start):
                    self._follow(call, function, depth)
            self._bodies[function] = self._plain_body(function)
        return self._bodies.get(function, "")

    def _follow(self, call: Invocation, caller: Gap, depth: int) -> None:
        callees = self._functions.get((caller.block, call.callee), [])
        body = self._body(callees[0], depth + 1) if len(callees) == 1 else "is not defined beside its caller"
        gap = call.gap
        if isinstance(body, str):
            call.problem = f"@{call.callee} {body}" if body else call.problem
        elif (len(body.arguments), len(body.returned.operands)) != (
            len(gap.operands),
            sum(head.pack_size for head in gap.packs),
        ):
            call.problem = f"it does not fit @{call.callee}"
        elif len(body.ops) > self._budget:
            call.problem = "the calls of this text add up to too many ops"
        else:
            self._budget -= len(body.ops)
            call.ops = _copies(body, gap)
            for op in body.ops:
                self.callees.setdefault(op.site.name_start, call.callee)

    def _plain_body(self, function: Gap) -> _Body | str:
        header, region = header_of(self._source, self._attributes, function), body_of(self._source, function)
        if header is None or region is None:
            return "has no body" if header else "has a header that cannot be read"
        if odd := [name for name in header.attributes if not name.startswith(_HARMLESS_ATTRIBUTES)]:
            return f"has the attribute '{odd[0]}'"
        *others, last = [op for op in self._contents.get(function, ()) if region.start < op.start < region.end] or [
            function
        ]
        if not (isinstance(last, Gap) and last.plain_name in RETURN_OPS and last.block.is_entry):
            return "is not one block that ends in a return"
        ops: list[Op] = []
        for op in others:
            call = self.by_start.get(op.start)
            if call and call.ops is not None:
                ops += call.ops
            elif isinstance(op, Site) and op.original and (op.original.step or op.name == CONSTANT_OP.encode()):
                ops.append(op.original)
            else:
                return f"holds an unknown {decode(op.name).strip(chr(34))}"
        body = _Body([*region.arguments, *(variable for _, variable in last.block.arguments)], ops, last)
        return _obstacle(body) or body


def _obstacle(body: _Body) -> str | None:
    defined = set(body.arguments)
    for op in body.ops:
        if not defined.issuperset(op.operands):
            return "uses a value that it does not define"
        defined.update(op.results)
    # All the copies stand at the call, so none could tell a tensor before a write from the same after it.
    if any(op.kernel.writes_memory for op in body.ops) and any(op.kernel.reads_tensors for op in body.ops):
        return "both writes to memrefs and reads tensors"
    return None if defined.issuperset(body.returned.operands) else "returns a value that it does not define"


def _copies(body: _Body, call: Gap) -> list[Op]:
    variables = dict(zip(body.arguments, call.operands))
    copies = []
    for op in body.ops:
        site = copy(op.site)
        site.start, site.block, site.original = call.start, call.block, None
        new = site.original = Op(site, op.kernel, tuple(variables[operand] for operand in op.operands))
        new.results = tuple(Variable(b"", new) for _ in op.results)
        for old, result in zip(op.results, new.results):
            variables[old], result.spelling = result, old.spelling
        copies.append(new)
    results = (head.result(number) for head in call.packs for number in range(head.pack_size))
    for result, returned in zip(results, map(variables.__getitem__, body.returned.operands)):
        if returned.definer and returned.definer.site.start == call.start and result.pack_size == 1:
            returned.name = returned.spelling = result.name
        for user in list(result.uses):
            replace_operand(user, result, returned)
    return copies


def _invocation(source: Source, gap: Gap) -> Invocation | None:
    tokens, names = gap.tokens, gap.symbols
    texts: Iterable[bytes] = (
        token.text if token.kind not in ("value", "symbol") else token.kind[0].encode() for token in tokens
    )
    head = b"".join(takewhile(lambda text: text != b":", texts))
    if not re.fullmatch(rb"\((?:v,?)*\)<?\{callee=s\}>?" if gap.is_quoted else rb"s\((?:v,?)*\)", head):
        return None
    colon = next((token for token in tokens if token.text == b":"), None)
    end = skip_value(source, skip_trivia(source, colon.end)) if colon else gap.name_end
    rest = [token.text for token in tokens if token.start >= end]
    has_plain_types = not any(
        token.text == b"{" or token.kind == "value" for token in tokens if colon and colon.end < token.start < end
    )
    return Invocation(gap, names[0], end) if colon and has_plain_types and rest[:1] in ([], [b"loc"]) else None
