"""Users' text stays text on every route."""

import csv
from urllib.parse import quote

import openapi
from asking import HOSTILE, call, column, events, get, ran, scrape
from harness import table
from objects import event, node, pod
from records import hami_node
from served import Served


def test_hostile_text_stays_text(xpuview):
    objects = [
        node(HOSTILE, 2, labels={HOSTILE: HOSTILE}),
        ran(
            pod(HOSTILE, HOSTILE, 1, labels={"team": f"={HOSTILE}", "xpuview/job-id": HOSTILE}),
            "06:00",
        ),
        event("trouble", HOSTILE, HOSTILE),
    ]
    with Served(xpuview, *xpuview.save(*objects)) as server:
        (item,) = get(server, f"/v1/nodes/{quote(HOSTILE)}")["items"]
        assert (item["name"], item["labels"]) == (HOSTILE, {HOSTILE: HOSTILE})
        assert (item["holders"][0]["pod"], item["events"][0]["message"]) == (HOSTILE, HOSTILE)
        assert get(server, f"/status/{quote(HOSTILE)}")["gpus"][0]["node"] == HOSTILE
        assert column(server, "/v1/report?by=label:team", "key") == [f"={HOSTILE}"]
        sheet = call(server, "GET", "/v1/report?by=label:team&output=csv").text
        assert list(csv.reader(sheet.splitlines(keepends=True)))[1][0].startswith("'=x")
        text = call(server, "GET", "/v1/nodes?output=table").text
        assert [row["TOTAL"] for row in table(text)] == ["2"]
        assert "\x1b" not in text
        ((labels, total),) = scrape(server)["node_cards"].items()
        assert (labels[0][:5], labels[0][-9:], total) == (HOSTILE[:5], HOSTILE[-9:], 2)
        for path in (
            f"/{quote(HOSTILE)}",
            f"/v1/nodes?{quote(HOSTILE)}",
            f"/status/{quote(HOSTILE)}2",
        ):
            reply = server.call("GET", path)
            openapi.validate(reply.json, "Error")
            assert reply.headers["X-Content-Type-Options"] == "nosniff"
            assert "Set-Cookie" not in reply.headers


def test_hostile_text_forges_no_event(live, small_lab):
    model = HOSTILE.replace(":", "")  # A colon would end the record.
    with events(live) as news:
        small_lab.load([hami_node("odd", "GPU-1", model=model)])
        name, item = next(pair for pair in news if pair[1]["models"])
        assert (name, item["name"]) == ("node", "odd")
        assert "<script>" in item["models"][0]
        assert item["models"] == column(live, "/v1/nodes/odd", "models")[0]
