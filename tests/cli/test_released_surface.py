"""What the manual shows keeps working. Things may be added to these lists; none may go.

The order of fields is free, and so is any parameter that the manual does not name.
"""

import ast
import inspect
import json
import re

import pytest

import linalg_specialize as ls
from linalg_specialize.stages import Stages

from ..manual import page
from .running import contents, create, output_of, run
from .samples import GENERIC, MALFORMED, MIXED, NAMED

SIGNATURES = """
can_drop_operands(op, positions)
is_broadcast(op)
is_contraction(op)
is_contraction_body(op, multiply, add)
is_convolution(op, allow_no_convolved_dims=False)
is_copy(op)
is_elementwise_binary(op)
is_elementwise_ternary(op)
is_elementwise_unary(op)
is_fill(op)
is_transpose(op)
parse(text, release=23)
parse_affine_map(text)
transposed_operands(op, keep=None)
verify_contraction_interface(op)
verify_convolution_interface(op)
verify_fill_interface(op)
verify_structured_op(op)
""".strip().splitlines()
FUNCTIONS = """
specialize count_reduction_loops formula has_dynamic_shape has_multiple_reduction_loops infer_contraction_dims
infer_convolution_dims is_transpose_map
"""
FIELDS = {
    "ContractionDims": "batch m n k",
    "ConvolutionDims": "batch output_image output_channel filter_loop input_channel depth strides dilations",
    "Diagnostic": "line column message",
    "OpReport": "line column function op result emitted reason notes analysis",
    "Reason": "code message",
    "Report": "path target ops warnings",
    "Result": "text report",
}
ANALYSIS_KEYS = {
    "droppable_operands",
    "is_copy",
    "multiple_reduction_loops",
    "transposed_operands",
    "fill_value",
    "reduction_loops",
    "is_convolution",
    "iterators",
    "is_contraction",
    "convolution_dims",
    "transpose_permutation",
    "dynamic",
    "contraction_dims",
    "elementwise",
    "broadcast_dimensions",
    "formula",
}
CLASSES = "AffineMap Answer Constant Document LinalgOp SpecializeError Type Value"
SPECIALIZE_DEFAULTS = {
    "emit": "named",
    "sources": None,
    "target": 23,
    "retarget": False,
    "only": (),
    "skip": (),
    "one_to_one": False,
    "split_payloads": False,
    "keep_flags": False,
    "strip_comments": False,
    "strict": False,
    "keep_going": False,
    "path": "<string>",
}


@pytest.mark.parametrize(
    ("command_line", "status"),
    [
        ("a.mlir -o b.mlir --emit named --from generic --target 19 --only exp --skip log -q", 0),
        ("a.mlir --output b.mlir --emit best --from all --one-to-one --keep-flags --quiet", 0),
        ("a.mlir --emit category --emit-category-ops --split-payloads --strip-comments --explain", 0),
        ("a.mlir --emit generic --retarget --keep-going --report r.json", 0),
        ("a.mlir --linalg-specialize-generic-ops -linalg-generalize-named-ops --linalg-categorize-ops", 0),
        ("a.mlir --linalg-morph-ops=generic-to-named --split-input-file --allow-unregistered-dialect", 0),
        ("-i a.mlir", 0),
        ("--in-place .", 0),
        ("--diff a.mlir", 0),
        ("--strict", 0),
        ("--list-ops", 0),
        ("--version", 0),
        ("-h", 0),
        ("--help", 0),
        ("--check a.mlir", 1),
        ("missing.mlir", 1),
        ("bad.txt", 1),
        ("--no-such-flag", 2),
        ("--target 18", 2),
    ],
)
def test_flags_and_exit_statuses(command_line, status):
    create({"a.mlir": GENERIC, "bad.txt": MALFORMED})
    assert run(*command_line.split()).returncode == status


def test_the_defaults_of_the_command_line():
    create({"a.mlir": GENERIC})
    assert output_of("a.mlir") == output_of("a.mlir", "--emit=named", "--from=generic", "--target=23") == NAMED
    assert contents() == {"a.mlir": GENERIC}


def test_the_defaults_of_the_library(monkeypatch):
    runs = []

    def recorded(source, options, *rest, **keywords):
        runs.append((source.path, options))
        return Stages(source, options, *rest, **keywords)

    monkeypatch.setattr("linalg_specialize.api.Stages", recorded)
    assert ls.specialize(text=MIXED.decode()) == ls.specialize(MIXED.decode(), **SPECIALIZE_DEFAULTS)
    # A target that is named rules the other releases out.
    assert runs[0][0] == runs[1][0] and runs[0][1]._replace(readers=()) == runs[1][1]


def test_the_public_names():
    names = {*(line.partition("(")[0] for line in SIGNATURES), *FUNCTIONS.split(), *FIELDS, *CLASSES.split()}
    assert names <= set(ls.__all__)
    assert names <= set(re.findall(r"\w+", page("docs/library.md")))
    assert all(getattr(ls, name) for name in ls.__all__)


@pytest.mark.parametrize("shown", SIGNATURES)
def test_a_function_can_be_called_as_the_manual_shows(shown):
    assert f"`{shown}`" in page("docs/library.md")
    call = ast.parse(shown, mode="eval").body
    signature, names = inspect.signature(getattr(ls, call.func.id)), [each.id for each in call.args]
    assert signature.bind(*names).arguments == dict(zip(names, names))
    assert all(signature.parameters[each.arg].default == each.value.value for each in call.keywords)


@pytest.mark.parametrize("name", FIELDS)
def test_fields_keep_their_names(name):
    assert [field for field in FIELDS[name].split() if not hasattr(getattr(ls, name), field)] == []


def test_the_keys_of_the_report():
    text = MIXED + MALFORMED.partition(b"(i)>\n")[2]
    report = json.loads(run("--report", "-", "--keep-going", input=text).stdout)
    (file,) = report["files"]
    rewritten, kept, _ = file["ops"]
    assert report["version"] == 1
    assert report.keys() >= {"version", "target", "files", "summary"}
    assert report["summary"].keys() >= {"ops", "rewritten", "kept", "by_result", "by_reason"}
    assert file.keys() >= {"path", "ops", "warnings"}
    assert file["warnings"][0].keys() >= {"line", "column", "message"}
    assert rewritten.keys() >= set(FIELDS["OpReport"].split())
    assert rewritten["analysis"].keys() >= ANALYSIS_KEYS
    assert kept["reason"].keys() >= {"code", "message"}
