import { useState } from "preact/hooks";
import { asApiError, request, type ApiError } from "../../api/client";
import type { Fault } from "../../api/ledger_types";
import { refreshAll } from "../../api/live";
import { withQuery } from "../../base/query";
import { t } from "../../i18n";
import { Dialog } from "../../ui/dialog";
import { titleOf } from "../../ui/states";
import { Status } from "../../ui/values";
import { cardTitle } from "./names";

export function ClearFault(props: { fault: Fault; name: string; onClose: () => void }) {
  const { fault, name, onClose } = props;
  const [sending, setSending] = useState(false);
  const [error, setError] = useState<ApiError>();
  const clear = async () => {
    setSending(true);
    try {
      const url = withQuery("v1/faults/clear", { name: fault.node, id: fault.id });
      await request(url, { method: "POST" });
      onClose();
    } catch (thrown) {
      setError(asApiError(thrown));
      setSending(false);
    }
    refreshAll();
  };
  const confirm = (
    <button type="button" class="button primary" disabled={sending} onClick={() => void clear()}>
      {t.clearFault}
    </button>
  );
  return (
    <Dialog
      title={t.clearTitle(name, fault.wholeNode ? fault.node : `${fault.node} ${cardTitle(fault)}`)}
      closeWord={t.cancel}
      actions={confirm}
      locked={sending}
      onClose={onClose}
    >
      <p>{t.clearWhy}</p>
      <p class="note">{t.pair(t.advice, fault.advice)}</p>
      <p role="alert">
        {error && <Status tone="bad">{t.pair(titleOf(error), error.message)}</Status>}
      </p>
    </Dialog>
  );
}
