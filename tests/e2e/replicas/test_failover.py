"""No job is lost or doubled when a leader or the database goes."""

import os
import signal
import subprocess
import time

from harness import PATIENCE, eventually
from lives import (
    JOB_ID,
    await_second,
    born,
    course,
    delete,
    job_ended,
    member,
    run,
    set_status,
    stamp,
    submit,
    uid,
)
from objects import node, pod
from outages import a10_node, recorded
from postgres import Postgres
from receiver import Receiver
from records import claim, gpu, job, resource_slice
from replicas import PodChurn, Replica, leader_of, replicas
from scrapes import pick

BACKENDS = "SELECT pid FROM pg_stat_activity WHERE application_name = 'xpuview'"


def assert_each_once(server, receiver, lived):
    """On record as it ran, and told of once. A delivery may be repeated under its ID."""
    for pod_uid in lived:
        server.status_of(pod_uid, "COMPLETED")
    jobs = server.client.json("jobs --limit 5000")["items"]
    told = [pick(it, "uid", "executionTime", "attemptCount", "estimated") for it in jobs]
    assert sorted(told) == sorted((key, lasted, 1, False) for key, lasted in lived.items())
    assert {job["gpuType"] for job in jobs} == {"NVIDIA A10"}

    def ends():
        return {(it.json["uid"], it.id) for it in receiver.accepted() if it.event == "job.ended"}

    eventually(lambda: len(ends()) >= len(lived))
    assert sorted(key for key, _ in ends()) == sorted(lived)


def test_the_leader_is_killed_frozen_and_stopped_and_the_database_crashes(admin, lab):
    lab.load([a10_node("n")])
    with Postgres() as database, Receiver() as receiver:
        settings = {"webhooks": {"receivers": [receiver.setting(admin.home)]}}
        with replicas(3, admin, database.url, settings=settings) as servers:
            with PodChurn(lab, "n") as churn:
                servers[-1].await_record()
                churn.await_more()
                (killed := leader_of(servers)).kill()
                leader_of(servers)
                killed.start().await_record()

                database.crash()
                churn.await_more()
                for server in servers:
                    eventually(
                        lambda it=server: "has not been written" in it.client.run("nodes").stderr
                    )
                    server.get("/status/default/brief-0", 503)
                database.start()
                churn.await_more()

                (frozen := leader_of(servers)).process.send_signal(signal.SIGSTOP)
                churn.await_more()
                leader_of([it for it in servers if it is not frozen])
                frozen.process.send_signal(signal.SIGCONT)
                churn.await_more()

                # What the leader had seen and could not write, only the others still have.
                leader = leader_of(servers)
                database.crash()
                churn.await_more()
                leader.kill()
                database.start()
                leader_of(servers).stop()
                churn.await_more()
            last = leader_of(servers)
            assert_each_once(last, receiver, churn.lived)
            assert database.sql("SELECT COUNT(*) FROM xpuview.observed") == "1"


def test_what_ends_while_nobody_leads_ends_when_it_did(admin, lab, ledger_url):
    lab.load([a10_node("n"), a10_node("leaves")])
    stays, goes = (run(lab.api, submit(lab.api, pod(name, "n", 1))) for name in ("stays", "goes"))
    batch = submit(lab.api, job("batch", 1))
    worker = run(lab.api, submit(lab.api, member("batch-0", batch, "n", 1)))
    lab.settle()
    with replicas(2, admin, ledger_url) as servers:
        leader = leader_of(servers)
        (other,) = (it for it in servers if it is not leader)
        eventually(lambda: len(recorded(other.client)) == 3)
        other.await_record()
        leader.kill()
        set_status(lab.api, worker, course(born(worker), born(worker), born(worker) + 5, "Error"))
        set_status(lab.api, batch, job_ended("Failed", "BackoffLimitExceeded", born(batch)))
        for item in (goes, worker, batch, a10_node("leaves")):
            delete(lab.api, item)

        assert pick(other.status_of(uid(goes), "CANCELLED"), "estimated") == (False,)
        assert other.status_of(uid(batch), "FAILED")["executionTime"] == 5000
        assert other.status_of(uid(stays))["status"] == "IN_PROGRESS"
        assert {it["node"] for it in other.get("/v1/inventory")["items"]} == {"n"}


def test_a_lone_server_leads_again_at_once_and_a_leader_that_stops_hands_over(admin, ledger_url):
    with Replica(admin, ledger_url, lease="5m") as first:
        first.kill()
        assert first.start().role() == "leading"
        with Replica(admin, ledger_url, lease="5m") as second:
            assert "\nxpuview_leader 0\n" in second.call("GET", "/metrics").text
            first.stop()
            second.logged("leading")
            assert "\nxpuview_leader 1\n" in second.call("GET", "/metrics").text


def test_a_leader_that_cannot_see_the_cluster_gives_way(admin, lab, ledger_url):
    lab.load([a10_node("n"), pod("train", "n", 1)])
    with Replica(admin, ledger_url, lease="2s") as sighted:
        sighted.kill()
        blind = Replica(admin, ledger_url, "--server", "https://127.0.0.1:1", lease="2s")
        try:
            blind.start(ready=False).logged("leading")
            sighted.start(ready=False).logged("leading")
            blind.logged("following")
        finally:
            blind.kill()
        assert sighted.status_of("default/train")["status"] != "CANCELLED"


def test_servers_of_two_clusters_each_lead_their_own(admin, lab, ledger_url):
    lab.load([a10_node("n")])
    elsewhere = admin.save(a10_node("n"), pod("far", "n", 2))
    with (
        Replica(admin, ledger_url, "--cluster-name", "east") as east,
        Replica(admin, ledger_url, "--cluster-name", "west", *elsewhere) as west,
    ):
        near = run(lab.api, submit(lab.api, pod("near", "n", 1)))
        assert (east.role(), west.role()) == ("leading", "leading")
        assert west.status_of(uid(near))["cluster"] == "east"
        assert east.status_of("default/far")["cluster"] == "west"


def test_a_server_of_another_cluster_does_not_pass_for_a_replica(admin, lab, ledger_url):
    lab.load([a10_node("n")])
    train = run(lab.api, submit(lab.api, pod("train", "n", 1)))
    namesake = a10_node("n")
    namesake["metadata"]["uid"] = "of-another-cluster"
    with Replica(admin, ledger_url, lease="5m") as east:
        west = Replica(admin, ledger_url, *admin.save(namesake), lease="5m").start(ready=False)
        try:
            assert west.process.wait(PATIENCE) == 1
        finally:
            west.kill()
        told = west.log_path.read_text()
        assert "a --cluster-name of its own" in told and '"ready"' not in told
        assert east.status_of(uid(train))["status"] == "IN_PROGRESS"


def live_briefly(lab, name, on="n"):
    made = run(lab.api, submit(lab.api, pod(name, on, 1)), 2)
    delete(lab.api, made)
    return made


def test_a_leader_that_comes_straight_back_gives_way_to_who_saw_the_gap(
    admin, lab, ledger_url, postgres
):
    lab.load([a10_node("n")])
    with replicas(2, admin, ledger_url, lease="5m") as (first, second):
        heir = f"SELECT followed > 'epoch' FROM {ledger_url.split('=')[1]}.leaders"
        eventually(lambda: postgres.sql(heir) == "t")
        first.kill()
        brief = live_briefly(lab, "brief")
        eventually(lambda: second.call("GET", f"/status/{uid(brief)}").status == 503)
        assert "is not recording" in second.client.run("nodes").stderr
        assert first.start().role() == "following"
        assert first.status_of(uid(brief), "COMPLETED")["executionTime"] == 2000


def test_a_database_that_freezes_or_loses_its_last_writes_is_made_good(admin, lab):
    lab.load([a10_node("n"), a10_node("leaves")])
    ends = run(lab.api, submit(lab.api, pod("ends", "n", 1)))
    with Postgres() as database, Replica(admin, database.url) as server:
        server.status_of(uid(ends), "IN_PROGRESS")
        database.crash()
        subprocess.run(["cp", "-a", "data", "standby"], cwd=database.folder, check=True)
        database.start()
        delete(lab.api, run(lab.api, ends, 2))
        starts = run(lab.api, submit(lab.api, pod("starts", "n", 1)))
        server.status_of(uid(starts), "IN_PROGRESS")

        processes = [database.process.pid, *map(int, database.sql(BACKENDS).split())]
        try:
            for process in processes:
                os.kill(process, signal.SIGSTOP)
            eventually(lambda: "it does not answer" in server.client.run("nodes").stderr)
            assert "\nxpuview_ledger_up 0\n" in server.call("GET", "/metrics").text
        finally:
            for process in processes:
                os.kill(process, signal.SIGCONT)
        database.crash()

        def node_names():
            return {item["name"] for item in server.get("/v1/nodes")["items"]}

        timed = job("timed", 1, labels={JOB_ID: "order-17", "team": "red"})
        timed, passing = submit(lab.api, timed), lab.api.create(a10_node("passing"))
        worker = run(lab.api, submit(lab.api, member("timed-0", timed, "passing", 1)), 1, "Error")
        set_status(lab.api, timed, job_ended("Failed", "DeadlineExceeded", born(timed)))
        eventually(lambda: "passing" in node_names())
        await_second(born(passing) + 2)
        for item in (worker, timed, passing, a10_node("leaves")):
            delete(lab.api, item)
        eventually(lambda: node_names() == {"n"})
        gone = await_second(int(time.time()) + 1)
        await_second(gone + 3)
        subprocess.run("rm -r data && mv standby data", shell=True, cwd=database.folder, check=True)
        database.start()

        status = server.status_of("order-17", "TIMED_OUT")
        assert (status["labels"]["team"], status["gpuType"]) == ("red", "NVIDIA A10")
        assert server.status_of(uid(ends), "COMPLETED")["executionTime"] == 2000
        server.status_of(uid(starts), "IN_PROGRESS")

        def hours(since):
            rows = server.get(f"/v1/report?by=node&since={stamp(since)}")["items"]
            return {row["key"] for row in rows if row["capacityHours"]}

        assert (hours(born(passing)), hours(gone)) == ({"n", "leaves", "passing"}, {"n"})


def test_a_claim_that_holds_a_card_alone_outlasts_its_leader(admin, lab, ledger_url, postgres):
    lab.load([node("n", 2), resource_slice("n", gpu(0)), claim("lone", "n", "gpu-0")])
    (lone,) = lab.api.call("GET", "/apis/resource.k8s.io/v1/resourceclaims")["items"]
    with replicas(2, admin, ledger_url, lease="5m") as (first, second):
        # A claim is recorded only after a minute, so pods' rows stand in for two.
        attempts = {"stays": f"{uid(lone)}@n@1", "went": "another@n@1"}
        for name, key in attempts.items():
            made = run(lab.api, submit(lab.api, pod(name, "n", 1)))
            first.status_of(uid(made), "IN_PROGRESS")
            pods = f"{ledger_url.split('=')[1]}.pods"
            postgres.sql(f"UPDATE {pods} SET uid = '{key}' WHERE name = '{name}'")
        second.await_record()
        first.stop()
        second.status_of(attempts["went"], "CANCELLED")
        assert second.status_of(attempts["stays"])["status"] == "IN_PROGRESS"
