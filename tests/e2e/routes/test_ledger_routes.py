"""The routes that read and write the ledger."""

from urllib.parse import quote

import pytest

import openapi
from asking import HOSTILE, call, column, get, scrape
from harness import eventually
from objects import GPU
from scrapes import pick


def test_a_status(known):
    status = get(known, "/status/speech/tune")
    assert pick(status, "status", "error", "delayTime", "executionTime", "cardHours") == (
        "FAILED",
        "OOMKilled",
        0,
        7_200_000,
        2,
    )
    assert pick(status, "gpuType", "workerId", "jobId") == ("NVIDIA A10", "speech/tune", "order-17")
    assert get(known, "/status/speech%2Ftune") == status
    assert get(known, "/v1/status?name=speech/tune") == status
    assert get(known, "/status/order-17?namespace=speech") == status | {"id": "order-17"}
    brief = call(known, "GET", "/status/order-17?namespace=vision&model-only")
    assert openapi.validate(brief.json, "ModelOnlyStatus")["gpuType"] == "NVIDIA L4"


@pytest.mark.parametrize("path", ["/status/order-17?", "/v1/status?name=order-17&"])
def test_an_ambiguous_id(known, path):
    answer = get(known, path, 409)
    assert answer["error"]["code"] == "ambiguous"
    ids = sorted(candidate["id"] for candidate in answer["candidates"])
    assert ids == ["uid-speech-tune", "uid-vision-tune"]
    assert "tune" not in call(known, "GET", f"{path}model-only", status=409).text


def test_a_report(known):
    # 02:00 to 03:00 in UTC.
    window = "since=2026-03-09+10:00&until=2026-03-09+11:00&tz=%2B08:00"
    report = get(known, f"/v1/report?by=namespace&by=model&{window}")
    assert {row["key"]: pick(row, "cardHours", "cost") for row in report["items"]} == {
        "speech,NVIDIA A10": (1, None),
        "vision,NVIDIA L4": (2, 1),
    }
    assert pick(report, "since", "currency") == ("2026-03-09T10:00:00+08:00", "EUR")
    assert pick(report["total"], "cardHours", "unpricedHours") == (3, 1)


def test_reporting_requests(demo):
    def report(*requests, worker="search/ranker-0", status=200):
        batch = {"worker": worker, "requests": list(requests)}
        if status != 400:
            openapi.validate(batch, "RequestBatch")
        return call(demo, "POST", "/v1/requests", batch, status).json

    done = {"id": f"a/b c?{HOSTILE[-9:]}", "status": "FAILED", "error": HOSTILE}
    assert report(done) == {"accepted": 1, "workerId": "search/ranker-0"}
    status = get(demo, f"/status/{quote(done['id'])}")
    assert pick(status, "id", "error", "gpuType") == (done["id"], HOSTILE, "NVIDIA L4")
    report(done, worker="search/gone", status=404)
    report({"id": "half", "status": "COMPLETED"}, {"id": "bad", "status": "IN_QUEUE"}, status=400)
    get(demo, "/status/half", 404)
    call(demo, "POST", "/v1/requests", "{", 400)


def test_missing_cards_and_retiring_them(live, small_lab):
    three = {"capacity": {GPU: "3"}, "allocatable": {GPU: "3"}}
    small_lab.api.call("PATCH", "/api/v1/nodes/gpu-a/status", {"status": three})
    eventually(lambda: column(live, "/v1/nodes/gpu-a", "cards")[0].get("missing") == 1)
    assert column(live, "/v1/cards?node=gpu-a", "missing") == [False] * 3 + [True]
    assert [pick(row, "node", "cards") for row in get(live, "/v1/summary")["missing"]] == [
        ("gpu-a", 1)
    ]
    assert scrape(live)["node_cards_missing"] == {("gpu-a",): 1, ("gpu-b",): 0}
    call(live, "POST", "/v1/retire?name=gpu-a&uuid=GPU-1", status=404)
    retired = call(live, "POST", "/v1/retire?name=gpu-a").json["items"]
    assert [pick(row, "node", "cards", "state") for row in retired] == [("gpu-a", 1, "retired")]
    call(live, "POST", "/v1/retire?name=gpu-a", status=404)
