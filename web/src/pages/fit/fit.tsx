import { useState } from "preact/hooks";
import type { Fit } from "../../api/fit_types";
import { refreshAll, useLive } from "../../api/live";
import { useStore } from "../../base/store";
import { t } from "../../i18n";
import { place, setFilters, setParams, useChoice } from "../../route/location";
import { Page, Panel } from "../../ui/layout";
import { Notice, Pending, titleOf } from "../../ui/states";
import { Tabs } from "../../ui/tabs";
import { Details, Verdict } from "./answer";
import { ManifestInput, PlaceInputs, RequestInputs, type Problem } from "./inputs";
import { useOffers } from "./offers";
import {
  MOST_MANIFEST_BYTES,
  USUAL_RESOURCE,
  differences,
  fieldsOf,
  manifest,
  requestOf,
  urlOf,
  type Field,
  type Fields,
  type Form,
} from "./question";

const FORMS = ["requests", "manifest"] as const;

/** What is being typed. It follows the URL, but the top bar's group leaves the rest as typed. */
function useDraft(asked: Fields) {
  const [state, setState] = useState({ asked, draft: asked });
  const changes = differences(state.asked, asked);
  let { draft } = state;
  if (changes.length > 0) {
    draft = changes.join() === "group" ? { ...draft, group: asked.group } : asked;
    setState({ asked, draft });
  }
  const edit = (field: Field, value: string) => {
    setState((last) => ({ ...last, draft: { ...last.draft, [field]: value } }));
  };
  return [draft, edit] as const;
}

function problemOf(form: Form, fields: Fields, text: string): Problem | undefined {
  if (form === "requests") return requestOf(fields) ? undefined : "noRequest";
  if (!text.trim()) return "noManifest";
  return new Blob([text]).size > MOST_MANIFEST_BYTES ? "tooLarge" : undefined;
}

export function FitPage() {
  const { params } = useStore(place);
  const form = useChoice<Form>("by", FORMS, "requests");
  const { text, sent } = useStore(manifest);
  const { models, resources } = useOffers();
  const [problem, setProblem] = useState<Problem>();

  const asked = fieldsOf((field) => params.get(field));
  const [typed, edit] = useDraft(asked);
  // A question that is in the URL must not change when the offers come.
  const usual = asked.amount || resources.includes(USUAL_RESOURCE) ? undefined : resources[0];
  const draft = { ...typed, resource: typed.resource || (usual ?? USUAL_RESOURCE) };
  const fields = fieldsOf((field) => draft[field]);

  const body = form === "manifest" ? sent : undefined;
  const isAsked = form === "manifest" ? body !== undefined : requestOf(asked) !== "";
  const url = urlOf(form, asked);
  const live = useLive<Fit>(isAsked ? url : null, { body });
  const isCurrent = isAsked && urlOf(form, fields) === url && (body ?? text) === text;
  const fit = isCurrent ? live.data : undefined;
  // It stays while the input is being corrected.
  const refusal = live.error?.passing ? undefined : live.error;

  const submit = (event: Event) => {
    event.preventDefault();
    const found = problemOf(form, fields, text);
    setProblem(found);
    if (found) return;
    if (isCurrent) refreshAll();
    if (form === "manifest") manifest.set({ text, sent: text });
    setFilters({ ...fields, resource: fields.amount && fields.resource });
  };

  return (
    <Page title={t.pages.fit}>
      <Panel>
        <Tabs
          label={t.fitForm}
          tabs={FORMS.map((one) => [one, t.fitTabs[one]])}
          value={form}
          onChange={(by) => {
            setProblem(undefined);
            setParams({ by: by === "manifest" && by });
          }}
        >
          <form class="fit-form" aria-label={t.fitForm} onSubmit={submit}>
            {form === "requests" ? (
              <RequestInputs draft={draft} edit={edit} resources={resources} />
            ) : (
              <ManifestInput
                text={text}
                onText={(next) => {
                  setProblem(undefined);
                  manifest.set({ ...manifest.value, text: next });
                }}
                onProblem={setProblem}
              />
            )}
            <PlaceInputs draft={draft} edit={edit} models={models} />
            <p role="alert" class="refusal sentence">
              {problem ? t.fitProblems[problem] : refusal && (refusal.message || titleOf(refusal))}
            </p>
            <div class="row">
              <button type="submit" class="button primary">
                {t.check}
              </button>
              <span class="note">{form === "requests" ? t.createsNothing : t.manifestStays}</span>
            </div>
          </form>
        </Tabs>
      </Panel>
      <div role="status">
        {fit ? (
          <Verdict fit={fit} />
        ) : (
          !refusal && (
            <Panel>
              {isCurrent ? (
                <Pending live={live} height={72} />
              ) : (
                <Notice icon="info" title={isAsked ? t.questionChanged : t.notAsked} />
              )}
            </Panel>
          )
        )}
      </div>
      {fit && <Details fit={fit} />}
    </Page>
  );
}
