"""A webhook receiver on loopback, which checks signatures as Standard Webhooks specifies."""

import base64
import contextlib
import hmac
import http.client
import http.server
import json
import os
import ssl
import subprocess
import threading
from dataclasses import dataclass

from harness import eventually

HANG = None  # As an answer: the connection stays open, and silent, until the receiver closes.


def new_secret():
    return f"whsec_{base64.b64encode(os.urandom(32)).decode()}"


def self_signed(folder, name):
    """The files of a new certificate for 127.0.0.1, which is its own authority, and of its key."""
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 "
        f"-subj /CN={name} -addext subjectAltName=IP:127.0.0.1 -out {name}.crt -keyout {name}.key"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder / f"{name}.crt", folder / f"{name}.key"


@dataclass
class Delivery:
    """One try, whatever we answered."""

    path: str
    headers: http.client.HTTPMessage
    body: bytes
    answer: int | None = HANG

    @property
    def id(self):
        return self.headers["webhook-id"]

    @property
    def event(self):
        return self.headers["Xpuview-Event"]

    @property
    def json(self):
        return json.loads(self.body)

    def signed_with(self, secret):
        key = base64.b64decode(secret.removeprefix("whsec_"))
        content = f"{self.id}.{self.headers['webhook-timestamp']}.".encode() + self.body
        signature = base64.b64encode(hmac.digest(key, content, "sha256")).decode()
        return f"v1,{signature}" in self.headers.get("webhook-signature", "").split(" ")


class Receiver:
    """Has its port from the start, but refuses connections until it is entered.

    `answer` takes a delivery, and gives a status, a status and headers, or HANG. `tls` is the
    files of a certificate and its key. Leaving it checks that `secret` signed every delivery.
    """

    def __init__(self, secret=None, answer=lambda _: 200, tls=None):
        self.secret, self.answer = secret or new_secret(), answer
        self.deliveries = []
        self._closing = threading.Event()
        self._server = http.server.ThreadingHTTPServer(
            ("127.0.0.1", 0), self._handler(), bind_and_activate=False
        )
        self._server.request_queue_size = 128
        self._server.server_bind()
        self._tls = None
        if tls:
            self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self._tls.load_cert_chain(*tls)
        self.port = self._server.server_address[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def secret_file(self, folder):
        path = folder / f"receiver-{self.port}.secret"
        path.write_text(f"{self.secret}\n")
        return str(path)

    def setting(self, folder, path="/", **more):
        """Its entry in `webhooks.receivers`."""
        return {"url": self.url + path, "secretFile": self.secret_file(folder), **more}

    def accepted(self):
        """The deliveries that we answered with success, repeats included."""
        return [each for each in self.deliveries if each.answer and each.answer // 100 == 2]

    def wait_for(self, event, **fields):
        """The first accepted delivery of that event whose body has these fields."""

        def matches(delivery):
            return delivery.event == event and fields.items() <= delivery.json.items()

        return eventually(lambda: next(filter(matches, self.accepted()), None))

    def _handler(self):
        receiver = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def handle(self):
                with contextlib.suppress(OSError):  # The sender was killed, or distrusts us.
                    super().handle()

            def do_POST(self):
                length = int(self.headers.get("Content-Length", 0))
                delivery = Delivery(self.path, self.headers, self.rfile.read(length))
                if len(delivery.body) < length:
                    return
                answer = receiver.answer(delivery)
                delivery.answer, headers = answer if isinstance(answer, tuple) else (answer, {})
                receiver.deliveries.append(delivery)
                if delivery.answer is HANG:
                    receiver._closing.wait()
                    return
                self.send_response(delivery.answer)
                for name, value in {**headers, "Content-Length": "0"}.items():
                    self.send_header(name, value)
                self.end_headers()

            def do_GET(self):
                """What a followed redirect may have become."""
                self.do_POST()

            def log_message(self, *_):
                pass

        return Handler

    def __enter__(self):
        self._server.server_activate()
        if self._tls:
            self._server.socket = self._tls.wrap_socket(
                self._server.socket, server_side=True, do_handshake_on_connect=False
            )
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, failure, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
        if failure is None:
            assert [each for each in self.deliveries if not each.signed_with(self.secret)] == []
