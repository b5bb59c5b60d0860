"""The options of one run."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, get_args

from ..catalog.entry import Call, Form
from ..catalog.releases import CATEGORY_OPS, DEFAULT_RELEASE, NAMED_ELEMENTWISE_OPS, RELEASES, describe
from ..errors import SpecializeError
from ..ir.scalar_ops import FASTMATH_FLAGS
from .filters import NO_FILTERS, NOTHING, Filters, listed_words, read_patterns

Emit = Literal["named", "category", "best", "generic"]
FORMS: tuple[Form, ...] = get_args(Form)

# Options as a user gives them, by the library's keywords. One that is left out has its default.
Settings = Mapping[str, Any]


class Options(NamedTuple):
    emit: Emit = "named"
    sources: frozenset[str] = frozenset({"generic"})
    target: int = DEFAULT_RELEASE
    retarget: bool = False
    filters: Filters = NO_FILTERS
    one_to_one: bool = False
    split_payloads: bool = False
    keep_flags: bool = False
    strip_comments: bool = False
    strict: bool = False
    keep_going: bool = False
    warnings_as_errors: bool = False
    raise_: bool = False
    verify: bool = False
    fastmath: frozenset[str] = frozenset()
    split_marker: bytes = b"// -----"  # parts a file into independent ones
    named_only: bool = False  # set by the pipeline, to try named ops before category ops

    @property
    def forms(self) -> tuple[Form, ...]:
        """The forms to try, in order."""
        if self.emit == "best" or (self.emit == "named" and self.target not in NAMED_ELEMENTWISE_OPS):
            return ("named", "category")
        return (self.emit,)

    @property
    def input_release(self) -> int:
        """The release that the input is read as. A file that is being retargeted was not written for the target."""
        return RELEASES[-1] if self.retarget else self.target

    @property
    def raises(self) -> bool:
        return self.raise_

    def permits(self, call: Call) -> bool:
        """In named mode, linalg.elementwise stands in for the named ops that a release lacks; contract does not."""
        if self.named_only and call.op.form != "named":
            return False
        return self.filters.may_allow(call) and not (call.op.name == "contract" and self.emit == "named")

    def validated(self) -> Options:
        if self.emit not in get_args(Emit):
            raise SpecializeError(f"cannot emit '{self.emit}': choose from {', '.join(get_args(Emit))}")
        if not isinstance(self.target, int):
            raise SpecializeError(f"the release must be an int, such as {DEFAULT_RELEASE}, not {self.target!r}")
        if self.target not in RELEASES:
            raise SpecializeError(
                f"unknown target {self.target!r}: choose an LLVM release from {RELEASES[0]} to {RELEASES[-1]}"
            )
        if self.emit == "category" and self.target not in CATEGORY_OPS:
            raise SpecializeError(f"LLVM {self.target} has no category ops; they are in {describe(CATEGORY_OPS)}")
        return self


def with_defaults(given: Settings, profile: Settings) -> Settings:
    """What the user gave wins over the profile. To retarget alone is to change no other op, so it never raises."""
    settings = {**profile, **given}
    if given.get("retarget") and "sources" not in settings and "raise_" not in given:
        settings["raise_"] = False
    return settings


def options_from(settings: Settings) -> Options:
    """Each setting is the field of its name, but for the lists, which are read here."""
    fields = dict(settings)
    filters = Filters(read_patterns("only", fields.pop("only", ())), read_patterns("skip", fields.pop("skip", ())))
    forms = fields.pop("sources", None)
    fastmath = _fastmath_flags(fields.pop("fastmath", ()))
    options = Options(filters=filters, fastmath=fastmath, **fields)
    return options._replace(sources=source_forms(forms, options.emit, options.retarget)).validated()


def _fastmath_flags(lists: str | Iterable[str]) -> frozenset[str]:
    flags = frozenset(listed_words(lists)) - {NOTHING}
    if unknown := flags.difference(FASTMATH_FLAGS):
        raise SpecializeError(f"unknown fast-math flag '{min(unknown)}': choose from {', '.join(FASTMATH_FLAGS)}")
    return flags


def source_forms(forms: str | Iterable[str] | None, emit: str, retarget: bool) -> frozenset[str]:
    if forms is None:
        if retarget:
            return frozenset()
        return frozenset({"named", "category"} if emit == "generic" else {"generic"})
    words = set(listed_words(forms))
    if unknown := words - {*FORMS, "all"}:
        raise SpecializeError(f"unknown form '{min(unknown)}': choose from {', '.join(FORMS)} or all")
    return frozenset(FORMS if "all" in words else words)
