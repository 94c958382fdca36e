"""A whole cluster of one node, and the chart's release on it."""

import base64
import contextlib
import json
import os
import re
import shutil
import subprocess

from harness import PATIENCE, ROOT, Xpuview, by_name, eventually, skip_unless
from lab import own_network, running_lab
from objects import GPU, container
from packed import CHART, helm, image_command, tool
from standins import BUILT, Nvml, gpu

NODE, NAMESPACE = "gpu-1", "gpus"
NODE_PORT = 30750
NODE_IP = "192.0.2.1"
ADDRESS = f"{NODE_IP}:{NODE_PORT}"
SHELL_IMAGE = "localhost/shell:1"
HOST_ROOT = "/run/host"  # The lab's own, which has nothing of this machine.


class Release:
    def __init__(self, lab, home):
        self.lab, self.home, self.folder = lab, home, lab.folder / "node"
        self.client = Xpuview(home, XPUVIEW_ENDPOINT=ADDRESS, XPUVIEW_TOKEN="admin-token")
        self.nvml = Nvml(self.folder / "driver", [gpu(i, uuid=f"GPU-{i:08}") for i in range(4)])

    def on_node(self, *words):
        command = [ROOT / "tests/lab/cluster", "enter", self.lab.folder, *words]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    def ctr(self, *words):
        return self.on_node("ctr", "-a", self.folder / "containerd.sock", "-n", "k8s.io", *words)

    def kubectl(self, *words):
        return self.lab.kubectl("--namespace", NAMESPACE, *words)

    def prepare(self, image):
        """What a real node and its cluster would have: a driver, a kernel's log and a volume."""
        self.ctr("images", "import", image)
        self.on_node("install", "-D", "-t", f"{HOST_ROOT}/usr/lib64", BUILT / Nvml.LIBRARY)
        self.on_node("touch", f"{HOST_ROOT}/dev/kmsg")
        (self.folder / "volume").mkdir()
        here = {"key": "kubernetes.io/hostname", "operator": "In", "values": [NODE]}
        spec = {
            "capacity": {"storage": "10Gi"},
            "accessModes": ["ReadWriteOnce"],
            "local": {"path": str(self.folder / "volume")},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [here]}]}},
        }
        self.create("v1", "PersistentVolume", "disk", spec)

    def create(self, version, kind, name, spec):
        item = {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec}
        return self.lab.api.create(item)["metadata"]["uid"]

    def helm(self, verb, agent=None, **values):
        """Installs or upgrades, and returns the notes once the new pods have taken over."""
        stand_in = {"name": Nvml.VARIABLE, "value": f"/host{self.nvml.file}"}
        accounts = {
            f"{name}s": [{"kind": "ServiceAccount", "name": name, "namespace": "default"}]
            for name in ("viewer", "operator")
        }
        values |= {
            "agent": {"hostRoot": HOST_ROOT, "interval": "500ms", "extraEnv": [stand_in]}
            | (agent or {}),
            "service": {"type": "NodePort", "nodePort": NODE_PORT},
            "rbac": accounts,
        }
        words = ["xpuview", CHART, "--namespace", NAMESPACE, "--create-namespace"]
        done = helm(verb, *words, values=values, lab=self.lab)
        assert done.returncode == 0, done.stderr
        self.await_pods(2)
        return done.stdout

    def await_pods(self, count):
        wait = ["rollout", "status", "deployments,daemonsets", f"--timeout={PATIENCE}s"]
        rolled = subprocess.run(self.lab.kubectl_command("--namespace", NAMESPACE, *wait))
        assert rolled.returncode == 0, self.kubectl("describe", "pods") + self.kubectl("events")
        # The pod of a DaemonSet that is gone may still be ending.
        pods = ["get", "pods", "--output=name"]
        eventually(lambda: len(self.kubectl(*pods).split()) == count)

    def follow(self, heading, status=0, **env):
        """Runs the commands under that heading of the manual, and returns all that they print."""
        section = (ROOT / "docs/chart.md").read_text().split(f"\n### {heading}\n")[1]
        script = re.search(r"```sh\n(.*?)```", section, re.S)[1]
        script = script.replace("-n xpuview", f"-n {NAMESPACE}").replace("busybox", SHELL_IMAGE)
        programs = self.home / "bin"
        if not programs.exists():
            programs.mkdir()
            (programs / "helm").symlink_to(tool("helm"))
            (programs / "kubectl").symlink_to(shutil.which(self.lab.kubectl_command()[0]))
            (self.home / "deploy").symlink_to(CHART.parent)
        env |= {"HOME": self.home, "KUBECONFIG": self.lab.kubeconfig}
        done = subprocess.run(
            ["bash", "-ec", script],
            env=env | {"PATH": f"{programs}:{os.defpath}"},
            cwd=self.home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        said = done.stdout + done.stderr
        assert done.returncode == status, said + self.kubectl("events")
        return said

    def import_shell(self):
        """As SHELL_IMAGE: busybox, with a link for each of its programs."""
        folder = self.home / "shell"
        (folder / "root/bin").mkdir(parents=True)
        shutil.copy("/bin/busybox", folder / "root/bin")
        names = subprocess.run(["/bin/busybox", "--list"], capture_output=True, text=True).stdout
        for name in set(names.split()) - {"busybox"}:
            (folder / "root/bin" / name).symlink_to("busybox")
        for command in (
            "umoci init --layout oci",
            f"umoci new --image oci:{SHELL_IMAGE}",
            f"umoci insert --image oci:{SHELL_IMAGE} root/bin /bin",
            "tar -cf image.tar -C oci oci-layout index.json blobs",
        ):
            subprocess.run(command.split(), cwd=folder, check=True)
        self.ctr("images", "import", folder / "image.tar")

    def servers(self):
        """The address of each server's pod that is not ending, by its name."""
        chosen = "--selector=app.kubernetes.io/component=server"
        pods = json.loads(self.kubectl("get", "pods", chosen, "--output=json"))["items"]
        return {
            it["metadata"]["name"]: it["status"].get("podIP")
            for it in pods
            if "deletionTimestamp" not in it["metadata"]
        }

    def answer(self, words, *more, token="admin-token"):
        """What `-o json` prints, or None if the command fails."""
        command = self.client.command(words, *more, "-o", "json", "--token", token)
        done = subprocess.run(command, env=self.client.env, capture_output=True)
        return json.loads(done.stdout) if done.returncode == 0 else None

    def await_agent(self):
        eventually(lambda: (it := self.answer("nodes")) and it["items"][0]["agent"] == "ok")

    def curl(self, path, token, replica=None):
        """The status and the body, from the Service or from the pod with that address."""
        trust = self.client.env.get("XPUVIEW_CA")
        command = [
            *("curl", "--silent", "--noproxy", "*", "--write-out", "\n%{http_code}"),
            *(["--cacert", trust] if trust else []),
            *(["--oauth2-bearer", token] if token else []),
            *(["--connect-to", f"::{replica}:8750"] if replica else []),
            self.client.env["XPUVIEW_ENDPOINT"] + path,
        ]
        body, status = subprocess.run(command, capture_output=True, text=True).stdout.rsplit(
            "\n", 1
        )
        return int(status), body

    def token_of(self, account):
        item = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": account}}
        self.lab.api.call("POST", "/api/v1/namespaces/default/serviceaccounts", item, allow=409)
        return self.lab.kubectl("create", "token", account).strip()

    def secret(self, name, key):
        path = f"/api/v1/namespaces/{NAMESPACE}/secrets/{name}"
        encoded = eventually(lambda: self.lab.api.call("GET", path).get("data", {}).get(key))
        return base64.b64decode(encoded).decode()

    def log(self, component):
        chosen = f"--selector=app.kubernetes.io/component={component}"
        return [json.loads(line) for line in self.kubectl("logs", chosen, "--tail=-1").splitlines()]

    def await_collectors(self, working, **others):
        """Until those are `ok`, the others in the given states, and the rest absent."""
        wanted = dict.fromkeys([*working, "state"], "ok") | others

        def states():
            lines = by_name(it for it in self.log("agent") if it["message"] == "collector")
            return {name: it["state"] for name, it in lines.items() if it["state"] != "absent"}

        with contextlib.suppress(AssertionError):
            eventually(lambda: states() == wanted)
        assert states() == wanted, self.log("agent")

    def run_job(self, name):
        """Returns the Job's UID, its pod, and the card that the kubelet has given to that."""
        spec = {
            "restartPolicy": "Never",
            "terminationGracePeriodSeconds": 0,
            "containers": [container("main", {GPU: 1})],
        }
        uid = self.create("batch/v1", "Job", name, {"template": {"spec": spec}})
        pods = f"/api/v1/namespaces/default/pods?labelSelector=job-name={name}"
        running = f"{pods}&fieldSelector=status.phase=Running"
        [pod] = eventually(lambda: self.lab.api.call("GET", running)["items"])
        record = self.folder / "kubelet/device-plugins/kubelet_internal_checkpoint"
        entries = json.loads(record.read_text())["Data"]["PodDeviceEntries"]
        [given] = [it["DeviceIDs"] for it in entries if it["PodUID"] == pod["metadata"]["uid"]]
        [[card]] = given.values()
        return uid, pod, card

    def pid_of(self, pod):
        """Of its container, on the node."""
        own = pod["status"]["containerStatuses"][0]["containerID"].removeprefix("containerd://")
        tasks = map(str.split, self.ctr("tasks", "list").splitlines())
        return next(int(task[1]) for task in tasks if task[0] == own)


@contextlib.contextmanager
def prepared_release(home):
    """It is not installed yet."""
    skip_unless(os.geteuid() == 0, "a real kubelet takes root")
    for name in "helm", "coredns":  # While there is a network to get them from.
        tool(name)
    image = home / "image.tar"
    with (
        subprocess.Popen(image_command("--output", image)) as building,
        own_network(),
        running_lab(POD_NETWORK="1") as lab,
    ):
        for part in "controllers", "scheduler", "node":
            lab.control(part)
        assert building.wait() == 0
        release = Release(lab, home)
        release.prepare(image)
        yield release
