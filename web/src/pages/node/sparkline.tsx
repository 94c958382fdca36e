import type { Trends } from "../../api/console_types";
import type { Card } from "../../api/types";
import { t } from "../../i18n";
import type { Column } from "../../ui/table/table";
import { NA } from "../../ui/values";

/** From 0 to 1, with a gap for each null. */
function Sparkline({ values }: { values: (number | null)[] }) {
  const path = values.map((value, i) => {
    if (value === null) return "";
    const point = `${i} ${(1 - Math.min(value, 1)).toFixed(3)}`;
    return values[i - 1] == null ? `M${point}h0` : `L${point}`;
  });
  return (
    <svg
      class="sparkline"
      viewBox={`0 0 ${Math.max(values.length - 1, 1)} 1`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      <path d={path.join("")} />
    </svg>
  );
}

/** Puts each card's past utilisation after its present one. */
export function withSparklines(columns: Column<Card>[], trends?: Trends): Column<Card>[] {
  const cell = (card: Card) => {
    if (!trends) return <span class="sparkline" />;
    const series = trends.series.find(
      ({ metric, uuid, index }) =>
        metric === "busy" &&
        (uuid && card.uuid ? uuid === card.uuid : index !== null && index === card.index),
    );
    return series ? <Sparkline values={series.values} /> : <NA why={t.why.noSamples} />;
  };
  return columns.flatMap((column) =>
    column.id === "busy"
      ? [column, { id: "trend", title: t.trend, tip: t.trendWhy, cell }]
      : column,
  );
}
