// The tables that come with a node's details.
import type { NodeEvent, NodeHolder, NodeResource } from "../../api/types";
import { format, t, wordFor } from "../../i18n";
import type { Column } from "../../ui/table/table";
import { Ago, Figure, Meter, NA, None, Status, Text } from "../../ui/values";
import { HolderLink } from "../parts/names";

function Allocated({ amount, percent }: { amount: string | null; percent: number | null }) {
  if (amount === null) return <NA why={t.why.noPods} />;
  return (
    <Meter ratio={percent === null ? null : percent / 100} tone="held">
      {amount}
      <span class="faint percent">
        <Figure value={percent} why={t.why.noPercent} as={(value) => `${format.count(value)}%`} />
      </span>
    </Meter>
  );
}

export function resourceColumns(): Column<NodeResource>[] {
  return [
    { id: "name", title: t.resource, sort: ({ name }) => name, cell: ({ name }) => name },
    {
      id: "allocatable",
      title: t.allocatable,
      kind: "number",
      cell: ({ allocatable }) => <Text value={allocatable} why={t.why.notOffered} />,
    },
    {
      id: "requests",
      title: t.requests,
      kind: "number",
      sort: ({ requestsPercent }) => requestsPercent,
      cell: (row) => <Allocated amount={row.requests} percent={row.requestsPercent} />,
    },
    {
      id: "limits",
      title: t.limits,
      kind: "number",
      sort: ({ limitsPercent }) => limitsPercent,
      cell: (row) => <Allocated amount={row.limits} percent={row.limitsPercent} />,
    },
  ];
}

export function holderColumns(): Column<NodeHolder>[] {
  return [
    {
      id: "pod",
      title: t.pod,
      sort: ({ namespace, pod }) => `${namespace}/${pod ?? ""}`,
      cell: (row) => <HolderLink holder={{ ...row, claim: row.claims[0] }} />,
    },
    {
      id: "status",
      title: t.status,
      sort: ({ status }) => status,
      cell: ({ status, pod }) =>
        pod === null ? <None /> : <Text value={status} why={t.reasons.restricted} />,
    },
    {
      id: "share",
      title: t.share,
      tip: t.shareWhy,
      kind: "number",
      sort: ({ share }) => share,
      cell: ({ share }) => <Figure value={share} why={t.why.noShare} />,
    },
  ];
}

export function eventColumns(): Column<NodeEvent>[] {
  return [
    { id: "reason", title: t.reason, sort: ({ reason }) => reason, cell: ({ reason }) => reason },
    {
      id: "type",
      title: t.type,
      sort: ({ type }) => type,
      cell: ({ type }) => (
        <Status tone={type === "Normal" ? "info" : "warn"}>{wordFor(t.eventTypes, type)}</Status>
      ),
    },
    {
      id: "time",
      title: t.lastSeen,
      kind: "time",
      sort: ({ lastSeen }) => lastSeen,
      cell: ({ lastSeen }) => <Ago time={lastSeen} why={t.why.notRecorded} />,
    },
    {
      id: "count",
      title: t.count,
      kind: "number",
      sort: ({ count }) => count,
      cell: ({ count }) => format.count(count),
    },
    {
      id: "source",
      title: t.source,
      cell: ({ source }) => <Text value={source} why={t.why.notRecorded} />,
    },
    { id: "message", title: t.message, kind: "prose", cell: ({ message }) => message },
  ];
}
