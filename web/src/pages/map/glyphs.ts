// How a card is drawn. Each state has a shape of its own, so none is told by colour alone.
import type { MapNode } from "../../api/console_types";
import { cssValue } from "../../base/theme";

export type Colouring = "state" | "busy";

/** The server's letters. */
export const STATES = ["f", "p", "h", "n", "w", "u", "m", "x"] as const;
/** Bands of utilisation, and `x` for none that is known. */
export const BANDS = ["0", "1", "2", "3", "4", "x"] as const;
export type Glyph = (typeof STATES)[number] | (typeof BANDS)[number];

export function stateOf(node: MapNode, card: number): (typeof STATES)[number] {
  const letter = node.states?.[card];
  return STATES.find((state) => state === letter) ?? "x";
}

export function glyphOf(node: MapNode, card: number, colouring: Colouring): Glyph {
  if (colouring === "state") return stateOf(node, card);
  const busy = node.busy?.[card];
  if (busy == null) return "x";
  return busy < 5 ? "0" : busy < 25 ? "1" : busy < 50 ? "2" : busy < 75 ? "3" : "4";
}

interface Look {
  colour: string;
  /** How much of it is filled, from below. */
  level?: number;
  /** Strokes from and to points of the unit square. */
  strokes?: [number, number, number, number][];
  dashed?: boolean;
}

const LOOKS: Record<Glyph, Look> = {
  f: { colour: "free" },
  p: { colour: "held", level: 0.5 },
  h: { colour: "held", level: 1 },
  n: { colour: "neutral", strokes: [[0.25, 0.5, 0.75, 0.5]] },
  w: { colour: "caution", level: 1, strokes: [[0.28, 0.72, 0.72, 0.28]] },
  u: {
    colour: "danger",
    level: 1,
    strokes: [
      [0.28, 0.28, 0.72, 0.72],
      [0.28, 0.72, 0.72, 0.28],
    ],
  },
  m: { colour: "danger", dashed: true, strokes: [[0.5, 0.28, 0.5, 0.72]] },
  x: { colour: "neutral", dashed: true },
  0: { colour: "busy" },
  1: { colour: "busy", level: 0.25 },
  2: { colour: "busy", level: 0.5 },
  3: { colour: "busy", level: 0.75 },
  4: { colour: "busy", level: 1 },
};

/** Below this size, in CSS pixels, a card has no room for a shape. */
export const SMALLEST_SHAPE = 7;

export const isTrouble = (glyph: Glyph) => glyph === "u" || glyph === "w" || glyph === "m";

/** A card as a plain square: the fuller, the stronger. `strong` is for one that is picked out. */
export function drawDot(
  pen: CanvasRenderingContext2D,
  glyph: Glyph,
  size: number,
  strong: boolean,
): void {
  const { colour, level = 0 } = LOOKS[glyph];
  pen.fillStyle = cssValue(colour);
  pen.globalAlpha =
    strong || isTrouble(glyph) ? 1 : glyph === "n" || glyph === "x" ? 0.6 : 0.2 + 0.8 * level;
  // What is unknown leaves a hole, with a speck in it.
  if (glyph === "x" && !strong) pen.fillRect(size / 3, size / 3, size / 3, size / 3);
  else pen.fillRect(0, 0, size, size);
}

/** Draws a glyph of `size` device pixels at the origin. */
export function drawGlyph(pen: CanvasRenderingContext2D, glyph: Glyph, size: number): void {
  const { colour, level = 0, strokes = [], dashed } = LOOKS[glyph];
  const ink = cssValue(colour);
  const line = Math.max(1, Math.floor(size / 14));
  const shape = new Path2D();
  shape.roundRect(line / 2, line / 2, size - line, size - line, size < 9 ? 0 : size / 8);

  pen.save();
  pen.fillStyle = pen.strokeStyle = ink;
  pen.lineWidth = line;
  if (!dashed) {
    pen.globalAlpha = 0.12;
    pen.fill(shape);
    pen.globalAlpha = 1;
  }
  pen.setLineDash(dashed ? [Math.max(1, size / 7)] : []);
  pen.stroke(shape);
  pen.setLineDash([]);
  pen.clip(shape);
  const filled = level > 0 ? Math.max(Math.round(size * level), line + 1) : 0;
  pen.fillRect(0, size - filled, size, filled);

  pen.strokeStyle = level === 1 ? cssValue("surface") : ink;
  pen.lineWidth = Math.max(1, size / 10);
  pen.lineCap = "round";
  pen.beginPath();
  for (const [x0, y0, x1, y1] of strokes) {
    pen.moveTo(x0 * size, y0 * size);
    pen.lineTo(x1 * size, y1 * size);
  }
  pen.stroke();
  pen.restore();
}
