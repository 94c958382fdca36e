#!/usr/bin/python3
"""A real PostgreSQL on loopback.

`postgres.py COMMAND...` runs the command beside one, whose URL is in $XPUVIEW_TEST_POSTGRES.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Self

from ports import free_port

USER, PASSWORD = "xpuview", "s3cret"
LOOPBACK = "127.0.0.1"
PATIENCE = 120  # Seconds after which a wait counts as a hang.


def program(name: str) -> str:
    """Debian keeps the server's programs off the PATH."""
    versions = Path("/usr/lib/postgresql").glob(f"*/bin/{name}")
    newest = max(versions, key=lambda path: float(path.parts[-3]), default=None)
    return (
        os.environ.get("POSTGRES_BIN", "") + f"/{name}"
        if "POSTGRES_BIN" in os.environ
        else str(newest or name)
    )


class Postgres:
    """USER owns a database that does not sort text by its bytes, and has no other right.

    On another `address`, which is for a lab's own network, it speaks only TLS, with `certificate`.
    """

    def __init__(self, *, durable: bool = False, address: str = LOOPBACK) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        self.address, self.port = address, free_port()
        self.certificate = self.folder / "data/server.crt"
        self.url = f"postgres://{USER}:{PASSWORD}@{address}:{self.port}/{USER}"
        self.durable = durable
        self.owner = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        if self.owner:
            shutil.chown(self.folder, self.owner)
        flags = "--no-sync -U admin -E UTF8 --locale C --auth-local trust --auth-host scram-sha-256"
        command = [program("initdb"), *flags.split(), "data"]
        subprocess.run(
            command, user=self.owner, cwd=self.folder, check=True, stdout=subprocess.DEVNULL
        )
        if self.address != LOOPBACK:
            self.admit_others()
        self.start()
        self.sql(f"CREATE USER {USER} PASSWORD '{PASSWORD}'", "postgres")
        english = "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'"
        self.sql(f"CREATE DATABASE {USER} OWNER {USER} {english}", "postgres")
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()
        shutil.rmtree(self.folder)

    def admit_others(self) -> None:
        data = self.certificate.parent
        command = ["openssl", "req", "-x509", "-nodes"]
        command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
        command += ["-subj", "/CN=postgres", "-addext", f"subjectAltName=IP:{self.address}"]
        command += ["-keyout", "server.key", "-out", self.certificate.name]
        subprocess.run(command, user=self.owner, cwd=data, check=True, capture_output=True)
        for name, line in {
            "postgresql.conf": "ssl = on",
            "pg_hba.conf": "hostssl all all all scram-sha-256",
        }.items():
            with (data / name).open("a") as settings:
                print(line, file=settings)

    def start(self) -> None:
        command = [program("postgres"), "-D", "data", "-h", self.address, "-p", str(self.port)]
        command += ["-k", str(self.folder), "-c", f"fsync={self.durable}"]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(command, user=self.owner, cwd=self.folder, stderr=log)
        deadline = time.monotonic() + PATIENCE
        while subprocess.run(self.psql("SELECT 1", "postgres"), capture_output=True).returncode:
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError((self.folder / "log").read_text())
            time.sleep(0.05)

    def crash(self) -> None:
        """Ends it at once, so that its next start has to recover."""
        if self.process is not None:
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()

    def psql(self, statement: str, database: str = USER) -> list[str]:
        where = ["-h", str(self.folder), "-p", str(self.port), "-U", "admin", "-d", database]
        return [program("psql"), "-XAtq", *where, "-c", statement]

    def sql(self, statement: str, database: str = USER) -> str:
        """As the administrator."""
        command = self.psql(statement, database)
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


if __name__ == "__main__":
    with Postgres() as postgres:
        done = subprocess.run(
            sys.argv[1:], env=os.environ | {"XPUVIEW_TEST_POSTGRES": postgres.url}
        )
    sys.exit(done.returncode)
