"""The versions that `sources` shows, and agents of other versions than the server's."""

import json

import pytest

import openapi
from harness import ROOT, by_name, eventually, table
from objects import node
from reports import ROUTE, Reporter
from served import Served

FIRST_REPORT = ROOT / "tests/formats/agent-report-v1/report.json"


def with_more(value):
    """With a member that nobody knows in each of its objects."""
    if isinstance(value, list):
        return [with_more(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {key: with_more(each) for key, each in value.items()} | {"novelty": [{"a": None}]}


def test_sources_has_the_versions_of_the_server_its_ledger_and_each_agent(xpuview):
    own = xpuview.text("version").split()[1]
    major, minor, patch = map(int, own.split("."))
    newer = f"{major}.{minor + 10}.{patch}"
    agents = {
        "a": (own, "same"),
        "b": ("0.0.99", "older"),
        "c": ("0.0.99", "older"),
        "d": (newer, "newer"),
        "e": ("nightly", None),
        "troubled": ("0.0.1", "older"),
    }
    source = xpuview.save(*(node(name, 1) for name in agents))
    with Served(xpuview, *source, "--cluster-name", "east") as server:
        for name, (version, _) in agents.items():
            Reporter(server, name).report(agentVersion=version, dropped=int(name == "troubled"))
        reply = openapi.check("GET", "/v1/sources", server.call("GET", "/v1/sources"))
        shown = table(server.client.text("sources").split("\n\n")[0])
    rows = by_name(row for row in reply.json["items"] if row["version"])
    schema = str(len(list((ROOT / "tests/formats").glob("ledger-v*"))))
    assert {name: (row["version"], row["skew"]) for name, row in rows.items()} == agents | {
        "east": (own, None),
        "ledger": (schema, None),
    }
    details = {row["NAME"]: row["DETAIL"] for row in shown if row["KIND"] != "node"}
    assert (details["east"], details["ledger"]) == (f"xpuview {own}", f"schema version {schema}")
    assert details["xpuview 0.0.99, older than the server"].startswith("2 targets")
    assert details["d"] == f"xpuview {newer}, newer than the server"
    assert details["troubled"].endswith("; xpuview 0.0.1, older than the server")


@pytest.mark.parametrize("change", [dict, with_more], ids=["as-it-was-sent", "with-more-fields"])
def test_the_first_agents_report_is_taken_whole(xpuview, change):
    report = json.loads(FIRST_REPORT.read_text())
    forever = {"server": {"retention": "36500d"}}
    with Served(xpuview, *xpuview.save(node("gpu-1", 2)), settings=forever) as server:

        def is_recorded():
            report["number"] += 1
            reply = server.call("POST", ROUTE, change(report))
            assert reply.status == 200, reply.text
            return reply.json["acknowledged"] == 1

        eventually(is_recorded)
        ask = server.client.json
        assert [card["busy"] for card in ask("cards")["items"]] == [0.61, 0]
        assert [each["name"] for each in ask("processes")["items"]] == ["python3"]
        assert [each["path"] for each in ask("mounts")["items"]] == ["/"]
        assert [(each["code"], each["index"]) for each in ask("faults --all")["items"]] == [
            ("79", 1)
        ]
        assert [row["version"] for row in ask("sources")["items"] if row["kind"] == "agent"] == [
            "0.1.0"
        ]
