// Says whether what is on the screen is current.
import { useEffect, useState } from "preact/hooks";
import { health } from "../api/health";
import { refreshAll } from "../api/live";
import { useStore } from "../base/store";
import { format, t } from "../i18n";
import { Icon } from "../ui/icon";
import { titleOf } from "../ui/states";
import { Hint, spanSince } from "../ui/values";

export function Indicator() {
  const { state, asOf } = useStore(health);
  return (
    <Hint
      class={`indicator ${state}`}
      tip={asOf === undefined ? t.loading : t.asOf(format.fullMoment(asOf))}
    >
      {state === "live" ? <span class="dot" /> : <Icon name={state === "stale" ? "warn" : "bad"} />}
      {t.liveness[state]}
    </Hint>
  );
}

function DataAge({ asOf }: { asOf: number }) {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => {
      setTicks((ticks) => ticks + 1);
    }, 1000);
    return () => {
      clearInterval(timer);
    };
  }, []);
  // A screen reader is told of the trouble once, and not of each second.
  return <span aria-live="off">{t.dataAge(spanSince(asOf), format.clock(asOf))}</span>;
}

export function Banner() {
  const { state, asOf, error, warnings } = useStore(health);
  const detail = error ? error.message : warnings.find(({ code }) => code === "stale")?.message;
  return (
    <div role="alert">
      {state !== "live" && (
        <div class={`banner ${state}`}>
          <Icon name={state === "stale" ? "warn" : "bad"} />
          <b>{error ? titleOf(error) : t.staleTitle}</b>
          {asOf !== undefined && <DataAge asOf={asOf} />}
          <span class="sentence">{detail}</span>
          {error && (
            <button type="button" class="button" onClick={refreshAll}>
              {t.retryNow}
            </button>
          )}
        </div>
      )}
    </div>
  );
}
