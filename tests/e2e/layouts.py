"""Random nodes of every scheme. Each lays out real cards first, and then writes only what its
scheme would put in the API, so that the answers can be held against the truth."""

import json
import random

from objects import GPU, node, pod
from records import (
    MOUNTED,
    base_devices,
    claim,
    claiming_pod,
    consuming,
    csv_register,
    device_info,
    features,
    gpu,
    inventory,
    json_register,
    kai_reservation,
    koordinator_amounts,
    koordinator_pod,
    mig,
    resource_slice,
)

NAMESPACES = ["default", "speech", "vision"]


class Layout:
    def __init__(self, name, scheme, rng):
        self.name, self.scheme, self.rng = name, scheme, rng
        self.total = rng.randint(1, 8)
        self.sick = {card for card in range(self.total) if rng.random() < 0.15}
        self.shares = [0.0] * self.total
        self.is_open = True
        self.objects = []
        SCHEMES[scheme](self)

    @property
    def held(self):
        return sum(min(1, share) for share in self.shares)

    @property
    def free(self):
        idle = [
            card for card, share in enumerate(self.shares) if not share and card not in self.sick
        ]
        return len(idle) if self.is_open else 0

    def uuids(self):
        return [f"GPU-{self.name}-{card}" for card in range(self.total)]

    def node(self, per_card, **more):
        """`per_card` has the units of each resource that one healthy card offers."""
        ready, cordoned = self.rng.random() > 0.1, self.rng.random() < 0.1
        self.is_open = ready and not cordoned
        capacity = {name: units * self.total for name, units in per_card.items()} | more.pop(
            "resources", {}
        )
        left = {name: units * (self.total - len(self.sick)) for name, units in per_card.items()}
        self.objects.append(
            node(
                self.name,
                resources=capacity,
                allocatable=left,
                ready=str(ready),
                unschedulable=cordoned,
                **more,
            )
        )

    def pieces(self, per_card, sizes=(1,)):
        """Fills some cards, never past `per_card`. Yields (pod name, namespace, card, size)."""
        for card in range(self.total):
            left = per_card
            while self.rng.random() < 0.55 and (size := self.rng.choice(sizes)) <= left:
                left -= size
                self.shares[card] += size / per_card
                yield f"{self.name}-p{len(self.objects)}", self.rng.choice(NAMESPACES), card, size

    def plain(self, resource, per_card, notes=lambda card, size: None, sizes=(1,)):
        for name, namespace, card, size in self.pieces(per_card, sizes):
            self.objects.append(
                pod(
                    name,
                    self.name,
                    limits={resource: size},
                    namespace=namespace,
                    notes=notes(card, size),
                )
            )
        self.objects.append(
            pod(f"{self.name}-done", self.name, limits={resource: 1}, phase="Succeeded")
        )

    def sick_chips(self, chip):
        names = ",".join(f"{chip}-{card}" for card in sorted(self.sick))
        self.objects.append(device_info(self.name, {f"{chip}-Unhealthy": names}))


SCHEMES = {}


def scheme(lay_out):
    SCHEMES[lay_out.__name__] = lay_out
    return lay_out


def equal_parts(name, resource, per_card, labels=lambda total: {}, resources=lambda total: {}):
    def lay_out(at):
        at.node({resource: per_card}, labels=labels(at.total), resources=resources(at.total))
        at.plain(resource, per_card)

    SCHEMES[name] = lay_out


H100 = "NVIDIA-H100-80GB-HBM3"
equal_parts("whole", GPU, 1, lambda total: features("NVIDIA-A10", total))
equal_parts("habana", "habana.ai/gaudi", 1)
equal_parts("time-slicing", GPU, 4, lambda total: features("Tesla-T4-SHARED", total, replicas=4))
equal_parts(
    "mps",
    f"{GPU}.shared",
    3,
    lambda total: features("NVIDIA-L4", total, replicas=3, sharing_strategy="mps"),
)
equal_parts("mig-single", GPU, 7, lambda total: features(f"{H100}-MIG-1g.10gb", 7 * total))
equal_parts("static-vnpu", "huawei.com/Ascend310P-2c", 4)
equal_parts(
    "amd", "amd.com/cpx_nps4", 8, lambda total: {"amd.com/gpu.product-name": "AMD_Instinct_MI300X"}
)
equal_parts("intel", "gpu.intel.com/i915", 5, lambda total: {"gpu.intel.com/device.count": total})
equal_parts(
    "cambricon",
    "cambricon.com/mlu.share",
    2,
    resources=lambda total: {"cambricon.com/real-mlu-counts": total},
)


@scheme
def mig_mixed(at):
    """Each card is a 3g, a 2g and two 1g."""
    profiles = {"3g.40gb": (1, 1 / 2), "2g.20gb": (1, 2 / 7), "1g.10gb": (2, 1 / 7)}
    at.node(
        {f"nvidia.com/mig-{name}": count for name, (count, _) in profiles.items()},
        labels=features(H100, at.total),
    )
    for card in range(at.total):
        # Never all four: no record says which instances share a card, so that sum cannot be scaled.
        for name in at.rng.sample([*profiles, "1g.10gb"], at.rng.choice([0, 0, 1, 2, 3])):
            at.shares[card] += profiles[name][1]
            at.objects.append(
                pod(f"{at.name}-p{len(at.objects)}", at.name, limits={f"nvidia.com/mig-{name}": 1})
            )


@scheme
def neuron(at):
    at.node({"aws.amazon.com/neuron": 1, "aws.amazon.com/neuroncore": 2})
    for name, namespace, _, size in at.pieces(2, (1, 2)):
        limits = {"aws.amazon.com/neuron" if size == 2 else "aws.amazon.com/neuroncore": 1}
        at.objects.append(pod(name, at.name, limits=limits, namespace=namespace))


@scheme
def gpushare(at):
    at.node({"aliyun.com/gpu-mem": 16}, resources={"aliyun.com/gpu-count": at.total})
    at.plain(
        "aliyun.com/gpu-mem",
        16,
        lambda card, _: at.rng.choice([{"ALIYUN_COM_GPU_MEM_IDX": card}, None]),
        (2, 8, 16),
    )


@scheme
def topology(at):
    at.node({"aliyun.com/gpu": 1})
    health = {card: "Unhealthy" if card in at.sick else "Healthy" for card in range(at.total)}
    labels = {"ack.node.gpu.schedule": "topology", "nodename": at.name}
    meta = {"name": at.name, "namespace": "kube-system", "labels": labels}
    at.objects.append(
        {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": meta,
            "data": {"devices": json.dumps(health)},
        }
    )
    at.plain("aliyun.com/gpu", 1, lambda card, _: {"topology.kubernetes.io/gpu-group": card})


def registered(at, resource, node_key, pod_key, register):
    at.node({resource: 10}, notes={node_key: register})
    for name, namespace, card, size in at.pieces(8, (1, 2, 4, 8)):
        record = f"{at.uuids()[card]},NVIDIA,{3072 * size},{at.rng.randrange(12 * size)}:;"
        at.objects.append(
            pod(name, at.name, limits={resource: 1}, namespace=namespace, notes={pod_key: record})
        )


@scheme
def hami(at):
    sick = [at.uuids()[card] for card in at.sick]
    register = at.rng.choice([csv_register, json_register])(*at.uuids(), sick=sick)
    registered(at, GPU, "hami.io/node-nvidia-register", "hami.io/vgpu-devices-allocated", register)


@scheme
def volcano_vgpu(at):
    register = "".join(
        f"{uuid},10,24576,NVIDIA-NVIDIA A10,{str(card not in at.sick).lower()},hami-core:"
        for card, uuid in enumerate(at.uuids())
    )
    registered(
        at,
        "volcano.sh/vgpu-number",
        "volcano.sh/node-vgpu-register",
        "volcano.sh/vgpu-ids-new",
        register,
    )


@scheme
def hami_without_register(at):
    at.node({"mthreads.com/vgpu": 16, "mthreads.com/sgpu-core": 16, "mthreads.com/sgpu-memory": 96})
    key = "hami.io/mthreads-vgpu-devices-allocated"
    at.plain(
        "mthreads.com/sgpu-core",
        16,
        lambda card, size: {key: f"{at.name}-mthreads-{card},Mthreads,512,{size}:;"},
        (2, 8),
    )


@scheme
def kai(at):
    at.node({GPU: 1}, labels=features("NVIDIA-L4", at.total))
    groups = set()
    for name, namespace, card, size in at.pieces(4, (1, 2, 4)):
        group = f"{at.name}-g{card}"
        if size == 4:
            at.objects.append(pod(name, at.name, 1, namespace=namespace))
            continue
        at.objects.append(
            pod(
                name,
                at.name,
                namespace=namespace,
                notes={"gpu-fraction": size / 4},
                labels={"runai-gpu-group": group},
            )
        )
        if group not in groups:
            at.objects.append(kai_reservation(at.name, group, at.uuids()[card]))
            groups.add(group)


@scheme
def koordinator(at):
    at.node(
        {},
        resources=koordinator_amounts(100 * (at.total - len(at.sick))),
        labels={"node.koordinator.sh/gpu-model": "NVIDIA-A10"},
    )
    at.objects.append(inventory(at.name, *(card not in at.sick for card in range(at.total))))
    for name, namespace, card, size in at.pieces(100, (10, 40, 100)):
        at.objects.append(koordinator_pod(name, at.name, size, card, namespace=namespace))


@scheme
def ascend(at):
    at.node({"huawei.com/Ascend910": 1})
    if at.rng.random() < 0.7:
        at.sick_chips("Ascend910")
    at.plain(
        "huawei.com/Ascend910",
        1,
        lambda card, _: at.rng.choice([{MOUNTED: f"Ascend910-{card}"}, None]),
    )


@scheme
def dynamic_vnpu(at):
    at.node({"huawei.com/npu-core": 8}, labels={"servertype": "Ascend310P-8"})
    at.sick_chips("Ascend310P")
    at.plain(
        "huawei.com/npu-core",
        8,
        lambda card, size: at.rng.choice([{"huawei.com/npu-core": f"{card}-vir0{size}"}, None]),
        (1, 2, 4),
    )


@scheme
def shared_chips(at):
    replicas = [f"Ascend310P-{card}-{replica}" for card in range(at.total) for replica in range(3)]
    at.node({"huawei.com/Ascend310P": 3}, notes=base_devices(*replicas))
    at.plain(
        "huawei.com/Ascend310P",
        3,
        lambda card, _: at.rng.choice([{MOUNTED: f"Ascend310P-{card}-0"}, None]),
    )


@scheme
def soft_shared_chips(at):
    at.node(
        {"huawei.com/Ascend910": 100},
        labels={"huawei.com/scheduler.chip1softsharedev.enable": "true"},
    )
    at.plain(
        "huawei.com/Ascend910", 100, lambda card, _: {MOUNTED: f"Ascend910-{card}"}, (10, 25, 50)
    )


def claimed(at, devices_of, per_card, result):
    at.node({})
    taints = [{"taint": "NoSchedule"} if card in at.sick else {} for card in range(at.total)]
    devices = [
        one for card, uuid in enumerate(at.uuids()) for one in devices_of(card, uuid, taints[card])
    ]
    at.objects += [
        resource_slice(at.name, *devices, generation=2),
        resource_slice(at.name, gpu(9, f"GPU-{at.name}-old")),
    ]
    at.objects.append(claim(f"{at.name}-waits", at.name))
    for name, namespace, card, _ in at.pieces(per_card):
        users = [f"{name}-{user}" for user in range(at.rng.randrange(4))]
        at.objects += [claiming_pod(user, at.name, name, namespace=namespace) for user in users]
        device, more = result(card, round(at.shares[card] * per_card))
        at.objects.append(claim(name, at.name, device, users=users, namespace=namespace, **more))


@scheme
def dra(at):
    claimed(
        at,
        lambda card, uuid, taint: [gpu(card, uuid, **taint)],
        1,
        lambda card, _: (f"gpu-{card}", {}),
    )


@scheme
def dra_mig(at):
    claimed(
        at,
        lambda card, uuid, taint: [
            mig(card, "1g.10gb", start, uuid, **taint) for start in range(1, 8)
        ],
        7,
        lambda card, nth: (f"gpu-{card}-mig-1g10gb-9-{nth}", {}),
    )


@scheme
def dra_consumable(at):
    claimed(
        at,
        lambda card, uuid, taint: [gpu(card, uuid, shared=True, **taint)],
        5,
        lambda card, nth: (f"gpu-{card}", consuming(nth, memory="16Gi")),
    )


def random_layouts(seed, each):
    """So many nodes of each scheme, and all their objects."""
    rng = random.Random(seed)
    layouts = [Layout(f"host{i:03}", name, rng) for i, name in enumerate(list(SCHEMES) * each)]
    return layouts, [item for layout in layouts for item in layout.objects]
