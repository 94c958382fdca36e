"""The settings file."""

import pytest

from harness import ROOT
from objects import listing, node, pod
from records import HAMI_NODE, HAMI_POD, claim, csv_register, device, resource_slice

CLUSTER = [
    node("own", resources={"example.com/npu": 4}, labels={"example.com/product": "X200"}),
    pod("a", "own", limits={"example.com/npu": 1}),
    node(
        "renamed",
        resources={"corp.example/vgpu": 20},
        notes={HAMI_NODE: csv_register("GPU-a", "GPU-b")},
    ),
    pod("b", "renamed", limits={"corp.example/vgpu": 1}, notes={HAMI_POD: "GPU-a,NVIDIA,6144,0:;"}),
    node("sliced", resources={"corp.example/vgpu": 8}, labels={"nvidia.com/gpu.replicas": 4}),
    pod("c", "sliced", limits={"corp.example/vgpu": 1}),
    node("intel-shared", resources={"gpu.intel.com/xe": 10}, labels={"pool": "video"}),
    node("intel-whole", resources={"gpu.intel.com/xe": 2}),
    node("ascend", resources={"huawei.com/Ascend310P": 16}),
    pod("d", "ascend", limits={"huawei.com/Ascend310P": 2}),
    node("dra"),
    resource_slice("dra", device("chip-0"), device("chip-1"), driver="accel.example.com"),
    claim("e", "dra", "chip-1", driver="accel.example.com"),
    pod("waits", None, limits={"example.com/npu": 4}, phase="Pending"),
]
SETTINGS = """\
version: 1
resources:
- name: example.com/npu
  vendor: Example
  model: X100  # Where the label is missing.
  modelLabel: example.com/product
  memory: 32Gi
- {name: corp.example/vgpu, sameAs: nvidia.com/gpu}
- {name: gpu.intel.com/xe, nodes: pool=video, unitsPerCard: 5}
- {name: huawei.com/Ascend310P, unitsPerCard: 8}
drivers:
- {name: accel.example.com, vendor: example}
"""
EXPECTED = {
    "own": [4, 1],
    "renamed": [2, 0.25],
    "sliced": [2, 0.25],
    "intel-shared": [2, 0],
    "intel-whole": [2, 0],
    "ascend": [2, 0.25],
    "dra": [2, 1],
}


def figures(xpuview, *more):
    return {
        name: [item["cards"]["total"], item["cards"]["held"]]
        for name, item in xpuview.items("nodes", *more).items()
    }


def settings(xpuview, text=SETTINGS, encoding="utf-8"):
    (xpuview.home / "settings.yaml").write_bytes(text.encode(encoding))
    return "--settings", "settings.yaml"


def test_declared_resources_and_drivers_are_counted(admin, lab):
    lab.load(CLUSTER)
    assert figures(admin)["own"] == figures(admin)["dra"] == [0, 0]
    flags = settings(admin)
    assert figures(admin, *flags) == figures(admin, *flags, *admin.save(*CLUSTER)) == EXPECTED
    assert figures(admin.using(XPUVIEW_SETTINGS="settings.yaml")) == EXPECTED
    card = admin.json("cards --vendor example --node own", *flags)["items"][0]
    assert (card["model"], card["memoryTotalBytes"]) == ("X200", 32 << 30)
    assert admin.items("pods", *flags)["c"]["requests"] == {"corp.example/vgpu": "1"}
    assert admin.json("free --model x200", *flags)["items"][0]["pending"]["cards"] == 4
    assert "own" in admin.text("top node -m example", *flags)


def test_a_snapshot_carries_them(xpuview):
    source = (*settings(xpuview), *xpuview.save(*CLUSTER))
    xpuview.run("snapshot snap.json", *source)
    assert figures(xpuview, "-f", "snap.json") == EXPECTED
    xpuview.run("snapshot --anonymize snap.json", *source)
    assert list(figures(xpuview, "-f", "snap.json").values()) == [
        EXPECTED[name] for name in sorted(EXPECTED)
    ]
    assert "video" not in (xpuview.home / "snap.json").read_text()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(xpuview, encoding):
    assert (
        figures(
            xpuview,
            *settings(xpuview, SETTINGS.replace("\n", "\r\n"), encoding),
            *xpuview.save(*CLUSTER),
        )
        == EXPECTED
    )


def test_an_empty_file_declares_nothing(xpuview):
    assert figures(
        xpuview,
        *settings(xpuview, "# Nothing yet.\n"),
        *xpuview.save(node("n", 1), listing("Pod", [])),
    ) == {"n": [1, 0]}


def test_units_that_do_not_divide_are_unknown(xpuview):
    flags = settings(xpuview, "resources: [{name: gpu.intel.com/xe, unitsPerCard: 4}]")
    assert figures(xpuview, *flags, *xpuview.save(*CLUSTER))["intel-shared"][0] is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version: 2\nnew: 1", "this xpuview reads 1, not 2"),
        ("resource: []", "no key 'resource'. The keys are: currency, drivers, groups"),
        ("prices: [{model: h100, perHour: $2}]", "'$2' is not an amount"),
        ("prices: [{model: h100, perHour: 2}, {model: H100, perHour: 3}]", "H100 is given twice"),
        ("prometheus: {tokenFile: t}", "need a url"),
        ("prometheus: {headers: {X-Api-Key: k}}", "need a url"),
        ("prometheus: {url: h, filter: prod}", "prometheus: the filter: 'prod' is not"),
        ("resources: {name: a/b}", "should be a list"),
        ("resources: [a/b]", "entry 1: it should be a mapping"),
        ("resources: [{name: a/b}]", "needs a vendor"),
        ("resources: [{vendor: v}]", "needs a name"),
        ("resources: [{name: cpu, vendor: v}]", "cpu is no accelerator"),
        ("resources: [{name: a/b, sameAs: c/d}]", "'c/d' is not another resource that is built in"),
        ("resources: [{name: a/b, sameAs: nvidia.com/gpu, unitsPerCard: 2}]", "follow from"),
        ("resources: [{name: a/b, vendor: v, memory: 80}]", "'80' is not the size of a card"),
        ("resources: [{name: a/b, vendor: v, unitsPerCard: 0.5}]", "not a whole number"),
        ("resources: [{name: a/b, vendor: v, nodes: 'a in b'}]", "nodes: bad label selector"),
        (
            "resources: [{name: a/b, vendor: v}, {name: a/b, vendor: w}]",
            "entry 2: an earlier entry",
        ),
        ("drivers: [{name: a.b}]", "needs a vendor"),
        ("drivers: [{name: a.b, vendor: v}, {name: a.b, vendor: w}]", "a.b is given twice"),
        ("resources: [{name: a.com/x/y, vendor: v}]", "needs a name"),
        (
            "resources:\n- name: nvidia.com/gpu\n  unitsPerCard:",
            "settings.yaml: resources: entry 1: unitsPerCard has no value",
        ),
        ("resources:\n\t- name: a", "line 2"),
        ("apiVersion: v1\nkind: Config", "not a settings file"),
    ],
)
def test_a_mistake_is_named(xpuview, text, cause):
    message = xpuview.error("nodes --demo", *settings(xpuview, text))
    assert "settings.yaml" in message and cause in message


def test_a_missing_file_is_an_error(xpuview):
    assert "absent.yaml" in xpuview.using(XPUVIEW_SETTINGS="absent.yaml").error("nodes --demo")


@pytest.mark.parametrize("folder", ["settings-v1"])
def test_a_file_of_each_released_format_still_counts(xpuview, folder):
    path = ROOT / "tests/formats" / folder / "settings.yaml"
    assert figures(xpuview, "--settings", path, *xpuview.save(*CLUSTER)) == EXPECTED
