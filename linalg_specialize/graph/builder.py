"""Builds the graphs of a file, in one pass of the scanner."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from ..catalog.other_ops import CONSTANT_OP, OPEN_DIALECTS, SOFTMAX_OP, is_function, may_have_lone_brackets
from ..kernels.kernel import LinalgKernel
from ..kernels.memo import Kernels
from ..limits import MAX_OP_BYTES
from ..ops.known import KNOWN_OPS
from ..ops.linalg import Linalg
from ..ops.scalars import Assert
from ..records import NamedTuple
from ..syntax import tokens
from ..syntax.op_ends import quoted_end
from ..syntax.scanner import Scanner
from ..syntax.skipping import outside_strings, skip_group, skip_trivia
from ..syntax.source import Malformed, Source, decode
from ..syntax.uses import result_number
from .nodes import Block, Gap, Graph, Op, Packs, Region, Site, Variable
from .scopes import Scopes

_CONSTANT = CONSTANT_OP.encode()
_SOFTMAX = SOFTMAX_OP.encode()
# Each known op's name and the finder of its end, by the name as either op form writes it.
_ENDS: dict[bytes, tuple[bytes, Callable[[Source, int], int | None]]] = {
    **{name: (name, definition.find_end) for name, definition in KNOWN_OPS.items()},
    **{b'"%b"' % name: (name, quoted_end) for name in KNOWN_OPS},
}
_WITH_REGIONS = frozenset(name for name, definition in KNOWN_OPS.items() if definition.has_region)
_USE = rb"%%(?P<suffix>%b)(?:%b\#(?P<number>\d++))?" % (tokens.SUFFIX, tokens.BLANK)
_RESULT = re.compile(
    rb"%b|(?P<name>%b)(?:%b:%b(?P<count>%b))?" % (tokens.COMMENT, tokens.VALUE_NAME, *[tokens.BLANK] * 2, tokens.INT)
)
_AFTER_FUNC = re.compile(rb"(?:%b%b){0,4}%b[@(]" % (tokens.BLANK, tokens.WORD, tokens.BLANK))
_AFTER_A_LABEL = re.compile(rb'%b:%b[%%"^}a-zA-Z_]' % (tokens.BLANK, tokens.BLANK))


class Use(NamedTuple):
    """A `%name` or a `%name#number` in the text."""

    name: bytes
    number: int
    start: int
    end: int
    is_bare: bool


class _Frame:
    """A region that is being read."""

    __slots__ = ("gap", "gap_start", "has_ops", "header", "holds_values", "region")

    def __init__(self, region: Region) -> None:
        self.region = region
        self.gap: Gap | None = None  # the unknown op that is being read
        self.gap_start = region.start + 1
        self.header: dict[bytes, bool] = {}  # the names that the next region may bind, and whether it certainly does
        self.holds_values = False
        self.has_ops = False

    @property
    def is_no_dictionary(self) -> bool:
        """A dotted name in a dictionary, as in `{llvm.noalias}`, is read as an op. But it has no value or region."""
        last = self.gap
        return self.has_ops and (
            self.holds_values  # { %0 = arith.constant 0 ... }
            or last is None  # { ... linalg.copy ins(...) outs(...) }
            or bool(last.operands)  # { scf.yield %0 : f32 }
            or bool(last.regions)  # { scf.execute_region { ... } }
        )


class Builder:
    """Iterating gives the graphs. Each is complete when it comes, and need not be kept.

    `on_malformed` is given the site of each linalg op that cannot be read, and may raise its problem to stop there.
    """

    def __init__(
        self,
        source: Source,
        release: int,
        split_marker: bytes = b"// -----",
        on_malformed: Callable[[Site], None] = lambda site: None,
    ) -> None:
        self._source = source
        self._on_malformed = on_malformed
        self._scanner = Scanner(source, split_marker, self._takes_lone_brackets)
        self.lone_brackets = self._scanner.lone_brackets
        self.kernels = Kernels(source, self._scanner.aliases, release)
        self.file = Region(-1, None, None)
        self._frames = [_Frame(self.file)]
        self._frames[0].gap_start = source.start
        self._scopes = Scopes(self.file)
        self._graph = Graph()
        self._unentered: list[tuple[Region, dict[bytes, bool]]] = []
        self._open_holders = 0  # the open regions that define values
        self._has_early_use = False

    def __iter__(self) -> Iterator[Graph]:
        for stop, found in self._scanner:
            if stop == "op":
                if not self._open_holders and self._is_graph_complete():
                    if gap := self._frames[-1].gap:
                        gap.end = found.start("values" if found["values"] else "name")  # at the least
                    yield self._graph
                    self._graph = Graph()
                self._op(found)
            elif stop == "values":
                self._mentions(*found.span("values"), is_binding=bool(found["equals"]))
            elif stop == "open":
                self._open(found.start("mark"))
            elif stop == "close":
                self._close(found.start("mark"))
            elif stop == "label":
                self._label(*found.span("label"))
            else:
                self._divide(found.start(found.lastgroup or 0), is_split_marker=bool(found["comment"]))
        self._end_gap(self._frames[0], self._source.size)
        yield self._graph

    def _takes_lone_brackets(self) -> bool:
        """Whether the op that is being read may have some. Between ops, it is the one whose braces these are."""
        frame = self._frames[-1]
        gap = frame.gap if frame.gap and b"." in frame.gap.name else frame.region.owner
        return gap is not None and may_have_lone_brackets(decode(gap.name))

    def _is_graph_complete(self) -> bool:
        return bool(self._graph.sites) and not self._has_early_use and not self._frames[-1].region.function

    def _op(self, found: re.Match[bytes]) -> None:
        results, written_name = found.group("values", "defining")
        if results:
            packs, start = _packs(results), found.start("values")
        else:
            written_name, packs, start = found["name"], (), found.start("name")
        name_end = found.end()
        name_start = name_end - len(written_name)
        frame = self._frames[-1]
        if self._unentered:
            self._enter_regions()
        known = _ENDS.get(written_name)
        if known and (results or self._is_op_with_no_results(written_name, name_end)):
            name, find_end = known
            end = find_end(self._source, name_end)
            block = frame.region.blocks[-1]
            site = end and Site(self.kernels, name, start, name_start, end, block, frame.gap_start, packs)
            if site and self._known_op(frame, site):
                return
        if results or not written_name.startswith(b'"') or self._may_start_an_op(frame, start):
            self._unknown_op(frame, written_name, (start, name_end), packs)

    def _unknown_op(self, frame: _Frame, name: bytes, span: tuple[int, int], packs: Packs) -> None:
        """`span` runs from its results to the end of its name."""
        # `%i = max ...` may be part of a loop's header, and a dotted keyword part of any op's.
        is_dotted = b"." in name or b'"' in name
        # An attribute may be called `func` too.
        defines_function = is_function(decode(name.strip(b'"'))) and bool(_AFTER_FUNC.match(self._source.data, span[1]))
        is_new_op = bool(packs and is_dotted) or defines_function
        if is_new_op or (frame.gap and frame.gap.regions):
            frame.header = {}
        gap = self._new_gap(name, *span, is_new_op=is_new_op or decode(name.strip(b'"')).startswith(OPEN_DIALECTS))
        gap.is_function = defines_function
        frame.gap_start, frame.has_ops = gap.start, True
        if packs and is_dotted and not frame.region.function:
            self._hold(frame)
        for result_name, count in packs:
            gap.packs.append(Variable(result_name, None, count, gap))
            outer = self._scopes.visible.get(result_name)
            if outer and count == 1 and not is_dotted:
                # It may be no result, but a name that a region binds. Then later uses are those of the outer value.
                outer.uses[gap] = None
                gap.packs[-1].other_head = outer.head
                self._scopes.hide(gap.packs[-1])
            else:
                self._scopes.define(gap.packs[-1])

    def _may_start_an_op(self, frame: _Frame, start: int) -> bool:
        """A string straight after an op's name, as in `emitc.call_opaque "f"(%a)`, belongs to that op."""
        return not (frame.gap and frame.gap.packs and skip_trivia(self._source, frame.gap.name_end) == start)

    def _is_op_with_no_results(self, written_name: bytes, name_end: int) -> bool:
        """Whether this name starts a structured op. It may also be an attribute's, or a string within another op."""
        source = self._source
        definition = KNOWN_OPS[written_name.strip(b'"')]
        if definition is Assert:
            return source.data[(at := skip_trivia(source, name_end)) : at + 1] in (b"%", b"(")
        if definition is not Linalg:
            return False
        if written_name.startswith(b'"'):
            regions = outside_strings(source, name_end, quoted_end(source, name_end), rb"\(%b\{" % tokens.BLANK)
            return not self._frames[-1].gap or any(regions)
        after = skip_trivia(source, name_end)
        return source.data[after : after + 1] not in (b"=", b",", b"}")

    def _known_op(self, frame: _Frame, site: Site) -> bool:
        """Adds the site, and its op. A linalg op that cannot be read gets none, and must be scanned as a gap."""
        self._graph.sites.append(site)
        if site.form or site.name == _SOFTMAX:
            self._graph.linalg_sites.append(site)
        if not frame.holds_values:
            self._hold(frame)
        op = self._op_with_region(site) if site.form or site.name in _WITH_REGIONS else self._pure_op(site)
        if op is None:
            return False
        site.original = op
        site.ops.append(op)
        for name, count in site.packs:
            head = Variable(name, op, count)
            op.results += tuple(map(head.result, range(count))) if count > 1 and site.form else (head,)
            self._scopes.define(head)
        # The header stays unless a region has used it, so that removing a known op changes nothing that is bound.
        if frame.gap:
            frame.header = {} if frame.gap.regions else frame.header
            self._end_gap(frame, site.start)
        frame.has_ops = True
        self._scanner.offset = frame.gap_start = site.end
        return True

    def _hold(self, frame: _Frame) -> None:
        """Keeps the graph open until the region ends, as later ops may use the values that it defines."""
        self._open_holders += not frame.holds_values
        frame.holds_values = True

    def _op_with_region(self, site: Site) -> Op | None:
        """It is parsed at once, as only that tells its operands from the names within it."""
        try:
            if site.end - site.start > MAX_OP_BYTES:
                raise Malformed(site.name_start, f"this op is longer than {MAX_OP_BYTES} bytes")
            kernel, names, site.words, site.extents = self.kernels.read(site.name, site.start, site.end)
        except Malformed as problem:
            if site.form:
                site.problem = problem
                self._on_malformed(site)
            return None
        if isinstance(kernel, LinalgKernel):
            site.kernel = kernel
        if kernel.step is None:
            return None
        operands, visible = [], self._scopes.visible
        for slot, number in kernel.operand_slots:
            variable = visible.get(names[slot])
            operands.append(variable if variable and not number else self._variable(names[slot], number))
        op = Op(site, kernel, tuple(operands))
        if not site.packs:
            op.results = tuple(Variable(b"", op) for _ in kernel.step.results)
        return op

    def _pure_op(self, site: Site) -> Op:
        """An op whose text is parsed only when a rule asks. That of a constant can be huge, and holds no use."""
        if site.name == _CONSTANT:
            return Op(site, None, ())
        operands = []
        for use in outside_strings(self._source, site.name_start, site.end, _USE):
            suffix, digits = use.group("suffix", "number")
            operands.append(self._variable(b"%" + suffix, result_number(digits) if digits else 0))
        return Op(site, None, tuple(operands))

    def _variable(self, name: bytes, number: int) -> Variable:
        variable = self._scopes.visible.get(name) or self._scopes.undefined(name)
        if not number:
            return variable
        # Such a use may need mending, so its text must not be written before the definition has come.
        self._has_early_use |= name not in self._scopes.visible
        return variable.result(number)

    def _new_gap(self, name: bytes, start: int, name_end: int, *, is_new_op: bool = False) -> Gap:
        frame = self._frames[-1]
        gap = Gap(self._source, name, start, name_end, frame.region.blocks[-1])
        if frame.gap and not is_new_op:
            frame.gap.continuation = gap
        else:
            gap.block.last_op = gap
        self._end_gap(frame, start)
        frame.gap = gap
        self._graph.gaps.append(gap)
        return gap

    def _end_gap(self, frame: _Frame, at: int) -> None:
        if frame.gap:
            frame.gap.end, frame.gap = at, None

    def _mentions(self, start: int, end: int, *, is_binding: bool) -> None:
        self._enter_regions()
        frame = self._frames[-1]
        gap = frame.gap or self._new_gap(b"", start, start)
        is_signature = gap.is_function
        uses = uses_in(self._source, start, end)
        for use in uses:
            name, number = use.name, use.number
            variable = self._variable(name, number)
            gap.operands.append(variable)
            gap.mentions.append((use.start, use.end))
            # `%i = ...` within an op, and a function's argument, are no early uses of a later `%i`.
            binds = is_signature or (is_binding and use is uses[-1])
            if not binds or name in self._scopes.visible:
                variable.uses[gap] = None
            if use.is_bare and (binds or name in self._scopes.visible or not self._is_initial_value(gap, use)):
                frame.header[name] = binds or frame.header.get(name, False)

    def _is_initial_value(self, gap: Gap, use: Use) -> bool:
        """Whether it is the `%x` of a loop's `%carried = %x`, which the region certainly does not bind."""
        is_loop = gap.plain_name.startswith(OPEN_DIALECTS) and len(gap.mentions) > 1
        return is_loop and self._source.data[gap.mentions[-2][1] : use.start].strip() == b"="

    def _open(self, at: int) -> None:
        outer = self._frames[-1]
        if self._source.data[at : at + 3] == b"{-#":
            self._end_gap(outer, at)
        owner = outer.gap
        function = owner if owner and owner.is_function else outer.region.function
        is_in_parentheses = self._scanner.is_in_parentheses
        region = Region(at, owner, function, is_in_parentheses=is_in_parentheses)
        if owner:
            owner.regions.append(region)
        self._graph.regions.append(region)
        # Most braces hold a dictionary, so what the header binds is worked out only once an op or a value follows.
        self._frames.append(_Frame(region))
        self._unentered.append((region, outer.header))

    def _enter_regions(self) -> None:
        for region, header in self._unentered:
            self._scopes.enter(region)
            owner = decode(region.owner.name) if region.owner else ""
            if owner.startswith('"'):
                continue  # the generic op form binds names only in labels
            for name, binds in header.items():
                if binds or not owner.startswith(OPEN_DIALECTS) or name not in self._scopes.visible:
                    region.arguments.append(self._scopes.obscure(name, is_bound=binds))
        self._unentered.clear()

    def _close(self, at: int) -> None:
        frame = self._frames.pop()
        frame.region.end = at + 1
        if self._unentered:
            self._unentered.pop()
        else:
            self._scopes.leave()
        self._open_holders -= frame.holds_values
        if frame.is_no_dictionary:
            frame.region.holds_ops = True
            self._frames[-1].gap_start = at + 1
        self._end_gap(frame, at)

    def _label(self, start: int, end: int) -> None:
        """Starts a block, unless the name is that of a successor."""
        source = self._source
        opener = skip_trivia(source, end)
        close = skip_group(source, opener) if source.data[opener : opener + 1] == b"(" else end
        if not (colon := _AFTER_A_LABEL.match(source.data, close)):
            return
        self._enter_regions()
        frame = self._frames[-1]
        block = Block(frame.region, start, is_entry=len(frame.region.blocks) == 1 and not frame.has_ops)
        frame.region.blocks.append(block)
        for argument in outside_strings(source, end, close, tokens.VALUE_NAME):
            block.arguments.append((argument.start(), Variable(argument[0], owner=block)))
            self._scopes.define(block.arguments[-1][1])
        self._scanner.offset = frame.gap_start = block.end = colon.end() - 1
        self._end_gap(frame, start)
        frame.header = {}

    def _divide(self, at: int, *, is_split_marker: bool) -> None:
        """Ends the op before an alias definition or a split marker."""
        frame = self._frames[0]
        self._end_gap(frame, at)
        frame.header = {}
        if is_split_marker:
            frame.gap_start = self._scopes.part_start = self._scanner.offset
            self.file.blocks.append(Block(self.file, self._scanner.offset))


@lru_cache(2**13)  # each function numbers its values anew
def _packs(results: bytes) -> Packs:
    return tuple([(name, result_number(count) if count else 1) for name, count in _RESULT.findall(results) if name])


def uses_in(source: Source, start: int, end: int) -> list[Use]:
    uses = []
    for found in outside_strings(source, start, end, _USE):
        suffix, digits = found.group("suffix", "number")
        uses.append(Use(b"%" + suffix, result_number(digits), *found.span(), not digits))
    return uses
