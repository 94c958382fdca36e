"""The server, as the environment names it."""

from __future__ import annotations

import contextlib
import encodings.idna  # noqa: F401  (a fork must not find the sending thread within an import)
import http.client
import ipaddress
import json
import os
import re
import urllib.parse
from typing import TYPE_CHECKING, Any

with contextlib.suppress(ImportError):  # Some builds of Python have no ssl.
    from . import _tls

if TYPE_CHECKING:
    import ssl

SERVICE_ACCOUNT_TOKEN = "/var/run/secrets/kubernetes.io/serviceaccount/token"
SILENCE_SECONDS = 10.0
_MOST_REPLY_BYTES = 4096
_MOST_TOKEN_BYTES = 32 * 1024


class Refusal(Exception):
    """An answer other than that the batch is stored."""

    def __init__(self, status: int, words: str, retry_after: str) -> None:
        super().__init__(f"the server answered {status}: {words}")
        self.is_of_content = status in (400, 413)  # The same batch would be refused again.
        self.retry_after = int(retry_after) if re.fullmatch("[0-9]{1,9}", retry_after) else 0


class Endpoint:
    """Not thread-safe. Follows no redirect and uses no proxy, so a token goes nowhere else."""

    def __init__(self) -> None:
        self._trust: ssl.SSLContext | None = None

    def post(self, reports: list[dict[str, Any]]) -> None:
        """Raises unless the server has stored them all."""
        url = _url()
        is_private = url.scheme == "https" or _is_loopback(url.hostname or "")
        headers = {"Content-Type": "application/json", "User-Agent": "xpuview-python"}
        if token := _token(is_private):
            headers["Authorization"] = f"Bearer {token}"
        document: dict[str, Any] = {"requests": reports}
        if worker := os.environ.get("XPUVIEW_WORKER"):
            document["worker"] = worker
        body = json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode()

        with contextlib.closing(self._connect(url)) as connection:
            # A server that finds the body too large says so, and hangs up before its end.
            with contextlib.suppress(ConnectionError):
                connection.request("POST", f"{url.path.rstrip('/')}/v1/requests", body, headers)
            with connection.getresponse() as reply:
                if reply.status == 413:
                    raise Refusal(reply.status, "the batch is too large", "")
                text = reply.read(_MOST_REPLY_BYTES)
        words = "this is not the answer of `xpuview serve`"
        with contextlib.suppress(ValueError, LookupError, TypeError):
            answer = json.loads(text)
            if reply.status == 200 and answer["accepted"] == len(reports):
                return
            words = repr(answer["error"]["message"])
        if reply.status == 401 and not token and not is_private:
            words += ". The pod's token is sent only over HTTPS or loopback"
        raise Refusal(reply.status, words, reply.headers.get("Retry-After", ""))

    def _connect(self, url: urllib.parse.SplitResult) -> http.client.HTTPConnection:
        connection: http.client.HTTPConnection
        if url.scheme == "http":
            connection = http.client.HTTPConnection(url.netloc, timeout=SILENCE_SECONDS)
            connection.connect()
            return connection
        if not hasattr(http.client, "HTTPSConnection"):
            raise ValueError("this Python has no ssl module, which an https:// endpoint needs")
        # It is kept only while it works, as the authority may be renewed.
        trust, self._trust = self._trust or _tls.trust(), None
        connection = _tls.Connection(url.netloc, SILENCE_SECONDS, trust)
        connection.connect()
        self._trust = trust
        return connection


def _url() -> urllib.parse.SplitResult:
    address = os.environ.get("XPUVIEW_ENDPOINT", "").strip()
    with contextlib.suppress(ValueError):
        url = urllib.parse.urlsplit(address if "://" in address else f"http://{address}")
        is_bare = "@" not in url.netloc and not url.query and url.port != 0
        if url.scheme in ("http", "https") and url.hostname and is_bare:
            return url
    raise ValueError("$XPUVIEW_ENDPOINT should be a URL such as https://xpuview.example:8750")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _token(is_private: bool) -> str:
    """One that was given for us goes as told. A file's may open the cluster too."""
    token, source = os.environ.get("XPUVIEW_TOKEN", "").strip(), "$XPUVIEW_TOKEN"
    if not token and is_private:
        source = os.environ.get("XPUVIEW_TOKEN_FILE") or SERVICE_ACCOUNT_TOKEN
        if source == SERVICE_ACCOUNT_TOKEN and not os.path.exists(source):
            return ""
        with open(source, "rb") as file:
            token = file.read(_MOST_TOKEN_BYTES + 1).decode("latin-1").strip()
    # http.client's own complaint would put the token in the log.
    if len(token) > _MOST_TOKEN_BYTES or not re.fullmatch("[!-~]*", token):
        raise ValueError(f"{source} does not hold a token")
    return token
