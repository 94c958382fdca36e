// The tables that come with a node's details.
import type { NodeEvent, NodeHolder, NodeResource } from "../../api/types";
import { format, t, wordFor } from "../../i18n";
import type { Column } from "../../ui/table/table";
import { Ago, Figure, Meter, NA, None, Status, Text } from "../../ui/values";
import { shareColumn } from "../parts/counts";
import { HolderLink } from "../parts/names";

function Allocated({ row, of }: { row: NodeResource; of: "requests" | "limits" }) {
  const amount = row[of];
  const percent = row[`${of}Percent`];
  if (amount === null) return <NA why={t.why.noPods} />;
  return (
    <Meter ratio={percent === null ? null : percent / 100} tone="held">
      {format.quantity(row.name, amount)}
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
      cell: ({ name, allocatable }) => (
        <Text value={allocatable && format.quantity(name, allocatable)} why={t.why.notOffered} />
      ),
    },
    {
      id: "requests",
      title: t.requests,
      kind: "number",
      sort: ({ requestsPercent }) => requestsPercent,
      cell: (row) => <Allocated row={row} of="requests" />,
    },
    {
      id: "limits",
      title: t.limits,
      kind: "number",
      sort: ({ limitsPercent }) => limitsPercent,
      cell: (row) => <Allocated row={row} of="limits" />,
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
    shareColumn(),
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
