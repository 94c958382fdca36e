"""A lab with fill.py's nodes and pods, for the length of a benchmark."""

import json
import os
import ssl
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from timing import Contender

ROOT = Path(__file__).resolve().parents[1]
LISTS = [
    "/api/v1/nodes?resourceVersion=0",
    "/api/v1/pods?resourceVersion=0&fieldSelector=status.phase!=Succeeded,status.phase!=Failed",
]


def lab_env() -> dict[str, str]:
    programs = subprocess.check_output([ROOT / "scripts/tools", "kubernetes"], text=True).strip()
    return {"PATH": os.environ["PATH"], "KUBE_BIN": programs}


def server_of(lab: Path) -> str:
    return f"https://127.0.0.1:{(lab / 'apiserver.port').read_text().strip()}"


def floors(lab: Path) -> list[Contender]:
    """curl discarding the lists that `top node` needs."""
    curl = ["curl", "--fail", "--silent", "--no-progress-meter", "--http1.1", "--noproxy", "*"]
    curl += ["--cacert", str(lab / "certs/apiserver.crt")]
    curl += ["-H", "Authorization: Bearer admin-token"]
    curl += ["-H", "Accept: application/vnd.kubernetes.protobuf"]
    curl += [word for path in LISTS for word in ("-o", os.devnull, server_of(lab) + path)]
    return [
        Contender("floor", curl),
        Contender("floor, both lists at once", [*curl, "--parallel", "--parallel-immediate"]),
    ]


def await_cache(lab: Path, nodes: int) -> None:
    """The lab is filled through etcd, which the server's cache takes a while to follow."""
    last = f"/api/v1/pods?resourceVersion=0&fieldSelector=spec.nodeName=node-{nodes - 1:05}"
    request = urllib.request.Request(
        server_of(lab) + last, headers={"Authorization": "Bearer admin-token"}
    )
    trust = ssl.create_default_context(cafile=lab / "certs/apiserver.crt")
    secure = urllib.request.HTTPSHandler(context=trust)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), secure)
    for _ in range(600):
        if len(json.load(opener.open(request))["items"]) == 30:
            return
        time.sleep(1)
    raise SystemExit("the API server's cache did not fill")


@contextmanager
def filled_lab(nodes: int, env: dict[str, str]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        try:
            subprocess.run(
                [ROOT / "tests/lab/cluster", "up", folder],
                env=env,
                check=True,
                stdout=subprocess.DEVNULL,
            )
            subprocess.run([ROOT / "tests/lab/fill.py", folder, str(nodes)], check=True)
            await_cache(Path(folder), nodes)
            yield Path(folder)
        finally:
            subprocess.run([ROOT / "tests/lab/cluster", "down", folder], check=True)
