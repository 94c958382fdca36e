"""How readings join cards and holdings, and what each pod's figure measures."""

import json

import pytest

from harness import table
from objects import GPU, container, listing, node, pod
from records import (
    MOUNTED,
    claim,
    claiming_pod,
    features,
    gpu,
    hami_node,
    hami_pod,
    json_register,
    resource_slice,
)
from scrapes import GIB, MIB, codes, pick, samples, saved_with
from series import (
    as_scraped,
    card_uuid,
    dcgm,
    dcgm_labels,
    exporter_target,
    hami_card,
    hami_container,
    holder,
    npu,
)

A910 = "huawei.com/Ascend910"
H100 = "NVIDIA-H100-80GB-HBM3"
FIGURES = ("busy", "busyOf", "memoryUsedBytes", "memoryOf")
UNKNOWN = (None,) * 4


def figures(pods):
    return {name: pick(item, *FIGURES) for name, item in pods.items()}


def holders(answer):
    return [
        None if card["holders"] is None else [one["pod"] for one in card["holders"]]
        for card in answer["items"]
    ]


def sliced(cards=2):
    return node("n", 4 * cards, labels=features("NVIDIA-A10-SHARED", cards, replicas=4))


def test_a_pods_own_cards_add_up(xpuview):
    scrape = dcgm("n", 0, 80, holder("p")) + dcgm("n", 1, 0) + dcgm("n", 2, 40, holder("p"))
    flags = saved_with(xpuview, [node("n", 3), pod("p", "n", 2)], scrape)
    item = xpuview.items("pods", *flags)["p"]
    assert pick(item, *FIGURES) == (0.6, "pod", 2 * GIB, "pod")
    assert pick(item, "temperatureCelsius", "powerWatts", "usageNote") == (42, 203, None)
    assert [pick(card, "index", "busy") for card in item["usage"]] == [(0, 0.8), (2, 0.4)]
    (row,) = table(xpuview.text("pods -o wide", *flags))
    assert pick(row, "BUSY", "MEM_USED", "TEMP", "POWER") == ("60%", "2Gi", "42C", "203W")
    assert "BUSY" not in xpuview.text("pods", *flags[:2])


def test_labels_make_no_holder(xpuview):
    """Each pod is named on the card of its index, and only `live` is really there."""
    successor = pod("successor", "n", 1, meta={"uid": "new"})
    objects = [node("n", 7), node("other", 1), pod("live", "n", 1), successor]
    objects += [pod("ended", "n", 1, phase="Succeeded"), pod("away", "other", 1), pod("cpu", "n")]
    named = [holder(name) for name in ("live", "gone", "ended", "away", "cpu")]
    named += [holder("live", "elsewhere"), holder("successor") | {"pod_uid": "old"}]
    scrape = [one for index, labels in enumerate(named) for one in dcgm("n", index, 9, labels)]
    answer = xpuview.json("cards n", *saved_with(xpuview, objects, scrape))
    assert holders(answer) == [["live"]] + [None] * 6
    assert [one["pod"] for one in answer["unplaced"]] == ["successor"]


def test_labels_that_cannot_be_right_place_nobody(xpuview):
    objects = [node("n", 6), pod("a", "n", 1), pod("b", "n", 1), pod("wide", "n", 1)]
    named = [(0, "a"), (0, "b"), (1, "wide"), (2, "wide")]
    scrape = [one for index, name in named for one in dcgm("n", index, 9, holder(name))]
    flags = saved_with(xpuview, objects, scrape)
    assert holders(xpuview.json("cards", *flags)) == [None] * 6
    pods = xpuview.items("pods", *flags)
    assert set(figures(pods).values()) == {UNKNOWN}
    assert pods["a"]["usageNote"] == "no source says which cards it is on"


def test_without_labels_a_pod_is_on_the_only_cards_left(xpuview):
    objects = [node("n", 3), pod("named", "n", 1), pod("rest", "n", 2)]
    scrape = dcgm("n", 0, 10) + dcgm("n", 1, 20, holder("named")) + dcgm("n", 2, 30)
    answer = xpuview.json("cards", *saved_with(xpuview, objects, scrape))
    assert holders(answer) == [["rest"], ["named"], ["rest"]]


def test_time_sliced_sharers_each_show_the_cards_value_and_none_adds_it_up(xpuview):
    objects = [sliced(), pod("a", "n", 1), pod("b", "n", 1), pod("both", "n", 2)]
    scrape = [one for name in ("a", "b", "both") for one in dcgm("n", 0, 60, holder(name))]
    flags = saved_with(xpuview, objects, scrape + dcgm("n", 1, 20, holder("both")))
    cards = xpuview.json("cards", *flags)["items"]
    assert [pick(card, "busy", "memoryUsedBytes", "held") for card in cards] == [
        (0.6, GIB, 0.75),
        (0.2, GIB, 0.25),
    ]
    shared = (0.6, "card", GIB, "card")
    assert figures(xpuview.items("pods", *flags)) == {
        "a": shared,
        "b": shared,
        "both": (0.4, "card", None, None),
    }
    assert table(xpuview.text("pods a", *flags))[0]["BUSY"] == "60%(card)"


def test_a_pods_replicas_may_all_be_on_one_card(xpuview):
    objects = [sliced(), pod("p", "n", 2), pod("q", "n", 1)]
    alone = dcgm("n", 0, 80, holder("p"))
    numbered = [one for n in "01" for one in dcgm("n", 0, 80, holder("p") | {"vgpu": n})]
    other = dcgm("n", 1, 9, holder("q"))
    # With one label to a card, its second replica could be hidden behind the other pod's.
    for scrape, busy in (
        (alone + dcgm("n", 1, 0), 0.8),
        (numbered + other, 0.8),
        (alone + other, None),
    ):
        assert xpuview.items("pods", *saved_with(xpuview, objects, scrape))["p"]["busy"] == busy


def test_copies_beside_the_cards_series_are_still_the_cards(xpuview):
    copies = dcgm("n", 0, 80, holder("a")) + dcgm("n", 0, 80, holder("b"))
    for percent in (80, 75):
        objects = [sliced(1), pod("a", "n", 1), pod("b", "n", 1)]
        pods = xpuview.items("pods", *saved_with(xpuview, objects, dcgm("n", 0, percent) + copies))
        assert set(figures(pods).values()) == {(0.8, "card", GIB, "card")}


def test_a_lone_sharers_own_reading_may_equal_its_cards(xpuview):
    scrape = dcgm("n", 0, 30) + dcgm("n", 0, 30, holder("a") | {"vgpu": "0"})
    flags = saved_with(xpuview, [sliced(1), pod("a", "n", 1)], scrape)
    assert figures(xpuview.items("pods", *flags)) == {"a": (0.3, "pod", GIB, "pod")}


@pytest.mark.parametrize("scraped", ["not at all", "honouring labels", "renaming labels"])
def test_dcgms_series_beside_the_cards_are_each_pods_own(xpuview, scraped):
    scrape = dcgm("n", 0, 70, used_mib=3072)
    for name, percent, used in (("a", 70, 2048), ("b", 0, 1024)):
        labels = dcgm_labels("n", 0, "NVIDIA A10") | holder(name) | {"vgpu": name}
        for each in (labels, labels | {"container": "side"}):
            scrape += samples(each, DCGM_FI_DEV_GPU_UTIL=percent, DCGM_FI_DEV_FB_USED=used)
    if scraped == "honouring labels":
        scrape = [one._replace(labels=holder("x", "monitoring") | one.labels) for one in scrape]
    if scraped == "renaming labels":
        scrape = as_scraped(scrape, exporter_target("n", "10.0.0.1:9400"))
    flags = saved_with(xpuview, [sliced(1), pod("a", "n", 1), pod("b", "n", 1)], scrape)
    assert figures(xpuview.items("pods", *flags)) == {
        "a": (0.7, "pod", 2 * GIB, "pod"),
        "b": (0, "pod", GIB, "pod"),
    }
    (card,) = xpuview.json("cards", *flags)["items"]
    assert pick(card, "busy", "memoryUsedBytes", "memoryTotalBytes") == (0.7, 3 * GIB, 24 * GIB)


def instance(index, number, profile, active, name=None):
    labels = dcgm_labels("n", index, "NVIDIA H100 80GB HBM3") | (holder(name) if name else {})
    return samples(
        labels | {"GPU_I_ID": number, "GPU_I_PROFILE": profile},
        DCGM_FI_PROF_GR_ENGINE_ACTIVE=active,
        DCGM_FI_DEV_GPU_UTIL=99,
        DCGM_FI_DEV_FB_USED=1024,
        DCGM_FI_DEV_FB_FREE=39000,
        DCGM_FI_DEV_POWER_USAGE=300,
    )


def test_mig_instances_are_their_holders_own_and_weigh_by_slices(xpuview):
    big, small = "nvidia.com/mig-4g.40gb", "nvidia.com/mig-3g.40gb"
    objects = [node("n", 1, resources={big: 2, small: 2}, labels=features(H100, 3))]
    objects += [pod("big", "n", limits={big: 1}), pod("two", "n", limits={small: 1, big: 1})]
    scrape = instance(0, 1, "4g.40gb", 0.7, "big") + instance(0, 2, "3g.40gb", 0, "two")
    scrape += instance(1, 1, "4g.40gb", 1, "two") + instance(1, 2, "3g.40gb", float("nan"))
    flags = saved_with(xpuview, objects, scrape + dcgm("n", 2, 5))
    cards = xpuview.json("cards", *flags)
    assert holders(cards) == [["big", "two"], ["two"], []]
    assert [
        pick(card, "scheme", "busy", "memoryUsedBytes", "powerWatts") for card in cards["items"]
    ] == [("mig", 0.4, 2 * GIB, 300), ("mig", None, 2 * GIB, 300), ("whole", 0.05, GIB, 102.5)]
    assert pick(cards["items"][0], "held", "memoryTotalBytes") == (1, 2 * 40024 * MIB)
    assert figures(xpuview.items("pods", *flags)) == {
        "big": (0.7, "pod", GIB, "pod"),
        "two": (0.5, "pod", 2 * GIB, "pod"),
    }


def test_a_mig_instance_without_series_is_not_taken_for_unused(xpuview):
    big, small = "nvidia.com/mig-3g.40gb", "nvidia.com/mig-1g.10gb"
    objects = [node("n", resources={big: 1, small: 1}, labels=features(H100, 1))]
    objects += [pod("a", "n", limits={big: 1}), pod("b", "n", limits={small: 1})]
    flags = saved_with(xpuview, objects, instance(0, 1, "3g.40gb", 0, "a"))
    assert figures(xpuview.items("pods", *flags)) == {"a": (0, "pod", GIB, "pod"), "b": UNKNOWN}
    assert xpuview.json("cards", *flags)["items"][0]["busy"] is None


def test_hamis_record_outranks_dcgms_labels(xpuview):
    first, second = card_uuid("n", 0), card_uuid("n", 1)
    share = f"{first},NVIDIA,6144,0:;"
    two = [container(name, {GPU: 1}) for name in ("main", "side")]
    objects = [hami_node("n", first, second), hami_pod("silent", "n", share)]
    objects += [hami_pod("own", "n", share), hami_pod("pair", "n", share * 2, containers=two)]
    scrape = (
        dcgm("n", 0, 50, used_mib=8192) + dcgm("n", 1, 0, holder("own")) + hami_card("n", 0, 49)
    )
    scrape += hami_container("n", 0, 10, holder("own")) + hami_container("n", 0, 15, holder("pair"))
    scrape += samples(
        {"podnamespace": "default", "podname": "pair", "ctrname": "side", "deviceuuid": first},
        Device_utilization_desc_of_container=5,
        vGPU_device_memory_usage_in_bytes=GIB,
    )
    flags = saved_with(xpuview, objects, scrape)
    assert holders(xpuview.json("cards", *flags)) == [["own", "pair", "silent"], []]
    assert figures(xpuview.items("pods", *flags)) == {
        "own": (0.1, "pod", 2 * GIB, "pod"),
        "pair": (0.2, "pod", 3 * GIB, "pod"),
        "silent": (0.5, "card", 8 * GIB, "card"),
    }
    # With one of its containers unheard of, the other's reading is not the pod's.
    pods = xpuview.items("pods", *saved_with(xpuview, objects, scrape[:-2]))
    assert figures(pods)["pair"] == figures(pods)["silent"]


def test_hamis_record_names_the_mig_instance_whatever_the_labels_say(xpuview):
    uuid = card_uuid("n", 0)

    def mig_pod(name, **made):
        record = json.dumps([{"gpuUUID": uuid, "profile": "2g.20gb", **made}])
        return hami_pod(
            name, "n", f"{uuid},NVIDIA,19968,29:;", notes={"hami.io/vgpu-mig-allocations": record}
        )

    objects = [
        hami_node("n", uuid, memory=81559, model=H100),
        mig_pod("a", gpuInstanceID=3),
        mig_pod("b"),
    ]
    scrape = instance(0, 3, "2g.20gb", 0.7, "b") + instance(0, 4, "2g.20gb", 0, "a")
    assert figures(xpuview.items("pods", *saved_with(xpuview, objects, scrape))) == {
        "a": (0.7, "pod", GIB, "pod"),
        "b": (0.2, "card", 2 * GIB, "card"),
    }


@pytest.mark.parametrize("uuid", ["GPU-a", "odd"])
def test_a_pod_that_holds_all_of_a_hami_card_shows_its_own_reading_once(xpuview, uuid):
    objects = [hami_node("n", uuid), hami_pod("p", "n", f"{uuid},NVIDIA,24576,0:;")]
    scrape = hami_card("n", 0, 70) + hami_container("n", 0, 40, holder("p"))
    scrape += hami_container("n", 0, 40, holder("p") | {"container": ""})
    scrape = [one._replace(labels=one.labels | {"device_uuid": uuid}) for one in scrape]
    pods = xpuview.items("pods", *saved_with(xpuview, objects, scrape))
    assert figures(pods) == {"p": (0.4, "pod", 2 * GIB, "pod")}


def test_ascend_slices(xpuview):
    model, chip = "Ascend910B3", npu(0, 0)[0].labels["vdie_id"]
    resource = f"huawei.com/{model}"

    def sliced_node(name, uuid, cores):
        register = json_register(uuid, memory=65536, cores=cores, model=model, slots=4)
        return node(
            name, resources={resource: 4}, notes={f"hami.io/node-register-{model}": register}
        )

    def slice_pod(name, on, uuid, notes):
        record = {f"hami.io/{model}-devices-allocated": f"{uuid},{model},16384,0:;"}
        return pod(name, on, limits={resource: 1}, notes=record | notes)

    template = json.dumps([{"UUID": chip, "temp": "vir05_1c_16g"}])
    objects = [sliced_node("hard", chip, 20), slice_pod("hard", "hard", chip, {resource: template})]
    objects += [
        sliced_node("soft", "C0DE", 100),
        node("cut", resources={"huawei.com/Ascend310P-4c": 2}),
    ]
    objects.append(pod("vnpu", "cut", limits={"huawei.com/Ascend310P-4c": 1}))
    scrape = npu(0, 66, "hard") + samples(
        {"device_uuid": "C0DE"}, hami_host_gpu_utilization_ratio=40
    )
    for name, used in (("a", GIB), ("b", 2 * GIB)):
        objects.append(slice_pod(name, "soft", "C0DE", {"huawei.com/vnpu-mode": "hami-core"}))
        scrape += samples(
            holder(name) | {"device_uuid": "C0DE"},
            hami_container_device_utilization_ratio=40,
            hami_vgpu_memory_used_bytes=used,
        )
    scrape += samples({"node": "cut", "id": 3, "vdie_id": "310P"}, npu_chip_info_utilization=30)
    scrape += samples(
        {"node": "cut", "id": 3, "v_dev_id": 100, "namespace": "default", "pod_name": "vnpu"},
        vnpu_pod_aicore_utilization=60,
        vnpu_pod_used_memory=1 << 20,
    )
    flags = saved_with(xpuview, objects, scrape)
    pods = xpuview.items("pods", *flags)
    assert figures(pods) == {
        "a": (0.4, "card", GIB, "pod"),
        "b": (0.4, "card", 2 * GIB, "pod"),
        "hard": UNKNOWN,
        "vnpu": (0.6, "pod", GIB, "pod"),
    }
    for item in (pods["hard"], xpuview.items("pods", *flags[:2])["hard"]):
        assert "hard slices" in item["usageNote"]
    assert [card["busy"] for card in xpuview.json("cards", *flags)["items"]] == [0.3, 0.66, 0.4]


def alibaba(minor, name, used):
    labels = {"node_name": "n", "minor_number": minor, "uuid": f"GPU-{minor}"}
    return samples(
        labels | {"allocate_mode": "share", "namespace_name": "default", "pod_name": name},
        nvidia_gpu_duty_cycle=61,
        nvidia_gpu_memory_used_bytes=used,
        nvidia_gpu_memory_total_bytes=15079 * MIB,
    )


SHARING = [
    node("n", resources={"aliyun.com/gpu-count": 2, "aliyun.com/gpu-mem": 28}),
    *(
        pod(name, "n", limits={"aliyun.com/gpu-mem": 6}, notes={"ALIYUN_COM_GPU_MEM_IDX": 1})
        for name in "ab"
    ),
]


def test_top_node_has_true_totals_and_adds_up_a_shared_cards_memory(xpuview):
    scrape = alibaba(0, "", GIB // 2) + alibaba(1, "a", GIB) + alibaba(1, "b", 2 * GIB)
    flags = saved_with(xpuview, SHARING, scrape * 2)
    assert xpuview.text("top node -d --metric", *flags).split("GPUs:\n", 1)[1].rstrip() == (
        "  INDEX  MEMORY(Total)  MEMORY(Allocated)  MEMORY(Used)  DUTY_CYCLE\n"
        "  -----  -------------  -----------------  ------------  ----------\n"
        "  0      14.7 GiB       0.0 GiB            0.5 GiB       61.0%\n"
        "  1      14.7 GiB       12.0 GiB           3.0 GiB       61.0%\n"
        "GPU Summary:\n"
        "  Total GPUs:           2\n"
        "  Allocated GPUs:       0.9\n"
        "  Unhealthy GPUs:       0\n"
        "  Total GPU Memory:     29.5 GiB\n"
        "  Allocated GPU Memory: 12.0 GiB\n"
        "  Used GPU Memory:      3.5 GiB"
    )
    assert xpuview.json("top node --metric", *flags)["gpuShareNodes"][0]["gpuMetrics"][1] == {
        "id": "1",
        "uuid": "GPU-1",
        "gpuDutyCycle": 61,
        "usedGPUMemory": 3 * GIB,
        "totalGPUMemory": 15079 * MIB,
        "podNames": ["default/a", "default/b"],
    }
    assert figures(xpuview.items("pods", *flags))["b"] == (0.61, "card", 2 * GIB, "pod")


def test_dcgms_index_is_not_taken_for_a_minor_number(xpuview):
    answer = xpuview.json("cards", *saved_with(xpuview, SHARING, dcgm("n", 0, 9) + dcgm("n", 1, 0)))
    assert ([card["busy"] for card in answer["items"]], codes(answer)) == (
        [None] * 2,
        ["unmatched"],
    )
    scrape = dcgm("n", 0, 9, holder("a")) + dcgm("n", 1, 0)
    cards = xpuview.json("cards", *saved_with(xpuview, SHARING, scrape))["items"]
    assert [pick(card, "index", "busy") for card in cards] == [(0, 0), (1, 0.09)]


def test_a_pod_has_the_readings_of_cards_that_cannot_be_told_apart(xpuview):
    wide = pod(
        "p", "n", limits={"aliyun.com/gpu": 2}, notes={"topology.kubernetes.io/gpu-group": "0,3"}
    )
    scrape = dcgm("n", 1, 20, holder("p")) + dcgm("n", 2, 40, holder("p"))
    flags = saved_with(xpuview, [node("n", resources={"aliyun.com/gpu": 4}), wide], scrape)
    assert figures(xpuview.items("pods", *flags)) == {"p": (0.3, "pod", 2 * GIB, "pod")}
    assert [card["busy"] for card in xpuview.json("cards", *flags)["items"]] == [None] * 4


def test_readings_find_their_node(xpuview):
    def on(host, percent):
        return dcgm(host, 0, percent)

    def chips(job, first, **labels):
        series = npu(0, first, labels.pop("holder", "")) + npu(1, first + 1)
        return [
            one._replace(
                labels=one.labels | labels | {"job": job, "vdie_id": job + one.labels["id"]}
            )
            for one in series
        ]

    by_address = node("e-address", resources={A910: 2})
    by_address["status"]["addresses"][0]["address"] = "192.0.2.77"
    objects = [node("a.example.com", 1), node("b", 1), node("c-pod-name", 1), by_address]
    objects += [node("d-dra"), resource_slice("d-dra", gpu(5, card_uuid("?", 0)))]
    objects += [claiming_pod("user", "d-dra", "c"), claim("c", "d-dra", "gpu-5", users=["user"])]
    objects += [node("f-holder", resources={A910: 2}), node("g-none", 1)]
    objects.append(pod("p", "f-holder", limits={A910: 1}, notes={MOUNTED: "Ascend910-0"}))
    objects.append(pod("dcgm-x", "c-pod-name", labels={"app": "nvidia-dcgm-exporter"}))
    scrape = on("a", 1) + on("B.example.com", 2) + on("dcgm-x", 3) + on("?", 4) + on("abroad", 99)
    scrape += chips("e", 5, instance="192.0.2.77:8082") + chips("f", 7, holder="p")
    answer = xpuview.json("cards", *saved_with(xpuview, objects, scrape))
    assert [card["busy"] for card in answer["items"]] == [n / 100 for n in range(1, 9)] + [None]
    assert codes(answer) == ["no-readings", "unmatched"]


def test_readings_of_more_cards_than_a_node_has_add_none(xpuview):
    objects = [node("n", 2), pod("p", "n", 1)]
    surplus = dcgm("n", 0, 1) + dcgm("n", 1, 2, holder("p")) + dcgm("n", 2, 3)
    clash = dcgm("n", 0, 1, holder("p")) + dcgm("n", 0, 2, {"UUID": "GPU-of-another-cluster"})
    for scrape, wanted in ((surplus, [0.02, None]), (clash, [None, None])):
        answer = xpuview.json("cards", *saved_with(xpuview, objects, scrape))
        assert ([card["busy"] for card in answer["items"]], codes(answer)) == (
            wanted,
            ["unmatched"],
        )


def test_without_its_node_a_pods_figures_are_the_cards(xpuview):
    flags = saved_with(xpuview, [pod("p", "n", 1)], dcgm("n", 0, 30, holder("p")))
    assert figures(xpuview.items("pods", *flags)) == {"p": (0.3, "card", GIB, "card")}


def test_without_pods_no_busy_card_is_called_unheld(xpuview):
    def unheld(*objects):
        answer = xpuview.json("idle", *saved_with(xpuview, objects, dcgm("n", 0, 30)))
        return len(answer["busyUnheld"]), "unknown-holder" in codes(answer)

    assert unheld(node("n", 1)) == (0, True)
    assert unheld(node("n", 1), listing("Pod", [])) == (1, False)
