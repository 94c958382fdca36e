"""A running `xpuview serve`, as tests drive it."""

import http.client
import json
import signal
import ssl
import subprocess
import urllib.parse
import uuid
from dataclasses import dataclass
from pathlib import Path

from harness import PATIENCE, eventually
from ports import free_port


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Served:
    """On a free port of loopback, unless `flags` name another. Leaving it checks a clean stop."""

    def __init__(self, xpuview, *flags, settings=None, authority=None):
        self.xpuview, self.authority = xpuview, authority
        name = f"serve-{uuid.uuid4().hex[:8]}"
        self.log_path = xpuview.home / f"{name}.log"
        self.flags = list(flags)
        if settings is not None:
            path = xpuview.home / f"{name}.json"
            path.write_text(json.dumps(settings))
            self.flags += ["--settings", path]
        self.port = free_port()
        self.process = None

    def start(self, ready=True):
        """Again on the same port, if it has run before."""
        command = self.xpuview.command("serve --listen", f"127.0.0.1:{self.port}", *self.flags)
        with self.log_path.open("w") as log:
            self.process = subprocess.Popen(
                command, env=self.xpuview.env, cwd=self.xpuview.home, stderr=log
            )
        self.url = self.logged("listening")["url"]
        self.port = urllib.parse.urlsplit(self.url).port
        self.client = self.xpuview.using(XPUVIEW_ENDPOINT=self.url)
        if ready:
            self.logged("ready")
        return self

    def log(self):
        lines = self.log_path.read_text().split("\n")[:-1]
        assert all(line.startswith("{") for line in lines), "\n".join(lines)
        return [json.loads(line) for line in lines]

    def logged(self, message):
        """Waits for the first line of this run's log whose message starts so."""

        def find():
            assert self.process.poll() is None, self.log_path.read_text()
            return next((line for line in self.log() if line["message"].startswith(message)), None)

        return eventually(find)

    def resident_megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmRSS:")[1].split()[0]) / 1000

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(PATIENCE) == 0, self.log_path.read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def connect(self):
        if self.authority is None:
            return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        trust = ssl.create_default_context(cafile=self.authority)
        return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE, context=trust)

    def call(self, method, path, body=None, *, token=None, headers=None):
        headers = ({"Authorization": f"Bearer {token}"} if token else {}) | (headers or {})
        connection = self.connect()
        try:
            connection.request(
                method, path, json.dumps(body) if isinstance(body, dict) else body, headers
            )
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read().decode())
        finally:
            connection.close()

    def get(self, path, status=200, **more):
        reply = self.call("GET", path, **more)
        assert reply.status == status, reply.text
        return reply.json

    def status_of(self, job_id, state=None, **more):
        """Waits until the job is on record, and in that state if one is given."""

        def check():
            reply = self.call("GET", f"/status/{urllib.parse.quote(job_id)}", **more)
            return reply.status == 200 and state in (None, reply.json["status"]) and reply.json

        return eventually(check)

    def __enter__(self):
        return self.start()

    def __exit__(self, failure, *_):
        if failure is None and self.process.returncode is None:
            self.stop()
        self.kill()
