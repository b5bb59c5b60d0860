"""--report, and --explain in a pipe."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from linalg_specialize import specialize

from .running import PROGRAM, WITH_WORKERS, contents, create, error_of, output_of, run, usage_error_of
from .samples import (
    DEFAULT_OPTIONS,
    GENERIC,
    GENERIC_OP,
    MALFORMED,
    MIXED,
    NAMED,
    NAMED_OP,
    OLD_REPORT,
    PRECIOUS,
    STAYING_OP,
    function,
)


def test_a_report_on_standard_output_replaces_the_ir() -> None:
    report = json.loads(output_of("--report", "-", "--target", "22", input=MIXED))
    assert (report["version"], report["target"]) == (1, 22)
    (file,) = report["files"]
    rewritten, kept = file["ops"]
    assert file["path"] == "<stdin>"
    assert [rewritten[key] for key in ("line", "column", "function", "result", "reason")] == [
        4,
        3,
        "f",
        "linalg.exp",
        None,
    ]
    assert (kept["line"], kept["result"]) == (10, None)
    assert "math.cbrt" in kept["reason"]["message"]
    assert kept["analysis"]
    assert report["summary"]["by_result"] == {"linalg.exp": 1}
    assert report["summary"]["by_reason"] == {kept["reason"]["code"]: 1}


def test_report_and_ir_can_each_go_to_a_file() -> None:
    assert output_of("--report", "report.json", input=GENERIC) == NAMED
    assert output_of("--report", "-", "-o", "out.mlir", input=GENERIC) == Path("report.json").read_bytes()
    assert Path("out.mlir").read_bytes() == NAMED


def test_a_report_covers_the_files_that_could_be_read() -> None:
    create({"a.mlir": MIXED, "bad.mlir": MALFORMED, "模型.mlir": GENERIC})
    done = run("-i", "--report", "-", "a.mlir", "bad.mlir", "模型.mlir")
    report = json.loads(done.stdout)
    assert done.returncode == 1
    assert [file["path"] for file in report["files"]] == ["a.mlir", "模型.mlir"]
    assert [report["summary"][key] for key in ("ops", "rewritten", "kept")] == [3, 2, 1]


@pytest.mark.parametrize("text", [b"", MIXED, MALFORMED, function(*[GENERIC_OP, STAYING_OP] * 300)], ids=len)
def test_the_command_line_writes_the_library_s_report(text: bytes) -> None:
    report = specialize(text.decode(), keep_going=True, path="<stdin>").report
    written = run("--report", "-", "--keep-going", input=text).stdout
    assert written.decode() == json.dumps(report.to_json(), indent=2) + "\n"


def test_workers_give_the_same_report_and_leave_no_temporary_file(monkeypatch: pytest.MonkeyPatch) -> None:
    files = {"a.mlir": MIXED, "b.mlir": GENERIC, "bad.mlir": MALFORMED}
    create(files)
    Path("temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("temporary").resolve()))
    arguments = ("--check", "--explain", "--report", "-", *files)
    alone, together = run(*arguments), run(*arguments, program=WITH_WORKERS)
    assert (together.stdout, together.stderr) == (alone.stdout, alone.stderr)
    assert b"Rewrote 2 of 3 ops" in alone.stderr
    assert not list(Path("temporary").iterdir())


def test_the_report_is_not_held_in_memory() -> None:
    create({"a.mlir": function(*[GENERIC_OP] * 15_000)})
    limited = ("sh", "-c", 'ulimit -v 100000; exec "$@"', "sh", *PROGRAM)  # held whole, it would take 100 MB more
    assert json.loads(output_of("a.mlir", "--report", "-", program=limited))["summary"]["rewritten"] == 15_000


@pytest.mark.parametrize("place", ["driver.entries.home_of", "cli.report_text.record_json"])
def test_running_out_of_memory_is_an_error_that_leaves_the_old_report(place: str) -> None:
    program = (
        "from unittest.mock import patch; from linalg_specialize.__main__ import run;"
        f"patch('linalg_specialize.{place}', side_effect=MemoryError).start(); run()"
    )
    create({"report.json": OLD_REPORT})
    done = run("--report", "report.json", input=GENERIC, program=(sys.executable, "-c", program))
    assert done.returncode == 1
    assert b"error: there is not enough memory" in done.stderr
    assert contents() == {"report.json": OLD_REPORT}


def test_a_report_holds_the_warnings() -> None:
    (file,) = json.loads(run("--report", "-", "--keep-going", input=MALFORMED).stdout)["files"]
    assert [(warning["line"], warning["column"]) for warning in file["warnings"]] == [(4, 3)]


def test_bad_input_leaves_the_old_report() -> None:
    create({"report.json": OLD_REPORT})
    error_of("--report", "report.json", input=MALFORMED)
    assert contents() == {"report.json": OLD_REPORT}


@pytest.mark.parametrize("path", ["missing/report.json", "folder"])
def test_a_bad_report_path_fails_before_any_file_changes(path: str) -> None:
    create({"folder/a.mlir": GENERIC})
    assert error_of("-i", "folder", "--report", path).startswith(f"{path}:1:1: error: cannot write it")
    assert contents() == {"folder/a.mlir": GENERIC}


def test_an_unwritable_report_fails_before_any_file_changes(unprivileged: tuple[str, ...]) -> None:
    files = {"a.mlir": GENERIC, "report.json": OLD_REPORT}
    create(files)
    Path("report.json").chmod(0o444)
    assert "Permission denied" in error_of("-i", "a.mlir", "--report", "report.json", program=unprivileged)
    assert contents() == files


@pytest.mark.parametrize(
    "arguments",
    [
        "--check --report a.mlir b.mlir",
        "--check --report a.mlir",
        "-i b.mlir --report link",
        "-i b.mlir --report missing/../a.mlir",
        "b.mlir -o out.mlir --report a.mlir",
        "b.mlir --compare b.mlir --report a.mlir",
    ],
)
def test_a_report_does_not_replace_a_file_that_is_not_in_the_run(arguments: str) -> None:
    create({"a.mlir": GENERIC, "b.mlir": GENERIC})
    os.symlink("a.mlir", "link")
    assert "which is not a report" in usage_error_of(*arguments.split())
    assert contents() == dict.fromkeys(["a.mlir", "b.mlir", "link"], GENERIC)


@pytest.mark.parametrize(
    "text",
    [PRECIOUS, b"\xff\0", b" " * 1000 + GENERIC, b"{}", b'{"version": 1, "target": 22, "name": "mine"}'],
    ids=len,
)
def test_a_report_does_not_replace_other_json_or_other_data(text: bytes) -> None:
    create({"report.json": text})
    assert "'report.json', which is not a report" in usage_error_of("--report", "report.json", input=GENERIC)
    assert contents() == {"report.json": text}


def test_a_report_does_not_replace_a_file_that_it_cannot_read(unprivileged: tuple[str, ...]) -> None:
    create({"notes": PRECIOUS})
    os.chmod("notes", 0o200)
    assert "'notes', which cannot be read" in usage_error_of("--report", "notes", program=unprivileged)
    os.chmod("notes", 0o600)
    assert contents() == {"notes": PRECIOUS}


def test_each_kind_of_report_replaces_an_empty_file_and_the_other_kind() -> None:
    create({"a.mlir": NAMED, "report.json": b""})
    for mode, key in [("--check", "files"), ("--compare=a.mlir", "proved"), ("--check", "files")]:
        output_of("a.mlir", mode, "--report", "report.json")
        assert key in json.loads(Path("report.json").read_bytes())


def test_a_report_replaces_one_that_is_too_large_to_read() -> None:
    create({"report.json": OLD_REPORT})
    os.truncate("report.json", 2**30)
    limited = ("sh", "-c", 'ulimit -v 200000; exec "$@"', "sh", *PROGRAM)
    output_of("--report", "report.json", input=GENERIC, program=limited)
    assert json.loads(Path("report.json").read_bytes())["summary"]["rewritten"] == 1


def test_a_report_goes_into_a_pipe_and_is_appended_to_a_descriptor() -> None:
    create({"log": PRECIOUS})
    report = output_of("--report", "-")
    with open("log", "ab") as log:
        output_of("--report", f"/dev/fd/{log.fileno()}", pass_fds=[log.fileno()])
    assert contents() == {"log": PRECIOUS + report}
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        output_of("--report", "pipe")
        assert pipe.read() == report


def test_explain_places_each_op_and_leaves_the_ir_alone() -> None:
    done = run("--explain", input=MIXED)
    options, became, stays, *rest = done.stderr.decode().splitlines()
    assert (done.returncode, done.stdout) == (0, function(NAMED_OP, STAYING_OP))
    assert options == DEFAULT_OPTIONS
    assert became == "<stdin>:4:3: became: linalg.exp"
    assert re.fullmatch(r"<stdin>:10:3: stays: .*math\.cbrt.*", stays)
    assert "Rewrote 1 of 2 ops for LLVM 23" in rest


def test_explain_ends_with_the_largest_groups_first() -> None:
    rarer = STAYING_OP.replace(b"cbrt", b"expm1")
    text = function(rarer, STAYING_OP, STAYING_OP.replace(b"%0", b"%root"), *[GENERIC_OP] * 3)
    tables = run("--explain", input=text).stderr.decode().partition("Rewrote")[2]
    assert re.search(r"(?ms)^ +3 +linalg\.exp *$.*^ +2 +10 .*cbrt.*^ +1 +4 .*expm1", tables), tables
    assert max(map(len, tables.splitlines())) <= 80


def test_explain_with_no_ops() -> None:
    assert run("--explain").stderr.decode() == f"{DEFAULT_OPTIONS}\n\nRewrote 0 of 0 ops for LLVM 23\n"


def test_explain_has_no_colour_in_a_pipe(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("FORCE_COLOR", "1")
    explanation = run("--explain", input=MIXED).stderr
    assert b"became" in explanation
    assert b"\x1b" not in explanation
