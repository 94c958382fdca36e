import { writePreference } from "./preferences";
import { Store } from "./store";
import { applyTheme, storedTheme, type Theme } from "./theme_choice";

export const theme = new Store(storedTheme());
/** What the choice comes to. Canvases follow it, as CSS does not reach them. */
export const shade = new Store(applyTheme(theme.value));

export function chooseTheme(choice: Theme): void {
  writePreference("theme", choice);
  theme.set(choice);
  shade.set(applyTheme(choice));
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  shade.set(applyTheme(theme.value));
});

export function cssValue(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}
