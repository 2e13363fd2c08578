import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["SE_OFFLINE"] = "true"  # Selenium would fetch drivers, and report its use

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's test files that lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the data sets in ../shared/data")
    return folder


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("SALCAM_NO_SKIPS"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
