// Filters find what the page shows, and hide nothing that a link promises.
import type { JobRow } from "../../src/api/ledger_types";
import type { Group, List } from "../../src/api/types";
import { expect, first, test } from "../support/fixtures";
import { amend, column, open, params, settled, table } from "../support/page";

// Each page's table, and a column of it that is in the console's own words.
const WORDED = [
  ["cards", "", "health"],
  ["nodes", "", "status"],
  ["nodes", "", "compute"],
  ["groups", "", "purpose"],
  ["faults?show=all", "", "level"],
  ["sources", "", "kind"],
  ["nodes/h100-2?tab=data", "data.", "use"],
  ["nodes/h100-2?tab=images", "images.", "use"],
] as const;

for (const locale of ["en", "zh-CN"]) {
  test.describe(locale, () => {
    test.use({ locale });
    test("a state's word finds the rows that show it", async ({ page }) => {
      for (const [path, scope, id] of WORDED) {
        await open(page, path);
        const cells = column(page.locator("main"), id);
        const words = () =>
          cells.evaluateAll((all) =>
            all.map((cell) => (cell.querySelector(".status") ?? cell).textContent),
          );
        const shown = (await words()).filter((word) => word !== "N/A");
        const count = (among: (string | null)[], word: string | null) =>
          among.filter((one) => one === word).length;
        const [rarest = ""] = [...shown].sort((a, b) => count(shown, a) - count(shown, b));
        const query = new URLSearchParams({ [`${scope}q`]: rarest.replace(/[,、，]/g, " ") });
        await open(page, `${path}${path.includes("?") ? "&" : "?"}${query.toString()}`);
        const found = await words();
        expect(count(found, rarest), `${path}: ${rarest}`).toBeGreaterThanOrEqual(
          count(shown, rarest),
        );
        expect(found.length, `${path}: ${rarest}`).toBeLessThan(shown.length);
      }
    });
  });
}

test("a report keeps both of its keys, whatever columns are chosen", async ({ page }) => {
  await open(page, "reports?by=namespace,model&columns=cardHours");
  await expect(table(page, "Usage reports").getByRole("columnheader")).toHaveText([
    "Namespace",
    "Model",
    "Card-hours",
  ]);
});

test("the group filter stays behind where it would hide the answer", async ({ page }) => {
  await amend<List<JobRow>>(page, "v1/jobs", ({ items }) => (first(items).share = 0));
  await open(page, "?group=pretraining");
  await page.getByRole("link", { name: "Jobs not yet started" }).click();
  expect(params(page)).toEqual({ state: "in_queue" });
  await expect(column(table(page, "Jobs"), "cards").first()).toHaveText("Not yet");

  await open(page, "nodes/a10-1?group=pretraining");
  await page.getByRole("link", { name: "Jobs on this node" }).click();
  await settled(page);
  await expect(column(table(page, "Jobs"), "nodes").first()).toContainText("a10-1");

  await open(page, "groups/pretraining");
  const other = first(
    await page.getByLabel("Group", { exact: true }).locator("option").allTextContents(),
    (name) => !/All|pretraining/.test(name),
  );
  await page.getByLabel("Group", { exact: true }).selectOption(other);
  await expect(page.locator("h1")).toContainText(other);
});

test("violations that are undecided do not read as none", async ({ page }) => {
  await amend<List<Group>>(page, "v1/groups", ({ items: [one, two] }) => {
    if (one) Object.assign(one, { violations: null, undecided: 3 });
    if (two) Object.assign(two, { violations: 2, undecided: 1 });
  });
  await open(page, "groups");
  const states = column(table(page, "Resource groups"), "status");
  await expect(states.first()).toContainText("violations unknown");
  await expect(states.nth(1)).toContainText("≥2 violations");
});

test("a row is found by what it shows", async ({ page }) => {
  for (const [path, text, id, found] of [
    ["jobs", "vision/segmenter", "name", ["vision/segmenter"]],
    ["cards", "h100-2 #7", "card", ["h100-2 #7"]],
    ["nodes", "unhealthy", "name", ["h100-3"]],
    ["groups", "violations", "name", ["notebooks", "pretraining", "research"]],
  ] as const) {
    await open(page, `${path}?q=${encodeURIComponent(text)}`);
    await expect(column(page.locator("main"), id)).toHaveText(found);
  }
});

test("violations show on the overview, and on their job's page", async ({ page }) => {
  await open(page, "?group=pretraining");
  await page.getByRole("link", { name: "2 violations" }).click();
  await table(page, "Violations").getByRole("link", { name: "language/pretrain" }).click();
  await expect(page.locator("h1")).toHaveText("language/pretrain");
  await expect(column(table(page, "Violations"), "type")).toHaveText(["Run timeout"]);
});
