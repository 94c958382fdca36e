"""DRA."""

from objects import GPU, node, pod
from records import (
    claim,
    claiming_pod,
    consuming,
    device,
    device_class,
    gpu,
    mig,
    resource_slice,
    taint_rule,
)
from traps.trap import UNKNOWN, trap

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

trap(
    "a device plugin knows of a fault",
    (2, 0, 1, 1),
    node("n", 2, allocatable={GPU: 1}),
    TWO,
    WAITING,
)
trap(
    "a device plugin on its way out", (2, 0, 2, 0), node("n", 2, allocatable={GPU: 0}), TWO, WAITING
)
trap(
    "instances that do not name their parent",
    (1, 0, 1, 0),
    N,
    resource_slice(
        "n", *(device(f"gpu-0-mig-3g40gb-9-{i}", type="mig", profile="3g.40gb") for i in (0, 4))
    ),
    WAITING,
)
