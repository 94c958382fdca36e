"""Things that wait, as Kubernetes, Kueue and Volcano write them, and asking `why` of them."""

import datetime
import json

from objects import amounts, event, pod
from openapi import validate
from records import owned_by, template, workload

NO_NODES = "0/2 nodes are available: 2 Insufficient nvidia.com/gpu."


def ago(seconds):
    then = datetime.datetime.now(datetime.UTC) - datetime.timedelta(seconds=seconds)
    return then.strftime("%Y-%m-%dT%H:%M:%SZ")


def condition(kind, holds, reason, message=""):
    return {"type": kind, "status": str(holds), "reason": reason, "message": message}


def with_status(item, **status):
    return item | {"status": item.get("status", {}) | status}


def unseen(name="p", gpus=1, *, meta=None, **more):
    """A pod that no scheduler has looked at in an hour."""
    meta = {"creationTimestamp": ago(3600)} | (meta or {})
    return pod(name, None, gpus, phase="Pending", meta=meta, **more)


def tried(item, message=NO_NODES):
    return with_status(
        item, conditions=[condition("PodScheduled", False, "Unschedulable", message)]
    )


def pending(name="p", gpus=1, **more):
    return tried(unseen(name, gpus, **more))


def stuck(reason, message="", name="p", phase="Pending", **more):
    """A pod on node `a` whose container waits."""
    state = {"waiting": {"reason": reason, "message": message}}
    status = {"name": "main", "image": "localhost/train:1", "state": state}
    return with_status(pod(name, "a", 1, phase=phase, **more), containerStatuses=[status])


def refused(name="p", **more):
    return with_status(
        pod(name, "a", 1, phase="Failed", **more),
        reason="UnexpectedAdmissionError",
        message="Pod was rejected: Allocate failed due to no healthy devices present",
    )


def said(kind, name, reason, message, source="default-scheduler", age=60, uid="", **more):
    return event(
        f"{name}.{reason.lower()}.{age}",
        name,
        message,
        involvedObject={"kind": kind, "name": name, "namespace": "default", "uid": uid},
        reason=reason,
        source={"component": source},
        lastTimestamp=ago(age),
        **more,
    )


def of_job(name="j"):
    return owned_by("batch/v1", "Job", name)


def plain(kind, name, api_version="v1", **body):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **body}


def namespaced(kind, name, namespace="default", **body):
    return plain(kind, name, **body) | {"metadata": {"name": name, "namespace": namespace}}


def quota(name, hard, used=None, **more):
    status = {"status": {"hard": amounts(hard), "used": amounts(used)}} if used else {}
    return namespaced("ResourceQuota", name, spec={"hard": amounts(hard)}, **status, **more)


def volume_claim(name, storage_class, **more):
    spec = {
        "accessModes": ["ReadWriteOnce"],
        "resources": {"requests": {"storage": "1Gi"}},
        "storageClassName": storage_class,
    }
    return namespaced("PersistentVolumeClaim", name, spec=spec, **more)


def mounting(claim_name):
    return [{"name": "data", "persistentVolumeClaim": {"claimName": claim_name}}]


def deployment(name, gpus=1, replicas=1, namespace="default"):
    labels = {"app": name}
    spec = {
        "replicas": replicas,
        "selector": {"matchLabels": labels},
        "template": template(gpus, labels),
    }
    return workload("apps/v1", "Deployment", name, namespace=namespace, spec=spec)


def kueue_workload(*conditions, owner=("batch/v1", "Job", "j"), **spec):
    sets = [{"name": "main", "count": 1, "template": template(1)}]
    return workload(
        "kueue.x-k8s.io/v1beta1",
        "Workload",
        "job-j-1a2b3",
        owner=owner,
        spec={"queueName": "research", "active": True, "podSets": sets} | spec,
        status={"conditions": list(conditions)},
    )


def codes(answer):
    return [finding["cause"] for finding in answer["findings"]]


def words(answer):
    return " ".join(finding["message"] for finding in answer["findings"])


def quotes(answer):
    return [(quote["source"], quote["message"]) for quote in answer["events"]]


def records_in(snapshot):
    return json.loads(snapshot.read_text())["items"]


def ask(xpuview, name, *objects):
    answer = validate(xpuview.json(f"why {name}", *xpuview.save(*objects)), "Why")
    assert answer["cause"] == next(iter(codes(answer)), None)
    return answer
