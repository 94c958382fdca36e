import { useLayoutEffect, useReducer } from "preact/hooks";

/** A value outside the tree of components, which they can follow. */
export class Store<T> {
  private readonly listeners = new Set<() => void>();

  constructor(public value: T) {}

  set(value: T): void {
    if (Object.is(value, this.value)) return;
    this.value = value;
    for (const listener of [...this.listeners]) listener();
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const { value } = store;
  useLayoutEffect(() => {
    const update = () => {
      redraw(undefined);
    };
    if (!Object.is(store.value, value)) update();
    return store.subscribe(update);
  }, [store, value]);
  return value;
}
