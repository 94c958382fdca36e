import { t } from "../../i18n";
import { setParams, useParam } from "../../route/location";
import { Icon } from "../icon";
import { Menu } from "../menu";
import { keyOf } from "./paging";
import type { Column } from "./table";

const isKey = ({ key }: { key?: boolean }, at: number) => at === 0 || !!key;

/** The columns that the URL names, else the usual ones. */
export function useChosen<Row>(scope: string, columns: Column<Row>[]): Column<Row>[] {
  const given = useParam(keyOf(scope, "columns"));
  const ids = given.split(",");
  return columns.filter(
    (column, i) => isKey(column, i) || (given ? ids.includes(column.id) : !column.optional),
  );
}

export function ColumnChooser<Row>({ scope, columns }: { scope: string; columns: Column<Row>[] }) {
  const chosen = useChosen(scope, columns);
  const key = keyOf(scope, "columns");
  const toggle = (column: Column<Row>) => {
    const next = columns.filter((one) => chosen.includes(one) !== (one === column));
    setParams({ [key]: next.map(({ id }) => id).join(",") });
  };
  const label = (
    <>
      <Icon name="columns" />
      {t.columns}
    </>
  );
  return (
    <Menu class="chooser" label={label}>
      <div role="group" aria-label={t.columns}>
        {columns.map((column, i) => (
          <label key={column.id}>
            <input
              type="checkbox"
              checked={chosen.includes(column)}
              disabled={isKey(column, i)}
              onChange={() => {
                toggle(column);
              }}
            />
            {column.title}
          </label>
        ))}
      </div>
      <button
        type="button"
        class="button quiet"
        onClick={() => {
          setParams({ [key]: null });
        }}
      >
        {t.resetColumns}
      </button>
    </Menu>
  );
}
