"""Agents' word on pods' cards reaches the ledger, whenever it comes."""

import time

import pytest

from harness import eventually
from lives import await_second, born, delete, path_of, run, set_status, stamp, submit, uid
from objects import GPU, node, pod
from records import features
from reports import Reporter, assignment, devices, sample
from scrapes import pick
from series import card_uuid, dcgm, exposition, holder
from served import Served

CARDS = [f"GPU-{i}" for i in range(4)]


@pytest.fixture
def server(admin, lab):
    lab.load([node("gpu", 4, labels=features("NVIDIA-A10", 4))])
    settings = {"server": {"usageInterval": "1s"}}
    with Served(admin, "--no-metrics", "--db", "ledger.db", settings=settings) as served:
        yield served


def uuids(server, job):
    return [card["uuid"] for card in server.status_of(job)["gpus"]]


@pytest.mark.parametrize("has_uid", [True, False])
def test_a_pod_that_is_gone_by_then_gets_its_uuids(server, lab, has_uid):
    short = run(lab.api, submit(lab.api, pod("short", "gpu", 2)), 0)
    given = assignment(short, "GPU-1", "GPU-3", since=born(short), until=born(short))
    server.status_of(uid(short), "COMPLETED")
    delete(lab.api, short)
    eventually(lambda: not server.get("/v1/pods")["items"])
    if not has_uid:
        del given["pod"]["uid"]
    Reporter(server, "gpu", cards=[sample(i) for i in range(4)]).tell({"assignment": given})
    status = server.status_of(uid(short), "COMPLETED")
    assert [(card["uuid"], card["share"]) for card in status["gpus"]] == [
        ("GPU-1", 1),
        ("GPU-3", 1),
    ]


def test_a_pod_that_came_and_went_while_the_server_was_away_is_entered(server, lab):
    server.stop()
    since = await_second(int(time.time()) + 1)
    unseen = submit(lab.api, pod("unseen", "gpu", 1))
    delete(lab.api, unseen)
    server.start()
    agent = Reporter(server, "gpu")
    given = assignment(unseen, "GPU-2", since=since)
    batch = agent.tell({"assignment": given}, {"assignment": given | {"until": since}})
    status = server.status_of(uid(unseen), "CANCELLED")
    assert (status["gpuType"], uuids(server, "default/unseen")) == ("NVIDIA A10", ["GPU-2"])

    server.kill()
    server.start()
    eventually(lambda: agent.post(events=batch, wait=1).json["acknowledged"] == 2)
    assert len(server.get("/v1/jobs")["items"]) == 1


def test_pods_on_record_get_the_time_that_they_held_while_the_server_was_away(server, lab):
    queued = submit(lab.api, pod("queued", None, 2))
    running = run(lab.api, submit(lab.api, pod("running", "gpu", 1)))
    server.status_of(uid(running), "IN_PROGRESS")
    server.stop()
    since = await_second(int(time.time()) + 1)
    until = await_second(since + 2)
    for each in (queued, running):
        delete(lab.api, each)
    lab.settle()
    server.start()
    events = [
        {"assignment": assignment(queued, "GPU-1", "GPU-2", since=since, until=until)},
        {"assignment": assignment(running, "GPU-0", since=born(running), until=until)},
    ]
    Reporter(server, "gpu").tell(*events, *events)
    assert (uuids(server, uid(queued)), uuids(server, uid(running))) == (CARDS[1:3], CARDS[:1])
    held = {"queued": 2 * 2, "running": until - born(running)}
    for made in (queued, running):
        status = server.status_of(uid(made), "CANCELLED")
        assert pick(status, "endedAt", "estimated", "attemptCount") == (stamp(until), True, 1)
        assert status["cardHours"] == pytest.approx(held[status["name"]] / 3600, abs=1e-6)
    total = server.client.json("report")["total"]["cardHours"]
    assert total == pytest.approx(sum(held.values()) / 3600, abs=1e-6)


@pytest.mark.parametrize(
    ("then", "now", "units", "given", "share"),
    [
        (1, 4, 16, "GPU-1", 1),
        (4, 1, 4, "GPU-1::2", 0.25),
        (1, 4, 4, "GPU-1", 1),  # The labels are ahead of the plugin.
        (1, 1, 0, "GPU-1", 1),  # The plugin is away.
    ],
)
def test_a_card_is_as_it_was_given_whatever_its_node_has_become(
    admin, lab, then, now, units, given, share
):
    def labels(replicas):
        return features("NVIDIA-A10", "4", replicas=str(replicas))

    made = lab.api.create(node("gpu", 4 * then, labels=labels(then)))
    with Served(admin, "--no-metrics", "--db", "ledger.db") as server:
        short = run(lab.api, submit(lab.api, pod("short", "gpu", 1)), 0)
        server.status_of(uid(short), "COMPLETED")
        delete(lab.api, short)
        set_status(lab.api, made, node("gpu", resources={GPU: units})["status"])
        lab.api.call("PATCH", path_of(made), {"metadata": {"labels": labels(now) | {"set": "1"}}})
        eventually(lambda: server.get("/v1/nodes?selector=set")["items"])
        Reporter(server, "gpu").tell({"assignment": assignment(short, given, until=born(short))})
        (card,) = server.status_of(uid(short))["gpus"]
        assert pick(card, "uuid", "share") == ("GPU-1", share)


def test_the_kubelets_word_replaces_an_exporters_label(admin, lab):
    lab.load([node("gpu", 4, labels=features("NVIDIA-A10", 4))])
    train = run(lab.api, submit(lab.api, pod("train", "gpu", 1)))
    lab.settle()
    series = dcgm("gpu", 0, 90, holder("train"))
    series += [one for index in (1, 2, 3) for one in dcgm("gpu", index, 0)]
    (admin.home / "scrape.txt").write_text(exposition(series))
    with Served(admin, "--metrics-file", "scrape.txt", "--db", "ledger.db") as server:
        eventually(lambda: uuids(server, uid(train)) == [card_uuid("gpu", 0)])
        run(lab.api, train, 0)
        server.status_of(uid(train), "COMPLETED")
        given = assignment(train, card_uuid("gpu", 2), until=int(time.time()))
        Reporter(server, "gpu").tell({"assignment": given})
        assert uuids(server, uid(train)) == [card_uuid("gpu", 2)]


def test_no_job_is_made_up_for_a_time_that_was_watched_or_for_other_devices(server):
    since = await_second(int(time.time()) + 1)
    ghost = pod("ghost", "gpu", meta={"uid": "uid-of-a-ghost"})
    Reporter(server, "gpu").tell(
        {"assignment": assignment(ghost, "GPU-0", since=since, until=since)},
        {"assignment": assignment(ghost, "GPU-0", since=5, until=9) | {"pod": {"uid": "a-b"}}},
        {"assignment": assignment(ghost, "GPU-0", since=5) | {"pod": {"uid": "a-b"}}},
        {"assignment": assignment(ghost, "GPU-0", since=5) | {"pod": {}}},
        {"assignment": assignment(ghost, "mlx5_0", resource="rdma/hca", since=5, until=9)},
    )
    assert server.get("/v1/jobs")["items"] == []


def test_names_outlast_the_agent_and_usage_is_recorded_without_prometheus(server, lab):
    train = run(lab.api, submit(lab.api, pod("train", "gpu", 1)))
    cards = [sample(i, 0.75, 1 << 30) for i in range(4)]
    Reporter(
        server, "gpu", cards=cards, devices=devices(CARDS, assignment(train, "GPU-2"))
    ).report()
    eventually(lambda: server.status_of(uid(train))["gpus"][0].get("meanBusy") == 0.75)
    assert [item["uuid"] for item in server.get("/v1/inventory")["items"]] == CARDS
    server.stop()
    server.start()
    run(lab.api, train, 1)
    server.status_of(uid(train), "COMPLETED")
    assert uuids(server, uid(train)) == ["GPU-2"]
    assert "missing" not in server.get("/v1/nodes")["items"][0]["cards"]


def test_replicas_that_no_label_admits_stay_so_without_the_agent(admin, lab):
    lab.load([node("gpu", 6)])
    settings = {"server": {"agents": {"staleAfter": "2s", "unknownAfter": "3s"}}}
    with Served(admin, "--no-metrics", "--db", "ledger.db", settings=settings) as server:
        train = run(lab.api, submit(lab.api, pod("train", "gpu", 1)))
        await_second(int(time.time()) + 2)
        given = assignment(train, "GPU-1::0")
        offered = [f"GPU-{card}::{i}" for card in range(2) for i in range(3)]
        agent = Reporter(server, "gpu", cards=[sample(0), sample(1)])
        agent.report(devices=devices(offered, given)).tell({"assignment": given})

        def on_record():
            cards = [(card["uuid"], card["share"]) for card in server.status_of(uid(train))["gpus"]]
            return cards, [item["uuid"] for item in server.get("/v1/inventory")["items"]]

        exact = ([("GPU-1", pytest.approx(1 / 3, abs=0.001))], CARDS[:2])
        eventually(lambda: on_record() == exact)
        eventually(lambda: server.client.items("nodes")["gpu"]["agent"] == "silent")
        counts = server.client.items("nodes")["gpu"]["cards"]
        assert (counts["total"], counts["free"], on_record()) == (2, 1, exact)
        for flags in ([], ["--anonymize"]):
            server.client.run("snapshot saved.json", *flags)
            assert admin.json("nodes -f saved.json")["items"][0]["cards"] == counts
        server.stop()
        server.start()
        run(lab.api, train, 3)
        server.status_of(uid(train), "COMPLETED")
        assert on_record() == exact
        assert server.status_of(uid(train))["cardHours"] == pytest.approx(1 / 3600, abs=1e-4)


def test_an_assignment_waits_for_a_driver_that_is_starting(server, lab):
    short = run(lab.api, submit(lab.api, pod("short", "gpu", 1)), 0)
    server.status_of(uid(short), "COMPLETED")
    agent = Reporter(server, "gpu")
    agent.states["nvml"] = "starting"
    batch = agent.numbered({"assignment": assignment(short, "nvidia2", until=int(time.time()))})
    assert agent.post(events=batch, wait=1).json["acknowledged"] == 0
    agent.states["nvml"] = "ok"
    agent.report(cards=[sample(i) for i in range(4)])
    eventually(lambda: uuids(server, uid(short)) == ["GPU-2"])
