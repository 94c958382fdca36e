"""Seeded clusters that mix everything which bears on a pod's requests and its printed status."""

import random
from datetime import UTC, datetime, timedelta

from objects import GPU, event, node

OVERHEAD = {
    "apiVersion": "node.k8s.io/v1",
    "kind": "RuntimeClass",
    "handler": "vm",
    "overhead": {"podFixed": {"cpu": "250m", "memory": "120Mi"}},
}
SPELLINGS = {
    "cpu": ["1m", "100m", "0.25", "1", "1500m", "3", "7"],
    "memory": ["1000", "64Mi", "129e6", "500M", "1Gi", "1.5Gi", "9G"],
    "ephemeral-storage": ["100Ki", "500M", "2Gi", "1Ti"],
}
EXTENDED = [GPU, "huawei.com/Ascend910", "nvidia.com/mig-1g.10gb", "example.com/dongle"]
WAITING = ["ContainerCreating", "PodInitializing", "CrashLoopBackOff", "ErrImagePull", ""]
ENDINGS = [("Completed", 0, 0)] * 4 + [
    ("Error", 1, 0),
    ("OOMKilled", 137, 0),
    ("", 2, 0),
    ("", 0, 0),
    ("", 143, 15),
]


class RandomCluster:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.runtime_class = f"vm-{seed}"
        self.nodes = [self.node(f"node-{i}") for i in range(5)]
        self.objects = [
            {**OVERHEAD, "metadata": {"name": self.runtime_class}},
            *self.nodes,
            *(self.pod(f"pod-{i}") for i in range(120)),
            *(self.event(f"event-{i}", i) for i in range(12)),
        ]

    def chance(self, probability):
        return self.random.random() < probability

    def some_time(self):
        seconds = int(10 ** self.random.uniform(0.5, 8.6))
        return (datetime.now(UTC) - timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%SZ")

    def node(self, name):
        pick = self.random.choice
        resources = {
            "cpu": pick(["4", "7910m", "100"]),
            "memory": pick(["16Gi", "100G", "2113513472Ki"]),
            "ephemeral-storage": pick(["93492541286", "7Ti"]),
            "hugepages-2Mi": pick(["0", "1Gi"]),
        }
        resources |= {extended: pick([1, 7, 28]) for extended in EXTENDED if self.chance(0.7)}
        return node(
            name,
            resources=resources,
            labels={
                "nvidia.com/gpu.product": "NVIDIA-A100-SXM4-80GB",
                "node-role.kubernetes.io/worker": "",
                "build": "1.10",
            },
            ready=pick(["True", "True", "False", "Unknown"]),
            unschedulable=self.chance(0.2),
            taints=[{"key": "dedicated", "value": "ml", "effect": "NoSchedule"}]
            if self.chance(0.5)
            else [],
        )

    def container(self, name):
        requests, limits = {}, {}
        for resource, spellings in SPELLINGS.items():
            low, high = sorted(self.random.choices(range(len(spellings)), k=2))
            if self.chance(0.6):
                requests[resource] = spellings[low]
            if self.chance(0.5):
                limits[resource] = spellings[high]
        if "memory" in limits and self.chance(0.1):
            limits["hugepages-2Mi"] = "64Mi"
        limits |= {
            resource: str(self.random.randint(0, 3)) for resource in EXTENDED if self.chance(0.12)
        }
        return {
            "name": name,
            "image": "image",
            "resources": {"requests": requests, "limits": limits},
        }

    def ending(self):
        reason, code, signal = self.random.choice(ENDINGS)
        return {
            "terminated": {
                "reason": reason,
                "exitCode": code,
                "signal": signal,
                "finishedAt": self.some_time(),
            }
        }

    def container_status(self, spec):
        waiting = {"waiting": {"reason": self.random.choice(WAITING)}}
        state = self.random.choice(
            [{"running": {}}, self.ending(), self.ending(), waiting, {"running": {}}]
        )
        return {
            "name": spec["name"],
            "image": "image",
            "imageID": "",
            "state": state,
            "lastState": self.ending() if self.chance(0.4) else {},
            "ready": self.chance(0.7),
            "started": self.chance(0.7),
            "restartCount": self.random.choice([0, 0, 1, 40]),
        }

    def pod(self, name):
        pick = self.random.choice
        sidecar = {"restartPolicy": "Always"}
        spec = {
            "containers": [self.container(f"app-{i}") for i in range(pick([1, 1, 2, 3]))],
            "initContainers": [
                self.container(f"init-{i}") | pick([{}, sidecar])
                for i in range(pick([0, 0, 1, 2, 3]))
            ],
        }
        meta = {"name": name, "namespace": pick(["default", "vision", "vision-2"])}
        made = {"apiVersion": "v1", "kind": "Pod", "metadata": meta, "spec": spec}
        if self.chance(0.15):
            spec["runtimeClassName"] = self.runtime_class
        if self.chance(0.1):
            spec["schedulingGates"] = pick([[], [{"name": "quota"}]])
            return made
        spec["nodeName"] = pick(self.nodes)["metadata"]["name"]
        phase = pick(["Running"] * 5 + ["Pending", "Pending", "Succeeded", "Failed", "Unknown"])
        if self.chance(0.15) and phase not in ("Succeeded", "Failed"):
            meta["deletionTimestamp"] = self.some_time()
        made["status"] = {
            "phase": phase,
            "reason": pick([""] * 8 + ["Evicted", "NodeLost"]),
            "conditions": [
                {"type": kind, "status": pick(["True", "False"])}
                for kind in ("Ready", "Initialized")
            ],
            "containerStatuses": [
                self.container_status(c) for c in spec["containers"] if self.chance(0.9)
            ],
            "initContainerStatuses": [self.container_status(c) for c in spec["initContainers"]],
        }
        return made

    def event(self, name, index):
        about = self.random.choice(self.nodes)["metadata"]["name"]
        first, last = sorted([self.some_time(), self.some_time()])
        count = self.random.choice([1, 2, 30])
        return event(
            name,
            about,
            f"trouble {index}: 温度",
            count=count,
            firstTimestamp=first if count > 1 else last,
            lastTimestamp=last,
        )
