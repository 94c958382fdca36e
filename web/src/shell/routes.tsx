import type { ComponentChild, FunctionComponent } from "preact";
import { entryOf } from "../base/text";
import { CardPage } from "../pages/card";
import { CardsPage } from "../pages/cards";
import { FaultsPage } from "../pages/faults";
import { FitPage } from "../pages/fit/fit";
import { WhyPage } from "../pages/fit/why";
import { GroupPage } from "../pages/group";
import { GroupsPage } from "../pages/groups";
import { IdlePage } from "../pages/idle";
import { JobPage } from "../pages/job";
import { JobsPage } from "../pages/jobs";
import { NodePage } from "../pages/node/node";
import { NodesPage } from "../pages/nodes";
import { NotFoundPage } from "../pages/not_found";
import { OverviewPage } from "../pages/overview/overview";
import { ReportsPage } from "../pages/reports/reports";
import { SourcesPage } from "../pages/sources";
import { partsOf } from "../route/paths";

const LISTS: Record<string, FunctionComponent> = {
  "": OverviewPage,
  groups: GroupsPage,
  nodes: NodesPage,
  cards: CardsPage,
  jobs: JobsPage,
  fit: FitPage,
  why: WhyPage,
  idle: IdlePage,
  reports: ReportsPage,
  faults: FaultsPage,
  sources: SourcesPage,
};

export function pageAt(path: string): ComponentChild {
  const [list = "", name, ...rest] = partsOf(path) ?? ["?"];
  if (name === undefined) {
    const List = entryOf(LISTS, list) ?? NotFoundPage;
    return <List key={list} />;
  }
  // A job's ID may be namespace/name, and be typed with its slash as it is.
  if (list === "jobs") return <JobPage key={path} id={[name, ...rest].join("/")} />;
  if (list === "cards" && /^\d{1,3}$/.test(rest.join("/"))) {
    return <CardPage key={path} node={name} index={Number(rest[0])} />;
  }
  if (name && rest.length === 0) {
    if (list === "groups") return <GroupPage key={path} name={name} />;
    if (list === "nodes") return <NodePage key={path} name={name} />;
    if (list === "cards") return <CardPage key={path} uuid={name} />;
  }
  return <NotFoundPage />;
}
