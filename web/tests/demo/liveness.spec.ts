// Pages stay current, and say when they are not.
import type { List, Node, Warning } from "../../src/api/types";
import { expect, first, test } from "../support/fixtures";
import { amend, column, expectAccessible, open, refresh, table } from "../support/page";

test("under a base path, a server that hangs or goes is noticed, and so is its return", async ({
  page,
  serve,
  guard,
}) => {
  guard.allowFailedRequests();
  const server = await serve("--demo", "--base-path", "/tools/gpu");
  await page.clock.install();
  await open(page, `${server.url}nodes/h100-2`);
  await page.getByRole("navigation").getByRole("link", { name: "Nodes" }).click();
  await expect(page).toHaveURL(/\/tools\/gpu\/nodes$/);
  const rows = column(table(page, "Nodes"), "name");
  const count = (await server.items("v1/nodes")).length;
  await expect(rows).toHaveCount(count);
  const [indicator, banner] = [page.locator(".indicator"), page.locator(".banner")];
  /** Lets the page's time pass until it shows something. */
  const until = (state: string) =>
    expect(async () => {
      await page.clock.fastForward(11_000);
      await expect(indicator).toHaveText(state, { timeout: 1000 });
    }).toPass();

  server.signal("SIGSTOP");
  await until("Offline");
  await expect(banner).toContainText("The server is not answering");
  server.signal("SIGCONT");
  await until("Live");

  await server.stop();
  await until("Offline");
  await expect(banner).toContainText(/cannot be reached.*What you see is .+ old/);
  await expect(rows).toHaveCount(count);
  await server.run();
  await until("Live");
  await expect(banner).toBeHidden();
});

test("stale data is shown with its age", async ({ page }) => {
  await amend<{ warnings: Warning[]; asOf: string }>(page, "v1/groups", (body) => {
    body.warnings.push({ code: "stale", source: "nodes", message: "the watch of pods is down" });
    body.asOf = new Date(Date.now() - 3.5 * 3_600_000).toISOString();
  });
  await open(page, "groups");
  await expect(page.locator(".indicator")).toHaveText("Stale");
  await expect(page.locator(".banner")).toContainText(/3h \d+m old.*the watch of pods is down/);
  await expectAccessible(page);
});

test("new data keeps the focus and the scroll, and a hidden tab asks nothing", async ({ page }) => {
  let [cores, asked] = [100, 0];
  await amend<List<Node>>(page, "v1/nodes", ({ items }) => {
    first(items).cpuCores = cores;
    asked++;
  });
  await page.clock.install();
  await open(page, "nodes");
  const region = page.getByRole("region", { name: "Nodes" });
  const link = column(region, "group").getByRole("link").first();
  await link.focus();
  const scroll = await region.evaluate(({ scrollLeft }) => scrollLeft);
  expect(scroll).toBeGreaterThan(0);
  cores = 101;
  await page.clock.fastForward(120_000);
  await expect(column(region, "cpu").first()).toHaveText("101");
  await expect(link).toBeFocused();
  expect(await region.evaluate(({ scrollLeft }) => scrollLeft)).toBe(scroll);

  const hide = (value: boolean) =>
    page.evaluate((hidden) => {
      Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    }, value);
  await hide(true);
  const before = asked;
  await page.clock.runFor(300_000);
  cores = 102;
  await hide(false);
  await refresh(page);
  await expect(column(region, "cpu").first()).toHaveText("102");
  expect(asked).toBe(before + 1);
});

test("one question's rows never stand under another's", async ({ page }) => {
  await open(page, "nodes");
  let answer: () => void = () => undefined;
  const held = new Promise<void>((resolve) => (answer = resolve));
  await page.route("**/v1/nodes?*", async (route) => {
    await held;
    await route.continue();
  });
  const region = page.getByRole("region", { name: "Nodes" });
  const before = await region.boundingBox();
  await page.getByRole("combobox", { name: "Group" }).selectOption("research");
  await expect(page.locator("main")).toHaveAttribute("aria-busy", "true");
  await expect(column(region, "name")).toHaveCount(0);
  expect(await region.boundingBox()).toEqual(before);
  answer();
  await expect(column(region, "group").first()).toHaveText("research");
});
