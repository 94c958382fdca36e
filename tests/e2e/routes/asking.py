"""What the tests of routes share. Each call is held to docs/openapi.json."""

import contextlib
import json
import re
import subprocess
from urllib.parse import urlencode

import openapi

OPERATIONS = openapi.operations()
WITH_PARAMETERS = [key for key in OPERATIONS if key[1].startswith(("/v1/", "/status/"))]
VIEWS = [key for key in WITH_PARAMETERS if key[0] == "GET" and key[1] != "/v1/events"]
HOSTILE = 'x"} 1\n\nevent: pod\r\nSet-Cookie: a=b\\\x1b[2J<script>\u00e9'


def call(server, method, path, body=None, status=200):
    reply = openapi.check(method, path, server.call(method, path, body))
    assert reply.status == status, reply.text
    return reply


def get(server, path, status=200):
    return call(server, "GET", path, status=status).json


def column(server, path, key="name"):
    return [item[key] for item in get(server, path)["items"]]


@contextlib.contextmanager
def stream(server, path):
    """The reply, with its body yet to be read."""
    with contextlib.closing(server.connect()) as connection:
        connection.request("GET", path)
        with connection.getresponse() as reply:
            assert reply.status == 200, reply.read()
            yield reply


@contextlib.contextmanager
def events(server, query=""):
    """The events after the first `sync`, as (name, data)."""

    def read(reply):
        schemas = openapi.check_head("GET", "/v1/events", reply)["x-events"]
        while line := reply.readline().decode():
            if line.startswith(":") or line == "\n":
                continue
            name = re.fullmatch(r"event: (\S+)\n", line)[1]
            data = re.fullmatch(r"data: ([^\r\n]+)\n", reply.readline().decode())[1]
            assert reply.readline() == b"\n"
            yield name, openapi.validate(json.loads(data), schemas[name])

    with stream(server, f"/v1/events?{query}") as reply:
        news = read(reply)
        name, state = next(news)
        assert (name, state["stale"]) == ("sync", False)
        yield news


def scrape(server):
    """By name without its prefix, the value for each tuple of label values."""
    text = call(server, "GET", "/metrics").text
    done = subprocess.run(
        ["promtool", "check", "metrics"], input=text, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
    families = {name: {} for name in re.findall(r"^# TYPE xpuview_(\w+)", text, re.MULTILINE)}
    for name, labels, value in re.findall(r"^xpuview_(\w+)(\{.*\})? (\S+)$", text, re.MULTILINE):
        key = tuple(map(json.loads, re.findall(r'\w+=("(?:[^"\\]|\\.)*")', labels)))
        assert key not in families[name]
        families[name][key] = float(value)
    return families


def target(path, operation, **query):
    """With an example of each parameter that it must have."""
    for name, parameter in openapi.parameters(operation, "path").items():
        path = path.replace(f"{{{name}}}", parameter["example"])
    required = {
        name: parameter["example"]
        for name, parameter in openapi.parameters(operation).items()
        if parameter.get("required")
    }
    return f"{path}?{urlencode(required | query, doseq=True)}"


def ran(item, start, end=None, exit_code=0):
    """The pod, as it is once it has run between those hours of 9 March 2026."""
    start, end = (hour and f"2026-03-09T{hour}:00Z" for hour in (start, end))
    state = {"running": {"startedAt": start}}
    if end:
        reason = "OOMKilled" if exit_code else "Completed"
        times = {"startedAt": start, "finishedAt": end}
        state = {"terminated": {"exitCode": exit_code, "reason": reason, **times}}
    meta = item["metadata"]
    meta |= {"creationTimestamp": start, "uid": f"uid-{meta['namespace']}-{meta['name']}"}
    item["status"] = {
        "phase": "Running" if not end else "Failed" if exit_code else "Succeeded",
        "conditions": [{"type": "PodScheduled", "status": "True", "lastTransitionTime": start}],
        "containerStatuses": [{"name": "main", "state": state}],
    }
    return item
