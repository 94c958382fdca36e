"""Ascend under MindCluster."""

import json

from objects import node
from records import (
    MOUNTED,
    base_devices,
    device_info,
)
from traps.trap import UNKNOWN, holding, trap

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


for key in (A310P, "huawei.com/kltDev"):
    trap(
        f"replicas seen in {key}",
        UNKNOWN,
        node("n", resources={A310P: 16}),
        holding(A310P, notes={key: "Ascend310P-0-7"}),
        warns="unitsPerCard",
    )
FAULTS = [
    {"fault_type": kind, "npu_name": f"Ascend910-{chip}", "fault_handling": handling}
    for chip, (kind, handling) in enumerate(
        [
            ("CardUnhealthy", "SeparateNPU"),
            ("CardUnhealthy", "SubHealthFault"),
            ("CardNetworkUnhealthy", "SeparateNPU"),
        ]
    )
]
trap(
    "grave faults and recovery",
    (8, 0, 6, 2),
    node("n", resources={A910: 8}),
    device_info(
        "n", {"Ascend910-Fault": json.dumps(FAULTS), "Ascend910-Recovering": "Ascend910-7"}
    ),
)
trap(
    "the faults garbled",
    (8, 0, None, None),
    ONE_SICK,
    device_info("n", {"Ascend910-Fault": "[{"}),
    warns="DeviceInfoCfg",
)
for chip, memory, held, warns in (
    ("910B3", 32768, 0.5, ""),
    ("", 8192, 0.25, ""),
    ("", 32768, None, "memory quota"),
):
    trap(
        f"a quota of {memory} MiB on chip {chip!r}",
        (2, held, 1, 0),
        node("n", resources={A910: 200}, labels={"node.kubernetes.io/npu.chip.name": chip}),
        holding(
            A910,
            25,
            notes={f"{SOFT}softShareDev.aicoreQuota": 25, f"{SOFT}softShareDev.hbmQuota": memory},
        ),
        warns=warns,
    )
