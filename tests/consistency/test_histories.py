"""Eight clients on two servers and one database see one history, whatever is killed."""

import os
from collections import Counter

import planted
import pytest
from checker import check, results
from cluster import SERVERS, Cluster, postgres_programs, throwaway_postgres
from history import OK
from workload import Workload

# The calls of each operation that each server must acknowledge before and after every fault.
ROUND = 5


@pytest.fixture
def postgres():
    programs = postgres_programs()
    if not programs:
        assert not os.environ.get("CI"), "PostgreSQL is missing"
        pytest.skip("PostgreSQL is missing")
    with throwaway_postgres(programs) as postgres:
        yield postgres


def killing(cluster, workload, *servers):
    def fault():
        cluster.kill(*servers)
        workload.advance(2, [server for server in SERVERS if server not in servers])
        cluster.start(*servers)

    return fault


def suffer(workload, *faults):
    workload.advance(ROUND)
    for fault in faults:
        # A fault may fall between writes. Then it proves little, and is repeated.
        for _ in range(10):
            since = workload.now()
            fault()
            workload.advance(ROUND)
            if workload.interrupted_writes(since):
                break
        else:
            pytest.fail("the fault never interrupted a write")


def assert_sound(cluster, workload):
    history = workload.history
    violations = check(history)
    names = dict(Counter(violation.name for violation in violations))
    assert not names, "\n".join(map(str, violations[:10]))

    stores = [call for call in history if call.op in ("remember", "batch") and call.outcome == OK]
    seen = Counter(result["status"] for call in stores for _, result in results(call))
    seen.update((call.op, call.status) for call in history)
    for case in ("stored", "duplicate", "blocked", ("get", 404), ("swap", 412)):
        assert seen[case] >= 5, f"the run hardly met {case}"

    assert cluster.check() == {"ok": True, "problems": []}
    print(f"{len(history)} calls, of which {workload.interrupted_writes()} interrupted writes")


def test_postgres_keeps_one_history(tmp_path, postgres):
    with Cluster(tmp_path, postgres.url) as cluster:
        with Workload(cluster.send, seed=1) as workload:
            first, second = (killing(cluster, workload, server) for server in SERVERS)
            restart = postgres.crash_and_restart
            suffer(workload, first, restart, second, restart)
        assert_sound(cluster, workload)


def test_sqlite_keeps_one_history(tmp_path):
    with Cluster(tmp_path, tmp_path / "store.db") as cluster:
        with Workload(cluster.send, seed=2) as workload:
            first, second = (killing(cluster, workload, server) for server in SERVERS)
            both = killing(cluster, workload, *SERVERS)
            suffer(workload, first, both, second, both)
        assert_sound(cluster, workload)


@pytest.mark.parametrize(
    ("bug", "name"),
    [
        (planted.dropped_write, "lost memory"),
        (planted.doubled_write, "duplicated memory"),
        (planted.frozen_index, "stale memory"),
        (planted.skipped_forget, "resurrected memory"),
        (planted.dropped_append, "lost line"),
        (planted.doubled_append, "duplicated line"),
        (planted.cached_page, "stale page"),
        (planted.stripped_if_match, "overwritten page"),
        (planted.skipped_change, "feed gap"),
    ],
)
def test_a_planted_bug_is_found(tmp_path, bug, name):
    # Whether a short run meets the bug is up to the scheduler, so a miss gets a longer one.
    for least in (2, 8, 32):
        with (
            Cluster(tmp_path, tmp_path / f"{least}.db") as cluster,
            Workload(cluster.send, seed=least, layer=bug(cluster.send)) as workload,
        ):
            workload.advance(least)
        found = {violation.name for violation in check(workload.history)}
        if name in found:
            return
    pytest.fail(f"the checker found only {found}")
