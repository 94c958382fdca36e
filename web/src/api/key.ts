// The server believes its cookie only beside the key that came with it, which no other site has.
import { readPreference, writePreference } from "../base/preferences";

const NAME = `key.${new URL(document.baseURI).pathname}`;
// For a browser that stores nothing.
let remembered: string | null = null;

/** Read for each request, so that a tab follows a sign-in in another. */
export function consoleKey(): string {
  return readPreference(NAME) ?? remembered ?? "1";
}

export function keepKey(key: string | null): void {
  writePreference(NAME, key);
  remembered = readPreference(NAME) === null ? key : null;
}
