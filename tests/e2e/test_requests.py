"""What xpuview asks of the API server, by the server's own audit log."""

from urllib.parse import unquote

from objects import assert_small_cluster, node, pod

UNFINISHED = "status.phase!=Succeeded,status.phase!=Failed"
SLICES = "/apis/resource.k8s.io/v1/resourceslices?resourceVersion=0"


def asked(lab, action):
    return sorted(unquote(entry["requestURI"]) for entry in lab.requests(action))


def test_top_node_lists_once_from_the_cache(admin, small_lab):
    assert asked(small_lab, lambda: admin.run("top node")) == [
        "/api/v1/nodes?resourceVersion=0",
        f"/api/v1/pods?resourceVersion=0&fieldSelector={UNFINISHED}",
        SLICES,
    ]


def test_one_node_means_its_pods_and_the_unbound_ones(admin, small_lab):
    assert asked(small_lab, lambda: admin.run("top node gpu-a")) == [
        "/api/v1/nodes?resourceVersion=0&fieldSelector=metadata.name=gpu-a",
        f"/api/v1/pods?resourceVersion=0&fieldSelector=spec.nodeName=,{UNFINISHED}",
        f"/api/v1/pods?resourceVersion=0&fieldSelector=spec.nodeName=gpu-a,{UNFINISHED}",
        f"{SLICES}&fieldSelector=spec.nodeName=",
        f"{SLICES}&fieldSelector=spec.nodeName=gpu-a",
    ]


def test_the_pods_of_a_namespace_need_only_their_nodes(admin, small_lab):
    assert asked(small_lab, lambda: admin.run("pods -n vision -l job=train --no-metrics")) == [
        "/api/v1/namespaces/vision/pods?resourceVersion=0&labelSelector=job=train",
        "/api/v1/nodes?resourceVersion=0&fieldSelector=metadata.name=gpu-a",
        f"{SLICES}&fieldSelector=spec.nodeName=",
        f"{SLICES}&fieldSelector=spec.nodeName=gpu-a",
    ]


def test_consistent_pages_a_fresh_list(admin, lab):
    lab.load([node("a", 8), *(pod(f"web-{i:03}", "a") for i in range(500)), pod("zebra", "a", 3)])
    pages = [uri for uri in asked(lab, lambda: admin.run("nodes --consistent")) if "/pods" in uri]
    assert len(pages) == 2 and all(
        "limit=500" in uri and "resourceVersion" not in uri for uri in pages
    )
    assert admin.items("nodes --consistent")["a"]["cards"]["held"] == 3


def test_a_name_cannot_add_to_a_selector(admin, small_lab):
    for name in ("gpu-a,metadata.name!=x", "gpu-a&watch=true", "../pods", "a\\"):
        assert f"no node named {name}" in admin.error("top node", name)
    assert_small_cluster(admin.items("nodes gpu-a node/gpu-b gpu-a"))


def test_the_server_and_a_file_select_labels_alike(admin, small_lab):
    saved = admin.home / "cluster.json"
    saved.write_text(small_lab.kubectl("get", "nodes,pods", "-A", "-o", "json"))
    for selector, names in {
        "pool=train": ["gpu-a"],
        "pool notin (train, other)": ["gpu-b"],
        "!nvidia.com/gpu.product,pool": ["gpu-b"],
        "zone!=a": ["gpu-a", "gpu-b"],
    }.items():
        assert list(admin.items("nodes -l", selector)) == names
        assert list(admin.items("nodes -l", selector, "-f", saved)) == names
