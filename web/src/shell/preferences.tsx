import { useStore } from "../base/store";
import { chooseTheme, theme } from "../base/theme";
import { THEMES } from "../base/theme_choice";
import { LANGUAGES, chooseLanguage, language, t } from "../i18n";
import { Segments } from "../ui/controls";
import { Icon } from "../ui/icon";

export function Preferences() {
  const other = useStore(language) === "en" ? "zh-CN" : "en";
  return (
    <>
      <Segments
        label={t.theme}
        value={useStore(theme)}
        options={THEMES.map((one) => [one, t.themes[one]] as const)}
        show={(one) => <Icon name={one} />}
        onChange={chooseTheme}
      />
      <button
        type="button"
        class="button"
        lang={other}
        onClick={() => {
          chooseLanguage(other);
        }}
      >
        {LANGUAGES[other]}
      </button>
    </>
  );
}
