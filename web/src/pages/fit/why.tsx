import type { Why } from "../../api/fit_types";
import { useLive } from "../../api/live";
import { withQuery } from "../../base/query";
import { t } from "../../i18n";
import { useParam } from "../../route/location";
import { Page, Panel } from "../../ui/layout";
import { Notice, Pending } from "../../ui/states";
import { Missing, NotFoundPage } from "../not_found";
import { State } from "../parts/states";
import { WhyPanel, isWaiting } from "./why_panel";

/** For any pod or job of the cluster, whether or not the ledger has it. */
export function WhyPage() {
  const name = useParam("name");
  const namespace = useParam("namespace");
  const live = useLive<Why>(name ? withQuery("v1/why", { name, namespace }) : null);
  const { data: why, error } = live;
  if (!name) return <NotFoundPage />;
  const parent = { to: "", title: t.pages.overview };
  const title = why ? `${why.namespace}/${why.name}` : name;
  if (error?.status === 404) {
    return <Missing title={title} parent={parent} what={t.notInCluster} detail={error.message} />;
  }
  return (
    <Page title={title} parent={parent} badge={why && <span class="tag">{why.kind}</span>}>
      {why && isWaiting(why) ? (
        <WhyPanel why={why} />
      ) : (
        <Panel>
          {why ? (
            <Notice title={t.notWaiting}>
              <State of="wait" value={why.state} />
            </Notice>
          ) : (
            <Pending live={live} height={220} />
          )}
        </Panel>
      )}
    </Page>
  );
}
