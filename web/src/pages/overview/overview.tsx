import type { Overview } from "../../api/console_types";
import { about, useLive } from "../../api/live";
import { withQuery } from "../../base/query";
import { format, t } from "../../i18n";
import { useParam } from "../../route/location";
import { Page, Pair, Panel, Stats, type Stat } from "../../ui/layout";
import { Link } from "../../ui/link";
import { Failure, Notice } from "../../ui/states";
import { LocalTable } from "../../ui/table/local";
import { Table } from "../../ui/table/table";
import { Figure } from "../../ui/values";
import { MapPanel } from "../map/map_panel";
import { BusyCards, Count, countNote } from "../parts/counts";
import { toneOf } from "../parts/states";
import { ViolationsLink } from "../parts/violations";
import * as columns from "./columns";
import { HeldAndBusy } from "./held_and_busy";

function statsOf(data: Overview | undefined): Stat[] {
  const totals = data?.totals;
  return [
    {
      title: t.totalCards,
      value: totals && <Count cards={totals} of="total" />,
      note: totals?.nodes != null && t.onNodes(totals.nodes),
    },
    { title: t.held, value: totals && <Count cards={totals} of="held" />, note: t.heldNote },
    {
      title: t.busy,
      value: totals && <BusyCards usage={totals} />,
      note: totals?.measured != null && t.nMeasured(totals.measured),
    },
    { title: t.free, value: totals && <Count cards={totals} of="free" />, note: t.freeNote },
    {
      title: t.unhealthy,
      value: totals && <Figure value={totals.unhealthy} why={t.why.uncounted} />,
      alarm: !!totals?.unhealthy,
    },
    {
      title: t.waitingJobs,
      value: data && (
        <Figure
          value={data.waiting?.count}
          why={t.why.noPods}
          mark={!data.waiting?.exact && "at-least"}
        />
      ),
    },
    {
      title: t.openFaults,
      value: data && <Figure value={data.faults?.count} why={t.why.notReported} />,
      alarm: data?.faults?.items.some(({ level }) => toneOf("level", level) !== "info"),
    },
  ];
}

function SeeAll({ to, of }: { to: string; of: string }) {
  return (
    <Link to={to} label={t.pair(t.seeAll, of)}>
      {t.seeAll}
    </Link>
  );
}

export function OverviewPage() {
  const group = useParam("group");
  const live = useLive<Overview>(withQuery("v1/overview", { group }));
  const { data } = live;
  const { waiting, faults } = data ?? {};
  // Once is enough to say why there is nothing.
  if (!data && live.error) {
    return (
      <Page title={t.pages.overview}>
        <Panel class="roomy">
          <Failure error={live.error} />
        </Panel>
      </Page>
    );
  }
  return (
    <Page
      title={t.pages.overview}
      badge={group && <span class="tag">{group}</span>}
      actions={<ViolationsLink group={group} />}
    >
      <Stats stats={statsOf(data)} />
      <Pair>
        <Panel title={t.byModel} note={data && format.count(data.models.length)}>
          <LocalTable
            scope="models"
            label={t.byModel}
            class="short"
            columns={columns.models()}
            rows={data?.models}
            rowKey={({ vendor, model }) => `${vendor ?? ""} ${model ?? ""}`}
            live={live}
            empty={t.noCards}
          />
        </Panel>
        <HeldAndBusy group={group} />
      </Pair>
      <MapPanel group={group} />
      <Pair>
        <Panel
          title={t.waitingJobs}
          note={countNote(waiting?.items.length, waiting?.count)}
          actions={<Link to="jobs?state=in_queue">{t.queuedJobs}</Link>}
        >
          {waiting === null ? (
            <Notice icon="info" title={t.why.noPods} />
          ) : (
            <Table
              label={t.waitingJobs}
              columns={columns.waiting()}
              rows={waiting?.items}
              rowKey={({ state, namespace, job }) => [state, namespace, job.kind, job.name].join()}
              live={about(live, "pods", "queues")}
              empty={waiting?.exact ? t.noWaiting : t.noWaitingKnown}
            />
          )}
        </Panel>
        <Panel
          title={t.openFaults}
          note={countNote(faults?.items.length, faults?.count)}
          actions={<SeeAll to="faults?show=open" of={t.openFaults} />}
        >
          {faults === null ? (
            <Notice icon="info" title={t.why.notReported} />
          ) : (
            <Table
              label={t.openFaults}
              class="multiline"
              columns={columns.faults()}
              rows={faults?.items}
              live={about(live, "nodes", "agent")}
              empty={t.noOpenFaults}
            />
          )}
        </Panel>
      </Pair>
      <Pair>
        <Panel
          title={t.topNodes}
          actions={<SeeAll to="nodes?sort=-accelerators" of={t.pages.nodes} />}
        >
          <Table
            label={t.topNodes}
            columns={columns.topNodes()}
            rows={data?.topNodes}
            rowKey={({ node }) => node}
            live={about(live, "nodes", "pods")}
            empty={t.noNodes}
          />
        </Panel>
        <Panel
          title={t.topWorkloads}
          actions={<SeeAll to="jobs?state=current" of={t.pages.jobs} />}
        >
          <Table
            label={t.topWorkloads}
            columns={columns.topWorkloads()}
            rows={data?.topWorkloads}
            rowKey={({ id }) => id ?? ""}
            live={about(live, "pods", "access")}
            empty={t.noHolders}
          />
        </Panel>
      </Pair>
    </Page>
  );
}
