"""`helm install` on a whole cluster, with the image that scripts/image makes."""

import json

import pytest

from harness import Follower, eventually
from release import NAMESPACE, NODE, NODE_PORT, prepared_release
from standins import GIB, process

MODEL = "NVIDIA A100-SXM4-80GB"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    with prepared_release(tmp_path_factory.mktemp("chart")) as release:
        release.helm("install")
        release.await_agent()
        yield release


def await_status(release, uid, token):
    """Once it names the card."""

    def named():
        status, body = release.curl(f"/status/{uid}", token)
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


def test_an_upgrade_to_tls_and_an_unprivileged_agent_that_deletes(release):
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
    assert release.kubectl("get", "daemonsets", "-o", "name").split() == [
        "daemonset.apps/xpuview-agent-disks"
    ]
    assert await_status(release, uid, "admin-token")["gpus"][0]["uuid"] == card
    release.await_collectors(pool["collectors"])

    operator = release.token_of("operator")
    for kind, name in ("image", "localhost/unused:1"), ("data", "old"):
        done = release.client.json(f"delete {kind} {name} --node {NODE} -y --token", operator)
        assert [(it["outcome"], it["freedBytes"] > 0) for it in done["items"]] == [
            ("deleted", True)
        ]
    assert "localhost/unused:1" not in release.ctr("images", "list", "-q")
    assert list(cache.iterdir()) == []

    release.run_job("scraped")
    scraper = release.secret("xpuview-metrics", "token")
    held = 'xpuview_namespace_cards_held{namespace="default"'
    eventually(lambda: held in release.curl("/metrics", scraper)[1])

    forward = f"kubectl -n {NAMESPACE} port-forward service/xpuview 8750:8750"
    assert forward in notes
    with Follower(release.lab.kubectl_command(*forward.split()[1:]), None) as forwarding:
        forwarding.expect("Forwarding from 127.0.0.1")
        assert list(release.client.items("nodes --endpoint https://127.0.0.1:8750")) == [NODE]

    release.helm("upgrade", {"pools": [pool]}, **values)
    assert release.secret("xpuview-tls", "ca.crt") == authority.read_text()
