import { useEffect } from "preact/hooks";
import type { Series, Trends } from "../../api/console_types";
import { about, useLive, type Live } from "../../api/live";
import { withQuery, type Params } from "../../base/query";
import { format, t, wordFor } from "../../i18n";
import { setParams, useChoice, useParam } from "../../route/location";
import { Chart } from "../../ui/chart/chart";
import { Legend } from "../../ui/chart/legend";
import type { Line, Scale } from "../../ui/chart/options";
import { Segments } from "../../ui/controls";
import { Panel } from "../../ui/layout";
import { Empty, Pending } from "../../ui/states";
import { sorted } from "../../ui/table/sort";
import { NA, WholeCard } from "../../ui/values";
import { cardTitle } from "./names";

const RANGES = ["1h", "6h", "1d", "7d", "30d"] as const;
const USUAL = "1d";
const HEIGHT = 140;
const COLOURS = 8;
const DASHES = [undefined, [5, 3], [1.5, 2.5]];

export function useTrends(subject: Params | null): Live<Trends> {
  const since = useChoice("range", RANGES, USUAL);
  const route = subject?.job ? "v1/trends/job" : subject?.node ? "v1/trends/node" : "v1/trends";
  const url = subject && withQuery(route, { ...subject, since: !subject.job && since });
  return useLive<Trends>(url, { slowness: since === "1h" ? 3 : 6 });
}

/** A new server's first minutes draw no line in a day's steps, so it starts with the last hour. */
export function useFirstHour(series: Series[] | undefined): void {
  const isLine = ({ values }: Series) => values.filter((value) => value !== null).length > 1;
  const isYoung = !useParam("range") && series !== undefined && !series.some(isLine);
  useEffect(() => {
    if (isYoung) setParams({ range: "1h" }, true);
  }, [isYoung]);
}

export function RangeChoice() {
  return (
    <Segments
      label={t.timeRange}
      value={useChoice("range", RANGES, USUAL)}
      options={RANGES.map((range) => [range, t.shortRanges[range]] as const)}
      onChange={(range) => {
        setParams({ range });
      }}
    />
  );
}

export function sourceNote(trends: Trends): string {
  return t.trendSource(wordFor(t.trendSources, trends.source), format.span(trends.step));
}

function metrics(): { metric: string; title: string; scale: Scale }[] {
  return [
    { metric: "busy", title: t.utilisation, scale: { as: format.percent, reach: 1 } },
    {
      metric: "memoryUsedBytes",
      title: t.cardMemory,
      scale: { as: format.bytes, binary: true, reach: 2 ** 30 },
    },
    { metric: "share", title: t.shareHeld, scale: { as: format.count, reach: 1 } },
    { metric: "temperatureCelsius", title: t.temperature, scale: { as: format.celsius } },
    { metric: "powerWatts", title: t.power, scale: { as: format.watts } },
  ];
}

/** A card has the same look in every chart. */
function linesOf(all: Series[]): (Line & { metric: string })[] {
  const nodes = new Set(all.map(({ node }) => node));
  // A source may know a card by its UUID alone.
  const indexOf = ({ uuid, index }: Series) =>
    index ?? all.find((one) => uuid && one.uuid === uuid && one.index !== null)?.index ?? null;
  const titleOf = (series: Series) =>
    (nodes.size > 1 && series.node ? `${series.node} ` : "") +
    cardTitle({ uuid: series.uuid, index: indexOf(series) });
  const titles = sorted([...new Set(all.map(titleOf))], (title) => title, false);
  return titles.flatMap((title, at) =>
    all
      .filter((series) => titleOf(series) === title)
      .map((series) => ({
        ...series,
        title,
        colour: `series-${at % COLOURS}`,
        dash: DASHES[Math.floor(at / COLOURS) % DASHES.length],
        stepped: series.metric === "share",
        filled: titles.length === 1,
      })),
  );
}

function Charts({ trends }: { trends: Trends }) {
  const lines = linesOf(trends.series);
  const cards = [...new Map(lines.map((line) => [line.title, line])).values()];
  const asked = useParam("only");
  const only = cards.find(({ title }) => title === asked)?.title;
  const choose = (title: string | null) => {
    setParams({ only: title });
  };
  return (
    <>
      {cards.length > 1 && <Legend lines={cards} only={only} onChoose={choose} />}
      <div class="charts">
        {metrics().map(({ metric, title, scale }) => {
          const own = lines.filter(
            (line) => line.metric === metric && (!only || line.title === only),
          );
          return (
            <div key={metric} data-metric={metric}>
              <h3>
                {title}
                {own.some(({ wholeCard }) => wholeCard) && <WholeCard />}
              </h3>
              {own.length > 0 ? (
                <Chart label={title} trends={trends} lines={own} scale={scale} height={HEIGHT} />
              ) : (
                <div class="no-chart" style={{ height: HEIGHT }}>
                  <NA why={t.why.noSamples} />
                </div>
              )}
            </div>
          );
        })}
      </div>
    </>
  );
}

/** The charts of some cards. A job's are `fixed` to its life. */
export function TrendsPanel({ live, fixed }: { live: Live<Trends>; fixed?: boolean }) {
  const trends = live.data;
  // The shares come from the ledger, which may know of days before anything was measured.
  const measured = trends?.series.filter(({ metric }) => metric !== "share");
  useFirstHour(fixed ? undefined : measured?.length ? measured : trends?.series);
  const notes = trends && [
    sourceNote(trends),
    trends.cardsLeftOut > 0 ? t.cardsLeftOut(trends.cardsLeftOut) : "",
  ];
  return (
    <Panel
      title={t.trends}
      note={notes?.filter(Boolean).join(" · ")}
      actions={!fixed && <RangeChoice />}
    >
      {!trends ? (
        <Pending live={live} height={live.error ? 120 : 390} />
      ) : trends.series.length === 0 ? (
        <Empty title={t.noTrends} warnings={about(live, "metrics", "ledger").warnings} />
      ) : (
        <Charts trends={trends} />
      )}
    </Panel>
  );
}
