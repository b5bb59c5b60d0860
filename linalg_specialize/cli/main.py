"""The options, and what they ask for."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Sequence
from typing import Any, get_args

import click

from .._version import __version__
from ..catalog.releases import DEFAULT_RELEASE, RELEASES
from ..errors import SpecializeError
from ..passes.options import Emit, Options, allowed_ops, source_forms
from .files import STANDARD_STREAM, mlir_files, say, writing
from .jobs import Job
from .opt_flags import CommandWithOptFlags, Direction, requested_directions
from .session import Session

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
    if value.isdecimal():
        return int(value)
    if context.resilient_parsing:  # completing a command line must run no program
        return DEFAULT_RELEASE
    from .probe import probe_release

    try:
        return probe_release(value)
    except SpecializeError as error:
        raise click.BadParameter(error.message) from None


@click.command(cls=CommandWithOptFlags, context_settings={"help_option_names": ["-h", "--help"]}, epilog=_EXAMPLES)
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False, allow_dash=True))
@click.option(
    "-o", "--output", metavar="FILE", type=click.Path(readable=False), help="Write here; it may be the input."
)
@click.option("-i", "--in-place", is_flag=True, help="Rewrite files, and the .mlir files in folders.")
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if anything would change.")
@click.option("--diff", is_flag=True, help="Write nothing; show a unified diff.")
@click.option("--emit", type=click.Choice(get_args(Emit)), help="The form to write.  [default: named]")
@click.option("--emit-category-ops", is_flag=True, help="The same as --emit category.")
@click.option("--from", "sources", metavar="FORMS", help="Rewrite these: generic, named, category or all.")
@click.option(
    "--target",
    metavar="N|PATH",
    default=str(DEFAULT_RELEASE),
    envvar="LINALG_SPECIALIZE_TARGET",
    callback=_release,
    show_default=True,
    show_envvar=True,
    help=f"LLVM {RELEASES[0]} to {RELEASES[-1]}, or an mlir-opt to probe.",
)
@click.option("--retarget", is_flag=True, help="Rewrite the ops that the target lacks or spells differently.")
@click.option("--only", metavar="GLOBS", multiple=True, help="Emit only these ops.")
@click.option("--skip", metavar="GLOBS", multiple=True, help="Never emit these ops.")
@click.option("--one-to-one", is_flag=True, help="Never add an op.")
@click.option("--split-payloads", is_flag=True, help="Turn a payload of several ops into a chain.")
@click.option("--keep-flags", is_flag=True, help="Leave ops with fast-math or overflow flags.")
@click.option("--explain", is_flag=True, help="Say what each op became, or why it stayed.")
@click.option("--report", metavar="FILE", type=click.Path(readable=False), help="The same as JSON; - replaces the IR.")
@click.option("--strip-comments", is_flag=True, help="Drop comments, as FileCheck needs.")
@click.option("--strict", is_flag=True, help="Parse all of a generic-form file.")
@click.option("--keep-going", is_flag=True, help="Warn of a malformed linalg op, and leave it.")
@click.option("--list-ops", is_flag=True, help="Show the target's ops, and exit.")
@click.option("-q", "--quiet", is_flag=True, help="No summary line and no progress bar.")
@click.version_option(__version__, "--version", message="%(prog)s %(version)s")
@click.pass_context
def main(context: click.Context, /, **given: Any) -> None:
    """Rewrite MLIR linalg.generic ops into named or category ops, exactly, and keep every other byte.

    With no PATH, or with -, read standard input. The result goes to standard output.
    """
    try:
        stages = _stages(given, requested_directions(context))
    except SpecializeError as error:
        raise click.UsageError(error.message) from None
    # Unwinding, unlike dying, removes a half-written temporary file.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        if given["list_ops"]:
            from .display import op_list

            with writing(STANDARD_STREAM) as output:
                output.write(op_list(given["target"]).encode())
            return
        paths, job = _work(given, stages)
        session = Session(
            job, check=given["check"], explain=given["explain"], report=given["report"], quiet=given["quiet"]
        )
        context.exit(session.run(paths))
    except SpecializeError as error:
        say(error)
        context.exit(1)
    except KeyboardInterrupt:
        context.exit(128 + signal.SIGINT)


def _stages(given: dict[str, Any], directions: list[Direction]) -> tuple[Options, ...]:
    emit = given["emit"]
    if given["emit_category_ops"]:
        if emit not in (None, "category"):
            raise click.UsageError(f"--emit-category-ops contradicts --emit {emit}")
        emit = "category"
    if len(directions) > 1 and (emit or given["sources"]):
        raise click.UsageError("--emit and --from cannot be combined with several pass flags")
    flags = ("target", "retarget", "one_to_one", "split_payloads", "keep_flags", "strict", "keep_going")
    common = Options(
        allowed=allowed_ops(given["only"], given["skip"]),
        strip_comments=given["strip_comments"] or bool(directions),
        **{flag: given[flag] for flag in flags},
    )
    requested: Sequence[tuple[str | None, Emit]] = directions or [(None, "named")]
    return tuple(
        common._replace(
            emit=emit or form, sources=source_forms(given["sources"] or forms, emit or form, common.retarget)
        ).validated()
        for forms, form in requested
    )


def _work(given: dict[str, Any], stages: tuple[Options, ...]) -> tuple[list[str], Job]:
    paths, output, report = list(given["paths"]) or [STANDARD_STREAM], given["output"], given["report"]
    in_place, only_looks = given["in_place"], given["check"] or given["diff"]
    with_report = given["explain"] or report is not None
    is_batch, files = in_place or only_looks, mlir_files(paths)
    conflicts = {
        "-o cannot be combined with -i, --check or --diff": output is not None and is_batch,
        "-i cannot be combined with --check or --diff": in_place and only_looks,
        "-i needs files or folders, not standard input": in_place and STANDARD_STREAM in paths,
        "several files or a folder need -i, --check or --diff": not is_batch and files != paths[:1],
        "--report - needs standard output for itself": report == STANDARD_STREAM
        and (given["diff"] or output == report),
        "--report would overwrite MLIR text": report not in (None, STANDARD_STREAM)
        and os.path.realpath(report) in {os.path.realpath(path) for path in [*files, output] if path},
        "several pass flags work only on one file, with no report": len(stages) > 1 and (is_batch or with_report),
    }
    for message, applies in conflicts.items():
        if applies:
            raise click.UsageError(message)
    if output is None and not is_batch and report != STANDARD_STREAM:
        output = STANDARD_STREAM
    return files, Job(stages, output, in_place, given["diff"], with_report)
