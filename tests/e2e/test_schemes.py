"""Each trap of each scheme, from a file and from a real API server."""

import copy

import pytest

from objects import listing, node
from records import claim, gpu, in_version, resource_slice
from traps import TRAPS
from traps.dra import TWO, used

FIGURES = ("total", "held", "free", "unhealthy")


def check(answer, trap):
    (item,) = (item for item in answer["items"] if item["name"] == "n")
    assert tuple(item["cards"][key] for key in FIGURES) == pytest.approx(trap.figures, abs=1e-5)
    assert item["cards"]["exact"] == trap.exact
    assert [trap.warns in warning["message"] for warning in answer["warnings"]] == [True] * bool(
        trap.warns
    )
    assert not trap.model or item["models"] == [trap.model]


@pytest.mark.parametrize("name", TRAPS)
def test_from_a_file(xpuview, name):
    trap = TRAPS[name]
    check(xpuview.json("nodes", *xpuview.save(*trap.objects, listing("Pod", []))), trap)


@pytest.mark.parametrize("name", TRAPS)
def test_from_a_real_server(admin, lab, name):
    lab.load(TRAPS[name].objects)
    check(admin.json("nodes n"), TRAPS[name])


@pytest.mark.parametrize("version", ["v1beta2", "v1beta1"])
def test_older_dra_versions_read_the_same(xpuview, version):
    for trap in TRAPS.values():
        if any(item["kind"] == "ResourceSlice" for item in trap.objects):
            older = [
                in_version(o, version) if o["kind"].startswith("Resource") else o
                for o in trap.objects
            ]
            check(xpuview.json("nodes", *xpuview.save(*older, listing("Pod", []))), trap)


def test_a_taint_with_no_effect_is_no_fault(xpuview):
    saved = xpuview.save(node("n"), resource_slice("n", gpu(0, taint="None")), claim("c", "n"))
    assert xpuview.items("nodes", *saved)["n"]["cards"]["free"] == 1


def test_without_claims_nothing_is_known_to_be_free(xpuview):
    answer = xpuview.json("nodes", *xpuview.save(node("n"), TWO, listing("Pod", [])))
    assert [answer["items"][0]["cards"][key] for key in FIGURES] == [2, None, None, 0]
    assert [(w["code"], w["source"]) for w in answer["warnings"]] == [
        ("not-listed", "resourceclaims")
    ]


def test_claims_need_no_pods_and_slices_no_nodes(xpuview):
    held = used("p", "gpu-0")[1]
    cards = xpuview.items("nodes", *xpuview.save(node("n"), TWO, held))["n"]["cards"]
    assert [cards[key] for key in FIGURES] == [2, 1, 1, 0]
    alone = xpuview.save(TWO, held)
    assert [xpuview.items("nodes", *alone)["n"]["cards"][key] for key in FIGURES] == [2, 1, None, 0]
    holders = [
        [holder["pod"] for holder in card["holders"]]
        for card in xpuview.json("cards", *alone)["items"]
    ]
    assert holders == [["p"], []]
    assert "dra" in xpuview.text("top node -d", *alone)


def test_a_garbled_slice_or_claim_costs_only_its_node(xpuview):
    sound = [
        node("m"),
        resource_slice("m", gpu(0, "GPU-m")),
        listing("Pod", []),
        claim("idle", "m"),
    ]
    bad_slice = copy.deepcopy(TWO)
    bad_slice["spec"]["devices"] = "none"
    bad_claim = claim("c", "n", "gpu-0", adminAccess="perhaps")
    for objects, figures in (
        ([bad_slice], [None, 0, None, None]),
        ([TWO, bad_claim], [2, None, None, 0]),
    ):
        answer = xpuview.json("nodes", *xpuview.save(*sound, node("n"), *objects))
        other, ours = (item["cards"] for item in answer["items"])
        assert other["exact"] and [ours[key] for key in FIGURES] == figures
        assert [(w["code"], w["object"]) for w in answer["warnings"]] == [("bad-object", "n")]


def test_a_claim_too_garbled_to_place_leaves_nothing_free_under_dra(xpuview):
    lost = claim("c", "n") | {"status": {"allocation": "gpu-0"}}
    items = xpuview.items(
        "nodes", *xpuview.save(node("n"), TWO, lost, node("plain", 2), listing("Pod", []))
    )
    assert (items["n"]["cards"]["free"], items["plain"]["cards"]["free"]) == (None, 2)


def test_an_unknown_resource_is_shown_raw(xpuview):
    saved = xpuview.save(*TRAPS["a vendor's other resources are no cards"].objects)
    resources = {
        row["name"]: row for row in xpuview.items("describe node", *saved)["n"]["resources"]
    }
    raw = resources["example.com/gpu"]
    assert (raw["allocatable"], raw["requests"], raw["requestsPercent"]) == ("8", "1", None)
