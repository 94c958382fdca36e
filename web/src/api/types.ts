// The live cluster, as docs/openapi.json describes it. Only what the console reads is here.

export interface Warning {
  code: string;
  source: string;
  message: string;
}

export interface List<Item> {
  items: Item[];
  next?: string | null;
}

export type Mark = "estimate" | "at-least" | "at-most";
export type MeasureOf = "pod" | "card" | null;

/** Only where a count of cards is not exact. */
export type Marks = Partial<Record<"total" | "held" | "free", Mark | null>>;

export interface CardCounts {
  total: number | null;
  held: number | null;
  free?: number | null;
  unhealthy?: number | null;
  exact?: boolean;
  marks?: Marks;
  withheld?: number;
  missing?: number;
}

export interface Owner {
  name: string;
  kind: string;
  uid?: string | null;
}

export interface NetworkInterface {
  name: string;
  type: string | null;
  up: boolean | null;
  megabitsPerSecond: number | null;
}

export interface Node {
  name: string;
  status: string | null;
  models: string[] | null;
  schemes: string[] | null;
  cards: CardCounts;
  marks?: Marks;
  created: string | null;
  ip: string | null;
  cpuCores: number | null;
  memoryBytes: number | null;
  diskBytes: number | null;
  kubeletVersion: string | null;
  serverModel: string | null;
  bmcAddress: string | null;
  network: {
    type: string | null;
    interfaces: NetworkInterface[] | null;
    switchName: string | null;
  };
  containerStorage: { usedBytes: number | null; totalBytes: number | null };
  cacheRoots: string[] | null;
  group: string | null;
  purpose: string | null;
  computeStatus: string | null;
  mountPaths: string[] | null;
  mountSwitch: boolean | null;
  configuration: Record<"devicePlugin" | "agent" | "metrics", string | null> | null;
  /** Why each fact that is null is so, by its JSON path. */
  unknown?: Record<string, string | undefined>;
}

export interface NodeHolder {
  namespace: string;
  pod: string | null;
  status: string | null;
  share: number | null;
  cards: string[] | null;
  requests: Record<string, string>;
  claims: string[];
}

export interface NodeResource {
  name: string;
  allocatable: string | null;
  requests: string | null;
  requestsPercent: number | null;
  limits: string | null;
  limitsPercent: number | null;
}

export interface NodeEvent {
  type: string;
  reason: string;
  source: string | null;
  message: string;
  count: number;
  lastSeen: string | null;
}

export interface NodeDetail extends Node {
  labels: Record<string, string> | null;
  taints: string[];
  holders: NodeHolder[] | null;
  resources: NodeResource[];
  events: NodeEvent[] | null;
}

export interface Holder {
  namespace: string;
  pod: string | null;
  share: number | null;
  claim?: string | null;
}

export interface Unplaced extends Holder {
  node: string | null;
  models: string[] | null;
}

export interface Process {
  pid: number | null;
  name: string | null;
  namespace: string | null;
  pod: string | null;
  ofHost: boolean;
  busy: number | null;
  memoryUsedBytes: number | null;
  holdsCard: boolean | null;
}

export interface Card {
  node: string | null;
  index: number | null;
  uuid: string | null;
  vendor: string | null;
  model: string | null;
  memoryTotalBytes: number | null;
  scheme: string | null;
  healthy: boolean | null;
  cordoned: boolean;
  withheld?: boolean | null;
  nodeStatus: string | null;
  estimate: boolean;
  held: number | null;
  left: number | null;
  holders: Holder[] | null;
  knownHolders: Holder[];
  busy: number | null;
  memoryUsedBytes: number | null;
  temperatureCelsius: number | null;
  powerWatts: number | null;
  exporter: string | null;
  measuredAt: string | null;
  missing: boolean;
  driverVersion?: string;
  pciAddress?: string;
  eccErrors?: { corrected: number | null; uncorrected: number | null };
  processes?: Process[];
}

export interface CardList extends List<Card> {
  unplaced?: Unplaced[];
  unplacedTotal?: number;
}

export interface Group {
  name: string;
  origin: string;
  selector: string | null;
  purpose: string;
  nodes: number;
  readyNodes: number;
  cpuCores: number | null;
  cpuLimit: { permitted: number | null; actual: number | null } | null;
  cards: CardCounts;
  marks?: Marks;
  models: string[] | null;
  jobs: number | null;
  reuse: { shared: boolean | null; schemes: string[] };
  tags: string[];
  sharing: { open: boolean; namespaces: string[] } | null;
  status: string;
  timeouts: { runSeconds: number | null; idleSeconds: number | null } | null;
  violations: number | null;
  undecided?: number | null;
}

export interface Violation {
  group: string;
  type: string;
  namespace: string | null;
  job: Owner | null;
  node: string | null;
  since: string | null;
  message: string;
}

export interface ViolationList extends List<Violation> {
  undecided?: Violation[];
  undecidedTotal?: number;
}

export interface IdleHolder extends Unplaced {
  peakBusy: number | null;
  busyOf: MeasureOf;
  cardHours: number | null;
  cost: number | null;
  since: string | null;
  job: Owner;
}

export interface IdleList extends List<IdleHolder> {
  standby: IdleHolder[];
  busyUnheld: Card[];
  undecided: (Unplaced & { reason: string })[];
  standbyTotal?: number;
  busyUnheldTotal?: number;
  undecidedTotal?: number;
  windowSeconds: number;
  below: number;
  currency: string | null;
}

export interface Source {
  kind: string;
  name: string;
  state: string;
  node: string | null;
  cards: number | null;
  lastSeen: string | null;
  detail: string | null;
  next: string | null;
}
