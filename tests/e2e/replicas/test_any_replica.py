"""Each replica takes reports and writes, and gives the full answer."""

import ssl
import time
from concurrent.futures import ThreadPoolExecutor

from harness import eventually
from lives import report_requests, run, submit
from objects import node, pod
from outages import a10_node
from receiver import self_signed
from replicas import Replica, replicas
from reports import ROUTE, Reporter, assignment, devices, sample
from scrapes import codes
from troubles import xid

STEADY = {"lease": "5m"}


def same_on_all(servers, path):
    def agreed():
        first, *others = (server.get(path)["items"] for server in servers)
        return all(other == first for other in others) and first

    return eventually(agreed)


def free_on(server, name):
    return server.get(f"/v1/nodes?name={name}")["items"][0]["cards"]["free"]


def test_what_one_is_told_all_know_and_the_next_leader_keeps(admin, lab, ledger_url):
    lab.load([a10_node("n")])
    train = run(lab.api, submit(lab.api, pod("train", "n", 1)))
    cards = [sample(index, busy=0.5) for index in range(8)]
    offered = devices([card["uuid"] for card in cards], assignment(train, "GPU-3"))
    with replicas(3, admin, ledger_url, **STEADY) as servers, ThreadPoolExecutor() as pool:
        leader, second, third = servers
        agent = Reporter(second, "n", cards=cards, devices=offered, allowsDelete=True).report()
        agent.server = third
        agent.tell(xid(79, 1, 1))
        for server in servers:
            eventually(lambda it=server: free_on(it, "n") == 6)
        listed = same_on_all(servers, "/v1/cards")
        assert [(it["uuid"], it["busy"]) for it in listed if it["holders"]] == [("GPU-3", 0.5)]
        eventually(lambda: third.status_of("default/train")["gpus"][0]["uuid"] == "GPU-3")

        request = {"id": "order-17", "status": "COMPLETED"}
        assert report_requests(third, "default/train", request).status == 200
        assert second.get("/status/order-17")["gpus"][0]["uuid"] == "GPU-3"
        assert report_requests(third, "default/nobody", request).status == 404
        third.client.run("clear n")
        for server in servers:
            eventually(lambda it=server: free_on(it, "n") == 7)

        done = pool.submit(second.client.json, "delete image old --node n --yes")
        (order,) = eventually(lambda: agent.post(wait=5).json.get("orders"))
        item = {"name": "old", "outcome": "deleted", "freedBytes": 4096, "at": int(time.time())}
        agent.tell(
            {"deletion": {"order": order["id"], "kind": "image", "items": [item], "done": True}}
        )
        assert done.result()["freedBytes"] == 4096
        assert [it["outcome"] for it in same_on_all(servers, "/v1/audit")] == ["deleted"]

        leader.stop()
        reply = eventually(lambda: (it := agent.post(devices=None)).status == 200 and it)
        assert reply.json["lacks"] == ["kubelet"]
        assert same_on_all([second, third], "/v1/cards")[3]["holders"][0]["pod"] == "train"
        assert "lacks" not in agent.post().json


def test_a_new_replica_is_ready_once_it_has_every_agent(xpuview, ledger_url):
    names = [f"n{number}" for number in range(250)]
    flags = xpuview.save(*(node(name, 1) for name in names))
    with Replica(xpuview, ledger_url, *flags, **STEADY) as leader:
        for name in names:
            Reporter(leader, name, cards=[sample(0, busy=0.25, uuid=f"GPU-{name}")]).report()
        with Replica(xpuview, ledger_url, *flags, **STEADY) as follower:
            cards = follower.get("/v1/cards?limit=1000")["items"]
            assert {(it["uuid"], it["busy"]) for it in cards} == {
                (f"GPU-{it}", 0.25) for it in names
            }
            leader.kill()
            eventually(lambda: "unavailable" in codes(follower.get("/v1/nodes")))
            assert Reporter(follower, "n0").post().status == 503


def test_over_tls_the_leader_checks_tokens_and_its_certificate_may_change(admin, lab, ledger_url):
    lab.load([a10_node("n")])
    certificate, key = self_signed(admin.home, "tls")
    flags = ("--auth-tokens", "--tls-cert", certificate, "--tls-key", key)
    with replicas(2, admin, ledger_url, *flags, authority=certificate, **STEADY) as (leader, other):
        assert other.call("POST", "/v1/faults/clear?name=n").status == 401
        assert other.call("POST", "/v1/faults/clear?name=n", token="tenant-token").status == 403
        assert other.call("POST", "/v1/retire?name=n", token="admin-token").status == 404
        self_signed(admin.home, "tls")
        ssl.get_server_certificate(("127.0.0.1", leader.port))
        leader.logged("read a new TLS certificate")
        eventually(
            lambda: other.call("POST", "/v1/retire?name=n", token="admin-token").status == 404
        )


def test_a_follower_speaks_only_to_the_certificate_on_record(xpuview, ledger_url, postgres):
    certificate, key = self_signed(xpuview.home, "tls")
    flags = (*xpuview.save(node("n", 1)), "--tls-cert", certificate, "--tls-key", key)
    with replicas(2, xpuview, ledger_url, *flags, authority=certificate, **STEADY) as servers:
        schema = ledger_url.split("=")[1]
        assert Reporter(servers[1], "n").post().status == 200
        postgres.sql(
            f"CREATE FUNCTION {schema}.spoil() RETURNS trigger LANGUAGE plpgsql AS "
            "'BEGIN NEW.certificate_digest = md5(''other''); RETURN NEW; END';"
            f"CREATE TRIGGER spoil BEFORE UPDATE ON {schema}.leaders "
            f"FOR EACH ROW EXECUTE FUNCTION {schema}.spoil()"
        )
        eventually(lambda: Reporter(servers[1], "n").post().status == 503)


def test_nobody_else_passes_for_a_replica(admin, lab, ledger_url):
    lab.load([a10_node("n")])
    proxy = ("--trusted-proxy", "198.51.100.7/32", "--auth-tokens")
    posing = {"Xpuview-Relay-Peer": "198.51.100.7", "X-Forwarded-User": "admin"}
    with replicas(2, admin, ledger_url, *proxy, **STEADY) as servers:
        for server in servers:
            assert server.call("POST", "/v1/faults/clear?name=n", headers=posing).status == 401
            assert server.call("GET", "/v1/replica/agents", token="admin-token").status == 404
            for secret in ("", "0" * 32):
                guess = posing | {"Xpuview-Relay-Secret": secret, "Xpuview-Relay-Access": "guarded"}
                assert server.call("GET", "/v1/replica/agents", headers=guess).status == 503


def test_a_leader_without_logins_takes_nothing_from_a_replica_with_them(admin, lab, ledger_url):
    lab.load([a10_node("n")])
    with Replica(admin, ledger_url, **STEADY):
        guarded = Replica(admin, ledger_url, "--auth-tokens", **STEADY).start(ready=False)
        try:
            assert "Set all alike" in guarded.logged("cannot follow the leader")["detail"]
            assert guarded.call("POST", ROUTE, Reporter(guarded, "n").body()).status == 500
            assert guarded.call("GET", "/readyz").status == 503
        finally:
            guarded.kill()
