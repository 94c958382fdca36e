"""`groups`, `--group` on the other views, and what `nodes` says of each node."""

import csv
import io

import pytest

from grouped import RULES, SERVE, TRAIN, cluster, complaints, config_map, settings, text_of
from harness import table
from objects import GPU, node, pod
from records import features, job
from reports import Reporter, sample
from series import dcgm, exposition
from served import Served

SLICED = features("Tesla-T4-SHARED", 2, replicas=4, sharing_strategy="time-slicing")


@pytest.fixture
def grouped(lab, admin):
    lab.load([*cluster(), config_map(text_of(TRAIN | RULES | {"tags": ["ib"]}, SERVE))])
    return admin


def test_the_fields_of_a_group(grouped):
    groups = grouped.items("groups")
    assert groups["train"] == {
        "name": "train",
        "origin": "configmap",
        "selector": "pool=train",
        "purpose": "training",
        "nodes": 2,
        "readyNodes": 2,
        "cpuCores": 32,
        "cpuLimit": {"permitted": 1.5, "actual": 1.75},
        "cards": {"total": 8, "held": 3, "free": 5, "unhealthy": 0, "exact": True},
        "models": ["NVIDIA A10"],
        "jobs": 2,
        "reuse": {"shared": False, "schemes": []},
        "tags": ["ib"],
        "sharing": {"open": False, "namespaces": ["vision"]},
        "status": "ok",
        "timeouts": {"runSeconds": 86400, "idleSeconds": None},
        "violations": 3,
        "undecided": 0,
    }
    assert [groups["serve"][key] for key in ("cpuLimit", "sharing", "timeouts")] == [None] * 3
    assert groups["default"]["sharing"] == {"open": True, "namespaces": []}


def test_the_table_its_order_and_its_csv(grouped):
    rows = table(grouped.text("groups --sort-by -cpuLimit.actual"))
    assert [" ".join(row.values()) for row in rows] == [
        "train training 2 32 1.75/1.5 3/8 2 exclusive ib vision ok 1d <none> 3",
        "default both 1 16 0/any 0/0 0 exclusive <none> <all> ok <none> <none> 0",
        "serve inference 1 16 N/A 1/2 1 exclusive <none> N/A ok N/A N/A 0",
    ]
    [row] = csv.DictReader(io.StringIO(grouped.text("groups train -o csv")))
    titles = ("CPU_LIMIT", "CPU_PERMITTED", "HELD", "TOTAL", "MAX_RUN")
    assert [row[title] for title in titles] == ["1.75", "1.5", "3", "8", "86400"]


def test_status_and_reuse(xpuview):
    nodes = [
        node("sliced", 8, labels=SLICED | {"g": "sliced"}),
        node("sick", 2, allocatable={GPU: 1}, labels={"g": "sick"}),
        node("shut", 2, unschedulable=True, labels={"g": "shut"}),
        node("gone", 2, ready="Unknown", labels={"g": "gone"}),
    ]
    names = ("sliced", "sick", "shut", "gone", "unused")
    flags = settings(xpuview, *({"name": name, "nodes": f"g={name}"} for name in names))
    sharers = [pod(name, "sliced", 1) for name in "ab"]
    groups = xpuview.items("groups", *xpuview.save(*nodes, *sharers), *flags)
    statuses = [groups[name]["status"] for name in names]
    assert statuses == ["ok", "degraded", "degraded", "down", "empty"]
    assert groups["sliced"]["reuse"] == {"shared": True, "schemes": ["time-slicing"]}
    assert groups["sliced"]["marks"] == {"total": None, "held": None, "free": "at-least"}


def test_without_pods_what_rests_on_them_is_unknown(xpuview):
    flags = *xpuview.save(*cluster()[:4]), *settings(xpuview, TRAIN | RULES)
    group = xpuview.items("groups", *flags)["train"]
    assert group["cards"] == {
        "total": 8,
        "held": None,
        "free": None,
        "unhealthy": 0,
        "exact": False,
    }
    assert (group["jobs"], group["violations"], group["cpuLimit"]["actual"]) == (None, None, None)
    assert "no violations are known" in xpuview.run("violations", *flags).stderr


@pytest.mark.parametrize(
    ("words", "inside", "outside"),
    [
        *((words, "t-1", "s-1") for words in ("nodes", "cards", "top node", "describe node")),
        *((words, "long", "chat") for words in ("pods -A", "top job -A", "pods -A --by job")),
        ("pods -n speech", "guest", "chat"),
        ("idle", "long", "chat"),
        *((words, "A10", "T4") for words in ("free", "summary")),
        *((words, "t-1", "s-1") for words in ("sources", "processes", "images", "data", "mounts")),
    ],
)
def test_group_narrows_each_view(grouped, words, inside, outside):
    def shown(*flags):
        done = grouped.run(words, *flags)
        return done.stdout + done.stderr

    text = shown("--group", "train")
    assert inside in text and outside not in text
    assert outside in shown("--group", "train,serve")
    message = "there is no group 'trian'. The groups are: default, serve, train"
    assert message in grouped.error(words, "--group", "trian")


def test_group_goes_with_names_and_selectors(lab, admin):
    pool = "karpenter.sh/nodepool"
    lab.load([node("a", labels={pool: "one", "x": "y"}), node("b", labels={pool: "two"})])
    assert list(admin.items("nodes -l x=y --group one")) == ["a"]
    assert admin.items("nodes -l x=y --group two") == {}


def test_waiting_work_is_of_each_group_that_could_run_it(xpuview):
    def waiting(name, **more):
        return pod(name, None, phase="Pending", **more)

    saved = xpuview.save(
        *cluster()[:4],
        waiting("picky", gpus=1, nodeSelector={"pool": "train"}),
        waiting("easy", gpus=2),
        job("queued", 1, suspend=True, labels={"kueue.x-k8s.io/queue-name": "q"}),
    )
    flags = *saved, *settings(xpuview, TRAIN, SERVE)
    for group, pods in (("train", ["easy", "picky"]), ("serve", ["easy"]), ("default", [])):
        assert list(xpuview.items("pods --group", group, *flags)) == pods
        demand = xpuview.json("free --group", group, *flags)["waiting"]
        assert sum(row["pods"] for row in demand if row["state"] == "pending") == len(pods)
        assert ("queued" in xpuview.text("top job --group", group, *flags)) == bool(pods)


def test_a_watch_follows_a_pod_into_its_group_or_out(lab, grouped):
    lab.load([pod(name, None, 1, phase="Pending") for name in ("comes", "goes")])
    with grouped.follow("pods -A -w --group serve") as watch:
        watch.expect("goes")
        for name, on in (("comes", "s-1"), ("goes", "t-1")):
            binding = {"metadata": {"name": name}, "target": {"kind": "Node", "name": on}}
            lab.api.call("POST", f"/api/v1/namespaces/default/pods/{name}/binding", binding)
        watch.expect("comes .* s-1")
        watch.expect("goes .* Unselected")


def test_groups_are_completed(grouped):
    assert grouped.text("__complete nodes --group", "").split() == ["default", "serve", "train"]
    assert grouped.text("__complete violations", "t").split() == ["train"]


def test_a_nodes_purpose_is_its_label_or_else_its_groups(xpuview):
    labels = {"own": "Inference", "bad": "fun"}
    saved = xpuview.save(
        node("plain", labels={"pool": "train"}),
        *(node(name, labels={"pool": "train", "xpuview/purpose": labels[name]}) for name in labels),
    )
    answer = xpuview.json("nodes", *saved, *settings(xpuview, TRAIN))
    purposes = {item["name"]: item["purpose"] for item in answer["items"]}
    assert purposes == {"plain": "training", "own": "inference", "bad": "training"}
    [(code, message)] = complaints(answer)
    assert code == "bad-group" and "xpuview/purpose" in message and " bad," in message


def test_compute_status(xpuview):
    saved = xpuview.save(
        *(node(name, 2) for name in ("idle", "partial", "full")),
        node("unavailable", 2, unschedulable=True),
        node("plain"),
        pod("one", "partial", 1),
        pod("two", "full", 2),
    )
    nodes = xpuview.items("nodes", *saved)
    plain = nodes.pop("plain")
    assert [name for name in nodes if nodes[name]["computeStatus"] != name] == []
    assert (plain["computeStatus"], plain["unknown"]["computeStatus"]) == (None, "no-cards")
    unread = xpuview.items("nodes", *xpuview.save(node("a", 2)))["a"]
    assert (unread["computeStatus"], unread["unknown"]["computeStatus"]) == (None, "not-listed")


def test_an_inference_node_has_four_facts_only_from_an_agent(xpuview):
    paths = ("computeStatus", "mountPaths", "mountSwitch", "network.interfaces")
    with Served(xpuview, *xpuview.save(*cluster()), settings={"groups": [TRAIN, SERVE]}) as server:
        nodes = server.client.items("nodes")
        assert [nodes["s-1"]["unknown"][path] for path in paths] == ["inference-node"] * 4
        assert [nodes["t-1"]["unknown"].get(path) for path in paths] == [None, *["no-agent"] * 3]
        machine = {"interfaces": [{"name": "eth0", "type": "Ethernet"}]}
        Reporter(server, "s-1").report(machine=machine, datasets={"roots": ["/cache"]})
        Reporter(server, "t-1").report()
        nodes = server.client.items("nodes")
        assert [nodes["s-1"][path] for path in paths[:3]] == ["partial", ["/cache"], True]
        assert nodes["s-1"]["unknown"].keys().isdisjoint(paths)
        assert nodes["s-1"]["unknown"]["bmcAddress"] == "not-reported"
        assert (nodes["t-1"]["mountPaths"], nodes["t-1"]["mountSwitch"]) == ([], False)
        [row] = table(server.client.text("nodes s-1 -o wide"))
        titles = ("GROUP", "PURPOSE", "COMPUTE", "CACHE", "MOUNT_SWITCH")
        assert [row[title] for title in titles] == ["serve", "inference", "partial", "/cache", "on"]


@pytest.mark.parametrize("case", ["--demo", "arena", "dra", "hami", "nodes-only", "vendors"])
def test_each_fact_that_is_null_has_a_reason_and_no_other(xpuview, case, pytestconfig):
    saved = pytestconfig.rootpath / "tests/cases" / case / "cluster.json"
    paths = (
        "status ip cpuCores memoryBytes diskBytes models group purpose computeStatus serverModel "
        "bmcAddress mountPaths mountSwitch cards.total cards.held cards.free cards.unhealthy "
        "network.type network.interfaces network.switchName configuration.devicePlugin "
        "configuration.agent configuration.metrics"
    )
    items = xpuview.json("nodes", *([case] if case == "--demo" else ["-f", saved]))["items"]
    assert items
    for item in items:
        nulls = {"containerStorage"} if None in item["containerStorage"].values() else set()
        for path in paths.split():
            key, _, inner = path.partition(".")
            if (item[key][inner] if inner else item[key]) is None:
                nulls.add(path)
        assert item["unknown"].keys() == nulls


def test_configuration_agrees_with_sources(xpuview):
    saved = xpuview.save(
        *(node(name, 2) for name in ("whole", "half", "unseen", "agent")),
        node("unplugged", 2, allocatable={GPU: 0}),
        pod("web", "whole"),
    )
    scrape = xpuview.home / "scrape.txt"
    scrape.write_text(exposition([*dcgm("whole", 0, 5), *dcgm("whole", 1, 5), *dcgm("half", 0, 5)]))
    with Served(xpuview, *saved, "--metrics-file", scrape) as server:
        Reporter(server, "agent").report(cards=[sample(0), sample(1)])
        troubled = Reporter(server, "half")
        troubled.states["images"] = "failed"
        troubled.report()
        sources = server.client.json("sources")["items"]
        nodes = server.client.items("nodes")
    assert {name: list(item["configuration"].values()) for name, item in nodes.items()} == {
        "agent": ["ok", "ok", "ok"],
        "half": ["ok", "partial", "partial"],
        "unplugged": ["failed", "absent", "absent"],
        "unseen": ["ok", "absent", "absent"],
        "whole": ["ok", "absent", "ok"],
    }
    assert {
        (row["node"], row["kind"], row["state"])
        for row in sources
        if row["node"] and row["state"] != "ok"
    } == {
        ("half", "collector", "failed"),
        ("half", "node", "partial"),
        ("unplugged", "plugin", "failed"),
        ("unplugged", "node", "absent"),
        ("unseen", "node", "absent"),
    }
