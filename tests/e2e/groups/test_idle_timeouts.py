"""Long idle timeouts beside short ones, against real Prometheuses."""

import contextlib
import threading
import time
from urllib.parse import parse_qs, urlsplit

import pytest

from exporter import Exporter
from gateway import gateway
from grouped import HOUR, config_map, started, text_of
from harness import PATIENCE, eventually
from lives import seconds
from objects import node, pod
from outages import violations_told, wanting_violations
from prometheus import Prometheus
from receiver import Receiver
from series import as_scraped, dcgm, exporter_target, holder
from served import Served

TIMEOUTS = {"month": "30d", "hours": "150m", "short": "30m"}
# By pod and node: its group, and for how many minutes it has been idle.
HOLDERS = {
    "forgotten": ("hours", 999),
    "woken": ("hours", 999),
    "busy": ("hours", -999),
    "rested": ("short", 45),
    "resting": ("month", 90),
}
EACH_SECOND = {"server": {"usageInterval": "1s"}}


def history(burst=None):
    """That holder was busy from two minutes ago to one."""
    now = int(time.time())
    for offset in range(-3 * HOUR, 600, 30):
        for number, (name, (_, minutes)) in enumerate(HOLDERS.items()):
            is_busy = offset < -60 * minutes or (name == burst and -120 <= offset <= -60)
            target = exporter_target(name, f"198.51.100.{number}:9400")
            samples = as_scraped(dcgm(name, 0, 90 if is_busy else 0, holder(name)), target)
            yield from ((now + offset, sample) for sample in samples)


@pytest.fixture(scope="module")
def prometheus():
    with Prometheus(history=history()) as server:
        yield server.wait()


class Front:
    """It notes the hours that each history is of, and holds back those in `held`."""

    def __init__(self, prometheus):
        self.prometheus, self.asked, self.held = prometheus, [], {}

    def __call__(self, request):
        query = parse_qs(urlsplit(request.path).query)
        if "step" in query:
            start, end, step = (int(query[key][0]) for key in ("start", "end", "step"))
            hours = round((end - start + step) / HOUR, 1)
            self.asked.append(hours)
            if hours in self.held:
                self.held[hours].wait(PATIENCE)
        return gateway(self.prometheus.address)(request)

    @contextlib.contextmanager
    def holding(self, hours):
        self.held[hours] = threading.Event()
        try:
            yield
        finally:
            self.held[hours].set()


@pytest.fixture
def front(lab, prometheus):
    groups = [{"name": g, "nodes": f"g={g}", "timeouts": {"idle": TIMEOUTS[g]}} for g in TIMEOUTS]
    lab.load(
        [
            *(node(name, 1, labels={"g": group}) for name, (group, _) in HOLDERS.items()),
            *(started(pod(name, name, 1), 10) for name in HOLDERS),
            config_map(text_of(*groups)),
        ]
    )
    answer = Front(prometheus)
    with Exporter(answer) as server:
        answer.flags = "--prometheus", server.url
        yield answer


def pods(rows):
    return sorted(row["pod"] for row in rows)


def test_a_long_timeout_changes_neither_idle_holders_nor_a_short_timeout(admin, front):
    admin.run("snapshot saved.json", *front.flags)
    assert front.asked == [1]
    with Served(admin, *front.flags) as server:
        for summary in (admin.json("summary", *front.flags), server.get("/v1/summary")):
            assert pods(summary["idle"]) == ["forgotten", "resting", "woken"]
            assert pods(summary["violations"]) == ["forgotten", "rested", "woken"]
    assert admin.json("summary -f saved.json")["idle"] == summary["idle"]


def test_a_receiver_is_told_and_long_histories_are_read_once(admin, front):
    with Receiver() as receiver:
        with Served(admin, *front.flags, settings=wanting_violations(admin, receiver)):
            told = receiver.wait_for("violation.opened", type="idle-timeout", pod="forgotten")
            assert (told.json["group"], told.json["limit"]) == ("hours", 150 * 60)
            eventually(lambda: front.asked.count(1) > 3)
        assert violations_told(receiver) == ["forgotten", "rested", "woken"]
    assert len([hours for hours in front.asked if hours > 1]) == 2


def test_a_kept_history_calls_nobody_idle_who_has_been_busy_since(admin, front):
    with (
        Prometheus(history=history(burst="woken")) as later,
        Served(admin, *front.flags, settings=EACH_SECOND) as server,
    ):
        assert "woken" in pods(server.get("/v1/violations")["items"])
        front.prometheus = later.wait()
        eventually(lambda: pods(server.get("/v1/violations")["items"]) == ["forgotten", "rested"])
    assert front.asked.count(2.5) == 1


def test_one_window_does_not_wait_for_another(admin, front):
    with (
        Receiver() as receiver,
        front.holding(2.5),
        Served(admin, *front.flags, settings=wanting_violations(admin, receiver)) as server,
    ):
        eventually(lambda: 2.5 in front.asked)
        assert pods(server.get("/v1/idle?for=2h")["items"]) == ["forgotten", "woken"]
        assert violations_told(receiver) == []


def test_a_slow_history_serves_with_its_date_while_the_next_is_read(admin, front):
    with Served(admin, *front.flags, settings=EACH_SECOND) as server:
        with front.holding(1):
            threading.Timer(2, front.held[1].set).start()
            first = server.get("/v1/idle")
        with front.holding(1):
            eventually(lambda: server.get("/v1/idle") and len(front.asked) == 2)
            last = server.get("/v1/idle")
            assert last["items"] == first["items"] != []
            assert seconds(last["asOf"]) <= time.time() - 2
        eventually(lambda: server.get("/v1/idle")["asOf"] > last["asOf"])
