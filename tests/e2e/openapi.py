"""Holds replies to docs/openapi.json, more strictly than a client would."""

import functools
import json
import re
import urllib.parse

import jsonschema

from harness import ROOT

PATH = ROOT / "docs/openapi.json"
DESCRIPTION = json.loads(PATH.read_text())
# The file leaves room for more of each. Here there is none.
ERROR_STATUSES = {400, 401, 403, 405, 429, 500, 503}
RFC_3339 = r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(Z|[+-]\d\d:\d\d)$"


def followed(part):
    """What it refers to, if it is a reference."""
    while "$ref" in part:
        keys = part["$ref"].removeprefix("#/").split("/")
        part = functools.reduce(dict.__getitem__, keys, DESCRIPTION)
    return part


def closed(schema):
    """Without references, and admitting no field or value that it does not name."""
    schema = dict(followed(schema))
    if "allOf" in schema:
        parts = [closed(part) for part in schema["allOf"]]
        return parts[0] | {
            "required": [name for part in parts for name in part["required"]],
            "properties": {name: one for part in parts for name, one in part["properties"].items()},
        }
    if "properties" in schema:
        schema["properties"] = {name: closed(one) for name, one in schema["properties"].items()}
        schema.setdefault("additionalProperties", False)
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = closed(schema[key])
    if "anyOf" in schema:
        schema["anyOf"] = [closed(part) for part in schema["anyOf"]]
    if "x-extensible-enum" in schema:
        schema["enum"] = [*schema["x-extensible-enum"], None]  # `type` says whether it may be null.
    if schema.get("format") == "date-time":
        schema["pattern"] = RFC_3339
    return schema


def validate(value, schema):
    """`schema` may be the name of one."""
    if isinstance(schema, str):
        schema = DESCRIPTION["components"]["schemas"][schema]
    errors = jsonschema.Draft202012Validator(closed(schema)).iter_errors(value)
    if error := jsonschema.exceptions.best_match(errors):
        raise AssertionError(f"{error.json_path}: {error.message}")
    return value


def operations():
    """Each by its method and path."""
    return {
        (method.upper(), path): operation
        for path, item in DESCRIPTION["paths"].items()
        for method, operation in item.items()
    }


def parameters(operation, place="query"):
    found = map(followed, operation.get("parameters", []))
    return {parameter["name"]: parameter for parameter in found if parameter["in"] == place}


def operation_of(method, target):
    path = urllib.parse.urlsplit(target).path
    (operation,) = (
        operation
        for (verb, template), operation in operations().items()
        if verb == method and re.fullmatch(re.sub(r"\{\w+\}", ".+", template), path)
    )
    return operation


def check_head(method, target, reply):
    """Returns what the file says of the body."""
    responses = operation_of(method, target)["responses"]
    key = "default" if reply.status in ERROR_STATUSES else None
    response = responses.get(str(reply.status), responses.get(key))
    assert response, f"{target} is not said to answer {reply.status}"
    response = followed(response)
    for name, value in reply.headers.items():
        if name.startswith("Xpuview-") and reply.status == 200:
            validate(value, followed(response["headers"][name])["schema"])
    return response["content"][reply.headers.get_content_type()]


def check(method, target, reply):
    """Checks a `served.Reply`'s status, headers, type and body, and returns it."""
    content = check_head(method, target, reply)
    if "schema" in content:
        validate(reply.json, content["schema"])
    return reply
