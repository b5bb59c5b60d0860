"""Bounds on the input, far above real use. Past one, the input is refused at once."""

MAX_FILE_NESTING = 1000
MAX_OP_NESTING = 64
MAX_LOOPS = 64
MAX_OPERANDS = 1024
MAX_PAYLOAD_OPS = 10_000
MAX_OP_BYTES = 2 * 2**20
MAX_ALIAS_NESTING = 64
MAX_ALIAS_GROWTH = 2**18
