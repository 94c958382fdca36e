import type { Fit } from "../../api/fit_types";
import { t } from "../../i18n";
import { Icon } from "../../ui/icon";
import { Panel } from "../../ui/layout";
import { LocalTable } from "../../ui/table/local";
import { Table } from "../../ui/table/table";
import { lossColumns, placementColumns, roleColumns } from "./columns";
import { Blockers, Caveats, Findings } from "./parts";

/** The server counts room no further. */
const MOST_PODS = 100_000;
const TONES = { yes: "good", no: "bad", unknown: "warn" } as const;

function remarkOn({ fits, roles, wanted, atLeast, minimum }: Fit): string | false {
  if (fits) {
    const room = roles.length === 1 ? roles[0]?.room : null;
    return room != null && room > wanted && room < MOST_PODS && t.roomFor(room);
  }
  if (atLeast === wanted) return t.notAllWeighed;
  return minimum !== null && minimum <= atLeast && t.enoughForMinimum(minimum);
}

export function Verdict({ fit }: { fit: Fit }) {
  const verdict = fit.fits === null ? "unknown" : fit.fits ? "yes" : "no";
  const name = [fit.namespace, fit.name].filter(Boolean).join("/");
  return (
    <div class={`panel verdict ${TONES[verdict]}`}>
      <Icon name={TONES[verdict]} />
      <div>
        <h2>{t.verdicts[verdict]}</h2>
        <p>
          {t.placedOf(fit.atLeast, fit.atMost, fit.wanted)} {remarkOn(fit)}
        </p>
        {fit.kind !== null && (
          <p class="sentence">
            {fit.kind} <bdi>{name}</bdi>
          </p>
        )}
      </div>
    </div>
  );
}

export function Details({ fit }: { fit: Fit }) {
  const { roles, placements, lost } = fit;
  const byRole = roles.length > 1;
  // The table of lost nodes has the others.
  const findings = fit.findings.filter((one) => !lost.some((loss) => loss.message === one.message));
  return (
    <>
      <Panel class="explained">
        {findings.length > 0 && (
          <div class="part">
            <h3>{t.findings}</h3>
            <Findings findings={findings} />
          </div>
        )}
        <Caveats unevaluated={fit.unevaluated} warnings={fit.warnings} />
      </Panel>
      {byRole && (
        <Panel title={t.roles}>
          <Table label={t.roles} columns={roleColumns()} rows={roles} empty="" />
        </Panel>
      )}
      {placements.length > 0 && (
        <Panel title={t.placements} note={t.placementsNote} class="wrapping">
          <LocalTable
            scope="placements"
            label={t.placements}
            class="short"
            columns={placementColumns(byRole)}
            rows={placements}
            rowKey={({ node }) => node}
            empty=""
          />
        </Panel>
      )}
      <Panel class="explained">
        <Blockers fit={fit} />
      </Panel>
      {lost.length > 0 && (
        <Panel title={t.lostNodes} note={t.ofNodes(fit.nodes)} class="wrapping">
          <LocalTable
            scope="lost"
            label={t.lostNodes}
            class="multiline"
            columns={lossColumns(byRole)}
            rows={lost}
            rowKey={({ cause }) => cause ?? ""}
            empty=""
          />
        </Panel>
      )}
    </>
  );
}
