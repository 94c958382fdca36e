import { test as plain, expect } from "@playwright/test";
import { watch, type Watch } from "./page";
import { Server } from "./server";

/** Fails any test in which the page logs an error, breaches its policy or reaches outside. */
export const watched = plain.extend<{ guard: Watch }>({
  guard: [
    async ({ page }, use) => {
      const guard = watch(page);
      await use(guard);
      if (!page.isClosed()) await page.unrouteAll({ behavior: "ignoreErrors" });
      expect(guard.problems).toEqual([]);
    },
    { auto: true },
  ],
});

interface Servers {
  /** Starts a server of the test's own, which it may change or stop. */
  serve: (...flags: string[]) => Promise<Server>;
}

/** With one demo server for all tests, which relative URLs lead to. */
export const test = watched.extend<Servers, { demo: Server }>({
  demo: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern
    async ({}, use) => {
      const server = await Server.start("--demo");
      await use(server);
      await server.stop();
    },
    { scope: "worker" },
  ],
  baseURL: async ({ demo }, use) => {
    await use(demo.url);
  },
  serve: async ({ page }, use) => {
    const servers: Server[] = [];
    await use(async (...flags) => {
      const server = await Server.start(...flags);
      servers.push(server);
      return server;
    });
    await page.close();
    await Promise.all(servers.map((server) => server.stop()));
  },
});

export { expect };

export function first<T>(items: T[], test: (item: T) => unknown = () => true): T {
  const found = items.find(test);
  if (found === undefined) throw new Error("The server has no such item.");
  return found;
}

/** A figure as a table has it, worked out apart from the console's own code. */
export function figure(value: number | null | undefined, mark?: string | null): string {
  if (value == null) return "N/A";
  const sign = mark === "estimate" ? "~" : mark === "at-least" ? "≥" : "";
  return sign + value.toLocaleString("en", { maximumFractionDigits: 2 });
}
