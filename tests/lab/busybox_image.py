"""busybox_image.py TAG: writes to standard output an image archive whose entry point sleeps."""

import hashlib
import io
import json
import platform
import sys
import tarfile
from pathlib import Path


def archive(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755
            tar.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


tag = sys.argv[1]
layer = archive({"busybox": Path("/bin/busybox").read_bytes(), "tag": tag.encode()})
config = {
    "architecture": "arm64" if platform.machine() == "aarch64" else "amd64",
    "os": "linux",
    "created": "2026-01-01T00:00:00Z",
    "config": {"Entrypoint": ["/busybox", "sleep", "86400"]},
    "rootfs": {"type": "layers", "diff_ids": ["sha256:" + hashlib.sha256(layer).hexdigest()]},
}
manifest = [{"Config": "config.json", "RepoTags": [tag], "Layers": ["layer.tar"]}]
sys.stdout.buffer.write(
    archive(
        {
            "layer.tar": layer,
            "config.json": json.dumps(config).encode(),
            "manifest.json": json.dumps(manifest).encode(),
        }
    )
)
