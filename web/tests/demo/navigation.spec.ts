// The URL holds the view, and the keyboard reaches all of it.
import type { MapNode } from "../../src/api/console_types";
import type { Job } from "../../src/api/ledger_types";
import type { Card, Node } from "../../src/api/types";
import { expect, first, test } from "../support/fixtures";
import { column, expectAccessible, open, params, settled, table } from "../support/page";

test("sorting, filtering and columns are in the URL, and back undoes each", async ({
  page,
  demo,
}) => {
  const names = async (query: string) =>
    (await demo.items<Node>(`v1/nodes?${query}`)).map(({ name }) => name);
  await open(page, "nodes");
  const list = table(page, "Nodes");
  await list.getByRole("button", { name: "CPU cores" }).click();
  await expect(column(list, "name")).toHaveText(await names("sort-by=-cpuCores"));
  await expect(list.locator("[aria-sort=descending]")).toHaveText("CPU cores");
  await page.getByRole("searchbox").pressSequentially("h100");
  const filtered = await names("sort-by=-cpuCores&match=h100");
  await expect(column(list, "name")).toHaveText(filtered);
  await page.getByText("Columns").click();
  await page.getByRole("checkbox", { name: "BMC address" }).uncheck();
  await page.getByRole("checkbox", { name: "Disk" }).check();
  expect(params(page)).toMatchObject({ sort: "-cpu", q: "h100" });

  await page.reload();
  await expect(column(list, "disk")).toHaveCount(filtered.length);
  await expect(column(list, "bmc")).toHaveCount(0);
  await page.goBack();
  await page.goBack();
  await expect(column(list, "bmc")).toHaveCount(filtered.length);
  await page.goBack();
  await expect(page.getByRole("searchbox")).toHaveValue("");
  expect(params(page)).toEqual({ sort: "-cpu" });
});

test("lists are paged by the server", async ({ page, demo }) => {
  const cards = await demo.items<Card>("v1/cards");
  await open(page, "cards");
  await page.getByRole("button", { name: "Next page" }).click();
  await expect(page.getByText(`51–${cards.length} of ${cards.length}`)).toBeVisible();
  await expect(page.getByRole("button", { name: "Next page" })).toBeFocused();
  await open(page, "cards?page=9");
  await expect(page).toHaveURL(/page=2$/);

  const jobs = await demo.items<Job>("v1/jobs?limit=100");
  await open(page, "jobs");
  await page.getByRole("button", { name: "Older jobs" }).click();
  await expect(column(table(page, "Jobs"), "name")).toHaveText(
    jobs.slice(50).map(({ namespace, name }) => `${namespace}/${name}`),
  );
  await page.getByRole("combobox", { name: "Status" }).selectOption("failed");
  expect(params(page)).toEqual({ state: "failed" });
});

test("jobs sort across their pages", async ({ page, demo }) => {
  // One page that holds them all.
  const all = await demo.items<Job>("v1/jobs?state=completed&limit=5000&sort-by=-card_hours");
  const names = all.map(({ namespace, name }) => `${namespace}/${name}`);
  const list = table(page, "Jobs");
  await open(page, "jobs?state=completed");
  await page.getByRole("button", { name: "Older jobs" }).click();
  await list.getByRole("button", { name: "Card-hours" }).click();
  await expect(column(list, "name")).toHaveText(names.slice(0, 50));
  await page.getByRole("button", { name: "Next page" }).click();
  await expect(column(list, "name")).toHaveText(names.slice(50, 100));
});

test("the group filter follows from page to page", async ({ page, demo }) => {
  await open(page, "");
  await page.getByLabel("Group", { exact: true }).selectOption("research");
  const links = page.getByRole("navigation").getByRole("link");
  for (const link of (await links.all()).reverse()) {
    await link.click();
    await settled(page);
    expect(params(page)).toEqual({ group: "research" });
  }
  await links.getByText("Nodes").click();
  await expect(page.locator("h1")).toBeFocused();
  const nodes = await demo.items<Node>("v1/nodes?group=research&sort-by=name");
  await expect(column(table(page, "Nodes"), "name")).toHaveText(nodes.map(({ name }) => name));
});

test("one box finds nodes, pods and cards", async ({ page, demo }) => {
  await open(page, "sources");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(page.locator("h1")).toBeFocused();

  await page.keyboard.press("/");
  await page.keyboard.type("h100-");
  const options = page.getByRole("listbox").getByRole("option");
  await expect(options.first()).toHaveAttribute("aria-selected", "true");
  await expectAccessible(page);
  await page.keyboard.press("ArrowDown");
  const second = await options.nth(1).locator("bdi").innerText();
  await page.keyboard.press("Enter");
  await expect(page.locator("h1")).toHaveText(second);

  const card = first(
    await demo.items<Card>("v1/cards"),
    ({ uuid, holders }) => uuid && holders?.length,
  );
  const holder = first(card.holders ?? []);
  const box = page.getByRole("combobox", { name: "Search" });
  await box.fill(card.uuid ?? "");
  await box.press("Enter");
  await expect(page.locator("h1")).toHaveText(`${card.node ?? ""} #${card.index ?? ""}`);
  await box.fill(holder.pod ?? "");
  await options.first().click();
  await expect(table(page, "Attempts")).toContainText(holder.pod ?? "");
  await box.fill("no such thing");
  await expect(page.getByRole("search")).toContainText("Nothing matches");
});

test("the arrow keys move between tabs", async ({ page }) => {
  await open(page, "nodes/h100-2");
  await page.getByRole("tab", { name: "Data" }).focus();
  for (const [key, name] of [
    ["ArrowRight", "Container Images"],
    ["End", "Fault Details"],
    ["ArrowRight", "Data"],
    ["ArrowLeft", "Fault Details"],
  ] as const) {
    await page.keyboard.press(key);
    await expect(page.getByRole("tab", { name, selected: true })).toBeFocused();
    await expect(page.getByRole("tabpanel", { name })).toBeVisible();
  }
  expect(params(page)).toEqual({ tab: "faults" });
});

test("the map and the chart answer to keys and the pointer", async ({ page, demo }) => {
  const nodes = await demo.items<MapNode>("v1/map");
  const group = first(nodes.map((node) => node.group).sort());
  const [one, two] = nodes.filter((node) => node.group === group).map(({ node }) => node);
  await open(page, "");
  await page.getByRole("button", { name: "7d" }).click();
  await settled(page);
  await page.getByRole("application", { name: /^Chart/ }).press("End");
  await expect(page.locator(".readout")).toContainText(/Held\s*\d/);

  await page.getByRole("button", { name: "Utilisation" }).click();
  const map = page.getByRole("application", { name: /^Map/ });
  const picture = () =>
    map.locator("canvas").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  const whole = await picture();
  await page.getByRole("button", { name: "Not measured" }).click();
  expect(await picture()).not.toBe(whole);
  await map.press("Home");
  await map.press("ArrowRight");
  await expect(page.getByRole("tooltip")).toContainText(`${two ?? ""} ·`);
  await map.press("Enter");
  await expect(page.locator("h1")).toHaveText(two ?? "");
  await page.goBack();
  expect(params(page)).toEqual({ range: "7d", map: "busy", pick: "x" });
  await map.locator("canvas").click({ position: { x: 124, y: 34 } });
  await expect(page.locator("h1")).toHaveText(one ?? "");
});

test("language and theme are switched, and kept", async ({ page }) => {
  await open(page, "nodes/h100-2");
  await page.getByRole("button", { name: "中文" }).click();
  await expect(page.getByRole("tab")).toHaveText(["数据", "容器镜像", "挂载信息", "故障详情"]);
  await page.getByRole("button", { name: "深色主题" }).click();
  await page.reload();
  await expect(page).toHaveTitle("h100-2 · 节点 · xpuview");
  await expect(page.locator("html")).toHaveAttribute("lang", "zh-CN");
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  await expect(column(table(page, "数据"), "cached").first()).toHaveText(/\d+月\d+日/);
});
