"""--profile, and warnings as errors."""

import json
from pathlib import Path

import pytest

from linalg_specialize import SpecializeError, specialize
from linalg_specialize.catalog.releases import RELEASES
from linalg_specialize.cli.command import command
from linalg_specialize.options import profiles

from ..unit.variants import OPS
from .mocks import REJECTED, mock_opt
from .running import contents, create, output_of, run, script, usage_error_of
from .samples import GENERIC, MALFORMED, NAMED, NETWORK, PRECIOUS

TANH = GENERIC.replace(b"math.exp", b"math.tanh")


def test_the_command_line_wins():
    create({"p.toml": b'skip = ["exp"]\nstrip-comments = true\ntarget = 22\n'})
    assert output_of("--profile", "p.toml", input=GENERIC) == GENERIC.partition(b"\n")[2]
    assert output_of("--profile", "p.toml", "--skip", "none", "--no-strip-comments", input=GENERIC) == NAMED
    assert json.loads(output_of("--profile", "p.toml", "--report", "-"))["target"] == 22
    assert json.loads(output_of("--profile", "p.toml", "--report", "-", "--target", "19"))["target"] == 19


def test_keywords_win_in_the_library():
    create({"p.toml": b'skip = "exp"\nstrip-comments = true\n'})
    assert "linalg.generic" in specialize(GENERIC.decode(), profile=Path("p.toml")).text
    assert specialize(GENERIC.decode(), profile="p.toml", skip="none", strip_comments=False).text == NAMED.decode()


def test_each_key_is_an_option_and_a_keyword_and_each_switch_can_be_turned_off():
    options = {option.name: option for option in command.params}
    for key, (setting, kind) in profiles._KEYS.items():
        assert f"--{key}" in options[setting].opts
        assert setting in specialize.__kwdefaults__
        assert kind is not bool or options[setting].secondary_opts == [f"--no-{key}"]


def test_a_table_for_some_releases_adds_to_lists_and_replaces_the_rest():
    create({"p.toml": b'emit = "best"\nskip = ["copy"]\n[release.21-23]\nemit = "category"\nskip = ["fill"]\n'})
    for release, emit, skipped in [(22, "category", ["copy", "fill"]), (24, "best", ["copy"])]:
        (layer,) = profiles.profile_layers("p.toml", release)
        assert layer.settings == {"emit": emit, "skip": skipped}


@pytest.mark.parametrize(
    ("text", "place", "clue"),
    [
        ("# skips\n\n  skips = []", "3:3", "unknown key 'skips'"),
        ("strict = true\n[release.19]\nstrict = 1", "3:1", "true or false"),
        ('skip = [\n  "add",\n  "ad",\n]', "3:3", "'ad' names no op"),
        ("skip = ['add',\n  'ad']", "2:3", "'ad' names no op"),
        ("only = [1]", "1:1", "list of strings"),
        ('emit = "fancy"', "1:8", "cannot emit 'fancy'"),
        ('target = "22"', "1:1", "a number"),
        ("\n[release.25]", "2:10", "'25' is no release"),
        ("release = 3", "1:1", "must hold tables"),
        ("release.22 = 3", "1:9", "must be a table"),
        ("[release.22]\r\ntarget = 22\r\n", "2:1", "cannot differ"),
        ("strict = true\nemit = best", "2:8", "invalid TOML"),
        ("\nskip = [", "2:1", "invalid TOML"),
    ],
)
def test_a_fault_is_a_located_error(text, place, clue):
    create({"p.toml": text.encode()})
    done = run("--profile", "p.toml", input=GENERIC)
    assert (done.returncode, done.stdout) == (2, b"")
    assert done.stderr.decode().startswith(f"p.toml:{place}: error: ")
    assert clue in done.stderr.decode()


def test_an_unknown_name_lists_the_built_in_ones():
    assert "built in: iree, none" in usage_error_of("--profile", "irre")


@pytest.mark.parametrize("release", RELEASES)
def test_the_iree_profile_fits_each_release(release):
    result = specialize(OPS["mask"], profile="iree", target=release)
    assert (result.report.ops[0].reason.code, result.report.warnings) == ("filtered", ())
    assert specialize(GENERIC.decode(), profile="iree", target=release).report.ops[0].result


@pytest.mark.parametrize("release", RELEASES)
def test_the_iree_profile_lets_every_op_be_expanded(release):
    named = specialize(NETWORK.read_text() + "".join(OPS.values()), target=release).text
    expanded = specialize(named, emit="generic", target=release).text
    assert specialize(named, emit="generic", target=release, profile="iree").text == expanded


@pytest.mark.parametrize(
    ("options", "raises"),
    [
        ("", True),
        ("--no-raise", False),
        ("--retarget", False),
        ("--retarget --raise", True),
        ("--retarget --from generic", True),
        ("--linalg-specialize-generic-ops", False),
    ],
)
def test_a_profile_raises_unless_only_retargeting_or_a_pass_was_asked_for(options, raises):
    create({"p.toml": b"raise = true\n"})
    assert (b"linalg.softmax" in output_of("--profile", "p.toml", *options.split(), str(NETWORK))) == raises


def test_iree_as_the_target_brings_its_profile_unless_none_is_given():
    program = mock_opt(REJECTED[23], "iree-opt")
    done = run("--target", program, "--explain", input=TANH)
    assert done.stdout == TANH
    assert b"for LLVM 23 with the profile iree" in done.stderr
    assert b"linalg.tanh" in output_of("--target", program, "--profile", "none", input=TANH)
    assert b"linalg.tanh" in output_of("--target", mock_opt(REJECTED[23]), input=TANH)


def test_iree_compile_is_told_to_read_and_stop():
    program = script("iree-compile", f'test "$*" = "- --compile-to=input" && exec {mock_opt(REJECTED[24])}')
    assert b"for LLVM 24 with the profile iree" in run("--target", program, "--explain", input=TANH).stderr


def test_a_warning_on_a_glob_is_printed_once_and_reported():
    create({"a.mlir": GENERIC, "b.mlir": GENERIC})
    done = run("-i", ".", "--skip", "select", "--target", "24", "--report", "-")
    message = "'select' names no op of LLVM 24; there it is spelled 'elementwise<select>'"
    assert (done.returncode, done.stderr.decode()) == (0, f"warning: {message}\n")
    assert json.loads(done.stdout)["files"][0]["warnings"] == [{"line": 0, "column": 0, "message": message}]


@pytest.mark.parametrize(
    "cause",
    [
        "bad.mlir --keep-going",
        "good.mlir --skip select --target 24",
        "named.mlir --target 24 --linalg-morph-ops=generic-to-named --linalg-generalize-named-ops",
    ],
)
@pytest.mark.parametrize("output", ["-", "out.mlir"])
def test_a_warning_as_an_error_fails_and_writes_nothing(cause, output):
    files = {"bad.mlir": MALFORMED, "good.mlir": GENERIC, "named.mlir": NAMED, "out.mlir": PRECIOUS}
    create(files)
    done = run(*cause.split(), "-o", output, "--warnings-as-errors")
    assert (done.returncode, done.stdout, contents()) == (1, b"", files)
    assert b"error: " in done.stderr
    assert run(*cause.split()).returncode == 0


def test_warnings_as_errors_in_the_library():
    assert specialize(GENERIC.decode(), warnings_as_errors=True).text == NAMED.decode()
    with pytest.raises(SpecializeError, match="<string>:4:3: error: "):
        specialize(MALFORMED.decode(), keep_going=True, warnings_as_errors=True)
