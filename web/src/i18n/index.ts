import { readPreference, writePreference } from "../base/preferences";
import { Store } from "../base/store";
import { entryOf } from "../base/text";
import { en, type Words } from "./en";
import { Format, type Language } from "./format";
import { zh } from "./zh";

export const LANGUAGES: Record<Language, string> = { en: "English", "zh-CN": "中文" };

function preferred(): Language {
  const asked = [readPreference("language") ?? "", ...navigator.languages];
  return asked.find((tag) => /^(en|zh)\b/i.test(tag))?.match(/^zh/i) ? "zh-CN" : "en";
}

/** The root of the tree follows it, so that `t` and `format` can be read anywhere. */
export const language = new Store(preferred());
export let t: Words;
export let format: Format;

function apply(choice: Language): void {
  t = choice === "en" ? en : zh;
  format = new Format(choice);
  document.documentElement.lang = choice;
}
apply(language.value);

export function chooseLanguage(choice: Language): void {
  writePreference("language", choice);
  apply(choice);
  language.set(choice);
}

/** Our word for a value of the server's. One that is newer than the console stays as it is. */
export function wordFor(words: Readonly<Record<string, string>>, value: string): string {
  return entryOf(words, value) ?? value;
}
