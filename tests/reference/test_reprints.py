"""A text is proved equal to what real MLIR prints of it. Across op forms, only an unknown op may stop that."""

import re

import pytest

from linalg_specialize import compare

from .. import corpus
from .mlir import COMPILER_RELEASE, WHOLE_FILE, opt, opt_each
from .passes import with_named_weights

# The generic op form of these has other words, and the tool has no definition to match them by.
UNKNOWN_OP = re.compile(r"must match.*, as (?:the tool has no definition|the payload holds|it names a library_call)")
NETWORKS = ["jax-gqa-moe-int8", "torch-convzoo", "torch-quant-w4w8", "torch-qwen3-sdpa-f16"]
CUSTOM, QUOTED = (WHOLE_FILE, "--mlir-print-debuginfo"), (WHOLE_FILE, "--mlir-print-op-generic")
# MLIR respells an affine set, a map within an encoding and a vector in a payload, which count by their words.
KNOWN_GAPS = {"symbols", "tensor_encoding", "reciprocal_vector_elements"}
SPELLINGS = """
func.func private @declared(%named: f32, %too: i32 {mine.b, mine.a = 1}) -> f32
"func.func"() <{function_type = (f32) -> f32, "sym_name" = "quoted"}> ({
^entry(%x: f32):
  "func.return"(%x) : (f32) -> ()
}) : () -> ()
func.func @"f"(%s: f32, %n: i32, %m: memref<f32>, %t: tensor<4xf32>)
    -> (f32, tensor<4xf32>, tensor<LONGxi8>, tensor<1xf32>) {
  %a = func.call @declared(%s, %n) : (f32, i32) -> f32
  %b = func.call @quoted(%a) : (f32) -> f32
  %opaque = linalg.generic {iterator_types = ["parallel"], indexing_maps = [affine_map<(row) -> (row)>]}
      outs(%t : tensor<4xf32>) {
  ^payload(%old: f32):
    %loaded = memref.load %m[] : memref<f32>
    linalg.yield %loaded : f32
  } -> tensor<4xf32>
  %listed = arith.constant dense<NUMBERS> : tensor<LONGxi8>
  %resource = arith.constant dense_resource<used> : tensor<1xf32>
  func.return %b, %opaque, %listed, %resource : f32, tensor<4xf32>, tensor<LONGxi8>, tensor<1xf32>
}
{-# dialect_resources: {builtin: {unused: "0x0400000000000040", used: "0x040000000000803f"}} #-}
""".replace("LONG", "120").replace("NUMBERS", str(list(range(120))))


def unproved(first, second, release=COMPILER_RELEASE):
    return [verdict.message for verdict in compare(first, second, target=release).verdicts if not verdict.proved]


@pytest.mark.parametrize("release", [19, 22, 24])
def test_what_a_printer_respells_makes_no_difference(release):
    assert not unproved(SPELLINGS, opt(release, SPELLINGS, *CUSTOM), release)


def test_the_small_files_of_the_corpus():
    texts = {corpus.name(path): corpus.read(path) for path in corpus.NEAR_MISSES + corpus.HEAVY_OPS + corpus.CHAINS}
    custom, quoted = (opt_each(COMPILER_RELEASE, texts, *flags) for flags in (CUSTOM, QUOTED))
    assert {name for name, text in texts.items() if unproved(text, custom[name])} == KNOWN_GAPS
    stopped = {name: found for name, text in texts.items() if (found := unproved(text, quoted[name]))}
    assert {name for name, found in stopped.items() if not all(map(UNKNOWN_OP.search, found))} <= KNOWN_GAPS
    assert len(stopped) < 0.1 * len(texts)


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network(name):
    text = with_named_weights(corpus.model(name))
    assert not [found for flags in (CUSTOM, QUOTED) for found in unproved(text, opt(COMPILER_RELEASE, text, *flags))]
