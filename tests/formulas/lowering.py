"""Writes a formula as a function of linalg.generic ops, in one of many spellings.

Beyond the tool's notation it takes `max`, `min`, `all`, `==`, `inf` and any function of the math dialect.
"""

import ast
import math
import random
import struct
from itertools import count
from typing import NamedTuple

from .plain import CONSTANTS, REDUCTIONS, Formula, free_letters, letters_of, value_of

_OPS = {ast.Add: "arith.addf", ast.Sub: "arith.subf", ast.Mult: "arith.mulf", ast.Div: "arith.divf"}
_FOLDS = {"max": ("arith.maximumf", -math.inf), "min": ("arith.minimumf", math.inf), "all": ("arith.andi", True)}
_SUM = ("arith.addf", 0.0)
_EQUAL = "arith.cmpf oeq,"


class Spelling(NamedTuple):
    """With a seed, axes come in any order, and each operation is written in any of its ways."""

    seed: int | None = None
    is_fused: bool = False
    type: str = "f32"
    is_widened: bool = True  # to f32 inside, if the type is narrower
    is_dynamic: bool = False
    axes: tuple[tuple[int, ...], ...] = ((2,), (3,), (4,), (5,), (6,), (7,))  # for each of the formula's letters


class _Tensor(NamedTuple):
    name: str
    letters: str
    element: str


class _Scalar(NamedTuple):
    """An op of a payload. Its operands are others, tensors and numbers."""

    op: str
    operands: tuple


def lowered(formula, constants=CONSTANTS, **spelling):
    """Of a formula or its text: the function `@f`, whose arguments have the names of the formula's tensors."""
    formula = Formula(formula) if isinstance(formula, str) else formula
    return _Lowering(formula, constants, Spelling(**spelling)).text


class _Lowering:
    def __init__(self, formula, constants, spelling):
        self._constants = constants
        self._spelling = spelling
        self._rng = random.Random(spelling.seed)
        self._axes = dict(zip(sorted(formula.letters), spelling.axes))
        self._float = "f32" if spelling.is_widened and spelling.type != "f64" else spelling.type
        self._names = (f"%t{number}" for number in count())
        self._lines = []
        self._sizes = {}
        self._known = {}  # each name's tensor, and the letters that it was defined with
        for name, letters in formula.tensors.items():
            element = "i1" if name in formula.conditions else spelling.type
            self._known[name] = _Tensor(f"%{name}", self._shuffled(letters), element), letters
        arguments = [tensor for tensor, _ in self._known.values()]
        for tensor in arguments if spelling.is_dynamic else ():
            self._measure(tensor)
        for name, left, node in formula.lines:
            value, is_last = self._value(node, left), name == formula.lines[-1][0]
            if is_last and spelling.type != self._float:
                value = _Scalar("arith.truncf", (value,))
            self._known[name] = self._stored(value, left), left
        result = self._known[name][0]
        header = ", ".join(f"{each.name}: {self._type(each)}" for each in arguments)
        body = "".join(f"  {line}\n" for line in [*self._lines, f"return {result.name} : {self._type(result)}"])
        self.text = f"func.func @f({header}) -> {self._type(result)} {{\n{body}}}\n"

    def _choice(self, *ways):
        return ways[0] if self._spelling.seed is None else self._rng.choice(ways)

    def _shuffled(self, letters):
        return "".join(letters if self._spelling.seed is None else self._rng.sample(list(letters), len(letters)))

    def _loops(self, letters):
        return [f"{letter}{axis}" for letter in letters for axis in range(len(self._axes[letter]))]

    def _type(self, tensor):
        extents = [extent for letter in tensor.letters for extent in self._axes[letter]]
        return f"tensor<{''.join('?x' if self._spelling.is_dynamic else f'{n}x' for n in extents)}{tensor.element}>"

    def _add(self, text):
        self._lines.append(f"{(name := next(self._names))} = {text}")
        return name

    def _measure(self, tensor):
        for axis, loop in enumerate(self._loops(tensor.letters)):
            if loop not in self._sizes:
                number = self._add(f"arith.constant {axis} : index")
                self._sizes[loop] = self._add(f"tensor.dim {tensor.name}, {number} : {self._type(tensor)}")

    def _value(self, node, left):
        if not any(isinstance(each, ast.Subscript) for each in ast.walk(node)):
            return float(value_of(node, self._constants, {}, {}))
        match node:
            case ast.Subscript(ast.Name(name)):
                tensor, own = self._known[name]
                tensor = tensor._replace(letters=tensor.letters.translate(str.maketrans(own, letters_of(node))))
                return tensor if tensor.element in ("i1", self._float) else self._op("arith.extf", tensor)
            case ast.UnaryOp(_, operand):
                value = self._value(operand, left)
                return self._op(*self._choice(("arith.negf", value), ("arith.mulf", value, -1.0)))
            case ast.BinOp(first, op, second):
                return self._binary(type(op), self._value(first, left), self._value(second, left))
            case ast.Call(ast.Name(name), [summand]) if name in REDUCTIONS:
                letters = free_letters(summand, left)
                summed = sorted(letters - set(left))
                kept = [each for each in left if each in letters]
                total = self._generic(self._value(summand, left), kept, summed, _FOLDS.get(name, _SUM))
                return self._binary(ast.Div, total, self._count(summed)) if name == "mean" else total
            case ast.Compare(first, _, [second]):
                return self._op(_EQUAL, self._value(first, left), self._value(second, left))
            case ast.Call(ast.Name(name), arguments):
                values = [self._value(each, left) for each in arguments]
                if name == "sqrt" and self._choice(False, True):
                    return self._op("math.powf", *values, 0.5)
                return self._op("arith.select" if name == "where" else f"math.{name}", *values)

    def _binary(self, op, first, second):
        if op is ast.Pow and second in (2, 3) and self._choice(True, False):
            square = self._op("arith.mulf", first, first)
            return square if second == 2 else self._op("arith.mulf", square, first)
        if op is ast.Div and self._choice(False, True):
            inverse = 1 / second if isinstance(second, float) else self._op("arith.divf", 1.0, second)
            return self._op("arith.mulf", first, inverse)
        if op in (ast.Add, ast.Mult) and self._choice(False, True):
            first, second = second, first
        return self._op(_OPS.get(op, "math.powf"), first, second)

    def _count(self, letters):
        if not self._spelling.is_dynamic:
            return float(math.prod(extent for letter in letters for extent in self._axes[letter]))
        size, *others = (self._sizes[loop] for loop in self._loops(letters))
        for other in others:
            size = self._add(f"arith.muli {size}, {other} : index")
        whole = self._add(f"arith.index_cast {size} : index to i64")
        return self._add(f"arith.sitofp {whole} : i64 to {self._float}")

    def _op(self, op, *operands):
        scalar = _Scalar(op, operands)
        letters = dict.fromkeys(letter for tensor in _tensors_in(scalar) for letter in tensor.letters)
        return scalar if self._spelling.is_fused or not letters else self._generic(scalar, letters)

    def _stored(self, value, left):
        return value if isinstance(value, _Tensor) and list(left) == [*value.letters] else self._generic(value, left)

    def _generic(self, value, kept, summed=(), fold=_SUM):
        elements = {"arith.truncf": self._spelling.type, _EQUAL: "i1"}
        element = elements.get(value.op, self._float) if isinstance(value, _Scalar) else value.element
        result = _Tensor("", self._shuffled(kept), element)
        inputs = list(dict.fromkeys(_tensors_in(value)))
        payload = []
        yielded = self._payload(value, inputs, payload)
        sizes = [self._sizes[loop] for loop in self._loops(result.letters) if self._sizes]
        type = self._type(result)
        init = self._add(f"tensor.empty({', '.join(sizes)}) : {type}")
        if summed:
            init = self._add(f"linalg.fill ins({self._number(fold[1])} : {element}) outs({init} : {type}) -> {type}")
            payload.append(f"%s = {fold[0]} %o, {yielded} : {element}")
        loops = self._loops([*result.letters, *summed])
        maps = [f"affine_map<({', '.join(loops)}) -> ({', '.join(self._loops(each.letters))})>" for each in inputs]
        maps.append(f"affine_map<({', '.join(loops)}) -> ({', '.join(self._loops(result.letters))})>")
        kinds = ", ".join('"reduction"' if loop[0] in summed else '"parallel"' for loop in loops)
        name = self._add(f"linalg.generic {{indexing_maps = [{', '.join(maps)}], iterator_types = [{kinds}]}}")
        operands = f"{', '.join(each.name for each in inputs)} : {', '.join(map(self._type, inputs))}"
        elements = "".join(f"%e{place}: {each.element}, " for place, each in enumerate(inputs))
        self._lines += [
            f"    ins({operands}) outs({init} : {type}) {{",
            f"^bb0({elements}%o: {result.element}):",
            *(f"  {line}" for line in payload),
            f"  linalg.yield {'%s' if summed else yielded} : {result.element}",
            f"}} -> {type}",
        ]
        return result._replace(name=name)

    def _number(self, value):
        if value is True:
            return self._add("arith.constant true")
        bits = struct.pack(">d" if self._float == "f64" else ">f", value).hex().upper()
        return self._add(f"arith.constant {f'0x{bits}' if math.isinf(value) else f'{value:.16e}'} : {self._float}")

    def _payload(self, value, inputs, payload):
        if isinstance(value, _Tensor):
            return f"%e{inputs.index(value)}"
        if not isinstance(value, _Scalar):
            return value if isinstance(value, str) else self._number(value)
        operands = ", ".join(self._payload(each, inputs, payload) for each in value.operands)
        narrow = self._spelling.type
        types = {"arith.extf": f"{narrow} to f32", "arith.truncf": f"f32 to {narrow}"}.get(value.op, self._float)
        payload.append(f"%p{len(payload)} = {value.op} {operands} : {types}")
        return f"%p{len(payload) - 1}"


def _tensors_in(value):
    if isinstance(value, _Scalar):
        return [tensor for operand in value.operands for tensor in _tensors_in(operand)]
    return [value] if isinstance(value, _Tensor) else []


def random_spelling(formula, seed):
    """Keywords for `lowered`. An index is one axis or two, and one of those may be a unit axis."""
    rng = random.Random(f"{formula.name} {seed}")
    choices = [(2,), (3,), (4,), (2, 3), (1, 3)] if len(formula.letters) < 4 else [(2,), (2,), (3,), (3,), (2, 2)]
    return {
        "seed": seed,
        "is_fused": seed % 2 == 1,
        "type": ("f32", "f32", "f16", "f64", "bf16")[seed % 5],
        "is_dynamic": seed % 3 == 2,
        "axes": tuple(rng.choice(choices) for _ in formula.letters),
    }
