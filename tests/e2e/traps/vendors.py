"""Other vendors."""

from objects import node
from traps.hami import NEURON
from traps.trap import GKE, holding, trap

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


trap(
    "unhealthy partitions may be on several cards",
    (4, 0, 2, 1),
    node(
        "n", resources={"amd.com/cpx_nps1": 32}, allocatable={"amd.com/cpx_nps1": 30}, labels=MI300X
    ),
    exact=False,
)
