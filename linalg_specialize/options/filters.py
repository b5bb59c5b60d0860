"""Which linalg ops may be written: `--only` and `--skip`.

A pattern is a glob on the op's name. Variants in angle brackets and element types after colons narrow it:

    conv_2d_*    elementwise<select>    copy<no-cast>    *<cast,from=i1>    *:f64    matmul:i8:i32
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from ..catalog.entry import Call, OpDef
from ..catalog.functions import FUNCTIONS
from ..catalog.ops import LISTED_OPS, NAMED_ELEMENTWISE
from ..catalog.releases import RELEASES
from ..errors import SpecializeError
from ..ir.affine import AffineMap
from ..ir.floats import FLOAT_FORMATS
from ..records import NamedTuple

NOTHING = "none"  # stands for an empty list, as in `--skip none`

_PATTERN = r"(?:linalg\.)?(?P<name>[^<>:]+)(?:<(?P<variants>[^:]+)>)?(?P<types>(?::[^:]+)*)"
_OTHER_THAN_FLOAT = r"[su]?i\d+|index|\w+<.+>|!.+"  # such as ui8, complex<f32> or !quant.uniform<...>
_GLOB_CHARACTERS = set("*?[")
_FUNCTION_OF_NAMED_OP = {op.name: function for function, op in NAMED_ELEMENTWISE.items()}


def _casts(call: Call) -> bool:
    # Another op's inputs may differ from its output with no cast, as the condition of a select does.
    if "cast" not in call.op.reserved_attributes:
        return False
    formula = call.op.formula
    # Pooling takes only the shape of its window.
    read = [value for name, value in zip(formula.inputs, call.inputs) if name in formula.reads]
    return any(value.type.element != call.outputs[0].type.element for value in read)


def _has_own_maps(call: Call) -> bool:
    """Whether its `indexing_maps` say more than leaving them out would."""
    if call.maps is None:
        return False
    if call.op.indexing != "formula":
        return any(indexing != AffineMap.identity(indexing.loop_count) for indexing in call.maps)
    formula = call.op.formula
    usual = [tuple(axis.loop for axis in axes) for axes in (*formula.inputs.values(), formula.output)]
    return [indexing.projection() for indexing in call.maps] != usual


_PROPERTIES: dict[str, Callable[[Call], bool]] = {
    "cast": _casts,
    "unsigned": lambda call: call.unsigned,
    "maps": _has_own_maps,
    "strided": lambda call: any(stride != 1 for stride in call.strides),
    "dilated": lambda call: any(dilation != 1 for dilation in call.dilations),
    "dynamic": lambda call: any(None in value.type.shape for value in (*call.inputs, *call.outputs)),
    "added": lambda call: call.is_added,
}


class Variant(NamedTuple):
    """One word between angle brackets."""

    text: str
    subject: str  # "function", "from", "to", "rank", or one of the properties
    glob: str  # on the function, the element type or the rank
    is_negated: bool

    def holds_for(self, call: Call) -> bool:
        match self.subject:
            case "function":
                function = call.kind or _FUNCTION_OF_NAMED_OP.get(call.op.name)
                found = function is not None and fnmatchcase(function, self.glob)
            case "from":
                found = any(fnmatchcase(value.type.element, self.glob) for value in call.inputs)
            case "to":
                found = any(fnmatchcase(value.type.element, self.glob) for value in call.outputs)
            case "rank":
                found = any(fnmatchcase(str(value.type.rank), self.glob) for value in call.outputs)
            case _:
                found = _PROPERTIES[self.subject](call)
        return found != self.is_negated


class Pattern(NamedTuple):
    """One entry of `--only` or `--skip`."""

    text: str
    names: frozenset[str]  # of the ops that its glob matches
    variants: tuple[Variant, ...]
    types: tuple[str, ...]  # globs
    profile: str | None = None  # the profile that it comes from

    def admits(self, call: Call) -> bool:
        """Whether it matches as an entry of `--only`, for which the op may use no types but those listed."""
        return self._matches(call) and (not self.types or all(self._are_types_listed(call)))

    def rules_out(self, call: Call) -> bool:
        """Whether it matches as an entry of `--skip`, for which one of the listed types is enough."""
        return self._matches(call) and (not self.types or any(self._are_types_listed(call)))

    def _matches(self, call: Call) -> bool:
        return call.op.name in self.names and all(variant.holds_for(call) for variant in self.variants)

    def _are_types_listed(self, call: Call) -> list[bool]:
        """One answer for each operand."""
        elements = [value.type.element for value in (*call.inputs, *call.outputs)]
        return [any(fnmatchcase(element, glob) for glob in self.types) for element in elements]

    @property
    def functions(self) -> list[str]:
        """The elementwise functions that the variants leave: all, if they say nothing of functions."""
        return [
            function
            for function in FUNCTIONS
            if all(fnmatchcase(function, variant.glob) != variant.is_negated for variant in self._function_variants)
        ]

    @property
    def _function_variants(self) -> list[Variant]:
        return [variant for variant in self.variants if variant.subject == "function"]

    def names_an_op_of(self, release: int) -> bool:
        ops = [LISTED_OPS[name] for name in self.names if release in LISTED_OPS[name].releases]
        if all(variant.is_negated for variant in self._function_variants):
            return bool(ops)
        return any(_computes(op, function, release) for op in ops for function in self.functions)


def _computes(op: OpDef, function: str, release: int) -> bool:
    if op.name == "elementwise":
        return release in FUNCTIONS[function].kind_releases
    return _FUNCTION_OF_NAMED_OP.get(op.name) == function


class Filters(NamedTuple):
    """The patterns of `--only` and `--skip`. An empty `only` admits every op."""

    only: tuple[Pattern, ...] = ()
    skip: tuple[Pattern, ...] = ()

    def allows(self, call: Call) -> bool:
        if self.only and not any(pattern.admits(call) for pattern in self.only):
            return False
        return not any(pattern.rules_out(call) for pattern in self.skip)

    def may_allow(self, call: Call) -> bool:
        """Whether it is allowed as the main op or as an added one. While a rewrite is planned, that is still open."""
        return self.allows(call) or self.allows(call._replace(is_added=True))

    def objector(self, call: Call) -> str:
        """What rules out a call that is not allowed, in the user's words."""
        for pattern in self.skip:
            if pattern.rules_out(call):
                if pattern.profile:
                    return f"'{pattern.text}' in the profile {pattern.profile}"
                return f"--skip '{pattern.text}'"
        if profile := self.only[0].profile:
            return f"'only' in the profile {profile}"
        return f"--only '{','.join(pattern.text for pattern in self.only)}'"

    def warnings(self, release: int) -> list[str]:
        """One for each pattern that was written for another release, and does nothing in this one."""
        messages = []
        for pattern in (*self.only, *self.skip):
            if not pattern.names_an_op_of(release):
                spellings = ",".join(_spellings_in(release, pattern))
                advice = f"; there it is spelled '{spellings}'" if spellings else ""
                messages.append(f"'{pattern.text}' names no op of LLVM {release}{advice}")
        return list(dict.fromkeys(messages))


NO_FILTERS = Filters()


def _spellings_in(release: int, pattern: Pattern) -> list[str]:
    """The patterns that mean in a release what this one means in others."""
    narrowing = [variant.text for variant in pattern.variants if variant.subject != "function"]
    spellings = []
    for name in sorted(pattern.names):
        function = _FUNCTION_OF_NAMED_OP.get(name)
        untransposed, is_transposed, _ = name.partition("_transpose_")
        if function and function in pattern.functions:
            spellings.append(_with_variants("elementwise", [function, *narrowing]))
        elif name == "elementwise":
            names = [op.name for kind, op in NAMED_ELEMENTWISE.items() if kind in pattern.functions]
            spellings += [_with_variants(each, narrowing) for each in names]
        elif is_transposed:
            spellings.append(_with_variants(untransposed, ["maps", *narrowing]))
    types = "".join(f":{glob}" for glob in pattern.types)
    return [each + types for each in dict.fromkeys(spellings) if read_pattern(each).names_an_op_of(release)]


def _with_variants(name: str, variants: list[str]) -> str:
    return f"{name}<{','.join(variants)}>" if variants else name


def listed_words(lists: Iterable[str]) -> list[str]:
    """The words of comma-separated lists. A comma within angle brackets separates nothing."""
    words = []
    for text in lists:
        word = ""
        for character in text:
            if character == "," and word.count("<") == word.count(">"):
                words.append(word.strip())
                word = ""
            else:
                word += character
        words.append(word.strip())
    return words


def read_patterns(lists: Iterable[str | Pattern]) -> tuple[Pattern, ...]:
    """The value of `only` or `skip`. A profile's patterns have been read already."""
    patterns = []
    for entry in lists:
        if isinstance(entry, Pattern):
            patterns.append(entry)
        else:
            patterns += map(read_pattern, listed_words([entry]))
    return tuple(patterns)


def read_pattern(text: str) -> Pattern:
    parts = re.fullmatch(_PATTERN, text)
    if not parts:
        raise SpecializeError(f"'{text}' names no op; write NAME, NAME<VARIANT> or NAME:TYPE")
    variants = listed_words([parts["variants"]]) if parts["variants"] else []
    pattern = Pattern(
        text,
        names=frozenset(name for name in LISTED_OPS if fnmatchcase(name, parts["name"])),
        variants=tuple(map(_read_variant, variants)),
        types=tuple(map(_read_type, parts["types"].split(":")[1:])),
    )
    if not any(pattern.names_an_op_of(release) for release in RELEASES):
        is_only_a_kind = parts["name"] in FUNCTIONS and not pattern.names
        advice = f"write 'elementwise<{parts['name']}>'" if is_only_a_kind else "--list-ops shows them"
        raise SpecializeError(f"'{text}' names no op; {advice}")
    return pattern


def _read_variant(text: str) -> Variant:
    word = text.removeprefix("no-")
    is_negated = word != text
    subject, _, value = word.partition("=")
    if subject in ("from", "to") and value:
        return Variant(text, subject, _read_type(value), is_negated)
    if re.fullmatch(r"rank=(0|[1-9]\d*)", word):
        return Variant(text, subject, value, is_negated)
    if word in _PROPERTIES:
        return Variant(text, word, "", is_negated)
    # The named op `max` computes the function `max_signed`, and either word will do.
    word = _FUNCTION_OF_NAMED_OP.get(word, word)
    if any(fnmatchcase(function, word) for function in FUNCTIONS):
        return Variant(text, "function", word, is_negated)
    choices = ", ".join([*_PROPERTIES, "from=TYPE", "to=TYPE", "rank=N"])
    raise SpecializeError(f"unknown variant '{text}': choose from {choices}, or a kind of elementwise")


def _read_type(text: str) -> str:
    is_type = text in FLOAT_FORMATS or re.fullmatch(_OTHER_THAN_FLOAT, text)
    if not is_type and _GLOB_CHARACTERS.isdisjoint(text):
        raise SpecializeError(f"'{text}' is no element type; write one such as i8, f32 or f8*")
    return text
