"""What one release's driver prints is read as that release means it, and can be moved to every other release."""

from __future__ import annotations

import re
import subprocess
import sys
from collections.abc import Iterable
from functools import cache

import pytest

from linalg_specialize import specialize
from linalg_specialize.catalog.entry import Call
from linalg_specialize.catalog.expand import expand
from linalg_specialize.catalog.ops import OPS
from linalg_specialize.cli.probe import probe_release
from linalg_specialize.ir.reason import Refusal

from ..execution import Pair, Verdict, run_pairs
from ..mlir import GENERALIZE, RELEASES, driver, functions, opt
from .agreement import difference, summary
from .calls import indexing_calls, is_legal, on_memrefs, plain_calls, shrunk, with_elements, with_workable_elements
from .texts import printed, with_function_attribute

_WITH_ALIASES = "--mlir-print-local-scope=false"
_OLD_FUNCTIONS = {"exp", "abs", "negf", "reciprocal", "add", "sub", "div_unsigned", "max_unsigned", "powf"}
_MAP = """func.func @map(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.map { arith.subf } ins(%a, %b : tensor<4xf32>, tensor<4xf32>) outs(%a : tensor<4xf32>)
  return %r : tensor<4xf32>
}
"""


def can_be_read(call: Call, release: int) -> bool:
    if call.op.emitted:
        return is_legal(call, release)
    try:
        expand(call, release)
    except Refusal:
        return False
    return release in call.op.releases and call.kind in _OLD_FUNCTIONS


def samples(name: str, release: int) -> list[Call]:
    """The op plain, with some of its attributes, and on the element types that releases disagree about."""
    entry = OPS[name]
    plain = plain_calls(entry)
    varied = [call for call in indexing_calls(entry) if call.outputs[0].type.kind == "tensor"] if entry.emitted else []
    calls = [*plain, *varied[1::5]]
    if entry.formula.has_window:
        calls = [shrunk(calls[-1])]  # with strides and dilations, if it has them
    elif not entry.has_body:
        calls += [with_elements(call, *[element] * 3) for call in plain for element in ("i1", "index")]
        if entry.formula.casts:
            widening = with_elements(plain[0], "i8", "i8", "i32")
            calls += [widening, widening._replace(unsigned=True), on_memrefs(plain[0])]
    calls += [with_workable_elements(call, release) for call in calls]
    return [call for call in dict.fromkeys(calls) if can_be_read(call, release)]


@cache
def source_of(release: int) -> str:
    names = [name for name, entry in OPS.items() if release in entry.releases and name not in ("generic", "map")]
    calls = [call for name in names for call in samples(name, release)]
    assert {call.op.name for call in calls} == set(names)
    return _MAP + "".join(
        printed(f"f{number}_{call.op.name}", call, release)
        if call.op.emitted
        else with_function_attribute(f"f{number}", call)
        for number, call in enumerate(calls)
    )


@cache
def files_of(release: int) -> list[str]:
    """The samples as the release's driver prints them, in each op form."""
    return [opt(release, source_of(release), _WITH_ALIASES, *form) for form in ((), ("--mlir-print-op-generic",))]


@cache
def meanings(release: int) -> dict[str, str]:
    return functions(opt(release, source_of(release), GENERALIZE))


def respelled(text: str, source: int, target: int) -> dict[str, tuple[str, str]]:
    """The functions that the target's driver generalizes to other text than the source's did."""
    before, after = meanings(source), functions(opt(target, text, GENERALIZE))
    assert after.keys() == before.keys()
    return {name: (before[name], after[name]) for name in before if difference(before[name], after[name])}


@cache
def verdicts(pairs: tuple[tuple[str, str], ...], reordered: bool) -> list[Verdict]:
    return run_pairs([Pair(*pair, reordered=reordered) for pair in pairs])


def assert_same_results(pairs: Iterable[tuple[str, str]], *, reordered: bool = False) -> None:
    # Without their names, the same functions recur between many releases, and are compiled once.
    nameless = tuple(tuple(re.sub(r"@\w+", "@f", text) for text in pair) for pair in pairs)
    found = zip(nameless, verdicts(nameless, reordered))
    complaints = [f"{verdict}\n{before}\n{after}" for (before, after), verdict in found if verdict.kind != "same"]
    assert not complaints, summary(complaints)


@pytest.mark.parametrize("release", RELEASES)
def test_expanding_gives_what_mlir_generalizes_to(release: int) -> None:
    for text in files_of(release):
        result = specialize(text, emit="generic", target=release)
        assert {op.result for op in result.report.ops} == {"linalg.generic"}
        others = respelled(result.text, release, release)
        assert others.keys() <= {"map"}  # which older releases do not generalize
        assert_same_results(others.values())


@pytest.mark.parametrize("target", RELEASES)
@pytest.mark.parametrize("source", RELEASES)
def test_retargeting_keeps_the_meaning(source: int, target: int) -> None:
    # The op forms alternate, so that each release reads and writes both.
    text = files_of(source)[(source + target) % 2]
    moved = specialize(text, retarget=True, target=target).text
    pairs = respelled(moved, source, target)
    # LLVM itself gave this op another order of summing in 21, and a file does not say which release it is from.
    renumbered = [
        pairs.pop(name) for name in list(pairs) if "conv_3d_ncdhw_fcdhw" in name and (source < 21) != (target < 21)
    ]
    assert_same_results(pairs.values())
    assert_same_results(renumbered, reordered=True)
    if source == target:
        assert (moved == text) == (source != 20)  # which cannot read a matmul's maps as it prints them


@pytest.mark.parametrize("release", RELEASES)
def test_probing_finds_the_release_of_a_driver(release: int) -> None:
    assert probe_release(str(driver(release))) == release


def test_the_command_line_takes_a_driver_as_its_target() -> None:
    command = [sys.executable, "-m", "linalg_specialize", "--retarget", "--target", driver(24)]
    text = printed("f", plain_calls(OPS["add"])[0], 23)
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    assert "linalg.elementwise <add>" in opt(24, done.stdout)
