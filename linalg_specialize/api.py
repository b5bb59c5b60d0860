"""The library's entry points for rewriting and comparing."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike

from .catalog.releases import DEFAULT_RELEASE
from .comparison import texts
from .comparison.verdicts import Comparison
from .errors import SpecializeError
from .options.choices import Emit, options_from
from .options.layers import Layer, merged
from .options.profiles import Profile, profile_layers
from .records import NamedTuple
from .report import Diagnostic, OpReport, Report
from .stages import Stages, libraries_of, unused_implementations
from .syntax.source import decode, source_of


class Result(NamedTuple):
    """The rewritten text, and what happened to each op."""

    text: str
    report: Report


def specialize(
    text: str,
    *,
    emit: Emit | None = None,
    sources: str | Iterable[str] | None = None,
    target: int | None = None,
    retarget: bool | None = None,
    update_checks: bool | None = None,
    only: str | Iterable[str] | None = None,
    skip: str | Iterable[str] | None = None,
    one_to_one: bool | None = None,
    split_payloads: bool | None = None,
    keep_flags: bool | None = None,
    strip_comments: bool | None = None,
    strict: bool | None = None,
    keep_going: bool | None = None,
    raise_: bool | None = None,
    fastmath: str | Iterable[str] | None = None,
    outline: str | Iterable[str] | None = None,
    formulas: str | PathLike[str] | Iterable[str | PathLike[str]] | None = None,
    link: str | PathLike[str] | Iterable[str | PathLike[str]] | None = None,
    inventory: bool | None = None,
    verify: bool | None = None,
    warnings_as_errors: bool | None = None,
    profile: Profile | Iterable[Profile] | None = None,
    path: str | PathLike[str] = "<string>",
) -> Result:
    """Rewrites MLIR text. The options are the command line's; `sources` is `--from`, and `path` is for messages.

    An option that is None has the profiles' value, or else the command line's default. `skip` adds to the profiles'.
    """
    keywords = {
        "emit": emit,
        "sources": sources,
        "target": target,
        "retarget": retarget,
        "update_checks": update_checks,
        "only": only,
        "skip": skip,
        "one_to_one": one_to_one,
        "split_payloads": split_payloads,
        "keep_flags": keep_flags,
        "strip_comments": strip_comments,
        "strict": strict,
        "keep_going": keep_going,
        "raise_": raise_,
        "fastmath": fastmath,
        "outline": outline,
        "formulas": formulas,
        "link": link,
        "inventory": inventory,
        "verify": verify,
        "warnings_as_errors": warnings_as_errors,
    }
    given = {name: value for name, value in keywords.items() if value is not None}
    profiles = [] if profile is None else profile_layers(profile, target)
    options = options_from(merged([*profiles, Layer("the keywords", given)]))
    libraries = libraries_of(options)
    source = source_of(text, path)

    pieces: list[bytes] = []
    entries: list[OpReport] = []
    outcome = Stages(source, options, libraries, entries.append).run(pieces.append)
    on_options = [Diagnostic(source.path, 0, 0, message) for message in options.filters.warnings(options.target)]
    warnings = (*on_options, *outcome.report.warnings, *unused_implementations(libraries, outcome.used))
    report = outcome.report._replace(ops=tuple(entries), warnings=warnings)
    if options.warnings_as_errors and report.warnings:
        first = report.warnings[0]
        raise SpecializeError(first.message, first.path, first.line, first.column)
    return Result(decode(b"".join(pieces)), report)


def compare(
    first: str,
    second: str,
    *,
    target: int = DEFAULT_RELEASE,
    retarget: bool = False,
    fastmath: str | Iterable[str] = (),
    keep_going: bool = False,
    paths: tuple[str | PathLike[str], str | PathLike[str]] = ("<first>", "<second>"),
) -> Comparison:
    """Proves that each function of the second text computes what the first's does. `paths` are for messages."""
    if not isinstance(paths, tuple | list) or len(paths) != 2:
        raise SpecializeError(f"'paths' takes a pair of names, not {paths!r}")
    options = options_from({"target": target, "retarget": retarget, "fastmath": fastmath, "keep_going": keep_going})
    return texts.compare_sources(source_of(first, paths[0]), source_of(second, paths[1]), options)
