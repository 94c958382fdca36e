"""The package's TLS, beside forks and servers that are slow or are not who they should be."""

import contextlib
import http.server
import json
import socket
import ssl
import threading

import pytest

from harness import PATIENCE, eventually
from receiver import self_signed

PRELUDE = """
    import contextlib, signal, ssl, warnings
    from xpuview import _endpoint, _outbox, _tls
    warnings.simplefilter("ignore", DeprecationWarning)  # Of a fork beside a thread.
    _outbox.FLUSH_SECONDS = _outbox.GATHER_SECONDS = _outbox.LONGEST_PAUSE_SECONDS = 0.001
    _tls.FORK_PATIENCE_SECONDS = 10 * PATIENCE
    handle = xpuview.wrap(lambda event: {}, wait=0)
"""


@pytest.fixture
def listener():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        bound.settimeout(PATIENCE)
        yield bound


@pytest.fixture
def worker(host, listener):
    return host.using(XPUVIEW_ENDPOINT=f"https://127.0.0.1:{listener.getsockname()[1]}")


def test_a_child_that_is_forked_beside_the_sender_can_use_tls(worker, tmp_path):
    # Nobody listens, so the sender reads these certificates over and over.
    certificate, key = self_signed(tmp_path, "server")
    (tmp_path / "many").write_bytes(certificate.read_bytes() * 30)
    script = f"""
        def shake_hands():
            ours = ssl.create_default_context(cafile="{certificate}")
            theirs = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            theirs.load_cert_chain("{certificate}", "{key}")
            up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
            ends = [ours.wrap_bio(down, up, False, "127.0.0.1"), theirs.wrap_bio(up, down, True)]
            for end in ends * 2:
                with contextlib.suppress(ssl.SSLWantReadError):
                    end.do_handshake()
            return ends[1].version()

        handle({{"id": "r"}})
        for _ in range(40):
            time.sleep(0.003)
            if (child := os.fork()) == 0:
                signal.alarm(PATIENCE // 2)
                os._exit(0 if shake_hands() else 1)
            assert os.waitpid(child, 0)[1] == 0
    """
    assert "refused" in worker.using(XPUVIEW_CA=tmp_path / "many").run(PRELUDE, script).log


def test_a_fork_does_not_wait_for_a_silent_server(worker, listener):
    script = """
        _endpoint.SILENCE_SECONDS = 10 * PATIENCE
        handle({"id": "r"})
        input()
        if (child := os.fork()) == 0:
            os._exit(0)
        say(os.waitpid(child, 0)[1])
    """
    listener.listen()
    with worker.start(PRELUDE, script) as program, listener.accept()[0] as accepted:
        assert accepted.recv(1)  # The handshake has begun.
        assert program.finish().said == [0]


def test_a_silent_handshake_is_given_up(worker, listener):
    listener.listen()
    script = "_endpoint.SILENCE_SECONDS = 0.05; handle({'id': 'r'}); input()"
    with worker.start(PRELUDE, script) as program:
        assert eventually(lambda: "timed out" in program.log)


class Counter(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        reports = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["requests"]
        self.server.ids |= {report["id"] for report in reports}
        with contextlib.suppress(OSError):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"accepted": len(reports)}).encode())

    def log_message(self, *_):
        pass


def test_a_large_batch_arrives_whole_and_only_under_the_certificates_name(host, tmp_path):
    certificate, key = self_signed(tmp_path, "server")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    # Too large for the sockets' buffers, so that the sender must wait for room.
    script = """
        reports = [{"id": str(n), "error": "x" * 20_000} for n in range(1000)]
        _endpoint.SILENCE_SECONDS = PATIENCE
        try:
            say(_endpoint.Endpoint().post(reports))
        except ssl.SSLCertVerificationError as error:
            say(error.verify_message)
    """
    with http.server.HTTPServer(("127.0.0.1", 0), Counter) as server:
        server.socket, server.ids = context.wrap_socket(server.socket, server_side=True), set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def post(name):
            url = f"https://{name}:{server.server_port}"
            return host.using(XPUVIEW_ENDPOINT=url, XPUVIEW_CA=certificate).run(PRELUDE, script)

        # This spelling reaches the server, but is not in its certificate.
        assert "mismatch" in post("0x7f.1").said[0] and not server.ids
        assert post("127.0.0.1").said == [None] and len(server.ids) == 1000
        server.shutdown()
