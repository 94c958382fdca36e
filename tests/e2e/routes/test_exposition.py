"""`/metrics`."""

import re

from asking import events, get, scrape
from harness import ROOT, eventually
from scrapes import MIB, pick
from series import card_uuid


def test_metrics_have_the_right_values(known):
    a10, l4 = ("nvidia", "NVIDIA A10"), ("nvidia", "NVIDIA L4")
    cards = [("gpu-a", card_uuid("gpu-a", index), str(index), *a10) for index in range(4)]
    nodes = [("gpu-a", *a10), ("gpu-b", *a10), ("gpu-c", *l4)]
    namespaces = [("vision", *a10), ("speech", *a10)]
    expected = {
        "model_cards": ([a10, l4], [6, 8]),
        "model_cards_held": ([a10, l4], [3, 0]),
        "model_cards_free": ([a10, l4], [1, 7]),
        "model_cards_usable": ([a10, l4], [1, 7]),
        "model_cards_pending": ([a10, l4], [0, 8]),
        "model_cards_queued": ([], []),  # Unknown, as the input has no list of Jobs.
        "model_exact": ([a10, l4], [1, 1]),
        "node_cards": (nodes, [4, 2, 8]),
        "node_cards_held": (nodes, [3, 0, 0]),
        "node_cards_free": (nodes, [1, 0, 7]),
        "node_cards_unavailable": (nodes, [0, 2, 1]),
        "node_exact": (nodes, [1, 1, 1]),
        "node_cards_unhealthy": ([key[:1] for key in nodes], [0, 0, 1]),
        "card_healthy": (cards, [1, 1, 1, 1]),
        "card_held_ratio": (cards, [1, 1, 1, 0]),
        "card_busy_ratio": (cards, [0.9, 0.7, 0.25, 0]),
        "card_memory_bytes": (cards, [24576 * MIB] * 4),
        "card_memory_used_bytes": (cards, [20000 * MIB, 10000 * MIB, 1024 * MIB, 0]),
        "card_temperature_celsius": (cards, [40, 41, 42, 43]),
        "card_power_watts": (cards, [100.5, 101.5, 102.5, 103.5]),
        "namespace_cards_held": (namespaces, [2, 1]),
        "namespace_cards_measured": (namespaces, [2, 1]),
        "namespace_cards_busy": (namespaces, [1.6, 0.25]),
        **{name: ([()], [1]) for name in ("ready", "ledger_up")},
        **{name: ([()], [0]) for name in ("stale", "streams", "webhooks_waiting")},
    }
    found = scrape(known)
    assert {name: found[name] for name in expected} == {
        name: dict(zip(*series, strict=True)) for name, series in expected.items()
    }
    assert found["source_up"]["api", "nodes"] == 1
    assert found["source_up"]["node", "gpu-c", "gpu-c"] == 0


def test_metrics_agree_with_the_views(demo):
    found = scrape(demo)
    free = get(demo, "/v1/free")["items"]
    for name, key in (("", "total"), ("_held", "held"), ("_free", "free"), ("_usable", "usable")):
        assert found[f"model_cards{name}"] == {
            pick(row, "vendor", "model"): row[key] for row in free
        }
    nodes = [item for item in get(demo, "/v1/nodes")["items"] if item["cards"]["total"]]
    for name, key in (("", "total"), ("_held", "held"), ("_free", "free")):
        assert {labels[0]: value for labels, value in found[f"node_cards{name}"].items()} == {
            item["name"]: item["cards"][key] for item in nodes
        }
    assert {labels[1]: value for labels, value in found["card_busy_ratio"].items()} == {
        card["uuid"]: card["busy"]
        for card in get(demo, "/v1/cards")["items"]
        if card["busy"] is not None
    }
    for group in get(demo, "/v1/pods?by=namespace")["items"]:
        held = found["namespace_cards_held"]
        assert sum(held[key] for key in held if key[0] == group["namespace"]) == group["share"]


def test_metrics_count_replies_and_streams(demo):
    before = scrape(demo)["replies_total"].get(("404",), 0)
    demo.get("/status/gone", 404)
    with events(demo):
        found = scrape(demo)
    assert (found["replies_total"]["404",], found["streams"]) == (before + 1, {(): 1})
    eventually(lambda: "\nxpuview_streams 0\n" in demo.call("GET", "/metrics").text)


def test_the_manual_has_every_metric(demo):
    section = (ROOT / "docs/api.md").read_text().split("## Metrics")[1]
    first_cells = "".join(re.findall(r"^\| (`[^|]*)", section, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) == set(scrape(demo))
