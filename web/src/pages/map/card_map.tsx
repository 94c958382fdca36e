import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { MapNode } from "../../api/console_types";
import { useStore } from "../../base/store";
import { shade } from "../../base/theme";
import { format, language, t } from "../../i18n";
import { keepingGroup, navigate } from "../../route/location";
import { nodePath } from "../../route/paths";
import { hideTip, showTip } from "../../ui/tooltip";
import { useWidth } from "../../ui/use_width";
import { STATES, stateOf, type Colouring } from "./glyphs";
import { hit, layOut, step } from "./layout";
import { paint, type View } from "./paint";

/** By name, so that it stays on its node while others come and go. */
interface Cursor {
  name: string;
  card?: number;
}

function describe(node: MapNode, card: number | undefined, colouring: Colouring): string {
  const lines = [node.group === null ? node.node : `${node.node} · ${node.group}`];
  if (node.states === null) return [...lines, t.why.uncounted].join("\n");
  const states = Array.from(node.states, (_, i) => stateOf(node, i));
  const busy = (i: number) => {
    const percent = node.busy?.[i];
    return percent == null ? "N/A" : format.percent(percent / 100);
  };
  lines.push(
    STATES.filter((state) => states.includes(state))
      .map((state) => `${t.glyphs[state]} ${states.filter((one) => one === state).length}`)
      .join(t.comma),
  );
  if (card !== undefined) {
    // Without names, a state is not that of the card whose reading is in its place.
    const state = node.named === false ? [] : [t.glyphs[stateOf(node, card)]];
    lines.push(t.pair(t.thisCard, [...state, `${t.utilisation} ${busy(card)}`].join(t.comma)));
  } else if (colouring === "busy") {
    lines.push(
      t.pair(
        t.utilisation,
        states
          .slice(0, 16)
          .map((_, i) => busy(i))
          .join(" "),
      ),
    );
  }
  if (node.named === false) lines.push(t.orderUnknown);
  return lines.join("\n");
}

export function CardMap({ nodes, colouring, picked }: View & { nodes: MapNode[] }) {
  const box = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const ring = useRef<HTMLDivElement>(null);
  const width = useWidth(box);
  const layout = useMemo(() => layOut(width > 0 ? nodes : [], width), [nodes, width]);
  const look = useStore(shade) + useStore(language);
  useLayoutEffect(() => {
    if (canvas.current) paint(canvas.current, layout, { colouring, picked });
  }, [layout, colouring, picked, look]);

  const [cursor, setCursor] = useState<Cursor | null>(null);
  const byKeys = useRef(false);
  const at = cursor ? layout.tiles.findIndex(({ node }) => node.node === cursor.name) : -1;
  const tile = layout.tiles[at];
  const text = tile ? describe(tile.node, cursor?.card, colouring) : "";
  useLayoutEffect(() => {
    const element = ring.current;
    if (!element) return undefined;
    if (byKeys.current) element.scrollIntoView({ block: "nearest" });
    byKeys.current = false;
    const show = () => {
      showTip(text, element.getBoundingClientRect());
    };
    show();
    document.addEventListener("scroll", show, true);
    return () => {
      document.removeEventListener("scroll", show, true);
      hideTip();
    };
  }, [text, tile?.x, tile?.y]);

  const moveTo = (to: number | undefined, card?: number) => {
    const name = layout.tiles[to ?? -1]?.node.node;
    if (name === cursor?.name && card === cursor?.card) return;
    setCursor(name === undefined ? null : { name, card });
  };
  const open = (to: number | undefined) => {
    const name = layout.tiles[to ?? -1]?.node.node;
    if (name !== undefined) navigate(keepingGroup(nodePath(name)));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.altKey || event.metaKey) return;
    if (event.key === "Enter") open(at);
    if (event.key === "Escape") moveTo(undefined);
    const to = step(layout, Math.max(at, 0), event.key);
    if (to === undefined) return;
    event.preventDefault();
    byKeys.current = true;
    moveTo(to);
  };

  return (
    <div
      ref={box}
      class="map"
      role="application"
      aria-label={t.mapLabel}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onFocus={({ currentTarget }) => {
        if (!currentTarget.matches(":focus-visible") || tile) return;
        byKeys.current = true;
        moveTo(0);
      }}
      onBlur={() => {
        moveTo(undefined);
      }}
    >
      <canvas
        ref={canvas}
        aria-hidden="true"
        style={{ width: layout.width, height: layout.height, cursor: tile ? "pointer" : "" }}
        onMouseMove={({ offsetX, offsetY }) => {
          const found = hit(layout, offsetX, offsetY);
          moveTo(found?.at, found?.card);
        }}
        onMouseLeave={() => {
          moveTo(undefined);
        }}
        onClick={({ offsetX, offsetY }) => {
          open(hit(layout, offsetX, offsetY)?.at);
        }}
      />
      {tile && (
        <div
          ref={ring}
          class="ring"
          style={{ left: tile.x, top: tile.y, width: tile.width, height: tile.height }}
        />
      )}
      <p class="unseen" aria-live="polite">
        {text}
      </p>
    </div>
  );
}
