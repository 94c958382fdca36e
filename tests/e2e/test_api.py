"""The HTTP API, held to docs/openapi.json."""

import contextlib
import csv
import http.client
import json
import re
import signal
import subprocess
from urllib.parse import quote, urlencode

import jsonschema
import pytest

import openapi
from harness import PATIENCE, ROOT, Xpuview, by_name, eventually, table
from objects import GPU, assert_small_cluster, event, node, pod
from records import features, hami_node
from scrapes import MIB, codes, pick, saved_with
from series import card_uuid, dcgm, holder
from served import Served

OPERATIONS = openapi.operations()
WITH_PARAMETERS = [key for key in OPERATIONS if key[1].startswith(("/v1/", "/status/"))]
VIEWS = [key for key in WITH_PARAMETERS if key[0] == "GET" and key[1] != "/v1/events"]
PAGED = [key[1] for key in VIEWS if "limit" in openapi.parameters(OPERATIONS[key])]
H100S = ["h100-1", "h100-2", "h100-3", "h100-4"]
HOSTILE = 'x"} 1\n\nevent: pod\r\nSet-Cookie: a=b\\\x1b[2J<script>\u00e9'


def call(server, method, path, body=None, status=200):
    reply = openapi.check(method, path, server.call(method, path, body))
    assert reply.status == status, reply.text
    return reply


def get(server, path, status=200):
    return call(server, "GET", path, status=status).json


def column(server, path, key="name"):
    return [item[key] for item in get(server, path)["items"]]


@contextlib.contextmanager
def stream(server, path):
    """The reply, with its body yet to be read."""
    with contextlib.closing(server.connect()) as connection:
        connection.request("GET", path)
        with connection.getresponse() as reply:
            assert reply.status == 200, reply.read()
            yield reply


@contextlib.contextmanager
def events(server, query=""):
    """The events after the first `sync`, as (name, data)."""

    def read(reply):
        schemas = openapi.check_head("GET", "/v1/events", reply)["x-events"]
        while line := reply.readline().decode():
            if line.startswith(":") or line == "\n":
                continue
            name = re.fullmatch(r"event: (\S+)\n", line)[1]
            data = re.fullmatch(r"data: ([^\r\n]+)\n", reply.readline().decode())[1]
            assert reply.readline() == b"\n"
            yield name, openapi.validate(json.loads(data), schemas[name])

    with stream(server, f"/v1/events?{query}") as reply:
        news = read(reply)
        name, state = next(news)
        assert (name, state["stale"]) == ("sync", False)
        yield news


def scrape(server):
    """By name without its prefix, the value for each tuple of label values."""
    text = call(server, "GET", "/metrics").text
    done = subprocess.run(
        ["promtool", "check", "metrics"], input=text, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
    families = {name: {} for name in re.findall(r"^# TYPE xpuview_(\w+)", text, re.MULTILINE)}
    for name, labels, value in re.findall(r"^xpuview_(\w+)(\{.*\})? (\S+)$", text, re.MULTILINE):
        key = tuple(map(json.loads, re.findall(r'\w+=("(?:[^"\\]|\\.)*")', labels)))
        assert key not in families[name]
        families[name][key] = float(value)
    return families


def target(path, operation, **query):
    """With an example of each parameter that it must have."""
    for name, parameter in openapi.parameters(operation, "path").items():
        path = path.replace(f"{{{name}}}", parameter["example"])
    required = {
        name: parameter["example"]
        for name, parameter in openapi.parameters(operation).items()
        if parameter.get("required")
    }
    return f"{path}?{urlencode(required | query, doseq=True)}"


def ran(item, start, end=None, exit_code=0):
    """The pod, as it is once it has run between those hours of 9 March 2026."""
    start, end = (hour and f"2026-03-09T{hour}:00Z" for hour in (start, end))
    state = {"running": {"startedAt": start}}
    if end:
        reason = "OOMKilled" if exit_code else "Completed"
        times = {"startedAt": start, "finishedAt": end}
        state = {"terminated": {"exitCode": exit_code, "reason": reason, **times}}
    meta = item["metadata"]
    meta |= {"creationTimestamp": start, "uid": f"uid-{meta['namespace']}-{meta['name']}"}
    item["status"] = {
        "phase": "Running" if not end else "Failed" if exit_code else "Succeeded",
        "conditions": [{"type": "PodScheduled", "status": "True", "lastTransitionTime": start}],
        "containerStatuses": [{"name": "main", "state": state}],
    }
    return item


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    """A cluster that is small enough to work every figure out."""
    xpuview = Xpuview(tmp_path_factory.mktemp("known"))
    objects = [
        node("gpu-a", 4, labels=features("NVIDIA-A10", 4)),
        node("gpu-b", 2, labels=features("NVIDIA-A10", 2), unschedulable=True),
        node("gpu-c", 8, labels=features("NVIDIA-L4", 8), allocatable={GPU: 7}),
        ran(pod("train", "gpu-a", 2, namespace="vision"), "06:00"),
        ran(pod("chat", "gpu-a", 1, namespace="speech"), "07:00"),
        ran(pod("tune", "gpu-c", 4, namespace="vision"), "01:00", "02:30"),
        ran(pod("tune", "gpu-b", 1, namespace="speech"), "02:00", "04:00", exit_code=137),
        pod("wait", None, 8, phase="Pending", nodeSelector=features("NVIDIA-L4", "8")),
    ]
    for item in objects[5:7]:
        item["metadata"]["labels"] = {"xpuview/job-id": "order-17"}
    samples = [
        *dcgm("gpu-a", 0, 90, holder("train", "vision"), used_mib=20000),
        *dcgm("gpu-a", 1, 70, holder("train", "vision"), used_mib=10000),
        *dcgm("gpu-a", 2, 25, holder("chat", "speech")),
        *dcgm("gpu-a", 3, 0, used_mib=0),
    ]
    settings = {"currency": "EUR", "prices": [{"model": "l4", "perHour": 0.5}]}
    with Served(xpuview, *saved_with(xpuview, objects, samples), settings=settings) as server:
        eventually(lambda: server.get("/status/speech/chat")["gpus"][0]["uuid"])
        yield server


@pytest.fixture
def live(admin, small_lab):
    with Served(admin, "--no-metrics") as server:
        yield server


def test_the_file_is_served(demo):
    assert call(demo, "GET", "/openapi.json").text == openapi.PATH.read_text()


def test_the_files_schemas_are_sound_and_leave_room():
    text = openapi.PATH.read_text()
    parts = openapi.DESCRIPTION["components"]
    for schema in parts["schemas"].values():
        jsonschema.Draft202012Validator.check_schema(openapi.closed(schema))
    assert set(re.findall(r'"#/components/([\w/-]+)"', text)) == {
        f"{kind}/{name}" for kind in parts.keys() - {"securitySchemes"} for name in parts[kind]
    }
    assert '"additionalProperties": false' not in text


def test_validation_refuses_what_the_file_does_not_name(demo):
    answer = get(demo, "/v1/node-details?name=h100-1")
    item = answer["items"][0]
    for wrong in (
        answer | {"more": 1},
        answer | {"items": [item | {"more": 1}]},
        answer | {"items": [item | {"cards": item["cards"] | {"more": 1}}]},
        answer | {"items": [{key: item[key] for key in item.keys() - {"name"}}]},
        answer | {"warnings": [answer["warnings"][0] | {"code": "new"}]},
        answer | {"asOf": "yesterday"},
    ):
        with pytest.raises(AssertionError):
            openapi.validate(wrong, "NodeDetailList")


def test_the_file_and_the_manual_have_every_route_of_the_source():
    source = "".join(
        path.read_text() for path in [*ROOT.glob("src/command/*.cc"), ROOT / "src/server/router.cc"]
    )
    routes = set(re.findall(r'(?:\.route =|path ==|ConsumePrefix\(path,) "(/[^"]*)"', source))
    assert {re.sub(r"\{\w+\}", "", path) for _, path in OPERATIONS} == routes
    manual = (ROOT / "docs/api.md").read_text()
    assert [route for route in routes if route not in manual] == []


@pytest.mark.parametrize("key", WITH_PARAMETERS, ids=" ".join)
def test_a_route_takes_the_files_parameters_and_no_others(demo, key):
    method, path = key
    error = call(demo, method, target(path, OPERATIONS[key], nonsense=1), status=400).json["error"]
    assert error["code"] == "bad-request"
    taken = error["message"].partition("There are: ")[2]
    assert set(re.findall(r"[\w-]+", taken)) == set(openapi.parameters(OPERATIONS[key]))


@pytest.mark.parametrize("key", VIEWS, ids=" ".join)
def test_each_parameter_gives_an_answer_of_the_files_shape(demo, key):
    operation = OPERATIONS[key]
    queries = [{}]
    for name, parameter in openapi.parameters(operation).items():
        schema = parameter["schema"]
        if name in ("watch", "refresh", "continue", "sort-by"):
            continue  # Each has tests of its own.
        if schema["type"] == "boolean":
            values = ["true"]
            get(demo, target(key[1], operation, **{name: "perhaps"}), 400)
        elif schema["type"] == "integer":
            values = [schema["minimum"], schema["maximum"]]
            for beyond in (values[0] - 1, values[1] + 1):
                get(demo, target(key[1], operation, **{name: beyond}), 400)
        elif values := schema.get("enum"):
            get(demo, target(key[1], operation, **{name: "other"}), 400)
        else:
            values = [parameter["example"]]
        beside = {"name": "pretrain"} if name == "instance" else {}
        queries += [{name: value} | beside for value in values]
    replies = [call(demo, "GET", target(key[1], operation, **query)) for query in queries]
    types = {reply.headers.get_content_type() for reply in replies}
    assert types == operation["responses"]["200"]["content"].keys() - {"application/x-ndjson"}


@pytest.mark.parametrize(
    "case", ["arena", "ascend", "dra", "hami", "nodes-only", "nvidia-sharing", "vendors"]
)
def test_other_clusters_have_the_files_shapes(xpuview, case):
    with Served(xpuview, "-f", ROOT / "tests/cases" / case / "cluster.json") as server:
        for view in ("node-details", "cards", "free", "idle", "summary", "sources", "top/nodes"):
            get(server, f"/v1/{view}")
        for view in ("pods", "pods?by=job", "jobs", "report?by=job,model", "inventory"):
            get(server, f"/v1/{view}")
        get(server, "/v1/top/jobs", 503 if case == "nodes-only" else 200)
        scrape(server)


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
        ("jobs?namespace=search", "name", ["embedder", "ranker"]),
        ("jobs?state=completed&state=IN_QUEUE", "name", ["finetune", "evaluate"]),
        ("jobs?vendor=ascend&sort-by=name", "name", ["ocr", "translate"]),
        ("jobs?node=v100-1&card=2", "name", ["aligner"]),
        ("jobs?node=v100-1&card=1", "name", []),
        ("jobs?at=10d", "name", ["notebook", "ranker"]),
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


@pytest.mark.parametrize("path", [path for path in PAGED if "{" not in path])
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

    whole = names(demo.call("GET", path))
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
    for path in ("/", "/v1", "/v2/nodes", "/v1/nodes.json"):
        assert openapi.validate(demo.get(path, 404), "Error")["error"]["code"] == "not-found"
    for (method, path), operation in OPERATIONS.items():
        other, allowed = ("POST", "GET, HEAD") if method == "GET" else ("GET", "POST")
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


def test_hostile_text_stays_text(xpuview):
    objects = [
        node(HOSTILE, 2, labels={HOSTILE: HOSTILE}),
        ran(
            pod(HOSTILE, HOSTILE, 1, labels={"team": f"={HOSTILE}", "xpuview/job-id": HOSTILE}),
            "06:00",
        ),
        event("trouble", HOSTILE, HOSTILE),
    ]
    with Served(xpuview, *xpuview.save(*objects)) as server:
        (item,) = get(server, f"/v1/nodes/{quote(HOSTILE)}")["items"]
        assert (item["name"], item["labels"]) == (HOSTILE, {HOSTILE: HOSTILE})
        assert (item["holders"][0]["pod"], item["events"][0]["message"]) == (HOSTILE, HOSTILE)
        assert get(server, f"/status/{quote(HOSTILE)}")["gpus"][0]["node"] == HOSTILE
        assert column(server, "/v1/report?by=label:team", "key") == [f"={HOSTILE}"]
        sheet = call(server, "GET", "/v1/report?by=label:team&output=csv").text
        assert list(csv.reader(sheet.splitlines(keepends=True)))[1][0].startswith("'=x")
        text = call(server, "GET", "/v1/nodes?output=table").text
        assert [row["TOTAL"] for row in table(text)] == ["2"]
        assert "\x1b" not in text
        ((labels, total),) = scrape(server)["node_cards"].items()
        assert (labels[0][:5], labels[0][-9:], total) == (HOSTILE[:5], HOSTILE[-9:], 2)
        for path in (
            f"/{quote(HOSTILE)}",
            f"/v1/nodes?{quote(HOSTILE)}",
            f"/status/{quote(HOSTILE)}2",
        ):
            reply = server.call("GET", path)
            openapi.validate(reply.json, "Error")
            assert reply.headers["X-Content-Type-Options"] == "nosniff"
            assert "Set-Cookie" not in reply.headers


def test_hostile_text_forges_no_event(live, small_lab):
    model = HOSTILE.replace(":", "")  # A colon would end the record.
    with events(live) as news:
        small_lab.load([hami_node("odd", "GPU-1", model=model)])
        name, item = next(pair for pair in news if pair[1]["models"])
        assert (name, item["name"]) == ("node", "odd")
        assert "<script>" in item["models"][0]
        assert item["models"] == column(live, "/v1/nodes/odd", "models")[0]


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_streams_whole_and_the_log_tells_of_it(live, ending):
    with (
        events(live) as news,
        stream(live, "/v1/pods?watch") as watch,
        contextlib.closing(live.connect()) as idle,
    ):
        idle.connect()
        live.process.send_signal(ending)
        assert list(news) == []
        # Raises if the last chunk is lacking.
        assert len(watch.read().splitlines()) == 3
        assert live.process.wait(PATIENCE) == 0
    with pytest.raises((ConnectionError, http.client.HTTPException)):
        live.get("/healthz")
    log = live.log()
    assert [pick(line, "level", "message") for line in log] == [
        ("info", message) for message in ("listening", "ready", "stopping", "stopped")
    ]
    assert all(re.match(openapi.RFC_3339, line["time"]) for line in log)
    assert log[0]["ledger"].startswith(f"{live.xpuview.home}/.local/state/xpuview/")
