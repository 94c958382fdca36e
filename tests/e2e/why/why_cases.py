"""A small cluster for each cause of `why`, and for what is easily taken for one."""

from objects import GPU, node, pod
from records import (
    NVIDIA,
    claim,
    claiming_pod,
    device_class,
    features,
    gpu,
    hami_node,
    hami_pod,
    job,
    pod_group,
    resource_slice,
    template,
    workload,
)
from waits import (
    ago,
    condition,
    kueue_workload,
    mounting,
    of_job,
    pending,
    plain,
    quota,
    refused,
    said,
    stuck,
    tried,
    unseen,
    volume_claim,
    with_status,
)

A = node("a", 4, labels=features("NVIDIA-A10", 4) | {"pool": "train"})
OTHER = pod("other", "a", limits={"cpu": 1})  # Without any pod, a file says nothing of them.
FULL = pod("full", "a", 4)
HAMI = {"schedulerName": "hami-scheduler"}
KUEUE = {"kueue.x-k8s.io/queue-name": "research"}
NO_QUOTA = "couldn't assign flavors to pod set main: insufficient unused quota for nvidia.com/gpu"
OVER_QUOTA = 'Error creating: pods "j-x" is forbidden: exceeded quota: cards, requested: pods=1'
VCJOB = ("batch.volcano.sh/v1alpha1", "Job", "j")
NOT_ADMITTED = condition("QuotaReserved", False, "Pending", NO_QUOTA)
NO_SHARE = said("PodGroup", "g", "Unschedulable", "queue resource quota insufficient", "volcano")
NO_SHARE["type"] = "Normal"


def sharing(held, slots=10, **wants):
    limits = {f"nvidia.com/{name}": amount for name, amount in wants.items()}
    return [
        hami_node("a", "GPU-a", slots=slots),
        hami_pod("holder", "a", f"GPU-a,NVIDIA,{held}:;"),
        pending(limits=limits, **HAMI),
    ]


def locked(lock, name="a"):
    return hami_node(name, f"GPU-{name}", notes={"hami.io/mutex.lock": lock})


def claiming(*objects):
    return [
        node("a"),
        resource_slice("a", gpu(0)),
        device_class(NVIDIA, f"device.driver == '{NVIDIA}'"),
        tried(claiming_pod("p", None, "mine", phase="Pending")),
        *objects,
    ]


def storage(mode):
    return plain("StorageClass", "fast", "storage.k8s.io/v1", volumeBindingMode=mode)


def members(count, gpus):
    notes = {"scheduling.k8s.io/group-name": "g"}
    names = ["p", "q", "r"][:count]
    return [pending(name, gpus, notes=notes, schedulerName="volcano") for name in names]


def volcano_job():
    tasks = [{"name": "worker", "replicas": 2, "template": template(1)}]
    status = {"state": {"phase": "Pending"}}
    return workload(*VCJOB, spec={"minAvailable": 2, "tasks": tasks}, status=status)


def failed_create(message, kind="Job", name="j"):
    return said(kind, name, "FailedCreate", message, "job-controller")


# Locks are dated ahead, so that none grows old while the tests run.
FRESH = ago(-86400)
# By name: the codes, some of the words, and the cluster. The subject is `j` if there is one.
CASES = {
    "resource": (
        "resource",
        "No node offers amd.com/gpu",
        [A, pending(gpus=0, limits={"amd.com/gpu": 1})],
    ),
    "model": (
        "model",
        "The nearest is NVIDIA-A10",
        [A, pending(nodeSelector={"nvidia.com/gpu.product": "NVIDIA-H100"})],
    ),
    "scattered": (
        "scattered cards",
        "scattered: 4 on 2 nodes, with at most 2 on one, where a pod needs 3",
        [A, node("b", 4), pod("x", "a", 2), pod("y", "b", 2), pending(gpus=3)],
    ),
    "cards": ("cards", "too few cards are free", [A, FULL, pending()]),
    "too-small": ("too-small", "even when empty", [A, pending(gpus=8)]),
    "cpu": (
        "cpu",
        "cards are free but CPU is short",
        [A, pod("x", "a", limits={"cpu": 15}), pending(limits={"cpu": 2})],
    ),
    "memory": (
        "memory",
        "cards are free but memory is short",
        [A, pod("x", "a", limits={"memory": "60Gi"}), pending(limits={"memory": "8Gi"})],
    ),
    "pod-slots": (
        "pod-slots",
        "no pod slot is left",
        [node("a", 4, resources={"pods": 1}), OTHER, pending()],
    ),
    "taint": (
        "taint",
        "does not tolerate: team=red:NoSchedule. It has room otherwise",
        [node("a", 4, taints=[{"key": "team", "value": "red", "effect": "NoSchedule"}]), pending()],
    ),
    "selector": ("selector", "The nearest is train", [A, pending(nodeSelector={"pool": "trian"})]),
    "unhealthy": ("unhealthy", "unhealthy", [node("a", 4, allocatable={GPU: 2}), pending(gpus=3)]),
    "not-ready": ("not-ready", "1 node is not ready", [node("a", 4, ready="False"), pending()]),
    "cordoned": ("cordoned", "1 node is cordoned", [node("a", 4, unschedulable=True), pending()]),
    "share-slots": ("share-slots", "too few slots", sharing("1024,10", slots=1, gpumem=1024)),
    "share-memory": (
        "share-memory",
        "needs 8192 MiB, and the most on a card is 4096 MiB",
        sharing("20480,10", gpumem=8192),
    ),
    "share-cores": (
        "share-cores",
        "needs 50, and the most on a card is 20",
        sharing("1024,80", gpumem=1024, gpucores=50),
    ),
    "dra-taken": (
        "dra-claim cards",
        "Its DRA claim mine is not allocated",
        claiming(claim("mine", "a"), claim("theirs", "a", "gpu-0")),
    ),
    "dra-missing": ("dra-claim", "mine does not exist", claiming(claim("theirs", "a"))),
    "quota": (
        "quota",
        "ResourceQuota cards of namespace default has room for no more pods",
        [A, OTHER, job("j", 2), quota("cards", {f"requests.{GPU}": 4}, {f"requests.{GPU}": 3})],
    ),
    "quota-by-its-event": (
        "quota",
        "A ResourceQuota",
        [A, OTHER, job("j"), failed_create(OVER_QUOTA)],
    ),
    "gang-without-room": (
        "gang cards",
        "minimum of 3 pods: there is room for only 2",
        [A, pod_group("g", "research", "Inqueue", minMember=3), *members(3, 2)],
    ),
    "gang-without-members": (
        "gang",
        "minimum of 3 pods: only 2 exist",
        [A, pod_group("g", "research", "Pending", minMember=3), *members(2, 1)],
    ),
    "kueue": (
        "kueue",
        "in the queue research: its Workload job-j-1a2b3 has not been admitted, so it has no pods",
        [A, OTHER, job("j", labels=KUEUE, suspend=True), kueue_workload(NOT_ADMITTED)],
    ),
    "kueue-inactive": (
        "kueue",
        "is not active",
        [A, OTHER, job("j", labels=KUEUE, suspend=True), kueue_workload(active=False)],
    ),
    "kueue-unread": (
        "kueue",
        "No Workload was read",
        [A, OTHER, job("j", labels=KUEUE, suspend=True)],
    ),
    "kueue-gate": (
        "kueue",
        "Kueue holds it",
        [A, unseen(schedulingGates=[{"name": "kueue.x-k8s.io/admission"}])],
    ),
    "volcano-queue": (
        "volcano-queue",
        "in the queue research: its PodGroup g has not been let in, so it has no pods",
        [A, OTHER, volcano_job(), pod_group("g", "research", "Pending", owner=VCJOB, minMember=2)],
    ),
    "volcano-queue-with-pods": (
        "volcano-queue",
        "has not been let in.",
        [A, pod_group("g", "research", "Pending", minMember=2), *members(2, 1)],
    ),
    "volume-claim": (
        "volume-claim",
        "volume claim data is not bound",
        [A, storage("Immediate"), volume_claim("data", "fast"), pending(volumes=mounting("data"))],
    ),
    "volume-claim-that-waits-for-its-pod": (
        "cards",
        "too few cards",
        [
            A,
            FULL,
            storage("WaitForFirstConsumer"),
            volume_claim("data", "fast"),
            pending(volumes=mounting("data")),
        ],
    ),
    "gate": (
        "scheduling-gate",
        "It has the scheduling gate a.example/x,",
        [A, unseen(schedulingGates=[{"name": "a.example/x"}])],
    ),
    "gates": (
        "scheduling-gate",
        "Pod p has the scheduling gates x, y,",
        [A, job("j"), unseen(meta=of_job(), schedulingGates=[{"name": "x"}, {"name": "y"}])],
    ),
    "no-scheduler": (
        "no-scheduler cards",
        "names the scheduler vulcano",
        [A, FULL, unseen(schedulerName="vulcano")],
    ),
    "no-usual-scheduler": (
        "cards no-scheduler",
        "default-scheduler: is that running?",
        [A, FULL, unseen()],
    ),
    "no-hami-scheduler": ("cards no-scheduler", "hami-scheduler", [A, FULL, unseen(**HAMI)]),
    "no-scheduler-after-a-gate": (
        "no-scheduler",
        "No scheduler has looked",
        [
            A,
            with_status(unseen(), conditions=[condition("PodScheduled", False, "SchedulingGated")]),
        ],
    ),
    "lock": (
        "node-lock",
        "for pod default/other",
        [locked(f"{FRESH},default,other"), OTHER, pending(**HAMI)],
    ),
    "lock-without-a-time": ("node-lock", "will not lapse", [locked("soon"), pending(**HAMI)]),
    "lock-that-is-stale-and-binds": (
        "node-lock",
        "remove the node's annotation hami.io/mutex.lock",
        [
            locked(ago(3600)),
            pending(**HAMI),
            said("Pod", "p", "BindingFailed", "node a has been locked within 5m0s"),
        ],
    ),
    "lock-that-is-old": (
        "node-lock",
        "The lock is stale",
        [locked(f"{ago(3600)},default,other"), OTHER, pending(**HAMI)],
    ),
    "lock-of-a-pod-that-has-gone": (
        "node-lock",
        "The lock is stale",
        [locked(f"{FRESH},default,gone"), pending(**HAMI)],
    ),
    "lock-of-its-own": ("has-room", "on a", [locked(f"{FRESH},default,p"), pending(**HAMI)]),
    "lock-beside-an-open-node": (
        "has-room",
        "room",
        [locked(FRESH), hami_node("b", "GPU-b"), pending(**HAMI)],
    ),
    "admission": (
        "kubelet-admission",
        "refused it at admission: UnexpectedAdmissionError",
        [A, refused()],
    ),
    "image": (
        "image-pull",
        "stuck pulling the image localhost/train:1",
        [A, stuck("ImagePullBackOff")],
    ),
    "image-never": ("image-pull", "its imagePullPolicy is Never", [A, stuck("ErrImageNeverPull")]),
    "image-slow": (
        "image-pull",
        "has been pulling",
        [A, stuck("ContainerCreating"), said("Pod", "p", "Pulling", "Pulling image", "kubelet")],
    ),
    "starting": (
        "starting",
        "yet to start it: CreateContainerConfigError",
        [A, stuck("CreateContainerConfigError")],
    ),
    "crashing": (
        "starting",
        "a container keeps ending",
        [A, stuck("CrashLoopBackOff", phase="Running")],
    ),
    "on-a-dead-node": (
        "not-ready starting",
        "which is not ready",
        [node("a", 4, ready="Unknown"), stuck("ContainerCreating")],
    ),
    "suspended": ("suspended", "until someone resumes it", [A, OTHER, job("j", suspend=True)]),
    "not-created": ("not-created", "No event was read that says why", [A, OTHER, job("j")]),
    "refused-by-a-webhook": (
        "not-created",
        "The API server refuses",
        [
            A,
            OTHER,
            job("j"),
            failed_create('admission webhook "x" denied the request: no quota label'),
        ],
    ),
    "not-created-with-a-pod-group": (
        "not-created",
        "has not made its pods",
        [A, OTHER, job("j"), pod_group("g", "research", "Pending", owner=("batch/v1", "Job", "j"))],
    ),
    "preempting": (
        "preempting cards",
        "meant for node a",
        [A, FULL, with_status(pending(), nominatedNodeName="a")],
    ),
    "has-room": ("has-room", "such as on a. The scheduler tries again", [A, pending()]),
    "has-room-under-volcano": (
        "has-room",
        "such as a queue's share",
        [A, pod_group("g", "research", "Inqueue", minMember=2), *members(2, 1)],
    ),
    "kueue-without-pod-sets": (
        "kueue",
        "has not been admitted",
        [A, OTHER, job("j", suspend=True), kueue_workload(NOT_ADMITTED, podSets=[])],
    ),
    "image-by-event-alone": (
        "image-pull",
        "has failed to pull",
        [
            A,
            pod("p", "a", 1, phase="Pending"),
            said("Pod", "p", "Failed", 'Failed to pull image "x": not found', "kubelet"),
        ],
    ),
    "gang-by-its-own-name": (
        "gang cards",
        "there is room for only 1",
        [
            A,
            pod_group("j", "research", "Inqueue", minMember=2),
            *(pending(name, 4, notes={"scheduling.k8s.io/group-name": "j"}) for name in "pq"),
        ],
    ),
    "volcano-queue-by-name-alone": (
        "volcano-queue",
        "has not been let in",
        [A, OTHER, volcano_job(), pod_group("j", "research", "Pending", minMember=2)],
    ),
    "unknown": ("unknown", "Cannot tell what is in its way. Not evaluated: the nodes", [pending()]),
    "together": (
        "together",
        "not for all together",
        [
            A,
            job("j", parallelism=2),
            pending("p", 3, meta=of_job()),
            pending("q", 2, meta=of_job()),
        ],
    ),
}


def subject_of(objects):
    return "j" if any(item["metadata"]["name"] == "j" for item in objects) else "p"
