"""What must hold for any input at all. The property tests and the fuzzer share it."""

from __future__ import annotations

import re
from contextlib import suppress

from linalg_specialize import Result, SpecializeError, parse, specialize

from ..unreported import output_of

MODES = [
    {"emit": "named", "target": 22},
    {"emit": "category", "target": 22},
    {"emit": "best", "target": 24, "split_payloads": True},
    {"emit": "named", "target": 19, "split_payloads": True},
    {"emit": "generic", "target": 22},
    {"emit": "best", "target": 23, "sources": "all", "strip_comments": True},
    {"target": 24, "retarget": True},
    {"emit": "best", "target": 22, "keep_going": True},
    {"emit": "best", "target": 23, "raise_": True, "fastmath": ["nnan", "nsz", "arcp"]},
]


def assert_lossless(text: str, result: Result) -> None:
    """The text between the rewritten ops is all in the output, in order."""
    places = {(op.line, op.column) for op in result.report.ops if op.result}
    rewritten = [op for op in parse(text, release=result.report.target) if (op.line, op.column) in places]
    assert len(rewritten) == len(places)
    line_starts = [0, *(found.end() for found in re.finditer("\n", text))]
    gaps, copied = [], 0
    for op in rewritten:
        name_at = line_starts[op.line - 1] + op.column - 1 + (op.line == 1 and text.startswith("\ufeff"))
        start = text.rindex(op.text, 0, name_at + len(op.text))
        gaps.append(text[copied:start])
        copied = start + len(op.text)
    *gaps, last, output = [*gaps, text[copied:], result.text]
    if any(len(op.outputs) > 1 for op in rewritten):
        # Uses of the results that remain are mended.
        *gaps, last, output = (re.sub(r"%[\w$.-]+(\s*#\d+)?", "%", each) for each in [*gaps, last, output])
    if not gaps:
        assert output == last
        return
    assert output.startswith(gaps[0])
    assert output.endswith(last)
    found = 0
    for gap in gaps:
        found = output.index(gap, found) + len(gap)


def assert_promises(text: str, mode: dict) -> Result | None:
    """Our own located error, or output that is proved and lossless, and that a second run leaves alone."""
    try:
        result = specialize(text, **mode, verify=True)
    except SpecializeError as error:
        assert error.line > 0 and error.column > 0 and str(error)
        assert "This is a bug" not in error.message, str(error)
        return None
    assert all((op.result is None) != (op.reason is None) for op in result.report.ops)
    assert output_of(result.text, **mode) == result.text
    if not mode.get("strip_comments") and not mode.get("raise_"):  # those remove text that is no linalg op's
        # `parse` also reads the forms that this mode leaves alone, and may find one of those malformed.
        with suppress(SpecializeError):
            assert_lossless(text, result)
    return result
