"""Pods rolled up to jobs and queues."""

import pytest

from harness import eventually, table
from objects import GPU, node, pod
from records import job, owned_by, pod_group, template, workload

JOB, APPS = "batch/v1", "apps/v1"
RAY, KNATIVE = "ray.io/v1", "serving.knative.dev/v1"
JOBSET = ("jobset.x-k8s.io/v1alpha2", "JobSet", "top")
LWS = ("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "top")
KSERVE = ("serving.kserve.io/v1beta1", "InferenceService", "top")
DEPLOYED = [(APPS, "ReplicaSet", "web-5d8f"), (APPS, "Deployment", "web")]
HASH = {"pod-template-hash": "5d8f"}
SERVED = HASH | {"serving.kserve.io/inferenceservice": "top"}

# The owners from the pod upwards, the pod's labels, and the job that the labels alone lead to.
CHAINS = {
    "Job/top": ([(JOB, "Job", "top")], {}, "Job/top"),
    "Job/top-291": ([(JOB, "Job", "top-291"), (JOB, "CronJob", "top")], {}, "Job/top-291"),
    "Deployment/web": (DEPLOYED, HASH, "Deployment/web"),
    "StatefulSet/top": ([(APPS, "StatefulSet", "top")], {}, "StatefulSet/top"),
    "Job/volcano": (
        [("batch.volcano.sh/v1alpha1", "Job", "volcano")],
        {"training.kubeflow.org/job-name": "x"},
        "Job/volcano",
    ),
    "PyTorchJob/top": ([("kubeflow.org/v1", "PyTorchJob", "top")], {}, "PyTorchJob/top"),
    "MPIJob/top": (
        [(JOB, "Job", "top-launcher"), ("kubeflow.org/v2beta1", "MPIJob", "top")],
        {"training.kubeflow.org/job-name": "top"},
        "MPIJob/top",
    ),
    "RayJob/top": ([(RAY, "RayCluster", "top-x"), (RAY, "RayJob", "top")], {}, "RayCluster/top-x"),
    "JobSet/top": (
        [(JOB, "Job", "top-a-0"), JOBSET],
        {"jobset.sigs.k8s.io/jobset-name": "top"},
        "JobSet/top",
    ),
    "TrainJob/top": (
        [(JOB, "Job", "top-a-0"), JOBSET, ("trainer.kubeflow.org/v1alpha1", "TrainJob", "top")],
        {"jobset.sigs.k8s.io/jobset-name": "top"},
        "JobSet/top",
    ),
    "LeaderWorkerSet/top": (
        [(APPS, "StatefulSet", "top-0"), ("v1", "Pod", "top-0"), (APPS, "StatefulSet", "top"), LWS],
        {"leaderworkerset.sigs.k8s.io/name": "top"},
        "LeaderWorkerSet/top",
    ),
    "InferenceService/top": (
        [
            *DEPLOYED,
            (KNATIVE, "Revision", "r"),
            (KNATIVE, "Configuration", "c"),
            (KNATIVE, "Service", "s"),
            KSERVE,
        ],
        SERVED,
        "InferenceService/top",
    ),
    "Pod/p": ([("v1", "Node", "n")], {}, "Pod/p"),
}


def owners_of(chain):
    return [
        workload(*link, owner=above)
        for link, above in zip(chain, [*chain[1:], None], strict=True)
        if link[0] != "v1"
    ]


def job_of(xpuview, *source):
    (item,) = xpuview.json("pods p", *source)["items"]
    return item["job"]


def named(found):
    return f"{found['kind']}/{found['name']}"


@pytest.mark.parametrize("expected", CHAINS)
def test_a_pods_job_is_its_highest_owner_below_a_cronjob(xpuview, expected):
    chain, labels, by_labels = CHAINS[expected]
    member = pod("p", "n", 1, meta=owned_by(*chain[0]), labels=labels)
    saved = xpuview.save(node("n", 1), member, *owners_of(chain))
    found = job_of(xpuview, *saved)
    assert (named(found), found["confirmed"]) == (expected, True)
    assert found["cronJob"] == ("top" if chain[-1][1] == "CronJob" else None)
    assert found["uid"] == (None if expected == "Pod/p" else f"uid-{expected.replace('/', '-')}")

    xpuview.run("snapshot --anonymize snap.json", *xpuview.save(node("n", 1), member))
    (anonymous,) = xpuview.json("pods -f snap.json")["items"]
    alone = job_of(xpuview, "-f", "cluster.json")
    assert (named(alone), alone["confirmed"]) == (by_labels, expected == "Pod/p")
    assert anonymous["job"]["kind"] == alone["kind"]


def test_owners_that_are_stale_circular_or_not_controllers(xpuview):
    stale = workload(APPS, "ReplicaSet", "r", owner=(APPS, "Deployment", "new"))
    stale["metadata"]["uid"] = "another"
    member = pod("p", "n", 1, meta=owned_by(APPS, "ReplicaSet", "r"))
    assert named(job_of(xpuview, *xpuview.save(member, stale))) == "ReplicaSet/r"
    circle = owners_of(
        [(APPS, "ReplicaSet", "r"), (APPS, "Deployment", "d"), (APPS, "ReplicaSet", "r")]
    )[:2]
    assert named(job_of(xpuview, *xpuview.save(member, *circle))) == "Deployment/d"
    member["metadata"]["ownerReferences"][0]["controller"] = False
    assert named(job_of(xpuview, *xpuview.save(member))) == "Pod/p"


TORCH = ("kubeflow.org/v1", "PyTorchJob", "bert")
QUEUES = [
    node("n", 8),
    workload(*TORCH, labels={"kueue.x-k8s.io/queue-name": "research"}),
    pod("bert-0", "n", 2, meta=owned_by(*TORCH)),
    pod("bert-1", None, 2, meta=owned_by(*TORCH), phase="Pending"),
    pod("bert-2", "n", 2, meta=owned_by(*TORCH), phase="Failed"),
    pod_group("gang", "night"),
    pod(
        "grouped",
        "n",
        1,
        notes={
            "scheduling.k8s.io/group-name": "gang",
            "scheduling.volcano.sh/queue-name": "default",
        },
    ),
    pod("labelled", "n", 1, labels={"volcano.sh/queue-name": "night"}),
    pod("kai", "n", 1, labels={"kai.scheduler/queue": "team"}, namespace="vision"),
    pod("none", "n", 1),
]


def test_queues_and_sums_from_a_server_a_file_and_a_snapshot(admin, lab):
    lab.load(QUEUES)
    admin.run("snapshot snap.json")
    for source in ((), admin.save(*QUEUES), ("-f", "snap.json")):
        queues = [
            (row["queue"], row["queueSystem"], row["share"])
            for row in admin.json("pods -A --by queue", *source)["items"]
        ]
        assert queues == [
            (None, None, 1),
            ("night", "volcano", 2),
            ("team", "kai", 1),
            ("research", "kueue", 2),
        ]
        (bert,) = (
            row
            for row in table(admin.text("pods -A --by job", *source))
            if row["JOB"] == "PyTorchJob/bert"
        )
        assert [bert[key] for key in ("QUEUE", "PLACED", "WAITING", "FINISHED", "SHARE")] == [
            "research",
            "1",
            "1",
            "1",
            "2",
        ]


def test_a_forbidden_owner_costs_only_what_it_would_have_told(admin, lab):
    lab.load(QUEUES)
    user = lab.user((None, ["nodes", "pods", "resourceslices"], ["list"]))
    answer = admin.json("pods bert-0 --as", user)
    (item,) = answer["items"]
    assert (item["share"], named(item["job"]), item["job"]["confirmed"], item["queue"]) == (
        2,
        "PyTorchJob/bert",
        False,
        None,
    )
    assert [(w["code"], w["source"], w["object"]) for w in answer["warnings"]] == [
        ("forbidden", "owners", "pytorchjobs"),
        ("no-metrics", "metrics", None),
    ]


def test_an_owner_cannot_make_us_list_secrets_or_leave_the_api(admin, lab):
    owners = [("v1", "Secret", "s"), ("example.com/v1", "Absent", "a"), ("a?b/v1", "Odd", "o")]
    lab.load([pod(f"p{i}", None, 1, meta=owned_by(*owner)) for i, owner in enumerate(owners)])
    entries = lab.requests(lambda: admin.run("pods --no-metrics"))
    asked = [entry["requestURI"].split("?")[0] for entry in entries]
    assert sorted(asked) == [
        "/api/v1/namespaces/default/pods",
        "/apis/example.com/v1/namespaces/default/absents",
    ]
    assert admin.run("pods").stderr == ""


def test_the_real_controllers_chains(xpuview, own_lab):
    admin = xpuview.using(KUBECONFIG=own_lab.kubeconfig)
    own_lab.control("controllers")

    def replicated(kind, name):
        spec = {
            "replicas": 2,
            "selector": {"matchLabels": {"app": name}},
            "template": template(1, {"app": name}, nodeName="n"),
        }
        return workload(
            APPS,
            kind,
            name,
            spec=spec | ({"podManagementPolicy": "Parallel"} if kind == "StatefulSet" else {}),
        )

    nightly = workload(
        JOB,
        "CronJob",
        "nightly",
        spec={"schedule": "@yearly", "jobTemplate": {"spec": job("x")["spec"]}},
    )
    with admin.follow("pods --watch -o json") as watch:
        own_lab.load(
            [
                node("n", resources={GPU: 8}),
                replicated("Deployment", "web"),
                replicated("StatefulSet", "db"),
                nightly,
            ]
        )
        watch.expect('"job":{"name":"web","kind":"Deployment"')
    own_lab.kubectl("create", "job", "tonight", "--from=cronjob/nightly")

    def jobs():
        rows = admin.json("pods --by job --consistent")["items"]
        return sum(sum(row["pods"].values()) for row in rows) == 5 and rows

    found = [(named(row["job"]), row["job"]["cronJob"], row["share"]) for row in eventually(jobs)]
    assert found == [
        ("StatefulSet/db", None, 2),
        ("Job/tonight", "nightly", 0),
        ("Deployment/web", None, 2),
    ]
    uid = own_lab.kubectl("get", "deployment", "web", "-o", "jsonpath={.metadata.uid}")
    assert jobs()[2]["job"]["uid"] == uid


def test_wrong_groupings_are_refused(xpuview):
    assert "job, queue, namespace" in xpuview.error("pods --demo --by team", status=2)
    assert "not both" in xpuview.error("pods --demo --by job --watch", status=2)


def test_a_job_is_one_row_though_only_some_pods_know_its_uid(xpuview):
    labels = {"jobset.sigs.k8s.io/jobset-name": "top"}
    pods = [pod(name, "n", 1, meta=owned_by(JOB, "Job", name), labels=labels) for name in "ab"]
    saved = xpuview.save(node("n", 2), job("a", owner=JOBSET), *pods)
    (row,) = xpuview.json("pods -A --by job", *saved)["items"]
    assert (row["job"]["uid"], row["share"]) == ("uid-JobSet-top", 2)


def test_a_queue_that_may_be_on_an_unread_owner_is_unknown(xpuview):
    pods = [pod(name, "n", 1, meta=owned_by(JOB, "Job", name)) for name in "ab"]
    rows = table(xpuview.text("pods -A --by job", *xpuview.save(node("n", 2), job("a"), *pods)))
    assert [row["QUEUE"] for row in rows] == ["<none>", "N/A"]


def test_a_pod_on_a_lost_node_says_why_its_share_is_unknown(xpuview):
    answer = xpuview.json("pods -A p", *xpuview.save(node("n", 2), pod("p", "p", 1)))
    assert answer["items"][0]["share"] is None
    assert [(w["code"], w["source"]) for w in answer["warnings"]] == [("not-found", "nodes")]


def test_the_route_matches_names_and_omits_fields(demo):
    whole = demo.get("/v1/jobs?state=completed&limit=5000")["items"]
    wanted = [job for job in whole if "ffusion" in job["name"]]
    assert 0 < len(wanted) < len(whole)
    for omitted in ("faults", "attempts,gpus", "attempts,gpus,faults,gpuType,workerId,share,nodes"):
        less = [{key: job[key] for key in job if key not in omitted.split(",")} for job in wanted]
        assert demo.get(f"/v1/jobs?state=completed&match=FFUSION&omit={omitted}")["items"] == less
        assert demo.get(f"/v1/status?name={less[0]['id']}&omit={omitted}") == less[0]


def test_a_job_without_pods_is_in_the_queue_that_they_will_be_in(xpuview):
    kueue = {"kueue.x-k8s.io/queue-name": "research"}
    objects = [
        node("n", 8),
        pod("running", "n", 1),
        job("own", suspend=True, labels=kueue),
        job("kai", suspend=True, labels={"kai.scheduler/queue": "team"}),
        job("none", suspend=True),
        workload(*TORCH, labels=kueue),
        job("child", suspend=True, owner=TORCH),
        pod_group("gang", "night", "Pending", minMember=1, minResources={"nvidia.com/gpu": "1"}),
    ]
    items = xpuview.json("jobs --state in_queue", *xpuview.save(*objects))["items"]
    assert {item["name"]: item["queue"] for item in items} == {
        "own": "research",
        "kai": "team",
        "none": None,
        "bert": "research",
        "gang": "night",
    }
