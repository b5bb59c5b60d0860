"""Reads and checks files of formulas. Each error has its line and column."""

from __future__ import annotations

import ast
import os
import warnings
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache

from ..catalog.notation import Expression, NotNotation, expression_of, subscripts_of
from ..errors import SpecializeError
from ..ir.reason import Refusal
from ..reals.forms import READ
from .composite import FUNCTIONS, KEYS, REDUCTIONS, Composite, Kind, letters_in
from .meaning import typical_form

ALL = "all"
_STOCK = os.path.join(os.path.dirname(__file__), "stock.formulas")
_LARGEST_FILE = 2**16  # characters
_MOST_TENSORS = 6  # the search tries them in each order
_MOST_CONSTANTS = 6
_MOST_OPERATIONS = 100
_RESERVED = (*FUNCTIONS, "pi")


def known_composites(paths: Iterable[str | os.PathLike[str]] = ()) -> dict[str, Composite]:
    """The built-in ones, and then those of the files."""
    known = dict(_stock())
    for path in paths:
        _read_file(os.fspath(path), known)
    return known


@cache
def _stock() -> dict[str, Composite]:
    return _read_file(_STOCK, {})


def chosen_composites(globs: Iterable[str], known: dict[str, Composite]) -> tuple[Composite, ...]:
    names: set[str] = set()
    for glob in globs:
        if not (matching := [name for name in known if glob == ALL or fnmatchcase(name, glob)]):
            raise SpecializeError(f"unknown composite '{glob}': choose from {', '.join(known)} or {ALL}")
        names.update(matching)
    return tuple(composite for name, composite in known.items() if name in names)


def _read_file(path: str, known: dict[str, Composite]) -> dict[str, Composite]:
    text = _text_of(path)
    try:
        for statement in _statements(text, path):
            composite = _Reader(statement, text).composite
            if known.setdefault(composite.name, composite) != composite:
                raise NotNotation(statement, f"'{composite.name}' is defined already, by another formula")
    except NotNotation as problem:
        line = text.split("\n")[problem.node.lineno - 1]
        column = len(line.encode()[: problem.node.col_offset].decode()) + 1
        raise SpecializeError(str(problem), path, problem.node.lineno, column) from None
    return known


def _text_of(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            text = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise SpecializeError(f"cannot read the formulas '{path}': {error.strerror}") from None
    if "\0" in text:
        raise SpecializeError("this is UTF-16 or binary data; formulas must be saved as UTF-8", path, 1, 1)
    if len(text) > _LARGEST_FILE:
        raise SpecializeError(f"a file of formulas may have at most {_LARGEST_FILE} characters", path, 1, 1)
    return text


def _statements(text: str, path: str) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Python's, about what it would run
            return _without_docstring(ast.parse(text).body)
    except SyntaxError as error:
        raise SpecializeError(error.msg, path, error.lineno or 1, max(error.offset or 1, 1)) from None
    except (RecursionError, MemoryError):
        raise SpecializeError("this is nested too deeply to be a formula", path, 1, 1) from None


def _without_docstring(statements: list[ast.stmt]) -> list[ast.stmt]:
    match statements:
        case [ast.Expr(ast.Constant(str())), *others]:
            return others
    return statements


class _Reader:
    """Reads one `def`."""

    def __init__(self, definition: ast.stmt, text: str) -> None:
        if not isinstance(definition, ast.FunctionDef):
            raise NotNotation(definition, "a file of formulas holds only definitions, such as `def silu(x):`")
        self._definition = definition
        self._parameters = self._read_header()
        self._indices: dict[str, str] = {}  # of each name that has been met; none for a constant
        self._tensors: set[str] = set()
        self._conditions: set[ast.expr] = set()  # the first argument of each `where`
        self._uses: list[tuple[ast.expr, str]] = []
        self._lines: dict[str, Expression] = {}
        self._line = ""
        statements = _without_docstring(definition.body)
        for statement in statements:
            self._read_line(statement)
        self._require_all_used(statements)
        kinds: dict[str, Kind] = {
            name: "broadcast" if parameter.annotation else "tensor" if name in self._tensors else "constant"
            for name, parameter in self._parameters.items()
        }
        own_text = ast.get_source_segment(text, definition) or ""
        self.composite = Composite(definition.name, kinds, self._indices, self._lines, own_text)
        self._require_a_meaning(statements)

    def _read_header(self) -> dict[str, ast.arg]:
        definition, signature = self._definition, self._definition.args
        others = (signature.posonlyargs, signature.vararg, signature.kwonlyargs, signature.kwarg, signature.defaults)
        if any(others) or definition.decorator_list or definition.returns or getattr(definition, "type_params", None):
            raise NotNotation(definition, "a formula takes only plain parameters, as in `def f(x, mask: broadcast):`")
        if not definition.name.isascii() or definition.name in (ALL, "none"):
            raise NotNotation(definition, f"a formula cannot be called '{definition.name}'")
        if (
            sum(isinstance(node, ast.BinOp | ast.UnaryOp | ast.Call | ast.stmt) for node in ast.walk(definition))
            > _MOST_OPERATIONS
        ):
            raise NotNotation(definition, f"a formula may have at most {_MOST_OPERATIONS} lines and operations")
        parameters: dict[str, ast.arg] = {}
        for parameter in signature.args:
            if not parameter.arg.isascii() or parameter.arg in (*_RESERVED, *parameters):
                raise NotNotation(parameter, f"a parameter cannot be called '{parameter.arg}' here")
            if (mark := parameter.annotation) and not (isinstance(mark, ast.Name) and mark.id == "broadcast"):
                raise NotNotation(mark, "the only mark of a parameter is `broadcast`")
            parameters[parameter.arg] = parameter
        return parameters

    def _read_line(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign([ast.Subscript(ast.Name(name)) | ast.Name(name) as target], value):
                pass
            case _:
                raise NotNotation(statement, "each line must define one name, as in `y[i] = x[i] * 2`")
        if name in (*self._parameters, *self._lines, *_RESERVED):
            raise NotNotation(target, f"'{name}' is defined already")
        self._line, self._indices[name] = name, _letters_of(target)
        expression = expression_of(value, self._meet)
        if loose := sorted(letters_in(expression, self._indices, name) - set(self._indices[name])):
            place = next(each for each in ast.walk(value) if isinstance(each, ast.Name) and each.id == loose[0])
            raise NotNotation(
                place, f"nothing binds the index '{loose[0]}': the left side lacks it, and no sum runs over it"
            )
        self._lines[name] = expression

    def _meet(self, node: ast.expr, part: Expression) -> None:
        if isinstance(node, ast.Call):
            self._check_call(node, part)
        elif isinstance(node, ast.Subscript | ast.Name):
            self._check_use(node, part.name)
        elif isinstance(node, ast.BinOp) and part.name == "pow" and set(part.args[1].names) & set(self._indices):
            raise NotNotation(node.right, "an exponent must be a number")

    def _check_call(self, node: ast.Call, call: Expression) -> None:
        if call.name not in FUNCTIONS:
            raise NotNotation(node, f"unknown function '{call.name}': choose from {', '.join(FUNCTIONS)}")
        if len(call.args) != FUNCTIONS[call.name]:
            raise NotNotation(node, f"'{call.name}' takes {FUNCTIONS[call.name]} argument(s)")
        if call.name in REDUCTIONS and letters_in(call.args[0], self._indices, self._line) <= set(
            self._indices[self._line]
        ):
            raise NotNotation(
                node, f"this {call.name} runs over nothing: the left side has all the indices that are free in it"
            )
        if call.name == "where":
            if call.args[0].args or call.args[0].name not in self._tensors:
                raise NotNotation(node.args[0], "the condition of `where` must be an element of a parameter")
            self._conditions.add(node.args[0])

    def _check_use(self, node: ast.expr, name: str) -> None:
        is_indexed, letters = isinstance(node, ast.Subscript), _letters_of(node)
        if name == "pi" and not is_indexed:
            return
        if name not in self._parameters and name not in self._lines:
            raise NotNotation(node, f"unknown name '{name}': it is no parameter, and no earlier line defines it")
        if self._indices.setdefault(name, letters) != letters:
            first = f"{name}[{', '.join(self._indices[name])}]" if self._indices[name] else name
            raise NotNotation(
                node, f"'{name}' must be written as {first} everywhere; one value may fill two parameters"
            )
        if is_indexed and name in self._parameters:
            self._tensors.add(name)
        self._uses.append((node, name))

    def _require_all_used(self, statements: list[ast.stmt]) -> None:
        used = {name for _, name in self._uses}
        for name, parameter in self._parameters.items():
            if name not in used:
                raise NotNotation(parameter, f"the parameter '{name}' is never used")
            if name not in self._tensors and (parameter.annotation or name in KEYS):
                problem = "marked `broadcast`" if parameter.annotation else f"called '{name}', as a tag has that key"
                raise NotNotation(parameter, f"a constant cannot be {problem}")
        for statement, name in zip(statements[:-1], self._lines):
            if name not in used:
                raise NotNotation(statement, f"'{name}' is never used")
        conditions = {name for node, name in self._uses if node in self._conditions}
        for node, name in self._uses:
            if name in conditions and node not in self._conditions:
                raise NotNotation(node, f"'{name}' is a condition, so it cannot be a number too")

    def _require_a_meaning(self, statements: list[ast.stmt]) -> None:
        composite = self.composite
        if not 0 < len(composite.tensors) <= _MOST_TENSORS or len(composite.constants) > _MOST_CONSTANTS:
            limits = f"1 to {_MOST_TENSORS} tensors, and at most {_MOST_CONSTANTS} constants"
            raise NotNotation(self._definition, f"a formula takes {limits}")
        sized = "".join(self._indices[name] for name in composite.tensors if name not in composite.broadcasts)
        for statement in statements:
            for index in (
                each for node in ast.walk(statement) if isinstance(node, ast.expr) for each in subscripts_of(node)
            ):
                if isinstance(index, ast.Name) and index.id not in sized:
                    raise NotNotation(index, f"nothing binds the index '{index.id}': no tensor gives it an extent")
        try:
            read = {atom.name for atom in typical_form(composite).atoms() if atom.kind == READ}
        except Refusal as refusal:
            raise NotNotation(self._definition, f"this formula has no normal form: {refusal.reason.message}") from None
        for place, name in enumerate(composite.tensors):
            if place not in read:
                raise NotNotation(self._parameters[name], f"the parameter '{name}' cancels out")


def _letters_of(node: ast.expr) -> str:
    letters = ""
    for index in subscripts_of(node):
        if not (isinstance(index, ast.Name) and len(index.id) == 1 and index.id.isascii() and index.id.isalpha()):
            raise NotNotation(index, "an index must be one letter")
        if index.id in letters:
            raise NotNotation(index, f"the index '{index.id}' is here twice")
        letters += index.id
    return letters
