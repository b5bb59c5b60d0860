"""How a run ends when it is told to. Unwinding, unlike dying, removes a half-written temporary file."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_FROM_THE_TERMINAL = [getattr(signal, name) for name in ("SIGINT", "SIGHUP") if hasattr(signal, name)]
_ENDING = [*_FROM_THE_TERMINAL, signal.SIGTERM]
_RETRY_DELAY = 0.05  # seconds


def unwind_on_signals() -> None:
    sys.unraisablehook = _unwind_again_if_dropped
    for number in _ENDING:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _unwind_once)


@contextmanager
def signals_held() -> Iterator[None]:
    """Delays the signals until the block ends. A worker that starts in it gets none until it is ready for them."""
    _hold_signals(True)
    try:
        yield
    finally:
        _hold_signals(False)


def leave_signals_to_the_parent() -> None:
    """Makes a worker ignore the terminal's signals. It still obeys SIGTERM."""
    for number in _FROM_THE_TERMINAL:
        signal.signal(number, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _unwind_once)
    _hold_signals(False)


def _hold_signals(are_held: bool) -> None:
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK if are_held else signal.SIG_UNBLOCK, _ENDING)


def _unwind_once(number: int, _: object) -> None:
    # A second signal would cut the cleaning up short.
    for each in _ENDING:
        signal.signal(each, lambda *_: None)
    sys.exit(128 + number)


def _unwind_again_if_dropped(dropped: "sys.UnraisableHookArgs") -> None:
    """Python drops an exception that is raised in a finalizer, and a signal may arrive in one: each import runs one."""
    if sys.platform != "win32" and isinstance(ending := dropped.exc_value, SystemExit):
        signal.signal(signal.SIGALRM, lambda *_: sys.exit(ending.code))
        signal.setitimer(signal.ITIMER_REAL, _RETRY_DELAY)
    else:
        sys.__unraisablehook__(dropped)
