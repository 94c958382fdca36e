"""The faults that need neither an agent nor a server."""

import json
import subprocess

import pytest

import openapi
from exporter import Exporter
from lives import stamp
from objects import GPU, node
from prometheus import Prometheus, Target
from records import gpu, resource_slice, taint_rule
from scrapes import codes, pick, samples, saved_with
from series import card_uuid, exposition, npu
from troubles import dcgm_with, npu_fault, npu_node, with_conditions

THEN = 1_700_000_000
XID = "GPU-11111111-2222-3333-4444-555555555555"


def faults(xpuview, *flags, keys=("index", "type", "code", "level")):
    answer = openapi.validate(xpuview.json("faults", *flags), "FaultList")
    return sorted((pick(item, *keys) for item in answer["items"]), key=str)


def test_conditions_of_either_polarity_from_a_live_cluster(admin, lab):
    sick = [
        ("KernelDeadlock", "True", "DockerHung", "task blocked", THEN),
        ("AcceleratedHardwareReady", "False", "NvidiaXID79Error", f"on {XID}"),
        ("GpuMemWatch", "True", "GpuMemWatchIsNotHealthy"),
        ("NvidiaXID13Error", "True"),
        ("DiskPressure", "True"),
    ]
    well = [
        ("KernelDeadlock", "False", "KernelHasNoDeadlock"),
        ("AcceleratedHardwareReady", "True"),
        ("GPUHealthy", "Unknown"),
        ("GPUDriverInstalled", "True"),
        ("NoGpuError", "True"),
        ("EtcdIsVoter", "True"),
        ("NetworkUnavailable", "False"),
    ]
    lab.load(
        [
            with_conditions(node("sick", 2), *sick),
            with_conditions(node("well", 2), *well),
            node("down", 2, ready="Unknown"),
            with_conditions(node("no-cards", ready="False"), ("GPUMissing", "True")),
        ]
    )
    keys = ("node", "code", "level", "uuid", "time", "schedulable")
    assert faults(admin, "--no-metrics", keys=keys) == [
        ("down", "Ready", "notice", None, None, False),
        ("no-cards", "GPUMissing", "critical", None, None, False),
        ("sick", "AcceleratedHardwareReady", "fatal", XID, None, True),
        ("sick", "DiskPressure", "notice", None, None, True),
        ("sick", "GpuMemWatch", "critical", None, None, True),
        ("sick", "KernelDeadlock", "critical", None, stamp(THEN), True),
        ("sick", "NvidiaXID13Error", "application", None, None, True),
    ]
    assert faults(admin, "sick", "--level", "fatal", keys=("ip", "deadline", "jobs", "cordon")) == [
        ("192.0.2.1", None, None, "kubectl cordon sick")
    ]
    assert admin.items("nodes")["sick"]["cards"]["free"] == 2
    assert "no answer for nosuch" in admin.run("faults nosuch", status=1).stderr


def ascend_objects():
    return npu_node(
        "npu",
        npu_fault(
            1,
            "SeparateNPU",
            "80e01801,80C98008",
            x80e01801=("SeparateNPU", THEN * 1000 + 123),
            x80C98008=("NotHandleFault", THEN),
        ),
        npu_fault(2, "SubHealthFault", "8C084E00"),
        npu_fault(3, "PreSeparateNPU", "81078603", "CardNetworkUnhealthy"),
        unhealthy="Ascend910-1,Ascend910-4,Ascend910-5",
        ManuallySeparateNPU="Ascend910-5",
    )


def test_ascends_configmap_and_exporter_tell_of_one_fault(xpuview):
    labels = npu(1, 0)[0].labels | {"node": "npu"}
    scrape = samples(labels, npu_chip_info_error_code=0x80E01801, npu_chip_info_error_code_1=0)
    scrape += samples(labels | {"id": "6", "vdie_id": "six"}, npu_chip_info_health_status=0)
    scrape += samples(labels | {"id": "7", "vdie_id": "seven"}, npu_chip_info_health_status=-1)
    flags = saved_with(xpuview, ascend_objects(), scrape)
    keys = ("index", "type", "code", "level", "time", "sources", "schedulable")
    assert faults(xpuview, *flags, keys=keys) == [
        (1, "ascend", "80C98008", "notice", stamp(THEN), ["configmap"], False),
        (1, "ascend", "80E01801", "fatal", stamp(THEN), ["configmap", "exporter"], False),
        (2, "ascend", "8C084E00", "warning", None, ["configmap"], True),
        (3, "network", "81078603", "notice", None, ["configmap"], True),
        (4, "unhealthy", None, "warning", None, ["configmap"], False),
        (5, "ascend", None, "fatal", None, ["configmap"], False),
        (6, "unhealthy", None, "warning", None, ["exporter"], True),
    ]


def test_a_garbled_configmap_is_named(xpuview):
    machine, config = npu_node("npu")
    config["data"]["DeviceInfoCfg"] = "{"
    assert codes(xpuview.json("faults", *xpuview.save(machine, config))) == [
        "bad-object",
        "no-metrics",
    ]


def test_dcgms_series_in_old_and_new_names_from_every_kind_of_source(xpuview):
    scrape = [
        *dcgm_with("a", 0, XID_ERRORS=0, ROW_REMAP_FAILURE=0, ECC_DBE_VOL_TOTAL=0),
        *dcgm_with("a", 1, XID_ERRORS=79, ECC_DBE_VOL_TOTAL=3),
        *dcgm_with("a", 2, XID_ERROR=31, ROW_REMAP_FAILED=1, UNCORRECTABLE_REMAPPED_ROWS=2),
        *dcgm_with(
            "a", 3, XID_ERRORS=2147483632, ROW_REMAP_PENDING=1, RETIRED_PENDING=float("nan")
        ),
    ]
    flags = saved_with(xpuview, [node("a", 4, allocatable={GPU: 3})], scrape)
    keys = ("index", "type", "code", "level", "count", "state", "time", "schedulable")
    with (
        Exporter(exposition(scrape)) as exporter,
        Prometheus([Target(exporter.address, {})]) as server,
    ):
        for source in (
            flags[2:],
            ("--exporter", exporter.url),
            ("--prometheus", server.wait().url),
        ):
            assert faults(xpuview, *flags[:2], *source, keys=keys) == [
                (1, "ecc-uncorrected", None, "critical", 3, "open", None, None),
                (1, "xid", "79", "fatal", 1, None, None, None),
                (2, "remap-failed", None, "fatal", 1, "open", None, None),
                (2, "xid", "31", "application", 1, "over", None, None),
                (3, "remap-pending", None, "warning", 1, "open", None, None),
            ]
    assert faults(xpuview, *flags, "--open", "--uuid", card_uuid("a", 2)[4:12]) == [
        (2, "remap-failed", None, "fatal")
    ]
    assert len(xpuview.json("summary", *flags)["faults"]) == 4


def test_amds_series_and_ones_that_are_stale(xpuview):
    labels = {"gpu_id": "0", "serial_number": "S0", "hostname": "a"}
    text = exposition(samples(labels, amd_gpu_health=0, amd_gpu_ecc_uncorrect_total=2))
    text += 'gpu_health{gpu_id="1",serial_number="S1",hostname="a"} 1\n'
    text += 'gpu_health{gpu_id="2",serial_number="S2",hostname="a"} 0 1000\n'
    text += f'gpu_gfx_activity{{gpu_id="1",serial_number="S1",hostname="a"}} 1 {THEN}000\n'
    flags = saved_with(xpuview, [node("a", resources={"amd.com/gpu": 3})], text)
    assert faults(xpuview, *flags, keys=("uuid", "type")) == [
        ("S0", "ecc-uncorrected"),
        ("S0", "unhealthy"),
    ]


def test_a_drivers_taints_are_faults_and_an_administrators_rule_is_not(xpuview):
    devices = [gpu(0, taint="NoSchedule"), gpu(1), gpu(2), gpu(3), gpu(4, health="Unhealthy")]
    devices[1]["taints"] = [{"key": "gpu.nvidia.com/gpu-lost", "effect": "NoSchedule"}]
    devices[2]["taints"] = [{"key": "gpu.nvidia.com/unmonitored", "effect": "None"}]
    rule = taint_rule("upkeep", "NoSchedule", device="gpu-3")
    flags = xpuview.save(node("a"), resource_slice("a", *devices), rule)
    assert faults(xpuview, *flags, keys=("uuid", "type", "code", "schedulable")) == [
        ("GPU-0", "xid", "79", False),
        ("GPU-1", "lost", None, False),
        ("GPU-4", "unhealthy", None, False),
    ]


def test_a_snapshot_keeps_faults_and_an_anonymous_one_only_how_grave_they_are(xpuview):
    conditions = [
        ("SecretGpuProblem", "True", "SecretReason", f"secret pod hit Xid 31 on {XID}", THEN),
        ("SecretDiskError", "True"),
    ]
    objects = [with_conditions(node("secret", 2), *conditions), *ascend_objects()]
    flags = saved_with(xpuview, objects, dcgm_with("secret", 0, XID_ERRORS=48))
    for name, more in (("plain.json", ()), ("hidden.json", ("--anonymize",))):
        xpuview.run("snapshot", name, *flags, *more)
    keys = ("node", "uuid", "type", "code", "level", "time", "details")
    assert faults(xpuview, "-f", "plain.json", keys=keys) == faults(xpuview, *flags, keys=keys)
    hidden = (xpuview.home / "hidden.json").read_text()
    assert [
        word for word in ("secret", "11111111", card_uuid("secret", 0)) if word in hidden.lower()
    ] == []
    keys = ("type", "level", "wholeNode")
    grave = ("--level", "application,warning,critical,fatal")
    kept = faults(xpuview, "-f", "hidden.json", *grave, keys=keys)
    assert kept == faults(xpuview, *flags, *grave, keys=keys)
    assert ("condition", "application", False) in kept


@pytest.mark.parametrize("name", ["a;touch hit", "$(touch hit)", "--all", "it's", "a\nb"])
def test_the_cordon_command_is_safe_to_paste(xpuview, name):
    flags = xpuview.save(with_conditions(node(name, 1), ("GpuError", "True", "", "\x1b[2J")))
    ((command,),) = faults(xpuview, *flags, keys=("cordon",))
    assert "\x1b" not in xpuview.text("faults -o wide", *flags)
    if command is None:
        assert name in ("it's", "a\nb")
        return
    script = f'kubectl() {{ printf "%s\\n" "$@"; }}; {command}'
    done = subprocess.run(["sh", "-c", script], capture_output=True, text=True, cwd=xpuview.home)
    assert done.stdout.splitlines() == ["cordon", "--", name]


def test_the_demo_has_faults_and_its_server_the_same(xpuview, demo):
    keys = ("node", "uuid", "type", "code", "level", "schedulable")
    # The server's demo also has a past.
    served = faults(demo.client, "--since=2h", keys=keys)
    assert served == faults(xpuview, "--demo", keys=keys)
    assert "h100-4  condition Ready  Check its kubelet" in xpuview.text("faults --demo")
    assert (
        json.loads(xpuview.text("faults --demo --level application -o json"))["items"][0]["code"]
        == "31"
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("faults --demo --level grave", "The levels are: application"),
        ("faults --demo --id 7", "only faults on record have IDs"),
        ("faults --demo --id x", "--id is a number"),
        ("faults --demo --all --open", "not both"),
        ("faults --db x -l a=b", "no labels"),
        ("clear h100-1 --demo", "only a server"),
        ("clear --demo", "takes one node"),
    ],
)
def test_wrong_usage(xpuview, words, cause):
    assert cause in xpuview.error(words, status=2)
