"""The server and its ledger through restarts and lost watches."""

import contextlib
import itertools
import json
import select
import socket
import socketserver
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from api import Api
from harness import eventually
from lives import (
    await_second,
    born,
    delete,
    run,
    seconds,
    submit,
    uid,
)
from objects import pod
from outages import a10_node, await_looks, define_groups, recorded, serving, wanting_violations
from receiver import Receiver, self_signed
from reports import Reporter, assignment
from scrapes import codes, pick
from served import Served


class Relay(socketserver.ThreadingTCPServer):
    """The way from our server to the lab's API server, which a test can cut."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, lab):
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.lab = lab
        self.whole = threading.Event()
        self.whole.set()
        self.lock = threading.Lock()
        self.open = set()
        self.dead = set()

    def finish_request(self, near, _):
        # Callers wait rather than fail, which keeps their back-off short.
        while self.whole.wait():
            with self.lock:
                if self.whole.is_set():
                    self.open.add(near)
                    break
        with (
            contextlib.suppress(OSError),
            socket.create_connection(("127.0.0.1", self.lab.port)) as far,
        ):
            while True:
                source = select.select([near, far], [], [])[0][0]
                if near in self.dead:
                    while near.recv(1 << 16):
                        pass
                    break
                if not (chunk := source.recv(1 << 16)):
                    break
                (far if source is near else near).sendall(chunk)
        with self.lock:
            self.open.discard(near)

    @contextlib.contextmanager
    def cut(self):
        with self.lock:
            self.whole.clear()
            for each in self.open:
                with contextlib.suppress(OSError):
                    each.shutdown(socket.SHUT_RDWR)
        try:
            yield
        finally:
            self.whole.set()

    @contextlib.contextmanager
    def silenced(self):
        """Like `cut`, but the open connections pass nothing ever again, not even their end."""
        with self.lock:
            self.whole.clear()
            self.dead |= self.open
        try:
            yield
        finally:
            self.whole.set()


@pytest.fixture
def relay(lab):
    with Relay(lab) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        yield relay
        relay.shutdown()


@pytest.fixture
def relayed(xpuview, lab, relay):
    """Reaches a cluster of one node by the relay, and logs in with the file `token`."""
    lab.load([a10_node("n")])
    (xpuview.home / "token").write_text("admin-token")
    config = (
        lab.kubeconfig.read_text()
        .replace(lab.server, f"https://127.0.0.1:{relay.server_address[1]}")
        .replace("token: admin-token", "tokenFile: token")
    )
    (xpuview.home / "kubeconfig").write_text(config)
    return xpuview.using(KUBECONFIG=xpuview.home / "kubeconfig")


def stale_sources(server):
    warnings = server.get("/v1/nodes")["warnings"]
    return {warning["source"] for warning in warnings if warning["code"] == "stale"}


def await_stale(server):
    eventually(lambda: stale_sources(server) >= {"nodes", "pods"})


def catch_up(server, api):
    """Waits until all that has happened to pods is on record."""
    marker = submit(api, pod(f"marker-{time.monotonic_ns()}", None, 1, namespace="markers"))
    server.status_of(uid(marker))


def test_a_thousand_short_pods_through_a_restart_and_an_expired_watch(relayed, lab, relay):
    numbers = itertools.count()
    expected = {}

    def each_of(items, action):
        def share(part):
            api = Api(str(lab.folder))
            with contextlib.closing(api.connection):
                return [action(api, item) for item in part]

        with ThreadPoolExecutor(4) as pool:
            return sum(pool.map(share, [items[i::4] for i in range(4)]), [])

    def pods(count, *, stay=False):
        """They succeed, fail, or never start. Each name is used again and again."""

        def live(api, number):
            cards, fate = 1 + number % 2, ("COMPLETED", "FAILED", "CANCELLED")[number % 3]
            made = submit(api, pod(f"short-{number if stay else number % 20}", "n", cards))
            if fate != "CANCELLED":
                run(api, made, number % 5, "Completed" if fate == "COMPLETED" else "Error")
            if not stay:
                delete(api, made)
            expected[uid(made)] = (fate, cards, None if fate == "CANCELLED" else number % 5)
            return made

        return each_of(list(itertools.islice(numbers, count)), live)

    with serving(relayed) as server:
        pods(400)
        with relay.cut():  # The watch resumes, and is told all of it.
            await_stale(server)
            pods(100)
        catch_up(server, lab.api)
        interrupted = [run(lab.api, submit(lab.api, pod(name, "n", 1))) for name in ("a", "b")]
        catch_up(server, lab.api)

        def expire():
            with relay.cut():  # A new API server has no history, so the watch gets 410.
                await_stale(server)
                for made in pods(40):
                    del expected[uid(made)]
                staying = pods(100, stay=True)
                delete(lab.api, interrupted[0])
                run(lab.api, interrupted[1], 7)
                lab.control("restart")
            staying += pods(100, stay=True)  # While the list is read again.
            catch_up(server, lab.api)
            each_of(staying, delete)

        asked = lab.requests(expire)
        verbs = [entry["verb"] for entry in asked if entry["objectRef"]["resource"] == "pods"]
        assert verbs[0] == "watch" and "list" in verbs
        pods(260)
        catch_up(server, lab.api)
        assert next(numbers) == 1000
        expected[uid(interrupted[0])] = ("CANCELLED", 1, None)
        expected[uid(interrupted[1])] = ("COMPLETED", 1, 7)

        found = recorded(server.client)
        assert found.keys() == expected.keys()
        for pod_uid, (fate, cards, lasted) in expected.items():
            item = found[pod_uid]
            assert pick(item, "status", "attemptCount", "gpuType") == (fate, 1, "NVIDIA A10"), item
            assert [card["share"] for card in item["gpus"]] == [1] * cards, item
            if lasted is not None:
                assert pick(item, "executionTime", "estimated") == (lasted * 1000, False), item
                assert item["cardHours"] == pytest.approx(cards * lasted / 3600, abs=1e-6)
        vanished = {key for key, item in found.items() if item.get("error") == "Vanished"}
        assert vanished == {uid(interrupted[0])}


@pytest.mark.parametrize("absence", ["stop", "kill"])
def test_a_pod_that_went_while_we_were_away_ends_at_its_last_sighting(admin, lab, absence):
    lab.load([a10_node("n")])
    gone, stays, renamed = (run(lab.api, submit(lab.api, pod(name, "n", 2))) for name in "abc")
    lab.settle()
    with serving(admin) as server:
        seen = await_second(int(time.time()) + 1)
        # Something of this second or later is on record, after what was published before.
        for _ in range(2):
            catch_up(server, lab.api)
        getattr(server, absence)()
        left = int(time.time())
        await_second(left + 2)
        delete(lab.api, gone)
        delete(lab.api, renamed)
        successor = run(lab.api, submit(lab.api, pod("c", "n", 1)))
        lab.settle()
        back = int(time.time())
        server.start()

        for made in (gone, renamed):
            status = server.get(f"/status/{uid(made)}")
            assert pick(status, "status", "error", "estimated") == ("CANCELLED", "Vanished", True)
            ended = seconds(status["endedAt"])
            assert seen <= ended <= left
            assert status["cardHours"] == pytest.approx(2 * (ended - born(made)) / 3600, abs=1e-6)
        for made in (stays, successor):
            status = server.get(f"/status/{uid(made)}")
            assert pick(status, "status", "estimated", "attemptCount") == ("IN_PROGRESS", False, 1)

        def report(since, until):
            span = [time.strftime("%FT%TZ", time.gmtime(each)) for each in (since, until)]
            return server.client.json("report --since", span[0], "--until", span[1])

        before = report(seen - 1, seen)["total"]
        assert pick(before, "cardHours", "estimatedHours") == pytest.approx(
            (6 / 3600, 4 / 3600), abs=1e-6
        )
        away = report(left, left + 2)
        assert back >= left + 2 and "unobserved" in codes(away)
        assert away["capacity"] == pytest.approx(
            {"capacityHours": 16 / 3600, "heldHours": 4 / 3600, "unobservedHours": 12 / 3600}
            | {"unheldHours": 0, "unavailableHours": 0},
            abs=1e-6,
        )


def test_answers_go_on_while_cut_off_and_say_how_stale_they_are(relayed, lab, relay):
    first, gone = (run(lab.api, submit(lab.api, pod(name, "n", 2))) for name in ("first", "gone"))
    lab.settle()
    with serving(relayed) as server:
        assert stale_sources(server) == set()
        with relay.cut():
            await_stale(server)
            noticed = int(time.time())
            await_second(noticed + 2)
            delete(lab.api, gone)
            second = run(lab.api, submit(lab.api, pod("second", "n", 3)))
            answer = server.client.json("nodes")
            assert answer["items"][0]["cards"]["held"] == 4
            assert seconds(answer["asOf"]) <= noticed
            assert "as of" in server.client.run("top node").stderr
            assert server.call("GET", "/readyz").status == 200

            def status():
                reply = server.call("GET", f"/status/{uid(first)}")
                return "stale" in reply.headers.get("Xpuview-Warnings", "") and reply.json

            assert eventually(status)["status"] == "IN_PROGRESS"
            assert "stale" in codes(server.client.json("jobs"))
            await_second(noticed + 7)
            for path in ("/v1/jobs", "/v1/report", f"/status/{uid(first)}"):
                headers = server.call("GET", path).headers
                assert "stale" in headers["Xpuview-Warnings"], path
                assert seconds(headers["Xpuview-As-Of"]) <= noticed, path
            sources = server.get("/v1/sources")["items"]
            assert [row["state"] for row in sources if row["name"] == "pods"] == ["stale"]
        server.status_of(uid(second), "IN_PROGRESS")
        # The resumed watch tells that it went, but not when.
        assert server.status_of(uid(gone), "CANCELLED")["estimated"]
        eventually(lambda: not stale_sources(server))
        assert server.client.json("nodes")["items"][0]["cards"]["held"] == 5


def test_an_agent_tells_when_a_pod_went_while_the_watch_was_down(relayed, lab, relay):
    gone = run(lab.api, submit(lab.api, pod("gone", "n", 1)))
    with serving(relayed) as server:
        catch_up(server, lab.api)
        agent = Reporter(server, "n")
        with relay.cut():
            await_stale(server)
            until = await_second(int(time.time()) + 7)
            delete(lab.api, gone)
            given = assignment(gone, "GPU-2", since=born(gone), until=until)
            events = agent.numbered({"assignment": given})
            agent.post(events=events)
            eventually(lambda: server.status_of(uid(gone))["gpus"][0]["uuid"])
        eventually(lambda: agent.post(events=events, wait=1).json["acknowledged"] == 1)
        assert seconds(server.status_of(uid(gone), "CANCELLED")["endedAt"]) == until


def test_a_watch_that_dies_silently_is_noticed_and_resumed(relayed, lab, relay):
    lab.settle()
    with serving(relayed) as server:
        catch_up(server, lab.api)
        with relay.silenced():
            missed = run(lab.api, submit(lab.api, pod("missed", "n", 3)))
            await_stale(server)
            answer = server.get("/v1/nodes")
            assert answer["items"][0]["cards"]["held"] == 0
            assert seconds(answer["asOf"]) <= born(missed)
        server.status_of(uid(missed), "IN_PROGRESS")
        eventually(lambda: not stale_sources(server))
        assert server.get("/v1/nodes")["items"][0]["cards"]["held"] == 3


def test_a_new_ledger_gives_no_zeros_before_the_first_lists(relayed, relay):
    server = serving(relayed)
    with contextlib.ExitStack() as stack:
        with relay.cut():
            stack.callback(server.start(ready=False).kill)
            for path in ("/v1/report", "/v1/jobs", "/v1/inventory", "/v1/nodes", "/status/a"):
                server.get(path, 503)
        server.logged("ready")
        assert server.get("/v1/jobs")["items"] == []


@pytest.mark.of_file
def test_clusters_of_one_name_have_ledgers_of_their_own(admin, lab):
    def ledger(*flags):
        server = Served(admin, "--no-metrics", *flags).start(ready=False)
        server.kill()
        return server.log()[0]["ledger"]

    other, _ = self_signed(admin.home, "other")
    assert ledger() == ledger("--certificate-authority", lab.authority)
    assert ledger() != ledger("--certificate-authority", other)


def test_a_rotated_token_is_taken_up(relayed, lab, relay):
    lab.api.call(
        "POST", "/api/v1/namespaces/default/serviceaccounts", {"metadata": {"name": "rotated"}}, 409
    )
    binding = {
        "metadata": {"name": "rotated"},
        "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"},
        "subjects": [{"kind": "ServiceAccount", "name": "rotated", "namespace": "default"}],
    }
    lab.api.call("POST", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", binding, 409)
    renewed = lab.kubectl("create", "token", "rotated")

    with serving(relayed) as server:

        def rotate():
            with relay.cut():
                (relayed.home / "token").write_text("has-expired")
            eventually(lambda: "401" in json.dumps(server.get("/v1/nodes")["warnings"]))
            made = submit(lab.api, pod("meanwhile", "n", 1))
            (relayed.home / "token").write_text(renewed)
            server.status_of(uid(made))
            eventually(lambda: not stale_sources(server))

        last = [one for one in lab.requests(rotate) if "/pods" in one["requestURI"]][-1]
        assert last["user"]["username"] == "system:serviceaccount:default:rotated"
        assert renewed.strip() not in server.log_path.read_text()


def test_a_violation_is_not_told_again_after_a_lost_watch(relayed, lab, relay):
    define_groups(lab, {"name": "default", "namespaces": ["default"]})
    with (
        Receiver() as receiver,
        serving(relayed, settings=wanting_violations(relayed, receiver)) as server,
    ):
        submit(lab.api, pod("intruder", "n", 1, namespace="guests"))
        receiver.wait_for("violation.opened")
        with relay.cut():
            await_stale(server)
            await_second(int(time.time()) + 3)
        assert await_looks(lab, receiver, "n") == ["intruder"]
