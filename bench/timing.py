"""Interleaved runs of whole commands, and their medians."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Contender:
    name: str
    command: list[str]
    expect: str = ""  # What its output must hold, so that a wrong answer is never timed.
    stdin: Path = Path(os.devnull)
    check: Callable[[bytes], bool] = lambda _: True  # The same, where no one text shows it.
    status: int = 0


@dataclass(frozen=True)
class Figures:
    seconds: float
    cpu_seconds: float
    megabytes: float


class Gauged:
    """A process that goes on running."""

    def __init__(self, pid: int) -> None:
        self.folder = Path(f"/proc/{pid}")

    def megabytes(self, field: str = "VmHWM") -> float:
        status = (self.folder / "status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6

    def cpu_seconds(self) -> float:
        fields = (self.folder / "stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def run_once(contender: Contender, env: dict[str, str]) -> Figures:
    with (
        tempfile.NamedTemporaryFile("r") as peak,
        tempfile.TemporaryFile() as output,
        contender.stdin.open("rb") as stdin,
    ):
        # Through GNU time, because a child of ours would inherit our own peak memory.
        command = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *contender.command]
        start = time.perf_counter()
        process = subprocess.Popen(command, env=env, stdin=stdin, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        printed = output.read()
        if (
            os.waitstatus_to_exitcode(status) != contender.status
            or contender.expect.encode() not in printed
        ):
            sys.exit(f"{contender.name} failed, or did not print {contender.expect!r}")
        if not contender.check(printed):
            sys.exit(f"{contender.name} gave a wrong answer")
        return Figures(
            seconds, usage.ru_utime + usage.ru_stime, int(peak.read().split()[-1]) * 1024 / 1e6
        )


def compare(contenders: list[Contender], rounds: int, env: dict[str, str]) -> dict[str, Figures]:
    """Prints a table, and returns the median times and the largest peak memory of each."""
    runs: dict[str, list[Figures]] = {contender.name: [] for contender in contenders}
    for turn in range(rounds + 1):
        # Each round starts with another, so that none always follows the heaviest.
        shift = turn % len(contenders)
        for contender in contenders[shift:] + contenders[:shift]:
            figures = run_once(contender, env)
            if turn > 0:  # The first round warms caches.
                runs[contender.name].append(figures)

    print("\n| Command | Median s | Range s | CPU s | Peak MB |\n| --- | --- | --- | --- | --- |")
    results = {}
    for name, all_figures in runs.items():
        times = [figures.seconds for figures in all_figures]
        cpu = statistics.median(figures.cpu_seconds for figures in all_figures)
        peak = max(figures.megabytes for figures in all_figures)
        results[name] = Figures(statistics.median(times), cpu, peak)
        print(
            f"| {name} | {results[name].seconds:.3f} | {min(times):.2f}-{max(times):.2f} | {cpu:.3f} | {peak:.1f} |"
        )
    print(flush=True)
    return results


def report(what: str, value: float, at_least: float = 0, at_most: float = float("inf")) -> None:
    target = f"at least {at_least}" if at_least else f"at most {at_most}"
    print(
        f"{what}: {value:.2f} (target {target}: {'met' if at_least <= value <= at_most else 'MISSED'})"
    )
