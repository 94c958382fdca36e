"""The past that `serve --demo` makes up."""

import contextlib
import sqlite3
from collections import Counter, defaultdict

import pytest

from harness import eventually
from lives import HOUR, seconds, stamp
from outages import a10_node
from receiver import Receiver
from served import Served


def all_jobs(server):
    return server.get("/v1/jobs?limit=5000")["items"]


def test_it_has_work_of_every_sort(demo):
    jobs = all_jobs(demo)
    assert 300 < len(jobs) < 800
    assert {job["status"] for job in jobs} >= {"COMPLETED", "FAILED", "CANCELLED", "TIMED_OUT"}
    assert {job["kind"] for job in jobs} >= {"Job", "PyTorchJob", "JobSet", "Pod"}
    assert {job["queue"] for job in jobs} == {None, "research", "production"}
    assert any(job.get("error") == "OOMKilled" for job in jobs)
    assert any(job["status"] == "COMPLETED" and job["attempts"][0]["replaced"] for job in jobs)
    assert any(
        job["status"] == "FAILED" and job["faults"][0]["certain"] for job in jobs if job["faults"]
    )
    assert {item["outcome"] for item in demo.get("/v1/audit")["items"]} == {"deleted", "refused"}
    assert [item["node"] for item in demo.get("/v1/faults?open")["items"]] == ["h100-4"]


def test_no_card_is_ever_held_more_than_once(demo):
    cards = {(card["node"], card["uuid"]) for card in demo.get("/v1/cards")["items"]}
    totals = {node["name"]: node["cards"]["total"] for node in demo.get("/v1/nodes")["items"]}
    changes = defaultdict(Counter)
    for attempt in (each for job in all_jobs(demo) for each in job["attempts"]):
        for card in attempt["gpus"]:
            assert card["uuid"] is None or (card["node"], card["uuid"]) in cards
            for place in {(card["node"], None), (card["node"], card["uuid"])}:
                changes[place][attempt["scheduledAt"]] += card["share"]
                changes[place][attempt["endedAt"] or "9999"] -= card["share"]
    for (node, uuid), by_time in changes.items():
        held = 0
        for _, change in sorted(by_time.items()):
            held += change
            assert held <= (1 if uuid else totals[node]), (node, uuid)


def test_a_month_is_observed_measured_and_in_groups(demo):
    report = demo.get("/v1/report?by=group")
    assert [warning["code"] for warning in report["warnings"]] == ["demo"]
    assert [row["key"] for row in report["items"]] == [
        "notebooks",
        "pretraining",
        "research",
        "serving",
    ]
    assert report["capacity"]["unobservedHours"] == 0
    assert report["total"]["measuredHours"] > 0.9 * report["total"]["cardHours"]


def test_days_are_busier_than_nights_and_the_last_hour_is_like_the_present(demo):
    now = seconds(demo.get("/v1/report")["until"])

    def held(hours_ago):
        until = now - hours_ago * HOUR
        return demo.get(f"/v1/report?since={stamp(until - HOUR)}&until={stamp(until)}")["total"][
            "cardHours"
        ]

    present = sum(node["cards"]["held"] for node in demo.get("/v1/nodes")["items"])
    assert held(0) == pytest.approx(present, rel=0.15)
    assert min(held(12), held(36)) > 1.2 * max(held(24), held(48))


def test_a_second_run_on_one_file_counts_no_hour_twice_and_no_run_announces_the_past(xpuview):
    with Receiver() as receiver:
        events = ["started", "ended", "fault"]
        settings = {"webhooks": {"receivers": [receiver.setting(xpuview.home, events=events)]}}
        server = Served(xpuview, "--demo", "--db", "ledger.db", settings=settings)
        with server:
            first, names = server.get("/v1/report"), [job["name"] for job in all_jobs(server)]
            receiver.wait_for("fault.opened", node="h100-4")
        window = f"since={first['since']}&until={first['until']}"
        with server:
            assert server.get(f"/v1/report?{window}")["total"]["cardHours"] == pytest.approx(
                first["total"]["cardHours"], abs=0.1
            )
            assert sorted(job["name"] for job in all_jobs(server)) == sorted(names)
    told = {each.json["name"] for each in receiver.accepted() if each.event != "fault.opened"}
    assert told <= {job["name"] for job in xpuview.json("jobs --demo")["items"]}


@pytest.mark.parametrize("cluster", ["default", "another"])
@pytest.mark.of_file
def test_a_ledger_that_has_anything_gets_none(xpuview, cluster):
    flags = ("--db", "ledger.db", "--cluster-name", cluster)
    with Served(xpuview, *flags, *xpuview.save(a10_node("real"))):
        pass
    with Served(xpuview, "--demo", "--db", "ledger.db") as server:
        eventually(lambda: all_jobs(server))
    with contextlib.closing(sqlite3.connect(xpuview.home / "ledger.db")) as database:
        names = {name for (name,) in database.execute("SELECT name FROM jobs")}
    assert names == {job["name"] for job in xpuview.json("jobs --demo")["items"]}
