import { useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { serverNow } from "../../api/client";
import type { Trends } from "../../api/console_types";
import { useStore } from "../../base/store";
import { shade } from "../../base/theme";
import { format, language, t } from "../../i18n";
import { useWidth } from "../use_width";
import { Swatch } from "./legend";
import { optionsOf, type Line, type Scale } from "./options";

interface Props {
  label: string;
  trends: Trends;
  lines: Line[];
  scale: Scale;
  height: number;
}

/** Lines over time, with a gap for each null. The pointer or the arrow keys read off values. */
export function Chart({ label, trends, lines, scale, height }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>();
  const width = useWidth(box);
  const [at, setAt] = useState<number | null>(null);

  const times = Array.from({ length: trends.points }, (_, i) => trends.start + i * trends.step);
  const data: uPlot.AlignedData = [times, ...lines.map(({ values }) => values)];
  const latest = useRef({ data, lines, scale });
  latest.current = { data, lines, scale };

  // New values go into the plot that is there. Only another look makes a new one.
  const look = [
    useStore(shade),
    useStore(language),
    ...lines.map(({ title, colour }) => title + colour),
  ].join();
  useLayoutEffect(() => {
    if (!box.current || width === 0) return undefined;
    const { data, lines, scale } = latest.current;
    const options = optionsOf({ width, height, lines, scale, onCursor: setAt });
    const made = (plot.current = new uPlot(options, data, box.current));
    return () => {
      made.destroy();
      plot.current = undefined;
    };
  }, [look, width, height]);
  useLayoutEffect(() => {
    plot.current?.setData(latest.current.data);
  }, [trends]);

  const moveTo = (index: number | null) => {
    const time = index === null ? undefined : times[index];
    const left = time === undefined ? -10 : (plot.current?.valToPos(time, "x") ?? -10);
    plot.current?.setCursor({ left, top: time === undefined ? -10 : 0 });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const last = times.length - 1;
    const step = event.shiftKey ? 10 : 1;
    const from = at ?? last + 1;
    const to = { ArrowLeft: from - step, ArrowRight: from + step, Home: 0, End: last }[event.key];
    if (event.key === "Escape") moveTo(null);
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    moveTo(Math.max(0, Math.min(to, last)));
  };

  const time = at === null ? undefined : times[at];
  return (
    <div class="chart">
      <div
        ref={box}
        class="plot"
        style={{ height }}
        role="application"
        aria-label={t.chartOf(label)}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onBlur={() => {
          moveTo(null);
        }}
      />
      <div aria-live="polite">
        {at !== null && time !== undefined && (
          <div class={at > times.length / 2 ? "readout left" : "readout"}>
            <p>{format.moment(time * 1000, serverNow())}</p>
            {lines.map((line) => {
              const value = line.values[at];
              return (
                <p key={line.title}>
                  <Swatch line={line} />
                  <span>{line.title}</span>
                  <b>{value == null ? t.noSample : scale.as(value)}</b>
                  {line.wholeCard && <span class="tag">{t.wholeCard}</span>}
                </p>
              );
            })}
          </div>
        )}
      </div>
    </div>
  );
}
