import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n";
import { setFilters, useParam } from "../route/location";
import { Icon } from "./icon";

export type Options<T> = readonly (readonly [value: T, title: string])[];

interface ChoiceProps<T> {
  label: string;
  value: T;
  options: Options<T>;
  onChange: (value: T) => void;
}

/** A value that is not among the options, as from a typed URL, is shown as it is. */
export function Select<T extends string>({ label, value, options, onChange }: ChoiceProps<T>) {
  const known = options.some(([option]) => option === value);
  return (
    <label class="field">
      <span>{label}</span>
      <select
        aria-label={label}
        value={value}
        onChange={(event) => {
          onChange(event.currentTarget.value as T);
        }}
      >
        {[...options, ...(known ? [] : [[value, value] as const])].map(([option, title]) => (
          <option key={option} value={option}>
            {title}
          </option>
        ))}
      </select>
    </label>
  );
}

/** A select for a parameter of the URL, which leaves the usual value out. */
export function ParamSelect(props: {
  label: string;
  param: string;
  options: Options<string>;
  usual?: string;
}) {
  const { label, param, options, usual = "" } = props;
  return (
    <Select
      label={label}
      value={useParam(param) || usual}
      options={options}
      onChange={(value) => {
        setFilters({ [param]: value === usual ? null : value });
      }}
    />
  );
}

export function Segments<T extends string>(
  props: ChoiceProps<T> & { show?: (value: T) => ComponentChildren },
) {
  const { label, value, options, onChange, show } = props;
  return (
    <div class="segments" role="group" aria-label={label}>
      {options.map(([option, title]) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          aria-label={show && title}
          data-tip={show && title}
          onClick={() => {
            onChange(option);
          }}
        >
          {show ? show(option) : title}
        </button>
      ))}
    </div>
  );
}

/** What is being typed for a parameter. It follows the URL, as when going back. */
export function useDraft(param: string) {
  const value = useParam(param);
  const [draft, setDraft] = useState(value);
  useLayoutEffect(() => {
    setDraft((typed) => (typed.trim() === value ? typed : value));
  }, [value]);
  return [draft, setDraft] as const;
}

/** Filters as one types. One spell of typing is one step in the history. */
export function FilterBox({ param, label }: { param: string; label: string }) {
  const [draft, setDraft] = useDraft(param);
  const timer = useRef<number>();
  const begun = useRef(false);
  useLayoutEffect(
    () => () => {
      clearTimeout(timer.current);
    },
    [],
  );
  const onInput = (text: string) => {
    setDraft(text);
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => {
      setFilters({ [param]: text.trim() }, begun.current);
      begun.current = true;
    }, 250);
  };
  return (
    <label class="field filter">
      <Icon name="filter" />
      <input
        type="search"
        aria-label={t.filterOf(label)}
        placeholder={t.filter}
        spellcheck={false}
        value={draft}
        onFocus={() => (begun.current = false)}
        onInput={(event) => {
          onInput(event.currentTarget.value);
        }}
      />
    </label>
  );
}

/** For a value that means nothing until it is whole: it applies on Enter, or on leaving. */
export function ParamInput(props: { label: string; param: string; placeholder?: string }) {
  const [draft, setDraft] = useDraft(props.param);
  return (
    <label class="field">
      <span>{props.label}</span>
      <input
        type="text"
        placeholder={props.placeholder ?? t.any}
        spellcheck={false}
        value={draft}
        onInput={(event) => {
          setDraft(event.currentTarget.value);
        }}
        onChange={(event) => {
          setFilters({ [props.param]: event.currentTarget.value.trim() });
        }}
      />
    </label>
  );
}
