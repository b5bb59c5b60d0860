"""The folds of `--canonicalize` that break an op which the tool writes, each with a smallest function that shows it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from ..mlir import RELEASES

Symptom = Literal["silent", "loud"]  # other results; or an error, a crash, or text that cannot be read back

_CASTING_FILL = range(19, 22)
_UNSIGNED = "{cast = #linalg.type_fn<cast_unsigned>}"


class Fold(NamedTuple):
    releases: Sequence[int]
    symptom: Symptom
    text: Callable[[bool], str]  # with named ops if true, and otherwise with the generics that say the same
    valid_in: Sequence[int] = RELEASES  # the releases that have the named ops


def _function(arguments: str, result: str, *lines: str) -> str:
    """The lines define %r."""
    body = "".join(f"  {line}\n" for line in "\n".join(lines).split("\n"))
    return f"func.func @f({arguments}) -> {result} {{\n{body}  return %r : {result}\n}}\n"


def _element(type: str) -> str:
    return type.removeprefix("tensor<").removesuffix(">").partition(",")[0].rpartition("x")[2]


def _empty(name: str, type: str, sizes: str = "") -> str:
    return f"{name} = tensor.empty({sizes}) : {type}"


def _generic(result: str, loops: str, operands: Sequence[tuple[str, str, str]], *payload: str) -> str:
    """Each operand has a name, a type and indices. The payload reads %e0, %e1 and so on, and may define %new."""
    maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({indices})>" for *_, indices in operands)
    *inputs, (init, type, written) = operands
    kinds = ", ".join('"parallel"' if loop in written else '"reduction"' for loop in loops)
    names, types, _ = (", ".join(column) for column in zip(*inputs))
    arguments = ", ".join(f"%e{place}: {_element(each)}" for place, (_, each, _) in enumerate(operands))
    return "\n".join(
        [
            f"{result} = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}",
            f"    ins({names} : {types}) outs({init} : {type}) {{",
            f"^bb0({arguments}):",
            *(f"  {line}" for line in payload),
            f"  linalg.yield {'%new' if payload else '%e0'} : {_element(type)}",
            f"}} -> {type}",
        ]
    )


def _move(named: bool, result: str, source: tuple[str, str], init: tuple[str, str], cast: str = "") -> str:
    """A fill of a scalar, or a copy of a vector. The operands have a name and a type."""
    is_fill, is_unsigned = not source[1].startswith("tensor"), cast == "extui"
    if named:
        op = f"copy {_UNSIGNED}" if is_unsigned else "fill" if is_fill else "copy"
        return f"{result} = linalg.{op} ins({' : '.join(source)}) outs({' : '.join(init)}) -> {init[1]}"
    payload = [f"%new = arith.{cast} %e0 : {_element(source[1])} to {_element(init[1])}"] if cast else []
    return _generic(result, "i", [(*source, "" if is_fill else "i"), (*init, "i")], *payload)


def _new(named: bool, result: str, source: tuple[str, str], type: str, cast: str = "") -> str:
    """A move into a new tensor."""
    return f"{_empty(f'{result}_init', type)}\n{_move(named, result, source, (f'{result}_init', type), cast)}"


_BYTES, _WORDS = "tensor<4xi8>", "tensor<4xi32>"


def _unsigned_copy_into_fill(source: str, *, own_fill: bool = False, own_copy: bool = False) -> Callable[[bool], str]:
    """An op that is the user's own is named already, and the tool writes the other."""
    return lambda named: _function(
        f"%x: {source}, %v: i32",
        _WORDS,
        _new(named or own_fill, "%f", ("%v", "i32"), _WORDS),
        _move(named or own_copy, "%r", ("%x", source), ("%f", _WORDS), "extui"),
    )


def _copy_of_fill(cast: str, *, own_fill: bool = False, own_copy: bool = False) -> Callable[[bool], str]:
    return lambda named: _function(
        "%v: i8",
        _WORDS,
        _new(named or own_fill, "%f", ("%v", "i8"), _BYTES),
        _new(named or own_copy, "%r", ("%f", _BYTES), _WORDS, cast),
    )


def _transpose(named: bool, result: str, source: tuple[str, str], type: str) -> str:
    init = f"{result}_init"
    if named:
        op = f"{result} = linalg.transpose ins({' : '.join(source)}) outs({init} : {type}) permutation = [1, 0]"
    else:
        op = _generic(result, "ij", [(*source, "j, i"), (init, type, "i, j")])
    return f"{_empty(init, type)}\n{op}"


def _copy_of_transposed_fill(named: bool) -> str:
    """The fill and the copy are the user's own. A generic keeps them apart, and a named transpose does not."""
    return _function(
        "%v: i8",
        "tensor<2x3xi32>",
        _new(True, "%f", ("%v", "i8"), "tensor<3x2xi8>"),
        _transpose(named, "%t", ("%f", "tensor<3x2xi8>"), "tensor<2x3xi8>"),
        _new(True, "%r", ("%t", "tensor<2x3xi8>"), "tensor<2x3xi32>", "extui"),
    )


def _copy_of_casting_fill(named: bool) -> str:
    return _function(
        "%v: i32",
        _WORDS,
        _new(named, "%f", ("%v", "i32"), _BYTES, "trunci"),
        _new(named, "%r", ("%f", _BYTES), _WORDS, "extsi"),
    )


_FIRST_BYTE = f"%first = arith.constant 0 : index\n%byte = tensor.extract %f[%first] : {_BYTES}"
_BYTE_TO_FLOAT = "%r = arith.sitofp %byte : i8 to f32"


def _element_of_casting_fill(result: str, use: str) -> Callable[[bool], str]:
    return lambda named: _function(
        "%v: i32", result, _new(named, "%f", ("%v", "i32"), _BYTES, "trunci"), _FIRST_BYTE, use
    )


def _element_of_narrowed_fill(named: bool) -> str:
    return _function(
        "%v: i32",
        "f32",
        _new(True, "%wide", ("%v", "i32"), _WORDS),
        _new(named, "%f", ("%wide", _WORDS), _BYTES, "trunci"),
        _FIRST_BYTE,
        _BYTE_TO_FLOAT,
    )


def _fill_narrowed_and_widened(named: bool) -> str:
    return _function(
        "%v: i32",
        _WORDS,
        _new(True, "%wide", ("%v", "i32"), _WORDS),
        _new(named, "%narrow", ("%wide", _WORDS), _BYTES, "trunci"),
        _new(named, "%r", ("%narrow", _BYTES), _WORDS, "extsi"),
    )


def _strided_insert_of_pad(named: bool) -> str:
    return _function(
        "%x: tensor<2xi32>, %v: i32",
        "tensor<8xi32>",
        _new(named, "%f", ("%v", "i32"), "tensor<8xi32>"),
        "%padded = tensor.pad %x low[1] high[1] {\n^bb0(%i: index):\n  tensor.yield %v : i32",
        f"}} : tensor<2xi32> to {_WORDS}",
        f"%r = tensor.insert_slice %padded into %f[0] [4] [2] : {_WORDS} into tensor<8xi32>",
    )


def _concat_of_fills(part: str, result: str) -> Callable[[bool], str]:
    return lambda named: _function(
        "%v: i32",
        result,
        _new(named, "%f", ("%v", "i32"), part),
        f"%r = tensor.concat dim(0) %f, %f : ({part}, {part}) -> {result}",
    )


def _transposes_that_encode(named: bool) -> str:
    source, middle, result = "tensor<2x3xi32>", "tensor<3x2xi32>", 'tensor<2x3xi32, "tiled">'
    return _function(
        f"%x: {source}",
        result,
        _transpose(named, "%t", ("%x", source), middle),
        _transpose(named, "%r", ("%t", middle), result),
    )


def _copy_into_encoded_empty(named: bool) -> str:
    source, result = 'tensor<4xi32, "tiled">', 'tensor<?xi32, "tiled">'
    return _function(
        f"%x: {source}, %n: index",
        result,
        _empty("%init", result, "%n"),
        _move(named, "%r", ("%x", source), ("%init", result)),
    )


def _matmul_with_maps(named: bool) -> str:
    """Both inputs are transposed, which no other named op can say."""
    type = "tensor<2x2xi32>"
    operands = [("%a", type, "k, i"), ("%b", type, "j, k"), ("%c", type, "i, j")]
    if named:
        maps = ", ".join(f"affine_map<(i, j, k) -> ({indices})>" for *_, indices in operands)
        op = f"%r = linalg.matmul indexing_maps = [{maps}] ins(%a, %b : {type}, {type}) outs(%c : {type}) -> {type}"
    else:
        op = _generic("%r", "ijk", operands, "%term = arith.muli %e0, %e1 : i32", "%new = arith.addi %e2, %term : i32")
    return _function(f"%a: {type}, %b: {type}, %c: {type}", type, op)


def _size_of_expansion(named: bool) -> str:
    """The other input is a transpose away from a named op, and its new tensor needs sizes."""
    type = "tensor<?x?xi32>"
    lines = [f"%e = tensor.expand_shape %x [[0, 1]] output_shape [%m, %n] : tensor<?xi32> into {type}"]
    if named:
        lines += [f"%c{axis} = arith.constant {axis} : index" for axis in (0, 1)]
        lines += [f"%d{axis} = tensor.dim %e, %c{axis} : {type}" for axis in (0, 1)]
        lines.append(_empty("%init", type, "%d1, %d0"))
        lines.append(f"%y = linalg.transpose ins(%e : {type}) outs(%init : {type}) permutation = [1, 0]")
    read = ("%y", type, "i, j") if named else ("%e", type, "j, i")
    operands = [read, ("%o", type, "i, j"), ("%o", type, "i, j")]
    lines.append(_generic("%r", "ij", operands, "%new = arith.addi %e0, %e1 : i32"))
    return _function(f"%x: tensor<?xi32>, %m: index, %n: index, %o: {type}", type, *lines)


def _collapse_of_expansion(last: str, sizes: str) -> Callable[[bool], str]:
    """The operand has a unit axis between its first and its last, which a named op does not take."""
    expanded, type = f"tensor<?x1x{last}xi32>", f"tensor<?x{last}xi32>"
    collapse = f"%y = tensor.collapse_shape %e [[0, 1], [2]] : {expanded} into {type}"

    def text(named: bool) -> str:
        read = ("%y", type, "i, j") if named else ("%e", expanded, "i, 0, j")
        return _function(
            f"%x: tensor<?xi32>, %m: index, %n: index, %o: {type}",
            type,
            "%two = arith.constant 2 : index",
            f"%e = tensor.expand_shape %x [[0, 1, 2]] output_shape [{sizes}] : tensor<?xi32> into {expanded}",
            *[collapse] * named,
            _generic("%r", "ij", [read, *[("%o", type, "i, j")] * 2], "%new = arith.addi %e0, %e1 : i32"),
        )

    return text


def _softmax_into_known_size(named: bool) -> str:
    row, number = "tensor<?xf32>", "tensor<f32>"
    lines = ["%four = arith.constant 4 : index", _empty("%init", row, "%four")]
    if named:
        lines.append(f"%r = linalg.softmax dimension(0) ins(%x : {row}) outs(%init : {row}) -> {row}")
        return _function(f"%x: {row}", row, *lines)
    x, powers, init = (("%" + name, row, "i") for name in ("x", "powers", "init"))
    return _function(
        f"%x: {row}",
        row,
        *lines,
        f"%lowest = arith.constant dense<0xFF800000> : {number}",
        f"%zero = arith.constant dense<0.0> : {number}",
        _generic("%peak", "i", [x, ("%lowest", number, "")], "%new = arith.maximumf %e0, %e1 : f32"),
        _generic(
            "%powers",
            "i",
            [x, ("%peak", number, ""), init],
            "%gap = arith.subf %e0, %e1 : f32",
            "%new = math.exp %gap : f32",
        ),
        _generic("%sum", "i", [powers, ("%zero", number, "")], "%new = arith.addf %e0, %e1 : f32"),
        _generic("%r", "i", [powers, ("%sum", number, ""), init], "%new = arith.divf %e0, %e1 : f32"),
    )


FOLDS = {
    # A copy into a fill is rebuilt without its attributes, and so casts signed.
    "unsigned copy into a fill": Fold(RELEASES, "silent", _unsigned_copy_into_fill(_BYTES, own_fill=True)),
    "unsigned copy of a scalar into a fill": Fold(RELEASES, "silent", _unsigned_copy_into_fill("i8", own_fill=True)),
    "fill that an unsigned copy overwrites": Fold(RELEASES, "silent", _unsigned_copy_into_fill(_BYTES, own_copy=True)),
    # A copy of a fill becomes a fill of the same scalar. That casts signed and in one step, or does not verify.
    "casting copy of a fill": Fold(range(22, 25), "loud", _copy_of_fill("extsi", own_fill=True)),
    "fill that a casting copy reads": Fold(range(22, 25), "loud", _copy_of_fill("extsi", own_copy=True)),
    "unsigned copy of a fill": Fold(_CASTING_FILL, "silent", _copy_of_fill("extui", own_fill=True)),
    "fill that an unsigned copy reads": Fold(_CASTING_FILL, "silent", _copy_of_fill("extui", own_copy=True)),
    "transpose between a fill and an unsigned copy": Fold(_CASTING_FILL, "silent", _copy_of_transposed_fill),
    "casting copy of a casting fill": Fold(_CASTING_FILL, "silent", _copy_of_casting_fill, _CASTING_FILL),
    # An element of a fill is taken to be the scalar, uncast.
    "element of a casting fill": Fold(
        _CASTING_FILL, "loud", _element_of_casting_fill("i8", "%r = arith.muli %byte, %byte : i8"), _CASTING_FILL
    ),
    "converted element of a casting fill": Fold(
        _CASTING_FILL, "silent", _element_of_casting_fill("f32", _BYTE_TO_FLOAT), _CASTING_FILL
    ),
    # A fill that does not verify goes unnoticed if the next fold removes it.
    "fill that is narrowed and widened again": Fold(RELEASES, "silent", _fill_narrowed_and_widened),
    "converted element of a narrowed fill": Fold(RELEASES, "silent", _element_of_narrowed_fill),
    # The padding is dropped, and added to the offset without regard to the stride.
    "strided insert of a pad into a fill": Fold(RELEASES, "silent", _strided_insert_of_pad),
    # The new fill has the type that is inferred from the parts.
    "dynamic concat of static fills": Fold(range(20, 25), "loud", _concat_of_fills(_WORDS, "tensor<?xi32>")),
    "concat of encoded fills": Fold(
        range(20, 25), "loud", _concat_of_fills('tensor<4xi32, "tiled">', 'tensor<8xi32, "tiled">')
    ),
    # The result is replaced by a value of another encoding.
    "transposes that cancel but encode": Fold(RELEASES, "loud", _transposes_that_encode),
    "copy of a static tensor into an encoded empty": Fold((21, 22), "loud", _copy_into_encoded_empty),
    # The maps are printed where they cannot be read.
    "matmul with maps": Fold((20,), "loud", _matmul_with_maps, range(20, 25)),
    # The size is divided by the group's other extents, as if those were static.
    "size of an expansion into two dynamic axes": Fold((19, 20), "loud", _size_of_expansion),
    # The two reshapes become one expand_shape, whose sizes do not fit its type.
    "collapse of an expansion into two dynamic axes": Fold((19, 20), "loud", _collapse_of_expansion("?", "%m, 1, %n")),
    "collapse of an expansion by a constant size": Fold((23, 24), "loud", _collapse_of_expansion("4", "%two, 1, 4")),
    # One operand becomes static and the other does not. That verifies, but its decomposition does not.
    "softmax into a tensor of known size": Fold(RELEASES, "loud", _softmax_into_known_size),
}
