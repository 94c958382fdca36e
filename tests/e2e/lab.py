"""A real control plane, as tests drive it."""

import contextlib
import copy
import ctypes
import itertools
import json
import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

from api import CLUSTER_SCOPED, Api
from harness import ROOT, eventually

DRA = "/apis/resource.k8s.io"
COLLECTIONS = [
    *(f"/api/v1/{name}" for name in ("nodes", "pods", "events", "configmaps")),
    *(f"/api/v1/{name}" for name in ("services", "endpoints")),
    *(f"{DRA}/v1beta1/{name}" for name in ("resourceslices", "resourceclaims", "deviceclasses")),
    f"{DRA}/v1alpha3/devicetaintrules",
    "/apis/batch/v1/jobs",
    "/apis/apps/v1/replicasets",
    "/apis/apps/v1/deployments",
]


class Lab:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.collections = list(COLLECTIONS)
        self.kubeconfig = self.folder / "kubeconfig"
        self.authority = self.folder / "certs/apiserver.crt"
        self.pod_ips = itertools.cycle(f"198.51.100.{host}" for host in range(1, 255))

    def control(self, verb, **switches):
        command = [ROOT / "tests/lab/cluster", verb, self.folder]
        subprocess.run(command, env=os.environ | switches, check=True, stdout=subprocess.DEVNULL)
        if verb != "down":
            self.api = Api(str(self.folder))
            self.port = int((self.folder / "apiserver.port").read_text())
            self.server = f"https://127.0.0.1:{self.port}"

    def kubectl_command(self, *words):
        program = Path(os.environ.get("KUBE_BIN", ""), "kubectl")
        return [
            program,
            "--kubeconfig",
            self.kubeconfig,
            "--cache-dir",
            self.folder / "cache",
            *words,
        ]

    def kubectl(self, *words):
        command = self.kubectl_command(*words)
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    def route(self, port, address):
        """A new pod IP, on whose `port` the server's proxy reaches that loopback address."""
        ip = next(self.pod_ips)
        (self.folder / f"routes/{ip}:{port}").write_text(address.removeprefix("127.0.0.1:"))
        return ip

    def protobuf(self, path):
        headers = {
            "Authorization": "Bearer admin-token",
            "Accept": "application/vnd.kubernetes.protobuf",
        }
        self.api.connection.request("GET", path, headers=headers)
        return self.api.connection.getresponse().read()

    def define(self, api_version, kind):
        """Serves a custom resource, whose objects may have any fields."""
        group, version = api_version.split("/")
        plural = f"{kind.lower()}s"
        path = f"/apis/{api_version}/{plural}"
        if path in self.collections:
            return
        schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        served = {"name": version, "served": True, "storage": True, "subresources": {"status": {}}}
        self.api.create(
            {
                "apiVersion": "apiextensions.k8s.io/v1",
                "kind": "CustomResourceDefinition",
                "metadata": {
                    "name": f"{plural}.{group}",
                    "annotations": {"api-approved.kubernetes.io": "unapproved"},
                },
                "spec": {
                    "group": group,
                    "scope": "Cluster" if kind in CLUSTER_SCOPED else "Namespaced",
                    "names": {"kind": kind, "plural": plural},
                    "versions": [{**served, "schema": {"openAPIV3Schema": schema}}],
                },
            }
        )
        eventually(
            lambda: (
                subprocess.run(
                    self.kubectl_command("get", "--raw", path), capture_output=True
                ).returncode
                == 0
            )
        )
        self.collections.append(path)

    def load(self, objects):
        """In order. References to earlier objects get the UIDs that the server gave those.

        Returns them with the server's creation times, which differ where a second ends meanwhile.
        A file that is to give the server's answers must have those.
        """
        uids, dated = {}, []
        for given in objects:
            item = copy.deepcopy(given)
            meta = item["metadata"]
            group = item["apiVersion"].split("/")[0]
            if "." in group and not group.endswith(".k8s.io"):
                self.define(item["apiVersion"], item["kind"])
            for reference in meta.get("ownerReferences", []) + item.get("status", {}).get(
                "reservedFor", []
            ):
                reference["uid"] = uids.get(reference["uid"], reference["uid"])
            made = self.api.create(item)["metadata"]
            uids[meta.get("uid")] = made["uid"]
            created = {"creationTimestamp": made["creationTimestamp"]}
            dated.append(given | {"metadata": given["metadata"] | created})
        self.settle()
        return dated

    def settle(self):
        """Waits until the server's cache, which xpuview reads, has caught up."""

        def versions(path):
            return {
                item["metadata"]["resourceVersion"] for item in self.api.call("GET", path)["items"]
            }

        eventually(
            lambda: all(
                versions(path) == versions(f"{path}?resourceVersion=0") for path in self.collections
            )
        )

    def clear(self):
        self.api.connection.close()  # The server may have dropped it while it was idle.
        for collection in self.collections:
            group, resource = collection.rsplit("/", 1)
            for item in self.api.call("GET", collection)["items"]:
                meta = item["metadata"]
                if (resource, meta["name"]) == ("services", "kubernetes"):
                    continue  # The server's own, which it would make again.
                scope = f"/namespaces/{meta['namespace']}" if "namespace" in meta else ""
                self.api.call(
                    "DELETE",
                    f"{group}{scope}/{resource}/{meta['name']}"
                    "?gracePeriodSeconds=0&propagationPolicy=Background",
                    allow=404,
                )
        self.settle()

    def user(self, *grants):
        """A new user's name. Each grant is (namespace or None, resources, verbs)."""
        name = f"user-{uuid.uuid4().hex[:8]}"
        group = "rbac.authorization.k8s.io"
        for index, (namespace, resources, verbs) in enumerate(grants):
            kind = "Role" if namespace else "ClusterRole"
            meta = {"name": f"{name}-{index}", **({"namespace": namespace} if namespace else {})}
            common = {"apiVersion": f"{group}/v1", "metadata": meta}
            rule = {"apiGroups": ["*"], "resources": resources, "verbs": verbs}
            self.api.create({**common, "kind": kind, "rules": [rule]})
            self.api.create(
                {
                    **common,
                    "kind": f"{kind}Binding",
                    "roleRef": {"apiGroup": group, "kind": kind, "name": meta["name"]},
                    "subjects": [{"kind": "User", "name": name}],
                }
            )
            review = {
                "spec": {
                    "user": name,
                    "resourceAttributes": {
                        "namespace": namespace,
                        "resource": resources[0],
                        "verb": verbs[0],
                    },
                }
            }
            path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
            eventually(lambda r=review, p=path: self.api.call("POST", p, r)["status"]["allowed"])
        return name

    def requests(self, action):
        """What the server's audit log has of xpuview's requests while `action` runs."""
        log = self.folder / "audit.log"
        start = log.stat().st_size
        action()
        entries = map(json.loads, log.read_bytes()[start:].splitlines())
        return [entry for entry in entries if entry.get("userAgent", "").startswith("xpuview/")]


@contextlib.contextmanager
def own_network():
    """This thread, and what it starts meanwhile, are in a new network namespace. It takes root."""
    libc, new_net = ctypes.CDLL(None, use_errno=True), 0x40000000
    with open("/proc/thread-self/ns/net") as before:
        assert libc.unshare(new_net) == 0, os.strerror(ctypes.get_errno())
        try:
            yield
        finally:
            assert libc.setns(before.fileno(), new_net) == 0, os.strerror(ctypes.get_errno())


@contextlib.contextmanager
def running_lab(**switches):
    # Not pytest's own folder: the path of a Unix socket has to be short.
    lab = Lab(tempfile.mkdtemp(prefix="lab-"))
    try:
        lab.control("up", **switches)
        yield lab
    finally:
        lab.control("down")
        shutil.rmtree(lab.folder, ignore_errors=True)
