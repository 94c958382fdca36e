import { useRef, useState } from "preact/hooks";
import { asApiError, download, type ApiError } from "../../api/client";
import type { Capacity, Report, ReportRow } from "../../api/ledger_types";
import { withQuery, type Params } from "../../base/query";
import { format, t } from "../../i18n";
import { Dialog } from "../../ui/dialog";
import { Icon } from "../../ui/icon";
import { Page, Panel, Stats } from "../../ui/layout";
import { Pending, titleOf } from "../../ui/states";
import { ListTable, useListing } from "../../ui/table/list";
import { Figure, Hint } from "../../ui/values";
import { Sum, reportColumns } from "./columns";
import { QuestionBar, useQuestion } from "./question";
import { zoned } from "./zone";

const PARTS = ["heldHours", "unheldHours", "unavailableHours", "unobservedHours"] as const;

function CapacityBar({ capacity }: { capacity: Capacity }) {
  return (
    <div class="capacity">
      <div class="stack" aria-hidden="true">
        {PARTS.filter((part) => capacity[part] > 0).map((part) => (
          <span key={part} class={part} style={{ flexGrow: capacity[part] * 1000 }} />
        ))}
      </div>
      <ul class="legend">
        {PARTS.map((part) => (
          <li key={part}>
            <span class={`patch ${part}`} />
            <Hint tip={t.capacityWhy[part]}>{t.capacityParts[part]}</Hint>
            <b>{format.fixed(capacity[part])}</b>
          </li>
        ))}
      </ul>
    </div>
  );
}

function CsvButton({ params, name }: { params: Params; name: string }) {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<ApiError>();
  const save = async () => {
    setBusy(true);
    try {
      await download(withQuery("v1/report", { ...params, output: "csv" }), name, "text/csv");
    } catch (thrown) {
      setError(asApiError(thrown));
    }
    setBusy(false);
  };
  return (
    <>
      <button
        type="button"
        class="button primary"
        aria-disabled={busy}
        onClick={busy ? undefined : () => void save()}
      >
        <Icon name="download" />
        {t.downloadCsv}
      </button>
      {error && (
        <Dialog
          title={titleOf(error)}
          onClose={() => {
            setError(undefined);
          }}
        >
          <p class="sentence">{error.message}</p>
        </Dialog>
      )}
    </>
  );
}

export function ReportsPage() {
  const { by, params } = useQuestion();
  const listing = useListing<ReportRow, Report>({
    route: "v1/report",
    params,
    columns: reportColumns(by),
    sort: "-cardHours",
    slowness: 12,
    timeoutMs: 120_000,
  });
  const report = listing.live.data;
  const total = report?.total;
  // Kept while the next report loads.
  const sample = useRef("");
  sample.current = report?.until ?? sample.current;
  const name = `xpuview-${by.join("-").replace(/[^\w-]+/g, "-")}.csv`;
  return (
    <Page title={t.pages.reports} actions={<CsvButton params={listing.params} name={name} />}>
      <QuestionBar by={by} sample={sample.current} />
      <Stats
        error={listing.live.error}
        stats={[
          {
            title: t.cardHours,
            value: total && <Sum of={total} name="cardHours" />,
            note: !!total?.estimatedHours && t.ofWhichEstimated(format.fixed(total.estimatedHours)),
          },
          {
            title: t.busyHours,
            value: total && <Sum of={total} name="busyHours" />,
            note: total && t.withinMeasured(format.fixed(total.measuredHours)),
          },
          {
            title: t.costIn(report?.currency ?? ""),
            value: total && <Sum of={total} name="cost" />,
            note: !!total?.unpricedHours && t.hoursUnpriced(format.fixed(total.unpricedHours)),
          },
          {
            title: t.capacityParts.capacityHours,
            value: report && (
              <Figure
                value={report.capacity.capacityHours}
                why={t.why.notRecorded}
                as={format.fixed}
                mark={report.total.atLeast.includes("capacityHours") && "at-least"}
                markWhy={t.reportBounds.capacity}
              />
            ),
            note: report && t.inCardHours,
          },
        ]}
      />
      <Panel
        title={t.capacityUse}
        note={report && t.fromTo(zoned(report.since), zoned(report.until))}
      >
        {report ? (
          <CapacityBar capacity={report.capacity} />
        ) : (
          <Pending live={listing.live} height={66} />
        )}
      </Panel>
      <Panel>
        <ListTable
          label={t.pages.reports}
          listing={listing}
          columns={reportColumns(by, report)}
          rowKey={(row) => `${row.key ?? ""} ${row.jobUid ?? ""}`}
          empty={t.noUsage}
          choosable
        />
      </Panel>
    </Page>
  );
}
