import { LOADING, useLive } from "../../api/live";
import type { Card, CardList, List, NodeDetail } from "../../api/types";
import { withQuery } from "../../base/query";
import { cordonCommand } from "../../base/text";
import { t } from "../../i18n";
import { CopyButton } from "../../ui/copy";
import { FactLists, Page, Pair, Panel, type Fact } from "../../ui/layout";
import { Link } from "../../ui/link";
import { Notice, Pending } from "../../ui/states";
import { ListTable, useListing } from "../../ui/table/list";
import { LocalTable } from "../../ui/table/local";
import { Names } from "../../ui/values";
import { Missing } from "../not_found";
import { cardColumns, cardKey } from "../parts/card_columns";
import { nodeFacts, type NodeFact } from "../parts/node_columns";
import { NodeStatus } from "../parts/states";
import { TrendsPanel, useTrends } from "../parts/trends";
import { withSparklines } from "./sparkline";
import { eventColumns, holderColumns, resourceColumns } from "./tables";
import { NodeTabs } from "./tabs";

function Summary({ node }: { node: NodeDetail }) {
  const facts = nodeFacts(8);
  const some = (...ids: NodeFact[]) =>
    ids.map((id): Fact => [facts[id].title, facts[id].cell(node)]);
  const labels = node.labels && Object.entries(node.labels).map((pair) => pair.join("="));
  const taints: Fact = [t.taints, <Names names={node.taints} why="" most={2} />];
  return (
    <>
      <FactLists
        lists={[
          [
            t.scheduling,
            some("accelerators", "free", "compute", "scheme", "group", "purpose", "configuration"),
          ],
          [t.host, [...some("model", "cpu", "memory", "disk", "bmc", "version", "age"), taints]],
          [
            t.networkAndStorage,
            some("ip", "network", "interfaces", "switch", "storage", "mountSwitch", "mountPath"),
          ],
        ]}
      />
      <details class="fold">
        <summary>{t.labels}</summary>
        <Names names={labels} why={t.reasons["not-listed"]} most={500} tags />
      </details>
    </>
  );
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
  // Until then it is not known whether the node has charts, whose range an early answer may change.
  const settled = !!live.data || !!live.error;
  return (
    <Page
      title={name}
      parent={parent}
      badge={node && <NodeStatus status={node.status} />}
      actions={actions}
    >
      <Panel>{node ? <Summary node={node} /> : <Pending live={live} height={268} />}</Panel>
      {hasCards && (
        <Panel title={t.pages.cards} class="with-tools">
          <ListTable
            label={t.pages.cards}
            listing={cards}
            columns={withSparklines(cards.columns, trends.data)}
            rowKey={cardKey}
            empty={t.noCards}
            choosable
          />
        </Panel>
      )}
      <NodeTabs name={name} node={node} settled={settled} />
      {hasCards && <TrendsPanel live={settled ? trends : LOADING} />}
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
