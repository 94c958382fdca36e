import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n";
import { Dialog } from "./dialog";
import { Icon } from "./icon";

async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Browsers have no clipboard API on plain HTTP, but still obey the command.
    const fill = (event: ClipboardEvent) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- the only way on plain HTTP
    const done = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return done;
  }
}

/** Copies text, or shows it to be copied by hand where the browser refuses. */
export function CopyButton(props: {
  text: string;
  label: string;

  small?: boolean;
}) {
  const { text, label, small } = props;
  const [state, setState] = useState<"ready" | "copied" | "refused">("ready");
  useEffect(() => {
    if (state !== "copied") return undefined;
    const timer = setTimeout(setState, 2000, "ready");
    return () => {
      clearTimeout(timer);
    };
  }, [state]);
  const onClick = async () => {
    setState((await copy(text)) ? "copied" : "refused");
  };
  return (
    <>
      <button
        type="button"
        class={small ? "button quiet" : "button"}
        aria-label={label}
        data-tip={small ? `${label}\n${text}` : text}
        onClick={() => void onClick()}
      >
        <Icon name={state === "copied" ? "check" : "copy"} />
        {!small && label}
      </button>
      <span class="unseen" role="status">
        {state === "copied" && t.copied}
      </span>
      {state === "refused" && (
        <Dialog
          title={t.copyByHand}
          onClose={() => {
            setState("ready");
          }}
        >
          <pre class="selectable">{text}</pre>
        </Dialog>
      )}
    </>
  );
}
