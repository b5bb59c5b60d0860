"""Does what the options ask for."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Sequence

from ..errors import SpecializeError
from ..options.choices import Emit, Options, source_forms
from ..options.filters import read_filters
from .files import STANDARD_STREAM, mlir_files, say, writing
from .flags import BadUsage, Given
from .jobs import Job
from .opt_flags import Direction
from .session import Session


def execute(given: Given, directions: list[Direction]) -> int:
    """Returns the exit status."""
    try:
        stages = _stages(given, directions)
    except SpecializeError as error:
        raise BadUsage(error.message) from None
    # Unwinding, unlike dying, removes a half-written temporary file.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        if given["list_ops"]:
            from .display import op_list

            with writing(STANDARD_STREAM) as output:
                output.write(op_list(given["target"]).encode())
            return 0
        paths, job = _work(given, stages)
        session = Session(
            job, check=given["check"], explain=given["explain"], report=given["report"], quiet=given["quiet"]
        )
        return session.run(paths)
    except SpecializeError as error:
        say(error)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _stages(given: Given, directions: list[Direction]) -> tuple[Options, ...]:
    emit = given["emit"]
    if given["emit_category_ops"]:
        if emit not in (None, "category"):
            raise BadUsage(f"--emit-category-ops contradicts --emit {emit}")
        emit = "category"
    if len(directions) > 1 and (emit or given["from"]):
        raise BadUsage("--emit and --from cannot be combined with several pass flags")
    flags = ("target", "retarget", "one_to_one", "split_payloads", "keep_flags", "strict", "keep_going")
    common = Options(
        filters=read_filters(given["only"], given["skip"]),
        strip_comments=given["strip_comments"] or bool(directions),
        **{flag: given[flag] for flag in flags},
    )
    requested: Sequence[tuple[str | None, Emit]] = directions or [(None, "named")]
    return tuple(
        common._replace(
            emit=emit or form, sources=source_forms(given["from"] or forms, emit or form, common.retarget)
        ).validated()
        for forms, form in requested
    )


def _work(given: Given, stages: tuple[Options, ...]) -> tuple[list[str], Job]:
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
            raise BadUsage(message)
    if output is None and not is_batch and report != STANDARD_STREAM:
        output = STANDARD_STREAM
    return files, Job(stages, output, in_place, given["diff"], with_report)
