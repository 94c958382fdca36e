"""Cards that Kubernetes still counts as free, though `nodes` knows better."""

import json

import pytest

from fitting import fit, fit_manifest, job_set, lost, named, verdict
from objects import GPU, node, pod
from records import device_info

CHIPS, CORES = "aws.amazon.com/neuron", "aws.amazon.com/neuroncore"
NPU, ALI = "huawei.com/Ascend910", "aliyun.com/gpu"
NEURON = node("n", resources={CHIPS: 2, CORES: 4})


def holding(name, units):
    return pod("old", "n", limits={name: units})


def ascend(allocatable=4, listed="Ascend910-3"):
    return [
        node("n", resources={NPU: 4}, allocatable={NPU: allocatable}),
        device_info("n", {"Ascend910-Unhealthy": listed}),
    ]


def topology(*healths):
    labels = {"ack.node.gpu.schedule": "topology"}
    cards = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "n", "namespace": "kube-system", "labels": labels | {"nodename": "n"}},
        "data": {"devices": json.dumps(dict(enumerate(healths)))},
    }
    return [node("n", len(healths), resources={ALI: len(healths)}, labels=labels), cards]


ON_THE_SICK = pod("old", "n", limits={NPU: 1}, notes={"huawei.com/AscendReal": "Ascend910-3"})


@pytest.mark.parametrize(
    ("objects", "name", "room"),
    [
        (ascend(), NPU, 3),
        (ascend(allocatable=3), NPU, 3),
        ([*ascend(), ON_THE_SICK], NPU, 3),
        (topology("Healthy", "Unhealthy"), ALI, 1),
        ([*topology("Healthy", "Healthy"), holding(GPU, 1)], ALI, 1),
        ([NEURON, holding(CHIPS, 1)], CORES, 2),
        ([NEURON, holding(CORES, 1)], CHIPS, 1),
        ([NEURON, holding(CORES, 1)], CORES, 3),
    ],
)
def test_room(xpuview, objects, name, room):
    assert verdict(fit(xpuview, objects, f"{name}=1", pods=9)) == (False, room)


def test_a_marked_card_is_the_cause(xpuview):
    assert lost(fit(xpuview, ascend(), f"{NPU}=4")) == {"unhealthy": 1}


def test_a_holder_under_another_name_is_in_the_way(xpuview):
    assert named(fit(xpuview, [NEURON, holding(CHIPS, 1)], f"{CORES}=4")) == ["old"]


def test_what_is_unknown_is_not_a_yes(xpuview):
    assert fit(xpuview, ascend(listed="?"), f"{NPU}=1")["fits"] is None
    apart = [NEURON, holding(CORES, 1), pod("older", "n", limits={CORES: 1})]
    assert fit(xpuview, apart, f"{CHIPS}=1")["fits"] is None
    both = job_set((2, {CHIPS: 1}), (4, {CORES: 1}))
    assert fit_manifest(xpuview, [NEURON], both)["fits"] is None
