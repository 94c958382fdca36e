// The tables of a job's page.
import type { Attempt, Job, JobCard } from "../api/ledger_types";
import { format, t } from "../i18n";
import type { Column } from "../ui/table/table";
import { Figure, Hint, Moment, None, Text } from "../ui/values";
import { Busy, shareColumn } from "./parts/counts";
import { faultName } from "./parts/fault_table";
import { Ended, Outcome, Started } from "./parts/job_table";
import { CardLink, NodeLink, Uuid } from "./parts/names";
import { State } from "./parts/states";

function Pod({ pod, replaced }: { pod: string; replaced: boolean }) {
  return (
    <span class="row tight">
      {pod}
      {replaced && (
        <Hint class="tag" tip={t.replacedWhy}>
          {t.replaced}
        </Hint>
      )}
    </span>
  );
}

export function hardwareColumns(): Column<JobCard & { replaced: boolean }>[] {
  return [
    {
      id: "card",
      title: t.card,
      sort: ({ node, index }) => node && `${node} ${index ?? ""}`,
      cell: (card) => <CardLink card={card} />,
    },
    { id: "uuid", title: "UUID", cell: ({ uuid }) => <Uuid uuid={uuid} /> },
    {
      id: "model",
      title: t.model,
      sort: ({ model }) => model,
      cell: ({ model }) => <Text value={model} why={t.why.noModel} />,
    },
    {
      id: "driver",
      title: t.driver,
      sort: ({ driver }) => driver,
      cell: ({ driver }) => <Text value={driver} why={t.why.notRecorded} />,
    },
    { id: "pod", title: t.pod, sort: ({ pod }) => pod, cell: (card) => <Pod {...card} /> },
    shareColumn(),
    {
      id: "busy",
      title: t.meanBusy,
      kind: "number",
      sort: ({ meanBusy }) => meanBusy,
      cell: ({ meanBusy, busyOf }) => (
        <Busy value={meanBusy} wholeCard={busyOf === "card"} why={t.why.notMeasured} />
      ),
    },
    {
      id: "memory",
      title: t.peakMemory,
      kind: "number",
      sort: ({ peakMemoryBytes }) => peakMemoryBytes,
      cell: ({ peakMemoryBytes, memoryOf, memoryTotalBytes: total }) => (
        <>
          <Figure
            value={peakMemoryBytes}
            why={t.why.notMeasured}
            as={format.bytes}
            wholeCard={memoryOf === "card"}
          />
          {total !== null && <span class="faint"> / {format.bytes(total)}</span>}
        </>
      ),
    },
  ];
}

export function attemptColumns(): Column<Attempt>[] {
  return [
    { id: "pod", title: t.pod, sort: ({ pod }) => pod, cell: (attempt) => <Pod {...attempt} /> },
    {
      id: "status",
      title: t.status,
      sort: ({ status }) => status,
      cell: (attempt) => <Outcome of={attempt} />,
    },
    {
      id: "node",
      title: t.node,
      sort: ({ node }) => node,
      cell: ({ node }) => <NodeLink name={node} why={t.why.notPlaced} />,
    },
    {
      id: "started",
      title: t.started,
      kind: "time",
      sort: ({ startedAt }) => startedAt,
      cell: (attempt) => <Started of={attempt} />,
    },
    {
      id: "ended",
      title: t.ended,
      kind: "time",
      sort: ({ endedAt }) => endedAt,
      cell: (attempt) => <Ended of={attempt} />,
    },
    {
      id: "restarts",
      title: t.restarts,
      kind: "number",
      sort: ({ restarts }) => restarts,
      cell: ({ restarts }) => format.count(restarts),
    },
  ];
}

export function jobFaultColumns(): Column<NonNullable<Job["faults"]>[number]>[] {
  return [
    { id: "level", title: t.level, cell: ({ level }) => <State of="level" value={level} /> },
    { id: "fault", title: t.fault, sort: faultName, cell: faultName },
    {
      id: "card",
      title: t.card,
      sort: ({ node }) => node,
      cell: (fault) =>
        fault.uuid === null && fault.index === null ? (
          <NodeLink name={fault.node} />
        ) : (
          <CardLink card={fault} />
        ),
    },
    {
      id: "time",
      title: t.time,
      kind: "time",
      sort: ({ time }) => time,
      cell: ({ time }) => <Moment time={time} why={t.why.notRecorded} />,
    },
    {
      id: "certain",
      title: t.onItsCard,
      cell: ({ certain }) =>
        certain ? t.yes : <Hint tip={t.uncertainJob}>{<None word={t.perhaps} />}</Hint>,
    },
    { id: "meaning", title: t.meaning, kind: "prose", cell: ({ meaning }) => meaning },
  ];
}
