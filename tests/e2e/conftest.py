import pytest

pytest.register_assert_rewrite("harness")

from harness import BALLAST, Rig  # noqa: E402


def pytest_configure():
    if not BALLAST.exists():
        raise pytest.UsageError(f"{BALLAST} does not exist: run ./dev build, or set BALLAST to the program")


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path) as rig:
        yield rig
