"""What the chart makes of its values, and which it refuses."""

import re
import subprocess

import pytest
import yaml

from harness import ROOT
from packed import CHART, Rendered, helm

REPLICATED = {
    "clusterName": "prod-eu",
    "ledger": {"postgres": {"secretName": "ledger"}},
    "server": {"replicas": 3},
}
CONTAINERD = {"socket": "/run/containerd/containerd.sock", "folder": "/var/lib/containerd"}
POOLS = [
    {
        "name": "nvidia",
        "nodeSelector": {"accelerator": "nvidia"},
        "collectors": ["nvml", "kubelet", "kernel"],
        "nvml": {"from": "runtime"},
        "runtimeClassName": "nvidia",
    },
    {
        "name": "ascend",
        "nodeSelector": {"accelerator": "ascend"},
        "collectors": ["dcmi", "kubelet"],
        "dcmi": {"folder": "/opt/Ascend/driver"},
        "allowDelete": False,
        "tolerations": [],
    },
    {
        "name": "storage",
        "nodeSelector": {"accelerator": "none"},
        "collectors": ["images", "data"],
        "containerRuntime": CONTAINERD,
        "data": {"roots": ["/data/my cache", "/data/b"], "ignoreMountsOf": ["monitoring"]},
        "allowDelete": True,
    },
]
EVERYTHING = REPLICATED | {
    "image": {
        "repository": "localhost:5000/x",
        "digest": f"sha256:{'0' * 64}",
        "pullSecrets": ["a"],
    },
    "agent": {"pools": POOLS, "podLabels": {"team": "7"}, "maxUnavailable": 2},
    "settings": {"groupsConfigMap": "gpus/groups", "server": {"basePath": "/gpus"}},
    "settingsSecrets": ["webhooks"],
    "usage": {"discover": True, "exporters": ["http://exporter.gpus.svc:9400/metrics"]},
    "tls": {"enabled": True, "secretName": "issued"},
    "criticalPodsQuota": True,
    "rbac": {"viewers": [{"kind": "Group", "name": "ml: all"}]},
    "service": {"type": "NodePort", "port": 443, "nodePort": 30443},
    "ingress": {"enabled": True, "host": "gpus.example.com", "tlsSecretName": "public"},
    "networkPolicy": {"enabled": True, "from": [{"ipBlock": {"cidr": "192.0.2.0/24"}}]},
    "serviceMonitor": {"enabled": True, "labels": {"release": "monitoring"}},
}


def pod_of(workload):
    spec = workload["spec"]["template"]["spec"]
    [container] = spec["containers"]
    return spec, container, {it["name"]: it.get("value") for it in container["env"]}


def host_access(daemons):
    """Its privileges, and the host's paths; those that it may write end in a `+`."""
    spec, container, _ = pod_of(daemons)
    security = container["securityContext"]
    written = {it["name"] for it in container["volumeMounts"] if not it["readOnly"]}
    return {
        *(it["hostPath"]["path"] + "+" * (it["name"] in written) for it in spec["volumes"][1:]),
        *(word for word in ("hostPID", "hostNetwork", "privileged") if (spec | security).get(word)),
        *security.get("capabilities", {}).get("add", []),
    } - {"/var/lib/xpuview+"}


@pytest.fixture(scope="module")
def usual():
    return Rendered()


@pytest.fixture(scope="module")
def everything():
    return Rendered(**EVERYTHING)


def test_lint_and_versions(xpuview):
    done = helm("lint", "--strict", CHART, values=EVERYTHING)
    assert done.returncode == 0, done.stdout
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert xpuview.text("--version").split()[1] == chart["appVersion"]


def test_the_api_server_takes_every_object(lab, usual, everything):
    lab.api.ensure_namespace("gpus")
    lab.define("monitoring.coreos.com/v1", "ServiceMonitor")
    odd = Rendered(
        "a." + "b" * 51,
        agent={"pools": [{"name": "1" * 32, "collectors": ["amd"]}]},
        ledger={"persistence": {"enabled": False}},
        tls={"enabled": True},
    )
    level = "pod-security.kubernetes.io/warn"
    lab.kubectl("label", "--overwrite", "namespace", "gpus", f"{level}=restricted")
    for rendered in usual, everything, odd:
        command = lab.kubectl_command("create", "--dry-run=server", "--validate=strict", "-f", "-")
        done = subprocess.run(command, input=rendered.text, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert len(done.stdout.splitlines()) == len(rendered.objects)
        # Each agent is beyond the strictest Pod Security level, and the server is not.
        warnings = done.stderr.splitlines()
        assert len(warnings) == len(rendered.all("DaemonSet"))
        assert all('container "agent"' in warning for warning in warnings)


def test_the_defaults(usual):
    server, agent = usual.one("Deployment"), usual.one("DaemonSet")
    assert server["spec"]["strategy"] == {"type": "Recreate"}
    assert pod_of(server)[1]["securityContext"]["readOnlyRootFilesystem"]
    claim = usual.one("PersistentVolumeClaim")
    assert claim["metadata"]["annotations"] == {"helm.sh/resource-policy": "keep"}
    spec, container, _ = pod_of(agent)
    assert spec["priorityClassName"] == "system-node-critical"
    assert "--allow-delete" not in container["args"]
    for workload in server, agent:
        assert set(pod_of(workload)[1]["resources"]["limits"]) == {"cpu", "memory"}


def test_the_server_alone():
    ledger = {"persistence": {"existingClaim": "mine"}}
    alone = Rendered(agent={"enabled": False}, rbac={"create": False}, ledger=ledger)
    kinds = sorted(it["kind"] for it in alone.objects)
    assert kinds == ["ConfigMap", "Deployment", "Service", "ServiceAccount"]
    volumes = pod_of(alone.one("Deployment"))[0]["volumes"]
    assert {"name": "ledger", "persistentVolumeClaim": {"claimName": "mine"}} in volumes


def test_gke_gets_the_quota_without_which_it_refuses_agents(usual):
    done = helm("template", "xpuview", CHART, "--kube-version=v1.33.5-gke.1080000", values={})
    assert "kind: ResourceQuota" in done.stdout, done.stderr
    assert usual.all("ResourceQuota") == {}


def test_replicas_on_postgresql(everything):
    server = everything.one("Deployment")
    spec, container, _ = pod_of(server)
    [url] = [it["valueFrom"] for it in container["env"] if it["name"] == "XPUVIEW_DB"]
    assert url == {"secretKeyRef": {"name": "ledger", "key": "url"}}
    assert (server["spec"]["replicas"], server["spec"]["strategy"]["type"]) == (3, "RollingUpdate")
    assert "database" not in everything.settings()["server"]
    assert everything.all("PersistentVolumeClaim") == {}
    assert list(spec["affinity"]) == ["podAntiAffinity"]
    assert everything.one("PodDisruptionBudget")["spec"]["selector"] == server["spec"]["selector"]
    assert everything.one("Service")["spec"]["sessionAffinity"] == "ClientIP"


def test_the_ways_in(everything):
    [endpoint] = everything.one("ServiceMonitor")["spec"]["endpoints"]
    labels = {it["targetLabel"]: it["replacement"] for it in endpoint["relabelings"]}
    assert labels == {"cluster": "prod-eu", "job": "xpuview"}
    assert (endpoint["honorLabels"], endpoint["scheme"]) == (True, "https")
    assert endpoint["authorization"]["credentials"]["name"] in everything.all("Secret")
    [rule] = everything.one("Ingress")["spec"]["rules"]
    assert [it["path"] for it in rule["http"]["paths"]] == ["/gpus"]

    [allowed] = everything.all("NetworkPolicy")["xpuview-server"]["spec"]["ingress"]
    selectors = [it["podSelector"]["matchLabels"] for it in allowed["from"] if "podSelector" in it]
    for workload in everything.one("Deployment"), *everything.all("DaemonSet").values():
        labels = workload["spec"]["template"]["metadata"]["labels"]
        assert any(selector.items() <= labels.items() for selector in selectors)
    assert allowed["from"][-1] == EVERYTHING["networkPolicy"]["from"][0]


def test_a_pool_overrides_what_all_agents_have():
    agent = {"allowDelete": True, "interval": "5s", "pools": [POOLS[1]]}
    spec, container, _ = pod_of(Rendered(agent=agent).one("DaemonSet"))
    assert "--interval=5s" in container["args"] and "--allow-delete" not in container["args"]
    assert spec["nodeSelector"] == {"kubernetes.io/os": "linux", "accelerator": "ascend"}
    assert "tolerations" not in spec


def test_each_vendors_library_is_reached_without_a_card(everything):
    pools = everything.all("DaemonSet")
    spec, _, env = pod_of(pools["xpuview-agent-nvidia"])
    assert (spec["runtimeClassName"], env["NVIDIA_VISIBLE_DEVICES"]) == ("nvidia", "all")
    _, container, env = pod_of(pools["xpuview-agent-ascend"])
    assert "/usr/local/Ascend/driver" in [it["mountPath"] for it in container["volumeMounts"]]
    assert "/usr/local/Ascend/driver/lib64/driver" in env["LD_LIBRARY_PATH"].split(":")
    assert "NVIDIA_VISIBLE_DEVICES" not in env


def test_an_agent_gets_only_what_its_collectors_need():
    devices, processes = {"privileged", "/dev", "/dev+"}, {"hostPID", "/proc"}
    data = {"collectors": ["data"], "data": {"roots": ["/cache"]}, "containerRuntime": CONTAINERD}
    of_data = processes | {"/run/containerd", "DAC_READ_SEARCH", "SYS_PTRACE"}
    cases = [
        (
            {"collectors": ["kubelet"]},
            {"/var/lib/kubelet/pod-resources", "/var/lib/kubelet/device-plugins"},
        ),
        ({"collectors": ["amd"]}, processes | {"/sys"}),
        ({"collectors": ["kernel"]}, devices | processes),
        ({"collectors": ["machine"]}, devices | {"/sys"}),
        ({"collectors": ["mounts"]}, {"hostPID", "/"}),
        ({"collectors": ["nvml"]}, {"privileged", "hostPID", "/", "/dev+"}),
        ({"collectors": ["nvml"], "nvml": {"folder": "/nv"}}, devices | processes | {"/nv"}),
        ({"collectors": ["nvml"], "nvml": {"from": "runtime"}}, {"privileged", "/dev", *processes}),
        ({"collectors": ["dcmi"], "dcmi": {"folder": "/npu"}}, devices | processes | {"/npu"}),
        ({"collectors": ["images"]}, {"/", "DAC_READ_SEARCH"}),
        (
            {"collectors": ["images"], "containerRuntime": CONTAINERD},
            {"/run/containerd", "/var/lib/containerd", "DAC_READ_SEARCH"},
        ),
        (data, of_data | {"/cache"}),
        (data | {"allowDelete": True}, of_data | {"/cache+", "DAC_OVERRIDE", "FOWNER"}),
    ]
    pools = [
        {"name": f"p{i}", "nodeSelector": {"pool": str(i)}, **pool}
        for i, (pool, _) in enumerate(cases)
    ]
    made = Rendered(agent={"pools": pools}).all("DaemonSet")
    for i, (pool, wanted) in enumerate(cases):
        assert host_access(made[f"xpuview-agent-p{i}"]) == wanted, pool


def test_the_server_may_only_follow_lists_and_ask_about_callers(usual):
    rights = {
        (group, resource, verb)
        for role in (
            usual.all("ClusterRole")["xpuview-server"],
            usual.all("Role")["xpuview-server"],
        )
        for rule in role["rules"]
        for group in rule["apiGroups"]
        for resource in rule["resources"]
        for verb in rule["verbs"]
    }
    others = {right[1:] for right in rights if right[2] not in ("list", "watch")}
    assert others == {("tokenreviews", "create"), ("subjectaccessreviews", "create")}
    assert not {"*", "secrets"} & {word for right in rights for word in right}
    kinds = re.findall(r'\{"\w+", "(\w+)", "(.*)"\}', (ROOT / "src/kube/kinds.h").read_text())
    read = {(group, resource, "watch") for resource, group in kinds}
    assert read - rights == {("", "owners", "watch")}


def test_the_settings_reach_the_server_whole(xpuview):
    settings = {
        "currency": 'a "b": {{ c }}\n',
        "server": {"limits": {"reportRows": 1000000}, "access": {"anonymous": True}},
    }
    rendered = Rendered(settings=settings, ingress=EVERYTHING["ingress"])
    given = rendered.settings()
    assert given["server"]["access"]["hosts"] == [
        *("xpuview", "xpuview.gpus.svc", "xpuview.gpus.svc.cluster.local", "gpus.example.com")
    ]
    assert given["currency"] == settings["currency"]
    rendered = Rendered(settings=settings | {"currency": "EUR"})
    (xpuview.home / "settings.yaml").write_text(rendered.one("ConfigMap")["data"]["settings.yaml"])
    assert xpuview.items("nodes --demo --settings settings.yaml")


def test_values_that_will_disappoint_are_named_in_the_notes():
    def notes(interval, **values):
        values["serviceMonitor"] = {"enabled": True, "interval": interval}
        done = helm("install", "xpuview", CHART, "--dry-run=client", values=values)
        assert done.returncode == 0, done.stderr
        return done.stdout.split("NOTES:")[1]

    settings = {"prometheus": {"url": "http://prometheus:9090"}}
    sound = notes("120s", settings=settings)
    odd = notes("3m", settings=settings, usage=EVERYTHING["usage"])
    for words in "settings.prometheus is not read", "alerts can be missed":
        assert words in odd and words not in sound


def test_a_change_of_settings_restarts_the_server(usual):
    changed = Rendered(settings={"currency": "EUR"})
    templates = [it.one("Deployment")["spec"]["template"] for it in (usual, changed)]
    assert templates[0] != templates[1]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"image": {}}, "image.repository is required"),
        ({"image": {"repository": "localhost/xpuview:1"}}, "/image/repository"),
        ({"server": {"replicas": 2}}, "an SQLite ledger has one server"),
        ({"ledger": REPLICATED["ledger"]}, "clusterName is required with PostgreSQL"),
        ({"settings": {"server": {"database": "/a"}}}, "use the value ledger"),
        ({"settings": {"server": {"access": {"tokens": False}}}}, "needs one of tokens"),
        ({"settings": {"server": {"advertise": "http://a"}}}, "every replica the same address"),
        ({"ingress": {"enabled": True}}, "needs ingress.host"),
        ({"service": {"nodePort": 30001}}, "needs service.type"),
        ({"tls": {"secretName": "a"}}, "needs tls.enabled"),
        ({"replicas": 2}, "'replicas' not allowed"),
        ({"agent": {"allowDelete": "false"}}, "/agent/allowDelete"),
        ({"agent": {"collectors": ["gpu"]}}, "/agent/collectors/0"),
        ({"agent": {"collectors": ["data"]}}, "`data` needs data.roots"),
        ({"agent": {"collectors": ["nvml"], "allowDelete": True}}, "has allowDelete, but"),
        ({"agent": {"data": {"roots": ["/"]}}}, "/agent/data/roots/0"),
        ({"agent": {"pools": [{"name": "a", "nvm": {}}]}}, "'nvm' not allowed"),
        ({"agent": {"pools": [{"name": "a"}, {"name": "b"}]}}, "select the same nodes"),
        ({"agent": {"pools": [POOLS[0], POOLS[1] | {"name": "nvidia"}]}}, "two agent pools"),
    ],
)
def test_refusals(values, message):
    done = helm("template", "xpuview", CHART, values=values)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
