// What stands in for data that is not there.
import type { ComponentChildren } from "preact";
import type { ApiError } from "../api/client";
import type { Live } from "../api/live";
import type { Warning } from "../api/types";
import { t } from "../i18n";
import { Icon, type IconName } from "./icon";

export function Notice(props: { icon?: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="notice">
      <p class="notice-title">
        {props.icon && <Icon name={props.icon} />}
        {props.title}
      </p>
      {props.children}
    </div>
  );
}

export function titleOf(error: ApiError): string {
  if (error.code === "timeout") return t.errorTimeout;
  if (error.unreachable) return t.errorUnreachable;
  if (error.status === 401) return t.errorSignIn;
  if (error.status === 403) return t.errorForbidden;
  if (error.status === 404) return t.errorNotFound;
  if (error.status === 503) return t.errorNotReady;
  return error.status === 400 ? t.errorBadRequest : t.errorFailed;
}

export function Failure({ error }: { error: ApiError }) {
  return (
    <Notice icon={error.status === 403 ? "lock" : "warn"} title={titleOf(error)}>
      {error.message && <p class="sentence">{error.message}</p>}
      {error.passing && <p>{t.retrying}</p>}
    </Notice>
  );
}

/** An empty list is only as sure as its sources, so their warnings go with it. */
export function Empty({ title, warnings = [] }: { title: string; warnings?: Warning[] }) {
  return (
    <Notice title={title}>
      {warnings
        .filter(({ code }) => code !== "demo")
        .slice(0, 3)
        .map(({ message }) => (
          <p class="sentence" key={message}>
            {message}
          </p>
        ))}
    </Notice>
  );
}

/** Holds the room of an answer that has not come, or says why it will not. */
export function Pending({ live, height = 120 }: { live: Live<unknown>; height?: number }) {
  return (
    <div class={live.error ? "pending" : "pending loading"} style={{ minHeight: height }}>
      {live.error ? <Failure error={live.error} /> : <span class="unseen">{t.loading}</span>}
    </div>
  );
}
