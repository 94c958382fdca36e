"""`/metrics`."""

import re

from asking import events, get, scrape
from harness import ROOT, eventually
from objects import node, pod
from records import features
from scrapes import MIB, pick, saved_with
from series import card_uuid, dcgm, holder
from served import Served


def measured_scrape(server):
    eventually(lambda: "\nxpuview_card_busy_ratio" in server.call("GET", "/metrics").text)
    return scrape(server)


def test_metrics_have_the_right_values(known):
    a10, l4 = ("nvidia", "NVIDIA A10"), ("nvidia", "NVIDIA L4")
    cards = [("gpu-a", card_uuid("gpu-a", index), str(index), *a10) for index in range(4)]
    nodes = [("gpu-a", *a10), ("gpu-b", *a10), ("gpu-c", *l4)]
    namespaces = [("vision", *a10), ("speech", *a10)]
    workloads = [("vision", "Pod/train", *a10), ("speech", "Pod/chat", *a10)]
    waits = [("default", "Pod/wait", "pending")]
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
        "node_cards_measured": ([key[:1] for key in nodes], [4, 0, 0]),
        "workload_cards_held": (workloads, [2, 1]),
        "workload_cards_measured": (workloads, [2, 1]),
        "workload_cards_busy": (workloads, [1.6, 0.25]),
        "workload_cards_idle": (workloads, [0, 0]),
        "workload_memory_used_bytes": (workloads, [30000 * MIB, 1024 * MIB]),
        "holder_idle": ([], []),
        "workload_pods_waiting": (waits, [1]),
        "workload_cards_waiting": (waits, [8]),
        "workload_waiting_since_timestamp_seconds": ([], []),  # The pod has no time of creation.
        **{name: ([()], [1]) for name in ("ready", "ledger_up")},
        **{name: ([()], [0]) for name in ("stale", "streams", "webhooks_waiting")},
    }
    found = scrape(known)
    assert {name: found[name] for name in expected} == {
        name: dict(zip(*series, strict=True)) for name, series in expected.items()
    }
    assert found["source_up"]["api", "nodes"] == 1
    assert found["source_up"]["node", "gpu-c", "gpu-c"] == 0
    assert found["source_trouble"]["node", "gpu-c", "gpu-c", "absent"] == 1
    assert {key[:-1] for key in found["source_trouble"]} == {
        key for key, up in found["source_up"].items() if not up
    }


def test_a_holder_is_idle_only_if_each_of_its_cards_is_known_to_be(xpuview):
    percents = {"asleep": [0, 4], "uneven": [0, 5], "half-seen": [0, None], "standby": [0, 0]}
    marks = {"standby": {"xpuview/standby": "true"}}
    objects = [node("gpu", 8, labels=features("NVIDIA-A10", 8))]
    objects += [pod(name, "gpu", 2, labels=marks.get(name)) for name in percents]
    cards = [(name, percent) for name, pair in percents.items() for percent in pair]
    samples = [
        sample
        for index, (name, percent) in enumerate(cards)
        for sample in dcgm("gpu", index, percent or 0, holder(name, "default"))
        if percent is not None or not sample.name.endswith("GPU_UTIL")
    ]
    with Served(xpuview, *saved_with(xpuview, objects, samples)) as server:
        found = measured_scrape(server)
    assert [key[2] for key in found["holder_idle"]] == ["asleep"]
    idle = {key[1]: value for key, value in found["workload_cards_idle"].items()}
    assert idle == {"Pod/asleep": 2, "Pod/uneven": 0, "Pod/standby": 0}


def test_many_workloads_keep_their_sums_in_few_series(xpuview):
    def waiter(name, year):
        created = {"creationTimestamp": f"{year}-01-01T00:00:00Z"}
        return pod(name, None, 2, phase="Pending", meta=created)

    places = [(f"gpu-{number // 8}", number % 8) for number in range(1008)]
    objects = [node(f"gpu-{number}", 8, labels=features("NVIDIA-A10", 8)) for number in range(127)]
    objects += [pod(f"p-{on}-{index}", on, 1) for on, index in places]
    objects += [pod("z-large", "gpu-126", 8), waiter("z-old", 2020)]
    objects += [waiter(f"w-{number}", 2021) for number in range(1004)]
    samples = [
        sample
        for on, index in places
        for sample in dcgm(on, index, 0, holder(f"p-{on}-{index}", "default"))[:1]
    ]
    with Served(xpuview, *saved_with(xpuview, objects, samples)) as server:
        found = measured_scrape(server)
    held, idle, waiting, since = (
        {key[1]: value for key, value in found[f"workload_{name}"].items()}
        for name in ("cards_held", "cards_idle", "cards_waiting", "waiting_since_timestamp_seconds")
    )
    assert (len(held), sum(held.values()), held["Pod/z-large"], held["<other>"]) == (
        1001,
        1016,
        8,
        9,
    )
    assert (len(found["holder_idle"]), sum(idle.values())) == (1000, 1008)
    assert (len(waiting), sum(waiting.values()), waiting["<other>"]) == (1001, 2010, 10)
    assert (since["Pod/z-old"], since["<other>"]) == (1577836800, 1609459200)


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
