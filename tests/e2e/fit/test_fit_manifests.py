"""Manifests as users write them, with their mistakes."""

import gzip
import json

import pytest

from fitting import answer_of, fit_manifest, job_set, saved, verdict, wish, written
from objects import GPU, container, node

NODES = [
    node(f"n{n}", 8, labels={"kubernetes.io/hostname": f"n{n}", "pool": "a"}) for n in range(3)
]
POD = "{spec: {containers: [{name: main, image: x, resources: {limits: {nvidia.com/gpu: 2}}}]}}"
HEAD = "{spec: {containers: [{name: head, resources: {requests: {cpu: 500m}}}]}}"
JOB = """\
# Trains.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: train-
spec:
  parallelism: 4
  completions: 100
  template:
    spec:
      restartPolicy: Never
      nodeSelector:
        pool: a
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      containers:
        - name: main
          image: train:1
          command: [python, "café.py"]
          resources:
            requests: &amounts
              cpu: 0.5
              memory: 1.5Gi
              nvidia.com/gpu: "8"
            limits: *amounts
"""


def manifest(api_version, kind, spec):
    return f"apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: new}}\nspec: {spec}\n"


def test_a_job(xpuview):
    answer = fit_manifest(xpuview, NODES, JOB)
    assert (answer["kind"], answer["name"], answer["namespace"]) == ("Job", "train-", "default")
    assert (verdict(answer), answer["wanted"]) == ((False, 3), 4)
    assert answer["roles"][0]["requests"] == {"cpu": "500m", "memory": "1536Mi", GPU: "8"}


@pytest.mark.parametrize(
    ("api_version", "kind", "spec", "counts"),
    [
        ("v1", "Pod", POD[7:-1], [1]),
        ("batch/v1", "Job", f"{{template: {POD}}}", [1]),
        ("batch/v1", "Job", f"{{completions: 5, template: {POD}}}", [1]),
        ("batch/v1", "Job", f"{{parallelism: 5, completions: 3, template: {POD}}}", [3]),
        (
            "batch/v1",
            "CronJob",
            f"{{jobTemplate: {{spec: {{parallelism: 2, template: {POD}}}}}}}",
            [2],
        ),
        ("apps/v1", "Deployment", f"{{template: {POD}}}", [1]),
        ("extensions/v1beta1", "Deployment", f"{{replicas: 3, template: {POD}}}", [3]),
        ("apps/v1", "StatefulSet", f"{{replicas: 3, serviceName: s, template: {POD}}}", [3]),
        (
            "batch.volcano.sh/v1alpha1",
            "Job",
            f"{{minAvailable: 2, plugins: {{ssh: []}}, tasks: [{{name: ps, replicas: 1, template: {HEAD}}}, {{name: w, replicas: 3, template: {POD}}}]}}",
            [1, 3],
        ),
        (
            "kubeflow.org/v1",
            "PyTorchJob",
            f"{{pytorchReplicaSpecs: {{Master: {{template: {POD}}}, Worker: {{replicas: 7, template: {POD}}}}}}}",
            [1, 7],
        ),
        (
            "kubeflow.org/v1",
            "TFJob",
            f"{{tfReplicaSpecs: {{Worker: {{replicas: 2, template: {POD}}}}}}}",
            [2],
        ),
        (
            "jobset.x-k8s.io/v1alpha2",
            "JobSet",
            f"{{replicatedJobs: [{{name: w, replicas: 2, template: {{spec: {{parallelism: 3, template: {POD}}}}}}}]}}",
            [6],
        ),
        (
            "ray.io/v1",
            "RayCluster",
            f"{{headGroupSpec: {{rayStartParams: {{}}, template: {HEAD}}}, workerGroupSpecs: ["
            f"{{groupName: a, replicas: 2, numOfHosts: 2, template: {POD}}},"
            f"{{groupName: b, minReplicas: 1, maxReplicas: 9, template: {POD}}},"
            f"{{groupName: c, replicas: 9, maxReplicas: 3, template: {POD}}},"
            f"{{groupName: d, replicas: 0, template: {POD}}}]}}",
            [1, 4, 1, 3],
        ),
        ("ray.io/v1", "RayJob", f"{{rayClusterSpec: {{headGroupSpec: {{template: {POD}}}}}}}", [1]),
    ],
)
def test_each_kind_counts_its_pods(xpuview, api_version, kind, spec, counts):
    answer = fit_manifest(xpuview, NODES, manifest(api_version, kind, spec))
    assert [role["wanted"] for role in answer["roles"]] == counts
    assert verdict(answer) == (True, sum(counts))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: gzip.compress(text.encode()),
        lambda text: (
            f"---\n# Source: a\n---\napiVersion: v1\nkind: Service\nmetadata: {{name: s}}\n---\n{text}---\n".encode()
        ),
        lambda text: (
            "apiVersion: v1\nkind: List\nitems:\n- " + text[10:].replace("\n", "\n  ")
        ).encode(),
    ],
    ids=["windows", "utf-16", "legacy", "gzip", "helm", "list"],
)
def test_however_it_is_saved(xpuview, save):
    done = xpuview.run("fit - -o json", *saved(xpuview, NODES), stdin=save(JOB), status=3)
    assert verdict(json.loads(done.stdout)) == (False, 3)


def test_the_workloads_of_one_file_go_together(xpuview):
    six = manifest("apps/v1", "Deployment", f"{{replicas: 6, template: {POD}}}")
    assert verdict(fit_manifest(xpuview, NODES, six, six.replace("new", "other"))) == (True, 12)
    answer = fit_manifest(xpuview, NODES, six, six.replace("new", "other").replace("6", "7"))
    assert verdict(answer) == (False, 12)
    assert [role["role"] for role in answer["roles"]] == ["new", "other"]
    assert answer["findings"][0]["cause"] == "together"


def test_anti_affinity_may_go_by_a_label_that_the_controller_adds(xpuview):
    term = {"labelSelector": {"matchLabels": {"jobset.sigs.k8s.io/jobset-name": "new"}}}
    term["topologyKey"] = "kubernetes.io/hostname"
    apart = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    assert verdict(fit_manifest(xpuview, NODES, job_set((4, {GPU: 1}, {"affinity": apart})))) == (
        False,
        3,
    )


def test_flags_add_to_a_manifest(xpuview):
    assert verdict(fit_manifest(xpuview, NODES, JOB, flags=("--pods", 2))) == (True, 2)
    assert verdict(
        fit_manifest(xpuview, NODES, JOB, flags=("-l", "kubernetes.io/hostname=n1"))
    ) == (False, 1)


def test_a_gang_that_could_start_is_told_so(xpuview):
    spec = f"{{minAvailable: 12, queue: q, tasks: [{{name: w, replicas: 13, template: {POD}}}]}}"
    path = written(xpuview, manifest("batch.volcano.sh/v1alpha1", "Job", spec))
    text = xpuview.run("fit", path, *saved(xpuview, NODES), status=3).stdout
    assert text.startswith(
        "No: 12 of 13 pods can be placed.\nThat is enough for its minimum of 12 pods.\n"
    )
    assert "the queue q" in xpuview.run("fit --pods 1", path, *saved(xpuview, NODES)).stderr


@pytest.mark.parametrize(
    ("api_version", "kind", "spec"),
    [
        (
            "batch.volcano.sh/v1alpha1",
            "Job",
            f"{{tasks: [{{name: ps, replicas: 1, template: {HEAD}}}, {{name: w, template: {POD}}},"
            f"{{name: spare, replicas: 0, template: {POD}}}]}}",
        ),
        (
            "ray.io/v1",
            "RayCluster",
            f"{{headGroupSpec: {{template: {HEAD}}}, workerGroupSpecs: [{{groupName: w, minReplicas: 0, "
            f"template: {POD}}}, {{groupName: spare, replicas: 0, template: {POD}}}]}}",
        ),
    ],
)
def test_a_role_that_has_no_pods_for_want_of_a_count_is_named(xpuview, api_version, kind, spec):
    answer = fit_manifest(xpuview, NODES, manifest(api_version, kind, spec))
    assert verdict(answer) == (True, 1)
    (warning,) = (it for it in answer["warnings"] if it["code"] == "no-count")
    assert warning["message"].endswith("weighed for: w")


CONTAINER = "Job train-: spec.template.spec.containers[0]"


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        (
            "1.5Gi",
            "16GB",
            f"{CONTAINER}.resources.limits.memory: '16GB' is not a quantity. Write it like 16Gi",
        ),
        ('"8"', "0.5", f"{CONTAINER}.resources.limits.nvidia.com/gpu: '0.5' is not a whole number"),
        ('"8"', "-1", "'-1' is less than zero"),
        ('"8"', "[8]", "is not a quantity"),
        ('nvidia.com/gpu: "8"', "gpu: 8", "'gpu' is no resource. The nearest is nvidia.com/gpu"),
        (
            "limits: *amounts",
            "limit: *amounts",
            f"{CONTAINER}.resources.limit: there is no such field. The nearest is limits",
        ),
        ("limits: *amounts", "limits: {nvidia.com/gpu: 4}", "8 must be the same as its limit of 4"),
        ("limits: *amounts", "limits: {cpu: 100m}", "500m must be at most its limit of 100m"),
        ("limits: *amounts", "nvidia.com/gpu: 1", "it belongs under `limits` or `requests`"),
        (
            "            limits:",
            "          limits:",
            f"{CONTAINER}.limits: it belongs under a container's resources",
        ),
        ("resources:", "resource:", "The nearest is resources"),
        ("image: train:1", "nodeSelector: {a: b}", "it belongs in the pod's spec"),
        (
            "restartPolicy: Never",
            "resources: {limits: {nvidia.com/gpu: 1}}",
            "it belongs in a container's resources",
        ),
        (
            "completions: 100",
            "tolerations: []",
            "spec.tolerations: it belongs in the spec of the pods' template",
        ),
        (
            "parallelism: 4",
            "paralelism: 4",
            "spec.paralelism: there is no such field. The nearest is parallelism",
        ),
        ("parallelism: 4", "parallelism: four", "spec.parallelism: 'four' is not a whole number"),
        ("parallelism: 4", "parallelism: 0", "Job train- asks for no pods"),
        ("parallelism: 4", "parallelism: {{ .Values.n }}", "helm template"),
        ("nodeSelector", "nodeselector", "The nearest is nodeSelector"),
        ("pool: a", "- pool: a", "spec.template.spec.nodeSelector: it must have fields"),
        (
            "operator: Exists",
            "operator: exists",
            "tolerations[0]: 'exists' is no operator. The nearest is Exists",
        ),
        ("operator: Exists", "effect: NoSchedul", "The nearest is NoSchedule"),
        ("- {key", "{key", "spec.template.spec.tolerations: it must be a list"),
        (
            "restartPolicy: Never",
            "affinity: {nodeAffinity: {required: {}}}",
            "nodeAffinity.required: there is no such field",
        ),
        ("kind: Job", "kind: Jbo", "there is no 'Jbo'. The nearest is Job"),
        (
            "kind: Job",
            "kind: DaemonSet",
            "it has only DaemonSet. The kinds that can be weighed are Pod, ",
        ),
        ("batch/v1\nkind: Job", "v1\nkind: Node", "Give saved objects with -f"),
        ("kind: Job\n", "", "line 2: object 1: it has no `kind`"),
        ("  parallelism", "\tparallelism", "line 7"),
    ],
)
def test_a_mistake_is_named_with_its_place(xpuview, right, wrong, message):
    assert right in JOB
    path = written(xpuview, JOB.replace(right, wrong))
    error = xpuview.error("fit", path, *saved(xpuview, NODES))
    assert error.startswith(f"xpuview: {path}: "[:80]) and message in error


def test_the_line_is_that_of_the_field(xpuview):
    wrong = wish({GPU: 1}, containers=[container("a", {}), container("b", {"cpu": "lots"})])
    service = {"apiVersion": "v1", "kind": "Service", "spec": {"containers": 1}}
    listed = {"apiVersion": "v1", "items": [service, wish(), wrong, wish()], "kind": "List"}
    for documents in ([wrong], [service, wrong, wish()], [listed], [wish(), listed]):
        path = written(xpuview, "#", *(json.dumps(one, indent=1) for one in documents))
        line = 1 + path.read_text().partition("lots")[0].count("\n")
        assert f": line {line}: Pod new: spec.containers[1]." in xpuview.error("fit --demo", path)


def test_a_field_of_a_later_kubernetes_is_not_evaluated(xpuview):
    answer = fit_manifest(xpuview, NODES, wish({GPU: 1}, workloadRef={"name": "w"}))
    assert (answer["fits"], answer["unevaluated"]) == (None, ["the unknown field spec.workloadRef"])


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ([""], "it is empty"),
        (["# " + "x" * (1 << 20)], "larger than the limit of 1 MiB"),
        ([job_set((100_001, {GPU: 1}))], "the limit of 100000 pods"),
        ([job_set(*[(1, {GPU: 1})] * 33)], "the limit of 32 sorts of pod"),
        ([wish({f"example.com/r{n}": 1 for n in range(33)})], "the limit of 32 resources"),
        ([wish(namespace="a"), wish(namespace="b")], "metadata.namespace: it is not a"),
    ],
    ids=["empty", "long", "pods", "sorts", "resources", "namespaces"],
)
def test_limits(xpuview, documents, message):
    assert message in xpuview.error("fit", written(xpuview, *documents), *saved(xpuview, NODES))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "A manifest goes without -f"),
        ("--request 8", "write it as NAME=AMOUNT"),
        (
            "--request memory=16GB",
            "--request memory=16GB: '16GB' is not a quantity. Write it like 16Gi",
        ),
        ("--request cpus=1", "'cpus' is no resource. The nearest is cpu"),
        ("--request nvidia.com/gpu=0.5", "only in whole units"),
        ("--request cpu=1,cpu=2", "given twice"),
        ("--request cpu=1 --pods 0", "--pods is a whole number from 1 to 100000"),
        ("--request cpu=1 --tolerate a=b:Never", "'Never' is no effect of a taint"),
        ("--request cpu=1 -l a=(", "bad label selector"),
        ("--request cpu=1 -o csv", "no CSV form"),
        ("--request cpu=1 job.yaml", "a manifest or --request, not both"),
        ("job.yaml --pods 2", "--pods goes only with one sort of pod"),
        ("pod.yaml -n other", "is in namespace default, and not in other"),
    ],
)
def test_wrong_flags(xpuview, flags, message):
    written(xpuview, job_set((1, {GPU: 1}), (1, {})))
    written(xpuview, wish(), name="pod.yaml")
    assert message in xpuview.error(f"fit {flags}", *saved(xpuview, NODES), status=2)


def test_through_a_server(demo, xpuview):
    spread = [{"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule"}]
    for limits, more, fits in (
        ({GPU: 1}, {}, True),
        ({GPU: 64}, {}, False),
        ({GPU: 1}, {"topologySpreadConstraints": spread}, None),
    ):
        path = written(xpuview, wish(limits, **more))
        direct, served = answer_of(xpuview, "--demo", path), answer_of(demo.client, path)
        posted = demo.call("POST", "/v1/fit", path.read_bytes()).json
        assert direct["fits"] is fits
        assert direct | {"asOf": 0} == served | {"asOf": 0} == posted | {"asOf": 0}
    path = written(xpuview, JOB.replace("1.5Gi", "much"))
    assert demo.client.error("fit", path) == xpuview.error("fit --demo", path)
    reply = demo.call("POST", "/v1/fit", path.read_bytes())
    assert (reply.status, reply.json["error"]["message"][:23]) == (400, "the manifest: line 25: ")
    assert demo.call("GET", f"/v1/fit?name={path}").status == 400
