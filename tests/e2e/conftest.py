import pytest

from harness import Xpuview, eventually
from lab import running_lab
from objects import small_cluster
from served import Served


@pytest.fixture(scope="session")
def shared_lab():
    with running_lab(POD_ROUTES="1") as lab:
        yield lab


@pytest.fixture
def own_lab():
    """For a test that adds to the control plane."""
    with running_lab() as lab:
        yield lab


@pytest.fixture
def lab(shared_lab):
    """An empty cluster."""
    shared_lab.clear()
    return shared_lab


@pytest.fixture
def small_lab(lab):
    lab.load(small_cluster())
    return lab


@pytest.fixture
def xpuview(tmp_path):
    """With no kubeconfig."""
    return Xpuview(tmp_path)


@pytest.fixture
def admin(xpuview, lab):
    return xpuview.using(KUBECONFIG=lab.kubeconfig)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """A server of the demo, once it has read its exporters."""
    with Served(Xpuview(tmp_path_factory.mktemp("demo")), "--demo") as server:
        eventually(lambda: server.get("/v1/cards?uuid=GPU-de300bed")["items"])
        yield server


def pytest_addoption(parser):
    parser.addoption("--every", type=int, default=1, help="run only one test in so many")


def pytest_collection_modifyitems(config, items):
    items[:] = items[:: config.getoption("every")]
