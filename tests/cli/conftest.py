import os
import shutil
import subprocess
from pathlib import Path

import pytest

from .running import PROGRAM


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def plain_surroundings(tmp_path: Path, shared_cache: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """An empty working folder, and none of the user's settings."""
    monkeypatch.chdir(tmp_path)
    for name in ("LINALG_SPECIALIZE_TARGET", "NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(shared_cache))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "80")


@pytest.fixture(scope="session")
def unprivileged() -> tuple[str, ...]:
    """The program, bound by file permissions even when the tests run as root."""
    if os.geteuid() != 0:
        return PROGRAM
    prefix = ("setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all")
    if not shutil.which("setpriv") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("root ignores permissions, and setpriv cannot change that here")
    return (*prefix, *PROGRAM)
