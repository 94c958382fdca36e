"""Each scheme's rule for a share, on both sides of each of its bounds."""

import json

import pytest

from fitting import fit, fit_manifest, lost, named, verdict, wish
from objects import GPU, container, listing, node, pod
from records import (
    NVIDIA,
    claim,
    claiming_pod,
    csv_register,
    device_class,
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
)

MEM, CORES, PERCENT = (f"nvidia.com/{name}" for name in ("gpumem", "gpucores", "gpumem-percentage"))
ALI = "aliyun.com/gpu-mem"
PLENTY = 50


def room(xpuview, objects, limits, **more):
    """How many such pods fit, or else the cause for none."""
    answer = fit_manifest(xpuview, objects, wish(limits, **more), flags=("--pods", PLENTY))
    assert answer["fits"] is False, answer["unevaluated"]
    return answer["placed"] or next(iter(lost(answer)))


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


def gpushare(*held, **more):
    """Two cards of 22 units. Each of `held` is (card, units)."""
    resources = {"aliyun.com/gpu-count": 2, ALI: 44, "aliyun.com/gpu-core.percentage": 200}
    return [node("s", resources=resources, **more)] + [
        pod(
            f"p{n}",
            "s",
            limits={ALI: units},
            notes={} if card is None else {"ALIYUN_COM_GPU_MEM_IDX": card},
        )
        for n, (card, units) in enumerate(held)
    ]


@pytest.mark.parametrize(
    ("objects", "limits", "expected"),
    [
        (gpushare((0, 12), (1, 12)), {ALI: 10}, 2),
        (gpushare((0, 12), (1, 12)), {ALI: 11}, "share-memory"),
        (gpushare(), {ALI: 22}, 2),
        (gpushare(), {ALI: 23}, "too-small"),
        (gpushare(), {ALI: 1, "aliyun.com/gpu-core.percentage": 50}, 4),
        (gpushare(), {ALI: 1, "aliyun.com/gpu-core.percentage": 51}, 2),
        (gpushare(allocatable={ALI: 22}), {ALI: 12}, 1),
    ],
)
def test_gpushare(xpuview, objects, limits, expected):
    assert room(xpuview, objects, limits) == expected


def test_gpushare_puts_all_containers_on_one_card(xpuview):
    for units, expected in ((11, 2), (12, "too-small")):
        both = [container("a", {ALI: 11}), container("b", {ALI: units})]
        assert room(xpuview, gpushare(), {}, containers=both) == expected


def test_a_share_on_an_unknown_card_gives_bounds(xpuview):
    objects = gpushare((None, 4))
    assert verdict(fit(xpuview, objects, f"{ALI}=20")) == (True, 1)
    answer = fit(xpuview, objects, f"{ALI}=20", pods=2)
    assert (answer["fits"], answer["atLeast"], answer["atMost"]) == (None, 1, 2)
    assert fit(xpuview, objects, f"{ALI}=20", pods=3)["fits"] is False


def kai(cards, *fractions, whole=0):
    sharers = [
        pod(f"p{n}", "k", notes={"gpu-fraction": part}, labels={"runai-gpu-group": "g"})
        for n, part in enumerate(fractions)
    ]
    return [
        node("k", cards, labels=features("NVIDIA-A10", cards, memory=24000)),
        *([kai_reservation("k", "g", "GPU-a"), *sharers] if sharers else []),
        *([pod("whole", "k", whole)] if whole else []),
    ]


@pytest.mark.parametrize(
    ("objects", "notes", "expected"),
    [
        (kai(1, 0.1, 0.2), {"gpu-fraction": 0.7}, 1),
        (kai(1, 0.1, 0.2), {"gpu-fraction": 0.71}, "share-memory"),
        (kai(1), {"gpu-fraction": 0.1}, 10),
        (kai(2, 0.5), {"gpu-fraction": 0.5}, 3),
        (kai(2, 0.5, whole=1), {"gpu-fraction": 0.5}, 1),
        (kai(1, 0.5), {"gpu-memory": 12000}, 1),
        (kai(1, 0.5), {"gpu-memory": 12001}, "share-memory"),
        (kai(2, 0.5), {"gpu-fraction": 0.5, "gpu-fraction-num-devices": 2}, 1),
        (kai(1), {"gpu-fraction": 0.5, "gpu-fraction-num-devices": 2}, "too-small"),
        (kai(1), {"gpu-fraction": 1.5}, "share-rule"),
        ([node("plain")], {"gpu-fraction": 0.5}, "resource"),
    ],
)
def test_kai(xpuview, objects, notes, expected):
    assert room(xpuview, objects, {}, notes=notes) == expected


def test_kai_frees_a_whole_card_once_its_sharers_end(xpuview):
    assert fit(xpuview, kai(2, 0.1, 0.1), f"{GPU}=1", pods=2)["placed"] == 1
    assert named(fit(xpuview, kai(2, 0.1, 0.1), f"{GPU}=2")) == ["p0", "p1"]


def koordinator(*healths):
    resources = koordinator_amounts(100 * sum(healths)) | {"koordinator.sh/gpu": 100 * sum(healths)}
    return [
        node("k", len(healths), resources=resources),
        inventory("k", *healths),
        koordinator_pod("p", "k", 60, 0),
    ]


@pytest.mark.parametrize(
    ("objects", "limits", "expected"),
    [
        (koordinator(True), {"koordinator.sh/gpu": 40}, 1),
        (koordinator(True), {"koordinator.sh/gpu": 41}, "share-memory"),
        (
            koordinator(True),
            koordinator_amounts(1) | {"koordinator.sh/gpu-core": 41},
            "share-cores",
        ),
        (koordinator(True), {"koordinator.sh/gpu-memory": "32Gi"}, 1),
        (koordinator(True), {"koordinator.sh/gpu-memory": "33Gi"}, "share-memory"),
        (koordinator(True, True), koordinator_amounts(100), 1),
        (koordinator(True, True), koordinator_amounts(101), "share-rule"),
        (koordinator(True, True), koordinator_amounts(200), "share-memory"),
        (koordinator(True, True, True), koordinator_amounts(200), 1),
        (koordinator(True, True), koordinator_amounts(80, **{"gpu.shared": 2}), 1),
        (koordinator(True, True), koordinator_amounts(82, **{"gpu.shared": 2}), "share-memory"),
        (koordinator(True, True), {GPU: 1}, 1),
        (koordinator(True), {GPU: 1}, "cards"),
        (koordinator(True, False), {GPU: 1}, "unhealthy"),
    ],
)
def test_koordinator(xpuview, objects, limits, expected):
    assert room(xpuview, objects, limits) == expected


def replicated(strategy, held):
    labels = features("NVIDIA-L4", 1, replicas=4, sharing_strategy=strategy)
    return [node("r", 4, labels=labels), *(pod(f"p{n}", "r", 1) for n in range(held))]


MIG = "nvidia.com/mig-3g.40gb"
CUT = [
    node("m", resources={MIG: 2}, labels=features("NVIDIA-A100-SXM4-80GB", 1)),
    pod("p", "m", limits={MIG: 1}),
]
VNPU = "huawei.com/Ascend310P-2c"


@pytest.mark.parametrize(
    ("objects", "limits", "expected"),
    [
        (replicated("time-slicing", 3), {GPU: 1}, 1),
        (replicated("time-slicing", 4), {GPU: 1}, "share-slots"),
        (replicated("time-slicing", 0), {GPU: 2}, 2),
        (replicated("mps", 3), {GPU: 1}, 1),
        (replicated("mps", 4), {GPU: 1}, "share-slots"),
        (replicated("mps", 0), {GPU: 2}, "share-rule"),
        (CUT, {MIG: 1}, 1),
        (CUT, {MIG: 2}, "cards"),
        (CUT, {MIG: 3}, "too-small"),
        (CUT, {"nvidia.com/mig-1g.10gb": 1}, "resource"),
        ([node("a", resources={VNPU: 4}), pod("p", "a", limits={VNPU: 3})], {VNPU: 1}, 1),
        ([node("a", resources={VNPU: 4}), pod("p", "a", limits={VNPU: 4})], {VNPU: 1}, "cards"),
    ],
)
def test_replicas_and_slices_are_units(xpuview, objects, limits, expected):
    assert room(xpuview, objects, limits) == expected


def test_a_replica_is_said_to_be_no_card(xpuview):
    answer = fit(xpuview, replicated("time-slicing", 0), f"{GPU}=2")
    assert [warning["code"] for warning in answer["warnings"]] == ["replicas"]


DRA_NODE = [
    node("d"),
    resource_slice("d", gpu(0), gpu(1), gpu(2), gpu(3, taint="NoSchedule"), mig(4, "3g.40gb", 0)),
    claim("held", "d", "gpu-0", users=["holder"]),
    claiming_pod("holder", "d", "held"),
    device_class(
        NVIDIA, f"device.driver == '{NVIDIA}' && device.attributes['{NVIDIA}'].type == 'gpu'"
    ),
]


def with_template(xpuview, pods, objects=DRA_NODE, **request):
    spec = claim("any", "", request=request)["spec"]
    template = {"apiVersion": "resource.k8s.io/v1", "kind": "ResourceClaimTemplate"}
    template |= {"metadata": {"name": "cards"}, "spec": {"spec": spec}}
    new = wish(resourceClaims=[{"name": "gpu", "resourceClaimTemplateName": "cards"}])
    return fit_manifest(xpuview, objects, template, new, flags=("--pods", pods))


def test_dra_gives_whole_cards_that_are_unheld_and_untainted(xpuview):
    assert verdict(with_template(xpuview, 2)) == (True, 2)
    assert verdict(with_template(xpuview, 1, count=2)) == (True, 1)
    short = with_template(xpuview, 3)
    assert (verdict(short), named(short)) == ((False, 2), ["holder"])
    assert lost(with_template(xpuview, 1, count=3)) == {"unhealthy": 1}
    assert lost(with_template(xpuview, 1, count=5)) == {"too-small": 1}
    assert (
        with_template(xpuview, 1, deviceClassName="gpu.amd.com")["findings"][0]["cause"]
        == "dra-claim"
    )


def test_dra_selectors_turn_only_a_yes_into_cannot_tell(xpuview):
    selectors = [
        {"cel": {"expression": "device.capacity['x'].memory.isGreaterThan(quantity('1Gi'))"}}
    ]
    answer = with_template(xpuview, 2, selectors=selectors)
    assert (verdict(answer), "CEL" in answer["unevaluated"][0]) == ((None, 2), True)
    assert verdict(with_template(xpuview, 3, selectors=selectors)) == (False, 2)
    narrow = device_class(
        "big", f"device.driver == '{NVIDIA}' && device.attributes['x'].productName == 'B'"
    )
    answer = with_template(xpuview, 1, [*DRA_NODE, narrow], deviceClassName="big")
    assert answer["unevaluated"] == ["the CEL selectors of DeviceClass big"]


def test_dra_without_its_claims_is_unknown(xpuview):
    assert with_template(xpuview, 1, DRA_NODE[:2])["fits"] is None
    no_claims = listing("ResourceClaim", []) | {"apiVersion": "resource.k8s.io/v1"}
    assert with_template(xpuview, 3, [*DRA_NODE[:2], no_claims])["fits"] is True
