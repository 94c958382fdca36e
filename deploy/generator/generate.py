#!/usr/bin/env python3
"""Writes the dashboards, their ConfigMaps, and deploy/alerts.yaml as a PrometheusRule."""

import argparse
import json
from pathlib import Path
from textwrap import indent

from boards import all_dashboards

DEPLOY = Path(__file__).resolve().parent.parent
HEAD = "# Made by deploy/generator/generate.py. Change {}, and run that.\n"
CONFIG_MAP = """\
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {uid}-dashboard
  labels:
    app.kubernetes.io/name: xpuview
    grafana_dashboard: "1"
data:
  {uid}.json: |
"""
RULE = """\
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: xpuview
  labels:
    app.kubernetes.io/name: xpuview
spec:
"""


def files() -> dict[str, str]:
    """By their paths under deploy."""
    made, config_maps = {}, HEAD.format("boards.py there")
    for board in all_dashboards():
        text = json.dumps(board, indent=2) + "\n"
        made[f"dashboards/{board['uid']}.json"] = text
        config_maps += CONFIG_MAP.format(uid=board["uid"]) + indent(text, "    ")
    rules = indent((DEPLOY / "alerts.yaml").read_text(), "  ")
    return made | {
        "dashboard-configmaps.yaml": config_maps,
        "prometheus-rule.yaml": HEAD.format("deploy/alerts.yaml") + RULE + rules,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=DEPLOY, help="deploy by default")
    folder = parser.parse_args().folder
    for name, text in files().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


if __name__ == "__main__":
    main()
