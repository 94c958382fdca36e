// Reading the console's pages, for any server.
import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Locator, type Page } from "@playwright/test";

/** Waits until every panel has drawn its first answer. */
export async function settled(page: Page): Promise<void> {
  await page.waitForSelector("main[aria-busy=false]");
}

export async function open(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await settled(page);
}

export function table(page: Page, name: string): Locator {
  return page.getByRole("table", { name, exact: true });
}

/** The cells of a column, by the name that it has in URLs. */
export function column(within: Locator, id: string): Locator {
  return within.locator(`td[data-column="${id}"]`);
}

/** The large figure under a title. */
export function stat(page: Page, title: string): Locator {
  return page.locator(`.stats dt:text-is("${title}") + dd`);
}

export function fact(page: Page, title: string): Locator {
  return page.locator(`.panel:not(.stats) dt:text-is("${title}") + dd`);
}

export function params(page: Page): Record<string, string> {
  return Object.fromEntries(new URL(page.url()).searchParams);
}

export async function expectAccessible(page: Page): Promise<void> {
  const { violations } = await new AxeBuilder({ page })
    .options({ resultTypes: ["violations"] })
    // There are no frames, and the other mode opens a page for each run.
    .setLegacyMode()
    .analyze();
  const grave = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0]?.html ?? ""} ${nodes[0]?.failureSummary ?? ""}`);
  expect(grave, page.url()).toEqual([]);
}

export async function expectNoOverflow(page: Page): Promise<void> {
  const excess = await page.evaluate(() => {
    const root = document.documentElement;
    return root.scrollWidth - root.clientWidth;
  });
  expect(excess, page.url()).toBe(0);
}

export interface Watch {
  /** Errors, breaches of the content security policy, and requests to other hosts. */
  problems: string[];
  /** Requests may fail in this test. */
  allowFailedRequests: () => void;
}

export function watch(page: Page): Watch {
  const problems: string[] = [];
  let strict = true;
  page.on("pageerror", (error) => problems.push(error.stack ?? error.message));
  page.on("console", (message) => {
    const text = message.text();
    if (message.type() !== "error" || (!strict && text.startsWith("Failed to load"))) return;
    problems.push(`${text} ${message.location().url}`);
  });
  page.on("request", (request) => {
    const origin = new URL(request.url()).origin;
    if (request.isNavigationRequest() || origin === new URL(page.url()).origin) return;
    problems.push(`a request to ${request.url()}`);
  });
  return { problems, allowFailedRequests: () => (strict = false) };
}

/** Makes the page ask again now, as it does when its tab comes back into sight. */
export async function refresh(page: Page): Promise<void> {
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
}

/** Alters the real server's answers on a route, for what its cluster does not have. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- names the JSON
export async function amend<T>(page: Page, route: string, change: (body: T) => void) {
  await page.route(
    (url) => url.pathname.endsWith(`/${route}`),
    async (request) => {
      const response = await request.fetch();
      const json = (await response.json()) as T;
      change(json);
      await request.fulfill({ response, json });
    },
  );
}
