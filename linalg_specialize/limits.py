"""Bounds on the input, far above real use. Past one, the input is refused at once."""

FILE_NESTING = 1000
OP_NESTING = 64
LOOPS = 64
OPERANDS = 1024
PAYLOAD_OPS = 10_000
OP_BYTES = 2 * 2**20
ALIAS_NESTING = 64
ALIAS_GROWTH = 2**18
