"""The Python package, as pip installs it from its folder."""

import shutil
import sys
import venv

from harness import ROOT
from installed import output


def test_pip_installs_it_offline_and_removes_it(tmp_path, xpuview):
    source = shutil.copytree(ROOT / "clients/python", tmp_path / "source")
    venv.create(tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    pip = [sys.executable, "-m", "pip", "--isolated", "--no-cache-dir", "--python", python]
    output(*pip, "install", "--no-index", source)
    shutil.rmtree(source)

    script = """if True:
        import importlib.metadata, xpuview
        print(importlib.metadata.version("xpuview"), *sorted(xpuview.wrap(lambda _: {"n": 1})({})))
    """
    version, *keys = output(python, "-I", "-c", script, env={"XPUVIEW_HOST_ROOT": tmp_path}).split()
    assert (version, keys) == (xpuview.text("version").split()[1], ["gpuType", "gpus", "n"])

    output(*pip, "uninstall", "--yes", "xpuview")
    assert not list((tmp_path / "venv").rglob("xpuview*"))
