"""`helm install` on a whole cluster, with the image that scripts/image makes."""

import json
from types import SimpleNamespace

import pytest

from harness import Follower, eventually
from packed import CHART, helm
from postgres import PASSWORD, Postgres
from release import NAMESPACE, NODE, NODE_IP, NODE_PORT, prepared_release
from standins import GIB, process

MODEL = "NVIDIA A100-SXM4-80GB"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    with prepared_release(tmp_path_factory.mktemp("chart")) as release:
        release.helm("install")
        release.await_agent()
        yield release


def await_status(release, uid, token, replica=None):
    """Once it names the card."""

    def named():
        status, body = release.curl(f"/status/{uid}", token, replica)
        job = json.loads(body) if status == 200 else {"gpus": None}
        return job["gpus"] and job["gpus"][0]["uuid"] and job["gpus"][0]["model"] and job

    return eventually(named)


def test_a_real_pods_card_is_in_status(release):
    uid, pod, card = release.run_job("train")
    job = await_status(release, uid, release.token_of("viewer"))
    assert (job["status"], job["gpuType"]) == ("IN_PROGRESS", MODEL)
    assert [(it["node"], it["uuid"], it["share"]) for it in job["gpus"]] == [(NODE, card, 1)]

    release.nvml.change(int(card[-1]), busy=61, processes=[process(release.pid_of(pod), 9 * GIB)])

    def processes():
        return [(it["pod"], it["holdsCard"]) for it in release.answer("processes")["items"]]

    eventually(lambda: processes() == [(pod["metadata"]["name"], True)])
    eventually(lambda: release.answer("cards --uuid", card)["items"][0]["busy"] == 0.61)


def test_the_charts_rights_and_mounts_leave_no_source_wanting(release):
    # These make the server list claims, classes, templates and taint rules.
    devices = {"driver": "other.example.com", "nodeName": NODE, "devices": [{"name": "one"}]}
    pool = {"name": NODE, "generation": 1, "resourceSliceCount": 1}
    release.create("resource.k8s.io/v1", "ResourceSlice", "slice", devices | {"pool": pool})
    claim = {"name": "one", "resourceClaimName": "missing"}
    main = {"name": "main", "image": "localhost/train:1"}
    release.create("v1", "Pod", "claims", {"resourceClaims": [claim], "containers": [main]})

    def watched():
        entries = map(json.loads, (release.lab.folder / "audit.log").read_text().split("\n")[:-1])
        account = f"system:serviceaccount:{NAMESPACE}:xpuview-server"
        own = [it for it in entries if it["user"]["username"] == account]
        return {it["objectRef"]["resource"] for it in own if it["verb"] == "watch"}

    later = {"resourceclaims", "resourceclaimtemplates", "persistentvolumes", "storageclasses"}
    eventually(lambda: later <= watched())
    # The lab's host root lacks most of the node's mounts, on purpose.
    release.await_collectors(["nvml", "kernel", "kubelet", "images", "machine"], mounts="partial")
    mounts = eventually(lambda: release.answer("mounts")["items"])
    assert [it["totalBytes"] > 0 for it in mounts if it["path"] == "/var/lib/kubelet"] == [True]
    sources = release.answer("sources")
    assert {"api", "agent"} <= {it["kind"] for it in sources["items"]}
    assert [it["name"] for it in sources["items"] if it["state"] != "ok"] == ["mounts"]
    assert [it["message"] for it in release.log("server") if it["level"] != "info"] == [
        "callers' tokens travel in the clear; give --tls-cert and --tls-key"
    ]


def test_what_each_role_may_do(release):
    uid, _, _ = release.run_job("private")
    viewer, operator, nobody = map(release.token_of, ["viewer", "operator", "nobody"])
    await_status(release, uid, viewer)
    assert release.curl(f"/status/{uid}", None)[0] == 401
    assert release.curl(f"/status/{uid}", nobody)[0] == 404
    assert release.curl("/v1/images", nobody)[0] == 403
    assert release.answer("images", token=viewer)["items"]
    assert release.answer("describe node", NODE, token=viewer)["items"][0]["events"]

    def outcome(words, token, status):
        done = release.client.run(words, "--token", token, status=status)
        return done.stdout + done.stderr

    delete = f"delete image localhost/unused:1 --node {NODE} --yes"
    assert "lacks the right to `patch nodes`" in outcome(f"retire {NODE}", viewer, 1)
    assert "lacks the right to `delete images.xpuview`" in outcome(delete, viewer, 1)
    assert "no card is missing" in outcome(f"retire {NODE}", operator, 1)
    assert "deletion is off on node gpu-1" in outcome(delete, operator, 1)
    assert "localhost/unused:1" in release.ctr("images", "list", "-q")


@pytest.fixture(scope="module")
def upgraded(release):
    """To TLS and an unprivileged agent. The job `uid` had `card`, and was deleted before that."""
    uid, _, card = release.run_job("earlier")
    await_status(release, uid, "admin-token")
    release.lab.kubectl("delete", "job", "earlier", "--cascade=foreground")
    cache = release.folder / "cache"
    (cache / "old").mkdir(parents=True)
    (cache / "old/rows").write_text("1")
    release.on_node("chown", "-R", "1234", cache)
    release.on_node("chmod", "-R", "go=", cache)

    release.lab.define("monitoring.coreos.com/v1", "ServiceMonitor")
    pool = {
        "name": "disks",
        "collectors": ["kubelet", "images", "data"],
        "allowDelete": True,
        "containerRuntime": {
            "socket": str(release.folder / "containerd.sock"),
            "folder": str(release.folder / "containerd-root"),
        },
        "data": {"roots": [str(cache)]},
    }
    values = {"tls": {"enabled": True}, "serviceMonitor": {"enabled": True}}
    notes = release.helm("upgrade", {"pools": [pool]}, **values)
    authority = release.home / "ca.crt"
    authority.write_text(release.secret("xpuview-tls", "ca.crt"))

    secure = f"https://127.0.0.1:{NODE_PORT}"
    release.client = release.client.using(XPUVIEW_ENDPOINT=secure, XPUVIEW_CA=authority)
    release.await_agent()
    return SimpleNamespace(uid=uid, card=card, cache=cache, pool=pool, notes=notes)


def test_an_upgrade_to_tls_and_an_unprivileged_agent_that_deletes(release, upgraded):
    assert release.kubectl("get", "daemonsets", "-o", "name").split() == [
        "daemonset.apps/xpuview-agent-disks"
    ]
    assert await_status(release, upgraded.uid, "admin-token")["gpus"][0]["uuid"] == upgraded.card
    release.await_collectors(upgraded.pool["collectors"])

    operator = release.token_of("operator")
    for kind, name in ("image", "localhost/unused:1"), ("data", "old"):
        done = release.client.json(f"delete {kind} {name} --node {NODE} -y --token", operator)
        assert [(it["outcome"], it["freedBytes"] > 0) for it in done["items"]] == [
            ("deleted", True)
        ]
    assert "localhost/unused:1" not in release.ctr("images", "list", "-q")
    assert list(upgraded.cache.iterdir()) == []

    release.run_job("scraped")
    scraper = release.secret("xpuview-metrics", "token")
    held = 'xpuview_namespace_cards_held{namespace="default"'
    eventually(lambda: held in release.curl("/metrics", scraper)[1])
    release.lab.kubectl("delete", "job", "scraped")  # The node has three healthy cards.

    forward = f"kubectl -n {NAMESPACE} port-forward service/xpuview 8750:8750"
    assert forward in upgraded.notes
    with Follower(release.lab.kubectl_command(*forward.split()[1:]), None) as forwarding:
        forwarding.expect("Forwarding from 127.0.0.1")
        assert list(release.client.items("nodes --endpoint https://127.0.0.1:8750")) == [NODE]


def test_a_backup_is_restored(release, upgraded):
    release.follow("Backup")
    later, _, _ = release.run_job("later")
    eventually(lambda: release.curl(f"/status/{later}", "admin-token")[0] == 200)
    release.lab.kubectl("delete", "job", "later", "--cascade=foreground")

    release.import_shell()
    release.follow("Restoring")
    release.await_pods(2)
    assert await_status(release, upgraded.uid, "admin-token")["gpus"][0]["uuid"] == upgraded.card
    assert release.curl(f"/status/{later}", "admin-token")[0] == 404
    [replaced] = (release.folder / "volume").glob("replaced-*/ledger.db")
    assert "later" in release.client.using(XPUVIEW_ENDPOINT="").items("jobs --db", replaced)
    assert (release.folder / "volume/ledger.db").stat().st_mode & 0o007 == 0
    assert release.secret("xpuview-tls", "ca.crt") == (release.home / "ca.crt").read_text()


@pytest.fixture
def database(release):
    with Postgres(address=NODE_IP) as postgres:
        yield postgres


def test_a_move_to_postgresql_and_replicas(release, upgraded, database):
    release.helm("upgrade", tls={"enabled": True})  # Back to the agent that reads NVML.
    upgrade = ["upgrade", "xpuview", CHART, "--namespace", NAMESPACE, "--reuse-values"]
    too_soon = "--set=clusterName=east,ledger.postgres.secretName=xpuview-db"
    assert "only while no server runs" in helm(*upgrade, too_soon, lab=release.lab).stderr

    (release.home / "db-ca.crt").write_text(database.certificate.read_text())
    said = release.follow("Moving to PostgreSQL", 1, URL=database.url.replace(PASSWORD, "wrong"))
    assert "password authentication failed" in said
    assert release.servers() == {}
    release.kubectl("delete", "secrets", "xpuview-db", "xpuview-db-ca")
    said = release.follow("Moving to PostgreSQL", URL=database.url)
    assert "of the cluster east to postgres://" in said
    next_time = helm(*upgrade, "--dry-run=server", lab=release.lab).stdout
    assert "kind: Deployment" in next_time and "kind: Job" not in next_time
    release.await_pods(3)
    servers, viewer = release.servers(), release.token_of("viewer")

    def has_recorded(replica, uid, card):
        job = await_status(release, uid, viewer, replica)
        return [it["uuid"] for it in job["gpus"]] == [card]

    def holders(replica, card):
        status, body = release.curl(f"/v1/cards?uuid={card}", viewer, replica)
        assert status == 200, body
        return [holder["pod"] for it in json.loads(body)["items"] for holder in it["holders"]]

    def leads(replica):
        return "\nxpuview_leader 1\n" in release.curl("/metrics", viewer, replica)[1]

    uid, pod, card = release.run_job("replicated")
    for replica in servers.values():
        assert has_recorded(replica, upgraded.uid, upgraded.card)
        assert has_recorded(replica, uid, card)
        eventually(lambda at=replica: holders(at, card) == [pod["metadata"]["name"]])
        assert release.curl(f"/status/{uid}", None, replica)[0] == 401
    release.lab.kubectl("delete", "job", "replicated")

    [leader] = [name for name, replica in servers.items() if leads(replica)]
    [follower] = [replica for name, replica in servers.items() if name != leader]
    # No new replica may start, so that only the other can take over.
    release.kubectl("create", "quota", "no-more", "--hard=pods=0")
    eventually(lambda: release.kubectl("get", "quota", "no-more", "-o=jsonpath={.status.used}"))
    release.kubectl("delete", "pod", leader)
    after, _, other_card = release.run_job("after")
    assert has_recorded(follower, after, other_card)
    assert leads(follower)

    release.follow("Backup")
    saved = release.client.using(XPUVIEW_ENDPOINT="").json("jobs --db monday.db")["items"]
    names = [it["name"] for it in saved if it["cluster"] == "east"]
    assert [names.count(name) for name in ("earlier", "replicated", "after")] == [1, 1, 1]
