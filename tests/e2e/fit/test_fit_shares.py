"""The other schemes' rules for a share, on both sides of each of their bounds."""

import pytest

from fitting import fit, fit_manifest, lost, named, room, said, verdict, wish
from objects import GPU, container, listing, node, pod
from records import (
    NVIDIA,
    claim,
    claiming_pod,
    device_class,
    features,
    gpu,
    inventory,
    kai_reservation,
    koordinator_amounts,
    koordinator_pod,
    mig,
    resource_slice,
)

ALI = "aliyun.com/gpu-mem"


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


def test_a_plain_request_is_told_of_cards_under_dra(xpuview):
    assert "under DRA, of the driver gpu.nvidia.com" in said(fit(xpuview, DRA_NODE, f"{GPU}=1"))
