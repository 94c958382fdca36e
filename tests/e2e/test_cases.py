"""The clusters of tests/cases, whose right answers are known."""

import json
import subprocess

import pytest

from harness import BINARY, ROOT

CASES = ROOT / "tests/cases"
COUNTED = ["whole", "nodes-only", "ascend", "arena"]
PARTLY_COUNTED = ["nvidia-sharing", "hami", "vendors", "dra"]


def test_the_counted_cases_are_right():
    done = subprocess.run(
        [CASES / "check.py", BINARY, *(CASES / name for name in COUNTED)],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (0, "29 of 29 right\n")


@pytest.mark.parametrize("name", PARTLY_COUNTED)
def test_a_figure_is_right_or_else_unknown_with_a_warning(xpuview, name):
    answer = xpuview.json("nodes -f", CASES / name / "cluster.json")
    cards = {item["name"]: item["cards"] for item in answer["items"]}
    warned = {warning["object"] for warning in answer["warnings"]}
    for node, expected in json.loads((CASES / name / "nodes.json").read_text()).items():
        for key, right in expected["cards"].items():
            if cards[node][key] is None:
                assert node in warned and not cards[node]["exact"]
            else:
                assert cards[node][key] == pytest.approx(right, abs=0.001), (node, key)


@pytest.mark.parametrize("name", ["whole", "ascend", "arena", *PARTLY_COUNTED])
def test_a_real_server_gives_the_files_answer(admin, lab, name):
    saved = CASES / name / "cluster.json"
    subprocess.run([ROOT / "tests/lab/load.py", lab.folder, saved], check=True)
    lab.settle()
    assert admin.text("top node -d") == admin.text("top node -d -f", saved)
    assert admin.text("top node") == admin.text("top node -f", saved)
