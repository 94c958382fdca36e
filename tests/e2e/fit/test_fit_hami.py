"""HAMi's and Volcano's rules for a share, on both sides of each of their bounds."""

import json

import pytest

from fitting import fit, fit_manifest, room, verdict, wish
from objects import GPU, container, node, pod
from records import (
    csv_register,
    hami_node,
    hami_pod,
    json_register,
)

MEM, CORES, PERCENT = (f"nvidia.com/{name}" for name in ("gpumem", "gpucores", "gpumem-percentage"))


def on_card(*holders, **register):
    """One card of 24576 MiB and 10 slots. Each holder is (MiB, cores)."""
    return [hami_node("h", "GPU-a", **register)] + [
        hami_pod(f"p{n}", "h", f"GPU-a,NVIDIA,{memory},{cores}:;")
        for n, (memory, cores) in enumerate(holders)
    ]


@pytest.mark.parametrize(
    ("objects", "limits", "expected"),
    [
        (on_card((20000, 0)), {GPU: 1, MEM: 4576}, 1),
        (on_card((20000, 0)), {GPU: 1, MEM: 4577}, "share-memory"),
        (on_card(), {MEM: 12288}, 2),
        (on_card(), {MEM: 12289}, 1),
        (on_card(), {GPU: 1, MEM: 24576}, 1),
        (on_card(), {GPU: 1, MEM: 24577}, "too-small"),
        (on_card(), {GPU: 1, MEM: "3k"}, 8),
        # A third of 24576 is 8110.08, and is rounded down.
        (on_card((16466, 0)), {GPU: 1, PERCENT: 33}, 1),
        (on_card((16467, 0)), {GPU: 1, PERCENT: 33}, "share-memory"),
        (on_card(), {GPU: 1, MEM: 8192, PERCENT: 100}, 3),
        (on_card(), {GPU: 1}, 1),
        (on_card((1, 0)), {GPU: 1}, "cards"),
        (on_card((1, 0)), {GPU: 1, CORES: 10}, "cards"),
        (on_card(*[(1, 0)] * 9), {GPU: 1, MEM: 1}, 1),
        (on_card(*[(1, 0)] * 10), {GPU: 1, MEM: 1}, "share-slots"),
        (on_card((1, 70)), {GPU: 1, MEM: 1, CORES: 30}, 1),
        (on_card((1, 70)), {GPU: 1, MEM: 1, CORES: 31}, "share-cores"),
        (on_card((1, 99)), {GPU: 1, MEM: 1}, 9),
        (on_card((1, 100)), {GPU: 1, MEM: 1}, "share-cores"),
        (on_card(), {GPU: 1, MEM: 1, CORES: 100}, 1),
        (on_card(), {GPU: 1, MEM: 1, CORES: 101}, 1),
        (on_card((1, 0)), {GPU: 1, MEM: 1, CORES: 100}, "share-cores"),
        (on_card((1, 0), cores=200), {GPU: 1, MEM: 1, CORES: 100}, 2),
        (on_card(memory=49152), {GPU: 1, MEM: 24576}, 2),
        (on_card(), {GPU: 2, MEM: 1}, "too-small"),
        (on_card(sick=["GPU-a"]), {GPU: 1, MEM: 1}, "unhealthy"),
        (on_card(notes={"hami.io/device-cordon": "GPU-a"}), {GPU: 1, MEM: 1}, "unhealthy"),
        (on_card(), {GPU: 1, MEM: 12288, "nvidia.com/priority": 1}, 2),
    ],
)
def test_hami(xpuview, objects, limits, expected):
    assert room(xpuview, objects, limits) == expected


def test_hami_gives_a_container_different_cards_and_packs_them_well(xpuview):
    objects = [
        hami_node("h", "GPU-a", "GPU-b", "GPU-c", memory=20000),
        hami_pod("p", "h", "GPU-b,NVIDIA,10000,0:GPU-c,NVIDIA,10000,0:;"),
    ]
    assert room(xpuview, objects, {GPU: 2, MEM: 10000}) == 2
    assert room(xpuview, objects, {GPU: 3, MEM: 10000}) == 1
    assert room(xpuview, objects, {GPU: 2, MEM: 10001}) == "share-memory"


def test_hami_adds_up_containers_but_not_init_containers(xpuview):
    def share(name, memory):
        return container(name, {GPU: 1, MEM: memory})

    objects = on_card((576, 0))
    assert room(xpuview, objects, {}, containers=[share("a", 12000), share("b", 12000)]) == 1
    assert (
        room(xpuview, objects, {}, containers=[share("a", 12000), share("b", 12001)])
        == "share-memory"
    )
    assert room(xpuview, objects, {GPU: 1, MEM: 12001}, initContainers=[share("i", 24000)]) == 1
    assert (
        room(xpuview, objects, {GPU: 1, MEM: 1}, initContainers=[share("i", 24001)])
        == "share-memory"
    )


@pytest.mark.parametrize(
    ("notes", "expected"),
    [
        ({"nvidia.com/use-gputype": "v100, a10"}, 4),
        ({"nvidia.com/use-gputype": "A100"}, "model"),
        ({"nvidia.com/nouse-gputype": "A10"}, "model"),
        ({"nvidia.com/use-gpuuuid": "GPU-b"}, 2),
        ({"nvidia.com/use-gpuuuid": "GPU-"}, "model"),
        ({"nvidia.com/nouse-gpuuuid": "GPU-a"}, 2),
        ({"nvidia.com/use-gpuuuid": " "}, 4),
        ({"hami.io/gpu-scheduler-policy": "mutex"}, 2),
    ],
)
def test_hami_annotations(xpuview, notes, expected):
    objects = [hami_node("h", "GPU-a", "GPU-b")]
    assert room(xpuview, objects, {GPU: 1, MEM: 12288}, notes=notes) == expected


def test_hami_counts_a_pod_that_has_reserved_but_is_not_bound(xpuview):
    early = hami_pod(
        "p", None, "GPU-a,NVIDIA,20000,0:;", notes={"hami.io/vgpu-node": "h"}, phase="Pending"
    )
    assert room(xpuview, [*on_card(), early], {GPU: 1, MEM: 4577}) == "share-memory"


def test_hami_under_other_names(xpuview):
    names = {"example.com/vgpu": GPU, "example.com/vmem": MEM}
    settings = xpuview.home / "settings.json"
    settings.write_text(
        json.dumps({"resources": [{"name": n, "sameAs": s} for n, s in names.items()]})
    )
    register = {"hami.io/node-nvidia-register": csv_register("GPU-a")}
    objects = [node("h", resources={"example.com/vgpu": 10}, notes=register)]
    for memory, placed in ((12288, 2), (12289, 1)):
        request = f"example.com/vgpu=1,example.com/vmem={memory}"
        assert fit(xpuview, objects, request, "--settings", settings, pods=3)["placed"] == placed


def test_hami_mig_mode_is_not_judged_unless_memory_alone_rules_it_out(xpuview):
    register = csv_register("GPU-a", slots=7).replace("hami-core", "mig")
    objects = [node("h", 7, notes={"hami.io/node-nvidia-register": register})]
    answer = fit(xpuview, objects, f"{GPU}=1,{MEM}=8000")
    assert verdict(answer) == (None, None)
    assert "MIG" in answer["unevaluated"][0]
    assert fit(xpuview, objects, f"{GPU}=1,{MEM}=24577")["fits"] is False


NPU = "huawei.com/Ascend910B3"


@pytest.mark.parametrize(
    ("limits", "notes", "expected"),
    [
        ({NPU: 1, f"{NPU}-memory": 1}, {}, 8),
        ({NPU: 1, f"{NPU}-memory": 16384}, {}, 8),
        ({NPU: 1, f"{NPU}-memory": 16385}, {}, 4),
        ({NPU: 1, f"{NPU}-memory": 32769}, {}, 2),
        ({NPU: 1, f"{NPU}-memory": 65537}, {}, "too-small"),
        ({NPU: 2}, {}, 1),
        ({NPU: 2, f"{NPU}-memory": 16384}, {}, "share-rule"),
        ({NPU: 1, f"{NPU}-core": 10}, {}, "share-rule"),
        ({NPU: 1, f"{NPU}-memory": 21845}, {"huawei.com/vnpu-mode": "hami-core"}, 6),
    ],
)
def test_hami_rounds_an_ascend_request_up_to_a_slice(xpuview, limits, notes, expected):
    register = json_register("A", "B", memory=65536, cores=20, model="Ascend910B3", slots=4)
    objects = [node("n", resources={NPU: 8}, notes={"hami.io/node-register-Ascend910B3": register})]
    assert room(xpuview, objects, limits, notes=notes) == expected


@pytest.mark.parametrize(("units", "expected"), [(64, 2), (65, 1), (129, "too-small")])
def test_hami_scales_a_vendors_unit_of_memory(xpuview, units, expected):
    register = csv_register("I-a", memory=32768, model="BI-V150")
    objects = [
        node(
            "i",
            resources={"iluvatar.ai/BI-V150-vgpu": 10},
            notes={"hami.io/node-BI-V150-register": register},
        )
    ]
    limits = {"iluvatar.ai/BI-V150-vgpu": 1, "iluvatar.ai/BI-V150.vMem": units}
    assert room(xpuview, objects, limits) == expected


@pytest.mark.parametrize(
    ("memory", "cores", "expected"),
    [(4000, 40, 1), (4001, 40, "share-memory"), (4000, 41, "share-cores"), (1, 0, 2)],
)
def test_volcano_vgpu(xpuview, memory, cores, expected):
    number, of_memory, of_cores = (
        f"volcano.sh/vgpu-{name}" for name in ("number", "memory", "cores")
    )
    objects = [
        node(
            "v",
            resources={number: 3, of_memory: 16000, of_cores: 100},
            notes={"volcano.sh/node-vgpu-register": "GPU-a,3,16000,NVIDIA-T4,true,hami-core:"},
        ),
        pod(
            "p",
            "v",
            limits={number: 1, of_memory: 12000, of_cores: 60},
            notes={"volcano.sh/vgpu-ids-new": "GPU-a,NVIDIA,12000,60:;"},
        ),
    ]
    assert room(xpuview, objects, {number: 1, of_memory: memory, of_cores: cores}) == expected


def test_a_sidecar_keeps_its_part(xpuview):
    sidecar = container("side", {GPU: 1, MEM: 20000}, restartPolicy="Always")
    assert room(xpuview, on_card(), {}, initContainers=[sidecar]) == 1


@pytest.mark.parametrize(("sizes", "fits"), [((20000, 5000), True), ((5000, 20000), None)])
def test_containers_that_fit_only_in_another_order(xpuview, sizes, fits):
    objects = [hami_node("h", "GPU-a", "GPU-b"), hami_pod("p", "h", "GPU-b,NVIDIA,18000,0:;")]
    parts = [container(f"c{size}", {GPU: 1, MEM: size}) for size in sizes]
    assert fit_manifest(xpuview, objects, wish(containers=parts))["fits"] is fits


def test_memory_with_a_suffix_gets_a_warning(xpuview):
    answer = fit(xpuview, on_card(), f"{MEM}=4Gi")
    assert f"Did you mean {MEM}=4096?" in answer["warnings"][0]["message"]
