"""Why something is not so."""

from __future__ import annotations

from ..records import NamedTuple


class Reason(NamedTuple):
    """A stable code for programs, and a message for people."""

    code: str
    message: str


class Refusal(Exception):
    """A rewrite cannot be made. The op stays, so this never reaches the user as an error."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.reason = Reason(code, message)
