"""`why` beside a real scheduler and real controllers: directly, by a server and from snapshots.

Every name has "secret" in it, and every subject is alone in its namespace.
"""

import json

import pytest

from harness import Xpuview, eventually
from lab import running_lab
from objects import GPU, node, pod
from openapi import check, validate
from records import NVIDIA, claim, claiming_pod, device_class, gpu, job, resource_slice
from served import Served
from waits import (
    codes,
    deployment,
    mounting,
    plain,
    quota,
    records_in,
    volume_claim,
    words,
)

POOL = {"secret-pool": "secret-train"}
# By subject: the causes, and the reason and some of the words that are quoted.
EXPECTED = {
    "scattered": ("scattered cards", "FailedScheduling", "2 Insufficient nvidia.com/gpu"),
    "gated": ("scheduling-gate", None, None),
    "volume": ("volume-claim", "FailedScheduling", "unbound immediate PersistentVolumeClaims"),
    "dra": ("dra-claim cards", "FailedScheduling", "cannot allocate all claims"),
    "forsaken": ("no-scheduler", None, None),
    "job": ("quota", "FailedCreate", "exceeded quota: secret-quota"),
    "deployment": ("quota", "FailedCreate", "exceeded quota: secret-quota"),
}


def home(subject):
    return {"namespace": f"secret-{subject}"}


def new_pod(subject, gpus=1, **spec):
    return pod("secret-it", None, gpus, **home(subject), **spec)


def ground():
    storage = {"provisioner": "secret.example/disk", "volumeBindingMode": "Immediate"}
    return [
        *(node(f"secret-{name}", 4, labels=POOL) for name in "ab"),
        *(pod(f"secret-on-{name}", f"secret-{name}", 2, **home("others")) for name in "ab"),
        device_class(NVIDIA, f"device.driver == '{NVIDIA}'"),
        resource_slice("secret-a", gpu(0)),
        claim("secret-claim", "secret-a", "gpu-0", **home("others")),
        claim("secret-claim", "secret-a", **home("dra")),
        plain("StorageClass", "secret-class", "storage.k8s.io/v1", **storage),
        volume_claim("secret-data", "secret-class", **home("volume")),
        *(
            quota("secret-quota", {f"requests.{GPU}": 1}, **home(it))
            for it in ("job", "deployment")
        ),
    ]


def subjects():
    batch = job("secret-it", 2)
    batch["metadata"] |= home("job")
    made = [
        new_pod("scattered", 3, nodeSelector=POOL),
        new_pod("gated", schedulingGates=[{"name": "secret.example/gate"}]),
        new_pod("volume", volumes=mounting("secret-data")),
        claiming_pod("secret-it", None, "secret-claim", **home("dra")),
        new_pod("forsaken", schedulerName="secret-scheduler"),
        batch,
        deployment("secret-it", 2, **home("deployment")),
    ]
    return [{key: value for key, value in item.items() if key != "status"} for item in made]


def listed(lab, resource):
    return lab.api.call("GET", f"/api/v1/{resource}")["items"]


@pytest.fixture(scope="module")
def cluster():
    with running_lab() as lab:
        lab.load(ground())
        lab.control("scheduler")
        lab.control("controllers")
        eventually(lambda: all(one["status"].get("used") for one in listed(lab, "resourcequotas")))
        lab.load(subjects())

        def has_spoken(subject, phrase):
            events = listed(lab, f"namespaces/secret-{subject}/events?resourceVersion=0")
            return any(phrase in event["message"] for event in events)

        eventually(
            lambda: all(has_spoken(it, said) for it, (_, _, said) in EXPECTED.items() if said)
        )
        lab.settle()
        yield lab


@pytest.fixture(scope="module")
def direct(cluster, tmp_path_factory):
    return Xpuview(tmp_path_factory.mktemp("why"), KUBECONFIG=cluster.kubeconfig)


def check_answer(subject, answer):
    causes, reason, phrase = EXPECTED[subject]
    assert codes(validate(answer, "Why")) == causes.split(), words(answer)
    assert [quote["reason"] for quote in answer["events"]] == ([reason] if reason else [])
    for quote in answer["events"]:
        assert phrase in quote["message"] and quote["time"]
        assert quote["source"].endswith("-scheduler" if "Sched" in reason else "-controller")


@pytest.mark.parametrize("subject", EXPECTED)
def test_directly(direct, subject):
    check_answer(subject, direct.json(f"why secret-it -n secret-{subject} --no-metrics"))


def test_through_a_server(direct):
    with Served(direct, "--no-metrics") as server:
        for subject in EXPECTED:
            path = f"/v1/why?name=secret-it&namespace=secret-{subject}"
            check_answer(subject, check("GET", path, server.call("GET", path)).json)
        text = server.client.text("why secret-scattered/secret-it")
        assert "they are scattered" in text and "From default-scheduler (FailedScheduling" in text
        assert "found no pod or job" in server.client.error("why secret-job/nothing")


def test_from_a_snapshot(direct):
    direct.run("snapshot plain.json --no-metrics")
    for subject in EXPECTED:
        check_answer(subject, direct.json(f"why secret-{subject}/secret-it -f plain.json"))


def test_from_an_anonymized_snapshot(direct):
    direct.run("snapshot hidden.json --anonymize --no-metrics")
    path = direct.home / "hidden.json"
    assert "secret" not in path.read_text() and "localhost/train" not in path.read_text()
    # The job and the deployment have no pods, and are found by their events.
    names = {
        (item["metadata"]["namespace"], item.get("subjectName", item["metadata"]["name"]))
        for item in records_in(path)
        if item.get("phase") == "Pending" or item.get("reason") == "FailedCreate"
    }
    found = [codes(direct.json("why -f hidden.json", "/".join(name))) for name in names]
    assert sorted(found) == sorted(causes.split() for causes, _, _ in EXPECTED.values())


def test_a_user_who_may_only_list_gets_the_same_answers(cluster, direct):
    """So nothing is created, not even in a dry run, which takes the right to create."""
    user = cluster.user((None, ["*"], ["list"]))
    config = json.loads(cluster.kubectl("config", "view", "--raw", "-o", "json"))
    config["users"][0]["user"]["as"] = user
    (direct.home / "reader").write_text(json.dumps(config))
    reader = direct.using(KUBECONFIG=direct.home / "reader")
    for subject in ("scattered", "job"):
        answer = reader.json(f"why secret-it -n secret-{subject} --no-metrics")
        check_answer(subject, answer)
        assert "forbidden" not in json.dumps(answer["warnings"])
    assert listed(cluster, "namespaces/secret-job/pods") == []
