"""The entry points in scripts/."""

import hashlib
import platform
import shutil
import subprocess

import pytest

from harness import ROOT, table

PROGRAMS = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kubectl"]


def script(xpuview, name, *words):
    command = [ROOT / "scripts" / name, *words]
    return subprocess.run(
        command, env=xpuview.env, cwd=xpuview.home, capture_output=True, text=True
    )


def test_run_without_a_kubeconfig_says_so_and_shows_the_demo(xpuview):
    done = script(xpuview, "run")
    assert "no kubeconfig" in done.stderr
    assert table(done.stdout)[0]["NAME"] == "control-1"
    assert script(xpuview, "run", "nodes").returncode == 1


def test_run_with_a_kubeconfig_shows_that_cluster(admin, small_lab):
    done = script(admin, "run")
    assert (done.stderr, [row["NAME"] for row in table(done.stdout)]) == ("", ["gpu-a", "gpu-b"])


@pytest.fixture
def without_conda(xpuview):
    """A machine with no conda, and a folder laid out as the official releases are."""
    tools = xpuview.home / "bin"
    tools.mkdir()
    for name in [
        "bash",
        "chmod",
        "curl",
        "head",
        "mkdir",
        "readlink",
        "rm",
        "sed",
        "sha256sum",
        "touch",
        "uname",
    ]:
        (tools / name).symlink_to(shutil.which(name))
    release = (
        xpuview.home
        / "releases/v1.34.3/bin/linux"
        / {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
    )
    release.mkdir(parents=True)
    for name in PROGRAMS:
        (release / name).write_text(name)
        (release / f"{name}.sha256").write_text(hashlib.sha256(name.encode()).hexdigest())
    return xpuview.using(PATH=tools, KUBE_RELEASES=(xpuview.home / "releases").as_uri()), release


def test_a_release_is_used_only_if_its_checksums_match(without_conda):
    xpuview, release = without_conda
    (release / "kubelet").write_text("damaged")
    done = script(xpuview, "tools", "kubernetes")
    assert (done.returncode, done.stdout) == (
        1,
        "",
    ) and "kubelet does not match its checksum" in done.stderr

    (release / "kubelet").write_text("kubelet")
    folder = xpuview.home / script(xpuview, "tools", "kubernetes").stdout.strip()
    assert [(folder / name).read_text() for name in PROGRAMS] == PROGRAMS
    assert script(xpuview.using(KUBE_BIN=folder), "tools", "kubernetes").stdout.strip() == str(
        folder
    )
    assert (
        "has no kube-apiserver"
        in script(xpuview.using(KUBE_BIN=release.parent), "tools", "kubernetes").stderr
    )
