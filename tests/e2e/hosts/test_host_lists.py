"""`images`, `data`, `mounts`, and what `nodes` says of a node's hardware."""

import csv
import io
import os
import time

import pytest

from harness import table
from lives import await_second
from objects import node
from reports import GIB, Reporter
from served import Served

DAY = 86400
NOW = int(time.time())
DIGEST = "reg.example:5000/a/base@sha256:77aa"
IMAGES = [
    {"id": "sha256:" + "1" * 64, "tags": ["reg.example:5000/a/train:v2", "train:latest"]}
    | {"sizeBytes": 3 * GIB, "inUse": True, "usedBy": ["vision/train"], "uploader": "Ada"}
    | {"created": 1767225600},
    {"id": "sha256:" + "2" * 64, "digests": [DIGEST], "sizeBytes": 1536, "inUse": False}
    | {"unusedSince": NOW - 20 * DAY},
    {"id": "sha256:" + "3" * 64, "tags": ["unknown:1"], "unusedSince": NOW - 20 * DAY},
]
DATASETS = [
    {"path": "/cache/old", "sizeBytes": 5 * GIB, "used": False, "uses": 7}
    | {"cachedAt": 1767225600, "lastUsed": 1767312000, "unusedSince": NOW - 15 * DAY},
    {"path": "/cache/busy", "used": True, "usedBy": ["vision/train"], "uses": 1},
    {"path": "/cache/=doubt\x1b[2J", "note": "the runtime does not answer"},
]
MOUNTS = [
    {"path": "/", "type": "ext4", "totalBytes": 100 * GIB, "usedBytes": 57 * GIB}
    | {"remainingBytes": 38 * GIB, "inodes": 1000, "inodesUsed": 10},
    {"path": "/nfs", "type": "nfs4", "note": "it does not answer"},
]
NOTES = {
    "xpuview/server-model": "Rack 7",
    "xpuview/bmc-address": "198.51.100.9",
    "xpuview/network-type": "RoCE",
    "xpuview/switch-name": "leaf-9",
}


def with_short_list(item):
    item["status"]["images"] = [
        {"names": ["reg.example/big@sha256:88bb", "reg.example/big:1"], "sizeBytes": 7 * GIB},
        {"names": [DIGEST], "sizeBytes": GIB},
    ]
    return item


NODES = [with_short_list(node("agent", notes=NOTES)), with_short_list(node("bare")), node("blank")]


def agent_of(server):
    return Reporter(server, "agent").report(
        images={"images": IMAGES, "storageUsedBytes": 4 * GIB, "storageTotalBytes": 100 * GIB},
        datasets={"roots": ["/cache"], "datasets": DATASETS},
        mounts={"mounts": MOUNTS},
    )


@pytest.fixture
def server(xpuview):
    with Served(xpuview, *xpuview.save(*NODES)) as served:
        served.agent = agent_of(served)
        yield served


def codes(answer):
    return {(warning["code"], warning["object"]) for warning in answer["warnings"]}


def test_images_have_a_row_for_each_tag(server):
    rows = table(server.client.text("images agent"))
    assert [
        [row[key] for key in ("NAME", "TAG", "SIZE", "IN_USE", "UPLOADER")] for row in rows
    ] == [
        ["reg.example:5000/a/base", "<none>", "1.5Ki", "No", "N/A"],
        ["reg.example:5000/a/train", "v2", "3Gi", "Yes", "Ada"],
        ["train", "latest", "3Gi", "Yes", "Ada"],
        ["unknown", "1", "N/A", "N/A", "N/A"],
    ]
    assert {(row["NODE"], row["IP"], row["SOURCE"]) for row in rows} == {
        ("agent", "192.0.2.1", "agent")
    }
    assert [row["CREATED"] for row in rows[:2]] == ["N/A", "2026-01-01T00:00:00Z"]


def short_list(answer):
    keys = ("node", "name", "tag", "sizeBytes", "inUse", "source")
    return [[item[key] for key in keys] for item in answer["items"] if item["node"] == "bare"]


SHORT = [
    ["bare", "reg.example/big", "1", 7 * GIB, None, "node-status"],
    ["bare", "reg.example:5000/a/base", None, GIB, None, "node-status"],
]


def test_without_an_agent_the_nodes_own_list_is_given_and_marked(server, xpuview):
    answer = server.client.json("images")
    assert short_list(answer) == short_list(xpuview.json("images", *xpuview.save(*NODES))) == SHORT
    assert codes(answer) == {("short-list", "bare"), ("no-agent", "blank")}


def test_a_live_clusters_short_lists_are_read_when_they_are_asked_for(admin, lab):
    lab.load(NODES)
    assert short_list(admin.json("images")) == SHORT
    with Served(admin, "--no-metrics") as server:
        agent_of(server)
        answer = server.client.json("images")
        assert short_list(answer) == SHORT
        assert {item["source"] for item in answer["items"] if item["node"] == "agent"} == {"agent"}

        def node_lists(words):
            """The server's watches go on meanwhile."""
            asked = lab.requests(lambda: server.client.json(words))
            return sum(it["verb"] == "list" and "/nodes" in it["requestURI"] for it in asked)

        assert (node_lists("images agent"), node_lists("images")) == (0, 1)


def test_a_collector_that_stops_working_takes_its_list_along(server):
    server.agent.states |= {"images": "failed", "data": "stalled"}
    server.agent.report()
    answer = server.client.json("images agent")
    assert {item["source"] for item in answer["items"]} == {"node-status"}
    assert codes(answer) == {("collector", "agent"), ("short-list", "agent")}
    done = server.client.run("data agent")
    assert done.stdout == "" and "the agent's data collector is stalled on 1 node" in done.stderr
    assert len(server.client.json("mounts")["items"]) == 2
    rows = [row for row in server.client.json("sources")["items"] if row["kind"] == "collector"]
    assert {row["name"]: row["state"] for row in rows} == {"images": "failed", "data": "stalled"}


def test_datasets_are_used_unused_or_unknown(server):
    answer = server.client.json("data")
    assert [
        (item["status"], item["sizeBytes"], item["usageCount"]) for item in answer["items"]
    ] == [
        ("Unused", 5 * GIB, 7),
        ("Used", None, 1),
        (None, None, 0),
    ]
    old = answer["items"][0]
    assert (old["cachedAt"], old["lastUsedAt"]) == ("2026-01-01T00:00:00Z", "2026-01-02T00:00:00Z")
    assert "no agent reports for 2 nodes: bare, blank" in answer["warnings"][0]["message"]
    assert "\x1b" not in server.client.text("data")


@pytest.mark.parametrize(
    ("view", "span", "found"), [("images", "14d", 1), ("data", "2w", 1), ("data", "16d", 0)]
)
def test_unused_for_admits_only_what_is_known_to_be_unused(server, view, span, found):
    assert len(server.client.json(view, "--unused-for", span)["items"]) == found
    assert "with its unit" in server.client.error(view, "--unused-for", "14", status=2)


def test_a_mount_that_does_not_answer_has_no_figures(server):
    root, dead = table(server.client.text("mounts --node agent"))
    assert list(root.values())[2:] == ["/", "ext4", "100Gi", "57Gi", "38Gi", "60%", "1000", "10"]
    assert set(list(dead.values())[4:]) == {"N/A"}
    rows = list(csv.DictReader(io.StringIO(server.client.text("mounts -o csv"))))
    assert rows[1]["NOTE"] == "it does not answer"


def test_a_list_past_the_agents_limit_says_so(server):
    server.agent.report(mounts={"mounts": MOUNTS, "leftOut": 9})
    assert "lacks 9 more" in server.client.run("mounts agent").stderr


def test_an_unknown_node_is_an_error(server):
    assert "no answer for nowhere" in server.client.error("data nowhere")


def test_the_host_goes_before_annotations_and_what_neither_tells_is_unknown(server):
    def facts(name):
        item = server.client.items("nodes")[name]
        return item["serverModel"], item["bmcAddress"], *map(item["network"].get, keys)

    keys = ("type", "switchName")
    assert facts("agent") == tuple(NOTES.values())
    assert facts("bare") == (None,) * 4
    ports = [
        {"name": "eth0", "type": "Ethernet", "up": True, "megabitsPerSecond": 2500},
        {"name": "ib0", "type": "InfiniBand", "up": False},
    ]
    server.agent.report(machine={"model": "Tower 1", "interfaces": ports})
    assert facts("agent") == ("Tower 1", "198.51.100.9", "Ethernet", "leaf-9")
    row = table(server.client.text("nodes agent -o wide"))[0]
    assert [row[key] for key in ("INTERFACES", "STORAGE_USED", "STORAGE", "CACHE", "AGENT")] == [
        *("eth0:2.5G,ib0:down", "4Gi", "100Gi", "/cache", "ok")
    ]
    assert "4Gi of 100Gi used" in server.client.text("describe node agent")


def test_annotations_do_not_survive_anonymizing(xpuview):
    text = xpuview.text("snapshot --anonymize", *xpuview.save(*NODES))
    assert [value for value in NOTES.values() if value in text] == []


@pytest.mark.parametrize("command", ["images", "data", "mounts", "processes", "faults"])
def test_without_a_server_a_list_says_where_agents_report(xpuview, command):
    files = xpuview.save(node("gpu", 1))
    assert "give --endpoint" in xpuview.run(command, *files).stderr
    with Served(xpuview, *files) as server:
        assert "give --endpoint" not in server.client.run(command).stderr


def test_an_agents_age_goes_by_the_clock_beside_an_old_file(xpuview):
    files = xpuview.save(node("gpu", 1))
    os.utime(xpuview.home / files[-1], (1e9, 1e9))
    with Served(xpuview, *files) as server:
        Reporter(server, "gpu").report()
        await_second(int(time.time()) + 2)
        rows = table(server.client.text("sources -o wide").split("\n\n")[0])
        (row,) = [it for it in rows if it["KIND"] == "agent"]
        assert int(row["AGE"].removesuffix("s")) >= 2
