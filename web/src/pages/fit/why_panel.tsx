import type { Quote, Why } from "../../api/fit_types";
import type { Job } from "../../api/ledger_types";
import { useLive, type Live } from "../../api/live";
import { withQuery } from "../../base/query";
import { t } from "../../i18n";
import { Panel } from "../../ui/layout";
import { Failure, titleOf } from "../../ui/states";
import { Age, Ago, Status } from "../../ui/values";
import { isOver } from "../parts/job_table";
import { State } from "../parts/states";
import { Blockers, Caveats, Findings } from "./parts";

export const isWaiting = ({ state }: Why) => !["running", "ended", "inactive"].includes(state);

function Quoted({ quote: { source, reason, message, time, count } }: { quote: Quote }) {
  return (
    <figure class="quote">
      <figcaption class="note sentence">
        <b>{source ?? t.anEvent}</b>
        {reason && <bdi>{reason}</bdi>}
        {time && <Ago time={time} why="" />}
        {count !== null && count > 1 && <span>{t.times(count)}</span>}
      </figcaption>
      <blockquote class="mono sentence">{message}</blockquote>
    </figure>
  );
}

export function WhyPanel({ why, error }: { why: Why } & Pick<Live<Why>, "error">) {
  const { fit, findings, events } = why;
  const state = (
    <span class="row tight">
      <State of="wait" value={why.state} />
      {why.since && <Age time={why.since} why="" />}
    </span>
  );
  return (
    <Panel
      title={t.whyWaiting}
      note={state}
      actions={error && <Status tone="warn">{t.pair(t.notRenewed, titleOf(error))}</Status>}
      class="explained wrapping"
    >
      <div class="beside">
        <div class="part">
          <h3>{t.ourFindings}</h3>
          <Findings findings={findings} />
          {fit?.fits === false && !!fit.placed && <p>{t.roomForWaiting(fit.placed, fit.wanted)}</p>}
        </div>
        <div class="part">
          <h3>{t.quotes}</h3>
          {events.map((quote, i) => (
            <Quoted key={i} quote={quote} />
          ))}
          {events.length === 0 && <p class="faint">{t.noQuotes}</p>}
        </div>
      </div>
      <Caveats
        // The finding of that cause names them itself.
        unevaluated={fit && findings[0]?.cause !== "unknown" ? fit.unevaluated : []}
        warnings={why.warnings}
      />
      {fit && <Blockers fit={fit} />}
    </Panel>
  );
}

/** Draws nothing for a job that is not waiting, or has gone from the cluster. */
export function WhyOfJob({ job }: { job: Job }) {
  const { namespace, kind, name, uid, status, attempts } = job;
  const over = isOver(status);
  // A pod that its kubelet refused has failed without starting.
  const mayBeRefused =
    status === "FAILED" && attempts.some((one) => one.status === "FAILED" && !one.startedAt);
  const waits = !over && [job, ...attempts].some((one) => one.status === "IN_QUEUE");
  // Where an object has no UID, the ledger makes up a key with a slash in it.
  const known = uid && !uid.includes("/") ? uid : name;
  // A running job is asked about too: the ledger has no attempt for a pod that was never made.
  const { data: why, error } = useLive<Why>(
    over && !mayBeRefused ? null : withQuery("v1/why", { name: `${kind}/${known}`, namespace }),
    { aside: true },
  );
  if (why) {
    const isShown = over ? why.state === "refused" : isWaiting(why);
    return isShown ? <WhyPanel why={why} error={error} /> : null;
  }
  if (!waits || !error || error.status === 404) return null;
  return (
    <Panel title={t.whyWaiting}>
      <Failure error={error} />
    </Panel>
  );
}
