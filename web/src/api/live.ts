import { useLayoutEffect, useState } from "preact/hooks";
import { Store } from "../base/store";
import { asApiError, request, serverNow, type ApiError, type Reply } from "./client";
import { forget, report } from "./health";
import { pauseAfter, pauseAfterFailures } from "./pace";
import type { Warning } from "./types";

/** The latest answer to a question. It is loading while it has neither data nor an error. */
export interface Live<T> {
  data?: T;
  /** Beside data, it says that the data could not be renewed. */
  error?: ApiError;
  /** Rows before paging. */
  total?: number;
  warnings: Warning[];
  stale?: boolean;
  /** The time that the data is of, in milliseconds. */
  asOf?: number;
}

export interface LiveOptions {
  /** Asks so many times less often. */
  slowness?: number;
  timeoutMs?: number;
  /** Not part of the page: neither awaited nor reported on. */
  aside?: boolean;
  /** A part of the question, which is then posted. Only for a route that changes nothing. */
  body?: string;
}

export const LOADING: Live<never> = { warnings: [] };
const changes = new Store(0);

/** Asks every question again now, as after a deletion. */
export function refreshAll(): void {
  changes.set(changes.value + 1);
}

function liveOf<T>({ body, headers }: Reply<T>): Live<T> {
  const { warnings = [], asOf } = body as { warnings?: Warning[]; asOf?: string };
  const total = headers.get("Xpuview-Total");
  const stale =
    warnings.some(({ code }) => code === "stale") ||
    (headers.get("Xpuview-Warnings") ?? "").split(/, */).includes("stale");
  // The ledger answers as of now, and only the header says since when it has heard nothing.
  const times = [asOf, headers.get("Xpuview-As-Of")].flatMap((time) =>
    time ? Date.parse(time) : [],
  );
  return {
    data: body,
    total: total === null ? undefined : Number(total),
    warnings,
    stale,
    asOf: times.length > 0 ? Math.min(...times) : serverNow(),
  };
}

/** With only the warnings of those sources, for a panel that shows a part of an answer. */
export function about<T>(live: Live<T>, ...sources: string[]): Live<T> {
  return { ...live, warnings: live.warnings.filter(({ source }) => sources.includes(source)) };
}

/** Asks until the returned function is called, but not while the tab is hidden. */
function poll<T>(url: string, options: LiveOptions, deliver: (live: Live<T>) => void): () => void {
  const { timeoutMs, body: text } = options;
  const method = text === undefined ? undefined : "POST";
  let last: Live<T> = LOADING;
  let failures = 0;
  let timer: number | undefined;
  let current: AbortController | undefined;

  const stop = () => {
    clearTimeout(timer);
    current?.abort();
  };
  const ask = async () => {
    stop();
    const { signal } = (current = new AbortController());
    const began = performance.now();
    let pause: number;
    try {
      const reply = await request<T>(url, { method, text, signal, timeoutMs });
      if (signal.aborted) return;
      last = liveOf(reply);
      failures = 0;
      const size = reply.size + (text?.length ?? 0);
      pause = pauseAfter(performance.now() - began, size, options.slowness);
    } catch (thrown) {
      if (signal.aborted) return;
      const error = asApiError(thrown);
      last = { ...(error.passing ? last : LOADING), error };
      pause = error.passing ? pauseAfterFailures(failures++) : pauseAfter(0, text?.length ?? 0, 2);
    }
    deliver(last);
    timer = window.setTimeout(askIfSeen, pause);
  };
  const askIfSeen = () => {
    if (!document.hidden) void ask();
  };

  void ask();
  const unsubscribe = changes.subscribe(askIfSeen);
  document.addEventListener("visibilitychange", askIfSeen);
  return () => {
    stop();
    unsubscribe();
    document.removeEventListener("visibilitychange", askIfSeen);
  };
}

/** Follows a URL of the API. With null it asks nothing, and stays loading. */
export function useLive<T>(url: string | null, options: LiveOptions = {}): Live<T> {
  const { slowness, timeoutMs, aside, body } = options;
  const [answer, setAnswer] = useState<{ url: string; body?: string; live: Live<T> } | null>(null);
  const live = answer?.url === url && answer.body === body ? answer.live : LOADING;

  useLayoutEffect(() => {
    if (url === null) return undefined;
    const stop = poll<T>(url, { slowness, timeoutMs, body }, (next) => {
      setAnswer({ url, body, live: next });
    });
    return () => {
      stop();
      setAnswer(null);
    };
  }, [url, body, slowness, timeoutMs]);

  useLayoutEffect(() => {
    if (url === null || aside) return undefined;
    const entry = report(live);
    return () => {
      forget(entry);
    };
  }, [url, aside, live]);

  return live;
}
