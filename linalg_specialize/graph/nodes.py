"""The parts of the graph: variables, the ops that define and use them, and where those stand in the text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeVar

from ..catalog.entry import Form
from ..catalog.ops import OPS
from ..ir.constant import Constant
from ..ir.payload import Value
from ..kernels.kernel import AddedKernel, Kernel, LinalgKernel
from ..kernels.memo import Kernels, unread
from ..kernels.op_text import Words, value_names, without_trivia
from ..limits import MAX_OP_BYTES
from ..ops.step import Step
from ..syntax.dense import LONGEST_CONSTANT
from ..syntax.skipping import Lexeme, tokens_in
from ..syntax.source import Malformed, Source, decode, unquoted

SomeStep = TypeVar("SomeStep", bound=Step)

Packs = tuple[tuple[bytes, int], ...]  # the names of an op's results, and how many each stands for

_FORMS = {f"linalg.{name}".encode(): op.form for name, op in OPS.items()}


_WEIGHTS = unread("it holds weights, or is very long")


class Variable:
    """An SSA value, which has an identity whatever it is called. Without a definer, nothing is known of it.

    `%r:3` defines three variables. The first is the `head` of all three, and makes the others when they are asked for.
    """

    __slots__ = ("_others", "definer", "name", "number", "other_head", "owner", "pack_size", "spelling", "uses")

    def __init__(
        self, name: bytes, definer: Op | None = None, pack_size: int = 1, owner: Gap | Block | None = None
    ) -> None:
        self.name = name
        self.number = 0
        self.pack_size = pack_size
        self.spelling = name if pack_size == 1 else name + b"#0"  # how a use is written
        self.other_head: Variable | None = None  # the head, if that is another variable
        self.definer = definer
        self.owner = owner  # the unknown op that it is a result of, or the block that it is an argument of
        self.uses: dict[Op | Gap, None] = {}  # an ordered set
        self._others: dict[int, Variable] | None = None

    def __str__(self) -> str:
        return decode(self.spelling)

    @property
    def constant(self) -> Constant | None:
        """The number that a scalar is, or that every element of a tensor is, where that is certain."""
        definer = self.definer
        return definer.kernel.constant if definer and not definer.operands else None

    @property
    def head(self) -> Variable:
        return self.other_head or self

    def result(self, number: int) -> Variable:
        """What `%name#number` is, where `%name` is this variable."""
        if not number:
            return self
        head = self.head
        head._others = head._others or {}
        if number not in head._others:
            other = head._others[number] = Variable(head.name, head.definer, head.pack_size, head.owner)
            other.other_head, other.number, other.spelling = head, number, b"%b#%d" % (head.name, number)
        return head._others[number]

    @property
    def pack(self) -> list[Variable]:
        """The variables of this name that have been asked for."""
        return [self, *(self.head._others or {}).values()]


class Op:
    """A known op: one of the user's, or one that a rewrite added at their site. It has no effect but on memrefs."""

    __slots__ = ("_kernel", "is_added", "is_erased", "name", "operands", "results", "site")

    def __init__(self, site: Site, kernel: Kernel | None, operands: tuple[Variable, ...]) -> None:
        self.site = site
        self.is_added = site.original is not None
        self._kernel = kernel
        self.name = kernel.name if kernel else site.name.decode()
        self.operands = operands  # in the order of the kernel's `operands`
        self.results: tuple[Variable, ...] = ()
        self.is_erased = False
        for operand in operands:
            operand.uses[self] = None

    def erase(self) -> None:
        """Takes it out of the graph. Its results are unused, or other ops have taken them over."""
        site = self.site
        self.is_erased = site.is_changed = True
        site.ops.remove(self)
        self.unwire()

    def unwire(self) -> None:
        for operand in self.operands:
            operand.uses.pop(self, None)
        if self.is_added:
            self.results = ()  # nothing will ask again, and each refers back to it

    @property
    def kernel(self) -> Kernel:
        """An op that is not structured is parsed only when this is first asked for."""
        if self._kernel is None:
            site = self.site
            self._kernel = _WEIGHTS
            if not site.holds_weights:
                self._kernel, _, site.words, site.extents = site.kernels.read(site.name, site.start, site.end)
        return self._kernel

    @property
    def step(self) -> Step | None:
        """None for weights, and for an op that cannot be read."""
        return self.kernel.step

    def step_if(self, definition: type[SomeStep]) -> SomeStep | None:
        """Its step, if it is of that definition. The name is asked first, as that saves parsing other ops."""
        step = self.step if self.name in definition.names else None
        return step if isinstance(step, definition) else None

    def variable(self, operand: Value) -> Variable:
        """What an operand of its step is in the graph."""
        return self.operands[self.kernel.operands.index(operand)]

    @property
    def viewed(self) -> Sequence[Variable]:
        """The operands whose memory its results may share."""
        return list(map(self.variable, self.step.viewed)) if self.step else self.operands

    @property
    def is_pure(self) -> bool:
        """Whether it certainly does nothing but give its results."""
        return self.step is not None and not self.step.writes_memory and not self.step.asserts

    @property
    def is_main(self) -> bool:
        """Whether it is the added op that one of the user's is said to have become."""
        return isinstance(self._kernel, AddedKernel) and self._kernel.is_main

    @property
    def gives_only_new_values(self) -> bool:
        """Whether it has results, and the user's text has no name for them."""
        return bool(self.results) and not self.results[0].name

    def precedes(self, other: Op) -> bool:
        """Whether it comes earlier in the same block."""
        if self.site is other.site:
            return self.position < other.position
        return self.site.block is other.site.block and self.site.start < other.site.start

    @property
    def position(self) -> tuple[int, int]:
        """Ops sort by this as they stand in the text."""
        return self.site.start, self.site.ops.index(self)


class Site:
    """The text of one of the user's known ops, from its results to just before its location, and what stands there now.

    A linalg op that cannot be read has a site for its messages, but no op: it is a gap.
    """

    __slots__ = (
        *("block", "end", "extents", "form", "gap_start", "is_changed", "kernel", "kernels", "name", "name_start"),
        *("ops", "original", "packs", "problem", "start", "words"),
    )

    def __init__(
        self,
        kernels: Kernels,
        name: bytes,
        start: int,
        name_start: int,
        end: int,
        block: Block,
        gap_start: int,
        packs: Packs,
    ) -> None:
        self.kernels = kernels
        self.name = name
        self.form: Form | None = _FORMS.get(name)  # of a structured op
        self.start = start
        self.name_start = name_start
        self.end = end
        self.block = block
        self.gap_start = gap_start  # from here to `start` is the end of the unknown op before it, if there is one
        self.packs = packs
        self.extents: Words = ()  # what fills the holes of its kernel, and of those of the added ops
        self.words: Words = ()  # the aliases in its text and then those extents, once it has been read
        self.kernel: LinalgKernel | None = None  # of a structured op
        self.problem: Malformed | None = None
        self.original: Op | None = None
        self.ops: list[Op] = []
        self.is_changed = False  # whether the original is gone

    @property
    def names(self) -> list[bytes]:
        """The values and then the aliases in its text."""
        aliases = self.words[: len(self.words) - len(self.extents)]
        return [*value_names(without_trivia(self.kernels.source, self.start, self.end)), *aliases]

    @property
    def main_op(self) -> Op | None:
        return next((op for op in reversed(self.ops) if op.is_main), None)

    def own_kernel(self) -> LinalgKernel:
        """That of a structured op, in the op's own names and extents."""
        return self.kernels.read_unshared(self.name, self.start, self.end)

    @property
    def holds_weights(self) -> bool:
        is_long = self.end - self.start > (LONGEST_CONSTANT if self.name.endswith(b"constant") else MAX_OP_BYTES)
        return is_long or self.kernels.source.data.find(b"dense_resource", self.start, self.end) >= 0

    def text_ends_with(self, text: bytes) -> bool:
        return self.kernels.source.data[self.end - len(text) : self.end] == text


class Gap:
    """An op whose syntax is unknown, up to where the next one certainly starts. Each `%name` in it counts as a use."""

    __slots__ = (
        *("_source", "_tokens", "block", "continuation", "end", "is_function", "mentions", "name", "name_end"),
        *("operands", "packs", "regions", "start"),
    )

    def __init__(self, source: Source, name: bytes, start: int, name_end: int, block: Block) -> None:
        self._source = source
        self._tokens: list[Lexeme] | None = None
        self.name = name  # with its quotes, if it has them
        self.start = start
        self.name_end = self.end = name_end
        self.block = block
        self.packs: list[Variable] = []  # the head of each
        self.operands: list[Variable] = []
        self.mentions: list[tuple[int, int]] = []  # the span of each operand
        self.regions: list[Region] = []
        self.is_function = False
        self.continuation: Gap | None = None  # the next gap, if that may be more of the same op

    @property
    def plain_name(self) -> str:
        return self.name.strip(b'"').decode(errors="replace")

    @property
    def is_quoted(self) -> bool:
        return self.name.startswith(b'"')

    @property
    def name_start(self) -> int:
        return self.name_end - len(self.name)

    @property
    def tokens(self) -> list[Lexeme]:
        """Those after its name. Its dictionaries count, but not the regions that hold other ops."""
        if self._tokens is None:
            self._tokens, start = [], self.name_end
            for region in (region for region in self.regions if region.holds_ops or not region.is_closed):
                self._tokens += tokens_in(self._source, start, region.start)
                start = region.end if region.is_closed else self._source.size
            self._tokens += tokens_in(self._source, start, max(start, self.end))
        return self._tokens

    @property
    def symbols(self) -> list[str]:
        """Without the `@` and any quotes."""
        return [unquoted(decode(token.text[1:])) for token in self.tokens if token.kind == "symbol"]

    def with_continuations(self) -> Iterator[Gap]:
        gap: Gap | None = self
        while gap:
            yield gap
            gap = gap.continuation


class Region:
    """The text from a `{` to its `}`, which may also be a dictionary; or the whole file."""

    __slots__ = ("arguments", "blocks", "end", "function", "holds_ops", "is_in_parentheses", "owner", "start")

    def __init__(self, start: int, owner: Gap | None, function: Gap | None, *, is_in_parentheses: bool = False) -> None:
        self.start = start
        self.end = start
        self.owner = owner
        self.function = function  # the innermost one around it
        self.is_in_parentheses = is_in_parentheses
        self.holds_ops = False  # and so is certainly no dictionary
        self.arguments: list[Variable] = []  # the names before it that it may have bound anew
        self.blocks = [Block(self, start)]

    @property
    def is_closed(self) -> bool:
        return self.end > self.start


class Block:
    """A block of a region. The first may have no label."""

    __slots__ = ("arguments", "end", "is_entry", "last_op", "region", "start")

    def __init__(self, region: Region, start: int, *, is_entry: bool = True) -> None:
        self.is_entry = is_entry
        self.last_op: Gap | None = None  # of its unknown ops
        self.region = region
        self.start = start
        self.end = start  # of its label
        self.arguments: list[tuple[int, Variable]] = []  # each with the offset of its name


class Graph:
    """A stretch of a file whose known ops are used nowhere else: usually one function. All is in the text's order."""

    def __init__(self) -> None:
        self.sites: list[Site] = []
        self.linalg_sites: list[Site] = []  # those of structured ops and of linalg.softmax
        self.gaps: list[Gap] = []
        self.regions: list[Region] = []

    def release(self) -> None:
        """Cuts the cycles of references, so that memory is freed at once. The graph is of no use afterwards."""
        for site in self.sites:
            for op in site.ops:
                op.operands = op.results = ()
            site.ops.clear()
            if site.original:
                site.original.results = ()
                site.original = None
        for gap in self.gaps:
            gap.operands.clear()
            gap.regions.clear()
            gap.packs.clear()
            gap.block.last_op = None
        for region in self.regions:
            if region.is_closed:  # or else the next graph goes on in it
                for block in region.blocks:
                    block.arguments.clear()
                region.blocks.clear()
                region.arguments.clear()


def replace_operand(user: Op | Gap, old: Variable, new: Variable) -> None:
    operands = [new if operand is old else operand for operand in user.operands]
    if isinstance(user, Op):
        user.operands = tuple(operands)
    else:
        user.operands = operands
    del old.uses[user]
    new.uses[user] = None
