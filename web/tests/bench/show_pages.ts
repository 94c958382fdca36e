// For bench/console.py: opens each page on each server in turn, as a new visitor, and prints how
// long it took until every panel was drawn, and how much was fetched by then.
import { chromium } from "playwright-core";
import { launchOptions } from "../support/chromium";

interface Question {
  servers: string[];
  /** By path, words that the page must show. */
  pages: Record<string, string>;
  rounds: number;
}

interface Figures {
  seconds: number;
  sent: number;
  unpacked: number;
}

declare global {
  interface Window {
    shownAt: Promise<number>;
  }
}

/** Runs in the page, before its own scripts. */
function watchForTheEnd(): void {
  window.shownAt = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector('main[aria-busy="false"]')) return;
      observer.disconnect();
      // After the next frame has been painted.
      requestAnimationFrame(() =>
        setTimeout(() => {
          resolve(performance.now());
        }),
      );
    });
    observer.observe(document, { subtree: true, childList: true, attributes: true });
  });
}

/** Runs in the page. */
async function measure() {
  const seconds = (await window.shownAt) / 1000;
  const fetched = ["navigation", "resource"].flatMap(
    (kind) => performance.getEntriesByType(kind) as PerformanceResourceTiming[],
  );
  return {
    seconds,
    sent: fetched.reduce((sum, entry) => sum + entry.transferSize, 0),
    unpacked: fetched.reduce((sum, entry) => sum + entry.decodedBodySize, 0),
    text: document.querySelector("main")?.innerText ?? "",
    failures: fetched.filter((entry) => entry.responseStatus >= 400).map((entry) => entry.name),
  };
}

const { servers, pages, rounds } = JSON.parse(process.env.QUESTION ?? "") as Question;
const browser = await chromium.launch(launchOptions());

async function visit(url: string, words: string): Promise<Figures> {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  // A new tab's own start takes both cores for a while.
  await page.waitForTimeout(700);
  await page.addInitScript(watchForTheEnd);
  await page.goto(url, { waitUntil: "commit" });
  const { text, failures, ...figures } = await page.evaluate(measure);
  await page.close();
  if (!text.includes(words) || failures.length > 0) {
    throw new Error(`${url} lacks '${words}', or could not fetch [${failures.join()}]:\n${text}`);
  }
  return figures;
}

// So that the browser's first page is in no figure.
await visit(`${servers[0] ?? ""}/faults`, "");
const visits: Record<string, Figures[][]> = {};
for (let round = 0; round < rounds; round++) {
  for (const [path, words] of Object.entries(pages)) {
    for (const [i, server] of servers.entries()) {
      ((visits[path] ??= [])[i] ??= []).push(await visit(server + path, words));
    }
  }
}
await browser.close();
console.log(JSON.stringify(visits));
