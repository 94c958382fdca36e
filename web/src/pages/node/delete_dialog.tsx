import { useEffect, useState } from "preact/hooks";
import { asApiError, request, type ApiError } from "../../api/client";
import type { DeletedItem, Deletion } from "../../api/host_types";
import { refreshAll } from "../../api/live";
import { withQuery } from "../../base/query";
import { format, t } from "../../i18n";
import { Dialog } from "../../ui/dialog";
import { titleOf } from "../../ui/states";
import { Figure, Status } from "../../ui/values";
import { State } from "../parts/states";

export type DeletionKind = "images" | "data";

/** The server waits somewhat over four minutes for the agent. */
const PATIENCE_MS = 300_000;

type Stage =
  | { is: "checking" }
  | { is: "asking" | "deleting"; plan: Deletion }
  | { is: "done"; plan: Deletion; result: Deletion }
  | { is: "failed"; error: ApiError; ordered: boolean };

async function order(kind: DeletionKind, node: string, name: string[], dry: boolean) {
  const url = withQuery(`v1/delete/${kind}`, { node, name, "dry-run": dry });
  return (await request<Deletion>(url, { method: "POST", timeoutMs: PATIENCE_MS })).body;
}

const wouldGo = ({ outcome }: DeletedItem) => outcome === "would-delete";

function Items({ items }: { items: DeletedItem[] }) {
  return (
    <ul class="outcomes" tabIndex={0} aria-label={t.outcome}>
      {items.map((item) => {
        const others = item.tags.filter((tag) => tag !== item.name);
        const frees = !["refused", "not-found"].includes(item.outcome);
        return (
          <li key={item.name}>
            <div class="lines">
              <bdi>{item.name}</bdi>
              {item.reason && <span class="note sentence">{item.reason}</span>}
              {frees && others.length > 0 && (
                <span class="note">{t.otherTags(others.join(t.comma))}</span>
              )}
              {item.warning && <Status tone="warn">{item.warning}</Status>}
            </div>
            <span>
              {frees && <Figure value={item.freedBytes} why={t.why.noFreed} as={format.bytes} />}
            </span>
            <State of="outcome" value={item.outcome} />
          </li>
        );
      })}
    </ul>
  );
}

function Summary({ stage }: { stage: Stage }) {
  const amount = ({ freedBytes }: Deletion) =>
    freedBytes === null ? t.unknownAmount : format.bytes(freedBytes);
  switch (stage.is) {
    case "checking":
      return <p class="working">{t.checking}</p>;
    case "deleting":
      return <p class="working">{t.deleting}</p>;
    case "asking": {
      const count = stage.plan.items.filter(wouldGo).length;
      return <p>{count > 0 ? t.wouldFree(count, amount(stage.plan)) : t.nothingCanGo}</p>;
    }
    case "done": {
      const { items, warnings } = stage.result;
      const count = items.filter(({ outcome }) => outcome === "deleted").length;
      return (
        <>
          <p>{t.freed(count, stage.plan.items.length, amount(stage.result))}</p>
          {warnings
            .filter(({ code }) => code === "unfinished")
            .map(({ message }) => (
              <Status key={message} tone="warn">
                {message}
              </Status>
            ))}
        </>
      );
    }
    case "failed":
      return (
        <>
          <Status tone="bad">{titleOf(stage.error)}</Status>
          <p class="sentence">{stage.error.message}</p>
          <p class="note">
            {stage.ordered && stage.error.passing ? t.outcomeUnknown : t.nothingDeleted}
          </p>
        </>
      );
  }
}

interface Props {
  kind: DeletionKind;
  node: string;
  names: string[];
  onClose: (ordered: boolean) => void;
}

/** Shows the agent's dry run, asks, and then shows what became of each item. */
export function DeleteDialog({ kind, node, names, onClose }: Props) {
  const [stage, setStage] = useState<Stage>({ is: "checking" });
  useEffect(() => {
    order(kind, node, names, true).then(
      (plan) => {
        setStage({ is: "asking", plan });
      },
      (thrown: unknown) => {
        setStage({ is: "failed", error: asApiError(thrown), ordered: false });
      },
    );
  }, [kind, node, names]);

  // What was shown as staying is not sent, even if it could go by now.
  const going = stage.is === "asking" ? stage.plan.items.filter(wouldGo) : [];
  const confirm = async (plan: Deletion) => {
    setStage({ is: "deleting", plan });
    try {
      // By ID, as a tag may have moved to another image since.
      const asked = new Map(going.map(({ id, name }) => [id ?? name, name]));
      const result = await order(kind, node, [...asked.keys()], false);
      for (const item of result.items) item.name = asked.get(item.name) ?? item.name;
      setStage({ is: "done", plan, result });
    } catch (thrown) {
      setStage({ is: "failed", error: asApiError(thrown), ordered: true });
    }
    refreshAll();
  };

  const items =
    stage.is === "done"
      ? [...stage.result.items, ...stage.plan.items.filter((item) => !wouldGo(item))]
      : "plan" in stage && stage.plan.items;
  const asking = stage.is === "asking" && going.length > 0;
  return (
    <Dialog
      title={t.deleteTitle[kind](names.length, node)}
      closeWord={asking || stage.is === "checking" ? t.cancel : t.close}
      locked={stage.is === "deleting"}
      onClose={() => {
        onClose(stage.is === "done");
      }}
      actions={
        asking && (
          <button type="button" class="button danger" onClick={() => void confirm(stage.plan)}>
            {t.deleteCount(going.length)}
          </button>
        )
      }
    >
      <div role="status" data-stage={stage.is}>
        <Summary stage={stage} />
      </div>
      {items && <Items items={items} />}
    </Dialog>
  );
}
