"""What each dashboard shows."""

from grafana import (
    BYTES,
    CELSIUS,
    PER_SECOND,
    RATIO,
    SECONDS,
    WATTS,
    Column,
    Json,
    dashboard,
    graph,
    stat,
    table,
)
from promql import INEXACT, Scope, count_or_zero, has_all, marked, once, over, total

MOST_LINES = 20
CLUSTER = Scope()
MODELS = Scope(("model",))
NODES = Scope(("node",))
EXACTNESS = (INEXACT, "exact")
HELD = "Reserved, as a sum of shares of physical cards."
FREE = "Certainly healthy, wholly unheld, and on a Ready, uncordoned node."
UNMEASURED = "Cards without a reading are left out, and are not taken for idle."


def highest(series: str) -> str:
    return f"topk({MOST_LINES}, {series})"


def outages() -> Json:
    """On every dashboard, since the other panels cannot tell that a whole cluster is lacking."""
    seen = over("max", f"max_over_time({CLUSTER.raw('ready')}[$__range])", "cluster")
    current = f"{CLUSTER.raw('stale')} == 0"
    return stat(
        "Clusters silent or stale",
        "Those scraped within this range whose figures are now lacking, or old.",
        count_or_zero(over("count", f"{seen} unless on (cluster) {current}"), seen),
        alarms=True,
    )


def cluster_overview() -> Json:
    def supply(figure: str, by: str = "") -> str:
        return marked(total(MODELS(f"model_cards{figure}"), by), MODELS("model_exact"), by)

    def trouble(title: str, about: str, query: str) -> Json:
        return stat(title, f"{about} Of all models.", query, alarms=True)

    unhealthy, missing, withheld = (
        CLUSTER(f"node_cards_{figure}") for figure in ("unhealthy", "missing", "withheld")
    )
    busy = MODELS("card_busy_ratio")
    faults = once(CLUSTER.raw("faults_open", 'level=~"warning|critical|fatal"'), "level")
    return dashboard(
        "cluster",
        "Cluster overview",
        {"model": CLUSTER.raw("model_exact")},
        [
            stat("Cards", "Physical cards, however they are shared.", supply("")),
            stat("Held", HELD, supply("_held")),
            stat("Free", FREE, supply("_free")),
            stat(
                "Usable", "Free, on a node with CPU, memory and a pod slot left.", supply("_usable")
            ),
            stat("Cards measured", "Cards whose utilisation is known.", over("count", busy)),
            stat("Busy, of those measured", UNMEASURED, over("avg", busy), RATIO),
        ],
        [
            trouble(
                "Unhealthy cards",
                "A bound if the health of some node's cards is unknown.",
                marked(total(unhealthy), has_all(unhealthy, withheld)),
            ),
            trouble("Missing cards", "That a node used to have.", total(missing)),
            trouble("Withheld cards", "Kept out of free after a fault.", total(withheld)),
            trouble("Open faults", "Warnings and graver.", total(faults)),
            outages(),
        ],
        [
            graph(
                "Cards, held and free",
                f"Held: {HELD} Free: {FREE}",
                {
                    "cards ({{mark}})": supply(""),
                    "held ({{mark}})": supply("_held"),
                    "free ({{mark}})": supply("_free"),
                },
            ),
            graph("Free by model", FREE, {"{{model}} ({{mark}})": supply("_free", "model")}),
        ],
        [
            graph(
                "Busy by model, of the cards measured",
                UNMEASURED,
                {"{{model}}": over("avg", busy, "model")},
                RATIO,
            ),
            graph(
                "Cards wanted of one model alone",
                "Work that several models could serve is left out. Workload usage has all of it.",
                {
                    f"{{{{model}}}} {state}": total(MODELS(f"model_cards_{state}"), "model")
                    for state in ("pending", "queued")
                },
            ),
        ],
        [
            table(
                "Models",
                "As `xpuview free`. Pending and queued are the cards wanted of this model alone.",
                "cluster, vendor, model",
                Column("Cards", MODELS("model_cards")),
                *(
                    Column(figure.capitalize(), MODELS(f"model_cards_{figure}"))
                    for figure in ("held", "free", "usable", "pending", "queued")
                ),
                Column("Supply", MODELS("model_exact"), words=EXACTNESS),
            )
        ],
        [
            table(
                "Nodes",
                "Unavailable cards are unheld, and unhealthy, withheld, cordoned or not on offer.",
                "cluster, node, vendor, model",
                Column("Cards", MODELS("node_cards")),
                *(
                    Column(figure.capitalize(), MODELS(f"node_cards_{figure}"))
                    for figure in ("held", "free", "unavailable")
                ),
                Column("Supply", MODELS("node_exact"), words=EXACTNESS),
            )
        ],
    )


def workload_usage() -> Json:
    scope, any_model = Scope(("namespace", "model")), Scope(("namespace",))
    held, measured, busy, idle = (
        scope(f"workload_cards_{figure}") for figure in ("held", "measured", "busy", "idle")
    )
    memory = scope("workload_memory_used_bytes")
    # Every workload has `measured`, also where all else is unknown.
    is_sized = has_all(held, measured)
    is_measured = f"({measured} >= bool {held} or 0 * {measured})"
    workload = "cluster, namespace, workload"
    legend = "{{cluster}} {{namespace}} {{workload}}"
    busy_about = "Each measured share times its utilisation. A bound if some share is unmeasured."
    top = f"The {MOST_LINES} highest at each moment."

    def waiting(family: str, *matchers: str) -> str:
        return any_model(f"workload_{family}", *matchers)

    listed = CLUSTER("source_up", 'kind="api"', 'name="pods"')
    misnamed = 'xpuview_workload_pods_waiting{cluster=~"$cluster", exported_namespace!=""}'
    pods_are_listed = f"{listed} == 1 unless on () {misnamed}"
    pending = total(waiting("pods_waiting", 'state="pending"'))
    holder = "cluster, namespace, workload, holder, node"
    was_idle = over("max", scope("holder_idle"), holder)
    idle_time = f"count_over_time({was_idle}[$__range:$__interval]) * $__interval_ms / 1000"
    return dashboard(
        "workloads",
        "Workload usage",
        {"namespace": CLUSTER.raw("workload_cards_measured"), "model": CLUSTER.raw("model_exact")},
        [
            stat("Cards held", HELD, marked(total(held), is_sized)),
            stat("Cards busy", busy_about, marked(total(busy), is_measured)),
            stat(
                "Cards idle just now",
                "Of holders whose cards are all under 5%, and that are not on standby.",
                marked(total(idle), is_measured),
            ),
            stat(
                "Pods pending, for any model",
                "Pods that want cards and have no node.",
                count_or_zero(pending, pods_are_listed),
            ),
            outages(),
        ],
        [
            graph(
                "Cards held by namespace",
                HELD,
                {
                    "{{namespace}} ({{mark}})": marked(
                        total(held, "namespace"), is_sized, "namespace"
                    )
                },
            ),
            graph(
                "Cards busy by namespace",
                busy_about,
                {
                    "{{namespace}} ({{mark}})": marked(
                        total(busy, "namespace"), is_measured, "namespace"
                    )
                },
            ),
        ],
        [
            graph(
                "Busy by workload, of the shares measured",
                f"{top} A sharer without a reading of its own has its card's.",
                {legend: highest(f"{total(busy, workload)} / {total(measured, workload)}")},
                RATIO,
            ),
            graph(
                "Card memory by workload",
                f"{top} It is unknown for a sharer without a reading of its own.",
                {
                    legend + " ({{mark}})": highest(
                        marked(total(memory, workload), has_all(memory, measured), workload)
                    )
                },
                BYTES,
            ),
        ],
        [
            table(
                "Workloads",
                "Busy and idle are of the measured cards. Past the 1,000 largest workloads, the "
                "rest of a namespace are one row.",
                f"{workload}, vendor, model",
                Column("Held", held),
                Column("Measured", measured),
                Column("Busy", f"{busy} / {measured}", RATIO),
                Column("Idle now", idle),
                Column("Memory", memory, BYTES),
            )
        ],
        [
            table(
                "Holders that are idle just now",
                "With the time for which each was seen idle within the dashboard's range. "
                "`xpuview idle` also sees what happened between two scrapes.",
                holder,
                Column("Seen idle for", f"{idle_time} and {was_idle}", SECONDS),
            )
            | {"interval": "1m"},
            table(
                "Waiting, for any model",
                "Pending pods have no node. Queued ones are held back by a queue.",
                f"{workload}, state",
                Column("Waited", f"time() - {waiting('waiting_since_timestamp_seconds')}", SECONDS),
                Column("Pods", waiting("pods_waiting")),
                Column("Cards", waiting("cards_waiting")),
            ),
        ],
    )


def device_usage() -> Json:
    scope = Scope(("node", "model"))
    node = "cluster, node"
    cards, listed = total(scope("node_cards"), node), total(scope("node_exact"), node)

    def sum_of_cards(family: str) -> str:
        series = scope(f"card_{family}")
        is_whole = f"{over('count', series, node)} >= bool {cards} or 0 * {listed}"
        # A reading may name the model of a card that no record does, and so be of no listed node.
        return marked(total(series), f"{is_whole} or 0 * {over('count', series, node)}")

    def by_card(title: str, family: str, unit: str) -> Json:
        about = f"The {MOST_LINES} highest at each moment. Choose a node to see all of its cards."
        legend = "{{cluster}} {{node}} {{index}} {{uuid}}"
        return graph(title, about, {legend: highest(scope(f"card_{family}"))}, unit)

    busy = scope("card_busy_ratio")
    bound = "A bound if some card has no reading."
    return dashboard(
        "devices",
        "Device usage",
        {"node": CLUSTER.raw("node_exact"), "model": NODES.raw("node_exact")},
        [
            stat(
                "Cards", "Physical cards.", marked(total(scope("node_cards")), scope("node_exact"))
            ),
            stat("Cards measured", "Cards whose utilisation is known.", over("count", busy)),
            stat("Busy, of those measured", UNMEASURED, over("avg", busy), RATIO),
            stat("Memory used", bound, sum_of_cards("memory_used_bytes"), BYTES),
            stat("Power", bound, sum_of_cards("power_watts"), WATTS),
            stat(
                "Hottest, of those measured",
                "The highest temperature that a card reports.",
                over("max", scope("card_temperature_celsius")),
                CELSIUS,
            ),
            outages(),
        ],
        [by_card("Busy", "busy_ratio", RATIO), by_card("Memory", "memory_used_bytes", BYTES)],
        [
            by_card("Temperature", "temperature_celsius", CELSIUS),
            by_card("Power draw", "power_watts", WATTS),
        ],
        [
            table(
                "Each card",
                "As `xpuview cards`, for those whose UUID or index is known.",
                "cluster, node, index, uuid, vendor, model",
                Column("Busy", busy, RATIO),
                Column("Held", scope("card_held_ratio"), RATIO),
                Column("Memory used", scope("card_memory_used_bytes"), BYTES),
                Column("Memory", scope("card_memory_bytes"), BYTES),
                Column("Temperature", scope("card_temperature_celsius"), CELSIUS),
                Column("Power", scope("card_power_watts"), WATTS),
                Column("Health", scope("card_healthy"), words=("unhealthy or missing", "healthy")),
            )
        ],
        [
            table(
                "Open faults, of any model",
                "`xpuview faults NODE` has the cards, the jobs and advice.",
                "cluster, node, level",
                Column("Faults", NODES("node_faults_open")),
            )
        ],
    )


def scrape_status() -> Json:
    def working(kind: str) -> Json:
        up = NODES("source_up", f'kind="{kind}"')
        return stat(f"{kind.capitalize()}s up", f"N/A where no {kind} is known.", total(up))

    def replicas(operator: str, family: str, by: str = "cluster") -> str:
        return over(operator, CLUSTER.raw(family), by)

    def rate(family: str) -> str:
        return total(f"rate({CLUSTER.raw(family)}[$__rate_interval])", "cluster")

    seen = NODES.raw("source_last_seen_timestamp_seconds")
    # Taken at the scrape, so that the scrape's own age is no part of it.
    age = once(f"clamp_min(timestamp({seen}) - {seen}, 0)", "kind, name, node")
    trouble = NODES("source_trouble")
    measured, cards = NODES("node_cards_measured"), total(NODES("node_cards"), "cluster, node")
    replica = "cluster, instance"
    return dashboard(
        "sources",
        "Exporter scrape status",
        {"node": CLUSTER.raw("node_exact")},
        [
            working("exporter"),
            working("agent"),
            stat(
                "Sources in trouble",
                "Those that `xpuview sources` has a next step for.",
                count_or_zero(over("count", trouble), NODES("source_up")),
                alarms=True,
            ),
            stat("Cards measured", "Cards whose utilisation is known.", total(measured)),
            outages(),
        ],
        [
            table(
                "In trouble",
                "`xpuview sources` says why, and what to do. A node is here if it lacks readings.",
                "cluster, kind, name, node, state",
                Column("Up", f"0 * {trouble}", words=("no", "yes")),
            ),
            table(
                "Cards measured by node",
                "Cards whose utilisation is known, out of those that the node has.",
                "cluster, node",
                Column("Coverage", f"{measured} / ({cards} > 0)", RATIO),
                Column("Measured", measured),
                Column("Cards", cards),
                rising=True,
            ),
        ],
        [
            graph(
                "Sources that are down, by kind",
                "Exporters, agents and their collectors, Prometheus, plugins, the API's lists, and "
                "nodes without readings.",
                {"{{kind}}": total(f"1 - {NODES('source_up')}", "kind")},
            ),
            graph(
                "Oldest reading or report, by kind",
                "Its age when the server was scraped.",
                {"{{kind}}": over("max", age, "kind")},
                SECONDS,
            ),
        ],
        [
            table(
                "Each source",
                "As `xpuview sources -o wide`. The server and its ledger are in the next table.",
                "cluster, kind, name, node",
                Column("Up", NODES("source_up"), words=("no", "yes")),
                Column("Age", age, SECONDS),
                rising=True,
            )
        ],
        [
            table(
                "Replicas of the server",
                "Those that answered the last scrape. Other panels show the leader, or a follower "
                "whose figures are minutes newer.",
                replica,
                Column("Ready", replicas("min", "ready", replica), words=("no", "yes")),
                Column(
                    "Role",
                    replicas("max", "leader", replica),
                    words=("follower", "leader"),
                    is_neutral=True,
                ),
                Column(
                    "Figures",
                    f"1 - {replicas('max', 'stale', replica)}",
                    words=("stale", "current"),
                ),
                Column("Ledger", replicas("min", "ledger_up", replica), words=("failing", "ok")),
                rising=True,
            ),
            graph(
                "Webhooks waiting",
                "Those that have yet to be delivered.",
                {"{{cluster}} waiting": replicas("max", "webhooks_waiting")},
            ),
            graph(
                "Webhook tries",
                "Of all replicas together.",
                {
                    "{{cluster}} delivered": rate("webhooks_delivered_total"),
                    "{{cluster}} failed": rate("webhooks_failed_tries_total"),
                },
                PER_SECOND,
            ),
        ],
    )


def all_dashboards() -> list[Json]:
    return [cluster_overview(), workload_usage(), device_usage(), scrape_status()]
