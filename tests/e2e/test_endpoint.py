"""Commands through `--endpoint`, beside the same commands run directly."""

import datetime
import gzip
import json
import re
import socket
import subprocess

import pytest

from harness import PATIENCE, eventually, table
from lives import HOUR, course, create_at, seconds
from objects import GPU, assert_small_cluster, event, node, pod
from served import Served

FORMATS = ["table", "wide", "json", "yaml", "csv"]
# What depends on when a command ran, or on when the demo was made up.
CLOCK = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d"
    r"|(?<![\w=.-])(\d+h|\d+m)?\d+[smh]\b"
    r"|\b1[6-9]\d{8}\b"
    r"|(?:(?<=actual\": )|(?<=actual: ))\d{5,}"  # The seconds that a violator has run.
    r"|(?:(?<=JOB,)|(?<=POD,)|(?<=SET,))\d+(?=,)"  # The age in `top job`'s CSV.
)


def outcome(xpuview, words, *more):
    done = subprocess.run(
        xpuview.command(words, *more),
        env=xpuview.env,
        cwd=xpuview.home,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )

    def timeless(text):
        masked = CLOCK.sub("TIME", text)
        # An age that grows longer moves the columns after it.
        return re.sub(r"(?<=\S)  +", "  ", masked) if masked != text else text

    return done.returncode, timeless(done.stdout), timeless(done.stderr)


def assert_same(server, direct, words, status=0):
    """`direct` are the flags that give the server's own input."""
    here = outcome(server.xpuview, words, *direct)
    assert here[0] == status, here
    assert outcome(server.xpuview, words, "--endpoint", server.url) == here, words


def assert_same_in_each_format(server, direct, words):
    for form in FORMATS:
        has_no_csv = words.startswith(("describe", "summary", "status"))
        assert_same(server, direct, f"{words} -o {form}", 2 if has_no_csv and form == "csv" else 0)


def hours_ago(hours):
    moment = datetime.datetime.now(datetime.UTC) - datetime.timedelta(hours=hours)
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


@pytest.fixture
def live(admin, small_lab):
    with Served(admin, "--db", admin.home / "ledger.db") as server:
        yield server


@pytest.mark.parametrize(
    "words",
    [
        "summary",
        "top node",
        "top node -d --metric",
        "top job",
        "top job segmenter",
        "nodes",
        "cards",
        "free",
        "pods",
        "pods --by job",
        "idle",
        "describe node",
    ],
)
def test_the_demo_is_the_same_in_each_format(demo, words):
    assert_same_in_each_format(demo, ["--demo"], words)


def assert_same_sources(server, direct):
    """But for what only a server can say: its own version, and how its agents' compare."""

    def rows(*flags):
        status, text, notes = outcome(server.xpuview, "sources -o json", *flags)
        assert status == 0, notes
        return [row | {"skew": None} for row in json.loads(text)["items"]]

    *shared, itself, ledger = rows("--endpoint", server.url)
    assert (itself["kind"], ledger["kind"]) == ("server", "ledger")
    assert shared == rows(*direct)


def test_the_demos_sources_are_the_same(demo):
    assert_same_sources(demo, ["--demo"])


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("no -l pool=training --sort-by -free,name --no-headers", 0),
        ("nodes -n vision", 0),
        ("nodes -l pool=none", 0),
        ("nodes node/l4-1 gone", 1),
        ("nodes gone -o json", 1),
        ("nodes -o xml", 2),
        ("nodes --sort-by height", 2),
        ("top node -m s", 0),
        ("top node l4-1 gone", 0),
        ("top node gone", 1),
        ("top node --loglevel debug --pprof", 0),
        ("top job --allNamespaces -n vision -T pytorchjob", 0),
        ("top job pretrain -i pretrain-0", 0),
        ("top job gone", 1),
        ("cards --model a10,l4 --model h100 --vendor nvidia -n speech", 0),
        ("cards --node l4-1 --no-metrics -o csv", 0),
        ("cards --uuid GPU-de300bed", 0),
        ("free h100-1 h100-2 --model h100", 0),
        ("pods --all -n kube-system", 0),
        ("pods -n empty", 0),
        ("pods -n No", 2),
        ("pods -w -n search", 0),
        ("top node -r", 0),
        ("idle --for 30m --below 10% -n vision", 0),
        ("idle --no-metrics", 0),
        ("summary --waiting 2h --for 10m", 0),
        ("describe node gone", 1),
        ("snapshot", 0),
        ("snapshot -o yaml", 2),
        ("snapshot -l pool=training", 2),
        ("status", 2),
        ("jobs --state bored", 2),
        ("report --by colour", 2),
    ],
)
def test_flags_and_failures_are_the_same(demo, words, status):
    assert_same(demo, ["--demo"], words, status)


def test_a_real_cluster_is_the_same_in_each_format(admin, small_lab):
    small_lab.load([pod("own", "gpu-b", 1), event("trouble", "gpu-a", "it is hot")])
    with Served(admin) as server:
        assert [row["NAME"] for row in table(server.client.text("pods"))] == ["own"]
        for words in ("summary", "top node -d", "top job", "nodes", "cards", "free", "pods -A"):
            assert_same_in_each_format(server, [], words)
        for words in ("idle", "describe node"):
            assert_same_in_each_format(server, [], words)
        assert_same_sources(server, [])
        for words in ("pods", "pods -n vision --all", "pods -A --by namespace", "snapshot"):
            assert_same(server, [], words)
        assert_same(server, [], "pods train", 1)


def test_the_ledger_is_the_same_as_from_its_file(live, small_lab):
    start = seconds(hours_ago(3))
    past = pod("past", "gpu-a", 2) | {"status": course(start, start, start + 2 * HOUR)}
    create_at(small_lab, start, past)
    live.status_of("default/past", "COMPLETED")
    report = f"report --by job,model --since {hours_ago(2.5)} --until {hours_ago(1.5)}"
    assert [round(row["cardHours"], 2) for row in live.client.json(report)["items"]] == [2]
    for words in ("status default/past", "jobs past", report, "inventory"):
        assert_same_in_each_format(live, ["--db", "ledger.db"], words)
    for words in ("status default/past --model-only", "jobs past --tz Asia/Shanghai"):
        assert_same(live, ["--db", "ledger.db"], words)
    assert_same(live, ["--db", "ledger.db"], "status gone", 1)


def test_retiring_a_card(live, small_lab):
    assert "no card is missing" in live.client.error("retire gpu-b")
    one = {"capacity": {GPU: "1"}, "allocatable": {GPU: "1"}}
    small_lab.api.call("PATCH", "/api/v1/nodes/gpu-b/status", {"status": one})
    eventually(lambda: "1 (1 missing)" in live.client.text("nodes gpu-b"))
    (row,) = table(live.client.text("retire gpu-b"))
    assert (row["NODE"], row["CARDS"], row["STATE"]) == ("gpu-b", "1", "retired")
    eventually(lambda: table(live.client.text("nodes gpu-b"))[0]["TOTAL"] == "1")


def test_a_snapshot_is_written_here(demo, xpuview):
    done = xpuview.run("snapshot saved.json.gz --endpoint", demo.url)
    assert re.search(r"wrote \d+ records to saved.json.gz", done.stderr)
    assert json.loads(gzip.decompress((xpuview.home / "saved.json.gz").read_bytes()))["items"]
    assert not (demo.xpuview.home / "saved.json.gz").exists()
    assert xpuview.text("cards -f saved.json.gz") == xpuview.text("cards --demo")
    assert "pretrain" not in xpuview.text("snapshot --anonymize --endpoint", demo.url)


def test_times_are_in_the_callers_zone(demo, xpuview):
    created = demo.get("/v1/pods?name=aligner-0")["items"][0]["created"]
    there = datetime.datetime.fromisoformat(created) + datetime.timedelta(hours=5, minutes=30)
    text = xpuview.using(TZ="IST-5:30").text("top job aligner --endpoint", demo.url)
    assert re.search(rf"CreateTime: +{there:%Y-%m-%d %H:%M:%S}\n", text)


def test_the_variable_gives_way_to_a_named_source(demo, admin, small_lab):
    client = admin.using(XPUVIEW_ENDPOINT=f"127.0.0.1:{demo.port}")
    assert "h100-1" in client.items("nodes")
    assert_small_cluster(client.items("nodes --kubeconfig", small_lab.kubeconfig))
    assert list(client.items("nodes", *client.save(node("saved")))) == ["saved"]


@pytest.mark.parametrize(
    "words",
    [
        "nodes --demo",
        "nodes --filename cluster.json",
        "nodes --consistent",
        "nodes --settings settings.yaml",
        "nodes --as someone",
        "nodes --as-group some",
        "nodes --server {url}",
        "cards --prometheus {url}",
        "cards --exporter {url}",
        "cards --metrics-file scrape.txt",
        "jobs --db ledger.db",
        "inventory --cluster-name other",
    ],
)
def test_flags_that_choose_a_source_are_refused(demo, words):
    message = demo.xpuview.error(words.format(url=demo.url), "--endpoint", demo.url, status=2)
    assert f"{words.split()[1]} does not go with an endpoint" in message


def test_a_watch_follows_changes_and_outlasts_the_server(live, small_lab):
    path = "/api/v1/namespaces/vision/pods/train"
    with (
        live.client.follow("pods -n vision -w") as pods,
        live.client.follow("pods -n vision -w -o csv") as sheet,
        live.client.follow("top node -r") as top,
    ):
        pods.expect("^train .* Running")
        sheet.expect("^train,|,train,")
        top.expect("^3/6 ")
        small_lab.api.call("PATCH", f"{path}/status", {"status": {"phase": "Failed"}})
        pods.expect("^train .* Failed")
        live.stop()
        for follower in (pods, sheet, top):
            follower.expect("warning: stale: .* We keep trying")
        small_lab.load([pod("meanwhile", "gpu-b", 1, namespace="vision")])
        live.start()
        pods.expect("current again")
        pods.expect("^meanwhile .* Running")
        sheet.expect("meanwhile")
        top.expect("^2/6 ")
        small_lab.api.call(
            "DELETE", "/api/v1/namespaces/vision/pods/meanwhile?gracePeriodSeconds=0"
        )
        pods.expect("^meanwhile .* Deleted")
        assert sum("STATUS" in line for line in sheet.seen) == 1
        assert not any("chat" in line for line in pods.seen)


def test_a_server_that_is_down(xpuview):
    (xpuview.home / "saved.json").write_text("earlier")
    # Bound, so that the port is nobody else's, and not listening.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        for words in ("nodes", "pods -w", "status x", "retire gpu-1", "snapshot saved.json"):
            message = xpuview.error(words, "--endpoint", address)
            assert f"cannot reach the endpoint http://{address}" in message
    assert (xpuview.home / "saved.json").read_text() == "earlier"


def test_a_wrong_endpoint(demo, xpuview):
    assert "is a URL" in xpuview.error("nodes --endpoint", f"ftp://127.0.0.1:{demo.port}", status=2)
    assert "no route /other/v1/nodes" in xpuview.error("nodes --endpoint", f"{demo.url}/other")
    assert "not an --endpoint" in xpuview.error("serve --endpoint", demo.url, status=2)


def test_port_0_is_any_free_one_which_the_log_names(xpuview):
    server = Served(xpuview, "--demo")
    server.port = 0
    with server:
        assert server.port > 0 and server.call("GET", "/healthz").status == 200
