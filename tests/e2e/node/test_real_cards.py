"""Which cards a real kubelet gave to which pod."""

import pytest

from harness import eventually
from objects import GPU, container
from real_node import NODE, running_node


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    with running_node(tmp_path_factory.mktemp("cards")) as node:
        node.start_agent()
        yield node


def await_cards(node, uid, count, state):
    """Until the job is in that state, on the cards that the kubelet's checkpoint has for it."""
    given = eventually(lambda: len(ids := node.checkpoint(uid)) == count and ids)

    def named():
        uuids = [card["uuid"] for card in node.server.status_of(uid, state)["gpus"]]
        return uuids and all(uuids) and sorted(uuids)

    assert node.until(named) == given
    return given


def test_long_pods_keep_their_cards_through_restarts(node):
    uids = {"pair": node.add_pod("pair", 2), "single": node.add_pod("single", 1)}
    pair = await_cards(node, uids["pair"], 2, "IN_PROGRESS")
    [single] = await_cards(node, uids["single"], 1, "IN_PROGRESS")
    expected = {uuid: (True, ["pair"]) for uuid in pair} | {single: (True, ["single"])}

    def named_cards():
        return {
            card["uuid"]: (card["healthy"], [holder["pod"] for holder in card["holders"] or []])
            for card in node.client.json("cards")["items"]
            if card["uuid"]
        }

    node.expect(named_cards, expected)
    counts = node.client.items("nodes")[NODE]["cards"]
    assert counts == {"total": 4, "held": 3, "free": 0, "unhealthy": 1, "exact": True}

    node.restart_agent()
    node.run("sh", "-c", f"kill -9 $(cat {node.folder}/kubelet.pid)")
    node.remove_pods("single")
    node.expect(named_cards, expected | {single: (True, [])})
    uid = node.add_pod("next", 1)
    assert await_cards(node, uid, 1, "IN_PROGRESS") == [single]
    assert await_cards(node, uids["pair"], 2, "IN_PROGRESS") == pair
    node.remove_pods("pair", "next")


def test_a_short_pod_that_ran_while_the_server_was_down(node):
    node.server.stop()
    uid = node.add_pod("unseen", 2, seconds=3)
    node.await_phase("unseen", "Succeeded")
    node.server.start()
    await_cards(node, uid, 2, "COMPLETED")


def test_a_short_pod_that_ran_while_the_agent_was_down(node):
    node.stop_agent()
    uid = node.add_pod("unwatched", 2, seconds=0)
    node.await_phase("unwatched", "Succeeded")
    node.remove_pods("unwatched")
    node.start_agent()
    await_cards(node, uid, 2, "COMPLETED")


def test_short_pods_of_one_name_each_have_their_own_cards(node):
    given = {}
    for seconds, count in ((3, 2), (0, 1)):
        uid = node.add_pod("short", count, seconds=seconds)
        given[uid] = await_cards(node, uid, count, "COMPLETED")
        node.remove_pods("short")
    for uid, uuids in given.items():
        assert sorted(card["uuid"] for card in node.server.status_of(uid)["gpus"]) == uuids


@pytest.mark.parametrize("others", [1, 0])
def test_an_init_container_that_has_more_cards_than_the_others(node, others):
    first = container("first", {GPU: 2}, imagePullPolicy="Never", command=["/busybox", "true"])
    uid = node.add_pod("staged", others, initContainers=[first])
    await_cards(node, uid, 2, "IN_PROGRESS")
    node.remove_pods("staged")


def test_why_a_pod_does_not_start_on_its_node(node):
    node.add_pod("greedy", 5)
    node.add_pod("imageless", main={"image": "localhost/absent:1"})
    direct = node.server.xpuview
    for name, cause, reason, phrase in (
        ("greedy", "kubelet-admission", "", GPU),
        ("imageless", "image-pull", "ErrImageNeverPull", "localhost/absent:1"),
    ):
        # The kubelet's event may come before the pod's status.
        def told(name=name, cause=cause, reason=reason):
            reply = node.server.call("GET", f"/v1/why?name=default/{name}")
            if reply.status != 200 or reply.json["cause"] != cause:
                return None
            return reason in reply.json["events"][0]["reason"] and reply.json

        for answer in (node.until(told), direct.json("why --no-metrics", name)):
            assert [finding["cause"] for finding in answer["findings"]] == [cause]
            quote = answer["events"][0]
            assert quote["source"] == "kubelet" and reason in quote["reason"]
            assert phrase in quote["message"]
    node.remove_pods("greedy", "imageless")
