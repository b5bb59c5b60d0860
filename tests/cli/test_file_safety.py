"""No run loses a user's file, hangs on one, or ends in a traceback."""

import bz2
import gzip
import lzma
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from linalg_specialize import SpecializeError, parse, specialize
from linalg_specialize.cli import workers

from .running import PROGRAM, contents, create, error_of, needs_full_device, output_of, redirected, run, usage_error_of
from .samples import GENERIC, GENERIC_OP, MALFORMED, NAMED, PRECIOUS, function

needs_proc = pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="there is no /proc")


def after(setup):
    """The program, once some Python has run in its process."""
    return (sys.executable, "-c", f"{setup}\nfrom linalg_specialize.__main__ import run; run()")


def saving_during_the_run(command):
    return after(f"""
import os
from linalg_specialize.driver.run import Run
finish = Run.finish
Run.finish = lambda run: (finish(run), os.system({command!r}))[0]""")


@pytest.mark.parametrize("mode", ["-i a.mlir", "a.mlir -o a.mlir", "a.mlir -o ./link", "-o a.mlir"])
@pytest.mark.parametrize(
    ("save", "saved"),
    [("echo new >>a.mlir", GENERIC + b"new\n"), ("echo new >b; mv b a.mlir", b"new\n")],
    ids=["appended", "renamed"],
)
def test_an_edit_that_is_saved_during_the_run_stays(mode, save, saved):
    create({"a.mlir": GENERIC})
    os.symlink("a.mlir", "link")
    with open("a.mlir", "rb") as file:
        assert "changed after it was read" in error_of(*mode.split(), stdin=file, program=saving_during_the_run(save))
    assert contents() == {"a.mlir": saved, "link": saved}


def test_a_file_that_is_deleted_during_the_run_does_not_come_back():
    create({"a.mlir": GENERIC})
    assert "changed after it was read" in error_of("-i", "a.mlir", program=saving_during_the_run("rm a.mlir"))
    assert contents() == {}


@pytest.mark.parametrize(
    ("arguments", "redirection"),
    [
        ("--report a.mlir", "<a.mlir"),
        ("a.mlir --report /dev/fd/3", "3>>a.mlir"),
        ("a.mlir --report hard", ""),
        ("a.mlir --report log", ">>log"),
    ],
)
def test_the_report_never_takes_the_place_of_mlir(arguments, redirection):
    create({"a.mlir": GENERIC, "log": PRECIOUS})
    os.link("a.mlir", "hard")
    assert "would overwrite" in usage_error_of(*arguments.split(), program=redirected(redirection))
    assert contents() == {"a.mlir": GENERIC, "hard": GENERIC, "log": PRECIOUS}


@pytest.mark.parametrize("name", ["/dev/fd/3", "pipe"])
def test_only_a_regular_file_is_rewritten_in_place(name):
    create({"a.mlir": GENERIC})
    os.mkfifo("pipe")
    assert "cannot rewrite it in place" in error_of("-i", name, program=redirected("3<a.mlir"))
    assert contents() == {"a.mlir": GENERIC}


@needs_proc
@pytest.mark.parametrize("name", ["/proc/self/fd/1", "//dev/./stdout", "links/out"])
def test_a_descriptor_by_any_name_is_appended_to(name):
    create({"log": PRECIOUS})
    os.mkdir("links")
    os.symlink("/dev/stdout", "links/out")
    output_of("-o", name, input=GENERIC, program=redirected(">>log"))
    assert Path("log").read_bytes() == PRECIOUS + NAMED


def test_hidden_files_and_pipes_in_a_folder_are_passed_over():
    create({"a.mlir": GENERIC, "._a.mlir": b"\0\5"})
    os.symlink("someone@host.123", ".#a.mlir")
    os.mkfifo("pipe.mlir")
    output_of("-i", ".")
    assert contents() == {"a.mlir": NAMED, "._a.mlir": b"\0\5"}


@pytest.mark.parametrize("allowed", [0, 1])
def test_the_work_is_done_when_the_system_allows_few_processes(allowed):
    program = after(f"""
import os
from linalg_specialize.cli import workers
def refuse(): raise BlockingIOError(11, "Resource temporarily unavailable")
forks = iter([os.fork] * {allowed} + [refuse])
os.fork, os.cpu_count, workers._FILES_WORTH_WORKERS = lambda: next(forks)(), lambda: 2, 2""")
    create({"a.mlir": GENERIC, "b.mlir": GENERIC})
    output_of("-i", ".", program=program)
    assert contents() == {"a.mlir": NAMED, "b.mlir": NAMED}


def test_under_a_tight_memory_limit_one_process_does_the_work():
    names = [f"{number}.mlir" for number in range(400)]
    create(dict.fromkeys(names, b"") | {"a.mlir": GENERIC})
    no_room_for_threads = ("sh", "-c", 'ulimit -v 200000; ulimit -s 200000; exec "$@"', "sh", *PROGRAM)
    output_of("-i", ".", program=no_room_for_threads)
    assert contents()["a.mlir"] == NAMED


def test_there_are_no_more_workers_than_windows_can_wait_for(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 128)
    assert workers.worker_count([f"{number}.mlir" for number in range(1000)]) == 61


@needs_proc
@pytest.mark.parametrize("mode", ["-i", "-o a.mlir"])
def test_the_input_is_no_longer_mapped_when_it_is_replaced(mode):
    program = after("""
import os
replace = os.replace
def checked(source, target):
    assert target not in open("/proc/self/maps").read()
    replace(source, target)
os.replace = checked""")
    create({"a.mlir": GENERIC})
    output_of("a.mlir", *mode.split(), program=program)
    assert contents() == {"a.mlir": NAMED}


def test_with_no_home_there_is_no_cache(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", "relative")
    monkeypatch.delenv("HOME", raising=False)
    assert output_of(input=GENERIC, program=after("import pwd; pwd.getpwuid = {}.__getitem__")) == NAMED
    assert os.listdir() == []


@needs_full_device
@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_that_cannot_be_printed_is_an_error(flag):
    done = run(flag, program=redirected(">/dev/full"))
    assert (done.returncode, done.stderr) == (1, b"error: No space left on device\n")


def test_a_deleted_working_folder_matters_only_to_paths_in_it():
    program = ("sh", "-c", 'mkdir gone && cd gone && rmdir ../gone && exec "$@"', "sh", *PROGRAM)
    assert output_of(input=GENERIC, program=program) == NAMED
    assert b"+  linalg.exp" in run("--diff", "--explain", input=GENERIC, program=program).stdout
    assert error_of("a.mlir", "--report", "/dev/null", program=program).startswith("a.mlir:1:1: error: cannot read")
    assert error_of("-o", "b.mlir", input=GENERIC, program=program).startswith("b.mlir:1:1: error: cannot write")


@pytest.mark.parametrize(("module", "name"), [(gzip, "gzip"), (lzma, "xz"), (bz2, "bzip2")])
def test_a_compressed_file_is_named_as_such(module, name):
    assert f"compressed with {name}" in error_of(input=module.compress(GENERIC))


@pytest.mark.parametrize("location", [b"model.py:3:7", b"<stdin>:3:7", b"[unknown]"])
def test_pretty_debug_info_is_named_as_such(location):
    assert "--mlir-pretty-debuginfo" in error_of(input=GENERIC.replace(b"%x: f32", b"%x: f32 " + location))


def test_a_real_location_is_not_taken_for_pretty_debug_info():
    text = GENERIC.replace(b"%x: f32, %out: f32):", b'%x f32 loc("a b.py:1:2":3:7)): // at model.py:3:7')
    assert "pretty" not in error_of(input=text)


@pytest.mark.skipif(not shutil.which("patch"), reason="patch is not installed")
@pytest.mark.parametrize("name", ["a.mlir", 'a\x1b[2J\n"\\.mlir'], ids=["plain", "escapes"])
@pytest.mark.parametrize(("folder", "options"), [(".", []), ("beside", ["-d", "/"])], ids=["below", "outside"])
def test_a_diff_of_an_absolute_path_applies(name, folder, options):
    create({name: GENERIC})
    os.mkdir("beside")
    diff = output_of("--diff", os.path.abspath(name), cwd=folder)
    assert b"\x1b" not in diff
    subprocess.run(["patch", "-p0", "--force", *options], input=diff, cwd=folder, check=True)
    assert contents() == {name: NAMED}


@needs_proc
@pytest.mark.parametrize("separator", [b"\n", b" "], ids=["context", "same line"])
def test_a_diff_does_not_hold_the_weights_beside_an_op(separator):
    size = 100 * 2**20
    weights = b'%%w = arith.constant dense<"0x%b"> : tensor<%dxi8>' % (b"00" * (size // 2), size // 2)
    create({"a.mlir": function(weights, separator, GENERIC_OP)})
    program = after(
        "import atexit; atexit.register(lambda: open('status', 'w').write(open('/proc/self/status').read()))"
    )
    output_of("--diff", "a.mlir", program=program, stdout=subprocess.DEVNULL)
    os.remove("a.mlir")
    peak_kilobytes = int(Path("status").read_text().partition("VmHWM:")[2].split()[0])
    assert peak_kilobytes * 1024 < size * 0.8


@pytest.mark.parametrize("read", [specialize, parse])
def test_the_library_takes_a_path_object_and_refuses_what_is_no_text(read):
    with pytest.raises(SpecializeError, match=r"^a\.mlir:4:3: error: ") as caught:
        read(MALFORMED.decode(), path=Path("a.mlir"))
    assert caught.value.path == "a.mlir"
    with pytest.raises(SpecializeError, match="must be a str, not bytes; decode it"):
        read(GENERIC)
    with pytest.raises(SpecializeError, match="read the file first"):
        read(Path("a.mlir"))


def test_the_library_refuses_a_switch_as_a_string():
    with pytest.raises(SpecializeError, match="'one_to_one' takes True or False, not 'false'"):
        specialize("", one_to_one="false")


def test_with_no_room_to_verify_a_file_the_others_are_still_read():
    create({"a.mlir": GENERIC, "b.mlir": GENERIC})
    program = after("import tempfile; tempfile.tempdir = 'missing'")
    done = run("--verify", "--check", "a.mlir", "b.mlir", program=program)
    assert done.returncode == 1
    assert [line.partition(": No such")[0] for line in done.stderr.decode().splitlines()] == [
        "a.mlir:1:1: error: cannot keep a temporary copy of it",
        "b.mlir:1:1: error: cannot keep a temporary copy of it",
    ]


def test_the_library_refuses_a_release_as_a_string():
    with pytest.raises(SpecializeError, match="must be an int, such as 23, not '22'"):
        specialize("", target="22")
    with pytest.raises(SpecializeError, match="must be an int"):
        parse("", release="22")
