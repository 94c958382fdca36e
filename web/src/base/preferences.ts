// What a person has chosen is kept in the browser, where it allows that.
export function readPreference(name: string): string | null {
  try {
    return localStorage.getItem(`xpuview.${name}`);
  } catch {
    return null;
  }
}

export function writePreference(name: string, value: string | null): void {
  try {
    if (value === null) localStorage.removeItem(`xpuview.${name}`);
    else localStorage.setItem(`xpuview.${name}`, value);
  } catch {
    // The choice then lasts until the page is closed.
  }
}
