"""Random questions for `fit`, each with a few nodes of its own, so that all share one cluster.

A case's pods select its nodes by a label, and its hosts and zones have names that no other case
has, so that no anti-affinity reaches from one case into another.
"""

import random

from objects import GPU, amounts, node
from records import owned_by

CASE = "example.com/case"
HOST = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
OLD_ZONE = "failure-domain.beta.kubernetes.io/zone"
REGION = "topology.kubernetes.io/region"
NAMESPACE_NAME = "kubernetes.io/metadata.name"
OPERATORS = ("In", "In", "NotIn", "Exists", "DoesNotExist")
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
MOST_PODS = 7
NAMESPACES = ("vision", "speech")
PAGES, NIC = "hugepages-2Mi", "example.com/nic"
# All amounts are close to multiples of these, so that many a pod fits exactly, or nearly does.
UNITS = {"cpu": 350, "memory": 3 << 28, "ephemeral-storage": 10**9, PAGES: 1 << 27, GPU: 1, NIC: 1}
DIVISIBLE = ("cpu", "memory", "ephemeral-storage")
LABELS = {"pool": ("train", "serve"), "tier": ("1", "2", "10", "x"), "disk": ("ssd", "")}
EFFECTS = ("NoSchedule", "NoExecute", "PreferNoSchedule")
STATES = tuple(f"node.kubernetes.io/{s}" for s in ("not-ready", "unreachable", "unschedulable"))
TOPICS = {
    "init": 0.35,
    "overhead": 0.2,
    "pod-level": 0.25,
    "limit-range": 0.2,
    "selector": 0.1,
    "affinity": 0.2,
    "taints": 0.25,
    "states": 0.25,
    "ports": 0.2,
    "slots": 0.15,
    "repulsion": 0.3,
    "volumes": 0.2,
}


def spelt(resources):
    return {name: f"{n}m" if name == "cpu" else str(n) for name, n in resources.items()}


class Case:
    """`objects` are the cluster's, in order, and `wanted` pods of `template` are asked about."""

    def __init__(self, seed, number):
        self.random = random.Random(f"{seed}/{number}")
        self.name = f"c{number}"
        self.topics = {topic for topic, odds in TOPICS.items() if self.chance(odds)}
        self.scarce = {self.pick(*UNITS)}
        if self.about("pod-level", 0.4):
            self.topics.add("limit-range")  # The order in which defaults are given matters.
        if self.topics & {"overhead", "pod-level", "limit-range"}:
            self.scarce.add(self.pick("cpu", "memory", "cpu", "memory", PAGES))
        elif self.chance(0.7):
            self.scarce.add(GPU)
        self.namespace = self.name if "limit-range" in self.topics else self.pick(*NAMESPACES)
        self.hosts = [f"{self.name}-n{i}" for i in range(self.random.randint(2, 4))]
        self.zones = [f"{self.name}-{letter}" for letter in "abc"]
        self.objects = []
        for host in self.hosts:
            self.add_node(host)
        if "limit-range" in self.topics:
            self.add_limit_range()
        if "overhead" in self.topics:
            self.add_runtime_class()
        for index in range(self.random.randint(1, len(self.hosts) + 1)):
            self.add_job(f"{self.name}-j{index}")
        self.template = self.own_template()
        self.wanted = self.random.randint(1, 3 if self.topics & {"ports", "repulsion"} else 6)
        self.kind = self.pick("Job", "Deployment", "StatefulSet")

    def chance(self, odds):
        return self.random.random() < odds

    def pick(self, *choices):
        return self.random.choice(choices)

    def some(self, choices, least, most):
        return self.random.sample(choices, self.random.randint(least, most))

    def about(self, topic, odds=1.0):
        return topic in self.topics and self.chance(odds)

    def add(self, api_version, kind, name, meta=None, **body):
        meta = {"name": name, **(meta or {})}
        meta["labels"] = meta.get("labels", {}) | {CASE: self.name}
        self.objects.append({"apiVersion": api_version, "kind": kind, "metadata": meta, **body})

    def aim_at(self, room):
        """Asks for just so many pods or a few more, where a count that is off by one shows."""
        if room is not None:
            self.wanted = min(max(1, room + self.pick(0, 0, 1, 1, 1, 2)), MOST_PODS)

    def manifest(self):
        count = {"parallelism" if self.kind == "Job" else "replicas": self.wanted}
        return {
            "apiVersion": "batch/v1" if self.kind == "Job" else "apps/v1",
            "kind": self.kind,
            "metadata": {"name": self.name, "namespace": self.namespace},
            "spec": {**count, "template": self.template},
        }

    def add_node(self, name):
        labels = {key: self.pick(*values) for key, values in LABELS.items() if self.chance(0.8)}
        zone = self.pick(*self.zones)
        places = ((HOST, name, 0.85), (ZONE, zone, 0.75), (OLD_ZONE, zone, 0.2), (REGION, "r", 0.3))
        labels |= {key: value for key, value, odds in places if self.chance(odds)}
        offered, capacity = {}, {}
        for resource, unit in UNITS.items():
            if resource not in ("cpu", "memory") and self.chance(0.06):
                continue
            units = self.pick(1, 2, 4, 6, 8, 8) if resource in self.scarce else 100
            if self.about("pod-level") and resource != GPU:
                units += 4
            odd = self.pick(0, 0, -1, 1) if resource in DIVISIBLE else 0
            offered[resource] = units * unit + odd
            capacity[resource] = offered[resource] + self.pick(0, 0, 2) * unit
        slots = self.random.randint(1, 4) if self.about("slots") else 110
        taints = {}
        while self.about("taints", 0.5):
            taints[self.pick("team", "repair"), self.pick(*EFFECTS)] = self.pick("a", "b", "")
        state = self.pick(*STATES) if self.about("states", 0.5) else None
        if state in STATES[:2] or (state and self.chance(0.5)):
            taints[state, "NoSchedule"] = ""
        if state in STATES[:2] and self.chance(0.5):
            taints[state, "NoExecute"] = ""
        made = node(
            name,
            resources=spelt(capacity),
            allocatable=spelt(offered) | {"pods": slots},
            ready={STATES[0]: "False", STATES[1]: "Unknown"}.get(state, "True"),
            unschedulable=state == STATES[2],
            taints=[{"key": k, "effect": e, "value": v} for (k, e), v in taints.items()],
        )
        self.add("v1", "Node", name, {"labels": labels}, spec=made["spec"], status=made["status"])

    def add_limit_range(self):
        """No default is above two units."""
        item = {"type": "Container"}
        for field, units in self.some([("default", 2), ("defaultRequest", 1)], 1, 2):
            item[field] = spelt({name: units * UNITS[name] for name in ("cpu", "memory")})
        self.add("v1", "LimitRange", "defaults", {"namespace": self.name}, spec={"limits": [item]})

    def add_runtime_class(self):
        overhead = {name: UNITS[name] // self.pick(1, 2) for name in ("cpu", "memory")}
        scheduling = {"tolerations": self.tolerations()}
        if self.chance(0.2):
            scheduling["nodeSelector"] = {"disk": "ssd"}
        body = {"handler": "vm", "overhead": {"podFixed": spelt(overhead)}}
        self.add("node.k8s.io/v1", "RuntimeClass", self.name, scheduling=scheduling, **body)

    def container(self, name, odds, left_out):
        """Asks for up to two units of a resource, and is limited to no more than three."""
        wanted = {
            resource: self.pick(0, 1, 1, 1, 1, 2, 2) * unit
            for resource, unit in UNITS.items()
            if resource not in left_out and self.chance(odds if resource in self.scarce else 0.1)
        }
        if PAGES in wanted or (self.topics >= {"pod-level", "limit-range"} and not left_out):
            wanted = {"cpu": UNITS["cpu"], "memory": UNITS["memory"]} | wanted
        requests, limits = {}, {}
        for resource, amount in wanted.items():
            form = self.pick("limit", "both", "request") if resource in DIVISIBLE else "limit"
            if form != "limit":
                requests[resource] = amount
            if form != "request":
                limits[resource] = amount + (UNITS[resource] if form == "both" else 0)
        resources = {"requests": spelt(requests), "limits": spelt(limits)}
        return {"name": name, "image": "localhost/train:1", "resources": resources}

    def pod_spec(self, pod_level):
        bare = pod_level and self.chance(0.7)
        left_out = ("cpu", "memory", PAGES) if bare else ()
        spec = {"containers": [self.container("main", 0.9, left_out)], "initContainers": []}
        if self.chance(0.2):
            spec["containers"].append(self.container("second", 0.5, left_out))
        for index in range(self.random.randint(1, 3) if self.about("init", 0.8) else 0):
            sidecar = {"restartPolicy": "Always"} if self.chance(0.5) else {}
            spec["initContainers"].append(self.container(f"i{index}", 0.6, left_out) | sidecar)
        containers = spec["containers"] + spec["initContainers"]
        if pod_level:
            # The API server refuses less than the containers have, with their defaults.
            units = 2 * len(containers) + 1
            if bare and "limit-range" not in self.topics:
                units = self.pick(1, 2, 3)
            whole = {name: units * UNITS[name] for name in self.some(["cpu", "memory"], 1, 2)}
            if PAGES in self.scarce:
                whole[PAGES] = units * UNITS[PAGES]
            sides = ["limits"] if PAGES in whole else self.some(["requests", "limits"], 1, 2)
            spec["resources"] = dict.fromkeys(sides, spelt(whole))
        if self.about("overhead", 0.7):
            spec["runtimeClassName"] = self.name
        if self.about("ports", 0.85):
            spec["hostNetwork"] = self.chance(0.3)
            for number in self.some([8000, 8001], 1, 2):
                self.pick(*containers).setdefault("ports", []).append(self.port(number, spec))
        return spec

    def port(self, number, spec):
        port = {"containerPort": number}
        if self.chance(0.3 if spec["hostNetwork"] else 0.9):
            port["hostPort"] = number
        if self.chance(0.4):
            port["protocol"] = self.pick("TCP", "UDP", "SCTP")
        if self.chance(0.5):
            port["hostIP"] = self.pick("0.0.0.0", "192.0.2.1", "192.0.2.2")
        return port

    def pod_labels(self):
        labels = {"app": self.pick("a", "b"), "run": self.pick("1", "2")}
        return {key: value for key, value in labels.items() if self.chance(0.85)}

    def rule(self, key, values, operators=OPERATORS):
        operator = self.pick(*operators)
        listed = {"values": self.some(values, 1, 2)} if operator.endswith("In") else {}
        return {"key": key, "operator": operator, **listed}

    def avoidance(self, is_new):
        term = {"topologyKey": self.pick(HOST, HOST, HOST, ZONE)}
        if self.chance(0.95):
            by_rule = {"matchExpressions": [self.rule("app", ["a", "b"])]}
            term["labelSelector"] = self.pick({}, {"matchLabels": {"app": "a"}}, by_rule, by_rule)
            if self.chance(0.3):
                term[self.pick("matchLabelKeys", "mismatchLabelKeys")] = ["run"]
        names = sorted({self.namespace, *NAMESPACES})
        if self.chance(0.3):
            term["namespaces"] = self.some(names, 1, 2)
        if self.chance(0.35):
            # Of a new pod that leaves out namespaces, `fit` cannot tell.
            operators = ("In", "In", "Exists") if is_new else OPERATORS
            by_name = {"matchExpressions": [self.rule(NAMESPACE_NAME, names, operators)]}
            term["namespaceSelector"] = self.pick({}, {}, by_name)
        return term

    def anti_affinity(self, *, is_new):
        terms = [self.avoidance(is_new) for _ in range(self.pick(1, 1, 2))]
        return {"podAntiAffinity": {REQUIRED: terms}}

    def add_job(self, name):
        """Its pods are bound without a look at the room, so some nodes are overcommitted."""
        spec = self.pod_spec(self.about("pod-level", 0.3))
        if self.about("repulsion", 0.4):
            spec["affinity"] = self.anti_affinity(is_new=False)
        namespace = self.pick(self.namespace, self.namespace, *NAMESPACES)
        meta = {"namespace": namespace, "labels": self.pod_labels()}
        count = self.pick(1, 2, 2, 3)
        if count > 1:
            meta |= owned_by(*self.pick(("batch/v1", "Job"), ("apps/v1", "StatefulSet")), name)
        for index in range(count):
            phase = self.pick(*["Running"] * 5, *["Pending"] * 5, "Succeeded", "Failed")
            ending = {"deletionTimestamp": "2030-01-01T00:00:00Z"} if self.chance(0.1) else {}
            body = {"spec": spec | {"nodeName": self.pick(*self.hosts)}}
            if phase != "Pending":
                body["status"] = {"phase": phase}
            self.add("v1", "Pod", f"{name}-{index}", meta | ending, **body)

    def tolerations(self):
        found = {}  # A RuntimeClass may have none twice.
        while self.topics & {"taints", "states"} and self.chance(0.6):
            key = self.pick(*STATES) if self.about("states", 0.7) else self.pick("team", "repair")
            value = self.pick("a", "b", "")
            forms = [{"key": key, "operator": "Exists"}] * 3 + [{"operator": "Exists"}]
            forms += [
                {"key": key, "value": value},
                {"key": key, "operator": "Equal", "value": value},
            ]
            one = self.pick(*forms) | {"effect": self.pick("", "", *EFFECTS)}
            found[one.get("key"), one["effect"]] = one
        return list(found.values())

    def node_term(self):
        if self.chance(0.05):
            return {}  # Which no node matches.
        term = {}
        if self.chance(0.3):
            name = {"key": "metadata.name", "values": [self.pick(*self.hosts)]}
            term["matchFields"] = [name | {"operator": self.pick("In", "NotIn")}]
        for _ in range(self.pick(0, 1) if term else self.pick(1, 1, 2)):
            key = self.pick(*LABELS)
            rule = self.rule(key, LABELS[key])
            if key == "tier" and self.chance(0.7):
                bound = self.pick("1", "2", "9")
                rule = {"key": key, "operator": self.pick("Gt", "Lt"), "values": [bound]}
            term.setdefault("matchExpressions", []).append(rule)
        return term

    def node_terms(self):
        return {"nodeSelectorTerms": [self.node_term() for _ in range(self.pick(1, 2, 2, 3))]}

    def add_volume(self, name):
        size = amounts({"storage": "1Gi"})
        common = {"accessModes": ["ReadWriteMany"], "storageClassName": ""}
        spec = common | {"capacity": size, "hostPath": {"path": "/data"}}
        spec["claimRef"] = {"namespace": self.namespace, "name": name}
        labels = {}
        if self.chance(0.6):
            spec["nodeAffinity"] = {"required": self.node_terms()}
        if self.chance(0.5):
            labels[self.pick(ZONE, ZONE, OLD_ZONE)] = "__".join(self.some(self.zones, 1, 2))
        if self.chance(0.15):
            labels[REGION] = "r"
        self.add("v1", "PersistentVolume", name, {"labels": labels}, spec=spec)
        bound = {"pv.kubernetes.io/bind-completed": "yes"}
        self.add(
            "v1",
            "PersistentVolumeClaim",
            name,
            {"namespace": self.namespace, "annotations": bound},
            spec=common | {"volumeName": name, "resources": {"requests": size}},
            status={"phase": "Bound"},
        )
        return {"name": name, "persistentVolumeClaim": {"claimName": name}}

    def own_template(self):
        spec = self.pod_spec(self.about("pod-level"))
        spec |= {"nodeSelector": {CASE: self.name}, "tolerations": self.tolerations()}
        if self.about("selector"):
            key = self.pick("pool", "tier")
            spec["nodeSelector"][key] = self.pick(*LABELS[key][:2])
        spec["affinity"] = self.anti_affinity(is_new=True) if self.about("repulsion", 0.7) else {}
        if self.about("affinity"):
            spec["affinity"]["nodeAffinity"] = {REQUIRED: self.node_terms()}
        if self.about("volumes"):
            spec["volumes"] = [
                self.add_volume(f"{self.name}-v{i}") for i in range(self.pick(1, 1, 2))
            ]
        return {"metadata": {"labels": self.pod_labels()}, "spec": spec}

    def keeps_apart_by_zone(self):
        """If so, it may be the scheduler's choice which nodes are filled."""
        terms = self.template["spec"]["affinity"].get("podAntiAffinity", {}).get(REQUIRED, [])
        return any(term["topologyKey"] == ZONE for term in terms)
