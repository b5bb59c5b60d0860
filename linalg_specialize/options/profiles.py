"""Profiles: defaults for the options, from a TOML file. The built-in ones are the `.toml` files beside this module.

The keys are the command line's options. A table for some releases adds to filters and files, and replaces the rest:

    split-payloads = true
    skip = ["*:f64"]

    [release.19-23]
    skip = ["select"]
"""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from typing import Any

from ..catalog.releases import DEFAULT_RELEASE, RELEASES
from ..errors import SpecializeError
from .choices import FILE_LISTS, SWITCHES, options_from
from .filters import NOTHING
from .layers import Layer, merged

_NO_PROFILE = "none"
_BUILT_IN_FOLDER = os.path.dirname(__file__)
_LARGEST_PROFILE = 2**16  # bytes; locating an error takes quadratic time

# Each key of a profile, with the setting that it stands for and the type of its value.
_KEYS: dict[str, tuple[str, type]] = {
    "emit": ("emit", str),
    "from": ("sources", list),
    "target": ("target", int),
    "only": ("only", list),
    "skip": ("skip", list),
    "fastmath": ("fastmath", list),
    "outline": ("outline", list),
    "formulas": ("formulas", list),
    "link": ("link", list),
    **{name.rstrip("_").replace("_", "-"): (name, bool) for name in SWITCHES},
}
_TYPE_NAMES = {str: "a string", list: "a list of strings", int: "a number", bool: "true or false"}

Profile = str | os.PathLike[str]  # a built-in one's name, or a file
KeyPath = tuple[str, ...]  # the tables that lead to a key, and the key


def built_in_profiles() -> list[str]:
    return sorted(name.removesuffix(".toml") for name in os.listdir(_BUILT_IN_FOLDER) if name.endswith(".toml"))


def profile_layers(
    profiles: Profile | Iterable[Profile], target: int | None, implied: str | None = None
) -> list[Layer]:
    """What each profile sets for a release. With no release given, the last `target` in them counts.

    `implied` goes below the others, unless `none` is among them.
    """
    given = list(profiles) if isinstance(profiles, Iterable) and not isinstance(profiles, str | bytes) else [profiles]
    if implied and _NO_PROFILE not in given:
        given.insert(0, implied)
    # One that is named twice counts where it stands last.
    files = [_ProfileFile(each) for place, each in enumerate(given) if each not in (_NO_PROFILE, *given[place + 1 :])]
    if target is None:
        target = merged([file.layer(DEFAULT_RELEASE) for file in files]).get("target", DEFAULT_RELEASE)
    return [file.layer(target) for file in files]


class _ProfileFile:
    """Reads and checks one profile. Each error has its line and column."""

    def __init__(self, profile: object) -> None:
        if not isinstance(profile, str | os.PathLike):
            raise SpecializeError(f"the profile must be a name or a path, not {profile!r}")
        self._name: str = os.fspath(profile)
        path = os.path.join(_BUILT_IN_FOLDER, f"{profile}.toml") if profile in built_in_profiles() else self._name
        self._path = path
        try:
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                self._text = file.read(_LARGEST_PROFILE + 1)
        except OSError as error:
            built_in = ", ".join([*built_in_profiles(), _NO_PROFILE])
            raise SpecializeError(f"cannot read the profile '{path}': {error.strerror}; built in: {built_in}") from None
        if len(self._text) > _LARGEST_PROFILE:
            raise SpecializeError("this is too large to be a profile", path, 1, 1)

    def layer(self, release: int) -> Layer:
        """What it sets for a release. The tables for other releases are checked too."""
        document = self._parsed()
        tables = document.pop("release", {})
        settings = self._read_table(document, ())
        if not isinstance(tables, dict):
            raise self._error(("release",), "'release' must hold tables, such as [release.24]")
        for name, table in tables.items():
            place = ("release", name)
            releases = self._read_releases(place)
            if not isinstance(table, dict):
                raise self._error(place, f"'{name}' must be a table: [release.{name}]")
            if "target" in table:
                raise self._error((*place, "target"), "'target' cannot differ by release")
            overrides = self._read_table(table, place)
            if release in releases:
                for setting in overrides.keys() & {"only", "skip", *FILE_LISTS}:
                    overrides[setting] = settings.get(setting, []) + overrides[setting]
                settings |= overrides
        return Layer(f"the profile {self._name}", settings, self._name)

    def _parsed(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self._text)
        except RecursionError:
            raise SpecializeError("this is nested too deeply to be a profile", self._path, 1, 1) from None
        except ValueError as error:
            # Before Python 3.14, only the message has the place: "Invalid value (at line 2, column 8)".
            message, _, place = str(error).partition(" (at ")
            last_line = (len(self._text.splitlines()), 1)
            line, column = map(int, re.findall(r"\d+", place) or last_line)
            raise SpecializeError(f"invalid TOML: {message}", self._path, line, column) from None

    def _read_releases(self, place: KeyPath) -> range:
        """The releases in the name of a table: `24`, or `19-23`."""
        bounds = place[-1].split("-", 1)
        if not set(bounds) <= set(map(str, RELEASES)) or int(bounds[0]) > int(bounds[-1]):
            known = f"{RELEASES[0]}-{RELEASES[-1]}"
            raise self._error(place, f"'{place[-1]}' is no release, and no range within {known}")
        return range(int(bounds[0]), int(bounds[-1]) + 1)

    def _read_table(self, table: dict[str, Any], place: KeyPath) -> dict[str, Any]:
        settings = {}
        for key, value in table.items():
            if key not in _KEYS:
                raise self._error((*place, key), f"unknown key '{key}': choose from {', '.join(_KEYS)}")
            setting, expected = _KEYS[key]
            if expected is list and isinstance(value, str):
                value = [value]
            items = value if isinstance(value, list) else [value]
            if type(value) is not expected or (expected is list and not all(isinstance(item, str) for item in items)):
                raise self._error((*place, key), f"'{key}' must be {_TYPE_NAMES[expected]}")
            if setting in FILE_LISTS:  # they are beside the profile, wherever the run starts
                value = items = [
                    each if each == NOTHING else os.path.join(os.path.dirname(self._path), each) for each in items
                ]
            # A composite may be defined by a file that another layer names.
            for item in items if setting != "outline" else ():
                try:
                    options_from(merged([Layer(self._name, {setting: item})]))
                except SpecializeError as error:
                    raise error if error.line else self._error((*place, key), error.message, value=str(item)) from None
            settings[setting] = value
        return settings

    def _error(self, place: KeyPath, message: str, value: str = "") -> SpecializeError:
        """An error at a key or, if the text spells it out after the key, at a value.

        tomllib keeps no positions, so the place is the first statement after which the text has the key.
        """
        start = next((start for start, document in self._statements() if _has_key(document, place)), 0)
        offset = max(self._text.find(place[-1], start), start)
        if value and (quoted := re.compile(f"[\"']{re.escape(value)}[\"']").search(self._text, offset)):
            offset = quoted.start()
        before = self._text[:offset]
        return SpecializeError(message, self._path, before.count("\n") + 1, offset - before.rfind("\n"))

    def _statements(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each statement's offset, with what the text says up to that statement's end."""
        start = 0
        for line in re.finditer(r".+", self._text):
            try:
                document = tomllib.loads(self._text[: line.end()])
            except tomllib.TOMLDecodeError:  # the statement goes on in the next line
                continue
            yield start, document
            start = line.end()


def _has_key(document: dict[str, Any], place: KeyPath) -> bool:
    for key in place:
        if key not in document:
            return False
        document = document[key]
    return True
