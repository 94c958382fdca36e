"""NVIDIA's device plugin."""

from objects import GPU, node, pod
from records import (
    features,
)
from traps.trap import GKE, H100, UNKNOWN, holding, trap

trap(
    "mps",
    (2, 0.2, 1, 0),
    node("n", 10, labels=features("NVIDIA-L4-SHARED", 2, replicas=5, sharing_strategy="mps")),
    pod("p", "n", 1),
    model="NVIDIA L4",
)
trap(
    "two replicas may be one card or two",
    (4, 0.5, 2, 0),
    node("n", 16, labels=features("Tesla-T4-SHARED", 4, replicas=4)),
    pod("p", "n", 2),
    exact=False,
)
trap(
    "so many replicas touch every card",
    (2, 1.25, 0, 0),
    node("n", 8, labels=features("Tesla-T4-SHARED", 2, replicas=4)),
    pod("p", "n", 5),
)
trap(
    "an unhealthy card is several replicas",
    (4, 0, 3, 1),
    node("n", 16, allocatable={GPU: 12}, labels=features("Tesla-T4-SHARED", 4, replicas=4)),
)
trap(
    "labels that lag behind capacity",
    UNKNOWN,
    node("n", 6, labels=features("Tesla-T4-SHARED", 2, replicas=4)),
    pod("p", "n", 1),
    warns="do not explain",
)
trap(
    "only some cards renamed",
    (4, 1.25, 2, 0),
    node("n", 2, resources={f"{GPU}.shared": 8}, labels=features("NVIDIA-L4", 4, replicas=4)),
    pod("q", "n", 1),
    holding(f"{GPU}.shared"),
)
trap(
    "gke time-sharing",
    (2, 1 / 3, 1, 0),
    node(
        "n",
        6,
        labels={
            f"{GKE}accelerator": "nvidia-tesla-t4",
            f"{GKE}gpu-sharing-strategy": "time-sharing",
            f"{GKE}max-shared-clients-per-gpu": 3,
        },
    ),
    pod("p", "n", 1),
    model="Tesla T4",
)
trap(
    "gke partitions, time-shared",
    (1, 1 / 14, 0, 0),
    node(
        "n",
        14,
        labels={
            f"{GKE}accelerator": "nvidia-tesla-a100",
            f"{GKE}gpu-partition-size": "1g.5gb",
            f"{GKE}max-shared-clients-per-gpu": 2,
        },
    ),
    pod("p", "n", 1),
    exact=False,
    model="NVIDIA A100-SXM4-40GB",
)
trap(
    "karpenter's name",
    (1, 0, 1, 0),
    node("n", 1, labels={"karpenter.k8s.aws/instance-gpu-name": "l40s"}),
    model="NVIDIA L40S",
)
trap(
    "1g.10gb fits four times on 40 GB",
    (2, 0.25, 1, 0),
    node("n", 8, labels=features("NVIDIA-A100-SXM4-40GB-MIG-1g.10gb", 8)),
    pod("p", "n", 1),
    exact=False,
)
trap(
    "an A30 has four slices",
    (2, 0.5, 1, 0),
    node("n", 4, labels=features("NVIDIA-A30-MIG-2g.12gb", 4)),
    pod("p", "n", 1),
    exact=False,
)
trap(
    "three 2g leave a slice over",
    (2, 2 / 7, 1, 0),
    node("n", 6, labels=features(f"{H100}-MIG-2g.20gb", 6)),
    pod("p", "n", 1),
    exact=False,
)
trap(
    "compute instances",
    (1, 1 / 6, 0, 0),
    node("n", 6, labels=features(f"{H100}-MIG-1c.3g.40gb", 6)),
    pod("p", "n", 1),
    exact=False,
)
trap(
    "single, time-sliced",
    (1, 1 / 14, 0, 0),
    node("n", 14, labels=features(f"{H100}-MIG-1g.10gb-SHARED", 7, replicas=2)),
    pod("p", "n", 1),
    exact=False,
    model="NVIDIA H100 80GB HBM3",
)
trap(
    "an invalid MIG layout",
    (None, 0, None, None),
    node("n", labels=features(f"{H100}-MIG-INVALID", 0, replicas=0)),
    warns="MIG labels",
)
trap(
    "mixed, time-sliced and renamed",
    (2, 1 / 28, 1, 0),
    node(
        "n",
        1,
        resources={"nvidia.com/mig-1g.10gb.shared": 28},
        labels=features(H100, 2) | {"nvidia.com/mig-1g.10gb.replicas": 4},
    ),
    holding("nvidia.com/mig-1g.10gb.shared"),
)
trap(
    "a card full of mixed profiles is held once",
    (1, 1, 0, 0),
    node(
        "n",
        resources={"nvidia.com/mig-3g.40gb": 1, "nvidia.com/mig-4g.40gb": 1},
        labels=features(H100, 1, replicas=0),
    ),
    holding("nvidia.com/mig-3g.40gb"),
    holding("nvidia.com/mig-4g.40gb", name="q"),
)
trap(
    "one media instance a card",
    (2, 0, 2, 0),
    node("n", resources={"nvidia.com/mig-1g.10gb.me": 2}),
    exact=False,
)
trap(
    "a resource that lingers at 0",
    (2, 0, 2, 0),
    node(
        "n",
        2,
        resources={"nvidia.com/mig-1g.10gb": 0, f"{GPU}.shared": 0},
        labels=features(H100, 2),
    ),
)


for key, value in (
    (f"{GPU}.replicas", "four"),
    (f"{GPU}.replicas", ""),
    (f"{GKE}max-shared-clients-per-gpu", "4x"),
):
    for product in ("Tesla-T4", f"{H100}-MIG-1g.10gb"):
        trap(
            f"{key}={value} on {product}",
            UNKNOWN,
            node("n", 14, labels=features(product, 7) | {key: value}),
            pod("p", "n", 1),
            warns=f"node n: {key} of the node",
        )
trap(
    "a strategy without replicas",
    UNKNOWN,
    node("n", 8, labels={f"{GKE}gpu-sharing-strategy": "time-sharing"}),
    pod("p", "n", 1),
    warns="do not explain",
)
trap(
    "a strategy and a count",
    (2, 0.25, 1, 0),
    node("n", 8, labels=features("Tesla-T4", 2, sharing_strategy="time-slicing")),
    pod("p", "n", 1),
    exact=False,
)
for key in ("karpenter.k8s.aws/instance-gpu-count", "aliyun.accelerator/nvidia_count"):
    trap(
        f"replicas by {key}",
        (1, 0.25, 0, 0),
        node("n", 4, labels={key: 1}),
        pod("p", "n", 1),
        exact=False,
    )
    trap(f"whole cards by {key}", (4, 1, 3, 0), node("n", 4, labels={key: 4}), pod("p", "n", 1))
trap(
    "two models, or replicas",
    (8, 0, 8, 0),
    node("n", 8, labels=features("Tesla-T4", 2)),
    exact=False,
    warns="two models",
)
trap("two models", (3, 0, 3, 0), node("n", 3, labels=features("Tesla-T4", 2)))
for name, resources, labels in (
    ("renaming", {f"{GPU}.shared": 8}, features("NVIDIA-L4", 2, replicas=4)),
    ("MIG", {"nvidia.com/mig-1g.10gb": 14}, features(H100, 2)),
):
    trap(
        f"a pod from before {name}",
        (2, None, 1, 0),
        node("n", resources=resources, labels=labels),
        pod("p", "n", 1),
        warns="no longer offers",
    )
    trap(
        f"capacity from before {name}",
        (2, 0, 2, 0),
        node("n", 2, resources=resources, allocatable={GPU: 0}, labels=labels),
    )
SINGLE = features(f"{H100}-MIG-1g.10gb", 21)
trap(
    "single with its plugin down",
    (3, 1 / 7, 0, None),
    node("n", labels=SINGLE),
    pod("p", "n", 1),
    warns="device plugin",
)
trap(
    "unhealthy instances may be on several cards",
    (3, 0, 1, 1),
    node("n", 21, allocatable={GPU: 19}, labels=SINGLE),
    exact=False,
)
trap(
    "a card's worth of unhealthy instances",
    (3, 0, 2, 1),
    node("n", 21, allocatable={GPU: 14}, labels=SINGLE),
    exact=False,
)
ONE_G = "nvidia.com/mig-1g.10gb"
trap(
    "every instance unhealthy",
    (4, 0, 0, 4),
    node("n", resources={ONE_G: 4}, allocatable={ONE_G: 0}, labels=features(H100, 4)),
)
trap(
    "cards without instances",
    (8, 0, 2, 0),
    node("n", resources={ONE_G: 2}, labels=features(H100, 8)),
)
trap(
    "an old driver's name",
    (1, 0, 1, 0),
    node("n", 7, labels=features("A100-SXM4-40GB-MIG-1g.5gb", 7)),
    exact=False,
    model="NVIDIA A100-SXM4-40GB",
)

THREE_G = "nvidia.com/mig-3g.40gb"
for name, dead, live, labels in (
    (
        "renaming instances",
        {GPU: 56},
        {f"{GPU}.shared": 112},
        features(f"{H100}-MIG-1g.10gb", 56, replicas=2),
    ),
    ("MIG is turned off", {ONE_G: 56}, {GPU: 8}, features(H100, 8)),
    ("a change of profile", {ONE_G: 56}, {THREE_G: 16}, features(H100, 8)),
    ("half of each card is cut", {GPU: 8}, {THREE_G: 8}, features(H100, 8, replicas=0)),
):
    trap(
        f"leftovers after {name}",
        (8, 0, 8, 0),
        node("n", resources=dead | live, allocatable=dict.fromkeys(dead, 0), labels=labels),
        exact="renaming" not in name,
    )
trap(
    "a failed card is no leftover",
    (2, 0, 1, 1),
    node("n", 1, resources={ONE_G: 7}, allocatable={ONE_G: 0}, labels=features(H100, 2)),
)
trap(
    "mixed beside time-sliced cards",
    (8, 0.5, 7, 0),
    node("n", 8, resources={ONE_G: 28}, labels=features(f"{H100}-SHARED", 8, replicas=2)),
    pod("p", "n", 1),
)
