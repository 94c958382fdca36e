import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { BriefFault, Fault } from "../../api/ledger_types";
import { useSession } from "../../api/session";
import type { Params } from "../../base/query";
import { entryOf } from "../../base/text";
import { format, t } from "../../i18n";
import { ListTable, useListing } from "../../ui/table/list";
import { termsOf } from "../../ui/table/match";
import type { Column } from "../../ui/table/table";
import { Hint, Moment, More, NA, None, Text } from "../../ui/values";
import { ClearFault } from "./clear_fault";
import { CardLink, HIDDEN, JobLink, NodeLink } from "./names";
import { State } from "./states";

export function faultName({ type, code }: BriefFault): string {
  const name = entryOf({ xid: "Xid", sxid: "SXid", condition: "Condition" }, type) ?? type;
  return code === null ? name : `${name} ${code}`;
}

function Jobs({ fault: { jobs } }: { fault: Fault }) {
  if (!jobs) return <NA why={t.why.notRecorded} />;
  const distinct = [...new Map(jobs.map((job) => [job.id, job])).values()];
  if (distinct.length === 0) return <None />;
  return (
    <div class="lines">
      {distinct.slice(0, 3).map((job) => (
        <span key={job.id}>
          <JobLink {...job} />
          {!job.certain && (
            <Hint class="more" tip={t.uncertainJob}>
              ?
            </Hint>
          )}
        </span>
      ))}
      <More names={distinct.slice(3).map(({ namespace, name }) => `${namespace}/${name}`)} />
    </div>
  );
}

function Place({ fault }: { fault: Fault }) {
  return (
    <div class="lines">
      {fault.wholeNode ? <NodeLink name={fault.node} /> : <CardLink card={fault} />}
      {fault.wholeNode && <span class="note">{t.wholeNode}</span>}
    </div>
  );
}

function Standing({ fault }: { fault: Fault }) {
  return (
    <div class="lines">
      <State of="fault" value={fault.state} why={t.why.noFaultState} />
      {fault.withheld && (
        <span class="note">
          {t.withheldUntil}{" "}
          <Moment
            time={fault.deadline}
            why={t.why.notRecorded}
            mark={fault.standing && "at-least"}
            markWhy={t.deadlineMoves}
          />
        </span>
      )}
      {fault.clearedBy && <span class="note">{t.clearedBy(fault.clearedBy)}</span>}
    </div>
  );
}

function Meaning({ fault }: { fault: Fault }) {
  return (
    <div class="lines">
      <span>
        <b class="lead">{faultName(fault)}</b> {fault.meaning}
      </span>
      {fault.details === HIDDEN ? (
        <span class="note">{t.detailsHidden}</span>
      ) : (
        fault.details && <bdi class="note">{fault.details}</bdi>
      )}
      {fault.state !== "over" && fault.state !== "cleared" && (
        <span class="advice">{t.pair(t.advice, fault.advice)}</span>
      )}
    </div>
  );
}

function faultColumns(): Column<Fault>[] {
  const time = (value: string | null, dated: boolean) => (
    <Moment time={value} why={t.why.noFaultTime} mark={!dated && "at-most"} markWhy={t.undated} />
  );
  return [
    { id: "card", title: t.card, sort: "node,index", cell: (fault) => <Place fault={fault} /> },
    {
      id: "level",
      title: t.level,
      sort: "severity",
      terms: termsOf("level", t.states.level),
      cell: ({ level }) => <State of="level" value={level} />,
    },
    {
      id: "fault",
      title: t.fault,
      sort: "type,code",
      kind: "prose",
      cell: (fault) => <Meaning fault={fault} />,
    },
    {
      id: "state",
      title: t.status,
      sort: "state",
      terms: termsOf("state", t.states.fault),
      cell: (fault) => <Standing fault={fault} />,
    },
    {
      id: "time",
      title: t.time,
      sort: "time",
      kind: "time",
      cell: (fault) => (
        <div class="lines">
          {time(fault.time, fault.dated)}
          {fault.count > 1 && <span class="note">{t.times(fault.count)}</span>}
        </div>
      ),
    },
    { id: "advice", title: t.advice, kind: "prose", optional: true, cell: ({ advice }) => advice },
    {
      id: "lastSeen",
      title: t.lastSeen,
      sort: "last_seen",
      kind: "time",
      optional: true,
      cell: (fault) => time(fault.lastSeen, true),
    },
    {
      id: "count",
      title: t.count,
      sort: "count",
      kind: "number",
      optional: true,
      cell: ({ count }) => format.count(count),
    },
    {
      id: "schedulable",
      title: t.schedulable,
      tip: t.schedulableWhy,
      sort: "schedulable",
      optional: true,
      cell: ({ schedulable: can }) => (
        <Text value={can === null ? null : can ? t.yes : t.no} why={t.why.noHealth} />
      ),
    },
    {
      id: "sources",
      title: t.pages.sources,
      sort: "sources",
      optional: true,
      cell: ({ sources }) => sources.join(t.comma),
    },
    { id: "jobs", title: t.pages.jobs, sort: "jobs", cell: (fault) => <Jobs fault={fault} /> },
  ];
}

interface Props {
  label: string;
  params: Params;
  empty: string;
  scope?: string;
  tools?: ComponentChildren;
  class?: string;
}

export function FaultTable({ label, params, empty, scope, tools, ...rest }: Props) {
  const [clearing, setClearing] = useState<Fault>();
  const columns = faultColumns();
  if (!useSession()?.readOnly) {
    columns.push({
      id: "actions",
      title: t.actions,
      kind: "end",
      cell: (fault) =>
        fault.id !== null &&
        fault.state === "open" && (
          <button
            type="button"
            class="button quiet"
            onClick={() => {
              setClearing(fault);
            }}
          >
            {t.clear}
          </button>
        ),
    });
  }
  const listing = useListing({ route: "v1/faults", params, columns, scope });
  return (
    <>
      <ListTable
        label={label}
        class={`multiline ${rest.class ?? ""}`}
        listing={listing}
        rowKey={(fault) => fault.id ?? faultName(fault)}
        empty={empty}
        tools={tools}
        choosable
      />
      {clearing && (
        <ClearFault
          fault={clearing}
          name={faultName(clearing)}
          onClose={() => {
            setClearing(undefined);
          }}
        />
      )}
    </>
  );
}
