"""Reads the rules of cost off the tool's output, from the text alone. Added values are known by their names."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterator
from typing import NamedTuple

_ADDED = re.compile(r"%ls\d+_\w+")
_VALUE = re.compile(r"%[\w$.-]+")
_DEFINITION = re.compile(r"(%[\w$.-]+)(?::\d+)? = (.*)", re.DOTALL)
_TYPE = re.compile(r"(?:tensor|memref)<((?:[\d?]+x)*)[^>]*>")
_RESHAPE = re.compile(r'"?(?:tensor|memref)\.(?:(?:expand|collapse)_shape|reshape)\b')
_LOCATION = re.compile(r" loc\(.*\)$")


class _Op(NamedTuple):
    name: str
    text: str  # from its name to its type
    block: int  # the line that opens it

    @property
    def kind(self) -> str:
        return re.findall(r"[\w.]+", self.text)[0]

    @property
    def rewrite(self) -> str:
        """The prefix that the values of one rewrite share."""
        return self.name.partition("_")[0]


def litter(before: str, after: str, main_ops: Container[str | None]) -> str | None:
    """The first fault in what was added to `before`. `main_ops` are the names of the ops that the user's became."""
    users_names = set(_ADDED.findall(before))
    most_axes = max(map(_long_axes, _TYPE.findall(before)), default=0)
    for function in re.split(r"^ *\"?func\.func\b", after, flags=re.MULTILINE):
        if not (added := set(_ADDED.findall(function)) - users_names):
            continue
        mentions, seen = Counter(_VALUE.findall(function)), {}
        ops = {op.name: op for op in _ops(function)}
        added_ops = [op for op in ops.values() if op.name in added]
        # Where the user wrote one op twice, what the two became may be alike too.
        last_linalg_ops = {op.rewrite: op for op in added_ops if op.kind.startswith("linalg.")}
        users_own = [op for op in last_linalg_ops.values() if op.kind in main_ops]
        for op in added_ops:
            if mentions[op.name] < 2:
                return f"nothing uses {op.name}"
            if (twin := seen.setdefault((op.block, op.text), op)) is not op and op not in users_own:
                return f"{op.name} repeats {twin.name}"
            if _undoes_a_reshape(op, ops):
                return f"{op.name} undoes a reshape"
            if "tensor.empty" in op.text and _long_axes(_TYPE.findall(op.text)[-1]) > most_axes:
                return f"{op.name} runs over more loops than any operand"
    return None


def _ops(function: str) -> Iterator[_Op]:
    """Blocks are told by indentation, which the tool keeps."""
    lines = function.split("\n")
    open_blocks = [(-1, 0)]
    for number, line in enumerate(lines):
        indent = len(line) - len(line.lstrip())
        if not line.strip():
            continue
        while open_blocks[-1][0] >= indent:
            open_blocks.pop()
        if found := _DEFINITION.match(line.strip()):
            text, rest = found[2], iter(lines[number + 1 :])
            while text.count("{") > text.count("}"):
                text += next(rest, "}").strip()
            yield _Op(found[1], _LOCATION.sub("", text), open_blocks[-1][1])
        open_blocks.append((indent, number))


def _long_axes(extents: str) -> int:
    return sum(extent != "1" for extent in extents.split("x")[:-1])


def _undoes_a_reshape(op: _Op, ops: dict[str, _Op]) -> bool:
    first = ops.get(_VALUE.findall(op.text)[0]) if _RESHAPE.match(op.text) else None
    if not first or first.block != op.block or not _RESHAPE.match(first.text):
        return False
    source, result = _TYPE.search(first.text), list(_TYPE.finditer(op.text))[-1]
    # Two dynamic extents may be split otherwise than they were joined, or joined otherwise than `reshape` split them.
    groups_are_known = first.kind.endswith("expand_shape") and op.kind.endswith("collapse_shape")
    return bool(source) and source[0] == result[0] and (groups_are_known or result[1].count("?") < 2)
