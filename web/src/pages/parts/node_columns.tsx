import type { Node } from "../../api/types";
import { format, t, wordFor } from "../../i18n";
import { termsOf } from "../../ui/table/match";
import type { Column } from "../../ui/table/table";
import { Age, Figure, Hint, NA, Names, None, Status, Text } from "../../ui/values";
import { BytesUsed, Count, HeldOfTotal } from "./counts";
import { countsOf } from "./marks";
import { GroupLink, NodeLink } from "./names";
import { NodeStatus, toneOf } from "./states";

/** The server's reason for a null, by the fact's JSON path. */
export function whyOf(node: Node, field: string): string {
  const reason = node.unknown?.[field] ?? node.unknown?.[field.split(".")[0] ?? ""];
  return wordFor(t.reasons, reason ?? "not-reported");
}

function Accelerators({ node }: { node: Node }) {
  const cards = countsOf(node);
  if (cards.total === 0 && !cards.missing && !cards.held) return <None />;
  const troubles = [
    cards.unhealthy ? t.nUnhealthy(cards.unhealthy) : "",
    cards.withheld ? t.nWithheld(cards.withheld) : "",
    cards.missing ? t.nMissing(cards.missing) : "",
  ].filter(Boolean);
  return (
    <span class="row">
      <span class="fixed-count">
        <HeldOfTotal
          cards={cards}
          whyHeld={whyOf(node, "cards.held")}
          whyTotal={whyOf(node, "cards.total")}
        />
      </span>
      <Names names={node.models} why={whyOf(node, "models")} most={1} />
      {troubles.length > 0 && (
        <Hint class="bare" tip={troubles.join(t.comma)}>
          <Status tone="bad">
            <span class="troubles">{troubles.join(t.comma)}</span>
          </Status>
        </Hint>
      )}
    </span>
  );
}

function Configuration({ node }: { node: Node }) {
  return (
    <span class="row">
      {(["devicePlugin", "agent", "metrics"] as const).map((part) => {
        const state = node.configuration?.[part] ?? null;
        const name = t.parts[part];
        return state === null ? (
          <span key={part} class="faint">
            {name} <NA why={whyOf(node, `configuration.${part}`)} />
          </span>
        ) : (
          <Hint key={part} class="bare" tip={t.pair(name, wordFor(t.states.source, state))}>
            <Status tone={toneOf("source", state)}>{name}</Status>
          </Hint>
        );
      })}
    </span>
  );
}

function interfacesOf({ network }: Node): string[] | undefined {
  return network.interfaces?.map(({ name, up, megabitsPerSecond: speed }) => {
    if (up === false) return `${name} ${t.linkDown}`;
    return speed === null ? name : `${name} ${format.linkSpeed(speed)}`;
  });
}

/** Every fact of a node, for the tables and for its own page. `most` shortens lists. */
export function nodeFacts(most = 2) {
  type Field = Omit<Column<Node>, "id">;
  const text = (title: string, path: string, value: (node: Node) => string | null): Field => ({
    title,
    sort: path,
    cell: (node) => <Text value={value(node)} why={whyOf(node, path)} />,
  });
  const word = (
    title: string,
    path: "purpose" | "computeStatus",
    words: Record<string, string>,
  ) => ({
    ...text(title, path, (node) => node[path] && wordFor(words, node[path])),
    terms: termsOf(path, words),
  });
  const amount = (title: string, path: "cpuCores" | "memoryBytes" | "diskBytes"): Field => ({
    title,
    sort: path,
    kind: "number",
    cell: (node) => (
      <Figure
        value={node[path]}
        why={whyOf(node, path)}
        as={path === "cpuCores" ? format.count : format.bytes}
      />
    ),
  });
  return {
    name: { title: t.name, sort: "name", cell: (node) => <NodeLink name={node.name} /> },
    status: {
      title: t.status,
      sort: "status",
      terms: termsOf("status", t.states.node),
      cell: (node) => <NodeStatus status={node.status} />,
    },
    compute: word(t.computeStatus, "computeStatus", t.states.compute),
    ip: text(t.ip, "ip", (node) => node.ip),
    model: { ...text(t.model, "serverModel", (node) => node.serverModel), tip: t.serverModelWhy },
    bmc: text(t.bmc, "bmcAddress", (node) => node.bmcAddress),
    cpu: amount(t.cpuCores, "cpuCores"),
    accelerators: {
      title: t.accelerators,
      tip: t.heldOfTotal,
      sort: "cards.held",
      terms: [[t.unhealthy, "cards.unhealthy>0"]],
      cell: (node) => <Accelerators node={node} />,
    },
    free: {
      title: t.free,
      tip: t.freeWhy,
      sort: "cards.free",
      kind: "number",
      cell: (node) => <Count cards={countsOf(node)} of="free" why={whyOf(node, "cards.free")} />,
    },
    memory: amount(t.memory, "memoryBytes"),
    disk: amount(t.disk, "diskBytes"),
    network: text(t.networkType, "network.type", (node) => node.network.type),
    mountPath: {
      title: t.mountPath,
      sort: "mountPaths",
      cell: (node) => <Names names={node.mountPaths} why={whyOf(node, "mountPaths")} most={most} />,
    },
    mountSwitch: {
      ...text(t.mountSwitch, "mountSwitch", ({ mountSwitch: on }) =>
        typeof on === "boolean" ? (on ? t.on : t.off) : null,
      ),
      tip: t.mountSwitchWhy,
      terms: termsOf("mountSwitch", { true: t.on, false: t.off }),
    },
    interfaces: {
      title: t.networkInformation,
      sort: "interfaces",
      cell: (node) => (
        <Names names={interfacesOf(node)} why={whyOf(node, "network.interfaces")} most={most} />
      ),
    },
    switch: text(t.switchName, "network.switchName", (node) => node.network.switchName),
    storage: {
      title: t.containerStorage,
      sort: "storage_used",
      kind: "number",
      cell: (node) => (
        <BytesUsed
          used={node.containerStorage.usedBytes}
          total={node.containerStorage.totalBytes}
          why={whyOf(node, "containerStorage")}
        />
      ),
    },
    group: {
      title: t.group,
      sort: "group",
      cell: (node) => <GroupLink name={node.group} why={whyOf(node, "group")} />,
    },
    purpose: word(t.purpose, "purpose", t.purposes),
    configuration: { title: t.configuration, cell: (node) => <Configuration node={node} /> },
    scheme: {
      title: t.scheme,
      sort: "schemes",
      cell: (node) => <Names names={node.schemes} why={whyOf(node, "schemes")} most={most} />,
    },
    version: text(t.kubelet, "kubeletVersion", (node) => node.kubeletVersion),
    age: {
      title: t.age,
      sort: "age",
      kind: "number",
      cell: (node) => <Age time={node.created} why={whyOf(node, "created")} />,
    },
  } satisfies Record<string, Field>;
}

export type NodeFact = keyof ReturnType<typeof nodeFacts>;

export function nodeColumns(ids: NodeFact[], optional = false): Column<Node>[] {
  const facts = nodeFacts();
  return ids.map((id) => ({ ...facts[id], id, optional }));
}
