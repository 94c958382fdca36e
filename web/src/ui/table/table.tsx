import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Live } from "../../api/live";
import { classes } from "../../base/text";
import { Icon } from "../icon";
import { Empty, Pending } from "../states";
import { Hint } from "../values";
import type { Terms } from "./match";

export interface Column<Row> {
  /** Its name in the URL. */
  id: string;
  title: string;
  cell: (row: Row) => ComponentChildren;
  /** The server's name to sort by, or for a table that is here in full, the value. */
  sort?: string | ((row: Row) => string | number | null | undefined);
  /** `number` aligns right and sorts downwards first, `prose` wraps, `end` holds buttons. */
  kind?: "number" | "time" | "prose" | "end";
  /** What the column means. */
  tip?: string;
  /** Shown only when chosen. */
  optional?: boolean;
  /** Says which row it is, and so cannot be left out. The first column always does. */
  key?: boolean;
  /** For the filter, where its words are the console's own. */
  terms?: Terms;
  /** Before the title. */
  lead?: ComponentChildren;
}

/** A column's ID, after a minus for descending. */
export interface Sorting {
  value: string;
  set: (value: string) => void;
}

export interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  /** Undefined while they load, or if they failed to. */
  rows: Row[] | undefined;
  /** Keeps a row's focus and selection when others come and go. */
  rowKey?: (row: Row) => string;
  live?: Live<unknown>;
  empty: string;
  sorting?: Sorting;
  class?: string;
}

function Heading<Row>({ column, sorting }: { column: Column<Row>; sorting?: Sorting }) {
  const { id, title, tip, kind } = column;
  if (!column.sort || !sorting) {
    return (
      <th scope="col" class={kind}>
        {column.lead}
        {tip ? <Hint tip={tip}>{title}</Hint> : title}
      </th>
    );
  }
  const up = sorting.value === id;
  const down = sorting.value === `-${id}`;
  const downFirst = kind === "number" || kind === "time";
  return (
    <th scope="col" class={kind} aria-sort={up ? "ascending" : down ? "descending" : undefined}>
      {column.lead}
      <button
        type="button"
        data-tip={tip}
        onClick={() => {
          sorting.set(up || (!down && downFirst) ? `-${id}` : id);
        }}
      >
        {title}
        <Icon name={down || (!up && downFirst) ? "down" : "up"} />
      </button>
    </th>
  );
}

/** Keys that stay apart even where rows are alike, as unnamed cards are. */
function keysOf<Row>(rows: Row[], rowKey?: (row: Row) => string): string[] {
  const seen = new Map<string, number>();
  return rows.map((row) => {
    const key = rowKey?.(row) ?? "";
    const count = seen.get(key) ?? 0;
    seen.set(key, count + 1);
    return `${count} ${key}`;
  });
}

/** For the shadows that tell of more columns to either side. */
function markEdges(region: HTMLElement): void {
  const { scrollLeft, scrollWidth, clientWidth } = region;
  region.toggleAttribute("data-scrolled", scrollLeft > 0);
  region.toggleAttribute("data-more", scrollLeft + clientWidth < scrollWidth - 1);
}

export function Table<Row>(props: TableProps<Row>) {
  const { label, columns, rows, live, sorting } = props;
  const region = useRef<HTMLDivElement>(null);
  // While other rows load, the table keeps the size of the last, so that nothing moves.
  const size = useRef<{ height: number; widths: number[] }>();
  useLayoutEffect(() => {
    const element = region.current;
    if (!element || !rows) return undefined;
    const observer = new ResizeObserver(() => {
      const widths = [...element.querySelectorAll("thead th")].map((th) => th.clientWidth);
      size.current = { height: element.offsetHeight, widths };
      markEdges(element);
    });
    observer.observe(element);
    return () => {
      observer.disconnect();
    };
  }, [rows]);
  const held = rows ? undefined : size.current;
  const keys = keysOf(rows ?? [], props.rowKey);
  return (
    <div class="table-frame">
      <div
        ref={region}
        class={classes("table", props.class)}
        style={{ minHeight: held?.height }}
        role="region"
        aria-label={label}
        tabIndex={0}
        onScroll={({ currentTarget }) => {
          markEdges(currentTarget);
        }}
      >
        <table aria-label={label}>
          <colgroup>
            {held?.widths.map((width, i) => (
              <col key={i} style={{ width, minWidth: width }} />
            ))}
          </colgroup>
          <thead>
            <tr>
              {columns.map((column) => (
                <Heading key={column.id} column={column} sorting={sorting} />
              ))}
            </tr>
          </thead>
          <tbody>
            {rows?.map((row, i) => (
              <tr key={keys[i]}>
                {columns.map(({ id, kind, cell }) => (
                  <td key={id} class={kind} data-column={id}>
                    {cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
        {!rows && live && <Pending live={live} height={96} />}
        {rows?.length === 0 && <Empty title={props.empty} warnings={live?.warnings} />}
      </div>
    </div>
  );
}
