import type { CardSpan } from "../api/ledger_types";
import { useLive } from "../api/live";
import type { Card, CardList, List } from "../api/types";
import { withQuery } from "../base/query";
import { t } from "../i18n";
import { useParam } from "../route/location";
import { FilterBox } from "../ui/controls";
import { CopyButton } from "../ui/copy";
import { Facts, Page, Panel, Stats } from "../ui/layout";
import { Pending } from "../ui/states";
import { Table } from "../ui/table/table";
import { Ago, Figure, NA, Text } from "../ui/values";
import { processColumns, spanColumns } from "./card_tables";
import { Missing } from "./not_found";
import { CardHealth, Holders, cardColumns } from "./parts/card_columns";
import { FaultTable } from "./parts/fault_table";
import { JobTable } from "./parts/job_table";
import { NodeLink, cardTitle } from "./parts/names";
import { State } from "./parts/states";
import { TrendsPanel, useTrends } from "./parts/trends";

function Readings({ card }: { card: Card }) {
  const stats = cardColumns()
    .filter(({ id }) => ["held", "busy", "memory", "temperature", "power"].includes(id))
    .map(({ id, title, cell }) => ({
      title: id === "temperature" ? t.temperature : title,
      value: cell(card),
    }));
  return <Stats stats={stats} />;
}

function Identity({ named, card }: { named: Card | CardSpan; card?: Card }) {
  const ecc = card?.eccErrors;
  const uuid = named.uuid ? (
    <span class="row tight">
      <span class="mono">{named.uuid}</span>
      <CopyButton small text={named.uuid} label={t.copyUuid} />
    </span>
  ) : (
    <NA why={t.why.noUuid} />
  );
  const text = (value?: string | null) => <Text value={value} why={t.why.notReported} />;
  return (
    <Facts
      facts={[
        [t.node, <NodeLink name={named.node} why={t.why.noOneNode} />],
        [t.model, <Text value={named.model} why={t.why.noModel} />],
        [t.vendor, text(named.vendor)],
        ...(card
          ? ([
              [t.scheme, text(card.scheme)],
              [t.driver, <Text value={card.driverVersion} why={t.why.agentOnly} />],
              [t.pciAddress, <Text value={card.pciAddress} why={t.why.agentOnly} mono />],
              [t.eccCorrected, <Figure value={ecc?.corrected} why={t.why.agentOnly} />],
              [t.eccUncorrected, <Figure value={ecc?.uncorrected} why={t.why.agentOnly} />],
              [t.measuredBy, <Text value={card.exporter} why={t.why.noReading} />],
              [t.measuredAt, <Ago time={card.measuredAt} why={t.why.noReading} />],
              [t.holders, <Holders card={card} most={32} />, true],
            ] as const)
          : []),
        ["UUID", uuid, true],
      ]}
    />
  );
}

/** A card by its UUID, or by node and index where it has none. It may be one that is gone. */
export function CardPage(props: { uuid?: string; node?: string; index?: number }) {
  const { uuid, index } = props;
  const hint = useParam("node");
  const match = useParam("jobs.q");
  // The server matches the start of a UUID.
  const isIt = (one: Card | CardSpan) => (uuid ? one.uuid === uuid : one.index === index);
  const page = { offset: 0, limit: 1024 };

  const inventory = useLive<List<CardSpan>>(
    withQuery("v1/inventory", { uuid, node: props.node, since: "3650d", ...page }),
    { slowness: 6 },
  );
  const spans = inventory.data?.items.filter(isIt).sort((a, b) => b.since.localeCompare(a.since));
  // The node in the URL spares the server a search, but the card may have moved since.
  const present = spans?.find(({ state }) => state === "present");
  const narrowed = props.node ?? (hint && (present?.node ?? hint));
  const live = useLive<CardList>(
    withQuery("v1/cards", { uuid, node: narrowed, omit: "unplaced,instances", ...page }),
  );
  const card = live.data?.items.find(isIt);
  const named = card ?? (live.data && spans?.[0]);
  const node = narrowed || named?.node;
  const trends = useTrends(node ? { node, uuid, index } : null);

  const parent = { to: "cards", title: t.pages.cards };
  const asked = uuid ?? `${props.node ?? ""} #${index ?? ""}`;
  if (live.data && inventory.data && !named) {
    return <Missing title={asked} parent={parent} what={t.noSuchCard} />;
  }
  const badge = card ? (
    <CardHealth card={card} />
  ) : (
    named && spans?.[0] && <State of="inventory" value={spans[0].state} />
  );
  const faultsOf = uuid ?? named?.uuid;
  return (
    <Page
      title={named ? `${named.node ?? ""} ${cardTitle(named)}`.trim() : asked}
      parent={parent}
      badge={badge}
    >
      {card && <Readings card={card} />}
      <Panel>
        {named ? (
          <Identity named={named} card={card} />
        ) : (
          <Pending live={live.data ? inventory : live} height={280} />
        )}
      </Panel>
      {node && <TrendsPanel live={trends} />}
      {!!card?.processes?.length && (
        <Panel title={t.processes}>
          <Table label={t.processes} columns={processColumns()} rows={card.processes} empty="" />
        </Panel>
      )}
      <Panel title={t.holderHistory} note={t.ofWholeJob} class="with-tools">
        <JobTable
          scope="jobs"
          tools={<FilterBox param="jobs.q" label={t.holderHistory} />}
          label={t.holderHistory}
          params={{ match, ...(uuid ? { uuid } : { node: props.node, card: index }) }}
          class="short"
          without={["model", "nodes"]}
          empty={t.noJobsOnCard}
        />
      </Panel>
      <Panel title={faultsOf ? t.faultHistory : t.faultsOfItsNode} class="with-tools">
        <FaultTable
          scope="faults"
          label={t.faultHistory}
          params={{ uuid: faultsOf, node: !faultsOf && props.node, all: true }}
          empty={t.noFaults}
        />
      </Panel>
      <Panel title={t.whereItWas}>
        <Table
          label={t.whereItWas}
          columns={spanColumns()}
          rows={spans}
          live={inventory}
          empty={t.notInLedger}
        />
      </Panel>
    </Page>
  );
}
