import type { Blocker, Loss, Placement, Role } from "../../api/fit_types";
import { format, t, wordFor } from "../../i18n";
import type { Column } from "../../ui/table/table";
import { Age, Figure, NA, Names, None, Status } from "../../ui/values";
import { JobLink, NodeLink, OtherTenant } from "../parts/names";

export const causeOf = (cause: string | null) => wordFor(t.causes, cause ?? "unknown");

function roleColumn<Row extends { role: string | null }>(): Column<Row> {
  return { id: "role", title: t.role, cell: ({ role }) => role ?? <None /> };
}

function countColumn<Row>(id: string, title: string, of: (row: Row) => number): Column<Row> {
  return { id, title, kind: "number", sort: of, cell: (row) => format.count(of(row)) };
}

function Nodes({ names }: { names: string[] }) {
  return <Names names={names} why="" most={3} show={(name) => <NodeLink name={name} />} />;
}

export function roleColumns(): Column<Role>[] {
  return [
    roleColumn(),
    countColumn("wanted", t.wanted, ({ wanted }) => wanted),
    {
      id: "placed",
      title: t.placed,
      kind: "number",
      cell: ({ placed }) => <Figure value={placed} why={t.notCertain} />,
    },
    {
      id: "room",
      title: t.room,
      tip: t.roomWhy,
      kind: "number",
      cell: ({ room }) => <Figure value={room} why={t.notCertain} />,
    },
    {
      id: "requests",
      title: t.eachAsks,
      cell: ({ requests }) => (
        <Names
          names={Object.entries(requests).map((pair) => pair.join("="))}
          why=""
          most={5}
          tags
        />
      ),
    },
  ];
}

export function placementColumns(byRole: boolean): Column<Placement>[] {
  return [
    {
      id: "node",
      title: t.node,
      sort: ({ node }) => node,
      cell: ({ node }) => <NodeLink name={node} />,
    },
    ...(byRole ? [roleColumn<Placement>()] : []),
    countColumn("pods", t.pods, ({ pods }) => pods),
    {
      id: "model",
      title: t.model,
      cell: ({ models }) => <Names names={models} why={t.why.noModel} />,
    },
  ];
}

export function lossColumns(byRole: boolean): Column<Loss>[] {
  return [
    { id: "cause", title: t.cause, cell: ({ cause }) => causeOf(cause) },
    ...(byRole ? [roleColumn<Loss>()] : []),
    countColumn("nodes", t.takeNone, ({ nodes }) => nodes),
    { ...countColumn<Loss>("limited", t.takeSome, ({ limited }) => limited), tip: t.takeSomeWhy },
    { id: "message", title: t.details, kind: "prose", cell: ({ message }) => message },
    {
      id: "examples",
      title: t.examples,
      cell: ({ examples }) => <Nodes names={examples.slice(0, 3)} />,
    },
  ];
}

function Idle({ blocker: { idle, ending } }: { blocker: Blocker }) {
  if (ending) return <Status tone="waiting">{t.ending}</Status>;
  if (idle === null) return <NA why={t.idleUnknown} />;
  return idle ? <Status tone="warn">{t.yes}</Status> : <>{t.no}</>;
}

export function blockerColumns(): Column<Blocker>[] {
  return [
    {
      id: "job",
      title: t.job,
      // The ledger has no record of work without cards, so that has no page.
      cell: ({ hidden, namespace, job, cards }) =>
        hidden ? (
          <OtherTenant />
        ) : (
          <JobLink namespace={namespace} name={job.name} id={job.uid} unlinked={cards === 0} />
        ),
    },
    { id: "kind", title: t.kind, cell: ({ job }) => job.kind ?? <NA why={t.otherTenantWhy} /> },
    countColumn("pods", t.pods, ({ podCount }) => podCount),
    {
      id: "cards",
      title: t.pages.cards,
      tip: t.shareWhy,
      kind: "number",
      sort: ({ cards }) => cards,
      cell: ({ cards }) => <Figure value={cards} why={t.why.noShare} />,
    },
    {
      id: "since",
      title: t.runningFor,
      kind: "number",
      cell: ({ since }) => <Age time={since} why={t.why.noStart} />,
    },
    { id: "idle", title: t.isIdle, cell: (blocker) => <Idle blocker={blocker} /> },
    { id: "nodes", title: t.pages.nodes, cell: ({ nodes }) => <Nodes names={nodes} /> },
  ];
}
