import { useLayoutEffect } from "preact/hooks";
import { useLive } from "../api/live";
import type { Group, List, Node } from "../api/types";
import { withQuery } from "../base/query";
import { cordonCommand } from "../base/text";
import { t, wordFor } from "../i18n";
import { navigate, useParam } from "../route/location";
import { groupPath, nodePath } from "../route/paths";
import { CopyButton } from "../ui/copy";
import { FactLists, Page, Panel, type Fact } from "../ui/layout";
import { Link } from "../ui/link";
import { Pending } from "../ui/states";
import { ListTable, useListing } from "../ui/table/list";
import { Names, None } from "../ui/values";
import { Missing } from "./not_found";
import { GroupStatus, groupColumns } from "./parts/group_columns";
import { NodeLink } from "./parts/names";
import { nodeColumns } from "./parts/node_columns";
import { NodeStatus } from "./parts/states";
import { Violations } from "./parts/violations";

/** With its status only where that is not simply Ready. */
function NodeName({ node: { name, status } }: { node: Node }) {
  return (
    <div class="lines">
      <NodeLink name={name} />
      {status !== "Ready" && (
        <span class="note">
          <NodeStatus status={status} />
        </span>
      )}
    </div>
  );
}

function NodeActions({ node: { name } }: { node: Node }) {
  return (
    <span class="row tight">
      <Link class="button quiet" to={nodePath(name)}>
        {t.details}
      </Link>
      <Link class="button quiet" to={withQuery("jobs", { node: name })}>
        {t.pages.jobs}
      </Link>
      <CopyButton small text={cordonCommand(name)} label={t.copyCordon} />
    </span>
  );
}

function Summary({ group }: { group: Group }) {
  const some = (...ids: string[]) =>
    groupColumns(20)
      .filter(({ id }) => ids.includes(id))
      .map(({ title, cell }): Fact => [title, cell(group)]);
  const models: Fact = [t.cardModel, <Names names={group.models} why={t.why.noModel} most={4} />];
  const origin: Fact[] = [
    [t.definedBy, wordFor(t.origins, group.origin)],
    [
      t.selector,
      group.selector ? (
        <span class="mono">{group.selector.replaceAll(/,(?=\S)/g, ", ")}</span>
      ) : (
        <None />
      ),
    ],
  ];
  return (
    <FactLists
      lists={[
        [t.resources, [...some("cpu", "accelerators"), models, ...some("jobs", "reuse")]],
        [t.settings, some("purpose", "cpuLimit", "sharing", "timeouts")],
        [t.definition, [...some("tags"), ...origin]],
      ]}
    />
  );
}

export function GroupPage({ name }: { name: string }) {
  const chosen = useParam("group");
  useLayoutEffect(() => {
    if (chosen) navigate(groupPath(chosen) + location.search, true);
  }, [chosen]);
  const live = useLive<List<Group>>(withQuery("v1/groups", { name, offset: 0, limit: 50 }));
  const group = live.data?.items.find((one) => one.name === name);
  const nodes = useListing<Node>({
    route: "v1/nodes",
    params: { group: name, omit: "labels,network" },
    sort: "name",
    columns: [
      { id: "name", title: t.name, sort: "name", cell: (node) => <NodeName node={node} /> },
      ...nodeColumns(["ip", "cpu", "accelerators", "memory", "disk", "configuration"]),
      { id: "actions", title: t.actions, kind: "end", cell: (node) => <NodeActions node={node} /> },
    ],
  });
  const parent = { to: "groups", title: t.pages.groups };
  if ((live.data && !group) || live.error?.status === 404) {
    return <Missing title={name} parent={parent} what={t.noSuchGroup} />;
  }
  return (
    <Page title={name} parent={parent} badge={group && <GroupStatus group={group} />}>
      <Panel>{group ? <Summary group={group} /> : <Pending live={live} height={170} />}</Panel>
      <Panel
        title={t.pages.nodes}
        note={group && t.nodesReady(group.readyNodes, group.nodes)}
        class="with-tools"
      >
        <ListTable
          label={t.pages.nodes}
          listing={nodes}
          rowKey={(node) => node.name}
          empty={t.noNodes}
        />
      </Panel>
      <Violations group={name} />
    </Page>
  );
}
