"""Trends, from a real Prometheus with three hours of history, and from the server's own samples."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import openapi
from exporter import Exporter, Reply
from harness import PATIENCE, Xpuview, eventually
from lives import HOUR, course, stamp
from objects import node, pod
from prometheus import Prometheus
from records import claim, claiming_pod, features, gpu, hami_node, hami_pod, resource_slice
from reports import Reporter, sample
from scrapes import GIB, codes
from series import BLANK, as_scraped, card_uuid, dcgm, dcgm_mig, exporter_target, exposition, npu
from served import Served

SETTINGS = {"server": {"usageInterval": "1s"}}


def trend(server, path):
    return openapi.check("GET", path, server.call("GET", path)).json


def line(answer, metric, index=None):
    (found,) = (one for one in answer["series"] if (one["metric"], one["index"]) == (metric, index))
    assert len(found["values"]) == answer["points"]
    return found


def value_at(answer, moment, metric, index=None):
    return line(answer, metric, index)["values"][(moment - answer["start"]) // answer["step"]]


def lived(item, since, until=None):
    item["metadata"] |= {"creationTimestamp": stamp(since), "uid": item["metadata"]["name"]}
    return item | {"status": course(since, since, until)}


def published(on, ago):
    """Card 0 of `shared` works from 150 to 90 minutes ago, and has no readings from 60 to 30."""
    if on == "mig":
        return [one for part in (7, 8) for one in dcgm_mig(on, 0, part, 70, {})]
    if on == "npu":
        return [one._replace(labels=one.labels | {"node": on}) for one in npu(0, 25)]
    first = [] if 60 > ago > 30 else dcgm(on, 0, 80 if 150 > ago > 90 else 10, used_mib=2048)
    return first + dcgm(on, 1, BLANK if 150 > ago > 90 else 50)


@pytest.fixture(scope="module")
def archived(tmp_path_factory):
    now, uuids = int(time.time()), [card_uuid("shared", index) for index in (0, 1)]
    history = [
        (now + seconds, one)
        for seconds in range(-3 * HOUR, 900, 30)
        for number, on in enumerate(("shared", "shared", "mig", "npu"))  # Two scrape `shared`.
        for one in as_scraped(
            published(on, -seconds / 60), exporter_target(on, f"198.51.100.{number}:9400")
        )
    ]
    quarter = f"{uuids[0]},NVIDIA,6144,25:;"
    objects = [
        hami_node("shared", *uuids),
        node("mig", 7, labels=features("NVIDIA-H100-80GB-HBM3-MIG-1g.10gb", 7)),
        node("npu", resources={"huawei.com/Ascend910": 1}),
        lived(hami_pod("past", "shared", quarter), now - 140 * 60, now - 100 * 60),
        lived(pod("unnamed", "unmeasured", 2), now - HOUR),
        node("unmeasured", 2),
        lived(pod("waits", None, 1), now - HOUR) | {"status": {"phase": "Pending"}},
    ]
    xpuview = Xpuview(tmp_path_factory.mktemp("trends"))
    with Prometheus(history=history) as prometheus:
        flags = (*xpuview.save(*objects), "--prometheus", prometheus.wait().url)
        with Served(xpuview, *flags) as server:
            server.ago = lambda minutes: now - minutes * 60
            yield server


def test_a_cards_past_is_prometheuss_with_its_gaps(archived):
    answer, ago = trend(archived, "/v1/trends/node?node=shared&since=6h"), archived.ago
    assert (answer["source"], answer["step"]) == ("prometheus", 180)
    minutes = (240, 165, 120, 75, 42, 15)
    assert [value_at(answer, ago(m), "busy", 0) for m in minutes] == [
        None,
        0.1,
        0.8,
        0.1,
        None,
        0.1,
    ]
    assert [value_at(answer, ago(m), "busy", 1) for m in minutes] == [
        None,
        0.5,
        None,
        0.5,
        0.5,
        0.5,
    ]
    assert value_at(answer, ago(120), "memoryUsedBytes", 0) == 2 * GIB
    (present,) = archived.get(f"/v1/cards?uuid={card_uuid('shared', 0)}")["items"]
    for metric in ("temperatureCelsius", "powerWatts"):
        assert value_at(answer, ago(15), metric, 0) == pytest.approx(present[metric], abs=0.01)
    for choice in ("index=1", f"uuid={card_uuid('shared', 1).lower()}"):
        one = trend(archived, f"/v1/trends/node?node=shared&{choice}")
        assert {series["index"] for series in one["series"]} == {1}


@pytest.mark.parametrize("on", ["mig", "npu"])
def test_other_exporters_past_is_as_their_present(archived, on):
    (present,) = (card["busy"] for card in archived.get(f"/v1/cards?node={on}")["items"])
    answer = trend(archived, f"/v1/trends/node?node={on}&since=1h")
    assert present == {"mig": 0.2, "npu": 0.25}[on]
    assert set(line(answer, "busy", 0)["values"]) == {present}


def test_the_clusters_busy_counts_each_card_once(archived):
    answer, ago = trend(archived, "/v1/trends?since=6h"), archived.ago
    assert answer["source"] == "prometheus"
    assert [
        (value_at(answer, ago(m), "busy"), value_at(answer, ago(m), "measured"))
        for m in (240, 165, 120, 42)
    ] == [(None, None), (1.05, 4), (1.25, 3), (0.95, 3)]
    # Nobody watched what was held then.
    assert all(one["values"][60] is None for one in answer["series"] if one["metric"] == "held")


def test_a_job_has_only_its_own_time_and_says_whose_the_figures_are(archived):
    answer = trend(archived, "/v1/trends/job?job=default/past")
    assert answer["start"] <= archived.ago(140) < answer["start"] + answer["step"]
    assert answer["points"] * answer["step"] <= 41 * 60
    busy, share = (line(answer, metric, 0) for metric in ("busy", "share"))
    assert (set(busy["values"]) - {None}, busy["wholeCard"]) == ({0.8}, True)
    assert (set(share["values"]), share["wholeCard"]) == ({0.25}, False)
    assert {series["index"] for series in answer["series"]} == {0}


def test_a_job_on_unnamed_cards_has_only_shares_and_one_that_waits_nothing(archived):
    (shares,) = trend(archived, "/v1/trends/job?job=default/unnamed")["series"]
    assert (shares["metric"], shares["uuid"], set(shares["values"])) == ("share", None, {2})
    assert trend(archived, "/v1/trends/job?job=default/waits")["series"] == []


@pytest.mark.parametrize(
    "query, status, words",
    [
        ("?since=91d", 400, "1m to 90d"),
        ("?since=yesterday", 400, "1m to 90d"),
        ("?group=nowhere", 404, "nowhere"),
        ("/node", 400, "'node'"),
        ("/node?node=gone", 404, "no node named gone"),
        ("/node?node=shared&index=one", 400, "whole number"),
        ("/node?node=shared&index=9", 404, "no such card"),
        ("/node?node=shared&uuid=%22%7D", 404, "no such card"),
        ("/job?job=nothing", 404, "nothing"),
    ],
)
def test_a_wrong_question_is_refused_by_name(archived, query, status, words):
    assert words in archived.get(f"/v1/trends{query}", status)["error"]["message"]


def known(answer, metric, index=None):
    """Its values so far, without the gaps."""
    lines = [one for one in answer["series"] if (one["metric"], one["index"]) == (metric, index)]
    return {value for one in lines for value in one["values"]} - {None}


def steady(on, samples=None):
    """An hour's history, by default of one card at 30%."""
    stored = as_scraped(samples or dcgm(on, 0, 30), exporter_target(on, "198.51.100.1:9400"))
    now = int(time.time())
    return [(now + seconds, one) for seconds in range(-HOUR, 900, 60) for one in stored]


def test_a_mig_card_of_which_more_is_held_than_measured_has_no_utilisation(xpuview):
    uuid = card_uuid("n", 0)
    holder = lived(hami_pod("big", "n", f"{uuid},NVIDIA,18432,75:;"), int(time.time()) - HOUR)
    with Prometheus(history=steady("n", dcgm_mig("n", 0, 7, 70, {}))) as prometheus:
        flags = (*xpuview.save(hami_node("n", uuid), holder), "--prometheus", prometheus.wait().url)
        with Served(xpuview, *flags) as server:
            assert server.get("/v1/cards")["items"][0]["busy"] is None
            answer = trend(server, "/v1/trends/job?job=default/big")
            assert known(answer, "memoryUsedBytes", 0) and not known(answer, "busy", 0)
            assert not known(trend(server, "/v1/trends?since=1h"), "busy")


def test_a_step_that_has_only_begun_has_its_reading(xpuview):
    uuid, minute = card_uuid("n", 0), int(time.time()) // 60 * 60 - 120
    ends = {f"job-{late}": minute + late for late in (0, 1, 7, 8, 29)}
    holders = [
        lived(hami_pod(name, "n", f"{uuid},NVIDIA,1024,5:;"), minute - 45 * 60, end)
        for name, end in ends.items()
    ]
    with Prometheus(history=steady("n")) as prometheus:
        objects = xpuview.save(hami_node("n", uuid), *holders)
        with Served(xpuview, *objects, "--prometheus", prometheus.wait().url) as server:
            for name in ends:
                answer = trend(server, f"/v1/trends/job?job=default/{name}")
                assert set(line(answer, "busy", 0)["values"]) == {0.3}, name


def test_without_prometheus_the_server_keeps_samples(admin, lab):
    lab.load([node("scraped", 1), node("hosted", 1), pod("train", "hosted", 1)])
    with (
        Exporter(exposition(dcgm("scraped", 0, 30))) as exporter,
        Served(admin, "--exporter", exporter.url, settings=SETTINGS) as server,
    ):
        Reporter(server, "hosted", cards=[sample(0, busy=0.6, used=4 * GIB)]).report()
        path = "/v1/trends/node?since=1m&node="
        assert eventually(lambda: known(trend(server, f"{path}hosted"), "busy", 0)) == {0.6}
        assert known(trend(server, f"{path}hosted"), "memoryUsedBytes", 0) == {4 * GIB}
        assert eventually(lambda: known(trend(server, f"{path}scraped"), "busy", 0)) == {0.3}
        day = trend(server, "/v1/trends/node?since=1d&node=scraped")
        assert day["source"] == "samples" and set(line(day, "busy", 0)["values"][:-2]) == {None}
        eventually(lambda: any(known(trend(server, "/v1/trends?since=1m"), "held")))
        whole = trend(server, "/v1/trends?since=1m")
        # They are means of steps in which the nodes and the agent came.
        held, total, busy = (max(known(whole, metric)) for metric in ("held", "total", "busy"))
        assert held <= 1 and held < total <= 2 and 0.3 < busy <= 0.9


def test_the_past_stays_while_its_source_is_down_and_silence_is_not_idleness(admin, lab):
    lab.load([node("n", 2)])
    with (
        Exporter(exposition(dcgm("n", 0, 100) + dcgm("n", 1, 100))) as exporter,
        Served(admin, "--exporter", exporter.url, settings=SETTINGS) as server,
    ):
        eventually(lambda: server.get("/v1/overview")["totals"]["measured"])
        eventually(lambda: server.get(f"/v1/inventory?uuid={card_uuid('n', 1)}")["items"])
        exporter.answer = lambda _: Reply("", 503)
        eventually(lambda: not server.get("/v1/overview")["totals"]["measured"])
        answer = trend(server, "/v1/trends/node?node=n&index=1&since=1h")
        assert known(answer, "busy", 1) == {1} and "unavailable" in codes(answer)
        assert known(trend(server, "/v1/trends?since=1h"), "busy") == {2}


def test_a_slow_prometheus_holds_up_no_other_route(xpuview):
    asked, released = threading.Semaphore(0), threading.Event()

    def relay(request):
        if "query_range" in request.path:
            asked.release()
            released.wait(PATIENCE)
        return Reply(prometheus.fetch(request.path), content_type="application/json")

    with Prometheus(history=steady("n")) as prometheus, Exporter(relay) as slow:
        prometheus.wait()
        flags = (*xpuview.save(node("n", 1)), "--prometheus", slow.url, "--metrics-timeout", "5m")
        with Served(xpuview, *flags) as server, ThreadPoolExecutor() as tabs:
            charts = [tabs.submit(server.get, f"/v1/trends?since={it}") for it in ("1h", "6h")]
            assert all(asked.acquire(timeout=PATIENCE) for _ in charts)
            assert server.get("/v1/overview")["totals"]["total"] == 1
            assert not any(chart.done() for chart in charts)
            released.set()
            assert [known(chart.result(), "busy") for chart in charts] == [{0.3}, {0.3}]


def test_a_pod_of_unknown_share_makes_held_a_bound_and_a_monitor_holds_nothing(admin, lab):
    devices = [node("dra"), resource_slice("dra", gpu(0)), node("whole", 2), pod("a", "whole", 1)]
    watching = claim("all", "dra", "gpu-0", request={"adminAccess": True}, adminAccess=True)
    lab.load(devices)
    lab.kubectl(
        "label", "namespace", "default", "resource.kubernetes.io/admin-access=true", "--overwrite"
    )
    lab.load([watching, claiming_pod("monitor", "dra", "all")])
    with Served(admin, "--no-metrics") as server:
        assert server.status_of("default/monitor")["share"] == 0

        def chart():
            return trend(server, "/v1/trends?since=1m")

        eventually(lambda: any(known(chart(), "held")))
        assert "uncounted" not in codes(chart())
        lab.load([pod("lost", "no-such-node", 1)])
        eventually(lambda: "uncounted" in codes(chart()))
        assert any(known(chart(), "held")) and any(known(chart(), "total"))


def test_a_prometheus_that_has_gone_is_named_and_the_samples_stand_in(xpuview):
    with Prometheus(history=steady("n")) as prometheus:
        flags = (*xpuview.save(node("n", 1)), "--prometheus", prometheus.wait().url)
        with Served(xpuview, *flags, settings={"server": {"usageInterval": "1h"}}) as server:
            eventually(lambda: server.get("/v1/overview")["totals"]["measured"])
            assert trend(server, "/v1/trends/node?node=n")["source"] == "prometheus"
            prometheus.process.kill()
            prometheus.process.wait()
            answer = trend(server, "/v1/trends/node?node=n")
    assert "unavailable" in codes(answer)
    assert (answer["source"], known(answer, "busy", 0)) == ("samples", {0.3})


def test_the_demos_past_adds_up_to_its_report(demo):
    answer = trend(demo, "/v1/trends?since=7d")
    steps = answer["points"] - 1
    since, until = (stamp(answer["start"] + i * answer["step"]) for i in (0, steps))
    hours = demo.get(f"/v1/report?since={since}&until={until}")["total"]["cardHours"]
    held, busy = (line(answer, metric)["values"][:steps] for metric in ("held", "busy"))
    assert sum(held) * answer["step"] / HOUR == pytest.approx(hours, rel=1e-3)
    assert all(0 < used < taken for used, taken in zip(busy, held, strict=True))
