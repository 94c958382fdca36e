// One page stays open while a real API server gains a pod, dies and comes back.
import { execFileSync } from "node:child_process";
import { expect } from "@playwright/test";
import { open, stat } from "../support/page";
import { given, test } from "./given";

test("the overview follows the cluster, and says while it is stale", async ({ page }) => {
  const lab = given("LAB");
  const alert = page.getByRole("alert");
  await open(page, "");
  await expect(stat(page, "Free")).toHaveText("8");

  execFileSync("../tests/lab/load.py", [lab, given("POD")]);
  await expect(stat(page, "Free")).toHaveText("5");
  await expect(alert).toBeEmpty();

  execFileSync("../tests/lab/cluster", ["kill", lab]);
  await expect(alert).toContainText("The data is stale");
  await expect(stat(page, "Free")).toHaveText("5");

  // The ledger's answers are of now, but know no more than the overview.
  const tenSecondsOrMore = /\b(\d\ds|\d+m( \d+s)?) old/;
  await expect(alert).toContainText(tenSecondsOrMore);
  await open(page, "faults");
  expect(await alert.textContent()).toMatch(tenSecondsOrMore);

  execFileSync("../tests/lab/cluster", ["restart", lab], { stdio: "ignore" });
  await expect(alert).toBeEmpty({ timeout: 60_000 });
});
