// The tenant may list the pods of `vision`, and the overseer those of all namespaces.
import { expect, type Page } from "@playwright/test";
import { column, expectAccessible, open, settled, stat, table } from "../support/page";
import { given, test } from "./given";

const PAGES = [
  ...["", "groups", "groups/default", "nodes", "nodes/whole", "nodes/dra?tab=faults"],
  ...["cards", "cards/GPU-shared", "jobs", "idle", "reports", "faults", "sources"],
  "fit?amount=8",
];

async function submit(page: Page, token: string): Promise<void> {
  await page.getByLabel("Kubernetes token").fill(token);
  await page.getByRole("button", { name: "Sign in" }).click();
}

async function signIn(page: Page, who: string): Promise<void> {
  await page.goto("sign-in");
  await submit(page, given(who));
  await settled(page);
}

/** Those that have a name of another tenant, even in an attribute. */
async function pagesWithSecrets(page: Page): Promise<string[]> {
  const found = [];
  for (const path of PAGES) {
    await open(page, path);
    if (new RegExp(given("SECRETS")).test(await page.content())) found.push(path);
  }
  return found;
}

test.beforeEach(({ guard }) => {
  guard.allowFailedRequests();
});

test("a link leads through signing in to its page, until one signs out", async ({ page }) => {
  await page.goto("nodes?q=spare");
  await submit(page, "wrong");
  await expect(page.getByRole("alert")).not.toBeEmpty();
  await expectAccessible(page);

  await submit(page, given("TENANT"));
  await expect(column(table(page, "Nodes"), "name")).toHaveText(["spare"]);
  await expect(page).toHaveURL(`${given("CONSOLE")}/nodes?q=spare`);
  const readable = await page.evaluate(() => JSON.stringify([document.cookie, localStorage]));
  expect(readable).not.toContain(given("TENANT").slice(-20));

  const tab = await page.context().newPage();
  await open(tab, "");
  await expect(stat(tab, "Total cards")).toHaveText(/\d/);
  await tab.close();
  // The browser sends the cookie, but a link or a form of another site has no key.
  expect((await page.request.get("v1/nodes")).status()).toBe(401);

  await page.locator(".user-name").click();
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page).toHaveURL(/\/sign-in/);
  expect(await page.context().cookies()).toEqual([]);
});

test("an overseer sees every tenant", async ({ page }) => {
  await signIn(page, "OVERSEER");
  expect(await pagesWithSecrets(page)).toEqual(
    expect.arrayContaining(["", "nodes/whole", "cards", "cards/GPU-shared", "jobs", "reports"]),
  );
});

test("a tenant sees the same cards, and no other's name", async ({ page }) => {
  await signIn(page, "TENANT");
  expect(await pagesWithSecrets(page)).toEqual([]);

  await open(page, "nodes/whole?tab=images");
  const holders = table(page, "Holders").locator("tbody tr");
  await expect(holders).toHaveText([/^vision\/train.*1$/, /^Another tenant/, /^Another tenant/]);
  await expect(holders.getByRole("link")).toHaveCount(1);
  await expect(page.getByRole("tabpanel")).toContainText("This is not permitted");
  await expect(page.getByRole("button", { name: /^Delete/ })).toHaveCount(0);
  await expectAccessible(page);

  await open(page, "jobs/rival%2Frival-job");
  await expect(page.locator("main")).not.toContainText("rival-pod");
  await page.getByRole("combobox", { name: /Search/ }).fill("train");
  await expect(page.getByRole("listbox").getByRole("option")).toHaveText([/vision\/train/]);
});
