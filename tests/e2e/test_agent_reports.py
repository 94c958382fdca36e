"""What the agent sends, as a scripted server sees it: one that can do what ours never would."""

import contextlib
import http.server
import json
import os
import shutil
import threading

import pytest

from agents import Agent, Host
from harness import ROOT, covers, eventually, skip_unless

LIMIT = 10_000
QUICK = ("--interval", "100ms")


class Desk(http.server.ThreadingHTTPServer):
    """Answers at once, with `status` and `orders`, and acknowledges what it accepts."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Clerk)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.status, self.orders = 200, []
        self.dead_run = None  # Its last report may still be on its way.
        self.reports, self.events, self.tokens = [], {}, []

    def told(self, kind):
        return [event[kind] for event in list(self.events.values()) if kind in event]


class Clerk(http.server.BaseHTTPRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError, ValueError):  # The agent has broken off its wait.
            super().handle()

    def do_POST(self):
        desk, status = self.server, self.server.status
        report = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if report["run"] == desk.dead_run:
            return
        if status == 200:
            desk.events |= {event["sequence"]: event for event in report.get("events", [])}
        desk.tokens.append(self.headers["Authorization"])
        desk.reports.append(report)
        reply = {"version": 1, "acknowledged": max(desk.events, default=0), "orders": desk.orders}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def desk():
    with Desk() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path / "host")


def test_only_what_is_past_the_limit_is_lost_and_that_is_counted(xpuview, desk, host):
    desk.status = 503
    host.log_xids(*range(1000, 1000 + LIMIT + 5))
    with Agent(xpuview, desk.url, host.root, *QUICK) as agent:
        agent.logged("the server is busy")
        journal = host.state / "events.jsonl"
        eventually(lambda: f'"line":{LIMIT + 5},' in journal.read_text())
        agent.logged("events were dropped")
        agent.kill()
        desk.dead_run, desk.status = desk.reports[0]["run"], 200
        agent.start()
        eventually(lambda: len(desk.events) >= LIMIT)
    assert [int(it["code"]) for it in desk.told("fault")] == list(range(1005, 1005 + LIMIT))
    assert desk.reports[-1]["dropped"] == 5


def test_the_events_that_version_1_saved_are_sent(xpuview, desk, host):
    stored = ROOT / "tests/formats/agent-events-v1"
    host.state.mkdir(parents=True)
    shutil.copy(stored / "events.jsonl", host.state)
    answers = json.loads((stored / "answers.json").read_text())
    with Agent(xpuview, desk.url, host.root) as agent:
        eventually(lambda: len(desk.events) >= len(answers["events"]))
        agent.collector("state", "ok")
    assert covers(desk.reports[-1] | {"events": list(desk.events.values())}, answers)


@pytest.mark.parametrize("allows", [False, True])
def test_an_order_runs_once_and_only_if_deletion_is_allowed(xpuview, desk, host, allows):
    host.write({"cache/old/file": "data", "proc/1/mounts": "/dev/sda1 / ext4 rw 0 0"})
    flags = ["--cache-root", host.root / "cache", *["--allow-delete"] * allows]
    desk.orders = [{"id": "o-1", "kind": "data", "by": "ada", "names": ["/cache/old"]}]
    with Agent(xpuview, desk.url, host.root, *QUICK, *flags) as agent:
        last = eventually(lambda: [it for it in desk.told("deletion") if it.get("done")])[0]
        seen = len(desk.reports)
        eventually(lambda: len(desk.reports) > seen)
        assert [it["by"] for it in agent.log() if it["message"] == "order to delete"] == ["ada"]
    assert desk.reports[-1]["orders"] == ["o-1"]
    assert (host.root / "cache/old/file").exists() != allows
    if not allows:
        assert "--allow-delete" in last["error"]
        return
    outcomes = [item["outcome"] for it in desk.told("deletion") for item in it.get("items", [])]
    assert outcomes == ["deleted"]
    for report in desk.reports:
        if "datasets" in report:
            datasets = report["datasets"].get("datasets")
        if any(event["deletion"] == last for event in report.get("events", [])):
            assert datasets is None


def test_deletion_frees_the_disk_that_the_state_folder_has_no_room_on(xpuview, desk, host):
    skip_unless(os.geteuid() == 0, "a small file system of its own takes root")
    script = """
        mount -t tmpfs -o size=256k none "$0"
        mkdir -p "$0/cache/old"
        cat /dev/zero > "$0/cache/old/file" 2> /dev/null || exec "$@"
    """
    host.write({"var/.keep": "", "proc/1/mounts": "/dev/sda1 / ext4 rw 0 0"})
    launcher = ["unshare", "-m", "bash", "-ec", script, host.root / "var"]
    flags = "--cache-root", host.root / "var/cache", "--allow-delete", *QUICK
    with Agent(xpuview, desk.url, host.root, *flags, launcher=launcher) as agent:
        assert "No space left" in agent.collector("state", "failed")
        desk.orders = [{"id": "o-1", "kind": "data", "names": ["/var/cache/old"]}]
        item = eventually(lambda: desk.told("deletion"))[0]["items"][0]
        assert (item["outcome"], item["freedBytes"]) == ("deleted", 256 << 10)
        eventually(
            lambda: all(
                it["state"] != "failed"
                for it in desk.reports[-1]["collectors"]
                if it["name"] == "state"
            )
        )


def test_a_token_file_is_read_again(xpuview, desk, host, tmp_path):
    token = tmp_path / "token"
    token.write_text("first\n")
    with Agent(xpuview.using(XPUVIEW_TOKEN="other"), desk.url, host.root, "--token-file", token):
        eventually(lambda: desk.tokens)
        token.write_text("second\n")
        eventually(lambda: desk.tokens[-1] == "Bearer second")
    assert desk.tokens[0] == "Bearer first"


def test_a_pods_own_token_does_not_travel_in_the_clear(xpuview, desk, host):
    skip_unless(os.geteuid() == 0, "a private mount for the service account's files takes root")
    script = """
        mount -t tmpfs none /var/run/
        mkdir -p /var/run/secrets/kubernetes.io/serviceaccount
        echo of-the-pod > "$_/token"
        exec "$@"
    """
    launcher = ["unshare", "-m", "bash", "-ec", script, "-"]
    # The desk is the proxy too, so the name is never looked up.
    in_pod = xpuview.using(KUBERNETES_SERVICE_HOST="127.0.0.1", HTTP_PROXY=desk.url)
    for url, sent in (desk.url, "Bearer of-the-pod"), ("http://xpuview.invalid", None):
        desk.tokens.clear()
        with Agent(in_pod, url, host.root, launcher=launcher) as agent:
            agent.logged("reporting")
        assert desk.tokens[-1] == sent
