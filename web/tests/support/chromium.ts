import { existsSync } from "node:fs";
import path from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** Starts the system's Chromium, from $CHROMIUM or PATH, with its own traffic switched off. */
export function launchOptions(): { executablePath: string; args: string[] } {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const executablePath =
    process.env.CHROMIUM ??
    NAMES.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(existsSync);
  if (!executablePath) throw new Error("No Chromium on PATH. Install it, or set CHROMIUM.");
  return { executablePath, args: ["--disable-gpu", "--disable-quic"] };
}
