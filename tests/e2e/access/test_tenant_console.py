"""Signing in, and a tenant's narrower view, in a browser."""

from browser import playwright
from harness import eventually


def test_a_tenant_sees_less_than_an_overseer(start, tenant, overseer, secrets):
    server = start("--auth-tokens", "--no-metrics", "--base-path", "/gpus")
    eventually(lambda: server.code("/status/rival/rival-job", token=overseer) == 200)
    playwright(
        "lab/tenant.spec.ts",
        CONSOLE=f"{server.url}/gpus",
        TENANT=tenant,
        OVERSEER=overseer,
        SECRETS="|".join(["rival", *secrets.uids.values()]),
    )
