"""Runs the Playwright tests of web/tests, in a real Chromium."""

import os
import subprocess
import tempfile

from harness import BINARY, ROOT

PATIENCE = 900  # Seconds after which a file of tests counts as hung.
SANITIZERS = {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}


def playwright(spec, **env):
    """Fails, with its report, unless that file has tests and all pass."""
    tools = subprocess.check_output([ROOT / "scripts/tools", "web"], text=True).strip()
    given = {
        name: str(value) for name, value in {"XPUVIEW": BINARY, "FORCE_COLOR": 0, **env}.items()
    }
    with tempfile.TemporaryDirectory(prefix="playwright-") as output:
        done = subprocess.run(
            [f"{tools}/playwright", "test", "--output", output, f"tests/{spec}"],
            cwd=ROOT / "web",
            env=os.environ | SANITIZERS | given,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=PATIENCE,
        )
    assert done.returncode == 0 and " passed" in done.stdout, done.stdout
