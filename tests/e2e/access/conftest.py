"""A cluster of several tenants, and servers of it with each way of access.

The tenant may list the pods of `vision`. Every name of the other tenants has "rival" in it.
"""

import contextlib
import re
from types import SimpleNamespace

import pytest

from callers import PORTAL, Account, Server
from harness import Xpuview
from objects import GPU, container, event, node, pod
from readings import exporter_pod
from receiver import self_signed
from records import (
    HAMI_POD,
    claim,
    claiming_pod,
    features,
    gpu,
    hami_node,
    hami_pod,
    job,
    owned_by,
    resource_slice,
)
from series import dcgm, exposition, holder


def ran(item):
    """The pod, as one that has held its cards since long ago."""
    since = "2020-01-01T00:00:00Z"
    scheduled = {"type": "PodScheduled", "status": "True", "lastTransitionTime": since}
    item["status"] |= {"conditions": [scheduled], "startTime": since}
    return item


def rivals_job(name, gpus, **spec):
    labels = {"kueue.x-k8s.io/queue-name": "rival-queue"}
    made = job(name, gpus, labels=labels, **spec)
    made["metadata"]["namespace"] = "rival"
    return made


def objects():
    rival = {"namespace": "rival"}
    quarter = "GPU-shared,NVIDIA,6144,25:;"
    return [
        node("whole", 8, labels=features("NVIDIA-A10", 8)),
        node("spare", 64, labels=features("Tesla-T4", 64)),
        hami_node("shared", "GPU-shared", model="NVIDIA L4"),
        hami_node("garbled", "GPU-garbled", model="NVIDIA L40"),
        node("dra"),
        resource_slice("dra", *map(gpu, range(4))),
        ran(pod("train", "whole", 1, namespace="vision", labels={"xpuview/job-id": "both"})),
        ran(hami_pod("notebook", "shared", quarter, namespace="vision")),
        rivals_job("rival-job", 2),
        rivals_job("rival-queued", 3, suspend=True),
        ran(
            pod(
                "rival-pod",
                "whole",
                containers=[container("rival-main", {GPU: 2})],
                meta=owned_by("batch/v1", "Job", "rival-job"),
                labels={"rival-key": "rival-value", "team": "rival-team"},
                **rival,
            )
        ),
        ran(pod("train", "whole", 1, labels={"xpuview/job-id": "both"}, **rival)),
        pod(
            "rival-over", "whole", 1, phase="Failed", labels={"xpuview/job-id": "rival-id"}, **rival
        ),
        pod("rival-waits", None, 4, phase="Pending", nodeSelector={"rival-pool": "x"}, **rival),
        pod("rival-web", "whole", limits={"cpu": 1}, **rival),
        hami_pod("rival-sharer", "shared", quarter, **rival),
        pod("rival-garbled", "garbled", 1, notes={HAMI_POD: "rival-nonsense"}, **rival),
        claiming_pod("rival-claimer", "dra", "rival-claim", namespace="aaa-rival"),
        claim("rival-claim", "dra", "gpu-0", users=["rival-claimer"], namespace="aaa-rival"),
        claim("rival-unused", "dra", "gpu-1", namespace="zzz-rival"),
        exporter_pod("whole")
        | {
            "metadata": {
                "name": "rival-exporter",
                **rival,
                "labels": {"app": "nvidia-dcgm-exporter"},
            }
        },
        event("trouble", "whole", "evicting pod rival-evicted"),
    ]


def readings():
    holders = [("train", "vision"), ("rival-pod", "rival"), ("rival-ghost", "rival")]
    return [one for i, who in enumerate(holders) for one in dcgm("whole", i, 50, holder(*who))]


@pytest.fixture(scope="module")
def cluster(shared_lab):
    shared_lab.clear()
    shared_lab.load(objects())
    return shared_lab


@pytest.fixture(scope="module")
def tenant(cluster):
    return Account(cluster, ("vision", "pods", ["list"])).token


@pytest.fixture(scope="module")
def overseer(cluster):
    return Account(cluster, (None, "pods", ["list"]), (None, "events", ["list"])).token


@pytest.fixture(scope="module")
def start(cluster, tmp_path_factory):
    """Starts a server that lasts for the module, and has only the rights that the docs ask for."""
    account = Account(cluster, (None, "*", ["list", "watch"]))
    role = "--clusterrole=system:auth-delegator"
    cluster.kubectl("create", "clusterrolebinding", account.name, role, "--user", account.user)

    def one(*flags, authority=None, **settings):
        xpuview = Xpuview(tmp_path_factory.mktemp("access"))
        source = ["--kubeconfig", cluster.kubeconfig, "--token", account.token]
        server = Server(
            xpuview, *source, *flags, settings={"server": settings}, authority=authority
        )
        return stack.enter_context(server)

    with contextlib.ExitStack() as stack:
        yield one


@pytest.fixture(scope="module")
def guarded(start, tmp_path_factory):
    """With HTTPS, tokens and a proxy. Its reviews stand for as long as the tests run."""
    folder = tmp_path_factory.mktemp("guarded")
    certificate, key = self_signed(folder, "server")
    (folder / "scrape.txt").write_text(exposition(readings()))
    return start(
        *("--auth-tokens", "--trusted-proxy", "127.0.0.2/31"),
        *("--tls-cert", certificate, "--tls-key", key, "--metrics-file", folder / "scrape.txt"),
        authority=certificate,
        access={"cacheFor": "1h"},
        limits={"requestsPerSecond": 0},
    )


@pytest.fixture(scope="module")
def forgetful(start):
    """With tokens beside anonymous reading, and a short memory."""
    return start(
        *("--auth-tokens", "--anonymous-read", "--no-metrics"),
        access={"cacheFor": "1s"},
        limits={"streams": 12},
    )


@pytest.fixture(scope="module")
def unguarded(start):
    return start(
        "--no-metrics",
        access={"hosts": ["gpus.example.com"], "origins": [PORTAL]},
        limits={"bodySize": "1Ki", "streams": 2, "requestsPerSecond": 1},
    )


@pytest.fixture(scope="module")
def secrets(cluster):
    """A pattern for all that would give another tenant away."""
    paths = ("/api/v1/pods", "/apis/batch/v1/jobs", "/apis/resource.k8s.io/v1/resourceclaims")
    metas = [item["metadata"] for path in paths for item in cluster.api.call("GET", path)["items"]]
    uids = {meta["name"]: meta["uid"] for meta in metas if "rival" in meta["namespace"]}
    return SimpleNamespace(uids=uids, find=re.compile("|".join(["rival", *uids.values()])).findall)
