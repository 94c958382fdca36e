import type { Card, CardList, Unplaced } from "../../api/types";
import { format, t } from "../../i18n";
import { Panel } from "../../ui/layout";
import { termsOf } from "../../ui/table/match";
import { Table, type Column } from "../../ui/table/table";
import { Figure, Hint, More, NA, Names, None, Status, Text } from "../../ui/values";
import { Busy, BytesUsed, countNote, shareColumn } from "./counts";
import { CardLink, HIDDEN, HolderLink, NodeLink, Uuid } from "./names";

export function CardHealth({ card }: { card: Card }) {
  if (card.missing) return <Status tone="bad">{t.missing}</Status>;
  if (card.healthy === false) return <Status tone="bad">{t.unhealthy}</Status>;
  if (card.withheld) {
    return (
      <Hint class="bare" tip={t.withheldWhy}>
        <Status tone="bad">{t.withheld}</Status>
      </Hint>
    );
  }
  if (card.healthy === null) return <NA why={t.why.noHealth} />;
  const node = card.nodeStatus ?? "Ready";
  if (!node.startsWith("Ready")) return <Status tone="warn">{t.nodeNotReady}</Status>;
  if (card.cordoned || node !== "Ready") return <Status tone="warn">{t.cordoned}</Status>;
  if (card.withheld === null) return <Status tone="warn">{t.maybeWithheld}</Status>;
  return <Status tone="good">{t.healthy}</Status>;
}

export function Holders({ card, most = 2 }: { card: Card; most?: number }) {
  const holders = card.holders ?? card.knownHolders;
  if (holders.length === 0) return card.holders ? <None /> : <NA why={t.why.unplaced} />;
  const alone = card.holders?.length === 1;
  const rest = holders
    .slice(most)
    .map(({ namespace, pod, claim }) =>
      namespace === HIDDEN ? t.otherTenant : `${namespace}/${pod ?? claim ?? "?"}`,
    );
  return (
    <span class="row tight">
      {holders.slice(0, most).map((holder, i) => (
        <span key={i}>
          <HolderLink holder={holder} />
          {!alone && (
            <span class="faint">
              {" "}
              (<Figure value={holder.share} why={t.why.noShare} />)
            </span>
          )}
        </span>
      ))}
      <More names={rest} />
      {!card.holders && (
        <Hint class="more" tip={t.maybeMoreHolders}>
          +?
        </Hint>
      )}
    </span>
  );
}

/** `alone` is for the page of their node. */
export function cardColumns(alone = false): Column<Card>[] {
  const reading = (card: Card) => (card.exporter ? t.why.notInReadings : t.why.noReading);
  const text = (id: "vendor" | "scheme", title: string): Column<Card> => ({
    id,
    title,
    sort: id,
    optional: true,
    cell: (card) => <Text value={card[id]} why={t.why.notReported} />,
  });
  return [
    {
      id: "card",
      title: t.card,
      sort: alone ? "index" : "node",
      cell: (card) => (
        <>
          <CardLink card={card} alone={alone} />
          {card.estimate && (
            <Hint class="more" tip={t.estimatedCard}>
              ~
            </Hint>
          )}
        </>
      ),
    },
    {
      id: "uuid",
      title: "UUID",
      sort: "uuid",
      optional: true,
      cell: ({ uuid }) => <Uuid uuid={uuid} />,
    },
    {
      id: "model",
      title: t.model,
      sort: "model",
      cell: ({ model }) => <Text value={model} why={t.why.noModel} />,
    },
    text("vendor", t.vendor),
    text("scheme", t.scheme),
    {
      id: "health",
      title: t.health,
      sort: "health",
      terms: termsOf("health", {
        healthy: t.healthy,
        unhealthy: t.unhealthy,
        missing: t.missing,
        withheld: t.withheld,
        cordoned: t.cordoned,
        nodeNotReady: t.nodeNotReady,
      }),
      cell: (card) => <CardHealth card={card} />,
    },
    {
      id: "held",
      title: t.held,
      tip: t.heldWhy,
      sort: "held",
      kind: "number",
      cell: ({ held }) => <Figure value={held} why={t.why.unplaced} />,
    },
    {
      id: "left",
      title: t.left,
      sort: "left",
      kind: "number",
      optional: true,
      cell: ({ left }) => <Figure value={left} why={t.why.unplaced} />,
    },
    {
      id: "holders",
      title: t.holders,
      sort: "holders",
      cell: (card) => <Holders card={card} most={alone ? 3 : 1} />,
    },
    {
      id: "busy",
      title: t.utilisation,
      sort: "busy",
      kind: "number",
      cell: (card) => <Busy value={card.busy} why={reading(card)} />,
    },
    {
      id: "memory",
      title: t.cardMemory,
      sort: "mem_used",
      kind: "number",
      cell: (card) => (
        <BytesUsed used={card.memoryUsedBytes} total={card.memoryTotalBytes} why={reading(card)} />
      ),
    },
    {
      id: "temperature",
      title: t.temperatureShort,
      sort: "temp",
      kind: "number",
      cell: (card) => (
        <Figure value={card.temperatureCelsius} why={reading(card)} as={format.celsius} />
      ),
    },
    {
      id: "power",
      title: t.power,
      sort: "power",
      kind: "number",
      cell: (card) => <Figure value={card.powerWatts} why={reading(card)} as={format.watts} />,
    },
  ];
}

export function cardKey({ node, uuid, index }: Card): string {
  return uuid ?? `${node ?? ""} ${index ?? ""}`;
}

export function holdingColumns<Row extends Unplaced>(): Column<Row>[] {
  return [
    { id: "pod", title: t.pod, sort: "namespace,pod", cell: (row) => <HolderLink holder={row} /> },
    { id: "node", title: t.node, sort: "node", cell: ({ node }) => <NodeLink name={node} /> },
    {
      id: "model",
      title: t.model,
      sort: "model",
      cell: ({ models }) => <Names names={models} why={t.why.noModel} />,
    },
    { ...shareColumn(), sort: "share" },
  ];
}

export function UnplacedPanel({ list }: { list: CardList | undefined }) {
  if (!list?.unplaced?.length) return null;
  return (
    <Panel title={t.unplaced} note={countNote(list.unplaced.length, list.unplacedTotal)}>
      <Table label={t.unplaced} columns={holdingColumns()} rows={list.unplaced} empty="" />
    </Panel>
  );
}
