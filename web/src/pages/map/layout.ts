// Where each node of the map lies. Nodes flow in rows, to the right of their group's name.
import type { MapNode } from "../../api/console_types";

export interface Tile {
  node: MapNode;
  x: number;
  y: number;
  width: number;
  height: number;
  /** Cards in each of its rows. */
  across: number;
}

export interface Zoom {
  /** A card's side, and the step from one to the next. */
  cell: number;
  pitch: number;
  /** Cards in a row of a node, and the room between nodes. */
  across: number;
  gap: number;
  /** The height of a node's name above its cards; 0 for none. */
  label: number;
}

export interface Layout {
  zoom: Zoom;
  tiles: Tile[];
  groups: { name: string | null; y: number }[];
  /** The width of the groups' names. */
  gutter: number;
  width: number;
  height: number;
}

const SMALLEST: Zoom = { cell: 3, pitch: 3, across: 4, gap: 2, label: 0 };
const ZOOMS: Zoom[] = [
  { cell: 18, pitch: 21, across: 8, gap: 14, label: 17 },
  { cell: 11, pitch: 13, across: 8, gap: 10, label: 16 },
  { cell: 10, pitch: 11, across: 4, gap: 6, label: 0 },
  { cell: 7, pitch: 8, across: 4, gap: 5, label: 0 },
  { cell: 5, pitch: 5, across: 4, gap: 3, label: 0 },
  { cell: 4, pitch: 4, across: 4, gap: 2, label: 0 },
];
/** The largest zoom that stays under this height is taken. Past the smallest, the map scrolls. */
const TALLEST = 540;
const EDGE = 10;
const SCROLL_BAR = 20;
const GUTTER = 116;

function arrange(groups: Map<string | null, MapNode[]>, width: number, zoom: Zoom): Layout {
  const { cell, pitch, gap, label } = zoom;
  const layout: Layout = { zoom, tiles: [], groups: [], gutter: GUTTER, width, height: 0 };
  let y = 0;
  for (const [name, nodes] of groups) {
    layout.groups.push({ name, y });
    let x = GUTTER;
    let rowHeight = 0;
    const top = (y += EDGE);
    for (const node of nodes) {
      const count = node.states?.length ?? 1;
      // A node of very many cards grows sideways too, in whole columns of nodes.
      const slots = Math.ceil(Math.sqrt(count / (zoom.across * 4)));
      const across = Math.min(count, zoom.across * slots);
      const room = slots * (zoom.across * pitch + gap - (pitch - cell));
      if (x + room - gap > width - SCROLL_BAR && x > GUTTER) {
        [x, y, rowHeight] = [GUTTER, y + rowHeight + (label ? gap / 2 : gap), 0];
      }
      const height = label + Math.ceil(count / across) * pitch - (pitch - cell);
      layout.tiles.push({ node, x, y, across, height, width: room - gap });
      rowHeight = Math.max(rowHeight, height);
      x += room;
    }
    y = Math.max(y + rowHeight, top + 14) + EDGE;
  }
  return { ...layout, height: y };
}

export function layOut(nodes: MapNode[], width: number): Layout {
  const groups = new Map<string | null, MapNode[]>();
  for (const node of nodes) {
    if (node.states === "") continue;
    const members = groups.get(node.group) ?? [];
    groups.set(node.group, members);
    members.push(node);
  }
  const ordered = new Map([...groups].sort(([a], [b]) => (a ?? "").localeCompare(b ?? "")));
  for (const zoom of ZOOMS) {
    // Groups take a row each at any zoom, which smaller cards would not mend.
    const room = Math.max(TALLEST, groups.size * 70);
    if (nodes.length * zoom.pitch ** 2 > width * room) continue;
    const layout = arrange(ordered, width, zoom);
    if (layout.height <= room) return layout;
  }
  return arrange(ordered, width, SMALLEST);
}

/** The tile at a point, and the position of the card there, if any. */
export function hit(layout: Layout, x: number, y: number): { at: number; card?: number } | null {
  const { pitch, label, gap } = layout.zoom;
  const slack = gap / 4;
  const at = layout.tiles.findIndex(
    (tile) =>
      x >= tile.x - slack &&
      x < tile.x + tile.width + slack &&
      y >= tile.y - slack &&
      y < tile.y + tile.height + slack,
  );
  const tile = layout.tiles[at];
  if (!tile) return null;
  const column = Math.floor((x - tile.x) / pitch);
  const row = Math.floor((y - tile.y - label) / pitch);
  const card = row * tile.across + column;
  const inside = column >= 0 && column < tile.across && row >= 0;
  return inside && card < (tile.node.states?.length ?? 0) ? { at, card } : { at };
}

/** The tile that a key leads to from another, or undefined for a key that does not move. */
export function step({ tiles }: Layout, from: number, key: string): number | undefined {
  const here = tiles[from];
  if (!here) return undefined;
  if (key === "ArrowUp" || key === "ArrowDown") {
    const way = key === "ArrowUp" ? -1 : 1;
    let best = from;
    let row: number | undefined;
    let least = Infinity;
    for (let i = from, tile = tiles[i]; tile; tile = tiles[(i += way)]) {
      if (tile.y === here.y) continue;
      if (tile.y !== (row ??= tile.y)) break;
      const distance = Math.abs(tile.x - here.x);
      if (distance < least) [best, least] = [i, distance];
    }
    return best;
  }
  const last = tiles.length - 1;
  const to = { ArrowLeft: from - 1, ArrowRight: from + 1, Home: 0, End: last }[key];
  return to === undefined ? to : Math.max(0, Math.min(to, last));
}
