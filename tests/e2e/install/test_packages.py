"""The .deb and the tarball of scripts/package. They are unpacked, never installed here."""

import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from harness import ROOT
from installed import BUILD, check_it_stands_alone, output

SCRIPT = ROOT / "scripts/package"


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    def manifest():
        return [path.read_text() for path in BUILD.glob("install_manifest.txt")]

    folder, before = tmp_path_factory.mktemp("packages") / "new folder", manifest()
    printed = output(SCRIPT, "--from", BUILD, "--to", folder, umask=0o077)
    assert manifest() == before
    return {Path(line).suffix: Path(line) for line in printed.splitlines()}


@pytest.fixture(scope="module")
def root(packages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("root")
    output("dpkg-deb", "--extract", packages[".deb"], folder)
    return folder


def test_the_deb_works_with_the_checkout_gone(root, tmp_path):
    check_it_stands_alone(root / "usr", tmp_path, zsh_folder="vendor-completions")
    assert "/usr/share/zsh/vendor-completions" in output("zsh", "-fc", "print -l $fpath").split()
    assert (root / "usr/share/man/man1/xpuview.1.gz").exists()


def test_the_tarball_works_with_the_checkout_gone(packages, tmp_path):
    shutil.unpack_archive(packages[".gz"], tmp_path)
    prefix = tmp_path / packages[".gz"].name.removesuffix(".tar.gz")
    check_it_stands_alone(prefix, tmp_path)
    assert ".symtab" not in output("readelf", "--sections", prefix / "bin/xpuview")


def test_the_deb_tells_its_version_its_size_and_each_library_that_it_loads(packages, root):
    def field(name):
        return output("dpkg-deb", "--field", packages[".deb"], name).strip()

    binary = root / "usr/bin/xpuview"
    assert output(binary, "version").split() == [field("Package"), field("Version")]
    assert field("Architecture") == output("dpkg", "--print-architecture").strip()
    stored = sum(path.lstat().st_size for path in root.rglob("*") if not path.is_dir())
    assert int(field("Installed-Size")) * 1024 == pytest.approx(stored, rel=0.05)
    headers = output("readelf", "--dynamic", "--sections", binary)
    assert not re.search(r"\.symtab|RPATH|RUNPATH", headers)
    needed = re.findall(r"NEEDED.*\[(.*)\]", headers)
    owners = output("dpkg-query", "--search", *(f"*/lib/*-linux-gnu/{name}" for name in needed))
    depends = {entry.split()[0] for entry in field("Depends").split(", ")}
    assert depends == set(re.findall(r"(?m)^([^:]+):", owners)) >= {"libc6", "libcurl4"}


def test_all_is_readable_whatever_the_umask_and_the_checksums_match(packages):
    assert sorted(packages) == [".deb", ".gz"]
    listing = output("dpkg-deb", "--contents", packages[".deb"]).splitlines()
    assert {tuple(line.split()[:2]) for line in listing} == {
        (mode, "root/root") for mode in ("drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--", "lrwxrwxrwx")
    }
    with tarfile.open(packages[".gz"]) as archive:
        assert {entry.mode for entry in archive if not entry.issym()} == {0o644, 0o755}
    for path in packages.values():
        output("sha256sum", "--check", f"{path.name}.sha256", cwd=path.parent)


def test_no_deb_is_made_if_its_dependencies_cannot_be_found(tmp_path):
    for name in ("dpkg", "file", "strip"):
        (tmp_path / name).symlink_to(shutil.which(name))
    command = [shutil.which("cpack"), "-G", "DEB", "--config", BUILD / "CPackConfig.cmake"]
    command += ["-D", "CMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF"]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PATH": tmp_path}, capture_output=True, text=True
    )
    assert done.returncode != 0 and "apt-get install dpkg-dev" in done.stderr
    assert not list(tmp_path.glob("*.deb"))


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("package --from .", 1, "no folder in which xpuview was built"),
        ("package --to", 2, "usage"),
        ("package deb", 2, "usage"),
        ("arm64 --help", 2, "usage"),
    ],
)
def test_wrong_arguments_are_refused(tmp_path, words, status, cause):
    name, *rest = words.split()
    done = subprocess.run([SCRIPT.with_name(name), *rest], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout) == (status, b"") and cause in done.stderr.decode()
