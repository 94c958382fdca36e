// What the answers to "will it fit?" and "why is it waiting?" share. An empty part draws nothing.
import type { Finding, Fitting } from "../../api/fit_types";
import type { Warning } from "../../api/types";
import { t } from "../../i18n";
import { LocalTable } from "../../ui/table/local";
import { blockerColumns, causeOf } from "./columns";

export function Findings({ findings }: { findings: Finding[] }) {
  return (
    <dl class="findings">
      {findings.map(({ cause, role, message }, i) => (
        <div key={i}>
          <dt>{causeOf(cause)}</dt>
          <dd class="sentence">
            {role !== null && <bdi class="tag lead">{role}</bdi>}
            {message}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Sentences({ title, all, most }: { title: string; all: string[]; most: number }) {
  if (all.length === 0) return null;
  return (
    <div class="part">
      <h3>{title}</h3>
      <ul class="sentences">
        {all.slice(0, most).map((sentence, i) => (
          <li key={i} class="sentence">
            {sentence}
          </li>
        ))}
        {all.length > most && <li>{t.andMore(all.length - most)}</li>}
      </ul>
    </div>
  );
}

/** What the answer is no surer than. The top bar tells of the demo. */
export function Caveats(props: { unevaluated: string[]; warnings: Warning[] }) {
  const warnings = props.warnings.filter(({ code }) => code !== "demo");
  return (
    <>
      <Sentences title={t.unevaluated} all={props.unevaluated} most={50} />
      <Sentences title={t.caveats} all={warnings.map(({ message }) => message)} most={5} />
    </>
  );
}

export function Blockers({ fit: { blockers, blockersNote, unevaluated } }: { fit: Fitting }) {
  const any = blockers.length > 0;
  if (!any && blockersNote === null) return null;
  return (
    <>
      <div class="part">
        <h3>{any ? t.blockers : t.makingRoom}</h3>
        {any && unevaluated.length > 0 && <p class="note">{t.byWhatWasWeighed}</p>}
        {blockersNote !== null && <p class="sentence">{blockersNote}</p>}
      </div>
      {any && (
        <LocalTable
          scope="blockers"
          label={t.blockers}
          class="short"
          columns={blockerColumns()}
          rows={blockers}
          rowKey={({ namespace, job }) => `${namespace}/${job.name}`}
          empty=""
        />
      )}
    </>
  );
}
