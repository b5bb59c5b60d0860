"""Finds the options that would convert an op that stayed. Each is tried, so none is suggested in vain."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from ..catalog.releases import CATEGORY_OPS, RELEASES
from ..gate.proved import Proved, attempt
from ..gate.window import View
from ..ir.reason import Reason
from ..ir.scalar_ops import FASTMATH_FLAGS
from ..options.choices import Emit, Options
from ..planning.plan import calls_of
from ..records import NamedTuple
from ..rules.one_op import rewrite_alone

# Splitting takes time that is quadratic in the results, which is too much to spend on a hint.
_MOST_RESULTS_TO_SPLIT = 16


class Remedy(NamedTuple):
    """Options that convert the op, and the rewrite that they give."""

    flags: list[str]  # as on the command line
    proved: Proved


def with_remedy(reason: Reason, view: View, options: Options) -> Reason:
    """The reason, followed by the first options that work."""
    remedy = _first_remedy(view, options)
    if remedy is None:
        return reason
    # What keeps it from being one named op is beside the point where no named op may be written.
    if options.emit == "category" and remedy.flags == ["--emit best"] and reason.code != "mode":
        calls = calls_of(remedy.proved.replacement)
        if names := dict.fromkeys(call.name for call in calls if call.op.form == "named"):
            reason = Reason("mode", f"it needs {' and '.join(names)}, which --emit category does not write")
    return reason._replace(message=f"{reason.message}; {' '.join(remedy.flags)} would convert it")


def _first_remedy(view: View, options: Options) -> Remedy | None:
    may_split = len(view.used) <= _MOST_RESULTS_TO_SPLIT
    for other in _other_options(options):
        if other.split_payloads and not may_split:
            continue
        if proved := attempt(rewrite_alone, view, other).proved:
            return Remedy(_flags_for(other, options, proved), proved)
    return None


def _flags_for(other: Options, given: Options, proved: Proved) -> list[str]:
    """What to add to the command line. Of the fast-math flags, only those that the proof needed are named."""
    flags = []
    if other.emit != given.emit:
        flags.append(f"--emit {other.emit}")
    if not given.fastmath.issuperset(proved.proof.fastmath):
        flags.append(f"--fastmath {','.join(proved.proof.fastmath)}")
    if other.split_payloads != given.split_payloads:
        flags.append("--split-payloads")
    if other.target != given.target:
        flags.append(f"--target {other.target}")
    return flags


def _other_options(options: Options) -> Iterator[Options]:
    """The options to try, mildest change first: another form, more ops, fast math, and last another target."""
    modes: list[Emit] = ["best"] if options.emit == "best" else [options.emit, "best"]
    splits = [True] if options.split_payloads else [False, True]
    fastmaths = dict.fromkeys([options.fastmath, frozenset(FASTMATH_FLAGS)])
    for fastmath, split_payloads, emit in product(fastmaths, splits, modes):
        other = options._replace(emit=emit, split_payloads=split_payloads, fastmath=fastmath)
        if other != options:
            yield other
    for emit, release in product(modes, _other_releases(options)):
        yield options._replace(emit=emit, target=release)


def _other_releases(options: Options) -> list[int]:
    """The nearest first and, of two that are as near, the newer."""
    releases = set(CATEGORY_OPS if options.emit == "category" else RELEASES) - {options.target}
    return sorted(releases, key=lambda release: (abs(release - options.target), -release))
