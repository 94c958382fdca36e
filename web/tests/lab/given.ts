// What the end-to-end test that runs a spec has set up for it.
import { watched } from "../support/fixtures";

export function given(name: string): string {
  const value = process.env[name];
  if (value === undefined) throw new Error(`$${name} is not set. Run this through tests/e2e.`);
  return value;
}

export const test = watched.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern
  baseURL: async ({}, use) => {
    await use(`${given("CONSOLE")}/`);
  },
});
