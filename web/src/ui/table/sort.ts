type Key = string | number | null | undefined;

/** As the server sorts: gpu-9 before gpu-10, and what is unknown last in either direction. */
export function sorted<Row>(rows: Row[], keyOf: (row: Row) => Key, descending: boolean): Row[] {
  const collator = new Intl.Collator("en", { numeric: true });
  return [...rows].sort((first, second) => {
    const [a, b] = [keyOf(first), keyOf(second)];
    if (a == null || b == null) return Number(a == null) - Number(b == null);
    const order =
      typeof a === "number" && typeof b === "number"
        ? a - b
        : collator.compare(String(a), String(b));
    return descending ? -order : order;
  });
}
