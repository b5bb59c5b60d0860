"""Finds the FileCheck directives that still name an op which was converted, and respells those that are certain."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..catalog.releases import QUIRKS
from ..output.splice import Edit
from ..syntax.skipping import comments_in
from ..syntax.source import Source, decode, encode
from .conversions import Conversion, Conversions, Head
from .successors import Stale, Successors, fate

_SUFFIXES = rb"(?:-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-\d+))?(?P<literal>\{LITERAL\})?:"
# A prefix that no RUN line declares must look like one, and start its comment.
_UNDECLARED = rb"^//+\s*(?!RUN:|COM:|TODO|NOTE|FIXME|XFAIL|REQUIRES)[A-Z][A-Z0-9_-]*?"
_DECLARATION = re.compile(rb"""-check-prefix(?:es)?[= ]["']?([\w,-]+)""")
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
_GOES_ON = re.compile(
    rb'"|\{\{(?!\.\*| |\\s)|\s*(?:<|kind|indexing_maps|\{[^}]*fun\b)'
)  # with what may have changed too


def _change(conversion: Conversion) -> Head | None:
    """The new name and kind, and whether it gained maps. None if a check may hold more that is gone."""
    old, new = conversion
    if not (old and new) or "linalg.generic" in (old.name, new.name) or (old.has_maps and not new.has_maps):
        return None
    return new._replace(has_maps=new.has_maps and not old.has_maps)


class Checks:
    """Without `conversions`, nothing is respelled."""

    def __init__(self, source: Source, successors: Successors, conversions: Conversions | None, target: int) -> None:
        self._source = source
        self._successors = successors
        self._conversions = conversions
        self._target = target

    def stale(self) -> Iterator[Stale]:
        """Of those that have no edit, a comment gives only its first."""
        source = self._source
        comments = list(comments_in(source, source.start, source.size)) if self._successors else []
        declared = {
            name
            for span in comments
            for names in _DECLARATION.findall(source.data[slice(*span)])
            for name in names.split(b",")
            if name
        }
        directive = re.compile(
            rb"(?:(?<![\w-])(?:%b)|%b)%b" % (b"|".join([b"CHECK", *map(re.escape, declared)]), _UNDECLARED, _SUFFIXES)
        )
        for start, end in comments:
            comment = source.data[start:end]
            if b"RUN:" not in comment and (head := directive.search(comment)):
                mentions = _MENTION.finditer(comment, head.end())
                found = list(
                    filter(None, (self._of_mention(each, start, is_literal=bool(head["literal"])) for each in mentions))
                )
                yield from (each for each in found if each.edit)
                yield from [each for each in found if not each.edit][:1]

    def _of_mention(self, found: re.Match[bytes], start: int, *, is_literal: bool) -> Stale | None:
        arity, kind = found["arity"], found["long"] or found["short"] or found["function"] or found["lone_kind"]
        name = decode(found["op"] or (b"linalg.elemwise_%b" % arity if arity else b"linalg.elementwise"))
        successor = self._successors.of(name, start)
        goes_on = _GOES_ON.match(found.string, found.end())
        # An op that kept its name changed only in how its kind is spelled.
        spells_kind = kind or not found["op"] or (goes_on and goes_on[0].strip() in (b"<", b"kind"))
        if successor is None or (successor == name and not spells_kind):
            return None
        text = (
            None
            if arity
            else self._respelled(found, name, decode(kind) if kind else None, start, is_literal=is_literal)
        )
        if text == found[0]:
            return None
        edit = None if text is None else Edit(start + found.start(), start + found.end(), text)
        return Stale(start + found.start(), f"this check still names {name}, which {fate(name, successor)}", edit)

    def _respelled(
        self, found: re.Match[bytes], name: str, kind: str | None, offset: int, *, is_literal: bool
    ) -> bytes | None:
        """None unless all the ops that it may mean were converted alike, and nothing after it may have changed too."""
        conversions = self._conversions.of(name, kind, offset) if self._conversions else set()
        if len(changes := set(map(_change, conversions))) != 1 or (change := changes.pop()) is None:
            return None
        if not found["op"]:
            return encode(self._kind(change.kind)) if kind and change == Head(name, kind) else None
        leaves_out_kind = name == "linalg.elementwise" and not kind  # which another directive may then have
        if leaves_out_kind or (change.has_maps and is_literal):
            return None
        rest = _GOES_ON.match(found.string, found.end())
        is_only_renamed = change == Head(change.name) and not any(each.old and each.old.kind for each in conversions)
        if rest and not (is_only_renamed and rest[0] == b'"') and not (change.name == name and _MAPS in rest[0]):
            return None
        maps = "indexing_maps = [{{.*}}]" if change.has_maps else ""
        return encode(" ".join(filter(None, [change.name, self._kind(change.kind), maps])))

    def _kind(self, kind: str) -> str:
        return kind and (
            f"<{kind}>" if self._target in QUIRKS["short kind"] else f"kind=#linalg.elementwise_kind<{kind}>"
        )
