import type { Overview, Usage } from "../../api/console_types";
import type { BriefFault } from "../../api/ledger_types";
import { withQuery } from "../../base/query";
import { t, wordFor } from "../../i18n";
import { whyPath } from "../../route/paths";
import { Link } from "../../ui/link";
import type { Column } from "../../ui/table/table";
import { Age, Figure, Meter, NA, Names, partOf } from "../../ui/values";
import { Busy, BusyCards, Count, HeldOfTotal } from "../parts/counts";
import { faultName } from "../parts/fault_table";
import { CardLink, GroupLink, HIDDEN, JobLink, NodeLink } from "../parts/names";
import { State } from "../parts/states";

function busyColumn<Row extends Usage>(): Column<Row> {
  return {
    id: "busy",
    title: t.busy,
    tip: t.busyWhy,
    kind: "number",
    sort: ({ busy }) => busy,
    cell: (row) => (
      <Meter ratio={partOf(row.busy, row.total)} tone="busy">
        <BusyCards usage={row} />
      </Meter>
    ),
  };
}

export function models(): Column<Overview["models"][number]>[] {
  return [
    {
      id: "model",
      title: t.model,
      sort: ({ model }) => model,
      cell: ({ model, vendor }) =>
        model === null ? (
          <>
            {vendor} <NA why={t.why.noModel} />
          </>
        ) : (
          <Link to={withQuery("cards", { model })}>{model}</Link>
        ),
    },
    {
      id: "total",
      title: t.total,
      kind: "number",
      sort: ({ total }) => total,
      cell: (row) => <Count cards={row} of="total" />,
    },
    {
      id: "held",
      title: t.held,
      tip: t.heldWhy,
      kind: "number",
      sort: ({ held }) => held,
      cell: (row) => (
        <Meter ratio={partOf(row.held, row.total)} tone="held">
          <Count cards={row} of="held" />
        </Meter>
      ),
    },
    busyColumn(),
    {
      id: "free",
      title: t.free,
      tip: t.freeWhy,
      kind: "number",
      sort: ({ free }) => free,
      cell: (row) => <Count cards={row} of="free" />,
    },
  ];
}

export function topNodes(): Column<Overview["topNodes"][number]>[] {
  return [
    { id: "node", title: t.node, cell: ({ node }) => <NodeLink name={node} /> },
    { id: "group", title: t.group, cell: ({ group }) => <GroupLink name={group} /> },
    {
      id: "held",
      title: t.held,
      tip: t.heldOfTotal,
      kind: "number",
      cell: (row) => <HeldOfTotal cards={row} />,
    },
    busyColumn(),
  ];
}

export function topWorkloads(): Column<Overview["topWorkloads"][number]>[] {
  return [
    { id: "job", title: t.job, cell: (row) => <JobLink {...row} name={row.job.name} /> },
    {
      id: "model",
      title: t.model,
      cell: (row) => (
        <span class="clipped narrow" data-tip={row.models?.join("\n")}>
          <Names names={row.models} why={t.why.noModel} most={1} />
        </span>
      ),
    },
    {
      id: "share",
      title: t.pages.cards,
      tip: t.shareWhy,
      kind: "number",
      cell: ({ share }) => <Figure value={share} why={t.why.noShare} />,
    },
    {
      id: "busy",
      title: t.utilisation,
      kind: "number",
      cell: ({ busy, wholeCard }) => <Busy value={busy} wholeCard={wholeCard} />,
    },
  ];
}

export function waiting(): Column<NonNullable<Overview["waiting"]>["items"][number]>[] {
  return [
    {
      id: "job",
      title: t.job,
      cell: (row) => <JobLink {...row} name={row.job.name} unlinked={row.id === null} />,
    },
    {
      id: "state",
      title: t.status,
      cell: ({ state, namespace, job }) => (
        <span class="row tight">
          {wordFor(t.states.wait, state)}
          {namespace !== HIDDEN && (
            <Link to={whyPath(namespace, job)} label={t.whyOf(`${namespace}/${job.name}`)}>
              {t.whyLink}
            </Link>
          )}
        </span>
      ),
    },
    {
      id: "pods",
      title: t.pods,
      kind: "number",
      cell: ({ pods }) => <Figure value={pods} why={t.why.noSize} />,
    },
    {
      id: "cards",
      title: t.pages.cards,
      kind: "number",
      cell: ({ cards }) => <Figure value={cards} why={t.why.noSize} />,
    },
    {
      id: "since",
      title: t.waited,
      kind: "number",
      cell: ({ since }) => <Age time={since} why={t.why.noStart} />,
    },
  ];
}

export function faults(): Column<BriefFault>[] {
  return [
    {
      id: "card",
      title: t.card,
      cell: (fault) =>
        fault.uuid === null && fault.index === null ? (
          <NodeLink name={fault.node} />
        ) : (
          <CardLink card={fault} />
        ),
    },
    { id: "level", title: t.level, cell: ({ level }) => <State of="level" value={level} /> },
    {
      id: "fault",
      title: t.fault,
      kind: "prose",
      cell: (fault) => (
        <>
          <b class="lead">{faultName(fault)}</b> {fault.meaning}
        </>
      ),
    },
  ];
}
