import type { Job } from "../../api/ledger_types";
import { useLive } from "../../api/live";
import type { Violation, ViolationList } from "../../api/types";
import { withQuery } from "../../base/query";
import { t, wordFor } from "../../i18n";
import { Panel } from "../../ui/layout";
import { Link } from "../../ui/link";
import { ListTable, useListing } from "../../ui/table/list";
import { termsOf } from "../../ui/table/match";
import { Table, type Column } from "../../ui/table/table";
import { Age, Status } from "../../ui/values";
import { countNote } from "./counts";
import { GroupLink, NodeLink, OwnerLink } from "./names";

function Culprit({ violation: { namespace, job, node, group } }: { violation: Violation }) {
  if (namespace !== null && job) return <OwnerLink namespace={namespace} job={job} />;
  return node === null ? <GroupLink name={group} /> : <NodeLink name={node} />;
}

function columnsOf(tone: "warn" | "plain", withGroup: boolean): Column<Violation>[] {
  const all: Column<Violation>[] = [
    {
      id: "type",
      title: t.type,
      sort: "type",
      terms: termsOf("type", t.violationTypes),
      cell: ({ type }) => <Status tone={tone}>{wordFor(t.violationTypes, type)}</Status>,
    },
    { id: "group", title: t.group, sort: "group", cell: ({ group }) => <GroupLink name={group} /> },
    { id: "of", title: t.concerns, sort: "namespace", cell: (row) => <Culprit violation={row} /> },
    {
      id: "since",
      title: t.lasted,
      kind: "number",
      cell: ({ since }) => <Age time={since} why={t.why.noStart} />,
    },
    { id: "message", title: t.details, kind: "prose", cell: ({ message }) => message },
  ];
  return all.filter(({ id }) => withGroup || id !== "group");
}

/** What breaks the settings of one group, or of all. */
export function Violations({ group }: { group: string }) {
  const listing = useListing<Violation, ViolationList>({
    route: "v1/violations",
    params: { group },
    scope: "violations",
    columns: columnsOf("warn", !group),
    slowness: 3,
  });
  const { undecided = [], undecidedTotal } = listing.live.data ?? {};
  const rowKey = (row: Violation) => `${row.type} ${row.group} ${row.job?.name ?? row.node ?? ""}`;
  return (
    <>
      <Panel title={t.violations} note={t.violationsNote} class="with-tools">
        <ListTable label={t.violations} listing={listing} rowKey={rowKey} empty={t.noViolations} />
      </Panel>
      {undecided.length > 0 && (
        <Panel title={t.possibleViolations} note={countNote(undecided.length, undecidedTotal)}>
          <Table
            label={t.possibleViolations}
            columns={columnsOf("plain", !group)}
            rows={undecided}
            rowKey={rowKey}
            empty=""
          />
        </Panel>
      )}
    </>
  );
}

/** Beside another page's own answers, which do not wait for it. */
function useViolations(params: { group?: string; match?: string }, limit: number) {
  const url = withQuery("v1/violations", { ...params, offset: 0, limit, omit: "undecided" });
  return useLive<ViolationList>(url, { slowness: 6, aside: true });
}

export function ViolationsLink({ group }: { group: string }) {
  const { total } = useViolations({ group }, 1);
  if (!total) return null;
  return (
    <Link class="button quiet" to="groups">
      <Status tone="warn">{t.nViolations(total)}</Status>
    </Link>
  );
}

export function ViolationsOfJob({ job: { namespace, kind, name } }: { job: Job }) {
  const match = `namespace=${namespace} job.name=${kind}/${name}`;
  const rows = useViolations({ match }, 50).data?.items;
  if (!rows?.length) return null;
  const columns = columnsOf("warn", true).filter(({ id }) => id !== "of");
  return (
    <Panel title={t.violations} note={t.violationsNote}>
      <Table label={t.violations} columns={columns} rows={rows} empty="" />
    </Panel>
  );
}
