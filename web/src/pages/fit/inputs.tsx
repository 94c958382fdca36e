// The controls of the form.
import { useId, useRef } from "preact/hooks";
import { useSession } from "../../api/session";
import { t } from "../../i18n";
import type { Options } from "../../ui/controls";
import { MOST_MANIFEST_BYTES, type Field, type Fields } from "./question";

export type Problem = keyof typeof t.fitProblems;

interface Draft {
  draft: Fields;
  edit: (field: Field, value: string) => void;
}

function Input(props: Draft & { field: Field; hint: string; offers?: string[]; wide?: boolean }) {
  const { draft, edit, field, offers } = props;
  const id = useId();
  return (
    <div class={props.wide ? "entry wide" : "entry"}>
      <label for={id}>{t.fitFields[field]}</label>
      <input
        id={id}
        type="text"
        list={offers && `${id}-offers`}
        placeholder={props.hint}
        spellcheck={false}
        autocapitalize="off"
        autocomplete="off"
        value={draft[field]}
        onInput={(event) => {
          edit(field, event.currentTarget.value);
        }}
      />
      {offers && (
        <datalist id={`${id}-offers`}>
          {offers.map((offer) => (
            <option key={offer} value={offer} />
          ))}
        </datalist>
      )}
    </div>
  );
}

/** A value that is not among the options, as from a typed URL, is shown as it is. */
function Choice({
  draft,
  edit,
  field,
  options,
}: Draft & { field: Field; options: Options<string> }) {
  const id = useId();
  const value = draft[field];
  const known = options.some(([option]) => option === value);
  return (
    <div class="entry wide">
      <label for={id}>{t.fitFields[field]}</label>
      <select
        id={id}
        value={value}
        onChange={(event) => {
          edit(field, event.currentTarget.value);
        }}
      >
        {[...options, ...(known ? [] : [[value, value] as const])].map(([option, title]) => (
          <option key={option} value={option}>
            {title}
          </option>
        ))}
      </select>
    </div>
  );
}

export function RequestInputs({ resources, ...form }: Draft & { resources: string[] }) {
  return (
    <div class="entries">
      <Input {...form} field="pods" hint="1" />
      <Choice {...form} field="resource" options={resources.map((name) => [name, name])} />
      <Input {...form} field="amount" hint={t.suchAs("8")} />
      <Input {...form} field="cpu" hint={t.suchAs("16")} />
      <Input {...form} field="memory" hint={t.suchAs("64Gi")} />
      <Input {...form} field="more" hint={t.suchAs("rdma/hca=1")} wide />
    </div>
  );
}

/** What goes with requests and with a manifest alike. */
export function PlaceInputs({ models, ...form }: Draft & { models: string[] }) {
  const groups = useSession()?.groups?.map((name) => [name, name] as const) ?? [];
  return (
    <div class="entries">
      <Input {...form} field="model" hint={t.any} offers={models} wide />
      <Choice {...form} field="group" options={[["", t.any], ...groups]} />
      <Input {...form} field="selector" hint={t.suchAs("pool=training")} wide />
      <Input {...form} field="tolerate" hint={t.suchAs("key=value:NoSchedule")} wide />
      <Input {...form} field="namespace" hint="" wide />
    </div>
  );
}

export function ManifestInput(props: {
  text: string;
  onText: (text: string) => void;
  onProblem: (problem: Problem) => void;
}) {
  const { text, onText, onProblem } = props;
  const id = useId();
  const picker = useRef<HTMLInputElement>(null);
  const read = (input: HTMLInputElement) => {
    const file = input.files?.[0];
    // Else choosing the same file again, once it is corrected, would be no change.
    input.value = "";
    if (!file) return;
    if (file.size > MOST_MANIFEST_BYTES) {
      onProblem("tooLarge");
      return;
    }
    file.text().then(onText, () => {
      onProblem("unreadable");
    });
  };
  return (
    <div class="entry">
      <div class="entry-head">
        <label for={id}>{t.manifest}</label>
        <button type="button" class="button" onClick={() => picker.current?.click()}>
          {t.chooseFile}
        </button>
        <input
          ref={picker}
          type="file"
          hidden
          onChange={(event) => {
            read(event.currentTarget);
          }}
        />
      </div>
      <textarea
        id={id}
        class="mono"
        rows={10}
        wrap="off"
        placeholder={"apiVersion: batch/v1\nkind: Job\n…"}
        spellcheck={false}
        autocapitalize="off"
        value={text}
        onInput={(event) => {
          onText(event.currentTarget.value);
        }}
        onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
          if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
        }}
      />
    </div>
  );
}
