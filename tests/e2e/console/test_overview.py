"""The overview, the map and the search agree with the lists."""

import copy
import json
from collections import Counter

import pytest

import openapi
from harness import ROOT, eventually
from lives import delete, run, submit
from objects import GPU, listing, node, pod
from records import features, hami_node, hami_pod, job, pod_group
from scrapes import pick, saved_with
from series import card_uuid, dcgm, holder
from served import Served
from traps import TRAPS

CASES = sorted(path.parent.name for path in ROOT.glob("tests/cases/*/cluster.json"))
FIGURES = ("total", "held", "free")


def get(server, path):
    return openapi.check("GET", path, server.call("GET", path)).json


def hits(server, text):
    return [pick(hit, "kind", "name") for hit in get(server, f"/v1/search?q={text}")["items"]]


def assert_agrees(server, query=""):
    overview, free = (get(server, f"/v1/{view}?{query}") for view in ("overview", "free"))
    keys = ("vendor", "model", "nodes", *FIGURES)
    assert [pick(row, *keys) for row in overview["models"]] == [
        pick(row, *keys) for row in free["items"]
    ]
    counts = {item["name"]: item["cards"] for item in get(server, f"/v1/nodes?{query}")["items"]}
    for figure in FIGURES:
        known = [cards[figure] for cards in counts.values() if cards[figure] is not None]
        if len(known) == len(counts):
            assert overview["totals"][figure] == pytest.approx(sum(known), abs=1e-4)
        else:
            assert not overview["totals"]["exact"]
    drawn = {item["node"]: item["states"] for item in get(server, f"/v1/map?{query}")["items"]}
    assert drawn.keys() == {name for name, cards in counts.items() if cards["total"] != 0}
    for name, states in drawn.items():
        cards, letters = counts[name], Counter(states or "")
        if cards["total"] is None:
            assert states is None
            continue
        assert (len(states), letters["f"]) == (cards["total"], cards["free"] or 0), (name, states)
        assert letters["u"] == (cards["unhealthy"] or 0), (name, states)
        if cards["exact"]:
            assert letters["h"] <= cards["held"] + 1e-4, (name, states)
            assert cards["held"] <= len(states) - letters["f"] - letters["n"] + 1e-4, (name, states)


@pytest.mark.parametrize("case", CASES)
def test_the_figures_are_those_of_the_lists(xpuview, case):
    with Served(xpuview, "-f", ROOT / "tests/cases" / case / "cluster.json") as server:
        assert_agrees(server)


@pytest.mark.parametrize("name", TRAPS)
def test_so_are_those_of_each_trap(xpuview, name):
    objects = copy.deepcopy(TRAPS[name].objects)
    with Served(xpuview, *xpuview.save(*objects, listing("Pod", []))) as server:
        assert_agrees(server)


def test_so_are_those_of_each_group(demo):
    groups = [group["name"] for group in demo.get("/v1/groups")["items"]]
    assert len(groups) > 3
    for query in ("", *(f"group={name}" for name in groups), f"group={groups[1]},{groups[2]}"):
        assert_agrees(demo, query)
    assert groups[0] in demo.get("/v1/overview?group=nowhere", 404)["error"]["message"]


@pytest.fixture
def measured(xpuview):
    """Half of `whole` is measured, and two pods share the one card of `shared`."""
    shared = card_uuid("shared", 0)
    objects = [
        node("whole", 4, labels=features("NVIDIA-A10", 4)),
        node("blind", 2, labels=features("NVIDIA-L4", 2), allocatable={GPU: 1}),
        hami_node("shared", shared),
        pod("train", "whole", 2),
        pod("unseen", "blind", 1),
        *(hami_pod(name, "shared", f"{shared},NVIDIA,6144,25:;") for name in ("left", "right")),
        pod("waits", None, 8, phase="Pending", meta={"creationTimestamp": "2026-01-01T00:00:00Z"}),
    ]
    samples = [
        *dcgm("whole", 0, 90, holder("train")),
        *dcgm("whole", 1, 70, holder("train")),
        *dcgm("shared", 0, 40),
    ]
    with Served(xpuview, *saved_with(xpuview, objects, samples)) as server:
        eventually(lambda: server.get("/v1/overview")["totals"]["measured"])
        yield server


def test_busy_is_in_cards_and_unknown_where_nothing_is_measured(measured):
    overview = get(measured, "/v1/overview")
    assert pick(overview["totals"], "total", "held", "busy", "measured") == (7, 3.5, 2, 3)
    assert [pick(row, "node", "busy", "measured") for row in overview["topNodes"]] == [
        ("whole", 1.6, 2),
        ("shared", 0.4, 1),
        ("blind", None, 0),
    ]
    assert [pick(row, "id", "share", "busy", "wholeCard") for row in overview["topWorkloads"]] == [
        ("default/train", 2, 0.8, False),
        ("default/unseen", 1, None, False),
        ("default/left", 0.25, 0.4, True),
        ("default/right", 0.25, 0.4, True),
    ]
    assert overview["waiting"]["count"] == 1
    assert pick(overview["waiting"]["items"][0], "id", "cards") == ("default/waits", 8)


def test_a_queued_job_has_an_id_only_if_it_can_be_looked_up(xpuview):
    dated, undated, typed = (job(name, 2, suspend=True) for name in ("dated", "undated", "typed"))
    dated["metadata"]["creationTimestamp"] = "2026-01-01T00:00:00Z"
    del typed["metadata"]["uid"]
    unsized = pod_group("unsized", "default", "Pending", minMember=2)
    objects = node("a", 8), pod("p", "a", 1), dated, undated, typed, unsized
    with Served(xpuview, *xpuview.save(*objects)) as server:
        waits = get(server, "/v1/overview")["waiting"]["items"]
        ids = {wait["job"]["name"]: wait["id"] for wait in waits}
        assert [wait["since"] for wait in waits] == ["2026-01-01T00:00:00Z", None, None, None]
        assert (ids.pop("typed"), ids.pop("unsized")) == (None, None)
        assert ids.keys() == {"dated", "undated"}
        for name, known in ids.items():
            assert pick(server.get(f"/status/{known}"), "name", "status") == (name, "IN_QUEUE")
            assert known in [hit["id"] for hit in get(server, f"/v1/search?q={name}")["items"]]


def test_what_was_not_read_makes_a_count_a_lower_bound(xpuview):
    with Served(xpuview, *xpuview.save(node("a", 8), pod("train", "a", 1))) as server:
        assert pick(get(server, "/v1/overview")["waiting"], "count", "exact") == (0, False)
        assert get(server, "/v1/report")["total"]["atLeast"] == []
    with Served(xpuview, *xpuview.save(node("a", 8))) as server:
        assert get(server, "/v1/overview")["waiting"] is None
        assert get(server, "/v1/report")["total"]["atLeast"] == ["cardHours"]


def test_the_map_says_where_it_only_has_counts(measured):
    drawn = {item.pop("node"): item for item in get(measured, "/v1/map")["items"]}
    assert pick(drawn["whole"], "states", "busy") == ("hhff", [90, 70, None, None])
    assert pick(drawn["shared"], "states", "busy") == ("p", [40])
    assert "named" not in drawn["shared"]
    assert (sorted(drawn["blind"]["states"]), drawn["blind"]["busy"]) == (["h", "u"], None)
    assert drawn["blind"]["named"] is False


def test_the_search_finds_each_kind_and_the_closest_first(measured):
    uuid = card_uuid("whole", 1)
    assert hits(measured, "WHOLE") == [("node", "whole")]
    assert hits(measured, "192.0.2.1")[0] == ("node", "blind")
    assert hits(measured, uuid[4:12]) == hits(measured, uuid.lower()) == [("card", uuid)]
    assert hits(measured, "default/tra") == hits(measured, "rai") == [("job", "train")]
    assert hits(measured, "default")[0] == ("group", "default")
    assert hits(measured, "%25%25") == hits(measured, "nothing") == []
    (found,) = get(measured, "/v1/search?q=unseen")["items"]
    assert measured.status_of(found["id"])["name"] == "unseen"
    for query in ("", "q=", "q=x", f"q={'x' * 321}"):
        assert "2 to 320" in measured.get(f"/v1/search?{query}", 400)["error"]["message"]


def test_it_follows_the_cluster_and_finds_what_has_gone(admin, lab):
    uuid = card_uuid("gone", 0)
    made = lab.api.create(hami_node("gone", uuid))
    with Served(admin, "--no-metrics") as server:
        assert get(server, "/v1/map")["items"][0]["states"] == "f"
        job = run(lab.api, submit(lab.api, hami_pod("brief", "gone", f"{uuid},NVIDIA,6144,25:;")))
        eventually(lambda: get(server, "/v1/map")["items"][0]["states"] == "p")
        server.status_of("default/brief", "IN_PROGRESS")
        delete(lab.api, job)
        delete(lab.api, made)
        eventually(lambda: get(server, "/v1/overview")["totals"]["nodes"] == 0)
        assert hits(server, uuid) == [("card", uuid)]
        (found,) = get(server, "/v1/search?q=brief")["items"]
        assert uuid in json.dumps(server.status_of(found["id"], "CANCELLED"))
