"""HAMi."""

import json

from objects import GPU, container, node, pod
from records import (
    HAMI_NODE,
    HAMI_POD,
    csv_register,
    hami_node,
    hami_pod,
    json_register,
)
from traps.trap import UNKNOWN, holding, trap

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


trap(
    "a renamed count beside the old name",
    (2, 0.5, 1, 0),
    node(
        "n",
        resources={GPU: 0, "example.com/vgpu": 20},
        notes={HAMI_NODE: csv_register("GPU-a", "GPU-b")},
    ),
    holding("example.com/vgpu", notes={HAMI_POD: HALF}),
)
trap(
    "another resource of the same size is not the count",
    (2, 0, 0, 2),
    node(
        "n", resources={GPU: 0, "rdma/hca": 20}, notes={HAMI_NODE: csv_register("GPU-a", "GPU-b")}
    ),
)
trap(
    "a register cut between cards",
    (1, 0, 1, 0),
    node("n", 20, notes={HAMI_NODE: csv_register("GPU-a")}),
    exact=False,
    warns="10 of the 20 slots",
)
trap(
    "an allocation cut between cards",
    (2, None, None, 0),
    A10S,
    pod("p", "n", 2, notes={HAMI_POD: HALF}),
    warns=f"{HAMI_POD} of default/p",
)
trap(
    "ascend's register missing",
    UNKNOWN,
    node("n", resources={"huawei.com/Ascend310P": 14}),
    holding(
        "huawei.com/Ascend310P",
        notes={"hami.io/Ascend310P-devices-allocated": "a,Ascend310P,3072,0:;"},
    ),
    warns="no hami.io/node-register-Ascend310P",
)
trap(
    "hami beside the vendor's own plugin",
    (4, 0, 4, 0),
    node(
        "n",
        resources={"hygon.com/dcunum": 8, "hygon.com/dcu": 2},
        notes={"hami.io/node-dcu-register": csv_register("a", "b", slots=4)},
    ),
    exact=False,
    warns="may be the same",
)
trap(
    "an init container's card does not make up for a cut",
    (2, None, None, 0),
    A10S,
    pod("p", "n", 2, notes={HAMI_POD: 2 * HALF}, initContainers=[container("init", {GPU: 1})]),
    warns=f"{HAMI_POD} of default/p",
)
