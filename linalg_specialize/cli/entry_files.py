"""Keeps the report's entries in temporary files until the run is over, as there may be too many for memory."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from tempfile import NamedTemporaryFile

from ..report import OpReport
from .files import failing_as

_BATCH_SIZE = 256


class EntryWriter:
    """Gathers the entries of one input. `finish` returns the file that holds them."""

    def __init__(self, folder: str, input_path: str) -> None:
        self._input_path = input_path
        self._batch: list[OpReport] = []
        with failing_as("write its report", input_path), NamedTemporaryFile(dir=folder, delete=False) as file:
            self._path = file.name

    def add(self, entry: OpReport) -> None:
        self._batch.append(entry)
        if len(self._batch) == _BATCH_SIZE:
            self._save_batch()

    def finish(self) -> str:
        self._save_batch()
        return self._path

    def _save_batch(self) -> None:
        with failing_as("write its report", self._input_path), open(self._path, "ab") as file:
            pickle.dump(self._batch, file)
        self._batch.clear()


def read_entries(path: str) -> Iterator[OpReport]:
    with open(path, "rb") as file:
        while file.peek(1):
            yield from pickle.load(file)
