"""The server under the chart's role, on a cluster that makes it ask for all that it can."""

import subprocess

import yaml

from harness import eventually
from objects import node, pod
from packed import Rendered
from served import Served

OWNERS = [
    ("v1", "ReplicationController"),
    *(("apps/v1", kind) for kind in ("DaemonSet", "ReplicaSet")),
    *(("kubeflow.org/v1", kind) for kind in ("MPIJob", "Notebook", "TFJob")),
    ("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet"),
    ("mindxdl.gitee.com/v1", "AscendJob"),
    ("ray.io/v1", "RayJob"),
    ("example.com/v1", "Sweep"),
    ("example.com/v1", "Stranger"),
]


def test_only_an_owner_that_the_values_do_not_name_is_refused(xpuview, lab):
    values = {
        "rbac": {"owners": {"example.com": ["sweeps"]}},
        "usage": {"discover": True},
        "settings": {"groupsConfigMap": "gpus/own-groups"},
    }
    rendered = Rendered("role", **values)
    roles = [it for it in rendered.objects if "Role" in it["kind"] or "Account" in it["kind"]]
    lab.api.ensure_namespace("gpus")
    subprocess.run(
        lab.kubectl_command("apply", "-f", "-"),
        input=yaml.safe_dump_all(roles).encode(),
        check=True,
    )
    lab.user((None, ["nodes"], ["list"]))  # By when this right holds, the earlier ones do.

    def owned(version, kind):
        owner = {"apiVersion": version, "kind": kind, "name": "a", "uid": kind, "controller": True}
        return pod(kind.lower(), "gpu", 1, meta={"ownerReferences": [owner]})

    lab.load(
        [
            node("gpu", 16),
            node("npu", resources={"huawei.com/Ascend910": 8}),
            node("topology", resources={"aliyun.com/gpu": 8}),
            node("shared", 8, labels={"node.koordinator.sh/gpu-model": "A10"}),
            *(owned(*owner) for owner in OWNERS),
        ]
    )
    token = lab.kubectl("--namespace", "gpus", "create", "token", "role-xpuview-server").strip()
    flags = ["--kubeconfig", lab.kubeconfig, "--token", token]
    with Served(xpuview, *flags, settings=values["settings"]) as server:

        def sources():
            return {(it["kind"], it["name"]): it for it in server.get("/v1/sources")["items"]}

        eventually(lambda: ("exporter", "pods") in sources())
        assert {("api", "configmaps"), ("api", "devices")} <= set(sources())
        refused = [it["detail"] for it in sources().values() if it["state"] == "forbidden"]
        logged = [it for it in server.log() if it["level"] != "info"]
        assert len(refused) == 1 and "strangers" in refused[0], sources()
        assert logged and all("strangers" in str(it) for it in logged), logged
