"""$XPUVIEW_COLLECTORS and its flag, by which the chart turns off what a pod has no access for."""

from agents import Agent, Host
from harness import eventually
from objects import node
from served import Served
from standins import Nvml, gpu


def test_a_collector_that_is_off_reads_nothing_and_takes_no_order(xpuview):
    host = Host(xpuview.home / "host")
    nvml = Nvml(xpuview.home / "lib", [gpu(0)])
    chosen = xpuview.using(XPUVIEW_COLLECTORS="kernel, mounts", **nvml.env)
    with (
        Served(xpuview, *xpuview.save(node("gpu-1", 1))) as server,
        Agent(chosen, server.url, host.root, "--allow-delete") as agent,
    ):
        agent.collector("kernel", "ok")
        eventually(lambda: server.client.items("nodes")["gpu-1"]["agent"] == "ok")
        done = server.client.run("delete image a --node gpu-1 --yes", status=1)
        assert "the agent's images collector is turned off" in done.stdout + done.stderr
    lines = [it for it in agent.log() if it.get("name") == "nvml"]
    assert [(it["state"], it["detail"]) for it in lines] == [("absent", "it is turned off")]


def test_an_unknown_collector_is_refused(xpuview):
    chosen = xpuview.using(XPUVIEW_COLLECTORS="nvml,gpu")
    error = chosen.error(
        "agent --endpoint 127.0.0.1:1 --node a --host-root", xpuview.home, status=2
    )
    assert "$XPUVIEW_COLLECTORS: 'gpu' is none of nvml, dcmi" in error


def test_the_flag_comes_before_the_variable(xpuview):
    host = Host(xpuview.home / "host")
    chosen = xpuview.using(XPUVIEW_COLLECTORS="gpu")
    with (
        Served(xpuview, *xpuview.save(node("gpu-1", 1))) as server,
        Agent(chosen, server.url, host.root, "--collectors", "mounts") as agent,
    ):
        assert agent.collector("kernel", "absent") == "it is turned off"
    words = "agent --endpoint 127.0.0.1:1 --node a --collectors npu --host-root"
    assert "--collectors: 'npu' is none of" in chosen.error(words, host.root, status=2)
