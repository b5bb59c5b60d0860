"""What the catalog knows of an op, and one use of such an op."""

from __future__ import annotations

from functools import cached_property
from typing import Literal

from ..ir.affine import AffineMap
from ..ir.payload import Payload, Value
from ..records import NamedTuple
from .formula import Formula, parse_formula
from .releases import NEVER, RELEASES

# Where an op's maps come from: its formula, the operands' common rank, or the attribute of that name.
Indexing = Literal["formula", "identity", "indexing_maps", "permutation", "added_dimensions", "reduced_dimensions"]
Form = Literal["generic", "named", "category"]

MEMOIZED_MAPS = "linalg.memoized_indexing_maps"
SEGMENT_SIZES = ("operandSegmentSizes", "operand_segment_sizes")
_LIST_ATTRIBUTES = {"permutation": "permutation", "added_dimensions": "dimensions", "reduced_dimensions": "dimensions"}


class MapChoices(NamedTuple):
    """The releases in which `indexing_maps` replaces a formula's maps, and each operand's choices of loops."""

    releases: range
    lhs: str  # "mk km" allows the maps (m, k) and (k, m)
    rhs: str
    output: str
    read_only_output: str = ""  # verifies and means what it says, but back ends do not expect it


class OlderLoops(NamedTuple):
    """Another order of a formula's loops, and the releases that have it."""

    order: str
    releases: range


class Uncast(NamedTuple):
    """An input that the formula casts, and the releases that do not cast it."""

    input: str
    releases: range


class OpDef:
    """One catalog entry. `formula.py` explains the notation."""

    def __init__(
        self,
        name: str,
        loops: str,
        text: str,
        *,
        releases: range = RELEASES,
        older_loops: OlderLoops | None = None,
        indexing: Indexing = "formula",
        form: Form = "named",
        unsigned_cast: range = NEVER,
        map_choices: MapChoices | None = None,
        uncast: Uncast | None = None,
        kind_attribute: str = "",
        default_kind: str = "",
        has_body: bool = False,
        emitted: bool = True,
    ) -> None:
        self.name = name
        self.loops = loops.split()
        self.text = text
        self.releases = releases
        self.older_loops = older_loops
        self.indexing = indexing
        self.form = form
        self.unsigned_cast = unsigned_cast  # where the `cast` attribute is obeyed
        self.map_choices = map_choices
        self.uncast = uncast
        self.kind_attribute = kind_attribute  # names the formula's `kind` function
        self.default_kind = default_kind
        self.has_body = has_body  # the user writes the region
        self.emitted = emitted  # if not, the tool reads the op and never writes it

    @cached_property
    def formula(self) -> Formula:
        return parse_formula(self.text, self.loops)

    def loop_numbers(self, release: int) -> dict[int, int]:
        """For each loop of the formula, the number that a release gives it."""
        older = self.older_loops
        names = older.order.split() if older and release in older.releases else self.loops
        return {loop: names.index(name) for loop, name in enumerate(self.loops)}

    def skips_cast(self, input: str, release: int) -> bool:
        """Whether a release leaves out the cast that the formula has on an input."""
        return self.uncast is not None and self.uncast.input == input and release in self.uncast.releases

    def differs_between(self, first: int, second: int) -> bool:
        """Whether two releases may take one call of it, and mean different things."""
        changes = (self.unsigned_cast, self.older_loops.releases if self.older_loops else NEVER)
        return any((first in releases) != (second in releases) for releases in changes)

    @property
    def list_attribute(self) -> str:
        """The name of the attribute that lists axes, if the op has one."""
        return _LIST_ATTRIBUTES.get(self.indexing, "")

    @property
    def has_segments(self) -> bool:
        """Whether the generic form counts the operands, and the custom form ends in a result arrow."""
        return self.name == "generic" or not (self.list_attribute or self.has_body)

    def takes_maps(self, release: int) -> bool:
        return self.indexing == "indexing_maps" or bool(self.map_choices and release in self.map_choices.releases)

    @cached_property
    def properties(self) -> frozenset[str]:
        """The attributes that the op obeys in some release. MLIR discards any other name in `<{...}>`."""
        names = {self.list_attribute, self.kind_attribute}
        if self.has_segments:
            names |= {*SEGMENT_SIZES}
        if self.indexing == "indexing_maps" or self.map_choices:
            names.add("indexing_maps")
        if self.unsigned_cast:
            names.add("cast")
        if self.formula.stride_count:
            names |= {"strides", "dilations"}
        if self.form == "generic":
            names |= {"iterator_types", "doc", "library_call"}
        return frozenset(names - {""})

    @property
    def region_attributes(self) -> frozenset[str]:
        """The properties that the custom form's parser builds the region from. It does not look in `<{...}>`."""
        return self.properties & {"cast", self.kind_attribute}

    @cached_property
    def reserved_attributes(self) -> frozenset[str]:
        """Names that the op reads, or seems to read, in some release. They are never carried onto it."""
        names = {*self.properties, *SEGMENT_SIZES, MEMOIZED_MAPS, "indexing_maps", "iterator_types"}
        if self.formula.casts:
            names.add("cast")
        if self.formula.has_window:
            names |= {"strides", "dilations"}
        return frozenset(names)


class Call(NamedTuple):
    """A use of a catalog op: what a matcher proposes, the printer prints and the reader finds."""

    op: OpDef
    inputs: tuple[Value, ...]
    outputs: tuple[Value, ...]
    kind: str = ""
    maps: tuple[AffineMap, ...] | None = None
    unsigned: bool = False
    strides: tuple[int, ...] = ()
    dilations: tuple[int, ...] = ()
    axes: tuple[int, ...] = ()  # the permutation, or the added or reduced dimensions
    body: Payload | None = None
    iterators: tuple[str, ...] = ()  # of a generic
    is_added: bool = False  # it only helps the op that the user's becomes; set for the filters alone

    @property
    def name(self) -> str:
        return f"linalg.{self.op.name}"
