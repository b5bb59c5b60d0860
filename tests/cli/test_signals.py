"""An interrupt or a kill never leaves a half-written target."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import pytest

from .running import PATIENCE, WITH_WORKERS, contents, create
from .samples import GENERIC, NAMED, OLD_REPORT, PRECIOUS

_CATCHABLE = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
_MANY = dict.fromkeys((f"{number}.mlir" for number in range(40)), GENERIC)
_WORKER_KILLED = b"error: a worker process was killed, perhaps for want of memory; run again to finish\n"


class Paused:
    """A run in a process group of its own, held just before it puts a file in place."""

    def __init__(self, folder: Path, arguments: tuple[str, ...], setup: str) -> None:
        self._folder = folder
        self.process = subprocess.Popen(
            [*WITH_WORKERS, *arguments],
            stderr=subprocess.PIPE,
            env=os.environ | {"PAUSE_FOLDER": str(folder), "SETUP": setup},
            process_group=0,
            # A shell's background job would inherit ignored signals.
            preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL) for number in _CATCHABLE],
        )

    def wait_for(self, count: int) -> list[int]:
        """The ids of the paused processes."""
        deadline = time.monotonic() + PATIENCE
        while len(markers := list(self._folder.glob("paused-*"))) < count:
            if self.process.poll() is not None or time.monotonic() > deadline:
                pytest.fail("the run never paused")
            time.sleep(0.01)
        return [int(marker.name.removeprefix("paused-")) for marker in markers]

    def wait_for_shutdown(self) -> None:
        deadline = time.monotonic() + PATIENCE
        while not (self._folder / "shutdown").exists():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def finish(self) -> tuple[int, bytes]:
        """Standard error ends only once every worker has gone too."""
        (self._folder / "resume").touch()
        _, errors = self.process.communicate(timeout=PATIENCE)
        return self.process.returncode, errors


Start = Callable[..., Paused]


@pytest.fixture
def start(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Start]:
    runs = []

    def start(*arguments: str, setup: str = "") -> Paused:
        runs.append(Paused(tmp_path_factory.mktemp("pause"), arguments, setup))
        return runs[-1]

    yield start
    for each in runs:
        if not each.process.stderr.closed:
            with suppress(ProcessLookupError):
                os.killpg(each.process.pid, signal.SIGKILL)
            each.process.communicate()


def ended_by(number: signal.Signals) -> set[int]:
    """A shell shows both alike."""
    return {-number, 128 + number}


def assert_each_is_old_or_new() -> None:
    found = contents()
    assert {name for name in found if name.endswith(".mlir")} == set(_MANY)
    assert {found[name] for name in _MANY} <= {GENERIC, NAMED}


@pytest.mark.parametrize("number", [*_CATCHABLE, signal.SIGKILL], ids=lambda number: number.name)
@pytest.mark.parametrize("mode", [("-i",), ("-o", "out.mlir", "--report", "report.json")], ids=["-i", "-o"])
def test_one_file_stays_as_it_was(start: Start, mode: tuple[str, ...], number: signal.Signals) -> None:
    files = {"in.mlir": GENERIC, "out.mlir": PRECIOUS, "report.json": OLD_REPORT}
    create(files)
    run = start("in.mlir", *mode)
    run.wait_for(1)
    run.process.send_signal(number)
    status, errors = run.finish()
    assert status in ended_by(number)
    assert not errors.strip()
    left = contents()
    if number == signal.SIGKILL:  # nothing can remove a temporary file then
        left = {name: text for name, text in left.items() if not name.endswith(".tmp")}
    assert left == files


@pytest.mark.parametrize("number", _CATCHABLE, ids=lambda number: number.name)
@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["parent", "group"])
def test_workers_stop_cleanly(start: Start, send: Callable[[int, int], None], number: signal.Signals) -> None:
    create(_MANY)
    run = start("-i", ".")
    assert run.process.pid not in run.wait_for(2)
    send(run.process.pid, number)
    status, errors = run.finish()
    assert status in ended_by(number)
    assert not errors.strip()
    assert_each_is_old_or_new()
    assert set(contents()) == set(_MANY)


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["parent", "group"])
def test_no_worker_outlives_a_kill(start: Start, send: Callable[[int, int], None]) -> None:
    create(_MANY)
    run = start("-i", ".")
    run.wait_for(2)
    send(run.process.pid, signal.SIGKILL)
    status, errors = run.finish()
    assert status == -signal.SIGKILL
    assert b"Traceback" not in errors
    assert_each_is_old_or_new()


def test_a_killed_parent_takes_its_workers_with_it_at_once(start: Start) -> None:
    create(_MANY)
    run = start("-i", ".")
    run.wait_for(2)
    run.process.kill()
    assert run.process.communicate(timeout=PATIENCE) == (None, b"")  # they were never told to resume
    assert _MANY.items() <= contents().items()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM], ids=lambda number: number.name)
def test_a_killed_worker_is_an_error_and_the_other_finishes_its_file(start: Start, number: signal.Signals) -> None:
    create(_MANY)
    run = start("-i", ".")
    os.kill(run.wait_for(2)[0], number)
    run.wait_for_shutdown()
    assert run.finish() == (1, _WORKER_KILLED)
    assert_each_is_old_or_new()
    assert [contents()[name] for name in _MANY].count(NAMED) == 1
    assert len(contents()) == len(_MANY) + (number == signal.SIGKILL)  # which leaves a temporary file


def test_a_worker_that_dies_halfway_through_its_answer_is_an_error(start: Start) -> None:
    create(_MANY)
    setup = """
from multiprocessing.connection import Connection
parent, send = os.getpid(), Connection._send
def send_half(pipe, data):
    send(pipe, data if os.getpid() == parent else data[: len(data) // 2])
    if os.getpid() != parent: os._exit(1)
Connection._send = send_half"""
    assert start("--check", ".", setup=setup).finish() == (1, _WORKER_KILLED)


@pytest.mark.parametrize("number", _CATCHABLE, ids=lambda number: number.name)
def test_a_signal_while_the_workers_start_ends_the_run_quietly(start: Start, number: signal.Signals) -> None:
    create(_MANY)
    # Python prints and drops an exception that is raised in a hook of fork.
    send = f"lambda: os.killpg(0, {number.value})"
    run = start("-i", ".", setup=f"os.register_at_fork(after_in_parent={send}, after_in_child={send})")
    assert run.finish() == (128 + number, b"")
    assert contents() == _MANY


def test_a_signal_that_arrives_in_a_finalizer_is_not_lost(start: Start) -> None:
    create({"in.mlir": GENERIC})
    setup = """
import signal, weakref
def interrupt_and_pause(*paths):
    weakref.finalize(set(), signal.raise_signal, signal.SIGINT)
    _pause_and_replace(*paths)
os.replace = interrupt_and_pause"""
    run = start("-i", "in.mlir", setup=setup)
    assert run.process.communicate(timeout=PATIENCE) == (None, b"")
    assert (run.process.returncode, contents()) == (128 + signal.SIGINT, {"in.mlir": GENERIC})


def test_after_an_interrupt_no_file_is_begun_and_a_second_one_does_no_harm(start: Start) -> None:
    create(_MANY)
    run = start("-i", ".")
    run.wait_for(2)
    os.killpg(run.process.pid, signal.SIGINT)
    run.wait_for_shutdown()
    os.killpg(run.process.pid, signal.SIGINT)
    assert run.finish() == (128 + signal.SIGINT, b"")
    assert list(contents().values()).count(NAMED) == 2
