"""The clusters of tests/cases, whose right answers are known."""

import subprocess

import pytest

from harness import BINARY, ROOT

CASES = ROOT / "tests/cases"
NAMES = ["whole", "ascend", "arena", "nvidia-sharing", "hami", "vendors", "dra"]


def test_every_case_is_right():
    folders = [CASES / name for name in [*NAMES, "nodes-only", "usage", "arena-metric"]]
    done = subprocess.run([CASES / "check.py", BINARY, *folders], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "60 of 60 right\n")


@pytest.mark.parametrize("name", NAMES)
def test_a_real_server_gives_the_files_answer(admin, lab, name):
    saved = CASES / name / "cluster.json"
    subprocess.run([ROOT / "tests/lab/load.py", lab.folder, saved], check=True)
    lab.settle()
    assert admin.text("top node -d") == admin.text("top node -d -f", saved)
    assert admin.text("top node") == admin.text("top node -f", saved)
    for view in ("nodes", "cards"):
        live, read = admin.json(view), admin.json(view, "-f", saved)
        for item in live["items"] + read["items"]:
            item.pop("created", None)
        assert (live["items"], live.get("unplaced")) == (read["items"], read.get("unplaced"))
