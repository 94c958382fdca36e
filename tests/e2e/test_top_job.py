"""`top job`."""

import os

import pytest

from harness import table
from objects import node, pod
from records import features, job, owned_by, workload
from scrapes import GIB, pick, saved_with
from series import dcgm, holder

START = 1767225600  # 2026-01-01.
ROLE = "training.kubeflow.org/replica-type"


def member(name, owner, gpus, on="n", minute=0, ended=None, **more):
    meta = owned_by(*owner) | {"creationTimestamp": f"2026-01-01T00:{minute:02}:00Z"}
    item = pod(name, on, gpus, meta=meta, **more)
    if ended:
        state = {"terminated": {"exitCode": 0, "finishedAt": f"2026-01-01T00:{ended:02}:00Z"}}
        item["status"]["containerStatuses"] = [{"name": "main", "state": state}]
    return item


BERT = ("kubeflow.org/v1", "PyTorchJob", "bert")
RETRIED, BROKEN = ("batch/v1", "Job", "retried"), ("batch/v1", "Job", "broken")
MASTER = member("bert-master-0", BERT, 0, labels={ROLE: "master"}, priorityClassName="high")
MASTER["status"]["hostIP"] = "192.0.2.9"
OBJECTS = [
    node("n", 4),
    node("sliced", 4, labels=features("NVIDIA-L4-SHARED", 1, replicas=4)),
    MASTER,
    member("bert-worker-0", BERT, 2, labels={ROLE: "worker"}),
    member("bert-worker-1", BERT, 2, None, phase="Pending", labels={ROLE: "worker"}),
    workload("apps/v1", "ReplicaSet", "chat-1", owner=("apps/v1", "Deployment", "chat")),
    member("chat-1-a", ("apps/v1", "ReplicaSet", "chat-1"), 1, "sliced"),
    member("retried-a", RETRIED, 1, phase="Failed", ended=2),
    member("retried-b", RETRIED, 1, minute=3, phase="Succeeded", ended=9),
    member("broken-a", BROKEN, 1, phase="Failed", ended=5),
    member("broken-b", BROKEN, 1, phase="Succeeded", ended=4),
    member("chat-0", ("batch.volcano.sh/v1alpha1", "Job", "chat"), 3, None, phase="Pending"),
    job("held", 4, suspend=True, parallelism=2),
    pod("web", "n", limits={"cpu": 1}),
]
SCRAPE = [
    *dcgm("n", 0, 61, holder("bert-worker-0"), used_mib=9625, total_mib=22528),
    *dcgm("n", 2, 5, holder("bert-worker-0"), used_mib=100, total_mib=22528),
    *dcgm("sliced", 0, 30),
]


@pytest.fixture
def flags(xpuview):
    flags = saved_with(xpuview, OBJECTS, SCRAPE)
    os.utime(flags[1], (0, START + 7300))
    return flags


def test_it_lists_jobs_of_every_kind(xpuview, flags):
    assert xpuview.text("top job -n default", *flags) == (
        "NAME     STATUS     TRAINER     AGE  GPU(Requested)  GPU(Allocated)  NODE\n"
        "held     QUEUING    JOB         N/A  8               0               N/A\n"
        "bert     RUNNING    PYTORCHJOB  2h   4               2               192.0.2.9\n"
        "chat     PENDING    VOLCANOJOB  2h   3               0               N/A\n"
        "broken   FAILED     JOB         5m   2               0               192.0.2.1\n"
        "retried  SUCCEEDED  JOB         9m   1               0               192.0.2.1\n"
        "chat     RUNNING    DEPLOYMENT  2h   0.25            0.25            192.0.2.1\n"
        "\n"
        "Total Allocated/Requested GPUs of Training Jobs: 2.25/4.25\n"
    )
    for kind, name in (("py", "bert"), ("volcanojob", "chat"), ("Deployment", "chat")):
        (row,) = table(xpuview.text("top job --allNamespaces -T", kind, *flags).split("\n\n")[0])
        assert pick(row, "NAMESPACE", "NAME") == ("default", name)


def test_one_job_has_a_row_for_each_card(xpuview, flags):
    assert xpuview.using(TZ="UTC").text("top job bert", *flags) == (
        "Name:        bert\n"
        "Status:      RUNNING\n"
        "Namespace:   default\n"
        "Priority:    high\n"
        "Trainer:     PYTORCHJOB\n"
        "Duration:    2h\n"
        "CreateTime:  2026-01-01 00:00:00\n"
        "EndTime:     \n"
        "\n"
        "Instances:\n"
        "  NAME           STATUS   GPU(Request)  NODE       GPU(DeviceIndex)  GPU(DutyCycle)  GPU_MEMORY(Used/Total)\n"
        "  ----           ------   ------------  ----       ----------------  --------------  ----------------------\n"
        "  bert-master-0  Running  0             192.0.2.9  N/A               N/A             N/A\n"
        "  bert-worker-0  Running  2             192.0.2.1  0                 61.0%           9625.0/22528.0(MiB)\n"
        "                                                   2                 5.0%            100.0/22528.0(MiB)\n"
        "  bert-worker-1  Pending  2             N/A        N/A               N/A             N/A\n"
        "\n"
        "GPUs:\n"
        "  Allocated/Requested GPUs of Job: 2/4\n"
    )
    assert "bert-master-0" not in xpuview.text("top job bert -i bert-worker-0", *flags)
    shared = xpuview.text("top job deployment/chat", *flags)
    assert "30.0%(card)" in shared and "chat-1-a: only the whole card" in shared


def test_json_has_arenas_keys(xpuview, flags):
    (item,) = xpuview.json("top job bert", *flags)
    instances = item.pop("instances")
    assert item == {
        "uuid": "uid-PyTorchJob-bert",
        "name": "bert",
        "namespace": "default",
        "duration": "7300s",
        "status": "RUNNING",
        "trainer": "pytorchjob",
        "tensorboard": "",
        "chiefName": "bert-master-0",
        "priority": "high",
        "requestGPUs": 4,
        "allocatedGPUs": 2,
        "creationTimestamp": START,
        "modelName": "",
        "modelVersion": "",
        "modelSource": "",
        "kind": "PyTorchJob",
    }
    assert [pick(one, "chief", "requestGPUs", "node") for one in instances] == [
        (True, 0, "n"),
        (False, 2, "n"),
        (False, 2, "N/A"),
    ]
    card = instances[1]["gpuMetrics"]["0"]
    assert pick(card, "gpuDutyCycle", "totalGPUMemory", "gpuDutyCycleOf") == (61, 22 * GIB, "pod")


def test_arenas_labels_make_one_job_of_several_workloads(xpuview):
    labels = {"release": "h", "app": "tf-horovod"}
    objects = [
        node("n", 4),
        pod("h-launcher", "n", labels=labels, notes={"requestGPUsOfJobOwner": 3}),
    ]
    objects.append(member("h-0", ("apps/v1", "StatefulSet", "h-tf-horovod"), 1, labels=labels))
    (item,) = xpuview.json("top job h -T horovod", *xpuview.save(*objects))
    assert (len(item["instances"]), *pick(item, "requestGPUs", "allocatedGPUs")) == (2, 3, 1)


def test_a_name_must_mean_one_job(xpuview, flags):
    assert "Job/chat in default, Deployment/chat" in xpuview.error("top job chat", *flags)
    assert "no job named nobody" in xpuview.error("top job nobody", *flags)
    assert "no pod named x" in xpuview.error("top job bert -i x", *flags)
    assert "usage is unknown" in xpuview.run("top job bert", *flags[:2]).stderr


def test_a_real_server_gives_the_same_jobs(admin, lab):
    objects = lab.load(it for it in OBJECTS if it["kind"] != "ReplicaSet" and it is not MASTER)

    def jobs(*source):
        keys = ("name", "status", "trainer", "requestGPUs", "allocatedGPUs")
        return [pick(item, *keys) for item in admin.json("top job", *source)]

    assert jobs() == jobs(*admin.save(*objects))
    assert len(jobs()) == 6
