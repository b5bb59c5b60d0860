"""Bad input gets one located error that names the cause."""

import pytest

from linalg_specialize import SpecializeError, limits, specialize

from .ops import EXP, MATMUL, function, generic

GOOD = function(MATMUL)


def error_of(text, **options):
    with pytest.raises(SpecializeError) as raised:
        specialize(text, path="in.mlir", **options)
    assert str(raised.value).startswith(f"in.mlir:{raised.value.line}:{raised.value.column}: error: ")
    return raised.value


def test_a_file_cut_anywhere_in_a_function_is_refused():
    for length in range(GOOD.index("(") + 1, GOOD.index(") {")):
        assert "never closed" in error_of(GOOD[:length]).message
    for length in range(GOOD.index("{") + 1, GOOD.rindex("}")):
        assert error_of(GOOD[:length]).line >= 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"ML\xefR\x0dMLIR".decode(errors="surrogateescape"), "bytecode; convert it to text first: mlir-opt"),
        (GOOD.encode("utf-16").decode(errors="surrogateescape"), "UTF-16"),
        (GOOD.encode("utf-16-le").decode(), "UTF-16"),
        ("\x7fELF\x02\x01\x01\0\0", "binary"),
        (" " * 5000 + "\0" + GOOD, "0x00"),
        ('"abc.op"() {a = "open} : () -> ()\n', "string is never closed"),
        (GOOD + "}", "closes nothing"),
        ("#a = #b\n#b = #a\n", "undefined alias #b"),
        ("#a = [#a]\n", "circular"),
        ("#map =", "definition of #map"),
    ],
)
def test_text_that_is_no_mlir(text, cause):
    assert cause in error_of(text).message


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("affine_map<(i, j, k) -> (i, k)>", "#missing", "undefined alias #missing"),
        ("affine_map<(i, j, k) -> (i, k)>, ", "", "map"),
        ("(i, j, k) -> (i, k)", "(i, k) -> (i, k)", "loop"),
        ("-> (i, k)", "-> (i)", "%A"),
        ("-> (i, k)", "-> (i, z)", "no loop called z"),
        (', "reduction"', "", "loop"),
        ('"reduction"', '"sideways"', "iterator"),
        ("ins(%A, %B", "ins(%A", "type"),
        ("%a: f32, ", "", "argument"),
        ("%a: f32", "%a: f16", "f16"),
        ("yield %r : f32", "yield %r, %r : f32, f32", "yield"),
        ("tensor<4x3xf32>) outs", "tensor<5x3xf32>) outs", "%B"),
        ("} -> tensor<2x3xf32>", "} -> tensor<2x4xf32>", "result"),
    ],
)
def test_a_generic_that_disagrees_with_itself(old, new, cause):
    text = GOOD.replace(old, new)
    error = error_of(text)
    assert cause in error.message
    assert 2 <= error.line <= 7
    result = specialize(text + function(EXP), keep_going=True)
    assert result.text.startswith(text) and "linalg.exp" in result.text
    assert [warning.line for warning in result.report.warnings] == [error.line]


def test_the_error_shows_the_line_and_a_caret():
    lines = str(error_of(GOOD.replace("%o, %p", "%o %p"))).split("\n")
    assert lines[1:] == ["    %r = arith.addf %o %p : f32", "                       ^"]


def test_a_long_line_is_cut_and_escapes_are_not_echoed():
    shown = str(error_of('"a.b"() {s = "\x1b[2J' + "x" * 30 + '"} ) ' + "y" * 10**6))
    assert len(shown) < 400 and "\x1b" not in shown


def doubling_aliases(count):
    return "#a0 = [1, 2]\n" + "".join(f"#a{n + 1} = [#a{n}, #a{n}]\n" for n in range(count))


def chain(length):
    return "; ".join(f"%v{n + 1} = math.exp %{f'v{n}' if n else 'a'} : f32" for n in range(length))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (doubling_aliases(60), limits.MAX_ALIAS_GROWTH),
        ("#a0 = 1\n" + "".join(f"#a{n + 1} = #a{n}\n" for n in range(5000)), limits.MAX_ALIAS_NESTING),
        ("module {" * 10**5, limits.MAX_FILE_NESTING),
        (GOOD.replace("-> (i, k)", f"-> ({'(' * 500}i{')' * 500}, k)"), limits.MAX_OP_NESTING),
        (function(generic([f"d{n}" for n in range(65)], [], ": ", "", result="%s")), limits.MAX_LOOPS),
        (function(generic("i", ["4: i"], "4: i", chain(10_001), result="%v10001")), limits.MAX_PAYLOAD_OPS),
        (GOOD.replace("^bb0", " " * 2**21 + "^bb0"), limits.MAX_OP_BYTES),
    ],
    ids=["alias growth", "alias nesting", "file nesting", "op nesting", "loops", "payload", "op size"],
)
def test_past_a_limit_the_error_states_it(text, limit):
    assert str(limit) in error_of(text).message.replace(",", "")


def test_a_long_payload_needs_no_deep_recursion():
    text = function(generic("i", ["4: i"], "4: i", chain(1500), result="%v1500"))
    assert specialize(text, split_payloads=True).text.count("linalg.exp") == 1500


def test_shared_subexpressions_are_not_expanded():
    body = "; ".join(f"%v{n + 1} = arith.addf %v{n}, %v{n} : f32" for n in range(200)).replace("%v0", "%a")
    (op,) = specialize(function(generic("i", ["4: i"], "4: i", body, result="%v200"))).report.ops
    assert op.reason.code == "several-ops" and len(op.analysis["formula"]) < 2000


@pytest.mark.parametrize("fault", ['"open', "#dialect.name<open", "#dialect.name<)"])
def test_a_fault_before_the_first_comment_to_strip_is_a_located_error(fault):
    with pytest.raises(SpecializeError, match="closed") as raised:
        specialize(f"\nmodule attributes {{a = {fault}\n// comment\n", strip_comments=True)
    assert raised.value.line == 2
