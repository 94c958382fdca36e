// Whether work would be placed, and why it waits.
import type { Warning } from "./types";

export interface Finding {
  cause: string | null;
  role: string | null;
  message: string;
}

export interface Role {
  role: string | null;
  wanted: number;
  placed: number | null;
  /** For this sort of pod alone, apart from quotas. */
  room: number | null;
  requests: Record<string, string>;
}

export interface Placement {
  node: string;
  role: string | null;
  pods: number;
  models: string[] | null;
}

export interface Loss extends Finding {
  /** That take no pod. */
  nodes: number;
  /** That take some, and for this cause no more. */
  limited: number;
  examples: string[];
}

export interface Blocker {
  namespace: string;
  job: { name: string; kind: string | null; uid: string | null };
  /** It is another tenant's, so it has no names. */
  hidden: boolean;
  podCount: number;
  cards: number | null;
  since: string | null;
  idle: boolean | null;
  ending: boolean;
  nodes: string[];
}

export interface Fitting {
  /** Null for "cannot tell". */
  fits: boolean | null;
  /** Null unless `atLeast` and `atMost` agree. */
  placed: number | null;
  wanted: number;
  atLeast: number;
  atMost: number;
  unevaluated: string[];
  roles: Role[];
  placements: Placement[];
  nodes: number;
  lost: Loss[];
  findings: Finding[];
  blockers: Blocker[];
  blockersNote: string | null;
}

export interface Fit extends Fitting {
  /** Whose quotas were weighed. */
  namespace: string | null;
  kind: string | null;
  name: string | null;
  /** The fewest pods that its gang starts with. */
  minimum: number | null;
  warnings: Warning[];
}

export interface Quote {
  source: string | null;
  reason: string | null;
  message: string;
  time: string | null;
  count: number | null;
}

export interface Why {
  namespace: string;
  kind: string;
  name: string;
  state: string;
  since: string | null;
  findings: Finding[];
  events: Quote[];
  fit: Fitting | null;
  warnings: Warning[];
}
