import type { Hours, Report, ReportRow } from "../../api/ledger_types";
import { format, t } from "../../i18n";
import { jobPath } from "../../route/paths";
import { Link } from "../../ui/link";
import type { Column } from "../../ui/table/table";
import { Figure, Meter, NA, None, partOf } from "../../ui/values";
import { GroupLink, NodeLink } from "../parts/names";
import { titleOfKey } from "./question";

export function Sum({ of, name }: { of: Hours; name: "cardHours" | "busyHours" | "cost" }) {
  return (
    <Figure
      value={of[name]}
      why={name === "cost" ? t.why.noPrice : t.why.notMeasured}
      as={format.fixed}
      mark={of.atLeast.includes(name) && "at-least"}
      markWhy={t.reportBounds[name]}
    />
  );
}

function Key({ row, by }: { row: ReportRow; by: string }) {
  const value = row.keys[by];
  if (value == null) {
    return by === "model" || by === "group" ? <NA why={t.why.notRecorded} /> : <None />;
  }
  if (by === "node") return <NodeLink name={value} />;
  if (by === "group") return <GroupLink name={value} />;
  return by === "job" ? <Link to={jobPath(row.jobUid ?? value)}>{value}</Link> : <>{value}</>;
}

type Plain = Exclude<keyof ReportRow, "key" | "keys" | "jobUid" | "atLeast">;

/** Without a report, these are all that can be sorted by. */
export function reportColumns(by: string[], report?: Report): Column<ReportRow>[] {
  const hours = (id: Plain, title: string, tip: string, optional = false): Column<ReportRow> => ({
    id,
    title,
    tip,
    optional,
    sort: id,
    kind: "number",
    cell: (row) => (
      <Figure
        value={row[id]}
        why={t.why.notRecorded}
        as={format.fixed}
        mark={row.atLeast.includes(id) && "at-least"}
        markWhy={t.reportBounds.capacity}
      />
    ),
  });
  const hasCapacity = !report || report.items.some((row) => row.capacityHours !== null);
  const byHardware = by.every((key) => ["node", "model", "group"].includes(key));
  return [
    ...by.map((key): Column<ReportRow> => ({
      id: key,
      title: titleOfKey(key),
      sort: key,
      key: true,
      cell: (row) => <Key row={row} by={key} />,
    })),
    {
      ...hours("cardHours", t.cardHours, t.cardHoursWhy),
      cell: (row) => (
        <Meter ratio={partOf(row.cardHours, report?.total.cardHours)} tone="held">
          <Sum of={row} name="cardHours" />
        </Meter>
      ),
    },
    hours("estimatedHours", t.estimatedHours, t.estimatedHoursWhy),
    {
      ...hours("busyHours", t.busyHours, t.busyHoursWhy),
      cell: (row) => <Sum of={row} name="busyHours" />,
    },
    hours("measuredHours", t.measuredHours, t.measuredHoursWhy),
    {
      ...hours("cost", t.costIn(report?.currency ?? ""), t.costWhy),
      cell: (row) => <Sum of={row} name="cost" />,
    },
    hours("unpricedHours", t.unpricedHours, t.unpricedHoursWhy, true),
    hours("uncountedPodHours", t.uncountedHours, t.uncountedHoursWhy, true),
    ...(byHardware && hasCapacity
      ? (["unheldHours", "unavailableHours", "unobservedHours", "capacityHours"] as const).map(
          (id) => hours(id, t.capacityParts[id], t.capacityWhy[id]),
        )
      : []),
  ];
}
