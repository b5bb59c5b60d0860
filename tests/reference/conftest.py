"""Without the references these tests skip, except in CI, where a skip would hide that nothing was proven."""

from __future__ import annotations

import os
from collections.abc import Generator

import pytest

from .mlir import missing_tools


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup() -> None:
    if missing := missing_tools():
        pytest.skip(f"real MLIR is not installed; run scripts/install-references (missing: {', '.join(missing)})")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport() -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        reason = report.longrepr[-1] if isinstance(report.longrepr, tuple) else report.longrepr
        report.outcome = "failed"
        report.longrepr = f"No reference test may skip when CI is set. {reason}"
    return report
