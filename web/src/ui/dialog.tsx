import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../i18n";

interface Props {
  title: string;
  onClose: () => void;
  /** The closing button's word. */
  closeWord?: string;
  /** Beside that button, which is the one with the focus. */
  actions?: ComponentChildren;
  /** Something is under way whose outcome the person should see. */
  locked?: boolean;
  children: ComponentChildren;
}

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, onClose, closeWord, actions, locked, children }: Props) {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  const closer = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    const near = element?.closest<HTMLElement>("[role=tabpanel]");
    element?.showModal();
    return () => {
      element?.close();
      // The focus returns to what opened it, but that may be gone, as a deleted row is.
      queueMicrotask(() => {
        if (!document.activeElement?.matches("body, :disabled")) return;
        (near ?? document.querySelector("h1"))?.focus({ preventScroll: true });
      });
    };
  }, []);
  useLayoutEffect(() => {
    if (!locked) closer.current?.focus();
  }, [locked]);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={id}
      onClose={({ currentTarget }) => {
        // Browsers let a repeated Escape through.
        if (locked && currentTarget.isConnected) currentTarget.showModal();
        else onClose();
      }}
      onCancel={(event) => {
        if (locked) event.preventDefault();
      }}
    >
      <h2 id={id}>{title}</h2>
      <div class="dialog-body">{children}</div>
      <div class="actions">
        <button ref={closer} type="button" class="button" disabled={locked} onClick={onClose}>
          {closeWord ?? t.close}
        </button>
        {actions}
      </div>
    </dialog>
  );
}
