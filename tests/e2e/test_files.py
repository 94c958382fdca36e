"""-f: what people really save gives the answer of the clean file, or says what is wrong."""

import gzip
import json

import pytest
import yaml

from harness import by_name
from objects import GPU, assert_small_cluster, listing, node, pod, small_cluster

OBJECTS = small_cluster()
NODES, PODS = OBJECTS[:2], OBJECTS[2:]
LIST = {"apiVersion": "v1", "items": OBJECTS, "kind": "List", "metadata": {"resourceVersion": ""}}
JSON = json.dumps(LIST, indent=4)
YAML = yaml.safe_dump(json.loads(JSON))


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def yaml_list(items):
    return yaml.safe_dump(LIST | {"items": items})


LOG = "==== START logs for container a of pod b/c ====\n{ not: [data\nno newline==== END logs for container a of pod b/c ====\n"
SHAPES = {
    "json": JSON,
    "yaml": YAML,
    "one line": json.dumps(LIST),
    "reversed": json.dumps(LIST | {"items": OBJECTS[::-1]}),
    "typed lists": lines([listing("Pod", PODS), listing("Node", NODES)]),
    "typed lists, keys sorted": json.dumps(listing("Pod", PODS), sort_keys=True)
    + json.dumps(listing("Node", NODES), sort_keys=True),
    "typed lists in yaml": yaml.safe_dump_all([listing("Pod", PODS), listing("Node", NODES)]),
    "pages": lines(
        [
            listing("Node", NODES),
            listing("Pod", PODS[:1], **{"continue": "x"}),
            listing("Pod", PODS[1:]),
        ]
    ),
    "json lines": lines(OBJECTS),
    "array": json.dumps(OBJECTS),
    "lists in an array": json.dumps([LIST | {"items": NODES}, LIST | {"items": PODS}]),
    "documents": "# saved by hand\n---\n" + yaml.safe_dump_all(OBJECTS) + "---\n",
    "yaml appended": yaml_list(NODES) + yaml_list(PODS),
    "anchors": yaml.safe_dump(LIST | {"items": OBJECTS + OBJECTS}),
    "saved twice": JSON + JSON,
    "yaml with marks between": yaml_list(NODES) + "\ufeff" + yaml_list(PODS),
    "yaml with logs between": yaml_list(NODES) + LOG + "---\n" + yaml_list(PODS) + LOG,
    "json with logs between": lines(NODES) + LOG + lines(PODS) + LOG,
    "kinds misspelt": lines([item | {"kind": item["kind"].lower()} for item in OBJECTS]),
    "pods without names": lines(
        NODES + [item | {"metadata": {"generateName": "p-"}} for item in PODS]
    ),
    "custom kinds named like others": lines(
        [{"apiVersion": "acme.io/v1", "kind": kind} for kind in ("Config", "Table", "Status")]
        + [LIST]
    ),
    "odd values": lines(
        [{"kind": "Secret", "size": 10**30, "note": "\ud83d cut"}, LIST | {"far": -(10**20)}]
    ),
    "other kinds": lines(
        [
            {"apiVersion": "acme.io/v1", "kind": "Node", "metadata": {"name": "x"}},
            {"kind": "Service"},
            LIST,
        ]
    ),
    "watch events": lines(
        [{"type": "ADDED", "object": item} for item in [*OBJECTS, pod("gone", "gpu-b", 1)]]
        + [{"type": "DELETED", "object": pod("gone", "gpu-b", 1)}]
    ),
}
ENCODINGS = {
    "utf-8": str.encode,
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: b"\xff\xfe" + text.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16 big-endian": lambda text: text.encode("utf-16-be"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "padded gzip": lambda text: gzip.compress(text.encode()) + bytes(512),
    "gzip members of utf-16": lambda text: (
        gzip.compress(text[:99].encode("utf-16")) + gzip.compress(text[99:].encode("utf-16-le"))
    ),
}


def read(xpuview, content, status=0):
    (xpuview.home / "saved").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    if status:
        message = xpuview.error("nodes -f saved")
        assert message.startswith("xpuview: saved: ")
        return message
    return xpuview.json("nodes -f saved")


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_in_every_encoding(xpuview, shape):
    for encode in ENCODINGS.values():
        answer = read(xpuview, encode(SHAPES[shape]))
        assert_small_cluster(by_name(answer["items"]))
        assert answer["warnings"] == []


def test_several_files_and_standard_input(xpuview):
    done = xpuview.run("nodes -o json -f -", *xpuview.save(*NODES), stdin=yaml_list(PODS).encode())
    assert_small_cluster(by_name(json.loads(done.stdout)["items"]))


def test_of_two_copies_the_newer_counts(xpuview):
    old = pod("p", "a", 2, meta={"resourceVersion": "99"})
    ended = pod("p", "a", 2, meta={"resourceVersion": "100"}, phase="Succeeded")
    plain = pod("p", "a", meta={"resourceVersion": "100"})
    for copies in ([old, ended], [ended, old], [old, plain], [plain, old]):
        assert (
            xpuview.items("nodes", *xpuview.save(node("a", 2), *copies))["a"]["cards"]["held"] == 0
        )


@pytest.mark.parametrize("syntax", ["json", "yaml"])
def test_a_real_cluster_info_dump(xpuview, small_lab, syntax):
    dump = ("cluster-info", "dump", "-o", syntax, "--output-directory")
    small_lab.kubectl(*dump, xpuview.home / "all", "--all-namespaces")
    assert_small_cluster(xpuview.items("nodes -f all"))

    (xpuview.home / f"all/vision/pods.{syntax}").unlink()
    assert xpuview.items("nodes -f all")["gpu-a"]["partial"]

    # By default kubectl dumps two namespaces, which must not pass for the whole cluster.
    small_lab.kubectl(*dump, xpuview.home / "some")
    answer = xpuview.json("nodes -f some")
    assert [item["cards"]["free"] for item in answer["items"]] == [None, None]
    assert "--all-namespaces" in answer["warnings"][0]["message"]


@pytest.mark.parametrize("syntax", ["json", "yaml"])
def test_a_real_cluster_info_dump_on_standard_output(xpuview, small_lab, syntax):
    answer = read(xpuview, small_lab.kubectl("cluster-info", "dump", "-A", "-o", syntax))
    assert_small_cluster(by_name(answer["items"]))


@pytest.mark.parametrize(
    "words", ["get nodes", "get pods -A -o wide", "get nodes --no-headers", "describe node gpu-a"]
)
def test_kubectls_text_for_people_names_the_command_to_run(xpuview, small_lab, words):
    assert "kubectl get nodes,pods -A -o json" in read(
        xpuview, small_lab.kubectl(*words.split()), status=1
    )


@pytest.mark.parametrize("text", [JSON, YAML], ids=["json", "yaml"])
def test_a_cut_file_is_an_error_with_its_position(xpuview, text):
    for end in range(30, text.rindex("List"), 211):
        assert "line " in read(xpuview, text[:end], status=1)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ('{"kind": "List",\n "items": [\n  {"kind": "Pod",, }]}', "line 3, column 18"),
        ("kind: Node\nmetadata:\n  name: a\n labels: {}\n", "line 4"),
        (JSON + "\nConnection to host closed.\n", "Connection to host closed"),
        ("error: You must be logged in to the server (Unauthorized)\n", "Unauthorized"),
        ('{"kind": "Status", "code": 403, "message": "pods is forbidden"}', "pods is forbidden"),
        (json.dumps(listing("Pod", PODS, **{"continue": "x"})), "one page"),
        (
            lines(
                [listing("Pod", PODS, **{"continue": "x"}), listing("Pod", [], resourceVersion="8")]
            ),
            "one page",
        ),
        (json.dumps(LIST | {"metadata": {"continue": "x"}}), "one page"),
        (JSON.replace("nodeName", "node_name"), "Python client"),
        ("```json\n" + JSON, "Markdown"),
        ("apiVersion: v1\nkind: Config\nclusters: []\n", "--kubeconfig"),
        (gzip.compress(JSON.encode())[:-9], "cut short at byte"),
        (b"PK\x03\x04\x14\x00\x00\x00", "unpack"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "binary",
)
def test_a_wrong_file_is_named_for_what_it_is(xpuview, content, words):
    assert words in read(xpuview, content, status=1)


def test_a_missing_file_or_an_empty_folder(xpuview):
    assert "gone.json: cannot open it: No such file" in xpuview.error("nodes -f gone.json")
    assert "holds no .json" in xpuview.error("nodes -f .")


LAUGHS = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(30)
)


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        ('{"a":' * 100_000, "200 levels"),
        ("[" * 100_000, "200 levels"),
        ("a: " + "[" * 100_000, "200 levels"),
        ('{"kind": "Pod", "padding": "' + "x" * 17_000_000 + '"}', "16 MiB"),
        ("kind: Pod\npadding: " + "x" * 17_000_000, "16 MiB"),
        (gzip.compress(b'{"items": [' + b" " * 40_000_000), "16 MiB"),
        (LAUGHS, "limit of"),
    ],
    ids=[
        "json objects",
        "json arrays",
        "yaml nesting",
        "json size",
        "yaml size",
        "gzip of blanks",
        "aliases",
    ],
)
def test_past_a_limit_the_file_is_refused(xpuview, content, limit):
    assert limit in read(xpuview, content, status=1)


def test_a_list_inside_an_array_may_be_larger_than_an_object(xpuview):
    padded = LIST | {"items": OBJECTS + [{"kind": "Secret", "data": "x" * 1_000_000}] * 17}
    assert_small_cluster(by_name(read(xpuview, json.dumps([padded]))["items"]))


def test_an_object_of_too_many_entries_is_unreadable(xpuview):
    answer = xpuview.json("nodes", *xpuview.save(node("a", 8, taints=[{}] * 10_001), *PODS))
    assert answer["items"][0]["cards"]["total"] is None
    assert "limit of 10000 entries" in answer["warnings"][0]["message"]


def test_one_bad_object_costs_only_its_own_figures(xpuview):
    bad_pod = pod("bad", "c", limits={GPU: "two"})
    bad_node = node("d", "many")
    answer = xpuview.json("nodes", *xpuview.save(*OBJECTS, node("c", 4), bad_pod, bad_node))
    nodes = by_name(answer["items"])
    assert nodes.pop("c")["cards"] == {
        "total": 4,
        "held": None,
        "free": None,
        "unhealthy": 0,
        "exact": False,
    }
    assert nodes.pop("d")["cards"]["total"] is None
    assert_small_cluster(nodes)
    assert {(w["code"], w["object"]) for w in answer["warnings"]} == {
        ("bad-object", "default/bad"),
        ("bad-object", "d"),
    }


def test_an_empty_typed_list_says_that_there_are_no_pods(xpuview):
    answer = read(xpuview, lines([listing("Node", NODES), listing("Pod", [])]))
    assert [item["cards"]["free"] for item in answer["items"]] == [4, 2]
