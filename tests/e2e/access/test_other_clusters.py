"""Who sees the other clusters of a ledger. All that is west's has "west" in its name or UID."""

import pytest

from callers import grant
from clusters import DAY, cards, record, work
from harness import Xpuview

QUESTIONS = [
    "/v1/jobs",
    "/v1/jobs?namespace=vision",
    "/v1/jobs?name=train&output=wide",
    "/v1/jobs?cluster-name=*&sort-by=ran&sort-all",
    "/v1/jobs?node=gpu-1",
    f"/v1/report?by=cluster,job&{DAY}",
    f"/v1/report?by=node&cluster-name=*&{DAY}",
    "/status/vision/train",
    "/status/order-2",
    "/status/order-2?cluster-name=*",
    "/v1/status?name=order-2",
    "/v1/jobs?cluster-name=north",
    "/v1/search?q=train",
    "/v1/sources",
]


@pytest.fixture(scope="module")
def sharing(start, tmp_path_factory):
    """Starts a server of the cluster `east`, on a ledger that has `west` too."""

    def one(*flags, **access):
        xpuview = Xpuview(tmp_path_factory.mktemp("west"))
        ledger = xpuview.home / "ledger.db"
        theirs = [cards("west", 4), work("west", "train", 2, 2, 7, job_id="order-2")]
        record(xpuview, ledger, "west", *theirs, at=12)
        return start(
            *("--db", ledger, "--cluster-name", "east", "--no-metrics", *flags), access=access
        )

    return one


@pytest.fixture(scope="module")
def server(sharing):
    return sharing("--auth-tokens", "--anonymous-read", cacheFor="0s")


def check_sees_no_others(server, token=None):
    for path in QUESTIONS:
        reply = server.call("GET", path, token=token)
        assert reply.status in (200, 403, 404), reply.text
        assert "west" not in reply.text, path
        assert "stale-cluster" not in f"{reply.headers}{reply.text}", path

    def refusal(path, word):
        reply = server.call("GET", path.format(word), token=token)
        return reply.status, reply.text.replace(word, "")

    for path, real, made_up, status in [
        ("/status/{}", "west-train", "north-train", 404),
        ("/status/order-2?cluster-name={}", "west", "north", 403),
        ("/v1/report?cluster-name={}", "west", "north", 403),
    ]:
        assert refusal(path, real) == refusal(path, made_up)
        assert refusal(path, real)[0] == status
    report = server.get(f"/v1/report?by=cluster&{DAY}", token=token)
    assert [row["key"] for row in report["items"]] == ["east"]
    assert any("only cluster east" in each["message"] for each in report["warnings"])
    assert server.get("/status/vision/train?cluster-name=east", token=token)["cluster"] == "east"


def test_one_who_sees_all_namespaces_sees_all_clusters(server, overseer):
    assert server.get("/status/order-2", token=overseer)["uid"] == "west-train"
    jobs = server.get("/v1/jobs?namespace=vision&name=train", token=overseer)["items"]
    assert sorted(job["cluster"] for job in jobs) == ["east", "west"]


def test_a_tenant_does_not_see_the_same_namespace_elsewhere(server, tenant):
    check_sees_no_others(server, tenant)


def test_anonymous_reading_opens_the_own_cluster_alone(sharing, server, cluster):
    check_sees_no_others(sharing("--anonymous-read"))
    strangers = {"kind": "Group", "name": "system:unauthenticated"}
    binding = grant(cluster, strangers, None, "pods", ["list"])
    try:
        check_sees_no_others(server)
    finally:
        cluster.api.call("DELETE", binding)


def test_a_server_can_be_told_to_show_no_others(sharing):
    check_sees_no_others(sharing(otherClusters=False))
