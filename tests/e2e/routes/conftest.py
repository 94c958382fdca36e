"""Servers of a saved cluster and of the lab."""

import pytest

from asking import ran
from harness import Xpuview, eventually
from lives import FOR_EVER
from objects import GPU, node, pod
from records import features
from scrapes import saved_with
from series import dcgm, holder
from served import Served


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    """A cluster that is small enough to work every figure out."""
    xpuview = Xpuview(tmp_path_factory.mktemp("known"))
    objects = [
        node("gpu-a", 4, labels=features("NVIDIA-A10", 4)),
        node("gpu-b", 2, labels=features("NVIDIA-A10", 2), unschedulable=True),
        node("gpu-c", 8, labels=features("NVIDIA-L4", 8), allocatable={GPU: 7}),
        ran(pod("train", "gpu-a", 2, namespace="vision"), "06:00"),
        ran(pod("chat", "gpu-a", 1, namespace="speech"), "07:00"),
        ran(pod("tune", "gpu-c", 4, namespace="vision"), "01:00", "02:30"),
        ran(pod("tune", "gpu-b", 1, namespace="speech"), "02:00", "04:00", exit_code=137),
        pod("wait", None, 8, phase="Pending", nodeSelector=features("NVIDIA-L4", "8")),
    ]
    for item in objects[5:7]:
        item["metadata"]["labels"] = {"xpuview/job-id": "order-17"}
    samples = [
        *dcgm("gpu-a", 0, 90, holder("train", "vision"), used_mib=20000),
        *dcgm("gpu-a", 1, 70, holder("train", "vision"), used_mib=10000),
        *dcgm("gpu-a", 2, 25, holder("chat", "speech")),
        *dcgm("gpu-a", 3, 0, used_mib=0),
    ]
    settings = {"currency": "EUR", "prices": [{"model": "l4", "perHour": 0.5}]} | FOR_EVER
    with Served(xpuview, *saved_with(xpuview, objects, samples), settings=settings) as server:
        eventually(lambda: server.get("/status/speech/chat")["gpus"][0]["uuid"])
        yield server


@pytest.fixture
def live(admin, small_lab):
    with Served(admin, "--no-metrics") as server:
        yield server
