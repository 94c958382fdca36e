"""`backup`, `migrate`, and the copy that a server makes before it migrates a file."""

import contextlib
import json
import os
import random
import signal
import socket
import sqlite3
import subprocess
import threading

import pytest

from harness import PATIENCE, covers, eventually, skip_unless
from lives import FOR_EVER, report_requests
from objects import node, pod
from postgres import PASSWORD, USER
from served import Served
from stored import STORED, STORED_IN_POSTGRES, restore

pytestmark = pytest.mark.of_file


def dump(path):
    """Every row, in an order of its own."""
    with contextlib.closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as database:
        return sorted(line for line in database.iterdump() if line.startswith("INSERT"))


def without_ids(answer):
    """A fault's is in its cluster's range of numbers."""
    if isinstance(answer, dict):
        return {k: without_ids(v) for k, v in answer.items() if k != "id" or "level" not in answer}
    return list(map(without_ids, answer)) if isinstance(answer, list) else answer


def test_each_released_version_moves_into_one_database_and_answers_as_it_did(xpuview, ledger_url):
    for folder in STORED:
        path = restore(folder, xpuview.home / f"{folder.name}.db")
        before = path.read_bytes()
        done = xpuview.run("migrate", ledger_url, "--db", path, "--cluster-name", folder.name)
        assert f"of the cluster {folder.name} to postgres://127.0.0.1" in done.stderr
        assert PASSWORD not in done.stderr and path.read_bytes() == before
    for folder in STORED:
        flags = ("--db", ledger_url, "--cluster-name", folder.name)
        for words, stored in json.loads((folder / "answers.json").read_text()).items():
            assert covers(xpuview.json(words, *flags), without_ids(stored)), (folder.name, words)


@pytest.mark.parametrize("folder", STORED_IN_POSTGRES, ids=lambda path: path.name)
def test_each_version_released_on_postgresql_is_read_and_taken_up(
    xpuview, postgres, ledger_url, folder
):
    schema = ledger_url.split("=")[1]
    start = f"SET ROLE {USER}; CREATE SCHEMA {schema}; SET search_path = {schema};"
    postgres.sql(start + (folder / "ledger.sql").read_text())
    same_rows = folder.with_name(folder.name.replace("postgres", "ledger"))
    answers = json.loads((same_rows / "answers.json").read_text())
    for words, stored in answers.items():
        assert covers(xpuview.json(words, "--db", ledger_url), stored), words
    flags = ("--db", ledger_url, "-f", same_rows / "nodes.json")
    with Served(xpuview, *flags, settings=FOR_EVER) as server:
        assert server.logged("leading")["term"] == "2"
        for words, stored in answers.items():
            assert covers(server.client.json(words), stored), words


def test_a_ledger_comes_back_from_postgresql_row_for_row(xpuview, ledger_url):
    with Served(xpuview, "--demo", "--db", "demo.db"):
        assert "another xpuview is writing" in xpuview.error(
            "migrate", ledger_url, "--db", "demo.db"
        )
    xpuview.using(XPUVIEW_DB=ledger_url).run("migrate --db demo.db")
    assert "has a cluster named 'default'" in xpuview.error(
        "migrate", ledger_url, "--db", "demo.db"
    )
    xpuview.using(XPUVIEW_DB=ledger_url).run("backup back.db")
    rows = dump(xpuview.home / "demo.db")
    assert len(rows) > 1000 and dump(xpuview.home / "back.db") == rows

    for flags in ("", "--sort-all --sort-by=-cards", "--model H100 --since 2000-01-01"):
        question = f"jobs --state completed,failed --limit 2000 {flags}"
        here = xpuview.json(question, "--db", "demo.db")["items"]
        assert here and xpuview.json(question, "--db", ledger_url)["items"] == here
        assert flags or any(job["faults"] for job in here)

    # A second cluster's rows get IDs of their own, and its server goes on from those.
    xpuview.run("migrate", ledger_url, "--db", "demo.db", "--cluster-name", "west")
    west = ("--db", ledger_url, "--cluster-name", "west")
    until = xpuview.json("jobs --db demo.db")["items"][0]["createdAt"]
    for words in ("report --by job,model,node,queue,label:team", "inventory"):
        question = f"{words} --since 2000-01-01 --until {until}"
        here = xpuview.json(question, "--db", "demo.db")["items"]
        assert here and xpuview.json(question, *west)["items"] == here
    with Served(xpuview, "--demo", *west) as server:
        assert "\nxpuview_ledger_up 1\n" in server.call("GET", "/metrics").text


def test_a_move_that_cannot_be_made_says_what_to_do(xpuview, postgres, ledger_url):
    path = restore(STORED[-1], xpuview.home / "ledger.db")
    move = ("migrate", ledger_url, "--db", path)
    for name in "*", ".":
        assert "is a new name" in xpuview.error(*move, "--cluster-name", name, status=2)
    with Served(xpuview, "--demo", "--db", ledger_url, "--cluster-name", "demo"):
        pass
    postgres.sql(f"SET ROLE {USER}; CREATE TABLE {ledger_url.split('=')[1]}.notes (note text)")
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute(
            "INSERT INTO outbox VALUES (9999, 0, 'm', 'job/1', 'u', 'e', 0, 0, 0, 0, '')"
        )
    xpuview.run(*move)
    again = xpuview.error(*move)
    assert "an empty schema" in again and "--cluster-name" in again
    assert "moved there before" in xpuview.error(*move, "--cluster-name", "west")
    xpuview.run("backup both.db --db", ledger_url)
    again = xpuview.error("migrate", ledger_url, "--db", "both.db")
    assert "an empty schema" in again and "--cluster-name" not in again


def test_long_names_move_as_a_server_on_postgresql_would_store_them(xpuview, ledger_url):
    noise = random.Random(1).randbytes(2000).hex()  # An index would compress a pattern.
    owner = {"apiVersion": "batch/v1", "kind": "Job", "controller": True}
    long = pod(
        f"pod-{noise}",
        f"node-{noise}",
        1,
        namespace=f"team-{noise}",
        labels={"xpuview/job-id": noise},
        notes={"xpuview/webhook": f"http://127.0.0.1:1/{noise}"},
        meta={"uid": noise, "ownerReferences": [owner | {"name": noise, "uid": f"job-{noise}"}]},
    )
    host = node(f"node-{noise}", 1, labels={"nvidia.com/gpu.product": noise})
    saved = xpuview.save(host, long)
    with Served(xpuview, *saved, "--db", "long.db"):
        pass
    with contextlib.closing(sqlite3.connect(xpuview.home / "long.db")) as database, database:
        database.execute("UPDATE jobs SET webhook = ?", [noise])
        database.execute(
            "INSERT INTO outbox VALUES (99, 0, 'm', 'job/1', ?, 'job.ended', 1, 0, 0, 0, '')",
            [noise],
        )
    assert "too long for PostgreSQL" in xpuview.run("migrate", ledger_url, "--db", "long.db").stderr
    with Served(xpuview, *saved, "--db", ledger_url) as server:
        [job] = server.get("/v1/jobs")["items"]
        assert job["name"].startswith(noise[:600] + "~")
    xpuview.run("backup back.db --db", ledger_url)
    with contextlib.closing(sqlite3.connect(xpuview.home / "back.db")) as database:
        for table in "jobs", "pods":
            [row] = database.execute(f"SELECT * FROM {table}")
            assert noise not in str(row)
        assert database.execute("SELECT length(name) FROM nodes").fetchall() == [(633,)]
        assert database.execute("SELECT * FROM outbox").fetchall() == []


def test_a_backup_under_writes_has_all_that_was_acknowledged(xpuview):
    flags = (*xpuview.save(node("n", 1), pod("worker", "n", 1)), "--db", "ledger.db")
    sent, ending = [], threading.Event()

    def send():
        while not ending.is_set():
            batch = [{"id": f"r-{len(sent)}-{i}", "status": "COMPLETED"} for i in range(10)]
            sent.append(report_requests(server, "default/worker", *batch).status)

    with Served(xpuview, *flags) as server:
        (sender := threading.Thread(target=send)).start()
        try:
            acknowledged = eventually(lambda: len(sent) > 3 and len(sent))
            xpuview.run("backup copy.db --db ledger.db")
            with (xpuview.home / "piped.db").open("wb") as piped:
                command = xpuview.command("backup - --db ledger.db")
                subprocess.run(command, cwd=xpuview.home, env=xpuview.env, stdout=piped, check=True)
        finally:
            ending.set()
            sender.join()
    assert set(sent) == {200}
    assert sorted(it.name for it in xpuview.home.glob("*.db*")) == [
        "copy.db",
        "ledger.db",
        "ledger.db-lock",
        "piped.db",
    ]
    assert (xpuview.home / "copy.db").stat().st_mode & 0o777 == 0o600
    for name in ("copy.db", "piped.db"):
        count = sum(row.startswith('INSERT INTO "requests"') for row in dump(xpuview.home / name))
        assert count >= 10 * acknowledged and count % 10 == 0
        with Served(xpuview, *flags[:-1], name) as server:
            assert server.get(f"/status/r-{acknowledged - 1}-9")["status"] == "COMPLETED"


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_a_backup_that_is_ended_while_it_copies_leaves_nothing(xpuview, ending):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(PATIENCE)
        url = f"postgres://127.0.0.1:{silent.getsockname()[1]}/x"
        command = ["env", "--default-signal", *xpuview.command("backup copy.db --db", url)]
        backup = subprocess.Popen(command, cwd=xpuview.home, env=xpuview.env)
        with silent.accept()[0]:
            assert list(xpuview.home.glob("copy.db.part-*"))
            while backup.poll() is None:
                backup.send_signal(ending)
            assert backup.returncode == -ending
    assert list(xpuview.home.glob("copy*")) == []


def test_a_backup_that_is_killed_while_it_prints_leaves_nothing(xpuview):
    restore(STORED[-1], xpuview.home / "ledger.db")
    command = xpuview.command("backup - --db ledger.db")
    with subprocess.Popen(command, cwd=xpuview.home, env=xpuview.env, stdout=subprocess.PIPE) as it:
        assert it.stdout.read(6) == b"SQLite"
        it.kill()
    assert it.returncode == -signal.SIGKILL
    assert list(xpuview.home.glob("*.part-*")) == []


def test_a_folder_that_cannot_be_written(xpuview, ledger_url):
    def run(*words):
        # Root's capabilities would write there anyway.
        unprivileged = ["setpriv", "--bounding-set=-all"] * (os.geteuid() == 0)
        command = unprivileged + xpuview.command(*words)
        return subprocess.run(command, cwd=folder, env=xpuview.env, capture_output=True, text=True)

    folder = xpuview.home / "kept"
    with Served(xpuview, "--demo", "--db", folder / "stopped.db"):
        xpuview.run("backup kept/monday.db --db kept/stopped.db")
    folder.chmod(0o555)
    assert "moved " in run("migrate", ledger_url, "--db", "monday.db").stderr
    for words in "jobs", "backup ../copy.db":
        assert "its folder cannot be written" in run(words, "--db", "stopped.db").stderr


def test_root_leaves_the_owner_a_lock_that_it_can_take(xpuview, ledger_url):
    skip_unless(os.geteuid() == 0, "only root can give a file away")
    os.chown(restore(STORED[-1], xpuview.home / "ledger.db"), 65532, 65532)
    xpuview.run("migrate", ledger_url, "--db", "ledger.db")
    assert {it.stat().st_uid for it in xpuview.home.glob("ledger.db*")} == {65532}


def test_a_backup_replaces_nothing_and_a_damaged_ledger_gives_none(xpuview):
    path = restore(STORED[-1], xpuview.home / "ledger.db")
    assert "is there already" in xpuview.error("backup ledger.db --db ledger.db")
    assert "there is no ledger" in xpuview.error("backup copy.db --db absent.db")
    assert "No such file" in xpuview.error("backup nowhere/copy.db --db ledger.db")
    assert "name the ledger" in xpuview.error("backup copy.db", status=2)
    whole = path.read_bytes()
    path.write_bytes(whole[:-4096] + b"\xff" * 4096)
    assert "is damaged" in xpuview.error("backup copy.db --db ledger.db")
    assert [it.name for it in xpuview.home.glob("copy*")] == []


def test_a_file_that_has_lost_rows_unnoticed_is_not_moved(xpuview, ledger_url):
    path = restore(STORED[-1], xpuview.home / "ledger.db")
    with contextlib.closing(sqlite3.connect(path)) as database:
        [[size]] = database.execute("PRAGMA page_size")
        [[page]] = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'charges'")
    rows, damaged = dump(path), bytearray(path.read_bytes())
    damaged[(page - 1) * size + 4] -= 1  # The page's count of rows.
    path.write_bytes(damaged)
    assert len(dump(path)) < len(rows)
    assert "is damaged" in xpuview.error("migrate", ledger_url, "--db", path)
    assert "holds no ledger yet" in xpuview.error("jobs --db", ledger_url)


@pytest.mark.parametrize("folder", STORED, ids=lambda path: path.name)
def test_a_server_backs_up_before_it_migrates(xpuview, folder):
    path = restore(folder, xpuview.home / "ledger.db")
    rows = dump(path)
    with Served(xpuview, "--db", path, "-f", folder / "nodes.json", settings=FOR_EVER) as server:
        told = [line["backup"] for line in server.log() if "backup" in line]
    assert told == ([] if folder == STORED[-1] else [f"{path}.{folder.name[-2:]}.bak"])
    assert [dump(backup) for backup in xpuview.home.glob("*.bak")] == [rows] * len(told)


def test_without_its_backup_a_file_is_not_migrated(xpuview):
    path = restore(STORED[0], xpuview.home / "ledger.db")
    rows = dump(path)
    (xpuview.home / "ledger.db.v1.bak/in-the-way").mkdir(parents=True)
    assert "backed up before" in xpuview.error("serve --demo --listen 127.0.0.1:0 --db", path)
    assert dump(path) == rows


def test_a_database_that_cannot_be_used_is_named_without_the_password(xpuview, postgres):
    postgres.sql("CREATE SCHEMA theirs; CREATE TABLE theirs.jobs (id int)")
    postgres.sql(f"ALTER SCHEMA theirs OWNER TO {USER}; GRANT ALL ON theirs.jobs TO {USER}")
    postgres.sql("CREATE SCHEMA closed; CREATE TABLE closed.jobs (id int)")
    postgres.sql("CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0")
    for url, words, status in (
        (postgres.url.replace(PASSWORD, f"{PASSWORD}x"), "password authentication failed", 1),
        (postgres.url.replace(str(postgres.port), "1"), "Connection refused", 1),
        (postgres.url + "x", "does not exist", 1),
        (postgres.url + "?schema=theirs", "another program's tables", 1),
        (postgres.url + "?schema=closed", "may not use the schema closed", 1),
        (postgres.url.removesuffix(USER) + "latin", "encoding LATIN1", 1),
        (postgres.url + "?schema=a;b", "small letters", 2),
        (postgres.url + "?ssl_mode=off", "ssl_mode", 2),
        (postgres.url.replace(PASSWORD, f"a@{PASSWORD}"), "%40", 2),
        (postgres.url.replace("postgres", "mysql"), "nothing else", 2),
        (postgres.url.replace("://", ":/"), "nothing else", 2),
        (f"host=127.0.0.1 password={PASSWORD}", "nothing else", 2),
        (f"{postgres.url}&password={PASSWORD}", "%40", 2),
    ):
        for command in ("serve --demo --listen 127.0.0.1:0 --db", "jobs --db", "backup x.db --db"):
            message = xpuview.error(command, url, status=status)
            assert words in message and PASSWORD not in message, message
    assert "holds no ledger yet" in xpuview.error("jobs --db", postgres.url + "?schema=empty")
