"""Why the target would reject one of the user's structured ops, or read it as something else."""

from __future__ import annotations

import re

from ..catalog.legality import require_buildable, require_operand_types, require_payload_types
from ..catalog.releases import QUIRKS
from ..graph.nodes import Site
from ..ir.reason import Refusal
from ..kernels.kernel import LinalgKernel
from ..kernels.meaning import misfit
from ..limits import MAX_OP_BYTES
from ..options.choices import Options
from ..records import NamedTuple
from ..syntax.aliases import Aliases
from ..syntax.newer_words import newer_words
from ..syntax.source import Source, encode
from ..syntax.tokens import ALIAS

_MOST_REMEMBERED = 512
_ALIAS = re.compile(ALIAS)


class Misfit(NamedTuple):
    """What the target would reject or misread in an op."""

    message: str
    may_convert: bool = False  # whether --retarget has a way to try


class Misfits:
    """Judges each op as the run leaves it. Ops that share a kernel share the answer."""

    def __init__(self, source: Source, aliases: Aliases, options: Options) -> None:
        self._source = source
        self._aliases = aliases
        self._target = options.target
        self._is_retargeting = options.retarget
        self._by_kernel: dict[tuple[LinalgKernel, bool], Misfit | None] = {}  # and by whether the op was replaced
        self._by_alias: dict[int, str | None] = {}  # by the alias's meaning

    def of(self, site: Site, kernel: LinalgKernel) -> Misfit | None:
        key = (kernel, site.is_changed)
        if key not in self._by_kernel:
            if len(self._by_kernel) > _MOST_REMEMBERED:
                self._by_kernel.clear()
            try:
                require_operand_types(kernel.written.call, self._target)
                found = self._of_replaced(site, kernel) if site.is_changed else self._of_kept(site, kernel)
            except Refusal as refusal:
                found = Misfit(refusal.reason.message)
            self._by_kernel[key] = found
        if self._by_kernel[key] and site.extents and kernel is site.kernel:
            return self.of(site, site.own_kernel())  # the message may show a type
        return self._by_kernel[key]

    def _of_replaced(self, site: Site, kernel: LinalgKernel) -> Misfit | None:
        """A new op is written for the target, so only the types and attributes that it took over can be at fault."""
        require_payload_types(kernel.meaning.op.nodes, self._target)
        carried = kernel.written.carried
        return self._of_words(site, encode(", ".join(entry for _, entry in carried))) if carried else None

    def _of_kept(self, site: Site, kernel: LinalgKernel) -> Misfit | None:
        written, target = kernel.written, self._target
        entry = written.call.op
        if entry.form != "generic" and (message := misfit(written, kernel.meaning, target)):
            return Misfit(message, may_convert=site.original is not None)
        if entry.form != "generic":
            require_payload_types(kernel.meaning.op.nodes, target)  # a short body shows no types
        if kernel.meaning.doubt and not written.is_quoted and not entry.has_body:
            require_buildable(written.call, target)
        if written.block_quirk and target not in QUIRKS[written.block_quirk] and not self._is_retargeting:
            has = "has an" if written.block_quirk == "init argument" else "has no"
            return Misfit(f"its block {has} argument for the init", may_convert=True)
        return self._of_words(site, self._source.data[site.name_start : site.end])

    def _of_words(self, site: Site, text: bytes) -> Misfit | None:
        """Finds a spelling that the target lacks, in the text or in the aliases that it uses."""
        for word in newer_words(text, self._target, lambda part: self._aliases.expanded(part, site.start)):
            may_convert = word.respelling is not None and site.original is not None
            if not (may_convert and self._is_retargeting):
                return Misfit(f"LLVM {self._target} lacks {word.what}", may_convert)
        if what := self._newer_word_behind_aliases(text, site.start):
            return Misfit(f"an alias that it uses holds {what}, which LLVM {self._target} lacks")
        return None

    def _newer_word_behind_aliases(self, text: bytes, offset: int) -> str | None:
        names = _ALIAS.findall(text)
        for name, meaning in zip(names, self._aliases.meanings(names, offset)):
            if meaning is None:
                continue
            if meaning not in self._by_alias:
                alias = self._aliases.lookup(name, offset)
                is_weights = alias.end - alias.start > MAX_OP_BYTES
                definition = b"" if is_weights else self._source.data[alias.start : alias.end]
                words = newer_words(definition, self._target)
                what = words[0].what if words else self._newer_word_behind_aliases(definition, alias.start)
                self._by_alias[meaning] = what
            if self._by_alias[meaning]:
                return self._by_alias[meaning]
        return None
