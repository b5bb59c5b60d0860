"""Rewrites MLIR linalg.generic ops into named or category ops. `public.py` lists what may be imported from here."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._version import __version__ as __version__

if TYPE_CHECKING:
    from .public import *  # noqa: F403
else:
    # The command line passes through this module too, and must not pay for the whole library.
    def __getattr__(name):
        public = import_module(".public", __name__)
        if name != "__all__" and name not in public.__all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(public, name)

    def __dir__():
        return sorted({*globals(), *__getattr__("__all__")})
