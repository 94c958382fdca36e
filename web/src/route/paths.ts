import { withQuery } from "../base/query";

const part = encodeURIComponent;

export const groupPath = (name: string) => `groups/${part(name)}`;
export const nodePath = (name: string) => `nodes/${part(name)}`;
export const jobPath = (id: string) => `jobs/${part(id)}`;
export const whyPath = (namespace: string, job: { kind: string; name: string }) =>
  withQuery("why", { name: `${job.kind}/${job.name}`, namespace });

export interface CardName {
  node: string | null;
  uuid: string | null;
  index: number | null;
}

/** Null for a card that no source names. */
export function cardPath({ node, uuid, index }: CardName): string | null {
  if (uuid) return withQuery(`cards/${part(uuid)}`, { node });
  return node && index !== null ? `cards/${part(node)}/${index}` : null;
}

/** The decoded parts of a path, or null if it is malformed. */
export function partsOf(path: string): string[] | null {
  try {
    return path ? path.split("/").map(decodeURIComponent) : [];
  } catch {
    return null;
  }
}
