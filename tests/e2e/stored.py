"""The ledgers of each released version."""

import contextlib
import sqlite3

from harness import ROOT

STORED = sorted((ROOT / "tests/formats").glob("ledger-*"))
# Each has the rows of the file of its version, and a lease.
STORED_IN_POSTGRES = sorted((ROOT / "tests/formats").glob("postgres-*"))


def restore(folder, path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript((folder / "ledger.sql").read_text())
    return path
