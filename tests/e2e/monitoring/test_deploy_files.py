"""The files in deploy that are for Grafana and Prometheus."""

import json
import re
import subprocess
import sys

import yaml

from harness import ROOT
from viewer import BOARDS, DEPLOY, RULES


def test_the_committed_files_are_what_the_generator_makes(tmp_path):
    subprocess.run([sys.executable, DEPLOY / "generator/generate.py", tmp_path], check=True)
    made = [path.relative_to(tmp_path) for path in tmp_path.rglob("*.*")]
    assert len(made) == len(BOARDS) + 2
    outdated = [
        name for name in made if (tmp_path / name).read_text() != (DEPLOY / name).read_text()
    ]
    assert outdated == [], "run deploy/generator/generate.py"


def test_promtool_passes_the_rules():
    for words in ("check rules --lint-fatal --lint=all alerts.yaml", "test rules alerts.test.yaml"):
        done = subprocess.run(
            ["promtool", *words.split()], cwd=DEPLOY, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr


def test_each_alert_is_seen_firing_and_quiet_and_is_in_the_manual():
    cases = yaml.safe_load((DEPLOY / "alerts.test.yaml").read_text())["tests"]
    seen = {
        (check["alertname"], alert and alert["exp_labels"]["severity"])
        for case in cases
        for check in case["alert_rule_test"]
        for alert in check["exp_alerts"] or [None]
    }
    assert seen == {
        (rule["alert"], severity)
        for rule in RULES
        for severity in (rule["labels"]["severity"], None)
    }
    manual = (ROOT / "docs/monitoring.md").read_text()
    assert set(re.findall(r"^\| `(Xpuview\w+)`", manual, re.M)) == {rule["alert"] for rule in RULES}


def test_kubectl_applies_the_config_maps_and_the_rule(lab):
    lab.define("monitoring.coreos.com/v1", "PrometheusRule")
    files = [DEPLOY / name for name in ("dashboard-configmaps.yaml", "prometheus-rule.yaml")]
    lab.kubectl("apply", "-n", "default", *(f"--filename={path}" for path in files))
    # As Grafana's sidecar finds them.
    found = lab.api.call("GET", "/api/v1/configmaps?labelSelector=grafana_dashboard%3D1")["items"]
    assert {name: json.loads(text) for one in found for name, text in one["data"].items()} == {
        f"xpuview-{name}.json": board for name, board in BOARDS.items()
    }
    (rule,) = lab.api.call("GET", "/apis/monitoring.coreos.com/v1/prometheusrules")["items"]
    assert rule["spec"] == yaml.safe_load((DEPLOY / "alerts.yaml").read_text())
