"""What each scheme writes into the API, in the shapes that a real API server accepts."""

import copy
import json

from objects import GPU, amounts, container, node, pod

DRA = "resource.k8s.io/v1"
NVIDIA = "gpu.nvidia.com"
HAMI_NODE = "hami.io/node-nvidia-register"
HAMI_POD = "hami.io/vgpu-devices-allocated"
KOORDINATOR = "scheduling.koordinator.sh/device-allocated"
MOUNTED = "huawei.com/AscendReal"


def features(product, count, **more):
    """The labels of GPU feature discovery."""
    labels = {"product": product, "count": count, **more}
    return {f"nvidia.com/gpu.{key.replace('_', '-')}": value for key, value in labels.items()}


def csv_register(*uuids, memory=24576, cores=100, model="NVIDIA-NVIDIA A10", slots=10, sick=()):
    return "".join(
        f"{uuid},{slots},{memory},{cores},{model},0,{str(uuid not in sick).lower()},{index},hami-core:"
        for index, uuid in enumerate(uuids)
    )


def json_register(*uuids, memory=24576, cores=100, model="NVIDIA A10", slots=10, sick=()):
    entries = [
        {"id": uuid, "index": index, "count": slots, "devmem": memory, "devcore": cores}
        | {"type": model, "health": uuid not in sick}
        for index, uuid in enumerate(uuids)
    ]
    return json.dumps([{key: value for key, value in entry.items() if value} for entry in entries])


def hami_node(name, *uuids, notes=None, labels=None, allocatable=None, **register):
    return node(
        name,
        register.get("slots", 10) * len(uuids),
        notes={HAMI_NODE: csv_register(*uuids, **register), **(notes or {})},
        labels=labels,
        allocatable=allocatable,
    )


def hami_pod(name, on, record, *, notes=None, **more):
    return pod(name, on, 1, notes={HAMI_POD: record, **(notes or {})}, **more)


def kai_reservation(on, group, uuid=None):
    return pod(
        f"gpu-reservation-{on}-{group}",
        on,
        1,
        namespace="kai-resource-reservation",
        labels={"runai-gpu-group": group},
        notes={"run.ai/reserve_for_gpu_index": uuid} if uuid else None,
    )


def koordinator_amounts(percent, **more):
    names = {"gpu-core": percent, "gpu-memory-ratio": percent, **more}
    return {f"koordinator.sh/{name}": amount for name, amount in names.items()}


def koordinator_pod(name, on, percent, *minors, **more):
    parts = [{"minor": m, "resources": amounts(koordinator_amounts(percent))} for m in minors]
    return pod(
        name,
        on,
        limits=koordinator_amounts(percent * max(1, len(minors))),
        notes={KOORDINATOR: json.dumps({"gpu": parts})} if minors else None,
        **more,
    )


def inventory(name, *healths):
    resources = amounts(koordinator_amounts(100) | {"koordinator.sh/gpu-memory": "80Gi"})
    gpus = [
        {
            "type": "gpu",
            "id": f"GPU-{name}-{minor}",
            "minor": minor,
            "health": health,
            "resources": resources,
        }
        for minor, health in enumerate(healths)
    ]
    return {
        "apiVersion": "scheduling.koordinator.sh/v1alpha1",
        "kind": "Device",
        "metadata": {"name": name},
        "spec": {"devices": [*gpus, {"type": "rdma", "minor": 0, "health": True}]},
    }


def device_info(name, lists, **data):
    """Ascend's ConfigMap. `lists` are by resource name without its domain."""
    listed = {f"huawei.com/{key}": value for key, value in lists.items()}
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {
            "name": f"mindx-dl-deviceinfo-{name}",
            "namespace": "kube-system",
            "labels": {"mx-consumer-cim": "true"},
        },
        "data": {"DeviceInfoCfg": json.dumps({"DeviceInfo": {"DeviceList": listed}}), **data},
    }


def base_devices(*names):
    return {"baseDeviceInfos": json.dumps({name: {"IP": "10.9.8.7"} for name in names})}


def values(named):
    return {name: {"value": str(amount)} for name, amount in named.items()}


def device(name, *, capacity=None, consumes=None, taint=None, shared=False, **attributes):
    """`consumes` is (counter set, amounts), and `taint` an effect."""
    kinds = {bool: "bool", int: "int", str: "string"}
    attributes = {
        ("resource.kubernetes.io/pciBusID" if key == "pci" else key): {kinds[type(value)]: value}
        for key, value in attributes.items()
    }
    optional = {
        "capacity": values(capacity or {}),
        "consumesCounters": consumes
        and [{"counterSet": consumes[0], "counters": values(consumes[1])}],
        "taints": taint and [{"key": "gpu.nvidia.com/xid", "value": "79", "effect": taint}],
        "allowMultipleAllocations": shared,
    }
    return {"name": name, "attributes": attributes} | {k: v for k, v in optional.items() if v}


def gpu(index, uuid=None, **more):
    defaults = {
        "type": "gpu",
        "productName": "NVIDIA H100 80GB HBM3",
        "capacity": {"memory": "80Gi"},
    }
    return device(f"gpu-{index}", uuid=uuid or f"GPU-{index}", **(defaults | more))


def mig(index, profile, start, parent=None, **more):
    return device(
        f"gpu-{index}-mig-{profile.replace('.', '')}-9-{start}",
        type="mig",
        parentUUID=parent or f"GPU-{index}",
        productName="NVIDIA H100 80GB HBM3",
        profile=profile,
        **more,
    )


def resource_slice(on, *devices, driver=NVIDIA, generation=1, of=1, part=0, counters=None, **spec):
    spec = {"nodeName": on} | spec
    if counters:
        spec["sharedCounters"] = [
            {"name": name, "counters": values(c)} for name, c in counters.items()
        ]
    return {
        "apiVersion": DRA,
        "kind": "ResourceSlice",
        "metadata": {"name": f"{on}-{driver}-{generation}-{part}"},
        "spec": {
            "driver": driver,
            "pool": {"name": on, "generation": generation, "resourceSliceCount": of},
            "devices": list(devices),
            **{key: value for key, value in spec.items() if value},
        },
    }


def claim(
    name, pool, *devices, users=(), driver=NVIDIA, namespace="default", request=None, **result
):
    """With no devices it is not allocated. `result` is added to each device's."""
    wanted = {"deviceClassName": driver, "count": len(devices) or 1} | (request or {})
    results = [
        {"request": "gpu", "driver": driver, "pool": pool, "device": one, **result}
        for one in devices
    ]
    reserved = [{"resource": "pods", "name": user, "uid": f"uid-{user}"} for user in users]
    status = {"allocation": {"devices": {"results": results}}, "reservedFor": reserved}
    return {
        "apiVersion": DRA,
        "kind": "ResourceClaim",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {"devices": {"requests": [{"name": "gpu", "exactly": wanted}]}},
        **({"status": status} if devices else {}),
    }


def consuming(number, **capacity):
    """The part of a result that takes some of a shareable device."""
    return {
        "shareID": f"00000000-0000-4000-8000-{number:012}",
        "consumedCapacity": amounts(capacity),
    }


def claiming_pod(name, on, claim_name, **more):
    main = container("main", {})
    main["resources"]["claims"] = [{"name": "gpu"}]
    claims = [{"name": "gpu", "resourceClaimName": claim_name}]
    return pod(
        name, on, meta={"uid": f"uid-{name}"}, containers=[main], resourceClaims=claims, **more
    )


def device_class(name, expression, **spec):
    return {
        "apiVersion": DRA,
        "kind": "DeviceClass",
        "metadata": {"name": name},
        "spec": {"selectors": [{"cel": {"expression": expression}}], **spec},
    }


def taint_rule(name, effect, **selector):
    return {
        "apiVersion": "resource.k8s.io/v1alpha3",
        "kind": "DeviceTaintRule",
        "metadata": {"name": name},
        "spec": {
            "deviceSelector": selector,
            "taint": {"key": "example.com/repair", "effect": effect},
        },
    }


def in_version(item, version):
    """A slice or a claim in an older version of the API. Other objects stay as they are."""
    if not item["kind"].startswith("Resource"):
        return item
    item = copy.deepcopy(item) | {"apiVersion": f"resource.k8s.io/{version}"}
    if version == "v1beta1" and item["kind"] == "ResourceSlice":
        devices = item["spec"]["devices"]
        devices[:] = [{"name": device.pop("name"), "basic": device} for device in devices]
    if version == "v1beta1" and item["kind"] == "ResourceClaim":
        for request in item["spec"]["devices"]["requests"]:
            request.update(request.pop("exactly"))
    return item


def owned_by(api_version, kind, name):
    """The part of an object's metadata that names its controller."""
    reference = {"apiVersion": api_version, "kind": kind, "name": name, "uid": f"uid-{kind}-{name}"}
    return {"ownerReferences": [reference | {"controller": True}]}


def workload(api_version, kind, name, *, owner=None, labels=None, namespace="default", **body):
    meta = {
        "name": name,
        "namespace": namespace,
        "uid": f"uid-{kind}-{name}",
        "labels": labels or {},
    }
    return {
        "apiVersion": api_version,
        "kind": kind,
        "metadata": meta | (owned_by(*owner) if owner else {}),
        **body,
    }


def template(gpus, labels=None, **spec):
    containers = [container("main", {GPU: gpus})]
    return {"metadata": {"labels": labels or {}}, "spec": {"containers": containers, **spec}}


def job(name, gpus=1, *, owner=None, labels=None, **spec):
    spec = {"template": template(gpus, restartPolicy="Never")} | spec
    return workload("batch/v1", "Job", name, owner=owner, labels=labels, spec=spec)


def pod_group(name, queue, phase="Running", *, owner=None, **spec):
    return workload(
        "scheduling.volcano.sh/v1beta1",
        "PodGroup",
        name,
        owner=owner,
        spec={"queue": queue, **spec},
        status={"phase": phase},
    )
