"""Resource groups in the ledger, from nodes and definitions that change on a real API server."""

import time

import pytest

from harness import eventually
from lives import (
    HOUR,
    await_second,
    born,
    course,
    delete,
    path_of,
    run,
    seconds,
    stamp,
    submit,
    uid,
)
from objects import pod
from outages import a10_node, define_groups, serving
from reports import Reporter
from troubles import xid

RED, BLUE = ({"name": name, "nodes": f"team={name}"} for name in ("red", "blue"))


def team_node(name, team):
    item = a10_node(name)
    item["metadata"]["labels"]["team"] = team
    return item


def relabel(lab, item, team):
    lab.api.call("PATCH", path_of(item), {"metadata": {"labels": {"team": team}}})


def await_group(server, item, group):
    """Returns a second by which the pod's node is on record in that group."""
    eventually(lambda: server.status_of(uid(item))["attempts"][0]["group"] == group)
    return await_second(int(time.time()) + 1)


def card_seconds(server, since, until, more=""):
    def settled():
        report = server.get(f"/v1/report?by=group&since={stamp(since)}&until={stamp(until)}&{more}")
        return seconds(report["until"]) == until and report

    return {row["key"]: round(row["cardHours"] * HOUR) for row in eventually(settled)["items"]}


def names(server, query):
    return sorted(job["name"] for job in server.get(f"/v1/jobs?{query}")["items"])


def test_a_running_pod_counts_for_each_group_that_its_node_is_in(admin, lab):
    define_groups(lab, RED, BLUE)
    node = lab.api.create(team_node("n", "red"))
    with serving(admin) as server:
        item = run(lab.api, submit(lab.api, pod("train", "n", 2)))
        red = await_group(server, item, "red")
        await_second(red + 1)
        relabel(lab, node, "blue")
        blue = await_group(server, item, "blue")
        later = run(lab.api, submit(lab.api, pod("later", "n", 1)), 0)
        await_second(born(later) + 1)
        define_groups(lab, RED, BLUE | {"name": "navy"})
        navy = await_group(server, item, "navy")
        end = await_second(navy + 1)
        for each in (item, node):
            delete(lab.api, each)
        server.status_of(uid(item), "CANCELLED")

        for group, start in (("red", red), ("blue", blue), ("navy", navy)):
            assert card_seconds(server, start, start + 1) == {group: 2}
        whole = card_seconds(server, born(item), end)
        assert sum(whole.values()) == 2 * (end - born(item))
        assert card_seconds(server, born(item), end, "group=blue") == {"blue": whole["blue"]}
        (row,) = server.get(f"/v1/report?by=group&since={stamp(red)}&until={stamp(red + 1)}")[
            "items"
        ]
        assert (row["capacityHours"], row["unheldHours"]) == pytest.approx(
            (8 / HOUR, 6 / HOUR), abs=1e-6
        )
        assert names(server, "group=red") == ["train"]
        assert names(server, "group=blue") == ["later", "train"]
        assert names(server, f"group=red&since={stamp(blue)}") == []
        assert server.status_of(uid(later))["attempts"][0]["group"] == "blue"
    assert [job["name"] for job in admin.json("jobs --db ledger.db --group navy")["items"]] == [
        "train"
    ]


def test_a_move_while_the_server_is_away_is_not_dated(admin, lab):
    define_groups(lab, RED, BLUE)
    moved = lab.api.create(team_node("moved", "red"))
    lab.api.create(team_node("stays", "red"))
    server = serving(admin)
    with server:
        item = run(lab.api, submit(lab.api, pod("a", "moved", 2)))
        await_group(server, run(lab.api, submit(lab.api, pod("b", "stays", 1))), "red")
    away = await_second(int(time.time()) + 1)
    relabel(lab, moved, "blue")
    lab.settle()
    await_second(away + 1)
    with server:
        await_group(server, item, "blue")
        assert card_seconds(server, away, away + 1) == {None: 2, "red": 1}
        (warning,) = server.get("/v1/jobs?group=red")["warnings"]
        assert "a node's group is not on record" in warning["message"]


def test_faults_are_of_the_group_while_they_matter_and_cards_of_the_group_now(admin, lab):
    define_groups(lab, RED, BLUE)
    node = lab.api.create(team_node("n", "red"))
    with serving(admin) as server:
        item = run(lab.api, submit(lab.api, pod("train", "n", 1)))
        Reporter(server, "n").tell(xid(13, 0, 1), xid(79, 1, 2))
        await_group(server, item, "red")
        relabel(lab, node, "blue")
        await_group(server, item, "blue")
        define_groups(lab, BLUE)
        eventually(lambda: len(server.get("/v1/groups")["items"]) == 1)

        def codes(group):
            return sorted(
                each["code"] for each in server.client.json("faults --group", group)["items"]
            )

        assert (codes("red"), codes("blue")) == (["13", "79"], ["79"])
        assert server.client.json("inventory --group red")["items"] == []
        for words in ("inventory --group blue", "inventory --group red --since 1h"):
            assert sum(span["cards"] for span in server.client.json(words)["items"]) == 8


@pytest.mark.parametrize("command", ["jobs", "report", "inventory", "faults", "audit"])
def test_a_group_that_never_was_is_an_error(demo, command):
    message = demo.client.error(command, "--group", "nowhere")
    assert "there is no group 'nowhere'. The groups are: default, notebooks," in message


def test_a_group_that_has_yet_to_have_a_node_is_none(admin, lab):
    define_groups(lab, RED, BLUE)
    lab.api.create(team_node("n", "red"))
    with serving(admin) as server:
        assert server.get("/v1/report?group=blue")["total"]["cardHours"] == 0
    assert "The groups are: red" in admin.error("report --db ledger.db --group rde")


def test_time_with_unknown_definitions_is_no_groups_as_it_passes(admin, lab):
    define_groups(lab, RED, BLUE)
    moved = lab.api.create(team_node("moved", "red"))
    lab.api.create(team_node("stays", "red"))
    server = serving(admin)
    with server:
        item = run(lab.api, submit(lab.api, pod("a", "moved", 2)))
        await_group(server, run(lab.api, submit(lab.api, pod("b", "stays", 1))), "red")
    define_groups(lab, RED | {"nodse": "typo"}, BLUE)
    with server:
        relabel(lab, moved, "blue")
        unknown = await_group(server, item, None)
        await_second(unknown + 1)
        assert card_seconds(server, unknown, unknown + 1) == {None: 3}
        assert card_seconds(server, unknown, unknown + 1, "group=red") == {}
        assert server.get("/v1/inventory?group=red")["items"] == []
        for path in (
            "report?by=group",
            "report?group=red",
            "jobs?group=red",
            "inventory?group=red",
        ):
            codes = {each["code"] for each in server.get(f"/v1/{path}")["warnings"]}
            assert {"bad-group", "partial"} <= codes, path
        define_groups(lab, RED, BLUE)
        await_group(server, item, "blue")
        assert card_seconds(server, unknown, unknown + 1) == {None: 2, "red": 1}


def test_definitions_that_were_never_known_give_no_exact_zero(xpuview):
    start = seconds("2024-03-09T00:00:00Z")
    held = pod("train", "n", 2) | {"status": course(start, start, start + HOUR)}
    meta = {"namespace": "kube-system", "name": "xpuview-groups"}
    mistake = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": meta,
        "data": {"a": "groups: 7"},
    }
    xpuview.run("snapshot saved.json", *xpuview.save(team_node("n", "red"), held, mistake))
    words = "report -f saved.json --since 2024-03-09 --until 2024-03-10"
    for more in ("--group default", "--by group"):
        report = xpuview.json(f"{words} {more}")
        assert report["ungrouped"]["cardHours"] == 2
        assert all(("cardHours" in row["atLeast"]) == bool(row["key"]) for row in report["items"])
        messages = " ".join(each["message"] for each in report["warnings"])
        assert "groups are unknown" in messages and "not on record for 2 card-hours" in messages
    assert ": >=0 card-hours" in xpuview.text(f"{words} --group default")
    assert xpuview.text(f"{words} --by group --no-headers").split()[:2] == ["N/A", "2"]
    warnings = xpuview.json("jobs -f saved.json --group default")["warnings"]
    assert any("a node's group is not on record" in each["message"] for each in warnings)
    assert "cannot tell whether" in xpuview.error(f"{words} --group red")


def test_the_audit_log_by_group(demo):
    assert {item["node"] for item in demo.client.json("audit --group serving")["items"]} == {"l4-1"}


def test_files_answer_alone_and_say_what_is_presumed(xpuview):
    start = seconds("2024-03-09T00:00:00Z")
    pods = [
        pod(name, name, cards) | {"status": course(start, start, start + HOUR)}
        for name, cards in (("r", 2), ("b", 1), ("deleted", 4))
    ]
    (xpuview.home / "groups.yaml").write_text(str({"groups": [RED, BLUE]}))
    flags = (
        *xpuview.save(team_node("r", "red"), team_node("b", "blue"), *pods),
        "--settings",
        "groups.yaml",
    )
    report = xpuview.json("report --by group --since 2024-03-09 --until 2024-03-10", *flags)
    hours = {row["key"]: (row["cardHours"], row["uncountedPodHours"]) for row in report["items"]}
    assert hours == {None: (0, 1), "blue": (1, 0), "red": (2, 0)}
    (presumed,) = (each for each in report["warnings"] if each["code"] == "presumed-group")
    assert presumed["message"].startswith("3 card-hours")
    jobs = xpuview.json("jobs --group red", *flags)
    assert [job["name"] for job in jobs["items"]] == ["r"]
    assert any("a node's group is not on record" in each["message"] for each in jobs["warnings"])
    assert ">=2 " in xpuview.text("report --by group --since 2024-03-09", *flags)


def test_faults_without_a_ledger_are_of_the_group_now(xpuview):
    assert {item["node"] for item in xpuview.json("faults --demo --group serving")["items"]} == {
        "a100-1"
    }
    assert "The groups are" in xpuview.error("faults --demo --group nowhere")
