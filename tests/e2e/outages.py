"""What the tests of outages, of crashes and of groups over time share."""

import json
import time

from harness import eventually
from lives import path_of, submit
from objects import node, pod
from records import features
from served import Served


def a10_node(name):
    return node(name, 8, labels=features("NVIDIA-A10", 8))


def serving(xpuview, **more):
    return Served(xpuview, "--db", "ledger.db", "--no-metrics", **more)


def recorded(client, *more):
    """The jobs of the default namespace by UID, none of which may be there twice."""
    items = client.json("jobs -n default --limit 5000", *more)["items"]
    found = {item["uid"]: item for item in items}
    assert len(found) == len(items)
    return found


def define_groups(lab, *groups):
    """In the ConfigMap that a server follows."""
    meta = {"namespace": "kube-system", "name": "xpuview-groups"}
    data = {"groups.yaml": json.dumps({"groups": groups})}
    item = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": meta, "data": data}
    if lab.api.call("PATCH", path_of(item), {"data": data}, allow=404).get("kind") != "ConfigMap":
        lab.api.create(item)
    lab.settle()


def wanting_violations(xpuview, *receivers, **more):
    """Settings under which the server looks for them every second."""
    entries = [each.setting(xpuview.home, events=["violation"], **more) for each in receivers]
    return {"server": {"usageInterval": "1s"}, "webhooks": {"receivers": entries}}


def violations_told(receiver):
    """The jobs' names, or else the types, without the repeats that delivery allows."""
    bodies = {each.id: each.json for each in receiver.accepted()}.values()
    return sorted(body["job"]["name"] if body["job"] else body["type"] for body in bodies)


def await_looks(lab, receiver, on):
    """Waits until the server has looked for violations often enough to end one."""
    for _ in range(2):
        name = f"probe-{time.monotonic_ns()}"
        submit(lab.api, pod(name, on, 1, namespace="probes"))
        eventually(lambda name=name: name in violations_told(receiver))
    return [name for name in violations_told(receiver) if not name.startswith("probe-")]
