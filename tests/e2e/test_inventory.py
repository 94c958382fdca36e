"""Cards that go missing from the nodes of a real API server."""

import time

import pytest

from harness import eventually
from lives import (
    await_second,
    delete,
    path_of,
    set_status,
    stamp,
)
from objects import GPU, node
from records import (
    HAMI_NODE,
    csv_register,
    features,
    hami_node,
)
from scrapes import codes, pick
from served import Served

A10 = "NVIDIA A10"


@pytest.fixture
def server(admin):
    with Served(admin, "--no-metrics") as served:
        yield served


@pytest.fixture
def api(lab):
    return lab.api


def await_cards(server, name, total, missing):
    """Waits until the node has so many cards, and gives the answer of `nodes`."""

    def check():
        answer = server.get(f"/v1/nodes?name={name}") if name in names() else {"items": []}
        counts = [
            (item["cards"]["total"], item["cards"].get("missing")) for item in answer["items"]
        ]
        return counts == [(total, missing)] and answer

    def names():
        return [item["node"] for item in server.get("/v1/inventory")["items"]]

    return eventually(check)


def inventory(server, *more):
    items = server.client.json("inventory", *more)["items"]
    return sorted(pick(item, "state", "uuid", "cards") for item in items)


def test_eight_cards_do_not_become_a_healthy_seven(server, api):
    made = api.create(node("eight", 8, labels={"nvidia.com/gpu.product": "NVIDIA-A10"}))

    def offer(count):
        set_status(api, made, node("eight", count)["status"])

    await_cards(server, "eight", 8, None)
    offer(7)
    assert codes(await_cards(server, "eight", 7, 1)) == ["missing-card"]
    assert inventory(server, "eight") == [("missing", None, 1), ("present", None, 7)]
    assert "lacks 1 card" in server.client.run("top node eight").stderr
    (row,) = server.client.json("summary")["missing"]
    assert pick(row, "node", "model", "cards") == ("eight", A10, 1)

    offer(8)
    assert codes(await_cards(server, "eight", 8, None)) == []
    assert "no card is missing" in server.client.error("retire eight")

    offer(6)
    await_cards(server, "eight", 6, 2)
    server.stop()
    server.start()
    await_cards(server, "eight", 6, 2)
    (retired,) = server.client.json("retire eight")["items"]
    assert pick(retired, "state", "cards") == ("retired", 2)
    assert codes(server.client.json("nodes eight")) == []
    offer(5)
    await_cards(server, "eight", 5, 1)
    delete(api, made)
    eventually(lambda: "missing-card" not in codes(server.get("/v1/nodes")))
    eventually(lambda: ("gone", None, 5) in inventory(server, "eight", "--since", "1d"))


def test_named_cards_go_missing_and_are_retired_or_replaced(server, api):
    made = api.create(hami_node("named", "GPU-n0", "GPU-n1", "GPU-n2"))

    def register(*uuids):
        notes = {HAMI_NODE: csv_register(*uuids)}
        api.call("PATCH", path_of(made), {"metadata": {"annotations": notes}})
        set_status(api, made, hami_node("named", *uuids)["status"])

    await_cards(server, "named", 3, None)
    register("GPU-n0")
    await_cards(server, "named", 1, 2)
    rows = server.client.json("cards named")["items"]
    assert {row["uuid"]: bool(row.get("missing")) for row in rows} == {
        "GPU-n0": False,
        "GPU-n1": True,
        "GPU-n2": True,
    }
    assert "Give more of it" in server.client.error("retire named --uuid GPU-n")
    assert "is missing" in server.client.error("retire named --uuid GPU-n0")
    server.client.run("retire named --uuid GPU-n1")
    assert inventory(server, "named") == [
        ("missing", "GPU-n2", 1),
        ("present", "GPU-n0", 1),
        ("retired", "GPU-n1", 1),
    ]
    register("GPU-n0", "GPU-new")
    await_cards(server, "named", 2, None)
    assert inventory(server, "--uuid", "GPU-n2", "--since", "1d")[0] == ("gone", "GPU-n2", 1)


def test_a_node_that_stops_advertising_is_missing_them_all(server, api):
    made = api.create(node("silent", 8, labels={"nvidia.com/gpu.product": "NVIDIA-A10"}))
    await_cards(server, "silent", 8, None)
    set_status(api, made, {"capacity": {GPU: "0"}, "allocatable": {GPU: "0"}})
    await_cards(server, "silent", None, 8)
    since = await_second(int(time.time()) + 1)

    await_second(since + 1)

    def capacity():
        hours = server.get(f"/v1/report?since={stamp(since)}")["capacity"]
        return hours["capacityHours"] and hours

    hours = eventually(capacity)
    assert hours["unavailableHours"] == hours["capacityHours"]
    set_status(api, made, node("silent", 8)["status"])
    await_cards(server, "silent", 8, None)


def test_units_that_turn_out_to_be_shares_lose_no_card(server, api):
    sliced, shared = api.create(node("sliced", 8)), api.create(node("shared", 20))
    await_cards(server, "sliced", 8, None)
    await_cards(server, "shared", 20, None)
    server.stop()
    labels = features("Tesla-T4-SHARED", "2", replicas="4")
    api.call("PATCH", path_of(sliced), {"metadata": {"labels": labels}})
    server.start()
    notes = {HAMI_NODE: csv_register("GPU-a", "GPU-b")}
    api.call("PATCH", path_of(shared), {"metadata": {"annotations": notes}})
    eventually(lambda: ("present", "GPU-a", 1) in inventory(server, "shared"))
    assert inventory(server, "sliced") == [("present", None, 2)]
    assert "missing-card" not in codes(server.get("/v1/nodes"))


def test_pages_of_an_inventory_that_has_changed_are_refused(server, api):
    for name in ("b", "c"):
        api.create(node(name, 1))
        await_cards(server, name, 1, None)
    rest = f"/v1/inventory?continue={server.get('/v1/inventory?limit=1')['next']}"
    assert [item["node"] for item in server.get(rest)["items"]] == ["c"]
    api.create(node("a", 1))
    await_cards(server, "a", 1, None)
    server.get(rest, 410)
    assert "no node nowhere" in server.client.error("retire nowhere")
