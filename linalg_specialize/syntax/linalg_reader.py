"""Reads one linalg op, in either op form and any release's spelling, into a call of a catalog op."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..catalog.entry import MEMOIZED_MAPS, SEGMENT_SIZES, Call, OpDef
from ..catalog.releases import Quirk
from ..ir.affine import AffineMap
from ..ir.payload import Payload, Value, captures
from ..ir.structured import PARALLEL, REDUCTION
from ..ir.types import Type, types_differ
from ..limits import MAX_LOOPS, MAX_OPERANDS
from ..records import NamedTuple
from .attributes import Attributes
from .payload_reader import PayloadReader
from .quirks import find_quirks
from .source import unquoted
from .tree import (
    Branch,
    Token,
    Tree,
    fail,
    integer,
    kind_of,
    leaves,
    node,
    nodes,
    properties_of,
    start_of,
    tokens,
    type_list,
)
from .uses import Uses, split_use

# Attributes that some ops obey, and that their kin accept and ignore.
_OPTIONAL = ("indexing_maps", "cast", "strides", "dilations")

# The inputs, the outputs, and the result types if the syntax has a place for them.
_Operands = tuple[tuple[Value, ...], tuple[Value, ...], list[Type] | None]


class WrittenOp(NamedTuple):
    """An op's meaning, and what the printer needs to write its replacement in the same style."""

    call: Call
    results: tuple[tuple[str, int], ...]  # each name, and how many results it stands for
    is_quoted: bool
    carried: tuple[tuple[str, str], ...]  # discardable attributes: the name, and the whole entry's text
    spellings: Mapping[Value | AffineMap, str]  # the types of values, and maps, where aliases were used
    listing: tuple[str, ...] = ()  # the carried attributes that may hold a list
    region: Payload | None = None  # of a named op in the generic form, which MLIR trusts over the name
    memoized_maps: tuple[AffineMap, ...] | None = None
    library_call: bool = False
    ignored: tuple[str, ...] = ()  # attributes that MLIR accepts and ignores
    dropped: tuple[str, ...] = ()  # attributes that mean nothing, and that a new op has no place for
    quirks: frozenset[Quirk] = frozenset()  # spellings that only some releases read
    block_quirk: Quirk | None = None  # of a linalg.map that need only gain or lose an unused argument
    cancels_loops: bool = False  # a map has a result such as `d0 + d1 - d1`, which MLIR may not simplify
    built_as: Call | None = None  # what MLIR builds the region from, where `<{...}>` may say otherwise
    has_maps_clause: bool = False  # `indexing_maps = [...]` outside braces, which a release obeys or rejects
    scalar_ops: Mapping[str, set[str]] = {}  # those in its region, with the attributes that they are given

    @property
    def uses_own_result(self) -> bool:
        """A graph region, such as a module's, allows that."""
        call = self.call
        body = call.body and (call.body.followed or call.body)
        values = (*call.inputs, *call.outputs, *captures(body.yields + body.checks if body else ()))
        used = {split_use(value.name)[0] for value in values}
        return any(name in used for name, _ in self.results)


class OpReader:
    """Reads the tree of one op."""

    def __init__(self, attributes: Attributes, entry: OpDef, operation: Tree) -> None:
        self._attributes = attributes
        self._entry = entry
        self._results = node(operation, "results")
        op = operation.children[1 if self._results else 0]
        assert not isinstance(op, Token)
        self._op = op
        self._is_quoted = op.rule == "quoted_op"
        self._plain_entries = self._collect_entries(self._op.children)
        dictionaries = [
            attributes.expect(each, "dictionary", "a dictionary of attributes") for each in properties_of(op)
        ]
        self._properties = self._collect_entries(dictionaries)
        obeyed = {name: each for name, each in self._properties.items() if name in entry.properties}
        self._entries = self._plain_entries | obeyed  # MLIR sets properties last
        self.uses = Uses()
        self._spellings: dict[Value | AffineMap, str] = {}
        self._cancels_loops = False

    def read(self) -> WrittenOp:
        entry, op = self._entry, self._op
        ignored = self._take_ignored()
        inputs, outputs, result_types = self._operands()
        results = self._result_names(outputs, result_types)
        quirks = find_quirks(self._attributes, entry, op, self._entries)
        memoized = self._take(MEMOIZED_MAPS)
        call = self._with_attributes(Call(entry, inputs, outputs))
        payload_reader = PayloadReader(self._attributes, self.uses, len(inputs))
        payload = self._payload(payload_reader, call)
        block_quirk: Quirk | None = None
        if entry.name == "map" and payload and not node(op, "short_body"):
            if len(payload.arguments) <= len(inputs):
                block_quirk = "no init argument"
                arguments = (*payload.arguments, outputs[0].type.element)
                payload = payload._replace(
                    arguments=arguments, followed=payload.followed and payload.followed._replace(arguments=arguments)
                )
            elif self._uses_last_argument():
                quirks |= {"init argument"}
            else:
                block_quirk = "init argument"
        dropped = ("doc",) if entry.form == "generic" and self._take("doc") else ()
        library_call = entry.form == "generic" and bool(self._take("library_call"))
        for carried in self._entries.values():
            self._attributes.require_defined(carried)
        plain_maps = self._plain_entries.get("indexing_maps")
        return WrittenOp(
            call=call._replace(body=payload) if entry.has_body else call,
            results=results,
            is_quoted=self._is_quoted,
            carried=tuple((name, self._attributes.spelling(carried)) for name, carried in self._entries.items()),
            spellings=self._spellings,
            listing=tuple(
                name
                for name, each in self._entries.items()
                if name not in _OPTIONAL and self._attributes.may_hold_a_list(each)
            ),
            region=None if entry.has_body else payload,
            memoized_maps=self._maps(memoized) if memoized and entry.loops else None,
            library_call=library_call,
            ignored=ignored,
            dropped=dropped,
            quirks=quirks,
            block_quirk=block_quirk,
            cancels_loops=self._cancels_loops,
            built_as=self._built_as(call),
            has_maps_clause=plain_maps is not None and plain_maps.rule == "keyword_entry",
            scalar_ops=payload_reader.scalar_ops,
        )

    def _uses_last_argument(self) -> bool:
        from .map_block import map_block  # few files have a linalg.map, and start-up counts

        return map_block(self._op).uses_last_argument

    def _collect_entries(self, holders: Sequence[Branch]) -> dict[str, Tree]:
        entries: dict[str, Tree] = {}
        for holder in holders:
            if kind_of(holder) in ("dictionary", "ATTRIBUTE_ALIAS"):
                found = self._attributes.entries(holder)
            else:
                found = [holder] if isinstance(holder, Tree) and holder.rule == "keyword_entry" else []
            for entry in found:
                name = unquoted(leaves(entry.children[0])[0])
                if name in entries:
                    raise fail(entry, f"the attribute '{name}' is given twice")
                entries[name] = entry
        return entries

    def _take(self, name: str) -> Branch | None:
        """The value of an attribute, which it removes. Those that nothing takes are the discardable ones."""
        entry = self._entries.pop(name, None)
        return entry.children[-1] if entry else None

    def _require(self, name: str) -> Branch:
        value = self._take(name)
        if value is None:
            raise fail(self._op, f"linalg.{self._entry.name} needs the attribute '{name}'")
        return value

    def _take_ignored(self) -> tuple[str, ...]:
        """Takes out the attributes that MLIR accepts here and does not obey, and returns their names."""
        entry = self._entry
        maps = self._entries.get("indexing_maps")
        is_clause = maps is not None and maps.rule == "keyword_entry"
        if maps and is_clause and "indexing_maps" not in entry.properties:
            raise fail(maps, f"linalg.{entry.name} takes no indexing_maps")
        names = [name for name in _OPTIONAL if name in entry.reserved_attributes - entry.properties]
        if entry.map_choices and not (is_clause or self._is_quoted or "indexing_maps" in self._properties):
            names.insert(0, "indexing_maps")
        discarded = [name for name in self._properties if name not in entry.properties]
        return tuple(dict.fromkeys([name for name in names if self._take(name)] + discarded))

    def _values(self, holder: Tree | None, types: list[Branch]) -> tuple[Value, ...]:
        names = tokens(node(holder, "values"), "VALUE")
        if len(names) != len(types):
            raise fail(holder or self._op, f"there are {len(names)} operand(s), but {len(types)} type(s)")
        if len(names) > MAX_OPERANDS:
            raise fail(self._op, f"there are more than {MAX_OPERANDS} operands")
        values = tuple(map(self.uses.value, names, map(self._attributes.type, types)))
        for value, written in zip(values, types):
            if (spelling := self._attributes.spelling(written)) != str(value.type):
                self._spellings.setdefault(value, spelling)
        return values

    def _operands(self) -> _Operands:
        taken = [self._take(name) for name in SEGMENT_SIZES]  # both spellings, so that neither is carried
        sizes = next(filter(None, taken), None)
        return self._quoted_operands(sizes) if self._is_quoted else self._custom_operands(sizes)

    def _custom_operands(self, sizes: Branch | None) -> _Operands:
        op = self._op
        inputs, outputs = (self._values(part, type_list(part)) for part in (node(op, "ins"), node(op, "outs")))
        is_property = not self._properties.keys().isdisjoint(SEGMENT_SIZES)  # elsewhere MLIR overwrites it
        if sizes and is_property and self._attributes.integers(sizes) != (len(inputs), len(outputs)):
            raise fail(sizes, "operandSegmentSizes must count the operands of ins and outs")
        written = node(op, "result_types")
        if written and not self._entry.has_segments:
            raise fail(written, f"linalg.{self._entry.name} is written without result types")
        result_types = list(map(self._attributes.type, type_list(written)))
        return inputs, outputs, result_types if self._entry.has_segments else None

    def _quoted_operands(self, sizes: Branch | None) -> _Operands:
        op = self._op
        operand_types, result_types = self._attributes.function_types(op)
        values = self._values(op, operand_types)
        if not values:
            raise fail(op, f"linalg.{self._entry.name} needs operands")
        if self._entry.has_segments:
            counts = self._attributes.integers(sizes) if sizes else ()
            if len(counts) != 2 or sum(counts) != len(values) or min(counts) < 0:
                raise fail(
                    sizes or op, f"operandSegmentSizes must split {len(values)} operands into inputs and outputs"
                )
            split = counts[0]
        else:
            split = len(values) // 2 if self._entry.indexing == "reduced_dimensions" else len(values) - 1
        return values[:split], values[split:], list(map(self._attributes.type, result_types))

    def _result_names(self, outputs: tuple[Value, ...], types: list[Type] | None) -> tuple[tuple[str, int], ...]:
        """The name and the count of each group of results. It also checks the results against the outputs."""
        tensors = [output.type for output in outputs if output.type.kind == "tensor"]
        if types is not None:
            if len(types) != len(tensors):
                raise fail(self._op, f"there are {len(types)} result type(s) for {len(tensors)} tensor output(s)")
            for result, output in zip(types, tensors):
                has_its_shape = result.kind == "tensor" and result.shape == output.shape
                if not has_its_shape or types_differ(result.element, output.element):
                    raise fail(self._op, f"the result type {result} is not its output's type, {output}")
        names = []
        for pack in nodes(self._results, "result"):
            count = tokens(pack, "INT")
            names.append((str(pack.children[0]), integer(count[0], start_of(pack)) if count else 1))
        if names and (named := sum(count for _, count in names)) != len(tensors):
            raise fail(self._results or self._op, f"{named} result(s) are named, but the op has {len(tensors)}")
        return tuple(names)

    def _maps(self, branch: Branch) -> tuple[AffineMap, ...]:
        maps = []
        for item in self._attributes.items(branch):
            maps.append(self._attributes.affine_map(item))
            self._cancels_loops |= self._attributes.cancels_loops(item)
            # MLIR may not fold arithmetic away, and the verifiers of named ops want plain loops.
            if kind_of(item) == "ATTRIBUTE_ALIAS" and not self._attributes.has_arithmetic(item):
                self._spellings.setdefault(maps[-1], str(item))
        return tuple(maps)

    def _with_attributes(self, call: Call) -> Call:
        entry, attributes = self._entry, self._attributes
        if entry.form == "generic":
            maps = self._maps(self._require("indexing_maps"))
            return call._replace(maps=maps, iterators=self._iterators(self._require("iterator_types")))
        if written_maps := self._take("indexing_maps"):
            call = call._replace(maps=self._maps(written_maps))
        if entry.list_attribute:
            call = call._replace(axes=attributes.integers(self._require(entry.list_attribute)))
        if entry.formula.stride_count:
            strides, dilations = (self._take(name) for name in ("strides", "dilations"))
            call = call._replace(
                strides=attributes.integers(strides) if strides else (),
                dilations=attributes.integers(dilations) if dilations else (),
            )
        cast = self._take("cast") if entry.unsigned_cast else None
        kind = self._take(entry.kind_attribute) if entry.kind_attribute else None
        return call._replace(unsigned=self._is_unsigned(cast), kind=self._kind(kind))

    def _is_unsigned(self, cast: Branch | None) -> bool:
        sign = self._attributes.keyword(cast) if cast else "cast_signed"
        if cast and sign not in ("cast_signed", "cast_unsigned"):
            raise fail(cast, "expected cast_signed or cast_unsigned")
        return sign == "cast_unsigned"

    def _kind(self, attribute: Branch | None) -> str:
        entry = self._entry
        if attribute:
            return self._attributes.keyword(attribute)
        if short_kind := node(self._op, "short_kind"):
            if words := tokens(short_kind, "ID", "STRING"):
                return unquoted(words[0])
            return self._attributes.keyword(short_kind.children[0])
        if entry.kind_attribute and not entry.default_kind:
            raise fail(self._op, f"linalg.{entry.name} needs the attribute '{entry.kind_attribute}'")
        return entry.default_kind

    def _built_as(self, call: Call) -> Call | None:
        """The call without its `<{...}>`, where that may differ. MLIR builds the region from this one."""
        names = self._entry.region_attributes
        if self._is_quoted or names.isdisjoint(self._properties):
            return None
        plain = {name: each.children[-1] for name, each in self._plain_entries.items() if name in names}
        kind = self._kind(plain.get(self._entry.kind_attribute))
        return call._replace(unsigned=self._is_unsigned(plain.get("cast")), kind=kind)

    def _iterators(self, branch: Branch) -> tuple[str, ...]:
        items = self._attributes.items(branch)
        if len(items) > MAX_LOOPS:
            raise fail(branch, f"there are more than {MAX_LOOPS} loops")
        iterators = tuple(map(self._attributes.keyword, items))
        for item, kind in zip(items, iterators):
            if kind not in (PARALLEL, REDUCTION):
                raise fail(item, f"an iterator is 'parallel' or 'reduction', not '{kind}'")
        return iterators

    def _payload(self, reader: PayloadReader, call: Call) -> Payload | None:
        op = self._op
        if short_body := node(op, "short_body"):
            types = [value.type.element for value in call.inputs + call.outputs]
            return reader.read_short(short_body, types, accumulates=call.op.indexing == "reduced_dimensions")
        regions = nodes(node(op, "regions") or op, "region")
        if self._is_quoted and len(regions) != 1:
            raise fail(op, f"linalg.{self._entry.name} needs one region, and has {len(regions) or 'none'}")
        return reader.read(regions[0], node(op, "arguments")) if regions else None
