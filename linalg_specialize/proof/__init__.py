"""The prover. It turns ops into terms in a normal form, so that equal terms mean equal values."""
