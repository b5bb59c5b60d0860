"""The compiled grammar's cache saves time, and nothing else depends on it."""

import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

from .running import PATIENCE, PROGRAM, contents, create, output_of
from .samples import GENERIC, NAMED


@pytest.fixture(autouse=True)
def cold_cache(plain_surroundings: None, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path.cwd() / "cache"))


def cache_file() -> Path:
    (path,) = Path("cache/linalg-specialize").iterdir()
    return path


def test_it_is_private_and_written_once() -> None:
    assert output_of(input=GENERIC) == NAMED
    inode = cache_file().stat().st_ino
    assert output_of(input=GENERIC) == NAMED
    assert cache_file().stat().st_ino == inode
    assert cache_file().parent.stat().st_mode & 0o077 == 0


def test_it_is_in_the_home_folder_by_default(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.setenv("HOME", str(Path.cwd()))
    assert output_of(input=GENERIC) == NAMED
    assert [Path(name).parent for name in contents()] == [Path(".cache/linalg-specialize")]


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:1000], lambda data: data[:1000] + bytes([data[1000] ^ 1]) + data[1001:]],
    ids=["empty", "cut short", "one bit"],
)
def test_a_corrupt_one_is_replaced(damage: Callable[[bytes], bytes]) -> None:
    output_of(input=GENERIC)
    damaged = damage(cache_file().read_bytes())
    cache_file().write_bytes(damaged)
    assert output_of(input=GENERIC) == NAMED
    assert cache_file().read_bytes() != damaged


def test_a_file_in_place_of_its_folder_does_no_harm() -> None:
    create({"cache": b""})
    assert output_of(input=GENERIC) == NAMED
    assert contents() == {"cache": b""}


def test_an_unwritable_folder_does_no_harm(unprivileged: tuple[str, ...]) -> None:
    Path("cache/linalg-specialize").mkdir(mode=0o500, parents=True)
    assert output_of(input=GENERIC, program=unprivileged) == NAMED
    assert contents() == {}


def test_many_processes_may_start_at_once() -> None:
    create({"in.mlir": GENERIC})
    command = [*PROGRAM, "in.mlir"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) for _ in range(6)]
    results = [(*process.communicate(timeout=PATIENCE), process.returncode) for process in processes]
    assert results == [(NAMED, b"", 0)] * 6
    inode = cache_file().stat().st_ino
    assert output_of("in.mlir") == NAMED
    assert cache_file().stat().st_ino == inode
