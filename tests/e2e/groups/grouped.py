"""A cluster of three pools, and the ways to define its groups."""

import json
import time

from objects import node, pod

MAP = "/api/v1/namespaces/kube-system/configmaps/xpuview-groups"
HOUR = 3600
TRAIN = {"name": "train", "nodes": "pool=train", "purpose": "training"}
SERVE = {"name": "serve", "nodes": "pool=serve", "purpose": "inference"}
RULES = {"namespaces": ["vision"], "cpuLimit": 1.5, "timeouts": {"run": "1d"}}


def started(item, hours_ago):
    moment = time.gmtime(time.time() - hours_ago * HOUR)
    item["status"]["startTime"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", moment)
    return item


def cluster():
    """Under RULES, `long` runs too long, `guest` is foreign, and `web` takes too much CPU."""
    return [
        node("t-1", 4, labels={"pool": "train", "nvidia.com/gpu.product": "NVIDIA-A10"}),
        node("t-2", 4, labels={"pool": "train", "nvidia.com/gpu.product": "NVIDIA-A10"}),
        node("s-1", 2, labels={"pool": "serve", "nvidia.com/gpu.product": "Tesla-T4"}),
        node("cpu-1"),
        started(pod("long", "t-1", 2, limits={"cpu": 8}, namespace="vision"), 30),
        started(pod("guest", "t-2", 1, namespace="speech"), 2),
        started(pod("web", "t-2", limits={"cpu": 48}, namespace="kube-system"), 900),
        started(pod("chat", "s-1", 1, namespace="speech"), 900),
        pod("over", "t-1", 1, limits={"cpu": 99}, namespace="speech", phase="Succeeded"),
    ]


def text_of(*groups):
    return json.dumps({"groups": groups})


def config_map(data, name="xpuview-groups", namespace="kube-system"):
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": name, "namespace": namespace},
        "data": data if isinstance(data, dict) else {"groups.yaml": data},
    }


def settings(xpuview, *groups, **more):
    path = xpuview.home / "settings.json"
    path.write_text(json.dumps({"groups": groups} | more))
    return "--settings", path


def membership(answer):
    return {item["name"]: item["group"] for item in answer["items"]}


def complaints(answer):
    """The code and message of each warning about groups."""
    return [
        (one["code"], one["message"]) for one in answer["warnings"] if one["source"] == "groups"
    ]


DEFINED = {"t-1": "train", "t-2": "train", "s-1": "serve", "cpu-1": "default"}
UNDEFINED = dict.fromkeys(DEFINED, "default")
UNKNOWN = dict.fromkeys(DEFINED)
