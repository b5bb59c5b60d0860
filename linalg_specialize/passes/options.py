"""What the user asked for."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple, get_args

from ..catalog.entry import Form
from ..catalog.ops import OPS
from ..catalog.releases import CATEGORY_OPS, DEFAULT_RELEASE, NAMED_ELEMENTWISE_OPS, RELEASES, describe
from ..errors import SpecializeError

Emit = Literal["named", "category", "best", "generic"]
FORMS: tuple[Form, ...] = get_args(Form)
ALL_OPS = frozenset(OPS)


class Options(NamedTuple):
    emit: Emit = "named"
    sources: frozenset[str] = frozenset({"generic"})
    target: int = DEFAULT_RELEASE
    retarget: bool = False
    allowed: frozenset[str] = ALL_OPS
    one_to_one: bool = False
    split_payloads: bool = False
    keep_flags: bool = False
    strip_comments: bool = False
    strict: bool = False
    keep_going: bool = False

    @property
    def forms(self) -> tuple[Form, ...]:
        """The forms to try, in order."""
        if self.emit == "best" or (self.emit == "named" and self.target not in NAMED_ELEMENTWISE_OPS):
            return ("named", "category")
        return (self.emit,)

    def permits(self, name: str) -> bool:
        """In named mode, linalg.elementwise stands in for the named ops that a release lacks; contract does not."""
        return name in self.allowed and not (name == "contract" and self.emit == "named")

    def validated(self) -> Options:
        if self.emit not in get_args(Emit):
            raise SpecializeError(f"cannot emit '{self.emit}': choose from {', '.join(get_args(Emit))}")
        if self.target not in RELEASES:
            raise SpecializeError(
                f"unknown target {self.target!r}: choose an LLVM release from {RELEASES[0]} to {RELEASES[-1]}"
            )
        if self.emit == "category" and self.target not in CATEGORY_OPS:
            raise SpecializeError(f"LLVM {self.target} has no category ops; they are in {describe(CATEGORY_OPS)}")
        return self


def _words(lists: str | Iterable[str]) -> list[str]:
    parts = [lists] if isinstance(lists, str) else lists
    return [word.strip() for part in parts for word in part.split(",")]


def source_forms(forms: str | Iterable[str] | None, emit: str, retarget: bool) -> frozenset[str]:
    if forms is None:
        return frozenset(() if retarget else ("named", "category") if emit == "generic" else ("generic",))
    words = set(_words(forms))
    if unknown := words - {*FORMS, "all"}:
        raise SpecializeError(f"unknown form '{min(unknown)}': choose from {', '.join(FORMS)} or all")
    return frozenset(FORMS if "all" in words else words)


def allowed_ops(only: str | Iterable[str], skip: str | Iterable[str]) -> frozenset[str]:
    def matching(globs: list[str]) -> frozenset[str]:
        names: set[str] = set()
        for glob in globs:
            if not (found := {name for name in OPS if fnmatchcase(name, glob.removeprefix("linalg."))}):
                raise SpecializeError(f"'{glob}' names no op; --list-ops shows them")
            names |= found
        return frozenset(names)

    return (matching(_words(only)) or ALL_OPS) - matching(_words(skip))
