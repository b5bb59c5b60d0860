"""Rewrites each network of the corpus once, for all the tests that look at it."""

import re
from functools import cache

from linalg_specialize import specialize

from .. import corpus

GENERIC = re.compile(r'linalg\.generic \{|"linalg\.generic"\(')


@cache
def rewritten(path, **options):
    return specialize(corpus.read(path), **options)
