"""Each cause of `why`, from files: all that is found, in order, and the words that matter."""

import pytest

from objects import pod
from records import (
    job,
    owned_by,
    workload,
)
from waits import (
    ask,
    codes,
    condition,
    deployment,
    kueue_workload,
    pending,
    quotes,
    records_in,
    said,
    tried,
    unseen,
    with_status,
    words,
)
from why_cases import (
    CASES,
    FULL,
    KUEUE,
    NO_QUOTA,
    NO_SHARE,
    NOT_ADMITTED,
    OTHER,
    OVER_QUOTA,
    A,
    failed_create,
    subject_of,
)


@pytest.mark.parametrize("name", CASES)
def test_cause(xpuview, name):
    expected, phrase, objects = CASES[name]
    answer = ask(xpuview, subject_of(objects), *objects)
    assert codes(answer) == expected.split(), words(answer)
    assert phrase in words(answer)


@pytest.mark.parametrize(
    "name",
    [
        "quota-by-its-event",
        "no-hami-scheduler",
        "lock",
        "lock-that-is-stale-and-binds",
        "kueue",
        "kueue-gate",
        "volcano-queue",
        "gang-without-room",
        "admission",
        "image-slow",
        "share-memory",
        "taint",
    ],
)
def test_an_anonymized_snapshot_keeps_the_cause(xpuview, name):
    expected, _, objects = CASES[name]
    subject = subject_of(objects)
    # Its alias is found by its age.
    born = {"creationTimestamp": "1970-01-02T00:00:00Z"}
    marked = [
        item | {"metadata": item["metadata"] | born}
        if item["metadata"]["name"] == subject
        else item
        for item in objects
    ]
    xpuview.run("snapshot --anonymize hidden.json", *xpuview.save(*marked))
    text = (xpuview.home / "hidden.json").read_text()
    assert [word for word in ("localhost", "research", "j-x", "1a2b3") if word in text] == []
    metas = [item.get("metadata", {}) for item in records_in(xpuview.home / "hidden.json")]
    (alias,) = (meta["name"] for meta in metas if meta.get("creationTimestamp") == 86400)
    assert codes(xpuview.json("why -A -f hidden.json", alias)) == expected.split()


def test_the_schedulers_last_event_of_this_very_pod_is_quoted(xpuview):
    objects = [
        *(A, FULL, pending(meta={"uid": "new"})),
        said("Pod", "p", "FailedScheduling", "earlier", age=600, uid="new"),
        said("Pod", "p", "FailedScheduling", "latest", age=300, uid="new", count=7),
        said("Pod", "p", "FailedScheduling", "of its namesake", age=100, uid="old"),
        said("Pod", "q", "FailedScheduling", "of another", age=50),
    ]
    assert quotes(ask(xpuview, "p", *objects)) == [("default-scheduler", "latest")]
    text = xpuview.text("why p -f cluster.json")
    assert text.startswith("Pod default/p has been pending for ")
    assert "From default-scheduler (FailedScheduling, " in text and "7 times):\n  latest\n" in text
    assert "Ending this job would make room" in text and "full" in text


def test_a_condition_is_quoted_once_the_event_has_expired(xpuview):
    answer = ask(xpuview, "p", A, FULL, tried(unseen(), "no luck"))
    assert quotes(answer) == [("default-scheduler", "no luck")]


def test_queues_are_quoted(xpuview):
    held = job("j", labels=KUEUE, suspend=True)
    for conditions, spec in (
        ([NOT_ADMITTED, condition("Admitted", False, "NoReservation", "no reservation")], {}),
        (
            [
                condition("QuotaReserved", True, "QuotaReserved"),
                condition("Admitted", False, "UnsatisfiedChecks", NO_QUOTA),
            ],
            {},
        ),
        ([NOT_ADMITTED], {"active": False}),
    ):
        answer = ask(xpuview, "j", A, OTHER, held, kueue_workload(*conditions, **spec))
        assert (answer["state"], quotes(answer)) == ("queued", [("Kueue", NO_QUOTA)])

    *others, group = CASES["volcano-queue"][2]
    vague = "2/0 tasks in gang unschedulable: pod group is not ready, 2 minAvailable"
    group = with_status(
        group, conditions=[condition("Unschedulable", True, "NotEnoughResources", vague)]
    )
    assert quotes(ask(xpuview, "j", *others, group)) == [("Volcano", vague)]
    assert quotes(ask(xpuview, "j", *others, group, NO_SHARE)) == [("volcano", NO_SHARE["message"])]


def test_a_deployment_is_refused_through_its_replica_set(xpuview):
    replicas = workload("apps/v1", "ReplicaSet", "web-5d9", owner=("apps/v1", "Deployment", "web"))
    running = pod("web-5d9-x", "a", 1, meta=owned_by("apps/v1", "ReplicaSet", "web-5d9"))
    objects = [A, replicas, running, failed_create(OVER_QUOTA, "ReplicaSet", "web-5d9")]
    answer = ask(xpuview, "web", deployment("web", replicas=2), *objects)
    assert (codes(answer), quotes(answer)) == (["quota"], [("job-controller", OVER_QUOTA)])
    # The event outlasts its cause.
    assert ask(xpuview, "web", deployment("web"), *objects)["state"] == "running"
