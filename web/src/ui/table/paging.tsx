import type { ComponentChildren } from "preact";
import { t } from "../../i18n";
import { setParams, useParam } from "../../route/location";
import { Icon } from "../icon";
import type { Sorting } from "./table";

export const PAGE_SIZE = 50;

export function keyOf(scope: string, name: string): string {
  return scope ? `${scope}.${name}` : name;
}

export function usePage(scope: string): number {
  const given = useParam(keyOf(scope, "page"));
  return /^[1-9]\d{0,5}$/.test(given) ? Number(given) : 1;
}

export function useSorting(scope: string, usual = ""): Sorting {
  const key = keyOf(scope, "sort");
  return {
    value: useParam(key) || usual,
    set: (value) => {
      const firstPage = { [keyOf(scope, "page")]: null, [keyOf(scope, "after")]: null };
      setParams({ [key]: value !== usual && value, ...firstPage });
    },
  };
}

interface Props {
  back?: () => void;
  on?: () => void;
  backWord?: string;
  onWord?: string;
  children?: ComponentChildren;
}

/** Its buttons are never `disabled`, which would drop the focus while a page loads. */
export function Pager({ back, on, backWord, onWord, children }: Props) {
  return (
    <div class="pager">
      <span class="note">{children}</span>
      <div class="segments">
        <button
          type="button"
          aria-label={backWord ?? t.previousPage}
          aria-disabled={!back}
          onClick={back}
        >
          <Icon name="left" />
        </button>
        <button type="button" aria-label={onWord ?? t.nextPage} aria-disabled={!on} onClick={on}>
          <Icon name="right" />
        </button>
      </div>
    </div>
  );
}
