"""The console in a browser. The tests of a real node and of tenants are beside their labs."""

import pytest

from browser import playwright
from harness import ROOT
from objects import event, node, pod
from reports import Reporter, sample
from served import Served
from troubles import await_faults, with_conditions, xid

SPECS = ROOT / "web/tests"
MARKUP = """<img src=x onerror="document.title='ran'"><script>alert(1)</script>&amp;</td>"""


@pytest.mark.parametrize(
    "spec",
    ["unit", *(str(path.relative_to(SPECS)) for path in sorted(SPECS.glob("demo/*.spec.ts")))],
)
def test_on_the_demo(spec):
    playwright(spec)


def test_the_clusters_text_stays_text(admin, lab):
    notes = {"xpuview/server-model": MARKUP, "xpuview/switch-name": MARKUP}
    odd = with_conditions(node("odd", 1, notes=notes), ("GpuXidError", "True", "Xid", MARKUP))
    lab.load([odd, pod("train", "odd", 1), event("trouble", "odd", MARKUP)])
    groups = [{"name": "default", "tags": [MARKUP]}]
    with Served(admin, "--no-metrics", settings={"groups": groups}) as server:
        agent = Reporter(server, "odd", cards=[sample(0)]).report()
        agent.tell(xid(79, 0, details=MARKUP))
        await_faults(server, [("odd",), ("odd",)], "node")
        playwright("lab/markup.spec.ts", CONSOLE=server.url, MARKUP=MARKUP)


def test_it_follows_the_cluster_and_says_when_it_has_lost_it(xpuview, own_lab):
    own_lab.load([node("gpu-a", 8)])
    xpuview.save(pod("train", "gpu-a", 3, namespace="kube-system"), name="pod.json")
    with Served(xpuview.using(KUBECONFIG=own_lab.kubeconfig), "--no-metrics") as server:
        playwright(
            "lab/live.spec.ts",
            CONSOLE=server.url,
            LAB=own_lab.folder,
            POD=xpuview.home / "pod.json",
        )
