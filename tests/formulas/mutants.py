"""Formulas that differ from another in one place, and compute something else."""

import ast
import copy
import random

from .plain import CONSTANTS, UNDEFINED, Formula, free_letters, letters_of

SQUARE = ((3,),) * 6  # with equal extents, any index fits any axis

_OPERATORS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
_FUNCTIONS = {"exp": "tanh", "tanh": "erf", "erf": "tanh", "sqrt": "log", "mean": "sum", "sum": "mean"}


def mutants_of(formula):
    tree, found = ast.parse(formula.text), {}
    for number, line in enumerate(tree.body[0].body):
        for node in list(_parts(line.value)):
            for changed in _changes(node, formula):
                mutant = Formula(ast.unparse(_replaced(tree, node, changed)))
                mutant.tensors, mutant.letters = formula.tensors, formula.letters
                found[mutant.text] = mutant
        if summed := sorted(free_letters(line.value, formula.letters) - set(left := formula.lines[number][1])):
            mutant = Formula(ast.unparse(_replaced(tree, line.targets[0], _read("_", left[:-1] + summed[0]))))
            mutant = Formula(mutant.text.replace("_[", f"{formula.lines[number][0]}["))
            found[mutant.text] = mutant
    return [mutant for mutant in found.values() if _is_bound(mutant) and _differs(mutant, formula)]


def _parts(node):
    yield node
    operands = (getattr(node, field) for field in ("left", "right", "operand") if hasattr(node, field))
    for operand in node.args if isinstance(node, ast.Call) else operands:
        yield from _parts(operand)


def _changes(node, formula):
    match node:
        case ast.Constant(value):
            # The second is off by far less than a test of the values would notice.
            yield from (ast.Constant(other) for other in (value + 1, value * 1.00001))
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.BinOp(left, op, right):
            if other := _OPERATORS.get(type(op)):
                yield ast.BinOp(left, other(), right)
            if isinstance(op, ast.Sub | ast.Div):
                yield ast.BinOp(right, op, left)
        case ast.Call(ast.Name("where"), [condition, chosen, otherwise]):
            yield ast.Call(node.func, [condition, otherwise, chosen], [])
        case ast.Call(ast.Name(name), arguments):
            yield ast.Call(ast.Name(_FUNCTIONS[name]), arguments, [])
            yield ast.BinOp(node, ast.Mult(), ast.Constant(1.00001))
        case ast.Subscript(ast.Name(name)):
            own = letters_of(node)
            if len(own) > 1:
                yield _read(name, own[:-2] + own[-1] + own[-2])
            yield from (_read(name, own[:-1] + other) for other in formula.letters if other not in own)
            for other, letters in formula.tensors.items():
                if other != name and len(letters) == len(own) and formula.conditions.isdisjoint([name, other]):
                    yield _read(other, own)


def _read(name, letters):
    return ast.parse(f"{name}[{', '.join(letters)}]", mode="eval").body


def _replaced(tree, node, changed):
    return copy.deepcopy(tree, {id(node): changed})


def _is_bound(formula):
    return all(free_letters(node, left) == set(left) for _, left, node in formula.lines)


def _differs(mutant, formula):
    extents = dict.fromkeys(formula.letters, 2)
    values = formula.drawn(random.Random(0), extents) | CONSTANTS
    wanted = formula.evaluated(values, extents)
    try:
        return any(abs(value - wanted[at]) > 1e-9 for at, value in mutant.evaluated(values, extents).items())
    except UNDEFINED:
        return True
