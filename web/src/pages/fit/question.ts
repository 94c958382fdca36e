// What is asked: the fields, which live in the URL, and a manifest, which never does.
import { withQuery } from "../../base/query";
import { Store } from "../../base/store";

const FIELDS = [
  ...["pods", "resource", "amount", "cpu", "memory", "more"],
  ...["model", "group", "selector", "tolerate", "namespace"],
] as const;

export type Field = (typeof FIELDS)[number];
export type Fields = Record<Field, string>;
export type Form = "requests" | "manifest";

export const USUAL_RESOURCE = "nvidia.com/gpu";
export const MOST_MANIFEST_BYTES = 2 ** 20;

/** Outside the page, so that it is still there on coming back from a link of the answer. */
export const manifest = new Store<{ text: string; sent?: string }>({ text: "" });

/** The fields, each trimmed. */
export function fieldsOf(read: (field: Field) => string | null): Fields {
  return Object.fromEntries(FIELDS.map((field) => [field, read(field)?.trim() ?? ""])) as Fields;
}

export function differences(one: Fields, other: Fields): Field[] {
  return FIELDS.filter((field) => one[field] !== other[field]);
}

/** Empty if the fields ask for nothing. */
export function requestOf({ resource, amount, cpu, memory, more }: Fields): string {
  return [
    amount && `${resource || USUAL_RESOURCE}=${amount}`,
    cpu && `cpu=${cpu}`,
    memory && `memory=${memory}`,
    more,
  ]
    .filter(Boolean)
    .join();
}

export function urlOf(form: Form, fields: Fields): string {
  const { pods, model, group, selector, tolerate, namespace } = fields;
  const size = form === "requests" ? { request: requestOf(fields), pods } : {};
  return withQuery("v1/fit", { ...size, model, group, selector, tolerate, namespace });
}
