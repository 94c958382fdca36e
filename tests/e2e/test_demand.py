"""`free`: the work that waits for cards."""

import pytest

from harness import table
from objects import GPU, container, listing, node, pod
from records import (
    claim,
    claiming_pod,
    device_class,
    gpu,
    hami_node,
    hami_pod,
    job,
    owned_by,
    pod_group,
    resource_slice,
    template,
    workload,
)
from test_free import A10, T4, a10, free, t4


def waiting(name, gpus=1, **more):
    return pod(name, None, gpus, phase="Pending", **more)


def demand(rows):
    return [
        (row["state"], row["pods"], row["cards"], [model["model"] for model in row["models"]])
        for row in rows
    ]


def test_demand_goes_to_the_models_that_could_serve_it(xpuview):
    term = {"matchExpressions": [{"key": "pool", "operator": "NotIn", "values": ["a"]}]}
    affinity = {
        "nodeAffinity": {
            "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}
        }
    }
    rows, waits = free(
        xpuview,
        a10("a"),
        t4("b"),
        waiting("by-selector", 4, nodeSelector={"pool": "a"}),
        waiting("by-affinity", 2, affinity=affinity),
        waiting("by-size", 8),
        waiting("either", 1),
        waiting("nowhere", 0, limits={"amd.com/gpu": 1}),
        pod("over", None, 1, phase="Failed"),
    )
    assert demand(waits) == [
        ("pending", 1, None, []),
        ("pending", 1, 4, [A10]),
        ("pending", 1, 1, [A10, T4]),
        ("pending", 2, 2.5, [T4]),
    ]
    assert rows[A10]["pending"] == {"cards": 4, "pods": 1, "flexibleCards": 1, "exact": False}
    assert [
        row["PENDING"] for row in table(xpuview.text("free -f cluster.json").split("\n\n")[0])
    ] == ["4..5", "2.5..3.5"]


def test_demand_is_in_cards_under_each_scheme(xpuview):
    for supply, wants, cards in (
        (hami_node("a", "GPU-a"), {"limits": {GPU: 2, "nvidia.com/gpumem": 6144}}, 0.5),
        (
            hami_node("a", "GPU-a"),
            {"limits": {"nvidia.com/gpumem-percentage": 10, "nvidia.com/gpucores": 30}},
            0.3,
        ),
        (hami_node("a", "GPU-a"), {"limits": {GPU: 1}}, 1),
        (a10("a"), {"notes": {"gpu-fraction": 0.25}}, 0.25),
    ):
        assert demand(free(xpuview, supply, waiting("p", 0, **wants))[1]) == [
            ("pending", 1, cards, [A10])
        ]


def test_a_reserved_pod_and_a_scaling_pod_are_no_demand(xpuview):
    reserved = hami_pod(
        "p", None, "GPU-a,NVIDIA,1,0:;", notes={"hami.io/vgpu-node": "a"}, phase="Pending"
    )
    scaling = waiting("q", namespace="kai-scale-adjust", labels={"app": "scaling-pod"})
    assert free(xpuview, hami_node("a", "GPU-a"), reserved, scaling)[1] == []


DRA_DEMAND = [
    node("n"),
    resource_slice("n", gpu(0)),
    device_class(
        "big", 'device.driver == "gpu.nvidia.com"', extendedResourceName="example.com/big"
    ),
    device_class("nic", "device.driver == 'dra.net'"),
    *(claiming_pod(name, None, "shared", phase="Pending") for name in "pq"),
    claim("shared", "n", request={"deviceClassName": "big", "count": 3}),
    claiming_pod("r", None, "net", phase="Pending"),
    claim("net", "n", request={"deviceClassName": "nic"}),
    waiting("s", 0, limits={"example.com/big": 2}),
]
KUEUE = "kueue.x-k8s.io/v1beta1"
QUEUED = [
    a10("a"),
    job("suspended", 2, suspend=True, parallelism=5, completions=3),
    job("running", 4),
    # Kueue's Workload and the Job are the same work.
    job("in-kueue", 1, suspend=True),
    workload(
        KUEUE,
        "Workload",
        "job-in-kueue",
        owner=("batch/v1", "Job", "in-kueue"),
        spec={"podSets": [{"count": 1, "template": template(1)}]},
    ),
    workload(
        KUEUE,
        "Workload",
        "admitted",
        spec={"podSets": [{"count": 9, "template": template(1)}]},
        status={"conditions": [{"type": "Admitted", "status": "True"}]},
    ),
    pod_group("no-pods", "q", "Pending", minMember=2, minResources={GPU: "8", "cpu": "3"}),
    pod_group("has-pods", "q", "Inqueue", minMember=1, minResources={GPU: "1"}),
    waiting("member", notes={"scheduling.k8s.io/group-name": "has-pods"}),
    waiting(
        "gated",
        schedulingGates=[{"name": "kueue.x-k8s.io/admission"}],
        meta={"uid": "uid-Pod-gated"},
    ),
    workload(
        KUEUE, "Workload", "pod-gated", spec={"podSets": [{"count": 1, "template": template(1)}]}
    ),
]
QUEUED[-1]["metadata"] |= owned_by("v1", "Pod", "gated")


@pytest.mark.parametrize(
    ("objects", "expected"),
    [
        (
            DRA_DEMAND,
            [
                ("pending", 2, 3, ["NVIDIA H100 80GB HBM3"]),
                ("pending", 1, 2, ["NVIDIA H100 80GB HBM3"]),
            ],
        ),
        (QUEUED, [("pending", 2, 2, [A10]), ("queued", 6, 15, [A10])]),
    ],
    ids=["claims", "queues"],
)
def test_waiting_work_counts_once_from_every_source(admin, lab, objects, expected):
    lab.load(objects)
    admin.run("snapshot snap.json")
    admin.run("snapshot --anonymize anonymous.json")
    for source in ((), admin.save(*objects), ("-f", "snap.json"), ("-f", "anonymous.json")):
        assert sorted(demand(admin.json("free", *source)["waiting"])) == sorted(expected)


def test_queues_that_were_not_read_are_unknown(admin, lab):
    lab.load(QUEUED)
    assert free(admin, a10("a"))[0][A10]["queued"]["cards"] is None
    answer = admin.json(
        "free --as", lab.user((None, ["nodes", "pods", "resourceslices"], ["list"]))
    )
    (row,) = answer["items"]
    assert (row["free"], row["pending"]["cards"], row["queued"]["cards"]) == (4, 2, None)
    assert {(w["code"], w["source"]) for w in answer["warnings"]} == {("forbidden", "queues")}


def test_filters_narrow_supply_and_demand(xpuview):
    objects = [a10("a"), t4("b"), waiting("p", nodeSelector={"pool": "a"})]
    for flags in ("--model t4", "-l pool=t", "b"):
        rows, waits = free(xpuview, *objects, flags=flags)
        assert (list(rows), waits) == ([T4], [])


def test_what_other_nodes_could_serve_is_flexible(admin, lab):
    other = a10("b")
    other["metadata"]["labels"]["pool"] = "b"
    lab.load(
        [
            a10("a"),
            other,
            waiting("any"),
            waiting("here", 2, nodeSelector={"pool": "a"}),
            waiting("there", 4, nodeSelector={"pool": "b"}),
        ]
    )
    for flags, expected in (("", (7, 0)), ("a", (2, 1)), ("-l pool=b", (4, 1))):
        pending = admin.json(f"free {flags}")["items"][0]["pending"]
        assert (pending["cards"], pending["flexibleCards"]) == expected


def queued(xpuview, *objects, supply=None):
    rows = free(xpuview, supply or a10("a"), *objects)[1]
    return [
        (row["pods"], row["cards"], row["largestPod"]) for row in rows if row["state"] == "queued"
    ]


def test_pods_that_exist_leave_the_rest_of_their_group_queued(xpuview):
    group = pod_group("g", "q", "Inqueue", minMember=4, minResources={GPU: "8"})
    member = waiting("p", 2, notes={"scheduling.k8s.io/group-name": "g"})
    assert queued(xpuview, group, member) == [(3, 6, None)]
    owner = ("apps/v1", "StatefulSet", "s")
    held = workload(
        KUEUE,
        "Workload",
        "w",
        owner=owner,
        spec={"podSets": [{"count": 4, "template": template(2)}]},
    )
    assert queued(xpuview, held, waiting("s-0", 2, meta=owned_by(*owner))) == [(3, 6, 2)]


def test_the_size_of_queued_work(xpuview):
    resumed = job("j", 1, suspend=True, parallelism=4, completions=10) | {
        "status": {"succeeded": 8}
    }
    assert queued(xpuview, resumed) == [(2, 2, 1)]
    quarter = {GPU: 1, "nvidia.com/gpumem": 6144}
    two = job(
        "j",
        suspend=True,
        template={"spec": {"containers": [container(name, quarter) for name in "ab"]}},
    )
    assert queued(xpuview, two, supply=hami_node("a", "GPU-a")) == [(1, 0.5, 0.5)]
    uneven = pod_group("g", "q", "Pending", minMember=3, minResources={GPU: "16"})
    assert queued(xpuview, uneven) == [(3, 16, None)]
    paused = workload(
        KUEUE, "Workload", "w", owner=("batch/v1", "Job", "j"), spec={"active": False}
    )
    assert queued(xpuview, paused, job("j", suspend=True)) == []


CLAIMING = {
    "spec": {
        "containers": [container("a", {})],
        "resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": "one"}],
    }
}


@pytest.mark.parametrize(
    ("state", "work"),
    [
        ("pending", waiting("p") | {"spec": {"containers": "lost"}}),
        ("queued", job("j", suspend=True, parallelism=[])),
        ("queued", job("j", suspend=True, template=CLAIMING)),
        ("queued", pod_group("g", "q", "Pending", minMember=2)),
    ],
)
def test_work_of_unknown_size_is_not_nothing(xpuview, state, work):
    rows, (row,) = free(xpuview, *DRA_DEMAND[:2], work)
    assert (row["state"], row["cards"], row["exact"]) == (state, None, False)
    assert [(one[state]["flexibleCards"], one[state]["exact"]) for one in rows.values()] == [
        (None, False)
    ]


def test_a_file_that_lacks_a_queues_kind_says_so(xpuview):
    def seen(*objects):
        answer = xpuview.json("free", *xpuview.save(a10("a"), listing("Pod", []), *objects))
        return answer["items"][0]["queued"]["exact"], [w["source"] for w in answer["warnings"]]

    assert seen(job("j")) == (True, [])
    assert seen(workload("apps/v1", "Deployment", "d")) == (False, ["queues"])
    assert seen(job("j", labels={"kueue.x-k8s.io/queue-name": "q"})) == (False, ["queues"])
    assert seen(job("j"), pod("p", "a", 1, notes={"scheduling.k8s.io/group-name": "g"})) == (
        False,
        ["queues"],
    )


def test_a_group_that_has_ended_waits_for_nothing(xpuview):
    def group(phase, **more):
        return pod_group("g", "q", phase, minMember=1, minResources={GPU: "8"}, **more)

    done = group("Pending")
    done["status"]["succeeded"] = 1
    assert queued(xpuview, group("Pending")) == [(1, 8, 8)]
    for stale in (done, group("Inqueue"), group("Pending", owner=("batch/v1", "Job", "j"))):
        assert queued(xpuview, stale) == []


def test_a_launcher_does_not_multiply_its_groups_memory(xpuview):
    group = pod_group(
        "g", "q", "Pending", minMember=5, minResources={GPU: "4", "nvidia.com/gpumem": "24576"}
    )
    (row,) = free(xpuview, hami_node("a", "GPU-a"), group)[1]
    assert (row["cards"], row["exact"]) == (1, False)


@pytest.mark.parametrize(
    "top", [("trainer.kubeflow.org/v1alpha1", "TrainJob", "t"), ("example.com/v1", "Wrapper", "w")]
)
def test_a_workload_speaks_for_jobs_far_below_its_owner(admin, lab, top):
    middle = ("jobset.x-k8s.io/v1alpha2", "JobSet", "t")
    work = [
        job("t-node-0", 8, owner=middle, suspend=True, parallelism=2),
        workload(
            KUEUE,
            "Workload",
            "w",
            owner=top,
            spec={"podSets": [{"count": 2, "template": template(8)}]},
        ),
    ]
    lab.load([a10("a", 8), workload(*top), workload(*middle, owner=top), *work])
    assert demand(admin.json("free")["waiting"]) == [("queued", 2, 16, [A10])]
    if top[1] == "TrainJob":
        assert queued(admin, *work) == [(2, 16, 8)]
