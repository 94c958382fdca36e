import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { asApiError, request, type ApiError } from "../api/client";
import { keepKey } from "../api/key";
import { refreshAll, type Live } from "../api/live";
import type { Session } from "../api/session";
import { t } from "../i18n";
import { hrefOf, navigate, useParam } from "../route/location";
import { Brand } from "../shell/navigation";
import { Preferences } from "../shell/preferences";
import { useTitle } from "../ui/layout";
import { Link } from "../ui/link";
import { Pending, titleOf } from "../ui/states";

function TokenForm({ next }: { next: string }) {
  const input = useRef<HTMLInputElement>(null);
  const [sending, setSending] = useState(false);
  const [error, setError] = useState<ApiError>();
  useLayoutEffect(() => input.current?.focus(), []);
  const submit = async () => {
    setSending(true);
    setError(undefined);
    try {
      const json = { token: input.current?.value.trim() };
      const { body } = await request<{ key?: string }>("v1/session", { method: "POST", json });
      keepKey(body.key ?? null);
      refreshAll();
      navigate(next, true);
    } catch (thrown) {
      setError(asApiError(thrown));
      setSending(false);
      input.current?.select();
    }
  };
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (!sending) void submit();
      }}
    >
      <label for="token">{t.token}</label>
      <input
        ref={input}
        id="token"
        type="password"
        autocomplete="off"
        required
        aria-invalid={error?.status === 401}
        aria-describedby="token-help"
      />
      <p role="alert" class="alarm">
        {error && (error.status === 401 ? t.wrongToken : error.message || titleOf(error))}
      </p>
      <button type="submit" class="button primary" aria-disabled={sending}>
        {t.signIn}
      </button>
      <p id="token-help" class="note">
        {t.tokenHelp} <code>kubectl create token NAME</code>
      </p>
    </form>
  );
}

export function SignInPage({ live }: { live: Live<Session> }) {
  useTitle(t.signIn);
  // What was known of the session is from before the refusal that led here.
  useLayoutEffect(refreshAll, []);
  const next = useParam("next").replace(/^sign-in.*/, "");
  const session = live.data;
  return (
    <div class="sign-in">
      <div class="panel">
        <Brand />
        <h1 tabIndex={-1}>{t.signIn}</h1>
        {!session && <Pending live={live} />}
        {session?.signIn === "token" && <TokenForm next={next} />}
        {session?.signIn === "proxy" && !session.signedIn && (
          <>
            <p>{t.proxyHelp}</p>
            <a class="button primary" href={hrefOf(next)}>
              {t.retryNow}
            </a>
          </>
        )}
        {session?.signIn === "none" && <p>{t.noSignIn}</p>}
        {session?.canRead && (
          <Link to={next}>
            {session.signedIn ? t.continueAs(session.user ?? "") : t.continueWithout}
          </Link>
        )}
      </div>
      <div class="actions">
        <Preferences />
      </div>
    </div>
  );
}
