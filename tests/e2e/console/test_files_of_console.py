"""The page and its files, as the server hands them out."""

import contextlib
import gzip
import re

import pytest

from harness import ROOT
from served import Served

BROWSER = {"Accept": "text/html,*/*"}


def fetch(server, path, **headers):
    with contextlib.closing(server.connect()) as connection:
        connection.request(
            "GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()}
        )
        reply = connection.getresponse()
        return reply, reply.read()


def files_of(page):
    return re.findall(r'(?:src|href)="(assets/[^"]+)"', page)


def test_each_page_is_the_same_and_allows_only_its_own_files(demo):
    page = demo.call("GET", "/")
    policy = dict(
        part.split(maxsplit=1) for part in page.headers["Content-Security-Policy"].split(";")
    )
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'", "'script'"}
    for path in ("/groups", "/nodes", "/nodes/h100-1?tab=data", "/jobs/vision%2Fx", "/cards/n/0"):
        reply = demo.call("GET", path)
        assert (reply.status, reply.text) == (200, page.text)


def test_what_is_no_page_is_not_found(demo):
    lost = demo.call("GET", "/nowhere", headers=BROWSER)
    assert (lost.status, lost.text) == (404, demo.call("GET", "/").text)
    for path in ("/nowhere", "/v1/nowhere", "/assets/none.js", "/assets/../index.html", "/assets/"):
        assert demo.get(path, 404)["error"]["code"] == "not-found"
    assert demo.call("POST", "/nodes", "").status == 404


def test_the_files_are_small_packed_and_cached(demo):
    names, packed_size = files_of(demo.call("GET", "/").text), 0
    assert {"assets/app.js", "assets/app.css"} <= set(names)
    for name in names:
        plain, text = fetch(demo, f"/{name}", Accept_Encoding="gzip;q=0, br")
        packed, body = fetch(demo, f"/{name}", Accept_Encoding="br, gzip")
        assert plain.getheader("Content-Encoding") is None
        assert text == (gzip.decompress(body) if packed.getheader("Content-Encoding") else body)
        packed_size += len(body)
        assert fetch(demo, f"/{name}", If_None_Match=plain.getheader("ETag"))[0].status == 304
        assert fetch(demo, f"/{name}", If_None_Match='W/"older"')[0].status == 200
    assert packed_size < 200_000


def test_only_the_consoles_answers_are_packed(demo):
    reply, body = fetch(demo, "/v1/cards", Accept_Encoding="gzip", Xpuview_Console="1")
    assert reply.getheader("Content-Encoding") == "gzip" and b"h100-1" in gzip.decompress(body)
    assert b"h100-1" in fetch(demo, "/v1/cards", Accept_Encoding="gzip")[1]


@pytest.mark.parametrize(
    "flags, settings",
    [(["--base-path", "tools/gpus/"], None), ([], {"server": {"basePath": "/tools/gpus"}})],
)
def test_under_a_base_path(xpuview, flags, settings):
    source = ("-f", ROOT / "tests/cases/whole/cluster.json")
    with Served(xpuview, *source, *flags, settings=settings) as server:
        assert server.logged("listening")["console"] == f"{server.url}/tools/gpus/"
        for path in ("/?group=a", "/tools/gpus?group=a"):
            assert server.call("GET", path).headers["Location"] == "/tools/gpus/?group=a"
        page = server.call("GET", "/tools/gpus/nodes/x").text
        assert '<base href="/tools/gpus/">' in page
        for path in (*files_of(page), "v1/nodes", "readyz", "metrics", "openapi.json"):
            assert server.call("GET", f"/tools/gpus/{path}").status == 200
        for path in ("/nodes", "/assets/app.js", "/tools/gpusx/nodes", "/tools/v1/nodes"):
            assert server.call("GET", path, headers=BROWSER).status == 404
        # Probes and agents need not know of it.
        through = xpuview.text("nodes --endpoint", f"{server.url}/tools/gpus")
        assert through == server.client.text("nodes")


@pytest.mark.parametrize("path", ['/a"b', "/a b", "/a/../b", "/a;b", "https://example.com", "/v1"])
def test_a_bad_base_path_is_refused(xpuview, path):
    words = "serve --demo --listen 127.0.0.1:0 --base-path"
    assert "the base path" in xpuview.error(words, path, status=2)


def test_a_developers_files_go_before_the_built_ones(xpuview):
    (xpuview.home / "app.js").write_text("// edited\n")
    with Served(xpuview.using(XPUVIEW_CONSOLE_DIR=xpuview.home), "--demo") as server:
        reply = server.call("GET", "/assets/app.js")
        assert (reply.text, reply.headers["Cache-Control"]) == ("// edited\n", "no-store")
