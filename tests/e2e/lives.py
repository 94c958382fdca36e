"""Gives pods and jobs on a real API server the lives that a kubelet and controllers would."""

import base64
import contextlib
import http.client
import json
import time
from datetime import UTC, datetime

from api import plural
from harness import eventually
from objects import pod
from records import owned_by

JOB_ID = "xpuview/job-id"
HOUR = 3600
FOR_EVER = {"server": {"retention": "36500d"}}


def stamp(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def seconds(text):
    return int(datetime.fromisoformat(text).timestamp())


def uid(item):
    return item["metadata"]["uid"]


def born(item):
    return seconds(item["metadata"]["creationTimestamp"])


def path_of(item):
    version, meta = item["apiVersion"], item["metadata"]
    root = f"/apis/{version}" if "/" in version else f"/api/{version}"
    scope = f"/namespaces/{meta['namespace']}" if "namespace" in meta else ""
    return f"{root}{scope}/{plural(item['kind'])}/{meta['name']}"


def course(scheduled, started, ended=None, exit_reason="Completed", **more):
    """The status that a kubelet gives a pod of one container."""
    state, phase = {"running": {"startedAt": stamp(started)}}, "Running"
    if ended is not None:
        times = {"startedAt": stamp(started), "finishedAt": stamp(ended)}
        phase, code = ("Succeeded", 0) if exit_reason == "Completed" else ("Failed", 137)
        state = {"terminated": {"reason": exit_reason, "exitCode": code, **times}}
    main = {"name": "main", "image": "", "imageID": "", "ready": False, "restartCount": 0}
    placed = {"type": "PodScheduled", "status": "True", "lastTransitionTime": stamp(scheduled)}
    return {
        "phase": phase,
        "conditions": [placed],
        "containerStatuses": [main | {"state": state}],
        **more,
    }


def submit(api, item):
    """Creates it with no status of ours."""
    return api.create({key: value for key, value in item.items() if key != "status"})


def set_status(api, item, status):
    api.call("PATCH", f"{path_of(item)}/status", {"status": status})


def run(api, item, lasted=None, *more, **fields):
    """Has a pod start at its creation, and end so many seconds later."""
    start = born(item)
    ended = None if lasted is None else start + lasted
    set_status(api, item, course(start, start, ended, *more, **fields))
    return item


def delete(api, item):
    query = "gracePeriodSeconds=0&propagationPolicy=Background"
    api.call("DELETE", f"{path_of(item)}?{query}", allow=404)


def create_at(lab, created, item):
    """The API server dates objects itself, so an earlier date is written into the lab's etcd."""
    made = lab.api.create(item)
    meta = made["metadata"]
    meta["creationTimestamp"] = stamp(created)
    del meta["resourceVersion"]
    kind = "minions" if made["kind"] == "Node" else f"{plural(made['kind'])}/{meta['namespace']}"
    entry = {"key": f"/registry/{kind}/{meta['name']}", "value": json.dumps(made)}
    body = {key: base64.b64encode(text.encode()).decode() for key, text in entry.items()}
    address = (lab.folder / "etcd.url").read_text().strip().removeprefix("http://")
    with contextlib.closing(http.client.HTTPConnection(address)) as etcd:
        etcd.request("POST", "/v3/kv/put", json.dumps(body))
        assert etcd.getresponse().status == 200
    assert born(lab.api.call("GET", path_of(made))) == created
    return made


def member(name, owner, *more, **fields):
    """A pod of an owner that the API server has."""
    meta = owned_by(owner["apiVersion"], owner["kind"], owner["metadata"]["name"])
    meta["ownerReferences"][0]["uid"] = uid(owner)
    return pod(name, *more, meta=meta, **fields)


def await_second(moment):
    """Waits until the clock, which the server reads in whole seconds, has reached it."""
    eventually(lambda: time.time() >= moment)
    return moment


def report_requests(server, worker, *requests):
    return server.call("POST", "/v1/requests", {"worker": worker, "requests": requests})


def job_ended(kind, reason, started):
    """The status of a Job as its controller leaves it."""
    before = "SuccessCriteriaMet" if kind == "Complete" else "FailureTarget"
    conditions = [{"type": each, "status": "True", "reason": reason} for each in (before, kind)]
    completion = {"completionTime": stamp(started + HOUR)} if kind == "Complete" else {}
    return {"startTime": stamp(started), "conditions": conditions, **completion}
