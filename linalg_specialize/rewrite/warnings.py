"""Warns of the linalg ops that the target would reject or misread."""

from __future__ import annotations

from collections.abc import Iterator

from ..catalog.releases import OTHER_OPS, describe
from ..graph.kernel import LinalgKernel
from ..graph.meaning import misfit
from ..graph.nodes import Graph, Site
from ..graph.op_text import renamed
from ..options.choices import Options
from ..passes.pipeline import Outcome, is_chosen
from ..syntax.source import decode
from .entries import Reasons

Warning = tuple[int, str]  # an offset and a message


class Warnings:
    def __init__(self, options: Options, reasons: Reasons) -> None:
        self._options = options
        self._reasons = reasons
        self._said: set[str] = set()
        self._misfits: dict[LinalgKernel, str | None] = {}

    def of(self, graph: Graph, outcome: Outcome) -> Iterator[Warning]:
        self._misfits = {}
        for site in graph.sites:
            if site.problem:
                yield site.problem.offset, f"{site.problem.message}; the op stays"
            elif site.kernel and site.kernel.written.call.op.form != "generic":
                for message in self._of_op(site, site.kernel, outcome):
                    yield site.name_start, renamed(message, site.kernel.style.names, site.names)
        for gap in graph.gaps:
            name = decode(gap.name).strip('"')
            releases = OTHER_OPS.get(name.removeprefix("linalg.")) if name.startswith("linalg.") else None
            if releases and self._options.target not in releases and self._is_news(name):
                yield gap.name_end - len(gap.name), f"{self._lack(name, releases)}; it cannot be converted"

    def _of_op(self, site: Site, kernel: LinalgKernel, outcome: Outcome) -> Iterator[str]:
        call, target = kernel.written.call, self._options.target
        if kernel not in self._misfits:
            self._misfits[kernel] = misfit(kernel.written, kernel.meaning, target)
        problem = None if site.is_changed else self._misfits[kernel]
        if not is_chosen(site, self._options):
            if problem and target not in call.op.releases and self._is_news(call.name):
                yield f"{self._lack(call.name, call.op.releases)}; --retarget converts it"
            elif problem and target in call.op.releases and self._is_news(f"{call.name} {problem}"):
                yield f"this {call.name} does not fit LLVM {target} ({problem}); try --retarget"
            return
        yield from (f"MLIR ignores the attribute '{name}' on {call.name}" for name in kernel.written.ignored)
        if call.unsigned and target in call.op.releases and target not in call.op.unsigned_cast:
            reading = "as unsigned" if kernel.meaning.release in call.op.unsigned_cast else "as signed"
            yield f"LLVM {target} ignores the attribute 'cast' on {call.name}; it was read {reading}"
        doubt = kernel.meaning.doubt
        if problem:
            reason = self._reasons.why_it_stays(site, outcome)
            yield f"this {call.name} does not fit LLVM {target} ({problem}) and stays: {reason.message}"
        elif doubt and doubt.code == "contradiction":
            yield f"{doubt.message}, so it stays"

    def _lack(self, name: str, releases: range) -> str:
        return f"LLVM {self._options.target} lacks {name} (it is in {describe(releases)})"

    def _is_news(self, subject: str) -> bool:
        """Without --retarget, once is enough to say that the output will not load."""
        is_new = self._options.retarget or subject not in self._said
        self._said.add(subject)
        return is_new
