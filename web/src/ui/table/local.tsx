// Tables whose rows all came with one answer, and are sorted and paged here.
import { format, t } from "../../i18n";
import { setParams } from "../../route/location";
import { PAGE_SIZE, Pager, keyOf, usePage, useSorting } from "./paging";
import { sorted } from "./sort";
import { Table, type TableProps } from "./table";

export function LocalTable<Row>(props: TableProps<Row> & { scope: string; sort?: string }) {
  const { scope, columns } = props;
  const sorting = useSorting(scope, props.sort);
  const by = columns.find(({ id }) => id === sorting.value.replace(/^-/, ""))?.sort;
  const all =
    props.rows && typeof by === "function"
      ? sorted(props.rows, by, sorting.value.startsWith("-"))
      : props.rows;
  const total = all?.length ?? 0;
  const last = Math.max(1, Math.ceil(total / PAGE_SIZE));
  const page = Math.min(usePage(scope), last);
  const first = (page - 1) * PAGE_SIZE;
  const turn = (to: number) => () => {
    setParams({ [keyOf(scope, "page")]: to > 1 && to });
  };
  return (
    <>
      {last > 1 && (
        <div class="toolbar">
          <div class="actions">
            <Pager
              back={page > 1 ? turn(page - 1) : undefined}
              on={page < last ? turn(page + 1) : undefined}
            >
              {t.range(
                format.count(first + 1),
                format.count(Math.min(first + PAGE_SIZE, total)),
                format.count(total),
              )}
            </Pager>
          </div>
        </div>
      )}
      <Table {...props} rows={all?.slice(first, first + PAGE_SIZE)} sorting={sorting} />
    </>
  );
}
