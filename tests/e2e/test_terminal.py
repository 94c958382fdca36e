"""Help, wrong usage, and what only shows on a terminal: colour, progress and completion."""

import json
import os
import re
import shlex
import subprocess

import pytest

from harness import BINARY
from objects import small_cluster
from screen import Screen

ESCAPES = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]")


def on_screen(command, xpuview, **streams):
    env = xpuview.env | {"PATH": f"{BINARY.parent}:{xpuview.env['PATH']}"}
    return Screen(command, env, xpuview.home, **streams)


def shown(xpuview, words):
    with on_screen(xpuview.command(words, *xpuview.save(*small_cluster())), xpuview) as screen:
        return screen.read()


@pytest.mark.parametrize("command", ["top node", "top node -d", "nodes", "pods"])
def test_colour_is_for_terminals_and_moves_nothing(xpuview, command):
    plain = xpuview.text(command, *xpuview.save(*small_cluster()))
    coloured = shown(xpuview, command)
    assert "\x1b[32m" in coloured and "\x1b" not in plain
    assert ESCAPES.sub("", coloured) == plain
    assert shown(xpuview.using(NO_COLOR="1"), command) == plain
    assert shown(xpuview.using(TERM="dumb"), command) == plain


def test_data_is_never_coloured(xpuview):
    for form in ("json", "yaml", "csv"):
        assert "\x1b" not in shown(xpuview, f"nodes -o {form}")


def test_a_long_read_shows_progress_and_rubs_it_out(xpuview):
    with on_screen(
        xpuview.command("nodes -o json -f -"),
        xpuview,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as screen:
        screen.read(until=r"Reading: 0\.0 MB in \d+ s")
        answer, _ = screen.process.communicate(json.dumps(small_cluster()).encode())
        assert screen.read().endswith("\r\x1b[K")
    assert len(json.loads(answer)["items"]) == 2


@pytest.mark.parametrize(
    ("shell", "start"),
    [
        ("bash --norc -i", "source <(xpuview completion bash)"),
        (
            "zsh -f -i",
            "bindkey -e; autoload compinit; compinit -u; source <(xpuview completion zsh)",
        ),
    ],
    ids=["bash", "zsh"],
)
def test_completion_in_a_real_shell(admin, small_lab, shell, start):
    (admin.home / "saved-objects.json").touch()
    with on_screen(["setsid", "--ctty", *shell.split()], admin) as screen:
        os.write(screen.master, f"{start}; echo READY$?\n".encode())
        screen.read(until="READY0")
        for typed, words in {
            "des\tn\t": "describe node",
            "top node --ref\t": "top node --refresh",
            "top node -m topo\t": "top node -m topology",
            "nodes --output=cs\t": "nodes --output=csv",
            "nodes --sort-by model,-fr\t": "nodes --sort-by model,-free",
            "nodes --context ten\t": "nodes --context tenant",
            "nodes -f sav\t": "nodes -f saved-objects.json",
            "describe node -l pool=serve gp\t": "describe node -l pool=serve gpu-b",
            "pods -n vision tr\t": "pods -n vision train",
            "top node --demo cont\t": "top node --demo control-1",
        }.items():
            assert screen.completed(f"xpuview {typed}") == f"xpuview {words}"


@pytest.mark.parametrize("command", ["", "top node", "nodes", "pods", "describe node"])
def test_the_examples_in_the_help_are_sound(xpuview, command):
    text = xpuview.text(f"{command} --help")
    assert xpuview.text(f"help {command}") == text
    examples = re.findall(r"(?m)^  xpuview ([a-z][^#|\n]*)", text.split("Examples:")[1])
    assert len(examples) >= 2
    for example in examples:
        words = [word for word in shlex.split(example) if word != "--demo"]
        # Each gets as far as looking for its cluster or file.
        assert re.search("no cluster is configured|cannot open", xpuview.error("", *words))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "name a command"),
        ("top", "top node"),
        ("nodse", "no command 'nodse'"),
        ("nodes --sort", "no flag --sort"),
        ("nodes -z", "no flag -z"),
        ("nodes --watch", "has no flag --watch"),
        ("nodes -o", "needs a value"),
        ("nodes -o xml", "table, wide, json, yaml, csv"),
        ("nodes --sort-by size", "name, status"),
        ("nodes -l a=(", "selector"),
        ("nodes --demo -f x", "not both"),
        ("nodes --request-timeout soon", "30s"),
        ("pods -n ../nodes", "namespace"),
        ("pods --all=maybe", "true or false"),
        ("top node -m x", "exclusive"),
        ("describe node a -o csv", "CSV"),
        ("completion fish", "bash or zsh"),
    ],
)
def test_wrong_usage_exits_with_2_and_names_the_cause(xpuview, words, cause):
    assert cause in xpuview.error(words, status=2)
