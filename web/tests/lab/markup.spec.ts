// The markup is in a node's condition, an agent's fault, an event, annotations and a group's tag.
import { expect } from "@playwright/test";
import { open } from "../support/page";
import { given, test } from "./given";

const TIMES = { faults: 2, "nodes/odd?tab=faults": 5, nodes: 1, groups: 1 };

for (const [path, times] of Object.entries(TIMES)) {
  test(`markup stays text on ${path}`, async ({ page }) => {
    await open(page, path);
    const text = (await page.locator("main").textContent()) ?? "";
    expect(text.split(given("MARKUP")).length - 1).toBeGreaterThanOrEqual(times);
    await expect(page.locator("main img, main script")).toHaveCount(0);
    await expect(page).not.toHaveTitle("ran");
  });
}

test("the policy would stop markup that did get in", async ({ page, guard }) => {
  await open(page, "faults");
  await expect(
    page.evaluate((markup) => (document.body.innerHTML = markup), given("MARKUP")),
  ).rejects.toThrow("TrustedHTML");
  await expect.poll(() => guard.problems.splice(0).join()).toContain("TrustedHTML");
});
