"""Evaluates a formula in doubles, one element at a time."""

import ast
import math
import operator
from functools import cache
from itertools import product
from pathlib import Path

import linalg_specialize

OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
FUNCTIONS = {"exp": math.exp, "log": math.log, "sqrt": math.sqrt, "tanh": math.tanh, "erf": math.erf}
REDUCTIONS = ("sum", "mean", "max", "min", "all")  # the last three only spell ops, and are never evaluated
UNDEFINED = (ValueError, ZeroDivisionError)


def letters_of(access):
    return "".join(each.id for each in ast.walk(access.slice) if isinstance(each, ast.Name))


def free_letters(node, left):
    """Those that a part of a line depends on, where `left` are those of the line's left side."""
    if isinstance(node, ast.Subscript):
        return set(letters_of(node))
    letters = set().union(*(free_letters(child, left) for child in ast.iter_child_nodes(node)))
    return letters & set(left) if isinstance(node, ast.Call) and node.func.id in REDUCTIONS else letters


def places(letters, extents):
    """In row-major order."""
    return product(*(range(extents[letter]) for letter in letters))


class Formula:
    """Unlike the tool, it lets a name be read at other indices than it was first."""

    def __init__(self, text):
        (definition,) = ast.parse(text).body
        self.text = text
        self.name = definition.name
        self.lines = [(line.targets[0].value.id, letters_of(line.targets[0]), line.value) for line in definition.body]
        nodes = list(ast.walk(definition))
        indexed = {each.value.id: letters_of(each) for each in nodes if isinstance(each, ast.Subscript)}
        parameters = [each.arg for each in definition.args.args]
        self.tensors = {name: indexed[name] for name in parameters if name in indexed}
        self.constants = [name for name in parameters if name not in indexed]
        calls = [each for each in nodes if isinstance(each, ast.Call)]
        self.conditions = {call.args[0].value.id for call in calls if call.func.id == "where"}
        self.result = self.lines[-1][1]
        self.letters = "".join(dict.fromkeys("".join(self.tensors.values())))

    def drawn(self, rng, extents, low=-1.0):
        """Elements for each tensor. A variance is positive."""

        def element(name):
            return rng.random() < 0.6 if name in self.conditions else rng.uniform(0.1 if name == "var" else low, 1.5)

        return {name: {at: element(name) for at in places(own, extents)} for name, own in self.tensors.items()}

    def evaluated(self, values, extents):
        """A tensor maps each place to its element. Raises one of `UNDEFINED` where the formula is."""
        values = dict(values)
        for name, left, node in self.lines:
            values[name] = {at: value_of(node, values, dict(zip(left, at)), extents) for at in places(left, extents)}
        return values[name]


def value_of(node, values, at, extents):
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return getattr(math, name) if name in ("pi", "inf") else values[name]
        case ast.Subscript(ast.Name(name)):
            return values[name][tuple(at[letter] for letter in letters_of(node))]
        case ast.UnaryOp(ast.USub(), operand):
            return -value_of(operand, values, at, extents)
        case ast.BinOp(left, op, right):
            return OPERATORS[type(op)](value_of(left, values, at, extents), value_of(right, values, at, extents))
        case ast.Call(ast.Name("sum" | "mean" as name), [summand]):
            summed = sorted(free_letters(summand, at) - set(at))
            terms = [value_of(summand, values, at | dict(zip(summed, own)), extents) for own in places(summed, extents)]
            return math.fsum(terms) / (len(terms) if name == "mean" else 1)
        case ast.Call(ast.Name("where"), arguments):
            condition, chosen, otherwise = (value_of(each, values, at, extents) for each in arguments)
            return chosen if condition else otherwise
        case ast.Call(ast.Name(name), [argument]):
            return FUNCTIONS[name](value_of(argument, values, at, extents))
    raise AssertionError(ast.unparse(node))


@cache
def formulas_in(path):
    return {each.name: Formula(ast.unparse(each)) for each in ast.parse(path.read_text()).body}


STOCK = formulas_in(Path(linalg_specialize.__file__).with_name("composites") / "stock.formulas")
CONSTANTS = {"eps": 1e-3, "scale": 0.3, "fill": -7.5}
