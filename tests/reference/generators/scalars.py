"""Random scalar ops and element types."""

from __future__ import annotations

from random import Random

from .kernel import FLOATS, INTEGERS, Kernel, element_class

# The NAMED_ ops have a linalg op in every release; the other tables add some that may not.
NAMED_UNARY = ("math.exp", "math.absf", "math.tanh", "math.erf", "math.floor", "math.sqrt", "math.rsqrt", "arith.negf")
NAMED_BINARY = {
    "float": ("arith.addf", "arith.subf", "arith.mulf", "arith.divf", "arith.maximumf", "arith.minimumf"),
    "int": ("arith.addi", "arith.subi", "arith.muli", "arith.maxsi", "arith.minsi"),
}
UNARY = {"float": (*NAMED_UNARY, "math.sin", "math.roundeven", "math.exp2"), "int": ("math.absi", "math.ctpop")}
BINARY = {
    "float": (*NAMED_BINARY["float"], "arith.maxnumf", "arith.minnumf", "math.copysign"),
    "int": (*NAMED_BINARY["int"], "arith.maxui", "arith.minui", "arith.andi", "arith.ori", "arith.xori"),
    "bool": ("arith.addi", "arith.muli", "arith.andi", "arith.ori", "arith.xori", "arith.maxsi", "arith.maxui"),
    "index": ("arith.addi", "arith.subi", "arith.muli", "arith.maxsi"),
    "complex": ("complex.add", "complex.sub", "complex.mul"),
}
COMBINERS = {
    "float": ("arith.addf", "arith.addf", "arith.maximumf", "arith.minimumf"),
    "int": ("arith.addi", "arith.muli", "arith.maxsi", "arith.minui", "arith.xori"),
}
COMMUTATIVE = {
    *(f"arith.{name}f" for name in ("add", "mul", "maximum", "minimum")),
    *(f"arith.{name}i" for name in ("add", "mul", "maxs", "mins", "maxu", "minu", "and", "or", "xor")),
    *("complex.add", "complex.mul"),
}


def number_type(rng: Random) -> str:
    return rng.choice(FLOATS if rng.random() < 0.65 else INTEGERS)


def castable_type(rng: Random, element: str) -> str:
    """A type that one op converts to `element`."""
    if element_class(element) not in ("float", "int"):
        return element
    source = number_type(rng)
    return element if {source, element} == {"f16", "bf16"} else source


def literal(rng: Random, element: str) -> str:
    if element in FLOATS:
        return rng.choice(["0.0", "-0.0", "1.0", "2.0", "0.5", "-1.5", "0.1"])
    return rng.choice(["0", "1"] if element == "i1" else ["0", "1", "2", "-1", "5"])


def named_binary(rng: Random, kernel: Kernel, left: str, right: str) -> str:
    """Applies an op that linalg has a name for, to the two values in either order."""
    return kernel.apply(rng.choice(NAMED_BINARY[element_class(kernel.types[left])]), *rng.sample([left, right], 2))


def combiner(rng: Random, element: str) -> str:
    return rng.choice(COMBINERS[element_class(element)])
