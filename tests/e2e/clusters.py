"""Writes the history of further clusters into one ledger, by one server after another."""

import json

from lives import FOR_EVER, HOUR, JOB_ID, course, seconds, stamp
from objects import node, pod
from records import features
from served import Served

DAWN = seconds("2021-01-01T00:00:00Z")
DAY = "since=2021-01-01&until=2021-01-02"


def dated(item, cluster, hour=0):
    meta = item["metadata"]
    meta |= {"uid": f"{cluster}-{meta['name']}", "creationTimestamp": stamp(DAWN + hour * HOUR)}
    return item


def cards(cluster, count, **labels):
    """Every cluster has a node of this name."""
    return dated(node("gpu-1", count, labels=features("NVIDIA-A10", count) | labels), cluster)


def work(cluster, name, gpus, first, last=None, job_id=None):
    """A pod in `vision` that ran between those hours of the day. Its UID is CLUSTER-NAME."""
    labels = {"team": "red"} | ({JOB_ID: job_id} if job_id else {})
    item = pod(name, "gpu-1", gpus, namespace="vision", labels=labels)
    start = DAWN + first * HOUR
    item["status"] = course(start, start, None if last is None else DAWN + last * HOUR)
    return dated(item, cluster, first)


def serving(xpuview, ledger, cluster, *objects, at=None, settings=FOR_EVER):
    """A server of those objects. With `at`, it saw them at that hour of the day and never again."""
    source = xpuview.save(*objects, name=f"{cluster}.json")
    if at is not None:
        snapshot = json.loads(xpuview.text("snapshot", *source))
        snapshot["items"][0]["asOf"] = DAWN + at * HOUR
        source[1].write_text(json.dumps(snapshot))
    return Served(xpuview, "--db", ledger, "--cluster-name", cluster, *source, settings=settings)


def record(*given, **more):
    with serving(*given, **more):
        pass
