"""No part of a workload is left out in silence."""

import pytest

from fitting import fit_manifest, job_set, saved, verdict, wish, written
from objects import GPU, listing, node
from records import job, template, workload

NODES = [node("a", 8), node("b", 8)]
ROLE = {"replicas": 2, "template": template(8)}
HEAD = {"template": template(0)}
VOLCANO = ("batch.volcano.sh/v1alpha1", "Job", "j")
RAY = ("ray.io/v1", "RayCluster", "j")
PYTORCH = ("kubeflow.org/v1", "PyTorchJob", "j")
STAGE = {"name": "a", "template": {"spec": {"template": template(1)}}}


@pytest.mark.parametrize(
    ("kind", "spec", "message"),
    [
        (("batch/v1", "Job", "j"), ROLE, "spec.replicas: there is no such field here"),
        (
            ("apps/v1", "Deployment", "j"),
            HEAD | {"parallelism": 2},
            "This kind has spec.replicas",
        ),
        (RAY, {"headGroupSpec": HEAD, "workerGroupSpec": [ROLE]}, "workerGroupSpecs[].template"),
        (RAY, {"headGroupSpec": HEAD | {"workerGroupSpecs": [ROLE]}}, "no such field here"),
        (PYTORCH, {"pytorchReplicaSpecs": {"Master": HEAD}, "Worker": ROLE}, "Worker.template: "),
        (
            PYTORCH,
            {"pytorchReplicaSpecs": {"Master": HEAD, "Worker": {"replicas": 4}}},
            "Worker: it needs a template",
        ),
        (
            ("jobset.x-k8s.io/v1alpha2", "JobSet", "j"),
            {"replicatedJobs": [STAGE | {"parallelism": 9}]},
            "This kind has spec.replicatedJobs[].template.spec.parallelism",
        ),
        (VOLCANO, {"tasks": [ROLE, HEAD | {"minAvailable": 2}]}, "tasks[1].minAvailable: it must"),
        (VOLCANO, {f"field{n}": 1 for n in range(1001)}, "the limit of 1000 fields"),
    ],
)
def test_a_misplaced_role_or_count(xpuview, kind, spec, message):
    path = written(xpuview, workload(*kind, spec=spec))
    assert message in xpuview.error("fit", path, *saved(xpuview, NODES))


def test_a_field_given_twice(xpuview):
    text = """
kind: Pod
metadata: {name: p, labels: {app: a, app: b}}
spec:
  containers:
    - name: main
      resources: {limits: {nvidia.com/gpu: 9}}
"""
    assert verdict(fit_manifest(xpuview, NODES, text)) == (False, 0)
    path = written(xpuview, text + "      resources: {limits: {cpu: 1}}")
    assert "resources: it is given twice" in xpuview.error("fit", path, *saved(xpuview, NODES))


def test_the_volumes_of_a_volcano_job(xpuview):
    def with_volume(**volume):
        spec = {"tasks": [ROLE], "volumes": [{"mountPath": "/data", **volume}]}
        objects = [*NODES, listing("PersistentVolumeClaim", [])]
        return fit_manifest(xpuview, objects, workload(*VOLCANO, spec=spec))

    assert with_volume(volumeClaimName="gone")["findings"][0]["cause"] == "volume-claim"
    assert with_volume(volumeClaim={"accessModes": ["ReadWriteMany"]})["fits"] is None


def test_another_kind_that_asks_for_resources(xpuview):
    model = {"resources": {"limits": {GPU: 8}}}
    served = workload("serving.kserve.io/v1beta1", "InferenceService", "s", spec={"model": model})
    answer = fit_manifest(xpuview, NODES, wish({GPU: 1}), served)
    assert (answer["fits"], answer["unevaluated"]) == (None, ["the pods of InferenceService s"])


def test_stages_that_follow_each_other_are_not_added_up(xpuview):
    stages = job_set((2, {GPU: 8}), (2, {GPU: 8}))
    later = stages["spec"]["replicatedJobs"][1]
    later["dependsOn"] = [{"name": "role-0", "status": "Ready"}]
    assert fit_manifest(xpuview, NODES, stages)["fits"] is False
    later["dependsOn"] = [{"name": "role-0", "status": "Complete"}]
    answer = fit_manifest(xpuview, NODES, stages)
    assert answer["fits"] is None and "role-0" in answer["unevaluated"][0]


def test_an_exported_job_is_weighed_as_new(xpuview):
    exported = job("j", 8, parallelism=4, completions=4) | {"status": {"succeeded": 3}}
    assert fit_manifest(xpuview, NODES, exported)["wanted"] == 4


def test_a_gated_pod_is_not_a_yes(xpuview):
    answer = fit_manifest(xpuview, NODES, wish({GPU: 1}, schedulingGates=[{"name": "a.io/hold"}]))
    assert answer["fits"] is None and "a.io/hold" in answer["unevaluated"][0]
