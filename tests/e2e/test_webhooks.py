"""Webhooks, from pods on a real API server to receivers on loopback.

Most tests share one server, whose receivers each hear of one test's namespace.
"""

import contextlib
import re
import time
from collections import Counter
from datetime import datetime
from types import SimpleNamespace

import pytest

from harness import Xpuview, eventually
from objects import node, pod
from receiver import HANG, Receiver, new_secret, self_signed
from records import HAMI_POD, hami_node
from served import Served

STARTED, ENDED = "job.started", "job.ended"
CARD = "GPU-5ec2e7"
QUARTER = {HAMI_POD: f"{CARD},NVIDIA,6144,25:;"}
MODEL_ONLY = {
    "gpuType": "NVIDIA A10",
    "gpus": [{"model": "NVIDIA A10", "memoryTotalBytes": 24 << 30, "share": 0.25}],
    "estimated": False,
}


def now():
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def milliseconds(since, until):
    return (datetime.fromisoformat(until) - datetime.fromisoformat(since)).total_seconds() * 1000


class Job:
    """A pod that runs, on a whole card or with `notes` that say which part of which card."""

    def __init__(self, lab, namespace, name, *, hook=None, notes=None):
        on = "shared-node" if notes else "whole-node"
        notes = (notes or {}) | ({"xpuview/webhook": hook} if hook else {})
        wanted = pod(name, on, 1, namespace=namespace, phase="Pending", notes=notes)
        meta = lab.api.create(wanted)["metadata"]
        self.lab, self.name, self.uid = lab, name, meta["uid"]
        self.path = f"/api/v1/namespaces/{namespace}/pods/{name}"
        self.created, self.started = meta["creationTimestamp"], now()
        self._set("Running", running={"startedAt": self.started})

    def _set(self, phase, **state):
        scheduled = {"type": "PodScheduled", "status": "True", "lastTransitionTime": self.created}
        main = {"name": "main", "image": "", "imageID": "", "ready": False, "restartCount": 0}
        status = {
            "phase": phase,
            "conditions": [scheduled],
            "containerStatuses": [main | {"state": state}],
        }
        self.lab.api.call("PATCH", f"{self.path}/status", {"status": status})

    def end(self, reason="Completed"):
        self.ended, failed = now(), reason != "Completed"
        times = {"startedAt": self.started, "finishedAt": self.ended}
        exit_code = {"exitCode": 137 if failed else 0, "reason": reason}
        self._set("Failed" if failed else "Succeeded", running=None, terminated=times | exit_code)
        return self


def fails_each_once():
    tries = Counter()

    def answer(delivery):
        tries[delivery.id] += 1
        return 500 if tries[delivery.id] == 1 else 204

    return answer


def told(deliveries):
    """Without repeats, which at-least-once delivery allows."""
    return sorted({each.id: (each.json["name"], each.event) for each in deliveries}.values())


def both_events(*names):
    return sorted((name, event) for name in names for event in (STARTED, ENDED))


def metric(server, name):
    return float(re.search(rf"^xpuview_{name} (.+)$", server.call("GET", "/metrics").text, re.M)[1])


@pytest.fixture(scope="module")
def cluster(shared_lab):
    shared_lab.clear()
    shared_lab.load([hami_node("shared-node", CARD), node("whole-node", 100)])
    return shared_lab


@pytest.fixture
def operator(xpuview, cluster):
    return xpuview.using(KUBECONFIG=cluster.kubeconfig)


@pytest.fixture(scope="module")
def shared(cluster, tmp_path_factory):
    home = tmp_path_factory.mktemp("webhooks")
    common, trusted = new_secret(), self_signed(home, "trusted")
    at = SimpleNamespace(
        full=Receiver(),
        model=Receiver(),
        requests=Receiver(),
        own=Receiver(common),
        own_hanging=Receiver(common, lambda _: HANG),
        unlisted=Receiver(common),
        redirecting=Receiver(),
        flaky=Receiver(answer=fails_each_once()),
        hanging=Receiver(answer=lambda _: HANG),
        dead=Receiver(),
        healthy=Receiver(),
        secure=Receiver(tls=trusted),
        impostor=Receiver(tls=self_signed(home, "impostor")),
    )
    webhooks = {
        "secretFile": at.own.secret_file(home),
        "ca": str(trusted[0]),
        "allow": [f"{at.own.url}/hooks", at.own_hanging.url],
        "receivers": [
            at.full.setting(home, "/in?from=gpus", namespaces=["plain", "workers"]),
            at.model.setting(home, namespaces=["plain"], form="model", events=["ended"]),
            at.requests.setting(home, namespaces=["workers"], requests=True),
            at.redirecting.setting(home, namespaces=["redirected"]),
            at.flaky.setting(home, namespaces=["retried"]),
            *(one.setting(home, namespaces=["crowd"]) for one in (at.hanging, at.dead, at.healthy)),
            *(one.setting(home, namespaces=["secure"]) for one in (at.secure, at.impostor)),
        ],
    }
    with contextlib.ExitStack() as stack:
        for receiver in vars(at).values():
            if receiver is not at.dead:
                stack.enter_context(receiver)
        operator = Xpuview(home, KUBECONFIG=cluster.kubeconfig)
        server = Served(operator, "--no-metrics", settings={"webhooks": webhooks})
        at.server = stack.enter_context(server)
        yield at


def test_start_and_end_carry_the_status_in_each_receivers_form(cluster, shared):
    before = int(time.time())
    Job(cluster, "elsewhere", "unheard").end()
    job = Job(cluster, "plain", "train", notes=QUARTER)
    start = shared.full.wait_for(STARTED, name="train")
    assert (start.path, start.headers["Content-Type"]) == ("/in?from=gpus", "application/json")
    assert before <= int(start.headers["webhook-timestamp"]) <= time.time()
    assert not start.signed_with(shared.model.secret)
    assert (start.json["status"], start.json["executionTime"]) == ("IN_PROGRESS", None)
    assert (start.json["id"], start.json["workerId"]) == (job.uid, "plain/train")
    assert [(card["node"], card["uuid"], card["share"]) for card in start.json["gpus"]] == [
        ("shared-node", CARD, 0.25)
    ]

    job.end("OOMKilled")
    end = shared.full.wait_for(ENDED, name="train")
    assert end.id != start.id
    assert end.json == shared.server.get(f"/status/{job.uid}")
    brief = shared.model.wait_for(ENDED, id=job.uid)
    assert brief.json == MODEL_ONLY | {
        "id": job.uid,
        "status": "FAILED",
        "error": "OOMKilled",
        "delayTime": milliseconds(job.created, job.started),
        "executionTime": milliseconds(job.started, job.ended),
    }
    assert brief.json == shared.server.get(f"/status/{job.uid}?model-only")
    assert {each.event for each in shared.model.deliveries} == {ENDED}
    assert "unheard" not in {each.json["name"] for each in shared.full.deliveries}


def test_a_pod_that_is_deleted_ends_as_cancelled(cluster, shared):
    job = Job(cluster, "plain", "dropped")
    shared.full.wait_for(STARTED, name="dropped")
    cluster.api.call("DELETE", f"{job.path}?gracePeriodSeconds=0")
    assert shared.full.wait_for(ENDED, name="dropped").json["status"] == "CANCELLED"


def test_only_who_asked_is_told_of_requests(cluster, shared):
    worker = Job(cluster, "workers", "worker", notes=QUARTER)
    shared.server.status_of(worker.uid, "IN_PROGRESS")
    began = int(time.time() * 1000)
    order = {"id": "order-17", "status": "COMPLETED", "startedAt": began, "endedAt": began + 250}
    report = {"worker": "workers/worker", "requests": [order]}
    assert shared.server.call("POST", "/v1/requests", report).status == 200
    body = shared.requests.wait_for(ENDED, id="order-17").json
    assert (body["status"], body["executionTime"]) == ("COMPLETED", 250)
    assert (body["workerId"], body["gpus"][0]["uuid"]) == ("workers/worker", CARD)
    worker.end()
    shared.full.wait_for(ENDED, name="worker")
    assert "order-17" not in {each.json["id"] for each in shared.full.deliveries}


def test_a_pods_own_url_must_be_on_the_allow_list(cluster, shared):
    own = shared.own.url
    refused = [
        f"{shared.unlisted.url}/hooks",
        f"{own}/hooks2",
        f"{own}/hooks/../admin",
        f"{own}/hooks/%2e%2e/admin",
        f"{own}/admin?/hooks",
        own.replace("//", "//ada@") + "/hooks",
        f"{own}@127.0.0.1:{shared.unlisted.port}/hooks",
    ]
    others = [Job(cluster, "own", f"no-{i}", hook=url).end() for i, url in enumerate(refused)]
    for other in others:
        shared.server.status_of(other.uid, "COMPLETED")
    job = Job(cluster, "own", "yes", hook=f"{own}/hooks/a?b=c", notes=QUARTER)
    start = shared.own.wait_for(STARTED, id=job.uid)
    assert start.path == "/hooks/a?b=c"
    assert start.json == MODEL_ONLY | {
        "id": job.uid,
        "status": "IN_PROGRESS",
        "delayTime": milliseconds(job.created, job.started),
        "executionTime": None,
    }
    job.end()
    shared.own.wait_for(ENDED, id=job.uid, status="COMPLETED")
    assert {each.json["id"] for each in shared.own.deliveries}.isdisjoint(o.uid for o in others)
    assert shared.unlisted.deliveries == []


def test_no_own_url_is_allowed_by_default(cluster, operator):
    with Receiver() as listed, Receiver(listed.secret) as own:
        webhooks = {
            "secretFile": listed.secret_file(operator.home),
            "receivers": [{"url": listed.url, "namespaces": ["closed"]}],
        }
        with Served(operator, "--no-metrics", settings={"webhooks": webhooks}) as server:
            Job(cluster, "closed", "asks", hook=own.url).end()
            listed.wait_for(ENDED, name="asks")
            eventually(lambda: metric(server, "webhooks_waiting") == 0)
            assert metric(server, "webhooks_delivered_total") == 2
    assert own.deliveries == []


def test_a_redirect_is_a_failure_and_is_not_followed(cluster, shared):
    codes = {f"code-{code}": code for code in (302, 307)}
    moved = {"Location": shared.unlisted.url}
    shared.redirecting.answer = lambda delivery: (codes[delivery.json["name"]], moved)
    for name in codes:
        Job(cluster, "redirected", name)

    def tried_again():
        tries = Counter(each.json["name"] for each in shared.redirecting.deliveries)
        return all(tries[name] > 1 for name in codes)

    eventually(tried_again)
    assert shared.unlisted.deliveries == []


def test_tries_keep_their_id_and_the_end_waits_for_the_start(cluster, shared):
    Job(cluster, "retried", "patient").end()
    shared.flaky.wait_for(ENDED)
    tries = shared.flaky.deliveries
    assert [(each.event, each.answer) for each in tries] == [
        (event, answer) for event in (STARTED, ENDED) for answer in (500, 204)
    ]
    assert len({(each.id, each.body) for each in tries}) == len({each.id for each in tries}) == 2
    # Or a receiver would take a late try for a replay.
    assert int(tries[1].headers["webhook-timestamp"]) > int(tries[0].headers["webhook-timestamp"])


def test_https_needs_a_certificate_of_the_named_authority(cluster, shared):
    Job(cluster, "secure", "private").end()
    shared.secure.wait_for(ENDED, name="private", status="COMPLETED")

    def failure():
        impostor = f"{shared.impostor.url} "
        return [line for line in shared.server.log() if impostor in line.get("receiver", "")]

    assert "certificate" in eventually(failure)[0]["error"]
    assert shared.impostor.deliveries == []


def test_receivers_that_hang_or_are_dead_delay_no_other(cluster, shared):
    names = [f"job-{number}" for number in range(24)]
    for name in names:
        Job(cluster, "crowd", name, hook=f"{shared.own_hanging.url}/{name}").end()
    last = Job(cluster, "own", "last", hook=f"{shared.own.url}/hooks").end()
    shared.own.wait_for(ENDED, id=last.uid)
    eventually(lambda: told(shared.healthy.accepted()) == both_events(*names))
    # Had the others waited their turn, these would have been tried for every job by now.
    for stuck in (shared.hanging, shared.own_hanging):
        assert len({each.id for each in eventually(lambda r=stuck: r.deliveries)}) < len(names)


def test_delivery_goes_on_after_a_stop_and_after_a_crash(cluster, operator):
    with Receiver(answer=lambda _: 503) as receiver:
        webhooks = {"receivers": [receiver.setting(operator.home, namespaces=["restart"])]}
        with Served(operator, "--no-metrics", settings={"webhooks": webhooks}) as server:
            first = Job(cluster, "restart", "first").end()
            server.status_of(first.uid, "COMPLETED")
            refused = eventually(lambda: receiver.deliveries)[0]
            server.stop()
            cluster.api.call("DELETE", first.path)
            Job(cluster, "restart", "meanwhile").end()

            receiver.answer = lambda _: HANG
            server.start()
            eventually(lambda: receiver.deliveries[-1].answer is HANG)
            server.kill()

            receiver.answer = lambda _: 200
            server.start()
            eventually(lambda: metric(server, "webhooks_waiting") == 0)
            assert told(receiver.deliveries) == both_events("first", "meanwhile")
            assert told(receiver.accepted()) == both_events("first", "meanwhile")
            again = receiver.wait_for(STARTED, name="first")
            assert (again.id, again.body) == (refused.id, refused.body)

            server.stop()
            receiver.deliveries.clear()
            server.start()
            Job(cluster, "restart", "later").end()
            receiver.wait_for(ENDED, name="later")
            assert told(receiver.deliveries) == both_events("later")


def test_a_secret_is_changed_without_a_restart(cluster, shared):
    receiver, added = shared.full, new_secret()
    path = shared.server.xpuview.home / f"receiver-{receiver.port}.secret"
    job = Job(cluster, "plain", "rotated")
    assert not receiver.wait_for(STARTED, name="rotated").signed_with(added)
    path.write_text(f"{added}\n{receiver.secret}\n")
    job.end()
    end = receiver.wait_for(ENDED, name="rotated")
    assert end.signed_with(added) and end.signed_with(receiver.secret)
