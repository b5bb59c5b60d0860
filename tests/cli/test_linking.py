"""--link and --inventory on the command line."""

import json
import re
from pathlib import Path

import pytest

from linalg_specialize import specialize

from ..unit.libraries import MATMUL, SILU, SILU_KERNEL, kernel, matmul
from .running import contents, create, output_of, run


@pytest.fixture(autouse=True)
def files(plain_surroundings):
    texts = {"a.mlir": MATMUL, "b.mlir": SILU, "library.mlir": kernel() + SILU_KERNEL, "bad.mlir": kernel("glue")}
    create({name: text.encode() for name, text in texts.items()})


def test_a_bad_library_stops_the_run_before_anything_is_written():
    before = contents()
    done = run("-i", "a.mlir", "b.mlir", "--link", "library.mlir", "--link", "bad.mlir")
    assert done.returncode == 2
    assert re.match(rb"bad.mlir:1:\d+: error: unknown name 'glue'", done.stderr)
    assert contents() == before


def test_the_output_may_not_replace_the_library():
    before = contents()
    assert run("a.mlir", "--link", "library.mlir", "-o", "library.mlir").returncode == 2
    assert contents() == before


def test_verify_says_what_it_did_not_prove_and_an_unused_kernel_gets_a_warning():
    done = run("a.mlir", "--link", "library.mlir", "--verify")
    assert done.returncode == 0
    assert done.stderr.decode().splitlines() == [
        "library.mlir:2:1: warning: nothing used @k_silu, which implements silu",
        "a.mlir: note: --verify proved all but the implementations, which are taken at their word: @k",
    ]


def test_a_kernel_is_used_if_any_file_uses_it_and_a_second_run_finds_nothing_to_do():
    assert run("--check", "a.mlir", "b.mlir", "--link", "library.mlir").returncode == 1
    done = run("-i", "a.mlir", "b.mlir", "--link", "library.mlir")
    assert (done.returncode, b"warning" in done.stderr) == (0, False)
    assert "call @k(" in Path("a.mlir").read_text()
    assert "call @k_silu(" in Path("b.mlir").read_text()
    done = run("--check", "a.mlir", "b.mlir", "--link", "library.mlir")
    assert (done.returncode, b"warning" in done.stderr) == (0, False)


def test_explain_says_what_is_linked_and_why_the_rest_is_not():
    create({"c.mlir": (MATMUL + matmul("tensor<2x2xf64>", "wide")).encode()})
    words = " ".join(run("c.mlir", "--link", "library.mlir", "--explain").stderr.decode().split())
    assert "c.mlir:2:8: linked: linalg.matmul calls @k" in words
    assert "c.mlir:6:8: not linked: linalg.matmul stays: @k takes f32 for input 1, not f64 [element-type]" in words


def test_a_profile_names_its_library_from_its_own_folder():
    create({"cpu/profile.toml": b'link = ["gemm.mlir"]\ninventory = true\n', "cpu/gemm.mlir": kernel().encode()})
    done = run("a.mlir", "--profile", "cpu/profile.toml")
    assert done.stdout == output_of("a.mlir", "--link", "cpu/gemm.mlir")
    assert b"The output needs 1 kernel(s)" in done.stderr
    result = specialize(MATMUL, profile=Path("cpu/profile.toml"))
    assert result == specialize(MATMUL, link=["cpu/gemm.mlir"], inventory=True)
    assert result.text.encode() == done.stdout


def test_the_inventory_adds_up_many_files_and_check_writes_none():
    create({"c.mlir": MATMUL.encode(), "gemm.mlir": kernel().encode()})
    before = contents()
    done = run("--check", "--inventory", "--link", "gemm.mlir", "a.mlir", "b.mlir", "c.mlir", "--report", "-")
    assert contents() == before
    kernels = json.loads(done.stdout)["kernels"]
    assert [(each["name"], each["count"], each["linked"]) for each in kernels] == [
        ("linalg.matmul", 2, True),
        ("linalg.generic", 1, False),
    ]
    shares = re.findall(r"(?m)^(linked|named|generic) +(\d+) +(\S+) +(\S+)$", done.stderr.decode())
    assert shares == [
        ("linked", "2", "66.7%", "75.0%"),
        ("named", "0", "0.0%", "0.0%"),
        ("generic", "1", "33.3%", "25.0%"),
    ]


def test_the_inventory_says_what_it_cannot_count():
    loop = MATMUL.replace("%0 =", "%n = test.size : index\naffine.for %i = 0 to %n {\n%0 =").replace(
        "return %0", "}\nreturn %c"
    )
    create({"c.mlir": (loop + matmul("tensor<?x?xf32>", "dynamic")).encode()})
    said = run("--check", "--inventory", "c.mlir").stderr.decode()
    assert "1 kernel(s) have a dynamic or unknown size" in said
    assert "1 kernel(s), marked ~, are in a loop of unknown length" in said
