#!/usr/bin/env python3
"""Times xpuview beside the least that its work can cost, and beside other tools, on the lab."""

import argparse
import subprocess
from pathlib import Path

from filled_lab import ROOT, filled_lab, floors, lab_env
from timing import Contender, compare, report

XPUVIEW = str(ROOT / "build/xpuview")
# Above this, kubectl's list of all pods can take the API server past the machine's memory.
MOST_NODES_FOR_KUBECTL = 1000


class Bench:
    def __init__(self, lab: Path, nodes: int, rounds: int, env: dict[str, str]) -> None:
        self.lab, self.nodes, self.rounds = lab, nodes, rounds
        self.env = env | {"KUBECONFIG": str(lab / "kubeconfig"), "HOME": str(lab)}
        self.kubectl = [f"{env['KUBE_BIN']}/kubectl", "get", "nodes,pods", "-A", "-o"]
        self.answer = f"\n{nodes * 6}/{nodes * 8} (75.0%)"

    def live(self, arena: str | None) -> None:
        contenders = [
            Contender("xpuview top node", [XPUVIEW, "top", "node"], self.answer),
            *floors(self.lab),
        ]
        if self.nodes <= MOST_NODES_FOR_KUBECTL:
            contenders.append(
                Contender(
                    "kubectl get nodes,pods -A -o json", [*self.kubectl, "json"], '"kind": "List"'
                )
            )
        if arena:
            contenders.append(Contender("arena top node", [arena, "top", "node"], self.answer))
        results = compare(contenders, self.rounds, self.env)
        ours = results["xpuview top node"]
        for floor in ("floor", "floor, both lists at once"):
            report(f"time over the {floor}", ours.seconds / results[floor].seconds, at_most=1.25)
        report("peak MB", ours.megabytes, at_most=25 if self.nodes <= 500 else 100)
        if arena:
            report(
                "arena's time over ours",
                results["arena top node"].seconds / ours.seconds,
                at_least=7,
            )
            report(
                "arena's CPU over ours",
                results["arena top node"].cpu_seconds / ours.cpu_seconds,
                at_least=10,
            )

    def save(self, syntax: str) -> Path:
        path = self.lab / f"dump.{syntax}"
        with path.open("wb") as dump:
            subprocess.run([*self.kubectl, syntax], env=self.env, stdout=dump, check=True)
        print(f"{path.name}: {path.stat().st_size / 1e6:.0f} MB")
        return path

    def files(self) -> None:
        as_json, as_yaml = self.save("json"), self.save("yaml")
        contenders = [
            Contender("xpuview, JSON", [XPUVIEW, "top", "node", "-f", str(as_json)], self.answer),
            Contender("jq", ["jq", ".items|length", str(as_json)], str(self.nodes * 31)),
            Contender("xpuview, YAML", [XPUVIEW, "top", "node", "-f", str(as_yaml)], self.answer),
            Contender("libyaml's loop", [str(ROOT / "build/yaml_floor")], "events", as_yaml),
        ]
        ours_json, jq, ours_yaml, loop = compare(contenders, self.rounds, self.env).values()
        report("jq's time over ours", jq.seconds / ours_json.seconds, at_least=10)
        report("peak MB for JSON", ours_json.megabytes, at_most=25)
        report("YAML's time over libyaml's loop", ours_yaml.seconds / loop.seconds, at_most=1.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--arena", help="the path of an arena binary to time as well")
    options = parser.parse_args()

    subprocess.run([ROOT / "scripts/setup", "test"], check=True)
    subprocess.run([ROOT / "scripts/build"], check=True)
    subprocess.run(["cmake", "--build", ROOT / "build", "--target", "yaml_floor"], check=True)
    env = lab_env()
    with filled_lab(options.nodes, env) as lab:
        bench = Bench(lab, options.nodes, options.rounds, env)
        bench.live(options.arena)
        if options.nodes <= MOST_NODES_FOR_KUBECTL:
            bench.files()


if __name__ == "__main__":
    main()
