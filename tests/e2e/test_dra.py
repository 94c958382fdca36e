"""DRA against the real scheduler, older API versions, and users with few rights."""

from urllib.parse import unquote

import pytest

from harness import eventually
from lab import running_lab
from objects import node, pod
from records import claim, claiming_pod, device_class, gpu, in_version, resource_slice
from traps import TRAPS
from traps.dra import DYNAMIC_MIG, TWO, used

CLASS = "device.driver == 'gpu.nvidia.com' && device.attributes['gpu.nvidia.com'].type == '{}'"


def figures(xpuview, *more):
    return {
        name: [item["cards"][key] for key in ("total", "held", "free")]
        for name, item in xpuview.items("nodes", *more).items()
    }


def test_what_the_real_scheduler_allocates(xpuview, own_lab):
    admin = xpuview.using(KUBECONFIG=own_lab.kubeconfig)
    hosts = [node(name, labels={"host": name}) for name in ("n", "part", "limit")]

    def asks(name, host, claim_name):
        return claiming_pod(name, None, claim_name, phase="Pending", nodeSelector={"host": host})

    own_lab.load(
        [
            *hosts,
            device_class(
                "gpu.nvidia.com", CLASS.format("gpu"), extendedResourceName="nvidia.com/gpu"
            ),
            device_class("mig.nvidia.com", CLASS.format("mig")),
            DYNAMIC_MIG,
            resource_slice("part", gpu(0, "GPU-part", shared=True)),
            resource_slice(
                "limit",
                gpu(0, "GPU-sick", taint="NoSchedule"),
                gpu(1, "GPU-well"),
                gpu(2, "GPU-spare"),
            ),
            claim("instance", "n", request={"deviceClassName": "mig.nvidia.com"}),
            claim("quarter", "part", request={"capacity": {"requests": {"memory": "20Gi"}}}),
            claim("too-many", "n", request={"count": 5}),
            asks("left", "n", "instance"),
            asks("right", "n", "instance"),
            asks("quarter", "part", "quarter"),
            asks("waits", "n", "too-many"),
            pod("limited", None, 1, phase="Pending", nodeSelector={"host": "limit"}),
        ]
    )
    own_lab.control("scheduler")
    eventually(
        lambda: len(own_lab.kubectl("get", "pods", "-o", "jsonpath={..nodeName}").split()) == 4
    )
    own_lab.settle()
    assert figures(admin) == {
        "limit": [3, 1, 1],
        "n": [2, pytest.approx(2 / 7, abs=1e-5), 1],
        "part": [1, 0.25, 0],
    }
    shares = {name: item["share"] for name, item in admin.items("pods").items()}
    assert shares == pytest.approx(
        {"left": 1 / 7, "right": 1 / 7, "quarter": 0.25, "limited": 1, "waits": 0}, abs=1e-5
    )
    assert admin.items("pods left")["left"]["share"] == shares["left"]
    assert [(row["pods"], row["cards"]) for row in admin.json("free")["waiting"]] == [(1, 5)]

    saved = admin.home / "saved.yaml"
    saved.write_text(
        own_lab.kubectl(
            "get", "nodes,pods,resourceslices,resourceclaims,deviceclasses", "-A", "-o", "yaml"
        )
    )
    assert admin.json("cards -f", saved)["items"] == admin.json("cards")["items"]


@pytest.mark.parametrize(("off", "version"), [("v1", "v1beta2"), ("v1,v1beta2", "v1beta1")])
def test_a_server_with_only_an_older_version(xpuview, monkeypatch, off, version):
    monkeypatch.setenv(
        "API_VERSIONS", ",".join(f"resource.k8s.io/{name}=false" for name in off.split(","))
    )
    names = ("taints", "dynamic MIG", "consumable capacity", "a node named by each device")
    with running_lab() as lab:
        admin = xpuview.using(KUBECONFIG=lab.kubeconfig)
        for name in names:
            lab.clear()
            lab.load(in_version(item, version) for item in TRAPS[name].objects)
            assert figures(admin)["n"] == pytest.approx(TRAPS[name].figures[:3], abs=1e-5)
        lab.load(
            [
                claiming_pod("w", None, "w", phase="Pending"),
                in_version(claim("w", "n", request={"count": 3}), version),
            ]
        )
        assert [row["cards"] for row in admin.json("free")["waiting"]] == [3]


def test_a_server_without_dra(xpuview, monkeypatch):
    monkeypatch.setenv(
        "API_VERSIONS",
        ",".join(
            f"resource.k8s.io/{name}=false" for name in ("v1", "v1beta2", "v1beta1", "v1alpha3")
        ),
    )
    with running_lab() as lab:
        lab.api.create(node("n", 2))
        admin = xpuview.using(KUBECONFIG=lab.kubeconfig)
        answer = admin.json("free --consistent")
        assert (
            answer["items"][0]["free"],
            answer["items"][0]["queued"]["cards"],
            answer["warnings"],
        ) == (2, 0, [])


@pytest.fixture
def two_kinds(lab):
    lab.load([node("n"), TWO, *used("p", "gpu-0"), node("plain", 2), pod("q", "plain", 1)])
    return lab


@pytest.mark.parametrize(
    ("missing", "expected"),
    [
        ("resourceclaims", [2, None, None]),
        ("resourceslices", [None, None, None]),
        ("devicetaintrules", [2, 1, 1]),
    ],
)
def test_a_forbidden_kind_costs_only_what_it_would_have_told(admin, two_kinds, missing, expected):
    kinds = {"nodes", "pods", "resourceslices", "resourceclaims", "devicetaintrules"} - {missing}
    user = two_kinds.user((None, sorted(kinds), ["list"]))
    assert figures(admin, "--as", user) == {"n": expected, "plain": [2, 1, 1]}
    assert [
        w["source"] for w in admin.json("nodes --as", user)["warnings"] if w["code"] == "forbidden"
    ] == [missing]


def test_claims_of_one_namespace_give_a_partial_answer(admin, two_kinds):
    user = two_kinds.user(
        (None, ["nodes", "pods", "resourceslices"], ["list"]),
        ("default", ["resourceclaims"], ["list"]),
    )
    items = admin.items("nodes --as", user)
    assert (items["n"]["partial"], items["n"]["cards"]["free"], items["plain"]["partial"]) == (
        True,
        None,
        False,
    )
    assert admin.items("pods --as", user)["p"]["share"] == 1


def test_claims_are_asked_for_only_where_there_are_devices(admin, two_kinds):
    def resources(words):
        return {
            unquote(entry["requestURI"]).split("?")[0].rsplit("/")[-1]
            for entry in two_kinds.requests(lambda: admin.run(words))
        }

    assert resources("nodes plain") == {"nodes", "pods", "resourceslices"}
    assert "resourceclaims" in resources("nodes n")


def test_a_refresh_picks_up_devices_that_come_later(admin, lab):
    lab.load([node("n"), node("plain", 2)])
    with admin.follow("top node -r") as screen:
        screen.expect("0/2")
        lab.load([TWO, *used("p", "gpu-0")])
        screen.expect("1/4")
