// What the ledger remembers.
import type { List, MeasureOf } from "./types";

export interface Candidate {
  id: string;
  namespace: string;
  name: string;
  kind: string;
  status: string;
  createdAt: string | null;
}

export interface JobCard {
  node: string | null;
  uuid: string | null;
  index: number | null;
  model: string | null;
  memoryTotalBytes: number | null;
  share: number | null;
  driver: string | null;
  scheme: string | null;
  pod: string;
  meanBusy: number | null;
  busyOf: MeasureOf;
  peakMemoryBytes: number | null;
  memoryOf: MeasureOf;
}

export interface Attempt {
  pod: string;
  podUid: string;
  node: string | null;
  status: string;
  error: string | null;
  restarts: number;
  startedAt: string | null;
  endedAt: string | null;
  estimated: boolean;
  replaced: boolean;
  gpus: JobCard[];
}

export interface BriefFault {
  node: string;
  uuid: string | null;
  index: number | null;
  type: string;
  code: string | null;
  level: string;
  meaning: string;
}

export interface JobRow extends Candidate {
  delayTime: number | null;
  executionTime: number | null;
  error?: string;
  gpuType: string | null;
  estimated: boolean;
  queue: string | null;
  startedAt: string | null;
  endedAt: string | null;
  cardHours: number | null;
  attemptCount: number;
  share?: number | null;
  nodes?: string[];
}

export interface Job extends JobRow {
  uid: string | null;
  jobId: string | null;
  cronJob: string | null;
  labels: Record<string, string>;
  gpus: JobCard[];
  attempts: Attempt[];
  faults?: (BriefFault & { id: string; time: string; certain: boolean })[];
}

export interface Fault extends BriefFault {
  id: string | null;
  state: string | null;
  count: number;
  time: string | null;
  lastSeen: string | null;
  dated: boolean;
  standing: boolean;
  deadline: string | null;
  withheld: boolean;
  schedulable: boolean | null;
  jobs: { id: string; namespace: string; name: string; certain: boolean }[] | null;
  sources: string[];
  wholeNode: boolean;
  clearedAt: string | null;
  clearedBy: string | null;
  details: string | null;
  advice: string;
}

export interface CardSpan {
  node: string;
  index: number | null;
  uuid: string | null;
  vendor: string | null;
  model: string | null;
  state: string;
  since: string;
  until: string | null;
}

export interface Hours {
  cardHours: number;
  estimatedHours: number;
  busyHours: number | null;
  measuredHours: number;
  cost: number | null;
  unpricedHours: number;
  uncountedPodHours: number;
  /** The fields that are lower bounds. */
  atLeast: string[];
}

export type Capacity = Record<
  "capacityHours" | "heldHours" | "unheldHours" | "unavailableHours" | "unobservedHours",
  number
>;

export interface ReportRow extends Hours {
  key: string | null;
  keys: Record<string, string | null | undefined>;
  unheldHours: number | null;
  unavailableHours: number | null;
  unobservedHours: number | null;
  capacityHours: number | null;
  jobUid: string | null;
}

export interface Report extends List<ReportRow> {
  since: string;
  until: string;
  currency: string | null;
  total: Hours;
  capacity: Capacity;
}
