"""`fit` against the real kube-scheduler.

For a longer run, set FIT_SEED and FIT_CASES. A case depends only on the seed and on its number.
"""

import json
import os
import random
from collections import Counter, defaultdict

import pytest

from fit_cases import CASE, HOST, NAMESPACE_NAME, REQUIRED, Case
from harness import Xpuview, eventually
from judge import Judge
from lab import running_lab
from objects import GPU, container, node, pod
from records import DRA, NVIDIA, claim, device_class, gpu, resource_slice, template
from served import Served

SEED = os.environ.get("FIT_SEED", "1")
COUNT = int(os.environ.get("FIT_CASES", "200"))
CAUSES = {
    *("resource", "selector", "volume", "not-ready", "cordoned", "taint", "too-small", "unhealthy"),
    *("cards", "cpu", "memory", "other-resource", "pod-slots", "host-port", "anti-affinity"),
}
KINDS = "nodes,pods,limitranges,runtimeclasses,persistentvolumes,persistentvolumeclaims"


@pytest.fixture(scope="module")
def judge():
    with running_lab(ETCD_UNSAFE_NO_FSYNC="true") as lab:
        yield Judge(lab)


@pytest.fixture(scope="module")
def live(judge, tmp_path_factory):
    return Xpuview(tmp_path_factory.mktemp("fit"), KUBECONFIG=judge.lab.kubeconfig)


def ask(xpuview, manifest, *flags, fits):
    stdin = json.dumps(manifest).encode()
    done = xpuview.run("fit - -o json", *flags, stdin=stdin, status=0 if fits else 3)
    return json.loads(done.stdout)


def spread(answer):
    return Counter({spot["node"]: spot["pods"] for spot in answer["placements"]})


def job_of(pod):
    meta = pod["metadata"]
    return meta["namespace"], meta.get("ownerReferences", [meta])[0]["name"]


def batch_job(name, count, pods):
    spec = {"parallelism": count, "template": pods}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name}, "spec": spec}


def test_room_is_kept_for_a_nominated_pod(judge, live):
    own = {CASE: "nominee"}
    urgent = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "value": 100}
    judge.create(
        [
            urgent | {"metadata": {"name": "urgent"}},
            node("nominee-a", 12, labels=own),
            node("nominee-b", 2, labels=own),
            victim := pod("victim", "nominee-a", 4),
            pod("peer", "nominee-a", 0),
        ]
    )
    first = judge.pod(
        "urgent", "default", template(9, nodeSelector=own, priorityClassName="urgent")
    )
    # It is refused until admission has heard of its class.
    path = "/api/v1/namespaces/default/pods"
    eventually(lambda: judge.lab.api.call("POST", path, first, allow=403)["kind"] == "Pod")
    with judge.running("scheduler"):
        # With no kubelet the victim never ends.
        judge.await_pod(first, lambda now: "nominatedNodeName" in now["status"])
        judge.await_pod(victim, lambda now: "deletionTimestamp" in now["metadata"])
    judge.lab.settle()
    flags = f"fit --pods 4 --request {GPU}=1 --selector {CASE}=nominee -o json"
    answer = json.loads(live.run(flags, status=3).stdout)
    placed = judge.place([("late", "default", template(1, nodeSelector=own), 4)])
    assert placed["late"] == spread(answer) == {"nominee-b": 2}
    judge.delete([first])


def test_an_own_toleration_displaces_the_default_one(judge, live):
    own, key = {CASE: "down"}, "node.kubernetes.io/not-ready"
    taints = [{"key": key, "effect": effect} for effect in ("NoSchedule", "NoExecute")]
    judge.create([node("down", 2, labels=own, ready="False", taints=taints)])
    judge.lab.settle()
    lenient = {"operator": "Exists", "effect": "NoSchedule"}
    plain = template(1, nodeSelector=own, tolerations=[lenient])
    picky = template(1, nodeSelector=own, tolerations=[lenient, {"key": key, "value": "other"}])
    ask(live, batch_job("plain", 1, plain), fits=True)
    ask(live, batch_job("picky", 1, picky), fits=False)
    placed = judge.place([("plain", "default", plain, 1), ("picky", "default", picky, 1)])
    assert placed == {"plain": {"down": 1}}


def test_whole_cards_under_dra(judge, live):
    own = {CASE: "dra"}
    request = {"name": "gpu", "exactly": {"deviceClassName": NVIDIA, "count": 2}}
    pair = {"apiVersion": DRA, "kind": "ResourceClaimTemplate", "metadata": {"name": "pair"}}
    objects = [
        device_class(NVIDIA, f'device.driver == "{NVIDIA}"'),
        pair | {"spec": {"spec": {"devices": {"requests": [request]}}}},
        claim("held", "dra-a", "gpu-0", "gpu-3"),
        node("dra-none", labels=own),
    ]
    for name, count, tainted in (("dra-a", 5, None), ("dra-b", 4, None), ("dra-c", 2, 1)):
        cards = [
            gpu(i, f"GPU-{name}-{i}", taint="NoSchedule" if i == tainted else None)
            for i in range(count)
        ]
        objects += [node(name, labels=own), resource_slice(name, *cards)]
    judge.create(objects)
    judge.lab.settle()
    main = container("main", {}) | {"resources": {"claims": [{"name": "gpu"}]}}
    claims = [{"name": "gpu", "resourceClaimTemplateName": "pair"}]
    pods = {"spec": {"containers": [main], "resourceClaims": claims, "nodeSelector": own}}
    answer = ask(live, batch_job("pairs", 4, pods), fits=False)
    judged = []
    with judge.running("controllers", "scheduler"):
        # One by one, so that no allocation is under way while the next is worked out.
        for _ in range(4):
            judge.create([one := judge.pod("pairs", "default", pods)])
            judged.append(judge.await_pod(one))
    *bound, refused = judged
    assert "cannot allocate all claims" in refused["status"]["conditions"][0]["message"]
    placed = Counter(one["spec"]["nodeName"] for one in bound)
    assert placed == spread(answer) == {"dra-a": 1, "dra-b": 2}
    judge.delete([refused])


@pytest.mark.parametrize(("app", "status"), [("a", 4), ("b", 0)])
def test_cannot_tell_where_schedulers_differ_on_a_namespace_left_out(xpuview, app, status):
    others = {"key": NAMESPACE_NAME, "operator": "NotIn", "values": ["default"]}
    term = {
        "topologyKey": HOST,
        "labelSelector": {"matchLabels": {"app": "a"}},
        "namespaceSelector": {"matchExpressions": [others]},
    }
    job = batch_job("shy", 1, template(1, affinity={"podAntiAffinity": {REQUIRED: [term]}}))
    file = xpuview.save(node("n", 4, labels={HOST: "n"}), pod("near", "n", labels={"app": app}))
    done = xpuview.run("fit -", *file, stdin=json.dumps(job).encode(), status=status)
    assert ("leaves out namespaces" in done.stdout) == (status == 4)


def job_set(case, other):
    """Leaders like the pods of one case, and workers like those of another on the same nodes."""
    fields = ("containers", "initContainers", "hostNetwork", "tolerations")
    spec = {key: value for key, value in other.template["spec"].items() if key in fields}
    workers = other.template | {"spec": spec | {"nodeSelector": {CASE: case.name}}}
    roles = {"leader": (case.template, 1 + case.wanted // 4), "worker": (workers, other.wanted)}
    jobs = [
        {"name": role, "replicas": 1, "template": {"spec": {"parallelism": n, "template": pods}}}
        for role, (pods, n) in roles.items()
    ]
    kind = {"apiVersion": "jobset.x-k8s.io/v1alpha2", "kind": "JobSet"}
    return case.manifest() | kind | {"spec": {"replicatedJobs": jobs}}, roles


def pinned(pods, host):
    """The node's name is added to each term, so that the pod's own affinity holds too."""
    name = {"key": "metadata.name", "operator": "In", "values": [host]}
    affinity = pods["spec"].get("affinity", {})
    own = affinity.get("nodeAffinity", {}).get(REQUIRED, {}).get("nodeSelectorTerms")
    terms = [t | {"matchFields": [*t.get("matchFields", []), name]} for t in own or [] if t]
    nodes = {REQUIRED: {"nodeSelectorTerms": terms if own else [{"matchFields": [name]}]}}
    return pods | {"spec": pods["spec"] | {"affinity": affinity | {"nodeAffinity": nodes}}}


def post(server, manifest, query=""):
    reply = server.call("POST", f"/v1/fit{query}", manifest)
    assert reply.status == 200, reply.text
    return reply.json


def test_placements_of_unlike_pods_are_accepted(judge, live):
    cases = [Case(SEED, COUNT + number) for number in range(COUNT // 8)]
    judge.create(*(case.objects for case in cases))
    judge.lab.settle()
    requests, mixed = [], 0
    with Served(live) as server:
        for case, other in zip(cases, cases[1:] + cases[:1], strict=True):
            manifest, roles = job_set(case, other)
            spots = post(server, manifest)["placements"]
            mixed += len({spot["role"] for spot in spots}) == 2
            for spot in spots:
                pods = pinned(roles[spot["role"]][0], spot["node"])
                requests.append(
                    (f"{spot['node']}-{spot['role']}", case.namespace, pods, spot["pods"])
                )
    placed = judge.place(requests)
    assert {name: placed[name].total() for name, *_ in requests} == {
        name: count for name, *_, count in requests
    }
    assert mixed >= len(cases) // 5


class Trial:
    """The random cases, with the server's answers, and then the scheduler's verdicts."""

    def __init__(self, judge, live):
        self.cases = [Case(SEED, number) for number in range(COUNT)]
        judge.create(*(case.objects for case in self.cases))
        judge.lab.settle()
        with Served(live) as server:
            for case in self.cases:
                case.aim_at(post(server, case.manifest(), "?pods=1")["roles"][0]["room"])
            self.answers = {case: post(server, case.manifest()) for case in self.cases}
        self.offline = Xpuview(live.home)
        self.dump = live.home / "dump.json"
        self.dump.write_text(judge.lab.kubectl("get", KINDS, "-A", "-o", "json"))
        self.snapshot = live.home / "snapshot"
        self.snapshot.write_text(live.text("snapshot"))
        self.stored = defaultdict(list)
        for item in json.loads(self.dump.read_text())["items"]:
            self.stored[item["metadata"].get("labels", {}).get(CASE)].append(item)
        partial = [case for case in self.cases if self.answers[case]["blockers"]]
        self.samples = sorted(partial, key=lambda case: -len(case.topics))[:2]
        self.live = {case: ask(live, case.manifest(), fits=False) for case in self.samples}
        self.placed = judge.place(
            [(case.name, case.namespace, case.template, case.wanted) for case in self.cases]
        )

    def blockers(self, case):
        return [(one["namespace"], one["job"]["name"]) for one in self.answers[case]["blockers"]]

    def pods_of(self, case, jobs):
        return [i for i in self.stored[case.name] if i["kind"] == "Pod" and job_of(i) in jobs]

    def ask_alone(self, case, *, fits, without=()):
        """On a file of the case's own objects, without those jobs."""
        gone = self.pods_of(case, without)
        kept = [item for item in self.stored[case.name] if item not in gone]
        # A file without any pod would leave open what runs on the nodes.
        file = self.offline.save(*kept, pod("waiting", None, phase="Pending"))
        return ask(self.offline, case.manifest(), *file, fits=fits)


@pytest.fixture(scope="module")
def trial(judge, live):
    return Trial(judge, live)


def test_the_scheduler_places_as_many_as_we_say(trial):
    wrong = {}
    for case, answer in trial.answers.items():
        placed = trial.placed[case.name]
        agrees = (answer["placed"], answer["fits"]) == (
            placed.total(),
            placed.total() == case.wanted,
        )
        # Where not all fit, each node is filled.
        if not answer["fits"] and not case.keeps_apart_by_zone():
            agrees &= spread(answer) == placed
        if not agrees:
            wrong[case.name] = f"we {spread(answer)} {answer['unevaluated']}, it {placed}"
    assert not wrong, f"seed {SEED}:\n" + "\n".join(f"{k}: {v}" for k, v in wrong.items())


def test_the_cases_are_mixed_and_lose_nodes_to_every_cause(trial):
    outcomes, causes = Counter(), Counter()
    for case, answer in trial.answers.items():
        outcomes["yes" if answer["fits"] else "partial" if answer["placed"] else "none"] += 1
        outcomes["with blockers"] += bool(answer["blockers"])
        if not answer["fits"]:
            # In the whole cluster, the other cases' nodes would supply the causes.
            alone = trial.ask_alone(case, fits=False)
            assert alone["placed"] == answer["placed"], case.name
            causes.update(loss["cause"] for loss in alone["lost"])
    print(f"seed {SEED}: {outcomes}, {causes}")
    assert len(outcomes) == 4 and min(outcomes.values()) >= COUNT // 8, outcomes
    assert set(causes) >= CAUSES


def test_every_source_gives_the_same_answer(trial):
    for case in trial.samples:
        files = (trial.dump, trial.snapshot)
        saved = [ask(trial.offline, case.manifest(), "-f", file, fits=False) for file in files]
        for answer in (trial.live[case], *saved):
            for field in ("placed", "placements", "roles"):
                assert answer[field] == trial.answers[case][field], case.name


def test_by_our_own_count_no_blocker_is_superfluous(trial):
    for case in trial.cases:
        jobs = set(trial.blockers(case))
        for spared in jobs if len(jobs) > 1 else ():
            trial.ask_alone(case, without=jobs - {spared}, fits=False)


def test_pods_schedule_once_the_last_blocker_has_ended(judge, trial):
    jobs = {case: trial.blockers(case) for case in trial.cases if trial.blockers(case)}
    missing = {case: case.wanted - trial.placed[case.name].total() for case in jobs}
    for blockers in jobs.values():
        random.Random(SEED).shuffle(blockers)

    def end(ended):
        judge.delete([pod for case in ended for pod in trial.pods_of(case, ended[case])])
        placed = judge.place([(c.name, c.namespace, c.template, missing[c]) for c in ended])
        for case in ended:
            missing[case] -= placed[case.name].total()

    end({case: blockers[1:] for case, blockers in jobs.items() if len(blockers) > 1})
    assert [case.name for case in jobs if missing[case] == 0] == [], "a blocker is superfluous"
    end({case: blockers[:1] for case, blockers in jobs.items()})
    assert [case.name for case in jobs if missing[case] > 0] == [], "the blockers are too few"
