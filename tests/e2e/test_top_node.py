"""Where `top node` differs from arena, as docs/arena.md lists it."""

import json

import pytest
import yaml

from harness import ROOT, table
from objects import GPU, container, node, pod

MEMORY = "aliyun.com/gpu-mem"
ARENA = ("-f", ROOT / "tests/cases/arena/cluster.json")


def share_node(name, units=32, cards=2):
    return node(name, resources={MEMORY: units, "aliyun.com/gpu-count": cards})


def share_pod(name, on, units, card=0):
    notes = {} if card is None else {"ALIYUN_COM_GPU_MEM_IDX": str(card)}
    return pod(name, on, limits={MEMORY: units}, meta={"annotations": notes})


def counts(xpuview, *objects):
    (row,) = table(xpuview.text("top node", *xpuview.save(*objects)))
    return row["GPU(Total)"], row["GPU(Allocated)"], row.get("GPU(Mode)"), row.get("UNHEALTHY")


def test_init_containers_sidecars_and_terminating_pods_hold_cards(xpuview):
    sidecar = container("side", {GPU: 1}, restartPolicy="Always")
    starting = pod("starting", "a", 2, initContainers=[sidecar, container("init", {GPU: 4})])
    leaving = pod("leaving", "a", 1, meta={"deletionTimestamp": "2026-01-01T00:00:00Z"})
    assert counts(xpuview, node("a", 8), starting, leaving) == ("8", "6", None, None)


def test_a_node_with_no_healthy_card_keeps_its_cards(xpuview):
    assert counts(xpuview, node("a", 4, allocatable={GPU: 0}), pod("idle", "a")) == (
        "4",
        "0",
        None,
        "4",
    )


def test_replicas_are_not_cards(xpuview):
    labels = {"nvidia.com/gpu.count": "8", "nvidia.com/gpu.replicas": "16"}
    assert counts(xpuview, node("a", 128, labels=labels), pod("p", "a", 8)) == (
        "8",
        "0.5",
        "time-slicing",
        None,
    )


def test_nodes_of_other_modes_have_their_own_array(xpuview):
    chips = "huawei.com/Ascend910"
    saved = xpuview.save(node("a", resources={chips: 8}), pod("p", "a", limits={chips: 2}))
    answer = xpuview.json("top node", *saved)
    (other,) = answer.pop("otherAcceleratorNodes")
    assert (other["type"], other["totalGPUs"], other["allocatedGPUs"]) == ("ascend", 8, 2)
    assert other["instances"][0]["requests"] == {chips: "2"}
    assert answer == {
        "gpuExclusiveNodes": [],
        "gpuShareNodes": [],
        "gpuTopologyNodes": [],
        "normalNodes": [],
    }


def test_a_gpu_node_shows_its_role(xpuview):
    saved = xpuview.save(
        node("a", 1, labels={"node-role.kubernetes.io/gpu": "", "kubernetes.io/role": "agent"})
    )
    assert table(xpuview.text("top node", *saved))[0]["ROLE"] == "agent,gpu"
    assert xpuview.json("top node", *saved)["gpuExclusiveNodes"][0]["role"] == "agent,gpu"


@pytest.mark.parametrize(
    ("mode", "names"),
    [
        ("n", ["cpu-1", "edge"]),
        ("Normal", ["cpu-1", "edge"]),
        ("EXCLUSIVE", ["gpu-1", "gpu-2"]),
        ("GPUShare", ["share-1"]),
        ("t", ["topo-1"]),
    ],
)
def test_the_mode_filters(xpuview, mode, names):
    assert [row["NAME"] for row in table(xpuview.text("top node -m", mode, *ARENA))] == names


def test_share_memory_in_mebibytes_is_not_read_as_gibibytes(xpuview):
    saved = xpuview.save(share_node("a", 32768), share_pod("p", "a", 8192))
    assert (
        table(xpuview.text("top node", *saved))[0]["GPU_MEMORY(Allocated/Total)"] == "8.0/32.0 GiB"
    )


def test_a_share_on_no_named_card_counts_and_unsettles_each_card(xpuview):
    saved = xpuview.save(share_node("a"), share_pod("p", "a", 8, card=None))
    (top,) = xpuview.json("top node", *saved)["gpuShareNodes"]
    assert top["allocatedGPUs"] == 0.5
    assert [device["allocatedGPUMemory"] for device in top["devices"]] == [None, None]


def test_the_footer_adds_before_it_rounds(xpuview):
    names = ["a", "b", "c", "d"]
    saved = xpuview.save(*map(share_node, names), *(share_pod(name, name, 4) for name in names))
    text = xpuview.text("top node", *saved)
    assert [row["GPUs(Allocated/Total)"] for row in table(text)] == ["0.3/2"] * 4
    assert "\n1/8 (12.5%)\n" in text


def test_without_pods_nothing_is_said_to_be_unallocated(xpuview):
    saved = xpuview.save(node("a", 8))
    done = xpuview.run("top node", *saved)
    assert table(done.stdout)[0]["GPU(Allocated)"] == "N/A"
    assert done.stdout.endswith("N/A/8 (N/A)\n")
    assert "no pods" in done.stderr
    (top,) = xpuview.json("top node", *saved)["gpuExclusiveNodes"]
    assert (top["allocatedGPUs"], top["instances"]) == (None, None)


def test_the_footer_names_the_nodes_that_it_leaves_out(xpuview):
    virtual = node("cloud", 1000, labels={"type": "virtual-kubelet"})
    text = xpuview.text(
        "top node", *xpuview.save(node("a", 4), virtual, pod("p", "a", 1), pod("q", "cloud", 2))
    )
    assert text.endswith("1/4 (25.0%)\nThese sums leave out the unknown figures of 1 node: cloud\n")


def test_an_unknown_name_is_reported(xpuview):
    done = xpuview.run("top node gpu-1 typo", *ARENA)
    assert [row["NAME"] for row in table(done.stdout)] == ["gpu-1"]
    assert "no node named typo" in done.stderr
    assert "no nodes" in xpuview.error("top node typo", *ARENA)


def test_yaml_says_what_json_says(xpuview):
    text = xpuview.text("top node -o json", *ARENA)
    assert text.startswith('{\n    "gpuExclusiveNodes"') and text.endswith("}")
    assert yaml.safe_load(xpuview.text("top node -o yaml", *ARENA)) == json.loads(text)


def test_arenas_other_flags_are_accepted(xpuview):
    flags = "--loglevel debug --arena-namespace arena-system -n default --pprof --trace --metric"
    done = xpuview.run(f"{flags} top node -o wide", *ARENA)
    assert done.stdout == xpuview.text("top node", *ARENA)
    assert "--metric" in done.stderr
