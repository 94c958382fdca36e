import { useState } from "preact/hooks";
import type { AuditEntry } from "../../api/host_types";
import { format, t } from "../../i18n";
import { ListTable, useListing } from "../../ui/table/list";
import { termsOf } from "../../ui/table/match";
import { Figure, Moment } from "../../ui/values";
import { State } from "../parts/states";

function Log({ node }: { node: string }) {
  const listing = useListing<AuditEntry>({
    route: "v1/audit",
    params: { node },
    scope: "deletions",
    slowness: 3,
    columns: [
      {
        id: "time",
        title: t.time,
        sort: "time",
        kind: "time",
        cell: ({ time }) => <Moment time={time} why="" />,
      },
      {
        id: "name",
        title: t.name,
        sort: "name",
        cell: ({ name, id, tags }) => (name === id && tags.join(t.comma)) || name,
      },
      { id: "by", title: t.orderedBy, sort: "by", cell: ({ by }) => by },
      {
        id: "outcome",
        title: t.outcome,
        sort: "outcome",
        terms: termsOf("outcome", t.states.outcome),
        cell: ({ outcome }) => <State of="outcome" value={outcome} />,
      },
      {
        id: "freed",
        title: t.spaceFreed,
        sort: "freed",
        kind: "number",
        cell: ({ outcome, freedBytes }) =>
          outcome !== "refused" && (
            <Figure value={freedBytes} why={t.why.noFreed} as={format.bytes} />
          ),
      },
      { id: "reason", title: t.reason, kind: "prose", cell: ({ reason }) => reason },
    ],
  });
  return (
    <ListTable
      label={t.deletions}
      listing={listing}
      rowKey={({ order, name }) => `${order} ${name}`}
      empty={t.noDeletions}
    />
  );
}

/** The node's audit log, which is asked for once it is unfolded. */
export function Deletions({ node }: { node: string }) {
  const [open, setOpen] = useState(false);
  return (
    <details
      class="fold"
      onToggle={({ currentTarget }) => {
        setOpen(currentTarget.open);
      }}
    >
      <summary>{t.deletions}</summary>
      {open && <Log node={node} />}
    </details>
  );
}
