import { t } from "../i18n";
import { Page, Panel } from "../ui/layout";
import { Link } from "../ui/link";
import { Notice } from "../ui/states";

interface Props {
  title: string;
  parent?: { to: string; title: string };
  what: string;
  /** In the server's words. */
  detail?: string;
}

/** The page of something that is not there. */
export function Missing({ title, parent, what, detail }: Props) {
  return (
    <Page title={title} parent={parent}>
      <Panel class="roomy">
        <Notice icon="search" title={what}>
          {detail && <p class="sentence">{detail}</p>}
          <Link class="button" to={parent?.to ?? ""}>
            {t.goTo(parent?.title ?? t.pages.overview)}
          </Link>
        </Notice>
      </Panel>
    </Page>
  );
}

export function NotFoundPage() {
  return <Missing title={t.errorNotFound} what={t.noSuchPage} />;
}
