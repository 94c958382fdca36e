"""How long after a leader has gone a job that began meanwhile is on record, at the usual lease."""

import signal
import sys
import tempfile
import time
from pathlib import Path

from harness import Xpuview
from lab import running_lab
from lives import run, submit, uid
from objects import pod
from outages import a10_node
from postgres import Postgres
from replicas import PodChurn, leader_of, replicas

MOST_SECONDS = 30
ROUNDS = 3


def time_one(lab, servers, database, way):
    leader = leader_of(servers)
    other = next(server for server in servers if server is not leader)
    start = time.monotonic()
    if way == "database restarted":
        database.crash()
        database.start()
    else:
        signals = {"killed": signal.SIGKILL, "frozen": signal.SIGSTOP, "stopped": signal.SIGTERM}
        leader.process.send_signal(signals[way])
        time.sleep(0.3)  # One that stops still records what it has seen.
    other.status_of(uid(run(lab.api, submit(lab.api, pod(f"probe-{time.time_ns()}", "n", 1)), 1)))
    took = time.monotonic() - start
    if way == "frozen":
        leader.process.send_signal(signal.SIGCONT)
    elif way != "database restarted":
        leader.process.wait()
        leader.start()
    return took


def main():
    with (
        running_lab() as lab,
        Postgres(durable=True) as database,
        tempfile.TemporaryDirectory() as home,
    ):
        lab.load([a10_node("n")])
        admin = Xpuview(Path(home), KUBECONFIG=lab.kubeconfig)
        longest = 0
        with replicas(2, admin, database.url, lease="10s") as servers:
            with PodChurn(lab, "n") as churn:
                for way in ("killed", "frozen", "stopped", "database restarted"):
                    times = [time_one(lab, servers, database, way) for _ in range(ROUNDS)]
                    print(f"{way}: {min(times):.1f} to {max(times):.1f} s", flush=True)
                    longest = max(longest, *times)
            for pod_uid, lasted in churn.lived.items():
                status = servers[0].status_of(pod_uid, "COMPLETED")
                assert (status["executionTime"], status["attemptCount"]) == (lasted, 1)
            print(f"each of the {len(churn.lived)} pods of the churn is on record once")
    sys.exit(0 if longest <= MOST_SECONDS else f"that is over {MOST_SECONDS} s")


if __name__ == "__main__":
    main()
