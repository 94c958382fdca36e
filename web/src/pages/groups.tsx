import { t } from "../i18n";
import { useParam } from "../route/location";
import { Page, Panel } from "../ui/layout";
import { ListTable, useListing } from "../ui/table/list";
import { groupColumns } from "./parts/group_columns";
import { Violations } from "./parts/violations";

export function GroupsPage() {
  const group = useParam("group");
  const listing = useListing({ route: "v1/groups", params: { group }, columns: groupColumns() });
  return (
    <Page title={t.pages.groups}>
      <Panel>
        <ListTable
          label={t.pages.groups}
          class="dense"
          listing={listing}
          rowKey={({ name }) => name}
          empty={t.noGroups}
          choosable
        />
      </Panel>
      <Violations group={group} />
    </Page>
  );
}
