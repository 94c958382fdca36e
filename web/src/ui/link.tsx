import type { ComponentChildren } from "preact";
import { useStore } from "../base/store";
import { hrefOf, keepingGroup, navigate, place } from "../route/location";

interface Props {
  /** Below the base path. With null there is nowhere to go, and only the text is shown. */
  to: string | null;
  class?: string;
  label?: string;
  tip?: string;
  current?: boolean;
  children: ComponentChildren;
}

export function Link({ to, label, tip, current, children, ...rest }: Props) {
  useStore(place);
  if (to === null) return <span class={rest.class}>{children}</span>;
  const target = keepingGroup(to);
  const onClick = (event: MouseEvent) => {
    if (event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(target);
  };
  return (
    <a
      href={hrefOf(target)}
      class={rest.class}
      aria-label={label}
      aria-current={current ? "page" : undefined}
      data-tip={tip}
      onClick={onClick}
    >
      {children}
    </a>
  );
}
