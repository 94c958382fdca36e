import type { Group } from "../../api/types";
import { withQuery } from "../../base/query";
import { format, t, wordFor } from "../../i18n";
import { groupPath } from "../../route/paths";
import { Link } from "../../ui/link";
import { termsOf } from "../../ui/table/match";
import type { Column } from "../../ui/table/table";
import { Figure, Hint, NA, Names, None, Status } from "../../ui/values";
import { HeldOfTotal } from "./counts";
import { countsOf } from "./marks";
import { GroupLink, HIDDEN } from "./names";
import { State } from "./states";

function NoSetting({ group }: { group: Group }) {
  return <NA why={group.purpose === "inference" ? t.why.inferenceGroup : t.why.noGroup} />;
}

function CpuLimit({ group }: { group: Group }) {
  const limit = group.cpuLimit;
  if (!limit) return <NoSetting group={group} />;
  const { actual, permitted } = limit;
  const over = actual !== null && permitted !== null && actual > permitted;
  // Rounded as usual, a slight excess would look like none.
  const digits = over && actual < permitted + 0.01 ? 5 : 2;
  const why = group.nodes === 0 ? t.why.noNodes : t.why.noLimits;
  const figure = <Figure value={actual} why={why} as={(ratio) => format.ratio(ratio, digits)} />;
  return (
    <div class="lines">
      {over ? <Status tone="bad">{figure}</Status> : <span>{figure}</span>}
      <span class="note">
        {permitted === null ? t.noLimit : t.permitted(format.ratio(permitted, 5))}
      </span>
    </div>
  );
}

function Timeouts({ group }: { group: Group }) {
  const { timeouts } = group;
  if (!timeouts) return <NoSetting group={group} />;
  const { runSeconds: run, idleSeconds: idle } = timeouts;
  // In full: a setting must not be shown cut short.
  const set = [
    run === null ? "" : t.longestRun(format.span(run, 4)),
    idle === null ? "" : t.longestIdle(format.span(idle, 4)),
  ].filter(Boolean);
  if (set.length === 0) return <None />;
  return (
    <div class="lines">
      {set.map((line) => (
        <span key={line}>{line}</span>
      ))}
    </div>
  );
}

function Sharing({ group, most }: { group: Group; most: number }) {
  const { sharing } = group;
  if (!sharing) return <NoSetting group={group} />;
  if (sharing.open) return <>{t.openToAll}</>;
  const names = sharing.namespaces.map((name) => (name === HIDDEN ? t.otherTenant : name));
  return <Names names={names} why="" most={most} long />;
}

function Reuse({ reuse: { shared, schemes } }: Pick<Group, "reuse">) {
  if (shared === null) return <NA why={t.why.noSchemes} />;
  return (
    <div class="lines">
      {shared ? t.shared : t.notShared}
      {shared && <span class="note wraps">{schemes.join(t.comma)}</span>}
    </div>
  );
}

export function GroupStatus({ group }: { group: Group }) {
  return (
    <Hint class="bare" tip={t.nodesReady(group.readyNodes, group.nodes)}>
      <State of="group" value={group.status} />
    </Hint>
  );
}

function ViolationCount({ group: { name, violations, undecided } }: { group: Group }) {
  if (violations === 0) return null;
  const known = violations !== null;
  return (
    <Link class={known ? "note alarm" : "note"} to={groupPath(name)}>
      {known ? (undecided ? "≥" : "") + t.nViolations(violations) : t.violationsUnknown}
    </Link>
  );
}

/** `most` shortens lists. */
export function groupColumns(most = 2): Column<Group>[] {
  return [
    { id: "name", title: t.name, sort: "name", cell: ({ name }) => <GroupLink name={name} /> },
    {
      id: "purpose",
      title: t.purpose,
      sort: "purpose",
      terms: termsOf("purpose", t.purposes),
      cell: ({ purpose }) => wordFor(t.purposes, purpose),
    },
    {
      id: "nodes",
      title: t.pages.nodes,
      sort: "nodes",
      kind: "number",
      cell: ({ name, nodes }) => (
        <Link class="count" to={groupPath(name)} tip={t.openNodes}>
          {format.count(nodes)}
        </Link>
      ),
    },
    {
      id: "cpu",
      title: t.cpuCores,
      sort: "cpuCores",
      kind: "number",
      cell: ({ cpuCores }) => <Figure value={cpuCores} why={t.why.notReported} />,
    },
    {
      id: "cpuLimit",
      title: t.cpuLimit,
      tip: t.cpuLimitWhy,
      sort: "cpuLimit.actual",
      kind: "number",
      cell: (group) => <CpuLimit group={group} />,
    },
    {
      id: "accelerators",
      title: t.acceleratorsUsed,
      tip: t.heldOfTotal,
      sort: "cards.held",
      kind: "number",
      cell: (group) => <HeldOfTotal cards={countsOf(group)} />,
    },
    {
      id: "jobs",
      title: t.currentJobs,
      sort: "jobs",
      kind: "number",
      cell: ({ name, jobs }) =>
        jobs === null ? (
          <NA why={t.why.noPods} />
        ) : (
          <Link class="count" to={withQuery("jobs", { group: name, state: "current" })}>
            {format.count(jobs)}
          </Link>
        ),
    },
    {
      id: "reuse",
      title: t.reuse,
      tip: t.reuseWhy,
      sort: "reuse.shared",
      terms: termsOf("reuse.shared", { true: t.shared, false: t.notShared }),
      cell: ({ reuse }) => <Reuse reuse={reuse} />,
    },
    {
      id: "tags",
      title: t.tags,
      sort: "tags",
      cell: ({ tags }) => <Names names={tags} why="" most={most} tags long />,
    },
    {
      id: "sharing",
      title: t.sharing,
      tip: t.sharingWhy,
      terms: termsOf("sharing.namespaces", { "<all>": t.openToAll }),
      cell: (group) => <Sharing group={group} most={most} />,
    },
    {
      id: "status",
      title: t.status,
      sort: "status",
      terms: [...termsOf("status", t.states.group), [t.violations, "violations>0"]],
      cell: (group) => (
        <div class="lines">
          <GroupStatus group={group} />
          <ViolationCount group={group} />
        </div>
      ),
    },
    { id: "timeouts", title: t.timeouts, cell: (group) => <Timeouts group={group} /> },
  ];
}
