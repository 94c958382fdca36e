import { useState } from "preact/hooks";
import { asApiError, request } from "../api/client";
import { keepKey } from "../api/key";
import { useSession } from "../api/session";
import { withQuery } from "../base/query";
import { t } from "../i18n";
import { here, hrefOf } from "../route/location";
import { ParamSelect } from "../ui/controls";
import { Icon } from "../ui/icon";
import { Link } from "../ui/link";
import { Menu } from "../ui/menu";
import { titleOf } from "../ui/states";
import { Hint } from "../ui/values";
import { Indicator } from "./liveness";
import { Preferences } from "./preferences";
import { Search } from "./search";

function GroupFilter() {
  const groups = useSession()?.groups?.map((name) => [name, name] as const) ?? [];
  return (
    <div class="group-filter">
      <ParamSelect label={t.group} param="group" options={[["", t.allGroups], ...groups]} />
    </div>
  );
}

function User() {
  const session = useSession();
  const [failure, setFailure] = useState("");
  if (!session) return null;
  if (!session.signedIn) {
    return session.signIn === "token" ? (
      <Link class="button" to={withQuery("sign-in", { next: here() })}>
        {t.signIn}
      </Link>
    ) : null;
  }
  const signOut = async () => {
    try {
      await request("v1/session/end", { method: "POST" });
      keepKey(null);
      // Loading afresh leaves nothing of this person's in memory.
      location.assign(hrefOf("sign-in"));
    } catch (error) {
      setFailure(titleOf(asApiError(error)));
    }
  };
  const label = (
    <>
      <Icon name="user" />
      <span class="user-name">{session.user?.replace(/^system:serviceaccount:/, "")}</span>
    </>
  );
  return (
    <Menu class="user" label={label}>
      <p>
        <b>{session.user}</b>
      </p>
      <p class="note">{session.seesAll ? t.seesAll : t.seesSome}</p>
      {session.canSignOut && (
        <button type="button" class="button" onClick={() => void signOut()}>
          {t.signOut}
        </button>
      )}
      <p role="alert">{failure}</p>
    </Menu>
  );
}

export function TopBar() {
  return (
    <div class="top-bar">
      <Search />
      <GroupFilter />
      <div class="actions">
        {useSession()?.demo && (
          <Hint class="tag demo" tip={t.demoWhy}>
            {t.demo}
          </Hint>
        )}
        <Indicator />
        <Preferences />
        <User />
      </div>
    </div>
  );
}
