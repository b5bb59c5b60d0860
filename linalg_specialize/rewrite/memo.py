"""Networks repeat a few dozen kernels thousands of times, so each is parsed and decided once.

A kernel is an op's text without its names and locations, with its aliases resolved. A decision depends on the
kernel, on the constants that it captures, and on which of its results are used.
"""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress

from ..catalog.releases import RELEASES
from ..graph.meaning import Meaning, meaning_of
from ..ir.reason import Reason, Refusal
from ..options.choices import Options
from ..passes.pipeline import Rewrite, decide
from ..syntax.reader import Reader, WrittenOp
from ..syntax.scanner import OpSite, Scanner
from ..syntax.source import Malformed, decode
from .decision import Decision
from .extents import Resizer, has_plain_types, without_extents
from .op_text import anonymized

# Past this many bytes of op text the memo starts anew, which bounds memory.
CAPACITY = 2**19

_Circumstances = tuple[tuple[bytes | None, ...], tuple[int, ...]]


class _Kernel:
    def __init__(self, written: WrittenOp, names: list[bytes], origin: tuple[_Kernel, Resizer] | None = None) -> None:
        self.written = written
        self.names = names
        self.origin = origin  # a kernel that differs only in its extents
        self.decisions: dict[_Circumstances, Decision] = {}
        self.scalar_slots: list[int]
        self.results: list[tuple[int, int]]  # of an op with several: each one's name's slot, and its index there
        if origin:
            self.scalar_slots, self.results = origin[0].scalar_slots, origin[0].results
            return
        slots = {decode(name): slot for slot, name in enumerate(names)}
        self.scalar_slots = [slots[name] for name in written.scalars if name in slots]
        results = [(slots[name], index) for name, count in written.results for index in range(count)]
        self.results = results if len(results) > 1 else []


class Memo:
    def __init__(self, scanner: Scanner, options: Options) -> None:
        self._reader = Reader(scanner.source, scanner.aliases)
        self._alias_meanings = scanner.aliases.meanings
        self._options = options
        self._kernels: dict[Hashable, _Kernel] = {}
        self._families: dict[Hashable, tuple[_Kernel, list[bytes]]] = {}
        self._size = 0

    def lookup(self, site: OpSite, text: bytes) -> tuple[Decision, list[bytes]]:
        """The decision for the op at a site, and the op's own names."""
        key, names = anonymized(text, self._alias_meanings)
        kernel = self._kernels.get(key) or self._new_kernel(site, key, names)
        scope = site.scope
        literals = tuple([scope.literal_of(names[slot]) for slot in kernel.scalar_slots])
        used: tuple[int, ...] = ()
        if kernel.results and not kernel.written.call.body.unreadable:  # type: ignore[union-attr]
            in_use = [scope.uses.is_used(names[slot], index, site.start, site.end) for slot, index in kernel.results]
            used = tuple(position for position, is_used in enumerate(in_use) if is_used)
        decision = kernel.decisions.get((literals, used))
        if decision is None:
            decision = kernel.decisions[literals, used] = self._decide(site, kernel, (literals, used))
            self._size += len(text)
            if self._size > CAPACITY:
                self._kernels, self._families, self._size = {}, {}, 0
        return decision, names

    def _new_kernel(self, site: OpSite, key: tuple[Hashable, ...], names: list[bytes]) -> _Kernel:
        family, extents = without_extents(key, len(names) + 1)
        if family in self._families:
            origin, origin_extents = self._families[family]
            resizer = Resizer(origin_extents, extents)
            written = origin.written._replace(call=resizer.call(origin.written.call))
            kernel = _Kernel(written, origin.names, (origin, resizer))
        else:
            kernel = _Kernel(self._reader.read(site), names)
            if has_plain_types(kernel.written, extents):
                self._families[family] = (kernel, extents)
        self._kernels[key] = kernel
        return kernel

    def _decide(self, site: OpSite, kernel: _Kernel, circumstances: _Circumstances) -> Decision:
        literals, used = circumstances
        known = {decode(kernel.names[slot]): decode(text) for slot, text in zip(kernel.scalar_slots, literals) if text}
        written, options = kernel.written.with_constants(known), self._options
        meaning = self._meaning(site, written)
        outcome: Rewrite | Reason | None = None
        if kernel.origin and not meaning.doubt:
            origin, resizer = kernel.origin
            if (model := origin.decisions.get(circumstances)) and model.rewrite:
                with suppress(Refusal):
                    outcome = resizer.rewrite(model.rewrite, options.target)
        outcome = outcome or decide(written, meaning, used, options)
        return Decision(written, meaning, used, options, outcome, kernel.names)

    def _meaning(self, site: OpSite, written: WrittenOp) -> Meaning:
        # A file that is being retargeted was not written for the target.
        release = RELEASES[-1] if self._options.retarget else self._options.target
        try:
            return meaning_of(written, release)
        except Refusal:
            # A kernel speaks in the names of its first op; the message must use this op's.
            return located_meaning(site, self._reader.read(site), release)


def located_meaning(site: OpSite, written: WrittenOp, release: int) -> Meaning:
    try:
        return meaning_of(written, release)
    except Refusal as refusal:
        raise Malformed(site.name_start, f"invalid {written.call.name}: {refusal.reason.message}") from None
