#!/usr/bin/env python3
"""Has a simulated agent of each of the lab's nodes report to one server, over TLS with its token."""

import argparse
import asyncio
import hashlib
import json
import random
import resource
import ssl
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filled_lab import ROOT, filled_lab, lab_env
from serve import Server, serving
from timing import report

sys.path.append(str(ROOT / "tests/lab"))
from api import Api  # noqa: E402
from postgres import Postgres  # noqa: E402

Object = dict[str, Any]
GIB = 1 << 30
INTERVAL = 10  # The agent's default.
COLLECTORS = ["nvml", "kernel", "kubelet", "images", "data", "mounts", "machine", "state"]


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def members(fields: Object) -> str:
    """Encoded once, or this process would be slower than the server that it is to load."""
    return json.dumps(fields, separators=(",", ":"))[1:-1] + ","


DRIFTING = 7_777_777_777_777  # In each report it becomes the time.
FIGURES = {"totalBytes": 900 * GIB, "usedBytes": DRIFTING, "remainingBytes": GIB}
MOUNTS = members({"mounts": {"mounts": [{"path": f"/mnt/{i}"} | FIGURES for i in range(12)]}})
IMAGES = [
    {"id": f"sha256:{digest(i)}", "tags": [f"registry.example/ml/image-{i}:v1"]}
    | {"digests": [f"registry.example/ml/image-{i}@sha256:{digest(-i)}"]}
    | {"sizeBytes": GIB, "inUse": i < 10, "created": 1767225600, "unusedSince": DRIFTING}
    for i in range(50)
]
DATASETS = [{"path": f"/cache/set-{i}", "lastUsed": DRIFTING} for i in range(20)]
LISTS = members({"images": {"images": IMAGES}, "datasets": {"datasets": DATASETS}})
# A real agent has a processor of its own for its handshake.
HANDSHAKES = asyncio.Semaphore(20)


class SimulatedAgent:
    """Of a node of fill.py's: 8 cards, of which 3 pods hold and use 6, and lists of a usual size."""

    def __init__(self, number: int, token: str) -> None:
        self.node, self.token = f"node-{number:05}", token
        self.uuids = [f"GPU-{digest(number, card)[:36]}" for card in range(8)]
        pods = [
            {"namespace": f"team-{number % 50:02}", "name": f"train-{number:05}{i:02}"}
            for i in range(3)
        ]
        self.owners = [pod | {"container": "main"} for pod in pods for _ in range(2)]
        self.assignments = [
            {"pod": pod, "devices": [self.devices(2 * i, 2 * i + 2)], "since": int(time.time())}
            for i, pod in enumerate(pods)
        ]
        self.events: list[Object] = [
            {"sequence": i + 1, "assignment": one} for i, one in enumerate(self.assignments)
        ]
        self.sequence, self.number, self.turn = len(self.events), 0, 0
        self.readings = members(
            {"version": 1, "node": self.node, "run": self.node, "stream": self.node}
            | {"collectors": [{"name": name, "state": "ok"} for name in COLLECTORS]}
            | {"cards": [self.card(index) for index in range(8)]}
        )

    def devices(self, first: int, end: int) -> Object:
        return {"container": "main", "resource": "nvidia.com/gpu", "ids": self.uuids[first:end]}

    def card(self, index: int) -> Object:
        gauges = {"busy": 0.75, "memoryUsedBytes": DRIFTING, "memoryTotalBytes": 80 * GIB}
        processes = [
            {"pid": 4000 + index, "name": "python3", "memoryUsedBytes": DRIFTING, "pod": owner}
            for owner in self.owners[index : index + 1]
        ]
        return {
            "vendor": "nvidia",
            "uuid": self.uuids[index],
            "address": f"0000:{0x3B + index:02x}:00.0",
            "index": index,
            "minor": index,
            "model": "NVIDIA H100 80GB HBM3",
            "driverVersion": "570.86.15",
            "gauges": gauges | {"celsius": 61, "watts": 412.5},
            "smActive": 0.6,
            "eccCorrected": 0,
            "eccUncorrected": 0,
            "processes": processes,
        }

    def parts(self) -> str:
        """All at first; then mounts in every third report, and the other lists in every sixth."""
        turn, self.turn = self.turn, self.turn + 1
        text = (MOUNTS if turn % 3 == 0 else "") + (LISTS if turn % 6 == 0 else "")
        if turn == 0:
            devices = {"assignments": self.assignments, "healthy": [self.devices(0, 8)]}
            text += members({"devices": devices, "machine": {"model": "Example GPU Server 8"}})
        return text

    def next_report(self) -> bytes:
        self.number += 1
        now = int(time.time())
        if random.random() < INTERVAL / 600:
            self.sequence += 1
            sign: Object = {"source": "kernel", "kind": "xid", "code": "31", "uuid": self.uuids[0]}
            sign |= {"first": now, "last": now, "boot": self.node, "sequence": self.sequence}
            self.events.append({"sequence": self.sequence, "fault": sign})
        parts = self.parts()
        rest = {"number": self.number, "sent": now, "wait": 0 if parts else INTERVAL}
        text = (self.readings + parts).replace(str(DRIFTING), str(now))
        return ("{" + text + json.dumps(rest | {"events": self.events})[1:]).encode()

    async def run(self, port: int, trust: ssl.SSLContext, tally: Counter[str]) -> None:
        """Like a real one, it connects again if it is cut off, and tries again after a 503."""
        while True:
            await asyncio.sleep(random.uniform(0, INTERVAL))
            with suppress(asyncio.IncompleteReadError, ConnectionError):
                await self.converse(port, trust, tally)
            tally.update(breaks=1)

    async def converse(self, port: int, trust: ssl.SSLContext, tally: Counter[str]) -> None:
        async with HANDSHAKES:
            reader, writer = await asyncio.open_connection("127.0.0.1", port, ssl=trust)
        while True:
            body = self.next_report()
            writer.write(
                f"POST /v1/agent/report HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
                f"Authorization: Bearer {self.token}\r\n\r\n".encode()
                + body
            )
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            reply = await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
            if head.split()[1] == b"503":
                tally.update(refusals=1)
                await asyncio.sleep(random.uniform(1, INTERVAL))
                continue
            if head.split()[1] != b"200":
                raise SystemExit(f"{self.node} was refused: {reply.decode()}")
            acknowledged = json.loads(reply)["acknowledged"]
            if b'"lacks"' in reply:
                self.turn = 0
            self.events = [event for event in self.events if event["sequence"] > acknowledged]
            tally.update(reports=1, bytes=len(body))


def node_tokens(lab: Path, nodes: list[str]) -> list[str]:
    api, rbac = Api(str(lab)), "rbac.authorization.k8s.io"
    meta = {"name": "agent", "namespace": "default"}
    api.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": meta})
    common = {"apiVersion": f"{rbac}/v1", "metadata": {"name": "agent"}}
    rule = {"apiGroups": ["xpuview"], "resources": ["reports"], "verbs": ["create"]}
    api.create(common | {"kind": "ClusterRole", "rules": [rule]})
    role = {"apiGroup": rbac, "kind": "ClusterRole", "name": "agent"}
    subjects = [{"kind": "ServiceAccount", **meta}]
    api.create(common | {"kind": "ClusterRoleBinding", "roleRef": role, "subjects": subjects})
    path = "/api/v1/namespaces/default/serviceaccounts/agent/token"
    bound = ({"apiVersion": "v1", "kind": "Node", "name": name} for name in nodes)
    return [
        api.call("POST", path, {"spec": {"boundObjectRef": to}})["status"]["token"] for to in bound
    ]


@contextmanager
def serving_agents(lab: Path, env: dict[str, str], *more: str) -> Iterator[Server]:
    """With tokens, and the API server's certificate, which is for 127.0.0.1."""
    certificate, key = lab / "certs/apiserver.crt", lab / "certs/apiserver.key"
    flags = ["--auth-tokens", "--tls-cert", str(certificate), "--tls-key", str(key)]
    env = env | {"KUBECONFIG": str(lab / "kubeconfig"), "HOME": str(lab)}
    with serving(env, *flags, *more, authority=certificate) as (server, _):
        yield server


def check_answers(server: Server, agents: list[SimulatedAgent]) -> None:
    states = Counter(item["agent"] for item in server.get("/v1/nodes")["items"])
    if states != {"ok": len(agents)}:
        sys.exit(f"not every agent is heard: {states}")
    for agent in agents[:: max(1, len(agents) // 20)]:
        pod = agent.owners[2]
        cards = server.get(f"/status/{pod['namespace']}/{pod['name']}")["gpus"]
        if {(card["uuid"], card["meanBusy"]) for card in cards} != {
            (uuid, 0.75) for uuid in agent.uuids[2:4]
        }:
            sys.exit(f"the ledger has the wrong cards for {pod['name']}: {cards}")


def time_views(server: Server) -> None:
    for path in ("/v1/top/nodes", "/v1/free", "/v1/cards?name=node-00007", "/v1/cards?limit=100"):
        start = time.perf_counter()
        server.get(path)
        print(f"{path}: {time.perf_counter() - start:.2f} s")
    print(f"the peak after those: {server.megabytes():.0f} MB")


async def measure(servers: dict[str, Server], tokens: list[str], seconds: int) -> None:
    """The agents report to the last."""
    *_, server = servers.values()
    tally: Counter[str] = Counter()
    agents = [SimulatedAgent(number, token) for number, token in enumerate(tokens)]
    port = int(server.url.rsplit(":", 1)[1])
    running = asyncio.gather(*(agent.run(port, server.trust, tally) for agent in agents))
    print(f"without agents: {server.megabytes('VmRSS'):.0f} MB")
    for phase, length in (("while they arrive", 60), ("from then on", seconds)):
        tally.clear()
        before = {name: each.cpu_seconds() for name, each in servers.items()}
        start = time.perf_counter()
        if (await asyncio.wait([running], timeout=length))[0]:
            running.result()
        took = time.perf_counter() - start
        print(
            f"{phase}: {tally['reports'] / took:.0f} reports and {tally['bytes'] / took / 1e6:.1f} MB a second"
        )
        print(f"connections that broke: {tally['breaks']}; told to try again: {tally['refusals']}")
        for name, each in servers.items():
            report(
                f"the {name}'s cores {phase}", (each.cpu_seconds() - before[name]) / took, at_most=1
            )
    for name, each in servers.items():
        print(f"the {name}: {each.megabytes('VmRSS'):.0f} MB, and at most {each.megabytes():.0f}")
    await asyncio.to_thread(time_views, server)
    await asyncio.to_thread(check_answers, server, agents)
    running.cancel()
    await asyncio.gather(running, return_exceptions=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=5000)
    parser.add_argument(
        "--seconds", type=int, default=300, help="300 has each token reviewed again"
    )
    parser.add_argument("--relayed", action="store_true", help="through a follower, on PostgreSQL")
    options = parser.parse_args()

    subprocess.run([ROOT / "scripts/setup", "test"], check=True)
    subprocess.run([ROOT / "scripts/build"], check=True)
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    env = lab_env()
    with filled_lab(options.nodes, env) as lab, ExitStack() as stack:
        tokens = node_tokens(lab, [f"node-{number:05}" for number in range(options.nodes)])
        flags = ["--db", stack.enter_context(Postgres(durable=True)).url] if options.relayed else []
        names = ("leader", "follower") if options.relayed else ("server",)
        servers = {name: stack.enter_context(serving_agents(lab, env, *flags)) for name in names}
        asyncio.run(measure(servers, tokens, options.seconds))


if __name__ == "__main__":
    main()
