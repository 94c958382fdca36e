"""What `fit` says of nodes: its verdicts, its causes, and what it will not guess at."""

import itertools
import random

import pytest

from fitting import answer_of, fit, fit_manifest, job_set, lost, said, saved, verdict, wish, written
from harness import ROOT
from objects import GPU, listing, node, pod
from records import features, hami_node
from scrapes import codes
from served import Served
from troubles import await_faults, with_conditions

H100 = features("NVIDIA-H100-80GB-HBM3", 8)
TAINT = {"key": "dedicated", "value": "infer", "effect": "NoSchedule"}
MIXED = [
    node("free", 8, labels=H100 | {"pool": "a"}),
    node("half", 8, labels=H100),
    node("busy-cpu", 8, labels=H100),
    node("tainted", 8, labels=H100, taints=[TAINT]),
    node("cordoned", 8, labels=H100, unschedulable=True),
    node("down", 8, labels=H100, ready="Unknown"),
    node("sick", 8, labels=H100, allocatable={GPU: 7}),
    node("small", 4, labels=features("NVIDIA-A10", 4)),
    node("plain"),
    pod("train", "half", 4),
    pod("web", "busy-cpu", limits={"cpu": "1m"}),
]


def test_each_node_is_lost_to_one_cause(xpuview):
    answer = fit(xpuview, MIXED, f"{GPU}=8,cpu=16", pods=3)
    assert {key: answer[key] for key in ("fits", "placed", "wanted", "unevaluated")} == {
        "fits": False,
        "placed": 1,
        "wanted": 3,
        "unevaluated": [],
    }
    assert answer["placements"] == [
        {"node": "free", "role": None, "pods": 1, "models": ["NVIDIA H100 80GB HBM3"]}
    ]
    assert {loss["cause"]: loss["examples"] for loss in answer["lost"]} == {
        "cpu": ["busy-cpu"],
        "cards": ["half"],
        "unhealthy": ["sick"],
        "too-small": ["small"],
        "taint": ["tainted"],
        "cordoned": ["cordoned"],
        "not-ready": ["down"],
        "resource": ["plain"],
    }


def test_the_table(xpuview):
    done = xpuview.run(f"fit --pods 2 --request {GPU}=8,cpu=16", *saved(xpuview, MIXED), status=3)
    lines = done.stdout.splitlines()
    assert lines[0] == "No: 1 of 2 pods can be placed."
    assert "  free  1     NVIDIA H100 80GB HBM3" in lines
    assert "CPU is short: a pod needs cpu=16, and it has 15.999." in done.stdout
    assert "dedicated=infer:NoSchedule. It has room otherwise." in done.stdout
    assert "Ending this job would make room:" in lines
    yes = xpuview.text(f"fit --request {GPU}=4", *saved(xpuview, MIXED))
    assert yes.startswith("Yes: the pod can be placed. The nodes have room for 7.\n")


@pytest.mark.parametrize(
    ("flags", "placed"),
    [
        ("", 2),
        ("--tolerate dedicated", 3),
        ("--tolerate dedicated=infer:NoSchedule", 3),
        ("--tolerate dedicated=train", 2),
        ("--tolerate dedicated:NoExecute", 2),
        ("--tolerate all", 5),
        ("--selector pool=a", 1),
        ("--selector pool!=a", 1),
        ("--model h100", 2),
        ("--model a10", 0),
        ("--vendor amd", 0),
    ],
)
def test_flags(xpuview, flags, placed):
    assert fit(xpuview, MIXED, f"{GPU}=8", *flags.split(), pods=9)["placed"] == placed


def test_a_group(xpuview):
    answer = answer_of(
        xpuview, "--demo", "--request", f"{GPU}=1", "--pods", 99, "--group", "pretraining"
    )
    assert (answer["placed"], lost(answer)["group"]) == (9, 3)
    assert "The groups are" in xpuview.error("fit --demo --request cpu=1 --group none")


@pytest.mark.parametrize(
    ("request_", "flags", "nearest", "is_slip"),
    [
        ("nvida.com/gpu=1", (), GPU, True),
        ("nvidia.com/GPU=1", (), GPU, True),
        ("amd.com/gpu=1", (), GPU, False),
        (f"{GPU}=1,nvidia.com/gpu-mem=1", (), "nvidia.com/gpumem", True),
        (f"{GPU}=1", ("--model", "h1000"), "NVIDIA H100 80GB HBM3", True),
        (f"{GPU}=1", ("--model", "h10"), "NVIDIA H100 80GB HBM3", True),
        (f"{GPU}=1", ("-l", "nvidia.com/gpu.product=NVIDIA-A1O"), "NVIDIA-A10", False),
    ],
)
def test_a_misspelling_gets_the_nearest(xpuview, request_, flags, nearest, is_slip):
    answer = fit(xpuview, [*MIXED, hami_node("h", "GPU-a")], request_, *flags)
    assert (answer["fits"], f"The nearest is {nearest}." in said(answer)) == (False, True)
    assert ("misspelt" in codes(answer)) == is_slip


def test_a_model_is_of_the_cards_that_the_pod_would_have(xpuview):
    unlabelled, two_models = node("bare", 2), node("two", 3, labels=features("NVIDIA-A10", 2))
    answer = fit(xpuview, [unlabelled], f"{GPU}=1", "--model", "a10")
    assert (answer["fits"], codes(answer)) == (False, ["unknown-model"])
    assert fit(xpuview, [two_models], f"{GPU}=1", "--model", "a10")["fits"] is None
    head_and_worker = job_set((1, {"cpu": 16}), (1, {GPU: 8, "cpu": 16}))
    objects = [node("plain"), MIXED[0]]
    assert (
        fit_manifest(xpuview, objects, head_and_worker, flags=("--model", "h100"))["fits"] is True
    )


@pytest.mark.parametrize(("version", "placed"), [("v1.34.3", 0), ("v1.34.3-gke.100", 1)])
def test_a_cloud_adds_the_toleration_of_a_resource(xpuview, version, placed):
    tainted = node("n", 1, taints=[{"key": GPU, "value": "present", "effect": "NoSchedule"}])
    tainted["status"]["nodeInfo"] = {"kubeletVersion": version}
    assert fit(xpuview, [tainted], f"{GPU}=1")["placed"] == placed


def required(sort, **term):
    return {
        sort: {
            "requiredDuringSchedulingIgnoredDuringExecution": [
                {"topologyKey": "zone", "labelSelector": {}, **term}
            ]
        }
    }


SPREAD = {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule"}
NPU = "huawei.com/Ascend910"


@pytest.mark.parametrize(
    ("resource", "more", "word"),
    [
        (GPU, {"topologySpreadConstraints": [SPREAD]}, "spread"),
        (GPU, {"affinity": required("podAffinity")}, "pod affinity"),
        (
            GPU,
            {
                "affinity": required(
                    "podAntiAffinity", namespaceSelector={"matchLabels": {"a": "b"}}
                )
            },
            "namespaces by label",
        ),
        (
            GPU,
            {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]},
            "data, which was not read",
        ),
        (GPU, {"volumes": [{"name": "v", "ephemeral": {}}]}, "yet to be provisioned"),
        (NPU, {"schedulerName": "volcano"}, "Volcano's Ascend topology rules"),
    ],
)
def test_what_is_not_evaluated_turns_only_a_yes(xpuview, resource, more, word):
    objects = [node("n", resources={resource: 8})]
    answer = fit_manifest(xpuview, objects, wish({resource: 8}, **more))
    assert (verdict(answer), [word in what for what in answer["unevaluated"]]) == (
        (None, 1),
        [True],
    )
    assert verdict(fit_manifest(xpuview, objects, wish({resource: 9}, **more))) == (False, 0)


def test_a_preference_is_no_constraint(xpuview):
    soft = wish(
        {GPU: 1}, topologySpreadConstraints=[SPREAD | {"whenUnsatisfiable": "ScheduleAnyway"}]
    )
    assert fit_manifest(xpuview, [node("n", 1)], soft)["fits"] is True


def test_unknown_is_never_room_nor_the_lack_of_it(xpuview):
    def bounds(flags, gpus):
        answer = answer_of(xpuview, *flags, "--request", f"{GPU}={gpus}")
        return answer["fits"], answer["placed"], answer["blockers"]

    assert bounds(xpuview.save(node("n", 8)), 8) == (None, None, [])
    assert bounds(xpuview.save(node("n", 8)), 9) == (False, 0, [])
    assert bounds(xpuview.save(pod("p", "n", 1)), 1) == (None, None, [])
    garbled = [node("n", 8), pod("p", "n", limits={GPU: "many"})]
    assert bounds(xpuview.save(*garbled), 1) == (None, None, [])
    assert bounds(xpuview.save(*garbled, node("other", 1)), 1) == (True, 1, [])
    assert "no nodes" in said(
        answer_of(xpuview, *saved(xpuview, [listing("Node", [])]), "--request", "cpu=1")
    )


def test_an_earlier_snapshot_lacks_ports_and_anti_affinity(xpuview):
    flags = ("-f", ROOT / "tests/formats/snapshot-v1/snapshot.json")
    assert answer_of(xpuview, *flags, "--request", "cpu=1")["fits"] is True
    answer = answer_of(xpuview, *flags, written(xpuview, wish({"cpu": 1}, labels={"app": "a"})))
    assert (answer["fits"], "earlier xpuview" in answer["unevaluated"][0]) == (None, True)


def policy(kind, spec, status=None, api_version="v1"):
    meta = {"name": "team", "namespace": "default"}
    return {
        "apiVersion": api_version,
        "kind": kind,
        "metadata": meta,
        "spec": spec,
        "status": status or {},
    }


def quota(key, hard, used, **spec):
    return policy(
        "ResourceQuota", {"hard": {key: hard}, **spec}, {"hard": {key: hard}, "used": {key: used}}
    )


URGENT = {
    "matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": ["urgent"]}]
}
DEFAULTS = policy("LimitRange", {"limits": [{"type": "Container", "default": {"memory": "32Gi"}}]})


@pytest.mark.parametrize(
    ("policies", "placed"),
    [
        ([quota(f"requests.{GPU}", 10, 4)], 3),
        ([quota(f"requests.{GPU}", 10, 5)], 2),
        ([quota(f"limits.{GPU}", 0, 0)], 4),
        ([quota("limits.cpu", "2500m", "1")], 1),
        ([quota("pods", 5, 3)], 2),
        ([quota("pods", 0, 0, scopeSelector=URGENT)], 4),
        ([quota("pods", 0, 0, scopes=["BestEffort"])], 4),
        ([quota("pods", 0, 0, scopes=["NotTerminating"])], 0),
        ([quota("requests.memory", "1Ti", 0)], 0),
        ([quota("requests.memory", "1Ti", 0), DEFAULTS], 2),
    ],
)
def test_a_namespaces_quotas_and_defaults(xpuview, policies, placed):
    answer = fit_manifest(xpuview, [node("n", 8), *policies], job_set((4, {GPU: 2, "cpu": 1})))
    assert (verdict(answer), answer["blockers"]) == ((placed == 4, placed), [])
    assert ("ResourceQuota team" in said(answer)) == (placed < 4 and DEFAULTS not in policies)


def test_flags_alone_meet_a_quota_only_in_a_named_namespace(xpuview):
    objects = [
        node("n", 8),
        quota(f"requests.{GPU}", 1, 0),
        quota("requests.memory", 1, 0) | {"metadata": {"name": "m"}},
    ]
    assert fit(xpuview, objects, f"{GPU}=1", pods=2)["placed"] == 2
    assert fit(xpuview, objects, f"{GPU}=1", "-n", "default", pods=2)["placed"] == 1


def test_a_card_with_an_open_fault_is_counted_with_a_warning(xpuview):
    faulty = with_conditions(
        node("faulty", 2), ("GpuXidError", "True", "Xid79", "fell off the bus")
    )
    flags = saved(xpuview, [faulty, node("sound", 1)])
    with Served(xpuview, *flags) as server:
        await_faults(server, [("faulty",)], "node")
        for asker, source in ((xpuview, flags), (server.client, ())):
            answer = answer_of(asker, *source, "--request", f"{GPU}=2")
            assert (answer["fits"], [(w["code"], w["object"]) for w in answer["warnings"]]) == (
                True,
                [("faulty-card", "faulty")],
            )
            assert codes(answer_of(asker, *source, "--request", f"{GPU}=3")) == []
            assert codes(answer_of(asker, *source, "--request", "cpu=1")) == []


def most_placed(nodes, pods):
    """By trying every way."""
    states = {tuple(nodes): 0}
    for gpus, cpu in pods:
        for state, placed in list(states.items()):
            for n, (free, cores) in enumerate(state):
                if free >= gpus and cores >= cpu:
                    after = (*state[:n], (free - gpus, cores - cpu), *state[n + 1 :])
                    states[after] = max(states.get(after, 0), placed + 1)
    return max(states.values())


def test_unlike_pods_are_packed_as_well_as_can_be(xpuview):
    chance = random.Random(1)
    verdicts = []
    for _ in range(40):
        nodes = [(chance.randint(4, 8), chance.randint(6, 12)) for _ in range(3)]
        roles = [
            (chance.randint(1, 3), chance.randint(1, 4), chance.randint(1, 6)) for _ in range(3)
        ]
        objects = [
            node(f"n{n}", gpus, resources={"cpu": cpu}) for n, (gpus, cpu) in enumerate(nodes)
        ]
        answer = fit_manifest(
            xpuview, objects, job_set(*((n, {GPU: gpus, "cpu": cpu}) for n, gpus, cpu in roles))
        )
        pods = list(itertools.chain(*([tuple(size)] * n for n, *size in roles)))
        most = most_placed(nodes, pods)
        assert verdict(answer) == (most == len(pods), most), (nodes, roles)
        verdicts.append(answer["fits"])
    assert min(verdicts.count(True), verdicts.count(False)) > 5


def test_a_packing_that_is_neither_found_nor_ruled_out_cannot_be_told(xpuview):
    # Each node takes 3+2+2, but the largest go first, and the nodes are too many to search.
    objects = [node(f"n{n}", 7) for n in range(600)]
    answer = fit_manifest(xpuview, objects, job_set((600, {GPU: 3}), (1200, {GPU: 2})))
    assert (answer["fits"], answer["atMost"], "packing" in answer["unevaluated"][0]) == (
        None,
        1800,
        True,
    )
    assert (
        fit_manifest(xpuview, objects, job_set((600, {GPU: 3}), (1201, {GPU: 2})))["fits"] is False
    )


def test_a_packing_that_the_scheduler_could_spoil_is_warned_of(xpuview):
    objects = [node("big", 8), node("small", 1)]
    assert codes(fit_manifest(xpuview, objects, job_set((1, {GPU: 8}), (1, {GPU: 1})))) == ["tight"]
    assert codes(fit_manifest(xpuview, objects, job_set((1, {GPU: 4}), (1, {GPU: 4})))) == []
