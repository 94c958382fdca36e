"""KAI and Koordinator."""

from objects import node, pod
from records import (
    KOORDINATOR,
    features,
    inventory,
    kai_reservation,
    koordinator_amounts,
    koordinator_pod,
)
from traps.trap import holding, trap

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
