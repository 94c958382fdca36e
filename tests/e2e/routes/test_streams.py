"""The event stream and watches."""

import contextlib
import http.client
import json
import re
import signal

import pytest

import openapi
from asking import call, events, get, stream
from harness import PATIENCE, by_name
from objects import GPU, assert_small_cluster, node, pod
from scrapes import codes, pick


def test_the_event_stream(live, small_lab):
    def brief(news):
        name, data = next(news)
        return name, data["name"], data["share"] if "share" in data else data.get("cards")

    def cards(total, held):
        return {"total": total, "held": held, "free": total - held, "unhealthy": 0, "exact": True}

    new = "/api/v1/namespaces/vision/pods/new"
    with (
        events(live) as everything,
        events(live, "kind=node") as nodes,
        events(live, "kind=pod&namespace=vision") as pods,
    ):
        assert_small_cluster(by_name(get(live, "/v1/nodes")["items"]))
        # Each change is one write, and is awaited, so that none is merged with the next.
        for namespace, held in (("speech", 1), ("vision", 2)):
            bound = pod("new", "gpu-b", 1, namespace=namespace)
            del bound["status"]
            small_lab.api.create(bound)
            assert brief(everything) == brief(nodes) == ("node", "gpu-b", cards(2, held))
            assert brief(everything) == ("pod", "new", 1)
        assert next(pods)[1] == get(live, "/v1/pods?namespace=vision&name=new")["items"][0]

        small_lab.api.call("PATCH", new, {"metadata": {"annotations": {"unseen": "change"}}})
        small_lab.api.call("PATCH", f"{new}/status", {"status": {"phase": "Succeeded"}})
        assert brief(everything) == brief(nodes) == ("node", "gpu-b", cards(2, 1))
        assert brief(everything) == brief(pods) == ("pod", "new", 0)
        small_lab.api.call("DELETE", new)
        assert brief(everything) == brief(pods) == ("pod-deleted", "new", 0)
        small_lab.api.call("DELETE", "/api/v1/nodes/gpu-b")
        assert brief(everything) == brief(nodes) == ("node-deleted", "gpu-b", None)


def test_the_stream_tells_what_follows_from_a_change(live, small_lab):
    def patch(part, **fields):
        small_lab.api.call("PATCH", f"/api/v1/nodes/gpu-a{part}", fields)

    with events(live, "kind=pod&namespace=vision") as pods, events(live, "kind=node") as nodes:
        patch("", metadata={"labels": {"unseen": "change"}})
        patch("", metadata={"labels": {"nvidia.com/gpu.product": "Tesla-T4"}})
        _, item = next(pods)
        assert pick(item, "name", "models") == ("train", ["Tesla T4"])
        assert [item] == get(live, "/v1/pods?name=train")["items"]

        patch("/status", status={"capacity": {GPU: "3"}, "allocatable": {GPU: "3"}})
        next(data for _, data in nodes if data["cards"].get("missing") == 1)
        call(live, "POST", "/v1/retire?name=gpu-a")
        assert "missing" not in next(nodes)[1]["cards"]


def test_a_stream_says_when_it_is_stale_and_outlives_that(live, small_lab):
    with events(live, "kind=node") as news:
        small_lab.control("restart")
        name, state = next(news)
        assert (name, state["stale"], "stale" in codes(state)) == ("state", True, True)
        next(data for name, data in news if name == "state" and not data["stale"])
        small_lab.load([node("gpu-c", 8)])
        added = next(data for name, data in news if data.get("name") == "gpu-c")
        assert added["cards"]["total"] == 8


def test_a_watch_is_a_pod_on_each_line(live):
    path = "/v1/pods?watch"
    with stream(live, path) as reply:
        assert reply.headers.get_content_type() == "application/x-ndjson"
        schema = openapi.check_head("GET", path, reply)["schema"]
        for _ in range(3):
            openapi.validate(json.loads(reply.readline()), schema)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_streams_whole_and_the_log_tells_of_it(live, ending):
    with (
        events(live) as news,
        stream(live, "/v1/pods?watch") as watch,
        contextlib.closing(live.connect()) as idle,
    ):
        idle.connect()
        # The head comes before the pods, and a signal between the two would leave none.
        assert all(json.loads(watch.readline())["name"] for _ in range(3))
        live.process.send_signal(ending)
        assert list(news) == []
        # Raises if the last chunk is lacking.
        assert watch.read() == b""
        assert live.process.wait(PATIENCE) == 0
    with pytest.raises((ConnectionError, http.client.HTTPException)):
        live.get("/healthz")
    log = live.log()
    assert [pick(line, "level", "message") for line in log] == [
        ("info", message) for message in ("listening", "ready", "stopping", "stopped")
    ]
    assert all(re.match(openapi.RFC_3339, line["time"]) for line in log)
    assert log[0]["ledger"].startswith(f"{live.xpuview.home}/.local/state/xpuview/")
