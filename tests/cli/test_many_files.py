"""-i and --check, over files and folders."""

import os
import stat
from pathlib import Path

import pytest

from .running import PROGRAM, WITH_WORKERS, contents, create, error_of, output_of, run
from .samples import GENERIC, MALFORMED, MIXED, NAMED

alone_and_with_workers = pytest.mark.parametrize("program", [PROGRAM, WITH_WORKERS], ids=["alone", "workers"])


def test_a_folder_stands_for_its_mlir_files_outside_hidden_folders() -> None:
    passed_over = dict.fromkeys(["tree/notes.txt", "tree/.git/a.mlir", "elsewhere.mlir"], GENERIC)
    chosen = ["tree/a.mlir", "tree/deep/er/b.mlir", "tree/folder.mlir/c.mlir", "named.txt"]
    create(passed_over | dict.fromkeys(chosen, GENERIC))
    assert output_of("-i", "tree", "named.txt") == b""
    assert contents() == passed_over | dict.fromkeys(chosen, NAMED)


def test_an_empty_folder_is_nothing_to_do() -> None:
    assert output_of("--check", ".", input=GENERIC) == b""


@alone_and_with_workers
def test_one_bad_file_does_not_stop_the_others(program: tuple[str, ...]) -> None:
    files = {"a.mlir": GENERIC, "b.mlir": MALFORMED, "c.mlir": b"\0\1", "d.mlir": GENERIC}
    create(files)
    done = run("-i", "missing.mlir", *files, program=program)
    places = [line.partition(b": error: ")[0] for line in done.stderr.splitlines() if b": error: " in line]
    assert (done.returncode, places) == (1, [b"missing.mlir:1:1", b"b.mlir:4:3", b"c.mlir:1:1"])
    assert contents() == files | {"a.mlir": NAMED, "d.mlir": NAMED}


def test_an_unreadable_folder_is_an_error(unprivileged: tuple[str, ...]) -> None:
    create({"tree/locked/a.mlir": GENERIC, "tree/z.mlir": GENERIC})
    os.chmod("tree/locked", 0)
    message = error_of("-i", "tree", program=unprivileged)
    os.chmod("tree/locked", 0o755)
    assert message == "tree/locked:1:1: error: cannot read it: Permission denied"
    assert contents() == {"tree/locked/a.mlir": GENERIC, "tree/z.mlir": NAMED}


def test_a_link_to_a_parent_folder_is_not_followed() -> None:
    create({"tree/a.mlir": GENERIC})
    os.symlink(".", "tree/again")
    assert run("--check", "tree").stderr == b"tree/a.mlir: would rewrite 1 op(s)\n"


def test_an_unchanged_file_is_not_touched() -> None:
    create({"done.mlir": NAMED})
    os.utime("done.mlir", (1, 1))
    inode = os.stat("done.mlir").st_ino
    output_of("-i", "done.mlir")
    assert (os.stat("done.mlir").st_ino, os.stat("done.mlir").st_mtime) == (inode, 1)
    assert contents() == {"done.mlir": NAMED}


def test_an_unchanged_file_need_not_be_writable(unprivileged: tuple[str, ...]) -> None:
    create({"locked/done.mlir": NAMED})
    os.chmod("locked/done.mlir", 0o444)
    os.chmod("locked", 0o555)
    assert output_of("-i", "locked", program=unprivileged) == b""


@alone_and_with_workers
def test_permissions_and_symlinks_survive(program: tuple[str, ...]) -> None:
    modes = {"tree/private.mlir": 0o600, "tree/script.mlir": 0o775, "real.txt": 0o664}
    create(dict.fromkeys(modes, GENERIC))
    for name, mode in modes.items():
        os.chmod(name, mode)
    os.symlink("../real.txt", "tree/link.mlir")
    output_of("-i", "tree", program=program)
    assert contents() == dict.fromkeys([*modes, "tree/link.mlir"], NAMED)
    assert {name: stat.S_IMODE(os.stat(name).st_mode) for name in modes} == modes
    assert os.readlink("tree/link.mlir") == "../real.txt"


def test_the_owner_survives() -> None:
    create({"a.mlir": GENERIC})
    try:
        os.chown("a.mlir", 1234, 5678)
    except OSError:
        pytest.skip("only root can give a file away")
    output_of("-i", "a.mlir")
    assert (Path("a.mlir").read_bytes(), os.stat("a.mlir").st_uid, os.stat("a.mlir").st_gid) == (NAMED, 1234, 5678)


def test_a_file_named_in_several_ways_is_read_once() -> None:
    create({"a.mlir": GENERIC})
    os.symlink("a.mlir", "link.mlir")
    assert run("--check", "a.mlir", "./a.mlir", ".").stderr == b"a.mlir: would rewrite 1 op(s)\n"


def test_check_names_what_would_change_and_writes_nothing() -> None:
    files = {"a.mlir": MIXED, "b.mlir": NAMED}
    create(files)
    done = run("--check", *files, "-", input=GENERIC)
    assert (done.returncode, done.stdout) == (1, b"")
    assert done.stderr == b"a.mlir: would rewrite 1 op(s)\n<stdin>: would rewrite 1 op(s)\n"
    assert contents() == files


def test_check_passes_after_rewriting() -> None:
    create({"a.mlir": MIXED, "b.mlir": GENERIC})
    output_of("-i", ".")
    assert output_of("--check", ".") == b""


def test_check_fails_on_bad_input() -> None:
    assert error_of("--check", input=MALFORMED).startswith("<stdin>:4:3: error: ")


@pytest.mark.parametrize("mode", [("--check", "--diff", "--explain"), ("-i", "--report", "-", "--keep-going")])
def test_workers_give_the_same_result_in_the_same_order(mode: tuple[str, ...]) -> None:
    files = {f"{number:02}.mlir": text for number, text in enumerate([GENERIC, NAMED, MIXED, MALFORMED] * 10)}
    results = []
    for program in (PROGRAM, WITH_WORKERS):
        create(files)
        done = run(*mode, ".", program=program)
        results.append((done.returncode, done.stdout, done.stderr, contents()))
    assert results[0] == results[1]
    assert b"38.mlir" in results[0][1]


def test_a_folder_large_enough_for_workers_is_rewritten() -> None:
    names = [f"{number}.mlir" for number in range(400)]
    create(dict.fromkeys(names, GENERIC))
    output_of("-i", ".")
    assert contents() == dict.fromkeys(names, NAMED)
