"""A small client for the API server that `cluster up` starts."""

import http.client
import json
import ssl
import time
from pathlib import Path
from typing import Any

Object = dict[str, Any]
CLUSTER_SCOPED = {
    "Node",
    "Namespace",
    "PersistentVolume",
    "PriorityClass",
    "ResourceSlice",
    "DeviceClass",
    "DeviceTaintRule",
    "Device",
    "CustomResourceDefinition",
    "RuntimeClass",
    "StorageClass",
    "ClusterRole",
    "ClusterRoleBinding",
}


def plural(kind: str) -> str:
    if kind == "Endpoints":
        return "endpoints"
    return f"{kind.lower()}{'es' if kind.endswith('s') else 's'}"


class Api:
    def __init__(self, folder: str) -> None:
        trust = ssl.create_default_context(cafile=f"{folder}/certs/apiserver.crt")
        port = int(Path(folder, "apiserver.port").read_text())
        self.connection = http.client.HTTPSConnection("127.0.0.1", port, context=trust)
        self.namespaces = {"default", "kube-system"}
        self.last_used = time.monotonic()

    def call(
        self, method: str, path: str, body: Object | None = None, allow: int = 0, tries: int = 60
    ) -> Object:
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": "Bearer admin-token", "Content-Type": kind}
        if time.monotonic() - self.last_used > 30:  # The server drops a connection that is idle.
            self.connection.close()
        self.last_used = time.monotonic()
        self.connection.request(method, path, json.dumps(body) if body else None, headers)
        reply = self.connection.getresponse()
        answer: Object = json.loads(reply.read())
        if reply.status == 429 and tries > 1:  # A server that has just started says so.
            time.sleep(0.5)
            return self.call(method, path, body, allow, tries - 1)
        if reply.status >= 300 and reply.status != allow:
            raise RuntimeError(f"{method} {path}: {answer.get('message')}")
        return answer

    def ensure_namespace(self, name: str) -> None:
        if name not in self.namespaces:
            self.call("POST", "/api/v1/namespaces", {"metadata": {"name": name}}, allow=409)
            self.namespaces.add(name)

    def create(self, item: Object) -> Object:
        """Creates the object, then sets its status as a kubelet or a scheduler would."""
        version, kind, meta = item["apiVersion"], item["kind"], item["metadata"]
        path = f"/apis/{version}" if "/" in version else f"/api/{version}"
        if kind not in CLUSTER_SCOPED:
            self.ensure_namespace(meta.get("namespace", "default"))
            path += f"/namespaces/{meta.get('namespace', 'default')}"
        path += f"/{plural(kind)}"
        server_owned = ("uid", "resourceVersion", "managedFields", "deletionTimestamp")
        made = self.call(
            "POST",
            path,
            {**item, "metadata": {k: v for k, v in meta.items() if k not in server_owned}},
        )
        if "status" in item:
            made = self.call(
                "PATCH",
                f"{path}/{meta['name']}/status?fieldManager=kubelet",
                {"status": item["status"]},
            )
        if "deletionTimestamp" in meta:
            # Long enough that the pod stays in Terminating, as no kubelet ends it.
            self.call("DELETE", f"{path}/{meta['name']}?gracePeriodSeconds=3600")
        return made
