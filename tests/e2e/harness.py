"""Runs the binary under test, cut off from the user's own kubeconfig and proxies."""

import json
import os
import queue
import re
import subprocess
import threading
import time
import uuid
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = (ROOT / os.environ.get("XPUVIEW", "build/xpuview")).resolve()
# Sanitizers have heaps of their own, are slow to pack, and need more than the image and chart allow.
PLAIN_BINARY = ROOT / "build/xpuview" if BINARY.parent.name in ("sanitize", "threads") else BINARY
PATIENCE = 120  # Seconds after which a wait counts as a hang.


def skip_unless(condition, reason):
    if not condition:
        if os.environ.get("CI"):
            pytest.fail(f"CI may not skip this test: {reason}")
        pytest.skip(f"NOT TESTED: {reason}")


def eventually(check):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := check()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return outcome


def cells(line):
    return re.split(r" {2,}", line.strip())


def table(text):
    """The rows of a table, up to any footer, each by its headings."""
    headings, *rows = map(cells, text.split("\n---")[0].splitlines())
    return [dict(zip(headings, row, strict=True)) for row in rows]


def by_name(items):
    return {item["name"]: item for item in items}


def covers(answer, stored):
    """Later releases may add fields."""
    if isinstance(stored, dict):
        return all(key in answer and covers(answer[key], value) for key, value in stored.items())
    if isinstance(stored, list) and isinstance(answer, list):
        return len(answer) == len(stored) and all(map(covers, answer, stored))
    return answer == stored


class Follower:
    """A command that goes on printing."""

    def __init__(self, command, env):
        self.process = subprocess.Popen(
            command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self.seen = []
        self.lines = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        for line in self.process.stdout:
            self.lines.put(line)
        self.lines.put(None)

    def expect(self, pattern):
        """Reads on to the next line that matches, and returns it."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline and (line := self.lines.get(timeout=PATIENCE)):
            self.seen.append(line)
            if re.search(pattern, line):
                return line
        pytest.fail(f"no line matches {pattern!r} in:\n{''.join(self.seen)}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


class Xpuview:
    postgres = None  # Under `--ledger postgres`, the one that has every ledger.

    def __init__(self, home, **env):
        self.home = home
        self.env = {
            "HOME": str(home),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            # So that a sanitizer's report cannot pass for a failure that a test expects.
            "ASAN_OPTIONS": "exitcode=99",
            "UBSAN_OPTIONS": "exitcode=99",
            "TSAN_OPTIONS": f"exitcode=99 {os.environ.get('TSAN_OPTIONS', '')}",
            **{name: str(value) for name, value in env.items()},
        }

    def using(self, **env):
        return Xpuview(self.home, **{**self.env, **env})

    def command(self, words, *more):
        command = [str(BINARY), *words.split(), *map(str, more)]
        return self._on_postgres(command) if self.postgres else command

    def _on_postgres(self, command):
        """A schema stands for each file, and for the ledger that a server would choose itself."""
        if command[1:2] == ["serve"] and "--db" not in command:
            is_temporary = "--demo" in command or "-f" in command
            command += ["--db", uuid.uuid4().hex if is_temporary else "usual"]
        if "--db" in command and "://" not in (file := command[command.index("--db") + 1]):
            schema = uuid.uuid5(uuid.NAMESPACE_URL, str(self.home / file)).hex
            command[command.index("--db") + 1] = f"{self.postgres.url}?schema=s{schema}"
        return command

    def run(self, words, *more, status=0, stdin=b""):
        done = subprocess.run(
            self.command(words, *more),
            env=self.env,
            cwd=self.home,
            input=stdin,
            capture_output=True,
            timeout=PATIENCE,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == status, done.stderr
        return done

    def text(self, words, *more):
        return self.run(words, *more).stdout

    def json(self, words, *more):
        return json.loads(self.text(words, *more, "-o", "json"))

    def items(self, words, *more):
        return by_name(self.json(words, *more)["items"])

    def error(self, words, *more, status=1):
        """The message of a command that must fail and print no answer."""
        done = self.run(words, *more, status=status)
        assert done.stdout == ""
        return done.stderr

    def follow(self, words, *more):
        return Follower(self.command(words, *more), self.env)

    def save(self, *objects, name="cluster.json"):
        """The flags that read these objects from a file."""
        path = self.home / name
        path.write_text(json.dumps({"apiVersion": "v1", "items": objects, "kind": "List"}))
        return "-f", path
