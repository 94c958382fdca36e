#!/usr/bin/env python3
"""Times each page of the console in Chromium, on a small cluster and on a large one."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/lab"))

from filled_lab import ROOT, filled_lab, lab_env
from prometheus import Prometheus
from series import Sample, as_scraped, card_uuid, dcgm, exporter_target, holder
from serve import Server, seconds_until, serving
from timing import report
from usage import percent, pod_on

NODE = "node-00007"
# Each with words that it shows only once it has its answer.
PAGES = {
    "/": "H100",
    "/groups": "default",
    "/groups/default": "node-00001",
    "/nodes": "node-00001",
    "/nodes?sort=-accelerators&q=h100": "node-00001",
    f"/nodes/{NODE}": "train-0000700",
    "/cards": "node-00001",
    "/jobs": "team-",
    "/jobs/team-07%2Ftrain-0000700": NODE,
    "/idle": "",
    "/reports": "team-07",
    "/faults": "",
    "/sources": "pods",
}


def history(nodes: int) -> Iterator[tuple[int, Sample]]:
    """Utilisation for an hour on either side of now, and the other gauges from now on."""
    samples: list[Sample] = []
    for number in range(nodes):
        node = f"node-{number:05}"
        for card in range(8):
            pod = pod_on(number, card)
            labels = holder(pod, f"team-{number % 50:02}") if pod else {}
            read = dcgm(node, card, percent(number, card), labels, model="NVIDIA H100 80GB HBM3")
            samples += as_scraped(read, exporter_target(node, f"{node}.example:9400"))
    now = int(time.time())
    for minute in range(-68, 40, 4):
        for sample in samples:
            if minute >= -4 or sample.name.endswith("GPU_UTIL"):
                yield now + minute * 60, sample


@contextmanager
def console_of(nodes: int, with_usage: bool) -> Iterator[Server]:
    env = lab_env()
    with ExitStack() as stack:
        lab = stack.enter_context(filled_lab(nodes, env))
        flags = ["--kubeconfig", str(lab / "kubeconfig"), "--db", str(lab / "ledger.db")]
        if with_usage:
            prometheus = stack.enter_context(Prometheus(history=history(nodes))).wait()
            # Here Prometheus shares the cores, and a poll of it would be timed as ours.
            (lab / "settings.yaml").write_text("server: {usageInterval: 10m}")
            flags += ["--prometheus", prometheus.url, "--settings", str(lab / "settings.yaml")]
            flags += ["--metrics-timeout", "2m"]
        server, _ = stack.enter_context(serving(env, *flags))
        wanted = {"held": nodes * 6, "measured": nodes * 8 if with_usage else 0}
        seconds_until(
            lambda: wanted.items() <= server.get("/v1/overview")["totals"].items(),
            time.perf_counter(),
            pause=1,
        )
        yield server


def compare(small: Server, large: Server, pages: dict[str, str], rounds: int) -> None:
    question = {"servers": [small.url, large.url], "pages": pages, "rounds": rounds}
    tools = subprocess.check_output([ROOT / "scripts/tools", "web"], text=True).strip()
    bundle = "tests/bench/show_pages.ts --bundle --platform=node --format=esm --packages=external"
    script = subprocess.check_output([f"{tools}/esbuild", *bundle.split()], cwd=ROOT / "web")
    env = os.environ | {"QUESTION": json.dumps(question)}
    command = ["node", "--input-type=module"]
    visits = json.loads(subprocess.check_output(command, input=script, cwd=ROOT / "web", env=env))
    print("| Page | Small, s | Large, s | Ratio | The first visit's | kB | kB unpacked |")
    print("| --- " * 7 + "|")
    ratios, sizes = [], []
    for page, (few, many) in visits.items():
        before, after = (statistics.median(one["seconds"] for one in runs) for runs in (few, many))
        sent, unpacked = (max(one[key] for one in many) / 1e3 for key in ("sent", "unpacked"))
        ratios.append(after / before)
        sizes.append(unpacked / 1e3)
        print(
            f"| `{page}` | {before:.2f} | {after:.2f} | {ratios[-1]:.2f} | "
            f"{many[0]['seconds'] / few[0]['seconds']:.2f} | {sent:.0f} | {unpacked:.0f} |"
        )
    report("the worst page's time over the small cluster's", max(ratios), at_most=2)
    report("the most MB of a page, unpacked", max(sizes), at_most=1)
    print(f"the large server's peak: {large.megabytes():.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--usage", action="store_true", help="with readings in a Prometheus")
    options = parser.parse_args()

    subprocess.run([ROOT / "scripts/setup", "test"], check=True)
    subprocess.run([ROOT / "scripts/build"], check=True)
    card = f"/cards/{card_uuid(NODE, 1)}"
    pages = PAGES | ({card: NODE, f"{card}?node={NODE}": NODE} if options.usage else {})
    with console_of(options.nodes, options.usage) as large, console_of(50, options.usage) as small:
        compare(small, large, pages, options.rounds)


if __name__ == "__main__":
    main()
