"""What a function of a library says that it implements."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from ..analysis.invariants import require_consistent
from ..catalog.entry import Call, OpDef
from ..catalog.expand import expand
from ..catalog.legality import require_accepted, require_well_formed
from ..catalog.ops import LISTED_OPS, SOFTMAX
from ..catalog.releases import RELEASES
from ..composites.composite import GUARDS, IMPLEMENTS, LAYOUT, MASKED_ROWS, PREFIX, UNIT, Composite, Layout
from ..ir.payload import INIT, INPUT, NEW, Expr, Payload, Value
from ..ir.reason import Refusal
from ..ir.scalar_ops import COMMUTATIVE
from ..ir.types import Type, element_class
from ..ops.linalg import Linalg
from ..ops.softmax import Softmax
from ..ops.step import Step
from ..records import NamedTuple
from ..syntax.attributes import Attributes
from ..syntax.headers import Header
from ..syntax.source import Malformed
from ..syntax.tree import Branch, fail, kind_of, start_of

_LINALG = "linalg."


class NamedOp(NamedTuple):
    """A named op but for its operands. `attributes` are as they are written, without aliases."""

    call: Call
    attributes: Mapping[str, str]

    def step(self, operands: Sequence[Value], release: int) -> Step:
        """The op on these operands, as the release reads it or else as the newest one that has it."""
        call = self.call._replace(inputs=tuple(operands[:-1]), outputs=tuple(operands[-1:]))
        if call.op is SOFTMAX:
            softmax = Softmax(Value(NEW, operands[-1].type), operands[0], operands[-1], *call.axes)
            if len(operands) != 2 or not softmax.is_well_typed():
                raise Refusal("operands", "it takes an input and an init of one type, which have that dimension")
            return softmax
        require_well_formed(call)
        reader = next((each for each in (release, *RELEASES[::-1]) if _accepts(each, call)), release)
        require_accepted(call, reader)
        op = expand(call, reader)
        require_consistent(op)
        return Linalg(op, call.name)


def _accepts(release: int, call: Call) -> bool:
    try:
        require_accepted(call, release)
    except Refusal:
        return False
    return not call.unsigned or release in call.op.unsigned_cast


class Implementation(NamedTuple):
    """`parameters` are those of the function. One on memrefs has no `result`, as that is its last memref."""

    symbol: str
    name: str  # of the composite or the op
    dialect: str
    parameters: tuple[Type, ...]
    result: Type | None
    composite: Composite | None = None
    layout: Layout | None = None  # for a composite
    guards: frozenset[str] = frozenset()
    op: NamedOp | None = None

    @property
    def is_on_buffers(self) -> bool:
        return self.result is None

    @property
    def result_place(self) -> int | None:
        """Among its parameters, if it is on buffers."""
        return max((place for place, type in enumerate(self.parameters) if type.kind == "memref"), default=None)

    @property
    def shaped(self) -> list[Type]:
        """The types of its tensors or memrefs, and last that of its result."""
        return [each for each in (*self.parameters, self.result) if each and each.kind != "scalar"]

    @property
    def scalars(self) -> list[Type]:
        return [each for each in self.parameters if each.kind == "scalar"]


def read_implementation(
    attributes: Attributes, header: Header, dialect: str, composites: Mapping[str, Composite], release: int
) -> Implementation:
    """Raises `Malformed` at what is wrong with it."""
    place = header.attributes[PREFIX + IMPLEMENTS]
    name = attributes.keyword(attributes.expect(place, "string", "the name of a composite or of a named op, in quotes"))
    parameters = tuple(attributes.type(each.type) for each in header.arguments)
    results = [attributes.type(each.type) for each in header.results]
    implementation = Implementation(header.name or "", name, dialect, parameters, results[0] if results else None)
    entry = LISTED_OPS.get(name.removeprefix(_LINALG)) if name.startswith(_LINALG) else None
    if name not in composites and not entry:
        known = f"{', '.join(composites)}, or a named op such as linalg.matmul"
        raise fail(place, f"unknown name '{name}': choose from {known}")
    _require_one_kind(header, [*parameters, *results], place)
    _require_own_keys(header, name, _keys_of(entry) if entry else [LAYOUT, GUARDS])
    if entry:
        return _of_op(implementation, read_named_op(attributes, header, entry, parameters, place), place, release)
    return _of_composite(implementation, attributes, header, composites[name])


def _require_own_keys(header: Header, name: str, own: Sequence[str]) -> None:
    """An attribute that seems to say what the function computes must not be passed over."""
    meaningful = {LAYOUT, GUARDS, *(key for entry in LISTED_OPS.values() for key in _keys_of(entry))}
    for key, value in header.attributes.items():
        bare = key.removeprefix(PREFIX)
        if key == bare and bare in own and bare in (LAYOUT, GUARDS):
            raise fail(value, f"'{key}' must be written '{PREFIX}{key}'")
        if bare not in own and key != PREFIX + IMPLEMENTS and (key != bare or bare in meaningful):
            stated = ", ".join(own) or "nothing"
            raise fail(value, f"an implementation of {name} has no '{key}': it may state {stated}")


def _require_one_kind(header: Header, types: Sequence[Type], place: Branch) -> None:
    kinds = {each.kind for each in types} - {"scalar"}
    for parameter, type in zip((*header.arguments, *header.results), types):
        if type.kind == "scalar" and element_class(type.element) == "other":
            raise fail(parameter.type, f"{type} is no ranked tensor, ranked memref or number")
        if type.space or (type.layout and not (type.kind == "memref" and type.layout.startswith("strided<"))):
            raise fail(
                parameter.type, "an implementation takes no encoding, no memory space, and no layout but strided<...>"
            )
    results = [each.kind for each in types[len(header.arguments) :]]
    if (kinds, results) not in (({"tensor"}, ["tensor"]), ({"memref"}, [])):
        raise fail(place, "an implementation takes tensors and returns one, or takes memrefs and returns nothing")


def _of_composite(
    plain: Implementation, attributes: Attributes, header: Header, composite: Composite
) -> Implementation:
    place, stated = (header.attributes.get(PREFIX + key) for key in (IMPLEMENTS, LAYOUT))
    assert place
    if (len(plain.shaped) - 1, len(plain.scalars)) != (len(composite.tensors), len(composite.constants)):
        constants = f", then the number(s) {', '.join(composite.constants)}" if composite.constants else ""
        wanted = f"{', '.join(composite.tensors)}{constants}{'' if plain.result else ', and last its result'}"
        raise fail(
            place,
            f"an implementation of {composite.name} takes {wanted}; this one has {len(plain.parameters)} argument(s)",
        )
    layout = read_layout(attributes, stated, composite) if stated else composite.plain_layout
    written = [each.type for each in (*header.arguments, *header.results)]
    scalars = [each for each in written if attributes.type(each).kind == "scalar"]
    shaped = [each for each in written if attributes.type(each).kind != "scalar"]
    for name, word, type, branch in zip((*composite.tensors, "the result"), layout.words, plain.shaped, shaped):
        if len(word) != type.rank or any(
            letter == UNIT and extent not in (1, None) for letter, extent in zip(word, type.shape)
        ):
            raise fail(branch, f"{name} has the axes '{word}' in the layout {layout}, which {type} has not")
    for name, type, branch in zip(composite.constants, plain.scalars, scalars):
        if element_class(type.element) != "float":
            raise fail(branch, f"the constant {name} must be a float, not {type}")
    guards = header.attributes.get(PREFIX + GUARDS)
    return plain._replace(
        composite=composite, layout=layout, guards=read_guards(attributes, guards) if guards else frozenset()
    )


def read_layout(attributes: Attributes, branch: Branch, composite: Composite) -> Layout:
    text = attributes.keyword(attributes.expect(branch, "string", "a layout in quotes")).replace(" ", "")
    tensors, arrow, result = text.partition("->")
    layout, names = Layout((*tensors.split(","), result)), (*composite.tensors, composite.result)
    if not arrow or len(layout.words) != len(names):
        raise fail(branch, f"a layout of {composite.name} has a word for each tensor, as {composite.plain_layout} has")
    for name, word in zip(names, layout.words):
        own = set(composite.indices[name])
        if odd := set(word) - own - {UNIT}:
            element = f"{name}[{', '.join(composite.indices[name])}]"
            raise fail(branch, f"'{word}' has the letter '{min(odd)}', which is no index of {element}")
        if name not in composite.broadcasts and (lacking := own.intersection(text) - set(word)):
            raise fail(branch, f"'{word}' lacks the index '{min(lacking)}' of {name}, which another word has")
    return layout


def read_guards(attributes: Attributes, branch: Branch) -> frozenset[str]:
    """A string or a list of strings."""
    items = attributes.items(branch) if kind_of(attributes.resolve(branch)) == "array" else [branch]
    guards = frozenset(word for item in items for word in re.findall(r"[^,\s]+", attributes.keyword(item)))
    if unknown := guards - {MASKED_ROWS}:
        raise fail(branch, f"unknown guard '{min(unknown)}': the only one is {MASKED_ROWS}")
    return guards


def _keys_of(entry: OpDef) -> list[str]:
    """The attributes that an implementation of the op may state."""
    own = ["dimension"] if entry is SOFTMAX else ["combiner"] if entry.name == "reduce" else []
    return [*sorted(key for key in entry.properties if "segment" not in key.lower()), *own]


def read_named_op(
    attributes: Attributes, header: Header, entry: OpDef, types: Sequence[Type], place: Branch
) -> NamedOp:
    """Each attribute may also have the prefix `composite.`."""
    if entry.has_body and entry.name != "reduce":
        raise fail(place, f"a linalg.{entry.name} may compute anything, so nothing can implement it")
    found = {key: header.attributes.get(PREFIX + key) or header.attributes.get(key) for key in _keys_of(entry)}
    stated = {key: value for key, value in found.items() if value}
    needed = {entry.list_attribute, "dimension", "combiner", "" if entry.default_kind else entry.kind_attribute}
    if missing := needed.intersection(found) - set(stated):
        raise fail(place, f"an implementation of linalg.{entry.name} must state its '{min(missing)}'")
    call = Call(entry, (), (), kind=entry.default_kind)
    for key, value in stated.items():
        call = _with_attribute(call, attributes, key, value, types)
    return NamedOp(call, {key: attributes.canonical(value) for key, value in stated.items()})


def _with_attribute(call: Call, attributes: Attributes, key: str, value: Branch, types: Sequence[Type]) -> Call:
    match key:
        case "strides":
            return call._replace(strides=attributes.integers(value))
        case "dilations":
            return call._replace(dilations=attributes.integers(value))
        case "indexing_maps":
            return call._replace(maps=tuple(map(attributes.affine_map, attributes.items(value))))
        case "dimension":
            return call._replace(axes=(attributes.integer(value),))
        case "cast":
            if (sign := attributes.keyword(value)) not in ("cast_signed", "cast_unsigned"):
                raise fail(value, "expected cast_signed or cast_unsigned")
            return call._replace(unsigned=sign == "cast_unsigned")
        case "combiner":
            if (combiner := attributes.keyword(value)) not in COMMUTATIVE or len(types) != 2:
                raise fail(
                    value, 'a reduction of one input has a commutative op for its combiner, such as "arith.addf"'
                )
            element = types[-1].element
            update = Expr(combiner, element, [Expr(INPUT, element), Expr(INIT, element)])
            return call._replace(body=Payload((element, element), (update,)))
    if key == call.op.list_attribute:
        return call._replace(axes=attributes.integers(value))
    return call._replace(kind=attributes.keyword(value))


def _of_op(plain: Implementation, op: NamedOp, place: Branch, release: int) -> Implementation:
    operands = [Value(f"argument {at}", as_tensor(type)) for at, type in enumerate(plain.parameters, start=1)]
    if not operands or operands[-1].type.kind != "tensor" or plain.result not in (None, operands[-1].type):
        raise fail(
            place, f"an implementation of {plain.name} takes its inputs and then its init, which has the result's type"
        )
    try:
        op.step(operands, release)
    except Refusal as refusal:
        raise Malformed(start_of(place), f"these arguments do not fit {plain.name}: {refusal.reason.message}") from None
    return plain._replace(op=op)


def as_tensor(type: Type) -> Type:
    return Type("tensor", type.element, type.shape) if type.kind == "memref" else type
