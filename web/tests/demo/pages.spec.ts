// Each page shows what the API answers.
import { readFile } from "node:fs/promises";
import type { Overview } from "../../src/api/console_types";
import type { Dataset, Image, Mount } from "../../src/api/host_types";
import type { Fault, Job, Report } from "../../src/api/ledger_types";
import type * as Api from "../../src/api/types";
import { expect, figure, first, test } from "../support/fixtures";
import { column, fact, open, settled, stat, table } from "../support/page";

test("the overview", async ({ page, demo }) => {
  await open(page, "");
  const { totals, models, topNodes, waiting, faults } = await demo.get<Overview>("v1/overview");
  await expect(page).toHaveTitle("Overview · xpuview");
  await expect(page.getByText("Demo data")).toBeVisible();
  await expect(stat(page, "Total cards")).toHaveText(figure(totals.total, totals.marks?.total));
  await expect(stat(page, "Held")).toHaveText(figure(totals.held, totals.marks?.held));
  await expect(stat(page, "Free")).toHaveText(figure(totals.free, totals.marks?.free));
  // Some of the demo's cards are not measured.
  await expect(stat(page, "Busy")).toHaveText(/^≥\d/);
  await expect(stat(page, "Waiting jobs")).toHaveText(figure(waiting?.count));
  await expect(stat(page, "Open faults")).toHaveText(figure(faults?.count));
  const byModel = table(page, "By model");
  await expect(column(byModel, "model")).toHaveText(models.map(({ model }) => model ?? ""));
  await expect(column(byModel, "free")).toHaveText(
    models.map((m) => figure(m.free, m.marks?.free)),
  );
  await expect(column(byModel, "busy")).toHaveText(
    models.map((m) => (m.busy === null ? "N/A" : /\d/)),
  );
  await expect(column(table(page, "Top nodes"), "node")).toHaveCount(topNodes.length);
  await expect(table(page, "Top workloads").locator(".whole-card").first()).toBeVisible();
  await expect(page.locator(".plot canvas")).toBeVisible();

  await page.getByText(/^\d+ warnings?$/).click();
  await expect(page.getByText("there are no readings for")).toBeVisible();
  await page.keyboard.press("Escape");

  // A queue holds it back, with no pod yet.
  await page.getByRole("link", { name: "speech/sweep", exact: true }).click();
  await expect(fact(page, "Queue")).toHaveText("research");
});

test("groups, and a group's nodes", async ({ page, demo }) => {
  await open(page, "groups");
  const groups = await demo.items<Api.Group>("v1/groups");
  const list = table(page, "Resource groups");
  await expect(column(list, "name")).toHaveText(groups.map(({ name }) => name));
  await expect(column(list, "cpu")).toHaveText(groups.map(({ cpuCores }) => figure(cpuCores)));
  await expect(column(list, "jobs")).toHaveText(groups.map(({ jobs }) => figure(jobs)));
  await expect(column(list, "accelerators")).toHaveText(
    groups.map(
      ({ cards, marks }) =>
        `${figure(cards.held, marks?.held)} / ${figure(cards.total, marks?.total)}`,
    ),
  );
  const violations = await demo.items<Api.Violation>("v1/violations");
  await expect(column(table(page, "Violations"), "message")).toHaveText(
    violations.map(({ message }) => message),
  );

  const inference = first(groups, ({ purpose }) => purpose === "inference");
  const row = list.locator("tbody tr").nth(groups.indexOf(inference));
  for (const id of ["cpuLimit", "sharing", "timeouts"])
    await expect(column(row, id)).toHaveText("N/A");
  await column(row, "nodes").getByRole("link").click();
  const nodes = await demo.items<Api.Node>(`v1/nodes?group=${inference.name}&sort-by=name`);
  await expect(column(table(page, "Nodes"), "name")).toHaveText(nodes.map(({ name }) => name));
  await expect(fact(page, "Node selector")).toHaveText(inference.selector ?? "None");
  await table(page, "Nodes").getByRole("link", { name: "Jobs" }).first().click();
  await expect(page.getByRole("textbox", { name: "Node" })).toHaveValue(first(nodes).name);
});

test("nodes, with a reason for every N/A", async ({ page, demo }) => {
  await open(page, "nodes");
  const nodes = await demo.items<Api.Node>("v1/nodes?sort-by=name");
  const list = table(page, "Nodes");
  await expect(list.getByRole("columnheader")).toHaveCount(16);
  await expect(column(list, "name")).toHaveText(nodes.map(({ name }) => name));
  await expect(column(list, "bmc")).toHaveText(nodes.map(({ bmcAddress }) => bmcAddress ?? "N/A"));
  await expect(column(list, "group")).toHaveText(nodes.map(({ group }) => group ?? "N/A"));

  const bare = first(nodes, ({ unknown }) => unknown?.mountSwitch === "inference-node");
  const row = list.locator("tbody tr").nth(nodes.indexOf(bare));
  await column(row, "bmc").getByText("N/A").hover();
  await expect(page.getByRole("tooltip")).toContainText("agent");
  await page.mouse.move(0, 0);
  await column(row, "mountSwitch").getByText("N/A").focus();
  await expect(page.getByRole("tooltip")).toContainText("inference node");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("tooltip")).toBeHidden();
});

test("a node and its tabs", async ({ page, demo }) => {
  const nodes = await demo.items<Api.NodeDetail>("v1/node-details");
  const node = first(nodes, ({ mountSwitch }) => mountSwitch);
  const of = <T>(route: string) => demo.items<T>(`v1/${route}?node=${node.name}`);
  await open(page, `nodes/${node.name}`);
  await expect(fact(page, "BMC address")).toHaveText(node.bmcAddress ?? "N/A");
  await expect(column(table(page, "Cards"), "held")).toHaveText(
    (await of<Api.Card>("cards")).map(({ held }) => figure(held)),
  );
  await expect(column(table(page, "Allocated resources"), "name")).toHaveText(
    node.resources.map(({ name }) => name),
  );
  await expect(page.locator(".plot canvas")).toHaveCount(5);
  await expect(page.getByRole("tab")).toHaveText([
    "Data",
    "Container Images",
    "Mount Information",
    "Fault Details",
  ]);
  await expect(column(table(page, "Data"), "path")).toHaveText(
    (await of<Dataset>("data")).map(({ path }) => path),
  );
  await page.getByRole("tab", { name: "Container Images" }).click();
  await expect(column(table(page, "Container Images"), "tag")).toHaveText(
    (await of<Image>("images")).map(({ tag }) => tag ?? "None"),
  );
  await page.getByRole("tab", { name: "Mount Information" }).click();
  await expect(column(table(page, "Mount Information"), "path")).toContainText(
    (await of<Mount>("mounts")).map(({ path }) => path),
  );

  const inference = first(nodes, (one) => one.purpose === "inference" && one.mountSwitch === false);
  await open(page, `nodes/${inference.name}?tab=data`);
  await expect(page.getByRole("tab")).toHaveText([
    "Container Images",
    "Mount Information",
    "Fault Details",
  ]);
  await expect(table(page, "Container Images").getByText("In use").first()).toBeVisible();
});

test("cards, and a card's history", async ({ page, demo }) => {
  await open(page, "cards");
  const cards = await demo.items<Api.Card>("v1/cards?limit=50");
  const list = table(page, "Cards");
  await expect(column(list, "held")).toHaveText(cards.map(({ held }) => figure(held)));
  await expect(column(list, "busy")).toHaveText(
    cards.map(({ busy }) => (busy === null ? "N/A" : /%$/)),
  );

  const { node, index, uuid } = first(
    await demo.items<Fault>("v1/faults"),
    (one) => one.uuid && one.index !== null,
  );
  const jobs = await demo.items<Job>(`v1/jobs?uuid=${uuid ?? ""}&limit=50`);
  const faults = await demo.items<Fault>(`v1/faults?uuid=${uuid ?? ""}&all`);
  for (const path of [`cards/${uuid ?? ""}`, `cards/${node}/${index ?? ""}`]) {
    await open(page, path);
    await expect(page.locator("h1")).toHaveText(`${node} #${index ?? ""}`);
    await expect(column(table(page, "History of holders"), "name")).toHaveText(
      jobs.map(({ namespace, name }) => `${namespace}/${name}`),
    );
    await expect(column(table(page, "History of faults"), "fault")).toContainText(
      faults.map(({ meaning }) => meaning),
    );
  }
});

test("jobs, and a past job's hardware", async ({ page, demo }) => {
  await open(page, "jobs?state=failed");
  const jobs = await demo.items<Job>("v1/jobs?state=failed&limit=50");
  const list = table(page, "Jobs");
  await expect(column(list, "name")).toHaveText(jobs.map((job) => `${job.namespace}/${job.name}`));
  await expect(column(list, "cards")).toHaveText(jobs.map(({ share }) => figure(share)));
  await column(list, "name").getByRole("link").first().click();
  await settled(page);
  const job = first(jobs);
  await expect(stat(page, "Card-hours")).toContainText(figure(job.cardHours));
  await expect(column(table(page, "Hardware"), "model")).toHaveText(
    job.attempts.flatMap(({ gpus }) => gpus.map(({ model }) => model ?? "N/A")),
  );
  await expect(page.locator("[data-metric=share] canvas")).toBeVisible();
});

test("idle holders", async ({ page, demo }) => {
  await open(page, "idle");
  const idle = await demo.get<Api.IdleList>("v1/idle");
  const pods = (rows: Api.Holder[]) =>
    rows.map(({ namespace, pod }) => `${namespace}/${pod ?? ""}`);
  await expect(column(table(page, "Idle holders"), "pod")).toHaveText(pods(idle.items));
  await expect(column(table(page, "On standby"), "pod")).toHaveText(pods(idle.standby));
  await expect(column(table(page, "Undecided"), "reason")).toHaveText(
    idle.undecided.map(({ reason }) => reason),
  );
});

test("a report, and the same as CSV", async ({ page, demo }) => {
  // Whole days of the past, so that nothing grows between two questions.
  const day = (ago: number) => new Date(Date.now() - ago * 86_400_000).toISOString().slice(0, 10);
  const window = `since=${day(20)}&until=${day(3)}`;
  await open(page, `reports?${window}`);
  await page.getByLabel("By", { exact: true }).selectOption("group");
  await page.getByLabel("Then by").selectOption("label");
  const question = `v1/report?by=group,label:app&${window}&sort-by=-cardHours`;
  const report = await demo.get<Report>(question);
  const hours = (value: number) =>
    value.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
  await expect(column(table(page, "Usage reports"), "cardHours")).toHaveText(
    report.items.slice(0, 50).map(({ cardHours }) => hours(cardHours)),
  );
  await expect(stat(page, "Card-hours")).toHaveText(hours(report.total.cardHours));
  await expect(stat(page, "Capacity")).toHaveText(hours(report.capacity.capacityHours));

  const saved = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download CSV" }).click();
  const file = await saved;
  expect(file.suggestedFilename()).toBe("xpuview-group-label-app.csv");
  expect(await readFile(await file.path(), "utf8")).toBe(await demo.text(`${question}&output=csv`));
});

test("faults and sources", async ({ page, demo }) => {
  await open(page, "faults?show=all");
  const faults = await demo.items<Fault>("v1/faults?all");
  await expect(column(table(page, "Faults"), "fault")).toContainText(
    faults.map(({ meaning }) => meaning),
  );

  await open(page, "sources");
  const sources = await demo.items<Api.Source>("v1/sources?sort-by=next");
  const list = table(page, "Sources");
  await expect(column(list, "name")).toHaveText(sources.map(({ name }) => name));
  await expect(column(list, "details").first()).toContainText(first(sources).next ?? "a next step");
  await page.getByRole("button", { name: "Exporters" }).click();
  await expect(column(list, "name")).toContainText(
    sources.filter(({ kind }) => kind === "exporter").map(({ name }) => name),
  );
});

test("what is not there says so", async ({ page, guard }) => {
  guard.allowFailedRequests();
  const name = "a/b?c#d%e";
  for (const list of ["groups", "nodes", "cards", "jobs"]) {
    await open(page, `${list}/${encodeURIComponent(name)}`);
    await expect(page.locator("h1")).toHaveText(name);
    await expect(page.getByRole("link", { name: /^Go to/ })).toBeVisible();
  }
  await open(page, "nowhere");
  await expect(page.locator("h1")).toHaveText("Not found");
});
