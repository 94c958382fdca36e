"""What `/status` and `xpuview status` say of jobs, from a real API server."""

import json
import os
import time

import pytest

from exporter import Exporter
from harness import Xpuview, eventually, skip_unless, table
from lives import (
    FOR_EVER,
    HOUR,
    JOB_ID,
    await_second,
    born,
    course,
    create_at,
    delete,
    job_ended,
    member,
    path_of,
    run,
    seconds,
    set_status,
    stamp,
    submit,
    uid,
)
from objects import GPU, container, node, pod
from records import (
    claim,
    claiming_pod,
    gpu,
    hami_node,
    hami_pod,
    job,
    pod_group,
    resource_slice,
)
from scrapes import GIB, pick
from series import card_uuid, dcgm, exposition, holder
from served import Served
from status_facts import A10, A10_LABELS, H100, T0


def load_past(lab):
    """Nodes, and pods that ended long before the server starts."""
    a10 = node("a10", 8, labels=A10_LABELS)
    for each in (a10, hami_node("shared", "GPU-s0", "GPU-s1"), node("bare", 2), node("dra")):
        create_at(lab, T0 - HOUR, each)
    lab.api.create(resource_slice("dra", gpu(0, "GPU-d0"), gpu(1, "GPU-d1")))

    def past(item, *more, created=T0, **fields):
        status = course(created + 5, created + 30, created + 5 + HOUR, *more, **fields)
        return create_at(lab, created, item | {"status": status})

    past(pod("train", "a10", 2, namespace="vision", labels={JOB_ID: "order-17", "team": "ml"}))
    past(pod("oom", "a10", 1), "OOMKilled")
    past(pod("evicted", "a10", 1), "Error", reason="Evicted")
    past(pod("late", "a10", 1), "Error", reason="DeadlineExceeded")
    past(pod("no-model", "bare", 1))
    past(pod("no-cards", "a10", limits={"cpu": 1}))
    past(hami_pod("quarter", "shared", "GPU-s1,NVIDIA,6144,10:;"))
    create_at(lab, T0, pod("silent", "a10", 1, phase="Succeeded"))
    owner = create_at(lab, T0, job("retried") | {"status": job_ended("Complete", "", T0)})
    past(member("retried-a", owner, "bare", 1), "Error", created=T0 + 10)
    past(member("retried-b", owner, "a10", 1), created=T0 + 2 * HOUR)


@pytest.fixture(scope="module")
def server(shared_lab, tmp_path_factory):
    """One for the whole file, so each test uses names of its own."""
    shared_lab.clear()
    shared_lab.define("scheduling.volcano.sh/v1beta1", "PodGroup")
    load_past(shared_lab)
    shared_lab.settle()
    xpuview = Xpuview(tmp_path_factory.mktemp("home"), KUBECONFIG=shared_lab.kubeconfig)
    with Served(xpuview, "--db", "ledger.db", "--no-metrics", settings=FOR_EVER) as served:
        yield served


@pytest.fixture
def api(shared_lab, server):
    return shared_lab.api


def until(server, job_id, holds):
    """Waits for a status of which that holds."""
    return eventually(lambda: holds(status := server.status_of(job_id)) and status)


def test_all_of_a_pod_that_finished_before_the_server_started(server, api):
    pod_uid = uid(api.call("GET", "/api/v1/namespaces/vision/pods/train"))
    labels = {JOB_ID: "order-17", "team": "ml"}
    card = {"node": "a10", "pod": "train", "uuid": None, "index": None, "vendor": "nvidia"}
    card |= {"model": A10, "rawModel": "NVIDIA-A10", "memoryTotalBytes": 24 * GIB}
    card |= {"driver": "550.54.15", "scheme": "whole", "share": 1}
    card |= dict.fromkeys(("meanBusy", "busyOf", "peakMemoryBytes", "memoryOf"))
    common = {"status": "COMPLETED", "estimated": False, "labels": labels, "gpus": [card] * 2}
    common |= {
        "createdAt": "2024-03-09T03:00:00Z",
        "startedAt": "2024-03-09T03:00:30Z",
        "endedAt": "2024-03-09T04:00:05Z",
    }
    attempt = {"pod": "train", "podUid": pod_uid, "node": "a10", "error": None, "restarts": 0}
    attempt |= {"scheduledAt": "2024-03-09T03:00:05Z", "replaced": False, "group": "default"}
    expected = common | {
        "delayTime": 30_000,
        "executionTime": 3_575_000,
        "workerId": "vision/train",
        "gpuType": A10,
        "namespace": "vision",
        "name": "train",
        "kind": "Pod",
        "apiVersion": "v1",
        "uid": pod_uid,
        "jobId": "order-17",
        "cronJob": None,
        "queue": None,
        "cardHours": 2,
        "attemptCount": 1,
        "attempts": [common | attempt],
        "faults": [],
        "share": 2,
        "nodes": ["a10"],
        "cluster": "default",
    }
    for job_id in (pod_uid, "vision/train", "order-17"):
        assert server.get(f"/status/{job_id}") == expected | {"id": job_id}
        assert server.client.json("status", job_id) == expected | {"id": job_id}
    assert server.get("/status/vision%2Ftrain")["id"] == "vision/train"
    assert server.get("/status/train?namespace=vision")["uid"] == pod_uid
    assert server.client.json("status train -n vision")["uid"] == pod_uid


def test_a_status_in_words(server):
    facts, attempts = server.client.text("status order-17 --tz Asia/Shanghai").split("Attempts:\n")
    assert dict(map(str.strip, line.split(":", 1)) for line in facts.splitlines()) == {
        "ID": "order-17",
        "Job": "Pod/train in vision",
        "Status": "COMPLETED",
        "GPU type": A10,
        "Cards": "2",
        "Waited": "30s",
        "Ran": "59m35s",
        "Card-hours": "2",
    }
    row = table(attempts)[0]
    assert pick(row, "STARTED", "NODE", "UUID", "MEAN_BUSY") == (
        "2024-03-09T11:00:30+08:00",
        "a10",
        "N/A",
        "N/A",
    )


@pytest.mark.parametrize(
    ("name", "state", "error"),
    [
        ("oom", "FAILED", "OOMKilled"),
        ("evicted", "FAILED", "Evicted"),
        ("late", "TIMED_OUT", "DeadlineExceeded"),
    ],
)
def test_how_a_pod_failed(server, name, state, error):
    status = server.get(f"/status/default/{name}")
    assert pick(status, "status", "error", "gpuType", "cardHours") == (state, error, A10, 1)


def test_what_is_unknown_is_said_to_be(server):
    status = server.get("/status/default/no-model")
    assert status["gpuType"] is None
    assert [pick(card, "model", "memoryTotalBytes", "share") for card in status["gpus"]] == [
        (None, None, 1)
    ]
    silent = server.get("/status/default/silent")
    assert pick(silent, "status", "estimated", "cardHours") == ("COMPLETED", True, 0)


def test_the_model_only_form_names_no_node_pod_or_card(server):
    (card,) = server.get("/status/default/quarter")["gpus"]
    assert pick(card, "node", "uuid", "index", "share") == ("shared", "GPU-s1", 1, 0.25)
    expected = {
        "id": "default/quarter",
        "status": "COMPLETED",
        "delayTime": 30_000,
        "executionTime": 3_575_000,
        "gpuType": A10,
        "gpus": [{"model": A10, "memoryTotalBytes": 24 * GIB, "share": 0.25}],
        "estimated": False,
    }
    assert server.get("/status/default/quarter?model-only") == expected
    assert server.client.json("status default/quarter --model-only") == expected
    words = server.client.text("status default/quarter --model-only")
    assert A10 in words and "shared" not in words and "GPU-s1" not in words
    server.get("/status/default/quarter?model-only=perhaps", 400)


@pytest.mark.parametrize(
    "job_id", ["nothing", "default/no-cards", "default/train", "train", "order-1", "vision/%25"]
)
def test_an_unknown_id(server, job_id):
    server.get(f"/status/{job_id}", 404)
    assert "there is no job" in server.client.error("status", job_id)


def test_a_retry_that_happened_before_the_server_started(server):
    status = server.get("/status/default/retried")
    assert pick(status, "kind", "status", "workerId", "gpuType", "cardHours") == (
        "Job",
        "COMPLETED",
        "default/retried-b",
        A10,
        2,
    )
    assert "error" not in status
    # From the first start, at 03:00:40, to the last end, at 06:00:05.
    assert pick(status, "delayTime", "executionTime") == (40_000, 10_765_000)
    assert [pick(one, "pod", "node", "status", "replaced") for one in status["attempts"]] == [
        ("retried-a", "bare", "FAILED", True),
        ("retried-b", "a10", "COMPLETED", False),
    ]
    assert server.get(f"/status/{status['uid']}") == status | {"id": status["uid"]}
    first = server.get(f"/status/{status['attempts'][0]['podUid']}")
    assert pick(first, "status", "workerId", "gpuType") == ("FAILED", "default/retried-a", None)


def test_the_ledger_is_read_directly_while_the_server_runs(server):
    alone = Xpuview(server.xpuview.home)
    for job_id in ("order-17", "default/retried"):
        assert alone.json("status --db ledger.db", job_id) == server.get(f"/status/{job_id}")
    assert "there is no job" in alone.error("status --db ledger.db nothing")
    absent = "holds no ledger" if alone.postgres else "absent.db"
    assert absent in alone.error("status --db absent.db order-17")
    assert not (alone.home / "absent.db").exists()


def test_a_pod_from_the_queue_until_it_is_gone(server, api):
    made = submit(api, pod("life", None, 3, labels={"team": "first"}))
    fields = ("delayTime", "executionTime", "gpuType", "endedAt")
    queued = server.status_of(uid(made), "IN_QUEUE")
    assert (*pick(queued, *fields), queued["gpus"], queued["cardHours"]) == (*[None] * 4, [], 0)

    binding = {"metadata": {"name": "life"}, "target": {"name": "a10"}}
    api.call("POST", f"{path_of(made)}/binding", binding)
    placed = until(server, uid(made), lambda status: status["gpus"])
    assert pick(placed, "status", *fields) == ("IN_QUEUE", None, None, A10, None)

    (condition,) = api.call("GET", path_of(made))["status"]["conditions"]
    scheduled = seconds(condition["lastTransitionTime"])
    delay = (scheduled + 2 - born(made)) * 1000
    set_status(api, made, course(scheduled, scheduled + 2))
    assert pick(server.status_of(uid(made), "IN_PROGRESS"), *fields) == (delay, None, A10, None)

    set_status(api, made, course(scheduled, scheduled + 2, scheduled + 12))
    ended = server.status_of(uid(made), "COMPLETED")
    assert pick(ended, *fields) == (delay, 10_000, A10, stamp(scheduled + 12))
    assert ended["cardHours"] == pytest.approx(3 * 12 / HOUR)

    api.call("PATCH", path_of(made), {"metadata": {"labels": {"team": "second"}}})
    delete(api, made)
    server.status_of(uid(submit(api, pod("after-life", None, 1))))
    assert server.status_of(uid(made)) == ended
    assert ended["labels"] == {"team": "first"}


def test_a_pending_pod_with_a_container_that_has_started_is_in_progress(server, api):
    made = run(api, submit(api, pod("half-started", "a10", 1)), phase="Pending")
    status = until(server, uid(made), lambda status: status["startedAt"])
    assert pick(status, "status", "startedAt") == ("IN_PROGRESS", stamp(born(made)))


@pytest.mark.parametrize("shift", [-HOUR, 1])
def test_a_holding_begins_when_the_pod_says_so_at_last(server, api, shift):
    made = submit(api, pod(f"bound{shift}", "a10", 2))
    server.status_of(uid(made), "IN_QUEUE")
    start = born(made) + shift
    set_status(api, made, course(start, start, await_second(start + 1)))
    status = server.status_of(uid(made), "COMPLETED")
    assert status["attempts"][0]["scheduledAt"] == stamp(start)
    assert status["cardHours"] == pytest.approx(2 / HOUR, abs=1e-6)


def test_a_deleted_pod_is_cancelled_when_it_goes(server, api):
    running = run(api, submit(api, pod("stopped", "a10", 1)))
    waiting = submit(api, pod("withdrawn", None, 1))
    server.status_of(uid(running), "IN_PROGRESS")
    before = await_second(born(running) + 1)
    for each in (running, waiting):
        delete(api, each)
    status = server.status_of(uid(running), "CANCELLED")
    assert before <= seconds(status["endedAt"]) <= time.time()
    assert pick(status, "estimated", "gpuType") == (False, A10)
    never = server.status_of(uid(waiting), "CANCELLED")
    assert pick(never, "delayTime", "executionTime", "gpus", "cardHours") == (None, None, [], 0)


def test_the_exit_of_a_pod_that_was_told_to_go_is_no_failure(server, api):
    made = run(api, submit(api, pod("told", "a10", 1)))
    api.call("DELETE", f"{path_of(made)}?gracePeriodSeconds=600")
    run(api, made, int(time.time()) + 1 - born(made), "Error")
    status = until(server, uid(made), lambda status: status["endedAt"])
    assert status["status"] == "CANCELLED"


@pytest.mark.parametrize(
    ("cause", "error"),
    [("PreemptionByScheduler", "Disrupted"), ("EvictionByEvictionAPI", "Evicted")],
)
def test_a_pod_that_was_made_to_go_has_failed(server, api, cause, error):
    made = run(api, submit(api, pod(cause.lower(), "a10", 1)))
    target = {"type": "DisruptionTarget", "status": "True", "reason": cause}
    conditions = [*course(born(made), born(made))["conditions"], target]
    set_status(api, made, {"conditions": conditions})
    delete(api, made)
    status = until(server, uid(made), lambda status: status["endedAt"])
    assert pick(status, "status", "error") == ("FAILED", error)


def test_an_id_of_several_jobs_gives_the_candidates(server, api):
    first = run(api, submit(api, pod("again", "a10", 1)), 0)
    delete(api, first)
    second = submit(api, pod("again", "a10", 1, labels={JOB_ID: "twin"}))
    other = submit(api, pod("other", "a10", 1, namespace="vision", labels={JOB_ID: "twin"}))
    server.status_of(uid(other))
    for job_id, states in (
        ("default/again", {uid(first): "COMPLETED", uid(second): "IN_QUEUE"}),
        ("twin", {uid(second): "IN_QUEUE", uid(other): "IN_QUEUE"}),
    ):
        candidates = server.get(f"/status/{job_id}", 409)["candidates"]
        assert sorted(pick(one, "id", "status") for one in candidates) == sorted(states.items())
        message = server.client.error("status", job_id)
        concealed = json.dumps(server.get(f"/status/{job_id}?model-only", 409))
        assert all(each in message and each not in concealed for each in states)
    assert server.get("/status/twin?namespace=vision")["uid"] == uid(other)


def test_a_job_is_in_the_queue_between_attempts(server, api):
    owner = api.create(job("flaky", labels={JOB_ID: "order-18"}))
    set_status(api, owner, {"startTime": stamp(born(owner))})
    first = run(api, submit(api, member("flaky-a", owner, "a10", 1)))
    assert server.status_of("order-18", "IN_PROGRESS")["uid"] == uid(owner)
    run(api, first, 0, "OOMKilled")
    assert server.status_of(uid(owner), "IN_QUEUE")["executionTime"] is None

    await_second(born(first) + 1)
    second = run(api, submit(api, member("flaky-b", owner, "bare", 2)))
    status = server.status_of("default/flaky", "IN_PROGRESS")
    assert pick(status, "workerId", "gpuType", "attemptCount") == ("default/flaky-b", None, 2)
    assert [pick(card, "node", "share") for card in status["gpus"]] == [("bare", 1)] * 2
    assert [pick(one, "error", "replaced") for one in status["attempts"]] == [
        ("OOMKilled", True),
        (None, False),
    ]

    run(api, second, 0, "Error")
    set_status(api, owner, job_ended("Failed", "BackoffLimitExceeded", born(owner)))
    until(server, "order-18", lambda status: pick(status, "status")[0] == "FAILED")
    for each in (owner, first, second):
        delete(api, each)
    server.status_of(uid(submit(api, pod("after-flaky", None, 1))))
    assert pick(server.status_of("order-18"), "status", "attemptCount") == ("FAILED", 2)


def test_jobs_that_pass_their_deadline_or_are_deleted(server, api):
    owners = [api.create(job(name)) for name in ("slow", "unwanted")]
    pods = []
    for owner in owners:
        set_status(api, owner, {"startTime": stamp(born(owner))})
        pods.append(run(api, submit(api, member(f"pod-{len(pods)}", owner, "a10", 1))))
        server.status_of(uid(owner), "IN_PROGRESS")
    for each in (*pods, owners[1]):
        delete(api, each)
    set_status(api, owners[0], job_ended("Failed", "DeadlineExceeded", born(owners[0])))
    assert server.status_of("default/slow", "TIMED_OUT")["error"] == "DeadlineExceeded"
    assert server.status_of("default/unwanted", "CANCELLED")["gpuType"] == A10


def test_a_job_that_a_queue_holds_before_it_has_pods(server, api):
    group = api.create(pod_group("held", "research", "Pending", minResources={GPU: "4"}))
    status = server.status_of("default/held", "IN_QUEUE")
    assert pick(status, "queue", "attempts", "gpuType", "delayTime") == ("research", [], None, None)
    delete(api, group)
    server.status_of("default/held", "CANCELLED")


def test_a_job_on_two_models_keeps_the_card_of_its_claim(server, api):
    owner = api.create(job("mixed"))
    run(api, submit(api, member("mixed-a", owner, "a10", 1)))
    wanted = claiming_pod("mixed-b", "dra", "mine")
    wanted["metadata"] = member("mixed-b", owner, "dra")["metadata"]
    user = submit(api, wanted)
    allocated = claim("mine", "dra", "gpu-1", users=["mixed-b"])
    allocated["status"]["reservedFor"][0]["uid"] = uid(user)
    allocated = api.create(allocated)
    run(api, user)
    until(server, uid(user), lambda status: any(card["uuid"] for card in status["gpus"]))
    run(api, user, 0)
    delete(api, allocated)
    delete(api, user)
    server.status_of(uid(submit(api, pod("after-mixed", None, 1))))
    alone = server.status_of(uid(user), "COMPLETED")
    assert [pick(card, "uuid", "model", "share") for card in alone["gpus"]] == [("GPU-d1", H100, 1)]
    assert server.status_of("default/mixed")["gpuType"] == f"{A10}, {H100}"


def test_an_exporter_fills_in_what_the_api_does_not_say(server, api, admin_of):
    api.create(node("measured", 2))
    made = run(api, submit(api, pod("measured", "measured", 1)))

    def scrape(used_mib):
        held = dcgm("measured", 1, 75, holder("measured"), used_mib=used_mib)
        return exposition(dcgm("measured", 0, 0) + held)

    def card(status):
        (only,) = status["gpus"]
        return only

    facts = ("uuid", "index", "model", "driver", "memoryTotalBytes", "meanBusy", "peakMemoryBytes")
    settings = {"server": {"usageInterval": "1s"}}
    with (
        Exporter("") as exporter,
        Served(admin_of, "--exporter", exporter.url, settings=settings) as measuring,
    ):
        assert pick(card(measuring.status_of(uid(made))), *facts) == (None,) * 7
        exporter.answer = scrape(8192)
        until(measuring, uid(made), lambda status: card(status)["meanBusy"])
        for answer in (scrape(1024), ""):
            exporter.answer, scrapes = answer, len(exporter.requests)
            eventually(lambda scrapes=scrapes: len(exporter.requests) > scrapes + 1)
        delete(api, made)
        status = measuring.status_of(uid(made), "CANCELLED")
        learnt = (card_uuid("measured", 1), 1, A10, "570.86.15", 24 * GIB, 0.75, 8 * GIB)
        assert pick(card(status), *facts) == learnt
        assert pick(card(status), "share", "busyOf", "memoryOf") == (1, "pod", "pod")

        def row():
            rows = measuring.client.json("report --node measured --by model")["items"]
            return rows[0]["cardHours"] == status["cardHours"] and rows

        (hours,) = eventually(row)
        assert hours["key"] == A10
        assert 0 < hours["measuredHours"] <= hours["cardHours"]
        assert hours["busyHours"] == pytest.approx(0.75 * hours["measuredHours"], abs=2e-6)


@pytest.fixture
def admin_of(xpuview, shared_lab):
    """Like `admin`, but leaves the cluster as it is."""
    return xpuview.using(KUBECONFIG=shared_lab.kubeconfig)


def test_a_job_of_the_real_controller_and_kubelet(xpuview, request):
    skip_unless(os.geteuid() == 0, "a real kubelet takes root")
    lab = request.getfixturevalue("own_lab")
    for part in ("scheduler", "controllers", "node"):
        lab.control(part)
    lab.kubectl("label", "node", "gpu-1", "nvidia.com/gpu.product=NVIDIA-A10")

    def start(name, script, **spec):
        command = ["/busybox", "sh", "-c", script]
        main = container("main", {GPU: 1}, imagePullPolicy="Never", command=command)
        owner = job(name, backoffLimit=0, **spec)
        owner["spec"]["template"]["spec"] |= {
            "containers": [main],
            "hostNetwork": True,
            "terminationGracePeriodSeconds": 1,
        }
        return submit(lab.api, owner)

    with Served(xpuview.using(KUBECONFIG=lab.kubeconfig), "--no-metrics") as server:
        good = start("good", "/busybox sleep 1")
        start("bad", "exit 3")
        endless = start("endless", "/busybox sleep 86400")
        status = server.status_of("default/good", "COMPLETED")
        (ran,) = lab.api.call("GET", "/api/v1/pods?labelSelector=job-name%3Dgood")["items"]
        times = ran["status"]["containerStatuses"][0]["state"]["terminated"]
        started, ended = seconds(times["startedAt"]), seconds(times["finishedAt"])
        (placed,) = (one for one in ran["status"]["conditions"] if one["type"] == "PodScheduled")
        assert pick(status, "uid", "gpuType", "estimated") == (uid(good), A10, False)
        assert pick(status, "delayTime", "executionTime") == (
            (started - born(good)) * 1000,
            (ended - started) * 1000,
        )
        held = ended - seconds(placed["lastTransitionTime"])
        assert status["cardHours"] == pytest.approx(held / HOUR, abs=1e-6)
        assert server.status_of("default/bad", "FAILED")["error"] == "Error"

        server.status_of("default/endless", "IN_PROGRESS")
        delete(lab.api, endless)
        lab.kubectl("delete", "pod", "-l", "job-name=endless")  # The lab collects no garbage.
        stopped = server.status_of("default/endless", "CANCELLED")
        assert [one["status"] for one in stopped["attempts"]] == ["CANCELLED"]
