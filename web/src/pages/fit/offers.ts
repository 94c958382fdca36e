// The cluster's own models and resources, for the form to offer.
import { useLayoutEffect, useState } from "preact/hooks";
import { request } from "../../api/client";
import type { List, Node, NodeDetail } from "../../api/types";
import { withQuery, type Params } from "../../base/query";

export interface Offers {
  models: string[];
  resources: string[];
}

const MOST_SAMPLES = 12;

/** No route lists resources, and all nodes are too much to fetch, so one of each model is read. */
async function load(signal: AbortSignal, deliver: (offers: Offers) => void): Promise<void> {
  const items = async <T>(route: string, params: Params) => {
    signal.throwIfAborted();
    return (await request<List<T>>(withQuery(route, params), { signal })).body.items;
  };
  const rows = await items<{ model: string | null; nodes: number; bestNode: string | null }>(
    "v1/free",
    { omit: "waiting,unknownNodes", offset: 0, limit: 200 },
  );
  const models = [...new Set(rows.flatMap(({ model }) => model ?? []))];
  deliver({ models, resources: [] });

  const samples = new Set<string>();
  for (const { model, bestNode } of rows.sort((a, b) => b.nodes - a.nodes).slice(0, MOST_SAMPLES)) {
    const name =
      bestNode ??
      (model && (await items<Node>("v1/nodes", { match: model, offset: 0, limit: 1 }))[0]?.name);
    if (name) samples.add(name);
  }
  if (samples.size === 0) return;
  const nodes = await items<NodeDetail>("v1/node-details", {
    name: [...samples],
    "no-metrics": true,
  });
  const resources = nodes
    .flatMap((node) => node.resources)
    .filter(({ name, allocatable }) => name.includes("/") && allocatable !== "0")
    .map(({ name }) => name);
  deliver({ models, resources: [...new Set(resources)].sort() });
}

/** Asked once. The form works without them, so a failure is not told. */
export function useOffers(): Offers {
  const [offers, setOffers] = useState<Offers>({ models: [], resources: [] });
  useLayoutEffect(() => {
    const controller = new AbortController();
    load(controller.signal, setOffers).catch(() => undefined);
    return () => {
      controller.abort();
    };
  }, []);
  return offers;
}
