import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Found } from "../api/console_types";
import { useLive } from "../api/live";
import type { List } from "../api/types";
import { withQuery } from "../base/query";
import { t, wordFor } from "../i18n";
import { keepingGroup, navigate } from "../route/location";
import { cardPath, groupPath, jobPath, nodePath } from "../route/paths";
import { Icon } from "../ui/icon";
import { titleOf } from "../ui/states";

const SHORTEST = 2;
const ICONS = { node: "nodes", group: "groups", card: "cards", job: "jobs", pod: "jobs" } as const;

function pathOf(found: Found): string {
  if (found.kind === "node") return nodePath(found.name);
  if (found.kind === "group") return groupPath(found.name);
  if (found.kind === "card") return cardPath({ ...found, index: null }) ?? "cards";
  return jobPath(found.id ?? found.name);
}

/** The text, once typing has paused. */
function useSettled(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(setSettled, 150, text);
    return () => {
      clearTimeout(timer);
    };
  }, [text]);
  return settled;
}

export function Search() {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(0);
  // Enter was pressed before the answer came.
  const [eager, setEager] = useState(false);
  const q = text.trim();
  const shown = open && q.length >= SHORTEST;
  const settled = useSettled(q) === q;
  const { data, error } = useLive<List<Found>>(
    shown && settled ? withQuery("v1/search", { q }) : null,
    { aside: true, slowness: 24 },
  );
  const items = data?.items ?? [];

  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const typing = document.activeElement?.matches(
        "input:not([type=checkbox]), select, dialog *",
      );
      if (event.key !== "/" || typing || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      input.current?.focus();
      input.current?.select();
    };
    document.addEventListener("keydown", onKeyDown);
    return () => {
      document.removeEventListener("keydown", onKeyDown);
    };
  }, []);
  useLayoutEffect(() => {
    document.getElementById(`found-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active]);

  const type = (next: string) => {
    setText(next);
    setOpen(true);
    setActive(0);
    setEager(false);
  };
  const go = (found: Found) => {
    type("");
    navigate(keepingGroup(pathOf(found)));
  };
  useLayoutEffect(() => {
    if (eager && items[0]) go(items[0]);
  });
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      setOpen(true);
      if (items.length > 0) setActive((active + step + items.length) % items.length);
    } else if (event.key === "Enter") {
      const found = items[active];
      if (found) go(found);
      else setEager(shown && !data);
    } else if (event.key === "Escape") {
      if (shown) setOpen(false);
      else type("");
    }
  };

  return (
    <div class="search" role="search">
      <label class="field">
        <Icon name="search" />
        <input
          ref={input}
          type="text"
          role="combobox"
          aria-label={t.search}
          aria-autocomplete="list"
          aria-expanded={items.length > 0}
          aria-controls="found"
          aria-activedescendant={items[active] && `found-${active}`}
          aria-keyshortcuts="/"
          placeholder={t.searchPlaceholder}
          autocomplete="off"
          spellcheck={false}
          value={text}
          onInput={(event) => {
            type(event.currentTarget.value);
          }}
          onFocus={() => {
            setOpen(true);
          }}
          onBlur={() => {
            setOpen(false);
            setEager(false);
          }}
          onKeyDown={onKeyDown}
        />
        <kbd aria-hidden="true">/</kbd>
      </label>
      <div
        class="sheet"
        hidden={!shown}
        onMouseDown={(event) => {
          event.preventDefault();
        }}
      >
        <ul id="found" role="listbox" aria-label={t.search} hidden={items.length === 0}>
          {items.map((found, i) => (
            <li
              key={i}
              id={`found-${i}`}
              role="option"
              aria-selected={i === active}
              onMouseMove={() => {
                setActive(i);
              }}
              onClick={() => {
                go(found);
              }}
            >
              <Icon name={ICONS[found.kind]} />
              <bdi>
                {found.namespace && <span class="faint">{found.namespace}/</span>}
                {found.name}
              </bdi>
              <span class="note">{found.detail !== "Job" && found.detail}</span>
              <span class="tag">{wordFor(t.foundKinds, found.kind)}</span>
            </li>
          ))}
        </ul>
        <p role="status" class="note">
          {items.length === 0 && (error ? titleOf(error) : data ? t.noMatch(q) : t.loading)}
        </p>
      </div>
    </div>
  );
}
