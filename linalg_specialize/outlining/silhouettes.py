"""A quick test of which argument may be which of a formula's tensors, by where it stands in the form."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from functools import lru_cache

from ..composites.composite import Composite
from ..composites.meaning import form_with, typical_values
from ..ir.reason import Refusal
from ..reals.forms import EXTENT, READ, Form


def silhouette(form: Form, tensor: int) -> Hashable:
    """The form without its numbers and its indices, and with only one tensor told from the others."""
    return frozenset(
        frozenset(
            (atom.kind, atom.kind == READ and atom.name == tensor, *(silhouette(arg, tensor) for arg in atom.args))
            for atom, _ in product
            if atom.kind != EXTENT
        )
        for product in form.terms
    )


@lru_cache(64)
def silhouettes_of(composite: Composite) -> set[tuple[Hashable, ...]]:
    """Those of its tensors, for each mix of constants."""
    found = set()
    for values in typical_values(composite.constants):
        with suppress(Refusal):
            form = form_with(composite, values)
            found.add(tuple(silhouette(form, tensor) for tensor in range(len(composite.tensors))))
    return found
