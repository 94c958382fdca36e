"""What `xpuview status` makes of the pods in saved files."""

import pytest

from harness import table
from lives import (
    HOUR,
    course,
    member,
    stamp,
)
from objects import node, pod
from records import (
    features,
    job,
)
from scrapes import pick
from status_facts import A10, A10_LABELS, T0


def test_a_pod_without_times_still_names_its_cards(xpuview):
    saved = xpuview.save(node("a10", 8, labels=A10_LABELS), pod("timeless", "a10", 2))
    assert xpuview.json("status default/timeless", *saved)["gpuType"] == A10


def past_pod(item, start, end, *more):
    item["metadata"]["creationTimestamp"] = stamp(T0 + start)
    item["status"] = course(T0 + start, T0 + start, end and T0 + end, *more)
    return item


def test_a_job_has_the_cards_that_it_holds_or_else_all_that_did_its_work(xpuview):
    nodes = node("a10", 8, labels=A10_LABELS), node("t4", 8, labels=features("Tesla-T4", 8))
    owner = job("steps")

    def hardware(*steps):
        pods = [
            past_pod(member(f"p{i}", owner, on, 1), *times) for i, (on, *times) in enumerate(steps)
        ]
        status = xpuview.json("status default/steps", *xpuview.save(*nodes, owner, *pods))
        return status["gpuType"], len(status["gpus"]), status["workerId"]

    assert hardware(("a10", 0, 10), ("t4", 20, 30)) == (f"{A10}, Tesla T4", 2, "default/p0")
    assert hardware(("a10", 0, 10), ("a10", 20, 30)) == (A10, 1, "default/p1")
    assert hardware(("a10", 0, 10, "Error"), ("t4", 0, None)) == ("Tesla T4", 1, "default/p1")


@pytest.mark.parametrize("node_name", ["reused", "gone"])
def test_a_pod_whose_machine_is_no_more_ran_on_unknown_cards(xpuview, node_name):
    later = node("reused", 8, labels=A10_LABELS)
    later["metadata"]["creationTimestamp"] = stamp(T0 + 2 * HOUR)
    saved = xpuview.save(later, past_pod(pod("early", node_name, 4), 0, HOUR))
    status = xpuview.json("status default/early", *saved)
    assert pick(status, "gpuType", "cardHours") == (None, None)
    assert [pick(card, "node", "share") for card in status["gpus"]] == [(node_name, None)]
    assert table(xpuview.text("jobs", *saved))[0]["CARDS"] == "N/A"


def test_times_that_the_containers_no_longer_tell(xpuview):
    restarted, lost = (past_pod(pod(name, "a10", 1), 0, 8 * HOUR) for name in ("restarted", "lost"))
    (main,) = restarted["status"]["containerStatuses"]
    main["restartCount"] = 5
    main["state"]["terminated"]["startedAt"] = stamp(T0 + 6 * HOUR)
    restarted["status"]["startTime"] = stamp(T0 + 1)
    unready = {"type": "Ready", "status": "False", "lastTransitionTime": stamp(T0 + 3 * HOUR)}
    lost["status"] |= {"phase": "Failed", "reason": "Evicted", "containerStatuses": []}
    lost["status"]["conditions"].append(unready)
    saved = xpuview.save(node("a10", 8), restarted, lost)
    assert xpuview.json("status default/restarted", *saved)["delayTime"] == 1000
    status = xpuview.json("status default/lost", *saved)
    assert pick(status, "cardHours", "estimated", "error") == (3, True, "Evicted")
