"""Asks `fit` about saved objects. Each answer is held to docs/openapi.json and to its exit status."""

import json
import subprocess

import openapi
from harness import PATIENCE
from objects import container, listing, pod

STATUS = {True: 0, False: 3, None: 4}
PLENTY = 50


def answer_of(xpuview, *flags):
    command = xpuview.command("fit -o json", *flags)
    done = subprocess.run(command, env=xpuview.env, capture_output=True, timeout=PATIENCE)
    assert done.stdout, done.stderr
    answer = openapi.validate(json.loads(done.stdout), "Fit")
    assert done.returncode == STATUS[answer["fits"]]
    assert sum(spot["pods"] for spot in answer["placements"]) == answer["atLeast"]
    return answer


def saved(xpuview, objects):
    """With a list of pods, so that having none is known."""
    return xpuview.save(listing("Pod", []), *objects)


def fit(xpuview, objects, request, *flags, pods=1):
    return answer_of(
        xpuview, *saved(xpuview, objects), "--request", request, "--pods", pods, *flags
    )


def written(xpuview, *documents, name="job.yaml"):
    """Each is text, or an object."""
    path = xpuview.home / name
    path.write_text("\n---\n".join(d if isinstance(d, str) else json.dumps(d) for d in documents))
    return path


def fit_manifest(xpuview, objects, *documents, flags=()):
    return answer_of(xpuview, *saved(xpuview, objects), written(xpuview, *documents), *flags)


def wish(limits=None, **more):
    """A pod that has yet to be made."""
    item = pod("new", None, limits=limits, **more)
    del item["status"]
    return item


def job_set(*roles):
    """Each role is (count, limits), and then perhaps more of its pods' spec."""
    jobs = []
    for number, (count, limits, *more) in enumerate(roles):
        spec = {"containers": [container("main", limits)], **(more[0] if more else {})}
        job = {"spec": {"parallelism": count, "template": {"spec": spec}}}
        jobs.append({"name": f"role-{number}", "template": job})
    return {
        "apiVersion": "jobset.x-k8s.io/v1alpha2",
        "kind": "JobSet",
        "metadata": {"name": "new"},
        "spec": {"replicatedJobs": jobs},
    }


def verdict(answer):
    return answer["fits"], answer["placed"]


def lost(answer):
    return {loss["cause"]: loss["nodes"] for loss in answer["lost"] if loss["nodes"]}


def named(answer):
    return sorted(blocker["job"]["name"] for blocker in answer["blockers"])


def said(answer):
    return " ".join(finding["message"] for finding in answer["findings"])


def room(xpuview, objects, limits, **more):
    """How many such pods fit, or else the cause for none."""
    answer = fit_manifest(xpuview, objects, wish(limits, **more), flags=("--pods", PLENTY))
    assert answer["fits"] is False, answer["unevaluated"]
    return answer["placed"] or next(iter(lost(answer)))
