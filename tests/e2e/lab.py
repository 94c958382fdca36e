"""A real control plane, as tests drive it."""

import json
import os
import subprocess
import uuid
from pathlib import Path

from api import Api
from harness import ROOT, eventually

COLLECTIONS = [f"/api/v1/{name}" for name in ("nodes", "pods", "events", "configmaps")] + [
    f"/apis/resource.k8s.io/v1/{name}" for name in ("resourceslices", "resourceclaims")
]


class Lab:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.kubeconfig = self.folder / "kubeconfig"
        self.authority = self.folder / "certs/apiserver.crt"

    def control(self, verb):
        subprocess.run(
            [ROOT / "tests/lab/cluster", verb, self.folder], check=True, stdout=subprocess.DEVNULL
        )
        if verb != "down":
            self.api = Api(str(self.folder))
            self.port = int((self.folder / "apiserver.port").read_text())
            self.server = f"https://127.0.0.1:{self.port}"

    def kubectl(self, *words):
        program = Path(os.environ.get("KUBE_BIN", ""), "kubectl")
        command = [
            program,
            "--kubeconfig",
            self.kubeconfig,
            "--cache-dir",
            self.folder / "cache",
            *words,
        ]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    def protobuf(self, path):
        headers = {
            "Authorization": "Bearer admin-token",
            "Accept": "application/vnd.kubernetes.protobuf",
        }
        self.api.connection.request("GET", path, headers=headers)
        return self.api.connection.getresponse().read()

    def load(self, objects):
        for item in objects:
            self.api.create(item)
        self.settle()

    def settle(self):
        """Waits until the server's cache, which xpuview reads, has caught up."""

        def versions(path):
            return {
                item["metadata"]["resourceVersion"] for item in self.api.call("GET", path)["items"]
            }

        eventually(
            lambda: all(
                versions(path) == versions(f"{path}?resourceVersion=0") for path in COLLECTIONS
            )
        )

    def clear(self):
        self.api.connection.close()  # The server may have dropped it while it was idle.
        for collection in COLLECTIONS:
            group, resource = collection.rsplit("/", 1)
            for item in self.api.call("GET", collection)["items"]:
                meta = item["metadata"]
                scope = f"/namespaces/{meta['namespace']}" if "namespace" in meta else ""
                self.api.call(
                    "DELETE",
                    f"{group}{scope}/{resource}/{meta['name']}?gracePeriodSeconds=0",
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
            rule = {"apiGroups": ["", "resource.k8s.io"], "resources": resources, "verbs": verbs}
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
