import { t } from "../i18n";
import { useParam } from "../route/location";
import { FilterBox, ParamInput, ParamSelect } from "../ui/controls";
import { Page, Panel } from "../ui/layout";
import { JobTable } from "./parts/job_table";

export function JobsPage() {
  const state = useParam("state");
  const params = {
    group: useParam("group"),
    match: useParam("q"),
    namespace: useParam("namespace"),
    node: useParam("node"),
    model: useParam("model"),
    since: useParam("since"),
    state: state === "current" ? "in_queue,in_progress" : state,
  };
  const states = Object.entries(t.states.job).map(
    ([id, word]) => [id.toLowerCase(), word] as const,
  );
  return (
    <Page title={t.pages.jobs}>
      <Panel>
        <JobTable
          label={t.pages.jobs}
          class="tall"
          params={params}
          empty={t.noJobs}
          tools={
            <>
              <FilterBox param="q" label={t.pages.jobs} />
              <ParamSelect
                label={t.status}
                param="state"
                options={[["", t.any], ["current", t.notEnded], ...states]}
              />
              <ParamSelect
                label={t.time}
                param="since"
                options={[["", t.any], ...Object.entries(t.windows)]}
              />
              <ParamInput label={t.namespace} param="namespace" />
              <ParamInput label={t.node} param="node" />
              <ParamInput label={t.model} param="model" />
            </>
          }
        />
      </Panel>
    </Page>
  );
}
