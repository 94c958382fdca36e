"""Each exporter's names and units, values that cannot be, and saved scrapes."""

import gzip
import json
import os
import time

from objects import listing, node, pod
from records import hami_node
from scrapes import GIB, MIB, codes, pick, samples, saved_with
from series import BLANK, Sample, as_scraped, dcgm, dcgm_labels, exporter_target, exposition, holder

NO_PODS = listing("Pod", [])
GAUGES = ("busy", "memoryUsedBytes", "memoryTotalBytes", "temperatureCelsius", "powerWatts")


def gauges(answer):
    assert len({card["node"] for card in answer["items"]}) == len(answer["items"])
    return {card["node"]: pick(card, *GAUGES) for card in answer["items"]}


def one_card(name, resource):
    return node(name, resources={resource: 1})


def dcgm_fields(name, **values):
    named = {f"DCGM_FI_{field}": value for field, value in values.items()}
    return samples(dcgm_labels(name, 0, "Tesla T4"), **named)


def amd_partition(number, activity, watts):
    labels = {"hostname": "amd-cpx", "serial_number": "S2", "gpu_id": number}
    return samples(
        labels | {"gpu_partition_id": number},
        amd_gpu_gfx_activity=activity,
        amd_gpu_used_vram=1024,
        amd_gpu_total_vram=4096,
        amd_gpu_package_power=watts,
    )


XPUMD = {"node": "xpumd", "pci_bdf": "0000:03:00.0"}
# By node: the node, what its exporter serves, and what that comes to.
EXPORTERS = {
    "dcgm-old": (
        node("dcgm-old", 1),
        dcgm_fields("dcgm-old", DEV_GPU_UTIL=61, PROF_GR_ENGINE_ACTIVE=0.4, DEV_FB_USED=100)
        + dcgm_fields("dcgm-old", DEV_FB_FREE=14679, DEV_FB_RESERVED=300, DEV_GPU_TEMP=55)
        + dcgm_fields("dcgm-old", DEV_POWER_USAGE=60.5, DEV_MEM_COPY_UTIL=99),
        (0.61, 100 * MIB, 15079 * MIB, 55, 60.5),
    ),
    "dcgm-new": (
        node("dcgm-new", 1),
        dcgm_fields("dcgm-new", DEV_GPU_UTIL_RATIO=0.5, DEV_FB_USED_BYTES=GIB)
        + dcgm_fields("dcgm-new", DEV_FB_CAPACITY_BYTES=16 * GIB, DEV_GPU_TEMP_CELSIUS=40)
        + dcgm_fields("dcgm-new", DEV_BOARD_POWER_WATTS=30),
        (0.5, GIB, 16 * GIB, 40, 30),
    ),
    # Without FB_RESERVED, the node's label has the true total.
    "dcgm-chart": (
        node("dcgm-chart", 1, labels={"nvidia.com/gpu.memory": 15360}),
        dcgm_fields("dcgm-chart", PROF_GR_ENGINE_UTIL_RATIO=0.25, DEV_FB_USED=0, DEV_FB_FREE=14900),
        (0.25, 0, 15360 * MIB, None, None),
    ),
    "alibaba": (
        node("alibaba", 1),
        samples(
            {"node_name": "alibaba", "minor_number": 0, "uuid": "GPU-ali"},
            nvidia_gpu_duty_cycle=7,
            nvidia_gpu_memory_used_bytes=GIB,
            nvidia_gpu_memory_total_bytes=8 * GIB,
            nvidia_gpu_temperature_celsius=33,
            nvidia_gpu_power_usage_milliwatts=27000,
        ),
        (0.07, GIB, 8 * GIB, 33, 27),
    ),
    "hami-new": (
        hami_node("hami-new", "GPU-new"),
        samples(
            {"device_uuid": "GPU-new"},
            hami_host_gpu_utilization_ratio=1,
            hami_host_gpu_memory_used_bytes=GIB,
        ),
        (0.01, GIB, 24 * GIB, None, None),
    ),
    "hami-old": (
        hami_node("hami-old", "GPU-old"),
        samples({"deviceuuid": "GPU-old"}, HostCoreUtilization=80, HostGPUMemoryUsage=2 * GIB),
        (0.8, 2 * GIB, 24 * GIB, None, None),
    ),
    "910a": (
        one_card("910a", "huawei.com/Ascend910"),
        samples(
            {"node": "910a", "id": 0, "vdie_id": "A-1"},
            npu_chip_info_utilization=37,
            npu_chip_info_hbm_used_memory=-1,
            npu_chip_info_hbm_total_memory=32768,
            npu_chip_info_used_memory=900,
            npu_chip_info_total_memory=15000,
            npu_chip_info_temperature=41,
            npu_chip_info_power=95.5,
        ),
        (0.37, None, 32 * GIB, 41, 95.5),
    ),
    "310p": (
        one_card("310p", "huawei.com/Ascend310P"),
        samples(
            {"node": "310p", "id": 0},
            npu_chip_info_utilization=0,
            npu_chip_info_hbm_used_memory=0,
            npu_chip_info_hbm_total_memory=0,
            npu_chip_info_used_memory=1397,
            npu_chip_info_total_memory=21527,
        ),
        (0, 1397 * MIB, 21527 * MIB, None, None),
    ),
    "amd": (
        one_card("amd", "amd.com/gpu"),
        samples(
            {"hostname": "amd", "serial_number": "S1", "gpu_id": 0, "gpu_partition_id": "NA"},
            gpu_gfx_activity=90,
            gpu_used_vram=2048,
            gpu_total_vram=65536,
            gpu_edge_temperature=50,
            gpu_power_usage=400,
        ),
        (0.9, 2 * GIB, 64 * GIB, 50, 400),
    ),
    "amd-cpx": (
        node("amd-cpx", resources={"amd.com/dpx_nps1": 2}),
        amd_partition(0, 30, 500) + amd_partition(1, 0, 0),
        (0.3, 2 * GIB, 8 * GIB, None, 500),
    ),
    "xpumd": (
        one_card("xpumd", "gpu.intel.com/xe"),
        samples(XPUMD | {"hw_gpu_task": "compute-all"}, hw_gpu_utilization_ratio=0.6)
        + samples(XPUMD | {"hw_gpu_task": "media-all"}, hw_gpu_utilization_ratio=0.1)
        + samples(XPUMD | {"hw_memory_location": "system"}, hw_memory_size_bytes=99 * GIB)
        + samples(XPUMD | {"hw_sensor_location": "memory"}, hw_temperature_celsius=70)
        + samples(XPUMD, hw_memory_usage_bytes=GIB, hw_memory_size_bytes=12 * GIB)
        + samples(XPUMD, hw_temperature_celsius=48, hw_power_watts=80),
        (0.6, GIB, 12 * GIB, 48, 80),
    ),
    "xpum": (
        one_card("xpum", "gpu.intel.com/i915"),
        samples(
            {"node": "xpum", "uuid": "0-1"},
            xpum_engine_ratio=0.2,
            xpum_memory_used_bytes=GIB,
            xpum_temperature_celsius=39,
            xpum_power_watts=44,
        ),
        (0.2, GIB, None, 39, 44),
    ),
    "gaudi": (
        one_card("gaudi", "habana.ai/gaudi"),
        samples(
            {"UUID": "01P0-HL2080A0"},
            habanalabs_utilization=12,
            habanalabs_memory_used_bytes=GIB,
            habanalabs_memory_total_bytes=96 * GIB,
            habanalabs_temperature_onchip=29,
            habanalabs_power_mW=92000,
        ),
        (0.12, GIB, 96 * GIB, 29, 92),
    ),
}


def test_every_exporter_comes_to_the_same_units(xpuview):
    nodes, scrapes, wanted = zip(*EXPORTERS.values(), strict=True)
    scrape = [sample for one in scrapes for sample in one]
    for copies in (scrape, [*reversed(scrape), *scrape]):
        answer = xpuview.json("cards", *saved_with(xpuview, [*nodes, NO_PODS], copies))
        assert gauges(answer) == dict(zip(EXPORTERS, wanted, strict=True))
        assert codes(answer) == ["bad-reading"]


def test_what_no_card_could_give_is_unknown(xpuview):
    bad = [BLANK, 2147483634, 140737488355328, float("nan"), float("inf"), -1]
    fields = ("DEV_GPU_UTIL", "DEV_FB_USED_BYTES", "DEV_GPU_TEMP", "DEV_POWER_USAGE")
    scrapes = {f"n{i}": dict.fromkeys(fields, value) for i, value in enumerate(bad)}
    scrapes["over"] = {"DEV_GPU_UTIL": 101, "DEV_GPU_UTIL_RATIO": 55, "DEV_GPU_TEMP": 900}
    scrapes["zero"] = {"DEV_FB_USED": 0, "DEV_FB_FREE": 0, "DEV_GPU_TEMP": 0, "DEV_POWER_USAGE": 0}
    scrapes["full"] = {"DEV_FB_USED": 2048, "DEV_FB_TOTAL": 1024}
    scrape = [one for name, values in scrapes.items() for one in dcgm_fields(name, **values)]
    nodes = [node(name, 1) for name in scrapes]
    answer = xpuview.json("cards", *saved_with(xpuview, [*nodes, NO_PODS], scrape))
    wanted = dict.fromkeys(scrapes, (None,) * 5) | {"full": (None, None, GIB, None, None)}
    assert gauges(answer) == wanted
    assert codes(answer) == ["bad-reading"]


def test_a_sample_counts_by_its_own_time(xpuview):
    def line(name, percent, age):
        sample = Sample("DCGM_FI_DEV_GPU_UTIL", dcgm_labels(name, 0, "T4") | holder("p"), percent)
        return f"{sample} {int((time.time() - age) * 1000)}\n"

    text = (
        line("old", 5, 3600)
        + line("ahead", 5, -3600)
        + line("twice", 9, 10)
        + line("twice", 80, 90)
    )
    objects = [node("old", 2), node("ahead", 1), node("twice", 1), pod("p", "old", 1)]
    flags = saved_with(xpuview, objects, text)
    answer = xpuview.json("cards", *flags)
    assert [card["busy"] for card in answer["items"]] == [None, None, None, 0.09]
    assert ([one["pod"] for one in answer["unplaced"]], codes(answer)) == (["p"], ["stale-reading"])
    # Saved an hour ago, both files are of one time.
    for path in flags[1::2]:
        os.utime(path, (0, time.time() - 3600))
    assert [card["busy"] for card in xpuview.json("cards old", *flags)["items"]] == [0.05, None]


TRAINING = [node("n", 2), pod("train", "n", 1)]
SCRAPE = dcgm("n", 0, 87, holder("train")) + dcgm("n", 1, 3)


def test_a_scrape_as_people_save_it_gives_the_same_answer(xpuview):
    text = exposition(SCRAPE)
    flags = saved_with(xpuview, TRAINING, text)
    wanted = xpuview.json("cards", *flags)["items"]
    assert [pick(card, "busy", "held") for card in wanted] == [(0.87, 1), (0.03, 0)]
    stored = as_scraped(SCRAPE, exporter_target("n", "10.0.0.1:9400"))
    result = [
        {"metric": {"__name__": one.name, **one.labels}, "value": [1, str(one.value)]}
        for one in stored
    ]
    for content in (
        text.replace("\n", "\r\n").encode("utf-16"),
        text.rstrip().encode("utf-8-sig"),
        gzip.compress(text.encode()),
        ("HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n" + text).encode(),
        exposition(stored).encode(),
        json.dumps({"status": "success", "data": {"result": result}}, indent=1).encode(),
    ):
        done = xpuview.run("cards -o json --metrics-file -", *flags[:2], stdin=content)
        assert json.loads(done.stdout)["items"] == wanted


def test_a_bad_file_costs_only_the_usage(xpuview):
    flags = saved_with(xpuview, TRAINING, "")
    plain = xpuview.json("cards", *flags[:2])
    assert plain["warnings"] == []
    for content, cause in (
        ("", "it is empty"),
        ("<html>\n", "not in Prometheus's text format: line 1"),
        ("go_goroutines 7\n", "no series of any exporter"),
        ("a" * (1 << 21), "longer than the limit"),
        (None, "No such file"),
    ):
        flags[3].unlink() if content is None else flags[3].write_text(content)
        answer = xpuview.json("cards", *flags)
        assert pick(answer, "items", "unplaced") == pick(plain, "items", "unplaced")
        (warning,) = answer["warnings"]
        assert cause in warning["message"] and "scrape.txt" in warning["message"]


def test_wrong_flags_are_refused_without_repeating_a_secret(xpuview):
    for words, cause in (
        ("cards --prometheus ftp://u:hunter2@host", "not a URL"),
        ("cards --prometheus-token hunter2", "need --prometheus"),
        ("cards --prometheus h --prometheus-token hunter2 --prometheus-user u", "one of"),
        ("cards --prometheus h --prometheus-header hunter2", "Name: value"),
        ("cards --prometheus h --prometheus-filter prod", "cluster=prod"),
        ("cards --no-metrics --exporter h", "not both"),
        ("cards --metrics-timeout 0", "a time such as"),
        ("cards -f - --metrics-file -", "standard input"),
        ("idle --for 60", "such as 30m"),
        ("idle --for 91d", "to 90d"),
        ("idle --for 13w", "to 90d"),
        ("idle --below 0.05", "such as 5%"),
    ):
        message = xpuview.error(words, status=2)
        assert cause in message and "hunter2" not in message
