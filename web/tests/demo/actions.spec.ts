// What a person can change. The demo's agents delete nothing, so the lab's tests do that for real.
import type { DeletedItem } from "../../src/api/host_types";
import type { Fault } from "../../src/api/ledger_types";
import { expect, first, test } from "../support/fixtures";
import { column, expectAccessible, open, refresh, table } from "../support/page";

test("a refused order says why, and Escape gives the focus back", async ({ page, guard }) => {
  guard.allowFailedRequests();
  await open(page, "nodes/h100-2?tab=images");
  const button = table(page, "Container Images")
    .getByRole("button", { name: /^Delete/ })
    .first();
  await button.press("Enter");
  const dialog = page.getByRole("dialog", { name: "Delete 1 image from h100-2" });
  await expect(dialog).toContainText(/--allow-delete.*Nothing was deleted/);
  await expect(dialog.getByRole("button")).toHaveText(["Close"]);
  await expect(dialog.getByRole("button")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(dialog).toBeHidden();
  await expect(button).toBeFocused();
});

test("a batch is tried first, and only what could go is ordered", async ({ page }) => {
  const orders: { names: string[]; dry: boolean }[] = [];
  await page.route("**/v1/delete/data?*", async (route) => {
    const query = new URL(route.request().url()).searchParams;
    const order = { names: query.getAll("name"), dry: query.has("dry-run") };
    orders.push(order);
    const freedBytes = order.dry ? 3 * 1024 ** 3 : null;
    const items = order.names.map((name, i): DeletedItem => {
      const item = {
        name,
        id: null,
        sizeBytes: 1,
        freedBytes,
        tags: [],
        reason: null,
        warning: null,
      };
      if (order.dry && i === 0) return { ...item, outcome: "refused", reason: "a pod uses it" };
      return { ...item, outcome: order.dry ? "would-delete" : "deleted" };
    });
    await route.fulfill({ json: { items, freedBytes, warnings: [] } });
  });
  await open(page, "nodes/h100-2");
  const paths = await column(table(page, "Data"), "path").allTextContents();
  await page.getByRole("checkbox", { name: "Select all" }).check();
  await page.getByRole("button", { name: "Delete selected (2)" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("Deleting 1 item would free 3 GiB");
  await expect(dialog.getByRole("button", { name: "Cancel" })).toBeFocused();
  await refresh(page);
  await expectAccessible(page);
  expect(orders).toEqual([{ names: paths, dry: true }]);

  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(dialog).toContainText("Deleted 1 of 2 items, and freed an unknown amount");
  await expect(dialog.getByRole("listitem")).toHaveText([/N\/ADeleted$/, /a pod uses itRefused$/]);
  expect(orders[1]).toEqual({ names: paths.slice(1), dry: false });
  await dialog.getByRole("button", { name: "Close" }).click();
  await expect(page.getByRole("tabpanel")).toBeFocused();
});

test("the image that was shown is ordered, and its outcome cannot be missed", async ({ page }) => {
  const orders: string[] = [];
  let finish: () => void = () => undefined;
  const finished = new Promise<void>((resolve) => (finish = resolve));
  await page.route("**/v1/delete/images?*", async (route) => {
    const query = new URL(route.request().url()).searchParams;
    const name = query.get("name") ?? "";
    orders.push(name);
    const outcome = query.has("dry-run") ? "would-delete" : "deleted";
    if (outcome === "deleted") await finished;
    const item = { name, id: "sha256:abc", outcome, freedBytes: 1, tags: [] };
    await route.fulfill({ json: { items: [item], freedBytes: 1, warnings: [] } });
  });
  await open(page, "nodes/h100-2?tab=images");
  await table(page, "Container Images")
    .getByRole("button", { name: /^Delete/ })
    .first()
    .click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("button", { name: "Delete 1 item" }).click();
  for (let i = 0; i < 4; i++) await page.keyboard.press("Escape");
  await expect(dialog.getByRole("button", { name: "Close" })).toBeDisabled();
  finish();
  await expect(dialog).toContainText("Deleted 1 of 1 item");
  expect(orders[1]).toBe("sha256:abc");
  await expect(dialog.getByRole("listitem")).toContainText(orders[0] ?? "?");
});

test("a fault is cleared after a question", async ({ page, serve }) => {
  const server = await serve("--demo");
  const fault = first(await server.items<Fault>("v1/faults?open"));
  await open(page, `${server.url}faults`);
  const row = table(page, "Faults").getByRole("row", { name: fault.meaning }).first();
  await row.getByRole("button", { name: "Clear" }).click();
  await page.getByRole("button", { name: "Clear fault" }).click();
  await expect(column(row, "state")).toContainText("Cleared");
  expect(first(await server.items<Fault>(`v1/faults?id=${fault.id ?? ""}`)).state).toBe("cleared");
});

test("the cordon command is copied, also without the clipboard API", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await open(page, "groups/pretraining");
  const clipboard = await page.evaluateHandle(() => navigator.clipboard);
  const copied = () => clipboard.evaluate((board) => board.readText());
  const buttons = page.getByRole("button", { name: "Copy cordon command" });
  await buttons.first().click();
  await expect.poll(copied).toBe("kubectl cordon h100-1");
  await page.evaluate(() => {
    Object.defineProperty(navigator, "clipboard", { value: undefined });
  });
  await buttons.nth(1).click();
  await expect.poll(copied).toBe("kubectl cordon h100-2");
});
