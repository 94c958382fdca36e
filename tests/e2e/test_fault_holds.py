"""A server's faults: their holds, their jobs and their webhooks."""

import json
import time

import pytest

import openapi
from exporter import Exporter
from harness import eventually
from lives import await_second, delete, run, seconds, set_status, submit
from objects import GPU, node, pod
from receiver import Receiver
from records import features
from reports import Reporter, assignment, devices, named, sample
from scrapes import codes, pick
from series import card_uuid, exposition
from served import Served
from troubles import await_faults, dcgm_with, npu_fault, npu_node, with_conditions, xid

DAY = 86_400
CARDS = [f"GPU-{index}" for index in range(4)]


def counts(server, name="a"):
    return pick(server.get(f"/v1/nodes?name={name}")["items"][0]["cards"], "free", "exact")


def clear(server, query, status=200):
    path = f"/v1/faults/clear?{query}"
    reply = openapi.check("POST", path, server.call("POST", path, ""))
    assert reply.status == status, reply.text
    return reply.json


def agent_of(server, healthy=CARDS, *assignments):
    cards = [sample(index) for index in range(4)]
    return Reporter(server, "a", cards=cards, devices=devices(healthy, *assignments)).report()


@pytest.fixture
def machine(lab):
    return lab.api.create(node("a", 4, labels=features("NVIDIA-A10", 4)))


def test_a_card_is_out_of_every_view_until_it_is_cleared_also_across_a_restart(admin, machine):
    with Served(admin, "--no-metrics", "--db", admin.home / "ledger.db") as server:
        agent = agent_of(server)
        stream = server.connect()
        stream.request("GET", "/v1/events?kind=node")
        lines = stream.getresponse()
        assert lines.readline() == b"event: sync\n"
        signs = [xid(79, 1, 5, count=2), xid(79, 1), xid(31, 2, 6), xid(48, 3, 2, ago=2 * DAY)]
        agent.tell(*signs)
        agent.tell(*signs)
        keys = ("uuid", "code", "count", "state", "withheld", "sources", "schedulable")
        wanted = [
            ("GPU-1", "79", 2, "open", True, ["kernel", "nvml"], True),
            ("GPU-2", "31", 1, "over", False, ["kernel"], True),
            ("GPU-3", "48", 1, "over", False, ["kernel"], True),
        ]
        await_faults(server, wanted, *keys)
        (fault,) = openapi.validate(server.get("/v1/faults?open"), "FaultList")["items"]
        assert seconds(fault["deadline"]) == seconds(fault["lastSeen"]) + 7 * DAY
        assert [item["code"] for item in server.get("/v1/faults?since=2h")["items"]] == ["79", "31"]

        assert counts(server) == (3, True)
        assert codes(server.get("/v1/nodes")) == ["withheld-card"]
        server.client.run("snapshot", admin.home / "held.json")
        assert "count as free" in admin.run("free -f", admin.home / "held.json").stderr
        cards = server.get("/v1/cards")["items"]
        assert [pick(card, "withheld", "left") for card in cards[:2]] == [(False, 1), (True, 0)]
        summary = server.get("/v1/summary")
        for (row,) in (server.get("/v1/free")["items"], summary["free"]):
            assert (row["free"], row["leftOnHeldCards"], row["unusable"]["withheld"]) == (3, 0, 1)
        assert [pick(item, "uuid", "code") for item in summary["faults"]] == [("GPU-1", "79")]
        assert "kept out of `free`" in server.client.run("top node").stderr
        metrics = server.call("GET", "/metrics").text.splitlines()
        assert {
            'xpuview_model_cards_free{vendor="nvidia",model="NVIDIA A10"} 3',
            'xpuview_node_cards_withheld{node="a"} 1',
            'xpuview_faults_open{level="fatal"} 1',
        } <= set(metrics)
        while b'"withheld"' not in (line := lines.readline()):
            assert line
        assert json.loads(line.removeprefix(b"data: "))["cards"]["free"] == 3
        stream.close()

        server.kill()
        server.start()
        assert counts(server) == (3, True)
        assert admin.json("faults --open --db ledger.db")["items"][0]["id"] == fault["id"]
        agent = agent_of(server)
        clear(server, "name=a&uuid=GPU-2", 404)
        assert "cleared" in server.client.text("clear a --id", fault["id"])
        agent.tell(*signs)
        assert counts(server) == (4, True)
        (cleared,) = server.get(f"/v1/faults?id={fault['id']}")["items"]
        assert cleared["clearedBy"]
        assert cleared["clearedAt"] == cleared["deadline"]
        agent.tell(xid(79, 1, 9))
        assert counts(server) == (3, True)


def test_a_card_that_is_held_or_unhealthy_is_not_counted_twice(admin, lab, machine):
    set_status(lab.api, machine, node("a", 4, allocatable={GPU: 3})["status"])
    holder = run(lab.api, submit(lab.api, pod("train", "a", 1)))
    lab.settle()
    with Served(admin, "--no-metrics") as server:
        agent = agent_of(server, CARDS[:3], assignment(holder, "GPU-0"))
        agent.tell(xid(48, 0, 1), xid(79, 3, 2))
        assert counts(server) == (2, True)
        await_faults(server, [("GPU-0", True), ("GPU-3", False)], "uuid", "schedulable")
        unusable = server.get("/v1/free")["items"][0]["unusable"]
        assert pick(unusable, "unhealthy", "withheld") == (1, 0)
        delete(lab.api, holder)
        eventually(lambda: server.get("/v1/free")["items"][0]["unusable"]["withheld"] == 1)
        assert counts(server) == (2, True)


def test_a_deadline_frees_the_card_and_a_state_ends_only_while_its_collector_works(admin, machine):
    settings = {"server": {"faultHolds": {"warning": "1s", "critical": "0s"}}}
    with Served(admin, "--no-metrics", settings=settings) as server:
        agent = agent_of(server)
        state = {"source": "nvml", "kind": "remap-pending", "uuid": "GPU-1", "stands": True}
        agent.report(standing=[state | {"first": int(time.time()) - DAY}])
        await_faults(server, [("open", True)], "state", "standing")
        server.client.run("snapshot saved.json")
        assert admin.json("faults -f saved.json")["items"][0]["type"] == "remap-pending"
        agent.states["nvml"] = "stalled"
        agent.report(standing=[])
        await_second(time.time() + 2)
        assert counts(server) == (3, True)
        await_faults(server, [("open", True)], "state", "standing")
        agent.states["nvml"] = "ok"
        agent.report()
        eventually(lambda: counts(server) == (4, True))
        await_faults(server, [("over", False)], "state", "standing")
        agent.tell(xid(48, 0, 1))
        await_faults(server, [("over", None)], "state", "deadline", query="level=critical")


def test_a_node_whose_clock_is_behind_has_its_card_held_all_the_same(admin, machine):
    with Served(admin, "--no-metrics") as server:
        agent = agent_of(server).report(sent=int(time.time()) - 2 * DAY)
        agent.tell(xid(48, 0, 1, ago=2 * DAY))
        assert counts(server) == (3, True)


def test_an_exporters_last_xid_is_one_fault_however_long_it_shows(admin, lab, machine):
    def scrape(code, errors=0):
        own = dcgm_with("a", 1, XID_ERRORS=code, ECC_DBE_VOL_TOTAL=errors)
        return exposition(own + [one for index in (0, 2, 3) for one in dcgm_with("a", index)])

    def show(text):
        """Until the server has read it, and has looked at what it read."""
        exporter.answer, before = text, len(exporter.requests)
        eventually(lambda: len(exporter.requests) > before + 2)

    lab.load([pod("train", "a", 1)])
    settings = {"server": {"usageInterval": "1s"}}
    flags = ("--db", admin.home / "ledger.db", "--exporter")
    with (
        Exporter(scrape(79, 1)) as exporter,
        Served(admin, *flags, exporter.url, settings=settings) as server,
    ):
        await_faults(server, [("xid", False), ("ecc-uncorrected", False)], "type", "dated")
        # Nothing says whether the pod has that card.
        assert counts(server) == (2, False)
        cards = {card["uuid"]: card["withheld"] for card in server.get("/v1/cards")["items"]}
        assert cards == {card_uuid("a", index): index == 1 for index in range(4)}
        assert len(clear(server, "name=a")["items"]) == 2
        server.stop()
        server.start()
        await_faults(server, [("cleared",), ("cleared",)], "state")
        assert counts(server) == (3, True)
        show(scrape(0, 1))
        exporter.answer = scrape(79, 2)
        await_faults(
            server, [("xid", True), ("ecc-uncorrected", True)], "type", "dated", query="open"
        )


def test_conditions_and_ascends_configmap_hold_while_they_last(admin, lab, machine):
    chips, config = npu_node("npu", npu_fault(2, "SubHealthFault", "8C084E00"))
    lab.load([chips, config])
    with Served(admin, "--no-metrics") as server:
        sick = with_conditions(node("a", 4), ("GpuUnhealthy", "True"))
        set_status(lab.api, machine, sick["status"])
        await_faults(server, [("a", True), ("npu", True)], "node", "standing")
        assert (counts(server), counts(server, "npu")) == ((0, True), (7, True))
        assert server.get("/v1/faults?selector=nvidia.com/gpu.count")["items"][0]["node"] == "a"
        first = server.get("/v1/faults?limit=1")
        second = server.get(f"/v1/faults?limit=1&continue={first['next']}")
        assert {page["items"][0]["node"] for page in (first, second)} == {"a", "npu"}
        Reporter(server, "npu").tell(xid(13, 0, 1))
        server.get(f"/v1/faults?limit=1&continue={first['next']}", 410)
        delete(lab.api, config)
        delete(lab.api, machine)
        await_faults(server, [("open", False), ("open", False)], "state", "standing", query="open")
        lab.api.create(node("a", 4))
        eventually(lambda: "a" in server.client.items("nodes"))
        assert (counts(server), counts(server, "npu")) == ((4, True), (7, True))


def test_a_node_that_registers_anew_with_its_fault_is_still_held(admin, lab):
    def sick():
        return with_conditions(node("a", 4), ("GpuUnhealthy", "True"))

    first = lab.api.create(sick())
    with Served(admin, "--no-metrics") as server:
        await_faults(server, [(True,)], "standing")
        delete(lab.api, first)
        await_faults(server, [(False,)], "standing")
        lab.api.create(sick())
        await_faults(server, [(True,)], "standing")
        assert counts(server) == (0, True)


def test_a_fault_names_its_jobs_and_is_posted_once_to_those_who_ask(admin, lab, machine):
    victim = run(lab.api, submit(lab.api, pod("victim", "a", 1, namespace="vision")))
    beside = run(lab.api, submit(lab.api, pod("beside", "a", 1)))
    lab.settle()
    with Receiver() as receiver:
        receivers = [
            receiver.setting(admin.home, "/jobs", events=["ended"]),
            receiver.setting(admin.home, "/all", events=["fault"]),
            receiver.setting(
                admin.home, "/team", events=["fault"], faultLevel="fatal", namespaces=["speech"]
            ),
        ]
        with Served(
            admin, "--no-metrics", settings={"webhooks": {"receivers": receivers}}
        ) as server:
            agent = agent_of(
                server, CARDS, assignment(victim, "GPU-0"), assignment(beside, "GPU-1")
            )
            eventually(lambda: server.status_of("vision/victim")["gpus"][0]["uuid"])
            eventually(lambda: server.status_of("default/beside")["gpus"][0]["uuid"])
            culprit = {"details": "pid=7, name=secret.py", "pid": 7, "pod": named(victim)}
            agent.tell(xid(79, 0, 1, **culprit))
            agent.tell(xid(79, 0, 2), xid(13, 3, 3))
            eventually(lambda: len(receiver.accepted()) >= 3)
            fault = server.get("/v1/faults?level=fatal")["items"][0]
            assert [pick(job, "pod", "certain") for job in fault["jobs"]] == [("victim", True)]
            status = openapi.validate(server.get(f"/status/{fault['jobs'][0]['id']}"), "Status")
            assert [pick(one, "id", "code", "time") for one in status["faults"]] == [
                (fault["id"], "79", fault["time"])
            ]
            assert "fallen off the bus" in server.client.text("status vision/victim")
            assert "faults" not in server.get("/status/vision/victim?model-only")
            assert server.get("/status/default/beside")["faults"] == []
            eventually(lambda: "xpuview_webhooks_waiting 0" in server.call("GET", "/metrics").text)
    told = {(each.path, each.json["code"]): each for each in receiver.accepted()}
    assert sorted(told) == [("/all", "13"), ("/all", "79"), ("/team", "79")]
    assert len(receiver.accepted()) == len(told)
    assert {each.event for each in told.values()} == {"fault.opened"}
    full = told["/all", "79"].json
    assert full.pop("cluster") == "default"
    openapi.validate(full, "Fault")
    assert pick(full, "id", "jobs", "details") == pick(fault, "id", "jobs", "details")
    assert [word for word in (b"victim", b"secret") if word in told["/team", "79"].body] == []


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"server": {"faultHolds": {"application": "1h"}}}, "application"),
        ({"server": {"faultHolds": {"fatal": "soon"}}}, "fatal"),
        ({"events": ["fault"], "form": "model"}, "names its node"),
        ({"faultLevel": "fatal"}, "among the events"),
        ({"events": ["fault"], "faultLevel": "grave"}, "grave"),
    ],
)
def test_mistakes_in_the_settings(xpuview, settings, cause):
    if "server" not in settings:
        receiver = {"url": "https://example.com", "secretFile": "secret"} | settings
        settings = {"webhooks": {"receivers": [receiver]}}
    (xpuview.home / "settings.json").write_text(json.dumps(settings))
    assert cause in xpuview.error("nodes --demo --settings settings.json")
