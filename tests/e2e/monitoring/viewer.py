"""Asks a Prometheus what Grafana would for the committed dashboards."""

import json
import re
from urllib.parse import urlencode

import yaml

from harness import ROOT, eventually

DEPLOY = ROOT / "deploy"
BOARDS = {
    path.stem.removeprefix("xpuview-"): json.loads(path.read_text())
    for path in sorted((DEPLOY / "dashboards").iterdir())
}
RULES = [
    rule
    for group in yaml.safe_load((DEPLOY / "alerts.yaml").read_text())["groups"]
    for rule in group["rules"]
]
BUILT_IN = {"__range": "5m", "__interval": "1s", "__interval_ms": "1000", "__rate_interval": "1m"}


class Moment:
    """A Prometheus as of a time when its targets were up, so that a later slow scrape is no matter."""

    def __init__(self, prometheus):
        self.prometheus = prometheus.wait()
        eventually(self._find_time)

    def _find_time(self):
        # No scrape from before this is still under way.
        self.time = int(float(self.prometheus.query("min(timestamp(up))")[0]["value"][1]))
        # A rate takes two scrapes.
        sound = self.series("up == 1 and sum_over_time(up[1m]) >= 2")
        return len(sound) == len(self.prometheus.targets)

    def ask(self, path, parameters):
        reply = json.loads(self.prometheus.fetch(f"/api/v1/{path}?{urlencode(parameters)}"))
        assert reply["status"] == "success", (reply, parameters)
        return reply["data"]

    def series(self, query, instant=True):
        """Labels and value. Of a range, those of the series that reach its end."""
        if instant:
            found = self.ask("query", {"query": query, "time": self.time})["result"]
            return [(one["metric"], float(one["value"][1])) for one in found]
        span = {"start": self.time - 2, "end": self.time, "step": 1}
        found = self.ask("query_range", {"query": query, **span})["result"]
        ends = [(one["metric"], *one["values"][-1]) for one in found]
        return [(labels, float(value)) for labels, when, value in ends if when == self.time]


class Viewer:
    """Of one dashboard, with lists of values chosen for some variables, and All for the others."""

    def __init__(self, moment, board, **chosen):
        self.moment, self.board = moment, BOARDS[board]
        self.variables = {one["name"]: one for one in self.board["templating"]["list"]}
        self.values = BUILT_IN | {name: one.get("allValue") for name, one in self.variables.items()}
        assert set(chosen) <= set(self.variables)
        self.values |= {name: f"({'|'.join(values)})" for name, values in chosen.items()}
        self.panels = {panel["title"]: panel for panel in self.board["panels"]}
        assert len(self.panels) == len(self.board["panels"])

    def _filled(self, text):
        return re.sub(r"\$(\w+)", lambda match: self.values[match[1]], text)

    def series(self, target):
        return self.moment.series(self._filled(target["expr"]), target["instant"])

    def options(self, name):
        series, label = re.fullmatch(
            r"label_values\((.+), (\w+)\)", self.variables[name]["query"]
        ).groups()
        return self.moment.ask(f"label/{label}/values", {"match[]": self._filled(series)})

    def lines(self, title):
        """By legend."""
        shown = {}
        for target in self.panels[title]["targets"]:
            for labels, value in self.series(target):
                parts = re.split(r"\{\{(\w+)\}\}", target["legendFormat"])
                parts[1::2] = [labels.get(name, "") for name in parts[1::2]]
                legend = "".join(parts).strip()
                assert legend not in shown
                shown[legend] = round(value, 5)
        return shown

    def stat(self, title):
        """The figure, with its mark if the panel shows one. None if it is unknown."""
        shown = list(self.lines(title).items())
        assert len(shown) <= 1
        if not shown:
            return None
        is_marked = self.panels[title]["options"]["textMode"] == "value_and_name"
        return shown[0][::-1] if is_marked else shown[0][1]

    def table(self, title, *keys):
        """By the values of those labels, the known figures of each row under their headings."""
        panel, rows, owners = self.panels[title], {}, {}
        headings = panel["transformations"][-1]["options"]["renameByName"]
        for target in panel["targets"]:
            heading = headings[f"Value #{target['refId']}" if panel["targets"][1:] else "Value"]
            for labels, value in self.series(target):
                # A label that only some queries have would split a row, and be a stray column.
                assert set(labels) <= set(headings)
                key = tuple(labels.get(name) for name in keys)
                assert owners.setdefault(key, labels) == labels
                rows.setdefault(key if keys[1:] else key[0], {})[heading] = round(value, 5)
        return rows
