"""The custom syntax of another dialect may have a bracket with no partner. That is a warning, and the run goes on."""

import pytest

from linalg_specialize import SpecializeError, specialize

from .ops import EXP, function

GOOD = function(EXP)


def with_op(op):
    """Between two functions that can be rewritten."""
    return f"{GOOD}func.func @odd(%n: index) {{\n{op}\nreturn\n}}\n{GOOD.replace('@f', '@g')}"


@pytest.mark.parametrize(
    "op",
    [
        "my.switch %n { 0) { my.done } }",
        "%r = my.range [0, %n) : index",
        "my.range (0, %n]",
        "my.open ( %n",
        "my.close %n ]",
        "scf.execute_region { my.close ) }",
    ],
)
def test_the_op_passes_through_with_a_warning(op):
    text = with_op(op)
    result = specialize(text, verify=True)
    assert op in result.text
    assert result.text.count("linalg.exp") == 2
    assert [warning.line for warning in result.report.warnings] == [GOOD.count("\n") + 2]


def test_the_ops_after_a_lone_closing_bracket_are_rewritten():
    assert "linalg.exp" in specialize(GOOD.replace("{\n", "{\nmy.case 0)\n", 1)).text


def test_a_generic_with_such_an_op_in_its_payload_stays():
    text = GOOD.replace("linalg.yield", "my.case 0)\nlinalg.yield")
    result = specialize(text)
    assert result.text == text
    assert len(result.report.warnings) == 1


@pytest.mark.parametrize("op", ["scf.yield %n )", '"my.op"(%n] : (index) -> ()', "my.open {", "my.close }", ")"])
def test_brackets_that_must_pair_up_are_still_an_error(op):
    with pytest.raises(SpecializeError, match="close"):
        specialize(with_op(op), keep_going=True)
