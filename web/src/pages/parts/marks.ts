import type { CardCounts, Mark, Marks } from "../../api/types";

/** How sure a count of cards is. Where the server says only "not exact", it is the least sure. */
export function markOf(cards: CardCounts, figure: "total" | "held" | "free"): Mark | null {
  if (cards.marks) return cards.marks[figure] ?? null;
  if (cards.exact !== false || figure === "held") return null;
  return figure === "total" ? "estimate" : "at-least";
}

/** Nodes and groups have their marks beside their counts. */
export function countsOf(owner: { cards: CardCounts; marks?: Marks }): CardCounts {
  return { ...owner.cards, marks: owner.marks };
}
