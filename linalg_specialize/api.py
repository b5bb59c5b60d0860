"""The library's entry point for rewriting."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from .catalog.releases import DEFAULT_RELEASE
from .options.choices import Emit, Options, source_forms
from .options.filters import read_filters
from .report import Report
from .rewrite.run import Run
from .syntax.source import decode, source_of


class Result(NamedTuple):
    text: str
    report: Report


def specialize(
    text: str,
    *,
    emit: Emit = "named",
    sources: str | Iterable[str] | None = None,
    target: int = DEFAULT_RELEASE,
    retarget: bool = False,
    only: str | Iterable[str] = (),
    skip: str | Iterable[str] = (),
    one_to_one: bool = False,
    split_payloads: bool = False,
    keep_flags: bool = False,
    strip_comments: bool = False,
    strict: bool = False,
    keep_going: bool = False,
    path: str = "<string>",
) -> Result:
    """Rewrites MLIR text. The options are the command line's; `sources` is `--from`, and `path` is for messages."""
    options = Options(
        emit=emit,
        sources=source_forms(sources, emit, retarget),
        target=target,
        retarget=retarget,
        filters=read_filters(only, skip),
        one_to_one=one_to_one,
        split_payloads=split_payloads,
        keep_flags=keep_flags,
        strip_comments=strip_comments,
        strict=strict,
        keep_going=keep_going,
    )
    pieces: list[bytes] = []
    report = Run(source_of(text, path), options.validated(), pieces.append, with_report=True).finish()
    return Result(decode(b"".join(pieces)), report)
