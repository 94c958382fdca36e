"""TLS that a fork never finds at work.

OpenSSL's locks are the whole process's. A child that is forked while our thread holds one hangs
at its own first use of TLS. So a fork waits for each of our calls, and none waits for the network.
"""

from __future__ import annotations

import contextlib
import http.client
import os
import selectors
import ssl
import threading
from typing import Any, Callable, TypeVar

T = TypeVar("T")

# A call takes milliseconds, unless the certificates are on a disk that hangs.
FORK_PATIENCE_SECONDS = 5.0

_in_openssl = threading.RLock()


def _before_fork() -> None:
    _in_openssl.acquire(timeout=FORK_PATIENCE_SECONDS)


def _in_parent() -> None:
    with contextlib.suppress(RuntimeError):  # The wait ran out.
        _in_openssl.release()


def _in_child() -> None:
    global _in_openssl
    _in_openssl = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_in_parent, after_in_child=_in_child)


class _Socket(ssl.SSLSocket):
    """All that http.client does with a socket comes down to these three."""

    def do_handshake(self, *_: Any) -> None:
        self._stepwise(super().do_handshake)

    def read(self, *arguments: Any) -> Any:
        return self._stepwise(super().read, *arguments)

    def send(self, *arguments: Any) -> int:
        return self._stepwise(super().send, *arguments)

    def _stepwise(self, call: Callable[..., T], *arguments: Any) -> T:
        timeout = self.gettimeout()
        self.setblocking(False)
        try:
            while True:
                try:
                    with _in_openssl:
                        return call(*arguments)
                except ssl.SSLWantReadError:
                    self._await(selectors.EVENT_READ, timeout)
                except ssl.SSLWantWriteError:
                    self._await(selectors.EVENT_WRITE, timeout)
        finally:
            self.settimeout(timeout)

    def _await(self, event: int, timeout: float | None) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self, event)
            if not selector.select(timeout):
                raise TimeoutError("timed out")


class Connection(http.client.HTTPConnection):
    """HTTPS, with a context that trust() has made."""

    default_port = http.client.HTTPS_PORT

    def __init__(self, address: str, timeout: float, context: ssl.SSLContext) -> None:
        super().__init__(address, timeout=timeout)
        self._trust = context

    def connect(self) -> None:
        super().connect()
        try:
            with _in_openssl:
                self.sock = self._trust.wrap_socket(
                    self.sock, server_hostname=self.host, do_handshake_on_connect=False
                )
            self.sock.do_handshake()
        except Exception:
            self.close()
            raise


def trust() -> ssl.SSLContext:
    """In $XPUVIEW_CA, or else in the system's authorities."""
    authority = os.environ.get("XPUVIEW_CA") or None
    try:
        with _in_openssl:
            context = ssl.create_default_context(cafile=authority)
    except OSError as error:
        raise ValueError(f"cannot read the certificates of {authority}: {error}") from None
    context.sslsocket_class = _Socket
    return context
