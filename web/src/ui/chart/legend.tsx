import type { Line } from "./options";

export function Swatch({ line }: { line: Line }) {
  return (
    <svg class="swatch" viewBox="0 0 16 4" aria-hidden="true">
      <path
        d="M0 2h16"
        stroke-dasharray={line.dash?.join(" ")}
        style={{ stroke: `var(--${line.colour})` }}
      />
    </svg>
  );
}

export function Legend({ lines }: { lines: Line[] }) {
  return (
    <ul class="legend">
      {lines.map((line) => (
        <li key={line.title}>
          <Swatch line={line} />
          {line.title}
        </li>
      ))}
    </ul>
  );
}
