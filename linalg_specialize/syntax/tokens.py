"""MLIR's tokens, as fragments of regular expressions. Every pattern that reads MLIR text is built from these.

No group is possessive, here or elsewhere: Python before 3.11.5 matches those wrongly.
"""

COMMENT = rb"//[^\r\n]*+"
# What may stand between two tokens. Looking for a `/` first spares setting up the repetition.
BLANK = rb"\s*+(?>(?!/)|(?:%b\s*+)*)" % COMMENT

WORD = rb"[a-zA-Z_][a-zA-Z0-9_$.]*+"  # linalg.generic, ins, f32
WORD_START = rb"(?<![\w$.%#!@^-])"  # for searches, which may begin within a token
WORD_END = rb"(?![\w$.])"
SUFFIX = rb"(?:[0-9]++|[a-zA-Z_$.-][a-zA-Z0-9_$.-]*+)"  # what follows %, ^, # or !

VALUE_NAME = rb"%" + SUFFIX  # %0, %arg.1
RESULT_NUMBER = BLANK + rb"\#\d++"  # the #1 of %r#1
VALUE = rb"%b(?:%b)?" % (VALUE_NAME, RESULT_NUMBER)
BLOCK = rb"\^" + SUFFIX  # ^bb0
SIGIL_NAME = rb"[#!]" + SUFFIX  # #map, !type, #arith.fastmath
ALIAS_SUFFIX = rb"(?:\d++|[a-zA-Z_$-][\w$-]*+(?!\.))(?!<)"  # a name with a dot or a body belongs to a dialect
ALIAS = rb"[#!]" + ALIAS_SUFFIX
SHORT_STRING = rb'"(?:[^"\\\n]{1,256}+|\\.){0,16}"'  # `skip_string` takes any length
SYMBOL = rb'@(?:%b|"(?:[^"\\\n]|\\.)*")' % WORD  # @main
FLOAT = rb"\d++\.\d*+(?:[eE][+-]?\d++)?"
INT = rb"(?:0x[0-9a-fA-F]++|\d++)"
SHAPE = rb"(?:(?:\d++|[?*]|\[(?:[\s\d]|%b)+\])%bx)+" % (COMMENT, BLANK)  # the 4x?x[8]x of a type
