"""What holds for every scheme, on seeded random nodes whose real cards are known."""

import os
import random
from collections import Counter

import pytest

from layouts import random_layouts

SEEDS = range(int(os.environ.get("XPUVIEW_SEEDS", "2")))
VIEWS = ("nodes", "cards", "free", "pods -A", "pods -A --by job")


def near(amount):
    return pytest.approx(amount, abs=1e-3)


def answers(xpuview, *source, views=VIEWS):
    found = {view: xpuview.json(view, *source) for view in views}
    for answer in found.values():
        del answer["asOf"]
    return found


@pytest.fixture(params=SEEDS)
def cluster(request):
    return random_layouts(request.param, each=10)


def test_figures_are_the_truth_or_a_marked_bound(xpuview, cluster):
    layouts, objects = cluster
    answer = xpuview.json("nodes", *xpuview.save(*objects))
    assert answer["warnings"] == []
    for layout, item in zip(layouts, answer["items"], strict=True):
        cards, where = item["cards"], (layout.scheme, layout.name)
        assert (cards["total"], cards["held"], cards["unhealthy"]) == (
            layout.total,
            near(layout.held),
            len(layout.sick),
        ), where
        assert cards["held"] + cards["free"] <= cards["total"] + 1e-5, where
        assert cards["free"] == layout.free if cards["exact"] else cards["free"] <= layout.free, (
            where
        )


def test_namespaces_sum_to_the_same_as_nodes(xpuview, cluster):
    found = answers(xpuview, *xpuview.save(*cluster[1]), views=(*VIEWS, "pods -A --by namespace"))
    by_node, by_namespace = Counter(), Counter()
    holdings = [
        (card["node"], holder)
        for card in found["cards"]["items"]
        for holder in card["knownHolders"]
    ]
    for node, holder in holdings + [(one["node"], one) for one in found["cards"]["unplaced"]]:
        by_node[node] += holder["share"]
        by_namespace[holder["namespace"]] += holder["share"]
    for item in found["nodes"]["items"]:
        assert item["cards"]["held"] == near(by_node[item["name"]])
    for item in found["pods -A --by namespace"]["items"]:
        assert item["share"] == near(by_namespace[item["namespace"]])
    for view, key in (
        ("pods -A --by namespace", "share"),
        ("pods -A --by job", "share"),
        ("free", "held"),
    ):
        assert sum(item[key] for item in found[view]["items"]) == near(by_node.total())


def test_cards_and_free_agree_with_nodes(xpuview, cluster):
    found = answers(xpuview, *xpuview.save(*cluster[1]), views=VIEWS[:3])
    nodes = [item["cards"] for item in found["nodes"]["items"]]
    assert len(found["cards"]["items"]) == sum(cards["total"] for cards in nodes)
    assert sum(row["free"] for row in found["free"]["items"]) == sum(
        cards["free"] for cards in nodes
    )
    for row in found["free"]["items"]:
        accounted = (
            row["held"] + row["usable"] + row["leftOnHeldCards"] + sum(row["unusable"].values())
        )
        # Parts of a card that are held by different fractions leave more than their shares say.
        assert accounted <= row["total"] + 1e-3 or "H100" in row["model"], row


def test_the_order_of_input_changes_nothing(xpuview, cluster):
    objects = cluster[1]
    expected = answers(xpuview, *xpuview.save(*objects))
    random.Random(0).shuffle(objects)
    for item in objects:
        for listed in (
            item.get("spec", {}).get("devices"),
            item.get("status", {}).get("reservedFor"),
        ):
            if isinstance(listed, list):
                listed.reverse()
    half = len(objects) // 2
    files = (*xpuview.save(*objects[half:]), *xpuview.save(*objects[:half], name="more.json"))
    assert answers(xpuview, *files) == expected


def test_a_snapshot_gives_the_same_answers(xpuview, cluster):
    saved = xpuview.save(*cluster[1])
    xpuview.run("snapshot snap.json", *saved)
    assert answers(xpuview, "-f", "snap.json") == answers(xpuview, *saved)


def test_an_anonymized_snapshot_gives_the_same_figures(xpuview, cluster):
    saved = xpuview.save(*cluster[1])
    xpuview.run("snapshot --anonymize snap.json", *saved)
    text = (xpuview.home / "snap.json").read_text()
    assert not any(
        secret in text for secret in ("host0", "host1", "speech", "192.0.2.1", "10.9.8.7", "uid-")
    )

    def figures(*source):
        found = answers(xpuview, *source, views=VIEWS[:3])
        return (
            [(item["models"], item["schemes"], item["cards"]) for item in found["nodes"]["items"]],
            Counter(
                (card["model"], card["index"], card["healthy"], card["held"])
                for card in found["cards"]["items"]
            ),
            [row | {"bestNode": None} for row in found["free"]["items"]],
        )

    assert figures("-f", "snap.json") == figures(*saved)


def test_a_real_server_gives_the_files_answers(admin, lab):
    objects = lab.load(random_layouts(seed=7, each=2)[1])
    admin.run("snapshot snap.json")
    live = answers(admin)
    assert live == answers(admin, "-f", "snap.json")
    read = answers(admin, *admin.save(*objects))
    assert live["cards"]["warnings"].pop(0)["code"] == "no-metrics"
    assert live["cards"] == read["cards"]
    for view, key in (("nodes", "cards"), ("pods -A", "share"), ("free", "usable")):
        assert [item[key] for item in live[view]["items"]] == [
            item[key] for item in read[view]["items"]
        ]
    for namespace in ("speech", "vision"):
        own = [item for item in live["pods -A"]["items"] if item["namespace"] == namespace]
        assert admin.json("pods -n", namespace)["items"] == own
