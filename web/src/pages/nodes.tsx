import { t } from "../i18n";
import { useParam } from "../route/location";
import { Page, Panel } from "../ui/layout";
import { ListTable, useListing } from "../ui/table/list";
import { nodeColumns } from "./parts/node_columns";

export function NodesPage() {
  const listing = useListing({
    route: "v1/nodes",
    params: { group: useParam("group"), omit: "labels" },
    sort: "name",
    columns: [
      ...nodeColumns(["name", "status", "compute", "ip", "model", "bmc", "cpu", "accelerators"]),
      ...nodeColumns(["free"], true),
      ...nodeColumns(["memory", "network", "mountPath", "mountSwitch", "interfaces", "switch"]),
      ...nodeColumns(["storage", "group"]),
      ...nodeColumns(["purpose", "disk", "configuration", "scheme", "version", "age"], true),
    ],
  });
  return (
    <Page title={t.pages.nodes}>
      <Panel>
        <ListTable
          label={t.pages.nodes}
          class="tall"
          listing={listing}
          rowKey={(node) => node.name}
          empty={t.noNodes}
          choosable
        />
      </Panel>
    </Page>
  );
}
