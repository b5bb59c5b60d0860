"""One pass over one source."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property, partial

from ..catalog.ops import OPS
from ..catalog.releases import OTHER_OPS, describe
from ..ir.reason import Reason
from ..options.choices import Options
from ..passes.pipeline import main_call
from ..report import Diagnostic, OpReport, Report
from ..steps import LinalgStep
from ..syntax.parser import require_transparent
from ..syntax.reader import require_readable_size
from ..syntax.scanner import OpSite, Scanner
from ..syntax.skipping import BLANK, outside_strings, skip_group
from ..syntax.source import Malformed, Source, decode
from ..syntax.uses import VALUE_USE, plain_use
from .decision import Decision
from .memo import Memo
from .op_text import Template, renamed, without_trivia
from .splice import Edit, Splicer
from .stale_checks import StaleChecks

_FRESH_PREFIX = b"ls"
_LOCATION = re.compile(rb"%b(loc)%b\(" % (BLANK, BLANK))
_NAME_CHARACTER = re.compile(rb"[\w$.-]")


class Run:
    """`write` takes the output; with None, only `changed` tells. `edits` collects the edits, for a diff."""

    def __init__(
        self,
        source: Source,
        options: Options,
        write: Callable[[bytes], object] | None,
        *,
        with_report: bool = False,
        edits: list[Edit] | None = None,
    ) -> None:
        self._source = source
        self._options = options
        self._splicer = Splicer(source, write, edits)
        self._entries: list[OpReport] | None = [] if with_report else None
        self._warnings: list[tuple[int, str]] = []
        self._stale = StaleChecks(source) if options.retarget and not options.strip_comments else None
        forms = options.sources | ({"named", "category"} if options.retarget else set())
        self._readable = {name.encode() for name, op in OPS.items() if op.form in forms}
        releases = {name: op.releases for name, op in OPS.items()} | OTHER_OPS
        self._lacking = {name.encode(): each for name, each in releases.items() if options.target not in each}
        on_comment = self._stale.note_comment if self._stale else None
        if options.strip_comments:
            on_comment = partial(self._splicer.strip_comment, options.split_marker)
        self._scanner = Scanner(source, self._readable | self._lacking.keys(), on_comment)
        self._memo = Memo(self._scanner, options)
        self._fresh_count = 0
        self.read_count = 0
        self.rewritten_count = 0

    @property
    def changed(self) -> bool:
        return self._splicer.changed

    def finish(self) -> Report:
        source = self._source
        try:
            if self._options.strict:
                require_transparent(source)
            for site in self._scanner:
                if site.name in self._readable:
                    self._visit(site)
                else:
                    self._warn_of_lack(site)
        except Malformed as problem:
            raise source.error(problem) from None
        self._splicer.finish()
        warnings = sorted([*self._warnings, *(self._stale.warnings() if self._stale else ())])
        located = tuple(Diagnostic(source.path, *source.locate(offset), message) for offset, message in warnings)
        return Report(source.path, self._options.target, tuple(self._entries or ()), located)

    def _warn_of_lack(self, site: OpSite) -> None:
        self._scanner.enter(site)
        # Without --retarget, once per name is enough to say that the output will not load.
        releases = (self._lacking.get if self._options.retarget else self._lacking.pop)(site.name, None)
        if releases:
            remedy = "--retarget converts it" if site.name.decode() in OPS else "it cannot be converted"
            lack = f"LLVM {self._options.target} lacks linalg.{site.name.decode()} (it is in {describe(releases)})"
            self._warnings.append((site.name_start, f"{lack}; {remedy}"))

    def _visit(self, site: OpSite) -> None:
        self.read_count += 1
        try:
            require_readable_size(site)
            text, comments = without_trivia(self._source, site.start, site.end)
            decision, names = self._memo.lookup(site, text)
        except Malformed as problem:
            if not self._options.keep_going:
                raise
            self._warnings.append((problem.offset, f"{problem.message}; the op stays"))
            self._record(site, None, [], Reason("malformed", problem.message))
            self._scanner.enter(site)
            return
        for warning in decision.warnings:
            self._warnings.append((site.name_start, renamed(warning, decision.names, names)))
        veto = None
        if decision.template:
            veto = self._replace(site, decision, decision.template, names, comments)
        if veto or not decision.template:
            if len(decision.written.call.outputs) > 1 and not decision.meaning.doubt:
                site.scope.pinned.update(names[: len(decision.written.results)])
            if comments or decision.meaning.op.payload.unreadable:
                self._scanner.enter(site)
        if self._entries is not None:
            self._record(site, decision, names, veto)

    def _replace(
        self, site: OpSite, decision: Decision, template: Template, names: list[bytes], comments: list[bytes]
    ) -> Reason | None:
        """Splices the new text in, unless what surrounds the op forbids it."""
        if template.has_several_ops and site.scope.holds_one_op:
            return Reason("one-to-one", "it needs added ops, and the vector.mask around it holds only one")
        for slot in decision.dropped_slots:
            if site.scope.pins(names[slot]):
                last_use = f"dropping its use of {decode(decision.names[slot])} would leave work for a second run"
                return Reason("several-results", last_use)
        fresh = self._fresh_name() if template.needs_fresh_names else b""
        if decision.renames and not self._mend_uses(site, decision, names, fresh):
            return Reason("several-results", "its results would be renamed, and not every use of them is certain")
        next_line = (site.newline or self._newline) + site.indent
        next_op = self._location(site) + next_line if template.has_several_ops else b""
        text = template.fill(names, fresh, next_op, next_line)
        if within := self._splicer.advance(site.start, site.end):
            text = self._with_mended_uses(text, within)
        if comments and not self._options.strip_comments:
            text = next_line.join([*comments, text])
        self._splicer.replace(site.start, site.end, self._kept_apart(text, site.end))
        self.rewritten_count += 1
        if self._stale and decision.rewrite:
            self._stale.note_replacement(decision.written.call.name, main_call(decision.rewrite).name)
            for found in re.finditer(rb"//[^\r\n]*", self._source.data[site.start : site.end]):
                self._stale.note_comment(site.start + found.start(), site.start + found.end())
        return None

    def _mend_uses(self, site: OpSite, decision: Decision, names: list[bytes], fresh: bytes) -> bool:
        edits = []
        for old, new in decision.renames:
            places = site.scope.uses.renamable(old.fill(names), site.start, site.end)
            if places is None:
                return False
            name = new.fill(names, fresh)
            edits += [Edit(place.start, place.end, self._kept_apart(name, place.end)) for place in places]
        for edit in edits:
            self._splicer.schedule(edit)
        return True

    def _with_mended_uses(self, text: bytes, edits: list[Edit]) -> bytes:
        new_names = {plain_use(self._source.data[edit.start : edit.end]): edit.text for edit in edits if edit.text}
        uses = list(outside_strings(Source(text, self._source.path), 0, len(text), VALUE_USE))
        for use in reversed(uses):
            text = text[: use.start()] + new_names.get(plain_use(use[0]), use[0]) + text[use.end() :]
        return text

    def _kept_apart(self, text: bytes, end: int) -> bytes:
        """Keeps the text's last word from running into what follows, as `%r` for `%r#1` in `%r#1into` would."""
        return text + b" " if _NAME_CHARACTER.match(self._source.data, end) else text

    def _location(self, site: OpSite) -> bytes:
        found = _LOCATION.match(self._source.data, site.end)
        return b" " + self._source.data[found.start(1) : skip_group(self._source, found.end() - 1)] if found else b""

    @cached_property
    def _newline(self) -> bytes:
        first = self._source.find(b"\n", 0, self._source.size)
        return b"\r\n" if first > 0 and self._source.data[first - 1] == ord("\r") else b"\n"

    @cached_property
    def _taken_numbers(self) -> set[bytes]:
        source, taken = self._source, set()
        needle = b"%" + _FRESH_PREFIX
        offset = 0
        while offset := source.find(needle, offset, source.size) + 1:
            taken.add(source.data[offset : offset + 24].partition(b"_")[0])
        return taken

    def _fresh_name(self) -> bytes:
        """A prefix such as `ls7` that starts no name in the file."""
        while True:
            self._fresh_count += 1
            if (name := b"%b%d" % (_FRESH_PREFIX, self._fresh_count)) not in self._taken_numbers:
                return name

    def _record(self, site: OpSite, decision: Decision | None, names: list[bytes], veto: Reason | None) -> None:
        if self._entries is None:
            return
        place = (*self._source.locate(site.name_start), site.scope.function, f"linalg.{site.name.decode()}")
        if decision is None:
            self._entries.append(OpReport(*place, None, (), veto, (), None))
            return

        def own(text: str) -> str:
            return renamed(text, decision.names, names)

        analysis = {key: own(value) if isinstance(value, str) else value for key, value in decision.analysis.items()}
        if decision.rewrite and not veto:
            emitted = tuple(step.call.name for step in decision.rewrite.steps if isinstance(step, LinalgStep))
            self._entries.append(OpReport(*place, emitted[-1], emitted, None, decision.notes, analysis))
        else:
            code, message = veto or decision.reason
            self._entries.append(OpReport(*place, None, (), Reason(code, own(message)), (), analysis))
