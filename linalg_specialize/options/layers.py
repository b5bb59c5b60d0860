"""How settings from several places combine. An upper layer replaces values, but adds to `skip` and to lists of files:

the command line    --no-raise --skip '*:f64'
the profile iree    --raise    --skip select
in effect           --no-raise --skip 'select,*:f64'
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..records import NamedTuple
from .choices import FILE_LISTS, Settings, entries_of
from .filters import NOTHING, listed_words, read_patterns

_ADDED_UP = ("skip", *FILE_LISTS)  # in these lists, `none` drops all that came before it


class Layer(NamedTuple):
    """The settings that come from one place."""

    origin: str  # in the user's words, such as "the command line"
    settings: Settings
    profile: str | None = None  # its name, if the place is a profile
    cleared: tuple[str, ...] = ()  # its lists that a layer above has dropped


def in_effect(layers: Sequence[Layer]) -> list[Layer]:
    """The layers, lowest first, each with only the settings that those above have left standing."""
    names_sources = any("sources" in layer.settings for layer in layers)
    decided: set[str] = set()
    remaining = []
    for layer in reversed(layers):
        settings = {name: value for name, value in layer.settings.items() if name not in decided}
        cleared = tuple(name for name in _ADDED_UP if name in decided and name in layer.settings)
        decided |= settings.keys() - _ADDED_UP
        for name in settings.keys() & _ADDED_UP:
            words = entries_of(name, settings[name])
            words = words if name in FILE_LISTS else listed_words(words)
            while NOTHING in words:
                words = words[words.index(NOTHING) + 1 :]
                decided.add(name)
            settings[name] = words
        # One who asks only to retarget wants no other change, so a `raise` from below is set aside.
        if settings.get("retarget") and not names_sources:
            decided.add("raise_")
        remaining.append(layer._replace(settings=settings, cleared=cleared))
    return remaining[::-1]


def merged(layers: Sequence[Layer]) -> Settings:
    """What the layers say together. A setting that none of them has is left out."""
    settings: dict[str, Any] = {}
    for layer in in_effect(layers):
        for name, value in layer.settings.items():
            if layer.profile and name in ("only", "skip"):  # so that a reason can name the profile
                value = [pattern._replace(profile=layer.profile) for pattern in read_patterns(value)]
            settings[name] = [*settings.get(name, ()), *value] if name in _ADDED_UP else value
    return settings
