"""One node for each trap of each scheme, with its right figures.

Every cluster has the one node `n`, and is valid for a real API server.
"""

import json
from dataclasses import dataclass

from objects import GPU, container, node, pod
from records import (
    HAMI_NODE,
    HAMI_POD,
    KOORDINATOR,
    MOUNTED,
    base_devices,
    claim,
    claiming_pod,
    consuming,
    csv_register,
    device,
    device_class,
    device_info,
    features,
    gpu,
    hami_node,
    hami_pod,
    inventory,
    json_register,
    kai_reservation,
    koordinator_amounts,
    koordinator_pod,
    mig,
    resource_slice,
    taint_rule,
)


@dataclass
class Trap:
    figures: tuple  # Total, held, free and unhealthy.
    objects: list
    exact: bool
    warns: str = ""  # A part of the one warning that it must give.
    model: str = ""


TRAPS = {}


def trap(name, figures, *objects, exact=True, **more):
    assert name not in TRAPS
    TRAPS[name] = Trap(figures, list(objects), exact and None not in figures, **more)


def holding(resource, units=1, name="p", **more):
    return pod(name, "n", limits={resource: units}, **more)


UNKNOWN = (None, None, None, None)
H100 = "NVIDIA-H100-80GB-HBM3"
GKE = "cloud.google.com/gke-"

# NVIDIA's device plugin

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

# HAMi

A10S = hami_node("n", "GPU-a", "GPU-b")
HALF = "GPU-a,NVIDIA,12288,0:;"


def with_init(record, phase, restart=None):
    init = container("init", {GPU: 1}, **({"restartPolicy": restart} if restart else {}))
    return hami_pod("p", "n", record, phase=phase, initContainers=[init])


trap(
    "4pd.io's keys",
    (1, 0.5, 0, 0),
    node(
        "n",
        10,
        notes={"4pd.io/node-nvidia-register": "GPU-a,10,24576,100,NVIDIA-NVIDIA A10,0,true:"},
    ),
    pod("p", "n", 1, notes={"4pd.io/vgpu-ids-new": HALF}),
)
trap(
    "two cards for one container",
    (2, 0.75, 0, 0),
    A10S,
    hami_pod("p", "n", "GPU-a,NVIDIA,6144,50:GPU-b,NVIDIA,6144,0:;"),
)
trap(
    "an unbound pod holds",
    (2, 0.5, 1, 0),
    A10S,
    hami_pod("p", None, HALF, notes={"hami.io/vgpu-node": "n"}, phase="Pending"),
)
trap(
    "the work queue is no record",
    (2, 0.5, 1, 0),
    A10S,
    hami_pod("p", "n", HALF, notes={"hami.io/vgpu-devices-to-allocate": "GPU-b,NVIDIA,1,1:;"}),
)
trap(
    "a larger init container, running",
    (2, 1, 1, 0),
    A10S,
    with_init(f"GPU-a,NVIDIA,24576,0:;{HALF}", "Pending"),
)
trap(
    "a larger init container, ended",
    (2, 0.5, 1, 0),
    A10S,
    with_init(f"GPU-a,NVIDIA,24576,0:;{HALF}", "Running"),
)
trap(
    "an init container's own card is released",
    (2, 0.5, 1, 0),
    A10S,
    with_init(f"GPU-b,NVIDIA,24576,0:;{HALF}", "Running"),
)
trap(
    "a sidecar keeps its share",
    (2, 0.75, 1, 0),
    A10S,
    with_init(f"GPU-a,NVIDIA,6144,0:;{HALF}", "Running", "Always"),
)
trap(
    "the older layout skips init containers",
    (2, 0.5, 1, 0),
    A10S,
    hami_pod("p", "n", HALF, initContainers=[container("init", {})]),
)
trap(
    "scaled memory",
    (1, 0.25, 0, 0),
    hami_node("n", "GPU-a", memory=49152, cores=200),
    hami_pod("p", "n", "GPU-a,NVIDIA,12288,50:;"),
)
trap(
    "oversubscribed by fractions",
    (2, 1, 1, 0),
    A10S,
    hami_pod("p", "n", "GPU-a,NVIDIA,24576,0:;"),
    hami_pod("q", "n", "GPU-a,NVIDIA,0,100:;"),
)
trap(
    "dynamic MIG by suffix", (2, 0.5, 1, 0), A10S, hami_pod("p", "n", "GPU-a[1-2],NVIDIA,12288,0:;")
)
trap(
    "dynamic MIG by record",
    (1, 0.5, 0, 0),
    hami_node("n", "GPU-a", memory=81920, model="NVIDIA H100 80GB HBM3"),
    hami_pod(
        "p",
        "n",
        "GPU-a,NVIDIA,40192,43:;",
        notes={
            "hami.io/vgpu-mig-allocations": json.dumps([{"gpuUUID": "GPU-a", "profile": "3g.40gb"}])
        },
    ),
)
trap(
    "a cordoned card is healthy but not free",
    (2, 0, 1, 0),
    hami_node("n", "GPU-a", "GPU-b", notes={"hami.io/device-cordon": "GPU-b"}),
)
trap(
    "a register that outlives its plugin",
    (2, 0, 0, 2),
    hami_node("n", "GPU-a", "GPU-b", allocatable={GPU: 0}),
)
trap(
    "the kubelet knows of an unhealthy card first",
    (2, 0, 1, 1),
    hami_node("n", "GPU-a", "GPU-b", allocatable={GPU: 10}),
)
trap(
    "a plain plugin has taken over",
    (2, 1, 1, 0),
    node("n", 2, notes={HAMI_NODE: csv_register("GPU-a", "GPU-b")}),
    pod("p", "n", 1),
)
trap(
    "a renamed count resource",
    (2, 0.5, 1, 0),
    node(
        "n", resources={"example.com/vgpu": 20}, notes={HAMI_NODE: csv_register("GPU-a", "GPU-b")}
    ),
    holding("example.com/vgpu", notes={HAMI_POD: HALF}),
)
trap(
    "a pod placed by name has no record",
    (2, None, None, 0),
    A10S,
    pod("p", "n", 1),
    warns=f"has no {HAMI_POD}",
)
trap(
    "a missing register", UNKNOWN, node("n", 20), hami_pod("p", "n", HALF), warns=f"no {HAMI_NODE}"
)
trap(
    "a card that is not registered",
    (2, None, None, 0),
    A10S,
    hami_pod("p", "n", "GPU-z,NVIDIA,1,0:;"),
    warns=f"{HAMI_POD} of default/p",
)
for garbled in (
    "",
    "GPU-a,10,24576,100",
    "GPU-a,10,24576,100,A10,0,true",
    "GPU-a,10,lots,100,A10,0,true:",
    "GPU-a,10,0,100,A10,0,true:",
    "GPU-a,10,1,100,A10,0,maybe:",
    '[{"id":"GPU-a"',
    "[]",
    '[{"id":"GPU-a","devmem":1,"health":"x"}]',
    2 * csv_register("GPU-a"),
):
    trap(
        f"the register {garbled!r}",
        UNKNOWN,
        node("n", 20, notes={HAMI_NODE: garbled}),
        hami_pod("p", "n", HALF),
        warns=f"node n: {HAMI_NODE} of the node",
    )
for garbled in ("", "GPU-a", "GPU-a,NVIDIA,6144:;", "GPU-a,NVIDIA,-1,0:;", "GPU-a,NVIDIA,1e99,0:;"):
    trap(
        f"the allocation {garbled!r}",
        (2, None, None, 0),
        A10S,
        hami_pod("p", "n", garbled),
        warns=f"node n: {HAMI_POD} of default/p",
    )


def registered(name, figures, key, register, resource, slots, pod_key, record, notes=None, **more):
    trap(
        name,
        figures,
        node("n", resources={resource: slots}, notes={key: register}),
        holding(resource, notes={f"hami.io/{pod_key}": record, **(notes or {})}),
        **more,
    )


B4 = "Ascend910B4-1"
registered(
    "a hard slice has its template's cores",
    (2, 0.5, 1, 0),
    f"hami.io/node-register-{B4}",
    json_register("a", "b", memory=65536, cores=20, model=B4, slots=4),
    f"huawei.com/{B4}",
    8,
    f"{B4}-devices-allocated",
    f"a,{B4},16384,0:;",
    {f"huawei.com/{B4}": '[{"UUID":"a","temp":"vir10_3c_16g"}]'},
    model="Ascend 910B4-1",
)
registered(
    "a soft slice",
    (2, 0.4, 1, 0),
    f"hami.io/node-register-{B4}",
    json_register("a", "b", memory=65536, model=B4, slots=4),
    f"huawei.com/{B4}",
    8,
    f"{B4}-devices-allocated",
    f"a,{B4},16384,40:;",
    {"huawei.com/vnpu-mode": "hami-core"},
)
registered(
    "hami hygon",
    (2, 0.3, 1, 0),
    "hami.io/node-dcu-register",
    csv_register("DCU-a", "DCU-b", model="DCU-K100", slots=4),
    "hygon.com/dcunum",
    8,
    "dcu-devices-allocated",
    "DCU-a,DCU,2000,30:;",
    model="DCU-K100",
)
registered(
    "hami iluvatar",
    (2, 0.5, 1, 0),
    "hami.io/node-BI-V150-register",
    csv_register("a", "b", memory=32768, model="BI-V150"),
    "iluvatar.ai/BI-V150-vgpu",
    20,
    "BI-V150-devices-allocated",
    "a,BI-V150,16384,10:;",
)
registered(
    "hami amd counts compute units",
    (1, 0.5, 0, 0),
    "hami.io/node-amd-register",
    json_register("a", memory=196608, cores=304, model="AMD_Instinct_MI300X_OAM"),
    "amd.com/gpu",
    10,
    "amd-devices-allocated",
    "a,AMD,1024,152:;",
    model="AMD Instinct MI300X",
)
registered(
    "hami kunlunxin",
    (2, 0.25, 1, 0),
    "hami.io/node-register-xpu",
    json_register("a", "b", memory=98304, model="P800", slots=4),
    "kunlunxin.com/vxpu",
    8,
    "xpu-devices-allocated",
    "a,XPU,24576,25:;",
)
registered(
    "hami biren",
    (2, 1, 1, 0),
    "hami.io/node-biren-register",
    json_register("a", "b", memory=0, cores=0, model="Biren", slots=1),
    "birentech.com/gpu",
    2,
    "Biren-devices-allocated",
    "a,Biren,0,0:;",
)
registered(
    "hami metax",
    (2, 0.6, 0, 1),
    "metax-tech.com/node-gpu-devices",
    json.dumps(
        [
            {
                "uuid": uuid,
                "model": "MXC500",
                "totalDevCount": 16,
                "totalCompute": 100,
                "totalVRam": 65536,
                "healthy": uuid == "a",
            }
            for uuid in "ab"
        ]
    ),
    "metax-tech.com/sgpu",
    32,
    "metax-sgpu-devices-allocated",
    "a,Metax-SGPU,4096,60:;",
    model="MXC500",
)
registered(
    "hami enflame",
    (2, 0.5, 1, 0),
    "enflame.com/gcu-drs-capacity",
    json.dumps(
        {
            "devices": [{"index": i, "capacity": 6} for i in "01"],
            "profiles": {"3g.20gb": "1", "6g.40gb": "2"},
        }
    ),
    "enflame.com/drs-gcu",
    12,
    "enflame-vgpu-devices-allocated",
    "n-enflame-drs-1,Enflame,20480,50:;",
)
trap(
    "hami cambricon",
    (4, 0.5, 3, 0),
    node(
        "n", resources={"cambricon.com/mlu.smlu.vcore": 400, "cambricon.com/mlu.smlu.vmemory": 384}
    ),
    pod(
        "p",
        "n",
        limits={"cambricon.com/vmlu": 1, "cambricon.com/mlu.smlu.vmemory": 48},
        notes={"hami.io/cambricon-mlu-devices-allocated": "n-cambricon-mlu-3,MLU,12288,10:;"},
    ),
)
MTHREADS = node(
    "n",
    resources={
        "mthreads.com/vgpu": 32,
        "mthreads.com/sgpu-core": 32,
        "mthreads.com/sgpu-memory": 192,
    },
)
MTHREADS_ASK = {"mthreads.com/vgpu": 1, "mthreads.com/sgpu-core": 8, "mthreads.com/sgpu-memory": 24}
trap(
    "hami moore threads has 16 cores",
    (2, 0.5, 1, 0),
    MTHREADS,
    pod(
        "p",
        "n",
        limits=MTHREADS_ASK,
        notes={"hami.io/mthreads-vgpu-devices-allocated": "n-mthreads-0,Mthreads,12288,8:;"},
    ),
)
trap("moore threads without hami", (2, 0.5, 1, 0), MTHREADS, pod("p", "n", limits=MTHREADS_ASK))
trap(
    "hami's whole cards have made-up memory",
    (8, 3, 5, 0),
    node("n", resources={"kunlunxin.com/xpu": 8}),
    holding(
        "kunlunxin.com/xpu",
        2,
        notes={
            "hami.io/kunlun-allocated": "n-kunlun-0,kunlun,98304,100:n-kunlun-1,kunlun,98304,100:;"
        },
    ),
    holding("kunlunxin.com/xpu", name="q"),
)
NEURON = {"aws.amazon.com/neuron": 4, "aws.amazon.com/neuroncore": 8}
trap(
    "hami's neuron cores are a mask",
    (4, 1, 3, 0),
    node("n", resources=NEURON),
    *(
        holding(
            "aws.amazon.com/neuroncore",
            name=f"p{mask}",
            notes={"hami.io/aws-neuron-devices-allocated": f"n-AWSNeuron-0,AWSNeuron,0,{mask}:;"},
        )
        for mask in (1, 2)
    ),
)
VOLCANO = {
    "volcano.sh/node-vgpu-register": "GPU-a,10,24576,NVIDIA-NVIDIA A10,true,hami-core:GPU-b,10,24576,NVIDIA-NVIDIA A10,true,mig:"
}
VGPU = {"volcano.sh/vgpu-number": 1}
trap(
    "volcano's positions skip other containers",
    (2, 0.75, 0, 0),
    node("n", resources={"volcano.sh/vgpu-number": 20}, notes=VOLCANO),
    pod(
        "p",
        "n",
        notes={"volcano.sh/vgpu-ids-new": "GPU-a,NVIDIA,6144,0:;GPU-b[group1-0],NVIDIA,12288,0:"},
        containers=[container("log", {}), container("one", VGPU), container("two", VGPU)],
    ),
)
trap(
    "volcano beside the plain plugin",
    (2, 1, 1, 0),
    node("n", 2, resources={"volcano.sh/vgpu-number": 20}, notes=VOLCANO),
    pod("p", "n", 1),
)

# KAI and Koordinator

L4S = node("n", 4, labels=features("NVIDIA-L4", 4, memory=24000))


def fraction(name, notes, *groups):
    labels = (
        {"runai-gpu-group": groups[0]}
        if len(groups) == 1
        else {f"runai-gpu-group/{g}": g for g in groups}
    )
    return pod(name, "n", notes=notes, labels=labels)


trap(
    "kai by memory, beside a whole card",
    (4, 1.25, 2, 0),
    L4S,
    kai_reservation("n", "g", "GPU-a"),
    fraction("p", {"gpu-memory": 6000}, "g"),
    pod("q", "n", 1),
)
trap(
    "kai on several cards",
    (4, 1, 2, 0),
    L4S,
    kai_reservation("n", "g"),
    kai_reservation("n", "h"),
    fraction("p", {"gpu-fraction": 0.5, "gpu-fraction-num-devices": 2}, "g", "h"),
)
trap("kai's reservation alone", (4, 1, 3, 0), L4S, kai_reservation("n", "g", "GPU-a"))
trap("kai without its reservation", (4, 0.5, 3, 0), L4S, fraction("p", {"gpu-fraction": 0.5}, "g"))
trap(
    "kai's fraction garbled",
    (4, None, None, 0),
    L4S,
    kai_reservation("n", "g"),
    pod("p", "n", notes={"gpu-fraction": "half"}),
    warns="node n: gpu-fraction of default/p",
)
trap(
    "kai's memory without a label",
    (4, None, 3, 0),
    node("n", 4),
    kai_reservation("n", "g"),
    fraction("p", {"gpu-memory": 6000}, "g"),
    warns="no label gives the memory",
)
KOORD = node(
    "n", 4, resources=koordinator_amounts(400, gpu=400) | {"koordinator.sh/gpu-memory": "320Gi"}
)
trap(
    "koordinator beside the plain plugin",
    (4, 2.8, 1, 0),
    KOORD,
    koordinator_pod("p", "n", 40, 3),
    koordinator_pod("q", "n", 40, 3),
    koordinator_pod("r", "n", 100, 0, 1),
)
trap(
    "koordinator's record of a plain request",
    (4, 1, 3, 0),
    KOORD,
    pod(
        "p",
        "n",
        1,
        notes={
            KOORDINATOR: '{"gpu":[{"resources":{"koordinator.sh/gpu-core":100}}],"rdma":[{"minor":1}]}'
        },
    ),
)
trap(
    "koordinator by bytes, with no record",
    (4, 0.25, 3, 0),
    KOORD,
    holding("koordinator.sh/gpu-memory", "20Gi"),
)
trap(
    "koordinator's unhealthy card leaves capacity",
    (2, 0.4, 0, 1),
    node("n", resources=koordinator_amounts(100)),
    inventory("n", False, True),
    koordinator_pod("p", "n", 40, 1),
)
trap(
    "koordinator's record garbled",
    (4, None, None, 0),
    KOORD,
    pod("p", "n", 1, notes={KOORDINATOR: '{"gpu":[{"minor":'}),
    warns=f"node n: {KOORDINATOR} of default/p",
)

# Ascend under MindCluster

A910, A310P, CORE = "huawei.com/Ascend910", "huawei.com/Ascend310P", "huawei.com/npu-core"
ONE_SICK = node("n", resources={A910: 8}, allocatable={A910: 7})
SICK_2 = device_info(
    "n", {"Ascend910-Unhealthy": "Ascend910-2", "Ascend910-NetworkUnhealthy": "Ascend910-5"}
)
trap(
    "the mounted chip is the unhealthy one",
    (8, 1, 7, 1),
    ONE_SICK,
    SICK_2,
    holding(
        A910,
        notes={MOUNTED: "Ascend910-2", A910: "Ascend910-0", "huawei.com/kltDev": "Ascend910-1"},
    ),
)
trap(
    "volcano's choice until it is mounted",
    (8, 1, 6, 1),
    ONE_SICK,
    SICK_2,
    holding(A910, notes={A910: "Ascend910-0"}),
)
trap(
    "the kubelet's chips are not believed",
    (8, 1, 6, 1),
    ONE_SICK,
    SICK_2,
    holding(A910, notes={"huawei.com/kltDev": "Ascend910-2"}),
    exact=False,
)
trap(
    "the ConfigMap knows of a fault first",
    (8, 0, 6, 2),
    node("n", resources={A910: 8}),
    device_info("n", {"Ascend910-Unhealthy": "Ascend910-2"}, ManuallySeparateNPU="Ascend910-3"),
)
trap(
    "the ConfigMap garbled",
    (8, 0, None, None),
    ONE_SICK,
    device_info("n", {}, DeviceInfoCfg="{"),
    warns="node n: DeviceInfoCfg of",
)
trap(
    "two pods on one whole chip",
    (8, 2, 6, 0),
    node("n", resources={A910: 8}),
    *(holding(A910, name=name, notes={MOUNTED: "Ascend910-1"}) for name in "pq"),
    warns="each name card 1",
)
DYNAMIC = {"servertype": "Ascend310P-8"}
trap(
    "dynamic vNPUs on one chip, and whole chips",
    (4, 2.75, 1, 0),
    node("n", resources={CORE: 32}, labels=DYNAMIC),
    holding(CORE, 2, notes={CORE: "3-vir02"}),
    holding(CORE, 4, name="q", notes={MOUNTED: "Ascend310P-4c-100-3_1"}),
    holding(CORE, 16, name="r", notes={CORE: "0,1"}),
    model="Ascend 310P",
)
trap(
    "dynamic vNPUs with an unhealthy chip",
    (4, 0, 3, 1),
    node("n", resources={CORE: 32}, allocatable={CORE: 24}, labels=DYNAMIC),
)
trap(
    "dynamic vNPUs of an unknown chip",
    UNKNOWN,
    node("n", resources={CORE: 32}),
    holding(CORE, 2),
    warns="servertype",
)
trap(
    "static vNPUs, with their chips listed",
    (2, 0.25, 1, 0),
    node(
        "n",
        resources={f"{A310P}-2c": 2},
        notes=base_devices("Ascend310P-2c-100-0", "Ascend310P-2c-116-1"),
    ),
    holding(f"{A310P}-2c"),
)
REPLICAS = [f"Ascend310P-{chip}-{replica}" for chip in (0, 1) for replica in range(4)]
trap(
    "replicas, from the node's list",
    (2, 0.25, 1, 0),
    node("n", resources={A310P: 8}, notes=base_devices(*REPLICAS)),
    holding(A310P),
)
trap(
    "replicas, from the ConfigMap",
    (2, 0.5, 1, 0),
    node("n", resources={A310P: 8}),
    device_info("n", {"Ascend310P": ",".join(REPLICAS[2:])}),
    holding(A310P, 2, notes={MOUNTED: ",".join(REPLICAS[:2])}),
)
trap(
    "replicas of an unknown number",
    UNKNOWN,
    node("n", resources={A310P: 16}),
    holding(A310P, notes={MOUNTED: "Ascend310P-0-7"}),
    warns="unitsPerCard",
)
SOFT = "huawei.com/scheduler."
trap(
    "a soft share is the larger quota",
    (8, 0.75, 7, 0),
    node(
        "n",
        resources={A910: 800},
        labels={f"{SOFT}chip1softsharedev.enable": "true", "mind-cluster/npu-chip-memory": "64G"},
    ),
    *(
        holding(
            A910,
            25,
            name=f"p{memory}",
            notes={
                MOUNTED: "Ascend910-3",
                f"{SOFT}softShareDev.aicoreQuota": 25,
                f"{SOFT}softShareDev.hbmQuota": memory,
            },
        )
        for memory in (8192, 32768)
    ),
)
trap(
    "soft sharing without its label",
    (2, 0, 2, 0),
    node("n", resources={A910: 200}, notes=base_devices("Ascend910-0", "Ascend910-1")),
)

# Other vendors

for resource in (
    "google.com/tpu",
    "cambricon.com/mlu",
    "cambricon.com/mlu590",
    "hygon.com/dcu",
    "iluvatar.com/gpu",
    "iluvatar.ai/gpu",
    "mthreads.com/gpu",
    "metax-tech.com/gpu",
    "enflame.com/gcu",
    "kunlunxin.com/xpu",
    "gpu.intel.com/xe",
    "npu.intel.com/accel",
    "aws.amazon.com/neurondevice",
):
    trap(resource, (4, 1, 3, 0), node("n", resources={resource: 4}), holding(resource))
trap(
    "a vendor's other resources are no cards",
    (0, 0, 0, 0),
    node(
        "n",
        resources={
            "gpu.intel.com/xe_monitoring": 1,
            "metax-tech.com/rdma": 4,
            "example.com/gpu": 8,
            "aws.amazon.com/efa": 4,
        },
    ),
    holding("example.com/gpu"),
)
trap(
    "a TPU slice spans nodes",
    (4, 0, 4, 0),
    node(
        "n",
        resources={"google.com/tpu": 4},
        labels={f"{GKE}tpu-accelerator": "tpu-v5-lite-podslice", f"{GKE}tpu-topology": "4x4"},
    ),
    model="tpu-v5-lite-podslice",
)
MI300X = {"amd.com/gpu.product-name": "AMD_Instinct_MI300X"}
for key in ("amd.com/compute-memory-partition", "amd.com/gpu.compute-memory-partition"):
    trap(
        f"partitions by {key}",
        (8, 0.125, 7, 0),
        node("n", resources={"amd.com/gpu": 64}, labels=MI300X | {key: "cpx_nps4"}),
        holding("amd.com/gpu"),
    )
trap(
    "partitions by name",
    (8, 1.125, 6, 0),
    node("n", resources={"amd.com/spx_nps1": 5, "amd.com/cpx_nps1": 24}, labels=MI300X),
    holding("amd.com/spx_nps1"),
    holding("amd.com/cpx_nps1", name="q"),
)
trap(
    "an MI300A has six dies, by an old label",
    (4, 0, 4, 0),
    node(
        "n",
        resources={"amd.com/cpx_nps1": 24},
        labels={"beta.amd.com/gpu.product-name.AMD_Instinct_MI300A": 24},
    ),
    model="AMD Instinct MI300A",
)
trap(
    "intel's shared devices",
    (2, 0.1, 1, 0),
    node("n", resources={"gpu.intel.com/i915": 20}, labels={"gpu.intel.com/device.count": 2}),
    holding("gpu.intel.com/i915"),
)
trap(
    "neuron by both names",
    (4, 1.5, 2, 0),
    node(
        "n",
        resources=NEURON | {"aws.amazon.com/neurondevice": 4},
        labels={"node.kubernetes.io/instance-type": "inf2.24xlarge"},
    ),
    holding("aws.amazon.com/neurondevice"),
    holding("aws.amazon.com/neuroncore", name="q"),
    model="AWS Inferentia2",
)
REAL = {"cambricon.com/real-mlu-counts": 2}
trap(
    "cambricon's replicas",
    (2, 0.25, 1, 0),
    node("n", resources=REAL | {"cambricon.com/mlu370.share": 8}),
    holding("cambricon.com/mlu370.share"),
    model="MLU370",
)
trap(
    "cambricon's replicas of an unknown number",
    (None, 0, None, None),
    node("n", resources={"cambricon.com/mlu.share": 8}),
    warns="unitsPerCard",
)
trap(
    "cambricon's instances",
    (2, None, 1, 0),
    node("n", resources=REAL | {"cambricon.com/mlu370": 1, "cambricon.com/mlu370.mim-2m.8gb": 3}),
    holding("cambricon.com/mlu370.mim-2m.8gb"),
    warns="MIM",
)

# DRA

N = node("n")
TWO = resource_slice("n", gpu(0), gpu(1))
WAITING = claim("unallocated", "n")


def used(name, *devices, **more):
    return claiming_pod(name, "n", name), claim(name, "n", *devices, users=[name], **more)


trap(
    "taints",
    (4, 0, 2, 2),
    N,
    resource_slice("n", gpu(0, taint="NoSchedule"), gpu(1, taint="NoExecute"), gpu(2), gpu(3)),
    WAITING,
)
trap(
    "a rule's taint",
    (2, 0, 1, 1),
    N,
    TWO,
    taint_rule("one", "NoSchedule", pool="n", device="gpu-1"),
    taint_rule("elsewhere", "NoSchedule", pool="m"),
    WAITING,
)
trap(
    "a rule that selects by class",
    (2, 0, None, None),
    N,
    TWO,
    taint_rule("one", "NoSchedule", deviceClassName="old"),
    WAITING,
    warns="DeviceTaintRule",
)
trap(
    "a pool in two slices",
    (2, 1, 1, 0),
    N,
    resource_slice("n", gpu(0), of=2),
    resource_slice("n", gpu(1), of=2, part=1),
    *used("p", "gpu-1"),
)
trap(
    "an incomplete pool",
    (1, 0, 1, 0),
    N,
    resource_slice("n", gpu(0), of=2),
    WAITING,
    exact=False,
    warns="1 of its 2 slices",
)
trap(
    "gpu-0 is on every node",
    (2, 0, 2, 0),
    N,
    TWO,
    node("m"),
    resource_slice("m", gpu(0, "GPU-m")),
    claim("c", "m", "gpu-0"),
)
trap(
    "a device that has left the pool",
    (2, None, None, 0),
    N,
    TWO,
    *used("p", "gpu-7"),
    warns="no longer lists",
)
trap("a claim without slices", UNKNOWN, N, *used("p", "gpu-0"), warns="no ResourceSlice")
trap(
    "a claim that is missing",
    (2, None, None, 0),
    N,
    TWO,
    claiming_pod("p", "n", "gone"),
    WAITING,
    warns="claim 'gone'",
)
trap(
    "a finished pod's claim still holds",
    (2, 1, 1, 0),
    N,
    TWO,
    claiming_pod("p", "n", "c", phase="Succeeded"),
    claim("c", "n", "gpu-0", users=["p"]),
)
trap(
    "other devices",
    (0, 0, 0, 0),
    N,
    resource_slice("n", device("eth0"), driver="dra.net"),
    resource_slice("n", device("qat-0"), driver="qat.intel.com"),
    *used("p", "eth0", driver="dra.net"),
)
trap(
    "static MIG",
    (2, 0.5 + 1 / 7, 1, 0),
    N,
    resource_slice(
        "n",
        mig(0, "3g.40gb", 0, uuid="MIG-a"),
        mig(0, "1g.10gb", 4, uuid="MIG-b"),
        mig(1, "7g.80gb", 0, uuid="MIG-c"),
    ),
    *used("p", "gpu-0-mig-3g40gb-9-0", "gpu-0-mig-1g10gb-9-4"),
    model="NVIDIA H100 80GB HBM3",
)


def slices_of_memory(*numbers):
    return {f"memory-slice-{number}": 1 for number in numbers}


def dynamic(index):
    counters = f"gpu-{index}-counter-set"
    return [
        gpu(index, consumes=(counters, slices_of_memory(0, 1, 2, 3))),
        *(
            mig(index, "2g.20gb", start, consumes=(counters, slices_of_memory(start, start + 1)))
            for start in (0, 2)
        ),
    ]


DYNAMIC_MIG = resource_slice(
    "n",
    *dynamic(0),
    *dynamic(1),
    counters={f"gpu-{i}-counter-set": slices_of_memory(0, 1, 2, 3) for i in (0, 1)},
)
trap("dynamic MIG", (2, 2 / 7, 1, 0), N, DYNAMIC_MIG, *used("p", "gpu-1-mig-2g20gb-9-2"))
trap(
    "a card listed again for passthrough",
    (2, 1, 1, 0),
    N,
    resource_slice(
        "n",
        gpu(0, pci="0000:3B:00.0"),
        gpu(1, pci="0000:5e:00.0"),
        device("gpu-vfio-0", type="vfio", uuid="made-up", pci="0000:3b:00.0"),
    ),
    *used("p", "gpu-vfio-0"),
)
SHAREABLE = resource_slice("n", gpu(0, shared=True), gpu(1, shared=True))
trap(
    "consumable capacity",
    (2, 0.35, 1, 0),
    N,
    SHAREABLE,
    *used("p", "gpu-0", **consuming(1, memory="8Gi")),
    *used("q", "gpu-0", **consuming(2, memory="20Gi")),
)
trap(
    "a share of nothing still holds the card",
    (2, 0, 1, 0),
    N,
    SHAREABLE,
    *used("p", "gpu-0", **consuming(1, memory=0)),
)
PARTS = [
    device(f"gpu-0-partition-{i}", partition=i, consumes=("gpu-0-counters", {"memory": "20Gi"}))
    for i in range(4)
]
trap(
    "partitions known by their counters",
    (1, 0.25, 0, 0),
    N,
    resource_slice(
        "n", *PARTS, driver="gpu.example.com", counters={"gpu-0-counters": {"memory": "80Gi"}}
    ),
    *used("p", "gpu-0-partition-2", driver="gpu.example.com"),
)
AMD = [
    device(f"gpu-{i}-{128 + i}", type="amdgpu-partition", parentPciAddr=f"0000:0{i // 2}:00.0")
    for i in range(4)
]
trap(
    "amd's partitions have no parent device",
    (2, 0.5, 1, 0),
    N,
    resource_slice("n", *AMD, driver="gpu.amd.com"),
    *used("p", "gpu-1-129", driver="gpu.amd.com"),
)
INTEL = [device(f"d{i}", type="vf" if i else "gpu", pciAddress=f"0000:03:00.{i}") for i in range(3)]
trap(
    "intel's virtual functions",
    (1, 0.5, 0, 0),
    N,
    resource_slice("n", *INTEL, driver="gpu.intel.com"),
    *used("p", "d1", driver="gpu.intel.com"),
)
trap(
    "TPU chips share a UUID",
    (4, 0, 4, 0),
    N,
    resource_slice(
        "n",
        *(device(f"accel{i}", uuid="tpu-1", index=i) for i in range(4)),
        driver="tpu.google.com",
    ),
    WAITING,
)
trap(
    "a device plugin has the same cards",
    (2, 2, 0, 0),
    node("n", 2),
    TWO,
    *used("p", "gpu-0"),
    pod("q", "n", 1),
)
BY_NAME = {
    "nodeSelectorTerms": [
        {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["n"]}]}
    ]
}
trap(
    "a node named by a selector",
    (2, 0, 2, 0),
    N,
    resource_slice("n", gpu(0), gpu(1), nodeName=None, nodeSelector=BY_NAME),
    WAITING,
)
trap(
    "a node named by each device",
    (1, 0, 1, 0),
    N,
    node("m"),
    resource_slice(
        "n",
        gpu(0) | {"nodeName": "n"},
        gpu(1) | {"nodeName": "m"},
        nodeName=None,
        perDeviceNodeSelection=True,
    ),
    WAITING,
)
trap(
    "devices for all nodes are no node's",
    (0, 0, 0, 0),
    N,
    resource_slice("n", gpu(0), nodeName=None, allNodes=True),
    WAITING,
    warns="several nodes can use",
)


def served(resource):
    limited = pod("p", "n", limits={resource: 1}, meta={"uid": "uid-p"})
    mapping = {"containerName": "main", "resourceName": resource, "requestName": "gpu"}
    limited["status"]["extendedResourceClaimStatus"] = {
        "resourceClaimName": "c",
        "requestMappings": [mapping],
    }
    return limited, claim("c", "n", "gpu-0", users=["p"])


trap("a limit served by a claim", (2, 1, 1, 0), N, TWO, *served(GPU))
trap(
    "a class's own limit",
    (2, 1, 1, 0),
    N,
    TWO,
    device_class(
        "fast", "device.driver == 'gpu.nvidia.com'", extendedResourceName="example.com/fast"
    ),
    *served("example.com/fast"),
)
