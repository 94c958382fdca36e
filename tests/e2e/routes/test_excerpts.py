"""`offset`, `match` and `omit`, with which a table asks for only what it shows."""

import pytest

from asking import call, column, get
from objects import node, pod
from served import Served


def total(server, path):
    return int(call(server, "GET", path).headers["Xpuview-Total"])


def test_offsets_cover_the_list_and_pin_nothing(demo):
    names = column(demo, "/v1/nodes?sort-by=-name")
    pages = [get(demo, f"/v1/nodes?sort-by=-name&limit=5&offset={at}") for at in (0, 5, 10, 15)]
    assert [item["name"] for page in pages for item in page["items"]] == names
    assert {page["next"] for page in pages} == {None}
    assert total(demo, "/v1/nodes?limit=1&offset=99") == len(names) > 10


def test_a_match_wants_every_word_in_any_case(known):
    assert column(known, "/v1/nodes?match=A10") == ["gpu-a", "gpu-b"]
    assert column(known, "/v1/nodes?match=a10+schedulingdis") == ["gpu-b"]
    assert column(known, "/v1/cards?match=VISION/train", "index") == [0, 1]
    assert column(known, "/v1/nodes?match=.*") == []
    assert total(known, "/v1/nodes?match=a10&limit=1") == 2
    assert call(known, "GET", "/v1/nodes?match=l4&output=csv").text.count("\n") == 2


def test_a_match_takes_a_columns_value_and_alternatives(known, demo):
    assert column(known, "/v1/nodes?match=status=schedulingdisabled") == ["gpu-b"]
    assert column(known, "/v1/nodes?match=status=schedulingdis") == []
    assert column(known, "/v1/nodes?match=a10+gpu-a|NAME=gpu-b|") == ["gpu-a", "gpu-b"]
    assert column(known, "/v1/nodes?match=nocolumn=gpu-a") == []
    assert column(demo, "/v1/nodes?match=cards.unhealthy%3E0") == ["h100-3"]
    uses = column(demo, "/v1/images", "inUse")
    for term in ("inUse=false", "in_use=no"):
        assert column(demo, f"/v1/images?match={term}", "inUse") == [False] * uses.count(False)
    assert {True, False} <= set(uses)


def test_faults_sort_by_how_grave_they_are(demo):
    levels = column(demo, "/v1/faults?all&sort-by=-severity", "level")
    order = ["fatal", "critical", "warning", "notice", "application"]
    assert levels == sorted(levels, key=order.index)
    assert levels != sorted(levels) and levels != sorted(levels, reverse=True)


def test_fields_and_lists_can_be_left_out(known):
    whole = known.get("/v1/cards")
    lean = known.get("/v1/cards?omit=holders,knownHolders&omit=unplaced")
    assert whole.keys() - lean.keys() == {"unplaced"}
    assert whole["items"][0].keys() - lean["items"][0].keys() == {"holders", "knownHolders"}
    assert "cards" not in known.get("/v1/nodes?omit=cards")["items"][0]


def test_an_excerpt_stays_small_whatever_stands_beside_its_items(xpuview):
    objects = [node(f"n-{i}", 2, resources={"cpu": "many"}) for i in range(20)]
    objects += [node("big", 64), *(pod(f"p-{i}", "big", 1) for i in range(60))]
    with Served(xpuview, *xpuview.save(*objects)) as server:
        whole, part = (get(server, f"/v1/cards?limit=1{more}") for more in ("", "&offset=0"))
    assert (len(whole["unplaced"]), len(part["unplaced"]), part["unplacedTotal"]) == (60, 50, 60)
    every, few = (
        [one["message"] for one in answer["warnings"] if one["code"] == "bad-object"]
        for answer in (whole, part)
    )
    assert len(every) >= 20 and few == [*every[:5], f"and {len(every) - 5} more like that"]


@pytest.mark.parametrize(
    "path, words",
    [
        ("/v1/nodes?offset=next", "whole number"),
        ("/v1/jobs?offset=5", "offset"),
        ("/v1/nodes?omit=labels&output=csv", "only JSON and YAML"),
        ("/v1/pods?watch&match=x", "a stream"),
        ("/v1/pods?watch&offset=0", "a stream"),
        ("/v1/top/nodes?match=x", "no parameter"),
    ],
)
def test_what_cannot_be_honoured_is_refused(demo, path, words):
    assert words in get(demo, path, 400)["error"]["message"]


def test_an_offset_does_not_go_with_a_token(demo):
    token = get(demo, "/v1/nodes?limit=1")["next"]
    get(demo, f"/v1/nodes?limit=1&offset=0&continue={token}", 400)
