"""The worked example in examples/offload does what its README says."""

import re
import subprocess
import sys

import pytest

from linalg_specialize import specialize

from ..corpus import model
from ..manual import ROOT, blocks
from ..unit.test_docs import check_console_example
from .mlir import RELEASES, opt

FOLDER = ROOT / "examples/offload"
LAYER, LIBRARY = (FOLDER / "layer.mlir").read_text(), FOLDER / "library.mlir"


def test_the_linked_layer_gives_the_numbers_of_the_unlinked_one():
    done = subprocess.run([sys.executable, FOLDER / "run.py"], capture_output=True, text=True)
    assert done.returncode == 0, done
    assert re.findall(r"(?m)^ok: (.*) differ", done.stdout) == ["120 tokens", "8 wholly masked tokens"]


@pytest.mark.parametrize("release", RELEASES)
def test_the_linked_layer_is_valid_and_copies_nothing(release):
    printed = opt(release, specialize(LAYER, target=release, link=LIBRARY).text)
    assert "call @offload_attention" in printed
    assert set(re.findall(r"linalg\.(\w+)", printed)) <= {"add", "elementwise", "elementwise_kind"}


def test_the_transform_script_finds_the_attention_by_its_tag():
    script = FOLDER / "tags.mlir"
    outlined = specialize(LAYER, target=22, outline="all").text
    tiled = opt(
        22, outlined, f"--transform-preload-library=transform-library-paths={script}", "--transform-interpreter"
    )
    loops = {each.partition("(")[0]: each.count("scf.for") for each in tiled.split("func.func ") if "scf.for" in each}
    assert loops == {"private @masked_attention_0": 2}


def test_the_manual_shows_that_script_and_a_real_inventory():
    assert (
        blocks("docs/linking.md", "mlir")[-1].split()
        == re.search(r"(?s)%attentions = .*?-> !transform.any_op", (FOLDER / "tags.mlir").read_text())[0].split()
    )
    (example,) = blocks("docs/linking.md", "console")
    check_console_example(example, ROOT)


@pytest.mark.parametrize("name", ["torch-minilm", "torch-bert", "torch-gpt2", "torch-llama"])
def test_the_library_takes_nearly_all_the_arithmetic_of_a_transformer(name):
    result = specialize(model(name), target=22, link=LIBRARY, inventory=True)
    flops = [(each.count * each.flops, each.linked) for each in result.report.kernels]
    assert sum(count for count, is_linked in flops if is_linked) >= 0.99 * sum(count for count, _ in flops)
    assert "call @offload_attention" in opt(22, result.text)
