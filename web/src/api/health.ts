// How all the questions of the page stand together.
import { Store } from "../base/store";
import type { ApiError } from "./client";
import type { Warning } from "./types";

interface Standing {
  data?: unknown;
  error?: ApiError;
  warnings: Warning[];
  stale?: boolean;
  asOf?: number;
}

export interface Health {
  /** Some panel has yet to draw its first answer. */
  busy: boolean;
  state: "live" | "stale" | "failing" | "offline";
  /** The time of the oldest data that the state is about. */
  asOf?: number;
  error?: ApiError;
  warnings: Warning[];
}

export const health = new Store<Health>({ busy: true, state: "live", warnings: [] });

const entries = new Set<{ standing: Standing }>();
let due = false;

function oldest(all: Standing[]): number | undefined {
  const times = all.flatMap(({ asOf }) => asOf ?? []);
  return times.length > 0 ? Math.min(...times) : undefined;
}

function summarise(all: Standing[]): Health {
  const distinct = new Map(all.flatMap((one) => one.warnings).map((one) => [one.message, one]));
  const common = {
    busy: all.some(({ data, error }) => data === undefined && !error),
    warnings: [...distinct.values()],
  };
  const gone = all.find(({ error }) => error?.unreachable);
  if (gone) return { ...common, state: "offline", asOf: oldest(all), error: gone.error };
  const failing = all.filter(({ error }) => error?.passing);
  if (failing[0]) {
    return { ...common, state: "failing", asOf: oldest(failing), error: failing[0].error };
  }
  const stale = all.filter((one) => one.stale);
  if (stale[0]) return { ...common, state: "stale", asOf: oldest(stale) };
  return { ...common, state: "live", asOf: oldest(all) };
}

// Once for all the changes of one rendering.
function publish(): void {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    health.set(summarise([...entries].map((entry) => entry.standing)));
  });
}

export function report(standing: Standing): { standing: Standing } {
  const entry = { standing };
  entries.add(entry);
  publish();
  return entry;
}

export function forget(entry: { standing: Standing }): void {
  entries.delete(entry);
  publish();
}
