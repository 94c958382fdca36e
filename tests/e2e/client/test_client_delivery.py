"""The package's reports, when the endpoint or its own process is at fault."""

import contextlib
import http.server
import json
import os
import threading

import pytest

from harness import eventually

HANDLE = "handle = xpuview.wrap(lambda event: {'ok': True}, wait=0)"
ONE_REQUEST = "assert handle({'id': 'r'})['ok']; input()"
HASTY = "from xpuview import _outbox; _outbox.FLUSH_SECONDS = 0.1; _outbox.GATHER_SECONDS = 0.01"


class Stub(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        reports = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["requests"]
        server.calls.append((self.path, self.headers["Authorization"]))
        server.open.wait()
        accepted = json.dumps({"accepted": len(reports)})
        status, headers, body = server.answers.pop(0) if server.answers else (200, {}, accepted)
        if body is accepted:
            server.stored |= {report["id"]: report["status"] for report in reports}
        with contextlib.suppress(OSError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def stub():
    """Gives each of `answers` once, then stores reports. It is silent while `open` is not set."""
    with http.server.HTTPServer(("127.0.0.1", 0), Stub) as server:
        vars(server).update(calls=[], answers=[], stored={}, open=threading.Event())
        server.open.set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.open.set()
        server.shutdown()


@pytest.fixture
def worker(host, stub):
    host.token_file.write_text("of-the-pod\n")
    return host.using(XPUVIEW_ENDPOINT=f"127.0.0.1:{stub.server_port}")


def deliver(worker, stub, *scripts):
    hears_reply = "_outbox.FLUSH_SECONDS = PATIENCE"
    with worker.start(HASTY, hears_reply, HANDLE, *scripts, ONE_REQUEST) as program:
        eventually(lambda: stub.stored.get("r") == "COMPLETED")
        return program.finish().log


def test_only_the_servers_own_answer_counts_and_no_redirect_is_followed(worker, stub):
    elsewhere = {"Location": f"http://127.0.0.1:{stub.server_port}/elsewhere"}
    stub.answers += [(307, elsewhere, ""), (302, elsewhere, ""), (200, {}, "<html>")]
    stub.answers += [(429, {"Retry-After": "soon"}, "[]"), (507, {}, '{"error": 1}')]
    log = deliver(worker.using(XPUVIEW_ENDPOINT=f"http://127.0.0.1:{stub.server_port}/in/"), stub)
    assert set(stub.calls) == {("/in/v1/requests", "Bearer of-the-pod")} and not stub.answers
    assert "answered 307" in log and log.count("\n") == 1


@pytest.mark.parametrize(("token", "sent"), [("", None), (" given\n", "Bearer given")])
def test_the_pods_token_does_not_travel_in_the_clear(worker, stub, token, sent):
    # This spelling reaches the stub, but is not known as loopback.
    remote = worker.using(XPUVIEW_ENDPOINT=f"http://127.1:{stub.server_port}", XPUVIEW_TOKEN=token)
    stub.answers.append((401, {}, ""))
    assert ("only over HTTPS" in deliver(remote, stub)) == (sent is None)
    assert set(stub.calls) == {("/v1/requests", sent)}


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("XPUVIEW_ENDPOINT", "ftp://127.0.0.1:PORT", "should be a URL"),
        ("XPUVIEW_ENDPOINT", "http://[", "should be a URL"),
        ("XPUVIEW_ENDPOINT", "http://me:secret@127.0.0.1:PORT", "should be a URL"),
        ("XPUVIEW_TOKEN", "secret\nHost: x", "$XPUVIEW_TOKEN does not hold a token"),
        ("XPUVIEW_TOKEN_FILE", "absent", "No such file"),
        ("XPUVIEW_TOKEN_FILE", "root", "Is a directory"),
        ("XPUVIEW_ENDPOINT", "https://127.0.0.1:PORT", "cannot read the certificates of token"),
    ],
)
def test_a_bad_setting_is_logged_without_its_secret(worker, stub, name, value, cause):
    broken = worker.using(
        XPUVIEW_CA="token", **{name: value.replace("PORT", str(stub.server_port))}
    )
    with broken.start(HASTY, HANDLE, ONE_REQUEST) as program:
        eventually(lambda: "held back" in program.log)
        log = program.finish().log
    assert cause in log and "secret" not in log and stub.calls == []


def test_neither_a_silent_server_nor_a_hung_token_file_holds_up_a_call_or_the_exit(worker, stub):
    os.mkfifo(worker.folder / "pipe")
    stub.open.clear()
    endless = "from xpuview import _endpoint; _endpoint.SILENCE_SECONDS = None"
    for one in (worker, worker.using(XPUVIEW_TOKEN_FILE="pipe")):
        assert "lost at exit" in one.run(HASTY, endless, HANDLE, ONE_REQUEST).log


def test_a_full_queue_drops_new_requests_and_ends_the_old(worker, stub):
    script = """
        @xpuview.wrap(wait=0)
        def flood(event):
            input()
            for n in range(11_000):
                assert handle({"id": n})["ok"]
        _outbox.FLUSH_SECONDS = PATIENCE
        say(flood({"id": "early"}))
        input()
    """
    stub.open.clear()
    with worker.start(HASTY, HANDLE, script) as program:
        eventually(lambda: stub.calls)
        program.go_on()
        program.hear()
        stub.open.set()
        assert "20000 are waiting" in program.finish().log
    assert stub.stored == dict.fromkeys(["early", *map(str, range(10_000))], "COMPLETED")


def test_reports_wait_for_a_thread(worker, stub):
    script = """
        import threading
        threading.stack_size(sys.maxsize // 4096 * 4096)
        assert handle({"id": "first"})["ok"]
        threading.stack_size(0)
    """
    assert "can't start new thread" in deliver(worker, stub, script)
    assert stub.stored["first"] == "COMPLETED"


def test_without_an_endpoint_there_is_no_thread_or_network(host):
    script = """
        import threading
        handle({"id": "r"})
        say([threading.active_count(), "socket" in sys.modules])
    """
    assert host.run(HANDLE, script).said == [[1, False]]
