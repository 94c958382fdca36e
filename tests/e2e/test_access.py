"""Who may call the server, and what they see, by the reviews of a real API server.

The tenant may list the pods of `vision`. Every name of the other tenants has "rival" in it.
"""

import contextlib
import functools
import http.client
import itertools
import json
import re
import socket
import ssl
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from harness import PATIENCE, Xpuview, by_name, eventually, table
from objects import GPU, container, event, node, pod
from readings import exporter_pod
from receiver import self_signed
from records import (
    HAMI_POD,
    claim,
    claiming_pod,
    features,
    gpu,
    hami_node,
    hami_pod,
    job,
    owned_by,
    resource_slice,
)
from series import dcgm, exposition, holder
from served import Served

RBAC = "rbac.authorization.k8s.io"
PROXY, STRANGER = "127.0.0.3", "127.0.0.4"  # The range of proxies is 127.0.0.2/31.
PORTAL = "https://portal.example.com"
HIDDEN = "<hidden>"
REPORT = {"requests": [{"id": "order-1", "status": "COMPLETED"}]}


class Server(Served):
    """Can be called from any address of loopback."""

    source = "127.0.0.1"

    def connect(self):
        connection = super().connect()
        connection.source_address = (self.source, 0)
        return connection

    def called_from(self, source):
        view = object.__new__(Server)
        vars(view).update(vars(self), source=source)
        return view

    def code(self, path, method="GET", body=None, **more):
        return self.call(method, path, body, **more).status

    @contextlib.contextmanager
    def stream(self, path="/v1/events", token=None):
        with contextlib.closing(self.connect()) as connection:
            connection.request("GET", path, headers=bearer(token) if token else {})
            with connection.getresponse() as reply:
                yield reply

    def send(self, text):
        """A socket on which `text` was sent, and that takes little of a reply."""
        wire = socket.socket()
        wire.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        wire.settimeout(PATIENCE)
        wire.connect(("127.0.0.1", self.port))
        wire.sendall(text.encode())
        return wire


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def refusal(reply):
    return reply.status, reply.json["error"]["code"]


def read_to(stream, word):
    """All of a stream up to the line that has `word`."""
    text, deadline = "", time.monotonic() + PATIENCE
    while word not in (line := stream.readline().decode()):
        assert line and time.monotonic() < deadline, f"no {word} in:\n{text}"
        text += line
    return text + line


def read_all(wire):
    received = b""
    with wire, contextlib.suppress(ConnectionResetError):
        while more := wire.recv(1 << 16):
            received += more
    return received


class Account:
    """A new service account, with a token. Each grant is (namespace or None, resource, verbs)."""

    def __init__(self, lab, *grants, namespace="vision"):
        self.lab, self.namespace, self.name = lab, namespace, f"account-{uuid.uuid4().hex[:8]}"
        self.user = f"system:serviceaccount:{namespace}:{self.name}"
        self.path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{self.name}"
        meta = {"name": self.name, "namespace": namespace}
        lab.api.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": meta})
        self.subject = {"kind": "ServiceAccount", **meta}
        for one in grants:
            grant(lab, self.subject, *one)
        self.token = self.new_token()

    def new_token(self, **spec):
        return self.lab.api.call("POST", f"{self.path}/token", {"spec": spec})["status"]["token"]

    def token_of_new_pod(self, name, gpus=1):
        made = pod(name, "spare", gpus, namespace=self.namespace, serviceAccountName=self.name)
        self.lab.api.create(made)
        return self.new_token(boundObjectRef={"apiVersion": "v1", "kind": "Pod", "name": name})


def grant(lab, subject, namespace, resource, verbs, names=()):
    """Returns the path of the binding, once it is in force."""
    kind, name = "Role" if namespace else "ClusterRole", f"right-{uuid.uuid4().hex[:8]}"
    meta = {"name": name} | ({"namespace": namespace} if namespace else {})
    common = {"apiVersion": f"{RBAC}/v1", "metadata": meta}
    rule = {"apiGroups": ["*"], "resources": [resource], "verbs": verbs, "resourceNames": names}
    lab.api.create(common | {"kind": kind, "rules": [rule]})
    role = {"apiGroup": RBAC, "kind": kind, "name": name}
    lab.api.create(common | {"kind": f"{kind}Binding", "roleRef": role, "subjects": [subject]})
    asked = {"namespace": namespace, "resource": resource, "verb": verbs[0], "name": "".join(names)}
    user = f"system:serviceaccount:{subject.get('namespace')}:{subject['name']}"
    review = {"spec": {"user": user, "groups": [subject["name"]], "resourceAttributes": asked}}
    path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
    eventually(lambda: lab.api.call("POST", path, review)["status"]["allowed"])
    scope = f"/namespaces/{namespace}" if namespace else ""
    return f"/apis/{RBAC}/v1{scope}/{kind.lower()}bindings/{name}"


def reviews(lab):
    """How many of tokens and of rights the API server has made, by its own counters."""
    lab.api.connection.request("GET", "/metrics", headers=bearer("admin-token"))
    text = lab.api.connection.getresponse().read().decode()
    pattern = r'^apiserver_request_total\{{.*resource="{}".*\}} (\d+)$'
    return [
        sum(map(int, re.findall(pattern.format(resource), text, re.M)))
        for resource in ("tokenreviews", "subjectaccessreviews")
    ]


def ran(item):
    """The pod, as one that has held its cards since long ago."""
    since = "2020-01-01T00:00:00Z"
    scheduled = {"type": "PodScheduled", "status": "True", "lastTransitionTime": since}
    item["status"] |= {"conditions": [scheduled], "startTime": since}
    return item


def rivals_job(name, gpus, **spec):
    labels = {"kueue.x-k8s.io/queue-name": "rival-queue"}
    made = job(name, gpus, labels=labels, **spec)
    made["metadata"]["namespace"] = "rival"
    return made


def objects():
    rival = {"namespace": "rival"}
    quarter = "GPU-shared,NVIDIA,6144,25:;"
    return [
        node("whole", 8, labels=features("NVIDIA-A10", 8)),
        node("spare", 64, labels=features("Tesla-T4", 64)),
        hami_node("shared", "GPU-shared", model="NVIDIA L4"),
        hami_node("garbled", "GPU-garbled", model="NVIDIA L40"),
        node("dra"),
        resource_slice("dra", *map(gpu, range(4))),
        ran(pod("train", "whole", 1, namespace="vision", labels={"xpuview/job-id": "both"})),
        ran(hami_pod("notebook", "shared", quarter, namespace="vision")),
        rivals_job("rival-job", 2),
        rivals_job("rival-queued", 3, suspend=True),
        ran(
            pod(
                "rival-pod",
                "whole",
                containers=[container("rival-main", {GPU: 2})],
                meta=owned_by("batch/v1", "Job", "rival-job"),
                labels={"rival-key": "rival-value", "team": "rival-team"},
                **rival,
            )
        ),
        ran(pod("train", "whole", 1, labels={"xpuview/job-id": "both"}, **rival)),
        pod(
            "rival-over", "whole", 1, phase="Failed", labels={"xpuview/job-id": "rival-id"}, **rival
        ),
        pod("rival-waits", None, 4, phase="Pending", nodeSelector={"rival-pool": "x"}, **rival),
        pod("rival-web", "whole", limits={"cpu": 1}, **rival),
        hami_pod("rival-sharer", "shared", quarter, **rival),
        pod("rival-garbled", "garbled", 1, notes={HAMI_POD: "rival-nonsense"}, **rival),
        claiming_pod("rival-claimer", "dra", "rival-claim", namespace="aaa-rival"),
        claim("rival-claim", "dra", "gpu-0", users=["rival-claimer"], namespace="aaa-rival"),
        claim("rival-unused", "dra", "gpu-1", namespace="zzz-rival"),
        exporter_pod("whole")
        | {
            "metadata": {
                "name": "rival-exporter",
                **rival,
                "labels": {"app": "nvidia-dcgm-exporter"},
            }
        },
        event("trouble", "whole", "evicting pod rival-evicted"),
    ]


def readings():
    holders = [("train", "vision"), ("rival-pod", "rival"), ("rival-ghost", "rival")]
    return [one for i, who in enumerate(holders) for one in dcgm("whole", i, 50, holder(*who))]


@pytest.fixture(scope="module")
def cluster(shared_lab):
    shared_lab.clear()
    shared_lab.load(objects())
    return shared_lab


@pytest.fixture(scope="module")
def tenant(cluster):
    return Account(cluster, ("vision", "pods", ["list"])).token


@pytest.fixture(scope="module")
def overseer(cluster):
    return Account(cluster, (None, "pods", ["list"]), (None, "events", ["list"])).token


@pytest.fixture(scope="module")
def start(cluster, tmp_path_factory):
    """Starts a server that lasts for the module, and has only the rights that the docs ask for."""
    account = Account(cluster, (None, "*", ["list", "watch"]))
    role = "--clusterrole=system:auth-delegator"
    cluster.kubectl("create", "clusterrolebinding", account.name, role, "--user", account.user)

    def one(*flags, authority=None, **settings):
        xpuview = Xpuview(tmp_path_factory.mktemp("access"))
        source = ["--kubeconfig", cluster.kubeconfig, "--token", account.token]
        server = Server(
            xpuview, *source, *flags, settings={"server": settings}, authority=authority
        )
        return stack.enter_context(server)

    with contextlib.ExitStack() as stack:
        yield one


@pytest.fixture(scope="module")
def guarded(start, tmp_path_factory):
    """With HTTPS, tokens and a proxy. Its reviews stand for as long as the tests run."""
    folder = tmp_path_factory.mktemp("guarded")
    certificate, key = self_signed(folder, "server")
    (folder / "scrape.txt").write_text(exposition(readings()))
    return start(
        *("--auth-tokens", "--trusted-proxy", "127.0.0.2/31"),
        *("--tls-cert", certificate, "--tls-key", key, "--metrics-file", folder / "scrape.txt"),
        authority=certificate,
        access={"cacheFor": "1h"},
        limits={"requestsPerSecond": 0},
    )


@pytest.fixture(scope="module")
def forgetful(start):
    """With tokens beside anonymous reading, and a short memory."""
    return start(
        *("--auth-tokens", "--anonymous-read", "--no-metrics"),
        access={"cacheFor": "1s"},
        limits={"streams": 8},
    )


@pytest.fixture(scope="module")
def unguarded(start):
    return start(
        "--no-metrics",
        access={"hosts": ["gpus.example.com"], "origins": [PORTAL]},
        limits={"bodySize": "1Ki", "streams": 2, "requestsPerSecond": 1},
    )


@pytest.fixture(scope="module")
def secrets(cluster):
    """A pattern for all that would give another tenant away."""
    paths = ("/api/v1/pods", "/apis/batch/v1/jobs", "/apis/resource.k8s.io/v1/resourceclaims")
    metas = [item["metadata"] for path in paths for item in cluster.api.call("GET", path)["items"]]
    uids = {meta["name"]: meta["uid"] for meta in metas if "rival" in meta["namespace"]}
    return SimpleNamespace(uids=uids, find=re.compile("|".join(["rival", *uids.values()])).findall)


def namespaces(server, path="/v1/pods", **more):
    return {item["namespace"] for item in server.get(path, **more)["items"]}


EVERY_NAMESPACE = {"vision", "rival", "aaa-rival"}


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

LISTS = ["nodes", "top/nodes", "top/jobs", "cards", "free", "pods", "idle", "sources"]
LISTS += ["jobs", "report", "inventory"]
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
        cluster.api.call("DELETE", binding)
        eventually(lambda: forgetful.code("/v1/pods?namespace=finance", token=account.token) == 403)
        cluster.api.create(pod("while-forbidden", "spare", 1, namespace="finance"))
        cluster.api.create(pod("closing", "spare", 1, namespace="speech"))
        for stream in streams:
            assert "while-forbidden" not in read_to(stream, "closing")


def remove_pods(lab, *names):
    for name in names:
        lab.api.call("DELETE", f"/api/v1/namespaces/{name}/pods?gracePeriodSeconds=0")


def test_a_revoked_token_is_refused_and_its_stream_ends(cluster, forgetful):
    account = Account(cluster)
    with forgetful.stream(token=account.token) as stream:
        read_to(stream, "event: sync")
        cluster.api.call("DELETE", account.path)
        # The API server itself goes on believing it for 10 s.
        eventually(lambda: forgetful.code("/v1/nodes", token=account.token) == 401)
        deadline = time.monotonic() + PATIENCE
        while stream.readline():
            assert time.monotonic() < deadline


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


# What a tenant sees


def test_a_tenant_sees_totals_and_shares_without_names(guarded, tenant, overseer):
    def both(path):
        return [guarded.get(path, token=token) for token in (tenant, overseer)]

    nodes = by_name(guarded.get("/v1/nodes", token=tenant)["items"])
    held = {name: nodes[name]["cards"]["held"] for name in ("whole", "shared", "dra")}
    assert held == {"whole": 4, "shared": 0.5, "dra": 2}
    holders = guarded.get("/v1/nodes/whole", token=tenant)["items"][0]["holders"]
    assert sorted((one["namespace"], one["share"]) for one in holders) == [
        (HIDDEN, 1),
        (HIDDEN, 2),
        ("vision", 1),
    ]
    ours, theirs = both("/v1/free?model=a10")
    assert (ours["items"], ours["waiting"]) == (theirs["items"], theirs["waiting"])
    assert ours["items"][0]["free"] == 4
    ours, theirs = both("/v1/report?since=2021-01-01&until=2021-01-02&node=whole")
    assert [(row["key"], row["cardHours"]) for row in ours["items"]] == [("vision", 24)]
    assert ours["total"]["cardHours"] == 24
    assert ours["capacity"] == theirs["capacity"]
    assert ours["capacity"]["heldHours"] == 4 * 24


def questions(server, token):
    """Every view, in each way that could bring in another field."""
    groupings = ["namespace", "job", "queue"]
    labels = ["label:team", "model,node,job"]
    views = [
        *(f"{name}?" for name in (*LISTS, "node-details")),
        *("summary?waiting=1s", "top/nodes?details&metric", "top/jobs?all-namespaces"),
        *("pods?all&all-namespaces", "pods?name=train", "top/jobs?name=train", "cards?limit=1"),
        *("jobs?node=whole", "jobs?card=GPU-shared", "jobs?node=whole&card=7", "jobs?limit=1"),
        *("status?name=both", "status?name=vision/notebook", "inventory?since=1d"),
        *(f"top/nodes?details&metric&name={name}" for name in ("whole", "shared", "dra")),
        *(f"pods?by={key}" for key in groupings),
        *(f"report?by={key}" for key in (*groupings, *labels)),
    ]
    for view, output in itertools.product(views, ("json", "yaml", "table", "wide", "csv")):
        yield f"/v1/{view}&output={output}"
    yield from ("/metrics", "/status/both", "/status/both?model-only", "/status/vision/train")


def everything(server, token):
    """By question: the reply's headers and body."""
    replies = {path: server.call("GET", path, token=token) for path in questions(server, token)}
    for path, reply in replies.items():
        # Some views have no CSV, and two jobs have the ID `both`.
        assert reply.status == 200 or (reply.status, path[-3:]) == (400, "csv") or "both" in path, (
            path,
            reply.text,
        )
    return {path: f"{reply.headers}{reply.text}" for path, reply in replies.items()}


def test_no_view_names_another_tenant(guarded, tenant, overseer, secrets):
    eventually(lambda: "rival-ghost" in guarded.call("GET", "/v1/cards", token=overseer).text)
    seen = everything(guarded, tenant)
    assert {path: text for path, text in seen.items() if secrets.find(text)} == {}

    # All of it was there to be given away.
    shown = "".join(everything(guarded, overseer).values())
    kinds = "pod job main queue queued key value team id waits web sharer garbled claim unused"
    names = [f"rival-{kind}" for kind in (*kinds.split(), "ghost", "exporter", "evicted")]
    names += [secrets.uids[name] for name in ("rival-pod", "rival-job")]
    assert [name for name in names if name not in shown] == []


@pytest.mark.parametrize(
    "words", ["top node -d --metric", "describe node", "cards", "summary", "pods -A", "sources"]
)
def test_no_command_names_another_tenant(guarded, tenant, overseer, secrets, words):
    """Warnings and notes reach the command line beside the table, and not in it."""

    def printed(token):
        done = guarded.client.run(
            words, "--token", token, "--certificate-authority", guarded.authority
        )
        return done.stdout + done.stderr

    assert secrets.find(printed(overseer))
    assert not secrets.find(printed(tenant)), printed(tenant)


def test_asking_for_anothers_name_is_like_asking_for_none(guarded, tenant, overseer, secrets):
    def answer(question, name, token):
        reply = guarded.call("GET", question.format(name), token=token)
        text = re.sub(r"\d{4}-\d\d-\d\dT[\d:]+Z", "TIME", reply.text)
        return reply.status, re.sub(re.escape(name), "NAME", text)

    by_namespace = [f"/v1/{view}?namespace={{}}" for view in ("pods", "top/jobs", "jobs", "report")]
    cases = [
        *((question, "rival") for question in by_namespace),
        *((f"/v1/{view}?namespace={{}}", "rival") for view in ("idle", "summary", "cards")),
        ("/status/both?namespace={}", "rival"),
        ("/status/{}/train", "rival"),
        ("/status/rival/{}", "rival-job"),
        ("/status/{}", "rival-id"),
        ("/status/{}", secrets.uids["rival-pod"]),
        ("/status/{}?model-only", secrets.uids["rival-job"]),
        ("/v1/status?name={}", "rival-id"),
        ("/v1/pods?name={}", "rival-pod"),
        ("/v1/pods?selector={}", "rival-key"),
        ("/v1/pods?selector=team%3D{}&by=namespace", "rival-team"),
        ("/v1/top/jobs?name={}", "rival-job"),
        ("/v1/top/jobs?name=rival-job&instance={}", "rival-pod"),
        ("/v1/jobs?name={}", "rival-job"),
        ("/v1/jobs?selector={}", "rival-key"),
        ("/v1/report?by=label:{}&until=2021-01-02&since=2021-01-01", "rival-key"),
    ]
    for question, name in cases:
        unused = "nobody"
        assert answer(question, name, tenant) == answer(question, unused, tenant), question
        assert answer(question, name, overseer) != answer(question, unused, overseer), question
    for question in (*by_namespace, "/v1/events?namespace={}"):
        assert guarded.code(question.format("rival"), token=tenant) == 403, question


def test_an_id_that_another_tenant_has_too_is_not_ambiguous(guarded, tenant, overseer):
    assert guarded.get("/status/both", token=tenant)["namespace"] == "vision"
    assert len(guarded.get("/status/both", 409, token=overseer)["candidates"]) == 2


def test_sorting_tells_nothing_of_hidden_names(guarded, tenant, overseer):
    def first(token, order):
        """Of the two cards that aaa-rival and zzz-rival hold."""
        items = guarded.get(f"/v1/cards?node=dra&sort-by={order}", token=token)["items"]
        return next(card["uuid"] for card in items if card["held"])

    assert [first(overseer, order) for order in ("holders", "-holders")] == ["GPU-0", "GPU-1"]
    for direction in ("holders", "-holders"):
        orders = (f"{direction},uuid", f"{direction},-uuid")
        assert [first(tenant, order) for order in orders] == ["GPU-0", "GPU-1"]


def test_a_page_is_cut_anew_for_who_asks(guarded, tenant, overseer, secrets):
    for view in ("pods?", "cards?node=whole&", "jobs?", "report?by=job&"):
        token = guarded.get(f"/v1/{view}limit=1", token=overseer)["next"]
        rest = f"/v1/{view}limit=100&continue={token}"
        assert secrets.find(guarded.call("GET", rest, token=overseer).text), view
        assert not secrets.find(guarded.call("GET", rest, token=tenant).text), view


def test_streams_name_no_other_tenant(cluster, guarded, tenant, overseer):
    paths = ["/v1/events", "/v1/pods?watch&all-namespaces", "/v1/pods?watch&all&output=wide"]
    with contextlib.ExitStack() as stack:
        stack.callback(remove_pods, cluster, "rival-new")
        stack.callback(
            cluster.api.call,
            "DELETE",
            "/api/v1/namespaces/vision/pods/closing?gracePeriodSeconds=0",
        )
        ours, theirs = (
            [stack.enter_context(guarded.stream(path, token)) for path in paths]
            for token in (tenant, overseer)
        )
        seen = [stream.readline().decode() for stream in ours]
        cluster.api.create(pod("rival-late", "spare", 40, namespace="rival-new"))
        for stream in theirs:
            read_to(stream, "rival-late")
        seen[0] += read_to(ours[0], '"held":40')
        remove_pods(cluster, "rival-new")
        cluster.api.create(pod("closing", "spare", 1, namespace="vision"))
        for text, stream in zip(seen, ours, strict=True):
            assert "rival" not in text + read_to(stream, "closing")
    for path in ("/v1/top/nodes?refresh&details", "/v1/top/jobs?refresh&all-namespaces"):
        for token, is_told in ((tenant, False), (overseer, True)):
            with guarded.stream(path, token) as stream:
                assert ("rival" in read_to(stream, "train")) == is_told, path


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


# Limits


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
    tokens = (greedy.token, greedy.new_token(), greedy.new_token(), tenant)
    with contextlib.ExitStack() as stack:
        streams = [stack.enter_context(forgetful.stream(token=token)) for token in tokens]
        assert [stream.status for stream in streams] == [200, 200, 429, 200]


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
