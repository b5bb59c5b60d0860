"""What a tag promises, worked out from the output's text alone."""

import math
import re
from itertools import product

from .plain import places

_FUNCTION = re.compile(r"func\.func private @(\w+)\((.*)\) -> (\S+)\s+attributes \{(.*)\}")


def shapes_in(types):
    return [tuple(map(int, each.split("x")[:-1])) for each in re.findall(r"tensor<(\w+)>", types)]


def promised(formula, output, arguments):
    """The result of an output that is one call with static shapes. All elements are listed in row-major order."""
    ((_, parameters, result, attributes),) = _FUNCTION.findall(output)
    tag = dict(re.findall(r'composite\.(\w+) = "?([^" ]+)', attributes))
    passed = re.findall(r"%(\w+)", re.search(r"func\.call @\w+\((.*?)\)", output)[1])
    words, shapes = re.split(",|->", tag["layout"]), shapes_in(parameters + result)
    extents = dict.fromkeys(formula.letters, 1)
    for word, shape in zip(words, shapes, strict=True):
        extents |= {letter: math.prod(n for own, n in zip(word, shape) if own == letter) for letter in word}

    values = {name: float(tag[name]) for name in formula.constants}
    for (name, letters), argument, word, shape in zip(formula.tensors.items(), passed, words, shapes):
        own = [letter for letter in letters if letter in word]
        elements = dict(zip(_places(word, shape, own), arguments[argument], strict=True))
        values[name] = {
            at: elements[tuple(n for letter, n in zip(letters, at) if letter in own)] for at in places(letters, extents)
        }
    wanted = formula.evaluated(values, extents)
    return [wanted[at] for at in _places(words[-1], shapes[-1], formula.result)]


def _places(word, shape, letters):
    """Where each element of a tensor is, by the formula's indices."""
    for element in product(*map(range, shape)):
        at = dict.fromkeys(word + "".join(letters), 0)
        for letter, index, extent in zip(word, element, shape, strict=True):
            at[letter] = at[letter] * extent + index
        yield tuple(at[letter] for letter in letters)
