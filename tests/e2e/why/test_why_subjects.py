"""How `why` is told what it is about, and what it says of things that do not wait."""

import pytest

from objects import node, pod
from records import job, workload
from waits import (
    ask,
    condition,
    deployment,
    kueue_workload,
    of_job,
    pending,
    refused,
    said,
    stuck,
    with_status,
)

A = node("a", 4)
OTHER = pod("other", "a", 1)
NAMED = [
    A,
    job("train"),
    pending("train-x", 8, meta=of_job("train") | {"uid": "uid-of-x"}),
    pending("lone", 8, labels={"xpuview/job-id": "order-7"}),
    deployment("twin"),
    job("twin"),
    pending("far", 8, namespace="vision"),
    pending("lone", 8, namespace="vision"),
]


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("train", "default/Job/train"),
        ("job/train", "default/Job/train"),
        ("job train", "default/Job/train"),
        ("jobs.batch/train", "default/Job/train"),
        ("train-x", "default/Pod/train-x"),
        ("po/train-x", "default/Pod/train-x"),
        ("uid-of-x", "default/Pod/train-x"),
        ("order-7", "default/Pod/lone"),
        ("deploy/twin", "default/Deployment/twin"),
        ("lone -n vision", "vision/Pod/lone"),
        ("vision/lone", "vision/Pod/lone"),
        ("vision/pod/lone", "vision/Pod/lone"),
        ("far -A", "vision/Pod/far"),
    ],
)
def test_ways_to_name_it(xpuview, words, found):
    answer = ask(xpuview, words, *NAMED)
    assert "{namespace}/{kind}/{name}".format(**answer) == found


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("twin", 1, "default/deployment/twin"),
        ("lone -A", 1, "default/pod/lone, vision/pod/lone"),
        ("far -n default", 1, "There is one in namespace vision: give -n vision"),
        ("trian", 1, "The nearest is train"),
        ("deploy/train", 1, "found no deploy named train"),
        ("vision/train", 1, "named train in namespace vision"),
        ("", 2, "takes one pod or job"),
        ("a/b/c/d", 2, "names no pod or job"),
        ("train -o csv", 2, "no CSV form"),
    ],
)
def test_names_that_lead_nowhere(xpuview, words, status, message):
    assert message in xpuview.error(f"why {words}", *xpuview.save(*NAMED), status=status)


def test_a_job_whose_pods_were_not_read_is_not_said_to_lack_them(xpuview):
    assert "cannot tell without the pods" in xpuview.error("why j", *xpuview.save(A, job("j")))


def ended(how, **spec):
    return with_status(job("j", **spec), conditions=[condition(how, True, "")])


def its(name, phase):
    return pod(name, "a", 1, phase=phase, meta=of_job())


def active(succeeded, **spec):
    return with_status(job("j", **spec), succeeded=succeeded, startTime="2020-01-01T00:00:00Z")


OLD_REFUSAL = said("Job", "j", "FailedCreate", "is forbidden: exceeded quota: cards")
AT_REST = {
    "running-pod": ("running", [pod("j", "a", 1)]),
    "failed-pod": ("ended", [pod("j", "a", 1, phase="Failed")]),
    "running-job": ("running", [job("j"), its("x", "Running"), OLD_REFUSAL]),
    "last-of-many": (
        "running",
        [active(9, parallelism=4, completions=10), its("x", "Running"), its("y", "Succeeded")],
    ),
    "draining-a-work-queue": (
        "running",
        [active(1, parallelism=2), its("x", "Running"), its("y", "Succeeded")],
    ),
    "replaced": ("running", [job("j"), refused(meta=of_job()), its("x", "Running")]),
    "done-after-a-refusal": (
        "ended",
        [ended("Complete"), refused(meta=of_job()), its("x", "Succeeded")],
    ),
    "done-after-a-quota": ("ended", [ended("Complete"), OLD_REFUSAL]),
    "failed-and-deactivated": (
        "ended",
        [ended("Failed", suspend=True), kueue_workload(active=False)],
    ),
    "scaled-to-nothing": ("inactive", [deployment("j", replicas=0)]),
    "between-runs": ("inactive", [workload("batch/v1", "CronJob", "j", spec={})]),
}


@pytest.mark.parametrize("name", AT_REST)
def test_what_does_not_wait_has_no_cause(xpuview, name):
    state, objects = AT_REST[name]
    answer = ask(xpuview, "j", A, OTHER, *objects)
    assert (answer["state"], answer["findings"], answer["events"]) == (state, [], [])


@pytest.mark.parametrize(
    ("objects", "headline"),
    [
        ([pod("j", "a", 1)], "Pod default/j is not waiting: it is running."),
        ([stuck("ErrImagePull", name="j")], "Pod default/j is scheduled, but is not running."),
        (
            [job("j"), refused(meta=of_job())],
            "Job default/j has a pod that was refused by its node.",
        ),
        ([job("j", suspend=True), OTHER], "Job default/j is waiting for its pods."),
    ],
)
def test_the_first_line(xpuview, objects, headline):
    assert xpuview.text("why j", *xpuview.save(A, *objects)).splitlines()[0] == headline
