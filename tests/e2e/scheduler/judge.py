"""Takes the real scheduler's verdict on pods.

The scheduler runs only while it judges. It fills its caches before it looks at the first pod, so
each verdict is on the whole state. After that pods are only added, so one that was refused once
would be refused at the end too.
"""

import contextlib
import itertools
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

from api import Api
from harness import eventually

TRIAL = "example.com/trial"
CONNECTIONS = 4
# With this alpha gate, which the lab turns on, huge pages "fit" on nodes that have none.
GATES = "DRAExtendedResource=false"
COLLECTIONS = [
    *(f"/api/v1/{name}" for name in ("namespaces", "nodes", "pods", "limitranges")),
    *(f"/api/v1/{name}" for name in ("persistentvolumes", "persistentvolumeclaims")),
    "/apis/node.k8s.io/v1/runtimeclasses",
    *(f"/apis/resource.k8s.io/v1/{name}" for name in ("resourceslices", "deviceclasses")),
    *(f"/apis/resource.k8s.io/v1/{name}" for name in ("resourceclaims", "resourceclaimtemplates")),
]


def path_of(pod):
    return "/api/v1/namespaces/{namespace}/pods/{name}".format(**pod["metadata"])


def is_judged(pod):
    conditions = pod["status"].get("conditions", [])
    return "nodeName" in pod["spec"] or any(c.get("reason") == "Unschedulable" for c in conditions)


class Judge:
    def __init__(self, lab):
        self.lab = lab
        lab.collections = COLLECTIONS  # What `settle` waits for: all that the scheduler reads here.
        self.numbers = itertools.count()

    def each(self, action, items):
        """Calls `action(api, item)`, for several items at a time."""

        def work(share):
            api = Api(str(self.lab.folder))
            with contextlib.closing(api.connection):
                for item in share:
                    action(api, item)

        with ThreadPoolExecutor(CONNECTIONS) as pool:
            list(pool.map(work, [items[i::CONNECTIONS] for i in range(CONNECTIONS)]))

    def create(self, *groups):
        """Each group's objects in order."""

        def create_all(api, objects):
            for item in objects:
                if item["kind"] == "Node":  # It keeps the status that it is created with.
                    api.call("POST", "/api/v1/nodes", item)
                else:
                    api.create(item)

        self.each(create_all, groups)

    def delete(self, pods):
        self.each(lambda api, pod: api.call("DELETE", f"{path_of(pod)}?gracePeriodSeconds=0"), pods)

    @contextlib.contextmanager
    def running(self, *programs):
        self.lab.settle()
        try:
            for program in programs:
                self.lab.control(program, SCHEDULER_GATES=GATES)
            yield
        finally:
            self.lab.control("pause")

    def pod(self, name, namespace, template, trial="none"):
        meta = {"name": f"{name}-p{next(self.numbers)}", "namespace": namespace}
        meta["labels"] = template.get("metadata", {}).get("labels", {}) | {TRIAL: trial}
        return {"apiVersion": "v1", "kind": "Pod", "metadata": meta, "spec": template["spec"]}

    def await_pod(self, pod, check=is_judged):
        return eventually(lambda: check(now := self.lab.api.call("GET", path_of(pod))) and now)

    def place(self, requests):
        """Submits each (name, namespace, template, count), and counts each name's pods by node.

        The pods that are placed stay, and the others are withdrawn.
        """
        trial = f"t{next(self.numbers)}"
        pods, names = [], {}
        for name, namespace, template, count in requests:
            for _ in range(count):
                pods.append(self.pod(name, namespace, template, trial))
                names[pods[-1]["metadata"]["name"]] = name
        self.create(*([pod] for pod in pods))
        listing = f"/api/v1/pods?labelSelector={TRIAL}={trial}&resourceVersion=0"

        def verdicts():
            time.sleep(0.2)  # Each list takes time from the scheduler.
            unbound = self.lab.api.call("GET", f"{listing}&fieldSelector=spec.nodeName=")["items"]
            return all(map(is_judged, unbound))

        with self.running("scheduler"):
            eventually(verdicts)
        judged = self.lab.api.call("GET", listing)["items"]
        assert len(judged) == len(pods)
        self.delete([pod for pod in judged if "nodeName" not in pod["spec"]])
        placed = defaultdict(Counter)
        for pod in judged:
            if "nodeName" in pod["spec"]:
                placed[names[pod["metadata"]["name"]]][pod["spec"]["nodeName"]] += 1
        return placed
