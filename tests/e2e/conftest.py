import types

import pytest

pytest.register_assert_rewrite("harness")

from harness import BALLAST, Rig  # noqa: E402
from harness.tls import LOCAL, Authority  # noqa: E402
from servers import Etcd, Postgres  # noqa: E402


def pytest_configure():
    if not BALLAST.exists():
        raise pytest.UsageError(f"{BALLAST} does not exist: run ./dev build, or set BALLAST to the program")


@pytest.fixture
def rig(tmp_path, request):
    if "store" in request.fixturenames:
        request.getfixturevalue("store")  # so that it outlasts the sidecars
    with Rig(tmp_path) as rig:
        yield rig


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """Shared by every test: one that stops or pauses a server starts its own."""
    # No test cuts its power, and syncing the files of each test's database would take longer than the test.
    with Postgres(tmp_path_factory.mktemp("postgres"), fsync="off") as server:
        yield server


@pytest.fixture(scope="session")
def etcd(tmp_path_factory):
    with Etcd(tmp_path_factory.mktemp("etcd")) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, tmp_path):
    """The URL of an empty store."""
    if request.param == "sqlite":
        yield f"sqlite:{tmp_path / 'store.db'}"
    else:
        with request.getfixturevalue("postgres").temporary_database() as url:
            yield url


@pytest.fixture(scope="session")
def pki(tmp_path_factory):
    """An authority with the certificates that it issued, and a stranger's from another."""
    folder = tmp_path_factory.mktemp("pki")
    ca = Authority(folder)
    return types.SimpleNamespace(
        ca=ca, server=ca.issue(*LOCAL), expired=ca.issue(*LOCAL, days=0), stranger=Authority(folder).issue(*LOCAL),
        alice=ca.issue("DNS:alice.internal"), bob=ca.issue("DNS:bob.internal"))
