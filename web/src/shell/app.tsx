import { useLayoutEffect } from "preact/hooks";
import { refusals } from "../api/client";
import { useLive } from "../api/live";
import { SessionContext, type Session } from "../api/session";
import { withQuery } from "../base/query";
import { useStore } from "../base/store";
import { language, t } from "../i18n";
import { SignInPage } from "../pages/sign_in";
import { here, navigate, place } from "../route/location";
import { Banner } from "./liveness";
import { Main } from "./main";
import { Navigation } from "./navigation";
import { pageAt } from "./routes";
import { TopBar } from "./top_bar";

const SIGN_IN = "sign-in";

function goToSignIn(): void {
  if (place.value.path !== SIGN_IN) navigate(withQuery(SIGN_IN, { next: here() }), true);
}

function skipToContent(event: Event): void {
  event.preventDefault();
  document.querySelector("h1")?.focus();
}

export function App() {
  useStore(language);
  const { path } = useStore(place);
  // It costs the server little, so a slow answer to it means that the server hangs.
  const session = useLive<Session>("v1/session", { timeoutMs: 10_000 });
  useLayoutEffect(() => refusals.subscribe(goToSignIn), []);

  return (
    <SessionContext.Provider value={session.data}>
      {path === SIGN_IN ? (
        <Main path={path} class="alone">
          <SignInPage live={session} />
        </Main>
      ) : (
        <div class="shell">
          <a class="skip" href="#content" onClick={skipToContent}>
            {t.skip}
          </a>
          <Navigation />
          <header>
            <TopBar />
            <Banner />
          </header>
          <Main path={path}>{pageAt(path)}</Main>
        </div>
      )}
    </SessionContext.Provider>
  );
}
