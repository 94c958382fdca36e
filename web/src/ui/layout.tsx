import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { ApiError } from "../api/client";
import { classes, printable } from "../base/text";
import { Link } from "./link";
import { titleOf } from "./states";
import { NA } from "./values";
import { Warnings } from "./warnings";

interface PageProps {
  title: string;
  /** The list that this page is one of. */
  parent?: { to: string; title: string };
  /** Beside the title. */
  badge?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function useTitle(title: string): void {
  useLayoutEffect(() => {
    document.title = `${printable(title)} · xpuview`;
  }, [title]);
}

export function Page({ title, parent, badge, actions, children }: PageProps) {
  useTitle(parent ? `${title} · ${parent.title}` : title);
  return (
    <>
      <div class="page-head">
        {parent && (
          <Link class="crumb" to={parent.to}>
            {parent.title}
          </Link>
        )}
        <h1 tabIndex={-1}>{title}</h1>
        {badge}
        <div class="actions">
          <Warnings />
          {actions}
        </div>
      </div>
      {children}
    </>
  );
}

interface PanelProps {
  title?: string;
  note?: ComponentChildren;
  actions?: ComponentChildren;
  class?: string;
  children: ComponentChildren;
}

export function Panel({ title, note, actions, children, ...rest }: PanelProps) {
  return (
    <section class={classes("panel", rest.class)}>
      {title && (
        <div class="panel-head">
          <h2>{title}</h2>
          {note && <span class="note">{note}</span>}
          {actions && <div class="actions">{actions}</div>}
        </div>
      )}
      {children}
    </section>
  );
}

/** Two panels side by side, where there is room. */
export function Pair({ children }: { children: ComponentChildren }) {
  return <div class="pair">{children}</div>;
}

export type Fact = readonly [title: string, value: ComponentChildren, wide?: boolean];

export function Facts({ facts }: { facts: (Fact | false)[] }) {
  return (
    <dl class="facts">
      {facts.map(
        (fact) =>
          fact && (
            <div key={fact[0]} class={fact[2] ? "wide" : undefined}>
              <dt>{fact[0]}</dt>
              <dd>{fact[1]}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** Facts in short lists side by side, where there are too many for one grid. */
export function FactLists({ lists }: { lists: [title: string, facts: Fact[]][] }) {
  return (
    <div class="fact-lists">
      {lists.map(([heading, facts]) => (
        <div key={heading}>
          <h2>{heading}</h2>
          <dl>
            {facts.map(([title, value]) => (
              <div key={title}>
                <dt>{title}</dt>
                <dd>{value}</dd>
              </div>
            ))}
          </dl>
        </div>
      ))}
    </div>
  );
}

export interface Stat {
  title: string;
  /** Undefined while it loads. */
  value: ComponentChildren;
  note?: ComponentChildren;
  alarm?: boolean;
}

export function Stats({ stats, error }: { stats: Stat[]; error?: ApiError }) {
  return (
    <dl class="panel stats">
      {stats.map(({ title, value, note, alarm }) => (
        <div key={title}>
          <dt>{title}</dt>
          <dd class={classes("stat", alarm && "alarm")}>
            {value ?? (error && <NA why={titleOf(error)} />)}
          </dd>
          <dd class="note">{note}</dd>
        </div>
      ))}
    </dl>
  );
}
