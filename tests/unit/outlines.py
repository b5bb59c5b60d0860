"""Outlines small inputs, and proves each output."""

from linalg_specialize import specialize


def outlined(text, outline="all", **options):
    """No op is rewritten, unless the options ask for that."""
    return specialize(text, outline=outline, **({"verify": True, "skip": "*"} | options))


def names_in(text, outline="all", **options):
    return [each.name for each in outlined(text, outline, **options).report.composites]


def misses_in(text, outline="all", **options):
    """Of a text that must be left as it is."""
    result = outlined(text, outline, **options)
    assert (result.text, result.report.composites) == (text, ())
    return [f"{each.name}: {each.message}" for each in result.report.near_misses]


def own(folder, formula):
    """The options that outline a formula called `own`."""
    (path := folder / "own.formulas").write_text(formula)
    return {"outline": "own", "formulas": path}
