"""Finds the FileCheck directives that still name an op which was converted, and respells those that are certain."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..catalog.ops import OPS
from ..catalog.releases import QUIRKS
from ..output.splice import Edit
from ..syntax.source import Source, decode, encode
from .conversions import Conversion, Conversions, Head
from .directives import Directive, Directives
from .successors import Stale, Successors, fate

_MAPS = b"indexing_maps"
_KIND = rb"(?:kind=)?\#linalg\.elementwise_kind<(?P<long>\w+)>|<(?P<short>\w+)>"
_FUNCTION = rb"\{(?:cast\ =\ \#linalg\.type_fn<cast_signed>,\ )?fun\ =\ \#linalg\.\w+_fn<(?P<function>\w+)>\}"
_MENTION = re.compile(
    rb"""(?x)
      (?<![\w\#.]) (?P<op> (?:linalg|tensor) \. \w+ )   # linalg.elementwise
      (?: \s* (?: %b | %b ) )?                          # and perhaps <add>, kind=... or {fun = ...}
    | (?<!kind\ =\ ) (?:kind=)? \#linalg\.elementwise_kind (?: <(?P<lone_kind>\w+)> )?
    | \#linalg\.(?P<arity>unary|binary)_fn
    """
    % (_KIND, _FUNCTION)
)
# What may follow a name, and may have changed with it.
_GOES_ON = re.compile(rb'"|\{\{(?!\.\*| |\\s)|\s*(?:<|kind|indexing_maps|\{[^}]*fun\b)')
# Ways to mean an op without its whole name: `linalg.{{add|sub}}`, `{{linalg\.add}}` and `{{.*}}kind<add>`.
_LOOSE_MENTION = re.compile(
    rb"linalg\\?\.\{\{.*?\}\}|linalg\\\.[\w(|)]+|(?P<kind>(?:\}\}|(?<![\w.])elementwise[ _])kind\b)"
)


def _change(conversion: Conversion) -> Head | None:
    """The new name and kind, and whether it gained maps. None if a check may hold more that is gone."""
    old, new = conversion
    if not (old and new) or "linalg.generic" in (old.name, new.name) or (old.has_maps and not new.has_maps):
        return None
    return new._replace(has_maps=new.has_maps and not old.has_maps)


def stale_checks(source: Source, successors: Successors, conversions: Conversions | None) -> Iterator[Stale]:
    """Without `conversions`, nothing is respelled. A directive gets at most one warning."""
    if not (successors or conversions):
        return
    directives = Directives(source)
    for directive in directives:
        check = _Check(directive, successors, conversions, sees_generic_form=directives.see_generic_form)
        found = list(check.findings())
        yield from (each for each in found if each.edit)
        yield from [each for each in found if not each.edit][:1]


class _Check:
    def __init__(
        self, directive: Directive, successors: Successors, conversions: Conversions | None, *, sees_generic_form: bool
    ) -> None:
        self._directive = directive
        self._start = directive.start
        self._successors = successors
        self._conversions = conversions
        self._sees_generic_form = sees_generic_form

    def findings(self) -> Iterator[Stale]:
        for found in _MENTION.finditer(self._directive.text):
            yield from self._of_mention(found)
        if not self._conversions:
            return
        for found in _LOOSE_MENTION.finditer(self._directive.text):
            words = ["elementwise"] if found["kind"] else re.findall(r"\w+", decode(found[0]))
            for name in (f"linalg.{word}" for word in words):
                if self._successors.of(name, self._start) is not None or self._conversions.target_lacks(name):
                    yield Stale(self._start + found.start(), f"this check may mean {name}, which is now spelled anew")

    def _of_mention(self, found: re.Match[bytes]) -> Iterator[Stale]:
        arity, kind = found["arity"], found["long"] or found["short"] or found["function"] or found["lone_kind"]
        name = decode(found["op"] or (b"linalg.elemwise_%b" % arity if arity else b"linalg.elementwise"))
        offset, conversions = self._start + found.start(), self._conversions
        successor = self._successors.of(name, offset)
        goes_on = _GOES_ON.match(found.string, found.end())
        # An op that kept its name changed only in how its kind is spelled.
        spells_kind = kind or not found["op"] or (goes_on and goes_on[0].strip() in (b"<", b"kind"))
        if successor is not None and (successor != name or spells_kind):
            message = f"this check still names {name}, which {fate(name, successor)}"
        elif conversions and conversions.target_lacks(name):
            message = f"this check names {name}, which LLVM {conversions.target} lacks"
        else:
            yield from self._of_unconverted(name, decode(kind or b""), offset)
            return
        change = None if arity else self._certain_change(found, name, decode(kind) if kind else None)
        if not (change and conversions):
            yield Stale(offset, message)
            return
        text = _spelled(change, conversions.target, with_name=bool(found["op"]))
        if text != found[0]:
            yield Stale(offset, message, Edit(offset, self._start + found.end(), text))
        # No pattern can tell maps apart, as MLIR prints them through aliases.
        if change.has_maps and (others := conversions.newcomers(name, change, offset)):
            yield Stale(offset, f"this check for {name} now also matches {others[0]}")

    def _of_unconverted(self, name: str, kind: str, offset: int) -> Iterator[Stale]:
        """FileCheck looks for a substring, and a converted op may now have that."""
        if not (conversions := self._conversions):
            return
        if name.removeprefix("linalg.") not in OPS and (meant := self._changed_names_from(name)):
            yield Stale(offset, f"this check may mean {meant[0]}, which is now spelled anew")
        if self._directive.is_negative and (others := conversions.newcomers(name, Head(name, kind), offset)):
            yield Stale(offset, f"this check against {name} now also matches {others[0]}")

    def _changed_names_from(self, start: str) -> list[str]:
        names = self._conversions.changed_names(self._start) if self._conversions else ()
        return sorted(name for name in names if name.startswith(start) and name != start)

    def _certain_change(self, found: re.Match[bytes], name: str, kind: str | None) -> Head | None:
        """None unless all the ops that it may mean were converted alike, and nothing after it may have changed too."""
        directive, conversions = self._directive, self._conversions
        if not (conversions and directive.may_be_edited):
            return None
        meant = conversions.of(name, kind, self._start)
        if len(changes := set(map(_change, meant))) != 1 or (change := changes.pop()) is None:
            return None
        is_only_renamed = change == Head(change.name) and not any(each.old and each.old.kind for each in meant)
        if not is_only_renamed and (self._sees_generic_form or directive.has_regex_at(found.start())):
            return None
        if not found["op"]:
            return change if kind and change == Head(name, kind) else None
        leaves_out_kind = name == "linalg.elementwise" and not kind  # which another directive may then have
        if leaves_out_kind or (change.has_maps and directive.is_literal):
            return None
        # A check against an op must rule out the same ops as before.
        if directive.is_negative and (
            conversions.newcomers(name, change, self._start) or self._changed_names_from(name)
        ):
            return None
        rest = _GOES_ON.match(found.string, found.end())
        if rest and not (is_only_renamed and rest[0] == b'"') and not (change.name == name and _MAPS in rest[0]):
            return None
        return change


def _spelled(head: Head, target: int, *, with_name: bool) -> bytes:
    kind = f"<{head.kind}>" if target in QUIRKS["short kind"] else f"kind=#linalg.elementwise_kind<{head.kind}>"
    parts = [head.name] * with_name + [kind] * bool(head.kind) + ["indexing_maps = [{{.*}}]"] * head.has_maps
    return encode(" ".join(parts))
