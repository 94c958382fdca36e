"""Readings from a real Prometheus that scrapes stand-in exporters."""

import base64
import contextlib
import json
import time
from datetime import datetime
from types import SimpleNamespace
from urllib.parse import quote

import pytest

from exporter import Exporter, Reply, hang, redirect, refusing_address
from gateway import gateway
from objects import node, pod
from prometheus import PASSWORD, USER, Certificate, Guard, Prometheus, Target
from readings import (
    MEASURED,
    assert_measured,
    complaints,
    exporter_pod,
    measured,
    measured_cluster,
    measured_samples,
    unmeasured,
)
from series import MIB, as_scraped, card_uuid, dcgm, exporter_target, exposition, holder, npu

TOKEN = "t0ken-5ecret"
MANY = [f"gpu-{number}" for number in range(40)]


def in_cluster(name):
    return "--prometheus-filter", f"cluster={name}"


def of_other_cards(samples):
    return [one._replace(labels=one.labels | {"UUID": f"{one.labels['UUID']}0"}) for one in samples]


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """`plain` holds a cluster for each case. `basic` and `mutual` hold one, behind a login."""
    with contextlib.ExitStack() as stack:

        def target(cluster, samples, on="gpu-a", app="nvidia-dcgm-exporter", honor=False, **more):
            address = (
                stack.enter_context(Exporter(exposition(samples))).address
                if samples
                else stack.enter_context(refusing_address())
            )
            labels = exporter_target(on, address, app) | {"cluster": cluster} | more
            return Target(address, labels, honor_labels=honor)

        usual = target("prod", measured_samples())
        chips = [*npu(0, 70, "infer"), *npu(1, 0)]
        targets = [
            usual,
            target("honoured", measured_samples(), honor=True),
            target("twice", measured_samples()),
            target("twice", measured_samples(), honor=True, job="kubernetes-pods"),
            target("staging", of_other_cards(measured_samples(12))),
            target("ascend", chips, "npu-a", "npu-exporter"),
            target("ascend-honoured", chips, "npu-a", "npu-exporter", honor=True),
            target("broken", measured_samples()),
            target("broken", None, "gpu-b"),
            target("many", [one for on in MANY for card in range(8) for one in dcgm(on, card, 9)]),
        ]
        folder = tmp_path_factory.mktemp("certificates")
        server, client, stranger = (
            Certificate.make(folder, name) for name in ("server", "client", "stranger")
        )
        plain = stack.enter_context(Prometheus(targets))
        basic = stack.enter_context(Prometheus([usual], guard=Guard(server)))
        mutual = stack.enter_context(Prometheus([usual], guard=Guard(server, client)))
        yield SimpleNamespace(
            plain=plain.wait(down=1),
            basic=basic.wait(),
            mutual=mutual.wait(),
            trust=("--prometheus-ca", server.certificate),
            client=client,
            stranger=stranger,
        )


@pytest.fixture
def source(xpuview):
    return xpuview.save(*measured_cluster(), exporter_pod("gpu-a"))


@pytest.fixture
def plain(servers):
    return "--prometheus", servers.plain.url


@pytest.fixture
def with_token(servers):
    with Exporter(gateway(servers.plain.address, {"Authorization": f"Bearer {TOKEN}"})) as front:
        yield front


@pytest.mark.parametrize("cluster", ["prod", "honoured", "twice"])
def test_however_it_is_scraped_a_card_has_one_reading(xpuview, source, plain, cluster):
    flags = (*source, *plain, *in_cluster(cluster))
    answer = xpuview.json("cards", *flags)
    assert (measured(answer), complaints(answer), answer["unplaced"]) == (MEASURED, {}, [])
    card = answer["items"][0]
    figures = {"busy": 0.87, "memoryUsedBytes": 20000 * MIB}
    figures |= {"temperatureCelsius": 40, "powerWatts": 100.5}
    assert {key: card[key] for key in figures} == figures
    assert (card["uuid"], card["memoryTotalBytes"]) == (card_uuid("gpu-a", 0), 24576 * MIB)
    assert "dcgm" in card["exporter"]
    assert datetime.fromisoformat(card["measuredAt"]).tzinfo

    pods = xpuview.items("pods -A --all", *flags)
    assert {key: pods["train"][key] for key in figures} == figures
    assert len(pods["train"]["usage"]) == 1
    assert pods["nvidia-dcgm-exporter-gpu-a"]["busy"] is None


@pytest.mark.parametrize("cluster", ["ascend", "ascend-honoured"])
def test_series_that_name_no_node_are_on_their_exporters(xpuview, plain, cluster):
    source = xpuview.save(
        node("npu-a", resources={"huawei.com/Ascend910": 2}),
        pod("infer", "npu-a", limits={"huawei.com/Ascend910": 1}),
        exporter_pod("npu-a", "npu-exporter"),
    )
    answer = xpuview.json("cards", *source, *plain, *in_cluster(cluster))
    assert measured(answer) == {("npu-a", 0): (0.7, ["infer"]), ("npu-a", 1): (0, [])}
    assert answer["items"][0]["memoryUsedBytes"] == 4096 * MIB


def test_a_series_of_a_pod_that_is_gone_makes_no_holder(xpuview, plain):
    source = xpuview.save(measured_cluster()[0], exporter_pod("gpu-a"))
    answer = xpuview.json("cards", *source, *plain, *in_cluster("prod"))
    assert measured(answer) == {("gpu-a", 0): (0.87, []), ("gpu-a", 1): (0, [])}


@pytest.mark.parametrize(
    ("matchers", "busy"),
    [
        ("cluster=staging", 0.12),
        ('cluster="prod"', 0.87),
        ('cluster=~"prod|staging",cluster!=prod', 0.12),
    ],
)
def test_the_filter_tells_clusters_with_the_same_node_names_apart(
    xpuview, source, plain, matchers, busy
):
    answer = xpuview.json("cards", *source, *plain, "--prometheus-filter", matchers)
    assert measured(answer) == MEASURED | {("gpu-a", 0): (busy, ["train"])}


def test_readings_of_two_clusters_are_not_mixed(xpuview, source, plain):
    found = unmeasured(xpuview, source, *plain, "--prometheus-filter", 'cluster=~"prod|staging"')
    assert "--prometheus-filter" in "".join(found.values())


def test_a_filter_that_matches_nothing_is_a_warning(xpuview, source, plain):
    assert list(unmeasured(xpuview, source, *plain, *in_cluster("absent"))) == ["no-metrics"]


def test_readings_of_nodes_that_are_not_here_are_a_warning(xpuview, source, plain):
    assert "unmatched" in unmeasured(xpuview, source, *plain, *in_cluster("many"))


@pytest.mark.parametrize("command", ["cards", "pods", "idle", "sources"])
def test_many_cards_take_as_many_queries_as_two(xpuview, servers, source, command):
    many = xpuview.save(*(node(name, 8) for name in MANY), pod("a", MANY[0], 1), name="many.json")

    def queries(*flags):
        with Exporter(gateway(servers.plain.address)) as front:
            xpuview.run(command, "--prometheus", front.url, *flags)
        return sorted(request.path.split("?")[0] for request in front.requests)

    assert queries(*many, *in_cluster("many")) == queries(*source, *in_cluster("prod")) != []
    cards = xpuview.json("cards --prometheus", servers.plain.url, *many, *in_cluster("many"))
    assert [card["busy"] for card in cards["items"]] == [0.09] * 320


def test_sources_shows_a_target_that_is_down(xpuview, plain):
    nodes = [node(name, 2) for name in ("gpu-a", "gpu-b")]
    source = xpuview.save(*nodes, exporter_pod("gpu-a"), exporter_pod("gpu-b"))
    items = xpuview.json("sources", *source, *plain, *in_cluster("broken"))["items"]

    def of(kind):
        return [item for item in items if item["kind"] == kind]

    assert [item["state"] for item in of("prometheus")] == ["ok"]
    exporters = {item["state"]: item for item in of("exporter")}
    assert sorted(item["state"] for item in of("exporter")) == ["failed", "ok"]
    assert exporters["ok"]["cards"] == 2 and exporters["ok"]["lastSeen"]
    assert exporters["failed"]["node"] == "gpu-b" and exporters["failed"]["next"]
    assert [(item["node"], bool(item["next"])) for item in of("node")] == [("gpu-b", True)]


def test_old_samples_that_a_long_lookback_still_serves_are_unknown(xpuview):
    def scrapes(on, last):
        samples = as_scraped(dcgm(on, 0, 87, holder(on)), exporter_target(on, f"{on}:9400"))
        return [(when, one) for when in range(now - 3600, last, 30) for one in samples]

    now = int(time.time())
    history = scrapes("silent", now - 1800) + scrapes("live", now + 1800)
    source = xpuview.save(
        *(one for on in ("live", "silent") for one in (node(on, 1), pod(on, on, 1)))
    )
    with Prometheus(history=history, flags=["--query.lookback-delta=2h"]) as prometheus:
        assert len(prometheus.wait().query("DCGM_FI_DEV_GPU_UTIL")) == 2
        flags = (*source, "--prometheus", prometheus.url)
        answer, sources = xpuview.json("cards", *flags), xpuview.json("sources", *flags)["items"]
    assert {card["node"]: (card["busy"], card["powerWatts"]) for card in answer["items"]} == {
        "live": (0.87, 100.5),
        "silent": (None, None),
    }
    assert "silent" in complaints(answer)["stale-reading"]
    states = {item["node"]: item["state"] for item in sources if item["kind"] == "exporter"}
    assert states == {"live": "ok", "silent": "stale"}


def with_login(url, password):
    return url.replace("://", f"://{USER}:{quote(password, safe='')}@")


def test_a_password(xpuview, servers, source):
    url = servers.basic.url
    (xpuview.home / "password").write_text(f"{PASSWORD}\n")
    for login in (
        (url, "--prometheus-user", f"{USER}:{PASSWORD}"),
        (url, "--prometheus-user", USER, "--prometheus-password-file", "password"),
        (with_login(url, PASSWORD),),
    ):
        assert_measured(xpuview, *source, *servers.trust, "--prometheus", *login)
    for login in ((url,), (url, "--prometheus-user", f"{USER}:wrong")):
        found = unmeasured(xpuview, source, *servers.trust, "--prometheus", *login)
        assert "401" in found["forbidden"]


def test_the_servers_certificate_is_checked(xpuview, servers, source):
    flags = ("--prometheus", with_login(servers.basic.url, PASSWORD))
    for trust in ((), ("--prometheus-ca", servers.stranger.certificate)):
        assert "certificate" in unmeasured(xpuview, source, *flags, *trust)["unavailable"]
    assert_measured(xpuview, *source, *flags, "--prometheus-insecure")


def test_a_client_certificate(xpuview, servers, source):
    def login(pair):
        return "--prometheus-cert", pair.certificate, "--prometheus-key", pair.key

    flags = ("--prometheus", servers.mutual.url, *servers.trust)
    assert_measured(xpuview, *source, *flags, *login(servers.client))
    assert unmeasured(xpuview, source, *flags)
    assert unmeasured(xpuview, source, *flags, *login(servers.stranger))


def test_a_token(xpuview, source, with_token):
    flags = ("--prometheus", with_token.url, *in_cluster("prod"))
    (xpuview.home / "token").write_text(f"{TOKEN}\r\n")
    assert_measured(xpuview, *source, *flags, "--prometheus-token", TOKEN)
    assert_measured(xpuview, *source, *flags, "--prometheus-token-file", "token")
    assert "401" in unmeasured(xpuview, source, *flags, "--prometheus-token", "wrong")["forbidden"]


def test_extra_headers_and_a_path_as_mimir_has_them(xpuview, servers, source):
    required = {"X-Scope-OrgID": "team-a", "X-Route": "a: b"}
    headers = [("--prometheus-header", f"{name}: {value}") for name, value in required.items()]
    with Exporter(gateway(servers.plain.address, required, "/prometheus")) as front:
        flags = ("--prometheus", f"{front.url}/prometheus/", *in_cluster("prod"))
        assert_measured(xpuview, *source, *flags, *headers[0], *headers[1])
        assert "forbidden" in unmeasured(xpuview, source, *flags, *headers[0])


def settings(xpuview, **prometheus):
    (xpuview.home / "settings.yaml").write_text(json.dumps({"prometheus": prometheus}, default=str))
    return xpuview.using(XPUVIEW_SETTINGS="settings.yaml")


def test_the_settings_file_has_each_way_to_log_in(xpuview, servers, source):
    (xpuview.home / "token").write_text(TOKEN)
    (xpuview.home / "password").write_text(PASSWORD)
    required = {"Authorization": f"Bearer {TOKEN}", "X-Scope-OrgID": "team-a"}
    client = {"cert": servers.client.certificate, "key": servers.client.key}
    with Exporter(gateway(servers.plain.address, required)) as front:
        for login in (
            {"url": front.url, "tokenFile": "token", "headers": {"X-Scope-OrgID": "team-a"}},
            {"url": servers.basic.url, "user": USER, "passwordFile": "password", "insecure": True},
            {"url": servers.mutual.url, "ca": servers.trust[1], **client},
        ):
            assert_measured(settings(xpuview, **login, filter="cluster=prod"), *source)


def test_arenas_settings(xpuview, source, with_token):
    flags = (*source, *in_cluster("prod"))
    config = f"prometheus_address={with_token.url}\nprometheus_token = {TOKEN}\n"
    assert_measured(
        xpuview.using(PROMETHEUS_ADDRESS=with_token.url, PROMETHEUS_TOKEN=TOKEN), *flags
    )
    (xpuview.home / "elsewhere").write_text(config)
    assert_measured(xpuview.using(ARENA_CONFIG="elsewhere"), *flags)
    (xpuview.home / ".arena").mkdir()
    (xpuview.home / ".arena/config").write_text(config)
    assert_measured(xpuview, *flags)
    with Exporter(lambda _: Reply("")) as other:
        unmeasured(xpuview.using(PROMETHEUS_ADDRESS=other.url), source)
    assert other.requests and not any(TOKEN in str(request.headers) for request in other.requests)


def test_a_flag_outranks_the_settings_and_those_outrank_arenas(xpuview, servers, source):
    with Exporter("") as outranked, Exporter(gateway(servers.plain.address)) as front:
        xpuview = xpuview.using(PROMETHEUS_ADDRESS=outranked.url, PROMETHEUS_TOKEN=TOKEN)
        flags = (*source, *in_cluster("prod"))
        assert_measured(settings(xpuview, url=front.url), *flags)
        (xpuview.home / "token").write_text(TOKEN)
        xpuview = settings(xpuview, url=outranked.url, tokenFile="token")
        assert_measured(xpuview, *flags, "--prometheus", front.url)
        xpuview.run("cards --no-metrics", *source)
    assert outranked.requests == []
    # The login of one server is not for another.
    assert {request.headers["Authorization"] for request in front.requests} == {None}


def echo(status, as_json):
    def answer(request):
        sent = " ".join(request.headers.values())
        if sent.count("Basic "):
            sent += " " + base64.b64decode(request.headers["Authorization"].split()[1]).decode()
        sent = " ".join(word for word in sent.split() if len(word) > 10)
        if not as_json:
            return Reply(sent, status)
        body = json.dumps({"status": "error", "errorType": "bad_data", "error": sent})
        return Reply(body, status, "application/json")

    return answer


@pytest.mark.parametrize("answer", [echo(401, False), echo(400, True)], ids=["text", "json"])
@pytest.mark.parametrize("way", ["token", "user", "url", "header"])
def test_a_secret_is_not_shown_even_if_the_server_quotes_it(xpuview, source, way, answer):
    secrets = [TOKEN, base64.b64encode(f"{USER}:{TOKEN}".encode()).decode()]
    with Exporter(answer) as server:
        login = {
            "token": (server.url, "--prometheus-token", TOKEN),
            "user": (server.url, "--prometheus-user", f"{USER}:{TOKEN}"),
            "url": (with_login(server.url, TOKEN),),
            "header": (server.url, "--prometheus-header", f"X-Api-Key: {TOKEN}"),
        }[way]
        for command in ("cards", "sources -o json", "snapshot"):
            done = xpuview.run(command, *source, "--prometheus", *login)
            shown = done.stdout + done.stderr
            assert server.address in shown
            assert [secret for secret in secrets if secret in shown] == []
    assert any(secret in str(server.requests[0].headers) for secret in secrets)


def test_a_snapshot_has_the_readings_and_not_the_login(xpuview, servers, source):
    url = with_login(servers.basic.url, PASSWORD)
    xpuview.run("snapshot snap.json", *source, *servers.trust, "--prometheus", url)
    assert_measured(xpuview, "-f", "snap.json")
    assert "s3same" not in (xpuview.home / "snap.json").read_text()


@pytest.mark.parametrize("flag", ["--prometheus", "--exporter"])
def test_a_redirect_is_not_followed(xpuview, source, flag):
    with Exporter("") as elsewhere, Exporter(redirect(elsewhere.url)) as server:
        found = unmeasured(xpuview, source, flag, with_login(server.url, TOKEN))
    assert server.requests and elsewhere.requests == []
    assert "redirect" in found["unavailable"] and TOKEN not in found["unavailable"]


@pytest.mark.parametrize("flag", ["--prometheus", "--exporter"])
def test_a_source_that_never_answers_or_refuses_is_a_warning(xpuview, source, flag):
    with Exporter(hang) as server:
        found = unmeasured(xpuview, source, flag, server.url, "--metrics-timeout", "200ms")
    assert server.address in found["unavailable"]
    with refusing_address() as address:
        assert address in unmeasured(xpuview, source, flag, f"http://{address}")["unavailable"]


@pytest.mark.parametrize(
    "reply",
    [
        Reply("<html>Sign in</html>", content_type="text/html"),
        Reply(exposition(measured_samples())),
        Reply('{"hello": "world"}', content_type="application/json"),
        Reply('{"status":"success","data":{"resultType":"vector","result":[{"metric":{'),
        Reply(""),
        Reply("404 page not found", 404),
        Reply("no healthy upstream", 503),
    ],
    ids=["html", "exporter", "json", "cut", "empty", "404", "503"],
)
def test_a_server_that_is_no_prometheus_is_a_warning(xpuview, source, reply):
    with Exporter(lambda _: reply) as server:
        found = unmeasured(xpuview, source, "--prometheus", server.url)
        items = xpuview.json("sources", *source, "--prometheus", server.url)["items"]
    assert server.address in found["unavailable"]
    states = [(one["state"], bool(one["next"])) for one in items if one["kind"] == "prometheus"]
    assert states == [("failed", True)]
