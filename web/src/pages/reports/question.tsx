// What a report is asked, from the URL, and the controls that change it.
import { serverNow } from "../../api/client";
import { OWN_CLUSTER, type Params } from "../../base/query";
import { t } from "../../i18n";
import { setFilters, useParam } from "../../route/location";
import { ParamInput, Select, useDraft } from "../../ui/controls";
import { monthAt } from "./zone";

const KEYS = ["namespace", "job", "queue", "model", "node", "group", "label"] as const;
const LABEL = "label:";
const USUAL_SINCE = "30d";

export function titleOfKey(key: string): string {
  if (key.startsWith(LABEL)) return t.pair(t.label, key.slice(LABEL.length));
  const known = KEYS.find((one) => one === key);
  return known ? t[known] : key;
}

export function useQuestion(): { by: string[]; params: Params } {
  const by = (useParam("by") || "namespace").split(",");
  const params = {
    by: by.join(","),
    since: useParam("since") || USUAL_SINCE,
    until: useParam("until"),
    namespace: useParam("namespace"),
    group: useParam("group"),
    ...OWN_CLUSTER,
  };
  return { by, params };
}

function KeyChoice({ by, at }: { by: string[]; at: number }) {
  const key = by[at] ?? "";
  const set = (value: string) => {
    const next = Object.assign([...by], { [at]: value });
    setFilters({ by: [...new Set(next.filter(Boolean))].join(","), sort: null });
  };
  const options = KEYS.map((one) => [one, t[one]] as const);
  return (
    <>
      <Select<string>
        label={at === 0 ? t.by : t.thenBy}
        value={key.startsWith(LABEL) ? "label" : key}
        options={at === 0 ? options : [["", t.none], ...options]}
        onChange={(value) => {
          set(value === "label" ? `${LABEL}app` : value);
        }}
      />
      {key.startsWith(LABEL) && <LabelKey key={key} value={key.slice(LABEL.length)} set={set} />}
    </>
  );
}

function LabelKey({ value, set }: { value: string; set: (key: string) => void }) {
  return (
    <label class="field">
      <span>{t.labelKey}</span>
      <input
        type="text"
        spellcheck={false}
        defaultValue={value}
        onChange={({ currentTarget }) => {
          if (currentTarget.value.trim()) set(LABEL + currentTarget.value.trim());
        }}
      />
    </label>
  );
}

function DateField({ label, param }: { label: string; param: string }) {
  const [draft, setDraft] = useDraft(param);
  return (
    <label class="field">
      <span>{label}</span>
      <input
        type="date"
        value={draft}
        onInput={({ currentTarget: { value, validity } }) => {
          setDraft(value);
          // A year is 0002 and 0020 on its way to 2026. Only the end can be left open.
          const cleared = param === "until" && !value && !validity.badInput;
          if (cleared || /^[2-9]/.test(value)) setFilters({ [param]: value });
        }}
      />
    </label>
  );
}

function WindowChoice({ sample }: { sample: string }) {
  const month = (offset: number) => monthAt(serverNow(), sample, offset);
  const since = useParam("since") || USUAL_SINCE;
  const until = useParam("until");
  const dated = /^\d{4}-\d\d-\d\d$/.test(since);
  // Each is its two ends, with two dots between them if it has an end.
  const options: [string, string][] = [
    ...Object.entries(t.windows),
    [month(0), t.thisMonth],
    [`${month(-1)}..${month(0)}`, t.lastMonth],
    ["dates", t.chosenDates],
  ];
  const choose = (value: string) => {
    const [from, to] = value === "dates" ? [`${month(0)}-01`] : value.split("..");
    setFilters({ since: from !== USUAL_SINCE && from, until: to });
  };
  return (
    <>
      <Select
        label={t.window}
        value={dated ? "dates" : until ? `${since}..${until}` : since}
        options={options}
        onChange={choose}
      />
      {dated && <DateField label={t.from} param="since" />}
      {dated && <DateField label={t.before} param="until" />}
    </>
  );
}

/** `sample` is any time in the server's zone. */
export function QuestionBar({ by, sample }: { by: string[]; sample: string }) {
  return (
    <div class="filters">
      <KeyChoice by={by} at={0} />
      <KeyChoice by={by} at={1} />
      <WindowChoice sample={sample} />
      <ParamInput label={t.namespace} param="namespace" />
    </div>
  );
}
