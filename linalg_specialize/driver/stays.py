"""Which ops a run speaks of, and why they stayed."""

from __future__ import annotations

from functools import lru_cache

from ..catalog.other_ops import SOFTMAX_OP
from ..gate.proved import Attempt
from ..graph.nodes import Site
from ..ir.reason import Reason
from ..options.choices import Options
from ..passes.pipeline import Fates, is_chosen
from ..rules.one_op import why_untouched
from ..syntax.source import decode

_MOST_REMEMBERED = 512


class Reasons:
    """Why ops stayed. Ops that look alike share one diagnosis, in the names of the first."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._diagnose = lru_cache(_MOST_REMEMBERED)(self._diagnosis)

    def why_it_stays(self, site: Site, outcome: Fates) -> Reason:
        stay = outcome.stays.get(site)
        if isinstance(stay, Attempt):
            return self._diagnose(stay)
        if site.problem:
            return Reason("malformed", site.problem.message)
        untouched = site.kernel and why_untouched(site.kernel, self._options)
        return stay or untouched or Reason("operands", f"the tool reads {decode(site.name)} only on tensors of floats")

    def _diagnosis(self, attempt: Attempt) -> Reason:
        from ..reasons.diagnose import diagnose  # most runs never ask, and start-up counts

        return diagnose(attempt, self._options)


def is_reported(site: Site, outcome: Fates, options: Options) -> bool:
    """Whether it gets an entry: the options ask for it, or --raise changed it or took it for the end of a softmax."""
    is_linalg = site.form is not None or site.name == SOFTMAX_OP.encode()
    return is_chosen(site, options) or (is_linalg and (site.is_changed or site in outcome.near_softmaxes))
