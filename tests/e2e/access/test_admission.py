"""Who may call the server, and who may write."""

import contextlib
import socket
import ssl

import pytest

from callers import (
    EVERY_NAMESPACE,
    LISTS,
    PORTAL,
    PROXY,
    REPORT,
    STRANGER,
    Account,
    Server,
    grant,
    namespaces,
    read_all,
    read_to,
    read_to_end,
    refusal,
    remove_pods,
    reviews,
)
from harness import by_name, eventually, table
from objects import node, pod
from receiver import self_signed
from records import features

# Host, Origin and address


def test_only_its_own_names_are_answered(unguarded):
    def code(host, path="/v1/nodes"):
        return unguarded.code(path, headers={"Host": host})

    port = unguarded.port
    own = ["localhost", f"LocalHost:{port}", f"[::1]:{port}", "127.0.0.9", "gpus.example.com:443"]
    foreign = [
        f"rebound.example.com:{port}",
        "localhost.example.com",
        "127.0.0.1.example.com",
        "sub.gpus.example.com",
        "192.0.2.7",
        "xpuview.monitoring.svc",
    ]
    assert {host: code(host) for host in own} == dict.fromkeys(own, 200)
    for path in ("/v1/nodes", "/v1/events", "/metrics", "/status/train", "/healthz"):
        assert {host: code(host, path) for host in foreign} == dict.fromkeys(foreign, 403)
    for hosts in (
        "",
        "Host: localhost\r\nHost: example.com\r\n",
        "Host: example.com@localhost\r\n",
    ):
        wire = unguarded.send(f"GET /v1/nodes HTTP/1.1\r\n{hosts}Connection: close\r\n\r\n")
        assert read_all(wire).startswith(b"HTTP/1.1 400 ")


def test_only_its_own_pages_and_listed_ones_may_call(unguarded):
    def call(origin, method="GET", path="/v1/nodes"):
        reply = unguarded.call(method, path, headers={"Origin": origin})
        return reply.status, reply.headers["Access-Control-Allow-Origin"]

    assert call(unguarded.url) == (200, None)
    assert call(PORTAL) == (200, PORTAL)
    assert call(PORTAL, "OPTIONS") == (204, PORTAL)
    near = [f"{PORTAL}.example.org", f"{PORTAL}:8443", PORTAL.replace("https", "http")]
    for origin in ("null", "https://example.org", "http://127.0.0.1:1", *near):
        assert call(origin) == call(origin, "OPTIONS") == (403, None), origin
        assert call(origin, "POST", "/v1/retire?name=whole") == (403, None), origin


def test_beyond_loopback_a_way_of_access_is_needed(xpuview):
    # The port is taken, so that not even a faulty server can open it to the network.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for address in (f"0.0.0.0:{port}", f":{port}"):
            admitted = xpuview.error("serve --demo --anonymous-read --listen", address)
            assert "cannot listen on" in admitted
            refused = xpuview.error("serve --demo --listen", address, status=2)
            for way in ("--auth-tokens", "--trusted-proxy", "--anonymous-read"):
                assert way in refused


@pytest.mark.parametrize("way", ["--auth-tokens", "--trusted-proxy 127.0.0.2"])
def test_logins_need_a_cluster_to_review_them(xpuview, way):
    refused = xpuview.error(f"serve --demo --listen 127.0.0.1:0 {way}", status=2)
    assert "needs a live cluster" in refused


# Tokens

READ_ROUTES = [
    *(f"/v1/{name}" for name in (*LISTS, "summary", "snapshot", "events", "nodes/whole")),
    *("/v1/status?name=vision/train", "/status/vision/train", "/metrics"),
]


def test_every_route_but_the_probes_needs_a_token(cluster, guarded, tenant):
    for path in ("/healthz", "/readyz", "/openapi.json"):
        assert guarded.code(path) == 200
    routes = [("GET", path) for path in READ_ROUTES]
    for method, path in (*routes, ("POST", "/v1/requests"), ("POST", "/v1/retire?name=whole")):
        for token in (None, "no-such-token"):
            reply = guarded.call(method, path, token=token)
            assert refusal(reply) == (401, "unauthorized"), path
            assert reply.headers["WWW-Authenticate"].startswith("Bearer")
    other = Account(cluster)
    forged = ".".join([*tenant.split(".")[:2], other.token.split(".")[2]])
    assert guarded.code("/v1/nodes", token=forged) == 401
    assert guarded.code("/v1/nodes", token=other.new_token(audiences=["vault"])) == 401
    assert guarded.code("/v1/nodes", token=other.token) == 200
    assert tenant not in guarded.log_path.read_text()


def test_each_right_shows_what_the_docs_say(cluster, guarded, tenant, overseer):
    nobody = Account(cluster, ("vision", "pods", ["get"])).token
    lister = Account(cluster, (None, "pods", ["list"])).token

    def sight(token):
        events = guarded.get("/v1/nodes/whole", token=token)["items"][0]["events"]
        return (
            namespaces(guarded, token=token),
            guarded.code("/status/vision/train", token=token),
            guarded.code("/v1/snapshot", token=token),
            events and [one["message"] for one in events],
        )

    assert sight(nobody) == (set(), 404, 403, None)
    assert sight(tenant) == ({"vision"}, 200, 403, None)
    assert sight(lister) == (EVERY_NAMESPACE, 200, 200, None)
    assert sight(overseer) == (EVERY_NAMESPACE, 200, 200, ["evicting pod rival-evicted"])
    assert "rival-evicted" not in guarded.call("GET", "/v1/snapshot", token=lister).text


def test_reviews_are_made_once(cluster, guarded):
    token = Account(cluster, ("vision", "pods", ["list"])).token
    before = reviews(cluster)
    for _ in range(5):
        assert namespaces(guarded, "/v1/pods?namespace=vision", token=token) == {"vision"}
        assert guarded.code("/v1/pods?namespace=rival", token=token) == 403
    made = [now - then for now, then in zip(reviews(cluster), before, strict=True)]
    assert made[0] == 1
    # For all namespaces, and then at most once for each one that has a pod or a claim.
    assert 3 <= made[1] <= 5


def test_a_right_that_is_taken_away_ends_also_on_open_streams(cluster, forgetful):
    account = Account(cluster, ("speech", "pods", ["list"]))
    binding = grant(cluster, account.subject, "finance", "pods", ["list"])
    paths = ("/v1/events?kind=pod", "/v1/pods?watch&all-namespaces")
    with contextlib.ExitStack() as stack:
        stack.callback(remove_pods, cluster, "speech", "finance")
        cluster.api.create(pod("opening", "spare", 1, namespace="speech"))
        streams = [stack.enter_context(forgetful.stream(path, account.token)) for path in paths]
        read_to(streams[0], "event: sync")
        read_to(streams[1], "opening")
        cluster.api.create(pod("while-allowed", "spare", 1, namespace="finance"))
        for stream in streams:
            read_to(stream, "while-allowed")
        narrow = stack.enter_context(
            forgetful.stream("/v1/events?namespace=finance", account.token)
        )
        read_to(narrow, "event: sync")
        cluster.api.call("DELETE", binding)
        read_to_end(narrow)
        eventually(lambda: forgetful.code("/v1/pods?namespace=finance", token=account.token) == 403)
        cluster.api.create(pod("while-forbidden", "spare", 1, namespace="finance"))
        cluster.api.create(pod("closing", "spare", 1, namespace="speech"))
        for stream in streams:
            assert "while-forbidden" not in read_to(stream, "closing")


def test_a_revoked_token_is_refused_and_its_stream_ends(cluster, forgetful):
    account = Account(cluster)
    with forgetful.stream(token=account.token) as stream:
        read_to(stream, "event: sync")
        cluster.api.call("DELETE", account.path)
        # The API server itself goes on believing it for 10 s.
        eventually(lambda: forgetful.code("/v1/nodes", token=account.token) == 401)
        read_to_end(stream)


def test_a_server_that_may_not_review_admits_nobody(cluster, xpuview, overseer):
    own = Account(cluster, (None, "*", ["list", "watch"])).token
    flags = ("--kubeconfig", cluster.kubeconfig, "--token", own, "--auth-tokens", "--no-metrics")
    with Server(xpuview, *flags) as server:
        reply = server.call("GET", "/v1/nodes", token=overseer)
        assert reply.status == 503
        assert "system:auth-delegator" in reply.json["error"]["message"]


# A proxy, and no login


def test_identity_headers_are_believed_only_from_a_proxy(cluster, guarded, tenant):
    ada = {"X-Forwarded-User": cluster.user(("vision", ["pods"], ["list"]))}
    root = {"X-Forwarded-User": "root", "X-Forwarded-Groups": "staff, system:masters"}
    proxy = guarded.called_from(PROXY)
    assert namespaces(proxy, headers=ada) == {"vision"}
    assert namespaces(proxy, headers=root) == EVERY_NAMESPACE
    assert namespaces(proxy, headers={"X-Forwarded-User": "root"}) == set()
    assert proxy.code("/v1/pods") == 401
    assert proxy.code("/v1/pods", headers={"X-Forwarded-Groups": "system:masters"}) == 401
    assert proxy.code("/v1/requests", "POST", REPORT, headers=root) == 403
    claimed = root | {"X-Forwarded-For": PROXY, "X-Real-IP": PROXY, "Forwarded": f"for={PROXY}"}
    for source in ("127.0.0.1", STRANGER):
        other = guarded.called_from(source)
        assert other.code("/v1/pods", headers=claimed) == 401
        assert namespaces(other, headers=claimed, token=tenant) == {"vision"}


def test_a_proxy_alone_admits_no_token_and_no_other_header(start, overseer):
    access = {"proxies": [PROXY], "userHeader": "Remote-User", "groupsHeader": "Remote-Groups"}
    proxy = start("--no-metrics", access=access).called_from(PROXY)
    named = {"Remote-User": "root"}
    assert namespaces(proxy, headers=named | {"Remote-Groups": "system:masters"}) == EVERY_NAMESPACE
    assert namespaces(proxy, headers=named | {"X-Forwarded-Groups": "system:masters"}) == set()
    assert proxy.code("/v1/pods", headers={"X-Forwarded-User": "root"}) == 401
    assert proxy.code("/v1/pods", token=overseer) == 401


def test_anonymous_alone_reads_everything_and_writes_nothing(start):
    server = start("--anonymous-read", "--no-metrics")
    assert namespaces(server) == EVERY_NAMESPACE
    assert server.get("/status/rival-id")["name"] == "rival-over"
    for token in (None, "admin-token"):
        assert server.code("/v1/retire?name=whole", "POST", token=token) == 403
    assert server.code("/v1/requests", "POST", REPORT | {"worker": "vision/train"}) == 401
    assert server.code("/status/order-1") == 404


def test_anonymous_beside_tokens_is_a_user_without_rights(forgetful, tenant):
    assert by_name(forgetful.get("/v1/nodes")["items"])["whole"]["cards"]["held"] == 4
    assert namespaces(forgetful) == set()
    assert namespaces(forgetful, token=tenant) == {"vision"}
    assert forgetful.code("/v1/nodes", token="no-such-token") == 401
    assert forgetful.code("/v1/retire?name=whole", "POST") == 401
    assert forgetful.code("/v1/requests", "POST", REPORT | {"worker": "vision/train"}) == 401


# TLS and --endpoint


def test_an_https_server_speaks_nothing_else(guarded):
    assert guarded.url.startswith("https://")
    assert b"HTTP/" not in read_all(
        guarded.send("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
    )


def test_a_renewed_certificate_is_served_without_a_restart(xpuview):
    served, renewed = self_signed(xpuview.home, "served"), self_signed(xpuview.home, "renewed")
    flags = ("--demo", "--tls-cert", served[0], "--tls-key", served[1])
    with Server(xpuview, *flags, authority=renewed[0]) as server:

        def is_trusted():
            with contextlib.suppress(ssl.SSLCertVerificationError):
                return server.code("/healthz") == 200

        assert not is_trusted()
        for old, new in zip(served, renewed, strict=True):
            old.write_bytes(new.read_bytes())
        eventually(is_trusted)


def test_the_command_line_logs_in_and_checks_the_certificate(cluster, guarded, tenant):
    def names(client, *flags):
        return sorted(row["NAME"] for row in table(client.text("pods -n vision", *flags)))

    client, own = guarded.client, ["notebook", "train"]
    trusting = client.using(XPUVIEW_CA=guarded.authority)
    assert names(client, "--token", tenant, "--certificate-authority", guarded.authority) == own
    assert names(trusting.using(XPUVIEW_TOKEN=tenant)) == own
    assert "$XPUVIEW_TOKEN" in trusting.error("nodes")
    assert "does not accept the token" in trusting.error("nodes --token no-such-token")
    for doubting in (client, client.using(XPUVIEW_CA=cluster.authority)):
        assert "--certificate-authority" in doubting.error("nodes --token", tenant)

    # The kubeconfig's token goes only to a server whose certificate was checked.
    assert names(trusting.using(KUBECONFIG=cluster.kubeconfig)) == own
    careless = client.using(KUBECONFIG=cluster.kubeconfig)
    assert "log in" in careless.error("nodes --insecure-skip-tls-verify")


# Who may write


def test_retiring_takes_the_right_to_patch_that_node(cluster, guarded, overseer):
    def states():
        items = guarded.get("/v1/inventory?name=shrinks&since=1d", token=overseer)["items"]
        return [(item["state"], item["retiredBy"]) for item in items if item["state"] != "present"]

    def retire(token, method="POST"):
        return guarded.code("/v1/retire?name=shrinks", method, token=token)

    cluster.api.create(node("shrinks", 8, labels=features("Tesla-T4", 8)))
    eventually(lambda: guarded.get("/v1/inventory?name=shrinks", token=overseer)["items"])
    seven = node("shrinks", 7, labels=features("Tesla-T4", 7))
    cluster.api.call("PATCH", "/api/v1/nodes/shrinks/status", seven)
    eventually(lambda: ("missing", None) in states())

    elsewhere = Account(cluster, (None, "nodes", ["patch"], ["whole"]))
    keeper = Account(cluster, (None, "nodes", ["patch"], ["shrinks"]))
    assert (retire(overseer), retire(elsewhere.token)) == (403, 403)
    assert retire(keeper.token, "GET") == 405
    assert ("missing", None) in states()
    assert retire(keeper.token) == 200
    assert ("retired", keeper.user) in states()


def test_a_token_reports_requests_for_its_own_pod_only(cluster, guarded, tenant, overseer):
    def report(token, name, **more):
        body = {"requests": [{"id": name, "status": "COMPLETED"}], **more}
        return guarded.call("POST", "/v1/requests", body, token=token)

    with contextlib.ExitStack() as stack:
        stack.callback(remove_pods, cluster, "serving")
        account = Account(cluster, ("serving", "pods", ["list"]), namespace="serving")
        worker, _ = account.token_of_new_pod("worker"), account.token_of_new_pod("sibling")
        plain = account.token_of_new_pod("plain", gpus=0)
        gone = account.token_of_new_pod("gone")
        cluster.api.call("DELETE", "/api/v1/namespaces/serving/pods/gone?gracePeriodSeconds=0")
        guarded.status_of("serving/gone", "CANCELLED", token=overseer)

        assert report(worker, "served").json == {"accepted": 1, "workerId": "serving/worker"}
        assert report(worker, "served-too", worker="serving/worker").status == 200
        for other in ("serving/sibling", "vision/train"):
            assert report(worker, "forged", worker=other).status == 403
        for unbound in (account.token, "admin-token"):
            assert report(unbound, "forged", worker="serving/worker").status == 403
        assert report(plain, "forged").status == 403
        assert report(gone, "forged").status == 401

        status = guarded.get("/status/served", token=account.token)
        assert (status["workerId"], status["gpuType"]) == ("serving/worker", "Tesla T4")
        assert guarded.code("/status/served", token=tenant) == 404
        assert guarded.code("/status/forged", token=overseer) == 404

        # A request's ID cannot stand in for another tenant's job.
        assert report(worker, "vision/notebook").status == 200
        assert guarded.get("/status/vision/notebook", token=tenant)["workerId"] == "vision/notebook"


def test_an_operator_on_loopback_names_the_worker(unguarded):
    assert unguarded.code("/v1/requests", "POST", REPORT | {"worker": "vision/train"}) == 200
    assert unguarded.get("/status/order-1")["workerId"] == "vision/train"
