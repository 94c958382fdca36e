"""The ledger through a crash of the server, and on a full disk."""

import contextlib
import errno
import http.client
import itertools
import os
import random
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import Xpuview, eventually, skip_unless
from lives import (
    await_second,
    delete,
    report_requests,
    run,
    seconds,
    submit,
    uid,
)
from objects import pod
from outages import a10_node, recorded, serving
from receiver import HANG, Receiver
from reports import Reporter, devices, sample
from scrapes import pick
from served import Served
from troubles import await_faults, xid

SEEDS = range(int(os.environ.get("XPUVIEW_SEEDS", "1")))


def webhook_ids(receiver):
    """Those that were accepted, by the job's name and the event."""
    ids = {}
    for delivery in receiver.accepted():
        ids.setdefault((delivery.json["name"], delivery.event), set()).add(delivery.id)
    return ids


@pytest.mark.parametrize("seed", SEEDS)
def test_kill_9_loses_nothing_that_was_acknowledged(admin, lab, seed):
    rng = random.Random(seed)
    lab.load([a10_node("n"), pod("worker", "n", 1)])
    numbers = itertools.count()
    shown, answered, unanswered, made = {}, [], [], []

    def run_pods():
        while True:
            made.append(submit(lab.api, pod(f"pod-{next(numbers)}", "n", 1)))
            for lasted, state in ((None, "IN_PROGRESS"), (3, "COMPLETED")):
                run(lab.api, made[-1], lasted)
                while (reply := ask("GET", f"/status/{uid(made[-1])}")).get("status") != state:
                    time.sleep(0.005)
                shown[reply["name"]] = reply

    def send_requests():
        while True:
            batch = [f"request-{next(numbers)}" for _ in range(3)]
            unanswered.append(batch)
            requests = [{"id": each, "status": "COMPLETED"} for each in batch]
            body = {"worker": "default/worker", "requests": requests}
            assert ask("POST", "/v1/requests", body)["accepted"] == 3
            answered.extend(unanswered.pop())
            time.sleep(0.02)

    def ask(*call):
        try:
            return server.call(*call).json
        except (OSError, http.client.HTTPException) as error:
            raise EOFError from error

    with Receiver() as receiver:
        settings = {"webhooks": {"receivers": [receiver.setting(admin.home, requests=True)]}}
        with serving(admin, settings=settings) as server:
            for turn in range(8):
                # In some turns no webhook gets through, so the crash leaves a backlog.
                receiver.answer = lambda _, turn=turn: HANG if turn % 3 == 1 else 200
                goal = len(shown) + rng.randint(1, 3), len(answered) + 1
                with ThreadPoolExecutor(2) as pool:
                    clients = [pool.submit(run_pods), pool.submit(send_requests)]
                    try:
                        eventually(lambda g=goal: len(shown) >= g[0] and len(answered) >= g[1])
                        time.sleep(rng.uniform(0, 0.15))
                    finally:
                        server.kill()
                    assert [type(each.exception()) for each in clients] == [EOFError] * 2
                while made:  # So that the ledger alone can know of them.
                    delete(lab.api, made.pop())
                if turn % 4 == 2:
                    server.start(ready=False)
                    time.sleep(rng.uniform(0, 0.05))
                    server.kill()
                receiver.answer = lambda _: 200
                server.start()

            found = recorded(server.client)
            for name, before in shown.items():
                now = found[before["uid"]]
                kept = ["name", "startedAt", "gpus", "attemptCount"]
                kept += list(before) if before["status"] == "COMPLETED" else []
                assert pick(now, *kept) == pick(before, *kept), name
            for each in answered:
                assert server.get(f"/status/{each}")["gpuType"] == "NVIDIA A10"
            for batch in unanswered:
                assert len({server.call("GET", f"/status/{each}").status for each in batch}) == 1

            due = {(name, "job.started") for name in shown}
            due |= {(name, "job.ended") for name in (*shown, *answered)}
            eventually(lambda: due <= webhook_ids(receiver).keys())
    ids = webhook_ids(receiver)
    assert [key for key in due if len(ids[key]) != 1] == []
    assert len(set.union(*ids.values())) == sum(map(len, ids.values()))
    hung = {each.id for each in receiver.deliveries if each.answer is HANG}
    assert hung and hung <= {each.id for each in receiver.accepted()}
    with contextlib.closing(sqlite3.connect(admin.home / "ledger.db")) as ledger:
        assert ledger.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


class OnSmallDisk(Xpuview):
    """Its commands have a file system of their own at `disk`, which goes when they end."""

    MOUNT = 'mkdir -p disk && mount -t tmpfs -o size=8m none disk && exec "$@"'
    PREFIX = ("unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, "-")

    def command(self, words, *more):
        return [*self.PREFIX, *super().command(words, *more)]


def on_small_disk(admin, **more):
    probe = subprocess.run([*OnSmallDisk.PREFIX, "true"], cwd=admin.home, capture_output=True)
    skip_unless(probe.returncode == 0, "a file system of our own takes a mount namespace")
    flags = ("--db", "disk/ledger.db", "--no-metrics")
    return Served(OnSmallDisk(admin.home, **admin.env), *flags, **more)


def fill_disk(server):
    ballast = Path(f"/proc/{server.process.pid}/cwd/disk/ballast")
    with pytest.raises(OSError) as full:
        ballast.write_bytes(bytes(9 << 20))
    assert full.value.errno == errno.ENOSPC
    return ballast


@pytest.mark.of_file
def test_a_full_disk_is_a_clear_error_and_loses_nothing(admin, lab):
    lab.load([a10_node("n"), pod("worker", "n", 1)])
    ends, goes = (run(lab.api, submit(lab.api, pod(name, "n", 2))) for name in ("ends", "goes"))
    lab.settle()

    with Receiver() as receiver:
        settings = {"webhooks": {"receivers": [receiver.setting(admin.home)]}}
        with on_small_disk(admin, settings=settings) as server:
            ballast = fill_disk(server)
            batch = [{"id": f"request-{i}", "status": "COMPLETED"} for i in range(500)]
            refusal = report_requests(server, "default/worker", *batch)
            assert refusal.status == 507 and "the disk is full" in refusal.text
            brief = run(lab.api, submit(lab.api, pod("brief", "n", 1)), 4)
            delete(lab.api, brief)
            run(lab.api, ends, 9)
            before = int(time.time())
            delete(lab.api, goes)
            assert "the disk is full" in server.logged("cannot write the ledger")["detail"]

            eventually(lambda: server.get("/v1/nodes")["items"][0]["cards"]["held"] == 1)
            after = int(time.time())
            assert "the disk is full" in server.client.run("top node").stderr
            assert "the disk is full" in server.client.error("status default/brief")
            server.get("/status/default/brief", 503)
            server.get("/status/request-0", 503)
            known = server.call("GET", "/status/default/ends")
            assert (known.status, known.headers["Xpuview-Warnings"]) == (200, "unavailable")
            await_second(after + 2)

            ballast.unlink()
            server.logged("the ledger is being written again")
            for made, lasted in ((brief, 4000), (ends, 9000)):
                status = server.status_of(uid(made), "COMPLETED")
                assert pick(status, "executionTime", "gpuType") == (lasted, "NVIDIA A10")
                receiver.wait_for("job.ended", uid=uid(made), status="COMPLETED")
            status = server.status_of(uid(goes), "CANCELLED")
            assert before <= seconds(status["endedAt"]) <= after and not status["estimated"]
            server.get("/status/request-0", 404)
            assert report_requests(server, "default/worker", *batch).status == 200
            assert server.get("/status/request-499")["attemptCount"] == 1
            assert server.get("/v1/nodes")["warnings"] == []


@pytest.mark.of_file
def test_on_a_full_disk_a_fault_holds_its_card_and_deletion_goes_on(admin, lab):
    lab.load([a10_node("n")])
    with on_small_disk(admin) as server, ThreadPoolExecutor(1) as pool:
        cards = [sample(index) for index in range(8)]
        offered = devices([card["uuid"] for card in cards])
        agent = Reporter(server, "n", cards=cards, devices=offered, allowsDelete=True).report()
        ballast = fill_disk(server)

        def free():
            return server.get("/v1/nodes")["items"][0]["cards"]["free"]

        events = agent.numbered(xid(79, 1, 1))
        agent.post(events=events)
        eventually(lambda: free() == 7)

        done = pool.submit(server.client.json, "delete image old --node n --yes")
        (order,) = eventually(lambda: agent.post(events=events, wait=1).json.get("orders"))
        item = {"name": "old", "outcome": "deleted", "freedBytes": 4096, "at": int(time.time())}
        result = {"order": order["id"], "kind": "image", "items": [item], "done": True}
        events += agent.numbered({"deletion": result})
        assert agent.post(events=events, wait=1).json["acknowledged"] == 0
        assert done.result()["freedBytes"] == 4096

        ballast.unlink()
        eventually(lambda: agent.post(events=events, wait=1).json["acknowledged"] == 2)
        await_faults(server, [("GPU-1", 1, True)], "uuid", "count", "withheld")
        (entry,) = server.get("/v1/audit")["items"]
        assert (*pick(entry, "name", "outcome"), free()) == ("old", "deleted", 7)
