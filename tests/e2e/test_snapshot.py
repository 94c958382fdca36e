"""`snapshot`: what it keeps, what it leaves out, and its file."""

import gzip
import json
import os

import pytest

from harness import ROOT, covers
from objects import container, event, listing, node, pod
from records import (
    HAMI_NODE,
    claim,
    claiming_pod,
    gpu,
    hami_node,
    hami_pod,
    owned_by,
    pod_group,
    resource_slice,
    workload,
)
from scrapes import saved_with
from series import dcgm, hami_container, holder

STORED = ROOT / "tests/formats"
VIEWS = ("nodes", "cards", "free", "pods -A --all", "pods -A --by job", "describe node")
UUID = "GPU-8f1ca4a9-24ee-5386-b48d-096d4142db9b"


def revealing_cluster():
    """Every name has `secret` in it, and all that no snapshot should hold has `private`."""
    main = container(
        "secret-main",
        {"nvidia.com/gpu": 1},
        env=[{"name": "TOKEN", "value": "private"}],
        command=["private"],
        args=["private"],
    )
    main["image"] = "private.example/app:1"
    owner = ("secret.example/v1", "SecretRun", "secret-run")
    training = hami_pod(
        "secret-pod",
        "secret-node",
        f"{UUID},NVIDIA,6144,0:;",
        namespace="secret-team",
        containers=[main],
        meta=owned_by(*owner),
        labels={"secret.example/project": "secret", "kai.scheduler/queue": "secret-queue"},
        notes={
            "example.com/note": "private",
            "hami.io/vgpu-node": "secret-node",
            "scheduling.k8s.io/group-name": "secret-gang",
        },
    )
    training["status"] |= {"podIP": "10.1.2.3", "message": "private"}
    group = pod_group("secret-gang", "secret-queue")
    group["metadata"]["namespace"] = "secret-team"
    return [
        hami_node(
            "secret-node",
            UUID,
            "secret-serial",
            labels={
                "kubernetes.io/hostname": "secret-host",
                "zone": "secret",
                "node-role.kubernetes.io/secret": "",
            },
            notes={"example.com/owner": "private", "hami.io/device-cordon": "secret-serial"},
        ),
        node(
            "secret-dra",
            taints=[{"key": "secret.example/team", "value": "secret", "effect": "NoSchedule"}],
        ),
        workload(*owner, namespace="secret-team", spec={"password": "private"}),
        workload(*owner[:2], "private", namespace="secret-team"),
        group,
        training,
        pod("secret-waiter", None, 1, phase="Pending", nodeSelector={"zone": "secret"}),
        resource_slice("secret-dra", gpu(0, "GPU-secret", note="private")),
        claiming_pod("secret-user", "secret-dra", "secret-claim"),
        claim("secret-claim", "secret-dra", "gpu-0", users=["secret-user"]),
        event("secret-event", "secret-node", "secret-node is down"),
        {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": "private", "namespace": "kube-system"},
            "data": {"key": "private"},
        },
    ]


def answers(xpuview, *source):
    return [xpuview.json(view, *source) | {"asOf": None} for view in VIEWS] + [
        xpuview.text("top node -d", *source)
    ]


def test_it_gives_the_clusters_answers_and_holds_nothing_else(admin, lab):
    lab.load(revealing_cluster())
    for source in ((), admin.save(*revealing_cluster())):
        text = admin.text("snapshot", *source)
        assert "private" not in text and "secret-pod" in text
        (admin.home / "snap.json").write_text(text)
        assert answers(admin, "-f", "snap.json") == answers(admin, *source)
        assert admin.text("snapshot -f snap.json") == text


def test_anonymized_it_names_nothing_and_keeps_every_link(admin, lab):
    lab.load(revealing_cluster())
    admin.run("snapshot --anonymize snap.json")
    text = (admin.home / "snap.json").read_text().lower()
    uid = lab.kubectl("get", "pod", "secret-user", "-o", "jsonpath={.metadata.uid}")
    assert [
        word
        for word in ("secret", "private", "8f1ca4a9", "10.1.2.3", "192.0.2.1", uid)
        if word in text
    ] == []

    def links(*source):
        cards, free = admin.json("cards", *source), admin.json("free", *source)
        pods = admin.json("pods -A", *source)["items"]
        return (
            [(card["held"], card["cordoned"], len(card["holders"])) for card in cards["items"]],
            [(row["pods"], row["models"]) for row in free["waiting"]],
            sorted(
                (item["share"], item["queueSystem"] or "", item["job"]["confirmed"])
                for item in pods
            ),
        )

    assert links("-f", "snap.json") == links()
    assert [w["code"] for w in admin.json("nodes -f snap.json")["warnings"]] == ["anonymized"]


def test_readings_survive_it_and_anonymized_give_nothing_away(xpuview):
    labels = {"UUID": UUID, "job": "secret-job"} | holder("secret-pod", "secret-team")
    scrape = hami_container("secret-node", 0, 10, labels | {"container": "secret-main"})
    scrape = [one._replace(labels=one.labels | {"device_uuid": UUID}) for one in scrape]
    scrape += dcgm("secret-node", 0, 50, labels | {"pod": "private"}) + dcgm("private", 0, 1)
    flags = (*saved_with(xpuview, revealing_cluster(), scrape), "--metrics-file", "secret.txt")
    xpuview.run("snapshot snap.json", *flags)
    for view in ("cards", "pods -A", "idle", "sources"):
        assert xpuview.json(view, "-f", "snap.json") == xpuview.json(view, *flags), view
    assert xpuview.json("nodes -f snap.json") == xpuview.json("nodes", *flags)
    text = xpuview.text("snapshot --anonymize", *flags)
    assert [word for word in ("secret", "private", "8f1ca4a9") if word in text] == []
    (xpuview.home / "hidden.json").write_text(text)
    assert {item["busy"] for item in xpuview.json("pods -A -f hidden.json")["items"]} == {0.1, None}


def test_garbled_records_stay_garbled_and_give_nothing_away(xpuview):
    bad = pod("p", "secret-node", limits={"nvidia.com/gpu": "secret"})
    saved = xpuview.save(node("secret-node", 20, notes={HAMI_NODE: f"{UUID},10,secret-node"}), bad)
    xpuview.run("snapshot snap.json", *saved)
    assert answers(xpuview, "-f", "snap.json") == answers(xpuview, *saved)
    xpuview.run("snapshot --anonymize snap.json", *saved)
    assert "secret" not in (xpuview.home / "snap.json").read_text()
    assert xpuview.json("nodes -f snap.json")["items"][0]["cards"]["total"] is None


def test_it_records_what_was_listed(xpuview):
    def held(*objects):
        xpuview.run("snapshot snap.json", *xpuview.save(node("n", 2), *objects))
        return xpuview.items("nodes -f snap.json")["n"]["cards"]["held"]

    assert (held(listing("Pod", [])), held()) == (0, None)
    assert (
        xpuview.items("nodes -f snap.json", *xpuview.save(pod("p", "n", 1)))["n"]["cards"]["held"]
        == 1
    )


def test_a_partial_view_stays_partial(admin, small_lab):
    user = small_lab.user(
        (None, ["nodes", "resourceslices"], ["list"]), ("vision", ["pods"], ["list"])
    )
    flags = ("--as", user, "-n", "vision")
    assert "partial answer" in admin.run("snapshot snap.json", *flags).stderr
    assert admin.json("nodes -f snap.json") | {"asOf": 0} == admin.json("nodes", *flags) | {
        "asOf": 0
    }
    assert user not in admin.text("snapshot --anonymize", *flags)


def test_its_time_is_when_it_was_made(xpuview):
    saved = xpuview.save(node("n", 1))
    os.utime(saved[1], (0, 1_000_000_000))
    xpuview.run("snapshot snap.json", *saved)
    assert xpuview.json("nodes -f snap.json")["asOf"] == "2001-09-09T01:46:40Z"


def test_its_file(xpuview):
    xpuview.run("snapshot --demo demo.json.gz")
    packed = (xpuview.home / "demo.json.gz").read_bytes()
    assert json.loads(gzip.decompress(packed))["items"][0]["apiVersion"] == "xpuview/v1"
    assert xpuview.json("nodes -f demo.json.gz")["warnings"][0]["code"] == "demo"
    xpuview.error("snapshot demo.json.gz -f absent.json")
    assert (xpuview.home / "demo.json.gz").read_bytes() == packed
    assert "cannot write no/such.json: No such file" in xpuview.error(
        "snapshot --demo no/such.json"
    )
    assert "No space left" in xpuview.error("snapshot --demo /dev/full")
    assert "snapshot FILE" in xpuview.error("snapshot --demo -o out.json", status=2)
    assert [path.name for path in xpuview.home.iterdir()] == ["demo.json.gz"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: lines[:-2], "cut short"),
        (lambda lines: lines[:3] + lines[4:], "not whole"),
        (lambda lines: lines[:1] + lines[2:], "not whole"),
        (lambda lines: lines[:-3] + lines[-2:], "not whole"),
        (
            lambda lines: [line.replace('"busy":0.92', '"busy":92') for line in lines],
            "out of range",
        ),
        (
            lambda lines: [line.replace("xpuview/v1", "xpuview/v2") for line in lines],
            "Use a later xpuview",
        ),
        (
            lambda lines: [line.replace('"ready":true', '"ready":[]') for line in lines],
            "damaged: Node",
        ),
    ],
)
def test_a_damaged_one_is_refused(xpuview, damage, cause):
    (xpuview.home / "snap.json").write_text(
        "\n".join(damage(xpuview.text("snapshot --demo").splitlines()))
    )
    assert cause in xpuview.error("nodes -f snap.json")


@pytest.mark.parametrize("folder", sorted(STORED.glob("snapshot-*")), ids=lambda path: path.name)
def test_a_snapshot_of_each_released_format_opens_whole(xpuview, folder):
    path = folder / "snapshot.json"
    for view, stored in json.loads((folder / "answers.json").read_text()).items():
        assert covers(xpuview.json(view, "-f", path), stored), view
    records = json.loads(path.read_text())["items"][1:]
    assert covers(json.loads(xpuview.text("snapshot -f", path))["items"][1:], records)
