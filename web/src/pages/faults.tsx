import { t } from "../i18n";
import { useParam } from "../route/location";
import { ParamSelect } from "../ui/controls";
import { Page, Panel } from "../ui/layout";
import { FaultTable } from "./parts/fault_table";

export function FaultsPage() {
  const show = useParam("show");
  const params = {
    group: useParam("group"),
    level: useParam("level"),
    open: show === "open",
    all: show === "all",
    since: show !== "open" && show !== "all" && show,
  };
  const tools = (
    <>
      <ParamSelect
        label={t.show}
        param="show"
        options={[
          ["", t.recentFaults],
          ["open", t.openOnly],
          ["30d", t.windows["30d"]],
          ["all", t.allTime],
        ]}
      />
      <ParamSelect
        label={t.level}
        param="level"
        options={[["", t.any], ...Object.entries(t.states.level)]}
      />
    </>
  );
  return (
    <Page title={t.pages.faults}>
      <Panel>
        <FaultTable
          label={t.pages.faults}
          class="tall"
          params={params}
          empty={t.noFaults}
          tools={tools}
        />
      </Panel>
    </Page>
  );
}
