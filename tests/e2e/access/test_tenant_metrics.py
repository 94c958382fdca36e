"""What a tenant's scrape has of the others' workloads."""

import re

import pytest

from callers import HIDDEN
from harness import eventually


def test_other_tenants_workloads_are_one_hidden_sum(guarded, tenant, overseer):
    def series(family, token):
        text = guarded.call("GET", "/metrics", token=token).text
        pattern = rf'^xpuview_workload_{family}\{{namespace="(.*?)",workload="(.*?)".* (\S+)$'
        return [(*key, float(value)) for *key, value in re.findall(pattern, text, re.MULTILINE)]

    eventually(lambda: series("cards_busy", overseer))
    for family in ("cards_held", "cards_measured"):
        ours, all_of_them = series(family, tenant), series(family, overseer)
        assert {row[:2] for row in ours if row[0] != "vision"} == {(HIDDEN, HIDDEN)}
        assert sum(row[2] for row in ours) == pytest.approx(sum(row[2] for row in all_of_them))
    assert {row[0] for row in series("cards_idle", tenant)} == {"vision"}
    assert series("pods_waiting", overseer) and not series("pods_waiting", tenant)
