"""egress.py DIR: the API server's only way to pods, as an HTTP CONNECT proxy on DIR/egress.sock.

The file DIR/routes/IP:PORT holds the loopback port that stands for a made-up pod address. Any other
address is refused, so nothing beyond loopback is ever dialled.
"""

import contextlib
import re
import select
import socket
import socketserver
import sys
from pathlib import Path

folder = Path(sys.argv[1])
REQUEST = re.compile(rb"CONNECT (198\.51\.100\.\d+:\d+) ")


def dial(request_line: bytes) -> socket.socket | None:
    if match := REQUEST.match(request_line):
        with contextlib.suppress(OSError):
            port = int((folder / "routes" / match[1].decode()).read_text())
            return socket.create_connection(("127.0.0.1", port))
    return None


def splice(one: socket.socket, other: socket.socket) -> None:
    while True:
        for source in select.select([one, other], [], [])[0]:
            if not (data := source.recv(1 << 16)):
                return
            (other if source is one else one).sendall(data)


class Tunnel(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        request_line = self.rfile.readline()
        while self.rfile.readline().strip():
            pass
        pod = dial(request_line)
        if pod is None:
            self.wfile.write(b"HTTP/1.1 502 No route to host\r\nContent-Length: 0\r\n\r\n")
            return
        with pod, contextlib.suppress(ConnectionError):
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            splice(self.connection, pod)


class Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 256


Server(str(folder / "egress.sock"), Tunnel).serve_forever()
