"""After random changes to a real cluster, the server's views are those of a one-shot run."""

import copy
import itertools
import os
import random
import time

import pytest

from harness import PATIENCE
from layouts import random_layouts
from lives import (
    delete,
    path_of,
    uid,
)
from objects import GPU, pod
from records import job, owned_by, pod_group, taint_rule, template, workload
from served import Served

SEEDS = range(int(os.environ.get("XPUVIEW_SEEDS", "1")))


class Churn:
    """Creates, changes and deletes nodes of every scheme, what is on them, and owners."""

    def __init__(self, api, seed):
        self.api, self.rng = api, random.Random(seed)
        layouts, self.absent = random_layouts(seed, 1)
        self.hosts = [layout.name for layout in layouts]
        self.absent += self.owners()
        self.absent += [
            taint_rule(f"repair-{layout.name}", "NoSchedule", pool=layout.name, device="gpu-0")
            for layout in layouts
            if layout.scheme.startswith("dra")
        ]
        self.absent.reverse()
        self.present, self.uids = [], {}

    def owners(self):
        for i in range(3):
            spec = {"selector": {"matchLabels": {"a": "b"}}, "template": template(1, {"a": "b"})}
            top, middle = ("apps/v1", "Deployment", f"web{i}"), ("apps/v1", "ReplicaSet", f"rs{i}")
            batch = ("batch/v1", "Job", f"job{i}")
            yield workload(*top, spec=spec)
            yield workload(*middle, owner=top, spec=spec)
            yield job(batch[2], labels={"kueue.x-k8s.io/queue-name": f"queue{i}"})
            yield pod_group(f"group{i}", "research", "Pending", minResources={GPU: str(i + 1)})
            for owner, on in itertools.product((middle, batch), (self.hosts[0], None)):
                name, phase = f"{owner[2]}-on-{on}".lower(), "Running" if on else "Pending"
                yield pod(name, on, 1, meta=owned_by(*owner), phase=phase)

    def create(self, index=-1):
        wanted = self.absent.pop(index)
        item = copy.deepcopy(wanted)
        meta, status = item["metadata"], item.get("status", {})
        for reference in meta.get("ownerReferences", []) + status.get("reservedFor", []):
            reference["uid"] = self.uids.get(reference["uid"], reference["uid"])
        made = self.api.create(item)
        self.uids[meta.get("uid")] = uid(made)
        self.present.append((wanted, made))

    def step(self):
        rng = self.rng
        if self.absent and rng.random() < 0.3:
            return self.create(rng.randrange(len(self.absent)))
        # By kind first, or nearly all would happen to pods.
        kinds = sorted({made["kind"] for _, made in self.present})
        kind = rng.choice([*kinds, *(each for each in kinds if each in ("Pod", "Node")), "Pod"])
        entry = rng.choice([each for each in self.present if each[1]["kind"] == kind])
        if rng.random() < 0.3:
            delete(self.api, entry[1])
            self.present.remove(entry)
            return self.absent.append(entry[0])
        part, patch = rng.choice(self.changes(*entry))
        # Some are refused as invalid, such as binding a pod twice.
        self.api.call("PATCH", path_of(entry[1]) + part, patch, allow=422)

    def changes(self, wanted, made):
        pick_one = self.rng.choice

        def some_of(field):
            """Each entry that it was made with is put back or taken away."""
            entries = wanted["metadata"].get(field, {})
            return "", {"metadata": {field: {k: pick_one([v, None]) for k, v in entries.items()}}}

        def status(**fields):
            return "/status", {"status": fields}

        changes = [some_of("labels"), some_of("annotations")]
        match made["kind"]:
            case "Pod":
                changes.append(status(phase=pick_one(["Running", "Succeeded", "Failed"])))
                changes.append(("", {"metadata": {"ownerReferences": None}}))
            case "Node":
                offered = wanted["status"]["allocatable"]
                ready = {"type": "Ready", "status": pick_one(["True", "False"])}
                changes.append(("", {"spec": {"unschedulable": pick_one([True, False])}}))
                changes.append(status(conditions=[ready]))
                changes.append(
                    status(allocatable={k: pick_one([v, "0"]) for k, v in offered.items()})
                )
            case "ResourceSlice":
                devices = wanted["spec"]["devices"]
                changes = [
                    ("", {"spec": {"devices": devices[: self.rng.randint(1, len(devices))]}})
                ]
            case "ResourceClaim":
                changes = [status(reservedFor=None), status(reservedFor=None, allocation=None)]
            case "PodGroup":
                changes = [status(phase=pick_one(["Pending", "Inqueue", "Running"]))]
        return changes


VIEWS = [
    "nodes",
    "cards",
    "pods -A --all",
    "pods -A --by job",
    "pods -A --by queue",
    "free",
    "top node -d",
    "top job -A",
    "describe node",
    "summary",
]


def timeless(answer):
    """Without what moves when a second ends between two runs."""
    if isinstance(answer, list):
        return list(map(timeless, answer))
    if isinstance(answer, dict):
        return {k: timeless(v) for k, v in answer.items() if k not in ("asOf", "duration", "age")}
    return answer


@pytest.mark.parametrize("seed", SEEDS)
def test_after_random_churn_the_views_are_those_of_a_fresh_run(admin, lab, seed):
    lab.define("scheduling.koordinator.sh/v1alpha1", "Device")
    lab.define("scheduling.volcano.sh/v1beta1", "PodGroup")
    churn = Churn(lab.api, seed)

    def compare():
        lab.settle()
        for view in VIEWS:
            fresh = timeless(admin.json(view, "--no-metrics"))
            deadline = time.monotonic() + PATIENCE / 4  # Less than the server's own review of all.
            while True:
                # Only a server knows of missing cards.
                spans = server.get("/v1/inventory")["items"]
                for name in {span["node"] for span in spans if span["state"] == "missing"}:
                    server.call("POST", f"/v1/retire?name={name}")
                served = timeless(server.client.json(view))
                if served == fresh or time.monotonic() > deadline:
                    break
                time.sleep(0.1)
            assert served == fresh, view
        assert len(server.get("/v1/nodes")["items"]) > 5

    # Only a server withholds cards after a fault.
    no_holds = {"server": {"faultHolds": dict.fromkeys(("warning", "critical", "fatal"), "0s")}}
    with Served(admin, "--no-metrics", settings=no_holds) as server:
        while churn.absent:
            churn.create()
        for _ in range(3):
            compare()
            for _ in range(100):
                churn.step()
                # Else most batches would have a change that rebuilds everything.
                time.sleep(churn.rng.choice([0, 0, 0, 0.06]))
        compare()
