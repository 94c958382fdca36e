import { t } from "../../i18n";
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

interface Props {
  lines: Line[];
  /** The title of the one line that is drawn, and how to choose it. */
  only?: string;
  onChoose?: (title: string | null) => void;
}

export function Legend({ lines, only, onChoose }: Props) {
  return (
    <ul class="legend">
      {lines.map((line) => {
        const entry = (
          <>
            <Swatch line={line} />
            {line.title}
          </>
        );
        const chosen = line.title === only;
        return (
          <li key={line.title}>
            {onChoose ? (
              <button
                type="button"
                aria-pressed={chosen}
                data-tip={chosen ? t.showAllLines : t.showOnlyLine}
                onClick={() => {
                  onChoose(chosen ? null : line.title);
                }}
              >
                {entry}
              </button>
            ) : (
              entry
            )}
          </li>
        );
      })}
    </ul>
  );
}
