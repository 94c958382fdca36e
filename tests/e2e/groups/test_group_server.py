"""A server follows the definitions, and keeps the last good ones."""

import json

import pytest

from grouped import (
    DEFINED,
    MAP,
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
from harness import by_name, eventually
from objects import node
from served import Served

GOOD = text_of(TRAIN, SERVE)
OVERLAPPING = text_of({"name": "any", "nodes": "pool"}, SERVE)


def await_groups(server, members, *causes):
    """Until the nodes are in those groups, with a warning for each cause and no other."""

    def check():
        answer = server.get("/v1/nodes")
        messages = [message for _, message in complaints(answer)]
        return (
            membership(answer) == members
            and len(messages) == len(causes)
            and all(cause in message for cause, message in zip(causes, messages, strict=True))
        )

    eventually(check)


def edit(lab, text):
    lab.api.call("PATCH", MAP, {"data": {"groups.yaml": text}})


def label(lab, name, **labels):
    lab.api.call("PATCH", f"/api/v1/nodes/{name}", {"metadata": {"labels": labels}})


@pytest.fixture
def server(lab, admin):
    lab.load([*cluster(), config_map(GOOD)])
    with Served(admin, "--no-metrics") as server:
        await_groups(server, DEFINED)
        yield server


def test_the_config_map_is_followed_through_its_life(lab, server):
    edit(lab, text_of(TRAIN | RULES))
    await_groups(server, DEFINED | {"s-1": "default"})
    assert len(server.get("/v1/violations")["items"]) == 3
    assert list(by_name(server.get("/v1/nodes?group=train")["items"])) == ["t-1", "t-2"]
    assert "default, train" in server.get("/v1/cards?group=serve", 404)["error"]["message"]
    lab.api.call("DELETE", MAP)
    await_groups(server, UNDEFINED)
    lab.api.create(config_map(GOOD))
    await_groups(server, DEFINED)


def test_a_mistake_leaves_the_last_good_definitions(lab, server):
    edit(lab, text_of(TRAIN | {"name": "new"}, SERVE | {"purpose": "fun"}))
    await_groups(server, DEFINED, "group serve: purpose: 'fun'")
    assert "last good" in server.logged("a source is not whole")["detail"]
    label(lab, "cpu-1", pool="serve")
    await_groups(server, DEFINED | {"cpu-1": "serve"}, "the last good definitions stay in force")
    assert server.client.run("images --group serve").stderr.count("'fun'") == 1
    server.client.run("snapshot saved.json")
    assert membership(server.xpuview.json("nodes -f saved.json")) == DEFINED | {"cpu-1": "serve"}
    edit(lab, text_of(SERVE))
    await_groups(server, UNDEFINED | {"cpu-1": "serve", "s-1": "serve"})


def test_definitions_that_overlap_wait_until_they_do_not(lab, server):
    edit(lab, OVERLAPPING)
    await_groups(server, DEFINED, "groups any and serve both select node s-1; the last good")
    label(lab, "s-1", pool=None)
    await_groups(server, UNDEFINED | {"t-1": "any", "t-2": "any"})


def test_an_overlap_that_a_label_makes_is_named(lab, server):
    groups = TRAIN, SERVE, {"name": "spare", "nodes": "spare"}
    edit(lab, text_of(*groups))
    eventually(lambda: "spare" in by_name(server.get("/v1/groups")["items"]))
    label(lab, "t-2", spare="yes")
    cause = "groups train and spare both select node t-2; train counts"
    await_groups(server, DEFINED, cause)
    edit(lab, "# The same.\n" + text_of(*groups))
    lab.settle()
    label(lab, "cpu-1", spare="yes")
    await_groups(server, DEFINED | {"cpu-1": "spare"}, cause)


def test_a_large_clusters_overview_has_a_new_group_at_once(lab, admin):
    # So many that the overview is made ahead of being asked.
    lab.load(
        [node(f"n-{i}", 1000, labels={"pool": "train"}) for i in range(300)] + [config_map("")]
    )
    with Served(admin, "--no-metrics") as server:
        assert server.get("/v1/overview?group=default")["totals"]["total"] == 300_000
        edit(lab, GOOD)
        eventually(lambda: "train" in server.get("/v1/session")["groups"])
        assert server.get("/v1/overview?group=train")["totals"]["total"] == 300_000


def test_a_server_starts_with_bad_definitions(lab, admin):
    lab.load([*cluster(), config_map("groups: 7")])
    with Served(admin, "--no-metrics") as server:
        await_groups(server, UNKNOWN, "groups are unknown")
        # The pools stand in, as they do for `free`.
        assert server.get("/v1/overview?group=default")["totals"]["total"] == 10
        drawn = server.get("/v1/map?group=default")["items"]
        assert [item["group"] for item in drawn] == [None] * 3
        edit(lab, OVERLAPPING)
        await_groups(server, dict.fromkeys(DEFINED, "any") | {"cpu-1": "default"}, "any counts")
        edit(lab, GOOD)
        await_groups(server, DEFINED)


def test_a_server_that_may_not_read_the_config_map_says_so(lab, admin):
    lab.load([*cluster(), config_map(GOOD)])
    user = lab.user((None, ["nodes", "pods"], ["list", "watch"]))
    with Served(admin, "--no-metrics", "--as", user) as server:
        await_groups(server, UNKNOWN)
        assert [code for code, _ in complaints(server.get("/v1/groups"))] == ["forbidden"]
        sources = server.get("/v1/sources")["items"]
        (source,) = (row for row in sources if "xpuview-groups" in row["detail"])
        assert source["state"] == "forbidden" and "`groupsConfigMap: none`" in source["next"]
        assert any(source["next"] in line.get("detail", "") for line in server.log())
        in_system = "-n", "kube-system"
        rights = "--verb=list,watch", "--resource=configmaps", "--resource-name=xpuview-groups"
        lab.kubectl("create", "role", user, *rights, *in_system)
        lab.kubectl("create", "rolebinding", user, "--role", user, "--user", user, *in_system)
        await_groups(server, DEFINED)


def test_the_settings_file_is_followed_too(lab, admin):
    lab.load([*cluster(), config_map(GOOD)])
    flag, path = settings(admin, TRAIN)
    with Served(admin, "--no-metrics", flag, path) as server:
        await_groups(server, DEFINED | {"s-1": "default"})
        path.write_text(text_of(SERVE))
        await_groups(server, UNDEFINED | {"s-1": "serve"})
        path.write_text(text_of(TRAIN | {"cpuLimit": 0}))
        await_groups(server, UNDEFINED | {"s-1": "serve"}, "group train: cpuLimit")
        path.write_text("{}")
        await_groups(server, DEFINED)


def test_groups_that_leave_the_file_end_though_the_config_map_cannot_be_read(lab, admin):
    lab.load(cluster())
    user = lab.user((None, ["nodes", "pods"], ["list", "watch"]))
    flag, path = settings(admin, TRAIN, SERVE)
    with Served(admin, "--no-metrics", "--as", user, flag, path) as server:
        await_groups(server, DEFINED)
        path.write_text("{}")
        await_groups(server, UNKNOWN)


@pytest.mark.parametrize("is_served", [False, True])
def test_a_watch_follows_nodes_into_its_group_and_out(lab, admin, server, is_served):
    with (server.client if is_served else admin).follow("pods -A -w --group serve") as watch:
        watch.expect("chat")
        label(lab, "t-2", pool="serve")
        assert "Unselected" not in watch.expect("guest .* t-2")
        label(lab, "s-1", pool="train")
        watch.expect("chat .* Unselected")
        edit(lab, text_of(SERVE | {"nodes": "pool"}))
        assert "Unselected" not in watch.expect("chat")
        watch.expect("long .* t-1")
        lab.api.call("DELETE", "/api/v1/nodes/s-1")
        lab.api.call("DELETE", "/api/v1/namespaces/speech/pods/chat?gracePeriodSeconds=0")
        watch.expect("chat .* (Unselected|Deleted)")


def test_a_tenant_gets_the_figures_without_other_tenants_names(lab, admin):
    rules = RULES | {"namespaces": ["vision", "rival"], "timeouts": {"run": "1h", "idle": "1h"}}
    lab.load([*cluster(), config_map(text_of(TRAIN | rules))])
    tenant = {"X-Forwarded-User": lab.user(("vision", ["pods"], ["list"]))}
    overseer = {"X-Forwarded-User": lab.user((None, ["pods"], ["list"]))}
    with Served(admin, "--no-metrics", "--trusted-proxy", "127.0.0.1/32") as server:
        edit(lab, text_of(TRAIN | {"namespaces": ["Rival"]}))
        eventually(lambda: "'Rival'" in server.call("GET", "/v1/groups", headers=overseer).text)
        ours, theirs = (
            server.get("/v1/groups?name=train", headers=who)["items"][0]
            for who in (tenant, overseer)
        )
        assert ours == theirs | {"sharing": {"open": False, "namespaces": ["vision", "<hidden>"]}}
        answer = server.get("/v1/violations", headers=tenant)
        assert [row["namespace"] for row in answer["items"]] == ["vision", None]
        assert "leaves out 2 violations" in json.dumps(answer["warnings"])
        for view in ("groups", "violations", "summary", "nodes"):
            for output in ("json", "wide"):
                path = f"/v1/{view}?output={output}"
                text = server.call("GET", path, headers=tenant).text.lower()
                assert "train" in text
                assert [name for name in ("rival", "speech", "guest") if name in text] == [], path
