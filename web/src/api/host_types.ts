// What agents tell of their nodes.
import type { List } from "./types";

export interface Image {
  name: string | null;
  tag: string | null;
  id: string | null;
  sizeBytes: number | null;
  inUse: boolean | null;
  uploader: string | null;
  created: string | null;
  source: string;
  unusedSince: string | null;
  usedBy: string[] | null;
  pinned: boolean | null;
  sandbox: boolean | null;
  stale: boolean;
}

export interface Dataset {
  path: string;
  sizeBytes: number | null;
  usageCount: number;
  status: string | null;
  cachedAt: string | null;
  lastUsedAt: string | null;
  files: number | null;
  unusedSince: string | null;
  usedBy: string[] | null;
  note: string | null;
  stale: boolean;
}

export interface Mount {
  path: string;
  type: string | null;
  totalBytes: number | null;
  usedBytes: number | null;
  remainingBytes: number | null;
  full: number | null;
  inodes: number | null;
  inodesUsed: number | null;
  device: string | null;
  readOnly: boolean;
  note: string | null;
  stale: boolean;
}

export interface DeletedItem {
  name: string;
  id: string | null;
  outcome: string;
  sizeBytes: number | null;
  freedBytes: number | null;
  tags: string[];
  reason: string | null;
  warning: string | null;
}

export interface Deletion extends List<DeletedItem> {
  freedBytes: number | null;
  warnings: { code: string; message: string }[];
}

export interface AuditEntry extends DeletedItem {
  time: string;
  by: string;
  kind: string;
  order: string;
}
