"""A real Prometheus on loopback, which scrapes, or serves a history that it was given."""

import base64
import contextlib
import http.client
import json
import re
import ssl
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode

from series import Labels, Sample

USER, PASSWORD = "ada", "open:s3same@/"
PASSWORD_BCRYPT = "$2b$04$0I3PmQ1eUb0Z3rSQwWDOwu0GlfXrqpNfu8a8EOWZsnukxrU9u8PYy"
PATIENCE = 300  # Seconds after which a wait counts as a hang.


@dataclass(frozen=True)
class Target:
    address: str
    labels: Labels
    path: str = "/metrics"
    honor_labels: bool = False


@dataclass(frozen=True)
class Certificate:
    """Self-signed, so it is its own authority. It is for 127.0.0.1."""

    certificate: Path
    key: Path

    @classmethod
    def make(cls, folder: Path, name: str) -> Self:
        made = cls(folder / f"{name}.crt", folder / f"{name}.key")
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
        command += f" -subj /CN={name} -addext subjectAltName=IP:127.0.0.1"
        files = ["-out", str(made.certificate), "-keyout", str(made.key)]
        subprocess.run([*command.split(), *files], check=True, capture_output=True)
        return made


@dataclass(frozen=True)
class Guard:
    """TLS, and either this client certificate or else USER and PASSWORD."""

    server: Certificate
    client: Certificate | None = None

    def web_config(self) -> dict[str, Any]:
        tls = {"cert_file": str(self.server.certificate), "key_file": str(self.server.key)}
        if self.client is None:
            return {"tls_server_config": tls, "basic_auth_users": {USER: PASSWORD_BCRYPT}}
        tls["client_auth_type"] = "RequireAndVerifyClientCert"
        tls["client_ca_file"] = str(self.client.certificate)
        return {"tls_server_config": tls}

    def connect(self, address: str) -> http.client.HTTPConnection:
        trust = ssl.create_default_context(cafile=self.server.certificate)
        if self.client:
            trust.load_cert_chain(self.client.certificate, self.client.key)
        return http.client.HTTPSConnection(address, context=trust)


def scrape_config(targets: Sequence[Target], interval: str) -> dict[str, Any]:
    def job(honor_labels: bool) -> dict[str, Any]:
        groups = [
            {"targets": [one.address], "labels": one.labels | {"__metrics_path__": one.path}}
            for one in targets
            if one.honor_labels == honor_labels
        ]
        name = "honouring" if honor_labels else "relabelling"
        return {"job_name": name, "honor_labels": honor_labels, "static_configs": groups}

    return {"global": {"scrape_interval": interval}, "scrape_configs": [job(False), job(True)]}


class Prometheus:
    """Entering starts it. `wait` is apart from that, so that several can start side by side."""

    def __init__(
        self,
        targets: Sequence[Target] = (),
        *,
        interval: str = "2s",
        history: Iterable[tuple[int, Sample]] | None = None,
        guard: Guard | None = None,
        flags: Sequence[str] = (),
    ) -> None:
        """`history` has samples with their Unix times, the oldest first."""
        self.targets, self.interval, self.history = targets, interval, history
        self.guard, self.flags = guard, flags
        self.address = self.url = ""

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as undo:
            self.folder = Path(undo.enter_context(tempfile.TemporaryDirectory(prefix="prom-")))
            if self.history is not None:
                self._back_fill(self.history)
            self._write("scrape.yml", scrape_config(self.targets, self.interval))
            self._write("web.yml", self.guard.web_config() if self.guard else {})
            command = "prometheus --config.file=scrape.yml --web.config.file=web.yml"
            command += " --storage.tsdb.path=data --web.listen-address=127.0.0.1:0"
            with (self.folder / "log").open("wb") as log:
                self.process = subprocess.Popen(
                    [*command.split(), *self.flags], cwd=self.folder, stdout=log, stderr=log
                )
            undo.callback(self.process.wait)
            undo.callback(self.process.kill)
            self.undo = undo.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.undo.close()

    def wait(self, down: int = 0) -> Self:
        """Until it answers, and has scraped every target, of which so many are to be down."""
        self._until(self._listens)
        self._until(lambda: self._get("/-/ready")[0] == 200)
        if self.targets:
            states = ["0"] * down + ["1"] * (len(self.targets) - down)
            self._until(lambda: sorted(one["value"][1] for one in self.query("up")) == states)
        return self

    def query(self, expression: str) -> list[dict[str, Any]]:
        _, body = self._get(f"/api/v1/query?{urlencode({'query': expression})}")
        result: list[dict[str, Any]] = json.loads(body)["data"]["result"]
        return result

    def fetch(self, path: str) -> str:
        return self._get(path)[1]

    def queries_answered(self) -> int:
        """By its own count."""
        counter = r'^prometheus_http_requests_total\{.*handler="/api/v1/query.*\} (\d+)$'
        return sum(map(int, re.findall(counter, self._get("/metrics")[1], re.MULTILINE)))

    def _write(self, name: str, config: dict[str, Any]) -> None:
        (self.folder / name).write_text(json.dumps(config))

    def _back_fill(self, history: Iterable[tuple[int, Sample]]) -> None:
        with (self.folder / "history").open("w") as file:
            file.writelines(f"{sample} {when}\n" for when, sample in history)
            file.write("# EOF\n")
        command = "promtool tsdb create-blocks-from openmetrics --quiet --max-block-duration=100h history data"
        subprocess.run(command.split(), cwd=self.folder, check=True)

    def _listens(self) -> bool:
        log = (self.folder / "log").read_text()
        if match := re.search(r'"Listening on".* address=(127\.0\.0\.1:\d+)\s', log):
            self.address = match[1]
            self.url = f"{'https' if self.guard else 'http'}://{self.address}"
        return bool(match)

    def _get(self, path: str) -> tuple[int, str]:
        plain = http.client.HTTPConnection(self.address)
        login = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        with contextlib.closing(
            self.guard.connect(self.address) if self.guard else plain
        ) as connection:
            connection.request("GET", path, headers={"Authorization": f"Basic {login}"})
            reply = connection.getresponse()
            return reply.status, reply.read().decode()

    def _until(self, check: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not check():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Prometheus is not ready:\n{(self.folder / 'log').read_text()}")
            time.sleep(0.1)
