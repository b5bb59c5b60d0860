"""The options, as click reads them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, get_args

import click
from click.core import ParameterSource

from .._version import __version__
from ..catalog.releases import DEFAULT_RELEASE, RELEASES
from ..errors import SpecializeError, printable
from ..options.choices import Emit
from .main import COMMAND_LINE, Target, execute
from .opt_flags import respelled

_TARGET_VARIABLE = "LINALG_SPECIALIZE_TARGET"
_FILE = click.Path(readable=False, allow_dash=True)
_EXAMPLES = """\b
Examples:
  linalg-specialize model.mlir -o named.mlir
  linalg-specialize model.mlir --emit best --target 24 --explain -o out.mlir
  linalg-specialize model.mlir --only 'matmul,conv_2d_*' --skip '*:f64' --diff
  linalg-specialize model.mlir --emit best --raise --verify -o out.mlir
  linalg-specialize before.mlir --compare after.mlir
  linalg-specialize model.mlir --link kernels.mlir --inventory -o linked.mlir
  linalg-specialize --retarget --update-checks --target 24 -i tests/
  linalg-specialize --strip-comments test.mlir | FileCheck test.mlir

\b
mlir-opt's spellings work too, with one dash or two:
  --linalg-specialize-generic-ops  --linalg-generalize-named-ops
  --linalg-categorize-ops          --linalg-morph-ops=DIRECTION
  --pass-pipeline=PIPELINE         --split-input-file[=MARKER]

Exit status: 0 done, 1 bad input, not proved, or --check found changes, 2 bad usage.
"""


def _read_target(context: click.Context, _: click.Parameter, value: str | None) -> Target | None:
    """A number is a release, and anything else a program to probe."""
    if value is None or context.resilient_parsing:  # completing a command line must run no program
        return None
    is_from_environment = context.get_parameter_source("target") == ParameterSource.ENVIRONMENT
    origin = f"${_TARGET_VARIABLE}" if is_from_environment else COMMAND_LINE
    if value.isdecimal() and len(value) < 10:  # `int` refuses very long numbers
        return Target(int(value), origin)
    from .probe import is_iree, probe_release

    try:
        origin = f"probing {value}, named by {origin}"
        return Target(probe_release(value), origin, profile="iree" if is_iree(value) else None)
    except SpecializeError as error:
        hint = f"${_TARGET_VARIABLE}" if is_from_environment else "'--target'"
        raise click.BadParameter(error.message, param_hint=hint) from None


@contextmanager
def _printable_usage_errors(context: click.Context) -> Iterator[None]:
    """Keeps a terminal's escapes out of usage errors, which quote the command line."""
    try:
        yield
    except click.UsageError as error:
        raise click.UsageError(printable(error.format_message()), context) from None


class _Command(click.Command):
    """A command that takes mlir-opt's spellings too."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _printable_usage_errors(ctx):
            if not ctx.resilient_parsing:
                args = list(respelled(args, self.params))
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _printable_usage_errors(ctx):
            return super().invoke(ctx)


@click.command(cls=_Command, context_settings={"help_option_names": ["-h", "--help"]}, epilog=_EXAMPLES)
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=_FILE)
@click.option("-o", "--output", metavar="FILE", type=_FILE, help="Write here; it may be the input.")
@click.option("-i", "--in-place", is_flag=True, help="Rewrite files, and the .mlir files in folders.")
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if anything would change.")
@click.option("--diff", is_flag=True, help="Write nothing; show a unified diff.")
@click.option("--emit", type=click.Choice(get_args(Emit)), help="The form to write.  [default: named]")
@click.option("--emit-category-ops", is_flag=True, help="The same as --emit category.")
@click.option("--from", "sources", metavar="FORMS", help="Rewrite these: generic, named, category or all.")
@click.option(
    "--target",
    metavar="N|PATH",
    envvar=_TARGET_VARIABLE,
    show_envvar=True,
    callback=_read_target,
    help=f"LLVM {RELEASES[0]} to {RELEASES[-1]}, or a program to probe.  [default: {DEFAULT_RELEASE}]",
)
@click.option(
    "--profile",
    "profiles",
    metavar="NAME|FILE",
    type=_FILE,
    multiple=True,
    help="Add defaults from iree or a TOML file; none drops a probed program's.",
)
@click.option("--retarget/--no-retarget", help="Rewrite the ops that the target lacks or spells differently.")
@click.option("--update-checks/--no-update-checks", help="Respell converted ops in FileCheck lines and scripts too.")
@click.option("--only", metavar="GLOBS", multiple=True, help="Emit only these ops: NAME, NAME<VARIANT> or NAME:TYPE.")
@click.option("--skip", metavar="GLOBS", multiple=True, help="Never emit these ops; none clears a profile's list.")
@click.option("--one-to-one/--no-one-to-one", help="Never add an op.")
@click.option("--split-payloads/--no-split-payloads", help="Turn a payload of several ops into a chain.")
@click.option("--raise/--no-raise", "raise_", help="Also rewrite across ops: softmax, and producers into consumers.")
@click.option("--fastmath", metavar="FLAGS", multiple=True, help="Let float ops count as nnan, nsz, arcp or reassoc.")
@click.option("--outline", metavar="NAMES", multiple=True, help="Move these composites into functions: globs, or all.")
@click.option(
    "--formulas", metavar="FILE", type=_FILE, multiple=True, help="Add the composites that this file defines."
)
@click.option("--link", metavar="FILE", type=_FILE, multiple=True, help="Call this library's kernels where they fit.")
@click.option("--inventory/--no-inventory", help="Show the kernels that the output needs, heaviest first.")
@click.option("--verify/--no-verify", help="Read the output again, and prove it before writing it.")
@click.option("--compare", metavar="FILE", type=_FILE, help="Write nothing; prove that FILE computes what PATH does.")
@click.option("--keep-flags/--no-keep-flags", help="Leave ops with fast-math or overflow flags.")
@click.option("--explain", is_flag=True, help="Say what each op became, or why it stayed.")
@click.option("--report", metavar="FILE", type=_FILE, help="The same as JSON; - replaces the IR.")
@click.option("--strip-comments/--no-strip-comments", help="Drop comments, as FileCheck needs.")
@click.option("--strict/--no-strict", help="Parse all of a generic-form file.")
@click.option("--keep-going/--no-keep-going", help="Warn of a malformed linalg op, and leave it.")
@click.option("--warnings-as-errors/--no-warnings-as-errors", help="Fail on a warning.")
@click.option("--list-ops", is_flag=True, help="Show the target's ops and the composites, and exit.")
@click.option("-q", "--quiet", is_flag=True, help="No summary line and no progress bar.")
@click.option("--pass-pipeline", "pipelines", multiple=True, hidden=True)
@click.option("--split-input-file", "split_marker", hidden=True)
@click.version_option(__version__, "--version", message="%(prog)s %(version)s")
@click.pass_context
def command(context: click.Context, /, **values: Any) -> None:
    """Rewrite MLIR linalg.generic ops into named or category ops, exactly, and keep every other byte.

    With no PATH, or with -, read standard input. The result goes to standard output.
    """
    # What the user did not give is left out, so that a profile can set it.
    given = {name for name in values if context.get_parameter_source(name) != ParameterSource.DEFAULT}
    context.exit(execute({name: values[name] for name in given}))
