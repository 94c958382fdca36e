"""Deleting from a real node, through the console in a browser."""

from browser import playwright
from real_node import running_node
from test_real_disks import add_dataset, add_image, add_reader, datasets, images, stored_names


def test_what_is_unused_goes_and_what_is_used_stays(tmp_path):
    with running_node(tmp_path) as node:
        node.start_agent()
        for name in ("corpus", "old", "older"):
            add_dataset(node, name)
        add_image(node, "reg.example/old:1", "--layer", "own=2048")
        add_reader(node, "reader", node.cache / "corpus")
        node.await_phase("reader", "Running")
        node.expect(
            lambda: {
                name: (it["status"], bool(it["sizeBytes"])) for name, it in datasets(node).items()
            },
            {"corpus": ("Used", True), "old": ("Unused", True), "older": ("Unused", True)},
        )
        node.until(lambda: "reg.example/old:1" in images(node))

        playwright("lab/deleting.spec.ts", CONSOLE=node.server.url, CACHE=node.cache)

        assert [path.name for path in node.cache.iterdir()] == ["corpus"]
        stored = stored_names(node)
        assert "localhost/train:1" in stored and "reg.example/old:1" not in stored
