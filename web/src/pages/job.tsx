import type { Candidate, Job } from "../api/ledger_types";
import { useLive } from "../api/live";
import { OWN_CLUSTER, withQuery } from "../base/query";
import { format, t } from "../i18n";
import { Facts, Page, Panel, Stats } from "../ui/layout";
import { Pending } from "../ui/states";
import { LocalTable } from "../ui/table/local";
import { Table } from "../ui/table/table";
import { Age, Moment, Names } from "../ui/values";
import { WhyOfJob } from "./fit/why_panel";
import { attemptColumns, hardwareColumns, jobFaultColumns } from "./job_columns";
import { Missing } from "./not_found";
import { Outcome, isOver, jobFacts } from "./parts/job_table";
import { JobLink } from "./parts/names";
import { State } from "./parts/states";
import { TrendsPanel, useTrends } from "./parts/trends";
import { ViolationsOfJob } from "./parts/violations";

function Candidates({ candidates }: { candidates: Candidate[] }) {
  return (
    <Panel title={t.severalJobs}>
      <Table
        label={t.severalJobs}
        rows={candidates}
        empty={t.noJobs}
        columns={[
          { id: "job", title: t.job, cell: (job) => <JobLink {...job} /> },
          { id: "kind", title: t.kind, cell: (job) => job.kind },
          { id: "status", title: t.status, cell: (job) => <State of="job" value={job.status} /> },
          {
            id: "created",
            title: t.created,
            cell: (job) => <Moment time={job.createdAt} why={t.why.notRecorded} />,
          },
        ]}
      />
    </Panel>
  );
}

function Summary({ job }: { job: Job }) {
  const facts = jobFacts(8);
  const stat = (id: keyof typeof facts) => ({ title: facts[id].title, value: facts[id].cell(job) });
  const fact = (id: keyof typeof facts) => [facts[id].title, facts[id].cell(job)] as const;
  const so = (title: string, time: string | null) => ({
    title,
    value: <Age time={time} why={t.why.notRecorded} />,
  });
  const labels = Object.entries(job.labels).map(([key, value]) => `${key}=${value}`);
  return (
    <>
      <Stats
        stats={[
          { ...stat("cards"), note: facts.model.cell(job) },
          stat("cardHours"),
          job.startedAt === null && !isOver(job.status)
            ? so(t.waitingFor, job.createdAt)
            : stat("waited"),
          job.status === "IN_PROGRESS" ? so(t.runningFor, job.startedAt) : stat("ran"),
          { title: t.attempts, value: format.count(job.attemptCount) },
        ]}
      />
      <Panel>
        <Facts
          facts={[
            ...(["kind", "queue", "nodes", "created", "started", "ended"] as const).map(fact),
            job.cronJob !== null && ["CronJob", job.cronJob],
            job.jobId !== null && [t.jobId, <span class="mono">{job.jobId}</span>],
            job.uid !== null && ["UID", <span class="mono">{job.uid}</span>],
            labels.length > 0 && [t.labels, <Names names={labels} why="" most={12} tags />, true],
          ]}
        />
      </Panel>
    </>
  );
}

export function JobPage({ id }: { id: string }) {
  const live = useLive<Job>(withQuery("v1/status", { name: id, ...OWN_CLUSTER }));
  const trends = useTrends({ job: id });
  const { data: job, error } = live;
  const parent = { to: "jobs", title: t.pages.jobs };
  if (error?.status === 404) {
    return <Missing title={id} parent={parent} what={t.noSuchJob} detail={error.message} />;
  }
  if (!job) {
    return (
      <Page title={id} parent={parent}>
        {error?.status === 409 ? (
          <Candidates candidates={error.candidates} />
        ) : (
          <Panel>
            <Pending live={live} height={220} />
          </Panel>
        )}
      </Page>
    );
  }
  const { attempts, attemptCount, faults = [] } = job;
  const hardware = attempts.flatMap(({ gpus, replaced }) =>
    gpus.map((gpu) => ({ ...gpu, replaced })),
  );
  const cut = attemptCount > attempts.length && t.newestOf(attempts.length, attemptCount);
  return (
    <Page title={`${job.namespace}/${job.name}`} parent={parent} badge={<Outcome of={job} />}>
      <Summary job={job} />
      <WhyOfJob job={job} />
      {!isOver(job.status) && <ViolationsOfJob job={job} />}
      {faults.length > 0 && (
        <Panel title={t.jobFaults}>
          <LocalTable
            scope="faults"
            label={t.jobFaults}
            columns={jobFaultColumns()}
            rows={faults}
            empty=""
          />
        </Panel>
      )}
      {(hardware.length > 0 || job.startedAt !== null) && <TrendsPanel live={trends} fixed />}
      <Panel title={t.hardware} note={cut}>
        <LocalTable
          scope="hardware"
          label={t.hardware}
          columns={hardwareColumns()}
          rows={hardware}
          empty={isOver(job.status) ? t.noHardware : t.noHardwareYet}
        />
      </Panel>
      <Panel title={t.attempts} note={cut}>
        <LocalTable
          scope="attempts"
          label={t.attempts}
          columns={attemptColumns()}
          rows={attempts}
          rowKey={({ podUid }) => podUid}
          empty={t.noAttempts}
        />
      </Panel>
    </Page>
  );
}
