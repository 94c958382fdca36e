// Whether a job fits, and why one waits.
import type { Fit } from "../../src/api/fit_types";
import { expect, test } from "../support/fixtures";
import { amend, column, open, params, refresh, table } from "../support/page";

const MANIFEST = `apiVersion: v1
kind: Pod
metadata: { name: trial }
spec:
  containers:
    - { name: main, image: trial, resources: { limits: { nvidia.com/gpu: 2 } } }
`;

test("the form asks by requests or a manifest, and no answer outlives its question", async ({
  page,
  guard,
}) => {
  const status = page.locator("main").getByRole("status");
  const check = page.getByRole("button", { name: "Check" });
  const amount = page.getByLabel("Amount per pod");
  await open(page, "fit?pods=2&amount=8&model=h100");
  await expect(status).toHaveText(/It does not fit.*0 of 2 pods/);
  await expect(page.getByRole("link", { name: "vision/segmenter" })).toBeVisible();
  await expect(page.getByLabel("Accelerator")).toContainText("huawei.com/");

  await amount.fill("4");
  await expect(status).toContainText("The question has changed");
  await expect(page.getByRole("table")).toHaveCount(0);
  await amount.press("Enter");
  await expect(status).toHaveText(/It fits.*2 of 2 pods/);
  await expect(column(table(page, "Where they could go"), "node")).toHaveText(["h100-2", "h100-3"]);
  await page.goBack();
  await expect(amount).toHaveValue("8");
  await expect(status).toContainText("It does not fit");

  guard.allowFailedRequests();
  await page.getByRole("tab", { name: "By manifest" }).click();
  const manifest = page.getByLabel("Manifest, in");
  await manifest.fill("kind: [");
  await check.click();
  await expect(page.locator("form").getByRole("alert")).toContainText("the manifest");
  await expect(manifest).toHaveValue("kind: [");
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "pod.yaml", mimeType: "text/yaml", buffer: Buffer.from(MANIFEST) });
  await expect(manifest).toHaveValue(MANIFEST);
  await check.click();
  await expect(status).toHaveText(/It fits.*Pod default\/trial/);
  expect(page.url()).not.toContain("trial");

  await amend<Fit>(page, "v1/fit", (fit) => {
    Object.assign(fit, { fits: null, placed: null, atLeast: 0, atMost: 1 });
    fit.blockers = fit.blockers.map((blocker) => ({ ...blocker, hidden: true }));
  });
  await page.getByRole("tab", { name: "By requests" }).click();
  await expect(status).toHaveText(/Cannot tell.*From 0 to 1 of 2 pods/);
  await expect(column(page.locator("main"), "job").first()).toHaveText("Another tenant");
});

test("a waiting job says why, and one that has gone says nothing", async ({ page, guard }) => {
  const panel = page.locator("section", { hasText: "Why is it waiting?" });
  await open(page, "");
  await page.getByRole("link", { name: "Why? speech/sweep" }).click();
  await expect(panel).toContainText("Kueue holds it");
  expect(params(page)).toEqual({ name: "Job/sweep", namespace: "speech" });

  await panel.getByRole("link", { name: "language/pretrain" }).click();
  await expect(panel).toContainText("Scattered cards");
  await expect(panel.getByRole("figure")).toHaveText(/default-scheduler.*nodes are available/);

  guard.allowFailedRequests();
  await page.route("**/v1/why?*", (route) =>
    route.continue({ url: route.request().url().replace("pretrain", "gone") }),
  );
  await refresh(page);
  await expect(panel).toHaveCount(0);
  await expect(page.getByRole("alert")).toBeEmpty();
});
