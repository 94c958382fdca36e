import type { Source } from "../api/types";
import { format, t, wordFor } from "../i18n";
import { setFilters, useParam } from "../route/location";
import { Segments } from "../ui/controls";
import { Page, Panel } from "../ui/layout";
import { ListTable, useListing } from "../ui/table/list";
import { termsOf } from "../ui/table/match";
import type { Column } from "../ui/table/table";
import { Ago, NA } from "../ui/values";
import { NodeLink } from "./parts/names";
import { State } from "./parts/states";

function LastSeen({ source: { kind, lastSeen } }: { source: Source }) {
  if (lastSeen !== null) return <Ago time={lastSeen} why="" />;
  return kind === "exporter" || kind === "agent" ? <NA why={t.why.neverHeard} /> : null;
}

// A cell is left empty where a source is not of one node, or of any cards.
function sourceColumns(): Column<Source>[] {
  return [
    { id: "name", title: t.name, sort: "name", cell: ({ name }) => name },
    {
      id: "kind",
      title: t.kind,
      sort: "kind",
      terms: termsOf("kind", t.sourceKinds),
      cell: ({ kind }) => wordFor(t.sourceKinds, kind),
    },
    {
      id: "state",
      title: t.status,
      sort: "state",
      terms: termsOf("state", t.states.source),
      cell: ({ state }) => <State of="source" value={state} />,
    },
    {
      id: "node",
      title: t.node,
      sort: "node",
      cell: ({ node }) => node && <NodeLink name={node} />,
    },
    {
      id: "cards",
      title: t.pages.cards,
      sort: "cards",
      kind: "number",
      cell: ({ cards }) => cards !== null && format.count(cards),
    },
    {
      id: "seen",
      title: t.lastSample,
      sort: "last_seen",
      kind: "number",
      cell: (source) => <LastSeen source={source} />,
    },
    {
      id: "details",
      title: t.detailsAndNext,
      // Those with a next step come first, as the others have none to sort by.
      sort: "next",
      kind: "prose",
      cell: ({ detail, next }) => (
        <div class="lines">
          <span class={next ? undefined : "faint"}>{detail}</span>
          {next && (
            <span>
              <b>{t.pair(t.nextStep, "")}</b>
              {next}
            </span>
          )}
        </div>
      ),
    },
  ];
}

export function SourcesPage() {
  const kind = useParam("kind");
  const listing = useListing({
    match: kind && `kind=${kind}`,
    route: "v1/sources",
    params: { group: useParam("group") },
    columns: sourceColumns(),
    sort: "details",
  });
  const tools = (
    <Segments
      label={t.kind}
      value={kind}
      options={[
        ["", t.all],
        ["exporter", t.exporters],
        ["agent", t.agents],
        ["plugin", t.plugins],
      ]}
      onChange={(chosen) => {
        setFilters({ kind: chosen });
      }}
    />
  );
  return (
    <Page title={t.pages.sources}>
      <Panel>
        <ListTable
          label={t.pages.sources}
          class="tall multiline"
          listing={listing}
          rowKey={({ kind, name }) => `${kind} ${name}`}
          empty={t.noSources}
          tools={tools}
        />
      </Panel>
    </Page>
  );
}
