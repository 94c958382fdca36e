// Tables that the server sorts, filters and pages.
import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { useLive, type Live, type LiveOptions } from "../../api/live";
import type { List } from "../../api/types";
import { withQuery, type Params } from "../../base/query";
import { format, t } from "../../i18n";
import { setParams, useParam } from "../../route/location";
import { FilterBox } from "../controls";
import { ColumnChooser, useChosen } from "./chooser";
import { matchOf } from "./match";
import { PAGE_SIZE, Pager, keyOf, usePage, useSorting } from "./paging";
import { Table, type Column, type Sorting } from "./table";

interface Question<Row> extends LiveOptions {
  /** Null asks nothing. */
  route: string | null;
  params?: Params;
  columns: Column<Row>[];
  /** Sets its parameters apart from those of the page's other tables. */
  scope?: string;
  /** The column to sort by until another is chosen. */
  sort?: string;
  /** Beside what is typed in its filter. */
  match?: string;
}

export interface Listing<Row, Body> {
  live: Live<Body>;
  columns: Column<Row>[];
  scope: string;
  sorting: Sorting;
  page: number;
  match: string;
  /** The same question for all its rows. */
  params: Params;
}

/** The server's `sort-by` for a choice of column. */
export function sortBy<Row>(columns: Column<Row>[], choice: string): string | undefined {
  const name = columns.find(({ id }) => id === choice.replace(/^-/, ""))?.sort;
  if (typeof name !== "string") return undefined;
  return choice.startsWith("-") ? `-${name.replaceAll(",", ",-")}` : name;
}

export function useListing<Row, Body extends List<Row> = List<Row>>(
  question: Question<Row>,
): Listing<Row, Body> {
  const { route, columns, scope = "" } = question;
  const sorting = useSorting(scope, question.sort);
  const page = usePage(scope);
  const match = useParam(keyOf(scope, "q"));
  const terms = columns.flatMap((column) => column.terms ?? []);
  const params = {
    ...question.params,
    match: `${question.match ?? ""} ${matchOf(match, terms)}`.trim(),
    "sort-by": sortBy(columns, sorting.value),
  };
  const url =
    route && withQuery(route, { ...params, offset: (page - 1) * PAGE_SIZE, limit: PAGE_SIZE });
  const live = useLive<Body>(url, question);

  const last = live.total === undefined ? page : Math.max(1, Math.ceil(live.total / PAGE_SIZE));
  useLayoutEffect(() => {
    if (page > last) setParams({ [keyOf(scope, "page")]: last > 1 && last }, true);
  }, [page, last, scope]);

  return { live, columns, scope, sorting, page, match, params };
}

interface Props<Row, Body> {
  label: string;
  listing: Listing<Row, Body>;
  rowKey: (row: Row) => string;
  empty: string;
  /** In place of the listing's, as when some depend on the answer. */
  columns?: Column<Row>[];
  /** More filters, and buttons. */
  tools?: ComponentChildren;
  choosable?: boolean;
  class?: string;
}

export function ListTable<Row, Body extends List<Row>>(props: Props<Row, Body>) {
  const { live, scope, sorting, page, match } = props.listing;
  const all = props.columns ?? props.listing.columns;
  const chosen = useChosen(scope, all);
  const rows = live.data?.items;
  const first = (page - 1) * PAGE_SIZE;
  const total = live.total ?? rows?.length;
  const turn = (to: number) => () => {
    setParams({ [keyOf(scope, "page")]: to > 1 && to });
  };
  return (
    <>
      <div class="toolbar">
        <FilterBox param={keyOf(scope, "q")} label={props.label} />
        {props.tools}
        <div class="actions">
          <Pager
            back={page > 1 ? turn(page - 1) : undefined}
            on={total !== undefined && first + PAGE_SIZE < total ? turn(page + 1) : undefined}
          >
            {rows &&
              !!total &&
              (total > rows.length
                ? t.range(
                    format.count(first + 1),
                    format.count(first + rows.length),
                    format.count(total),
                  )
                : t.rows(total))}
          </Pager>
          {props.choosable && <ColumnChooser scope={scope} columns={all} />}
        </div>
      </div>
      <Table
        label={props.label}
        class={props.class}
        columns={chosen}
        rows={rows}
        rowKey={props.rowKey}
        live={live}
        sorting={sorting}
        empty={match ? t.noMatch(match) : props.empty}
      />
    </>
  );
}
