"""What becomes of an op, in the names of the first op that looked like it."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from ..graph.meaning import Meaning, misfit
from ..ir.payload import split_use, walk
from ..ir.reason import Reason
from ..options.choices import Options
from ..passes.pipeline import Rewrite, main_call
from ..steps import LinalgStep, ScalarStep
from ..syntax.printer import Printer
from ..syntax.reader import WrittenOp
from ..syntax.source import encode
from .op_text import Template


class Decision:
    def __init__(
        self,
        written: WrittenOp,
        meaning: Meaning,
        used: tuple[int, ...],
        options: Options,
        outcome: Rewrite | Reason | None,
        names: list[bytes],
    ) -> None:
        self.written = written
        self.meaning = meaning
        self.names = names
        self.rewrite = outcome if isinstance(outcome, Rewrite) else None
        self._reason = outcome if isinstance(outcome, Reason) else None
        self._used = used
        self._options = options
        self.template: Template | None = None
        self.renames: list[tuple[Template, Template]] = []  # each `%name#n` that changes, and its new name
        self.dropped_slots: list[int] = []  # of the operands that are no longer used
        if self.rewrite:
            self._print(self.rewrite)
        self.warnings = list(self._warnings()) if written.call.op.form != "generic" else []

    def _print(self, rewrite: Rewrite) -> None:
        written, last = self.written, rewrite.steps[-1]
        new_names: dict[str, str] = {}
        header = None
        results = last.results if isinstance(last, LinalgStep) else (last.result,)
        if results == tuple(rewrite.results.values()) and len(results) in (0, len(written.call.outputs)):
            header = ", ".join(name if count == 1 else f"{name}:{count}" for name, count in written.results)
        else:
            self._name_results(rewrite, new_names)
        reserved = main_call(rewrite).op.reserved_attributes
        attributes = [text for name, text in written.carried if name not in reserved]
        spellings = dict(written.spellings)
        for position, value in rewrite.results.items():
            spellings[value.name] = spellings.get(written.call.outputs[position].name, "")
        printer = Printer(self._options.target, written.is_quoted, spellings)
        self.template = Template(printer.print(rewrite.steps, new_names, header, attributes), self.names)
        still_used = {value.name for step in rewrite.steps for value in step.operands}
        self.dropped_slots = [
            self.names.index(encode(split_use(value.name)[0]))
            for value in written.call.inputs + written.call.outputs
            if value.name not in still_used
        ]

    def _name_results(self, rewrite: Rewrite, new_names: dict[str, str]) -> None:
        """The first result that remains of a `%name:n` keeps the name, and the uses of the rest are mended."""
        old = [(name, index) for name, count in self.written.results for index in range(count)]
        for position, value in rewrite.results.items() if old else ():
            name, index = old[position]
            if name not in new_names.values():
                new_names[value.name] = name
            if index:
                texts = f"{name}#{index}", new_names.get(value.name, value.name)
                self.renames.append((Template(texts[0], self.names), Template(texts[1], self.names)))

    def _warnings(self) -> list[str]:
        written, target = self.written, self._options.target
        call = written.call
        warnings = [f"MLIR ignores the attribute '{name}' on {call.name}" for name in written.ignored]
        if call.unsigned and target in call.op.releases and target not in call.op.unsigned_cast:
            reading = "as unsigned" if self.meaning.release in call.op.unsigned_cast else "as signed"
            warnings.append(f"LLVM {target} ignores the attribute 'cast' on {call.name}; it was read {reading}")
        if not self.rewrite and (problem := misfit(written, self.meaning, target)):
            warnings.append(f"this {call.name} does not fit LLVM {target} ({problem}) and stays: {self.reason.message}")
        elif self.meaning.doubt and self.meaning.doubt.code == "contradiction":
            warnings.append(f"{self.meaning.doubt.message}, so it stays")
        return warnings

    @cached_property
    def reason(self) -> Reason:
        from ..reasons.diagnose import diagnose  # most runs never ask

        return self._reason or diagnose(self.written, self.meaning, self._used, self._options)

    @cached_property
    def analysis(self) -> dict[str, Any]:
        from ..analysis.overview import overview  # most runs never ask

        return overview(self.meaning.op)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        if not self.rewrite:
            return ()
        written, steps = self.written, self.rewrite.steps
        main = main_call(self.rewrite)
        survivors = [step.expr for step in steps if isinstance(step, ScalarStep)] + walk(
            main.body.yields if main.body else ()
        )
        flags = [node.flags for node in walk(self.meaning.op.yields) if node.flags]
        for node in survivors:
            if node.flags in flags:
                flags.remove(node.flags)
        attributes = [*written.dropped, *written.ignored]
        attributes += [name for name, _ in written.carried if name in main.op.reserved_attributes]
        notes = [f"dropped the flags {each}" for each in dict.fromkeys(flags)]
        notes += [f"dropped the attribute '{name}'" for name in attributes]
        if unused := len(written.call.outputs) - len(self.rewrite.results) if self.rewrite.results else 0:
            notes.append(f"dropped {unused} unused result(s)")
        if any(isinstance(step, LinalgStep) and step.reorders_reductions for step in steps):
            notes.append("reordered the reduction loops, which can change how a float sum rounds")
        return tuple(notes)
