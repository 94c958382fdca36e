// The small tables of a card's page.
import type { CardSpan } from "../api/ledger_types";
import type { Process } from "../api/types";
import { format, t } from "../i18n";
import type { Column } from "../ui/table/table";
import { Figure, Moment, NA, None, Status, Text } from "../ui/values";
import { Busy } from "./parts/counts";
import { HIDDEN, HolderLink, NodeLink, OtherTenant } from "./parts/names";
import { State } from "./parts/states";

export function processColumns(): Column<Process>[] {
  const why = ({ namespace }: Process) =>
    namespace === HIDDEN ? t.reasons.restricted : t.why.notReported;
  return [
    {
      id: "name",
      title: t.name,
      cell: (row) =>
        row.name === HIDDEN ? <OtherTenant /> : <Text value={row.name} why={why(row)} />,
    },
    {
      id: "pid",
      title: "PID",
      kind: "number",
      cell: (row) => <Figure value={row.pid} why={why(row)} as={String} />,
    },
    {
      id: "pod",
      title: t.pod,
      cell: ({ namespace, pod, ofHost }) => {
        if (namespace !== null) return <HolderLink holder={{ namespace, pod }} />;
        return ofHost ? <None word={t.ofHost} /> : <NA why={t.why.notReported} />;
      },
    },
    {
      id: "holds",
      title: t.holdsCard,
      cell: ({ holdsCard }) => {
        if (holdsCard === null) return <NA why={t.why.unplaced} />;
        return holdsCard ? t.yes : <Status tone="warn">{t.no}</Status>;
      },
    },
    {
      id: "busy",
      title: t.utilisation,
      kind: "number",
      cell: ({ busy }) => <Busy value={busy} why={t.why.notInReadings} />,
    },
    {
      id: "memory",
      title: t.cardMemory,
      kind: "number",
      cell: (row) => (
        <Figure value={row.memoryUsedBytes} why={t.why.notInReadings} as={format.bytes} />
      ),
    },
  ];
}

export function spanColumns(): Column<CardSpan>[] {
  return [
    { id: "node", title: t.node, cell: ({ node }) => <NodeLink name={node} /> },
    { id: "state", title: t.status, cell: ({ state }) => <State of="inventory" value={state} /> },
    { id: "since", title: t.from, cell: ({ since }) => <Moment time={since} why="" /> },
    {
      id: "until",
      title: t.until,
      cell: ({ until }) => (until ? <Moment time={until} why="" /> : <None word={t.now} />),
    },
  ];
}
