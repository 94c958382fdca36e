"""`free` and `nodes` in several contexts: two real API servers, one that is dead, one that refuses."""

import csv
import io
import json
import os
import socket

import pytest

from harness import PATIENCE, table
from lab import running_lab
from objects import node, pod
from records import features

A10, H100 = "NVIDIA A10", "NVIDIA H100"


@pytest.fixture(scope="module")
def labs(shared_lab):
    shared_lab.clear()
    shared_lab.load([node("gpu-1", 4, labels=features("NVIDIA-A10", 4)), pod("train", "gpu-1", 1)])
    with running_lab() as west:
        west.load(
            [
                node("gpu-1", 8, labels=features("NVIDIA-A10", 8)),
                node("gpu-2", 2, labels=features("NVIDIA-H100", 2)),
                pod("train", "gpu-1", 3),
                pod("waits", None, 16, phase="Pending"),
            ]
        )
        yield {"east": shared_lab, "west": west}


@pytest.fixture
def dead_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def having(xpuview, labs, dead_port):
    """The command line with a kubeconfig of those contexts, each a cluster and its user."""
    clusters = {
        name: {"server": lab.server, "certificate-authority": str(lab.authority)}
        for name, lab in labs.items()
    }
    clusters["dead"] = {"server": f"https://127.0.0.1:{dead_port}"}

    def make(contexts):
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": name, "cluster": each} for name, each in clusters.items()],
            "users": [{"name": name, "user": user} for name, (_, user) in contexts.items()],
            "contexts": [
                {"name": name, "context": {"cluster": cluster, "user": name}}
                for name, (cluster, _) in contexts.items()
            ],
        }
        path = xpuview.home / "kubeconfig"
        path.write_text(json.dumps(config))
        return xpuview.using(KUBECONFIG=path)

    return make


ADMIN = {"token": "admin-token"}
BOTH = {"east": ("east", ADMIN), "west": ("west", ADMIN)}
FAILING = {
    "dead": ("dead", ADMIN),
    "refusing": ("west", {"token": "wrong"}),
    "rightless": ("west", {"token": "tenant-token"}),
}


def free_cards(answer):
    return [(row["context"], row["name"], row["cards"]["free"]) for row in answer["items"]]


def totals(answer):
    return {row["model"]: (row["total"], row["free"], row["exact"]) for row in answer["totals"]}


def warned(answer, code):
    return [each["object"] for each in answer["warnings"] if each["code"] == code]


def test_each_row_is_what_its_context_alone_gives(having):
    client = having(BOTH).using(XPUVIEW_ENDPOINT="no endpoint, as it gives way")
    for command in ("nodes", "free"):
        alone = [
            row | {"context": name}
            for name in ("west", "east")
            for row in client.json(command, "--context", name)["items"]
        ]
        answer = client.json(command, "--contexts", "west,east", "--contexts", "west")
        assert answer["items"] == alone
        assert [(each["name"], each["error"]) for each in answer["contexts"]] == [
            ("west", None),
            ("east", None),
        ]
    assert totals(answer) == {A10: (12, 8, True), H100: (2, 2, True)}
    assert answer["totals"][0]["mostOnOneNode"] == 5
    assert [(row["context"], row["cards"]) for row in answer["waiting"]] == [("west", 16)]


def test_rows_are_sorted_across_contexts_in_every_format(having):
    client, words = having(BOTH), "nodes --all-contexts --sort-by -free"
    expected = [("west", "gpu-1", 5), ("east", "gpu-1", 3), ("west", "gpu-2", 2)]
    assert free_cards(client.json(words)) == expected
    for rows in (
        table(client.text(words)),
        csv.DictReader(io.StringIO(client.text(words, "-o", "csv"))),
    ):
        assert [(row["CONTEXT"], row["NAME"], int(row["FREE"])) for row in rows] == expected
    assert client.json("free --all-contexts --sort-by -context")["items"][0]["context"] == "west"


def test_those_that_fail_are_named_and_the_totals_are_bounds(having):
    client = having(BOTH | FAILING)
    done = client.run("free --all-contexts -o json", status=1)
    answer = json.loads(done.stdout)
    assert [row["context"] for row in answer["items"]] == ["east", "west", "west"]
    assert warned(answer, "failed-context") == list(FAILING)
    assert [each["name"] for each in answer["contexts"] if each["error"]] == list(FAILING)
    assert totals(answer) == {A10: (12, 8, False), H100: (2, 2, False)}
    assert "no answer from 3 contexts: dead, refusing, rightless" in done.stderr

    done = client.run("free --contexts east,west,dead,misspelt", status=1)
    assert [
        row["FREE"] for row in table(done.stdout.split("\n\n")[1].removeprefix("In all:\n"))
    ] == [
        ">=8",
        ">=2",
    ]
    assert "context dead is left out" in done.stderr
    assert "has no context 'misspelt'" in done.stderr
    assert "context refusing is left out" in client.error("nodes --contexts dead,refusing -o json")


def test_a_cluster_that_two_contexts_reach_counts_once(having, labs):
    viewer = labs["east"].user((None, ["nodes", "resourceslices"], ["list"]))
    client = having({"blind": ("east", ADMIN | {"as": viewer})} | BOTH)
    answer = client.json("free --contexts blind,east,west")
    assert [row["context"] for row in answer["items"]] == ["blind", "east", "west", "west"]
    assert totals(answer)[A10] == (12, 8, True)
    assert warned(answer, "same-cluster") == ["blind"]
    assert any(each["message"].startswith("context blind: ") for each in answer["warnings"])
    assert totals(client.json("free --contexts blind,west"))[A10] == (12, 5, False)


def test_a_named_node_need_be_in_only_one(having):
    client = having(BOTH)
    answer = client.json("nodes gpu-2 --all-contexts")
    assert (free_cards(answer), answer["warnings"]) == ([("west", "gpu-2", 2)], [])
    assert totals(client.json("free gpu-2 --all-contexts")) == {H100: (2, 2, True)}
    assert "no answer for gpu-3" in client.run("nodes gpu-2 gpu-3 --all-contexts", status=1).stderr


def test_they_are_read_at_once(having, xpuview):
    """Neither login ends before the other has begun."""
    os.mkfifo(xpuview.home / "meeting")
    version = "client.authentication.k8s.io/v1"
    credential = json.dumps({"apiVersion": version, "status": ADMIN})

    def login(step):
        script = f"{step} meeting && echo '{credential}'"
        plugin = {"command": "timeout", "args": [str(PATIENCE), "sh", "-c", script]}
        return {"exec": plugin | {"apiVersion": version, "interactiveMode": "Never"}}

    client = having({"east": ("east", login("true >")), "west": ("west", login("true <"))})
    assert len(client.json("nodes --all-contexts")["items"]) == 3


def test_a_name_may_have_commas_and_the_last_context_still_counts(having):
    client = having(BOTH | {"east,west": ("east", ADMIN)})
    assert free_cards(client.json("nodes --contexts east,west")) == [("east,west", "gpu-1", 3)]
    done = client.run("nodes --context west --context east -o json")
    assert [row.get("context", row["name"]) for row in json.loads(done.stdout)["items"]] == [
        "gpu-1"
    ]
    assert "--contexts reads several" in done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("nodes --all-contexts --contexts east", "not both"),
        ("nodes --contexts east,", "is empty"),
        ("nodes --contexts east --context west", "--context is for one cluster"),
        ("nodes --all-contexts --token secret", "--token is for one cluster"),
        ("nodes --all-contexts --metrics-file scrape", "--metrics-file is for one cluster"),
        ("free --all-contexts --demo", "--demo is for one cluster"),
        ("free --all-contexts --endpoint 127.0.0.1:{port}", "does not go with an endpoint"),
        ("pods --all-contexts", "has no flag --all-contexts"),
    ],
)
def test_flags_of_one_cluster_are_refused(having, dead_port, words, cause):
    assert cause in having(BOTH).error(words.format(port=dead_port), status=2)


def test_a_kubeconfig_without_contexts_is_no_empty_answer(having):
    assert "has no contexts" in having({}).error("free --all-contexts")
