"""Which group a node is in: by the settings, a ConfigMap, a snapshot or its pool."""

import json

import pytest

from grouped import (
    DEFINED,
    RULES,
    SERVE,
    TRAIN,
    UNDEFINED,
    UNKNOWN,
    cluster,
    complaints,
    config_map,
    membership,
    settings,
    text_of,
)
from harness import ROOT, by_name
from objects import node

POOL_LABELS = [
    "karpenter.sh/nodepool",
    "karpenter.sh/provisioner-name",
    "cloud.google.com/gke-nodepool",
    "eks.amazonaws.com/nodegroup",
    "alpha.eksctl.io/nodegroup-name",
    "kubernetes.azure.com/agentpool",
    "alibabacloud.com/nodepool-id",
    "cce.cloud.com/cce-nodepool",
    "tke.cloud.tencent.com/nodepool-id",
    "cluster.vke.volcengine.com/machinepool-name",
    "ibm-cloud.kubernetes.io/worker-pool-name",
    "doks.digitalocean.com/node-pool",
    "lke.linode.com/pool-id",
    "k8s.scaleway.com/pool-name",
    "kops.k8s.io/instancegroup",
]
OKE = "oci.oraclecloud.com/node-pool-id"
YAML = "groups:\n  - name: train\n    nodes: pool=train\n  - name: serve\n    nodes: pool=serve\n"


def test_without_definitions_nodes_group_by_pool(lab, admin):
    pools = {f"n-{i}": f"pool-{i}" for i in range(len(POOL_LABELS))}
    lab.load(
        [
            *(node(f"n-{i}", labels={key: f"pool-{i}"}) for i, key in enumerate(POOL_LABELS)),
            node("oke", notes={OKE: "ocid1.nodepool.oc1.a"}),
            node("both", labels={POOL_LABELS[3]: "managed", POOL_LABELS[0]: "burst"}),
            node("blank", labels={POOL_LABELS[0]: ""}),
            node("bare"),
        ]
    )
    others = {"oke": "ocid1.nodepool.oc1.a", "both": "burst", "blank": "default", "bare": "default"}
    assert membership(admin.json("nodes")) == pools | others
    groups = admin.items("groups")
    assert (groups["burst"]["origin"], groups["default"]["origin"]) == ("pool", "default")
    assert groups["default"]["nodes"] == 2


def test_a_pool_has_the_purpose_that_all_its_nodes_have(xpuview):
    def labelled(name, pool, purpose):
        return node(name, labels={POOL_LABELS[0]: pool, "xpuview/purpose": purpose})

    saved = xpuview.save(
        *(labelled(name, "alike", "inference") for name in "ab"),
        *(labelled(*one) for one in (("c", "mixed", "inference"), ("d", "mixed", "training"))),
    )
    groups = xpuview.items("groups", *saved)
    assert (groups["alike"]["purpose"], groups["mixed"]["purpose"]) == ("inference", "both")


def test_with_definitions_the_rest_is_default_and_may_have_settings(xpuview):
    saved = xpuview.save(*cluster(), node("pooled", labels={POOL_LABELS[0]: "burst"}))
    flags = settings(xpuview, TRAIN, SERVE, {"name": "default", "tags": ["rest"]})
    assert membership(xpuview.json("nodes", *saved, *flags)) == DEFINED | {"pooled": "default"}
    assert xpuview.items("groups", *saved, *flags)["default"]["tags"] == ["rest"]


def test_a_cluster_its_files_and_its_snapshot_give_the_same_groups(lab, admin, xpuview):
    lab.load([*cluster(), config_map(text_of(TRAIN | RULES | {"tags": ["true", "一号"]}, SERVE))])
    live = admin.json("groups")["items"]
    assert {item["name"]: item["origin"] for item in live} == {
        "default": "default",
        "serve": "configmap",
        "train": "configmap",
    }
    (xpuview.home / "all.yaml").write_text(
        lab.kubectl("get", "nodes,pods,configmaps", "-A", "-o", "yaml")
    )
    admin.run("snapshot first.json")
    xpuview.run("snapshot second.json -f first.json")
    for name in ("all.yaml", "first.json", "second.json"):
        assert xpuview.json("groups -f", name)["items"] == live, name
    own = settings(xpuview, {"name": "mine", "nodes": "pool"})
    assert list(xpuview.items("groups -f first.json", *own)) == ["default", "mine"]


def test_the_settings_go_before_the_config_map_which_is_then_not_asked_for(lab, admin):
    lab.load([*cluster(), config_map(text_of({"name": "other", "nodes": "pool"}))])
    flags, answers = settings(admin, TRAIN, SERVE), []
    asked = lab.requests(lambda: answers.append(admin.json("nodes", *flags)))
    assert membership(answers[0]) == DEFINED
    assert asked and not any("configmaps" in entry["requestURI"] for entry in asked)


@pytest.mark.parametrize("words", ["top node", "nodes", "cards --no-metrics", "free", "pods -A"])
def test_a_view_without_groups_does_not_ask_for_them(small_lab, admin, words):
    asked = small_lab.requests(lambda: admin.run(words))
    assert asked and not any("configmaps" in entry["requestURI"] for entry in asked)


def test_only_the_named_config_map_counts(lab, admin):
    lab.load([*cluster(), config_map(YAML, namespace="vision"), config_map(YAML, name="other")])
    assert membership(admin.json("nodes")) == UNDEFINED
    for name, expected in (("vision/xpuview-groups", DEFINED), ("none", UNDEFINED)):
        assert membership(admin.json("nodes", *settings(admin, groupsConfigMap=name))) == expected


@pytest.mark.parametrize(
    "data",
    [
        "\ufeff" + YAML,
        YAML.replace("\n", "\r\n"),
        "---\n# Ours.\nversion: 1\n" + YAML.rstrip(),
        json.dumps(json.loads(text_of(TRAIN, SERVE)), indent="\t"),
        {"my-file.yml": YAML},
        {"README": "Ask us.", "groups.yaml": YAML},
    ],
    ids=["bom", "crlf", "framed", "json", "only-key", "further-key"],
)
def test_a_config_map_as_people_save_it(lab, admin, data):
    lab.load([*cluster(), config_map(data)])
    answer = admin.json("nodes")
    assert (membership(answer), answer["warnings"]) == (DEFINED, [])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (YAML.replace("  ", "\t"), "line 2"),
        (YAML + "    cpuLimit: lots\n", "group serve: cpuLimit: 'lots'"),
        ("- name: train\n  nodes: pool=train\n", "under the key groups"),
        (YAML + "prices: []\n", "no key 'prices'"),
        ("version: 2\n", "reads 1, not 2"),
        ({"a": YAML, "b": YAML}, "no key groups.yaml"),
    ],
)
def test_a_bad_config_map_leaves_groups_unknown(xpuview, data, cause):
    xpuview.run("snapshot saved.json", *xpuview.save(*cluster(), config_map(data)))
    for name in ("cluster.json", "saved.json"):
        answer = xpuview.json("nodes -f", name)
        assert membership(answer) == UNKNOWN
        [(code, message)] = complaints(answer)
        assert code == "bad-group" and "kube-system/xpuview-groups" in message and cause in message
        [group] = xpuview.json("groups -f", name)["items"]
        assert [group[key] for key in ("violations", "sharing", "timeouts")] == [None] * 3
        assert "cannot tell whether there is a group" in xpuview.error("free --group a -f", name)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": ".."}, "entry 2: name: '..' cannot be"),
        ({"name": "a b"}, "entry 2: name: 'a b' is not"),
        ({"name": "serve"}, "group serve is given twice"),
        ({"name": "default"}, "group default: nodes: this group has the nodes that no other"),
        ({"nodes": ""}, "group train: nodes has no value"),
        ({"nodes": "pool in a"}, "group train: nodes: bad label selector"),
        ({"nodes": {"pool": "a"}}, "group train: nodes: it should be a label selector"),
        ({"purpose": "fun"}, "group train: purpose: 'fun' is not training"),
        ({"tags": "a"}, "group train: tags: it should be a list"),
        ({"namespaces": []}, "group train: namespaces: it names none"),
        ({"namespaces": ["*"]}, "'*' cannot be a namespace"),
        ({"cpuLimit": "150%"}, "group train: cpuLimit: '150%' is not a ratio"),
        ({"cpuLimit": 150}, "group train: cpuLimit: '150' is not a ratio"),
        ({"timeouts": {"run": 60}}, "group train: timeouts: run: '60' is not a length of time"),
        ({"timeouts": {"idle": "91d"}}, "group train: timeouts: idle: '91d'"),
        ({"timeout": "1d"}, "group train: there is no key 'timeout'"),
        ({"purpose": "inference", "cpuLimit": 1}, "cpuLimit: it does not apply to an inference"),
    ],
)
def test_a_mistake_in_the_settings_is_an_error(xpuview, change, cause):
    assert cause in xpuview.error("groups --demo", *settings(xpuview, SERVE, TRAIN | change))


def test_a_group_needs_a_selector_and_a_config_map_its_namespace(xpuview):
    assert "group a: it needs nodes" in xpuview.error("groups", *settings(xpuview, {"name": "a"}))
    assert "NAMESPACE/NAME" in xpuview.error("groups", *settings(xpuview, groupsConfigMap="a"))


def test_an_overlap_is_named_and_the_first_group_counts(xpuview):
    flags = settings(xpuview, TRAIN, {"name": "serve", "nodes": "pool"})
    answer = xpuview.json("nodes", *xpuview.save(*cluster()), *flags)
    assert membership(answer) == DEFINED
    assert complaints(answer) == [
        (
            "bad-group",
            "groups train and serve both select nodes t-1, t-2; train counts, as it comes first",
        )
    ]


def test_one_who_may_not_read_the_config_map_is_warned_only_where_it_matters(lab, admin):
    lab.load([*cluster(), config_map(YAML)])
    user = "--as", lab.user((None, ["nodes", "pods", "resourceslices"], ["list"]))
    answer = admin.json("nodes", *user)
    assert (membership(answer), answer["warnings"]) == (UNKNOWN, [])
    assert answer["items"][0]["unknown"]["group"] == "not-listed"
    named = settings(admin, groupsConfigMap="kube-system/xpuview-groups")
    for words in (["groups"], ["violations"], ["free --group default"], ["nodes", *named]):
        [(code, message)] = complaints(admin.json(*words, *user))
        assert code == "forbidden" and "kube-system/xpuview-groups" in message
    assert admin.json("groups", *user, *settings(admin, groupsConfigMap="none"))["warnings"] == []


def test_an_anonymized_snapshot_keeps_the_groups_without_their_names(xpuview):
    group = RULES | {"name": "secret-a", "nodes": "pool=train,secret-b>1", "tags": ["secret-c"]}
    objects = cluster()
    for item, number in zip(objects, "520", strict=False):
        item["metadata"]["labels"] |= {"secret-b": number, "xpuview/purpose": "training"}
    defined = [*objects, config_map(text_of(group, {"name": "secret-d", "nodes": "pool"}))]
    pooled = [
        node("a", labels={POOL_LABELS[2]: "secret-e", "xpuview/purpose": "secret-f"}),
        node("b", notes={OKE: "secret-g"}),
        node("c", labels={POOL_LABELS[2]: "default"}),
        node("d"),
    ]

    def figures(*flags):
        keys = ("nodes", "origin", "purpose", "cpuLimit", "timeouts", "violations", "cards")
        items = xpuview.json("groups", *flags)["items"]
        return sorted(json.dumps([item[key] for key in keys]) for item in items)

    for items in (defined, pooled):
        saved = xpuview.save(*items)
        xpuview.run("snapshot --anonymize hidden.json", *saved)
        text = (xpuview.home / "hidden.json").read_text()
        assert "secret" not in text and "vision" not in text
        assert figures("-f", "hidden.json") == figures(*saved)


def test_the_released_settings_file_still_counts(xpuview):
    path = ROOT / "tests/formats/settings-v1-groups/settings.yaml"
    groups = by_name(xpuview.json("groups --settings", path, *xpuview.save(*cluster()))["items"])
    assert {name: item["nodes"] for name, item in groups.items()} == {
        "default": 1,
        "serve": 1,
        "train": 2,
    }
    assert groups["train"]["timeouts"] == {"runSeconds": 86400, "idleSeconds": 5400}
