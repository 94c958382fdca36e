import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { classes } from "../base/text";

/** A button that unfolds a sheet, which Escape or a click elsewhere folds again. */
export function Menu(props: {
  label: ComponentChildren;
  class?: string;
  children: ComponentChildren;
}) {
  const ref = useRef<HTMLDetailsElement>(null);
  useEffect(() => {
    const leave = ({ target }: Event) => {
      const menu = ref.current;
      if (menu && target instanceof Node && !menu.contains(target)) menu.open = false;
    };
    document.addEventListener("pointerdown", leave);
    document.addEventListener("keyup", leave);
    return () => {
      document.removeEventListener("pointerdown", leave);
      document.removeEventListener("keyup", leave);
    };
  }, []);
  const onKeyDown = ({ key }: KeyboardEvent) => {
    if (key !== "Escape" || !ref.current) return;
    ref.current.open = false;
    ref.current.querySelector("summary")?.focus();
  };
  return (
    <details ref={ref} class={classes("menu", props.class)} onKeyDown={onKeyDown}>
      <summary class="button">{props.label}</summary>
      <div class="sheet">{props.children}</div>
    </details>
  );
}
