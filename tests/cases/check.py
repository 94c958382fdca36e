#!/usr/bin/env python3
"""check.py BINARY CASE...: compares xpuview's answers with what each case folder expects.

nodes.json and cards.json hold expected fields by node name and by card UUID. Each file in arena/
holds a command line and then what arena printed for it, without its prose descriptions.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def differences(want: Any, got: Any, where: str) -> Iterator[str]:
    if isinstance(want, dict) and isinstance(got, dict):
        for key in want:
            yield from differences(want[key], got.get(key, "(missing)"), f"{where}.{key}")
    elif type(want) in (int, float) and type(got) in (int, float):
        if abs(want - got) > 0.006:
            yield f"{where}: want {want}, got {got}"
    elif want != got:
        yield f"{where}: want {want}, got {got}"


def in_order(value: Any) -> Any:
    """Arena's JSON without its prose, and with the lists that it leaves in random order sorted."""
    if isinstance(value, dict):
        return {
            k: sorted(in_order(v), key=json.dumps)
            if k in ("devices", "gpuMetrics")
            else in_order(v)
            for k, v in sorted(value.items())
            if k != "description"
        }
    return [in_order(v) for v in value] if isinstance(value, list) else value


def comparable(output: str) -> str:
    if output.startswith("{"):
        return json.dumps(in_order(json.loads(output)), indent=1)
    without_prose = re.sub(r"(?m)^(Description:\n)(  .*\n)+", r"\1", output)
    return "\n".join(line.rstrip() for line in without_prose.strip().splitlines())


def run(binary: str, case: Path, arguments: list[str]) -> str:
    scrape = case / "scrape.txt"
    metrics = (
        ["--metrics-file", str(scrape)]
        if scrape.exists() and (arguments[0] == "cards" or "--metric" in arguments)
        else []
    )
    files = [word for file in sorted(case.glob("cluster*")) for word in ("-f", str(file))]
    done = subprocess.run(
        [binary, *arguments, *files, *metrics], capture_output=True, text=True, timeout=20
    )
    if done.returncode:
        print(
            f"{case.name}: {' '.join(arguments)} exited with {done.returncode}: {done.stderr.strip()}"
        )
    return '{"items": []}' if done.returncode else done.stdout


def check(binary: str, case: Path) -> Iterator[list[str]]:
    for view, key in (("nodes", "name"), ("cards", "uuid")):
        if (case / f"{view}.json").exists():
            got = {
                item[key]: item
                for item in json.loads(run(binary, case, [view, "-o", "json"]))["items"]
            }
            for item in got.values():
                item["holders"] = sorted(
                    {f"{h['namespace']}/{h['pod']}" for h in item.get("holders") or []}
                )
            for name, want in json.loads((case / f"{view}.json").read_text()).items():
                yield list(differences(want, got.get(name), f"{case.name}/{name}"))
    for golden in sorted(case.glob("arena/*")):
        command, want = golden.read_text().split("\n", 1)
        same = comparable(run(binary, case, command.split())) == comparable(want)
        yield [] if same else [f"{case.name}: `{command}` differs from {golden.name}"]


if __name__ == "__main__":
    results = [faults for folder in sys.argv[2:] for faults in check(sys.argv[1], Path(folder))]
    for fault in (fault for faults in results for fault in faults):
        print(fault)
    print(f"{results.count([])} of {len(results)} right")
    sys.exit(any(results) or not results)
