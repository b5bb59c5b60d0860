"""The formulas of catalog entries, in the index notation.

    O[n, w, f] += cast(I[n, stride*w + dilation*kw, c]) * cast(K[kw, c, f])

- `O` is the output. `+=` accumulates; a bare `O` on the right is the running value, for other combiners.
- `+`, `-`, `*` and calls name the scalar functions of `functions.py`.
- `cast` converts to the output's element type, signed unless the op says otherwise; `ucast` is always unsigned.
- Indexed operands come in order of appearance, then bare ones, which are scalars.
- An operand after `;` gives loops their extents and is never read.
- The n-th axis with a `stride*` takes the n-th stride and dilation.
- `[...]` stands for the axes that the op's `Indexing` gives.
"""

from __future__ import annotations

import ast

from ..records import NamedTuple
from .notation import Expression, expression_of, subscripts_of

OUTPUT = "O"


class Subscript(NamedTuple):
    """A loop, or a loop plus a window loop; `strided` if attributes scale the two."""

    loop: int
    window: int | None = None
    strided: bool = False


class Formula(NamedTuple):
    """A parsed formula. `inputs` are in the order of the operands, and `scalars` names the bare ones."""

    inputs: dict[str, tuple[Subscript, ...]]
    output: tuple[Subscript, ...]
    term: Expression
    scalars: frozenset[str]

    @property
    def stride_count(self) -> int:
        return sum(axis.strided for axes in self.inputs.values() for axis in axes)

    @property
    def has_window(self) -> bool:
        return any(axis.window is not None for axes in self.inputs.values() for axis in axes)

    @property
    def casts(self) -> bool:
        return not {"cast", "ucast"}.isdisjoint(self.term.names)

    @property
    def is_sum(self) -> bool:
        """Whether it adds to the output's running value."""
        return self.term.name == "add" and Expression(OUTPUT) in self.term.args

    @property
    def reads(self) -> list[str]:
        """The inputs whose elements are used."""
        names = self.term.names
        return [name for name in self.inputs if name in names]


def _names_in(index: ast.expr) -> list[str]:
    if isinstance(index, ast.BinOp):
        return _names_in(index.left) + _names_in(index.right)
    return [index.id] if isinstance(index, ast.Name) else []


def parse_formula(text: str, loops: list[str]) -> Formula:
    indexed: dict[str, tuple[Subscript, ...]] = {}
    bare: dict[str, tuple[Subscript, ...]] = {}

    def axis(node: ast.expr) -> Subscript:
        names = _names_in(node)
        loop, *window = (loops.index(name) for name in names if name not in ("stride", "dilation"))
        return Subscript(loop, window[0] if window else None, "stride" in names)

    def record_operand(node: ast.expr, part: Expression) -> None:
        if isinstance(node, ast.Subscript):
            indexed[part.name] = tuple(axis(each) for each in subscripts_of(node) if not isinstance(each, ast.Constant))
        elif isinstance(node, ast.Name):
            bare[part.name] = ()

    def term(node: ast.expr) -> Expression:
        return expression_of(node, record_operand)

    statement, *shapes = ast.parse(text).body
    match statement:
        case ast.AugAssign(target, ast.Add(), value):
            body = Expression("add", (term(target), term(value)))
        case ast.Assign([output], value):
            term(output)
            body = term(value)
        case _:
            raise ValueError(f"not index notation: {text}")
    for shape in shapes:
        assert isinstance(shape, ast.Expr)
        term(shape.value)
    bare.pop(OUTPUT, None)
    output_axes = indexed.pop(OUTPUT, ())
    return Formula(indexed | bare, output_axes, body, frozenset(bare))
