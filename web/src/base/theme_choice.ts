import { readPreference } from "./preferences";

export const THEMES = ["system", "light", "dark"] as const;
export type Theme = (typeof THEMES)[number];

export function storedTheme(): Theme {
  return THEMES.find((theme) => theme === readPreference("theme")) ?? "system";
}

/** Marks the document as light or dark, and says which. */
export function applyTheme(theme: Theme): "light" | "dark" {
  const dark =
    theme === "system" ? matchMedia("(prefers-color-scheme: dark)").matches : theme === "dark";
  return (document.documentElement.dataset.theme = dark ? "dark" : "light");
}
