"""A browser's login, and what the console's routes show a tenant."""

from http.cookies import SimpleCookie

import pytest

import openapi
from callers import PROXY, Account, refusal
from harness import eventually
from scrapes import codes, pick
from series import card_uuid


def session(server, method="GET", path="/v1/session", body=None, **more):
    return openapi.check(method, path, server.call(method, path, body, **more))


def cookies_of(reply):
    jar = SimpleCookie()
    for line in reply.headers.get_all("Set-Cookie", []):
        jar.load(line)
    return jar


def sign_in(server, token):
    """The headers that the browser sends from then on."""
    reply = session(server, "POST", body={"token": token})
    assert reply.status == 200, reply.text
    sent = "; ".join(f"{name}={one.value}" for name, one in cookies_of(reply).items())
    return {"Cookie": f"other=1; {sent}", "Xpuview-Console": reply.json["key"]}


def test_the_page_needs_no_login_and_says_how_to_get_one(guarded, forgetful, unguarded):
    assert (guarded.code("/nodes"), guarded.code("/assets/app.js")) == (200, 200)
    keys = ("user", "signIn", "canRead", "signedIn", "readOnly", "cluster")
    assert pick(session(guarded).json, *keys) == (None, "token", False, False, True, None)
    assert pick(session(forgetful).json, *keys) == (None, "token", True, False, True, "default")
    assert pick(session(unguarded).json, *keys[:5]) == ("operator", "none", True, False, False)
    proxied = session(guarded.called_from(PROXY), headers={"X-Forwarded-User": "ada"}).json
    assert pick(proxied, "user", "signedIn", "canSignOut", "seesAll") == ("ada", True, False, False)
    assert [session(one).json["groups"] for one in (guarded, forgetful)] == [None, ["default"]]
    assert unguarded.code("/v1/session", "POST", {"token": "any"}) == 400


def test_the_cookie_is_kept_from_scripts_and_other_sites(guarded, tenant):
    reply = session(guarded, "POST", body={"token": f" Bearer {tenant}\n"})
    (cookie,) = cookies_of(reply).values()
    assert pick(cookie, "httponly", "secure", "samesite", "path") == (True, True, "Strict", "/v1")
    assert tenant[-20:] not in f"{reply.headers}{reply.text}{guarded.log_path.read_text()}"


def test_the_cookie_has_the_tokens_rights_only_with_its_key(guarded, forgetful, tenant, overseer):
    ours, theirs = sign_in(guarded, tenant), sign_in(guarded, overseer)
    assert session(guarded, headers=theirs).json["seesAll"]
    assert pick(session(guarded, headers=ours).json, "seesAll", "canSignOut") == (False, True)
    assert guarded.code("/v1/pods?namespace=rival", headers=ours) == 403
    # Another replica, or this one after a restart.
    assert forgetful.code("/v1/pods?namespace=rival", headers=theirs) == 200
    name, _, value = theirs["Cookie"].rpartition("-0=")
    garbled = f"{name}-0={value[:40]}{'B' if value[40] == 'A' else 'A'}{value[41:]}"
    for forged in (
        {"Cookie": theirs["Cookie"]},
        {"Xpuview-Console": theirs["Xpuview-Console"]},
        theirs | {"Xpuview-Console": "1"},
        theirs | {"Xpuview-Console": ours["Xpuview-Console"]},
        theirs | {"Cookie": garbled},
        theirs | {"Cookie": f"{name}-0=%%%"},
    ):
        assert guarded.code("/v1/nodes", headers=forged) == 401
        assert guarded.code("/v1/faults/clear?name=whole", "POST", "", headers=forged) == 401


def test_another_site_can_neither_act_nor_sign_in(guarded, overseer):
    foreign = sign_in(guarded, overseer) | {"Origin": "https://elsewhere.example"}
    for path in ("/v1/session", "/v1/session/end", "/v1/delete/images?node=whole&name=x"):
        reply = guarded.call("POST", path, {"token": overseer}, headers=foreign)
        assert refusal(reply) == (403, "origin-refused")


@pytest.mark.parametrize(
    "body, status",
    [({"token": "wrong"}, 401), ({"token": "a\nb"}, 401), ({"token": "x" * 11_000}, 400)]
    + [(body, 400) for body in ({"token": ""}, {"token": 5}, "[", "")],
)
def test_a_bad_token_leaves_no_cookie(guarded, body, status):
    reply = session(guarded, "POST", body=body)
    assert (reply.status, len(cookies_of(reply))) == (status, 0)


def test_signing_out_or_the_tokens_end_removes_the_cookie(cluster, forgetful):
    account = Account(cluster)
    browser = sign_in(forgetful, account.token)

    def ends_it(reply):
        (cookie,) = cookies_of(reply).values()
        return cookie["max-age"] == "0" and pick(reply.json, "user", "canRead") == (None, True)

    assert ends_it(session(forgetful, "POST", "/v1/session/end", "", headers=browser))
    cluster.api.call("DELETE", account.path)
    eventually(lambda: forgetful.code("/v1/nodes", headers=browser) == 401)
    assert ends_it(session(forgetful, headers=browser))


def test_the_consoles_routes_name_no_other_tenant(guarded, tenant, overseer, secrets):
    eventually(lambda: guarded.get("/v1/overview", token=overseer)["totals"]["measured"])
    paths = ["overview", "map", "trends", "trends/node?node=whole", "trends/node?node=shared"]
    paths += [f"search?q={text}" for text in ("riv", "al-", "train", card_uuid("whole", 1))]
    paths += [f"search?q={secrets.uids['rival-pod'][:8]}", "trends/job?job=both"]
    paths += [f"{view}?match=rival&offset=0" for view in ("nodes", "cards", "pods", "sources")]
    ours, theirs = (
        {path: guarded.call("GET", f"/v1/{path}", token=token) for path in paths}
        for token in (tenant, overseer)
    )
    assert {path for path, reply in ours.items() if reply.status != 200} == set()
    assert {path for path, reply in ours.items() if secrets.find(reply.text)} == set()
    assert {"overview", "search?q=riv", "search?q=al-", "search?q=train"} <= {
        path for path, reply in theirs.items() if secrets.find(reply.text)
    }
    assert {ours[path].headers["Xpuview-Total"] for path in paths if "match" in path} == {"0"}
    assert ours["overview"].json["totals"] == theirs["overview"].json["totals"]
    assert {row["namespace"] for row in ours["overview"].json["topWorkloads"]} == {"vision"}
    for path in ("overview", "search?q=train"):
        assert "restricted" in set(codes(ours[path].json)) - set(codes(theirs[path].json))
    assert guarded.code("/v1/trends/job?job=rival/train", token=tenant) == 404
    for path in paths:
        assert guarded.code(f"/v1/{path}") == 401
