"""`idle`, on a real Prometheus that is back-filled with three hours of history."""

import json
import math
import time
from datetime import UTC, datetime

import pytest

from exporter import Exporter, refusing_address
from objects import node, pod
from prometheus import Prometheus
from readings import complaints, exporter_pod
from records import features, hami_node, hami_pod
from series import (
    BLANK,
    MIB,
    Sample,
    as_scraped,
    card_uuid,
    dcgm,
    dcgm_mig,
    exporter_target,
    exposition,
    hami_card,
    hami_container,
    holder,
    npu,
)
from served import Served

A10, H100 = "NVIDIA A10", "NVIDIA H100 80GB HBM3"
LONG_AGO = 600  # Minutes.


def during(first, last, value, otherwise=0):
    """A value from `first` to `last` minutes ago. None is no sample."""
    return lambda ago: value if first >= ago > last else otherwise


def always(value):
    return lambda _: value


class Cluster:
    """Nodes with a story each. Nothing happens near the edge of a window, which moves as tests run."""

    def __init__(self):
        self.now = int(time.time())
        self.objects = []
        self.exporters = []

    def start(self, item, ago=LONG_AGO):
        when = datetime.fromtimestamp(self.now - 60 * ago, UTC)
        item["status"]["startTime"] = when.strftime("%Y-%m-%dT%H:%M:%SZ")
        self.objects.append(item)

    def add(self, item, scrape, host=None, app="nvidia-dcgm-exporter"):
        """A node, what its exporter published so many minutes ago, and at which address."""
        on, port = item["metadata"]["name"], 9400 + len(self.exporters)
        self.objects += [item, exporter_pod(on, app)]

        def stored(ago):
            samples = scrape(ago)
            target = exporter_target(on, f"198.51.100.{host(ago) if host else 1}:{port}", app)
            return as_scraped(samples, target) if samples else []

        self.exporters.append(stored)

    def whole(self, name, *cards, started=LONG_AGO, named=None, host=None, model=A10, **more):
        """A pod that holds all the cards of a node of the same name. Each card is its percentages."""

        def scrape(ago):
            labels = named(ago) if named else holder(name, more.get("namespace", "default"))
            return [
                sample
                for index, percent in enumerate(card(ago) for card in cards)
                if percent is not None
                for sample in dcgm(name, index, percent, labels, model=model)
            ]

        labels = features(model.replace(" ", "-"), len(cards))
        self.add(node(name, len(cards), labels=labels), scrape, host)
        self.start(pod(name, name, len(cards), **more), started)

    def sliced(self, on, percent):
        """Two pods on a card of four replicas. The exporter names only one."""
        labels = features("NVIDIA-A10-SHARED", 1, replicas=4, sharing_strategy="time-slicing")
        self.add(node(on, 4, labels=labels), lambda _: dcgm(on, 0, percent, holder(f"{on}-1")))
        for number in (1, 2):
            self.start(pod(f"{on}-{number}", on, 1))

    def mig(self, **percents):
        samples = [
            sample
            for instance, (name, percent) in enumerate(percents.items(), 7)
            for sample in dcgm_mig("mig", 0, instance, percent, holder(name.replace("_", "-")))
        ]
        labels = features("NVIDIA-H100-80GB-HBM3-MIG-1g.10gb", 7)
        self.add(node("mig", 7, labels=labels), always(samples))
        for name in percents:
            self.start(pod(name.replace("_", "-"), "mig", 1))

    def hami(self, **percents):
        uuid, samples = card_uuid("hami", 0), hami_card("hami", 0, sum(percents.values()))
        samples += dcgm("hami", 0, sum(percents.values()), holder("hami-idle"))
        for key, percent in percents.items():
            name = key.replace("_", "-")
            samples += hami_container("hami", 0, percent, holder(name))
            self.start(hami_pod(name, "hami", f"{uuid},NVIDIA,9216,25:;"))
        self.add(hami_node("hami", uuid), always(samples), app="hami-device-plugin")

    def virtual(self):
        """dcgm-exporter has each sharer's own GPU_UTIL, and repeats the card's other series."""
        samples = dcgm("virtual", 0, 80)
        for name, percent in (("virtual-idle", 0), ("virtual-busy", 80)):
            labels = samples[0].labels | holder(name) | {"vgpu": name}
            samples.append(Sample("DCGM_FI_DEV_GPU_UTIL", labels, percent))
            samples.append(Sample("DCGM_FI_PROF_GR_ENGINE_ACTIVE", labels, 0.8))
            self.start(pod(name, "virtual", 1))
        labels = features("NVIDIA-A10-SHARED", 1, replicas=4)
        self.add(node("virtual", 4, labels=labels), always(samples))

    def lately_watched(self):
        """HAMi has a container's own series only of late, but its card was idle throughout."""
        uuid, name = card_uuid("late", 0), "lately-watched"
        own = during(10, -60, hami_container("late", 0, 0, holder(name)), [])
        self.add(hami_node("late", uuid), lambda ago: hami_card("late", 0, 1) + own(ago))
        self.start(hami_pod(name, "late", f"{uuid},NVIDIA,6144,0:;"))

    def vnpu(self):
        """The series of a busy chip are repeated with the labels of its idle vNPU's pod."""
        resource, samples = "huawei.com/Ascend310P-4c", npu(0, 60, "vnpu-idle")
        labels = {"id": "0", "v_dev_id": "100", "namespace": "default", "pod_name": "vnpu-idle"}
        samples.append(Sample("vnpu_pod_aicore_utilization", labels, 0))
        self.add(node("vnpu", resources={resource: 2}), always(samples), app="npu-exporter")
        self.start(pod("vnpu-idle", "vnpu", limits={resource: 1}))

    def history(self, hours=3, interval=30):
        """It runs on past the end of these tests, so that the newest sample is always fresh."""
        for seconds in range(-hours * 3600, 600, interval):
            for stored in self.exporters:
                yield from ((self.now + seconds, sample) for sample in stored(-seconds / 60))


def stories():
    cluster = Cluster()
    whole, idle = cluster.whole, always(0)
    whole("forgotten", idle, idle, idle, idle, namespace="vision")
    whole("dear", idle, always(2), model=H100)
    whole("lately-idle", during(180, 90, 95))
    whole("restarted", idle, host=during(180, 30, 2, otherwise=1))
    whole("busy", always(90))
    whole("ticking-over", always(8))
    whole("spike", during(31.5, 31, 100))
    whole("spike-before-restart", during(45.5, 45, 100), host=during(180, 30, 2, otherwise=1))
    whole("half-busy", idle, always(90))
    whole("gap", during(40, 20, None))
    whole("half-gap", idle, during(40, 20, None))
    whole("late-exporter", during(180, 30, None))
    whole("nan", during(40, 20, math.nan))
    whole("blank", during(40, 20, BLANK))
    whole("masked-spike", lambda ago: {30.5: BLANK, 30: 100, 29.5: BLANK}.get(ago, 0))
    whole("spike-amid-nan", lambda ago: {30.5: math.nan, 30: 100, 29.5: math.nan}.get(ago, 0))
    whole(
        "unnamed-spike", during(30.5, 30, 100), named=during(30.5, 30, {}, holder("unnamed-spike"))
    )
    whole("unwatched", always(None))
    whole("newcomer", idle, started=20, named=during(20, -60, holder("newcomer"), {}))
    whole("same-name", idle, started=20)
    whole("heir", idle, started=20, named=during(20, -60, holder("heir"), holder("gone")))
    whole(
        "heir-of-busy",
        during(180, 90, 95),
        started=90,
        named=during(90, -60, holder("heir-of-busy"), holder("gone")),
    )
    whole("late-heir", idle, named=during(20, -60, holder("late-heir"), holder("gone")))
    whole("warm-label", idle, labels={"xpuview/standby": "true"})
    whole("warm-note", idle, notes={"xpuview/standby": "true"})
    whole("warm-busy", always(90), labels={"xpuview/standby": "true"})
    cluster.sliced("quiet-slice", 1)
    cluster.sliced("busy-slice", 60)
    cluster.mig(mig_idle=0, mig_busy=80)
    cluster.virtual()
    cluster.vnpu()
    cluster.lately_watched()
    cluster.hami(hami_idle=0, hami_busy=80)
    unheld = [*dcgm("unheld", 0, 0, used_mib=0), *dcgm("unheld", 1, 75, used_mib=9000)]
    cluster.add(node("unheld", 2, labels=features("NVIDIA-A10", 2)), always(unheld))
    return cluster


# For the default hour and 5%: the share of each.
IDLE = {
    "forgotten": 4,
    "dear": 2,
    "lately-idle": 1,
    "restarted": 1,
    "heir-of-busy": 1,
    "hami-idle": 0.375,
    "virtual-idle": 0.25,
    "vnpu-idle": 0.5,
    "lately-watched": 0.25,
    "quiet-slice-1": 0.25,
    "quiet-slice-2": 0.25,
    "mig-idle": pytest.approx(1 / 7, abs=1e-6),
}
UNDECIDED = {"gap", "half-gap", "late-exporter", "nan", "blank", "unwatched"}
UNDECIDED |= {"masked-spike", "late-heir", "busy-slice-1", "busy-slice-2"}


@pytest.fixture(scope="module")
def filled():
    cluster = stories()
    with Prometheus(history=cluster.history()) as prometheus:
        yield cluster.objects, prometheus.wait().url


@pytest.fixture
def flags(xpuview, filled):
    objects, url = filled
    return *xpuview.save(*objects), "--prometheus", url


def by_pod(rows):
    pods = {row["pod"]: row for row in rows}
    assert len(pods) == len(rows)
    return pods


def shares(rows):
    return {name: row["share"] for name, row in by_pod(rows).items()}


def test_only_those_who_were_idle_throughout_are_listed(xpuview, flags):
    answer = xpuview.json("idle", *flags)
    assert shares(answer["items"]) == IDLE
    assert (answer["windowSeconds"], answer["below"]) == (3600, 0.05)
    dear = by_pod(answer["items"])["dear"]
    assert (dear["namespace"], dear["node"], dear["peakBusy"]) == ("default", "dear", 0.02)
    assert (dear["models"], dear["cost"]) == ([H100], None)


def test_fit_names_idle_jobs_before_busy_ones(xpuview, filled):
    objects, url = filled
    names = {"busy", "lately-idle", "warm-label", "gap"}
    flags = (
        *xpuview.save(*(o for o in objects if o["metadata"]["name"] in names)),
        "--prometheus",
        url,
    )

    def blockers(asker, pods, *source):
        done = asker.run(f"fit -o json --request nvidia.com/gpu=1 --pods {pods}", *source, status=3)
        return {job["job"]["name"]: job["idle"] for job in json.loads(done.stdout)["blockers"]}

    assert blockers(xpuview, 1, *flags) == {"lately-idle": True}
    assert blockers(xpuview, 1, *flags[:2]) == {"busy": None}
    with Served(xpuview, *flags) as server:
        assert blockers(server.client, 1) == {"lately-idle": True}
        everyone = {"lately-idle": True, "busy": False, "warm-label": False, "gap": None}
        assert blockers(server.client, 4) == everyone


def test_what_was_not_measured_throughout_is_undecided(xpuview, flags):
    reasons = {
        name: row["reason"]
        for name, row in by_pod(xpuview.json("idle", *flags)["undecided"]).items()
    }
    assert set(reasons) == UNDECIDED
    assert len({reasons["gap"], reasons["unwatched"], reasons["busy-slice-1"]}) == 3


def test_each_figure_says_what_it_measures(xpuview, flags):
    rows = by_pod(xpuview.json("idle", *flags)["items"])
    expected = {"hami-idle": "pod", "mig-idle": "pod"}
    expected |= {"quiet-slice-1": "card", "quiet-slice-2": "card"}
    assert {name: rows[name]["busyOf"] for name in expected} == expected
    assert rows["quiet-slice-2"]["peakBusy"] == 0.01


def test_warm_workers_and_cards_that_nobody_holds_are_listed_apart(xpuview, flags):
    answer = xpuview.json("idle", *flags)
    assert shares(answer["standby"]) == {"warm-label": 1, "warm-note": 1}
    card = {"node": "unheld", "uuid": card_uuid("unheld", 1), "index": 1, "model": A10}
    card |= {"busy": 0.75, "memoryUsedBytes": 9000 * MIB}
    assert [{key: row[key] for key in card} for row in answer["busyUnheld"]] == [card]


def test_the_most_wasted_come_first_with_their_cost(xpuview, flags):
    prices = [{"model": A10, "perHour": 1.2}, {"model": H100, "perHour": 4}]
    (xpuview.home / "settings.yaml").write_text(json.dumps({"currency": "EUR", "prices": prices}))
    answer = xpuview.json("idle --for 2h --settings settings.yaml", *flags)
    rows = answer["items"]
    assert [(row["pod"], row["cardHours"], row["cost"]) for row in rows[:3]] == [
        ("forgotten", 8, 9.6),
        ("dear", 4, 16),
        ("restarted", 2, 2.4),
    ]
    hours = [row["cardHours"] for row in rows]
    assert hours == sorted(hours, reverse=True)
    assert answer["currency"] == "EUR"
    assert by_pod(rows)["hami-idle"]["cost"] == 0.9


@pytest.mark.parametrize(
    ("words", "more", "fewer"),
    [
        ("--for 2h", set(), {"lately-idle", "heir-of-busy"}),
        (
            "--for 10m",
            {"spike", "spike-before-restart", "newcomer", "same-name", "heir"}
            | {"gap", "half-gap", "late-exporter", "nan", "blank"}
            | {"masked-spike", "spike-amid-nan", "late-heir", "unnamed-spike"},
            set(),
        ),
        # Only two samples fall within it.
        (
            "--for 1m -n vision",
            set(),
            set(IDLE) - {"forgotten"},
        ),
        ("--below 10%", {"ticking-over"}, set()),
        ("--below 2%", set(), {"dear"}),
        ("--below 70%", {"ticking-over", "busy-slice-1", "busy-slice-2"}, set()),
        ("-n vision", set(), set(IDLE) - {"forgotten"}),
    ],
)
def test_the_window_the_threshold_and_the_namespace(xpuview, flags, words, more, fewer):
    assert set(by_pod(xpuview.json(f"idle {words}", *flags)["items"])) == set(IDLE) - fewer | more


def test_a_gap_shows_though_it_is_shorter_than_a_step(xpuview):
    """Over 51 hours, a step is 15 minutes."""
    cluster, idle = Cluster(), always(0)
    cluster.whole("idle", idle, started=9999, host=during(9999, 1000, 2, otherwise=1))
    cluster.whole("gap", during(1011, 1000, None), started=9999)
    cluster.whole("sparse", lambda ago: 0 if ago % 14 == 0 or ago < 5 else None, started=9999)
    history = [one for one in cluster.history(52, 120) if one[1].name.endswith("GPU_UTIL")]
    with Prometheus(history=history) as prometheus:
        flags = (*xpuview.save(*cluster.objects), "--prometheus", prometheus.wait().url)
        answer = xpuview.json("idle --for 2d3h", *flags)
    assert {row["pod"]: row["cardHours"] for row in answer["items"]} == {"idle": 51}
    assert set(by_pod(answer["undecided"])) == {"gap", "sparse"}


def test_a_window_longer_than_the_history_decides_nothing(xpuview, flags):
    answer = xpuview.json("idle --for 6h", *flags)
    assert answer["items"] == answer["standby"] == []
    assert "forgotten" in by_pod(answer["undecided"])


@pytest.mark.parametrize("window", ["1w", "7d", "6.5d12h", "168h"])
def test_a_week_in_any_units(xpuview, window):
    assert xpuview.json(f"idle --demo --for {window}")["windowSeconds"] == 7 * 86400


def test_the_table_has_every_list(xpuview, flags):
    done = xpuview.run("idle", *flags)
    assert "forgotten" in done.stdout.splitlines()[1]
    assert "warm-label" in done.stdout and "unheld" in done.stdout
    assert "ticking-over" not in done.stdout


def test_a_snapshot_gives_the_same_answer(xpuview, flags):
    def lists(*source):
        answer = xpuview.json("idle", *source)
        rows = {key: answer[key] for key in ("items", "standby", "busyUnheld", "undecided")}
        # These two move with the clock.
        moving = ("since", "reason")
        return {
            key: [{name: row[name] for name in row if name not in moving} for row in some]
            for key, some in rows.items()
        }

    xpuview.run("snapshot snap.json", *flags)
    saved = lists("-f", "snap.json")
    assert shares(saved["items"]) == IDLE
    assert saved == lists(*flags)
    assert xpuview.json("idle --for 2h -f snap.json")["items"] == []


def test_without_history_nobody_is_called_idle(xpuview, flags):
    scrape = [one for card in range(2) for one in dcgm("dear", card, 0, holder("dear"), model=H100)]
    with Exporter(exposition(scrape)) as exporter, refusing_address() as address:
        for source, code in (
            (("--exporter", exporter.url), "no-history"),
            (("--prometheus", f"http://{address}"), "unavailable"),
        ):
            answer = xpuview.json("idle", *flags[:2], *source)
            assert answer["items"] == [] and code in complaints(answer)
