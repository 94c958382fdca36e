// Control characters, but for tabs and line ends, and all that changes the direction of text.
const UNSAFE = /[^\P{Cc}\t\n]|\p{Bidi_Control}/gu;

/** Spells out the characters with which a name could pass for another. */
export function printable(text: string): string {
  return text.replace(UNSAFE, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** One word for a POSIX shell. */
export function shellWord(text: string): string {
  return /^[\w.@%+=:,/-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function cordonCommand(node: string): string {
  return `kubectl cordon ${node.startsWith("-") ? "-- " : ""}${shellWord(node)}`;
}

export function classes(...names: (string | false | undefined)[]): string | undefined {
  return names.filter(Boolean).join(" ") || undefined;
}

/** The entry for a key that comes from outside, and so may be any text. */
export function entryOf<T>(table: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}
