// What a node's agent lists.
import type { Dataset, Image, Mount } from "../../api/host_types";
import { format, t } from "../../i18n";
import { termsOf } from "../../ui/table/match";
import type { Column } from "../../ui/table/table";
import { Age, Figure, Hint, Meter, Moment, NA, Names, None, Status, Text } from "../../ui/values";

/** A name by which the agent knows the image. */
export function imageName({ name, tag, id }: Image): string {
  return name !== null && tag !== null ? `${name}:${tag}` : (id ?? name ?? "");
}

function Named({ name, stale }: { name: string; stale: boolean }) {
  return (
    <span class="row tight">
      <bdi class="clipped" data-tip={name.length > 40 ? name : undefined}>
        {name}
      </bdi>
      {stale && (
        <Hint class="tag caution" tip={t.staleAgent}>
          {t.liveness.stale}
        </Hint>
      )}
    </span>
  );
}

function Use({ used, why }: { used: boolean | null; why: string }) {
  if (used === null) return <NA why={why} />;
  return <Status tone={used ? "active" : "plain"}>{used ? t.inUse : t.unused}</Status>;
}

/** An agent names no more. */
const MOST_USERS = 3;

function Users({ names, why }: { names: string[] | null; why: string }) {
  return <Names names={names} why={why} most={1} cut={names?.length === MOST_USERS} />;
}

export function imageColumns(): Column<Image>[] {
  const why = ({ source }: Image) => (source === "agent" ? t.why.notReported : t.why.agentOnly);
  return [
    {
      id: "name",
      title: t.name,
      sort: "name",
      cell: (image) => <Named name={image.name ?? t.unnamedImage} stale={image.stale} />,
    },
    { id: "tag", title: t.tag, sort: "tag", cell: ({ tag }) => tag ?? <None /> },
    {
      id: "id",
      title: "ID",
      sort: "id",
      cell: (image) => (
        <Text value={image.id?.replace(/^sha256:/, "").slice(0, 12)} why={why(image)} mono />
      ),
    },
    {
      id: "size",
      title: t.size,
      tip: t.imageSizeWhy,
      sort: "size",
      kind: "number",
      cell: (image) => <Figure value={image.sizeBytes} why={why(image)} as={format.bytes} />,
    },
    {
      id: "use",
      title: t.status,
      sort: "in_use",
      terms: [
        ...termsOf("inUse", { true: t.inUse, false: t.unused }),
        [t.pinned, "pinned=true"],
        [t.sandbox, "sandbox=true"],
      ],
      cell: (image) => (
        <span class="row tight">
          <Use used={image.inUse} why={image.source === "agent" ? t.why.noUse : why(image)} />
          {image.pinned && <span class="tag">{t.pinned}</span>}
          {image.sandbox && <span class="tag">{t.sandbox}</span>}
        </span>
      ),
    },
    {
      id: "usedBy",
      title: t.usedBy,
      optional: true,
      cell: (image) => <Users names={image.usedBy} why={why(image)} />,
    },
    {
      id: "unused",
      title: t.unusedFor,
      kind: "number",
      optional: true,
      cell: (image) => (image.inUse ? <None /> : <Age time={image.unusedSince} why={why(image)} />),
    },
    {
      id: "uploader",
      title: t.uploader,
      sort: "uploader",
      cell: (image) => <Text value={image.uploader} why={why(image)} />,
    },
    {
      id: "created",
      title: t.created,
      sort: "created",
      kind: "time",
      cell: (image) => <Moment time={image.created} why={why(image)} />,
    },
  ];
}

export function dataColumns(): Column<Dataset>[] {
  const why = ({ note }: Dataset) => note ?? t.why.notReported;
  return [
    {
      id: "path",
      title: t.path,
      sort: "path",
      cell: ({ path, stale }) => <Named name={path} stale={stale} />,
    },
    {
      id: "size",
      title: t.size,
      sort: "size",
      kind: "number",
      cell: (row) => (
        <>
          <Figure value={row.sizeBytes} why={why(row)} as={format.bytes} />
          {row.note && row.sizeBytes !== null && (
            <Hint class="more" tip={row.note}>
              *
            </Hint>
          )}
        </>
      ),
    },
    {
      id: "files",
      title: t.files,
      sort: "files",
      kind: "number",
      optional: true,
      cell: (row) => <Figure value={row.files} why={why(row)} />,
    },
    {
      id: "use",
      title: t.status,
      sort: "status",
      terms: termsOf("status", { used: t.inUse, unused: t.unused }),
      cell: ({ status, note }) => (
        <Use used={status === null ? null : status === "Used"} why={note ?? t.why.noUse} />
      ),
    },
    {
      id: "usedBy",
      title: t.usedBy,
      sort: "used_by",
      cell: (row) => <Users names={row.usedBy} why={why(row)} />,
    },
    {
      id: "uses",
      title: t.uses,
      tip: t.usesWhy,
      sort: "uses",
      kind: "number",
      cell: ({ usageCount }) => format.count(usageCount),
    },
    {
      id: "cached",
      title: t.cached,
      sort: "cached",
      kind: "time",
      cell: (row) => <Moment time={row.cachedAt} why={why(row)} />,
    },
    {
      id: "lastUsed",
      title: t.lastUsed,
      sort: "last_used",
      kind: "time",
      cell: ({ lastUsedAt }) => <Moment time={lastUsedAt} why={t.why.neverSeenUsed} />,
    },
    {
      id: "unused",
      title: t.unusedFor,
      kind: "number",
      optional: true,
      cell: (row) =>
        row.status === "Used" ? <None /> : <Age time={row.unusedSince} why={why(row)} />,
    },
  ];
}

export function mountColumns(): Column<Mount>[] {
  const why = ({ note }: Mount) => note ?? t.why.notReported;
  type Amount = "totalBytes" | "usedBytes" | "remainingBytes" | "inodes" | "inodesUsed";
  const amount = (id: Amount, title: string): Column<Mount> => {
    const inodes = id.startsWith("inodes");
    return {
      id,
      title,
      sort: id,
      kind: "number",
      optional: inodes,
      cell: (row) => (
        <Figure value={row[id]} why={why(row)} as={inodes ? undefined : format.bytes} />
      ),
    };
  };
  return [
    {
      id: "path",
      title: t.path,
      sort: "path",
      cell: ({ path, stale, readOnly }) => (
        <span class="row tight">
          <Named name={path} stale={stale} />
          {readOnly && <span class="tag">{t.readOnly}</span>}
        </span>
      ),
    },
    {
      id: "type",
      title: t.type,
      sort: "type",
      cell: (row) => <Text value={row.type} why={why(row)} />,
    },
    {
      id: "device",
      title: t.device,
      sort: "device",
      cell: (row) => <Text value={row.device} why={why(row)} />,
    },
    amount("totalBytes", t.total),
    amount("usedBytes", t.used),
    amount("remainingBytes", t.remaining),
    {
      id: "full",
      title: t.full,
      sort: "full",
      kind: "number",
      cell: (row) => (
        <Meter ratio={row.full} tone={(row.full ?? 0) >= 0.9 ? "warn" : "plain"}>
          <Figure value={row.full} why={why(row)} as={format.percent} />
        </Meter>
      ),
    },
    amount("inodes", t.inodes),
    amount("inodesUsed", t.inodesUsed),
  ];
}
