type Value = string | number | boolean | null | undefined;
export type Params = Record<string, Value | readonly string[]>;

/** The pages are of one cluster, and link to its nodes, though its ledger may have others. */
export const OWN_CLUSTER: Params = { "cluster-name": "." };

/** A path with a query, which leaves out what is unset, empty or false. */
export function withQuery(path: string, params: Params = {}): string {
  const query = new URLSearchParams();
  for (const [key, given] of Object.entries(params)) {
    for (const value of typeof given === "object" && given ? given : [given]) {
      if (value != null && value !== "" && value !== false) query.append(key, String(value));
    }
  }
  // Spaces as %20, which every server reads alike; commas as they are, for people.
  const text = query.toString().replaceAll("+", "%20").replaceAll("%2C", ",");
  return text ? `${path}?${text}` : path;
}
