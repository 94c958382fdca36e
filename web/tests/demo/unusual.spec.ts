// What the demo's cluster does not have, put into the real server's answers.
import type { MapNode, Overview, Trends } from "../../src/api/console_types";
import type { Fault, Job } from "../../src/api/ledger_types";
import type { Session } from "../../src/api/session";
import type { Card, CardList, List } from "../../src/api/types";
import { expect, first, test } from "../support/fixtures";
import { amend, column, expectAccessible, expectNoOverflow, open, table } from "../support/page";

test("markup and controls stay text", async ({ page }) => {
  await amend<List<Fault>>(page, "v1/faults", ({ items }) => {
    first(items).details = `<b id="markup">bold</b> \u202egnp.exe ${"x".repeat(900)}`;
  });
  await open(page, "faults");
  await expect(page.getByText('<b id="markup">bold</b> \\u202egnp.exe')).toBeVisible();
  await expect(page.locator("#markup")).toHaveCount(0);
  await expectNoOverflow(page);
});

test("another tenant's holder leads nowhere, and an unknown one is not nobody", async ({
  page,
}) => {
  await amend<CardList>(page, "v1/cards", ({ items: [one, two] }) => {
    if (one) one.holders = [{ namespace: "<hidden>", pod: "<hidden>", share: 1 }];
    if (two) Object.assign(two, { holders: null, knownHolders: [], held: null });
  });
  await open(page, "cards");
  const holders = column(table(page, "Cards"), "holders");
  await expect(holders.first()).toHaveText("Another tenant");
  await expect(holders.first().getByRole("link")).toHaveCount(0);
  await expect(holders.nth(1)).toHaveText("N/A");
});

test("long names give way to the overview's figures, and keep their ends", async ({ page }) => {
  const long = "gke-ml-prod-us-central1-a3-highgpu-8g-7f3a9c1d-x003";
  await amend<Overview>(page, "v1/overview", ({ topNodes, topWorkloads, waiting, faults }) => {
    Object.assign(first(topNodes), { node: long, group: long });
    first(faults?.items ?? []).node = long;
    for (const row of [first(topWorkloads), first(waiting?.items ?? [])]) {
      Object.assign(row, { namespace: long, job: { name: long, kind: "Job" } });
    }
  });
  await open(page, "");
  const name = table(page, "Top nodes").getByRole("link", { name: long }).first();
  await expect(name).toHaveText(long);
  await name.hover();
  await expect(page.getByRole("tooltip")).toHaveText(long);
  await expect(page.locator("[data-more]")).toHaveCount(0);
});

test("a new server's charts start with the last hour", async ({ page }) => {
  await page.route(/v1\/trends.*since=1d/, async (route) => {
    const json = (await (await route.fetch()).json()) as Trends;
    // The shares reach back to the pods' starts, and all else has one sample.
    const series = json.series
      .filter(({ node }) => node !== null)
      .map((one) => ({
        ...one,
        values: one.values.map((value, at) => (one.metric === "share" || at === 0 ? value : null)),
      }));
    await route.fulfill({ json: { ...json, series } });
  });
  // Its trends come before the word that it has no cards.
  const trendsCame = page.waitForResponse(/v1\/trends\/node/);
  await page.route("**/v1/node-details?name=control-1", async (route) => {
    await (await trendsCame).finished();
    await route.continue();
  });
  await open(page, "nodes/control-1");
  await expect(page).not.toHaveURL(/range/);
  await open(page, "nodes/h100-2");
  await expect(page).toHaveURL(/range=1h/);
  await open(page, "");
  await expect(page).toHaveURL(/range=1h/);
  await page.getByRole("button", { name: "1d" }).click();
  await expect(page.getByText("There are no samples")).toBeVisible();
  await expect(page).toHaveURL(/range=1d/);
});

test("a sort that could not take every job says so", async ({ page }) => {
  await amend<List<Job> & { warnings: object[] }>(page, "v1/jobs", ({ warnings }) => {
    warnings.push({ code: "cut-short", source: "ledger", object: null, message: "only some" });
  });
  await open(page, "jobs?sort=-cardHours");
  await expect(page.getByText("too many jobs to put them all in this order")).toBeVisible();
});

test("a card that is gone still has its page", async ({ page, demo }) => {
  const { uuid, model } = first(await demo.items<Card>("v1/cards"), (card) => card.uuid);
  await amend<CardList>(page, "v1/cards", (body) => (body.items = []));
  await amend<List<{ state: string }>>(page, "v1/inventory", ({ items }) => {
    for (const span of items) span.state = "gone";
  });
  await open(page, `cards/${uuid ?? ""}`);
  await expect(page.locator(".page-head")).toContainText("Gone");
  await expect(page.getByText(model ?? "").first()).toBeVisible();
  await expect(column(table(page, "History of holders"), "name").first()).toBeVisible();
});

test("the last of 5,000 nodes can be reached on the map", async ({ page }) => {
  await amend<List<MapNode>>(page, "v1/map", (body) => {
    body.items = Array.from({ length: 5000 }, (_, i) => ({
      node: `gpu-${i}`,
      group: "all",
      states: "hhpffuxn",
      busy: null,
    }));
  });
  await open(page, "");
  await page.getByRole("application", { name: /^Map/ }).press("End");
  await expect(page.getByRole("tooltip")).toContainText("gpu-4999");
  await expect(page.locator(".ring")).toBeInViewport();
  await expectNoOverflow(page);
});

test("401 leads to signing in and back, and 403 is explained", async ({ page, demo, guard }) => {
  guard.allowFailedRequests();
  const session = { ...(await demo.get<Session>("v1/session")), signIn: "token", user: "ada" };
  await page.route("**/v1/**", async (route) => {
    const request = route.request();
    const refuse = (status: number, message: string) =>
      route.fulfill({ status, json: { error: { code: "refused", message } } });
    const known = request.headers()["xpuview-console"] === "the-key";
    if (request.url().endsWith("/session/end")) return route.fulfill({ json: {} });
    if (request.method() === "POST") {
      if (request.postData() !== '{"token":"right"}') return refuse(401, "no such token");
      return route.fulfill({ json: { key: "the-key" } });
    }
    if (request.url().endsWith("/session")) {
      return route.fulfill({
        json: { ...session, canRead: known, signedIn: known, canSignOut: known },
      });
    }
    if (!known) return refuse(401, "log in");
    return request.url().includes("/mounts") ? refuse(403, "it takes list pods") : route.continue();
  });
  await page.goto("nodes/h100-2?tab=mounts");
  const token = page.getByLabel("Kubernetes token");
  await expect(token).toBeFocused();
  await token.fill("wrong");
  await token.press("Enter");
  await expect(page.getByRole("alert")).toContainText("did not accept");
  await expectAccessible(page);
  await token.fill("right");
  await token.press("Enter");
  await expect(page).toHaveURL(/nodes\/h100-2\?tab=mounts$/);
  await expect(page.getByRole("tabpanel")).toContainText(/not permitted.*it takes list pods/);

  await page.locator(".user summary").click();
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(token).toBeVisible();
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("the-key");
});

test("a name that several jobs have had offers each", async ({ page, demo, guard }) => {
  guard.allowFailedRequests();
  const candidates = await demo.items<Job>("v1/jobs?limit=2");
  await page.route("**/v1/status?name=again*", (route) =>
    route.fulfill({ status: 409, json: { error: { code: "ambiguous", message: "" }, candidates } }),
  );
  await open(page, "jobs/again");
  await table(page, "Several jobs have had this name").getByRole("link").first().click();
  await expect(page.locator("h1")).toContainText(first(candidates).name);
});

test("the ledger is asked only of the server's own cluster", async ({ page, demo }) => {
  const { id } = first(await demo.items<Job>("v1/jobs?limit=1"));
  for (const [path, route] of [
    ["jobs", "/v1/jobs"],
    [`jobs/${encodeURIComponent(id)}`, "/v1/status"],
    ["reports?by=cluster", "/v1/report"],
  ] as const) {
    const asked = page.waitForRequest((request) => new URL(request.url()).pathname.endsWith(route));
    await open(page, path);
    expect(new URL((await asked).url()).searchParams.get("cluster-name")).toBe(".");
  }
});
