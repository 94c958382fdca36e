"""docs/openapi.json says what the server takes and gives."""

import re

import jsonschema
import pytest

import openapi
import reports
from asking import OPERATIONS, VIEWS, WITH_PARAMETERS, call, get, scrape, target
from harness import ROOT
from served import Served


def test_the_file_is_served(demo):
    assert call(demo, "GET", "/openapi.json").text == openapi.PATH.read_text()


def test_the_files_schemas_are_sound_and_leave_room():
    text = openapi.PATH.read_text()
    parts = openapi.DESCRIPTION["components"]
    for schema in parts["schemas"].values():
        jsonschema.Draft202012Validator.check_schema(openapi.closed(schema))
    assert set(re.findall(r'"#/components/([\w/-]+)"', text)) == {
        f"{kind}/{name}" for kind in parts.keys() - {"securitySchemes"} for name in parts[kind]
    }
    assert '"additionalProperties": false' not in text


def test_validation_refuses_what_the_file_does_not_name(demo):
    answer = get(demo, "/v1/node-details?name=h100-1")
    item = answer["items"][0]
    for wrong in (
        answer | {"more": 1},
        answer | {"items": [item | {"more": 1}]},
        answer | {"items": [item | {"cards": item["cards"] | {"more": 1}}]},
        answer | {"items": [{key: item[key] for key in item.keys() - {"name"}}]},
        answer | {"warnings": [answer["warnings"][0] | {"code": "new"}]},
        answer | {"asOf": "yesterday"},
    ):
        with pytest.raises(AssertionError):
            openapi.validate(wrong, "NodeDetailList")


def test_the_file_and_the_manual_have_every_route_of_the_source():
    source = "".join(
        path.read_text() for path in [*ROOT.glob("src/command/*.cc"), ROOT / "src/server/router.cc"]
    )
    routes = set(re.findall(r'(?:\.route =|path ==|ConsumePrefix\(path,) "(/[^"]*)"', source))
    routes.add(reports.ROUTE)
    assert {re.sub(r"\{\w+\}", "", path) for _, path in OPERATIONS} == routes
    manual = (ROOT / "docs/api.md").read_text()
    assert [route for route in routes if route not in manual] == []


@pytest.mark.parametrize("key", WITH_PARAMETERS, ids=" ".join)
def test_a_route_takes_the_files_parameters_and_no_others(demo, key):
    method, path = key
    error = call(demo, method, target(path, OPERATIONS[key], nonsense=1), status=400).json["error"]
    assert error["code"] == "bad-request"
    taken = error["message"].partition("There are: ")[2]
    assert set(re.findall(r"[\w-]+", taken)) == set(openapi.parameters(OPERATIONS[key]))


@pytest.mark.parametrize("key", VIEWS, ids=" ".join)
def test_each_parameter_gives_an_answer_of_the_files_shape(demo, key):
    operation = OPERATIONS[key]
    queries = [{}]
    for name, parameter in openapi.parameters(operation).items():
        schema = parameter["schema"]
        if name in ("watch", "refresh", "continue", "sort-by"):
            continue  # Each has tests of its own.
        if schema["type"] == "boolean":
            values = ["true"]
            get(demo, target(key[1], operation, **{name: "perhaps"}), 400)
        elif schema["type"] == "integer":
            values = [schema["minimum"], schema["maximum"]]
            for beyond in (values[0] - 1, values[1] + 1):
                get(demo, target(key[1], operation, **{name: beyond}), 400)
        elif values := schema.get("enum"):
            get(demo, target(key[1], operation, **{name: "other"}), 400)
        else:
            values = [parameter["example"]]
        beside = {"instance": {"name": "pretrain"}, "sort-all": {"sort-by": "ran"}}.get(name, {})
        queries += [{name: value} | beside for value in values]
    replies = [call(demo, "GET", target(key[1], operation, **query)) for query in queries]
    types = {reply.headers.get_content_type() for reply in replies}
    assert types == operation["responses"]["200"]["content"].keys() - {"application/x-ndjson"}


@pytest.mark.parametrize(
    "case", ["arena", "ascend", "dra", "hami", "nodes-only", "nvidia-sharing", "vendors"]
)
def test_other_clusters_have_the_files_shapes(xpuview, case):
    with Served(xpuview, "-f", ROOT / "tests/cases" / case / "cluster.json") as server:
        for view in ("node-details", "cards", "free", "idle", "summary", "sources", "top/nodes"):
            get(server, f"/v1/{view}")
        for view in ("pods", "pods?by=job", "jobs", "report?by=job,model", "inventory"):
            get(server, f"/v1/{view}")
        get(server, "/v1/top/jobs", 503 if case == "nodes-only" else 200)
        scrape(server)
