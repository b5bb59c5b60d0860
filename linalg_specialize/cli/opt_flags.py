"""mlir-opt's flags, so that most RUN lines port by changing the program's name."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator

import click

from ..catalog.entry import Form
from ..catalog.releases import NAMED_ELEMENTWISE_OPS
from ..options.choices import FORMS, Settings
from ..records import NamedTuple


class Pass(NamedTuple):
    """One of mlir-opt's passes, or one direction of its morph pass."""

    sources: tuple[Form, ...]  # the forms that it reads
    form: Form  # the one that it writes
    may_add_ops: bool = False

    def settings(self, target: int) -> Settings:
        """The options with which we write the forms that the target's own pass does."""
        # When the named elementwise ops went, the passes to named ops began to write category ops too.
        writes_both = self.form == "named" and target not in NAMED_ELEMENTWISE_OPS
        return {
            "sources": self._forms_read(writes_both=writes_both),
            "emit": "best" if writes_both else self.form,
            "one_to_one": not self.may_add_ops,
            "raise_": False,
            "strip_comments": True,
        }

    def _forms_read(self, *, writes_both: bool) -> tuple[Form, ...]:
        """The forms that it rewrites. As in mlir-opt, some directions read more than their names say."""
        if self.form == "generic":
            return ("named", "category")
        if writes_both and self == _DIRECTIONS["category-to-named"]:
            return ("category", "generic")
        return self.sources

    def unwritten_ops(self, target: int) -> tuple[str, ...]:
        """The ops that the target's own pass never writes, though they are of its form."""
        # While there were named elementwise ops, they were the only named ops to become category ops.
        leaves_matmuls = self == _DIRECTIONS["named-to-category"] and target in NAMED_ELEMENTWISE_OPS
        return ("contract",) if leaves_matmuls else ()


_IDLE_PASS = Pass((), "named")
_PASSES = {
    "linalg-specialize-generic-ops": Pass(("generic",), "named", may_add_ops=True),
    "linalg-generalize-named-ops": Pass(("named", "category"), "generic"),
    "linalg-categorize-ops": Pass(("generic", "named"), "category"),
}
_MORPH = "linalg-morph-ops"
_DIRECTIONS = {f"{old}-to-{new}": Pass((old,), new) for old in FORMS for new in FORMS if old != new}
_TRUE, _FALSE = ("", "true", "True", "TRUE", "1"), ("false", "False", "FALSE", "0")
_WITHOUT_EFFECT = (
    "allow-unregistered-dialect",
    "mlir-disable-threading",
    "mlir-print-debuginfo",
    "mlir-print-local-scope",
    "mlir-print-op-on-diagnostic",
    "mlir-print-stacktrace-on-diagnostic",
    "no-implicit-module",
    "verify-diagnostics",
    "verify-each",
    "verify-roundtrip",
)
# We rewrite the whole file, so a pipeline may nest only in the ops that hold all of it.
_ANCHORS = ("any", "builtin.module", "func.func")


def respelled(arguments: Iterable[str], parameters: Iterable[click.Parameter]) -> Iterator[str]:
    """The command line, with mlir-opt's flags in a spelling that click reads.

    Each pass flag becomes a `--pass-pipeline`, as click keeps the order only among the values of one option.
    """
    options = [each for each in parameters if isinstance(each, click.Option) and not each.hidden]
    value_takers = {name for option in options if not option.is_flag for name in option.opts}
    short_switches = "".join(name[1] for option in options if option.is_flag for name in option.opts if len(name) == 2)
    pending = deque(arguments)
    while pending:
        word = pending.popleft()
        flag, has_value, value = word.partition("=")
        name = flag.removeprefix("-").removeprefix("-")
        last_option = "-" + flag[1:].lstrip(short_switches)  # `-o`, in `-qo`
        if word == "--":
            yield from (word, *pending)
            return
        if not word.startswith("-"):
            yield word
        elif word.endswith(".mlir") and os.path.isfile(word):
            yield os.path.join(os.curdir, word)  # pre-commit puts no `--` between a hook's options and its files
        elif last_option in value_takers:
            # Its value is passed on untouched, and as a word of its own: click takes `-o=x` to name the file `=x`.
            yield flag
            if has_value or pending:
                yield value if has_value else pending.popleft()
        elif name == "pass-pipeline":
            yield f"--pass-pipeline={value if has_value or not pending else pending.popleft()}"
        elif name == _MORPH:
            takes_next = not has_value and pending and _starts_with_a_direction(pending[0])
            yield _as_pipeline(name, pending.popleft() if takes_next else value)
        elif name in _PASSES:
            yield _as_pipeline(name, value)
        elif name == "split-input-file":
            if value:  # files are always split, so only a marker matters
                yield f"--split-input-file={value}"
        elif name in _WITHOUT_EFFECT:
            continue
        elif not flag.startswith("--") and (len(name) > 2 or name.startswith("o")):
            # Click would take `-one-shot-bufferize` for `-o ne-shot-bufferize`.
            raise click.UsageError(f"No such option '{flag}'.")
        else:
            yield word


def _starts_with_a_direction(word: str) -> bool:
    """Whether the word after a bare --linalg-morph-ops is its value. It may be a file, or another flag."""
    return re.split(r"[\s,=]", _unbraced(word).strip())[0] in _DIRECTIONS


def _as_pipeline(name: str, options: str) -> str:
    return "--pass-pipeline=" + name + "{" + _unbraced(options) + "}"


def _unbraced(text: str) -> str:
    return text[1:-1] if text.startswith("{") and text.endswith("}") else text


def read_pipelines(pipelines: Iterable[str]) -> list[Pass]:
    """The passes in order. A pipeline that asks for nothing still strips the comments."""
    return [each for pipeline in pipelines for each in _read_pipeline(pipeline) or [_IDLE_PASS]]


def _read_pipeline(pipeline: str) -> list[Pass]:
    """Reads text such as `builtin.module(func.func(linalg-morph-ops{generic-to-named}), linalg-categorize-ops)`."""
    tokens = r"""(?x)
          (?P<anchor> [\w.]+ ) \s* \(                                  # func.func(
        | (?P<name> [\w-]+ ) \s*                                       # linalg-morph-ops
          (?: \{ (?P<options> (?: [^{}] | \{[^{}]*\} )* ) \} )?        # and perhaps {generic-to-named={true}}
        | (?P<mark> \S )                                               # a comma, a closing bracket or a mistake
    """
    passes, depth = [], 0
    for token in re.finditer(tokens, pipeline):
        if token["name"]:
            passes += _read_pass(token["name"], token["options"] or "")
        elif token["anchor"] in _ANCHORS:
            depth += 1
        elif token["anchor"]:
            raise click.UsageError(f"--pass-pipeline nests only in {', '.join(_ANCHORS)}, not in '{token['anchor']}'")
        elif token["mark"] == ")" and depth:
            depth -= 1
        elif token["mark"] != ",":
            raise click.UsageError(f"unexpected '{token['mark']}' in the pipeline '{pipeline}'")
    if depth or not pipeline.strip():
        raise click.UsageError(f"the pipeline '{pipeline}' is incomplete")
    return passes


def _read_pass(name: str, options: str) -> list[Pass]:
    if name == _MORPH:
        return _read_directions(options)
    if name not in _PASSES:
        raise click.UsageError(f"cannot run the pass '{name}'; only {', '.join([*_PASSES, _MORPH])}")
    if options.strip() in _FALSE:
        return []
    if options.strip() not in _TRUE:
        raise click.UsageError(f"--{name} takes no option '{options}'")
    return [_PASSES[name]]


def _read_directions(options: str) -> list[Pass]:
    """Reads the morph pass's options, such as `generic-to-named named-to-category=false`."""
    is_on = {}
    for option in options.replace(",", " ").split():
        name, _, value = option.partition("=")
        if name not in _DIRECTIONS:
            raise click.UsageError(f"--{_MORPH} takes {', '.join(_DIRECTIONS)}, not '{name}'")
        if _unbraced(value) not in (*_TRUE, *_FALSE):
            raise click.UsageError(f"{name} is true or false, not '{value}'")
        is_on[name] = _unbraced(value) in _TRUE
    directions = [_DIRECTIONS[name] for name in is_on if is_on[name]]
    # mlir-opt applies the directions until nothing changes, so one that reads what another writes comes after it.
    written = {direction.form for direction in directions}
    return sorted(directions, key=lambda direction: direction.sources[0] in written)
