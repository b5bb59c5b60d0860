"""The command line, as a user runs it."""

import pytest

pytest.register_assert_rewrite(f"{__name__}.running")
