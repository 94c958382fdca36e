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
    """USER owns a database that does not sort text by its bytes, and has no other right."""

    def __init__(self, *, durable: bool = False) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        self.port = free_port()
        self.url = f"postgres://{USER}:{PASSWORD}@127.0.0.1:{self.port}/{USER}"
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
        self.start()
        self.sql(f"CREATE USER {USER} PASSWORD '{PASSWORD}'", "postgres")
        english = "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'"
        self.sql(f"CREATE DATABASE {USER} OWNER {USER} {english}", "postgres")
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        command = [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(self.port)]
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
