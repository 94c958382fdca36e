#!/usr/bin/env python3
"""Times what readings add to `cards`, beside what a real Prometheus takes to answer its queries."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/lab"))

from exporter import Exporter, Reply
from filled_lab import ROOT, filled_lab, lab_env
from gateway import gateway
from prometheus import Prometheus, Target
from series import dcgm, exporter_target, exposition, holder
from timing import Contender, compare, report

HELD = 6  # Of the 8 cards of each of fill.py's nodes, by three pods of two.


def percent(number: int, card: int) -> int:
    return 1 + (7 * number + 13 * card) % 100 if card < HELD else 0


def pod_on(number: int, card: int) -> str | None:
    return f"train-{number:05}{card // 2:02}" if card < HELD else None


def scrape(number: int, cards: int) -> str:
    def labels(card: int) -> dict[str, str]:
        pod = pod_on(number, card)
        return holder(pod, f"team-{number % 50:02}") if pod else {}

    return exposition(
        sample
        for card in range(cards)
        for sample in dcgm(
            f"node-{number:05}",
            card,
            percent(number, card),
            labels(card),
            model="NVIDIA H100 80GB HBM3",
            used_mib=700 * percent(number, card),
            total_mib=81559,
            everything=True,
        )
    )


@contextmanager
def scraping(nodes: int, cards: int) -> Iterator[Prometheus]:
    """An exporter on each node, scraped as the GPU operator has it done."""
    texts = {f"/{number}": scrape(number, cards) for number in range(nodes)}
    with Exporter(lambda request: Reply(texts[request.path])) as exporters:
        targets = [
            Target(
                exporters.address,
                exporter_target(f"node-{number:05}", f"node-{number:05}.example:9400"),
                f"/{number}",
            )
            for number in range(nodes)
        ]
        with Prometheus(targets, interval="30s") as prometheus:
            yield prometheus.wait()


def check(output: bytes, nodes: int, cards: int) -> bool:
    """Whether each card has its own reading and its own holder."""
    found = {
        (card["node"], card["index"]): (card["busy"], [one["pod"] for one in card["knownHolders"]])
        for card in json.loads(output)["items"]
    }
    return found == {
        (f"node-{number:05}", card): (
            percent(number, card) / 100,
            [pod] if (pod := pod_on(number, card)) else [],
        )
        for number in range(nodes)
        for card in range(cards)
    }


def queries(
    cards: list[str], prometheus: Prometheus, env: dict[str, str], size: tuple[int, int]
) -> list[str]:
    """The paths that the command asks for. Prometheus's own count has to agree."""
    before = prometheus.queries_answered()
    with Exporter(gateway(prometheus.address)) as front:
        output = subprocess.check_output([*cards, "--prometheus", front.url], env=env)
    if not check(output, *size) or prometheus.queries_answered() - before != len(front.requests):
        sys.exit("the readings or the count of queries are wrong")
    print(f"queries for {size[0] * size[1]} cards: {len(front.requests)}")
    return [request.path for request in front.requests]


def four_cards(xpuview: str, lab: Path, env: dict[str, str]) -> int:
    """The count of queries for the first half of a node."""

    def item(kind: str, name: str, **more: object) -> dict[str, object]:
        meta = {"name": name} | ({"namespace": "team-00"} if kind == "Pod" else {})
        return {"apiVersion": "v1", "kind": kind, "metadata": meta, **more}

    four, two = ({"nvidia.com/gpu": count} for count in "42")
    spec = {
        "nodeName": "node-00000",
        "containers": [{"name": "main", "resources": {"limits": two}}],
    }
    items = [item("Node", "node-00000", status={"capacity": four, "allocatable": four})]
    items += [item("Pod", f"train-{n:07}", spec=spec, status={"phase": "Running"}) for n in (0, 1)]
    path = lab / "four.json"
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    with scraping(1, 4) as prometheus:
        return len(
            queries([xpuview, "cards", "-o", "json", "-f", str(path)], prometheus, env, (1, 4))
        )


def time_cards(
    cards: list[str], url: str, paths: list[str], nodes: int, rounds: int, env: dict[str, str]
) -> None:
    curl = ["curl", "--fail", "--no-progress-meter", "--globoff", "--noproxy", "*"]
    curl += [word for path in paths for word in ("-o", os.devnull, url + path)]
    contenders = [
        Contender(
            "cards --no-metrics",
            [*cards, "--no-metrics"],
            check=lambda output: len(json.loads(output)["items"]) == nodes * 8,
        ),
        Contender(
            "cards --prometheus",
            [*cards, "--prometheus", url],
            check=lambda output: check(output, nodes, 8),
        ),
        Contender("floor", curl),
        Contender("floor, all queries at once", [*curl, "--parallel", "--parallel-immediate"]),
    ]
    results = compare(contenders, rounds, env)
    added = results["cards --prometheus"].seconds - results["cards --no-metrics"].seconds
    print(f"added seconds: {added:.3f}")
    for floor in ("floor", "floor, all queries at once"):
        report(f"added time over the {floor}", max(added, 0) / results[floor].seconds, at_most=1.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=500, help="of 8 cards each")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--xpuview", help="the path of a binary to time, in place of a new build")
    options = parser.parse_args()

    if not options.xpuview:
        subprocess.run([ROOT / "scripts/setup", "test"], check=True)
        subprocess.run([ROOT / "scripts/build"], check=True)
    xpuview = options.xpuview or str(ROOT / "build/xpuview")
    env = lab_env()
    with filled_lab(options.nodes, env) as lab, scraping(options.nodes, 8) as prometheus:
        env |= {"KUBECONFIG": str(lab / "kubeconfig"), "HOME": str(lab)}
        cards = [xpuview, "cards", "-o", "json"]
        few = four_cards(xpuview, lab, env)
        paths = queries(cards, prometheus, env, (options.nodes, 8))
        report("queries over those for 4 cards", len(paths) / few, at_most=1)

        print("\nFrom the API server")
        time_cards(cards, prometheus.url, paths, options.nodes, options.rounds, env)

        print("\nFrom a snapshot without readings, where little else hides the wait")
        snapshot = str(lab / "snapshot.json")
        subprocess.run([xpuview, "snapshot", "--no-metrics", snapshot], env=env, check=True)
        cards += ["-f", snapshot]
        paths = queries(cards, prometheus, env, (options.nodes, 8))
        time_cards(cards, prometheus.url, paths, options.nodes, options.rounds, env)


if __name__ == "__main__":
    main()
