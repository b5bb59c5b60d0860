"""Finds the options that would convert an op that stayed. Each is tried, so none is suggested in vain."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..catalog.releases import CATEGORY_OPS, RELEASES
from ..graph.proofs import Proved, attempt
from ..graph.window import View
from ..ir.reason import Reason
from ..ir.scalar_ops import FASTMATH_FLAGS
from ..options.choices import Emit, Options
from ..passes.one_op import rewrite_alone
from ..passes.plan import calls_of

# Splitting takes time that is quadratic in the results, which is too much to spend on a hint.
_MOST_RESULTS_TO_SPLIT = 16


class Remedy(NamedTuple):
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
        if (may_split or not other.split_payloads) and (proved := attempt(rewrite_alone, view, other).proved):
            flags = {
                f"--emit {other.emit}": other.emit != options.emit,
                f"--fastmath {','.join(proved.proof.fastmath)}": not options.fastmath.issuperset(proved.proof.fastmath),
                "--split-payloads": other.split_payloads != options.split_payloads,
                f"--target {other.target}": other.target != options.target,
            }
            return Remedy([flag for flag, is_needed in flags.items() if is_needed], proved)
    return None


def _other_options(options: Options) -> Iterator[Options]:
    """The mildest change comes first: another form, then more ops, then fast math, and last another target."""
    modes: list[Emit] = ["best"] if options.emit == "best" else [options.emit, "best"]
    for fastmath in dict.fromkeys([options.fastmath, frozenset(FASTMATH_FLAGS)]):
        for split_payloads in dict.fromkeys([options.split_payloads, True]):
            for emit in modes:
                other = options._replace(emit=emit, split_payloads=split_payloads, fastmath=fastmath)
                if other != options:
                    yield other
    releases = [each for each in (CATEGORY_OPS if options.emit == "category" else RELEASES) if each != options.target]
    for emit in modes:
        for release in sorted(releases, key=lambda release: (abs(release - options.target), -release)):
            yield options._replace(emit=emit, target=release)
