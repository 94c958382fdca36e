"""What a tenant sees of the others."""

import contextlib
import itertools
import re

import pytest

from callers import HIDDEN, LISTS, read_to, remove_pods
from harness import by_name, eventually
from objects import pod
from series import card_uuid


def test_a_tenant_sees_totals_and_shares_without_names(guarded, tenant, overseer):
    def both(path):
        return [guarded.get(path, token=token) for token in (tenant, overseer)]

    nodes = by_name(guarded.get("/v1/nodes", token=tenant)["items"])
    held = {name: nodes[name]["cards"]["held"] for name in ("whole", "shared", "dra")}
    assert held == {"whole": 4, "shared": 0.5, "dra": 2}
    holders = guarded.get("/v1/nodes/whole", token=tenant)["items"][0]["holders"]
    assert sorted((one["namespace"], one["share"]) for one in holders) == [
        (HIDDEN, 1),
        (HIDDEN, 2),
        ("vision", 1),
    ]
    ours, theirs = both("/v1/free?model=a10")
    assert (ours["items"], ours["waiting"]) == (theirs["items"], theirs["waiting"])
    assert ours["items"][0]["free"] == 4
    ours, theirs = both("/v1/report?since=2021-01-01&until=2021-01-02&node=whole")
    assert [(row["key"], row["cardHours"]) for row in ours["items"]] == [("vision", 24)]
    assert ours["total"]["cardHours"] == 24
    assert ours["capacity"] == theirs["capacity"]
    assert ours["capacity"]["heldHours"] == 4 * 24


def questions(server, token):
    """Every view, in each way that could bring in another field."""
    groupings = ["namespace", "job", "queue"]
    labels = ["label:team", "model,node,job"]
    views = [
        *(f"{name}?" for name in (*LISTS, "node-details")),
        *("summary?waiting=1s", "top/nodes?details&metric", "top/jobs?all-namespaces"),
        *("pods?all&all-namespaces", "pods?name=train", "top/jobs?name=train", "cards?limit=1"),
        *("jobs?node=whole", "jobs?card=GPU-shared", "jobs?node=whole&card=7", "jobs?limit=1"),
        *("status?name=both", "status?name=vision/notebook", "inventory?since=1d"),
        *(f"top/nodes?details&metric&name={name}" for name in ("whole", "shared", "dra")),
        *(f"pods?by={key}" for key in groupings),
        *(f"report?by={key}" for key in (*groupings, *labels)),
    ]
    for view, output in itertools.product(views, ("json", "yaml", "table", "wide", "csv")):
        yield f"/v1/{view}&output={output}"
    yield from ("/metrics", "/status/both", "/status/both?model-only", "/status/vision/train")


def everything(server, token):
    """By question: the reply's headers and body."""
    replies = {path: server.call("GET", path, token=token) for path in questions(server, token)}
    for path, reply in replies.items():
        has_no_csv = reply.status == 400 and path.endswith("csv")
        is_ambiguous = reply.status == 409 and re.search("both|name=train", path)
        assert reply.status == 200 or has_no_csv or is_ambiguous, (path, reply.text)
    return {path: f"{reply.headers}{reply.text}" for path, reply in replies.items()}


def test_no_view_names_another_tenant(guarded, tenant, overseer, secrets):
    measured = card_uuid("whole", 0)
    eventually(lambda: measured in guarded.call("GET", "/v1/cards", token=overseer).text)
    seen = everything(guarded, tenant)
    assert {path: text for path, text in seen.items() if secrets.find(text)} == {}

    # All of it was there to be given away.
    shown = "".join(everything(guarded, overseer).values())
    kinds = "pod job main queue queued key value team id waits web sharer garbled claim unused"
    names = [f"rival-{kind}" for kind in (*kinds.split(), "exporter", "evicted")]
    names += [secrets.uids[name] for name in ("rival-pod", "rival-job")]
    assert [name for name in names if name not in shown] == []


@pytest.mark.parametrize(
    "words", ["top node -d --metric", "describe node", "cards", "summary", "pods -A", "sources"]
)
def test_no_command_names_another_tenant(guarded, tenant, overseer, secrets, words):
    """Warnings and notes reach the command line beside the table, and not in it."""

    def printed(token):
        done = guarded.client.run(
            words, "--token", token, "--certificate-authority", guarded.authority
        )
        return done.stdout + done.stderr

    assert secrets.find(printed(overseer))
    assert not secrets.find(printed(tenant)), printed(tenant)


def test_asking_for_anothers_name_is_like_asking_for_none(guarded, tenant, overseer, secrets):
    def answer(question, name, token):
        reply = guarded.call("GET", question.format(name), token=token)
        text = re.sub(r"\d{4}-\d\d-\d\dT[\d:]+Z", "TIME", reply.text)
        return reply.status, re.sub(re.escape(name), "NAME", text)

    by_namespace = [f"/v1/{view}?namespace={{}}" for view in ("pods", "top/jobs", "jobs", "report")]
    cases = [
        *((question, "rival") for question in by_namespace),
        *((f"/v1/{view}?namespace={{}}", "rival") for view in ("idle", "cards")),
        ("/status/both?namespace={}", "rival"),
        ("/status/{}/train", "rival"),
        ("/status/rival/{}", "rival-job"),
        ("/status/{}", "rival-id"),
        ("/status/{}", secrets.uids["rival-pod"]),
        ("/status/{}?model-only", secrets.uids["rival-job"]),
        ("/v1/status?name={}", "rival-id"),
        ("/v1/pods?name={}", "rival-pod"),
        ("/v1/pods?selector={}", "rival-key"),
        ("/v1/pods?selector=team%3D{}&by=namespace", "rival-team"),
        ("/v1/top/jobs?name={}", "rival-job"),
        ("/v1/top/jobs?name=rival-job&instance={}", "rival-pod"),
        ("/v1/jobs?name={}", "rival-job"),
        ("/v1/jobs?selector={}", "rival-key"),
        ("/v1/report?by=label:{}&until=2021-01-02&since=2021-01-01", "rival-key"),
    ]
    for question, name in cases:
        unused = "nobody"
        assert answer(question, name, tenant) == answer(question, unused, tenant), question
        assert answer(question, name, overseer) != answer(question, unused, overseer), question
    for question in (*by_namespace, "/v1/events?namespace={}"):
        assert guarded.code(question.format("rival"), token=tenant) == 403, question


def test_a_list_of_all_namespaces_says_that_it_is_restricted(guarded, tenant, overseer):
    def is_restricted(path, token):
        return "restricted" in [one["code"] for one in guarded.get(path, token=token)["warnings"]]

    for path in ("/v1/pods", "/v1/idle", "/v1/jobs", "/v1/report"):
        assert is_restricted(path, tenant), path
        assert not is_restricted(path, overseer), path
        assert not is_restricted(f"{path}?namespace=vision", tenant), path
    assert "may list" in guarded.get("/status/nothing", 404, token=tenant)["error"]["message"]


def test_one_callers_pages_expire_no_others(guarded, tenant, overseer):
    rest = guarded.get("/v1/nodes?limit=1", token=overseer)["next"]
    for _ in range(40):
        guarded.get("/v1/nodes?limit=1", token=tenant)
    assert guarded.get(f"/v1/nodes?continue={rest}", token=overseer)["items"]


def test_an_id_that_another_tenant_has_too_is_not_ambiguous(guarded, tenant, overseer):
    assert guarded.get("/status/both", token=tenant)["namespace"] == "vision"
    assert len(guarded.get("/status/both", 409, token=overseer)["candidates"]) == 2


def test_order_tells_nothing_of_how_hidden_names_begin(guarded, tenant, overseer):
    def holders(token):
        (item,) = guarded.get("/v1/nodes/whole", token=token)["items"]
        return [one["namespace"] for one in item["holders"]]

    assert holders(overseer) == ["rival", "rival", "vision"]
    assert holders(tenant) == ["vision", HIDDEN, HIDDEN]


def test_a_page_is_cut_anew_for_who_asks(guarded, tenant, overseer, secrets):
    # A report up to now can gain a row between two pages.
    report = "report?by=job&since=2021-01-01&until=2021-01-02&"
    for view in ("pods?", "cards?node=whole&", "jobs?", report):
        token = guarded.get(f"/v1/{view}limit=1", token=overseer)["next"]
        rest = f"/v1/{view}limit=100&continue={token}"
        assert secrets.find(guarded.call("GET", rest, token=overseer).text), view
        assert not secrets.find(guarded.call("GET", rest, token=tenant).text), view


def test_streams_name_no_other_tenant(cluster, guarded, tenant, overseer):
    paths = ["/v1/events", "/v1/pods?watch&all-namespaces", "/v1/pods?watch&all&output=wide"]
    with contextlib.ExitStack() as stack:
        stack.callback(remove_pods, cluster, "rival-new")
        stack.callback(
            cluster.api.call,
            "DELETE",
            "/api/v1/namespaces/vision/pods/closing?gracePeriodSeconds=0",
        )
        ours, theirs = (
            [stack.enter_context(guarded.stream(path, token)) for path in paths]
            for token in (tenant, overseer)
        )
        seen = [stream.readline().decode() for stream in ours]
        cluster.api.create(pod("rival-late", "spare", 40, namespace="rival-new"))
        for stream in theirs:
            read_to(stream, "rival-late")
        seen[0] += read_to(ours[0], '"held":40')
        remove_pods(cluster, "rival-new")
        cluster.api.create(pod("closing", "spare", 1, namespace="vision"))
        for text, stream in zip(seen, ours, strict=True):
            assert "rival" not in text + read_to(stream, "closing")
    for words in ("top node -r -d", "top job -r -A"):
        for token, is_told in ((tenant, False), (overseer, True)):
            client = guarded.client.using(XPUVIEW_TOKEN=token, XPUVIEW_CA=guarded.authority)
            with client.follow(words) as top:
                top.expect("train")
                assert ("rival" in "".join(top.seen)) == is_told, words
