import { useLayoutEffect, useRef } from "preact/hooks";
import type { MapNode } from "../../api/console_types";
import { useLive } from "../../api/live";
import type { List } from "../../api/types";
import { withQuery } from "../../base/query";
import { useStore } from "../../base/store";
import { shade } from "../../base/theme";
import { t } from "../../i18n";
import { setParams, useChoice, useParam } from "../../route/location";
import { Segments } from "../../ui/controls";
import { Panel } from "../../ui/layout";
import { Empty, Pending } from "../../ui/states";
import { Hint } from "../../ui/values";
import { CardMap } from "./card_map";
import { BANDS, STATES, drawGlyph, type Glyph } from "./glyphs";

function Sample({ glyph }: { glyph: Glyph }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const look = useStore(shade);
  useLayoutEffect(() => {
    const element = canvas.current;
    const pen = element?.getContext("2d");
    if (!element || !pen) return;
    element.width = element.height = Math.round(13 * devicePixelRatio);
    drawGlyph(pen, glyph, element.width);
  }, [glyph, look]);
  return <canvas ref={canvas} class="sample" aria-hidden="true" />;
}

export function MapPanel({ group }: { group: string }) {
  const live = useLive<List<MapNode>>(withQuery("v1/map", { group }));
  const colouring = useChoice("map", ["state", "busy"], "state");
  const nodes = live.data?.items;
  const choice = (
    <Segments
      label={t.colourBy}
      value={colouring}
      options={[
        ["state", t.state],
        ["busy", t.utilisation],
      ]}
      onChange={(value) => {
        setParams({ map: value === "busy" && value, pick: null });
      }}
    />
  );
  const glyphs: readonly Glyph[] = colouring === "state" ? STATES : BANDS;
  const asked = useParam("pick");
  const picked = glyphs.find((glyph) => glyph === asked);
  return (
    <Panel title={t.cardMap} actions={choice}>
      <ul class="legend ruled">
        {glyphs.map((glyph) => (
          <li key={glyph}>
            <button
              type="button"
              aria-pressed={glyph === picked}
              data-tip={glyph === picked ? t.showAllLines : t.pickOut}
              onClick={() => {
                setParams({ pick: glyph !== picked && glyph });
              }}
            >
              <Sample glyph={glyph} />
              {glyph === "x" && colouring === "busy" ? t.notMeasured : t.glyphs[glyph]}
            </button>
          </li>
        ))}
        {nodes?.some(({ named }) => named === false) && (
          <li class="aside-note">
            <Hint tip={t.orderUnknown}>{t.orderMark}</Hint>
          </li>
        )}
      </ul>
      {!nodes ? (
        <Pending live={live} height={280} />
      ) : nodes.every(({ states }) => states === "") ? (
        <Empty title={t.noCards} warnings={live.warnings} />
      ) : (
        <CardMap nodes={nodes} colouring={colouring} picked={picked} />
      )}
    </Panel>
  );
}
