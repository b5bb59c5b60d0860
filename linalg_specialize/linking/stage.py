"""Links the composites, or the named ops, of one source."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence

from ..catalog.other_ops import CALL_OPS
from ..composites.composite import IMPLEMENTS, NAME, PREFIX, Composite
from ..graph.nodes import Op
from ..graph.symbols import Definition, SymbolTables
from ..ir.payload import Value
from ..ir.reason import Reason, Refusal
from ..ops.linalg import Linalg
from ..ops.softmax import Softmax
from ..options.choices import Options
from ..outlining.places import obstacle_to_calls
from ..output.functions import Dialect, Listing
from ..output.layout import function_end, indent_step, indentation_at, newline_of, on_new_lines
from ..output.splice import Edit
from ..output.symbols import Symbols
from ..report import LinkReport
from ..syntax.skipping import comments_in
from ..syntax.source import Source, encode
from .adapters import Adapter, composite_adapter, op_adapter
from .checking import prove_adapter
from .copies import Copies
from .fits import DISTANCES, OwnOp, own_op, require_op_fits
from .implementations import Implementation
from .library import Library
from .tagged import Tagged

_Choice = tuple[Library, Implementation]


class Linking:
    """`edits` are in order. `used` has the library and the symbol of each implementation that the result calls."""

    def __init__(self, source: Source, options: Options, libraries: Sequence[Library]) -> None:
        self.edits: list[Edit] = []
        self.links: list[LinkReport] = []
        self.used: set[tuple[str, str]] = set()
        self._source = source
        self._release = options.target
        self._split_marker = options.split_marker
        self._tables = SymbolTables(source, options.input_release, options.split_marker)
        self._symbols = Symbols(source)
        self._copies = Copies(self._tables, self._symbols)
        self._choices = [(library, each) for library in libraries for each in library.implementations]
        self._adapters: dict[Hashable, tuple[str, str] | Reason | None] = {}  # for named ops
        self._calls = Counter(
            (function.gap.block, name)
            for function in self._tables.functions
            for gap in function.gaps
            if gap.plain_name in CALL_OPS
            for name in gap.symbols[:1]
        )

    def _unlinked(self) -> Iterator[Definition]:
        """The functions that may be changed. What the others call counts as used."""
        for function in self._tables.functions:
            if callee := implementation_called_by(self._tables, function):
                name = function.tag(NAME)
                self.used |= {
                    (library.path, each.symbol)
                    for library, each in self._choices
                    if each.name == name and callee.startswith(each.symbol)
                }
            elif function not in self._tables.library_code and function.body:
                yield function

    def link_composites(self) -> None:
        composites = {each.name: each.composite for _, each in self._choices if each.composite}
        for function in self._unlinked():
            name = function.tag(NAME) or ""
            if name in composites and (choices := [each for each in self._choices if each[1].name == name]):
                try:
                    outcome: str | Reason = self._link_composite(function, composites[name], choices)
                except Refusal as refusal:
                    outcome = refusal.reason
                self._report(
                    function.gap.start, function, name, self._calls[function.gap.block, function.name], outcome
                )
        self.edits.sort(key=lambda edit: edit[:2])

    def _link_composite(self, function: Definition, composite: Composite, choices: Sequence[_Choice]) -> str:
        source, body, dialect = self._source, function.body, _dialect(function)
        assert body
        tagged = Tagged(self._tables.kernels.attributes, function, composite)

        def adapter(implementation: Implementation, symbol: str) -> Adapter:
            found = composite_adapter(tagged, implementation, symbol, self._release, is_quoted=dialect.is_quoted)
            prove_adapter(tagged, implementation, found, dialect, self._release)
            return found

        symbol, chosen = self._best(function, choices, adapter)
        # The comments of the ops that go stay at the top.
        start, end = max(body.blocks[-1].end, body.start + 1), body.end - 1
        while source.data[start - 1 : start].isspace():  # a label's block ends where its first op starts
            start -= 1
        comments = [source.text(*span) for span in comments_in(source, start, end)]
        indent = indent_step(source, function.sites[0].start)
        lines = [*(indent + line for line in (*comments, *chosen.lines, dialect.returned(chosen.result))), "}"]
        self.edits.append(Edit(start, body.end, b"".join(on_new_lines(source, lines, function.gap.start))))
        return symbol

    def link_ops(self) -> None:
        if not any(each.op for _, each in self._choices):
            return
        for function in self._unlinked():
            for op in function.ops:
                if (
                    op.name.startswith("linalg.")
                    and op.site.form != "generic"
                    and isinstance(op.step, Linalg | Softmax)
                ):
                    self._link_op(function, op)
        self.edits.sort(key=lambda edit: edit[:2])

    def _link_op(self, function: Definition, op: Op) -> None:
        site, source, table = op.site, self._source, function.gap.block
        assert isinstance(op.step, Linalg | Softmax)
        own = op.step.op.inputs + op.step.op.outputs if isinstance(op.step, Linalg) else op.step.operands
        operands = [Value(str(op.variable(each)), each.type.filled(site.extents)) for each in own]
        obstacle = obstacle_to_calls(site.block)
        key = (table, _dialect(function), op.kernel, site.extents, obstacle)
        if key not in self._adapters:
            try:
                self._adapters[key] = self._op_function(function, op, operands, obstacle)
            except Refusal as refusal:
                self._adapters[key] = refusal.reason
        if (outcome := self._adapters[key]) is None:
            return
        self._report(site.name_start, function, op.name, 1, outcome if isinstance(outcome, Reason) else outcome[1])
        if not isinstance(outcome, Reason):
            carried = (
                [entry for _, entry in (site.own_kernel() if site.kernel else op.kernel).style.carried]
                if op.kernel.style.carried
                else []
            )
            call = _dialect(function).call(outcome[0], operands, [operands[-1].type], carried)
            next_line = newline_of(source) + (indentation_at(source, site.start) or b"")
            comments = [
                source.data[start:end] + next_line for start, end in comments_in(source, site.name_start, site.end)
            ]
            self.edits.append(
                Edit(
                    site.start, site.end, b"".join([*comments, source.data[site.start : site.name_start], encode(call)])
                )
            )

    def _op_function(
        self, function: Definition, op: Op, operands: Sequence[Value], obstacle: str | None
    ) -> tuple[str, str] | None:
        """Writes the function that stands for the op. Returns its symbol, and that of the implementation."""
        dialect, release = _dialect(function), self._release
        own = own_op(op)
        choices = [
            each for each in self._choices if each[1].op and (each[1].name == op.name or _fits(own, each[1], release))
        ]
        if not choices:
            return None
        if obstacle or any(each.type.kind == "memref" or each.type.layout for each in operands):
            raise Refusal("operands", obstacle or "only an op on tensors with no encoding is linked")
        arguments = [
            Value("%init" if at == len(operands) else f"%in{at - 1}", each.type)
            for at, each in enumerate(operands, start=1)
        ]
        chosen: list[Implementation] = []

        def adapter(implementation: Implementation, symbol: str) -> Adapter:
            require_op_fits(own, implementation, release)
            chosen[:] = [implementation]
            listing = Listing(release, (each.name for each in arguments), is_quoted=dialect.is_quoted)
            return op_adapter(listing, arguments, implementation, symbol, is_quoted=dialect.is_quoted)

        symbol, found = self._best(function, choices, adapter)
        (implementation,) = chosen
        assert implementation.op
        attributes = {PREFIX + NAME: f'"{implementation.name}"'} | {
            PREFIX + key: value for key, value in implementation.op.attributes.items()
        }
        name = self._symbols.fresh(implementation.name.partition(".")[2])
        indent = indent_step(self._source, op.site.start)
        self._append(function, dialect.function(name, arguments, found.result, attributes, found.lines, indent))
        return name, symbol

    def _best(
        self, function: Definition, choices: Sequence[_Choice], adapter: Callable[[Implementation, str], Adapter]
    ) -> tuple[str, Adapter]:
        """Copies in the fit that copies least. Returns its symbol in the module, and its adapter."""
        table, fits, refusals = function.gap.block, [], []
        for library, implementation in choices:
            try:
                copied = adapter(implementation, implementation.symbol).copied
                self._copies.require_room(table, library, implementation.symbol)
                fits.append((copied, library, implementation))
            except Refusal as refusal:
                refusals.append(Reason(refusal.reason.code, f"@{implementation.symbol} {refusal.reason.message}"))
        if not fits:
            raise Refusal(*min(refusals, key=lambda reason: (*DISTANCES, reason.code).index(reason.code)))
        _, library, implementation = min(fits, key=lambda fit: fit[0])
        symbol, lines = self._copies.add(table, library, implementation.symbol)
        self._append(function, lines)
        self.used.add((library.path, implementation.symbol))
        return symbol, adapter(implementation, symbol)

    def _append(self, function: Definition, lines: Sequence[str]) -> None:
        assert function.body
        if lines:
            end = function_end(self._source, function.body, self._split_marker)
            self.edits.append(Edit(end, end, b"".join(on_new_lines(self._source, lines, function.gap.start))))

    def _report(self, offset: int, function: Definition, name: str, count: int, outcome: str | Reason) -> None:
        symbol, reason = (None, outcome) if isinstance(outcome, Reason) else (outcome, None)
        self.links.append(LinkReport(*self._source.locate(offset), function.name, name, count, symbol, reason))


def implementation_called_by(tables: SymbolTables, function: Definition) -> str | None:
    """The symbol that a tagged function calls to do its work, if it is linked."""
    name = function.tag(NAME)
    for gap in function.gaps if name else ():
        callee = tables.find(function.gap.block, gap.symbols[0]) if gap.plain_name in CALL_OPS and gap.symbols else None
        if callee and (callee.tag(IMPLEMENTS) == name or not callee.body):
            return callee.name
    return None


def _dialect(function: Definition) -> Dialect:
    return Dialect(function.gap.plain_name.partition(".")[0], function.gap.is_quoted)


def _fits(op: OwnOp, implementation: Implementation, release: int) -> bool:
    """An op of another name fits if it means the same, as a `linalg.contract` may be a matmul."""
    try:
        require_op_fits(op, implementation, release)
    except Refusal:
        return False
    return True
