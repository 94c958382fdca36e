import type { ComponentChildren } from "preact";
import type { JobRow } from "../../api/ledger_types";
import { useLive } from "../../api/live";
import type { List } from "../../api/types";
import { OWN_CLUSTER, withQuery, type Params } from "../../base/query";
import { format, t } from "../../i18n";
import { setParams, useParam } from "../../route/location";
import { ColumnChooser, useChosen } from "../../ui/table/chooser";
import { sortBy } from "../../ui/table/list";
import { PAGE_SIZE, Pager, keyOf, useSorting } from "../../ui/table/paging";
import { Table, type Column } from "../../ui/table/table";
import { Figure, Moment, Names, None, Text } from "../../ui/values";
import { JobLink, NodeLink } from "./names";
import { State } from "./states";

export const isOver = (status: string) => status !== "IN_QUEUE" && status !== "IN_PROGRESS";
const seconds = (ms: number | null) => (ms === null ? null : ms / 1000);

export function Outcome({ of }: { of: { status: string; error?: string | null } }) {
  return (
    <span class="row tight">
      <State of="job" value={of.status} />
      {of.error && <span class="faint">{of.error}</span>}
    </span>
  );
}

type Timed = Pick<JobRow, "status" | "startedAt" | "endedAt" | "estimated">;

export function Started({ of }: { of: Timed }) {
  if (of.startedAt === null && of.status === "IN_QUEUE") return <None word={t.notYet} />;
  return <Moment time={of.startedAt} why={t.why.neverStarted} />;
}

export function Ended({ of }: { of: Timed }) {
  if (!isOver(of.status)) return <None word={t.notYet} />;
  return (
    <Moment
      time={of.endedAt}
      why={t.why.notRecorded}
      mark={of.estimated && "estimate"}
      markWhy={t.estimatedEnd}
    />
  );
}

export function jobFacts(most = 1) {
  const guess = (job: JobRow) => ({
    mark: job.estimated && ("estimate" as const),
    markWhy: t.estimatedEnd,
  });
  return {
    name: { title: t.job, sort: "namespace,name", cell: (job) => <JobLink {...job} /> },
    kind: { title: t.kind, sort: "kind", optional: true, cell: (job) => job.kind },
    status: { title: t.status, sort: "status", cell: (job) => <Outcome of={job} /> },
    model: {
      title: t.cardModel,
      sort: "model",
      cell: (job) => (
        <Text
          value={job.gpuType}
          why={job.status === "IN_QUEUE" ? t.why.notPlaced : t.why.noModel}
        />
      ),
    },
    cards: {
      title: t.pages.cards,
      tip: t.shareWhy,
      sort: "cards",
      kind: "number",
      cell: (job) =>
        job.status === "IN_QUEUE" && !job.share ? (
          <None word={t.notYet} />
        ) : (
          <Figure value={job.share} why={t.why.noShare} />
        ),
    },
    nodes: {
      title: t.pages.nodes,
      sort: "node",
      cell: (job) => (
        <Names
          names={job.nodes}
          why={t.why.notRecorded}
          most={most}
          show={(name) => <NodeLink name={name} />}
        />
      ),
    },
    queue: { title: t.queue, sort: "queue", optional: true, cell: (job) => job.queue ?? <None /> },
    created: {
      title: t.created,
      sort: "created",
      kind: "time",
      optional: true,
      cell: (job) => <Moment time={job.createdAt} why={t.why.notRecorded} />,
    },
    started: {
      title: t.started,
      sort: "started",
      kind: "time",
      cell: (job) => <Started of={job} />,
    },
    ended: { title: t.ended, sort: "ended", kind: "time", cell: (job) => <Ended of={job} /> },
    waited: {
      title: t.waited,
      sort: "waited",
      kind: "number",
      optional: true,
      cell: (job) => (
        <Figure value={seconds(job.delayTime)} why={t.why.neverStarted} as={format.span} />
      ),
    },
    ran: {
      title: t.ran,
      sort: "ran",
      kind: "number",
      optional: true,
      cell: (job) => (
        <Figure
          value={seconds(job.executionTime)}
          why={isOver(job.status) ? t.why.neverStarted : t.why.notEnded}
          as={format.span}
          {...guess(job)}
        />
      ),
    },
    cardHours: {
      title: t.cardHours,
      sort: "card_hours",
      kind: "number",
      cell: (job) => (
        <Figure value={job.cardHours} why={t.why.noShare} as={format.fixed} {...guess(job)} />
      ),
    },
  } satisfies Record<string, Omit<Column<JobRow>, "id">>;
}

interface Props {
  label: string;
  params: Params;
  empty: string;
  scope?: string;
  tools?: ComponentChildren;
  /** The IDs of columns that would mislead here. */
  without?: string[];
  class?: string;
}

/** The ledger pages jobs by a token, so the way back is to the first page. */
export function JobTable({ label, params, empty, scope = "", tools, without, ...rest }: Props) {
  const columns = Object.entries(jobFacts())
    .map(([id, fact]): Column<JobRow> => ({ ...fact, id }))
    .filter(({ id }) => !without?.includes(id));
  const sorting = useSorting(scope);
  const order = sortBy(columns, sorting.value);
  const afterKey = keyOf(scope, "after");
  const after = useParam(afterKey);
  const live = useLive<List<JobRow>>(
    withQuery("v1/jobs", {
      ...params,
      ...OWN_CLUSTER,
      "sort-by": order,
      "sort-all": !!order,
      continue: after,
      limit: PAGE_SIZE,
      omit: "attempts,gpus,labels,faults",
    }),
  );
  const rows = live.data?.items;
  const next = live.data?.next;
  const turn = (token: string | null) => () => {
    setParams({ [afterKey]: token });
  };
  const words = order ? t.sortedJobPages : t.jobPages;
  const count = after ? words.later : next ? words.first : t.rows;
  const isCutShort = live.warnings.some(({ code }) => code === "cut-short");
  return (
    <>
      <div class="toolbar">
        {tools}
        <div class="actions">
          <Pager
            back={after ? turn(null) : undefined}
            on={next ? turn(next) : undefined}
            backWord={words.back}
            onWord={words.on}
          >
            {!!rows?.length && count(rows.length)}
          </Pager>
          <ColumnChooser scope={scope} columns={columns} />
        </div>
      </div>
      {!!params.group && <p class="aside">{t.jobsOfGroup}</p>}
      {isCutShort && <p class="aside">{t.tooManyToSort}</p>}
      <Table
        label={label}
        class={rest.class}
        columns={useChosen(scope, columns)}
        rows={rows}
        rowKey={({ id }) => id}
        live={live}
        sorting={sorting}
        empty={empty}
      />
    </>
  );
}
