"""The queries of dashboards and alerts, in a real Prometheus that scrapes real servers."""

import contextlib
import re
from collections import Counter
from statistics import mean
from types import SimpleNamespace

import pytest
import yaml

from exporter import Exporter, refusing_address
from harness import Xpuview, eventually
from objects import GPU, node, pod
from prometheus import Prometheus, Target
from records import HAMI_POD, features, hami_node
from scrapes import MIB, pick
from series import dcgm, exposition, holder
from served import Served
from viewer import BOARDS, DEPLOY, RULES, Moment, Viewer

EXACT, BOUND = "exact", "bound or estimate"
LONG_AGO = 1577836800  # 2020-01-01.
H100 = "NVIDIA H100 80GB HBM3"


def vague_cluster():
    """One node has readings, one has none, and what is held of the third is unknown."""
    created = {"creationTimestamp": "2020-01-01T00:00:00Z"}
    return [
        node("seen", 2, labels=features("NVIDIA-A10", 2)),
        node("unseen", 4, labels=features("Tesla-T4", 4), allocatable={GPU: 3}),
        hami_node("garbled", "GPU-garbled", model="NVIDIA L40"),
        pod("train", "seen", 1, namespace="vision"),
        pod("nap", "seen", 1, namespace="vision"),
        pod("dark", "unseen", 2, namespace="speech"),
        pod("odd", "garbled", 1, namespace="search", notes={HAMI_POD: "nonsense"}),
        pod("wait", None, 4, namespace="speech", phase="Pending", meta=created),
    ]


def stale_copy(text):
    """What a replica would serve whose watch has long been down: here, 99 for every figure."""
    text = re.sub(r"^(xpuview_(model|node|card|workload)_.*) \S+$", r"\1 99", text, flags=re.M)
    text = re.sub(r"^(xpuview_as_of_timestamp_seconds) .*", rf"\1 {LONG_AGO}", text, flags=re.M)
    return text.replace("\nxpuview_stale 0", "\nxpuview_stale 1")


def follower_copy(text):
    """A follower whose figures differ from its leader's, and that was scraped after it."""
    as_of = float(re.search(r"^xpuview_as_of_timestamp_seconds (.*)", text, flags=re.M)[1])
    text = stale_copy(text).replace(f"_seconds {LONG_AGO}\n", f"_seconds {as_of + 100}\n")
    return re.sub(r"^(xpuview_stale|xpuview_leader) 1", r"\1 0", text, flags=re.M)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """Two replicas of the demo, in one Prometheus `alone` and in one with a `fleet` of clusters."""
    xpuview = Xpuview(tmp_path_factory.mktemp("monitored"))
    readings = dcgm("seen", 0, 80, holder("train", "vision")) + dcgm(
        "seen", 1, 0, holder("nap", "vision")
    )
    with contextlib.ExitStack() as stack:
        exporter = stack.enter_context(Exporter(exposition(readings)))
        broken = f"http://{stack.enter_context(refusing_address())}"
        sources = ("--exporter", exporter.url, "--exporter", broken)
        first, second, vague = servers = [
            stack.enter_context(Served(xpuview, *flags))
            for flags in (["--demo"], ["--demo"], [*xpuview.save(*vague_cluster()), *sources])
        ]
        for one in servers:
            eventually(lambda s=one: "\nxpuview_card_busy_ratio" in s.call("GET", "/metrics").text)
        stale, follower = (
            stack.enter_context(Exporter(copy(first.call("GET", "/metrics").text)))
            for copy in (stale_copy, follower_copy)
        )

        def target(port, honor_labels=True, **labels):
            """With the labels that the Prometheus Operator gives it."""
            own = {"job": "xpuview", "namespace": "monitoring", "pod": f"xpuview-{port}"}
            return Target(f"127.0.0.1:{port}", own | labels, honor_labels=honor_labels)

        alone = Prometheus([target(first.port), target(second.port)], interval="1s")
        fleet = Prometheus(
            [
                *(target(port, cluster="demo") for port in (first.port, second.port)),
                target(follower.server_port, cluster="demo"),
                *(target(stale.server_port, cluster=name) for name in ("demo", "frozen")),
                target(vague.port, cluster="vague"),
                target(vague.port, honor_labels=False, cluster="overwritten"),
            ],
            interval="1s",
        )
        for prometheus in (alone, fleet):
            stack.enter_context(prometheus)
        yield SimpleNamespace(demo=first, vague=vague, alone=Moment(alone), fleet=Moment(fleet))


@pytest.fixture(params=["alone", "fleet"])
def view(request, world):
    """Opens a dashboard on the demo. `view.cluster` is how legends begin."""

    def opened(board, **chosen):
        cluster = {"cluster": ["demo"]} if request.param == "fleet" else {}
        return Viewer(getattr(world, request.param), board, **cluster, **chosen)

    opened.cluster = "demo " if request.param == "fleet" else ""
    return opened


def known(**figures):
    return {
        name.replace("_", " "): round(value, 5)
        for name, value in figures.items()
        if value is not None
    }


def mark(is_exact):
    return EXACT if is_exact else BOUND


@pytest.mark.parametrize("board", BOARDS)
def test_every_query_returns_data(view, board):
    viewer = view(board)
    targets = [(title, one) for title, panel in viewer.panels.items() for one in panel["targets"]]
    assert len(targets) > 10
    assert [title for title, target in targets if not viewer.series(target)] == []
    for name in set(viewer.variables) - {"datasource", "cluster"}:
        assert viewer.options(name)


def test_the_overview_agrees_with_free_and_nodes(view, world):
    viewer, free = view("cluster"), world.demo.get("/v1/free")["items"]
    assert viewer.table("Models", "model") == {
        row["model"]: known(
            **{key.capitalize(): row[key] for key in ("held", "free", "usable")},
            Cards=row["total"],
            Pending=row["pending"]["cards"],
            Queued=row["queued"]["cards"],
            Supply=row["exact"],
        )
        for row in free
    }
    sums = {key: sum(row[key] for row in free) for key in ("total", "held", "free", "usable")}
    assert [viewer.stat(title) for title in ("Cards", "Held", "Free", "Usable")] == [
        (value, BOUND) for value in sums.values()
    ]
    assert list(viewer.lines("Cards, held and free").values()) == list(sums.values())[:3]
    assert viewer.lines("Free by model") == {
        f"{row['model']} ({mark(row['exact'])})": row["free"] for row in free
    }
    assert viewer.lines("Cards wanted of one model alone") == {
        f"{row['model']} {state}": row[state]["cards"]
        for row in free
        for state in ("pending", "queued")
    }
    nodes = [one for one in world.demo.get("/v1/nodes")["items"] if one["cards"]["total"]]
    assert {
        name: pick(row, "Cards", "Held", "Free")
        for name, row in viewer.table("Nodes", "node").items()
    } == {one["name"]: pick(one["cards"], "total", "held", "free") for one in nodes}
    unhealthy = sum(one["cards"]["unhealthy"] for one in nodes)
    assert (viewer.stat("Unhealthy cards"), unhealthy) == ((1, EXACT), 1)
    # The demo's one open fault is a notice.
    quiet = ("Missing cards", "Withheld cards", "Open faults", "Clusters silent or stale")
    assert [viewer.stat(title) for title in quiet] == [0, 0, 0, 0]
    assert view("cluster", model=["NVIDIA A10", "Ascend 910B3"]).stat("Free") == (6, EXACT)


def test_devices_agree_with_cards(view, world):
    viewer, cards = view("devices"), world.demo.get("/v1/cards")["items"]
    named = [card for card in cards if card["uuid"] or card["index"] is not None]
    assert viewer.table("Each card", "node", "uuid", "index") == {
        (card["node"], card["uuid"], None if card["index"] is None else str(card["index"])): known(
            Busy=card["busy"],
            Held=card["held"],
            Memory_used=card["memoryUsedBytes"],
            Memory=card["memoryTotalBytes"],
            Temperature=card["temperatureCelsius"],
            Power=card["powerWatts"],
            Health=card["healthy"],
        )
        for card in named
    }

    def values(key, **where):
        chosen = [card for card in cards if card | where == card]
        return [card[key] for card in chosen if card[key] is not None]

    for one in (viewer, view("cluster")):
        assert one.stat("Cards measured") == len(values("busy")) < len(cards)
        assert one.stat("Busy, of those measured") == round(mean(values("busy")), 5)
    assert view("cluster").lines("Busy by model, of the cards measured") == {
        model: round(mean(values("busy", model=model)), 5)
        for model in set(values("model"))
        if values("busy", model=model)
    }
    assert viewer.stat("Cards") == (len(cards), BOUND)
    assert viewer.stat("Memory used") == (sum(values("memoryUsedBytes")), BOUND)
    assert viewer.stat("Hottest, of those measured") == max(values("temperatureCelsius"))
    assert viewer.table("Open faults, of any model", "node", "level") == {
        ("h100-4", "notice"): {"Faults": 1}
    }
    one_node = view("devices", node=["h100-2"])
    assert one_node.options("model") == [H100]
    assert one_node.stat("Power") == (sum(values("powerWatts", node="h100-2")), EXACT)
    for title, key in (
        *(("Busy", "busy"), ("Memory", "memoryUsedBytes")),
        *(("Temperature", "temperatureCelsius"), ("Power draw", "powerWatts")),
    ):
        assert one_node.lines(title) == {
            f"{view.cluster}h100-2 {card['index']} {card['uuid']}": card[key]
            for card in cards
            if card["node"] == "h100-2"
        }


def test_workloads_agree_with_pods_and_idle(view, world):
    viewer = view("workloads")
    pods = [one for one in world.demo.get("/v1/pods?all-namespaces")["items"] if one["share"]]
    # And one that has held for less than the window of `idle`. One that is on standby is not.
    idle = {one["pod"] for one in world.demo.get("/v1/idle")["items"]} | {"finetune-0"}
    jobs, expected = {}, {}
    for one in pods:
        jobs.setdefault((one["namespace"], "{kind}/{name}".format(**one["job"])), []).append(one)
    for key, members in jobs.items():
        seen = [one for one in members if one["busy"] is not None]
        measured = sum(one["share"] for one in seen)
        has_memory = all(one["memoryOf"] == "pod" for one in members)
        expected[key] = known(
            Held=sum(one["share"] for one in members),
            Measured=measured,
            Busy=sum(one["share"] * one["busy"] for one in seen) / measured if seen else None,
            Idle_now=sum(one["share"] for one in seen if one["name"] in idle) if seen else None,
            Memory=sum(one["memoryUsedBytes"] for one in members) if has_memory else None,
        )
    assert viewer.table("Workloads", "namespace", "workload") == expected
    assert expected["vision", "Job/ocr"] == {"Held": 0.25, "Measured": 0}
    for title, column, suffix in (
        ("Busy by workload, of the shares measured", "Busy", ""),
        ("Card memory by workload", "Memory", f" ({EXACT})"),
    ):
        assert viewer.lines(title) == {
            f"{view.cluster}{' '.join(key)}{suffix}": row[column]
            for key, row in expected.items()
            if column in row
        }
    held, busy = Counter(), Counter()
    for one in pods:
        held[f"{one['namespace']} ({EXACT})"] += one["share"]
        is_whole = one["namespace"] != "vision"
        busy[f"{one['namespace']} ({mark(is_whole)})"] += one["share"] * (one["busy"] or 0)
    assert viewer.lines("Cards held by namespace") == held
    assert viewer.lines("Cards busy by namespace") == pytest.approx(busy)
    assert viewer.stat("Cards held") == (held.total(), EXACT)
    assert viewer.stat("Cards busy") == (pytest.approx(busy.total()), BOUND)
    assert viewer.stat("Cards idle just now") == (4.75, BOUND)
    assert set(viewer.table("Holders that are idle just now", "holder")) == idle
    speech = view("workloads", namespace=["speech"], model=[H100])
    assert speech.stat("Cards idle just now") == (2, EXACT)

    waits = world.demo.get("/v1/summary?waiting=1s")["longWaits"]
    table = viewer.table("Waiting, for any model", "namespace", "workload", "state")
    assert {key: pick(row, "Pods", "Cards") for key, row in table.items()} == {
        (one["namespace"], "{kind}/{name}".format(**one["job"]), one["state"]): pick(
            one, "pods", "cards"
        )
        for one in waits
    }
    assert [one.stat("Pods pending, for any model") for one in (viewer, speech)] == [1, 0]


def test_scrape_status_agrees_with_sources(view, world):
    viewer, sources = view("sources"), world.demo.get("/v1/sources")["items"]
    # These two are in the table of replicas.
    sources = [one for one in sources if one["kind"] not in ("server", "ledger")]
    working = Counter(one["kind"] for one in sources if one["state"] == "ok")
    assert [
        viewer.stat(title) for title in ("Exporters up", "Agents up", "Sources in trouble")
    ] == [
        *pick(working, "exporter", "agent"),
        2,
    ]
    broken = world.demo.get("/v1/summary")["brokenSources"]
    assert set(viewer.table("In trouble", "kind", "name", "state")) == {
        pick(one, "kind", "name", "state") for one in broken
    }
    down = viewer.lines("Sources that are down, by kind")
    assert down == dict.fromkeys(working, 0) | {"node": len(broken)}
    rows = viewer.table("Each source", "kind", "name")
    assert {key for key, row in rows.items() if "Age" in row} == {
        pick(one, "kind", "name") for one in sources if one["lastSeen"]
    }
    cards = world.demo.get("/v1/cards")["items"]
    measured = Counter(card["node"] for card in cards if card["busy"] is not None)
    assert viewer.table("Cards measured by node", "node") == {
        name: known(Coverage=measured[name] / count, Measured=measured[name], Cards=count)
        for name, count in Counter(card["node"] for card in cards).items()
    }
    replicas = viewer.table("Replicas of the server", "instance")
    states = sorted((row["Figures"], row["Role"]) for row in replicas.values())
    assert states == [(0, 1), (1, 0)] * bool(view.cluster) + [(1, 1), (1, 1)]
    assert view("sources", node=["h100-1"]).stat("Sources in trouble") == 0


def test_clusters_add_up_and_stay_apart(world):
    assert Viewer(world.alone, "cluster").options("cluster") == []
    every = Viewer(world.fleet, "cluster")
    assert every.options("cluster") == ["demo", "frozen", "overwritten", "vague"]
    assert every.stat("Clusters silent or stale") == 1
    both = Viewer(world.fleet, "cluster", cluster=["demo", "vague"], model=["NVIDIA A10"])
    assert (both.stat("Cards"), both.stat("Held")) == ((4 + 2, EXACT), (1 + 2, EXACT))
    assert both.stat("Busy, of those measured") == round((0.01 + 0 + 0.31 + 0 + 0.8 + 0) / 6, 5)
    assert {name: row["Free"] for name, row in both.table("Models", "cluster").items()} == {
        "demo": 2,
        "vague": 0,
    }


def test_unknown_is_never_zero_and_a_bound_says_so(world):
    def vague(board, **chosen):
        return Viewer(world.fleet, board, cluster=["vague"], **chosen)

    assert vague("cluster").stat("Held") == (4, BOUND)
    assert vague("cluster", model=["NVIDIA L40"]).stat("Held") is None
    assert vague("cluster").table("Nodes", "node")["garbled"].keys().isdisjoint({"Held"})
    assert vague("devices").stat("Memory used") == (2048 * MIB, BOUND)
    assert vague("devices", node=["seen"]).stat("Memory used") == (2048 * MIB, EXACT)
    unseen = vague("devices", node=["unseen"])
    assert [unseen.stat(title) for title in ("Busy, of those measured", "Power")] == [None, None]
    workloads = vague("workloads")
    assert workloads.table("Workloads", "workload") == {
        "Pod/train": known(Held=1, Measured=1, Busy=0.8, Idle_now=0, Memory=1024 * MIB),
        "Pod/nap": known(Held=1, Measured=1, Busy=0, Idle_now=1, Memory=1024 * MIB),
        "Pod/dark": known(Held=2, Measured=0),
        "Pod/odd": known(Measured=0),
    }
    assert workloads.stat("Cards held") == (4, BOUND)
    assert workloads.stat("Cards busy") == (0.8, BOUND)
    assert workloads.lines("Cards busy by namespace") == {f"vision ({EXACT})": 0.8}
    speech = vague("workloads", namespace=["speech"])
    assert [speech.stat(title) for title in ("Cards busy", "Cards idle just now")] == [None, None]
    assert vague("sources").stat("Agents up") is None
    waited = workloads.table("Waiting, for any model", "workload")["Pod/wait"]["Waited"]
    assert waited == world.fleet.time - LONG_AGO


def test_a_scrape_that_overwrites_namespaces_shows_none(world):
    viewer = Viewer(world.fleet, "workloads", cluster=["overwritten"])
    assert (viewer.options("namespace"), viewer.lines("Cards held by namespace")) == ([], {})
    assert viewer.stat("Pods pending, for any model") is None


def test_rules_pick_the_right_things_from_real_servers(world):
    def picked(alert, *labels):
        found = [
            one
            for rule in RULES
            if rule["alert"] == alert
            for one, _ in world.fleet.series(rule["expr"])
        ]
        return sorted(
            pick(one, *labels) for one in found if one["cluster"] not in ("frozen", "overwritten")
        )

    assert picked("XpuviewLongIdleHolder", "cluster", "namespace", "holder") == [
        *(("demo", "speech", name) for name in ("captions-1", "finetune-0")),
        *(("demo", "vision", name) for name in ("notebook-0", "segmenter-1")),
        ("vague", "vision", "nap"),
    ]
    assert ("vague", "Pod/wait") in picked("XpuviewLongWait", "cluster", "workload")
    assert ("vague", "unseen") in picked("XpuviewCardUnhealthy", "cluster", "node")
    assert picked("XpuviewExporterSilent", "cluster", "kind") == [("vague", "exporter")]
    assert picked("XpuviewServerStale", "cluster") == [("demo",)]
    for alert in ("AgentSilent", "ReadingsLost", "ServerDown", "LedgerDown", "LabelsOverwritten"):
        assert picked(f"Xpuview{alert}", "cluster") == []
    (overwritten,) = (rule for rule in RULES if rule["alert"] == "XpuviewLabelsOverwritten")
    assert world.fleet.series(overwritten["expr"]) == [({"cluster": "overwritten"}, 1)]


def test_rules_and_their_tests_use_only_what_servers_export(world):
    exported = {}
    for server in (world.demo, world.vague):
        text = server.call("GET", "/metrics").text
        for name, labels in re.findall(r"^(xpuview_\w+)(\{.*\})? ", text, re.M):
            exported.setdefault(name, set()).update(re.findall(r'[{,](\w+)="', labels))
    of_targets = {"cluster", "job", "instance", "exported_namespace", "exported_node"}

    def check_selectors(text):
        """Returns the labels that they have."""
        selectors = re.findall(r"(xpuview_\w+)(\{.*?\})?", text)
        for name, matchers in selectors:
            assert set(re.findall(r'(\w+)[=!~]+"', matchers)) <= exported[name] | of_targets, name
        return of_targets.union(*(exported[name] for name, _ in selectors))

    for rule in RULES:
        lists = re.findall(r"\b(?:by|on) \((.*?)\)", rule["expr"])
        shown = re.findall(r"\$labels\.(\w+)", str(rule["annotations"]))
        assert {*re.findall(r"\w+", " ".join(lists)), *shown} <= check_selectors(rule["expr"])
    for case in yaml.safe_load((DEPLOY / "alerts.test.yaml").read_text())["tests"]:
        for one in case["input_series"]:
            check_selectors(one["series"])
