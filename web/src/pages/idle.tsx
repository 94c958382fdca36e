import type { IdleHolder, IdleList } from "../api/types";
import { format, t } from "../i18n";
import { useParam } from "../route/location";
import { ParamInput, ParamSelect } from "../ui/controls";
import { Page, Panel } from "../ui/layout";
import { ListTable, useListing } from "../ui/table/list";
import { Table, type Column } from "../ui/table/table";
import { Age, Figure } from "../ui/values";
import { cardColumns, cardKey, holdingColumns } from "./parts/card_columns";
import { countNote } from "./parts/counts";
import { OwnerLink } from "./parts/names";

const WINDOWS = {
  "15m": 900,
  "1h": 3600,
  "6h": 21_600,
  "12h": 43_200,
  "1d": 86_400,
  "7d": 604_800,
};
const THRESHOLDS = ["1%", "5%", "10%", "20%"];

function idleColumns(currency?: string | null): Column<IdleHolder>[] {
  return [
    ...holdingColumns<IdleHolder>(),
    {
      id: "peak",
      title: t.peak,
      tip: t.peakWhy,
      sort: "peak",
      kind: "number",
      cell: ({ peakBusy, busyOf }) => (
        <Figure
          value={peakBusy}
          why={t.why.notMeasured}
          as={format.percent}
          wholeCard={busyOf === "card"}
        />
      ),
    },
    {
      id: "cardHours",
      title: t.cardHours,
      tip: t.wastedWhy,
      sort: "card_hours",
      kind: "number",
      cell: ({ cardHours }) => <Figure value={cardHours} why={t.why.noShare} as={format.fixed} />,
    },
    {
      id: "cost",
      title: t.costIn(currency ?? ""),
      sort: "cost",
      kind: "number",
      cell: ({ cost }) => <Figure value={cost} why={t.why.noPrice} as={format.fixed} />,
    },
    {
      id: "heldFor",
      title: t.heldFor,
      sort: "held_for",
      kind: "number",
      cell: ({ since }) => <Age time={since} why={t.why.noStart} />,
    },
    { id: "job", title: t.job, sort: "job", cell: (row) => <OwnerLink {...row} /> },
  ];
}

const holderKey = (row: { namespace: string; pod: string | null }) =>
  `${row.namespace}/${row.pod ?? ""}`;

function Others({ list }: { list: IdleList }) {
  const { standby, busyUnheld, undecided } = list;
  const note = (rows: unknown[], total: number | undefined, why: string) =>
    `${countNote(rows.length, total)} · ${why}`;
  return (
    <>
      {busyUnheld.length > 0 && (
        <Panel title={t.busyUnheld} note={note(busyUnheld, list.busyUnheldTotal, t.busyUnheldWhy)}>
          <Table
            label={t.busyUnheld}
            columns={cardColumns().filter(({ id, optional }) => !optional && id !== "holders")}
            rows={busyUnheld}
            rowKey={cardKey}
            empty=""
          />
        </Panel>
      )}
      {standby.length > 0 && (
        <Panel title={t.standby} note={note(standby, list.standbyTotal, t.standbyWhy)}>
          <Table
            label={t.standby}
            columns={idleColumns(list.currency)}
            rows={standby}
            rowKey={holderKey}
            empty=""
          />
        </Panel>
      )}
      {undecided.length > 0 && (
        <Panel title={t.undecided} note={note(undecided, list.undecidedTotal, t.undecidedWhy)}>
          <Table
            label={t.undecided}
            columns={[
              ...holdingColumns<IdleList["undecided"][number]>(),
              { id: "reason", title: t.reason, kind: "prose", cell: ({ reason }) => reason },
            ]}
            rows={undecided}
            rowKey={holderKey}
            empty=""
          />
        </Panel>
      )}
    </>
  );
}

export function IdlePage() {
  const listing = useListing<IdleHolder, IdleList>({
    route: "v1/idle",
    params: {
      group: useParam("group"),
      namespace: useParam("namespace"),
      for: useParam("for") || "1h",
      below: useParam("below") || "5%",
    },
    columns: idleColumns(),
    slowness: 6,
    timeoutMs: 90_000,
  });
  const list = listing.live.data;
  const tools = (
    <>
      <ParamSelect
        label={t.idleFor}
        param="for"
        usual="1h"
        options={Object.entries(WINDOWS).map(([id, span]) => [id, format.span(span)] as const)}
      />
      <ParamSelect
        label={t.idleBelow}
        param="below"
        usual="5%"
        options={THRESHOLDS.map((value) => [value, value] as const)}
      />
      <ParamInput label={t.namespace} param="namespace" />
    </>
  );
  return (
    <Page title={t.pages.idle}>
      <Panel>
        <ListTable
          label={t.pages.idle}
          listing={listing}
          columns={idleColumns(list?.currency)}
          rowKey={holderKey}
          empty={list?.undecided.length ? t.noneKnownIdle : t.noIdle}
          tools={tools}
        />
      </Panel>
      {list && <Others list={list} />}
    </Page>
  );
}
