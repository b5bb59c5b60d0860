"""Warns of the linalg ops that the target would reject or misread."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator

from ..catalog.other_ops import WINOGRAD_OPS
from ..catalog.releases import OTHER_OPS, WINOGRAD_FMR, describe
from ..graph.nodes import Gap, Graph, Site
from ..graph.written import written_steps
from ..kernels.kernel import LinalgKernel
from ..kernels.memo import Kernels
from ..kernels.op_text import renamed
from ..ops.packs import Pack
from ..options.choices import Options
from ..passes.pipeline import Fates, is_chosen
from ..retarget.misfits import Misfit, Misfits
from .stays import Reasons

Warning = tuple[int, str]  # an offset and a message

# The names of the unknown ops that get a warning, in either op form.
_CHECKED_GAPS = frozenset(
    spelling % name.encode() for name in (*OTHER_OPS, *WINOGRAD_OPS) for spelling in (b"%b", b'"%b"')
)


class Warnings:
    """Makes the warnings of one source, graph by graph."""

    def __init__(self, kernels: Kernels, options: Options, reasons: Reasons) -> None:
        self._kernels = kernels
        self._options = options
        self._reasons = reasons
        self._misfits = Misfits(kernels.source, kernels.aliases, options)
        self._said: set[str] = set()

    def of(self, graph: Graph, outcome: Fates) -> Iterator[Warning]:
        for site in graph.linalg_sites:
            if site.problem:
                yield site.problem.offset, f"{site.problem.message}; the op stays"
            elif kernel := site.kernel:
                for message in self._of_op(site, kernel, outcome):
                    yield site.name_start, renamed(message, kernel.style.names, site.names)
        for gap in graph.gaps:
            if gap.name in _CHECKED_GAPS and (problem := self._of_gap(gap)) and self._is_news(problem):
                yield gap.name_start, problem
        for op, _, pack in written_steps(graph, self._kernels, Pack):
            if (problem := self._of_pack(pack)) and self._is_news(problem):
                yield op.name_start, problem

    def _of_op(self, site: Site, kernel: LinalgKernel, outcome: Fates) -> Iterable[str]:
        misfit = self._misfits.of(site, kernel)
        if site.form != "generic" and is_chosen(site, self._options):
            return self._of_chosen(site, kernel, misfit, outcome)
        if misfit and self._is_news(message := self._of_unchosen(kernel, misfit)):
            return [message]
        return ()

    def _of_chosen(self, site: Site, kernel: LinalgKernel, misfit: Misfit | None, outcome: Fates) -> Iterator[str]:
        """For a named or category op that the options ask to rewrite: how it was read, and why a misfit stays."""
        call, target = kernel.written.call, self._options.target
        for name in kernel.written.ignored:
            yield f"MLIR ignores the attribute '{name}' on {call.name}"
        if call.unsigned and target in call.op.releases and target not in call.op.unsigned_cast:
            reading = "as unsigned" if kernel.meaning.release in call.op.unsigned_cast else "as signed"
            yield f"LLVM {target} ignores the attribute 'cast' on {call.name}; it was read {reading}"
        doubt = kernel.meaning.doubt
        if misfit and site.original and not misfit.may_convert:
            yield self._does_not_fit(call.name, misfit.message)
        elif misfit:
            reason = self._reasons.why_it_stays(site, outcome)
            yield f"{self._does_not_fit(call.name, misfit.message)} and stays: {reason.message}"
        elif doubt and doubt.code == "contradiction":
            yield f"{doubt.message}, so it stays"

    def _of_unchosen(self, kernel: LinalgKernel, misfit: Misfit) -> str:
        """For a generic, or an op that the options leave alone."""
        call = kernel.written.call
        if self._options.target not in call.op.releases:
            return self._lacks(call.name, call.op.releases) + ("; --retarget converts it" if misfit.may_convert else "")
        return self._does_not_fit(call.name, misfit.message) + ("; try --retarget" if misfit.may_convert else "")

    def _of_gap(self, gap: Gap) -> str | None:
        name, target = gap.plain_name, self._options.target
        if name in OTHER_OPS:
            is_lacking = target not in OTHER_OPS[name]
            return f"{self._lacks(name, OTHER_OPS[name])}; it cannot be converted" if is_lacking else None
        return self._of_winograd_op(gap, name)

    def _of_winograd_op(self, gap: Gap, name: str) -> str | None:
        takes_fmr = self._options.target in WINOGRAD_FMR
        if any(token.text == b"fmr" for token in gap.tokens) == takes_fmr:
            return None
        wanted = "fmr in place of m and r" if takes_fmr else "m and r in place of fmr"
        return f"{self._does_not_fit(name, f'it takes {wanted}')}; it cannot be converted"

    def _of_pack(self, pack: Pack) -> str | None:
        target = self._options.target
        if refusal := pack.why_refused(target):
            return f"{self._does_not_fit(pack.name, refusal)}; it cannot be converted"
        if pack.name_in(target) != pack.name and not self._options.retarget:
            return f"LLVM {target} lacks {pack.name} (it has {pack.name_in(target)}); --retarget converts it"
        return None

    def _lacks(self, name: str, releases: Container[int]) -> str:
        return f"LLVM {self._options.target} lacks {name} (it is in {describe(releases)})"

    def _does_not_fit(self, name: str, why: str) -> str:
        return f"this {name} does not fit LLVM {self._options.target} ({why})"

    def _is_news(self, message: str) -> bool:
        """Whether to give this warning. Without --retarget, once is enough to say that the output will not load."""
        is_new = self._options.retarget or message not in self._said
        self._said.add(message)
        return is_new
