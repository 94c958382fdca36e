"""PromQL that is right for any number of replicas and clusters, and never makes unknown 0."""

from dataclasses import dataclass

EXACT, INEXACT = "exact", "bound or estimate"
# The labels that the server gives each sort of family, by how its name begins.
OWN_LABELS = {
    "model_": "vendor, model",
    "node_faults_": "node, level",
    "node_": "node, vendor, model",
    "card_": "node, uuid, index, vendor, model",
    "workload_pods_waiting": "namespace, workload, state",
    "workload_cards_waiting": "namespace, workload, state",
    "workload_waiting_": "namespace, workload, state",
    "workload_": "namespace, workload, vendor, model",
    "holder_": "namespace, workload, holder, node, vendor, model",
    "source_": "kind, name, node, state",
    "": "",
}
# Of each cluster one replica. A follower may lack the agents' word, so being ready and leading each
# count for more than the time between two scrapes. A stale replica's time falls behind.
BEST_REPLICA = (
    'topk by (cluster) (1, xpuview_as_of_timestamp_seconds{cluster=~"$cluster"}'
    " + 150 * (xpuview_ready + xpuview_leader))"
)


@dataclass(frozen=True)
class Scope:
    """Makes queries that follow those of a dashboard's variables, and `cluster`."""

    variables: tuple[str, ...] = ()

    def raw(self, family: str, *matchers: str) -> str:
        """Every replica's series."""
        chosen = [f'{name}=~"${name}"' for name in ("cluster", *self.variables)]
        # A scrape without honor_labels puts its own in place of these. No data beats wrong data.
        own = labels_of(family).split(", ")
        kept = [f'exported_{name}=""' for name in ("namespace", "node") if name in own]
        return f"xpuview_{family}{{{', '.join([*chosen, *kept, *matchers])}}}"

    def __call__(self, family: str, *matchers: str) -> str:
        """One series for each thing, without the labels of the target but for `cluster`."""
        return once(self.raw(family, *matchers), labels_of(family))


def labels_of(family: str) -> str:
    return next(labels for start, labels in OWN_LABELS.items() if family.startswith(start))


def once(series: str, labels: str) -> str:
    by = f"cluster, {labels}".removesuffix(", ")
    return over("max", f"{series} and on (cluster, job, instance) {BEST_REPLICA}", by)


def over(operator: str, series: str, by: str = "") -> str:
    return f"{operator} by ({by}) ({series})" if by else f"{operator}({series})"


def total(series: str, by: str = "") -> str:
    return over("sum", series, by)


def marked(figure: str, exactness: str, by: str = "") -> str:
    """The figure, with a label `mark` that says whether all of `exactness` under it is 1."""
    certain = f"{figure} and on ({by}) {over('min', exactness, by)} == 1"
    return f"{with_mark(certain, EXACT)} or on ({by}) {with_mark(figure, INEXACT)}"


def with_mark(series: str, words: str) -> str:
    return f'label_replace({series}, "mark", "{words}", "", "")'


def has_all(terms: str, expected: str) -> str:
    """For each expected series, 1 if `terms` has it and else 0."""
    return f"(0 * {terms} + 1 or 0 * {expected})"


def count_or_zero(series: str, witness: str) -> str:
    """For things that have a series only while they exist. `witness` says that they would."""
    return f"{series} or 0 * count({witness})"
