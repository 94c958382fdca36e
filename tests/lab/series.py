"""What exporters publish, with the names, labels and units of the real ones."""

import uuid
from collections.abc import Iterable
from typing import NamedTuple

Labels = dict[str, str]
MIB = 1 << 20
BLANK = 9223372036854775794  # DCGM's "not supported".
# The rest of dcgm-exporter's default set, which says nothing about usage.
DCGM_OTHERS = {
    "DEV_SM_CLOCK": 1980,
    "DEV_MEM_CLOCK": 2619,
    "DEV_MEMORY_TEMP": 48,
    "DEV_TOTAL_ENERGY_CONSUMPTION": 912345678901,
    "DEV_PCIE_REPLAY_COUNTER": 0,
    "DEV_MEM_COPY_UTIL": 31,
    "DEV_ENC_UTIL": 0,
    "DEV_DEC_UTIL": 0,
    "DEV_XID_ERRORS": 0,
    "DEV_UNCORRECTABLE_REMAPPED_ROWS": 0,
    "DEV_CORRECTABLE_REMAPPED_ROWS": 0,
    "DEV_ROW_REMAP_FAILURE": 0,
    "DEV_NVLINK_BANDWIDTH_TOTAL": 0,
    "DEV_VGPU_LICENSE_STATUS": 0,
    "PROF_PIPE_TENSOR_ACTIVE": 0.25,
    "PROF_DRAM_ACTIVE": 0.31,
    "PROF_PCIE_TX_BYTES": 1234567,
    "PROF_PCIE_RX_BYTES": 7654321,
}


class Sample(NamedTuple):
    name: str
    labels: Labels
    value: float

    def __str__(self) -> str:
        labels = ",".join(f'{name}="{value}"' for name, value in self.labels.items())
        return f"{self.name}{{{labels}}} {str(self.value).replace('nan', 'NaN')}"


def exposition(samples: Iterable[Sample]) -> str:
    families: dict[str, list[str]] = {}
    for sample in samples:
        families.setdefault(sample.name, [f"# TYPE {sample.name} gauge"]).append(str(sample))
    return "".join(f"{line}\n" for lines in families.values() for line in lines)


def card_uuid(node: str, index: int) -> str:
    return f"GPU-{uuid.uuid5(uuid.NAMESPACE_DNS, f'{index}.{node}')}"


def holder(pod: str, namespace: str = "default") -> Labels:
    return {"container": "main", "namespace": namespace, "pod": pod}


def dcgm_labels(node: str, index: int, model: str) -> Labels:
    return {
        "gpu": str(index),
        "UUID": card_uuid(node, index),
        "pci_bus_id": f"00000000:{0x18 + 0x10 * index:02X}:00.0",
        "device": f"nvidia{index}",
        "modelName": model,
        "Hostname": node,
        "DCGM_FI_DRIVER_VERSION": "570.86.15",
    }


def dcgm(
    node: str,
    index: int,
    percent: float,
    labels: Labels | None = None,
    *,
    model: str = "NVIDIA A10",
    used_mib: int = 1024,
    total_mib: int = 24576,
    everything: bool = False,
) -> list[Sample]:
    """One card. With `everything`, all of the default set, and not only what xpuview shows."""
    values: dict[str, float] = {
        "DEV_GPU_UTIL": percent,
        "DEV_FB_USED": used_mib,
        "DEV_FB_FREE": total_mib - used_mib - 512,
        "DEV_FB_RESERVED": 512,
        "DEV_GPU_TEMP": 40 + index,
        "DEV_POWER_USAGE": 100.5 + index,
    }
    if everything:
        values |= DCGM_OTHERS | {"PROF_GR_ENGINE_ACTIVE": percent / 100}
    labels = dcgm_labels(node, index, model) | (labels or {})
    return [Sample(f"DCGM_FI_{name}", labels, value) for name, value in values.items()]


def dcgm_mig(node: str, index: int, instance: int, percent: float, labels: Labels) -> list[Sample]:
    """A 1g.10gb instance of an H100. It has no DEV_GPU_UTIL."""
    labels = (
        dcgm_labels(node, index, "NVIDIA H100 80GB HBM3")
        | {"GPU_I_ID": str(instance), "GPU_I_PROFILE": "1g.10gb"}
        | labels
    )
    values = {"PROF_GR_ENGINE_ACTIVE": percent / 100, "DEV_FB_USED": 1024, "DEV_FB_FREE": 8704}
    return [Sample(f"DCGM_FI_{name}", labels, value) for name, value in values.items()]


def hami_card(node: str, index: int, percent: float) -> list[Sample]:
    labels = {
        "node": node,
        "device_uuid": card_uuid(node, index),
        "device_index": str(index),
        "device_type": "NVIDIA A10",
        "zone": "vGPU",
    }
    return [
        Sample("hami_host_gpu_utilization_ratio", labels, percent),
        Sample("hami_host_gpu_memory_used_bytes", labels, 4096 * MIB),
    ]


def hami_container(node: str, index: int, percent: float, labels: Labels) -> list[Sample]:
    labels = labels | {"device_uuid": card_uuid(node, index), "vdevice_index": "0", "zone": "vGPU"}
    return [
        Sample("hami_container_device_utilization_ratio", labels, percent),
        Sample("hami_vgpu_memory_used_bytes", labels, 2048 * MIB),
        Sample("hami_vgpu_memory_limit_bytes", labels, 6144 * MIB),
    ]


def npu(index: int, percent: float, pod: str = "") -> list[Sample]:
    """A 910B3. Nothing here names the node."""
    labels = {
        "id": str(index),
        "model_name": "910B3-Ascend-V1",
        "vdie_id": f"E0766E64-20C0E5F1-27941064-AED8030A-{index:08X}",
        "pcie_bus_info": f"0000:{0x61 + index:02X}:00.0",
        "namespace": pod and "default",
        "pod_name": pod,
        "container_name": pod and "main",
    }
    values = {
        "utilization": percent,
        "hbm_used_memory": 4096,
        "hbm_total_memory": 65536,
        "temperature": 45,
        "power": 90.5,
    }
    return [Sample(f"npu_chip_info_{name}", labels, value) for name, value in values.items()]


def exporter_target(node: str, instance: str, app: str = "nvidia-dcgm-exporter") -> Labels:
    """The labels that the Prometheus operator gives to an exporter's pod."""
    return {
        "job": app,
        "instance": instance,
        "service": app,
        "endpoint": "metrics",
        "namespace": "gpu-operator",
        "pod": f"{app}-{node}",
        "container": app,
    }


def as_scraped(samples: Iterable[Sample], target: Labels) -> list[Sample]:
    """What Prometheus stores of one scrape without honor_labels."""

    def merged(labels: Labels) -> Labels:
        return {f"exported_{k}" if k in target else k: v for k, v in labels.items()} | target

    stored = [sample._replace(labels=merged(sample.labels)) for sample in samples]
    return [*stored, Sample("up", target, 1)]
