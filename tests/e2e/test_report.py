"""`report` and `jobs`: figures to bill from, worked out by hand and by brute force."""

import csv
import io
import json
import random
from collections import defaultdict

import pytest

from harness import eventually, table
from lives import FOR_EVER, HOUR, course, create_at, seconds, stamp
from objects import node, pod
from records import features, hami_node, hami_pod
from scrapes import codes, pick
from served import Served

T0 = seconds("2024-03-30T00:00:00Z")  # Berlin's clocks go forward 25 hours later.
DAY = 24 * HOUR
A10, L4 = "NVIDIA A10", "NVIDIA L4"
WINDOW = ("--since", stamp(T0), "--until", stamp(T0 + 3 * DAY))
CAPACITY_PARTS = ("heldHours", "unheldHours", "unavailableHours", "unobservedHours")


def dated(item, created):
    meta = item["metadata"]
    meta |= {"creationTimestamp": stamp(created), "uid": f"uid-{meta['name']}"}
    return item


def ran(item, start, end, reason="Completed"):
    """From and to so many seconds after T0."""
    return dated(item, T0 + start) | {"status": course(T0 + start, T0 + start, T0 + end, reason)}


def nodes():
    return [
        dated(each, T0 - DAY)
        for each in (
            node("a10", 8, labels=features("NVIDIA-A10", 8)),
            node("l4", 8, labels=features("NVIDIA-L4", 8)),
            hami_node("shared", "GPU-s0", "GPU-s1"),
        )
    ]


def pods():
    quarter = hami_pod("chat", "shared", "GPU-s1,NVIDIA,6144,10:;", namespace="speech")
    half = hami_pod("talk", "shared", "GPU-s0,NVIDIA,12288,10:;", namespace="speech")
    return [
        ran(pod("train", "a10", 2, namespace="vision", labels={"team": "ml"}), 0, 48 * HOUR),
        ran(pod("tune", "l4", 4, namespace="vision"), 2 * HOUR, 5 * HOUR, "OOMKilled"),
        ran(quarter, 3 * HOUR, 7 * HOUR),
        ran(half, 3 * HOUR + 600, 4 * HOUR + 600),
    ]


@pytest.fixture
def past(xpuview):
    return xpuview.save(*nodes(), *pods())


def settings(xpuview, **keys):
    path = xpuview.home / "settings.json"
    path.write_text(json.dumps(keys))
    return "--settings", path


def figures(report, *fields):
    return {row["key"]: pick(row, *fields) for row in report["items"]}


def hours(report):
    return {row["key"]: row["cardHours"] for row in report["items"]}


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("", {"vision": 108, "speech": 1.5}),
        ("--by model", {A10: 97.5, L4: 12}),
        ("--by node -n vision", {"a10": 96, "l4": 12}),
        ("--by label:team", {"ml": 96, None: 13.5}),
        ("--by namespace,model --model a10", {f"vision,{A10}": 96, f"speech,{A10}": 1.5}),
        ("--by job --node shared", {"speech/chat": 1, "speech/talk": 0.5}),
    ],
)
def test_groups_and_filters(xpuview, past, words, expected):
    report = xpuview.json(f"report {words}", *WINDOW, *past)
    assert hours(report) == expected
    assert report["total"]["cardHours"] == sum(expected.values())
    assert report["total"]["busyHours"] is None


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--since 2024-03-31 --until 2024-04-01", 2 * 24),
        ("--since 2024-03-31 --until 2024-04-01 --tz Europe/Berlin", 2 * 23),
        ("--since 2024-03-31 --until 2024-04-02 --tz +08:00", 2 * 32),
        ("--since 2024-03 --until 2024-04 --tz Europe/Berlin", 2 * 46),
        ("--since 2024-03-31T23:30:00-00:15 --until 2024-05", 2 * 0.25),
    ],
)
def test_hours_are_clipped_to_the_window_in_its_zone(xpuview, past, words, expected):
    assert hours(xpuview.json(f"report --node a10 {words}", *past)) == {"vision": expected}


def test_a_price_holds_from_its_date_and_the_rest_is_unpriced(xpuview, past):
    prices = [{"model": "a10", "perHour": 1}, {"model": "a10", "perHour": 3, "from": "2024-03-31"}]
    priced = settings(xpuview, prices=prices, currency="EUR", timezone="Europe/Berlin")
    report = xpuview.json("report", *WINDOW, *past, *priced)
    # Berlin's midnight comes after 23 of the 48 hours.
    assert figures(report, "cost", "unpricedHours") == {
        "vision": (2 * (23 * 1 + 25 * 3), 12),
        "speech": (1.5, 0),
    }
    assert "no-price" in codes(report)
    text = xpuview.text("report", *WINDOW, *past, *priced)
    assert "109.5 card-hours, costing >=197.50 EUR" in text
    rows = table(xpuview.text("report --by model", *WINDOW, *past, *priced).split("From")[0])
    assert {row["MODEL"]: row["COST"] for row in rows} == {A10: "197.50", L4: "N/A"}


@pytest.mark.parametrize(
    ("general", "precise"),
    [
        ("nvidia", "h100"),
        ("nvidia h100", "h100 80gb"),
        ("nvidia h100", "h100 pcie"),
        ("nvidia", "pcie"),
    ],
)
def test_the_most_precise_price_counts(xpuview, general, precise):
    host = node("h", 8, labels=features("NVIDIA-H100-80GB-PCIe", 8))
    saved = xpuview.save(host, ran(pod("p", "h", 1), 0, HOUR))
    prices = [{"model": general, "perHour": 1}, {"model": precise, "perHour": 4}]
    for order in (prices, prices[::-1]):
        report = xpuview.json("report", *WINDOW, *saved, *settings(xpuview, prices=order))
        assert report["total"]["cost"] == 4


def test_a_node_that_is_not_on_record_and_an_end_in_the_future(xpuview, past):
    assert "not-found" in codes(xpuview.json("report --node nowhere", *WINDOW, *past))
    report = xpuview.json("report --until 9000-01", *past)
    assert 29 * DAY < seconds(report["until"]) - seconds(report["since"]) <= 30 * DAY + 60


def test_csv_has_the_figures_of_json_and_no_formula(xpuview):
    labelled = ran(pod("p", "a10", 1, labels={"team": '=1+1,"x"'}), 0, 1000)
    flags = (*WINDOW, *xpuview.save(*nodes(), labelled))
    (row,) = csv.DictReader(io.StringIO(xpuview.text("report --by label:team -o csv", *flags)))
    assert row["label:team"] == '\'=1+1,"x"'
    assert float(row["CARD_HOURS"]) == pytest.approx(1000 / HOUR, abs=1e-6)
    assert pick(row, "BUSY_HOURS", "SINCE", "UNTIL", "CURRENCY") == ("N/A", *WINDOW[1::2], "N/A")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("report --by colour", "'colour'"),
        ("report --by label:", "label:KEY"),
        ("report --since 2024-02-30", "2024-02-30"),
        ("report --since 2024-04 --until 2024-03", "--until"),
        ("report --since 2999-01", "2999"),
        ("report --since 7", "'7'"),
        ("report --tz Mars/Olympus", "Mars/Olympus"),
        ("jobs --state resting", "'resting'"),
        ("jobs --card 3", "--node"),
        ("jobs --at 03:10 --since 1d", "--at"),
    ],
)
def test_a_mistake_is_named(xpuview, past, words, cause):
    assert cause in xpuview.error(words, *past, status=2)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("", ["talk", "chat", "tune", "train"]),
        ("-n vision", ["tune", "train"]),
        ("--state failed", ["tune"]),
        ("--model l4", ["tune"]),
        ("--node a10,l4", ["tune", "train"]),
        ("-l team=ml", ["train"]),
        ("--since 2024-03-30T06:00:00Z", ["chat", "train"]),
        ("--card GPU-s0 --at 2024-03-30T03:09:59Z", []),
        ("--card GPU-s0 --at 2024-03-30T03:10:00Z", ["talk"]),
        ("--node shared --card 1 --at 2024-03-30T14:30 --tz Asia/Shanghai", ["chat"]),
    ],
)
def test_searching_jobs(xpuview, past, words, expected):
    assert [job["name"] for job in xpuview.json(f"jobs {words}", *past)["items"]] == expected


def test_a_holder_whose_card_is_unknown_is_not_ruled_out(xpuview, past):
    answer = xpuview.json("jobs --node a10 --card 3 --at 2024-03-30T03:10:00Z", *past)
    assert answer["items"] == []
    assert "unknown-holder" in codes(answer)


@pytest.mark.parametrize("seed", range(5))
def test_random_reports_are_what_counting_each_minute_gives(xpuview, seed):
    chance = random.Random(seed)
    minutes = 100 * 24 * 60
    holdings = []
    for number in range(60):
        start = chance.randrange(minutes)
        end = start + chance.randrange(1, chance.choice((60, 3000, 20_000, minutes)))
        where, team = chance.choice(("a10", "l4")), chance.choice("abc")
        holdings.append((f"p{number}", where, team, chance.randint(1, 4), start, end))
    saved = xpuview.save(
        *nodes(),
        *(
            ran(pod(name, where, cards, namespace=team), 60 * start, 60 * end)
            for name, where, team, cards, start, end in holdings
        ),
    )
    changes = sorted(chance.sample(range(minutes), 3))
    rates = {change: chance.randint(1, 9) for change in changes}
    prices = [{"model": "a10", "perHour": rates[at], "from": stamp(T0 + 60 * at)} for at in rates]
    since, until = sorted(chance.sample(range(minutes), 2))

    expected = defaultdict(lambda: [0, 0, 0])
    for _, where, team, cards, start, end in holdings:
        for minute in range(max(start, since), min(end, until)):
            begun = [at for at in changes if at <= minute and where == "a10"]
            sums = expected[f"{team},{where}"]
            sums[0] += cards
            sums[1] += cards * rates[begun[-1]] if begun else 0
            sums[2] += 0 if begun else cards
    window = ("--since", stamp(T0 + 60 * since), "--until", stamp(T0 + 60 * until))
    priced = settings(xpuview, prices=prices)
    report = xpuview.json("report --by namespace,node", *window, *saved, *priced)
    found = figures(report, "cardHours", "cost", "unpricedHours")
    assert found.keys() == expected.keys() and found
    for key, (held, cost, unpriced) in found.items():
        assert [60 * held, 60 * (cost or 0), 60 * unpriced] == pytest.approx(
            expected[key], abs=0.01
        )
        assert (cost is None) == (held == unpriced)


def test_a_servers_hours_add_up_to_capacity(admin, lab):
    for item in (*nodes(), *pods()):
        created = seconds(item["metadata"].pop("creationTimestamp"))
        del item["metadata"]["uid"]
        create_at(lab, created, item)
    lab.load([node("cordoned", 2, labels=features("NVIDIA-L4", 2), unschedulable=True)])
    with Served(admin, "--no-metrics", settings=FOR_EVER) as server:
        report = server.client.json("report --by node", *WINDOW)
        # Nobody was watching in 2024, so no hour of it is called unheld.
        assert figures(report, "cardHours", "unheldHours", "unobservedHours", "capacityHours") == {
            "a10": (96, 0, 8 * 72 - 96, 8 * 72),
            "l4": (12, 0, 8 * 72 - 12, 8 * 72),
            "shared": (1.5, 0, 2 * 72 - 1.5, 2 * 72),
        }
        assert "unobserved" in codes(report)

        def watched():
            capacity = server.client.json("report --since 1h")["capacity"]
            return capacity["unavailableHours"] > 0 and capacity

        capacity = eventually(watched)
    assert capacity["unheldHours"] == pytest.approx(9 * capacity["unavailableHours"], abs=1e-4)
    assert sum(pick(capacity, *CAPACITY_PARTS)) == pytest.approx(capacity["capacityHours"])


def test_a_server_refuses_more_rows_than_its_limit(xpuview, past):
    limited = {"server": FOR_EVER["server"] | {"limits": {"reportRows": 2}}}
    with Served(xpuview, "--db", "ledger.db", *past, settings=limited) as server:
        assert hours(server.client.json("report", *WINDOW)) == {"vision": 108, "speech": 1.5}
        assert "limit of 2 rows" in server.client.error("report --by job", *WINDOW, status=2)
        assert len(hours(xpuview.json("report --by job --db ledger.db", *WINDOW))) == 4


def test_a_server_has_all_of_a_large_cluster_on_record_once_it_is_ready(xpuview):
    many = [
        ran(pod(f"p-{i}", "a10", 1, labels={"team": f"t{i % 2}"}), i * 36, i * 36 + 36)
        for i in range(5200)
    ]
    with Served(xpuview, *xpuview.save(*nodes(), *many), settings=FOR_EVER) as server:
        assert hours(server.client.json("report --by label:team", *WINDOW)) == {"t0": 26, "t1": 26}
