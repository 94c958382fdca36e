"""Small Kubernetes objects that a real API server accepts."""

GPU = "nvidia.com/gpu"


def amounts(resources):
    return {name: str(amount) for name, amount in resources.items()}


def node(
    name, gpus=0, *, resources=None, allocatable=None, labels=None, notes=None, ready="True", **spec
):
    capacity = amounts(
        {"cpu": 16, "memory": "64Gi", "pods": 110}
        | ({GPU: gpus} if gpus else {})
        | (resources or {})
    )
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": name,
            "labels": amounts(labels or {}),
            **({"annotations": amounts(notes)} if notes else {}),
        },
        "spec": spec,
        "status": {
            "capacity": capacity,
            "allocatable": capacity | amounts(allocatable or {}),
            "conditions": [{"type": "Ready", "status": ready}],
            "addresses": [{"type": "InternalIP", "address": "192.0.2.1"}],
        },
    }


def container(name, limits, **more):
    return {
        "name": name,
        "image": "localhost/train:1",
        "resources": {"limits": amounts(limits)},
        **more,
    }


def pod(
    name,
    on,
    gpus=0,
    *,
    limits=None,
    namespace="default",
    phase="Running",
    meta=None,
    notes=None,
    labels=None,
    **spec,
):
    wanted = ({GPU: gpus} if gpus else {}) | (limits or {})
    meta = (meta or {}) | {
        key: amounts(value) for key, value in (("annotations", notes), ("labels", labels)) if value
    }
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "namespace": namespace, **meta},
        "spec": {
            "containers": [container("main", wanted)],
            **({"nodeName": on} if on else {}),
            **spec,
        },
        "status": {"phase": phase},
    }


def event(name, about, message, **more):
    return {
        "apiVersion": "v1",
        "kind": "Event",
        "metadata": {"name": name, "namespace": "default"},
        "involvedObject": {"kind": "Node", "name": about, "uid": about},
        "type": "Warning",
        "reason": "Trouble",
        "source": {"component": "kubelet"},
        "message": message,
        **more,
    }


def listing(kind, items, **metadata):
    """A list as the API server sends it: its items name no kind."""
    bare = [
        {key: value for key, value in item.items() if key not in ("kind", "apiVersion")}
        for item in items
    ]
    return {
        "kind": f"{kind}List",
        "apiVersion": "v1",
        "metadata": {"resourceVersion": "7", **metadata},
        "items": bare,
    }


def small_cluster():
    return [
        node("gpu-a", 4, labels={"pool": "train", "nvidia.com/gpu.product": "NVIDIA-A10"}),
        node("gpu-b", 2, labels={"pool": "serve"}),
        pod("train", "gpu-a", 2, namespace="vision", meta={"labels": {"job": "train"}}),
        pod("chat", "gpu-a", 1, namespace="speech"),
        pod("web", "gpu-b", limits={"cpu": 1}, namespace="vision"),
        pod("done", "gpu-b", 2, namespace="speech", phase="Succeeded"),
    ]


def assert_small_cluster(items):
    assert {name: item["cards"] for name, item in items.items()} == {
        "gpu-a": {"total": 4, "held": 3, "free": 1, "unhealthy": 0, "exact": True},
        "gpu-b": {"total": 2, "held": 0, "free": 2, "unhealthy": 0, "exact": True},
    }
