"""What comes and goes while the database is away is on record afterwards, as it was."""

import time

from harness import eventually
from lives import await_second, born, delete, run, seconds, set_status, stamp, submit, uid
from objects import node, pod
from outages import a10_node
from postgres import Postgres
from records import claim, claiming_pod, gpu, job, resource_slice, workload
from replicas import Replica, replicas
from scrapes import pick


def user_of(lab, claim_name, name, on="dra", *, starts=True):
    wanted = claiming_pod(name, on, claim_name)
    del wanted["metadata"]["uid"]
    made = submit(lab.api, wanted)
    return run(lab.api, made) if starts else made


def reserve(lab, held, *users):
    entries = [{"resource": "pods", "name": it["metadata"]["name"], "uid": uid(it)} for it in users]
    set_status(lab.api, held, {"reservedFor": entries or None})


def allocate(lab, name, on, device):
    wanted = claim(name, on, device)
    made = submit(lab.api, wanted)
    set_status(lab.api, made, wanted["status"])
    return made


def crash(database, server):
    database.crash()
    eventually(lambda: "has not been written" in server.client.run("nodes").stderr)


def test_dra_pods_queued_jobs_and_a_node_that_is_replaced(admin, lab):
    lab.load([node("dra", 1), resource_slice("dra", gpu(0), gpu(1), gpu(2)), a10_node("again")])
    with Postgres() as database, Replica(admin, database.url) as server:
        server.await_record()
        crash(database, server)
        brief_node = [
            lab.api.create(it) for it in (node("brief", 1), resource_slice("brief", gpu(7)))
        ]
        cards = {
            "deleted": ("dra", 0),
            "freed": ("dra", 1),
            "shared": ("dra", 2),
            "far": ("brief", 7),
        }
        claims = {name: allocate(lab, name, on, f"gpu-{i}") for name, (on, i) in cards.items()}
        users = {name: user_of(lab, name, name, on) for name, (on, _) in cards.items()}
        sharer = user_of(lab, "shared", "sharer")
        for name, user in users.items():
            reserve(lab, claims[name], user, *([sharer] if name == "shared" else []))
        plain = run(lab.api, submit(lab.api, pod("plain", "again", 1)))
        queued = submit(lab.api, job("queued", 1, suspend=True))
        await_second(born(queued) + 2)
        for user in (*users.values(), sharer, plain):
            delete(lab.api, run(lab.api, user, 2))
        set_status(lab.api, claims.pop("freed"), {"reservedFor": None, "allocation": None})
        for item in (*claims.values(), *brief_node, queued, a10_node("again")):
            delete(lab.api, item)
        eventually(lambda: [it["name"] for it in server.get("/v1/nodes")["items"]] == ["dra"])
        absent = await_second(int(time.time()) + 1)
        await_second(absent + 3)
        lab.load([a10_node("again")])
        database.start()
        server.await_record()

        def held_by(item):
            status = server.status_of(uid(item), "COMPLETED")
            hours = status["cardHours"]
            return [card["uuid"] for card in status["gpus"] or []], hours and round(hours * 3600)

        assert held_by(users["deleted"]) == (["GPU-0"], 2)
        assert held_by(users["freed"]) == (["GPU-1"], 2)
        assert held_by(users["far"]) == (["GPU-7"], 2)
        # Nothing says for how long they shared it, and neither is given all of it.
        assert held_by(users["shared"])[1] is held_by(sharer)[1] is None
        assert held_by(plain)[1] == 2
        assert server.status_of(uid(plain))["gpuType"] == "NVIDIA A10"
        assert pick(server.status_of(uid(queued), "CANCELLED"), "attemptCount") == (0,)

        def capacity(since):
            window = f"since={stamp(since)}&until={stamp(since + 2)}"
            rows = server.get(f"/v1/report?by=node&{window}")["items"]
            return {row["key"] for row in rows if row["capacityHours"]}

        assert capacity(born(queued)) == {"dra", "again", "brief"}
        assert capacity(absent) == {"dra"}

        # As after a replay that was cut off before its last batch, which has the time observed.
        short = f"CONSTRAINT short CHECK (until = {born(queued)})"
        observed = "xpuview.observed"
        database.sql(
            f"LOCK {observed}; UPDATE {observed} SET until = {born(queued)}; "
            f"ALTER TABLE {observed} ADD {short}; CHECKPOINT"
        )
        database.crash()
        database.start()
        database.sql(f"ALTER TABLE {observed} DROP CONSTRAINT short")
        server.await_record()
        assert capacity(absent) == {"dra"}
        assert {it["node"] for it in server.get("/v1/inventory")["items"]} == {"dra", "again"}


def test_a_pod_s_time_on_a_lone_claim_is_not_also_the_claim_s(admin, lab, ledger_url, postgres):
    lab.load([node("dra", 1), resource_slice("dra", gpu(0))])
    lone = allocate(lab, "lone", "dra", "gpu-0")
    with replicas(2, admin, ledger_url, lease="5m") as (first, second):
        # A claim is recorded only after a minute, so a pod's row stands in for it.
        made = run(lab.api, submit(lab.api, pod("stand-in", "dra", 1)))
        first.status_of(uid(made), "IN_PROGRESS")
        attempt = f"{uid(lone)}@dra@{born(made)}"
        postgres.sql(f"UPDATE {ledger_url.split('=')[1]}.pods SET uid = '{attempt}'")
        rejected = user_of(lab, "lone", "rejected", starts=False)
        set_status(lab.api, rejected, {"phase": "Failed", "reason": "OutOfcpu"})
        second.await_record()
        await_second(born(rejected) + 1)
        first.kill()
        delete(lab.api, rejected)
        user = user_of(lab, "lone", "user")
        reserve(lab, lone, user)
        await_second(born(user) + 2)
        delete(lab.api, run(lab.api, user, 2))
        reserve(lab, lone)
        first.start()

        assert round(second.status_of(uid(user), "COMPLETED")["cardHours"] * 3600) == 2
        (alone,) = second.status_of(attempt, "COMPLETED")["attempts"]
        assert seconds(alone["endedAt"]) == born(user)


def test_a_server_that_stops_as_its_database_returns_first_records_the_outage(admin, lab):
    lab.load([a10_node("n")])
    with Postgres() as database, Replica(admin, database.url) as server:
        crash(database, server)
        brief = run(lab.api, submit(lab.api, pod("brief", "n", 1)))
        eventually(lambda: server.get("/v1/pods?all-namespaces")["items"])
        delete(lab.api, run(lab.api, brief, 2))
        eventually(lambda: not server.get("/v1/pods?all-namespaces")["items"])
        database.start()
        server.stop()
        assert admin.json(f"status {uid(brief)} --db", database.url)["executionTime"] == 2000


def test_a_leader_that_long_cannot_write_makes_it_good_in_the_same_term(
    admin, lab, ledger_url, postgres
):
    lab.load([a10_node("n")])
    schema = ledger_url.split("=")[1]
    with Replica(admin, ledger_url) as server:
        stays = run(lab.api, submit(lab.api, pod("stays", "n", 1)))
        server.status_of(uid(stays), "IN_PROGRESS")
        postgres.sql(f"ALTER TABLE {schema}.pods ADD CONSTRAINT full_disk CHECK (false) NOT VALID")
        early = run(lab.api, submit(lab.api, pod("early", "n", 1)), 2)
        delete(lab.api, early)
        server.logged("cannot write the ledger, and will keep trying")
        server.logged("replaying changes")
        late = run(lab.api, submit(lab.api, pod("late", "n", 1)), 2)
        delete(lab.api, late)
        assert "has not been written" in server.client.run("nodes").stderr
        postgres.sql(f"ALTER TABLE {schema}.pods DROP CONSTRAINT full_disk")
        for brief in (early, late):
            status = server.status_of(uid(brief), "COMPLETED")
            assert pick(status, "executionTime", "estimated") == (2000, False)
        assert server.status_of(uid(stays))["status"] == "IN_PROGRESS"
        assert postgres.sql(f"SELECT term FROM {schema}.leaders") == "1"


def test_a_job_that_was_never_waiting_is_not_cancelled_by_its_deletion(admin, lab, ledger_url):
    kueue = ("kueue.x-k8s.io/v1beta1", "Workload")
    lab.define(*kueue)
    paused, waiting = (submit(lab.api, job(name, suspend=True)) for name in ("paused", "waiting"))
    inactive = workload(*kueue, "w", owner=("batch/v1", "Job", "paused"), spec={"active": False})
    inactive["metadata"]["ownerReferences"][0]["uid"] = uid(paused)
    lab.load([a10_node("n"), inactive])
    with Replica(admin, ledger_url) as server:
        server.status_of(uid(waiting), "IN_QUEUE")
        delete(lab.api, paused)
        delete(lab.api, waiting)
        server.status_of(uid(waiting), "CANCELLED")
        assert [it["name"] for it in server.client.json("jobs")["items"]] == ["waiting"]
