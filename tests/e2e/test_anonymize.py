"""`snapshot --anonymize`: whatever is put where, no name stays and no figure changes."""

import copy
import json

import pytest

from objects import event, listing, node, pod
from records import (
    HAMI_NODE,
    HAMI_POD,
    KOORDINATOR,
    claim,
    device,
    device_class,
    device_info,
    resource_slice,
    workload,
)
from traps import TRAPS

SERIAL = "1320221067890"


def anonymized(xpuview, *objects):
    saved = xpuview.save(*objects, listing("Pod", []))
    xpuview.run("snapshot --anonymize snap.json", *saved)
    return saved, (xpuview.home / "snap.json").read_text()


def renamed(trap, name):
    """So that all traps can be in one cluster."""
    text = json.dumps(copy.deepcopy(trap.objects))
    for old in ('"n"', '"n-', 'deviceinfo-n"', "reservation-n-", ":n-"):
        text = text.replace(old, old[::-1].replace("n", name[::-1], 1)[::-1])
    objects = json.loads(text)
    for item in objects:
        if item["kind"] in ("Pod", "ResourceClaim"):
            item["metadata"]["namespace"] = name
    return objects


def test_every_trap_keeps_its_figures(xpuview):
    own = [
        trap
        for trap in TRAPS.values()
        if not {"DeviceTaintRule", "DeviceClass"} & {item["kind"] for item in trap.objects}
    ]
    objects = [item for i, trap in enumerate(own) for item in renamed(trap, f"secret{i:03}")]
    saved, text = anonymized(xpuview, *objects)
    assert "secret" not in text

    def figures(*source):
        return [
            (item["models"], item["schemes"], item["cards"])
            for item in xpuview.json("nodes", *source)["items"]
        ]

    before = figures(*saved)
    assert len({str(row) for row in before}) > len(own) / 2
    assert figures("-f", "snap.json") == before


@pytest.mark.parametrize(
    "record",
    [
        "secret",
        "GPU-a,10,secret text,100,A10,0,true:",
        "GPU-a,secret,1,1,secret:",
        "GPU-a,10,1,100,A10,0,true,0,secret:",
        f"{SERIAL},10,1,100,A10,0,true:",
        "Ascend910-0,Ascend910-secret,secret-1",
        f'[{{"id":{SERIAL},"custominfo":{{"secret":"secret","type":"secret","sn":"{SERIAL}"}}}}]',
        '{"secret-0":{"IP":"fd00:5ec:4e7::1","host":"secret.example"}}',
        '[{"id":"GPU-a","owner":"\\u0073ecret"}]',
        '[{"id":"secret',
    ],
)
def test_nothing_unknown_in_a_record_stays(xpuview, record):
    keys = (
        HAMI_NODE,
        HAMI_POD,
        KOORDINATOR,
        "baseDeviceInfos",
        "huawei.com/AscendReal",
        "gpu-fraction",
    )
    notes = dict.fromkeys(keys, record) | {"huawei.com/AscendOwner": "secret"}
    info = device_info("n", {"Ascend910-Fault": record}, ManuallySeparateNPU=record)
    text = anonymized(xpuview, node("n", 1, notes=notes), pod("p", "n", 1, notes=notes), info)[1]
    assert [word for word in ("ecret", SERIAL, "5ec:4e7") if word in text] == []


def test_a_well_known_domain_vouches_for_nothing(xpuview):
    labels = dict.fromkeys(
        (
            "amd.com/secret",
            "nvidia.com/gpu.secret",
            "accelerator-type",
            "accelerator",
            "type",
            "nvidia.com/gpu.serial",
            "node-role.kubernetes.io/worker",
            "runai-gpu-group-secret",
        ),
        "secret",
    )
    failed = pod(
        "p",
        "n",
        1,
        labels=labels | {"Model": "secret", "nvidia.com/gpu.product": "secret"},
        phase="Failed",
    )
    failed["status"]["reason"] = "ask the secret team"
    text = anonymized(
        xpuview,
        node(
            "n",
            1,
            labels=labels,
            taints=[
                {"key": f"{d}/secret", "effect": "NoSchedule"}
                for d in ("nvidia.com", "node.kubernetes.io", "node-role.kubernetes.io")
            ],
        ),
        failed,
        event("e", "n", "down", reason="secret is down"),
        resource_slice("n", device("gpu-secret", model="A10", pciAddr=SERIAL)),
        device_class("secret.nvidia.com", "device.driver == 'secret.k8s.io'"),
        claim("c", "n", request={"deviceClassName": "secret.nvidia.com"}),
        workload("secret.google.com/v1", "Secret", "w")
        | {"metadata": {"name": "w", "labels": "lost"}},
    )[1]
    assert [word for word in ("ecret", SERIAL) if word in text] == []


def test_rules_admit_the_same_nodes(xpuview):
    def needs(name, key, operator, value):
        term = {"matchExpressions": [{"key": key, "operator": operator, "values": [value]}]}
        required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
        return pod(name, None, 1, phase="Pending", affinity={"nodeAffinity": required})

    role = "node-role.kubernetes.io/gpu"
    saved, _ = anonymized(
        xpuview,
        node("a", 1, labels={"size": 81920, role: "big", "nvidia.com/gpu.product": "NVIDIA-H100"}),
        node("b", 1, labels={"size": 15360, role: "small", "nvidia.com/gpu.product": "Tesla-T4"}),
        needs("p", "size", "Gt", "40000"),
        needs("q", role, "In", "small"),
    )
    for source in (saved, ("-f", "snap.json")):
        assert [row["pending"]["cards"] for row in xpuview.json("free", *source)["items"]] == [1, 1]


def test_a_limit_follows_its_class(xpuview):
    saved, text = anonymized(
        xpuview,
        node("n"),
        resource_slice("n", device("gpu-0")),
        device_class("gpu.secret.example", "device.driver == 'gpu.nvidia.com'"),
        pod(
            "p",
            None,
            limits={"deviceclass.resource.kubernetes.io/gpu.secret.example": 1},
            phase="Pending",
        ),
    )
    assert "secret" not in text
    for source in (saved, ("-f", "snap.json")):
        assert xpuview.json("free", *source)["items"][0]["pending"]["cards"] == 1
