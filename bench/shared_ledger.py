#!/usr/bin/env python3
"""Times a ledger's backup and its move to PostgreSQL, and then the same questions on both."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from filled_lab import ROOT, lab_env
from serve import XPUVIEW, fill_ledger, time_ledger

sys.path.append(str(ROOT / "tests/lab"))
from postgres import Postgres  # noqa: E402


def time_once(what: str, *words: str) -> None:
    start = time.perf_counter()
    subprocess.run([XPUVIEW, *words], check=True)
    print(f"{what}: {time.perf_counter() - start:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=200_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    subprocess.run([ROOT / "scripts/setup", "test"], check=True)
    subprocess.run([ROOT / "scripts/build"], check=True)
    with tempfile.TemporaryDirectory() as name, Postgres(durable=True) as database:
        folder, file = Path(name), f"{name}/many.db"
        filled = fill_ledger(file, options.jobs)
        time_once("backup", "backup", f"{name}/copy.db", "--db", file)
        time_once("migrate", "migrate", database.url, "--db", file)
        size = int(database.sql("SELECT pg_database_size(current_database())"))
        print(f"in PostgreSQL: {size / 1e6:.0f} MB")
        for kind, ledger in (("SQLite", file), ("PostgreSQL", database.url)):
            print(f"\n{kind}")
            time_ledger(ledger, filled, folder, options.rounds, lab_env())


if __name__ == "__main__":
    main()
