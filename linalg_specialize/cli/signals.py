"""How a run ends when it is told to. Unwinding, unlike dying, removes a half-written temporary file."""

import signal
import sys

_FROM_THE_TERMINAL = [getattr(signal, name) for name in ("SIGINT", "SIGHUP") if hasattr(signal, name)]
_ENDING = [*_FROM_THE_TERMINAL, signal.SIGTERM]


def unwind_on_signals() -> None:
    for number in _ENDING:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _unwind_once)


def leave_signals_to_the_parent() -> None:
    """Makes a worker ignore the terminal's signals. It still obeys SIGTERM, with which a broken pool ends it."""
    for number in _FROM_THE_TERMINAL:
        signal.signal(number, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _unwind)


def _unwind_once(number: int, frame: object) -> None:
    # A second signal would cut the cleaning up short.
    for each in _ENDING:
        signal.signal(each, lambda *_: None)
    _unwind(number, frame)


def _unwind(number: int, _: object) -> None:
    sys.exit(128 + number)
