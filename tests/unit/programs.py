"""Writes functions of several ops from index notation. A line is MLIR as it is, or a generic:

    r = z[i, j] <- addf(out, mulf(x[i, K], y[K, j]))

Left of the arrow are the outputs, whose elements are `out` and `out1`. Loops run in alphabetical order, and capitals
are reductions. A bare name is captured. The payload's ops are those of arith and math, and these:

    f32("1.0")  a constant        index(0)     linalg.index       first(a, b)  a, with b as an unused input
    cmpf(a, b, "ogt")             extsi(a, "i32")                 addi(a, b, then="overflow<nsw>")
    checked(a, p)  a, after asserting p        at(x, i, j)  tensor.extract of the captured x, at computed indices
"""

import ast
import re

from linalg_specialize.ir.scalar_ops import SCALAR_OPS

from .second_opinion import is_proved

NSW = "then='overflow<nsw>'"
_TYPE = r"(?:tensor|memref)<\S*>|index|b?[if]\d+"


def program(arguments, *lines):
    """`arguments` are such as `x y: tensor<4xf32>; s: f32`. The function returns `%r` and `%q`, if it has them."""
    groups = [group.split(": ") for group in arguments.split("; ")]
    types = {name: type for names, type in groups for name in names.split()}
    signature = ", ".join(f"%{name}: {type}" for name, type in types.items())
    body = []
    for line in lines:
        body.append(_Generic(line, types).text if " <- " in line else line)
        if defined := re.match(r"%(\w+) = ", line):
            types[defined[1]] = "index" if "tensor.dim" in line else re.findall(_TYPE, line)[-1]
    returned = [name for name in ("r", "q") if name in types]
    results = ", ".join(types[name] for name in returned)
    body.append(f"return {', '.join(f'%{name}' for name in returned)} : {results}" if returned else "return")
    return "\n".join([f"func.func @f({signature}) -> ({results}) {{", *body, "}\n"])


def are_proved(arguments, first, second):
    return is_proved(program(arguments, *first), program(arguments, *second))


def _element(type):
    return re.sub(r"^\w+<([\d?]+x)*|>$", "", type)


def _items(node):
    return node.elts if isinstance(node, ast.Tuple) else [node]


class _Generic:
    def __init__(self, line, types):
        results, _, rest = line.rpartition(" = ")
        outputs, yields = (_items(ast.parse(part, mode="eval").body) for part in rest.split(" <- "))
        self._types, self._outputs, self._inputs, self._payload = types, outputs, [], []
        yielded = list(map(self._value, yields))
        operands = [*self._inputs, *outputs]
        names = {name.id for each in operands for name in ast.walk(each.slice) if isinstance(name, ast.Name)}
        loops = sorted(names, key=str.lower)
        maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({_indices(each)})>" for each in operands)
        iterators = ", ".join('"reduction"' if loop.isupper() else '"parallel"' for loop in loops)
        arguments = [*(f"in{at}" for at in range(len(self._inputs))), *["out", "out1"][: len(outputs)]]
        block = ", ".join(f"%{name}: {self._element_of(each)}" for name, each in zip(arguments, operands))
        head = tail = ""
        if results:
            types.update(zip(results.split(", "), [types[each.value.id] for each in outputs]))
            head = f"%{results.replace(', ', ', %')} = "
            tail = f" -> ({', '.join(types[name] for name in results.split(', '))})"
        self.text = "\n".join(
            [
                f"{head}linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}",
                f"{self._clause('ins', self._inputs)} {self._clause('outs', outputs)} {{",
                f"^bb0({block}):",
                *self._payload,
                f"linalg.yield {', '.join(name for name, _ in yielded)} : {', '.join(type for _, type in yielded)}",
                f"}}{tail}",
            ]
        )

    def _element_of(self, operand):
        return _element(self._types[operand.value.id])

    def _clause(self, keyword, operands):
        names = [each.value.id for each in operands]
        types = ", ".join(self._types[name] for name in names)
        return f"{keyword}({', '.join(f'%{name}' for name in names)} : {types})" if names else ""

    def _value(self, node):
        """Its name and type."""
        if isinstance(node, ast.Subscript):
            self._inputs.append(node)
            return f"%in{len(self._inputs) - 1}", self._element_of(node)
        if isinstance(node, ast.Name):
            outputs = dict(zip(["out", "out1"], map(self._element_of, self._outputs)))
            return f"%{node.id}", outputs.get(node.id) or self._types[node.id]
        words = [each.value for each in node.args if isinstance(each, ast.Constant)]
        values = [self._value(each) for each in node.args if not isinstance(each, ast.Constant)]
        if node.func.id == "first":
            return values[0]
        if node.func.id == "checked":
            self._payload.append(f'cf.assert {values[1][0]}, "checked"')
            return values[0]
        text, type = _scalar_op(node.func.id, values, words, "".join(each.value.value for each in node.keywords))
        self._payload.append(f"%v{len(self._payload)} = {text}")
        return f"%v{len(self._payload) - 1}", type


def _indices(operand):
    return ", ".join(map(ast.unparse, _items(operand.slice))).replace("//", "floordiv").replace("%", "mod")


def _scalar_op(name, values, words, suffix):
    if not values:
        op = "linalg.index" if name == "index" else "arith.constant"
        return f"{op} {words[0]} : {name}", name
    if name == "at":
        (tensor, type), *indices = values
        return f"tensor.extract {tensor}[{', '.join(name for name, _ in indices)}] : {type}", _element(type)
    op = f"arith.{name}" if f"arith.{name}" in SCALAR_OPS else f"math.{name}"
    operands, first, last = f"{', '.join(name for name, _ in values)} {suffix}", values[0][1], values[-1][1]
    match SCALAR_OPS[op].signature:
        case "cast":
            return f"{op} {operands} : {first} to {words[0]}", words[0]
        case "compare":
            return f"{op} {words[0]}, {operands} : {first}", "i1"
        case "mixed":
            return f"{op} {operands} : {first}, {last}", first
    return f"{op} {operands} : {last}", last


def softmax_lines(init, maximum="maximumf", lowest="0xFF800000", zero="0.0"):
    """`r` is the softmax of the rows of `x`. `e` is the init of the reductions."""
    return [
        f"low = e[i] <- f32('{lowest}')",
        f"peak = low[i] <- {maximum}(out, x[i, J])",
        f"power = {init}[i, j] <- exp(subf(x[i, j], peak[i]))",
        f"zero = e[i] <- f32('{zero}')",
        "total = zero[i] <- addf(out, power[i, J])",
        f"r = {init}[i, j] <- divf(power[i, j], total[i])",
    ]
