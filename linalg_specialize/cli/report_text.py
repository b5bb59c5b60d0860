"""The text of `--report`, piece by piece. For one file it is `json.dumps(report.to_json(), indent=2)`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator

from ..report import REPORT_VERSION, FileEntries, Summary, lists_json, record_json

HEAD_BYTES = 256  # enough to know a report by
_INDENT = "  "


def begins_a_report(head: bytes) -> bool:
    """Whether a file that begins so is the report of a rewrite or of `--compare`, in any version and layout."""
    return bool(re.match(rb'\{"version":\d+,"target":\d+,"(files|proved)":', b"".join(head.split())))


def report_text(files: Iterable[FileEntries], target: int) -> Iterator[str]:
    summary = Summary()
    yield f'{{\n  "version": {REPORT_VERSION},\n  "target": {target},\n  "files": '
    yield from _array((_file(file, summary) for file in files), depth=1)
    for key, entries in summary.lists_json().items():
        yield f',\n  "{key}": {_value(entries, depth=1)}'
    yield f',\n  "summary": {_value(summary.to_json(), depth=1)}\n}}\n'


def _file(file: FileEntries, summary: Summary) -> Iterator[str]:
    def ops() -> Iterator[list[str]]:
        for op in file.ops:
            summary.add(op)
            yield [_value(record_json(op), depth=4)]

    summary.add_file(file.report)
    yield f'{{{_new_line(3)}"path": {json.dumps(file.report.path)},{_new_line(3)}"ops": '
    yield from _array(ops(), depth=3)
    for key, entries in lists_json(file.report).items():
        yield f',{_new_line(3)}"{key}": '
        yield from _array(([_value(entry, depth=4)] for entry in entries), depth=3)
    yield _new_line(2) + "}"


def _array(elements: Iterable[Iterable[str]], depth: int) -> Iterator[str]:
    """A JSON array. Each element comes as the pieces of its text."""
    is_empty = True
    for pieces in elements:
        yield ("[" if is_empty else ",") + _new_line(depth + 1)
        yield from pieces
        is_empty = False
    yield "[]" if is_empty else _new_line(depth) + "]"


def _value(value: object, depth: int) -> str:
    return json.dumps(value, indent=_INDENT).replace("\n", _new_line(depth))


def _new_line(depth: int) -> str:
    return "\n" + _INDENT * depth
