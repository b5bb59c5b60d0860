"""--outline and --formulas in the installed program."""

import json
import subprocess
import sys
from pathlib import Path

from ..formulas.lowering import lowered
from ..formulas.plain import STOCK
from ..formulas.samples import LINEAR, SILU, VECTOR, also_returning
from .running import contents, create, output_of, run, usage_error_of

SWISH = "def swish(x, beta):\n    y[i] = x[i] / (1 + exp(-beta * x[i]))\n"
BLOCKED = also_returning(SILU, "%sigmoid", VECTOR).replace("@f", "@g")


def test_explain_names_the_ops_the_layout_the_constants_and_the_near_misses() -> None:
    create({"a.mlir": (SILU + BLOCKED).encode(), "my.formulas": SWISH.encode()})
    done = run("a.mlir", "--formulas", "my.formulas", "--outline", "swish", "--explain")
    said = done.stderr.decode()
    assert done.returncode == 0
    assert "a.mlir:13:8: outlined: swish i->i, beta = 1: the ops of line(s) 3, 13 went into @swish_0\n" in said
    assert "a.mlir:28:8: no swish: %sigmoid is also returned\n" in said
    assert "Outlined 1 composite(s): 1 swish" in said


def test_the_report_has_the_composites_and_the_near_misses() -> None:
    create({"a.mlir": (LINEAR + BLOCKED).encode()})
    output_of("a.mlir", "--outline", "all", "--report", "report.json")
    (report,) = json.loads(Path("report.json").read_text())["files"]
    (linear,) = report["composites"]
    assert [(op["line"], op["op"]) for op in linear.pop("ops")] == [
        (2, "tensor.collapse_shape"),
        (4, "linalg.transpose"),
        (6, "linalg.broadcast"),
        (7, "linalg.matmul"),
        (9, "tensor.expand_shape"),
    ]
    tag = {"name": "linear", "layout": "mmk,nk,n->mmn", "constants": {}, "guards": [], "notes": []}
    assert linear == {"line": 9, "column": 8, "function": "f", "symbol": "linear_0", **tag}
    assert report["near_misses"] == [
        {"line": 24, "column": 8, "function": "g", "name": "silu", "message": "%sigmoid is also returned"}
    ]


def test_list_ops_shows_the_stock_formulas_and_one_s_own() -> None:
    create({"my.formulas": SWISH.encode()})
    listing = output_of("--list-ops", "--formulas", "my.formulas").decode()
    assert [name for name in (*STOCK, "swish") if f"def {name}(" not in listing] == []
    assert "y[i] = x[i] / (1 + exp(-beta * x[i]))" in listing


def test_an_unknown_name_is_a_usage_error_that_lists_the_known_ones() -> None:
    said = " ".join(usage_error_of("-", "--outline", "layernorm").split())
    assert f"unknown composite 'layernorm': choose from {', '.join(STOCK)} or all" in said


def test_a_bad_formula_is_located_and_nothing_is_written() -> None:
    files = {"a.mlir": SILU.encode(), "my.formulas": SWISH.replace("exp", "relu").encode()}
    create(files)
    done = run("-i", "a.mlir", "--formulas", "my.formulas", "--outline", "all")
    assert (done.returncode, done.stdout, contents()) == (2, b"", files)
    assert b"my.formulas:2:24: error: unknown function 'relu'" in done.stderr


def test_a_diff_and_an_edit_in_place_give_the_output() -> None:
    text = lowered(STOCK["rms_norm"]).encode()
    create({"a.mlir": text, "b.mlir": text})
    output = output_of("a.mlir", "--outline", "all")
    assert b'composite.name = "rms_norm"' in output
    diff = run("a.mlir", "--outline", "all", "--diff").stdout
    subprocess.run(["patch", "--quiet", "a.mlir"], input=diff, check=True)
    assert run("-i", "b.mlir", "--outline", "all", "--verify").returncode == 0
    assert contents() == {"a.mlir": output, "b.mlir": output}


def test_a_run_without_the_option_loads_none_of_it() -> None:
    def packages(*flags: str) -> set[str]:
        done = run("a.mlir", *flags, program=(sys.executable, "-X", "importtime", "-m", "linalg_specialize"))
        return {name for name in parts if f"linalg_specialize.{name}" in done.stderr.decode().split()}

    parts = {"composites", "outlining", "reals", "proof.tags", "proof.real_terms"}
    create({"a.mlir": SILU.encode()})
    assert packages("--outline", "all") == parts
    assert packages() == packages("--raise", "--verify", "--explain") == set()
