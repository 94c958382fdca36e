"""`free`: supply by model, why cards are of no use, and the demand beside them."""

import pytest

from harness import table
from objects import GPU, listing, node, pod
from records import (
    HAMI_NODE,
    claim,
    claiming_pod,
    csv_register,
    device_class,
    features,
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

A10, T4 = "NVIDIA A10", "Tesla T4"


def a10(name, gpus=4, **more):
    return node(name, gpus, labels=features("NVIDIA-A10", gpus) | {"pool": "a"}, **more)


def t4(name):
    return node(name, 8, labels=features("Tesla-T4-SHARED", 2, replicas=4) | {"pool": "t"})


def waiting(name, gpus=1, **more):
    return pod(name, None, gpus, phase="Pending", **more)


def free(xpuview, *objects, flags=""):
    answer = xpuview.json(f"free {flags}", *xpuview.save(*objects, listing("Pod", [])))
    return {row["model"]: row for row in answer["items"]}, answer["waiting"]


def demand(rows):
    return [
        (row["state"], row["pods"], row["cards"], [model["model"] for model in row["models"]])
        for row in rows
    ]


def test_free_cards_and_the_most_on_one_node(xpuview):
    rows, _ = free(
        xpuview, a10("a"), a10("b"), pod("p", "a", 3), pod("q", "b", 1), t4("c"), pod("r", "c", 1)
    )
    keys = (
        "total",
        "held",
        "free",
        "usable",
        "mostOnOneNode",
        "bestNode",
        "leftOnHeldCards",
        "exact",
    )
    assert [rows[A10][key] for key in keys] == [8, 4, 4, 4, 3, "b", 0, True]
    assert [rows[T4][key] for key in keys] == [2, 0.25, 1, 1, 1, "c", 0.75, True]


def test_each_reason_why_an_unheld_card_is_of_no_use(xpuview):
    objects = [
        a10("down", 1, ready="Unknown"),
        a10("drained", 3, unschedulable=True),
        pod("stays", "drained", 1),
        a10("sick", 4, allocatable={GPU: 1}),
        a10("busy", 4),
        pod("spins", "busy", limits={"cpu": "15500m"}),
        a10("full", 5),
        pod("hoards", "full", limits={"memory": "64Gi"}),
        a10("crowded", 6, allocatable={"pods": 1}),
        pod("one", "crowded"),
        node("silent", labels=features("NVIDIA-A10", 7)),
    ]
    row = free(xpuview, *objects)[0][A10]
    assert row["unusable"] == {
        "notReady": 1,
        "cordoned": 2,
        "unhealthy": 3,
        "noCpu": 4,
        "noMemory": 5,
        "noPodSlots": 6,
        "notAdvertised": 7,
    }
    assert (row["free"], row["usable"], row["mostOnOneNode"]) == (16, 1, 1)
    assert "3 unhealthy, 1 NotReady, 2 cordoned" in xpuview.text("free", *xpuview.save(*objects))


def test_a_core_to_spare_is_enough_and_finished_pods_take_none(xpuview):
    pods = [pod("p", "a", limits={"cpu": 15}), pod("q", "a", limits={"cpu": 1}, phase="Failed")]
    assert free(xpuview, a10("a"), *pods)[0][A10]["usable"] == 4


def test_a_held_card_is_not_unusable(xpuview):
    assert (
        free(xpuview, a10("a", allocatable={GPU: 3}), pod("p", "a", 4))[0][A10]["unusable"][
            "unhealthy"
        ]
        == 0
    )


def test_what_is_left_comes_from_the_fractions(xpuview):
    pods = [
        hami_pod("p", "a", "GPU-a,NVIDIA,12288,10:;"),
        hami_pod("q", "a", "GPU-a,NVIDIA,0,30:;"),
    ]
    row = free(xpuview, hami_node("a", "GPU-a", "GPU-b"), *pods)[0][A10]
    assert (row["held"], row["free"], row["leftOnHeldCards"]) == (0.8, 1, 0.5)


def test_only_instances_that_exist_are_left(xpuview):
    cut = node("a", resources={"nvidia.com/mig-1g.10gb": 3}, labels=features("NVIDIA-H100", 1))
    row = free(xpuview, cut, pod("p", "a", limits={"nvidia.com/mig-1g.10gb": 1}))[0]["NVIDIA H100"]
    assert row["leftOnHeldCards"] == pytest.approx(2 / 7, abs=1e-5)


def test_a_node_with_two_models(xpuview):
    register = csv_register("GPU-a") + "GPU-b,10,15360,100,NVIDIA-Tesla T4,0,true,1,hami-core:"
    rows, _ = free(
        xpuview,
        node("a", 20, notes={HAMI_NODE: register}),
        hami_pod("p", "a", "GPU-b,NVIDIA,7680,0:;"),
    )
    assert [(rows[model]["free"], rows[model]["held"]) for model in (A10, T4)] == [(1, 0), (0, 0.5)]


def test_an_unknown_node_makes_a_bound_and_all_of_them_unknown(xpuview):
    garbled = [hami_node("b", "GPU-b"), hami_pod("p", "b", "?")]
    row = free(xpuview, a10("a"), *garbled)[0][A10]
    assert (row["total"], row["free"], row["exact"], row["unknownNodes"]) == (5, 4, False, ["b"])
    assert table(xpuview.text("free", *xpuview.save(a10("a"), *garbled)))[0]["FREE"] == ">=4"
    assert free(xpuview, *garbled)[0][A10]["free"] is None
    (row,) = xpuview.json("free", *xpuview.save(a10("a")))["items"]
    assert (row["total"], row["free"], row["usable"], row["pending"]["cards"]) == (
        4,
        None,
        None,
        None,
    )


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
    assert rows[A10]["pending"] == {"cards": 4, "pods": 1, "flexibleCards": 1}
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
