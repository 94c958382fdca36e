// The routes that are made for the console.
import type { BriefFault } from "./ledger_types";
import type { CardCounts, Owner } from "./types";

export interface Usage extends CardCounts {
  /** In cards: the sum of the utilisations of the `measured` ones. */
  busy: number | null;
  measured: number | null;
}

export interface Workload {
  namespace: string;
  job: Owner;
  id: string | null;
}

export interface Overview {
  totals: Usage & { nodes: number | null };
  models: (Usage & { vendor: string | null; model: string | null })[];
  topNodes: (Usage & { node: string; group: string | null })[];
  topWorkloads: (Workload & {
    share: number | null;
    busy: number | null;
    wholeCard: boolean;
    models: string[] | null;
  })[];
  waiting: {
    count: number;
    exact: boolean;
    items: (Omit<Workload, "id"> & {
      /** Null if the ledger has no record of it. */
      id: string | null;
      state: string;
      pods: number | null;
      cards: number | null;
      since: string | null;
    })[];
  } | null;
  faults: { count: number; items: BriefFault[] } | null;
}

export interface MapNode {
  node: string;
  group: string | null;
  /** A letter for each card. Null if their number is unknown. */
  states: string | null;
  /** Whole percent. */
  busy: (number | null)[] | null;
  /** False if the letters are right in number, but not in order. */
  named?: boolean;
}

export interface Series {
  metric: string;
  node: string | null;
  uuid: string | null;
  index: number | null;
  wholeCard: boolean;
  values: (number | null)[];
}

export interface Trends {
  source: string;
  start: number;
  step: number;
  points: number;
  series: Series[];
  cardsLeftOut: number;
}

export interface Found {
  kind: "node" | "group" | "card" | "job" | "pod";
  name: string;
  namespace: string | null;
  node: string | null;
  uuid: string | null;
  id: string | null;
  detail: string | null;
}
