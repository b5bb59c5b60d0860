"""Choosing the release: by number, from the environment, or by probing a program."""

import json
import os
import tracemalloc
from pathlib import Path

import pytest
from click.testing import CliRunner

from linalg_specialize import SpecializeError
from linalg_specialize.cli import probe
from linalg_specialize.cli.command import command

from .mocks import REJECTED, mock_opt
from .running import contents, output_of, script, usage_error_of
from .samples import GENERIC, NAMED


def target_of(*arguments: str) -> int:
    return json.loads(output_of("--report", "-", *arguments))["target"]


def test_the_default_is_23() -> None:
    assert target_of() == 23


def test_the_environment_sets_it_and_the_option_wins(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("LINALG_SPECIALIZE_TARGET", "24")
    assert b"linalg.elementwise <exp>" in output_of(input=GENERIC)
    assert output_of("--target", "22", input=GENERIC) == NAMED


def test_an_empty_variable_is_unset(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("LINALG_SPECIALIZE_TARGET", "")
    assert target_of() == 23


def test_a_bad_variable_is_named(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("LINALG_SPECIALIZE_TARGET", "22.1")
    assert "LINALG_SPECIALIZE_TARGET" in usage_error_of()


@pytest.mark.parametrize("release", REJECTED)
def test_probing_tells_each_release(release: int) -> None:
    assert probe.probe_release(mock_opt(REJECTED[release])) == release


def test_a_program_is_found_on_the_path(monkeypatch: pytest.MonkeyPatch) -> None:
    mock_opt(REJECTED[21], "mock-opt")
    monkeypatch.setenv("PATH", f"{Path.cwd()}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("LINALG_SPECIALIZE_TARGET", "mock-opt")
    assert target_of() == 21


def test_probing_uses_no_shell_and_leaves_the_standard_streams_alone() -> None:
    name = "my opt; touch ran"
    assert output_of("--target", mock_opt(REJECTED[22], name), input=GENERIC) == NAMED
    assert list(contents()) == [name]


@pytest.mark.parametrize("body", ["exit 0", "exit 1", "kill -TERM $$"], ids=["accepts all", "rejects all", "dies"])
def test_a_program_that_is_no_mlir_opt_is_refused(body: str) -> None:
    assert "./opt does not read linalg ops" in usage_error_of("--target", script("opt", body))


def test_a_broken_program_is_quoted() -> None:
    message = usage_error_of("--target", script("opt", "echo starting >&2; echo no libMLIR.so >&2; exit 127"))
    assert message.startswith("Invalid value for '--target': ./opt ")
    assert message.endswith("; it says: no libMLIR.so\n")


def test_an_unknown_release_is_not_guessed() -> None:
    assert "no known release" in usage_error_of("--target", mock_opt("*linalg.matmul*"))


def test_a_missing_program_is_refused() -> None:
    assert "'./opt' is no release from 19 to 24, and no program" in usage_error_of("--target", "./opt")


def test_a_huge_number_is_no_release() -> None:
    assert "is no release" in usage_error_of("--target", "2" * 5000)


def test_a_file_that_is_not_executable_is_refused() -> None:
    os.chmod(mock_opt(REJECTED[22]), 0o644)
    assert "./opt is not executable" in usage_error_of("--target", "./opt")


def test_a_program_that_cannot_start_is_refused() -> None:
    Path(script("opt", "")).write_bytes(b"\0\1")
    assert "cannot run ./opt" in usage_error_of("--target", "./opt")


@pytest.mark.parametrize("body", ["exec sleep 600", "exec sleep 600 2>&-", "exec yes >&2"])
def test_a_program_that_never_ends_is_given_up(monkeypatch, body):
    monkeypatch.setattr(probe, "TIME_LIMIT", 0.1)
    result = CliRunner().invoke(command, ["--target", script("opt", body)])
    assert result.exit_code == 2
    assert "./opt did not answer" in result.stderr


FLOOD = f"head -c {2**28} /dev/zero | tr '\\0' x >&2"


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (f"{FLOOD}; echo >&2; echo '  no libMLIR.so' >&2; yes '' | head -n 200000 >&2", "  no libMLIR.so"),
        (f"printf 'one line ' >&2; {FLOOD}", "one line ".ljust(200, "x")),
    ],
    ids=["before its complaint", "within it"],
)
def test_a_flood_of_errors_takes_neither_memory_nor_disk(body, complaint):
    program = script("opt", f"ulimit -f 1; {body}; exit 1")  # so it cannot write the flood to a file
    tracemalloc.start()
    try:
        with pytest.raises(SpecializeError) as raised:
            probe.probe_release(program)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert raised.value.message.endswith(f"; it says: {complaint}")
    assert peak < 2**22


def test_a_program_that_says_much_is_still_probed():
    talkative = script("talkative", f"head -c {2**20} /dev/zero >&2; exec {mock_opt(REJECTED[22])}")
    assert probe.probe_release(talkative) == 22
