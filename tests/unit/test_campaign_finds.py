"""Faults that `scripts/campaign` found, cut down."""

from linalg_specialize import specialize

from .programs import program


def test_an_op_that_is_hoisted_for_a_twin_without_flags_has_none():
    text = program(
        "c: tensor<4xi32>; k: tensor<4xi1>; s t: i32",
        "r = c[i] <- select(k[i], addi(s, t, then='overflow<nsw>'), subi(addi(s, t), s))",
    )
    output = specialize(text, verify=True).text
    assert "linalg.select" in output
    assert "nsw" not in output
