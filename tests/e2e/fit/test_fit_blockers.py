"""Which running jobs `fit` names. That ending them works is tested with the real scheduler."""

import pytest

from fitting import fit, fit_manifest, job_set, named
from objects import GPU, node, pod
from records import hami_node, hami_pod, owned_by
from scrapes import codes

NODES = [node(f"n{n}", 8) for n in range(3)]


def of_job(name, *places, gpus=8, kind="Job", **more):
    owner = owned_by("batch/v1" if kind == "Job" else "apps/v1", kind, name)
    return [pod(f"{name}-{on}", on, gpus, meta=owner, **more) for on in places]


@pytest.mark.parametrize(
    ("running", "gpus", "pods", "expected"),
    [
        (
            [*of_job("a", "n0", gpus=4), *of_job("b", "n0", gpus=4), *of_job("c", "n1", "n2")],
            8,
            1,
            ["c"],
        ),
        ([*of_job("wide", "n0", "n1"), *of_job("one", "n2")], 8, 1, ["one"]),
        ([*of_job("wide", "n0", "n1"), *of_job("one", "n2")], 8, 2, ["wide"]),
        ([*of_job("wide", "n0", "n1"), *of_job("one", "n2")], 8, 3, ["one", "wide"]),
        (
            [*of_job("big", "n0", "n1", "n2", gpus=7), *of_job("small", "n0", "n1", "n2", gpus=1)],
            1,
            1,
            ["small"],
        ),
        (
            [*of_job("big", "n0", "n1", "n2", gpus=7), *of_job("small", "n0", "n1", "n2", gpus=1)],
            1,
            9,
            ["big"],
        ),
        (of_job("agent", "n0", "n1", "n2", kind="DaemonSet"), 1, 1, []),
        (of_job("vital", "n0", "n1", "n2", priorityClassName="system-node-critical"), 1, 1, []),
    ],
)
def test_the_set_is_small(xpuview, running, gpus, pods, expected):
    answer = fit(xpuview, [*NODES, *running], f"{GPU}={gpus}", pods=pods)
    assert (answer["fits"], named(answer)) == (False, expected)


def test_a_job_is_named_by_its_highest_owner_with_its_age(xpuview):
    pods = []
    for on, revision, day in (("n0", "aaa", "02"), ("n1", "bbb", "01")):
        owner = owned_by("apps/v1", "ReplicaSet", f"chat-{revision}")
        pods.append(
            pod(
                f"chat-{on}",
                on,
                8,
                namespace="speech",
                meta=owner,
                labels={"pod-template-hash": revision},
            )
        )
        pods[-1]["status"]["startTime"] = f"2026-03-{day}T00:00:00Z"
    assert fit(xpuview, [*NODES[:2], *pods], f"{GPU}=8")["blockers"] == [
        {
            "namespace": "speech",
            "job": {"name": "chat", "kind": "Deployment", "uid": None},
            "hidden": False,
            "podCount": 2,
            "pods": ["chat-n0", "chat-n1"],
            "cards": 16,
            "since": "2026-03-01T00:00:00Z",
            "idle": None,
            "ending": False,
            "nodes": ["n0", "n1"],
        }
    ]


def test_whatever_is_short_is_freed(xpuview):
    hog = [NODES[0], pod("train", "n0", 1), pod("hog", "n0", limits={"cpu": 15})]
    assert named(fit(xpuview, hog, f"{GPU}=1,cpu=2")) == ["hog"]
    shares = [
        hami_node("h", "GPU-a"),
        *(hami_pod(f"p{m}", "h", f"GPU-a,NVIDIA,{m},0:;") for m in (4000, 20000)),
    ]
    assert named(fit(xpuview, shares, "nvidia.com/gpumem=4576")) == ["p4000"]
    assert named(fit(xpuview, shares, "nvidia.com/gpumem=4577")) == ["p20000"]
    full = [*NODES, *of_job("a", "n0"), *of_job("b", "n1", gpus=7), *of_job("c", "n2", gpus=6)]
    assert named(fit_manifest(xpuview, full, job_set((1, {GPU: 8}), (1, {GPU: 1})))) == ["c"]


def test_a_pod_that_is_ending_anyway_comes_first(xpuview):
    going = pod("going", "n1", 8, meta={"deletionTimestamp": "2026-03-01T00:00:00Z"})
    (blocker,) = fit(xpuview, [*NODES[:2], pod("small", "n0", 1), going], f"{GPU}=8")["blockers"]
    assert (blocker["job"]["name"], blocker["ending"]) == ("going", True)


def test_it_says_when_ending_jobs_cannot_help(xpuview):
    answer = fit(xpuview, [*NODES, *of_job("a", "n0")], f"{GPU}=8", pods=4)
    assert (answer["blockers"], "no more than 3 of the 4" in answer["blockersNote"]) == ([], True)
    crowded = [node("n", 101), *(pod(f"p{n}", "n", 1) for n in range(101))]
    assert len(fit(xpuview, crowded, f"{GPU}=100")["blockers"]) == 100
    assert "up to 100 jobs" in fit(xpuview, crowded, f"{GPU}=101")["blockersNote"]


def test_preemption_is_said_not_to_be_weighed(xpuview):
    urgent = job_set((1, {GPU: 8}, {"priorityClassName": "urgent"}))
    assert codes(fit_manifest(xpuview, [NODES[0], pod("p", "n0", 1)], urgent)) == ["preemption"]


def test_one_sort_of_pod_leaves_another_its_only_place(xpuview):
    nodes = [node("n0", 8, resources={"cpu": 64}), node("n1", 8)]
    roles = job_set((1, {GPU: 8, "cpu": 8}), (1, {"cpu": 60}))
    running = [*of_job("in-the-way", "n1"), pod("harmless", "n0", limits={"cpu": 1})]
    assert named(fit_manifest(xpuview, [*nodes, *running], roles)) == ["in-the-way"]


def test_a_pod_that_repels_from_another_node_of_the_zone(xpuview):
    nodes = [node("n0", 8, labels={"zone": "a"}), node("n1", labels={"zone": "a"})]
    term = {"topologyKey": "zone", "labelSelector": {"matchLabels": {"app": "x"}}}
    apart = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    running = [pod("repels", "n1", labels={"app": "x"}), pod("harmless", "n0", 1)]
    roles = job_set((1, {GPU: 1}, {"affinity": apart}))
    assert named(fit_manifest(xpuview, [*nodes, *running], roles)) == ["repels"]
