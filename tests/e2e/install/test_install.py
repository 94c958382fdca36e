"""What `cmake --install` gives: the binary, the kubectl plugin and the man page."""

import os
import re
import subprocess

import pytest

from harness import ROOT
from installed import BUILD, Through, check_it_stands_alone, output, with_kubectl
from screen import Screen


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    first = tmp_path_factory.mktemp("install") / "first"
    # Naming the one component keeps the manifest of a user's own installation as it is.
    output("cmake", "--install", BUILD, "--prefix", first, "--component", "Unspecified")
    # Nothing may depend on where it was put.
    return first.rename(first.with_name("moved"))


@pytest.fixture
def kubectl(prefix, tmp_path):
    return with_kubectl(prefix, tmp_path)


@pytest.fixture
def installed(prefix, tmp_path):
    return Through([prefix / "bin/xpuview"], tmp_path)


def test_it_works_with_the_checkout_gone(prefix, tmp_path):
    check_it_stands_alone(prefix, tmp_path)


def test_the_manifest_names_all_that_uninstalling_must_remove(prefix):
    listed = (BUILD / "install_manifest_Unspecified.txt").read_text().splitlines()
    found = [path.relative_to(prefix) for path in prefix.rglob("*") if not path.is_dir()]
    assert sorted(listed) == sorted(str(prefix.with_name("first") / path) for path in found)


def test_the_plugin_answers_as_xpuview_does(kubectl, installed, small_lab):
    assert kubectl.text("plugin list").count("kubectl-xpuview") == 1
    words = f"top node -d --kubeconfig {small_lab.kubeconfig} --context admin"
    assert "gpu-a" in installed.text(words)
    assert kubectl.text(f"xpuview {words}") == installed.text(words)
    kubectl.run("xpuview fit --demo --pods 500 --request nvidia.com/gpu=8", status=3)


def test_the_plugin_speaks_of_itself_as_it_is_typed(kubectl, installed):
    for command in ("", "fit", "whoami"):
        text = kubectl.text(f"xpuview {command} --help")
        assert not re.search(r"(  |`|\| |=\S+ )xpuview ", text)
        assert text.replace("kubectl xpuview", "xpuview") == installed.text(f"{command} --help")
    assert "see `kubectl xpuview nodes --help`" in kubectl.error("xpuview nodes -o xml", status=2)
    assert "`kubectl xpuview top job -A`" in kubectl.error("xpuview top job nope --demo")
    assert "no command 'a xpuview b'" in kubectl.error("xpuview a xpuview b", status=2)


def test_kubectl_completes_the_plugin_in_a_real_shell(kubectl):
    (kubectl.home / "saved-objects.json").touch()
    start = "bindkey -e; autoload compinit; compinit -u; source <(kubectl completion zsh)"
    with Screen(["setsid", "--ctty", "zsh", "-f", "-i"], kubectl.env, kubectl.home) as screen:
        os.write(screen.master, f"{start}; echo READY$?\n".encode())
        screen.read(until="READY0")
        for typed, words in {
            "xpu\tdes\tn\t": "describe node",
            "xpuview nodes --output=cs\t": "nodes --output=csv",
            "xpuview nodes --sort-by model,-fr\t": "nodes --sort-by model,-free",
            "xpuview nodes -f sav\t": "nodes -f saved-objects.json",
            "xpuview nodes --demo sav\t": "nodes --demo sav",
            "xpuview top node --demo cont\t": "top node --demo control-1",
        }.items():
            assert screen.completed(f"kubectl {typed}") == f"kubectl xpuview {words}"


def test_the_man_page_has_all_that_the_help_has(prefix, installed):
    command = ["man", "--warnings=w", "--local-file", prefix / "share/man/man1/xpuview.1"]
    done = subprocess.run(
        command, env=installed.env | {"MANWIDTH": "400"}, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")

    def squeezed(text):
        return " ".join(text.split())

    parts = [squeezed(part) for part in re.split(r"(?m)^(?: {3})?(?=\S)", done.stdout)]
    shared = squeezed(done.stdout.split("\nSHARED FLAGS\n")[1])
    listing = installed.text("--help").split("Commands:\n")[1].split("\n\n")[0]
    names = re.findall(r"(?m)^  (.+?)  ", listing)
    assert {"top node", "serve", "version"} <= set(names)
    for name in names:
        summary, usage, *sections = installed.text(f"help {name}").split("\n\n")
        heading = squeezed(usage.removeprefix("Usage:").removesuffix("[flags]"))
        (entry,) = (part for part in parts if part.startswith(f"{heading} {summary}"))
        for section in sections:
            title, *lines = map(squeezed, section.splitlines())
            is_own = title in ("Examples:", "Flags:")
            assert is_own or re.search(rf"Shared flags: [^.]*{title.split()[0].strip(',')}", entry)
            for line in lines:
                is_general = line.startswith(("-h, --help ", "--version "))
                assert line in (entry if is_own and not is_general else shared)


def test_the_man_page_has_each_variable_of_ours(prefix):
    sources = (path for path in (ROOT / "src").rglob("*.cc") if not path.stem.endswith("_test"))
    read = {name for path in sources for name in re.findall(r'"(XPUVIEW_\w+)"', path.read_text())}
    section = (prefix / "share/man/man1/xpuview.1").read_text().split(".SH ENVIRONMENT")[1]
    assert "XPUVIEW_ENDPOINT" in read and read <= set(re.findall(r"XPUVIEW_\w+", section))
