import type { Card, CardList } from "../api/types";
import { t } from "../i18n";
import { useParam } from "../route/location";
import { ParamInput } from "../ui/controls";
import { Page, Panel } from "../ui/layout";
import { ListTable, useListing } from "../ui/table/list";
import { UnplacedPanel, cardColumns, cardKey } from "./parts/card_columns";

export function CardsPage() {
  const listing = useListing<Card, CardList>({
    route: "v1/cards",
    params: {
      group: useParam("group"),
      model: useParam("model"),
      namespace: useParam("namespace"),
      omit: "processes,instances",
    },
    columns: cardColumns(),
  });
  const tools = (
    <>
      <ParamInput label={t.model} param="model" />
      <ParamInput label={t.namespace} param="namespace" />
    </>
  );
  return (
    <Page title={t.pages.cards}>
      <Panel>
        <ListTable
          label={t.pages.cards}
          class="tall"
          listing={listing}
          rowKey={cardKey}
          empty={t.noCards}
          tools={tools}
          choosable
        />
      </Panel>
      <UnplacedPanel list={listing.live.data} />
    </Page>
  );
}
