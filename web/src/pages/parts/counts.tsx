import type { Usage } from "../../api/console_types";
import type { CardCounts } from "../../api/types";
import { format, t } from "../../i18n";
import type { Column } from "../../ui/table/table";
import { Figure, Meter, partOf } from "../../ui/values";
import { markOf } from "./marks";

export function Count(props: { cards: CardCounts; of: "total" | "held" | "free"; why?: string }) {
  const { cards, of, why = t.why.uncounted } = props;
  return <Figure value={cards[of]} why={why} mark={markOf(cards, of)} />;
}

/** `held / total`, with a bar. */
export function HeldOfTotal(props: { cards: CardCounts; whyHeld?: string; whyTotal?: string }) {
  const { cards, whyHeld, whyTotal } = props;
  return (
    <Meter ratio={partOf(cards.held, cards.total)} tone="held">
      <Count cards={cards} of="held" why={whyHeld} />
      <span class="faint"> / </span>
      <Count cards={cards} of="total" why={whyTotal} />
    </Meter>
  );
}

/** Busy cards. A sum over only some of them is a lower bound. */
export function BusyCards({ usage }: { usage: Usage }) {
  const { busy, measured, total } = usage;
  const some = measured !== null && (total === null || measured < total);
  return (
    <Figure
      value={busy}
      why={t.why.noneMeasured}
      as={format.fixed}
      mark={some && "at-least"}
      markWhy={t.onlyMeasured(measured ?? 0)}
    />
  );
}

export function Busy(props: { value: number | null; wholeCard?: boolean; why?: string }) {
  const { value, wholeCard, why = t.why.noReading } = props;
  return (
    <Meter ratio={value} tone="busy">
      <Figure value={value} why={why} as={format.percent} wholeCard={wholeCard} />
    </Meter>
  );
}

/** `used / total`, with a bar. */
export function BytesUsed(props: { used: number | null; total: number | null; why: string }) {
  const { used, total, why } = props;
  return (
    <Meter ratio={partOf(used, total)}>
      <Figure value={used} why={why} as={(value) => format.bytesBeside(value, total)} />
      {total !== null && <span class="faint"> / {format.bytes(total)}</span>}
    </Meter>
  );
}

/** For a list of which the server sent only the start. */
export function countNote(shown: number | undefined, total: number | undefined): string {
  if (shown === undefined) return "";
  return total !== undefined && total > shown ? t.firstOf(shown, total) : format.count(shown);
}

export function shareColumn<Row extends { share: number | null }>(): Column<Row> {
  return {
    id: "share",
    title: t.share,
    tip: t.shareWhy,
    kind: "number",
    sort: ({ share }) => share,
    cell: ({ share }) => <Figure value={share} why={t.why.noShare} />,
  };
}
