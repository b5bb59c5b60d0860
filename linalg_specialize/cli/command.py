"""The command as click sees it: help, completion, usage errors, and every spelling of the options."""

from __future__ import annotations

from typing import Any

import click

from .._version import __version__
from ..catalog.releases import DEFAULT_RELEASE
from ..errors import SpecializeError
from .flags import FLAGS, TARGET_VARIABLE, BadUsage, Flag, is_release_number
from .main import execute
from .opt_flags import without_opt_flags

_DIRECTIONS = "linalg_specialize.directions"
_EXAMPLES = """\b
Examples:
  linalg-specialize model.mlir -o named.mlir
  linalg-specialize model.mlir --emit best --target 24 --explain -o out.mlir
  linalg-specialize model.mlir --only 'matmul,conv_2d_*' --diff
  linalg-specialize --retarget --target 24 -i tests/
  linalg-specialize --strip-comments test.mlir | FileCheck test.mlir

\b
mlir-opt's spellings work too, with one dash or two:
  --linalg-specialize-generic-ops  --linalg-generalize-named-ops
  --linalg-categorize-ops          --linalg-morph-ops=DIRECTION
  --split-input-file               --allow-unregistered-dialect

Exit status: 0 done, 1 bad input or --check found changes, 2 bad usage.
"""


def _release(context: click.Context, _: click.Parameter, value: str) -> int:
    if is_release_number(value):
        return int(value)
    if context.resilient_parsing:  # completing a command line must run no program
        return DEFAULT_RELEASE
    from .probe import probe_release

    try:
        return probe_release(value)
    except SpecializeError as error:
        raise click.BadParameter(error.message) from None


def _option(flag: Flag) -> click.Option:
    settings: dict[str, Any]
    if not flag.takes:
        settings = {"is_flag": True}
    elif isinstance(flag.takes, tuple):
        settings = {"type": click.Choice(flag.takes)}
    else:
        settings = {"metavar": flag.takes, "type": click.Path(readable=False) if flag.takes == "FILE" else str}
    if flag.key == "target":
        settings.update(default=str(DEFAULT_RELEASE), envvar=TARGET_VARIABLE, show_default=True, show_envvar=True)
        settings.update(callback=_release)
    return click.Option(flag.names.split(), help=flag.help, multiple=flag.repeats, **settings)


class _CommandWithOptFlags(click.Command):
    """Takes mlir-opt's flags out before click parses the rest: click would lose the order of repeated ones."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:
            try:
                args, ctx.meta[_DIRECTIONS] = without_opt_flags(args)
            except BadUsage as error:
                raise click.UsageError(str(error), ctx) from None
        return super().parse_args(ctx, args)


@click.command(
    cls=_CommandWithOptFlags,
    params=list(map(_option, FLAGS)),
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=_EXAMPLES,
)
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False, allow_dash=True))
@click.version_option(__version__, "--version", message="%(prog)s %(version)s")
@click.pass_context
def command(context: click.Context, /, **given: Any) -> None:
    """Rewrite MLIR linalg.generic ops into named or category ops, exactly, and keep every other byte.

    With no PATH, or with -, read standard input. The result goes to standard output.
    """
    try:
        context.exit(execute(given, context.meta[_DIRECTIONS]))
    except BadUsage as error:
        raise click.UsageError(str(error)) from None
