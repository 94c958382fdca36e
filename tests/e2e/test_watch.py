"""Following a real cluster as it changes."""

import json
import os

from harness import eventually, skip_unless, table
from objects import GPU, container, node, pod

SEPARATOR = r"^-{25} \d{4}-\d\d-\d\d \d\d:\d\d:\d\d -{37}$"


def test_refresh_follows_one_watch(admin, small_lab):
    def follow():
        with admin.follow("top node -r") as top:
            top.expect(r"^3/6 ")
            top.expect(SEPARATOR)
            small_lab.load([pod("new", "gpu-b", 2), node("gpu-c", 4)])
            top.expect(r"^5/10 ")
            small_lab.api.call(
                "PATCH",
                "/api/v1/namespaces/default/pods/new/status",
                {"status": {"phase": "Failed"}},
            )
            top.expect(r"^3/10 ")

    asked = [
        entry["verb"]
        for entry in small_lab.requests(follow)
        if entry["objectRef"]["resource"] == "pods"
    ]
    assert asked == ["list", "watch"]


def test_refresh_of_one_node_sees_a_pod_being_bound(admin, small_lab):
    small_lab.load([pod("waiting", None, 1, phase="Pending")])
    with admin.follow("top node -d -r gpu-b") as top:
        top.expect("Allocated GPUs: 0")
        binding = {"metadata": {"name": "waiting"}, "target": {"name": "gpu-b"}}
        small_lab.api.call("POST", "/api/v1/namespaces/default/pods/waiting/binding", binding)
        top.expect("Allocated GPUs: 1")


def test_a_watch_prints_each_change_that_shows(admin, small_lab):
    path = "/api/v1/namespaces/vision/pods/train"
    with admin.follow("pods -n vision -w -o json") as watch:
        assert json.loads(watch.expect("."))["share"] == 2
        small_lab.api.call("PATCH", path, {"metadata": {"annotations": {"unseen": "change"}}})
        small_lab.load([pod("no-cards", "gpu-a", namespace="vision"), pod("elsewhere", "gpu-a", 1)])
        small_lab.api.call("PATCH", f"{path}/status", {"status": {"phase": "Succeeded"}})
        ended = json.loads(watch.expect("."))
        assert (ended["name"], ended["phase"], ended["share"], ended["deleted"]) == (
            "train",
            "Succeeded",
            0,
            False,
        )
        small_lab.api.call("DELETE", path)
        watch.expect('"deleted":true')


def test_losing_a_label_is_not_being_deleted(admin, small_lab):
    path = "/api/v1/namespaces/vision/pods/train"
    with admin.follow("pods -A -w -l job=train") as watch:
        watch.expect("train .* Running")
        small_lab.api.call("PATCH", path, {"metadata": {"labels": {"job": "other"}}})
        watch.expect("train .* Unselected .* N/A")
        small_lab.api.call("PATCH", path, {"metadata": {"labels": {"job": "train"}}})
        watch.expect("train .* Running")
        small_lab.api.call("DELETE", f"{path}?gracePeriodSeconds=0")
        watch.expect("train .* Deleted")


def test_a_watch_says_when_it_is_stale_and_outlives_a_restart(admin, small_lab):
    with admin.follow("top node -r") as top, admin.follow("pods -A -w") as pods:
        top.expect(r"^3/6 ")
        pods.expect("train .* Running")
        small_lab.control("restart")
        top.expect("warning: pods are as of")
        top.expect("warning: stale: these figures are as of")
        small_lab.load([pod("after", "gpu-b", 1)])
        top.expect(r"^4/6 ")
        pods.expect("after .* Running")
        if not any("current again" in line for line in top.seen):
            top.expect("current again")


def test_a_file_is_printed_once(xpuview):
    assert "prints once" in xpuview.run("top node -r --demo").stderr
    assert table(xpuview.text("pods -w --demo"))[0]["NAME"] == "chat-0"


def test_a_job_on_a_real_kubelet(xpuview, request):
    skip_unless(os.geteuid() == 0, "a real kubelet takes root")
    lab = request.getfixturevalue("own_lab")
    lab.control("scheduler")
    lab.control("node")
    xpuview = xpuview.using(KUBECONFIG=lab.kubeconfig)

    def cards():
        return xpuview.items("nodes")["gpu-1"]["cards"]

    eventually(lambda: cards() == {"total": 4, "held": 0, "free": 3, "unhealthy": 1, "exact": True})
    job = pod("job", None, hostNetwork=True, restartPolicy="Never", terminationGracePeriodSeconds=1)
    del job["status"]
    job["spec"]["containers"] = [container("main", {GPU: 2}, imagePullPolicy="Never")]
    with xpuview.follow("pods -w") as watch:
        lab.api.create(job)
        watch.expect(r"^job +1/1 +Running +0 .* gpu-1 +N/A +2 +nvidia.com/gpu=2")
        assert cards() == {"total": 4, "held": 2, "free": 1, "unhealthy": 1, "exact": False}
        described = xpuview.text("describe node gpu-1")
        assert "2 (66%)" in described and "NodeHasSufficientMemory" in described
        lab.api.call("DELETE", "/api/v1/namespaces/default/pods/job")
        watch.expect("Terminating")
        eventually(lambda: cards()["held"] == 0)
