"""An HTTP server on loopback that stands in for an exporter, or for one that misbehaves."""

import contextlib
import socket
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self


@dataclass(frozen=True)
class Request:
    path: str
    headers: Message


@dataclass(frozen=True)
class Reply:
    body: str
    status: int = 200
    content_type: str = "text/plain; version=0.0.4"
    headers: dict[str, str] = field(default_factory=dict)


# None is no reply at all: the connection stays open until the server is closed.
Answer = Callable[[Request], Reply | None]


def hang(_: Request) -> None:
    return None


def redirect(url: str) -> Answer:
    return lambda request: Reply("", 307, headers={"Location": url + request.path})


class Exporter(ThreadingHTTPServer):
    """Serves a text on every path, or what a function makes of each request."""

    request_queue_size = 256

    def __init__(self, answer: str | Answer) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer = answer
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}"
        self.requests: list[Request] = []
        self.closed = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closed.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    server: Exporter

    def do_GET(self) -> None:
        request, answer = Request(self.path, self.headers), self.server.answer
        self.server.requests.append(request)
        reply = Reply(answer) if isinstance(answer, str) else answer(request)
        if reply is None:
            self.server.closed.wait()
            return
        body = reply.body.encode()
        framing = {"Content-Type": reply.content_type, "Content-Length": str(len(body))}
        with contextlib.suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in (framing | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_: object, **__: object) -> None:
        pass


class Crowd:
    """Holds replies back until requests stop arriving, to learn how many are made at once."""

    QUIET_SECONDS = 0.3

    def __init__(self) -> None:
        self.waiting = self.most = 0
        self.arrival = threading.Condition()

    def serving(self, text: str) -> Answer:
        return lambda _: self._hold(Reply(text))

    def _hold(self, reply: Reply) -> Reply:
        with self.arrival:
            self.waiting += 1
            self.most = max(self.most, self.waiting)
            self.arrival.notify_all()
            while self.arrival.wait(self.QUIET_SECONDS):
                pass
            self.waiting -= 1
        return reply


@contextlib.contextmanager
def refusing_address() -> Iterator[str]:
    """A port that is ours, so that nothing else can answer on it, and that accepts no connection."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{bound.getsockname()[1]}"
