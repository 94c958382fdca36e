"""Filters, sorting, pages and errors."""

import contextlib
import csv
from urllib.parse import quote

import pytest

import openapi
from asking import OPERATIONS, VIEWS, call, column, get, target
from harness import by_name, eventually
from objects import pod
from scrapes import codes, pick

PAGED = [key[1] for key in VIEWS if "limit" in openapi.parameters(OPERATIONS[key])]
H100S = ["h100-1", "h100-2", "h100-3", "h100-4"]


@pytest.mark.parametrize(
    ("query", "key", "expected"),
    [
        ("nodes?name=l4-1&name=a10-1", "name", ["a10-1", "l4-1"]),
        ("nodes?selector=pool%3Dnotebooks", "name", ["a10-1", "a10-2"]),
        ("nodes?selector=pool+in+(notebooks,x)&sort-by=-name", "name", ["a10-2", "a10-1"]),
        ("nodes?selector=pool=none", "name", []),
        ("nodes?sort-by=-cards.held,name&limit=3", "name", ["h100-1", "ascend-1", "h100-2"]),
        ("nodes/h100-4", "status", ["NotReady,SchedulingDisabled"]),
        ("node-details?selector=nvidia.com/gpu.count=8", "name", H100S),
        ("cards?model=l40s", "node", ["l40s-1"] * 2),
        ("cards?model=l40s&model=v100", "node", ["l40s-1"] * 2 + ["v100-1"] * 4),
        ("cards?model=l40s,v100&node=v100-1", "index", [0, 1, 2, 3]),
        ("cards?vendor=ascend", "node", ["ascend-1"] * 8 + ["ascend-2"] * 4),
        ("cards?uuid=GPU-de300000-0000-4000-8000-0000000000b", "node", ["l40s-1"] * 2),
        ("cards?namespace=speech&name=v100-1", "index", [2, 3]),
        ("cards?namespace=speech&name=v100-1&all-namespaces", "index", [0, 1, 2, 3]),
        ("cards?name=l40s-1", "busy", [0.02, 0]),
        ("cards?name=l40s-1&no-metrics", "busy", [None, None]),
        ("free?model=h100", "total", [32]),
        ("free?name=h100-1&name=h100-2", "held", [12]),
        ("free?vendor=ascend&sort-by=-total", "total", [8, 4]),
        ("pods?namespace=search", "name", ["embedder-0", "ranker-0", "ranker-1"]),
        ("pods?namespace=kube-system", "name", []),
        ("pods?namespace=kube-system&all", "name", ["coredns-0"]),
        ("pods?namespace=kube-system&all=false", "name", []),
        ("pods?selector=app=pretrain&sort-by=share", "share", [0, 8]),
        ("pods?by=namespace", "share", [12.5, 1.5, 4.5, 4.75]),
        ("idle", "pod", ["segmenter-1", "notebook-0", "captions-1"]),
        ("idle?namespace=vision&below=0.5%25", "pod", ["segmenter-1"]),
        ("idle?name=h100-2&for=30m", "cardHours", [1]),
        ("jobs?namespace=search&at=now", "name", ["embedder", "ranker"]),
        (
            "jobs?state=completed&state=IN_QUEUE&name=finetune&name=evaluate&name=ocr",
            "name",
            ["finetune", "evaluate"],
        ),
        ("jobs?vendor=ascend&at=now&sort-by=name", "name", ["ocr", "translate"]),
        ("jobs?node=v100-1&card=2&at=now", "name", ["aligner"]),
        ("jobs?node=v100-1&card=1&at=now", "name", []),
        ("jobs?at=10d&state=in_progress", "name", ["notebook", "ranker"]),
        ("jobs?selector=app=captions", "attemptCount", [2]),
        ("inventory?model=l40s", "node", ["l40s-1"] * 2),
    ],
)
def test_filters_and_sorting(demo, query, key, expected):
    assert column(demo, f"/v1/{query}", key) == expected


def test_arenas_views_are_filtered(demo):
    nodes = get(demo, "/v1/top/nodes?gpu-mode=share")
    assert {key: list(by_name(group)) for key, group in nodes.items() if group} == {
        "gpuShareNodes": ["a10-1"]
    }
    jobs = get(demo, "/v1/top/jobs?type=pytorchjob")
    assert [pick(job, "name", "requestGPUs", "allocatedGPUs") for job in jobs] == [
        ("pretrain", 16, 8)
    ]


def test_a_list_that_lacks_a_name_warns(demo):
    answer = get(demo, "/v1/nodes?name=l4-1&name=gone")
    assert (list(by_name(answer["items"])), codes(answer)) == (["l4-1"], ["demo", "not-found"])


def test_other_formats_have_their_facts_in_headers(demo):
    path = "/v1/nodes?name=l4-1&name=a10-1&name=gone&output=csv&limit=1"
    first = call(demo, "GET", path)
    assert [row["NAME"] for row in csv.DictReader(first.text.splitlines())] == ["a10-1"]
    assert set(first.headers["Xpuview-Warnings"].split(", ")) == {"demo", "not-found"}
    assert "Xpuview-As-Of" in first.headers
    last = call(demo, "GET", f"{path}&continue={first.headers['Xpuview-Next']}")
    assert [row["NAME"] for row in csv.DictReader(last.text.splitlines())] == ["l4-1"]
    assert "Xpuview-Next" not in last.headers


# The demo has none of these. Their own tests page them.
EMPTY = ("/v1/processes", "/v1/audit")


@pytest.mark.parametrize("path", [path for path in PAGED if "{" not in path and path not in EMPTY])
def test_pages_add_up_to_the_list(demo, path):
    def names(reply):
        answer = reply.json
        if path == "/v1/top/nodes":
            answer = [item for group in answer.values() for item in group]
        elif path != "/v1/top/jobs":
            assert answer["next"] == reply.headers["Xpuview-Next"]
            answer = answer["items"]
        keys = ("key", "namespace", "name", "pod", "node", "uuid", "model")
        return [str([item.get(key) for key in keys]) for item in answer]

    whole = names(demo.call("GET", path + ("?limit=5000" if path == "/v1/jobs" else "")))
    size = -(-len(whole) // 3)
    pages, token = [], ""
    while token is not None:
        reply = call(demo, "GET", f"{path}?limit={size}&continue={quote(token)}")
        pages.append(names(reply))
        token = reply.headers["Xpuview-Next"]
    assert len(pages) > 1 and {len(page) for page in pages[:-1]} == {size}
    # arena's layout groups the rows of each page by their type.
    arrange = sorted if path == "/v1/top/nodes" else list
    assert arrange(name for page in pages for name in page) == arrange(whole)


def test_a_page_token_is_for_one_question(demo):
    path = "/v1/nodes?selector=nvidia.com/gpu.count=8&sort-by=-name"
    token = get(demo, f"{path}&limit=1")["next"]
    assert column(demo, f"{path}&limit=2&continue={token}") == ["h100-3", "h100-2"]
    for other in ("/v1/nodes?sort-by=-name", path.replace("nodes", "cards")):
        get(demo, f"{other}&continue={token}", 400)
    reordered = f"/v1/nodes?continue={token}&sort-by=-name&selector=nvidia.com/gpu.count=8"
    assert column(demo, reordered) == ["h100-3", "h100-2", "h100-1"]


def test_a_page_token_expires_after_32_newer_lists(demo):
    token = get(demo, "/v1/nodes?limit=1")["next"]
    for _ in range(31):
        demo.get("/v1/nodes?limit=1")
    get(demo, f"/v1/nodes?continue={token}")
    demo.get("/v1/nodes?limit=1")
    assert get(demo, f"/v1/nodes?continue={token}", 410)["error"]["code"] == "expired"


def test_later_pages_are_of_the_cluster_that_the_first_was(live, small_lab):
    first = get(live, "/v1/pods?limit=1")
    assert list(by_name(first["items"])) == ["chat"]
    small_lab.api.call("DELETE", "/api/v1/namespaces/speech/pods/chat?gracePeriodSeconds=0")
    small_lab.load([pod("zoo", "gpu-b", 1, namespace="vision")])
    eventually(lambda: column(live, "/v1/pods") == ["done", "train", "zoo"])
    rest = get(live, f"/v1/pods?continue={first['next']}")
    assert list(by_name(rest["items"])) == ["done", "train"]
    assert (rest["asOf"], rest["next"]) == (first["asOf"], None)


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/v1/nodes/gone", 404, "no node"),
        ("/v1/nodes/%zz", 400, "hexadecimal"),
        ("/v1/nodes?name=%00", 400, "NUL"),
        ("/v1/nodes?name=", 400, "empty"),
        ("/v1/nodes?selector=a+in", 400, "a in"),
        ("/v1/nodes?sort-by=height", 400, "height"),
        ("/v1/nodes?continue=1", 400, "continue"),
        ("/v1/nodes?filename=cluster.json", 400, "no parameter 'filename'"),
        ("/v1/nodes?colour=true", 400, "no parameter 'colour'"),
        ("/v1/pods?namespace=Vision", 400, "cannot be a namespace"),
        ("/v1/pods?watch&by=job", 400, "not both"),
        ("/v1/pods?watch&limit=1", 400, "no pages"),
        ("/v1/idle?for=91d", 400, "90d"),
        ("/v1/summary?output=csv", 400, "no CSV"),
        ("/v1/snapshot?name=saved.json", 400, ""),
        ("/v1/top/jobs?name=gone", 404, "no job"),
        ("/v1/top/nodes?gpu-mode=fast", 400, "no mode"),
        ("/v1/status", 400, "one ID"),
        ("/v1/status?name=gone", 404, "gone"),
        ("/status/gone", 404, "gone"),
        ("/status/language/pretrain?namespace=vision", 404, "language/pretrain"),
        ("/v1/jobs?state=bored", 400, "bored"),
        ("/v1/jobs?at=1h&since=2h", 400, "not both"),
        ("/v1/jobs?continue=nonsense", 400, "`next`"),
        ("/v1/report?since=1d&until=2d", 400, "not before"),
        ("/v1/report?tz=Mars/Olympus", 400, "Mars/Olympus"),
        ("/v1/report?by=colour", 400, "colour"),
        ("/v1/events?kind=card", 400, "card"),
    ],
)
def test_errors(demo, path, status, words):
    error = get(demo, path, status)["error"]
    assert error["code"] == {400: "bad-request", 404: "not-found"}[status]
    assert words in error["message"]


def test_routes_and_methods_that_there_are_not(demo):
    for path in ("/v1", "/v2/nodes", "/v1/nodes.json"):
        assert openapi.validate(demo.get(path, 404), "Error")["error"]["code"] == "not-found"
    for (method, path), operation in OPERATIONS.items():
        other, allowed = ("POST", "GET, HEAD") if method == "GET" else ("GET", "POST")
        if (other, path) in OPERATIONS:
            other, allowed = "PUT", "GET, HEAD, POST"
        reply = demo.call(other, target(path, operation))
        assert (reply.status, reply.headers["Allow"]) == (405, allowed), path
        assert openapi.validate(reply.json, "Error")["error"]["code"] == "method-not-allowed"


def test_probes_and_head(demo):
    assert [call(demo, "GET", path).text for path in ("/healthz", "/readyz")] == ["ok\n"] * 2
    with contextlib.closing(demo.connect()) as connection:
        lengths = []
        # On one connection, where a body after HEAD would garble the next reply.
        for method in ("HEAD", "GET"):
            connection.request(method, "/v1/free")
            reply = connection.getresponse()
            lengths.append((reply.status, int(reply.headers["Content-Length"]), len(reply.read())))
    size = lengths[1][2]
    assert lengths == [(200, size, 0), (200, size, size)]
