import { useLive } from "../../api/live";
import type { Card, CardList, List, NodeDetail } from "../../api/types";
import { withQuery } from "../../base/query";
import { cordonCommand } from "../../base/text";
import { t } from "../../i18n";
import { CopyButton } from "../../ui/copy";
import { Facts, Page, Pair, Panel, type Fact } from "../../ui/layout";
import { Link } from "../../ui/link";
import { Notice, Pending } from "../../ui/states";
import { ListTable, useListing } from "../../ui/table/list";
import { LocalTable } from "../../ui/table/local";
import { Names } from "../../ui/values";
import { Missing } from "../not_found";
import { cardColumns, cardKey } from "../parts/card_columns";
import { nodeFacts } from "../parts/node_columns";
import { NodeStatus } from "../parts/states";
import { TrendsPanel, useTrends } from "../parts/trends";
import { eventColumns, holderColumns, resourceColumns } from "./tables";
import { NodeTabs } from "./tabs";

function factsOf(node: NodeDetail): (Fact | false)[] {
  const facts = nodeFacts(8);
  const some = (ids: (keyof typeof facts)[], wide = false) =>
    ids.map((id): Fact => [facts[id].title, facts[id].cell(node), wide]);
  const labels = node.labels && Object.entries(node.labels).map((pair) => pair.join("="));
  return [
    ...some(["accelerators"], true),
    ...some(["free", "compute", "scheme", "group", "purpose", "ip", "bmc", "model"]),
    ...some(["cpu", "memory", "disk", "version", "age", "network", "switch"]),
    ...some(["interfaces"], true),
    ...some(["mountSwitch", "mountPath"]),
    ...some(["storage", "configuration"], true),
    node.taints.length > 0 && [t.taints, <Names names={node.taints} why="" most={4} tags />, true],
    [t.labels, <Names names={labels} why={t.reasons["not-listed"]} most={2} tags />, true],
  ];
}

export function NodePage({ name }: { name: string }) {
  const live = useLive<List<NodeDetail>>(withQuery("v1/node-details", { name }));
  const cards = useListing<Card, CardList>({
    route: "v1/cards",
    params: { node: name, omit: "processes,instances,unplaced" },
    scope: "cards",
    columns: cardColumns(true),
  });
  const trends = useTrends({ node: name });
  const node = live.data?.items[0];
  const parent = { to: "nodes", title: t.pages.nodes };
  if (live.error?.status === 404 || (live.data && !node)) {
    return <Missing title={name} parent={parent} what={t.noSuchNode} />;
  }
  const actions = (
    <>
      <Link class="button" to={withQuery("jobs", { node: name })}>
        {t.itsJobs}
      </Link>
      <CopyButton text={cordonCommand(name)} label={t.copyCordon} />
    </>
  );
  const hasCards = node?.cards.total !== 0 || !!cards.live.data?.items.length;
  return (
    <Page
      title={name}
      parent={parent}
      badge={node && <NodeStatus status={node.status} />}
      actions={actions}
    >
      <Panel>{node ? <Facts facts={factsOf(node)} /> : <Pending live={live} height={262} />}</Panel>
      {hasCards && (
        <Panel title={t.pages.cards} class="with-tools">
          <ListTable
            label={t.pages.cards}
            listing={cards}
            rowKey={cardKey}
            empty={t.noCards}
            choosable
          />
        </Panel>
      )}
      <NodeTabs name={name} node={node} settled={!!live.data || !!live.error} />
      {hasCards && <TrendsPanel live={trends} />}
      <Pair>
        <Panel title={t.allocated}>
          <LocalTable
            scope="resources"
            label={t.allocated}
            columns={resourceColumns()}
            rows={node?.resources}
            live={live}
            empty={t.noResources}
          />
        </Panel>
        <Panel title={t.holders}>
          {node?.holders === null ? (
            <Notice icon="info" title={t.why.noPods} />
          ) : (
            <LocalTable
              scope="holders"
              label={t.holders}
              columns={holderColumns()}
              rows={node?.holders}
              live={live}
              empty={t.noHolders}
            />
          )}
        </Panel>
      </Pair>
      <Panel title={t.events}>
        {node?.events === null ? (
          <Notice icon="lock" title={t.eventsUnknown} />
        ) : (
          <LocalTable
            scope="events"
            sort="-time"
            label={t.events}
            class="multiline"
            columns={eventColumns()}
            rows={node?.events}
            live={live}
            empty={t.noEvents}
          />
        )}
      </Panel>
    </Page>
  );
}
