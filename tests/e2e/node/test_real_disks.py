"""Images in a real containerd, and datasets that real pods mount."""

import time
from datetime import datetime

import pytest

import registry
from cri_relay import field, relaying
from harness import eventually, table
from real_node import image_archive, running_node

MIB = 1 << 20
MOUNTS = {  # A dataset's name, its pod's hostPath below the cache root, and the subPath.
    "itself": ("itself", ""),
    "child": ("child/part", ""),
    "sub": ("", "sub/part"),
}


def add_dataset(node, name):
    (node.cache / name / "part").mkdir(parents=True)
    (node.cache / name / "part/rows").write_bytes(b"x" * MIB)


def add_reader(node, name, path, sub_path=""):
    mount = {"name": "data", "mountPath": "/data", "subPath": sub_path}
    volume = {"name": "data", "hostPath": {"path": str(path)}}
    node.add_pod(name, main={"volumeMounts": [mount]}, volumes=[volume])


def add_image(node, *words):
    node.ctr("images", "import", "-", stdin=image_archive(*words))


def images(node):
    return {f"{it['name']}:{it['tag']}": it for it in node.server.get("/v1/images")["items"]}


def datasets(node):
    return {it["path"].rsplit("/")[-1]: it for it in node.server.get("/v1/data")["items"]}


def stored_names(node):
    return set(node.ctr("images", "list", "-q").stdout.decode().split())


def disk(node, figure):
    return int(
        node.run("df", "-B1", f"--output={figure}", node.folder / "containerd-root").split()[1]
    )


def await_second_after(moment):
    eventually(lambda: time.time() > datetime.fromisoformat(moment).timestamp() + 1.1)


def outcomes(items):
    return {name: item["outcome"] for name, item in items.items()}


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    with running_node(tmp_path_factory.mktemp("disks"), IMAGE_DISK="96m") as node:
        node.start_agent()
        yield node


def test_the_sandbox_image_is_kept_though_no_pod_runs(node):
    pause = images(node)["localhost/pause:1"]
    assert (pause["inUse"], pause["pinned"], pause["sandbox"]) == (False, False, True)
    [item] = node.delete("image", pause["id"], status=1).values()
    assert item["outcome"] == "refused" and "sandbox image" in item["reason"]
    assert "localhost/pause:1" in stored_names(node)


def test_only_an_unused_image_is_removed(node):
    node.add_pod("trainer")
    add_image(node, "nginx:latest", "reg.example/web:2", "--author", "Ana", "--label", "team=")
    add_image(node, "reg.example/pin:1", "--author", "Ana", "--label", "team=vision")
    add_image(node, "reg.example/ctr:1", "--created", "1970-01-01T00:00:00Z")
    node.ctr("images", "label", "reg.example/pin:1", "io.cri-containerd.pinned=pinned")
    # Inside the node, as it mounts the image.
    node.run(
        "sh", "-c", f"ctr -a {node.socket} -n k8s.io container create reg.example/ctr:1 by-hand"
    )
    # It never starts, so only its spec tells.
    lacking = [{"configMapRef": {"name": "lacking"}}]
    node.add_pod("waiting", main={"image": "localhost/unused:1", "envFrom": lacking})
    node.await_phase("trainer", "Running")

    kept = {
        "localhost/train:1": "in use by default/trainer",
        "localhost/unused:1": "default/waiting",
        "localhost/pause:1": "sandbox",
        "reg.example/pin:1": "pinned",
        "reg.example/ctr:1": "by-hand",
    }
    before = stored_names(node)
    planned = node.delete("image", "--unused-for", "14d")
    assert planned == {} and stored_names(node) == before
    items = node.delete("image", *kept, "nginx", "reg.example/web:2", "absent", status=1)
    assert outcomes(items) == dict.fromkeys(kept, "refused") | {
        "nginx": "deleted",
        "reg.example/web:2": "not-found",
        "absent": "not-found",
    }
    for name, reason in kept.items():
        assert reason in items[name]["reason"]
    gone = items["nginx"]
    assert gone["tags"] == ["docker.io/library/nginx:latest", "reg.example/web:2"]
    assert "no registry" in gone["warning"]
    assert before - stored_names(node) == {gone["id"], *gone["tags"]}
    audited = outcomes(node.client.items("audit"))
    assert outcomes(items).items() <= audited.items()

    node.until(lambda: set(images(node)) == set(kept))
    rows = {row["NAME"]: row for row in table(node.client.text("images"))}
    assert {name: (row["IN_USE"], row["UPLOADER"]) for name, row in rows.items()} == {
        "localhost/train": ("Yes", "N/A"),
        "localhost/unused": ("No", "N/A"),
        "localhost/pause": ("Yes,sandbox", "N/A"),
        "reg.example/pin": ("No,pinned", "vision"),
        "reg.example/ctr": ("Yes", "N/A"),
    }
    listed = images(node)
    assert listed["reg.example/pin:1"]["created"] == "2026-01-01T00:00:00Z"
    assert listed["reg.example/ctr:1"]["created"] is None
    assert listed["localhost/train:1"]["usedBy"] == ["default/trainer"]

    node.ctr("containers", "delete", "by-hand")
    [item] = node.delete("image", "reg.example/ctr:1", "--unused-for", "1h", status=1).values()
    assert "unused for only" in item["reason"]
    await_second_after(node.until(lambda: images(node)["reg.example/ctr:1"]["unusedSince"]))
    swept = outcomes(node.delete("image", "--unused-for", "1s", status=1))
    assert swept == {"reg.example/ctr:1": "deleted", "localhost/unused:1": "refused"}
    assert set(kept) - stored_names(node) == {"reg.example/ctr:1"}


def test_freed_bytes_of_shared_layers_on_a_full_disk(node):
    base = ("--layer", "base=4096")
    add_image(node, "reg.example/a:1", *base, "--author", "Ana")
    with registry.serving(image_archive("pulled", *base)) as address:
        pulled = f"{address}/team/b:1"
        node.ctr("images", "pull", "--plain-http", pulled)
    names = ["reg.example/a:1", pulled]
    node.until(lambda: set(names) <= set(images(node)))
    planned = node.delete("image", *names, "--dry-run")
    assert outcomes(planned) == dict.fromkeys(names, "would-delete")
    assert set(names) <= stored_names(node)
    assert "imported" in planned[names[0]]["warning"] and planned[pulled]["warning"] is None
    assert node.until(lambda: images(node).get(names[0]))["uploader"] == "Ana"

    filler = node.folder / "containerd-root/filler"
    freed = []
    for name in names:
        node.run("sh", "-c", f"cat /dev/zero >>{filler}", check=False)
        assert disk(node, "avail") == 0
        freed.append(node.delete("image", name)[name]["freedBytes"])
        # containerd's own records may grow by some pages.
        assert freed[-1] == pytest.approx(disk(node, "avail"), abs=MIB / 8)
    node.run("rm", filler)
    assert freed == [planned[name]["freedBytes"] for name in names]
    # The last to go takes the shared layer, both packed and unpacked.
    assert freed[1] - freed[0] == pytest.approx(8 * MIB, abs=MIB / 8)
    assert not set(names) & stored_names(node)


def test_a_runtime_that_serves_only_cri(node):
    first, second, volume = names = [f"reg.example/plain{number}:1" for number in range(3)]
    for name in names:
        add_image(node, name)
    node.add_pod("mounter")
    node.await_phase("mounter", "Running")
    # This containerd is too old to have an image as a volume, or to tell of a pin.
    hooks = {"ContainerStatus": lambda _: field(1, field(14, field(9, field(1, volume.encode()))))}
    socket = node.folder / "relay.sock"
    with relaying(socket, node.socket, hooks):
        node.restart_agent("--cri-socket", socket)
        node.until(lambda: "default/mounter" in (images(node).get(volume, {}).get("usedBy") or []))

        hooks["ListContainers"] = lambda reply: reply[:-1]
        [item] = node.delete("image", first, status=1).values()
        assert item["outcome"] == "refused" and "unknown" in item["reason"]
        node.until(lambda: images(node)[first]["inUse"] is None)
        del hooks["ListContainers"]

        pinned = field(1, field(1, images(node)[second]["id"].encode()) + b"\x40\x01")

        def pin_second(reply):
            hooks["ListImages"] = lambda listed: pinned + listed
            return reply

        hooks["RemoveImage"] = pin_second
        before = disk(node, "used")
        items = node.delete("image", *names, status=1)
        assert outcomes(items) == {first: "deleted", second: "refused", volume: "refused"}, str(
            items
        )
        assert set(names) & stored_names(node) == {second, volume}
        assert items[first]["freedBytes"] == pytest.approx(before - disk(node, "used"), abs=MIB / 8)
        node.restart_agent()


def test_time_unused_outlasts_a_restart_but_not_a_use_while_the_agent_is_down(node):
    name = "reg.example/idle:1"
    add_image(node, name)

    def restarted():
        node.start_agent()
        return node.until(lambda: images(node).get(name, {}).get("unusedSince"))

    node.stop_agent()
    first = restarted()
    await_second_after(first)
    node.stop_agent()
    assert restarted() == first

    node.stop_agent()
    node.add_pod("unseen", main={"image": name})
    node.await_phase("unseen", "Running")
    node.remove_pods("unseen")
    eventually(lambda: not node.ctr("containers", "list", "-q", f'image=="{name}"').stdout)
    restarted()
    node.until(lambda: images(node)[name]["unusedSince"] > first)


def test_only_a_dataset_that_no_pod_mounts_is_deleted(node):
    for name, (path, sub_path) in MOUNTS.items():
        add_dataset(node, name)
        add_reader(node, name, node.cache / path, sub_path)
    add_dataset(node, "spare")
    for name in MOUNTS:
        node.await_phase(name, "Running")
    paths = {name: str(node.cache / name) for name in (*MOUNTS, "spare")}

    def states():
        return {name: (it["status"], it["usageCount"]) for name, it in datasets(node).items()}

    items = node.delete("data", *(paths[name] for name in MOUNTS), status=1)
    for name in MOUNTS:
        item = items[paths[name]]
        assert item["outcome"] == "refused" and f"default/{name}" in item["reason"]
    node.expect(states, dict.fromkeys(MOUNTS, ("Used", 1)) | {"spare": ("Unused", 0)})

    add_reader(node, "parent", node.cache)
    node.await_phase("parent", "Running")
    [item] = node.delete("data", paths["spare"], status=1).values()
    assert item["outcome"] == "refused" and "default/parent" in item["reason"]
    node.expect(states, dict.fromkeys(MOUNTS, ("Used", 2)) | {"spare": ("Used", 1)})
    assert all((node.cache / name / "part/rows").stat().st_size == MIB for name in paths)

    node.stop_agent()
    node.remove_pods(*MOUNTS)
    node.start_agent()
    node.expect(
        lambda: {tuple(it["usedBy"] or []) for it in datasets(node).values()}, {("default/parent",)}
    )
    assert states() == dict.fromkeys(MOUNTS, ("Used", 2)) | {"spare": ("Used", 1)}
    node.remove_pods("parent")
    node.expect(lambda: {it["status"] for it in datasets(node).values()}, {"Unused"})
    assert states() == dict.fromkeys(MOUNTS, ("Unused", 2)) | {"spare": ("Unused", 1)}

    items = node.delete("data", *paths.values())
    assert outcomes(items) == dict.fromkeys(paths.values(), "deleted")
    assert all(MIB <= item["freedBytes"] < 1.1 * MIB for item in items.values())
    assert list(node.cache.iterdir()) == []
