"""Run with `lit tests/lit`, from an environment that has the tool, lit and filecheck."""

import atexit
import os
import shutil
import sysconfig
import tempfile
from pathlib import Path

import lit.formats

config = globals()["config"]  # lit defines it before it runs this file

config.name = "linalg-specialize"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest()
config.test_source_root = str(Path(__file__).parent)

# A folder per run keeps the source tree clean, and lets two runs overlap.
config.test_exec_root = tempfile.mkdtemp(prefix="linalg-specialize-lit-")
atexit.register(shutil.rmtree, config.test_exec_root, ignore_errors=True)

# The programs beside lit come first, so that its environment need not be activated.
config.environment["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), config.environment["PATH"]])
config.substitutions.append((r"\bFileCheck\b", "filecheck"))
# Every run also proves its output. The pattern leaves --linalg-specialize-generic-ops alone.
config.substitutions.append((r"(?<!\S)linalg-specialize(?!\S)", "linalg-specialize --verify"))

# A test that names no target means the default one.
config.environment.pop("LINALG_SPECIALIZE_TARGET", None)
# lit drops most variables. Without these, each run could compile the grammar anew.
config.environment.update({name: os.environ[name] for name in ("HOME", "XDG_CACHE_HOME") if name in os.environ})
