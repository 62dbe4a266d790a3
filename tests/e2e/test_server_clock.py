"""What holds, and what does not, when the clock of a PostgreSQL server is stepped forward."""

import pytest
from harness import eventually
from harness.clock import HOUR
from harness.leases import Leases
from harness.payments import HOLD, LOOPBACK, assert_ran, assert_replayed, begin_paying, pay, shop

# The database finds this function before the server's own, which is the only clock that a store reads.
STEPPED_CLOCK = """
CREATE TABLE step AS SELECT 0 AS seconds;
CREATE FUNCTION public.clock_timestamp() RETURNS timestamptz LANGUAGE sql
  AS 'SELECT pg_catalog.clock_timestamp() + make_interval(secs => seconds) FROM step';
ALTER DATABASE {name} SET search_path = public, pg_catalog;
"""


@pytest.fixture
def store(postgres):
    with postgres.temporary_database() as url:
        postgres.sql(STEPPED_CLOCK.format(name=url.rpartition("/")[2]), url)
        yield url


def step_forward(postgres, store):
    postgres.sql(f"UPDATE step SET seconds = {HOUR}", store)


def test_a_running_key_looks_unknown_and_does_not_run_again_and_a_stored_one_ages(rig, postgres, store):
    till, sidecar = shop(rig, store, routes=[{"match": "/brief", "idempotency": {"ttl": "30m"}},
                                             {"match": "/swept", "idempotency": {"ttl": "200ms"}}])
    assert_ran(pay(sidecar, "lasting"), 1)
    assert_ran(pay(sidecar, "brief", target="/brief"), 2)
    running = begin_paying(sidecar, "running", HOLD)
    till.wait_for(3)

    step_forward(postgres, store)
    assert pay(sidecar, "running").reason == "outcome-unknown"
    eventually(lambda: pay(sidecar, "brief", target="/brief").body == b"charge 4")
    till.release()
    assert_ran(running.read_reply(), 3)
    assert_replayed(pay(sidecar, "running"), 3)
    assert_replayed(pay(sidecar, "lasting"), 1)


def test_a_lease_gets_a_second_holder_and_its_fence_refuses_the_first(rig, postgres, store):
    _, sidecar = shop(rig, store, idempotency=False, trust=LOOPBACK, fence={"lease": "job"})
    leases = rig.enter_context(Leases(rig.folder, store))
    first = leases.run(ttl="10m").started()

    step_forward(postgres, store)
    second = leases.run().started()
    assert first.poll() is None
    assert pay(sidecar, None, {"Ballast-Fence": first.token}).reason == "stale-token"
    assert_ran(pay(sidecar, None, {"Ballast-Fence": second.token}), 1)
