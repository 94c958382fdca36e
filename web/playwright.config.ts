import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/support/chromium";

export default defineConfig({
  workers: 1,
  timeout: 90_000,
  expect: { timeout: 20_000 },
  forbidOnly: true,
  reporter: "list",
  use: {
    launchOptions: launchOptions(),
    viewport: { width: 1280, height: 800 },
    locale: "en-US",
    timezoneId: "UTC",
  },
  projects: [
    { name: "unit", testDir: "tests/unit" },
    { name: "demo", testDir: "tests/demo" },
    // Needs a real cluster and agent, so `npm test` leaves it out.
    { name: "lab", testDir: "tests/lab" },
  ],
});
