"""Several clusters in one ledger: east has the server, west had one, and gone's is long away."""

import csv
import io
import json

import pytest

import openapi
from clusters import DAY, cards, record, serving, work
from harness import Xpuview, table
from lives import FOR_EVER, report_requests
from objects import listing, pod
from receiver import Receiver
from served import Served

WINDOW = "--since 2021-01-01 --until 2021-01-02"
NEWEST_FIRST = [
    "gone-lost",
    "west-only",
    "gone-twin",
    "west-twin",
    "east-serve",
    "west-train",
    "east-train",
]


@pytest.fixture(scope="module")
def ledger(tmp_path_factory):
    return tmp_path_factory.mktemp("shared") / "ledger.db"


@pytest.fixture(scope="module")
def east(tmp_path_factory, ledger):
    xpuview = Xpuview(tmp_path_factory.mktemp("clusters"))
    gone = [cards("gone", 2), work("gone", "twin", 1, 5, 6), work("gone", "lost", 1, 8)]
    record(xpuview, ledger, "gone", *gone, at=12)
    west = [
        cards("west", 4, pool="far"),
        work("west", "train", 2, 2, 7, job_id="order-1"),
        work("west", "twin", 1, 4, 6),
        work("west", "only", 1, 7, 10, job_id="order-2"),
    ]
    groups = {"groups": [{"name": "far", "nodes": "pool=far"}]}
    record(xpuview, ledger, "west", *west, settings=FOR_EVER | groups)
    own = [work("east", "train", 1, 1, 5, job_id="order-1"), work("east", "serve", 1, 3, 4)]
    with serving(xpuview, ledger, "east", cards("east", 8), *own) as server:
        yield server


def get(server, path, status=200):
    reply = openapi.check("GET", path, server.call("GET", path))
    assert reply.status == status, reply.text
    return reply.json


def uids(answer):
    return [job["uid"] for job in answer["items"]]


def hours(report):
    return {row["key"]: row["cardHours"] for row in report["items"]}


def warned(answer, code):
    return {each["object"] for each in answer["warnings"] if each["code"] == code}


@pytest.mark.parametrize(
    ("asked", "uid"),
    [
        ("order-1", "east-train"),
        ("vision/train", "east-train"),
        ("order-1?cluster-name=west,east", "east-train"),
        ("order-1?cluster-name=west", "west-train"),
        ("west-train", "west-train"),
        ("order-2", "west-only"),
        ("vision/twin?cluster-name=gone", "gone-twin"),
    ],
)
def test_status_looks_in_the_own_cluster_first(east, asked, uid):
    job = get(east, f"/status/{asked}")
    assert (job["uid"], job["cluster"]) == (uid, uid.split("-")[0])
    assert job["id"] == asked.partition("?")[0]


def test_an_id_of_several_other_clusters_is_ambiguous(east):
    refusal = get(east, "/status/vision/twin", 409)
    assert [(job["cluster"], job["id"]) for job in refusal["candidates"]] == [
        ("gone", "gone-twin"),
        ("west", "west-twin"),
    ]
    assert "(west-twin) of cluster west" in refusal["error"]["message"]
    assert "west" not in str(get(east, "/status/vision/twin?model-only", 409))
    assert "west" not in str(get(east, "/status/order-2?model-only"))
    get(east, "/status/order-2?cluster-name=.", 404)
    unknown = get(east, "/status/order-2?cluster-name=north", 404)["error"]["message"]
    assert unknown.endswith("no cluster 'north' on record. The clusters are: east, gone, west")


def test_people_are_told_the_cluster_where_it_is_not_the_own(east):
    assert "Cluster:" in east.client.text("status order-2")
    assert "Cluster:" not in east.client.text("status order-1")
    assert table(east.client.text("jobs only"))[0]["CLUSTER"] == "west"
    assert "CLUSTER" not in east.client.text("jobs --cluster-name .")
    headings, row = csv.reader(io.StringIO(east.client.text("jobs only -o csv")))
    assert (headings[0], headings[-1], row[-1]) == ("NAMESPACE", "CLUSTER", "west")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", NEWEST_FIRST),
        ("cluster-name=.", ["east-serve", "east-train"]),
        ("cluster-name=gone,east", ["gone-lost", "gone-twin", "east-serve", "east-train"]),
        ("node=gpu-1&at=2021-01-01T02:30:00Z", ["west-train", "east-train"]),
        ("group=far", ["west-only", "west-twin", "west-train"]),
        (
            "sort-by=-card_hours&sort-all&state=completed",
            ["west-train", "east-train", "west-only", "west-twin", "gone-twin", "east-serve"],
        ),
    ],
)
def test_pages_of_jobs_span_the_clusters(east, query, expected):
    found, page = [], {"next": ""}
    while page["next"] is not None:
        page = get(east, f"/v1/jobs?limit=2&continue={page['next']}&{query}".rstrip("&"))
        found += uids(page)
    assert found == expected


def test_a_report_is_of_the_own_cluster_unless_it_is_told(east):
    def report(query):
        return get(east, f"/v1/report?{DAY}&{query}")

    assert hours(report("by=namespace")) == {"vision": 5}
    assert warned(report("by=namespace"), "stale-cluster") == set()
    assert hours(report("by=namespace&cluster-name=west")) == {"vision": 15}
    whole = report("by=cluster")
    assert hours(whole) == {"east": 5, "gone": 17, "west": 15}
    assert [row["capacityHours"] for row in whole["items"]] == [8 * 24, 2 * 24, 4 * 24]
    assert (whole["total"]["cardHours"], whole["capacity"]["capacityHours"]) == (37, 14 * 24)
    assert hours(report("by=namespace,cluster&cluster-name=east,west")) == {
        "vision,east": 5,
        "vision,west": 15,
    }


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("namespace", {"east,vision": 5, "west,vision": 15}),
        ("node", {"east,gpu-1": 5, "west,gpu-1": 15}),
        ("model", {"NVIDIA A10": 20}),
        ("label:team", {"red": 20}),
    ],
)
def test_only_models_and_labels_add_up_across_clusters(east, key, expected):
    assert (
        hours(east.client.json(f"report {WINDOW} --cluster-name east,west --by", key)) == expected
    )


def test_a_cluster_whose_server_is_away_is_named_and_estimated(east):
    report = get(east, f"/v1/report?{DAY}&by=cluster&cluster-name=east,gone")
    assert [row["estimatedHours"] for row in report["items"]] == [0, 12]
    assert report["items"][1]["unobservedHours"] == 2 * 24 - 17
    assert "gone" in warned(report, "unobserved")
    assert warned(report, "stale-cluster") == {"gone"}
    earlier = get(east, "/v1/report?by=cluster&since=2021-01-01&until=2021-01-01T10:00:00Z")
    assert warned(earlier, "stale-cluster") == set()

    jobs = get(east, "/v1/jobs")
    assert "gone" in warned(jobs, "stale-cluster")
    assert [job["uid"] for job in jobs["items"] if job["estimated"]] == ["gone-lost"]
    reply = east.call("GET", "/status/gone-lost")
    assert (reply.json["status"], reply.json["estimated"]) == ("IN_PROGRESS", True)
    assert reply.headers["Xpuview-Warnings"] == "stale-cluster"
    assert reply.headers["Xpuview-As-Of"] == "2021-01-01T12:00:00Z"
    assert "cluster gone since 2021-01-01T12:00:00Z" in east.client.run("status gone-lost").stderr
    assert "Xpuview-Warnings" not in east.call("GET", "/status/order-1").headers


def test_a_server_of_empty_lists_closes_a_clusters_books(xpuview):
    record(xpuview, "ledger.db", "gone", cards("gone", 2), work("gone", "lost", 1, 8), at=12)
    lists = [json.dumps(listing(kind, [])) for kind in ("Node", "Pod")]
    (xpuview.home / "none.json").write_text(" ".join(lists))
    flags = ("--db", "ledger.db", "--cluster-name", "gone", "-f", "none.json")
    with Served(xpuview, *flags, settings=FOR_EVER) as server:
        report = get(server, f"/v1/report?{DAY}")
    assert (report["total"]["cardHours"], report["capacity"]["capacityHours"]) == (4, 2 * 12)


def test_a_direct_reader_has_no_cluster_of_its_own(east, ledger):
    direct = east.xpuview
    assert uids(direct.json("jobs --db", ledger)) == NEWEST_FIRST
    assert uids(direct.json("jobs train --cluster-name west --db", ledger)) == ["west-train"]
    assert direct.json("status order-2 --db", ledger)["cluster"] == "west"
    assert "of cluster east" in direct.error("status order-1 --db", ledger)
    assert hours(direct.json(f"report {WINDOW} --by cluster --db", ledger)) == {
        "east": 5,
        "gone": 17,
        "west": 15,
    }
    assert hours(direct.json(f"report {WINDOW} --by model --cluster-name * --db", ledger)) == {
        "NVIDIA A10": 37
    }
    for command in ("report", "inventory"):
        assert "east, gone, west" in direct.error(f"{command} --db", ledger)
    assert "is empty" in direct.error("jobs --cluster-name east, --db", ledger, status=2)


@pytest.mark.of_file
def test_settings_that_name_only_the_database_read_it_as_the_flag_does(east, ledger):
    path = east.xpuview.home / "reader.json"
    path.write_text(json.dumps({"server": {"database": str(ledger)}}))
    reader = east.xpuview.using(XPUVIEW_SETTINGS=path)
    assert uids(reader.json("jobs --cluster-name *")) == NEWEST_FIRST
    assert hours(reader.json(f"report {WINDOW} --by cluster")) == {
        "east": 5,
        "gone": 17,
        "west": 15,
    }
    assert "east, gone, west" in reader.error("report")
    path.write_text(json.dumps({"server": {"database": str(ledger), "cluster": "eats"}}))
    assert "east, gone, west" in reader.error("jobs")


def test_what_the_console_searches_and_charts_is_of_the_own_cluster(east):
    assert "west-" not in east.call("GET", "/v1/search?q=only").text
    assert "east-serve" in east.call("GET", "/v1/search?q=serve").text
    get(east, "/v1/trends/job?job=west-only", 404)


def test_webhooks_name_the_cluster_but_not_to_a_customer(xpuview):
    with Receiver() as full, Receiver() as brief:
        receivers = [
            full.setting(xpuview.home, requests=True),
            brief.setting(xpuview.home, form="model"),
        ]
        settings = {"webhooks": {"receivers": receivers}}
        with serving(
            xpuview,
            "ledger.db",
            "east",
            cards("east", 1),
            pod("new", "gpu-1", 1),
            settings=settings,
        ) as server:
            assert full.wait_for("job.started").json["cluster"] == "east"
            assert "cluster" not in brief.wait_for("job.started").json
            report_requests(server, "default/new", {"id": "order-1", "status": "COMPLETED"})
            assert full.wait_for("job.ended", id="order-1").json["cluster"] == "east"
