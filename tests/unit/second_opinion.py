"""Sets the search for counterexamples on pairs that the prover calls equal, where it must find none."""

from unittest.mock import patch

from linalg_specialize import compare
from linalg_specialize.comparison.difference import Difference, Spot


def _give_up(*arguments):
    raise Difference("the prover was not asked", Spot(0), Spot(0))


def counterexamples(first, second, **options):
    """Of each function that has one, by its name, whatever the prover would say."""
    with patch("linalg_specialize.comparison.texts.prove_equal", _give_up):
        verdicts = compare(first, second, **options).verdicts
    return {verdict.function: verdict.counterexample for verdict in verdicts if verdict.counterexample}


def is_proved(first, second, **options):
    """Fails if a function is proved and has a counterexample too."""
    comparison = compare(first, second, **options)
    if comparison.proved:
        assert not counterexamples(first, second, **options)
    return comparison.proved


def why_not_proved(first, second, **options):
    """The message of the first verdict that has one. The first text must be proved equal to itself."""
    assert is_proved(first, first, **options)
    messages = [verdict.message for verdict in compare(first, second, **options).verdicts if not verdict.proved]
    assert messages, "the two are proved equal"
    return messages[0]
