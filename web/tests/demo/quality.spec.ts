// What holds of every page.
import { gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { expect, test } from "../support/fixtures";
import { expectAccessible, expectNoOverflow, open, settled } from "../support/page";

const PAGES = [
  "",
  "groups",
  "groups/pretraining",
  "nodes",
  "nodes/h100-2",
  "nodes/h100-4?tab=faults",
  "cards?q=h100-3",
  "cards/l4-1/0",
  "jobs?since=1d",
  "jobs/vision%2Fsegmenter",
  "fit?pods=4&amount=4&model=h100",
  "why?name=PyTorchJob/pretrain&namespace=language",
  "idle",
  "reports?by=node",
  "faults",
  "sources",
  "sign-in",
  "nowhere",
];

/** Goes there as the browser's own buttons do, which spares loading the page anew. */
async function visit(page: Page, path: string): Promise<void> {
  await page.evaluate((to) => {
    history.pushState(null, "", new URL(to || ".", document.baseURI));
    dispatchEvent(new PopStateEvent("popstate"));
  }, path);
  await settled(page);
}

for (const [colorScheme, locale] of [
  ["light", "en-US"],
  ["dark", "zh-CN"],
] as const) {
  test.describe(`${colorScheme}, ${locale}`, () => {
    test.use({ colorScheme, locale });
    test("every page is accessible, fits 1280 px, and explains each N/A", async ({ page }) => {
      test.slow();
      await open(page, "");
      await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
      for (const path of PAGES) {
        await visit(page, path);
        await expectNoOverflow(page);
        await expectAccessible(page);
        const unexplained = page
          .getByText("N/A", { exact: true })
          .and(page.locator(':not([data-tip]), [data-tip=""]'));
        expect(await unexplained.count(), path).toBe(0);
        expect(await page.locator("main").innerText(), path).not.toMatch(/undefined|NaN|\bnull\b/);
      }
    });
  });
}

test("the server can sort by every column that offers it", async ({ page }) => {
  await open(page, "nodes");
  const tabs = ["data", "images", "mounts"].map((tab) => `nodes/h100-2?tab=${tab}`);
  for (const path of [
    "groups",
    "nodes",
    "cards",
    "jobs",
    "idle",
    "reports?by=node",
    "faults",
    "sources",
    ...tabs,
  ]) {
    await visit(page, path);
    // The guard fails the test on any 400.
    await page.evaluate(async () => {
      const root = document.querySelector("[role=tabpanel]") ?? document;
      const drawn = async () => {
        do await new Promise((resolve) => setTimeout(resolve));
        while (document.querySelector("main")?.ariaBusy === "true");
      };
      for (const box of root.querySelectorAll<HTMLElement>(".chooser input:not(:checked)")) {
        box.click();
        await drawn();
      }
      for (const button of root.querySelectorAll<HTMLElement>("th button")) {
        button.click();
        await drawn();
      }
    });
    await expect(page.locator("th[aria-sort]").first()).toBeVisible();
  }
});

test("all that the console loads is under 200 KB gzipped", async ({ demo }) => {
  const html = await demo.text("");
  const files = [...html.matchAll(/(?:src|href)="(assets\/[^"]+)"/g)].map(
    (found) => found[1] ?? "",
  );
  const texts = await Promise.all(files.map((file) => demo.text(file)));
  expect(files.length).toBeGreaterThan(2);
  expect([html, ...texts].reduce((sum, text) => sum + gzipSync(text).length, 0)).toBeLessThan(
    200_000,
  );
  expect(texts.join()).toMatch(/Jason Miller[^]*Leon Sorokin/);
});
