import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { health } from "../api/health";
import { useStore } from "../base/store";
import { place } from "../route/location";
import { hideTip } from "../ui/tooltip";

/** Holds the page. A new one gets the focus, and one that is returned to its old scroll. */
export function Main(props: { path: string; class?: string; children: ComponentChildren }) {
  const { busy } = useStore(health);
  const { path } = props;
  const shown = useRef(path);
  const scroll = useRef(0);

  useLayoutEffect(() => {
    if (shown.current === path) return;
    shown.current = path;
    scroll.current = place.value.scroll;
    hideTip();
    scrollTo(0, 0);
    document.querySelector("h1")?.focus({ preventScroll: true });
  }, [path]);

  useLayoutEffect(() => {
    if (busy || scroll.current === 0) return;
    scrollTo(0, scroll.current);
    scroll.current = 0;
  }, [busy]);

  return (
    <main id="content" class={props.class} aria-busy={busy}>
      {props.children}
    </main>
  );
}
