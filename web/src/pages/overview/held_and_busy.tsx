import type { Trends } from "../../api/console_types";
import { about } from "../../api/live";
import { format, t } from "../../i18n";
import { Chart } from "../../ui/chart/chart";
import { Legend } from "../../ui/chart/legend";
import type { Line } from "../../ui/chart/options";
import { Panel } from "../../ui/layout";
import { Empty, Pending } from "../../ui/states";
import { RangeChoice, sourceNote, useFirstHour, useTrends } from "../parts/trends";

const HEIGHT = 232;

function linesOf({ series }: Trends): { lines: Line[]; partial: boolean } {
  const valuesOf = (metric: string) => series.find((one) => one.metric === metric)?.values;
  const total = valuesOf("total");
  const partial = !!valuesOf("measured")?.some(
    (count, i) => count !== null && count < (total?.[i] ?? Infinity),
  );
  const looks: [string, Omit<Line, "values">][] = [
    ["total", { title: t.total, colour: "faint", dash: [5, 3] }],
    ["held", { title: t.held, colour: "held", filled: true }],
    ["busy", { title: t.busy, colour: "busy", filled: true }],
    ["measured", { title: t.measured, colour: "busy", dash: [1.5, 2.5] }],
  ];
  const lines = looks.flatMap(([metric, look]) => {
    const values = valuesOf(metric);
    return values && (metric !== "measured" || partial) ? { ...look, values } : [];
  });
  return { lines, partial };
}

export function HeldAndBusy({ group }: { group: string }) {
  const live = useTrends({ group });
  const trends = live.data;
  const { lines, partial } = trends ? linesOf(trends) : { lines: [], partial: false };
  useFirstHour(trends?.series);
  return (
    <Panel title={t.heldAndBusy} actions={<RangeChoice />}>
      {!trends ? (
        <Pending live={live} height={HEIGHT + 68} />
      ) : lines.length === 0 ? (
        <Empty title={t.noTrends} warnings={about(live, "metrics", "ledger").warnings} />
      ) : (
        <>
          <Legend lines={lines} />
          <Chart
            label={t.heldAndBusy}
            trends={trends}
            lines={lines}
            scale={{ as: format.count }}
            height={HEIGHT}
          />
          <p class="foot note">
            {sourceNote(trends)}
            {partial && ` · ${t.busyOfMeasured}`}
          </p>
        </>
      )}
    </Panel>
  );
}
