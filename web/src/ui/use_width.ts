import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** The width of an element, whether or not it has a scroll bar: 0 at first, and right before the first paint. */
export function useWidth(ref: RefObject<HTMLElement>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return undefined;
    setWidth(element.offsetWidth);
    // A frame later, as what is drawn to this width may change the element's height.
    const observer = new ResizeObserver(() => {
      requestAnimationFrame(() => {
        setWidth(element.offsetWidth);
      });
    });
    observer.observe(element);
    return () => {
      observer.disconnect();
    };
  }, [ref]);
  return width;
}
