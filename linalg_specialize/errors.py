"""The one exception that the library raises."""

from __future__ import annotations

import re


class SpecializeError(Exception):
    """Bad input or bad options. `line` and `column` count from 1; both are 0 where no text is at fault."""

    def __init__(self, message: str, path: str = "", line: int = 0, column: int = 0, excerpt: str = "") -> None:
        super().__init__(message, path, line, column, excerpt)
        self.message = message
        self.path = path
        self.line = line
        self.column = column
        self.excerpt = excerpt

    def __str__(self) -> str:
        head = diagnostic(self.path, self.line, self.column, "error", self.message)
        return f"{head}\n{self.excerpt}" if self.excerpt else head


def diagnostic(path: str, line: int, column: int, severity: str, message: str) -> str:
    """`path:line:column: severity: message`, with as much of the place as is known."""
    place = f"{path}:{line}:{column}: " if line else f"{path}: " if path else ""
    return printable(f"{place}{severity}: {message}")


def printable(text: str) -> str:
    """The text with nothing left that a terminal would obey, one character for one."""
    if text.isprintable():
        return text
    return re.sub(r"[^ -~]", lambda found: found[0] if found[0].isprintable() else "?", text.replace("\t", " "))
