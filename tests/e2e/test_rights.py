"""Users whom a real API server allows only so much."""

from harness import by_name, table
from objects import assert_small_cluster, node, pod

LIST = ["list"]
NODES = (None, ["nodes", "resourceslices"], LIST)
OWN_PODS = ("vision", ["pods"], LIST)


def codes(answer):
    return {(warning["code"], warning["source"]) for warning in answer["warnings"]}


def test_one_namespace_gives_a_partial_answer_that_names_the_right(admin, small_lab):
    flags = ("--as", small_lab.user(NODES, OWN_PODS), "-n", "vision")
    answer = admin.json("nodes", *flags)
    nodes = by_name(answer["items"])
    assert nodes["gpu-a"]["cards"] == {
        "total": 4,
        "held": 2,
        "free": None,
        "unhealthy": 0,
        "exact": False,
    }
    assert nodes["gpu-b"]["cards"]["held"] is None
    assert nodes["gpu-a"]["partial"]
    (warning,) = answer["warnings"]
    assert warning["code"] == "partial"
    assert (
        "namespace vision" in warning["message"]
        and "`list pods` across the cluster" in warning["message"]
    )

    assert table(admin.text("nodes", *flags))[0]["HELD"] == ">=2"
    for command in ("top node", "top node -d gpu-a", "describe node gpu-a"):
        done = admin.run(command, *flags)
        assert "Partial" in done.stdout and "`list pods`" in done.stderr
    assert admin.json("top node", *flags)["gpuExclusiveNodes"][0]["partial"]


def test_a_tenant_without_nodes_still_sees_their_pods(admin, small_lab):
    flags = ("--as", small_lab.user(OWN_PODS), "-n", "vision")
    answer = admin.json("pods -A", *flags)
    (train,) = answer["items"]
    assert (train["name"], train["share"], train["requests"]) == (
        "train",
        None,
        {"nvidia.com/gpu": "2"},
    )
    assert {("partial", "pods"), ("forbidden", "nodes")} <= codes(answer)

    done = admin.run("top node", *flags)
    assert done.stdout.splitlines()[1].split()[:6] == ["gpu-a", "N/A", "N/A", "N/A", "N/A", "N/A"]
    assert "`list nodes`" in done.stderr


def test_without_pods_held_and_free_are_unknown(admin, small_lab):
    answer = admin.json("nodes --as", small_lab.user(NODES))
    assert answer["items"][0]["cards"] == {
        "total": 4,
        "held": None,
        "free": None,
        "unhealthy": 0,
        "exact": False,
    }
    assert codes(answer) == {("forbidden", "pods")}


def test_nodes_and_pods_are_enough(admin, small_lab):
    user = small_lab.user((None, ["nodes", "pods"], LIST))
    assert_small_cluster(admin.items("nodes --as", user))
    done = admin.run("describe node gpu-a --as", user)
    assert done.stdout.endswith("Events:      N/A\n")
    assert "`list events`" in done.stderr


def test_no_rights_is_an_error_that_names_them(admin, small_lab):
    message = admin.error("top node --context tenant")
    assert "`list nodes`" in message and "`list pods`" in message and "administrator" in message
    assert "`list pods` in namespace default" in admin.error("pods --context tenant")


def test_a_watch_names_its_own_right(admin, small_lab):
    with admin.follow("pods -w -n vision --as", small_lab.user(NODES, OWN_PODS)) as watch:
        watch.expect("^xpuview: the right to `watch pods`")
        assert watch.process.wait() == 1


def test_a_refusal_is_not_reported_as_absence(admin, small_lab):
    flags = ("--as", small_lab.user(OWN_PODS), "-n", "vision")
    for command in ("nodes -l pool=train", "top node -m e", "describe node/gpu-a", "nodes gpu-b"):
        assert "cannot tell without the nodes" in admin.error(command, *flags)
    assert (
        "whether there is a node named gpu-b"
        in admin.run("nodes gpu-a gpu-b", *flags, status=1).stderr
    )


def test_unseen_dra_cards_are_not_unheld(admin, lab):
    claims = [{"name": "card", "resourceClaimName": "card"}]
    lab.load(
        [node("a", labels={"nvidia.com/gpu.count": "2"}), pod("p", "a", resourceClaims=claims)]
    )
    user = lab.user((None, ["nodes", "pods"], LIST))
    assert admin.items("nodes --as", user)["a"]["cards"]["held"] is None
    assert admin.items("pods --as", user)["p"]["share"] is None


def test_a_share_is_the_same_however_the_pod_is_selected(admin, lab):
    memory, core = "aliyun.com/gpu-mem", "aliyun.com/gpu-core.percentage"
    meta = {"annotations": {"ALIYUN_COM_GPU_MEM_IDX": "0"}}
    lab.load(
        [
            node("a", resources={memory: 20, core: 100, "aliyun.com/gpu-count": 1}),
            pod(
                "big",
                "a",
                limits={memory: 18, core: 10},
                namespace="vision",
                meta=meta | {"labels": {"job": "big"}},
            ),
            pod("hot", "a", limits={memory: 2, core: 90}, meta=meta),
        ]
    )
    for selection in ("-A", "-n vision", "-A big", "-A -l job=big"):
        assert admin.items(f"pods {selection}")["big"]["share"] == 0.5
    with admin.follow("pods -n vision -w -o json") as watch:
        assert '"share":0.5' in watch.expect("big")
    answer = admin.json("pods -n vision --as", lab.user(NODES, OWN_PODS))
    assert "smaller than shown" in answer["warnings"][0]["message"]
