import uPlot from "uplot";
import { cssValue } from "../../base/theme";
import { format } from "../../i18n";

export interface Line {
  title: string;
  values: (number | null)[];
  /** The name of a CSS variable. */
  colour: string;
  dash?: number[];
  filled?: boolean;
  /** It changes at once, and is not drawn as a slope. */
  stepped?: boolean;
  wholeCard?: boolean;
}

export interface Scale {
  as: (value: number) => string;
  /** The axis reaches at least so far. */
  reach?: number;
  /** Ticks fall on powers of two. */
  binary?: boolean;
}

const BINARY = Array.from({ length: 50 }, (_, power) => 2 ** power);

/** Samples with a gap on both sides, which a line cannot show. */
function lonePoints(plot: uPlot, series: number): number[] {
  const values = (plot.data[series] ?? []) as (number | null)[];
  return values.flatMap((value, i) =>
    value !== null && values[i - 1] == null && values[i + 1] == null ? i : [],
  );
}

function timeLabels(_: uPlot, ticks: number[]): string[] {
  return ticks.map((tick) => {
    const clock = format.clock(tick * 1000);
    return clock === "00:00" ? format.day(tick * 1000) : clock;
  });
}

export function optionsOf(given: {
  width: number;
  height: number;
  lines: Line[];
  scale: Scale;
  onCursor: (index: number | null) => void;
}): uPlot.Options {
  const { width, height, lines, scale, onCursor } = given;
  const axis: uPlot.Axis = {
    font: `11px ${cssValue("sans")}`,
    stroke: cssValue("faint"),
    ticks: { show: false },
    gap: 6,
  };
  const stepped = uPlot.paths.stepped?.({ align: 1 });
  return {
    width,
    height,
    padding: [8, 26, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { size: 6 } },
    hooks: {
      setCursor: [
        (plot) => {
          onCursor(plot.cursor.idx ?? null);
        },
      ],
    },
    scales: {
      y: {
        range: (_plot, _least, most: number | null) => {
          const reach = scale.reach ?? 0;
          return [0, (most ?? 0) <= reach ? reach || 1 : (most ?? 0) * 1.08];
        },
      },
    },
    axes: [
      { ...axis, size: 24, space: 70, grid: { show: false }, values: timeLabels },
      {
        ...axis,
        size: 58,
        space: 28,
        grid: { stroke: cssValue("line"), width: 1 },
        incrs: scale.binary ? BINARY : undefined,
        values: (_plot, ticks) => ticks.map((tick) => scale.as(tick)),
      },
    ],
    series: [
      {},
      ...lines.map((line): uPlot.Series => {
        const stroke = cssValue(line.colour);
        return {
          stroke,
          width: 1.5,
          dash: line.dash?.map((length) => length * devicePixelRatio),
          fill: line.filled ? `${stroke}22` : undefined,
          ...(line.stepped && { paths: stepped }),
          points: { show: false, size: 4, fill: stroke, filter: lonePoints },
        };
      }),
    ],
  };
}
