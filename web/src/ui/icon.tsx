const RING = "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11z";

// Strokes on a grid of 16.
const PATHS = {
  overview: "M2.5 2.5h4.5v4.5H2.5zM9 2.5h4.5v4.5H9zM2.5 9H7v4.5H2.5zM9 9h4.5v4.5H9z",
  groups: "M8 2l6 3-6 3-6-3zM2 8l6 3 6-3M2 11l6 3 6-3",
  nodes: "M2.5 2.5h11v4.5h-11zM2.5 9h11v4.5h-11zM5 4.75h.01M5 11.25h.01",
  cards: "M4 4h8v8H4zM6.5 2v2M9.5 2v2M6.5 12v2M9.5 12v2M2 6.5h2M2 9.5h2M12 6.5h2M12 9.5h2",
  jobs: "M2.5 3.5h7M5.5 8h8M3.5 12.5h6",
  fit: "M2.5 8.5v5h11v-5M5.5 2.5h5v4h-5zM8 6.5V11M6.3 9.5L8 11.2l1.7-1.7",
  idle: `${RING}M6.5 6v4M9.5 6v4`,
  reports: "M2.5 13.5h11M4.5 11V7.5M8 11V3M11.5 11V5.5",
  faults: "M8 2.5l6 10.5H2zM8 6.75v2.5M8 11.1v.01",
  sources: "M1.5 8h3l2-5 3 10 2-5h3",
  good: `${RING}M5.75 8.2l1.6 1.6 3-3.4`,
  warn: "M8 2.5l6 10.5H2zM8 6.75v2.5M8 11.1v.01",
  bad: "M5.7 2.5h4.6l3.2 3.2v4.6l-3.2 3.2H5.7l-3.2-3.2V5.7zM6.2 6.2l3.6 3.6M9.8 6.2L6.2 9.8",
  plain: `${RING}M5.8 8h4.4`,
  active: `${RING}M6.9 6v4l3.1-2z`,
  waiting: `${RING}M8 5.2V8l1.8 1.3`,
  info: `${RING}M8 7.6v3M8 5.5v.01`,
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.4 10.4l3.1 3.1",
  filter: "M2.5 4h11M4.5 8h7M6.5 12h3",
  columns: "M2.5 3h11v10h-11zM6.2 3v10M9.8 3v10",
  system: "M2 3h12v8H2zM5.5 13.5h5",
  light:
    "M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM8 1.5v1.2M8 13.3v1.2M1.5 8h1.2M13.3 8h1.2M3.4 3.4l.9.9M11.7 11.7l.9.9M3.4 12.6l.9-.9M11.7 4.3l.9-.9",
  dark: "M13.3 9.6A5.6 5.6 0 0 1 6.4 2.7a5.6 5.6 0 1 0 6.9 6.9z",
  user: "M8 2.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM3 13.5c.5-2.4 2.4-3.5 5-3.5s4.5 1.1 5 3.5",
  copy: "M5.5 5.5h8v8h-8zM10.5 3.5v-1h-8v8h1",
  check: "M3 8.5l3.2 3.2L13 4.5",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  download: "M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M2.5 13.5h11",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  left: "M10 3.5L5.5 8l4.5 4.5",
  right: "M6 3.5L10.5 8 6 12.5",
  up: "M8 12.5v-9M4.5 7L8 3.5 11.5 7",
  down: "M8 3.5v9M4.5 9L8 12.5 11.5 9",
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
