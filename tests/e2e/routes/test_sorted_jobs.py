"""`sort-all`, which orders all the jobs found before they are paged."""

import pytest

from asking import get, ran
from harness import table
from objects import node, pod

COLUMNS = ["namespace,-name", "kind,queue", "status", "-model,node", "-cards", "id"]
COLUMNS += ["created", "-started", "ended", "-waited", "ran", "-card_hours"]
BRIEF = "omit=attempts,gpus,labels,faults"


@pytest.mark.parametrize("order", COLUMNS)
def test_pages_are_in_the_order_of_one_page_that_has_them_all(demo, order):
    # The hours of those that run move between two questions.
    states = "&state=completed,failed,cancelled" if "hours" in order else ""
    path = f"/v1/jobs?sort-by={order}{states}&{BRIEF}"
    whole = demo.get(f"{path}&limit=5000")
    assert len(whole["items"]) > 100 and not whole.get("next")
    first = demo.get(f"{path}&sort-all&limit=20")
    second = demo.get(f"{path}&sort-all&limit=30&continue={first['next']}")

    def facts(items):
        return [(item["id"], item["nodes"], item["startedAt"]) for item in items]

    assert facts(first["items"] + second["items"]) == facts(whole["items"][:50])


def test_the_largest_jobs_are_found_however_old(xpuview):
    runs = {
        "old": (4, "01:00", "05:00"),
        "mid": (2, "06:00", "08:00"),
        "new": (1, "09:00", "10:00"),
    }
    pods = [ran(pod(name, "n", cards), *hours) for name, (cards, *hours) in runs.items()]
    flags = (*xpuview.save(node("n", 8), *pods), "--sort-by=-card_hours", "--limit=2")

    def page(*more):
        answer = xpuview.json("jobs", *flags, *more)
        return [(item["name"], item["cardHours"]) for item in answer["items"]], answer.get("next")

    assert page()[0] == [("mid", 4), ("new", 1)]
    largest, token = page("--sort-all")
    assert largest == [("old", 16), ("mid", 4)]
    assert page("--sort-all", "--continue", token) == ([("new", 1)], None)
    assert f"there are more: --continue {token}" in xpuview.run("jobs --sort-all", *flags).stderr


def test_what_cannot_be_honoured_is_refused(demo):
    by_time = get(demo, "/v1/jobs?limit=1")["next"]
    by_rank = get(demo, "/v1/jobs?limit=1&sort-by=ran&sort-all")["next"]
    for query, words in (
        ("sort-all", "needs --sort-by"),
        (f"sort-by=ran&sort-all&continue={by_time}", "a page of sorted jobs"),
        ("sort-by=ran&sort-all&continue=sorted.5000", "a page of sorted jobs"),
        (f"sort-by=ran&continue={by_rank}", "a page of jobs"),
    ):
        assert words in get(demo, f"/v1/jobs?{query}", 400)["error"]["message"]


def test_a_job_that_has_not_ended_has_no_time_run_and_comes_last(xpuview):
    runs = {"open": ("01:00",), "short": ("02:00", "03:00"), "long": ("02:00", "07:00")}
    flags = xpuview.save(node("n", 8), *(ran(pod(name, "n", 1), *at) for name, at in runs.items()))
    rows = table(xpuview.text("jobs -o wide --sort-by -executionTime", *flags))
    assert [(row["NAME"], row["RAN"]) for row in rows] == [
        ("long", "5h"),
        ("short", "1h"),
        ("open", "N/A"),
    ]
