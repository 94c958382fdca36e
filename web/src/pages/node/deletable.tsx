import { useState } from "preact/hooks";
import { useSession } from "../../api/session";
import type { List } from "../../api/types";
import { t } from "../../i18n";
import { Icon } from "../../ui/icon";
import { ListTable, type Listing } from "../../ui/table/list";
import type { Column } from "../../ui/table/table";
import { DeleteDialog, type DeletionKind } from "./delete_dialog";

interface Props<Row> {
  kind: DeletionKind;
  node: string;
  listing: Listing<Row, List<Row>>;
  nameOf: (row: Row) => string;
}

/** A list of images or datasets, of which one or several can be deleted. */
export function Deletable<Row>({ kind, node, listing, nameOf }: Props<Row>) {
  const [ticked, setTicked] = useState<string[]>([]);
  const [asked, setAsked] = useState<string[]>();
  const allowed = !useSession()?.readOnly && listing.live.error?.status !== 403;
  const names = listing.live.data?.items.map(nameOf) ?? [];
  // Only what is in sight can be deleted.
  const chosen = names.filter((name) => ticked.includes(name));

  const selectable = (column: Column<Row>): Column<Row> => ({
    ...column,
    lead: (
      <input
        type="checkbox"
        aria-label={t.selectAll}
        checked={names.length > 0 && chosen.length === names.length}
        indeterminate={chosen.length > 0 && chosen.length < names.length}
        onChange={() => {
          setTicked(chosen.length === names.length ? [] : names);
        }}
      />
    ),
    cell: (row) => {
      const name = nameOf(row);
      return (
        <label class="row">
          <input
            type="checkbox"
            aria-label={t.select(name)}
            checked={chosen.includes(name)}
            onChange={({ currentTarget }) => {
              const others = chosen.filter((one) => one !== name);
              setTicked(currentTarget.checked ? [...others, name] : others);
            }}
          />
          {column.cell(row)}
        </label>
      );
    },
  });
  const actions: Column<Row> = {
    id: "actions",
    title: t.actions,
    kind: "end",
    cell: (row) => (
      <button
        type="button"
        class="button quiet"
        aria-label={t.deleteOne(nameOf(row))}
        onClick={() => {
          setAsked([nameOf(row)]);
        }}
      >
        {t.delete}
      </button>
    ),
  };
  const batch = (
    <button
      type="button"
      class="button"
      disabled={chosen.length === 0}
      onClick={() => {
        setAsked(chosen);
      }}
    >
      <Icon name="trash" />
      {t.deleteSelected(chosen.length)}
    </button>
  );
  const columns = listing.columns.map((column, i) => (i === 0 ? selectable(column) : column));
  return (
    <>
      <ListTable
        label={t.tabs[kind]}
        listing={listing}
        columns={allowed ? [...columns, actions] : undefined}
        rowKey={nameOf}
        empty={kind === "data" ? t.noData : t.noImages}
        tools={allowed && batch}
        choosable
      />
      {asked && (
        <DeleteDialog
          kind={kind}
          node={node}
          names={asked}
          onClose={(ordered) => {
            if (ordered) setTicked(chosen.filter((name) => !asked.includes(name)));
            setAsked(undefined);
          }}
        />
      )}
    </>
  );
}
