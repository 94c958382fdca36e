"""An installed xpuview, and what must hold of it however it got there."""

import os
import shutil
import subprocess

from harness import PATIENCE, PLAIN_BINARY, ROOT, Xpuview, skip_unless, table
from served import Served

# A binary that was copied has no build folder around it.
BUILD = PLAIN_BINARY.parent if PLAIN_BINARY.with_name("CMakeCache.txt").exists() else ROOT / "build"


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Through(Xpuview):
    """Started by other words than the path of the binary under test."""

    def __init__(self, start, home, **env):
        super().__init__(home, **env)
        self.start = list(map(str, start))

    def using(self, **env):
        return Through(self.start, self.home, **{**self.env, **env})

    def command(self, words, *more):
        return [*self.start, *words.split(), *map(str, more)]


def with_kubectl(prefix, home):
    """The real kubectl, with nothing of ours on its PATH but what is under the prefix."""
    kubectl = shutil.which("kubectl", path=os.environ.get("KUBE_BIN"))
    path = f"{prefix}/bin:{os.path.dirname(kubectl)}:{os.defpath}"
    return Through([kubectl], home, PATH=path)


def without_checkout(home, *start, **env):
    """In a mount namespace of its own, where the checkout and the build folder are empty."""
    can_hide = subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode == 0
    skip_unless(can_hide, "hiding the checkout needs root")
    hide = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'
    return Through(["unshare", "--mount", "sh", "-c", hide, "sh", BUILD, ROOT, *start], home, **env)


def check_it_stands_alone(prefix, home, zsh_folder="site-functions"):
    assert without_checkout(home, "ls", "-A", ROOT).text("") == ""
    xpuview = without_checkout(home, prefix / "bin/xpuview")
    assert table(xpuview.text("top node --demo"))[0]["NAME"] == "control-1"

    kubectl = with_kubectl(prefix, home)
    plugin = without_checkout(home, *kubectl.start, **kubectl.env)
    assert plugin.text("xpuview version") == xpuview.text("version")
    assert plugin.text("__complete xpuview top no") == "node\n:4\n"

    scripts = {"bash": "bash-completion/completions/xpuview", "zsh": f"zsh/{zsh_folder}/_xpuview"}
    for shell, path in scripts.items():
        assert (prefix / "share" / path).read_text() == xpuview.text("completion", shell)

    # man finds the pages by way of the PATH.
    man = without_checkout(home, "man", **kubectl.env)
    assert "xpuview top node" in man.text("xpuview")
    assert man.text("--where kubectl-xpuview") == man.text("--where xpuview")
    assert man.text("--where xpuview").startswith(str(prefix))

    with Served(xpuview, "--demo") as server:
        assert "app.js" in server.call("GET", "/").text
        script = server.call("GET", "/assets/app.js")
        assert (script.status, script.text) == (200, (BUILD / "web/dist/app.js").read_text())

    documents = prefix / "share/doc/xpuview"
    assert (documents / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    assert (documents / "README.md").exists() and (documents / "docs/install.md").exists()
    assert (documents / "deploy/chart/Chart.yaml").exists()
    for library in ("protozero", "preact", "uplot"):
        assert f"notices/{library}" in (documents / "copyright").read_text()
        assert "Copyright" in (documents / "notices" / library).read_text()
