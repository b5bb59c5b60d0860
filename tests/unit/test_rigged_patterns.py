"""A proof for a pattern of extents is a proof over symbols, and no cache of what held for the first op."""

from contextlib import suppress

import pytest

from linalg_specialize import SpecializeError, compare, specialize
from linalg_specialize.catalog.entry import Call
from linalg_specialize.catalog.ops import OPS
from linalg_specialize.gate import proved, rewriter
from linalg_specialize.gate.proved import Replacement
from linalg_specialize.ir.constant import number
from linalg_specialize.ir.payload import CONSTANT, Expr
from linalg_specialize.ir.reason import Refusal
from linalg_specialize.ops.linalg import LinalgCall
from linalg_specialize.ops.reshapes import FlatReshape, Reshape
from linalg_specialize.ops.scalars import Scalar
from linalg_specialize.ops.sizes import Empty, FromElements
from linalg_specialize.proof.prover import Proof
from linalg_specialize.rules.one_op import rewrite_alone

from .programs import program
from .rigging import calls_of, change_rules, objections_of
from .steps import tensor, value


def functions(*extents):
    """For each `(rows, columns, length)`, an exp of a matrix, with a vector as an input that it does not use."""
    return "".join(
        program(
            f"x z: tensor<{rows}x{columns}xf32>; w: tensor<{length}xf32>", "r = z[i, j] <- first(exp(x[i, j]), w[0])"
        ).replace("@f", f"@f{place}")
        for place, (rows, columns, length) in enumerate(extents)
    )


TEXT = functions((4, 8, 32), (3, 5, 7))


def exp(source, output):
    return LinalgCall(Call(OPS["exp"], (source,), (output,)), 23)


def into_an_empty(x, shape):
    empty = Empty(tensor(*shape), ())
    return [empty, exp(x, empty.result)]


def reshaped(x, shape, groups):
    there = Reshape(tensor(*shape), x, groups)
    middle = exp(there.result, there.result)
    return [there, middle, Reshape(tensor(*x.type.shape), middle.result, groups)]


def with_constant_sizes(x, sizes):
    constants = [Scalar(value("%c", "index"), Expr(CONSTANT, "index", literal=number(each, "index"))) for each in sizes]
    shape, first = FromElements(tensor(2, element="index"), [each.result for each in constants]), exp(x, x)
    return [*constants, shape, first, FlatReshape(tensor(*x.type.shape), first.result, shape.result)]


def with_an_unused_collapse(x, length):
    """Nothing computes with the collapse, so only its type is wrong."""
    return [Reshape(tensor(length), x, ((0, 1),)), exp(x, x)]


# Each gives steps, from the matrix and the vector, that are right for 4x8 and 32 alone.
COINCIDENCES = {
    "a type with the first op's extents": lambda x, w: into_an_empty(x, (4, 8)),
    "a type with one of them": lambda x, w: into_an_empty(x, (x.type.shape[0], 8)),
    "constants for its extents": lambda x, w: with_constant_sizes(x, ("4", "8")),
    "a collapse into their product": lambda x, w: reshaped(x, (32,), ((0, 1),)),
    "a collapse into another extent that is their product": lambda x, w: reshaped(x, w.type.shape, ((0, 1),)),
    "the type of an unused collapse": lambda x, w: with_an_unused_collapse(x, 32),
    "another extent as the type of an unused collapse": lambda x, w: with_an_unused_collapse(x, *w.type.shape),
    "an expansion of the columns into twice the rows": lambda x, w: reshaped(
        x, (x.type.shape[0], 2, x.type.shape[0]), ((0,), (1, 2))
    ),
}


def propose(monkeypatch, steps_of):
    """The rule for one op now offers these steps first. With holes it offers nothing else."""

    def rigged(view, options):
        op = view.steps[-1].op
        with suppress(Refusal):
            steps = steps_of(*op.inputs)
            main = next(place for place, step in enumerate(steps) if isinstance(step, LinalgCall))
            yield Replacement(tuple(steps), {0: steps[-1].result}, main)
        if not op.outputs[0].type.has_holes:
            yield from rewrite_alone(view, options)

    change_rules(monkeypatch, lambda rule: rigged if rule is rewrite_alone else rule)


def is_right(output):
    try:
        return compare(TEXT, output).proved
    except SpecializeError:
        return False


@pytest.mark.parametrize("name", COINCIDENCES)
def test_what_is_right_for_the_first_op_alone_is_refused_for_the_pattern(monkeypatch, name):
    honest = specialize(TEXT, target=23).text.split("@f1")
    propose(monkeypatch, COINCIDENCES[name])
    proofs, objections = calls_of(monkeypatch, proved, "prove"), objections_of(monkeypatch)
    output = specialize(TEXT, target=23).text
    assert [old[-1].result.type.has_holes for old, *_ in proofs[:2]] == [True, False]
    assert "two extents to be equal" in objections[0]
    first, second = output.split("@f1")
    assert first != honest[0] and "linalg.exp" in first, "with its own extents, the first op takes the steps"
    assert second == honest[1]
    assert is_right(output)
    monkeypatch.setattr(proved, "prove", lambda *arguments: Proof())
    assert not is_right(specialize(TEXT, target=23).text), "without the proof, the second op gets them too"


def test_what_is_right_for_any_extents_is_proved_once_and_written_with_each_ops_own(monkeypatch):
    propose(monkeypatch, lambda x, w: into_an_empty(x, x.type.shape))
    proofs = calls_of(monkeypatch, proved, "prove")
    output = specialize(TEXT, target=23).text
    assert len(proofs) == 1
    assert "tensor.empty() : tensor<4x8xf32>" in output and "tensor.empty() : tensor<3x5xf32>" in output
    assert is_right(output)


@pytest.mark.parametrize("extents", [(5, 5, 7), (3, 5, 3), (1, 5, 7), (3, 5, 1), ("?", 5, 7), (0, 5, 7)])
def test_an_op_with_another_pattern_gets_its_own_attempt(monkeypatch, extents):
    attempts = calls_of(monkeypatch, rewriter, "attempt")
    specialize(functions((4, 8, 32), (2, 3, 6), extents), target=23, verify=True)
    assert [view.steps[-1].result.type.shape[1] for _, view, _ in attempts] == [8, 5]


def test_what_is_right_for_equal_extents_is_not_used_for_unequal_ones(monkeypatch):
    propose(monkeypatch, lambda x, w: into_an_empty(x, x.type.shape[::-1]))
    output = specialize(functions((4, 4, 7), (3, 5, 7), (6, 6, 2)), target=23, verify=True).text
    assert ["tensor.empty" in function for function in output.split("func.func")[1:]] == [True, False, True]
