"""With no flag, readings are found in the cluster and read through the real API server's proxy."""

import contextlib
import time

import pytest

from exporter import Crowd, Exporter, Reply, hang, refusing_address
from gateway import gateway
from objects import node, pod
from prometheus import Prometheus
from readings import (
    MEASURED,
    assert_measured,
    complaints,
    exporter_pod,
    measured,
    measured_cluster,
    measured_samples,
    unmeasured,
)
from series import as_scraped, dcgm, exporter_target, exposition, npu

READ = (None, ["nodes", "pods"], ["list", "get"])
OPERATED = {"operated-prometheus": "true"}


@pytest.fixture(scope="module")
def prometheus():
    """Back-filled, as a first scrape takes seconds, and on past the end of these tests."""
    samples = as_scraped(measured_samples(), exporter_target("gpu-a", "198.51.100.1:9400"))
    now = int(time.time())
    history = ((when, one) for when in range(now - 600, now + 1800, 30) for one in samples)
    with Prometheus(history=history) as server:
        yield server.wait()


@pytest.fixture
def exporter():
    with Exporter(exposition(measured_samples())) as server:
        yield server


def listening(lab, item, port, address):
    """The pod, whose `port` leads to that loopback address."""
    ip = lab.route(port, address)
    item["spec"]["containers"][0]["ports"] = [{"name": "metrics", "containerPort": port}]
    item["status"] |= {
        "podIP": ip,
        "podIPs": [{"ip": ip}],
        "conditions": [{"type": "Ready", "status": "True"}],
    }
    return item


def service(lab, labels, address, port=9090, name="metrics-store"):
    """With its pod and its endpoints, which no controller is here to make."""
    behind = listening(lab, pod(name, "gpu-a", namespace="monitoring"), port, address)
    meta = {"name": name, "namespace": "monitoring", "labels": labels}
    ports = [{"name": "web", "port": port}]
    reference = {"kind": "Pod", "name": name, "namespace": "monitoring"}
    subset = {"addresses": [{"ip": behind["status"]["podIP"], "targetRef": reference}]}
    common = {"apiVersion": "v1", "metadata": meta}
    return [
        behind,
        {**common, "kind": "Service", "spec": {"ports": ports}},
        {**common, "kind": "Endpoints", "subsets": [subset | {"ports": ports}]},
    ]


def dcgm_pod(lab, address, on="gpu-a", **more):
    return listening(lab, exporter_pod(on, **more), 9400, address)


def states(xpuview, kind, *flags):
    items = xpuview.json("sources", *flags)["items"]
    return sorted(item["state"] for item in items if item["kind"] == kind)


@pytest.mark.parametrize(
    ("label", "value", "port"),
    [
        ("kubernetes.io/service-name", "prometheus-admin", 9335),
        ("kubernetes.io/service-name", "prometheus-server", 9090),
        ("kubernetes.io/name", "Prometheus", 9090),
        ("operated-prometheus", "true", 9090),
        ("app.kubernetes.io/name", "prometheus", 80),
    ],
)
def test_a_service_is_found_by_its_label(admin, lab, prometheus, label, value, port):
    lab.load([*measured_cluster(), *service(lab, {label: value}, prometheus.address, port)])
    assert_measured(admin)


def test_a_service_comes_before_exporter_pods_and_a_flag_before_both(
    admin, lab, prometheus, exporter
):
    with Exporter(gateway(prometheus.address)) as front:
        found = [*service(lab, OPERATED, front.address), dcgm_pod(lab, exporter.address)]
        lab.load([*measured_cluster(), *found])
        assert_measured(admin, "--prometheus", prometheus.url)
        assert_measured(admin.using(PROMETHEUS_ADDRESS=prometheus.url))
        admin.run("cards --no-metrics")
        admin.run("nodes")
        assert front.requests == []
        assert_measured(admin)
        assert states(admin, "prometheus") == ["ok"]
    assert front.requests and exporter.requests == []


def test_other_services_are_left_alone(admin, lab, exporter):
    labels = {"app.kubernetes.io/name": "prometheus-node-exporter"}
    lab.load([*measured_cluster(), *service(lab, labels, exporter.address)])
    unmeasured(admin, ())
    assert states(admin, "prometheus") == ["absent"]
    assert exporter.requests == []


def test_a_service_that_is_down_is_a_warning(admin, lab):
    with refusing_address() as address:
        lab.load([*measured_cluster(), *service(lab, OPERATED, address)])
        assert "metrics-store" in unmeasured(admin, ())["unavailable"]
        assert states(admin, "prometheus") == ["failed"]


def test_the_right_to_a_services_proxy_is_named(admin, lab, prometheus):
    lab.load([*measured_cluster(), *service(lab, OPERATED, prometheus.address)])
    grants = [READ, (None, ["services"], ["list"])]
    user = ("--as", lab.user(*grants))
    assert "services/proxy" in unmeasured(admin, user)["forbidden"]
    assert states(admin, "prometheus", *user) == ["forbidden"]
    assert_measured(admin, "--as", lab.user(*grants, ("monitoring", ["services/proxy"], ["get"])))


def test_the_clusters_token_is_not_sent_to_a_prometheus(admin, lab, prometheus):
    lab.load(measured_cluster())
    with Exporter(gateway(prometheus.address)) as front:
        assert_measured(admin, "--prometheus", front.url)
    assert {request.headers["Authorization"] for request in front.requests} == {None}


def test_running_exporter_pods_of_each_vendor_are_read(admin, lab, exporter):
    chips = exposition([*npu(0, 70, "infer"), *npu(1, 0)])
    with Exporter(chips) as ascend, Exporter("") as ended:
        lab.load(
            [
                *measured_cluster(),
                dcgm_pod(lab, exporter.address),
                node("cpu-a"),
                dcgm_pod(lab, ended.address, "cpu-a", phase="Failed"),
                node("npu-a", resources={"huawei.com/Ascend910": 2}),
                pod("infer", "npu-a", limits={"huawei.com/Ascend910": 1}),
                listening(lab, exporter_pod("npu-a", "npu-exporter"), 8082, ascend.address),
            ]
        )
        answer = admin.json("cards")
    assert measured(answer) == MEASURED | {("npu-a", 0): (0.7, ["infer"]), ("npu-a", 1): (0, [])}
    assert [request.path for request in exporter.requests + ascend.requests] == ["/metrics"] * 2
    assert ended.requests == []


def test_the_right_to_a_pods_proxy_is_named(admin, lab, exporter):
    lab.load([*measured_cluster(), dcgm_pod(lab, exporter.address)])
    assert "pods/proxy" in unmeasured(admin, ("--as", lab.user(READ)))["forbidden"]
    # Without the right to list Services, too.
    answer = admin.json("cards --as", lab.user(READ, ("gpu-operator", ["pods/proxy"], ["get"])))
    assert measured(answer) == MEASURED


def test_exporters_that_fail_leave_the_others_readings(admin, lab, exporter):
    with Exporter(hang) as slow, refusing_address() as refusing:
        failing = {"gpu-refusing": refusing, "gpu-slow": slow.address}
        lab.load([*measured_cluster(), dcgm_pod(lab, exporter.address)])
        lab.load(one for on, at in failing.items() for one in (node(on, 1), dcgm_pod(lab, at, on)))
        answer = admin.json("cards --metrics-timeout 3s")
    assert measured(answer) == MEASURED | {(on, None): (None, []) for on in failing}
    assert "unavailable" in complaints(answer)


def test_sources_names_the_exporter_that_fails(admin, lab, exporter):
    with Exporter(lambda _: Reply("DCGM is not ready", 500)) as broken:
        pods = [dcgm_pod(lab, exporter.address), dcgm_pod(lab, broken.address, "gpu-b")]
        lab.load([*measured_cluster(), node("gpu-b", 1), *pods])
        items = admin.json("sources")["items"]
    exporters = {item["node"]: item for item in items if item["kind"] == "exporter"}
    assert {on: item["state"] for on, item in exporters.items()} == {
        "gpu-a": "ok",
        "gpu-b": "failed",
    }
    assert "500" in exporters["gpu-b"]["detail"] and exporters["gpu-b"]["next"]


def test_many_exporter_pods_are_read_a_few_at_a_time(admin, lab):
    names = [f"gpu-{number:02}" for number in range(36)]
    crowd = Crowd()
    with contextlib.ExitStack() as stack:
        objects = []
        for percent, on in enumerate(names):
            server = stack.enter_context(Exporter(crowd.serving(exposition(dcgm(on, 0, percent)))))
            objects += [node(on, 1), dcgm_pod(lab, server.address, on)]
        lab.load(objects)
        answer = admin.json("cards --metrics-timeout 2m")
    assert measured(answer) == {(on, 0): (percent / 100, []) for percent, on in enumerate(names)}
    assert 1 < crowd.most <= 16


def test_top_job_follows_a_jobs_readings(admin, lab, exporter):
    job = {"apiVersion": "batch/v1", "kind": "Job", "name": "tune", "uid": "1", "controller": True}
    worker = pod("train", "gpu-a", 1, meta={"ownerReferences": [job]})
    lab.load([measured_cluster()[0], worker, dcgm_pod(lab, exporter.address)])
    with admin.follow("top job tune -r") as follower:
        follower.expect(r"train +Running .* 87\.0% +20000\.0/24576\.0\(MiB\)")
        exporter.answer = exposition(measured_samples(12))
        follower.expect(r"train +Running .* 12\.0%")
