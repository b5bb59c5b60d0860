"""The manual's examples hold, and its tables are complete."""

import doctest
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import linalg_specialize
from linalg_specialize import limits, specialize
from linalg_specialize.cli.command import command

from ..manual import PAGES, ROOT, blocks, page

LOOSE = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS


def first_cells(text):
    """The words in backticks in the first column of each table."""
    return {word for cell in re.findall(r"(?m)^\|([^|]*)\|", text) for word in re.findall(r"`([\w-]+)", cell)}


def check_console_example(example, folder):
    command, _, expected = example.partition("\n")
    done = subprocess.run(
        [sys.executable, "-m", "linalg_specialize", *shlex.split(command)[2:]],
        cwd=folder,
        env=os.environ | {"COLUMNS": "80", "PYTHONUTF8": "1", "LINALG_SPECIALIZE_TARGET": ""},
        capture_output=True,
        encoding="utf-8",
    )
    assert doctest.OutputChecker().check_output(expected, done.stdout + done.stderr, LOOSE), done


def test_the_readme_shows_a_real_rewrite():
    before, after = blocks("README.md", "mlir")[:2]
    assert specialize(before).text == after


@pytest.mark.parametrize("name", ["README.md", "docs/composites.md", "docs/linking.md"])
def test_the_runs_on_the_example_are_real(name, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (example,) = blocks(name, "console")
    check_console_example(example, tmp_path)


def test_the_library_examples_run(monkeypatch):
    monkeypatch.chdir(ROOT)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks("docs/library.md", "pycon")), {}, "library", "", 0)
    failed, attempted = doctest.DocTestRunner(optionflags=LOOSE).run(examples)
    assert attempted and not failed


@pytest.mark.parametrize("example", blocks("docs/report.md", "console"), ids=lambda example: example.split()[3])
def test_the_report_examples_run(example, tmp_path):
    (tmp_path / "dot.mlir").write_text(blocks("docs/report.md", "mlir")[0])
    check_console_example(example, tmp_path)


def test_the_lit_recipe_passes_its_check():
    text = blocks("docs/recipes.md", "mlir")[0]
    assert re.search(r"// CHECK: (.*)", text)[1] in specialize(text, strip_comments=True).text


def test_the_op_table_is_current():
    generated = runpy.run_path(str(ROOT / "scripts/op-table"))["page"]() + "\n"
    assert page("docs/ops.md") == generated, "run: scripts/op-table > docs/ops.md"


def test_the_reason_codes_are_those_of_the_source():
    # The refusals of a tag only steer the search.
    unreported = {"reals", "composites", "outlining", "real_terms.py", "tags.py"}
    package = Path(linalg_specialize.__file__).parent
    paths = [path for path in package.rglob("*.py") if unreported.isdisjoint(path.relative_to(package).parts)]
    source = "".join(path.read_text() for path in paths)
    # An `Answer` shows only the message of its "no".
    codes = set(re.findall(r'(?:Reason|Refusal)\(\s*"([\w-]+)"', source)) - {"no"}
    assert first_cells(page("docs/report.md").partition("## Reason codes")[2]) == codes


def test_every_key_of_an_op_is_described():
    (op,) = specialize(blocks("docs/report.md", "mlir")[0]).report.to_json()["files"][0]["ops"]
    assert first_cells(page("docs/report.md").partition("## Composites")[0]) == {*op, *op["analysis"]}


def test_every_option_and_limit_is_described():
    text = page("docs/command-line.md")
    assert {flag for option in command.params for flag in option.opts if flag.startswith("-")} <= first_cells(text)
    stated = [int(number.replace(",", "")) for number in re.findall(r"(?m)\| ([\d,]+) \|$", text)]
    assert stated == [value for name, value in vars(limits).items() if name.startswith("MAX_")]


def test_every_public_name_is_described():
    assert set(linalg_specialize.__all__) <= set(re.findall(r"\w+", page("docs/library.md")))


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    assert path.name == "README.md" or f"(docs/{path.name})" in page("README.md")
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page(path)):
        target = page(path.parent / name if name else path)
        headings = [
            re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in re.findall(r"(?m)^#+ (.*)", target)
        ]
        assert not anchor or anchor in headings, f"{name}#{anchor}"
