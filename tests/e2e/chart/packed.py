"""The image and the chart, as tests build, render and install them."""

import functools
import json
import os
import subprocess

import yaml

from harness import PLAIN_BINARY, ROOT

CHART = ROOT / "deploy/chart"
IMAGE = {"image": {"repository": "localhost/xpuview"}}


@functools.cache
def tool(name):
    command = [ROOT / "scripts/tools", name]
    folder = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return f"{folder.strip()}/{name}"


def image_command(*words):
    return [ROOT / "scripts/image", "--binary", PLAIN_BINARY, *words]


def helm(*words, values=None, lab=None):
    """`values` go beside the image's name."""
    given = [] if values is None else ["--values", "-"]
    return subprocess.run(
        [tool("helm"), *words, *given],
        input=json.dumps(IMAGE | (values or {})),
        env=os.environ | {"KUBECONFIG": str(lab.kubeconfig) if lab else os.devnull},
        capture_output=True,
        text=True,
    )


class Rendered:
    def __init__(self, release="xpuview", **values):
        done = helm("template", release, CHART, "--namespace", "gpus", values=values)
        assert done.returncode == 0, done.stderr
        self.text = done.stdout
        self.objects = [item for item in yaml.safe_load_all(done.stdout) if item]

    def all(self, kind):
        return {it["metadata"]["name"]: it for it in self.objects if it["kind"] == kind}

    def one(self, kind):
        [item] = self.all(kind).values()
        return item

    def settings(self):
        return yaml.safe_load(self.one("ConfigMap")["data"]["settings.yaml"])
