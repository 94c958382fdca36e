// The server's states, each with its word and shape.
import { entryOf } from "../../base/text";
import { t, wordFor } from "../../i18n";
import { NA, Status, type Tone } from "../../ui/values";

const TONES = {
  job: {
    IN_QUEUE: "waiting",
    IN_PROGRESS: "active",
    COMPLETED: "good",
    FAILED: "bad",
    TIMED_OUT: "bad",
  },
  level: { application: "info", notice: "info", warning: "warn", critical: "bad", fatal: "bad" },
  fault: { open: "warn", cleared: "good" },
  group: { ok: "good", degraded: "warn", down: "bad" },
  source: {
    ok: "good",
    partial: "warn",
    stale: "warn",
    forbidden: "bad",
    failed: "bad",
    stalled: "bad",
  },
  outcome: {
    deleted: "good",
    "would-delete": "info",
    refused: "bad",
    failed: "bad",
    unknown: "warn",
  },
  wait: {
    queued: "waiting",
    pending: "waiting",
    starting: "waiting",
    refused: "bad",
    running: "active",
  },
  inventory: { present: "good", missing: "bad" },
} satisfies Record<string, Record<string, Tone>>;

export function toneOf(of: keyof typeof TONES, value: string): Tone {
  return entryOf<Tone>(TONES[of], value) ?? "plain";
}

export function State(props: { of: keyof typeof TONES; value: string | null; why?: string }) {
  const { of, value, why } = props;
  if (value === null) return <NA why={why ?? t.why.notReported} />;
  return <Status tone={toneOf(of, value)}>{wordFor(t.states[of], value)}</Status>;
}

/** As kubectl has it, such as `Ready,SchedulingDisabled`. */
export function NodeStatus({ status, why }: { status: string | null; why?: string }) {
  if (status === null) return <NA why={why ?? t.reasons["not-listed"]} />;
  const parts = status.split(",");
  const tone = status === "Ready" ? "good" : parts[0] === "Ready" ? "warn" : "bad";
  return (
    <Status tone={tone}>{parts.map((part) => wordFor(t.states.node, part)).join(t.comma)}</Status>
  );
}
