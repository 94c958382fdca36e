import { printable } from "../../base/text";
import { cssValue } from "../../base/theme";
import { t } from "../../i18n";
import {
  SMALLEST_SHAPE,
  STATES,
  drawDot,
  drawGlyph,
  glyphOf,
  isTrouble,
  type Colouring,
  type Glyph,
} from "./glyphs";
import type { Layout } from "./layout";

/** Browsers refuse a canvas much larger. */
const MOST_PIXELS = 16e6;

export interface View {
  colouring: Colouring;
  /** All others fade, so that a state can be found at any size and without its colour. */
  picked?: Glyph;
}

function spriteOf(glyph: Glyph, size: number, tiny: boolean, picked?: Glyph): Uint32Array {
  const canvas = document.createElement("canvas");
  canvas.width = canvas.height = size;
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  if (!pen) return new Uint32Array(size * size);
  if (picked && glyph !== picked) {
    pen.fillStyle = cssValue("hover");
    pen.fillRect(0, 0, size, size);
  } else if (tiny) {
    drawDot(pen, glyph, size, glyph === picked);
  } else {
    drawGlyph(pen, glyph, size);
  }
  return new Uint32Array(pen.getImageData(0, 0, size, size).data.buffer);
}

/** Where cards are too small for shapes, a frame marks the nodes in trouble. */
function frameTrouble(pen: CanvasRenderingContext2D, layout: Layout, picked?: Glyph): void {
  const letters = STATES.filter((state) => isTrouble(state) && (!picked || state === picked));
  pen.strokeStyle = cssValue("danger");
  for (const { node, x, y, width, height } of layout.tiles) {
    if (!letters.some((letter) => node.states?.includes(letter))) continue;
    pen.strokeRect(x - 1.5, y - 1.5, width + 3, height + 3);
  }
}

/** Copies pixels, since 40,000 calls to the canvas would take a visible time. */
function paintCards(image: ImageData, layout: Layout, view: View, scale: number): void {
  const { cell, pitch, label } = layout.zoom;
  const size = Math.max(1, Math.ceil(cell * scale));
  const pixels = new Uint32Array(image.data.buffer);
  const stride = image.width;
  const sprites: Partial<Record<Glyph, Uint32Array>> = {};
  for (const { node, x, y, across } of layout.tiles) {
    for (let card = 0; card < (node.states?.length ?? 1); card++) {
      const glyph = glyphOf(node, card, view.colouring);
      const sprite = (sprites[glyph] ??= spriteOf(glyph, size, cell < SMALLEST_SHAPE, view.picked));
      const left = Math.round((x + (card % across) * pitch) * scale);
      const top = Math.round((y + label + Math.floor(card / across) * pitch) * scale);
      if (left + size > stride) continue;
      for (let row = 0, from = 0; row < size; row++) {
        let to = (top + row) * stride + left;
        for (let column = 0; column < size; column++) pixels[to++] = sprite[from++] ?? 0;
      }
    }
  }
}

/** Names differ at their ends too, so it is the middle that goes. */
function fitted(pen: CanvasRenderingContext2D, name: string, width: number): string {
  const whole = printable(name);
  let text = whole;
  for (let keep = whole.length - 1; keep > 2 && pen.measureText(text).width > width; keep--) {
    const head = Math.floor(keep / 2);
    text = `${whole.slice(0, head)}…${whole.slice(head - keep)}`;
  }
  return text;
}

export function paint(canvas: HTMLCanvasElement, layout: Layout, view: View): void {
  const { width, height, zoom } = layout;
  const scale = Math.min(
    devicePixelRatio,
    Math.sqrt(MOST_PIXELS / (width * height)),
    32e3 / height,
  );
  canvas.width = Math.round(width * scale);
  canvas.height = Math.round(height * scale);
  const pen = canvas.getContext("2d");
  if (!pen || canvas.width === 0 || canvas.height === 0) return;

  const image = pen.createImageData(canvas.width, canvas.height);
  paintCards(image, layout, view, scale);
  pen.putImageData(image, 0, 0);

  pen.scale(scale, scale);
  const [font, line, text] = ["sans", "line", "text"].map(cssValue) as [string, string, string];
  pen.font = `500 12px ${font}`;
  for (const { name, y } of layout.groups) {
    pen.fillStyle = line;
    if (y > 0) pen.fillRect(0, y, width, 1);
    pen.fillStyle = text;
    pen.fillText(fitted(pen, name ?? t.noGroup, layout.gutter - 24), 14, y + 21);
  }
  if (zoom.cell < SMALLEST_SHAPE && view.colouring === "state")
    frameTrouble(pen, layout, view.picked);
  if (zoom.label === 0) return;
  pen.font = `11px ${font}`;
  pen.fillStyle = cssValue("faint");
  for (const tile of layout.tiles) {
    const mark = tile.node.named === false ? " *" : "";
    // Nodes share their domain, but an address is all name.
    const name = tile.node.node.replace(/\.[a-z][^.]*\..*$/, "");
    pen.fillText(fitted(pen, name + mark, tile.width), tile.x, tile.y + 11);
  }
}
