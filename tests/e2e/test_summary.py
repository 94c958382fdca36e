"""`sources` and `summary`."""

import json

from objects import node, pod
from records import features, job
from scrapes import pick, saved_with
from series import dcgm, holder

OLD = {"creationTimestamp": "2026-01-01T00:00:00Z"}


def reports(answer):
    return {(item["kind"], item["name"]): item for item in answer["items"]}


def test_sources_names_each_thing_that_is_wrong_and_the_next_step(xpuview):
    objects = [node("well", 1), node("half", 2), node("bare", 4), pod("p", "well", 1)]
    objects.append(node("mute", labels=features("NVIDIA-A10", 2)))
    flags = saved_with(xpuview, objects, dcgm("well", 0, 9) + dcgm("half", 0, 9))
    flags += ("--metrics-file", "absent.txt")
    found = reports(xpuview.json("sources", *flags))
    wrong = {key: item for key, item in found.items() if item["state"] != "ok"}
    assert {key: pick(item, "state", "node", "cards") for key, item in wrong.items()} == {
        ("api", "events"): ("absent", None, None),
        ("api", "queues"): ("absent", None, None),
        ("plugin", "nvidia/whole"): ("failed", "mute", 2),
        ("file", "absent.txt"): ("failed", None, None),
        ("node", "bare"): ("absent", "bare", 4),
        ("node", "half"): ("partial", "half", 1),
        ("node", "mute"): ("absent", "mute", 2),
    }
    assert found["file", str(flags[3])]["cards"] == 2
    steps = xpuview.text("sources", *flags).split("Next steps:")[1]
    assert all(item["next"] in steps for item in wrong.values())
    assert "bare, mute: Run dcgm-exporter on it" in steps


def test_sources_names_missing_rights(admin, small_lab):
    user = small_lab.user((None, ["nodes"], ["list"]), ("vision", ["pods"], ["list"]))
    found = reports(admin.json("sources -n vision --as", user))
    assert [
        found[key]["state"]
        for key in (("api", "nodes"), ("api", "pods"), ("api", "jobs"), ("prometheus", "services"))
    ] == ["ok", "partial", "forbidden", "forbidden"]
    assert "`list services`" in found["prometheus", "services"]["detail"]


def test_sources_reports_a_cluster_that_cannot_be_read(admin):
    done = admin.run("sources --token wrong -o json", status=1)
    (item,) = json.loads(done.stdout)["items"]
    assert item["state"] == "failed" and "401" in item["detail"] and "new one" in item["next"]


def test_summary_agrees_with_the_commands_that_it_sums_up(xpuview):
    summary, idle = xpuview.json("summary --demo"), xpuview.json("idle --demo")
    assert summary["free"] == xpuview.json("free --demo")["items"]
    assert [item["pod"] for item in summary["idle"]] == [item["pod"] for item in idle["items"]]
    assert [item["pod"] for item in idle["items"]] == ["segmenter-1", "notebook-0", "captions-1"]
    assert [pick(card, "node", "index") for card in summary["busyUnheld"]] == [("h100-2", 7)]
    assert [pick(row, "node", "unhealthy") for row in summary["unhealthy"]] == [("h100-3", 1)]
    assert [row["name"] for row in summary["brokenSources"]] == ["ascend-2", "h100-4"]
    assert [row["job"]["name"] for row in summary["longWaits"]] == ["pretrain"]
    assert xpuview.json("summary --demo --waiting 1h")["longWaits"] == []
    assert "8h30m" in xpuview.text("summary --demo --waiting 8h30m")


def test_summary_fits_a_screen_and_calls_nothing_unknown_none(xpuview):
    sick = [node(f"n{i}", 2, allocatable={"nvidia.com/gpu": 1}) for i in range(50)]
    waiting = [pod(f"p{i}", None, 2, phase="Pending", meta=OLD) for i in range(50)]
    queued = job("queued", 2, suspend=True, parallelism=3)
    queued["metadata"]["creationTimestamp"] = "2025-12-31T00:00:00Z"
    objects = [*sick, *waiting, queued, pod("p", "n0", 1)]
    flags = saved_with(xpuview, objects, dcgm("n0", 0, 0, holder("p")))
    text = xpuview.text("summary", *flags)
    assert len(text.splitlines()) <= 24 and "and 48 more: xpuview top job -A" in text
    assert "Idle holders, under 5% for 1h: N/A" in text
    first = xpuview.json("summary", *flags)["longWaits"][0]
    assert pick(first, "state", "pods", "cards") == ("queued", 3, 6)
    alone = xpuview.json("summary", *xpuview.save(*sick))
    assert pick(alone, "longWaits", "idle", "busyUnheld") == (None, None, None)
