// The server does not know the console's words, so a filter says what they stand for.

/** Words that a column shows, each with the server's `COLUMN=VALUE` for the rows that show it. */
export type Terms = (readonly [shown: string, term: string])[];

/** Of a table from a column's values to their words. */
export function termsOf(column: string, words: Readonly<Record<string, string>>): Terms {
  return Object.entries(words).map(([value, shown]) => [shown, `${column}=${value}`]);
}

const wordsOf = (text: string) => text.toLowerCase().split(/\s+/).filter(Boolean);

/** The server's `match` for what was typed. Each word may also be part of a shown one. */
export function matchOf(typed: string, terms: Terms): string {
  const words = wordsOf(typed);
  const phrases = terms.map(([shown, term]) => ({ parts: wordsOf(shown), term }));
  const meanings = (word: string) => {
    // Typed in full, "healthy" is not "unhealthy", and "not shared" is not "shared".
    const whole = phrases.filter(
      ({ parts }) => parts.includes(word) && parts.every((part) => words.includes(part)),
    );
    const longest = Math.max(...whole.map(({ parts }) => parts.length));
    return whole.length > 0
      ? whole.filter(({ parts }) => parts.length === longest)
      : phrases.filter(({ parts }) => parts.some((part) => part.includes(word)));
  };
  // A card is shown as #7.
  const asTyped = (word: string) => word.replace(/^#(\d+)$/, "$&|index=$1");
  return words
    .map((word) => [asTyped(word), ...meanings(word).map(({ term }) => term)].join("|"))
    .join(" ");
}
