#!/usr/bin/env python3
"""fill.py DIR NODES: fills the empty cluster of DIR with NODES nodes of 8 GPUs and 30 pods each.

On every node 3 running pods hold 2 GPUs each, 2 finished pods held 1, and 25 pods want none,
so 6 of 8 GPUs are allocated. One object of each shape goes through the API server; its stored
bytes are then copied straight into etcd under other names, which takes minutes instead of an hour.
"""

import base64
import json
import sys
import time
import urllib.request
import uuid
from collections.abc import Iterator
from pathlib import Path

from api import Api, Object

folder, node_count = sys.argv[1], int(sys.argv[2])
etcd_url = Path(folder, "etcd.url").read_text().strip()
api = Api(folder)
# Recent, or a ledger would find the finished pods past its retention.
WHEN, LATER = (
    time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - age)) for age in (7200, 3600)
)
NODE, POD, TEAM = "node-xxxxx", "xxxxxxx", "team-xx"
SHAPES = (
    [("train", 2, "Running")] * 3 + [("batch", 1, "Succeeded")] * 2 + [("serve", 0, "Running")] * 25
)


def etcd(verb: str, body: Object) -> Object:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    answer: Object = json.load(opener.open(f"{etcd_url}/v3/kv/{verb}", json.dumps(body).encode()))
    return answer


def b64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def node() -> Object:
    resources = {
        "cpu": "192",
        "memory": "2113513472Ki",
        "pods": "110",
        "ephemeral-storage": "7Ti",
        "nvidia.com/gpu": "8",
    }
    labels = {
        "kubernetes.io/hostname": NODE,
        "kubernetes.io/os": "linux",
        "topology.kubernetes.io/zone": "zone-a",
    }
    labels |= {
        "nvidia.com/gpu.product": "NVIDIA-H100-80GB-HBM3",
        "nvidia.com/gpu.count": "8",
        "nvidia.com/gpu.memory": "81559",
    }
    labels |= {f"feature.node.kubernetes.io/cpu-cpuid.FLAG{i}": "true" for i in range(40)}
    conditions = [
        ("MemoryPressure", "False"),
        ("DiskPressure", "False"),
        ("PIDPressure", "False"),
        ("Ready", "True"),
    ]
    status = {
        "capacity": resources,
        "allocatable": resources,
        "addresses": [
            {"type": "InternalIP", "address": "192.0.2.1"},
            {"type": "Hostname", "address": NODE},
        ],
        "conditions": [
            {"type": t, "status": s, "lastHeartbeatTime": WHEN, "lastTransitionTime": WHEN}
            for t, s in conditions
        ],
        "images": [
            {
                "names": [
                    f"registry.example/ml/image-{i}@sha256:{i:064}",
                    f"registry.example/ml/image-{i}:v1",
                ],
                "sizeBytes": 10**9,
            }
            for i in range(25)
        ],
    }
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": NODE, "labels": labels},
        "status": status,
    }


def pod(app: str, gpus: int, phase: str) -> Object:
    resources = {"cpu": "2", "memory": "8Gi"} | ({"nvidia.com/gpu": str(gpus)} if gpus else {})
    image = f"registry.example/ml/{app}:v1"
    container = {
        "name": "main",
        "image": image,
        "command": ["python", "-m", app, "--config", "/etc/app/config.yaml"],
        "env": [{"name": f"SETTING_{i}", "value": f"value-of-setting-{i}"} for i in range(12)],
        "resources": {"requests": resources, "limits": resources},
        "volumeMounts": [
            {"name": "config", "mountPath": "/etc/app"},
            {"name": "scratch", "mountPath": "/scratch"},
        ],
    }
    running = phase == "Running"
    state: Object = (
        {"running": {"startedAt": WHEN}}
        if running
        else {"terminated": {"exitCode": 0, "startedAt": WHEN, "finishedAt": LATER}}
    )
    conditions = [
        "PodReadyToStartContainers",
        "Initialized",
        "Ready",
        "ContainersReady",
        "PodScheduled",
    ]
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "name": f"{app}-{POD}",
            "namespace": TEAM,
            "labels": {"app": app, "team": TEAM},
        },
        "spec": {
            "nodeName": NODE,
            "containers": [container],
            "volumes": [
                {"name": "config", "configMap": {"name": app}},
                {"name": "scratch", "emptyDir": {}},
            ],
        },
        "status": {
            "phase": phase,
            "startTime": WHEN,
            "conditions": [
                {"type": t, "status": "True", "lastTransitionTime": WHEN} for t in conditions
            ],
            "containerStatuses": [
                {
                    "name": "main",
                    "image": image,
                    "imageID": f"{image}@sha256:{0:064}",
                    "containerID": f"containerd://{0:064}",
                    "ready": running,
                    "restartCount": 0,
                    "state": state,
                }
            ],
        },
    }


def stored(item: Object, key: str) -> tuple[bytes, bytes, bytes]:
    """The key, bytes and UID under which the API server stores the object. The original is removed."""
    uid = api.create(item)["metadata"]["uid"]
    value = etcd("deleterange", {"key": b64(key.encode()), "prev_kv": True})["prev_kvs"][0]["value"]
    return key.encode(), base64.b64decode(value), uid.encode()


def copy(template: tuple[bytes, bytes, bytes], names: dict[str, str]) -> Object:
    """Every new name is as long as the one it replaces, so the protobuf lengths hold."""
    key, value, uid = template
    value = value.replace(uid, str(uuid.uuid4()).encode())
    for old, new in names.items():
        key, value = (
            key.replace(old.encode(), new.encode()),
            value.replace(old.encode(), new.encode()),
        )
    return {"request_put": {"key": b64(key), "value": b64(value)}}


def puts() -> Iterator[Object]:
    node_template = stored(node(), f"/registry/minions/{NODE}")
    pod_templates = {
        shape: stored(pod(*shape), f"/registry/pods/{TEAM}/{shape[0]}-{POD}")
        for shape in set(SHAPES)
    }
    for n in range(node_count):
        name, team = f"node-{n:05}", f"team-{n % 50:02}"
        api.ensure_namespace(team)
        yield copy(node_template, {NODE: name})
        for p, shape in enumerate(SHAPES):
            yield copy(pod_templates[shape], {NODE: name, POD: f"{n:05}{p:02}", TEAM: team})


batch: list[Object] = []
for put in puts():
    batch.append(put)
    if len(batch) == 128:
        etcd("txn", {"success": batch})
        batch = []
etcd("txn", {"success": batch})
print(
    f"{node_count} nodes, {node_count * len(SHAPES)} pods, {node_count * 6}/{node_count * 8} GPUs allocated"
)
