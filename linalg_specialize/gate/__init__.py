"""The only way to change a graph: a rule proposes, the prover accepts, and the rewriter commits."""
