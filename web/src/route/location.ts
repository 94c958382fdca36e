import { withQuery, type Params } from "../base/query";
import { Store, useStore } from "../base/store";

export interface Place {
  /** Below the base path, without a leading slash, and still percent-encoded. */
  path: string;
  params: URLSearchParams;
  /** How far the page was scrolled when it was last left. */
  scroll: number;
}

const BASE = new URL(document.baseURI).pathname;

function read(): Place {
  const { pathname, search } = location;
  const state = history.state as { scroll?: number } | null;
  return {
    path: (pathname.startsWith(BASE) ? pathname.slice(BASE.length) : "").replace(/\/+$/, ""),
    params: new URLSearchParams(search),
    scroll: state?.scroll ?? 0,
  };
}

export const place = new Store(read());
addEventListener("popstate", () => {
  place.set(read());
});

export function hrefOf(to: string): string {
  return BASE + to.replace(/^[\s/\\]+/, "");
}

export function here(): string {
  return place.value.path + location.search;
}

export function navigate(to: string, replace = false): void {
  const href = hrefOf(to);
  if (href === location.pathname + location.search) return;
  if (replace) {
    history.replaceState(history.state, "", href);
  } else {
    history.replaceState({ scroll: scrollY }, "");
    history.pushState(null, "", href);
  }
  place.set(read());
}

/** This page with some parameters changed. An empty or null value removes one. */
export function changed(changes: Params): string {
  const { path, params } = place.value;
  return withQuery(path, { ...Object.fromEntries(params), ...changes });
}

export function setParams(changes: Params, replace = false): void {
  navigate(changed(changes), replace);
}

/** Changes the question, and so returns every table to its first page. */
export function setFilters(changes: Params, replace = false): void {
  const paging = [...place.value.params.keys()].filter((key) => /(^|\.)(page|after)$/.test(key));
  setParams({ ...Object.fromEntries(paging.map((key) => [key, null])), ...changes }, replace);
}

export function useParam(name: string): string {
  return useStore(place).params.get(name) ?? "";
}

/** A parameter with a fixed set of values. */
export function useChoice<T extends string>(name: string, values: readonly T[], usual: T): T {
  const given = useParam(name);
  return values.find((value) => value === given) ?? usual;
}

/** A group's page, a node's jobs, and jobs on no node: another group would hide what they show. */
const NAMES_ITS_PLACE = /^groups\/|[?&](group=|node=|state=in_queue)/;

/** Carries the group filter along to another page. */
export function keepingGroup(to: string): string {
  const group = place.value.params.get("group");
  if (!group || NAMES_ITS_PLACE.test(to)) return to;
  return `${to}${to.includes("?") ? "&" : "?"}group=${encodeURIComponent(group)}`;
}
