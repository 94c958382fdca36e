"""Formats, sorting, and text from the cluster that must stay text."""

import csv
import json
import subprocess
import unicodedata

import pytest
import yaml

from harness import table
from objects import event, node, pod, small_cluster

COMMANDS = ["top node", "top node -d", "nodes", "nodes -o wide", "pods", "describe node"]


@pytest.mark.parametrize("command", ["nodes", "pods --all", "describe node"])
def test_json_and_yaml_hold_the_same_list(xpuview, command):
    saved = xpuview.save(*small_cluster())
    answer = xpuview.json(command, *saved)
    assert list(answer) == ["items", "warnings", "asOf", "next"]
    assert answer["items"] and answer["next"] is None
    assert yaml.safe_load(xpuview.text(command, "-o", "yaml", *saved)) == answer


def test_the_fields_of_a_node(xpuview):
    item = xpuview.items("nodes", *xpuview.save(*small_cluster()))["gpu-a"]
    assert item.pop("unknown")["serverModel"] == "no-agent"
    assert item == {
        "name": "gpu-a",
        "status": "Ready",
        "models": ["NVIDIA A10"],
        "schemes": ["whole"],
        "cards": {"total": 4, "held": 3, "free": 1, "unhealthy": 0, "exact": True},
        "partial": False,
        "created": None,
        "roles": [],
        "ip": "192.0.2.1",
        "cpuCores": 16,
        "memoryBytes": 64 << 30,
        "kubeletVersion": None,
        "labels": {"nvidia.com/gpu.product": "NVIDIA-A10", "pool": "train"},
        "agent": None,
        "serverModel": None,
        "bmcAddress": None,
        "network": {"type": None, "interfaces": None, "switchName": None},
        "containerStorage": {"usedBytes": None, "totalBytes": None},
        "cacheRoots": None,
        "mountPaths": None,
        "mountSwitch": None,
        "diskBytes": None,
        "group": "default",
        "purpose": "both",
        "computeStatus": "partial",
        "configuration": {"devicePlugin": "ok", "agent": None, "metrics": None},
    }


def test_the_fields_of_a_pod(xpuview):
    pods = xpuview.items("pods", *xpuview.save(*small_cluster()))
    assert list(pods) == ["chat", "done", "train"]
    assert pods["done"]["share"] == 0
    assert pods["train"] == {
        "namespace": "vision",
        "name": "train",
        "ready": 0,
        "containers": 1,
        "status": "Running",
        "phase": "Running",
        "restarts": 0,
        "lastRestart": None,
        "created": None,
        "node": "gpu-a",
        "models": ["NVIDIA A10"],
        "share": 2,
        "requests": {"nvidia.com/gpu": "2"},
        "cards": None,
        "ip": None,
        "uid": None,
        "deleted": False,
        "job": {
            "name": "train",
            "kind": "Pod",
            "apiVersion": "v1",
            "uid": None,
            "cronJob": None,
            "confirmed": True,
        },
        "queue": None,
        "queueSystem": None,
        **dict.fromkeys(("busy", "busyOf", "memoryUsedBytes", "memoryOf", "temperatureCelsius")),
        **dict.fromkeys(("powerWatts", "powerOf", "usage")),
        "usageNote": "there are no readings",
    }


def test_unknown_is_never_zero(xpuview):
    saved = xpuview.save(node("a", 8))
    for row in (
        table(xpuview.text("nodes", *saved))[0],
        next(csv.DictReader(xpuview.text("nodes -o csv", *saved).splitlines())),
    ):
        assert (row["MODEL"], row["TOTAL"], row["HELD"], row["FREE"]) == ("N/A", "8", "N/A", "N/A")
    described = xpuview.text("describe node a", *saved)
    assert "Holders:     N/A" in described and "(0%)" not in described


def test_describe_gives_accelerators_a_percentage_and_other_resources_none(xpuview):
    resources = {"huawei.com/Ascend910": 100, "rdma/hca": 4}
    saved = xpuview.save(
        node("a", resources=resources),
        pod("p", "a", limits={"huawei.com/Ascend910": 29, "rdma/hca": 1}),
    )
    rows = [line.split() for line in xpuview.text("describe node a", *saved).splitlines()]
    assert ["huawei.com/Ascend910", "29", "(29%)", "29", "(29%)"] in rows
    assert ["rdma/hca", "1", "1"] in rows


@pytest.mark.parametrize(
    ("key", "names"),
    [
        ("name", "n-2 n-9 n-10 virtual"),
        ("-.metadata.name", "virtual n-10 n-9 n-2"),
        ("TOTAL", "n-10 n-9 n-2 virtual"),
        ("-cards.free", "n-2 n-10 n-9 virtual"),
        ("held,-name", "virtual n-10 n-2 n-9"),
        ("age", "n-9 n-2 n-10 virtual"),
        ("{.metadata.creationTimestamp}", "n-10 n-2 n-9 virtual"),
    ],
)
def test_sorting(xpuview, key, names):
    nodes = [
        node("n-10", 2),
        node("n-2", 16),
        node("n-9", 4),
        node("virtual", 9, labels={"type": "virtual-kubelet"}),
    ]
    for year, item in enumerate(nodes[:3], 2020):
        item["metadata"]["creationTimestamp"] = f"{year}-01-01T00:00:00Z"
    saved = xpuview.save(*nodes, pod("p", "n-9", 3))
    assert list(xpuview.items("nodes --sort-by", key, *saved)) == names.split()
    rows = xpuview.text("nodes --no-headers --sort-by", key, *saved).splitlines()
    assert [row.split()[0] for row in rows] == names.split()


@pytest.mark.parametrize("command", ["top node", "nodes", "pods"])
def test_every_list_takes_every_list_flag(xpuview, command):
    saved = xpuview.save(*small_cluster())
    selector = "job=train" if command == "pods" else "pool=train"
    for form in ("table", "wide", "csv"):
        (row,) = xpuview.text(
            f"{command} --no-headers --sort-by=-name -l {selector} -o {form}", *saved
        ).splitlines()
        assert "gpu-a" in row


def test_wide_characters_align(xpuview):
    def width(text):
        return sum(
            0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
            for c in text
        )

    saved = xpuview.save(*(node(name, 1) for name in ("昇腾节点", "cafe\u0301", "plain", "🚀")))
    rows = xpuview.text("nodes --no-headers", *saved).splitlines()
    assert [width(row[: row.index("Ready")]) for row in rows] == [10] * 4


@pytest.mark.parametrize("form", ["", "-o json", "-o yaml", "-o csv"])
def test_no_control_character_reaches_the_terminal(xpuview, form):
    nasty = "a\x1b[2J\x07\r\n\x9b\u202e\x7fz"
    labels = {"nvidia.com/gpu.product": nasty, "kubernetes.io/role": nasty}
    saved = xpuview.save(
        node(nasty, 2, labels=labels),
        pod(nasty, nasty, nasty, namespace=nasty),
        event("e", nasty, nasty),
    )
    for command in COMMANDS[:-1] if "csv" in form else COMMANDS:
        done = xpuview.run(f"{command} {form}", *saved)
        assert done.stdout and not set(done.stdout + done.stderr) & set("\x1b\x07\r\x9b\u202e\x7f")
    assert list(xpuview.items("nodes", *saved)) == [nasty]
    assert yaml.safe_load(xpuview.text("nodes -o yaml", *saved))["items"][0]["name"] == nasty


def test_yaml_keeps_text_that_looks_like_something_else(xpuview):
    values = [
        "no",
        "1.10",
        "0x1F",
        "null",
        "~",
        "",
        "a: b",
        "- x",
        "2026-01-01",
        "1e3",
        "On",
        " x",
        "#",
        "*a",
        "<<",
    ]
    labels = {value: value for value in values}
    assert (
        yaml.safe_load(xpuview.text("nodes -o yaml", *xpuview.save(node("a", labels=labels))))[
            "items"
        ][0]["labels"]
        == labels
    )


def test_csv_holds_no_formula(xpuview):
    names = ["+1", '=HYPERLINK("x","y")', "@SUM(A1)", "a,b", "x;=1+1"]
    rows = csv.DictReader(
        xpuview.text("nodes -o csv", *xpuview.save(*map(node, names))).splitlines()
    )
    assert [row["NAME"] for row in rows] == [
        "'+1",
        '\'=HYPERLINK("x","y")',
        "'@SUM(A1)",
        "a,b",
        "x;'=1+1",
    ]


@pytest.mark.parametrize("command", COMMANDS)
def test_the_demo_is_marked_as_made_up(xpuview, command):
    done = xpuview.run(f"{command} --demo")
    assert "h100-1" in done.stdout
    assert (
        done.stderr == "xpuview: warning: this is the built-in demo cluster: all of it is made up\n"
    )


def test_the_demos_pods_add_up_to_its_nodes(xpuview):
    held = sum(item["cards"]["held"] for item in xpuview.json("nodes --demo")["items"])
    assert sum(item["share"] for item in xpuview.json("pods --demo")["items"]) == pytest.approx(
        held
    )
    assert held > 0


def test_a_full_disk_is_an_error_and_a_closed_pipe_is_not(xpuview):
    command = xpuview.command("nodes -o json", *xpuview.save(*(node(f"n-{i}") for i in range(500))))
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            command, env=xpuview.env, stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 1 and "No space left" in done.stderr
    with subprocess.Popen(
        command, env=xpuview.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_missing_name_fails_after_the_rest_is_shown(xpuview):
    saved = xpuview.save(*small_cluster())
    for command, found in (("nodes", "gpu-a"), ("describe node", "gpu-a"), ("pods", "web")):
        done = xpuview.run(f"{command} {found} typo -o json", *saved, status=1)
        assert [item["name"] for item in json.loads(done.stdout)["items"]] == [found]
        assert "typo" in done.stderr
