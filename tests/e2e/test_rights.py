"""Users whom a real API server allows only so much."""

from harness import by_name, table
from objects import assert_small_cluster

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
        watch.expect("`watch (pods|nodes)`")
        assert watch.process.wait() == 1
