"""scripts/image, and what the binary can do with nothing but the image's files."""

import json
import os
import subprocess
import tarfile

import pytest

from harness import ROOT, skip_unless, table
from objects import node
from packed import image_command

NAME = "localhost:5000/tools/xpuview:v1"


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    """The image, unpacked for a runtime."""
    folder = tmp_path_factory.mktemp("image")
    subprocess.run(image_command("--name", NAME, "--output", folder / "image.tar"), check=True)
    with tarfile.open(folder / "image.tar") as archive:
        archive.extractall(folder / "oci")
    unpack = ["umoci", "unpack", "--rootless", "--image", f"oci:{NAME}", "bundle"]
    subprocess.run(unpack, cwd=folder, check=True, capture_output=True)
    return folder / "bundle"


def inside(bundle, *words, stdin=b"", **env):
    skip_unless(os.geteuid() == 0, "chroot takes root")
    command = ["/usr/sbin/chroot", "--userspec=65532:65532", bundle / "rootfs", *words]
    done = subprocess.run(command, env=env, input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def test_it_runs_as_the_containerfile_says(bundle):
    def blob(descriptor):
        path = bundle.parent / "oci/blobs" / descriptor["digest"].replace(":", "/")
        return json.loads(path.read_text())

    [manifest] = json.loads((bundle.parent / "oci/index.json").read_text())["manifests"]
    config = blob(blob(manifest)["config"])["config"]
    assert (config["User"], config["Entrypoint"]) == ("65532:65532", ["/usr/bin/xpuview"])
    assert [path.name for path in (bundle / "rootfs").glob("**/bin/*")] == ["xpuview"]


def test_it_has_what_is_loaded_only_at_run_time(bundle):
    saved = json.dumps(node("wide", 8)).encode("utf-16")
    assert table(inside(bundle, "xpuview", "nodes", "-f", "-", stdin=saved))[0]["TOTAL"] == "8"

    root = bundle / "rootfs"
    (root / "tmp/zone.yaml").write_text("timezone: Asia/Shanghai")
    assert inside(bundle, "xpuview", "nodes", "--demo", "--settings", "/tmp/zone.yaml")

    of_drivers = ["libdl.so.2", "libpthread.so.0", "librt.so.1"]
    assert all(list(root.glob(f"lib/*/{name}")) for name in of_drivers)
    assert "BEGIN CERTIFICATE" in (root / "etc/ssl/certs/ca-certificates.crt").read_text()


def test_each_library_has_its_licence(bundle):
    root = bundle / "rootfs"
    packages = [path.name for path in (root / "var/lib/dpkg/status.d").iterdir()]
    assert {"libc6", "libcurl4", "libsqlite3-0"} <= {it.removesuffix("t64") for it in packages}
    assert all((root / "usr/share/doc" / name / "copyright").read_bytes() for name in packages)
    assert (root / "usr/share/doc/xpuview/LICENSE").read_text() == (ROOT / "LICENSE").read_text()


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--name", "xpuview"], 1, "--name is a whole name with its tag"),
        (["--binary", "missing"], 1, "there is no file missing"),
        (["--binary", "/usr/bin/env"], 1, "is not xpuview"),
        (["--files", "."], 1, ". is there already"),
        (["--output"], 2, "usage"),
    ],
)
def test_mistakes(tmp_path, words, status, message):
    command = image_command("--output", "image.tar", *words)
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, message in done.stderr) == (status, True), done.stderr
    assert list(tmp_path.iterdir()) == []
