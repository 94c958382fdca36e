"""On seeded random clusters in a real API server, xpuview agrees with kubectl and with itself."""

import os
import re
import subprocess

import pytest

from harness import BINARY, Xpuview, cells, table
from objects import node, pod
from random_cluster import RandomCluster

SEEDS = range(int(os.environ.get("XPUVIEW_SEEDS", "4")))
AGE = re.compile(r"\b(?:\d+[ydhms]){1,2}\b")
SECONDS = {"y": 365 * 86400, "d": 86400, "h": 3600, "m": 60, "s": 1}


@pytest.fixture(scope="module", params=SEEDS)
def filled(request, shared_lab, tmp_path_factory):
    shared_lab.clear()
    shared_lab.load(RandomCluster(request.param).objects)
    return shared_lab, Xpuview(tmp_path_factory.mktemp("home"), KUBECONFIG=shared_lab.kubeconfig)


def seconds(age):
    return sum(int(count) * SECONDS[unit] for count, unit in re.findall(r"(\d+)(\w)", age))


def assert_between(before, ours, after):
    """Texts from three moments: the same but for ages that moved on meanwhile."""
    assert AGE.sub("AGE", ours) == AGE.sub("AGE", before)
    for early, age, late in zip(*map(AGE.findall, (before, ours, after)), strict=True):
        # Our clock has whole seconds, and kubectl's has fractions.
        assert age in (early, late) or seconds(early) < seconds(age) < seconds(late), (
            before,
            ours,
            after,
        )


def section(description, title):
    body = re.search(rf"(?m)^{title}:.*\n((?:  .*\n)*)", description)[1]
    return [cells(line) for line in body.splitlines() if not line.lstrip().startswith(("(", "--"))]


def allocated(description):
    return {name: rest for name, *rest in section(description, "Allocated resources")[1:]}


def test_pods_read_as_in_kubectl(filled):
    lab, xpuview = filled
    before = table(lab.kubectl("get", "pods", "-A"))
    ours = table(xpuview.text("pods --all -A"))
    after = table(lab.kubectl("get", "pods", "-A"))
    assert len(ours) == 120
    assert len({row["STATUS"] for row in ours}) > 10
    for rows in zip(before, ours, after, strict=True):
        assert_between(*(" | ".join(row[heading] for heading in before[0]) for row in rows))


def test_allocated_resources_are_kubectls(filled):
    lab, xpuview = filled
    for name in xpuview.items("nodes"):
        theirs = allocated(lab.kubectl("describe", "node", name))
        ours = allocated(xpuview.text("describe node", name))
        assert {"cpu", "memory", "ephemeral-storage", "hugepages-2Mi"} <= theirs.keys()
        for resource, sums in theirs.items():
            # kubectl gives no percentage for an accelerator, and 0% of nothing where we say N/A.
            if "/" in resource or "(N/A)" in ours[resource][0]:
                assert [s.split()[0] for s in ours[resource]] == [s.split()[0] for s in sums], (
                    name,
                    resource,
                )
            else:
                assert ours[resource] == sums, (name, resource)


def test_events_are_kubectls(filled):
    lab, xpuview = filled
    count = 0
    for name in xpuview.items("nodes"):
        before = section(lab.kubectl("describe", "node", name), "Events")
        ours = section(xpuview.text("describe node", name), "Events")
        after = section(lab.kubectl("describe", "node", name), "Events")
        count += len(ours[1:])
        for rows in zip(
            *(sorted(rows, key=lambda row: row[-1]) for rows in (before, ours, after)), strict=True
        ):
            assert_between(*map(" | ".join, rows))
    assert count == 12


def test_every_source_gives_the_same_answers(filled):
    lab, xpuview = filled
    sources = [["--consistent"]]
    for syntax in ("json", "yaml"):
        saved = xpuview.home / f"cluster.{syntax}"
        saved.write_text(lab.kubectl("get", "nodes,pods,events", "-A", "-o", syntax))
        sources.append(["-f", saved])
    for source in sources:
        for command in ("nodes", "pods -A --all", "describe node"):
            assert xpuview.json(command, *source)["items"] == xpuview.json(command)["items"]
        assert xpuview.text("top node -d", *source) == xpuview.text("top node -d")


@pytest.mark.parametrize("kind", ["Node", "Pod", "Event"])
def test_protobuf_json_and_yaml_give_identical_records(filled, kind):
    lab, xpuview = filled
    resource = f"{kind.lower()}s"
    (xpuview.home / "list.pb").write_bytes(lab.protobuf(f"/api/v1/{resource}"))
    (xpuview.home / "raw.json").write_text(lab.kubectl("get", "--raw", f"/api/v1/{resource}"))
    for syntax in ("json", "yaml"):
        (xpuview.home / f"list.{syntax}").write_text(
            lab.kubectl("get", resource, "-A", "-o", syntax)
        )
    command = [
        BINARY.with_name("same_records"),
        kind,
        "list.pb",
        "raw.json",
        "list.json",
        "list.yaml",
    ]
    done = subprocess.run(command, cwd=xpuview.home, capture_output=True, text=True)
    count = {"Node": 5, "Pod": 120, "Event": 12}[kind]
    assert (done.returncode, done.stdout) == (0, f"{count} identical records\n"), done.stderr


def test_a_shrinking_pod_counts_at_its_old_size_until_the_kubelet_agrees(admin, lab):
    shrinking = pod("shrinking", "a", limits={"cpu": 1})
    old = {"cpu": "4"}
    status = {"name": "main", "image": "", "imageID": "", "ready": True, "restartCount": 0}
    shrinking["status"]["containerStatuses"] = [
        status | {"allocatedResources": old, "resources": {"requests": old, "limits": old}}
    ]
    lab.load([node("a"), shrinking])
    assert allocated(admin.text("describe node a"))["cpu"] == ["4 (25%)", "4 (25%)"]


def test_pod_level_resources_count_as_the_scheduler_counts_them(admin, lab):
    resources = {"requests": {"cpu": "8"}, "limits": {"cpu": "12"}}
    lab.load([node("a"), pod("whole", "a", limits={"cpu": 1}, resources=resources)])
    assert allocated(admin.text("describe node a"))["cpu"] == ["8 (50%)", "12 (75%)"]
