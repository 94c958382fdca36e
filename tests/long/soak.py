"""Three servers under churn, reports, questions and API server restarts: does their memory grow?"""

import argparse
import contextlib
import http.client
import itertools
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from api import Api
from harness import ROOT, Xpuview, eventually
from lab import running_lab
from lives import delete, member, report_requests, run, submit, uid
from postgres import Postgres
from receiver import Receiver
from records import job
from replicas import Replica
from reports import Reporter, sample
from served import Served
from troubles import xid

NODES, AGENTS = 200, 20
RESTART_EVERY = 150
MOST_GROWTH = 0.05  # From the middle third of the run to the last.
QUESTIONS = [
    "/metrics",
    "/v1/nodes",
    "/v1/free",
    "/v1/pods",
    "/v1/jobs",
    "/v1/report?by=job",
    "/v1/overview",
    "/v1/summary",
    "/v1/cards?limit=100",
    "/v1/faults",
    "/v1/trends",
    "/v1/search?q=soak",
    "/status/team-00/train-0000000",
]


def node_name(number):
    return f"node-{number % NODES:05}"


class Load:
    def __init__(self, lab, servers):
        self.lab, self.servers = lab, servers
        self.steady = threading.Lock()  # Held while the API server is to stay up.
        self.ending = threading.Event()
        self.jobs, self.questions, self.reports = [], 0, 0
        self.failures = []

    def churn(self):
        """Each job lives for 40 turns, so that some always span a restart."""
        living = []
        for number in itertools.count():
            with self.steady:
                api = self.lab.api
                batch = submit(api, job(f"soak-{number}", 1))
                worker = submit(api, member(f"soak-{number}-0", batch, node_name(number), 1))
                living.append((batch, run(api, worker)))
                self.jobs.append(uid(batch))
                if len(living) > 40:
                    batch, worker = living.pop(0)
                    delete(api, run(api, worker, 5))
                    delete(api, batch)
            if self.ending.wait(0.2):
                return

    def report(self):
        cards = [sample(index, busy=0.5) for index in range(8)]
        agents = [
            Reporter(
                server,
                node_name(n),
                cards=[it | {"uuid": f"GPU-{n}-{it['index']}"} for it in cards],
            )
            for server in (self.servers[0], self.servers[-1])
            for n in range(AGENTS)
        ]
        for turn, agent in enumerate(itertools.cycle(agents)):
            events = agent.numbered(xid(31, 0, turn + 1)) if turn % 101 == 0 else []
            assert agent.post(events=events).status == 200
            request = {"id": f"request-{turn}", "status": "COMPLETED"}
            assert report_requests(agent.server, "team-00/train-0000000", request).status == 200
            self.reports += 1
            if self.ending.wait(0.1):
                return

    def ask(self):
        for path, server in itertools.cycle(itertools.product(QUESTIONS, self.servers)):
            assert (reply := server.call("GET", path)).status == 200, reply.text
            with contextlib.closing(server.connect()) as stream:
                stream.request("GET", "/v1/events")
                stream.getresponse().readline()
            self.questions += 1
            if self.ending.wait(0.4):
                return

    def guarded(self, work):
        try:
            work()
        except (AssertionError, OSError, http.client.HTTPException) as failure:
            self.failures.append(failure)
            raise

    def run_for(self, seconds):
        """Returns each server's memory, every 10 s."""
        works = (self.churn, self.report, self.ask)
        threads = [threading.Thread(target=self.guarded, args=[work]) for work in works]
        for thread in threads:
            thread.start()
        memory, start, self.restarts = [], time.monotonic(), 0
        try:
            while (elapsed := time.monotonic() - start) < seconds and not self.failures:
                memory.append([server.resident_megabytes() for server in self.servers])
                if elapsed > (self.restarts + 1) * RESTART_EVERY:
                    print(f"{elapsed:5.0f} s:", *(f"{it:6.1f} MB" for it in memory[-1]), flush=True)
                    with self.steady:
                        self.lab.control("restart")
                    self.restarts += 1
                time.sleep(10)
        finally:
            self.ending.set()
            for thread in threads:
                thread.join()
        for server in self.servers if self.failures else []:
            print(f"{server.url} has the exit status {server.process.poll()}, and its log ends:")
            print(*server.log_path.read_text().splitlines()[-60:], sep="\n")
        assert not self.failures
        return zip(*memory, strict=True)


def recorded_jobs(server):
    found, after = [], ""
    while after is not None:
        page = server.get(f"/v1/jobs?namespace=default&limit=5000{after and '&continue='}{after}")
        found += [item["uid"] for item in page["items"]]
        after = page["next"]
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    minutes = parser.parse_args().minutes
    with contextlib.ExitStack() as stack:
        enter = stack.enter_context
        lab, database = enter(running_lab()), enter(Postgres(durable=True))
        subprocess.run([ROOT / "tests/lab/fill.py", lab.folder, str(NODES)], check=True)
        lab.api = Api(str(lab.folder))
        admin = Xpuview(Path(enter(tempfile.TemporaryDirectory())), KUBECONFIG=lab.kubeconfig)
        hooks = {"webhooks": {"receivers": [enter(Receiver()).setting(admin.home)]}}
        servers = {"on a file": enter(Served(admin, "--no-metrics", settings=hooks))}
        for name in ("first replica", "second replica"):
            servers[name] = enter(Replica(admin, database.url, lease="10s", settings=hooks))
        load = Load(lab, list(servers.values()))
        memory = load.run_for(minutes * 60)
        print(
            f"{len(load.jobs)} jobs, {load.reports} reports, {load.questions} questions, {load.restarts} restarts"
        )
        is_sound = True
        for (name, server), sizes in zip(servers.items(), memory, strict=True):
            third = len(sizes) // 3
            first, middle, last = (statistics.median(sizes[i * third :][:third]) for i in range(3))
            server.status_of(load.jobs[-1])
            found = eventually(lambda it=server: recorded_jobs(it))
            lost, doubled = len(set(load.jobs) - set(found)), len(found) - len(set(found))
            print(
                f"{name}: {first:.1f}, {middle:.1f} and {last:.1f} MB; {lost} jobs lost, {doubled} doubled"
            )
            is_sound &= last <= middle * (1 + MOST_GROWTH) and lost == doubled == 0
    sys.exit(0 if is_sound else "memory has grown, or a job is not on record once")


if __name__ == "__main__":
    main()
