"""mlir-opt's flags, with one dash or two."""

from pathlib import Path

import pytest

from .running import contents, create, output_of, usage_error_of
from .samples import GENERIC, NAMED

_CATEGORY = b"linalg.elementwise kind=#linalg.elementwise_kind<exp> ins("


@pytest.mark.parametrize("dashes", ["-", "--"])
@pytest.mark.parametrize(
    ("flag", "text", "op"),
    [
        ("linalg-specialize-generic-ops", GENERIC, b"linalg.exp ins("),
        ("linalg-generalize-named-ops", NAMED, b"linalg.generic {"),
        ("linalg-categorize-ops", NAMED, _CATEGORY),
        ("linalg-morph-ops=generic-to-category", GENERIC, _CATEGORY),
    ],
    ids=["specialize", "generalize", "categorize", "morph"],
)
def test_a_pass_flag_converts_and_strips_comments(dashes: str, flag: str, text: bytes, op: bytes) -> None:
    output = output_of(dashes + flag, input=text)
    assert op in output
    assert b"comment" not in output


@pytest.mark.parametrize("dashes", ["-", "--"])
def test_the_other_flags_change_nothing(dashes: str) -> None:
    flags = (f"{dashes}split-input-file", f"{dashes}allow-unregistered-dialect")
    assert output_of(*flags, input=GENERIC + b"// -----\n" + GENERIC) == NAMED + b"// -----\n" + NAMED


def test_a_direction_reads_only_its_own_form() -> None:
    assert b"linalg.generic" in output_of("--linalg-morph-ops=named-to-category=true", input=GENERIC)


def test_the_directions_that_read_more_in_llvm_do_so_here() -> None:
    assert b"linalg.generic" in output_of("--linalg-morph-ops=category-to-generic", input=NAMED)
    assert b"linalg.generic" in output_of("--linalg-morph-ops=category-to-named", "--target=23", input=GENERIC)
    assert b"linalg.generic" not in output_of("--linalg-morph-ops=category-to-named", "--target=24", input=GENERIC)


@pytest.mark.parametrize(
    ("flags", "op"),
    [
        ("--linalg-specialize-generic-ops --linalg-generalize-named-ops", b"linalg.generic {"),
        ("--linalg-generalize-named-ops --linalg-specialize-generic-ops", b"linalg.exp ins("),
        ("--linalg-morph-ops=generic-to-named,named-to-category", _CATEGORY),
        (
            "--linalg-specialize-generic-ops -linalg-generalize-named-ops --linalg-specialize-generic-ops",
            b"linalg.exp ins(",
        ),
        (
            "--linalg-morph-ops=generic-to-named --linalg-generalize-named-ops -linalg-morph-ops generic-to-category",
            _CATEGORY,
        ),
    ],
)
def test_passes_run_in_the_order_given(flags: str, op: bytes) -> None:
    assert op in output_of(*flags.split(), input=GENERIC)


def test_the_output_may_follow_an_equals_sign() -> None:
    output_of("-o=out.mlir", input=GENERIC)
    assert contents() == {"out.mlir": NAMED}


def test_a_file_may_be_named_like_a_flag() -> None:
    output_of("-o", "-one.mlir", input=GENERIC)
    assert output_of("--", "-one.mlir") == NAMED


@pytest.mark.parametrize("flag", ["-o", "--output", "-qo", "--report"])
def test_the_value_of_a_flag_is_never_taken_for_one_of_mlir_opts(flag: str) -> None:
    Path("in.mlir").write_bytes(GENERIC)
    output_of(flag, "--split-input-file", "in.mlir")
    assert contents().keys() == {"in.mlir", "--split-input-file"}
    assert contents()["in.mlir"] == GENERIC


def test_short_switches_may_come_before_the_output() -> None:
    output_of("-qo=out.mlir", input=GENERIC)
    assert contents() == {"out.mlir": NAMED}


@pytest.mark.parametrize(
    ("flag", "op"),
    [
        ("--pass-pipeline=builtin.module(func.func(linalg-specialize-generic-ops))", b"linalg.exp ins("),
        ("-pass-pipeline=any(linalg-specialize-generic-ops{}, linalg-morph-ops{named-to-category=true})", _CATEGORY),
        ("--pass-pipeline=builtin.module()", b"linalg.generic {"),
        ("--linalg-morph-ops={generic-to-named=1 named-to-category=false}", b"linalg.exp ins("),
        ("--linalg-morph-ops=generic-to-named={true}", b"linalg.exp ins("),
        ("--linalg-morph-ops=generic-to-named=0", b"linalg.generic {"),
        ("--linalg-morph-ops=named-to-category generic-to-named", _CATEGORY),
        ("--linalg-specialize-generic-ops=true", b"linalg.exp ins("),
        ("--linalg-specialize-generic-ops=false", b"linalg.generic {"),
    ],
)
def test_pipelines_and_values(flag: str, op: bytes) -> None:
    output = output_of(flag, input=GENERIC)
    assert op in output
    assert b"comment" not in output


@pytest.mark.parametrize(
    ("pipeline", "clue"),
    [
        ("builtin.module(linalg-categorize-ops,cse)", "the pass 'cse'"),
        ("builtin.module(gpu.module(linalg-categorize-ops))", "gpu.module"),
        ("builtin.module(linalg-categorize-ops", "incomplete"),
        ("builtin.module())", "unexpected ')'"),
        ("any(linalg-categorize-ops{fast})", "no option 'fast'"),
        ("any(linalg-morph-ops{generic-to-named=yes})", "true or false"),
    ],
)
def test_a_pipeline_that_we_cannot_run_is_refused(pipeline: str, clue: str) -> None:
    assert clue in usage_error_of("--pass-pipeline", pipeline)


def test_flags_for_printing_and_verifying_change_nothing() -> None:
    flags = "-verify-diagnostics --mlir-print-local-scope --mlir-disable-threading --allow-unregistered-dialect=true"
    assert output_of(*flags.split(), input=GENERIC) == NAMED


def test_a_custom_split_marker_survives_the_stripping() -> None:
    assert output_of("-split-input-file=// ===", "--strip-comments", input=b"// a\n// ===\n// b\n") == b"// ===\n"


@pytest.mark.parametrize(
    "arguments",
    [
        "a.mlir --linalg-morph-ops",
        "--linalg-morph-ops a.mlir",
        "-linalg-morph-ops --target 22 a.mlir",
        "a.mlir --linalg-morph-ops=",
        "a.mlir --linalg-morph-ops={}",
        "a.mlir --pass-pipeline=builtin.module(linalg-morph-ops)",
    ],
)
def test_the_morph_pass_with_no_direction_rewrites_nothing(arguments):
    create({"a.mlir": GENERIC})
    assert b"linalg.generic {" in output_of(*arguments.split())
