"""Types, affine maps, payload expressions and the structured op: immutable, and free of source text."""
