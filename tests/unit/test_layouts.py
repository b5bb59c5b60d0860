"""The search for a contraction's layout skips what is too dear, and still gives the cheapest first."""

from random import Random

import pytest

from linalg_specialize import specialize
from linalg_specialize.matchers import layouts

from .programs import program
from .rigging import calls_of
from .steps import structured


def contraction(first, second, output, extents):
    """The arguments and the line of an op whose operands have these loops."""
    shapes = ["".join(f"{extents[loop]}x" for loop in loops) for loops in (first, second, output)]
    arguments = "; ".join(f"{name}: tensor<{shape}f32>" for name, shape in zip("xyz", shapes))
    first, second, output = map(", ".join, (first, second, output))
    return arguments, f"r = z[{output}] <- addf(out, mulf(x[{first}], y[{second}]))"


@pytest.mark.parametrize("seed", range(30))
def test_layouts_come_as_if_all_were_found_and_sorted(seed):
    rng = Random(seed)
    batch, rows, columns, summed = (
        loops[: rng.randint(least, len(loops))] for loops, least in (("ab", 0), ("cde", 1), ("fg", 0), ("KL", 1))
    )
    operands = [batch + rows + summed, batch + summed + columns, batch + rows + columns]
    operands = [rng.choice([loops, rng.sample(loops, len(loops))]) for loops in operands]
    op = structured(*contraction(*operands, {loop: rng.choice([2, 3, "?"]) for loop in "abcdefgKL"}))
    keeps_order = rng.random() < 0.5
    found = [layout for _, group in layouts._groups(op, 22, keeps_order=keeps_order) for layout in group]
    assert found
    assert list(layouts.layouts(op, 22, keeps_order=keeps_order)) == sorted(found, key=lambda layout: layout.cost)


def test_few_of_the_thousands_of_layouts_of_a_gate_on_twelve_qubits_are_made(monkeypatch):
    made = calls_of(monkeypatch, layouts._Search, "_layout")
    gate = contraction("dhMN", "abcMefgNijkl", "abcdefghijkl", dict.fromkeys("abcdefghijklMN", 2))
    assert "linalg.matmul" in specialize(program(*gate), target=22, verify=True).text
    assert len(made) < 20
