"""Who breaks a group's settings."""

import time

import pytest

from grouped import (
    HOUR,
    RULES,
    SERVE,
    TRAIN,
    cluster,
    complaints,
    config_map,
    settings,
    started,
    text_of,
)
from harness import eventually, table
from objects import node, pod
from prometheus import Prometheus
from records import job, owned_by
from series import as_scraped, dcgm, exporter_target, holder
from served import Served


def brief(rows):
    return [(row["type"], row["job"] and row["job"]["name"], row["node"]) for row in rows]


def test_each_rule_flags_who_breaks_it_and_nothing_is_touched(lab, admin):
    lab.load([*cluster(), config_map(text_of(TRAIN | RULES, SERVE))])
    answers = []
    asked = lab.requests(lambda: answers.append(admin.json("violations")))
    assert {entry["verb"] for entry in asked} == {"list"}
    [answer] = answers
    assert (answer["undecided"], answer["warnings"]) == ([], [])
    assert brief(answer["items"]) == [
        ("run-timeout", "long", "t-1"),
        ("foreign-namespace", "guest", "t-2"),
        ("cpu-limit", None, None),
    ]
    run, foreign, cpu = answer["items"]
    assert (run["limit"], run["actual"]) == (24 * HOUR, pytest.approx(30 * HOUR, abs=300))
    assert (foreign["namespace"], cpu["limit"], cpu["actual"]) == ("speech", 1.5, 1.75)
    assert [row["AGE"][:2] for row in table(admin.text("violations"))] == ["6h", "12", "N/"]
    assert brief(admin.json("summary")["violations"]) == brief(answer["items"])
    assert "there are no violations" in admin.run("violations serve").stderr


def test_what_is_at_the_limit_breaks_nothing(xpuview):
    rules = {"namespaces": ["vision", "speech"], "cpuLimit": 1.75, "timeouts": {"run": "31h"}}
    flags = *xpuview.save(*cluster()), *settings(xpuview, TRAIN | rules)
    assert xpuview.json("violations", *flags)["items"] == []
    assert xpuview.json("summary", *flags)["violations"] == []


def test_without_rules_there_is_nothing_to_check(xpuview):
    saved = xpuview.save(*cluster())
    assert "no group has a timeout" in xpuview.run("violations", *saved).stderr
    assert "violations" not in xpuview.json("summary", *saved)


def test_a_job_is_one_violation_from_its_first_pod(xpuview):
    def worker(name, on, hours):
        return started(pod(name, on, 1, meta=owned_by("batch/v1", "Job", "wide")), hours)

    saved = xpuview.save(
        *cluster()[:2],
        job("wide"),
        worker("w-0", "t-1", 26),
        worker("w-1", "t-2", 40),
        worker("w-2", "t-2", 1),
        pod("pulling", "t-1", 1, phase="Pending"),
        pod("undated", "t-1", 1),
    )
    flags = *saved, *settings(xpuview, TRAIN | {"timeouts": {"run": "1d"}})
    answer = xpuview.json("violations", *flags)
    assert brief(answer["items"]) == [("run-timeout", "wide", None)]
    assert answer["items"][0]["actual"] == pytest.approx(40 * HOUR, abs=300)
    assert brief(answer["undecided"]) == [("run-timeout", "undated", "t-1")]
    [row] = table(xpuview.text("groups", *flags))
    assert (row["JOBS"], row["VIOLATIONS"]) == ("3", ">=1")


def test_without_usage_an_idle_timeout_is_undecided(xpuview):
    flags = *xpuview.save(*cluster()), *settings(xpuview, TRAIN | {"timeouts": {"idle": "3h"}})
    answer = xpuview.json("violations", *flags)
    assert (answer["items"], brief(answer["undecided"])) == ([], [("idle-timeout", "long", "t-1")])
    assert [code for code, _ in complaints(answer)] == ["undecided"]
    assert "there are no readings" in xpuview.text("violations", *flags)
    group = xpuview.items("groups", *flags)["train"]
    assert (group["violations"], group["undecided"]) == (None, 1)
    assert "none known; cannot tell for 1" in xpuview.text("summary", *flags)


def test_summary_cannot_tell_of_violations_while_the_definitions_have_a_mistake(xpuview):
    flags = xpuview.save(*cluster(), config_map("groups: 7"))
    assert "Violations of groups' settings: N/A" in xpuview.text("summary", *flags)
    assert xpuview.json("summary", *flags)["violations"] is None
    assert "Violations" not in xpuview.text("summary", *xpuview.save(*cluster()))


# By pod and node: its group, and its percentage so many minutes ago.
STORIES = {
    "forgotten": ("long", lambda _: 0),
    "busy": ("long", lambda _: 90),
    "resting": ("long", lambda ago: 90 if ago > 90 else 0),
    "rested": ("short", lambda ago: 90 if ago > 90 else 0),
    "unwatched": ("long", lambda ago: None if 130 > ago > 100 else 0),
    "standby": ("long", lambda _: 0),
    "unbound": ("none", lambda _: 0),
}


@pytest.fixture(scope="module")
def prometheus():
    def history():
        now = int(time.time())
        for seconds in range(-3 * HOUR, 600, 30):
            for number, (name, (_, percent)) in enumerate(STORIES.items()):
                if (value := percent(-seconds / 60)) is not None:
                    target = exporter_target(name, f"198.51.100.{number}:9400")
                    samples = as_scraped(dcgm(name, 0, value, holder(name)), target)
                    yield from ((now + seconds, sample) for sample in samples)

    with Prometheus(history=history()) as server:
        yield server.wait().url


def test_each_group_has_its_own_idle_timeout(lab, admin, prometheus):
    timeouts = {"long": "150m", "short": "30m"}
    groups = [{"name": g, "nodes": f"g={g}", "timeouts": {"idle": timeouts[g]}} for g in timeouts]
    marks = {"standby": {"xpuview/standby": "true"}}
    lab.load(
        [
            *(node(name, 1, labels={"g": group}) for name, (group, _) in STORIES.items()),
            *(started(pod(name, name, 1, labels=marks.get(name)), 10) for name in STORIES),
            config_map(text_of(*groups)),
        ]
    )

    def verdicts(answer):
        return [[row["pod"] for row in answer[key]] for key in ("items", "undecided")]

    expected = [["forgotten", "rested"], ["unwatched"]]
    assert verdicts(admin.json("violations --prometheus", prometheus)) == expected
    summary = admin.json("summary --prometheus", prometheus)
    assert [row["pod"] for row in summary["violations"]] == expected[0]
    admin.run("snapshot saved.json --prometheus", prometheus)
    assert verdicts(admin.json("violations -f saved.json"))[0] == ["rested"]
    admin.run("snapshot saved.json --for 150m --prometheus", prometheus)
    assert verdicts(admin.json("violations -f saved.json")) == expected
    with Served(admin, "--prometheus", prometheus) as server:
        eventually(lambda: verdicts(server.get("/v1/violations")) == expected)


def test_the_demo_breaks_each_rule(xpuview):
    types = {row["type"] for row in xpuview.json("violations --demo")["items"]}
    assert types == {"run-timeout", "idle-timeout", "foreign-namespace", "cpu-limit"}
