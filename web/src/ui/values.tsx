// The small pieces that every figure is shown with.
import type { ComponentChildren } from "preact";
import { serverNow } from "../api/client";
import type { Mark } from "../api/types";
import { classes } from "../base/text";
import { format, t } from "../i18n";
import { Icon } from "./icon";

/** Text with an explanation, on hover and on focus. */
export function Hint(props: { tip: string; class?: string; children: ComponentChildren }) {
  return (
    <span
      class={classes("hint", props.class)}
      tabIndex={0}
      data-tip={props.tip}
      aria-description={props.tip}
    >
      {props.children}
    </span>
  );
}

/** What is unknown or does not apply. There is none without a reason. */
export function NA({ why }: { why: string }) {
  return (
    <Hint class="na" tip={why}>
      N/A
    </Hint>
  );
}

/** What is known to be nothing. */
export function None({ word }: { word?: string }) {
  return <span class="faint">{word ?? t.none}</span>;
}

export function Text({ value, why, mono }: { value?: string | null; why: string; mono?: boolean }) {
  if (value == null) return <NA why={why} />;
  return <bdi class={mono ? "mono" : undefined}>{value}</bdi>;
}

/** A name that a table may cut before its last `kept` characters, which tell like names apart. */
export function Cut({ text, kept = 8 }: { text: string; kept?: number }) {
  const SHORT = 12;
  const head = /^[ -~]*$/.test(text) ? text.length - kept : text.length;
  if (text.length <= SHORT + kept) return <>{text}</>;
  return (
    <span data-tip={text}>
      <span class="head">{text.slice(0, head)}</span>
      {text.slice(head)}
    </span>
  );
}

const SIGNS: Record<Mark, string> = { estimate: "~", "at-least": "≥", "at-most": "≤" };

interface FigureProps {
  value: number | null | undefined;
  /** Why it may be unknown. */
  why: string;
  as?: (value: number) => string;
  mark?: Mark | null | false;
  /** Says more than the mark's usual explanation. */
  markWhy?: string;
  /** The figure is that of a card which others share. */
  wholeCard?: boolean;
}

export function Figure({ value, why, as = format.count, mark, markWhy, wholeCard }: FigureProps) {
  if (value == null) return <NA why={why} />;
  const text = as(value);
  // "At least less than 0.01" says nothing, so such a bound is of zero.
  const marked = mark && SIGNS[mark] + (text.startsWith("<") ? as(0) : text);
  return (
    <>
      {wholeCard && <WholeCard />}
      {mark ? <Hint tip={markWhy ?? t.marks[mark]}>{marked}</Hint> : text}
    </>
  );
}

export function WholeCard() {
  return (
    <Hint class="tag whole-card" tip={t.wholeCardWhy}>
      {t.wholeCard}
    </Hint>
  );
}

/** A bar beside a figure. It has no track when the figure is unknown, lest it read as zero. */
export function Meter(props: {
  ratio: number | null | undefined;
  tone?: "held" | "busy" | "warn" | "plain";
  children: ComponentChildren;
}) {
  const { ratio, tone = "plain" } = props;
  return (
    <span class="metered">
      <span>{props.children}</span>
      <span class={classes("meter", tone, ratio == null && "unknown")} aria-hidden="true">
        {ratio != null && <span style={{ width: `${Math.min(ratio, 1) * 100}%` }} />}
      </span>
    </span>
  );
}

/** Only for the length of a bar. */
export function partOf(part?: number | null, whole?: number | null): number | null {
  return part == null || !whole ? null : part / whole;
}

export type Tone = "good" | "warn" | "bad" | "plain" | "active" | "waiting" | "info";

/** A state, told by its shape and word as well as its colour. */
export function Status({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <span class={`status ${tone}`}>
      <Icon name={tone} />
      {children}
    </span>
  );
}

/** The first few of a list, and the rest behind a count. */
export function Names(props: {
  names: string[] | null | undefined;
  why: string;
  most?: number;
  tags?: boolean;
  /** They are the users' own, and may be of any length. */
  long?: boolean;
  /** There may be more than these. */
  cut?: boolean;
  show?: (name: string) => ComponentChildren;
}) {
  const { names, most = 2, tags, show } = props;
  if (!names) return <NA why={props.why} />;
  if (names.length === 0) return <None />;
  return (
    <span class={tags ? "tags" : "names"}>
      {names.slice(0, most).map((name, i) => (
        <>
          {i > 0 && !tags && t.comma}
          <bdi class={tags ? "tag" : undefined}>
            {show ? show(name) : props.long ? <Cut text={name} /> : name}
          </bdi>
        </>
      ))}
      <More names={names.slice(most)} cut={props.cut} />
    </span>
  );
}

export function More({ names, cut }: { names: string[]; cut?: boolean }) {
  const MOST = 30;
  if (names.length === 0) return null;
  return (
    <Hint
      class="more"
      tip={names.slice(0, MOST).join("\n") + (cut || names.length > MOST ? "\n…" : "")}
    >
      +{cut && SIGNS["at-least"]}
      {names.length}
    </Hint>
  );
}

interface TimeProps {
  time: string | null | undefined;
  why: string;
  mark?: Mark | false;
  markWhy?: string;
}

function Timed({ time, why, mark, markWhy, as }: TimeProps & { as: (ms: number) => string }) {
  if (time == null) return <NA why={why} />;
  const ms = Date.parse(time);
  const full = format.fullMoment(ms);
  if (mark) return <Hint tip={`${full}\n${markWhy ?? t.marks[mark]}`}>{SIGNS[mark] + as(ms)}</Hint>;
  return (
    <time dateTime={time} data-tip={full}>
      {as(ms)}
    </time>
  );
}

export function Moment(props: TimeProps) {
  return <Timed {...props} as={(ms) => format.moment(ms, serverNow())} />;
}

export function spanSince(ms: number, units = 2): string {
  return format.span(Math.floor((serverNow() - ms) / 1000), units);
}

/** How long something has lasted. */
export function Age(props: TimeProps) {
  return <Timed {...props} as={spanSince} />;
}

export function Ago(props: TimeProps) {
  return <Timed {...props} as={(ms) => t.ago(spanSince(ms, 1))} />;
}
