"""The report's entry for each op of a graph."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from heapq import merge
from operator import attrgetter
from typing import Any

from ..analysis.overview import overview
from ..catalog.other_ops import SOFTMAX_OP, UNREAD_OPS
from ..graph.functions import function_name
from ..graph.nodes import Gap, Graph, Site
from ..ir.reason import Reason
from ..ir.types import byte_size
from ..kernels.op_text import renamed
from ..options.choices import Options
from ..passes.pipeline import Fates, is_chosen
from ..reasons.notes import best_result, notes_on
from ..report import OpReport
from ..syntax.attributes import Attributes
from ..syntax.source import Source, decode
from .stays import Reasons, is_reported

_MOST_REMEMBERED = 512
_name_start = attrgetter("name_start")


class Entries:
    """Makes the entries of one source, graph by graph."""

    def __init__(self, source: Source, attributes: Attributes, options: Options, reasons: Reasons) -> None:
        self._source = source
        # A source finds lines quickly only in the order of the text. An op that --raise folds goes into a later one,
        # its home, so the homes are located with a second cursor.
        self._source_ahead = Source(source.data, source.path)
        self._options = options
        self._reasons = reasons
        self._overview = lru_cache(_MOST_REMEMBERED)(overview)
        self._notes_on = lru_cache(_MOST_REMEMBERED)(notes_on)
        self._best_result = lru_cache(_MOST_REMEMBERED)(best_result)
        self._function_name = lru_cache(_MOST_REMEMBERED)(partial(function_name, source, attributes))
        self._places_of_homes: dict[Site, tuple[int, int]] = {}

    def of(self, graph: Graph, outcome: Fates) -> Iterator[OpReport]:
        """The entries of one graph, in the order of the text."""
        self._homes: dict[Site, Site] = {}
        homes = sorted({home_of(site, outcome, self._homes) for site in outcome.history.absorbed}, key=_name_start)
        self._places_of_homes = {home: self._source_ahead.locate(home.name_start) for home in homes}
        sites = (site for site in graph.sites if is_reported(site, outcome, self._options))
        unread = (gap for gap in graph.gaps if self._is_unread(gap))
        ops: Iterable[Site | Gap] = merge(sites, unread, key=_name_start)
        for op in ops:
            entry = self._blank_entry(op)
            if isinstance(op, Gap):
                yield entry._replace(reason=Reason("unread", f"the tool has no formula for this {entry.op}"))
                continue
            entry = entry._replace(analysis=self._analysis(op))
            yield self._changed(entry, op, outcome) if op.is_changed else self._kept(entry, op, outcome)

    def _is_unread(self, gap: Gap) -> bool:
        """Whether it is a named op that the options ask for, and that the tool has no formula for."""
        name = _name(gap)
        is_asked_for = name != SOFTMAX_OP or self._options.emit == "generic"
        return name in UNREAD_OPS and "named" in self._options.sources and is_asked_for

    def _blank_entry(self, op: Site | Gap) -> OpReport:
        self._source.reached(op.name_start)
        line, column = self._source.locate(op.name_start)
        function = op.block.region.function
        name = self._function_name(function) if function else None
        return OpReport(line, column, name, _name(op), result=None, emitted=(), reason=None, notes=(), analysis=None)

    def _analysis(self, site: Site) -> dict[str, Any] | None:
        if site.kernel is None:
            return None
        facts = self._overview(site.kernel.meaning.op)
        return facts | {key: _in_own_names(facts[key], site) for key in ("formula", "fill_value") if facts[key]}

    def _kept(self, entry: OpReport, site: Site, outcome: Fates) -> OpReport:
        near_softmax = self._near_softmax(site, outcome)
        if not is_chosen(site, self._options):
            return entry._replace(reason=near_softmax)
        code, message = self._reasons.why_it_stays(site, outcome)
        reason = Reason(code, message if site.problem else _in_own_names(message, site))
        return entry._replace(reason=reason, notes=(near_softmax.message,) if near_softmax else ())

    def _changed(self, entry: OpReport, site: Site, outcome: Fates) -> OpReport:
        proofs = outcome.history.proofs.get(site, ())
        notes = list(dict.fromkeys(note for proved in proofs for note in self._notes_on(proved)))
        if near_softmax := self._near_softmax(site, outcome):
            notes.append(near_softmax.message)
        home = home_of(site, outcome, self._homes)
        main = home.main_op
        entry = entry._replace(
            result=main.name if main else "nothing",
            emitted=tuple(op.name for op in site.ops if op.kernel.is_linalg),
            notes=tuple(notes),
            fastmath=tuple(dict.fromkeys(flag for proved in proofs for flag in proved.proof.fastmath)),
        )
        if home is not site:
            line, column = self._places_of_homes[home]
            into = {"line": line, "column": column}
            return entry._replace(into=into, added_ops=len(site.ops), added_bytes=_bytes_computed(site))
        return entry._replace(
            added_ops=max(len(site.ops) - 1, 0),
            added_bytes=max(_bytes_computed(site) - _bytes_taken_over(site), 0),
            best_result=self._best_result(proofs[0], self._options) if proofs and len(entry.emitted) > 1 else None,
        )

    def _near_softmax(self, site: Site, outcome: Fates) -> Reason | None:
        """Why the chain that this op ends did not become a softmax, if it nearly is one."""
        if site not in outcome.near_softmaxes or home_of(site, outcome, self._homes) is not site:
            return None
        from ..reasons.softmax import why_no_softmax

        return why_no_softmax(outcome.near_softmaxes[site], self._options)


def home_of(site: Site, outcome: Fates, known: dict[Site, Site]) -> Site:
    """The site of the op that this one became, or that it went into. `known` keeps a chain from being walked twice."""
    path = {site}
    while site not in known and site.is_changed and not site.main_op:
        into = outcome.history.absorbed.get(site)
        if into is None or into in path:
            break
        site = into
        path.add(site)
    known.update(dict.fromkeys(path, known.get(site, site)))
    return known[site]


def _name(op: Site | Gap) -> str:
    return decode(op.name).strip('"')


def _in_own_names(text: str, site: Site) -> str:
    """A text about the site's kernel, with the site's value names. A kernel has those of the first op to share it."""
    kernel = site.original.kernel if site.original else site.kernel
    return renamed(text, kernel.style.names, site.names) if kernel else text


def _bytes_computed(site: Site) -> int:
    """The static sizes of the results of the linalg ops that stand there now."""
    steps = [op.step for op in site.ops if op.kernel.is_linalg]
    return sum(byte_size(result.type.filled(site.extents)) for step in steps if step for result in step.results)


def _bytes_taken_over(site: Site) -> int:
    """The static sizes of those results of the user's op that new ops now give."""
    old = site.original
    results = zip(old.step.results, old.results) if old and old.step else ()
    return sum(
        byte_size(result.type.filled(site.extents)) for result, variable in results if variable.definer is not old
    )
