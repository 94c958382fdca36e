// Links to the cluster's things, by their names.
import type { Holder, Owner } from "../../api/types";
import { t } from "../../i18n";
import { cardPath, groupPath, jobPath, nodePath, type CardName } from "../../route/paths";
import { Link } from "../../ui/link";
import { Cut, Hint, NA } from "../../ui/values";

/** What the server puts in place of a name that the caller may not see. */
export const HIDDEN = "<hidden>";

export function OtherTenant() {
  return (
    <Hint class="faint" tip={t.otherTenantWhy}>
      {t.otherTenant}
    </Hint>
  );
}

export function NodeLink({ name, why }: { name: string | null; why?: string }) {
  if (name === null) return <NA why={why ?? t.why.notRecorded} />;
  return (
    <Link to={nodePath(name)} label={name}>
      <Cut text={name} />
    </Link>
  );
}

export function GroupLink({ name, why }: { name: string | null | undefined; why?: string }) {
  if (name == null) return <NA why={why ?? t.why.noGroup} />;
  return (
    <Link to={groupPath(name)} label={name}>
      <Cut text={name} />
    </Link>
  );
}

export function JobLink(props: {
  namespace: string;
  name: string;
  id?: string | null;
  unlinked?: boolean;
}) {
  const { namespace, name, id, unlinked } = props;
  if (namespace === HIDDEN || name === HIDDEN) return <OtherTenant />;
  return (
    <Link
      class="named"
      label={`${namespace}/${name}`}
      to={unlinked ? null : jobPath(id || `${namespace}/${name}`)}
    >
      <bdi class="scope">
        <Cut text={namespace} kept={0} />/
      </bdi>
      <bdi>
        <Cut text={name} />
      </bdi>
    </Link>
  );
}

export function OwnerLink({ namespace, job }: { namespace: string; job: Owner }) {
  return <JobLink namespace={namespace} name={job.name} id={job.uid} />;
}

export function HolderLink({ holder }: { holder: Omit<Holder, "share"> }) {
  const { namespace, pod, claim } = holder;
  if (pod !== null || namespace === HIDDEN)
    return <JobLink namespace={namespace} name={pod ?? ""} />;
  return <Hint tip={t.claimWhy}>{`${namespace}/${claim ?? "?"}`}</Hint>;
}

/** Enough of a UUID to tell the cards of a node apart. */
export function shortUuid(uuid: string): string {
  return uuid.length > 20 ? `${uuid.slice(0, 12)}…${uuid.slice(-4)}` : uuid;
}

export function cardTitle({ index, uuid }: Omit<CardName, "node">): string {
  return index !== null ? `#${index}` : uuid ? shortUuid(uuid) : t.unnamedCard;
}

/** A card as `node #3`, or without the node where the page is of it. */
export function CardLink({ card, alone }: { card: CardName; alone?: boolean }) {
  const to = cardPath(card);
  const node = alone ? null : card.node;
  if (to === null) {
    return (
      <>
        {node && <NodeLink name={node} />} <NA why={t.why.unnamedCard} />
      </>
    );
  }
  return (
    <Link to={to} tip={card.uuid ?? undefined}>
      {node && (
        <>
          <Cut text={node} />{" "}
        </>
      )}
      {cardTitle(card)}
    </Link>
  );
}

export function Uuid({ uuid }: { uuid: string | null }) {
  if (uuid === null) return <NA why={t.why.noUuid} />;
  return (
    <span class="mono" data-tip={uuid}>
      {shortUuid(uuid)}
    </span>
  );
}
