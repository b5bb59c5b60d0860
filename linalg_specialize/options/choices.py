"""The options of one run."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, get_args

from ..catalog.entry import Call, Form
from ..catalog.releases import CATEGORY_OPS, DEFAULT_RELEASE, NAMED_ELEMENTWISE_OPS, RELEASES, describe
from ..errors import SpecializeError
from ..ir.scalar_ops import FASTMATH_FLAGS
from ..records import NamedTuple
from .filters import NO_FILTERS, NOTHING, Filters, Pattern, listed_words, read_patterns

Emit = Literal["named", "category", "best", "generic"]
FORMS: tuple[Form, ...] = get_args(Form)

# Options as a user gives them, by the library's keywords. One that is left out has its default.
Settings = Mapping[str, Any]
_LISTS = ("only", "skip", "sources", "fastmath", "outline", "formulas", "link")
FILE_LISTS = ("formulas", "link")

if TYPE_CHECKING:
    from ..composites.composite import Composite


class Options(NamedTuple):
    """The settings, read and checked. Most fields are the command line's options of the same names."""

    emit: Emit = "named"
    sources: frozenset[str] = frozenset({"generic"})  # --from
    target: int = DEFAULT_RELEASE
    retarget: bool = False
    update_checks: bool = False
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
    outline: tuple[Composite, ...] = ()
    formulas: tuple[str, ...] = ()  # the files
    link: tuple[str, ...] = ()  # the files
    inventory: bool = False
    split_marker: bytes = b"// -----"  # splits a file into independent parts
    readers: tuple[int, ...] = ()  # the other releases that may read the output: all, if no target is named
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

    def permits(self, call: Call) -> bool:
        """Whether a rewrite may plan on this op."""
        if self.named_only and call.op.form != "named":
            return False
        # In named mode, linalg.elementwise stands in for the named ops that a release lacks. Contract does not.
        if self.emit == "named" and call.op.name == "contract":
            return False
        return self.filters.may_allow(call)

    def validated(self) -> Options:
        if self.emit not in get_args(Emit):
            raise SpecializeError(f"cannot emit {self.emit!r}: choose from {', '.join(get_args(Emit))}")
        if not isinstance(self.target, int):
            raise SpecializeError(f"the release must be an int, such as {DEFAULT_RELEASE}, not {self.target!r}")
        if self.target not in RELEASES:
            raise SpecializeError(
                f"unknown target {self.target!r}: choose an LLVM release from {RELEASES[0]} to {RELEASES[-1]}"
            )
        if self.emit == "category" and self.target not in CATEGORY_OPS:
            raise SpecializeError(f"LLVM {self.target} has no category ops; they are in {describe(CATEGORY_OPS)}")
        for name in SWITCHES:
            if isinstance(value := getattr(self, name), str):  # "false" would count as true
                raise SpecializeError(f"'{name}' takes True or False, not {value!r}")
        return self


# The options that a user turns on or off.
SWITCHES = [name for name, default in Options._field_defaults.items() if default is False and name != "named_only"]


def options_from(settings: Settings) -> Options:
    """The options that the settings stand for. Raises an error if they are invalid."""
    lists = {name: entries_of(name, value) for name, value in settings.items() if name in _LISTS}
    options = Options(**{name: value for name, value in settings.items() if name not in _LISTS})
    return options._replace(
        readers=() if "target" in settings else tuple(RELEASES),
        filters=Filters(read_patterns(lists.get("only", ())), read_patterns(lists.get("skip", ()))),
        fastmath=_fastmath_flags(lists.get("fastmath", ())),
        formulas=tuple(lists.get("formulas", ())),
        link=tuple(lists.get("link", ())),
        outline=_composites(lists.get("outline", ()), lists.get("formulas", ())),
        sources=_source_forms(lists["sources"]) if "sources" in lists else _default_source_forms(options),
    ).validated()


def entries_of(name: str, value: object) -> list[Any]:
    """The strings of a setting that is a list. Those of a profile's filters have been read into patterns."""
    entries = list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]
    if name in FILE_LISTS:
        entries = [os.fspath(entry) if isinstance(entry, os.PathLike) else entry for entry in entries]
    for entry in entries:
        if not isinstance(entry, str | Pattern):
            raise SpecializeError(f"'{name}' takes a str or several, not {entry!r}")
    return entries


def _composites(lists: Iterable[str], files: Sequence[str]) -> tuple[Composite, ...]:
    globs = [word for word in listed_words(lists) if word != NOTHING]
    if not globs and not files:
        return ()
    from ..composites.reader import (  # most runs outline nothing, and start-up counts
        chosen_composites,
        known_composites,
    )

    return chosen_composites(globs, known_composites(files))


def _fastmath_flags(lists: Iterable[str]) -> frozenset[str]:
    flags = frozenset(listed_words(lists)) - {NOTHING}
    if unknown := flags.difference(FASTMATH_FLAGS):
        raise SpecializeError(f"unknown fast-math flag '{min(unknown)}': choose from {', '.join(FASTMATH_FLAGS)}")
    return flags


def _default_source_forms(options: Options) -> frozenset[str]:
    if options.retarget:
        return frozenset()
    return frozenset({"named", "category"} if options.emit == "generic" else {"generic"})


def _source_forms(lists: Iterable[str]) -> frozenset[str]:
    words = set(listed_words(lists))
    if unknown := words - {*FORMS, "all"}:
        raise SpecializeError(f"unknown form '{min(unknown)}': choose from {', '.join(FORMS)} or all")
    return frozenset(FORMS if "all" in words else words)
