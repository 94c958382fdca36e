"""A ledger of each released version opens whole, and gives the answers that it gave."""

import contextlib
import json
import shutil
import sqlite3
import time

import pytest

from harness import ROOT, covers, eventually
from lives import FOR_EVER, seconds
from receiver import Receiver
from reports import Reporter
from served import Served
from stored import STORED, restore
from troubles import xid

pytestmark = pytest.mark.of_file


def schema_of(path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        return sorted(database.execute("SELECT name, sql FROM sqlite_master"))


@pytest.mark.parametrize("folder", STORED, ids=lambda path: path.name)
def test_a_server_takes_it_up_and_it_is_then_read_directly(xpuview, folder):
    path = restore(folder, xpuview.home / "ledger.db")
    answers = json.loads((folder / "answers.json").read_text())
    forever = {"server": FOR_EVER["server"] | {"requestRetention": "36500d"}}
    with Served(xpuview, "--db", path, "-f", folder / "nodes.json", settings=forever) as server:
        for words, stored in answers.items():
            assert covers(server.client.json(words), stored), words
    for words, stored in answers.items():
        assert covers(xpuview.json(words, "--db", path), stored), words


@pytest.mark.parametrize("folder", STORED, ids=lambda path: path.name)
def test_its_waiting_webhooks_are_sent(xpuview, folder):
    path = restore(folder, xpuview.home / "ledger.db")
    with Receiver() as receiver:
        with contextlib.closing(sqlite3.connect(path)) as database, database:
            fresh = (f"{receiver.url}/", int(time.time()))
            database.execute("UPDATE outbox SET url = ?, created = ?", fresh)
            waiting = dict(database.execute("SELECT message, body FROM outbox"))
        settings = FOR_EVER | {"webhooks": {"receivers": [receiver.setting(xpuview.home)]}}
        with Served(xpuview, "--db", path, "-f", folder / "nodes.json", settings=settings):
            eventually(lambda: len(receiver.accepted()) >= len(waiting) > 0)
        assert {each.id: each.body.decode() for each in receiver.accepted()} == waiting


def test_settings_with_each_released_key_of_the_server_still_count(xpuview):
    settings = shutil.copy(ROOT / "tests/formats/settings-v1-server/settings.yaml", xpuview.home)
    restore(STORED[0], xpuview.home / "ledger.db")
    report = xpuview.json("report -n vision --since 2024-03-09 --settings", settings)
    # Two cards, for half an hour at each price.
    assert (report["currency"], report["total"]["cost"]) == ("EUR", 4)
    assert report["since"] == "2024-03-09T00:00:00+08:00"


def test_version_1_answers_as_it_is_until_a_server_migrates_it(xpuview):
    folder = STORED[0]
    path = restore(folder, xpuview.home / "ledger.db")
    before = path.read_bytes()
    for words, stored in json.loads((folder / "answers.json").read_text()).items():
        assert covers(xpuview.json(words, "--db", path), stored), words
    for words in ("faults --all", "audit"):
        assert xpuview.json(words, "--db", path)["items"] == []
    assert path.read_bytes() == before
    with Served(xpuview, "--db", path, "-f", folder / "nodes.json", settings=FOR_EVER) as server:
        Reporter(server, "a10").tell(xid(79, 0, 1))
    assert [item["code"] for item in xpuview.json("faults --db", path)["items"]] == ["79"]
    assert schema_of(path) == schema_of(restore(STORED[-1], xpuview.home / "newest.db"))


@pytest.mark.parametrize("folder", STORED[:2], ids=lambda path: path.name)
def test_the_hours_of_a_ledger_without_groups_are_never_given_one(xpuview, folder):
    path = restore(folder, xpuview.home / "ledger.db")
    window = "--since 2024-03-09 --until 2024-03-10"

    def check(client, *flags):
        report = client.json(f"report --by group {window}", *flags)
        assert [row["key"] for row in report["items"]] == [None]
        assert report["total"] == client.json(f"report {window}", *flags)["total"]
        assert report["total"]["cardHours"] > 0
        for command in ("jobs", "report", "inventory", "faults", "audit"):
            answer = client.json(f"{command} --group default {window}", *flags)
            # A fault that still stands is of the group that its node has now.
            assert [item for item in answer["items"] if item.get("state") != "open"] == []
            assert any("group is not on record" in each["message"] for each in answer["warnings"])

    assert "cannot tell whether" in xpuview.error("report --group default --db", path)
    (xpuview.home / "groups.yaml").write_text("groups: [{name: default}]")
    check(xpuview, "--db", path, "--settings", "groups.yaml")
    with Served(xpuview, "--db", path, "-f", folder / "nodes.json", settings=FOR_EVER) as server:
        check(server.client)
        assert server.client.json("inventory --group default")["items"] != []


def test_settings_with_the_keys_of_faults_still_count(xpuview):
    text = (ROOT / "tests/formats/settings-v1-faults/settings.yaml").read_text()
    with Receiver() as pager:
        (xpuview.home / "settings.yaml").write_text(
            text.replace("https://pager.example.com", pager.url)
        )
        (xpuview.home / "pager.secret").write_text(pager.secret)
        with Served(xpuview, "--demo", "--settings", "settings.yaml") as server:
            (fault,) = server.get("/v1/faults?name=h100-4")["items"]
            Reporter(server, "h100-1").tell(xid(79, 0, 1))
            pager.wait_for("fault.opened", code="79")
    assert len(pager.accepted()) == 1
    assert seconds(fault["deadline"]) - seconds(fault["lastSeen"]) == 600


def test_one_that_no_server_writes_is_stale(xpuview):
    path = restore(STORED[0], xpuview.home / "ledger.db")
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE observed SET since = 0, until = 60")
    assert "since 1970-01-01T00:01:00Z" in xpuview.run("status order-17 --db", path).stderr
    assert "--db is empty" in xpuview.error("jobs --db", "", status=2)


def test_a_newer_version_is_refused_and_left_as_it_is(xpuview):
    path = restore(STORED[0], xpuview.home / "ledger.db")
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript("INSERT INTO migrations (version) VALUES (999)")
        before = list(database.iterdump())
    for words in ("jobs", "serve --demo --listen 127.0.0.1:0"):
        assert "version 999" in xpuview.error(words, "--db", path)
    with contextlib.closing(sqlite3.connect(path)) as database:
        assert list(database.iterdump()) == before
