// For bench/console.py: opens each page on each server in turn, as a new visitor, and prints how
// long it took until every panel was drawn, and how much was fetched by then.
import { chromium } from "playwright-core";
import { launchOptions } from "../tests/support/chromium.mjs";

const { servers, pages, rounds } = JSON.parse(process.argv[2]);
const browser = await chromium.launch(launchOptions());

/** Runs in the page, before its own scripts. */
function watchForTheEnd() {
  globalThis.shown = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector('main[aria-busy="false"]')) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    });
    observer.observe(document, { subtree: true, childList: true, attributes: true });
  });
}

async function visit(url, words) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.addInitScript(watchForTheEnd);
  await page.goto(url, { waitUntil: "commit" });
  const { text, failures, ...figures } = await page.evaluate(async () => {
    const end = await globalThis.shown;
    const fetched = ["navigation", "resource"].flatMap((kind) => performance.getEntriesByType(kind));
    const sum = (key) => fetched.reduce((total, entry) => total + entry[key], 0);
    return {
      seconds: end / 1000,
      sent: sum("transferSize"),
      unpacked: sum("decodedBodySize"),
      text: document.querySelector("main").innerText,
      failures: fetched.filter((entry) => entry.responseStatus >= 400).map((entry) => entry.name),
    };
  });
  await page.close();
  if (!text.includes(words) || failures.length > 0) {
    throw new Error(`${url} lacks '${words}', or could not fetch [${failures}]:\n${text}`);
  }
  return figures;
}

// So that the browser's own start is in no figure.
await visit(`${servers[0]}/sign-in`, "");
const visits = Object.fromEntries(Object.keys(pages).map((path) => [path, servers.map(() => [])]));
for (let round = 0; round < rounds; round++) {
  for (const [path, words] of Object.entries(pages)) {
    for (const [i, server] of servers.entries()) {
      visits[path][i].push(await visit(server + path, words));
    }
  }
}
await browser.close();
console.log(JSON.stringify(visits));
