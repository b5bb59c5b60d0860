"""The report's entry for each op of a graph."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ..catalog.other_ops import SOFTMAX_OP, UNREAD_OPS
from ..graph.functions import function_name
from ..graph.kernel import AddedKernel, LinalgKernel
from ..graph.nodes import Block, Gap, Graph, Op, Site
from ..graph.op_text import renamed
from ..graph.proofs import Attempt
from ..ir.reason import Reason
from ..ir.types import byte_size
from ..options.choices import Options
from ..passes.one_op import why_untouched
from ..passes.pipeline import Outcome, is_chosen
from ..report import OpReport
from ..steps import results_of
from ..syntax.source import Source, decode

_MOST_REMEMBERED = 512


class Reasons:
    """Why ops stayed. Ops that look alike share one diagnosis, in the names of the first."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._diagnose = lru_cache(_MOST_REMEMBERED)(self._diagnosis)

    def why_it_stays(self, site: Site, outcome: Outcome) -> Reason:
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


class Entries:
    def __init__(self, source: Source, options: Options, reasons: Reasons) -> None:
        from ..analysis.overview import overview
        from ..reasons.notes import best_result, notes_on

        self._source = source
        self._options = options
        self._reasons = reasons
        self._overview = lru_cache(_MOST_REMEMBERED)(overview)
        self._notes_on = lru_cache(_MOST_REMEMBERED)(notes_on)
        self._best_result = lru_cache(_MOST_REMEMBERED)(best_result)
        self._function_names: dict[Gap, str | None] = {}

    def of(self, graph: Graph, outcome: Outcome) -> Iterator[OpReport]:
        self._function_names = {}
        sites = {site.name_start: site for site in graph.sites if is_reported(site, outcome, self._options)}
        unread = {gap.name_end - len(gap.name): gap for gap in graph.gaps if self._is_unread(gap)}
        places = {offset: self._source.locate(offset) for offset in sorted([*sites, *unread])}
        for offset, (line, column) in places.items():
            if site := sites.get(offset):
                entry = OpReport(line, column, self._function(site.block), decode(site.name), None, (), None, (), None)
                yield self._filled(entry, site, outcome, places)
            else:
                name = decode(unread[offset].name).strip('"')
                reason = Reason("unread", f"the tool does not know what this {name} computes")
                yield OpReport(line, column, self._function(unread[offset].block), name, None, (), reason, (), None)

    def _is_unread(self, gap: Gap) -> bool:
        name = decode(gap.name).strip('"')
        is_asked_for = name != SOFTMAX_OP or self._options.emit == "generic"
        return name in UNREAD_OPS and "named" in self._options.sources and is_asked_for

    def _function(self, block: Block) -> str | None:
        function = block.region.function
        if function and function not in self._function_names:
            self._function_names[function] = function_name(self._source, function)
        return self._function_names[function] if function else None

    def _filled(self, entry: OpReport, site: Site, outcome: Outcome, places: dict[int, tuple[int, int]]) -> OpReport:
        kernel = site.original.kernel if site.original else site.kernel

        def in_own_names(text: str) -> str:
            return renamed(text, kernel.style.names, site.names) if kernel else text

        if isinstance(kernel, LinalgKernel):
            facts: dict[str, Any] = self._overview(kernel.meaning.op)
            own = {key: in_own_names(fact) if isinstance(fact, str) else fact for key, fact in facts.items()}
            entry = entry._replace(analysis=own)
        near_softmax = self._near_softmax(site, outcome)
        if not site.is_changed:
            reason = self._reasons.why_it_stays(site, outcome) if is_chosen(site, self._options) else near_softmax
            assert reason
            notes: tuple[str, ...] = (near_softmax.message,) if near_softmax and reason is not near_softmax else ()
            message = reason.message if site.problem else in_own_names(reason.message)
            return entry._replace(reason=Reason(reason.code, message), notes=notes)
        proofs = outcome.history.proofs.get(site, ())
        notes = tuple(dict.fromkeys(note for proved in proofs for note in self._notes_on(proved)))
        notes += (near_softmax.message,) if near_softmax else ()
        home = home_of(site, outcome)
        main = main_op(home)
        emitted = tuple(op.kernel.name for op in site.ops if op.kernel and op.kernel.is_linalg)
        is_unfolded = len(emitted) > 1 and home is site and bool(proofs)
        return entry._replace(
            result=main.kernel.name if main and main.kernel else "nothing",
            emitted=emitted,
            notes=notes,
            into=None if home is site else dict(zip(("line", "column"), places[home.name_start])),
            fastmath=tuple(dict.fromkeys(flag for proved in proofs for flag in proved.proof.fastmath)),
            added_ops=len(site.ops) - (home is site and bool(site.ops)),
            added_bytes=_added_bytes(site, is_absorbed=home is not site),
            best_result=self._best_result(proofs[0], self._options) if is_unfolded else None,
        )

    def _near_softmax(self, site: Site, outcome: Outcome) -> Reason | None:
        if site not in outcome.near_softmaxes or home_of(site, outcome) is not site:
            return None
        from ..reasons.softmax import why_no_softmax

        return why_no_softmax(outcome.near_softmaxes[site], self._options)


def is_reported(site: Site, outcome: Outcome, options: Options) -> bool:
    is_linalg = site.form is not None or site.name == SOFTMAX_OP.encode()
    return is_chosen(site, options) or (is_linalg and (site.is_changed or site in outcome.near_softmaxes))


def main_op(site: Site) -> Op | None:
    mains = [op for op in site.ops if isinstance(op.kernel, AddedKernel) and op.kernel.is_main]
    return mains[-1] if mains else None


def home_of(site: Site, outcome: Outcome) -> Site:
    """The site of the op that this one became, or that it went into."""
    seen = {site}
    while site.is_changed and not main_op(site) and (into := outcome.history.absorbed.get(site)) and into not in seen:
        seen.add(site := into)
    return site


def _added_bytes(site: Site, *, is_absorbed: bool) -> int:
    """The static sizes of the tensors that linalg ops now compute here, beyond those that the old op computed."""
    steps = [op.kernel.step for op in site.ops if op.kernel and op.kernel.is_linalg]
    old = site.original.kernel.step if site.original and site.original.kernel and not is_absorbed else None
    sizes = [sum(byte_size(result.type) for result in results_of(step)) for step in steps if step]
    old_results = zip(results_of(old), site.original.results) if old and site.original else ()
    kept = [byte_size(result.type) for result, variable in old_results if variable.definer is not site.original]
    return max(sum(sizes) - sum(kept), 0)
