"""What `why` and `fit` tell a tenant of the others."""

import json
import re

import pytest

from callers import HIDDEN, Account
from harness import eventually
from objects import GPU, pod
from openapi import check
from records import hami_node, job, pod_group
from waits import ago, codes, condition, kueue_workload, pending, quotes, said, words

A10 = {"nvidia.com/gpu.product": "NVIDIA-A10"}
NO_SHARE = "queue resource quota insufficient"
EVICTED = "Preempted to accommodate a workload of rival"


def at_home(item):
    item["metadata"]["namespace"] = "vision"
    item.get("involvedObject", {})["namespace"] = "vision"
    return item


@pytest.fixture(scope="module", autouse=True)
def waiting(cluster):
    """Before any server starts. The lock is dated ahead, so that it does not grow old."""
    lock = {"hami.io/mutex.lock": f"{ago(-86400)},rival,rival-sharer"}
    made = [
        pending("large", 7, nodeSelector=A10),
        said("Pod", "large", "FailedScheduling", "the scheduler's event"),
        pending("locked-out", nodeSelector={"pool": "locked"}, schedulerName="hami-scheduler"),
        job("j", labels={"kueue.x-k8s.io/queue-name": "research"}, suspend=True),
        kueue_workload(condition("QuotaReserved", False, "Pending", EVICTED)),
        pod_group("g", "research", "Pending", minMember=2),
        said("PodGroup", "g", "Unschedulable", NO_SHARE, "volcano", type="Normal"),
    ]
    cluster.load(
        [
            hami_node("locked", "GPU-locked", notes=lock, labels={"pool": "locked"}),
            *map(at_home, made),
        ]
    )
    path = "/api/v1/namespaces/vision/events?resourceVersion=0"
    eventually(lambda: len(cluster.api.call("GET", path)["items"]) == 2)


def why(server, name, token):
    path = f"/v1/why?namespace=vision&name={name}"
    return check("GET", path, server.call("GET", path, token=token)).json


def test_neither_names_another_tenant(guarded, tenant, overseer, secrets):
    manifest = pod("new", None, 7, namespace="vision", nodeSelector=A10)
    questions = [
        *(("GET", f"/v1/why?name=vision/{name}", None) for name in ("large", "locked-out", "j")),
        ("GET", f"/v1/fit?request={GPU}%3D7&model=NVIDIA-A10&namespace=vision", None),
        ("POST", "/v1/fit?namespace=vision", json.dumps(manifest)),
    ]
    for method, path, body in questions:
        for output in ("json", "wide"):
            ours, theirs = (
                guarded.call(method, f"{path}&output={output}", body, token=token)
                for token in (tenant, overseer)
            )
            assert (ours.status, theirs.status) == (200, 200), ours.text
            assert secrets.find(theirs.text), theirs.text
            assert not secrets.find(f"{ours.headers}{ours.text}"), ours.text


def test_a_tenant_still_learns_the_cause(guarded, tenant):
    answer = why(guarded, "large", tenant)
    assert answer["cause"] == "cards"
    assert HIDDEN in {blocker["namespace"] for blocker in answer["fit"]["blockers"]}
    answer = why(guarded, "locked-out", tenant)
    assert codes(answer) == ["node-lock"] and "another tenant's pod" in words(answer)
    assert why(guarded, "j", tenant)["cause"] == "kueue"


def test_events_take_the_right_to_list_them(cluster, guarded, tenant):
    answer = why(guarded, "large", tenant)
    assert "the scheduler's event" not in json.dumps(answer)
    assert ("forbidden", "events") in [(one["code"], one["source"]) for one in answer["warnings"]]
    reader = Account(cluster, ("vision", "pods", ["list"]), ("vision", "events", ["list"])).token
    assert quotes(why(guarded, "large", reader)) == [("default-scheduler", "the scheduler's event")]
    assert quotes(why(guarded, "g", reader)) == [("volcano", NO_SHARE)]
    assert quotes(why(guarded, "g", tenant)) == []


def test_asking_of_anothers_name_is_like_asking_of_none(guarded, tenant, overseer, secrets):
    def answer(question, name, token):
        reply = guarded.call("GET", question.format(name), token=token)
        return reply.status, re.sub(re.escape(name), "NAME", reply.text)

    for question, name in (
        ("/v1/why?name={}", "rival-waits"),
        ("/v1/why?name={}&all-namespaces", "rival-job"),
        ("/v1/why?name={}&all-namespaces", "rival-waitz"),
        ("/v1/why?name={}&namespace=vision", "rival-waits"),
        ("/v1/why?name={}&namespace=rival", "rival-waits"),
        ("/v1/why?name=rival/{}", "rival-queued"),
        ("/v1/why?name=rival/job/{}", "rival-queued"),
        ("/v1/why?name={}/train", "rival"),
        ("/v1/why?name={}&all-namespaces", "rival-id"),
        ("/v1/why?name={}&all-namespaces", secrets.uids["rival-waits"]),
    ):
        assert answer(question, name, tenant) == answer(question, "nobody", tenant), question
        assert answer(question, name, overseer) != answer(question, "nobody", overseer), question
    assert guarded.get("/v1/why?name=train&all-namespaces", token=tenant)["namespace"] == "vision"
    assert guarded.code(f"/v1/fit?request={GPU}%3D1&namespace=rival", token=tenant) == 403
    theirs = json.dumps(pod("new", None, 1, namespace="rival"))
    assert guarded.code("/v1/fit", "POST", theirs, token=tenant) == 403


@pytest.mark.parametrize("sees_nodes", [False, True])
def test_without_a_server_a_tenant_is_told_what_is_unknown(cluster, xpuview, sees_nodes):
    grants = [("vision", "pods", ["list"]), *([(None, "nodes", ["list"])] if sees_nodes else [])]
    source = ("--kubeconfig", cluster.kubeconfig, "--token", Account(cluster, *grants).token)
    # By its own pods alone, the node would have room.
    answer = xpuview.json("why vision/large --no-metrics", *source)
    assert (codes(answer), answer["fit"]["fits"]) == (["unknown"], None)
    assert answer["events"] and "partial" in [warning["code"] for warning in answer["warnings"]]
    assert "found no" not in xpuview.error("why rival-waits -n rival", *source)
    assert "found no" not in xpuview.error("why rival/rival-waits", *source)
    # It may not list Jobs.
    assert "not all" in xpuview.error("why j -n vision", *source)
