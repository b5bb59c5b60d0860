"""The grammar reads whole files, our driver builds Lark's own trees, and the scanner finds what the grammar finds."""

import lark
import pytest

from linalg_specialize import SpecializeError, parse, specialize
from linalg_specialize.syntax.grammar import grammar_text, lark_parser
from linalg_specialize.syntax.parser import parse_span
from linalg_specialize.syntax.source import Source
from linalg_specialize.syntax.tree import Token, leaves

from .. import corpus
from .whole_file import ops_by_grammar, ops_by_scanner

EVERYTHING = r"""
#set = affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 <= 7, d0 mod 2 == 0)>
#url = #foo<http://x/{[(<">)">)]}>
!pair = tuple<i32, complex<f32>>
#here = loc(callsite("f"("a.py":1:2) at fused<"m">["b.py":3:4 to 5:6, unknown]))
"builtin.module"() <{sym_name = "m"}> ({
  %linalg.generic, %two:2 = "t.constants"() {
    a = dense<[[1, -2], [0x3, 4]]> : tensor<2x2xi8>, b = dense<(1.0, -2.5e-3)> : tensor<complex<f32>>,
    c = dense<"0xCAFE"> : vector<2x[4]xi8>, d = sparse<[[0, 1]], [1.5]> : tensor<2x2xf32>,
    e = array<i32: 1, 2>, f = array<i1>, g = dense_resource<blob> : tensor<?x0xf8E4M3FN, #url>,
    h = @a::@"b c", i = distinct[0]<unit>, j = strided<[?, 1], offset: ?>, "k k" = [true, {l}, #set],
    m = (i32) -> ((i32) -> i32, none), n = "linalg.generic", o = #t.a<a -> b, {c >= 1}> : i32, linalg.generic
  } : () -> (!pair, memref<*xf32, 1>, !t.t<"}">) loc(#here)
  "t.branch"(%two#1)[^next, ^next] : (!t.t<"}">) -> ()
^next(%x: tensor<4xf32> loc(unknown)):
  "t.regions"() ({}, {
    // "linalg.generic"() : () -> ()
    %y = "linalg.generic"(%x, %x) ({
    ^bb0(%a: f32, %o: f32):
      %e = "math.exp"(%a) : (f32) -> f32
      "linalg.yield"(%e) : (f32) -> ()
    }) {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], operandSegmentSizes = array<i32: 1, 1>,
        iterator_types = [#linalg.iterator_type<parallel>]} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  }) : () -> ()
}) : () -> ()
{-# dialect_resources: {builtin: {blob: "0x04000000"}}, external_resources: {a: {b: true}} #-}
"""


def test_the_whole_generic_form_parses_and_holds_one_linalg_op():
    assert [name for name, *_ in ops_by_grammar(EVERYTHING)] == ["generic"]
    assert ops_by_scanner(EVERYTHING) == ops_by_grammar(EVERYTHING)
    assert '%y = "linalg.exp"(%x, %x)' in specialize(EVERYTHING, strict=True).text


def test_the_scanner_finds_what_the_grammar_finds_in_a_network():
    text = corpus.model("torch-gpt2.opgeneric")
    found = ops_by_scanner(text)
    assert len(found) == len(parse(text).ops) > 500
    assert found == ops_by_grammar(text)


def test_strict_mode_refuses_what_it_cannot_see_into():
    with pytest.raises(SpecializeError, match=r"custom syntax of func\.func is opaque"):
        specialize(corpus.read(corpus.NETWORK), strict=True)


def test_the_table_driver_builds_the_trees_that_lark_builds():
    reference = lark_parser(grammar_text())

    def plain(branch):
        if isinstance(branch, Token | lark.Token):
            return (branch.type, str(branch))
        return (str(getattr(branch, "rule", None) or branch.data), [plain(child) for child in branch.children])

    network = corpus.read(corpus.NETWORK)
    ops = [op.text for text in (network, specialize(network, emit="best").text) for op in parse(text)]
    for text, rule in [(EVERYTHING, "file"), *((op, "operation") for op in ops)]:
        source = Source(text.encode(), "")
        tree = parse_span(source, 0, source.size, rule)
        session = reference.parse_interactive(start=rule)
        for token in leaves(tree):
            session.feed_token(lark.Token(token.type, str(token)))
        assert plain(tree) == plain(session.feed_eof())
