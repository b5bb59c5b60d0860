"""Help, completion, and command lines that make no sense."""

import re
import sys

import pytest
from click.testing import CliRunner

from linalg_specialize import __version__
from linalg_specialize.cli.command import command

from .running import contents, create, output_of, run, script, usage_error_of
from .samples import GENERIC


@pytest.mark.parametrize(
    ("command_line", "clue"),
    [
        ("a.mlir --frobnicate", "--frobnicate"),
        ("a.mlir --emit fancy", "fancy"),
        ("a.mlir --emit best --emit-category-ops", "contradicts"),
        ("a.mlir --emit category --target 20", "20"),
        ("a.mlir --from fancy", "fancy"),
        ("a.mlir --only matmul,nothing*", "nothing*"),
        ("a.mlir --skip nothing", "nothing"),
        ("a.mlir --target 18", "19"),
        ("--list-ops --target 25", "24"),
        ("a.mlir -o", "-o"),
        ("a.mlir b.mlir", "several files"),
        ("a.mlir b.mlir -o out.mlir", "several files"),
        (".", "folder"),
        ("-i", "standard input"),
        ("-i a.mlir -", "standard input"),
        ("-i a.mlir -o out.mlir", "-o cannot"),
        ("--check a.mlir -o out.mlir", "-o cannot"),
        ("-i --diff a.mlir", "-i cannot"),
        ("a.mlir --diff --report -", "standard output"),
        ("a.mlir -o - --report -", "standard output"),
        ("a.mlir --report ./a.mlir", "overwrite"),
        ("a.mlir -o out.mlir --report out.mlir", "overwrite"),
        ("a.mlir --linalg-morph-ops=sideways", "sideways"),
        ("a.mlir --linalg-categorize-ops --linalg-generalize-named-ops --emit best", "several pass flags"),
        ("a.mlir --linalg-categorize-ops --linalg-generalize-named-ops -i", "several pass flags"),
        # None of these is -o with a file's name attached.
        ("a.mlir -one-shot-bufferize", "-one-shot-bufferize"),
        ("a.mlir -one-to-one", "-one-to-one"),
        ("a.mlir -only=exp", "-only"),
    ],
)
def test_bad_usage_exits_2_and_writes_nothing(command_line: str, clue: str) -> None:
    files = {"a.mlir": GENERIC, "b.mlir": GENERIC}
    create(files)
    assert clue in usage_error_of(*command_line.split())
    assert contents() == files


def test_version() -> None:
    assert output_of("--version").decode() == f"linalg-specialize {__version__}\n"


def test_help_shows_every_option_within_80_columns() -> None:
    text = output_of("-h").decode()
    assert text == output_of("--help").decode()
    assert {name for each in command.params for name in each.opts if name.startswith("--")} <= set(
        re.findall(r"--[\w-]+", text)
    )
    assert max(map(len, text.splitlines())) <= 80
    assert "Examples:" in text


@pytest.mark.parametrize(
    ("target", "present", "absent"),
    [
        ("19", {"add", "matmul_transpose_a", "conv_2d_nhwc_hwcf"}, {"contract", "elementwise"}),
        ("24", {"matmul", "contract", "elementwise"}, {"add", "matmul_transpose_a"}),
    ],
)
def test_list_ops_shows_those_of_the_target(target: str, present: set[str], absent: set[str]) -> None:
    text = output_of("--list-ops", "--target", target).decode()
    names = set(re.findall(r"(?m)^ {1,2}(\w+)  ", text))
    assert f"LLVM {target}" in text
    assert present <= names
    assert not absent & names
    assert "\x1b" not in text


def test_list_ops_needs_no_unicode(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "matmul" in output_of("--list-ops").decode("ascii")


def completions(words: str) -> list[str]:
    variables = {
        "_LINALG_SPECIALIZE_COMPLETE": "bash_complete",
        "COMP_WORDS": f"linalg-specialize {words}",
        "COMP_CWORD": str(len(words.split())),
    }
    return CliRunner().invoke(command, env=variables, prog_name="linalg-specialize").output.split()


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--ret", ["plain,--retarget"]),
        ("--emit ca", ["plain,category"]),
        ("mod", ["file,mod"]),
        ("-o ou", ["file,ou"]),
    ],
)
def test_completion_offers_options_choices_and_files(words: str, expected: list[str]) -> None:
    assert completions(words) == expected


def test_completion_does_not_run_the_target() -> None:
    assert completions(f"--target {script('opt', 'touch ran')} --ret") == ["plain,--retarget"]
    assert "ran" not in contents()


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_a_completion_script_is_printed(shell: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("_LINALG_SPECIALIZE_COMPLETE", f"{shell}_source")
    assert f"_LINALG_SPECIALIZE_COMPLETE={shell}_complete".encode() in output_of()


def test_a_plain_run_loads_nothing_heavy() -> None:
    create({"a.mlir": GENERIC})
    output_of("a.mlir")  # fills the grammar cache
    done = run("a.mlir", "-o", "b.mlir", program=(sys.executable, "-X", "importtime", "-m", "linalg_specialize"))
    loaded = set(done.stderr.decode().split())
    assert "linalg_specialize.driver.run" in loaded
    assert not loaded & {"dataclasses", "lark", "rich", "tomllib", "multiprocessing"}


@pytest.mark.parametrize(
    "word",
    ["--only={}", "--from={}", "--emit={}", "--target={}", "--profile={}", "--pass-pipeline={}", "--{}", "-{}", "{}"],
)
def test_escapes_on_the_command_line_stay_text(word: str) -> None:
    # A terminal's title, which click would let through even to a pipe.
    done = run(word.format("a\x1b]0;title\x07\x9b"))
    assert done.returncode
    assert done.stderr.decode().replace("\n", "").isprintable()
