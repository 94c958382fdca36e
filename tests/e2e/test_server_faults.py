"""Faults that a real server cannot be made to show on cue, put in by a relay in front of one."""

import http.client
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness import PATIENCE
from objects import assert_small_cluster, listing, node, pod, small_cluster
from records import gpu, resource_slice


class Relay(BaseHTTPRequestHandler):
    """Passes requests on, except that `server.faults[resource]` handle the first few."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        resource = self.path.split("?")[0].rsplit("/", 1)[1]
        self.server.paths.append(self.path)
        faults = self.server.faults.get(resource)
        (faults.pop(0) if faults else Relay.pass_on)(self)

    def fetch(self, **headers):
        lab = self.server.lab
        trust = ssl.create_default_context(cafile=lab.authority)
        upstream = http.client.HTTPSConnection("127.0.0.1", lab.port, context=trust)
        sent = {
            name: self.headers[name]
            for name in ("Accept", "Accept-Encoding")
            if name in self.headers
        }
        path = self.path[self.path.index("/api") :]
        upstream.request(
            "GET", path, headers=sent | {"Authorization": "Bearer admin-token"} | headers
        )
        return upstream.getresponse()

    def pass_on(self, keep=lambda body: body, **headers):
        reply = self.fetch(**headers)
        kept = {
            name: reply.headers[name]
            for name in ("Content-Type", "Content-Encoding")
            if name in reply.headers
        }
        self.server.encodings.add(kept.get("Content-Encoding"))
        if "watch=true" not in self.path:
            return self.answer(reply.status, keep(reply.read()), **kept)
        self.answer(reply.status, None, **kept)
        while chunk := reply.read1():
            self.wfile.write(chunk)

    def answer(self, status, body, **headers):
        """With no body, the reply runs until the connection is closed."""
        self.send_response(status)
        framing = {"Connection": "close"} if body is None else {"Content-Length": len(body)}
        for name, value in (framing | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


def reply(status, body=b"", **headers):
    return lambda relay: relay.answer(status, body, **headers)


def reply_json(value, status=200):
    return reply(status, json.dumps(value).encode(), **{"Content-Type": "application/json"})


def busy(seconds):
    return reply(429, b"Too many requests, please try again later.", **{"Retry-After": seconds})


@pytest.fixture
def relay(small_lab, xpuview):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Relay)
    server.lab, server.faults, server.paths, server.encodings = small_lab, {}, [], set()
    server.ended = threading.Event()
    server.handle_error = lambda *_: None  # xpuview hangs up as soon as it has failed.
    server.url = f"http://127.0.0.1:{server.server_port}"
    server.flags = ("--server", server.url)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield server
    server.ended.set()
    server.shutdown()


def test_protobuf_is_asked_for_and_json_understood(xpuview, relay):
    def as_json(handler):
        assert handler.headers["Accept"].startswith("application/vnd.kubernetes.protobuf")
        handler.pass_on(Accept="application/json")

    relay.faults = {"nodes": [as_json], "pods": [as_json]}
    assert_small_cluster(xpuview.items("nodes", *relay.flags))


def test_a_servers_path_comes_before_every_request(xpuview, relay):
    assert_small_cluster(xpuview.items("nodes --server", f"{relay.url}/k8s/clusters/c-1/"))
    assert all(path.startswith("/k8s/clusters/c-1/api") for path in relay.paths)


def test_a_remote_server_is_asked_for_gzip_through_the_environments_proxy(
    xpuview, relay, small_lab
):
    small_lab.load([pod("padded", "gpu-b", meta={"annotations": {"padding": "x" * 200_000}})])
    # The name is never looked up: the relay is the proxy, and answers for it.
    remote = xpuview.using(HTTP_PROXY=relay.url)
    assert_small_cluster(
        remote.items("nodes --disable-compression --server http://cluster.invalid")
    )
    assert relay.encodings == {None}
    assert_small_cluster(remote.items("nodes --server http://cluster.invalid"))
    assert "gzip" in relay.encodings


def test_429_is_waited_out(xpuview, relay):
    relay.faults = {"pods": [busy(1), busy(1)]}
    assert_small_cluster(xpuview.items("nodes", *relay.flags))
    assert sum("/pods" in path for path in relay.paths) == 3


def test_a_wait_too_long_to_sit_out_is_passed_on_and_not_cut_short(xpuview, relay):
    relay.faults = {"pods": [busy(900)]}
    assert "Try again in 900 s" in xpuview.error("nodes", *relay.flags)
    assert sum("/pods" in path for path in relay.paths) == 1


@pytest.mark.parametrize("accept", ["application/vnd.kubernetes.protobuf", "application/json"])
@pytest.mark.parametrize("fraction", [0, 0.01, 0.5, 0.9])
def test_a_list_cut_short_is_an_error(xpuview, relay, accept, fraction):
    relay.faults = {
        "pods": [
            lambda handler: handler.pass_on(
                lambda body: body[: int(len(body) * fraction)], Accept=accept
            )
        ]
    }
    assert "pods" in xpuview.error("top node", *relay.flags)


def test_a_silent_server_times_out(xpuview, relay):
    relay.faults = {"pods": [lambda _: relay.ended.wait(PATIENCE)]}
    message = xpuview.error("top node --request-timeout 1s", *relay.flags)
    assert "timed out" in message and "--request-timeout" in message


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (reply(200, b"<html>Sign in</html>", **{"Content-Type": "text/html"}), "text/html"),
        (reply(302, Location="/login"), "redirects"),
        (reply(502, b"upstream \x1b[2J is down"), "upstream \\x1b[2J is down"),
        (
            reply_json({"kind": "Status", "message": "etcd is away", "code": 500}, 500),
            "etcd is away",
        ),
        (reply_json({"ok": True}), "not a Kubernetes object"),
        (reply_json(listing("Node", [])), "not a PodList"),
    ],
)
def test_what_is_not_a_list_is_named(xpuview, relay, fault, words):
    relay.faults = {"pods": [fault]}
    assert words in xpuview.error("top node", *relay.flags)


def test_an_expired_page_starts_the_list_again(xpuview, relay):
    ghost = listing("Pod", [pod("ghost", "gpu-b", 2)], **{"continue": "next"})
    relay.faults = {"pods": [reply_json(ghost), reply_json({"kind": "Status", "code": 410}, 410)]}
    assert_small_cluster(xpuview.items("nodes --consistent", *relay.flags))


def test_a_server_without_dra_draws_no_warning(xpuview, relay):
    relay.faults = {"resourceslices": [reply(404)] * 3}
    assert xpuview.json("nodes", *relay.flags)["warnings"] == []


def test_a_failing_side_list_costs_only_a_warning(xpuview, relay):
    relay.faults = {"events": [reply(500, b"no events today")]}
    answer = xpuview.json("describe node gpu-a", *relay.flags)
    assert answer["items"][0]["events"] is None and answer["items"][0]["cards"]["held"] == 3
    assert [warning["code"] for warning in answer["warnings"]] == ["unavailable"]


def test_after_410_a_watch_lists_again_and_tells_what_it_missed(xpuview, relay):
    before = listing("Pod", [pod("gone", "gpu-b", 1), small_cluster()[2]])
    expired = {"type": "ERROR", "object": {"kind": "Status", "code": 410, "message": "too old"}}
    relay.faults = {"pods": [reply_json(before), reply_json(expired)]}
    with xpuview.follow("pods -A -w", *relay.flags) as watch:
        watch.expect(r"gone .* Running")
        watch.expect(r"gone .* Deleted")
        watch.expect(r"chat .* Running")
        relay.lab.load([node("late", 1), pod("late", "late", 1)])
        watch.expect(r"late .* Running")


def test_under_refresh_a_failed_side_list_is_tried_again(xpuview, relay):
    relay.lab.load([node("dra"), resource_slice("dra", gpu(0))])
    relay.faults = {"resourceslices": [reply(503)] * 2}
    with xpuview.follow("top node -r", *relay.flags) as top:
        top.expect("DRA, if any, are not seen")
        top.expect("^dra .* 1 +0 +dra")
