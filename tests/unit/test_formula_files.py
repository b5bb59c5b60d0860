"""A file of formulas is parsed and never run, and each mistake in it is located."""

import pytest

from linalg_specialize import SpecializeError, specialize

from ..formulas.lowering import lowered
from ..formulas.plain import STOCK
from ..formulas.samples import SILU
from .outlines import names_in, own

DOUBLE = "def own(x):\n    y[i] = x[i] * 2\n"


def error_in(folder, data):
    (path := folder / "bad.formulas").write_bytes(data.encode() if isinstance(data, str) else data)
    with pytest.raises(SpecializeError) as caught:
        specialize("", formulas=path)
    assert caught.value.path == str(path)
    return caught.value


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("def f(x):\n    y[i] = ^relu(x[i])", "unknown function 'relu': choose from exp, log"),
        ("def f(x):\n    y[i] = ^exp(x[i], x[i])", "'exp' takes 1 argument(s)"),
        ("def f(x):\n    y[i] = x[i] * ^z", "unknown name 'z'"),
        ("def f(x):\n    y[i] = x[i, ^j]", "nothing binds the index 'j'"),
        ("def f(x):\n    y[i, ^j] = x[i]", "nothing binds the index 'j'"),
        ("def f(x):\n    y[i] = ^sum(x[i])", "this sum runs over nothing"),
        ("def f(x):\n    y[i] = x[^i + 1]", "an index must be one letter"),
        ("def f(x):\n    y[i] = x[i, ^i]", "the index 'i' is here twice"),
        ("def f(x):\n    y[i, j] = x[i, j] * ^x[j, i]", "'x' must be written as x[i, j] everywhere"),
        ("def f(x, ^eps):\n    y[i] = x[i]", "the parameter 'eps' is never used"),
        ("def f(x, ^z):\n    y[i] = x[i] + z[i] - z[i]", "the parameter 'z' cancels out"),
        ("def f(x):\n    ^t[i] = x[i]\n    y[i] = x[i]", "'t' is never used"),
        ("def f(x):\n    ^x[i] = x[i]", "'x' is defined already"),
        ("def f(x, ^layout):\n    y[i] = x[i] * layout", "a constant cannot be called 'layout'"),
        ("def f(x: ^float):\n    y[i] = x[i]", "the only mark of a parameter is `broadcast`"),
        ("def f(x):\n    y[i] = x[i] ** ^x[i]", "an exponent must be a number"),
        ("def f(x):\n    y[i] = where(^x[i] * 2, 1, 0)", "the condition of `where` must be an element"),
        ("def f(x):\n    ^return x", "each line must define one name"),
        ("def f(x):\n    y[i] = ^(x[i]", "'(' was never closed"),
        ("def f(x):\n    y[i] = ^x[i] % 2", ""),
        ("def f(x):\n    y[i] = ^x[i] if x[i] else 0", ""),
        ("def f(x):\n    y[i] = x[i] * ^1e999", ""),
        pytest.param(f"def f(x):\n    y[i] = x[i] * ^0x{'f' * 5000}", "", id="a huge number"),
        ("def f(x):\n    é[i] = x[i] * ^'2'", ""),
        ("^def f(x, eps=1):\n    y[i] = x[i] + eps", "a formula takes only plain parameters"),
        ("^def all(x):\n    y[i] = x[i]", "a formula cannot be called 'all'"),
        ("^def silu(x):\n    y[i] = x[i]", "'silu' is defined already, by another formula"),
        ("^def f(x):\n    y[i] = x[i] / 0", "it divides by 0"),
        ("# Mine\n^import math", "a file of formulas holds only definitions"),
    ],
)
def test_a_mistake_is_located(tmp_path, marked, message):
    before = marked.partition("^")[0].split("\n")
    error = error_in(tmp_path, marked.replace("^", ""))
    assert (error.line, error.column) == (len(before), len(before[-1]) + 1)
    assert message in error.message


@pytest.mark.parametrize(
    ("parameters", "value", "limit"),
    [
        ("x", "(x[i] + 1) ** 250", "sums to the power 16"),
        ("a, b, c, d", "(a[i] + b[i] + c[i] + d[i] + 1) ** 16", "128 terms"),
        ("x", "x[i] * (9 ** 99) ** 99", "a number grows too long"),
        ("x", " + ".join(["x[i]"] * 200), "at most 100 lines and operations"),
        ("a, b, c, d, e, f, g", " + ".join(f"{each}[i]" for each in "abcdefg"), "1 to 6 tensors"),
        ("x", "x[i]  #" + "." * 2**16, "at most 65536 characters"),
    ],
    ids=["power", "terms", "number", "operations", "tensors", "file"],
)
def test_a_formula_past_a_limit_is_refused_with_that_limit(tmp_path, parameters, value, limit):
    assert limit in error_in(tmp_path, f"def f({parameters}):\n    y[i] = {value}\n").message


@pytest.mark.parametrize(
    "text", ["CODE", "def f(x):\n    y[i] = x[i] * CODE", "def f(x=CODE): y[i] = x[i]", "@CODE\ndef f(x): y[i] = x[i]"]
)
def test_nothing_in_it_is_run(tmp_path, text):
    error_in(tmp_path, text.replace("CODE", f"open({str(tmp_path / 'ran')!r}, 'w')"))
    assert not (tmp_path / "ran").exists()


def test_a_byte_order_mark_and_windows_line_ends_are_read(tmp_path):
    windows = '\ufeff"""Mine."""\r\n' + DOUBLE.replace("\n", "\r\n")
    (path := tmp_path / "own.formulas").write_bytes(windows.encode())
    assert names_in(lowered(DOUBLE), "own", formulas=path) == ["own"]
    assert error_in(tmp_path, windows.replace("2", "z")).line == 3


def test_utf_16_is_named(tmp_path):
    assert "must be saved as UTF-8" in error_in(tmp_path, DOUBLE.encode("utf-16")).message


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SpecializeError, match=r"cannot read the formulas '.*none\.formulas'"):
        specialize("", formulas=tmp_path / "none.formulas")


def test_a_formula_may_be_repeated_unchanged(tmp_path):
    assert names_in(SILU, **own(tmp_path, STOCK["silu"].text) | {"outline": "silu"}) == ["silu"]


@pytest.mark.parametrize(
    ("outline", "names"), [("silu", ["silu"]), ("gelu*", []), ("gelu,s?lu", ["silu"]), (["linear", "si*"], ["silu"])]
)
def test_only_the_composites_that_are_named_are_outlined(outline, names):
    assert names_in(SILU, outline) == names


def test_an_unknown_name_lists_the_known_ones(tmp_path):
    with pytest.raises(SpecializeError, match=f"unknown composite 'swish': choose from {', '.join(STOCK)}, own or all"):
        specialize("", **own(tmp_path, DOUBLE) | {"outline": "swish"})


def test_a_profile_has_both_keys_and_its_formulas_are_beside_it(tmp_path):
    own(tmp_path, DOUBLE)
    (profile := tmp_path / "mine.toml").write_text('outline = ["own"]\nformulas = ["own.formulas"]\n')
    assert names_in(lowered(DOUBLE), None, profile=profile) == ["own"]
