// On the lab's node, with a real kubelet, containerd and agent.
import { existsSync } from "node:fs";
import { expect } from "@playwright/test";
import { column, expectAccessible, open, table } from "../support/page";
import { given, test } from "./given";

test("an image goes only once that is confirmed, and the space is shown", async ({ page }) => {
  await open(page, "nodes/gpu-1?tab=images");
  const button = page.getByRole("button", { name: "Delete reg.example/old:1" });
  const dialog = page.getByRole("dialog");
  await button.click();
  await expect(dialog).toContainText(/Deleting 1 item would free \d(\.\d)? MiB/);
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Cancel" }).click();
  await expect(button).toBeFocused();

  await button.click();
  await dialog.getByRole("button", { name: "Delete 1 item" }).click();
  await expect(dialog).toContainText(/Deleted 1 of 1 item, and freed \d(\.\d)? MiB/);
  await page.keyboard.press("Escape");
  await expect(button).toHaveCount(0);
});

test("an image in use is refused, with the reason", async ({ page }) => {
  await open(page, "nodes/gpu-1?tab=images");
  await page.getByRole("button", { name: "Delete localhost/train:1" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("Nothing can be deleted");
  await expect(dialog.getByRole("listitem")).toContainText(/in use by default\/reader.*Refused/);
  await expect(dialog.getByRole("button", { name: /^Delete/ })).toHaveCount(0);
});

test("of a batch of datasets, the one that a pod mounts stays", async ({ page }) => {
  const cache = given("CACHE");
  await open(page, "nodes/gpu-1?tab=data");
  await page.getByRole("checkbox", { name: "Select all on this page" }).check();
  await page.getByRole("button", { name: "Delete selected (3)" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("Deleting 2 items would free 2 MiB");
  expect(existsSync(`${cache}/old`)).toBe(true);

  await dialog.getByRole("button", { name: "Delete 2 items" }).click();
  await expect(dialog).toContainText("Deleted 2 of 3 items, and freed 2 MiB");
  await expect(dialog.getByRole("listitem")).toHaveText([
    /\/old1 MiBDeleted$/,
    /\/older1 MiBDeleted$/,
    /\/corpus.*default\/reader.*Refused$/,
  ]);
  await page.keyboard.press("Escape");
  await expect(column(table(page, "Data"), "path")).toHaveText([`${cache}/corpus`]);
});
