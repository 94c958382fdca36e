#!/usr/bin/env python3
"""Times `xpuview serve` on the lab, and then on a ledger of many jobs."""

import argparse
import json
import re
import ssl
import statistics
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filled_lab import ROOT, filled_lab, floors, lab_env
from timing import Contender, Gauged, compare, report, run_once

sys.path.append(str(ROOT / "tests/lab"))
from api import Api  # noqa: E402

XPUVIEW = str(ROOT / "build/xpuview")
# Each request is for another job, so that no cache of one answer could pass.
WRK_SCRIPT = """
local turn = 0
request = function()
  turn = (turn + 7919) %% %d
  return wrk.format("GET", string.format("%s", turn))
end
"""


def pass_on_troubles(log: Iterator[str]) -> None:
    """A log that nobody reads would stop the server once its pipe is full."""
    with suppress(ValueError):  # It has been closed.
        for line in log:
            if '"level":"info"' not in line:
                print(line, end="", file=sys.stderr)


class Server(Gauged):
    def __init__(self, process: "subprocess.Popen[str]", authority: Path | None) -> None:
        assert process.stderr is not None
        super().__init__(process.pid)
        self.trust = ssl.create_default_context(cafile=authority)
        self.opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=self.trust)
        )
        if authority:
            self.opener.addheaders = [("Authorization", "Bearer admin-token")]
        self.url: str = next(it["url"] for it in map(json.loads, process.stderr) if "url" in it)
        threading.Thread(target=pass_on_troubles, args=[process.stderr], daemon=True).start()

    def get(self, path: str) -> Any:
        """None unless the status is 200."""
        try:
            body = self.opener.open(self.url + path).read()
        except urllib.error.HTTPError:
            return None
        return json.loads(body) if body.startswith(b"{") else body


def seconds_until(check: Callable[[], object], start: float, pause: float = 0.005) -> float:
    while not check():
        if time.perf_counter() - start > 300:
            sys.exit("gave up waiting for the server")
        time.sleep(pause)
    return time.perf_counter() - start


@contextmanager
def serving(
    env: dict[str, str], *flags: str, authority: Path | None = None
) -> Iterator[tuple[Server, float]]:
    """The server, and how long it took to be ready."""
    start = time.perf_counter()
    command = [XPUVIEW, "serve", "--listen", "127.0.0.1:0", *flags]
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            server = Server(process, authority)
            yield server, seconds_until(lambda: server.get("/readyz"), start, pause=0.02)
        finally:
            process.terminate()


def time_changes(server: Server, lab: Path, count: int) -> None:
    """From asking the API server to create a pod, until a view and the ledger have it."""
    api, seen, recorded = Api(str(lab)), [], []
    for turn in range(count):
        name, node = f"new-{turn}", f"node-{turn:05}"
        main = {"name": "main", "image": "train", "resources": {"limits": {"nvidia.com/gpu": "1"}}}
        pod = {"metadata": {"name": name}, "spec": {"nodeName": node, "containers": [main]}}

        def is_held(node: str = node) -> bool:
            return bool(server.get(f"/v1/nodes?name={node}")["items"][0]["cards"]["held"] == 7)

        def is_recorded(name: str = name) -> bool:
            return server.get(f"/status/default/{name}") is not None

        start = time.perf_counter()
        api.call("POST", "/api/v1/namespaces/default/pods", pod)
        seen.append(seconds_until(is_held, start))
        recorded.append(seconds_until(is_recorded, start))
        api.call("DELETE", f"/api/v1/namespaces/default/pods/{name}?gracePeriodSeconds=0")
    for what, times in (("visible", seen), ("on record", recorded)):
        print(f"median s until a change is {what}: {statistics.median(times):.3f}")
        report(f"longest s until a change is {what}", max(times), at_most=1)


def time_fit(server: Server, nodes: int, rounds: int, env: dict[str, str]) -> None:
    """Each node has 2 of its 8 cards free."""

    def asking(words: str, expect: str, status: int = 0) -> Contender:
        command = [XPUVIEW, *words.split(), "--endpoint", server.url]
        return Contender(words, command, expect, status=status)

    contenders = [
        asking("top node", f"{nodes * 6}/{nodes * 8}"),
        asking("fit --pods 4 --request nvidia.com/gpu=2,cpu=16", f"room for {nodes}."),
        asking("fit --pods 4 --request nvidia.com/gpu=8,cpu=16", "would make room", status=3),
        asking("fit --pods 16 --request nvidia.com/gpu=8,cpu=16", "would make room", status=3),
    ]
    top, *others = compare(contenders, 3 * rounds, env).items()
    for name, figures in others:
        report(f"{name} over top node", figures.seconds / top[1].seconds, at_most=2)


def time_cluster(lab: Path, nodes: int, rounds: int, env: dict[str, str]) -> float:
    """Returns the faster floor."""
    readiness, peaks, beside = [], [], []
    for turn in range(rounds):
        beside.append(min(run_once(floor, env).seconds for floor in floors(lab)))
        with serving(env, "--db", str(lab / f"first-{turn}.db")) as (server, ready):
            readiness.append(ready)
            peaks.append(server.megabytes())
    print(f"ready, with a new ledger: {[round(seconds, 2) for seconds in readiness]} s")
    print(f"the faster floor beside each: {[round(seconds, 2) for seconds in beside]} s")
    ratio = statistics.median(readiness) / statistics.median(beside)
    report("time until ready over the floor", ratio, at_most=2)

    with serving(env, "--db", str(lab / "first-0.db")) as (server, ready):
        print(f"ready again on the same ledger: {ready:.2f} s")
        answer = f"\n{nodes * 6}/{nodes * 8} (75.0%)"
        ours = Contender(
            "top node --endpoint", [XPUVIEW, "top", "node", "--endpoint", server.url], answer
        )
        asked, *others = compare([ours, *floors(lab)], rounds, env).values()
        floor = min(figures.seconds for figures in others)
        report("the floor over ours", floor / asked.seconds, at_least=30 if nodes > 500 else 10)
        time_fit(server, nodes, rounds, env)
        time_changes(server, lab, 30)
        before = server.cpu_seconds()
        time.sleep(10)
        print(f"CPU at rest: {(server.cpu_seconds() - before) * 10:.1f}% of a core")
        report("peak MB", max(*peaks, server.megabytes()), at_most=250 if nodes > 500 else 60)
        for path in (
            "/metrics",
            "/v1/free",
            "/v1/summary",
            "/v1/cards",
            "/v1/pods",
            "/v1/top/jobs",
        ):
            start = time.perf_counter()
            if server.get(path) is None:
                sys.exit(f"{path} failed")
            print(
                f"{path}: {time.perf_counter() - start:.2f} s, and the peak is {server.megabytes():.0f} MB"
            )
    return floor


def rate_of(server: Server, folder: Path, path: str, jobs: int) -> float:
    script = folder / "requests.lua"
    script.write_text(WRK_SCRIPT % (jobs, path))
    command = ["wrk", "-t1", "-c32", "-d5s", "-s", str(script), server.url]
    printed = subprocess.check_output(command, text=True)
    rate = re.search(r"Requests/sec:\s+(\S+)", printed)
    if rate is None or "Non-2xx" in printed or "Socket errors" in printed:
        sys.exit(f"not all of {path} was answered:\n{printed}")
    return float(rate[1])


def fill_ledger(file: str, jobs: int) -> Any:
    """Returns what it has."""
    subprocess.run(["cmake", "--build", ROOT / "build", "--target", "fill_ledger"], check=True)
    filled = json.loads(
        subprocess.check_output([ROOT / "build/fill_ledger", file, str(jobs), "30"])
    )
    print(f"\n{jobs} jobs within 30 days: {Path(file).stat().st_size / 1e6:.0f} MB")
    return filled


def time_ledger(
    ledger: str, filled: Any, folder: Path, rounds: int, env: dict[str, str], floor: float = 0
) -> None:
    jobs = filled["jobs"]
    empty = folder / "empty.json"
    empty.write_text('{"kind": "NodeList", "apiVersion": "v1", "items": []}')
    with serving(env, "--db", ledger, "-f", str(empty)) as (server, _):
        paths = ("/healthz", "/status/id-%d", "/status/id-%d?model-only")
        rates = [[rate_of(server, folder, path, jobs) for path in paths] for _ in range(rounds)]
        health, status, brief = (statistics.median(column) for column in zip(*rates, strict=True))
        print(
            f"requests a second: /healthz {health:.0f}, /status {status:.0f}, model-only {brief:.0f}"
        )
        report("/status over /healthz", status / health, at_least=0.5)

        def is_right(printed: bytes) -> bool:
            return bool(abs(json.loads(printed)["total"]["cardHours"] - filled["cardHours"]) < 0.01)

        command = [
            XPUVIEW,
            "report",
            "--endpoint",
            server.url,
            "-o",
            "json",
            "--since",
            filled["since"],
        ]
        contenders = [
            Contender(f"report --by {keys}", [*command, "--by", keys], check=is_right)
            for keys in ("namespace", "model,node", "queue,label:team", "group")
        ]
        for name, figures in compare(contenders, rounds, env).items():
            if floor:
                report(f"{name} over the floor", figures.seconds / floor, at_most=0.25)
        print(f"the server's peak: {server.megabytes():.0f} MB")

        command = [XPUVIEW, "jobs", "--endpoint", server.url, "-o", "json", "--sort-all"]
        contenders = [
            Contender(f"jobs --sort-all {flags}", [*command, *flags.split()], "job-")
            for flags in ("--sort-by=-card_hours", "--sort-by=-cards --since=30d")
        ]
        compare(contenders, rounds, env)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=0, help="time a ledger of so many too")
    options = parser.parse_args()

    subprocess.run([ROOT / "scripts/setup", "test"], check=True)
    subprocess.run([ROOT / "scripts/build"], check=True)
    env = lab_env()
    with filled_lab(options.nodes, env) as lab:
        env |= {"KUBECONFIG": str(lab / "kubeconfig"), "HOME": str(lab)}
        floor = time_cluster(lab, options.nodes, options.rounds, env)
        if options.jobs:
            file = str(lab / "many.db")
            time_ledger(file, fill_ledger(file, options.jobs), lab, options.rounds, env, floor)


if __name__ == "__main__":
    main()
