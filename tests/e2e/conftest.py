import uuid

import pytest

from harness import Xpuview, eventually
from lab import running_lab
from objects import small_cluster
from postgres import Postgres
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


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as database:
        yield database


@pytest.fixture
def ledger_url(postgres):
    """Of a ledger that is not there yet."""
    return f"{postgres.url}?schema=s{uuid.uuid4().hex}"


@pytest.fixture(scope="session", autouse=True)
def kind_of_ledger(request):
    if request.config.getoption("ledger") == "postgres":
        Xpuview.postgres = request.getfixturevalue("postgres")


def pytest_configure(config):
    config.addinivalue_line("markers", "of_file: it holds only for a ledger in a file")


def pytest_addoption(parser):
    parser.addoption("--every", type=int, default=1, help="run only one test in so many")
    parser.addoption("--ledger", choices=("file", "postgres"), default="file")


def pytest_collection_modifyitems(config, items):
    if config.getoption("ledger") == "postgres":
        items[:] = [item for item in items if not item.get_closest_marker("of_file")]
    items[:] = items[:: config.getoption("every")]
