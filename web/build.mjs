// Bundles the console into flat files: `node build.mjs OUTDIR`.
import { copyFile, mkdir, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = path.dirname(fileURLToPath(import.meta.url));
if (process.argv.length !== 3) {
  console.error("usage: node build.mjs OUTDIR");
  process.exit(2);
}
const out = path.resolve(process.argv[2]);

/** The licence of a bundled library, which its own code does not carry in full. */
async function notice(name) {
  const root = path.dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));
  const text = await readFile(path.join(root, "LICENSE"), "utf8");
  return `/*! ${name}\n${text.trim()}\n*/`;
}

const common = {
  absWorkingDir: here,
  bundle: true,
  minify: true,
  charset: "utf8",
  target: ["chrome111", "firefox115", "safari16.4"],
  outdir: out,
  logLevel: "warning",
};

await mkdir(out, { recursive: true });
await Promise.all([
  build({
    ...common,
    entryPoints: { app: "src/main.tsx" },
    format: "esm",
    footer: { js: (await Promise.all(["preact", "uplot"].map(notice))).join("\n") },
  }),
  build({ ...common, entryPoints: { app: "src/styles/index.css", theme: "src/early_theme.ts" } }),
  ...["index.html", "icon.svg"].map((name) =>
    copyFile(path.join(here, "static", name), path.join(out, name)),
  ),
]);
