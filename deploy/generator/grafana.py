"""Grafana's JSON for a dashboard, from the few things in which ours differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

Json = dict[str, Any]

SOURCE = {"type": "prometheus", "uid": "${datasource}"}
TAG = "xpuview"
UNKNOWN = "N/A"
WIDTH = 24
CARDS, RATIO, BYTES, SECONDS = "none", "percentunit", "bytes", "s"
WATTS, CELSIUS, PER_SECOND = "watt", "celsius", "ops"


@dataclass(frozen=True)
class Column:
    title: str
    query: str
    unit: str = CARDS
    words: tuple[str, str] | None = None  # For 0, which is shown in orange, and for 1.
    is_neutral: bool = False  # Neither word is a trouble, so none is in orange.


def panel(kind: str, title: str, about: str, targets: Sequence[Json], defaults: Json) -> Json:
    return {
        "type": kind,
        "title": title,
        "description": about,
        "datasource": SOURCE,
        "targets": [
            {"refId": letter, "datasource": SOURCE, **target}
            for letter, target in zip(ascii_uppercase, targets, strict=False)
        ],
        "fieldConfig": {"defaults": {"noValue": UNKNOWN, **defaults}, "overrides": []},
    }


def instant(query: str, **more: str) -> Json:
    """The last point of a range would go on showing a value that has become unknown."""
    return {"expr": query, "instant": True, "range": False, **more}


def colours(alarms: bool) -> Json:
    steps: list[Json] = [{"color": "text", "value": None}]
    steps += [{"color": "red", "value": 1}] if alarms else []
    return {"color": {"mode": "thresholds"}, "thresholds": {"mode": "absolute", "steps": steps}}


def stat(title: str, about: str, query: str, unit: str = CARDS, *, alarms: bool = False) -> Json:
    """One figure, under its mark if it has one. With `alarms`, it is red from 1."""
    is_marked = '"mark"' in query
    target = instant(query, legendFormat="{{mark}}" if is_marked else title)
    return panel("stat", title, about, [target], {"unit": unit, **colours(alarms)}) | {
        "options": {
            "reduceOptions": {"calcs": ["last"], "values": False},
            "textMode": "value_and_name" if is_marked else "value",
            "colorMode": "value",
            "graphMode": "none",
        }
    }


def graph(title: str, about: str, lines: Mapping[str, str], unit: str = CARDS) -> Json:
    """`lines` has the queries by their legends. None is stacked, which would draw a gap as 0."""
    targets = [
        {"expr": query, "instant": False, "range": True, "legendFormat": legend}
        for legend, query in lines.items()
    ]
    defaults = {
        "unit": unit,
        "min": 0,
        **({"max": 1} if unit == RATIO else {}),
        "color": {"mode": "palette-classic"},
        "custom": {"spanNulls": False, "showPoints": "auto", "stacking": {"mode": "none"}},
    }
    return panel("timeseries", title, about, targets, defaults) | {
        "options": {
            "legend": {"showLegend": True, "displayMode": "list", "placement": "bottom"},
            "tooltip": {"mode": "multi", "sort": "desc"},
        }
    }


def override(column: Column) -> Json:
    properties: list[Json] = [{"id": "unit", "value": column.unit}]
    if column.words:
        words = {str(value): {"text": text} for value, text in enumerate(column.words)}
        if not column.is_neutral:
            words["0"]["color"] = "orange"
        properties += [
            {"id": "mappings", "value": [{"type": "value", "options": words}]},
            {"id": "custom.cellOptions", "value": {"type": "color-text"}},
        ]
    return {"matcher": {"id": "byName", "options": column.title}, "properties": properties}


def table(title: str, about: str, keys: str, *columns: Column, rising: bool = False) -> Json:
    """A row for each set of the labels `keys`, which every query must have, and no others.

    It is sorted by the first of `columns`.
    """
    targets = [instant(column.query, format="table") for column in columns]
    made = panel("table", title, about, targets, colours(alarms=False))
    # Grafana tells the columns apart by their letters only if there are several.
    fields = (
        [f"Value #{target['refId']}" for target in made["targets"]] if columns[1:] else ["Value"]
    )
    names = {key: "UUID" if key == "uuid" else key.capitalize() for key in keys.split(", ")}
    names |= {field: column.title for field, column in zip(fields, columns, strict=True)}
    arrangement = {
        "excludeByName": {"Time": True},
        "indexByName": {name: index for index, name in enumerate(names)},
        "renameByName": names,
    }
    made["fieldConfig"]["overrides"] = [override(column) for column in columns]
    return made | {
        "options": {
            "showHeader": True,
            "sortBy": [{"displayName": columns[0].title, "desc": not rising}],
        },
        "transformations": [
            {"id": "merge", "options": {}},
            {"id": "organize", "options": arrangement},
        ],
    }


def variable(label: str, series: str) -> Json:
    return {
        "type": "query",
        "name": label,
        "label": label.capitalize(),
        "datasource": SOURCE,
        "query": f"label_values({series}, {label})",
        "refresh": 2,  # When the time range changes.
        "sort": 1,
        "multi": True,
        "includeAll": True,
        "allValue": ".*",  # Which also matches series that lack the label.
        "current": {"text": "All", "value": "$__all"},
    }


def laid_out(rows: Sequence[Sequence[Json]]) -> list[Json]:
    """The panels of a row share its width evenly."""
    panels: list[Json] = []
    top = 0
    for row in rows:
        height = 4 if row[0]["type"] == "stat" else 9
        for index, one in enumerate(row):
            left, right = (edge * WIDTH // len(row) for edge in (index, index + 1))
            place = {"x": left, "y": top, "w": right - left, "h": height}
            panels.append({"id": len(panels) + 1, "gridPos": place, **one})
        top += height
    return panels


def dashboard(name: str, title: str, variables: Mapping[str, str], *rows: Sequence[Json]) -> Json:
    """`variables` has, by label, the series whose values of it are offered."""
    source = {"type": "datasource", "name": "datasource", "label": "Source", "query": "prometheus"}
    offered = {"cluster": "xpuview_ready", **variables}
    others = {"type": "dashboards", "title": TAG, "tags": [TAG], "includeVars": True}
    return {
        "uid": f"xpuview-{name}",
        "title": f"xpuview / {title}",
        "tags": [TAG],
        "schemaVersion": 39,
        "time": {"from": "now-6h", "to": "now"},
        "refresh": "1m",
        "graphTooltip": 1,  # One crosshair for all graphs.
        "links": [others | {"keepTime": True}],
        "templating": {"list": [source, *(variable(*entry) for entry in offered.items())]},
        "panels": laid_out(rows),
    }
