"""The requests that worker pods report, and what `/status` says of them."""

import pytest

from harness import Xpuview
from lives import (
    born,
    delete,
    report_requests,
    run,
    stamp,
    submit,
    uid,
)
from objects import pod
from records import (
    hami_node,
    hami_pod,
)
from scrapes import pick
from served import Served
from status_facts import A10


@pytest.fixture(scope="module")
def server(shared_lab, tmp_path_factory):
    """One for the whole file, so each test uses names of its own."""
    shared_lab.clear()
    shared_lab.api.create(hami_node("shared", "GPU-s0", "GPU-s1"))
    run(shared_lab.api, submit(shared_lab.api, pod("no-cards", "shared", limits={"cpu": 1})), 0)
    shared_lab.settle()
    xpuview = Xpuview(tmp_path_factory.mktemp("home"), KUBECONFIG=shared_lab.kubeconfig)
    with Served(xpuview, "--no-metrics") as served:
        yield served


@pytest.fixture
def api(shared_lab, server):
    return shared_lab.api


def worker(server, api, name, card=0, **more):
    record = f"GPU-s{card},NVIDIA,3072,10:;"
    made = run(api, submit(api, hami_pod(name, "shared", record, **more)))
    server.status_of(uid(made), "IN_PROGRESS")
    return made


def test_a_request_names_its_workers_cards(server, api):
    made = worker(server, api, "serving")
    start = born(made) * 1000
    begun = {"id": "req/1", "status": "IN_PROGRESS", "queuedAt": start - 950, "startedAt": start}
    reply = report_requests(server, "default/serving", begun)
    assert reply.json == {"accepted": 1, "workerId": "default/serving"}
    fields = ("status", "delayTime", "executionTime", "workerId", "gpuType", "attemptCount")
    status = server.get("/status/req/1")
    assert pick(status, *fields) == ("IN_PROGRESS", 950, None, "default/serving", A10, 1)
    assert [pick(card, "uuid", "share") for card in status["gpus"]] == [("GPU-s0", 0.125)]

    done = {"id": "req/1", "status": "COMPLETED", "endedAt": stamp(born(made))[:-1] + ".250Z"}
    for report in (done, done, begun):
        assert report_requests(server, "default/serving", report).status == 200
        status = server.get("/status/req/1")
        assert pick(status, *fields) == ("COMPLETED", 950, 250, "default/serving", A10, 1)

    report_requests(server, "default/serving", begun | {"id": "abandoned"})
    delete(api, made)
    assert server.status_of("abandoned", "TIMED_OUT")["gpuType"] == A10
    assert server.client.json("status req/1")["gpus"] == status["gpus"]
    assert server.client.json("jobs req/1 abandoned")["items"] == []


def test_requests_are_retried_and_scoped_to_a_namespace(server, api):
    start = born(worker(server, api, "first")) * 1000
    worker(server, api, "second", 1)
    worker(server, api, "foreign", namespace="vision")
    failed = {"id": "r", "status": "FAILED", "error": "no memory"}
    report_requests(server, "default/first", failed | {"startedAt": start, "endedAt": start + 5})
    assert pick(server.get("/status/r"), "status", "error") == ("FAILED", "no memory")
    done = {"id": "r", "status": "COMPLETED", "startedAt": start + 10, "endedAt": start + 50}
    report_requests(server, "default/second", done)
    status = server.get("/status/r")
    assert pick(status, "status", "workerId") == ("COMPLETED", "default/second")
    assert "error" not in status
    assert [card["uuid"] for card in status["gpus"]] == ["GPU-s1"]
    assert [pick(one, "pod", "status", "replaced") for one in status["attempts"]] == [
        ("first", "FAILED", True),
        ("second", "COMPLETED", False),
    ]

    report_requests(server, "vision/foreign", done)
    candidates = server.get("/status/r", 409)["candidates"]
    assert {one["id"]: server.get(f"/status/{one['id']}")["workerId"] for one in candidates} == {
        "default/r": "default/second",
        "vision/r": "vision/foreign",
    }


def test_a_batch_is_stored_whole_or_not_at_all(server, api):
    worker(server, api, "busy")
    batch = [{"id": f"batch-{i}", "status": "COMPLETED"} for i in range(1001)]
    good = batch[0]
    for name, requests, status in (
        ("busy", batch, 400),
        ("busy", [good, {"id": "x", "status": "DONE"}], 400),
        ("busy", [good, {"id": "x" * 257, "status": "COMPLETED"}], 400),
        ("busy", [good, good | {"startedAt": "soon"}], 400),
        ("busy", [good | {"started_at": 1}], 400),
        ("nobody", [good], 404),
        ("no-cards", [good], 403),
    ):
        assert report_requests(server, f"default/{name}", *requests).status == status
        server.get("/status/batch-0", 404)
    assert report_requests(server, "default/busy", *batch[:1000]).json["accepted"] == 1000
    last = server.get("/status/batch-999")
    assert pick(last, "status", "delayTime", "executionTime") == ("COMPLETED", None, None)
