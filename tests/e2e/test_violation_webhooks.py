"""Violations of groups' settings, from a real API server to receivers on loopback."""

import contextlib
import json
import sqlite3

import pytest

from harness import eventually
from lives import delete, run, submit
from objects import node, pod
from outages import await_looks, define_groups, serving, violations_told, wanting_violations
from receiver import Receiver
from served import Served

OPENED = "violation.opened"
CLOSED_GROUP = {"name": "closed", "nodes": "team=a", "namespaces": ["default"]}


@pytest.fixture
def closed_lab(lab):
    define_groups(lab, CLOSED_GROUP)
    lab.load([node("n", 64, labels={"team": "a"})])
    return lab


def test_each_is_told_once_across_a_restart_and_again_when_it_returns(admin, closed_lab):
    lab = closed_lab
    # Before the server looks, or it may tell of a pod that has no start time yet.
    run(lab.api, submit(lab.api, pod("resident", "n", 1)))
    run(lab.api, submit(lab.api, pod("intruder", "n", 1, namespace="guests")))
    lab.settle()
    with Receiver() as receiver:
        server = serving(admin, settings=wanting_violations(admin, receiver))
        with server:
            told = receiver.wait_for(OPENED, type="foreign-namespace", namespace="guests")
            (listed,) = server.get("/v1/violations")["items"]
            assert told.json == listed | {"cluster": "default"}
            assert "guests/intruder" in server.logged("a group's setting is violated")["detail"]
        with server:
            assert await_looks(lab, receiver, "n") == ["intruder"]
            define_groups(lab, CLOSED_GROUP | {"namespaces": ["default", "guests"]})
            assert "intruder" in server.logged("a violation has ended")["violation"]
            define_groups(lab, CLOSED_GROUP)
            eventually(lambda: violations_told(receiver).count("intruder") == 2)
    assert {each.event for each in receiver.deliveries} == {OPENED}


def test_one_that_waits_for_its_receiver_outlasts_a_crash(admin, closed_lab):
    receiver = Receiver()
    server = serving(admin, settings=wanting_violations(admin, receiver))
    with server:
        submit(closed_lab.api, pod("intruder", "n", 1, namespace="guests"))
        server.logged("a group's setting is violated")
        server.kill()
    with receiver, server:
        assert await_looks(closed_lab, receiver, "n") == ["intruder"]


def test_a_receiver_of_some_namespaces_hears_what_their_tenant_would(admin, closed_lab):
    lab = closed_lab
    define_groups(lab, CLOSED_GROUP | {"cpuLimit": 1, "timeouts": {"run": "1s"}})
    with Receiver() as everyone, Receiver() as tenant, Receiver() as of_jobs:
        settings = wanting_violations(admin, everyone)
        settings["webhooks"]["receivers"] += [
            tenant.setting(admin.home, events=["violation"], namespaces=["default"]),
            of_jobs.setting(admin.home),
        ]
        with serving(admin, settings=settings) as server:
            intruder = submit(lab.api, pod("intruder", "n", 1, namespace="guests"))
            everyone.wait_for(OPENED, type="foreign-namespace")
            delete(lab.api, intruder)
            run(lab.api, submit(lab.api, pod("long", "n", 1, limits={"cpu": 20})))
            for receiver in (everyone, tenant):
                receiver.wait_for(OPENED, type="run-timeout", namespace="default", limit=1)
                receiver.wait_for(OPENED, type="cpu-limit", group="closed", actual=1.25)
            of_jobs.wait_for("job.started")
            eventually(lambda: "xpuview_webhooks_waiting 0" in server.call("GET", "/metrics").text)
    assert violations_told(tenant) == ["cpu-limit", "long"]
    assert OPENED not in {each.event for each in of_jobs.deliveries}


@pytest.mark.of_file
def test_an_idle_holder_is_not_told_again_after_its_usage_was_unknown(xpuview):
    def run_demo(*flags, until):
        with Served(xpuview, "--demo", "--db", "ledger.db", *flags, settings=settings) as server:
            until(server)

    def await_an_end(server):
        """The holders are undecided by the look that ends this made-up violation."""
        assert server.logged("a violation has ended")["violation"] == "gone"
        assert sum(line["message"] == "a violation has ended" for line in server.log()) == 1

    def open_one_that_is_gone():
        with contextlib.closing(sqlite3.connect(xpuview.home / "ledger.db")) as database, database:
            database.execute(
                "INSERT INTO violations SELECT MIN(0, MIN(id)) - 1, 0, 'gone', '', 0, MAX(until) "
                "FROM violations"
            )

    listed = xpuview.json("violations --demo")["items"]
    assert "idle-timeout" in {item["type"] for item in listed}
    with Receiver() as receiver:
        settings = wanting_violations(xpuview, receiver)
        run_demo(until=lambda _: eventually(lambda: len(violations_told(receiver)) == len(listed)))
        for flags in (["--no-metrics"], []):
            open_one_that_is_gone()
            run_demo(*flags, until=await_an_end)
    assert len(violations_told(receiver)) == len(listed)


def test_a_receiver_of_models_alone_cannot_have_them(xpuview):
    receiver = {
        "url": "https://example.com/",
        "secretFile": "s",
        "events": ["violation"],
        "form": "model",
    }
    (xpuview.home / "settings.json").write_text(json.dumps({"webhooks": {"receivers": [receiver]}}))
    assert "names its job and node" in xpuview.error("nodes --demo --settings settings.json")
