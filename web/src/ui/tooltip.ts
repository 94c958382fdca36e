// One tooltip for all elements with `data-tip`, on hover and on focus. It lies outside the
// regions that scroll, which would clip it.
import { printable } from "../base/text";

const MARGIN = 8;
const tip = document.createElement("div");
let owner: HTMLElement | null = null;

export function hideTip(): void {
  owner?.removeAttribute("aria-describedby");
  owner = null;
  tip.remove();
}

/** Shows text above a rectangle of the viewport, or below it for want of room. */
export function showTip(text: string, at: DOMRect, parent: Element = document.body): void {
  tip.textContent = printable(text);
  if (tip.parentElement !== parent) parent.append(tip);
  tip.style.left = "0";
  const { width, height } = tip.getBoundingClientRect();
  const left = at.left + at.width / 2 - width / 2;
  const above = at.top - height - 6;
  const room = document.documentElement.clientWidth - width - MARGIN;
  tip.style.left = `${Math.max(MARGIN, Math.min(left, room))}px`;
  tip.style.top = `${above < MARGIN ? at.bottom + 6 : above}px`;
}

function showFor(element: HTMLElement): void {
  hideTip();
  owner = element;
  element.setAttribute("aria-describedby", tip.id);
  const parent = element.closest("dialog") ?? undefined;
  showTip(element.dataset.tip ?? "", element.getBoundingClientRect(), parent);
}

function follow({ target }: Event): void {
  if (!(target instanceof Element) || target === tip) return;
  const element = target.closest<HTMLElement>("[data-tip]");
  if (element) showFor(element);
  else if (owner) hideTip();
}

export function installTooltips(): void {
  tip.id = "tooltip";
  tip.className = "tooltip";
  tip.setAttribute("role", "tooltip");
  document.addEventListener("mouseover", follow);
  document.addEventListener("focusin", follow);
  document.addEventListener("focusout", hideTip);
  document.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") hideTip();
  });
  const onScroll = () => {
    // Focus scrolls its element into view, which must not cost it the tooltip.
    if (owner?.matches(":focus, :hover")) showFor(owner);
    else if (owner) hideTip();
  };
  document.addEventListener("scroll", onScroll, true);
}
