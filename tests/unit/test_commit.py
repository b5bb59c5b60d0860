"""The way from a proposal into the graph: what the gate refuses, what a commit keeps, and what it clears away."""

import re
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from linalg_specialize import specialize
from linalg_specialize.gate import proved, rewriter
from linalg_specialize.gate.twins import Twins
from linalg_specialize.graph.nodes import Op
from linalg_specialize.ir.reason import Refusal
from linalg_specialize.kernels.kernel import AddedKernel

from .programs import program
from .rigging import calls_of

FLOATS = "x y z: tensor<4x4xf32>; u v w: tensor<4xf32>; s: f32; flag: i1"
COLUMNS = "z: tensor<4x1xf32>; u w: tensor<4xf32>"
SQUARE = "tensor<4x4xf32>"


def rewritten(text, **options):
    return specialize(text, target=23, verify=True, **options)


def ops_in(text, **options):
    return re.findall(r"(?:linalg|tensor)\.(?!yield)(\w+)", rewritten(text, **options).text)


def hiding_an_input(honest, view):
    hidden = {honest.results[1]: view.steps[-1].op.inputs[0]}
    return honest._replace(steps=[step.with_values(lambda each: hidden.get(each, each)) for step in honest.steps])


@pytest.mark.parametrize(
    ("lie", "objection"),
    [
        (lambda honest, _: honest._replace(results={0: honest.results[0]}), "would be dropped"),
        (lambda honest, _: honest._replace(results={**honest.results, 2: None}), "would be dropped"),
        (lambda honest, _: honest._replace(results=dict.fromkeys((0, 1), honest.results[0])), "would be one value"),
        (hiding_an_input, "would hide an old one"),
    ],
)
def test_the_gate_refuses_what_the_graph_could_not_hold(monkeypatch, lie, objection):
    calls = calls_of(monkeypatch, rewriter, "attempt")
    assert ops_in(program(FLOATS, "r, q = w[i], w[i] <- exp(u[i]), exp(v[i])"), split_payloads=True) == ["exp"] * 2
    rule, view, options = calls[0]
    honest = proved.attempt(rule, view, options).proved.replacement
    with pytest.raises(Refusal) as refusal:
        proved.Proved(view, lie(honest, view), options)
    assert objection in refusal.value.reason.message


def with_attributes(text, attributes):
    """They go on the last generic."""
    before, _, after = text.rpartition("linalg.generic {")
    return f"{before}linalg.generic {{{attributes}, {after}"


def test_attributes_go_to_the_main_op_alone_unless_it_would_read_them():
    text = program(FLOATS, "r = z[i, j] <- addf(x[i, j], u[i])")
    result = rewritten(with_attributes(text, "mine = 1, dimension = 2"))
    assert re.findall(r".*(linalg\.\w+).*\{(.*)\}", result.text) == [("linalg.add", "mine = 1, dimension = 2")]
    assert result.report.ops[0].result == "linalg.add"
    text = program(FLOATS, "r = z[i, j] <- x[j, i]")
    output = rewritten(with_attributes(text, "mine = 1, permutation = 2")).text
    assert "{mine = 1}" in output and "permutation = 2" not in output


def test_each_of_two_ops_that_share_a_proof_keeps_its_own_aliases():
    text = program(FLOATS, "r = w[i] <- exp(u[i])", "q = w[i] <- exp(u[i])")
    for alias in ("!first", "!second"):
        text = f"{alias} = tensor<4xf32>\n" + text.replace("outs(%w : tensor<4xf32>)", f"outs(%w : {alias})", 1)
    assert re.findall(r"outs\(%w : (\S+)\) -> (\S+)", rewritten(text).text) == [("!first",) * 2, ("!second",) * 2]


def test_equal_ops_share_a_proof_until_the_memo_is_full(monkeypatch):
    text = program(FLOATS, *(f"e{at} = w[i] <- {name}(u[i])" for at, name in enumerate(["exp", "log"] * 2)))
    for capacity, expected in ((2, 2), (0, 4)):
        with monkeypatch.context() as patch:
            patch.setattr(rewriter, "CAPACITY", capacity)
            calls = calls_of(patch, proved, "prove")
            assert ops_in(text) == ["exp", "log"] * 2
            assert len(calls) == expected


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        ("exp(x[i, j])", ["exp"]),
        ("exp(x[j, i])", ["empty", "transpose", "exp"]),
        ("addf(out, x[j, i])", ["empty", "transpose", "add"]),
        ("addf(out, mulf(x[i, K], x[K, j]))", ["matmul"]),
    ],
)
def test_ops_with_one_pattern_of_extents_share_one_search_and_its_proof(monkeypatch, payload, expected):
    text = "".join(program(f"x z: tensor<{n}x{n}xf32>", f"r = z[i, j] <- {payload}") for n in (4, 5))
    attempts, proofs = calls_of(monkeypatch, rewriter, "attempt"), calls_of(monkeypatch, proved, "prove")
    output = specialize(text, target=23).text
    assert re.findall(r"(?:linalg|tensor)\.(?!yield)(\w+)", output) == expected * 2
    assert len(attempts) == 1
    assert all(old[-1].result.type.has_holes for old, *_ in proofs)
    assert len(proofs) == (1 if len(expected) == 1 else 2), "of several ops, the report asks what --emit best gives"


def test_where_a_pattern_has_no_rewrite_each_op_is_tried_with_its_own_extents(monkeypatch):
    text = "".join(program(f"x z: tensor<{n}xf32>", "r = z[i] <- exp(exp(x[i]))") for n in (4, 5))
    attempts = calls_of(monkeypatch, rewriter, "attempt")
    assert specialize(text, target=23).text == text
    types = [view.steps[-1].result.type for _, view, _ in attempts]
    assert [(type.shape, type.has_holes) for type in types] == [((4,), True), ((4,), False), ((5,), False)]


def test_a_pattern_whose_first_op_saw_other_constants_is_searched_anew():
    first = program("x z: tensor<4xf32>", "%s = arith.constant 1.0 : f32", "r = z[i] <- divf(s, x[i])")
    second = first.replace("4xf32", "5xf32").replace("1.0", "2.0").replace("@f", "@g")
    assert ops_in(first + second) == ["reciprocal", "empty", "fill", "div"]


def broadcasting(name, source):
    return f"{name} = z[i, j] <- addf(x[i, j], {source}[i])"


def test_added_ops_are_shared_only_if_their_operands_are_the_same():
    same, other = (program(FLOATS, broadcasting("r", "u"), broadcasting("q", source)) for source in "uv")
    assert ops_in(same) == ["empty", "broadcast", "add", "add"]
    assert ops_in(other) == ["empty", "broadcast", "add", "broadcast", "add"]


def test_added_ops_are_shared_only_within_a_block():
    text = program(FLOATS, "scf.if %flag {", broadcasting("e", "u"), "}", broadcasting("r", "u"))
    assert ops_in(text) == ["empty", "broadcast", "add"] * 2


def test_an_op_that_has_a_name_or_carries_attributes_is_not_shared():
    assert ops_in(program(FLOATS, "r = w[i] <- exp(u[i])", "q = w[i] <- exp(u[i])")) == ["exp"] * 2
    text = program(COLUMNS, *(f"{name} = z[i, 0] <- exp(u[i])" for name in "rq"))
    assert ops_in(text) == ["collapse_shape"] + ["exp", "expand_shape"] * 2


def test_two_writes_that_look_alike_are_both_done():
    text = program("x: memref<4x1xf32>", *["x[i, 0] <- exp(out)"] * 2)
    assert ops_in(text) == ["exp"] * 2


def test_an_added_reshape_that_undoes_another_goes_and_the_users_own_stays():
    expand = "%x = tensor.expand_shape %u [[0, 1]] output_shape [4, 1] : tensor<4xf32> into tensor<4x1xf32>"
    text = program(FLOATS.replace("x y", "y"), expand, "r = w[i] <- exp(x[i, 0])")
    assert ops_in(text) == ["expand_shape", "exp"]
    assert ops_in(text, raise_=True) == ["exp"]
    assert rewritten(text).report.ops[0].result == "linalg.exp"


def test_a_helper_between_two_rewritten_ops_goes_once_it_is_unused():
    text = program(COLUMNS, "e = z[i, 0] <- exp(u[i])", "r = w[i] <- log(e[i, 0])")
    assert ops_in(text) == ["collapse_shape", "exp", "log"]


TRANSPOSE = f"%t = linalg.transpose ins(%y : {SQUARE}) outs(%e : {SQUARE}) permutation = [1, 0]"
MATMUL = "r = z[i, j] <- addf(out, mulf(x[i, K], t[K, j]))"


def test_raising_removes_what_it_leaves_unused_and_says_where_it_went():
    text = program(FLOATS, f"%e = tensor.empty() : {SQUARE}", "t = e[i, j] <- y[j, i]", MATMUL)
    assert ops_in(text) == ["empty", "transpose", "matmul"]
    assert ops_in(text, raise_=True) == ["matmul"]
    transpose, matmul = rewritten(text, raise_=True).report.ops
    assert (transpose.into, matmul.into) == ({"line": matmul.line, "column": matmul.column}, None)


def test_an_op_with_several_results_goes_only_with_the_last_use_of_any():
    lines = "e, f = z[i, j], z[i, j] <- sin(x[i, j]), cos(x[i, j])", TRANSPOSE, MATMUL
    assert ops_in(program(FLOATS, *lines), raise_=True) == ["matmul"]
    assert ops_in(program(FLOATS, *lines, "q = z[i, j] <- f[i, j]"), raise_=True) == ["generic", "matmul", "copy"]


def test_raising_removes_an_op_once_though_it_was_used_twice():
    lines = "e = z[i, j] <- sin(x[i, j])", "t = e[i, j] <- first(y[j, i], e[i, j])", MATMUL
    assert ops_in(program(FLOATS, *lines), raise_=True, sources="all") == ["matmul"]


def test_raising_removes_an_op_once_though_two_of_its_results_were_used():
    both = "f, g = z[i, j], z[i, j] <- sin(x[i, j]), cos(x[i, j])"
    lines = both, "e = z[i, j] <- sin(addf(f[i, j], g[i, j]))", TRANSPOSE, MATMUL
    assert ops_in(program(FLOATS, *lines), raise_=True) == ["matmul"]


def test_ops_that_take_over_the_results_of_a_split_op_are_not_shared():
    lines = [f"{names} = w[i], w[i] <- exp(u[i]), log(u[i])" for names in ("r, e", "f, q")]
    lines += ["g = w[i] <- addf(e[i], f[i])"]
    assert ops_in(program(FLOATS, *lines), split_payloads=True) == ["exp", "log", "exp", "log", "add"]


@pytest.mark.parametrize(("raise_", "added"), [(False, ["linalg.add"]), (True, ["linalg.broadcast", "linalg.add"])])
def test_a_twin_is_not_even_added_unless_raising_may_want_it(monkeypatch, raise_, added):
    commits, commit = [], rewriter.Rewriter.commit

    def watched(self, proposal):
        new_ops = commit(self, proposal)
        commits.append([op.kernel.name for op in new_ops])
        return new_ops

    monkeypatch.setattr(rewriter.Rewriter, "commit", watched)
    text = program(FLOATS, broadcasting("r", "u"), broadcasting("q", "u"))
    assert ops_in(text, raise_=raise_) == ["empty", "broadcast", "add", "add"]
    assert commits[:2] == [["tensor.empty", "linalg.broadcast", "linalg.add"], added]


def test_an_op_shares_its_proof_whether_or_not_its_one_result_is_used(monkeypatch):
    calls = calls_of(monkeypatch, proved, "prove")
    assert ops_in(program(FLOATS, "e = w[i] <- exp(u[i])", "r = w[i] <- exp(u[i])")) == ["exp"] * 2
    assert len(calls) == 1


def test_neither_the_main_op_nor_one_that_takes_over_a_result_is_a_helper(monkeypatch):
    calls = calls_of(monkeypatch, rewriter, "attempt")
    assert ops_in(program(COLUMNS, "r = z[i, 0] <- exp(u[i])")) == ["collapse_shape", "exp", "expand_shape"]
    _, view, options = calls[0]
    honest = proved.attempt(*calls[0]).proved
    assert [new.is_helper for new in honest.new_ops] == [True, False, False]
    assert proved.Proved(view, honest.replacement._replace(main=None), options).main_step is None


def test_a_twin_is_sought_for_helpers_alone(monkeypatch):
    calls = calls_of(monkeypatch, Twins, "earlier_twin")
    assert ops_in(program(COLUMNS, "r = z[i, 0] <- exp(u[i])")) == ["collapse_shape", "exp", "expand_shape"]
    assert [kernel.name for _, _, kernel, _ in calls] == ["tensor.collapse_shape"]


def test_an_added_op_serves_only_later_ops_and_only_as_it_was_added():
    kernel = Mock(AddedKernel, text=Mock(without_names=lambda words: b"fill"), reads_tensors=False)
    earlier, here, later = (SimpleNamespace(block="entry", start=start, words=()) for start in range(3))
    helper, helpers = Mock(Op, site=here, kernel=kernel, operands=("s",), is_erased=False), Twins(Mock())
    helpers.add(helper, kernel)
    assert [helpers.earlier_twin(site, kernel, ("s",)) for site in (earlier, here, later)] == [None, None, helper]
    helper.operands = ("t",)
    assert helpers.earlier_twin(later, kernel, ("s",)) is None
    helper.operands, helper.is_erased = ("s",), True
    assert helpers.earlier_twin(later, kernel, ("s",)) is None


def test_a_rewritten_op_stays_when_it_loses_its_last_use():
    text = program("u v w: tensor<4xf32>", "t = w[i] <- exp(u[i])", "r = w[i] <- first(v[i], t[i])")
    assert "%t = linalg.exp" in specialize(text, verify=True).text


def test_added_ops_are_not_shared_if_their_aliases_differ():
    maps = {"#first": "affine_map<(i, j, k) -> (j, i, k)>", "#second": "affine_map<(i, j, k) -> (i, k, j)>"}
    text = program(
        "x z: tensor<4x4x4xf32>",
        "r = z[i, j, k] <- exp(addf(x[j, i, k], z[i, j, k]))",
        "q = z[i, j, k] <- exp(addf(x[i, k, j], z[i, j, k]))",
    )
    for alias, indexing in maps.items():
        text = f"{alias} = {indexing}\n{text.replace(indexing, alias)}"
    output = specialize(text, emit="category", split_payloads=True, verify=True).text
    assert all(f"indexing_maps = [{alias}," in output for alias in maps)


def test_a_result_that_is_reshaped_keeps_the_alias_of_its_output():
    text = program("x: tensor<4xf32>; z: tensor<4x1xf32>", "r = z[i, 0] <- exp(x[i])")
    text = "!column = tensor<4x1xf32>\n" + text.replace("tensor<4x1xf32>", "!column")
    assert "into !column" in specialize(text).text


def test_an_added_reshape_gets_a_name_where_the_result_had_none():
    text = program(
        "a: tensor<2x3x4xf32>; b: tensor<4x5xf32>; c: tensor<2x3x5xf32>",
        "unused = c[h, i, j] <- addf(out, mulf(a[h, i, K], b[K, j]))",
    )
    assert " = tensor.expand_shape" in specialize(text.replace("%unused = ", ""), target=19, verify=True).text
