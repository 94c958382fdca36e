import { useSession } from "../api/session";
import { useStore } from "../base/store";
import { t } from "../i18n";
import { place } from "../route/location";
import { Icon } from "../ui/icon";
import { Link } from "../ui/link";

const SECTIONS = [
  ["overview"],
  ["groups", "nodes", "cards", "jobs"],
  ["fit", "idle", "reports"],
  ["faults", "sources"],
] as const;

export function Brand() {
  return (
    <span class="brand">
      <img src="assets/icon.svg" alt="" width={20} height={20} />
      <span>xpuview</span>
    </span>
  );
}

export function Navigation() {
  const session = useSession();
  const [first] = useStore(place).path.split("/");
  return (
    <nav class="side" aria-label={t.navigation}>
      <Brand />
      {SECTIONS.map((pages) => (
        <ul key={pages[0]}>
          {pages.map((page) => {
            const to = page === "overview" ? "" : page;
            return (
              <li key={page}>
                <Link to={to} current={first === to}>
                  <Icon name={page} />
                  <span>{t.pages[page]}</span>
                </Link>
              </li>
            );
          })}
        </ul>
      ))}
      {session?.canRead && (
        <dl class="about">
          <dt>{t.cluster}</dt>
          <dd>{session.cluster}</dd>
          <dt>{t.version}</dt>
          <dd>{session.version}</dd>
        </dl>
      )}
    </nav>
  );
}
