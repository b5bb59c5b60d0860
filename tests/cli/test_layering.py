"""How profiles, the environment and the command line combine, and how --explain tells of it."""

from pathlib import Path

import pytest

from linalg_specialize import specialize

from .mocks import REJECTED, mock_opt
from .running import create, output_of, run
from .samples import DEFAULT_OPTIONS, GENERIC_OP, NETWORK, function

FUNCTIONS = ("exp", "log", "tanh")  # the profile iree skips tanh
THREE_OPS = function(*(GENERIC_OP.replace(b"exp", name.encode()) for name in FUNCTIONS))
SELECT = b"""\
#i = affine_map<(i) -> (i)>
linalg.generic {indexing_maps = [#i, #i, #i, #i], iterator_types = ["parallel"]}
    ins(%c, %a, %b : memref<4xi1>, memref<4xf32>, memref<4xf32>) outs(%r : memref<4xf32>) {
^bb0(%p: i1, %x: f32, %y: f32, %out: f32):
  %0 = arith.select %p, %x, %y : f32
  linalg.yield %0 : f32
}
"""


@pytest.fixture(autouse=True)
def profiles_and_programs(plain_surroundings: None) -> None:
    create(
        {
            "exp.toml": b'skip = ["exp"]',
            "afresh.toml": b'skip = ["none", "log"]',
            "only.toml": b'only = ["exp", "tanh"]',
            "22.toml": b'target = 22\nstrip-comments = true\nfastmath = ["nnan"]',
            "tables.toml": b'[release.22]\nskip = ["log"]\n[release.23]\nskip = ["exp"]',
            "retarget.toml": b"retarget = true",
        }
    )
    mock_opt(REJECTED[23], "iree-opt")


def named_in(text: str) -> str:
    return " ".join(name for name in FUNCTIONS if f"linalg.{name}" in text.split())


def explained(options: str) -> list[str]:
    return run("--explain", *options.split()).stderr.decode().splitlines()


@pytest.mark.parametrize(
    ("profiles", "lists", "named"),
    [
        (["iree"], {"skip": ["log"]}, "exp"),
        (["iree"], {"skip": []}, "exp log"),
        (["iree"], {"skip": ["none"]}, "exp log tanh"),
        (["iree"], {"skip": ["none", "log"]}, "exp tanh"),
        (["iree"], {"skip": ["none,log"]}, "exp tanh"),
        (["iree"], {"skip": ["exp,none", "log"]}, "exp tanh"),
        (["iree", "exp.toml"], {}, "log"),
        (["iree", "afresh.toml"], {}, "exp tanh"),
        (["afresh.toml", "iree"], {}, "exp"),
        (["iree", "afresh.toml", "iree"], {}, "exp"),
        (["iree", "only.toml"], {}, "exp"),
        (["only.toml"], {"only": ["log"]}, "log"),
        (["tables.toml", "22.toml"], {}, "exp tanh"),
        (["22.toml", "tables.toml"], {}, "exp tanh"),
    ],
    ids=str,
)
def test_skip_adds_up_and_the_rest_replaces(profiles: list[str], lists: dict[str, list[str]], named: str) -> None:
    flags = [f"--{name}={value}" for name, values in {"profile": profiles, **lists}.items() for value in values]
    written = output_of(*flags, input=THREE_OPS).decode()
    assert named_in(written) == named
    assert specialize(THREE_OPS.decode(), profile=profiles, **lists).text == written


def test_a_skip_of_ones_own_lets_nothing_through_that_iree_cannot_compile() -> None:
    assert b"linalg.select" in output_of("--skip", "*:f64", input=SELECT)
    assert output_of("--target", "./iree-opt", "--skip", "*:f64", input=SELECT) == SELECT


@pytest.mark.parametrize(
    ("options", "named", "summary"),
    [
        ("--profile exp.toml", "log", " with the profiles iree and exp.toml"),
        ("--profile iree", "exp log", " with the profile iree"),
        ("--profile none", "exp log tanh", ""),
        ("--profile none --profile exp.toml", "log tanh", " with the profile exp.toml"),
        ("--profile exp.toml --profile none", "log tanh", " with the profile exp.toml"),
        ("--skip none", "exp log tanh", " with the profile iree (without its skip)"),
    ],
)
def test_a_profile_goes_on_top_of_the_programs_own(options: str, named: str, summary: str) -> None:
    done = run("--target", "./iree-opt", "--explain", *options.split(), input=THREE_OPS)
    assert named_in(done.stdout.decode()) == named
    assert f" ops for LLVM 23{summary}\n" in done.stderr.decode()


def test_a_profile_that_retargets_sets_the_raising_of_one_below_aside() -> None:
    arguments = (str(NETWORK), "--profile", "iree", "--profile", "retarget.toml")
    assert output_of(*arguments) == NETWORK.read_bytes()
    assert b"linalg.softmax" in output_of(*arguments, "--no-retarget")


def test_two_places_with_the_same_stale_pattern_give_one_warning() -> None:
    assert len(specialize("", target=24, profile=Path("exp.toml"), skip="exp").report.warnings) == 1


@pytest.mark.parametrize(
    ("options", "lines"),
    [
        ("--no-raise --skip none --fastmath none --from generic", ["the defaults: --target 23 --emit named"]),
        ("--target 23 --emit-category-ops --raise", ["the command line: --target 23 --emit category --raise"]),
        (
            "--profile exp.toml --profile 22.toml --skip *:f64 --no-strip-comments",
            [
                "the defaults: --emit named",
                "the profile exp.toml: --skip exp",
                "the profile 22.toml: --target 22 --fastmath nnan",
                "the command line: --skip '*:f64'",
            ],
        ),
        (
            "--target ./iree-opt --skip none,log --emit best",
            [
                "the profile iree: --raise",
                "probing ./iree-opt, named by the command line: --target 23",
                "the command line: --emit best --skip log",
            ],
        ),
        (
            "--linalg-morph-ops=named-to-category --skip none",
            [
                "the defaults: --target 23",
                "the pass: --emit category --one-to-one --from named --strip-comments --skip contract",
            ],
        ),
    ],
)
def test_explain_begins_with_the_options_in_effect(options: str, lines: list[str]) -> None:
    assert explained(options)[:-2] == [f"Options from {line}" for line in lines]


def test_explain_names_the_environment(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("LINALG_SPECIALIZE_TARGET", "21")
    assert "Options from $LINALG_SPECIALIZE_TARGET: --target 21" in explained("--profile 22.toml")
    monkeypatch.setenv("LINALG_SPECIALIZE_TARGET", "./iree-opt")
    assert "Options from probing ./iree-opt, named by $LINALG_SPECIALIZE_TARGET: --target 23" in explained("")


def test_the_explanation_of_a_comparison_begins_with_them_too() -> None:
    create({"a.mlir": THREE_OPS})
    assert explained("a.mlir --compare a.mlir") == [DEFAULT_OPTIONS, "@f is proved equal"]


def test_a_profiles_name_brings_no_escapes_to_the_terminal() -> None:
    create({"\x1b[2J.toml": b"raise = true"})
    lines = explained("--profile \x1b[2J.toml")
    assert lines[1] == "Options from the profile ?[2J.toml: --raise"
    assert lines[-1].endswith(" with the profile ?[2J.toml")
