import { health } from "../api/health";
import { useStore } from "../base/store";
import { t } from "../i18n";
import { Icon } from "./icon";
import { Menu } from "./menu";

const MOST_OF_A_CODE = 50;

/** The warnings of all the page's answers, folded by code. The top bar tells of the demo. */
export function Warnings() {
  const warnings = useStore(health).warnings.filter(({ code }) => code !== "demo");
  if (warnings.length === 0) return null;
  const codes = [...new Set(warnings.map(({ code }) => code))].sort();
  const label = (
    <>
      <Icon name="warn" />
      {t.warnings(warnings.length)}
    </>
  );
  return (
    <Menu class="warnings" label={label}>
      {codes.map((code) => {
        const all = warnings.filter((warning) => warning.code === code);
        return (
          <details key={code} open={all.length <= 3}>
            <summary>
              <span class="mono">{code}</span> <span class="faint">{all.length}</span>
            </summary>
            <ul>
              {all.slice(0, MOST_OF_A_CODE).map(({ message }) => (
                <li key={message}>{message}</li>
              ))}
              {all.length > MOST_OF_A_CODE && <li>{t.andMore(all.length - MOST_OF_A_CODE)}</li>}
            </ul>
          </details>
        );
      })}
    </Menu>
  );
}
