"""The limits on size, connections, rate and slowness."""

import contextlib
import functools
import http.client
import json
import uuid
from concurrent.futures import ThreadPoolExecutor

from callers import STRANGER, Account, Server, read_all
from harness import eventually
from objects import node


def test_bodies_and_headers_have_a_limit(unguarded):
    def post(size, name):
        body = {"worker": "vision/train", "requests": [{"id": name, "status": "COMPLETED"}]}
        return unguarded.code("/v1/requests", "POST", json.dumps(body).ljust(size))

    assert (post(1024, "fits"), post(1025, "too-large")) == (200, 413)
    assert unguarded.code("/status/too-large") == 404
    assert unguarded.code("/v1/requests", "POST", iter([b" " * 600] * 2)) == 413
    codes = [unguarded.code("/healthz", headers={"Filler": "x" * (kib << 10)}) for kib in (31, 33)]
    assert codes == [200, 400]


def test_streams_have_a_limit_in_all(unguarded):
    def code():
        with unguarded.stream() as stream:
            return stream.status

    with unguarded.stream() as first:
        with unguarded.stream("/v1/pods?watch") as second:
            assert (first.status, second.status, code()) == (200, 200, 429)
            assert unguarded.code("/v1/nodes") == 200
        eventually(lambda: code() == 200)


def test_one_caller_gets_a_quarter_of_the_streams(cluster, forgetful, tenant):
    greedy = Account(cluster)
    tokens = (*(greedy.new_token() for _ in range(4)), tenant)
    with contextlib.ExitStack() as stack:
        streams = [stack.enter_context(forgetful.stream(token=token)) for token in tokens]
        assert [stream.status for stream in streams] == [200, 200, 200, 429, 200]


def test_connections_have_a_limit(xpuview):
    def is_answered(connection):
        with contextlib.suppress(ConnectionError):
            connection.request("GET", "/healthz")
            return connection.getresponse().read() == b"ok\n"
        connection.close()
        return False

    # Loopback is spared the limit of one client.
    limits = {"connections": 4, "connectionsPerClient": 1}
    with Server(xpuview, "--demo", settings={"server": {"limits": limits}}) as server:
        held = [server.connect() for _ in range(5)]
        assert list(map(is_answered, held)) == [True] * 4 + [False]
        assert is_answered(held[0])
        held[0].close()
        eventually(lambda: is_answered(held[4]))


def flood(call):
    """Calls from several threads until the answer is 429, and returns that answer."""
    with ThreadPoolExecutor(8) as pool:
        return eventually(
            lambda: next((r for r in pool.map(call, range(32)) if r.status == 429), None)
        )


def test_each_caller_has_a_rate_of_their_own(start, unguarded, tenant, overseer):
    limits = {"requestsPerSecond": 1}
    server = start("--auth-tokens", "--anonymous-read", "--no-metrics", limits=limits)
    for hasty, other in (({"token": tenant}, {"token": overseer}), ({}, {})):
        ask = functools.partial(server.call, "GET", "/v1/nodes", **hasty)
        assert (ask().status, ask().status) == (200, 200)
        assert flood(lambda _, ask=ask: ask()).headers["Retry-After"] == "1"
        # A tenant is known by name, and an anonymous caller by address.
        neighbour = server if other else server.called_from(STRANGER)
        assert [neighbour.code("/v1/nodes", **other) for _ in range(2)] == [200, 200]
        assert server.code("/healthz") == 200
    eventually(lambda: server.code("/v1/nodes", token=tenant) == 200)
    assert {unguarded.code("/v1/nodes") for _ in range(20)} == {200}


def test_guessing_tokens_is_slowed_and_locks_nobody_out(guarded, tenant):
    guesser = guarded.called_from("127.0.0.66")
    assert guesser.code("/v1/nodes", token=tenant) == 200
    reply = flood(lambda _: guesser.call("GET", "/v1/nodes", token=uuid.uuid4().hex))
    assert "bad tokens" in reply.json["error"]["message"]
    assert guesser.code("/v1/nodes", token=tenant) == 200
    assert guarded.called_from("127.0.0.67").code("/v1/nodes", token=uuid.uuid4().hex) == 401


HALF_A_HEAD = "GET /v1/nodes HTTP/1.1\r\nHost: loc"
HALF_A_BODY = "POST /v1/requests HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{"
LARGE = "GET /v1/nodes HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"


def with_large_answers(xpuview, patience):
    """Its list of nodes is over 2 MB, far more than the sockets take."""
    labels = {f"label-{number}": "x" * 60 for number in range(300)}
    source = xpuview.save(*(node(f"gpu-{number}", 1, labels=labels) for number in range(100)))
    return Server(xpuview, *source, settings={"server": {"limits": {"patience": patience}}})


def test_slow_clients_starve_nobody(xpuview):
    with with_large_answers(xpuview, "1h") as server, contextlib.ExitStack() as stack:
        senders = [stack.enter_context(server.send(t)) for t in [HALF_A_HEAD, HALF_A_BODY] * 50]
        readers = [stack.enter_context(server.send(LARGE)) for _ in range(12)]
        for reader in readers:
            assert reader.recv(12) == b"HTTP/1.1 200"
        assert len(server.get("/v1/nodes")["items"]) == 100
        assert server.code("/status/nothing") == 404

        # They were waiting all along, and not cut off.
        senders[0].sendall(b"alhost\r\n\r\n")
        assert senders[0].recv(12) == b"HTTP/1.1 200"
        assert len(json.loads(read_all(readers[0]).split(b"\r\n\r\n")[1])["items"]) == 100


def test_slow_clients_are_cut_off(xpuview):
    def is_alone():
        with contextlib.suppress(ConnectionError, http.client.HTTPException):  # We may be slow too.
            return "\nxpuview_connections 1\n" in server.call("GET", "/metrics").text

    with with_large_answers(xpuview, "1s") as server:
        reader, *senders = map(server.send, (LARGE, "", HALF_A_HEAD, HALF_A_BODY))
        assert list(map(read_all, senders)) == [b""] * 3
        eventually(is_alone)
        assert len(read_all(reader)) < 2_000_000
