import { Store } from "../base/store";
import { consoleKey } from "./key";
import type { Candidate } from "./ledger_types";

/** A request that failed. The status is 0 if the server did not answer. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message = "",
    readonly candidates: Candidate[] = [],
  ) {
    super(message);
  }

  /** Whether nothing came from xpuview itself, though perhaps from a proxy before it. */
  get unreachable(): boolean {
    return this.status === 0 || (this.status >= 502 && this.code === "");
  }

  /** Whether the same question may well be answered next time. */
  get passing(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export function asApiError(error: unknown): ApiError {
  return error instanceof ApiError ? error : new ApiError(0, "unreachable");
}

export interface Reply<T> {
  body: T;
  headers: Headers;
  size: number;
}

export interface RequestOptions {
  method?: "POST";
  json?: unknown;
  /** A body that is sent as it is. */
  text?: string;
  signal?: AbortSignal;
  timeoutMs?: number;
}

/** Counts the replies that asked for a login. */
export const refusals = new Store(0);

let skewMs = 0;

/** The time by the server's clock, so that ages are right on a computer whose own is not. */
export function serverNow(): number {
  return Date.now() + skewMs;
}

function errorOf(status: number, text: string): ApiError {
  try {
    const { error, candidates } = JSON.parse(text) as {
      error: { code: string; message: string };
      candidates?: Candidate[];
    };
    return new ApiError(status, error.code, error.message, candidates);
  } catch {
    return new ApiError(status, "", `HTTP ${status}`);
  }
}

/** `url` is relative to the base path. The time limit covers the body too. */
export async function requestText(url: string, options: RequestOptions): Promise<Reply<string>> {
  const { method, json, text, signal, timeoutMs = 30_000 } = options;
  const controller = new AbortController();
  const abort = () => {
    controller.abort();
  };
  const timer = setTimeout(abort, timeoutMs);
  signal?.addEventListener("abort", abort);
  let response: Response;
  let body: string;
  try {
    response = await fetch(new URL(url, document.baseURI), {
      method,
      headers: {
        "Xpuview-Console": consoleKey(),
        ...(json ? { "Content-Type": "application/json" } : {}),
      },
      body: json ? JSON.stringify(json) : text,
      cache: "no-store",
      signal: controller.signal,
    });
    body = await response.text();
  } catch {
    throw new ApiError(0, controller.signal.aborted ? "timeout" : "unreachable");
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
  const skew = Date.parse(response.headers.get("Date") ?? "") - Date.now();
  if (!Number.isNaN(skew)) skewMs = Math.abs(skew) > 5000 ? skew : 0;
  if (response.status === 401) refusals.set(refusals.value + 1);
  if (!response.ok) throw errorOf(response.status, body);
  return { body, headers: response.headers, size: body.length };
}

export async function request<T>(url: string, options: RequestOptions = {}): Promise<Reply<T>> {
  const reply = await requestText(url, options);
  try {
    return { ...reply, body: JSON.parse(reply.body) as T };
  } catch {
    // Such as the login page of a proxy.
    throw new ApiError(0, "unreachable");
  }
}

/** Saves a reply as a file. A plain link could not send the console's header. */
export async function download(url: string, name: string, type: string): Promise<void> {
  const { body } = await requestText(url, { timeoutMs: 120_000 });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([body], { type }));
  link.download = name;
  link.click();
  setTimeout(() => {
    URL.revokeObjectURL(link.href);
  }, 60_000);
}
