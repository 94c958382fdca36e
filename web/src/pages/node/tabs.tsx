import type { Dataset, Image } from "../../api/host_types";
import type { Node } from "../../api/types";
import { t } from "../../i18n";
import { setParams, useParam } from "../../route/location";
import { Panel } from "../../ui/layout";
import { Pending } from "../../ui/states";
import { ListTable, useListing } from "../../ui/table/list";
import { Tabs } from "../../ui/tabs";
import { FaultTable } from "../parts/fault_table";
import { Deletable } from "./deletable";
import { Deletions } from "./deletions";
import { dataColumns, imageColumns, imageName, mountColumns } from "./host_columns";

const TABS = ["data", "images", "mounts", "faults"] as const;

function hasDataTab(node: Node): boolean {
  return node.purpose !== "inference" || node.mountSwitch === true || !!node.cacheRoots?.length;
}

function Mounts({ node }: { node: string }) {
  const listing = useListing({
    route: "v1/mounts",
    params: { node },
    scope: "mounts",
    columns: mountColumns(),
  });
  return (
    <ListTable
      label={t.tabs.mounts}
      listing={listing}
      rowKey={({ path }) => path}
      empty={t.noMounts}
      choosable
    />
  );
}

/** `settled` once the node's own answer has come, or failed to. */
export function NodeTabs({ name, node, settled }: { name: string; node?: Node; settled: boolean }) {
  const asked = useParam("tab");
  const tabs = TABS.filter((tab) => tab !== "data" || !node || hasDataTab(node));
  const tab = tabs.find((one) => one === asked) ?? tabs[0] ?? "images";
  // Which tab is the first depends on the node, so until that is known both are asked for.
  const data = useListing<Dataset>({
    route: tab === "data" ? "v1/data" : null,
    params: { node: name },
    scope: "data",
    columns: dataColumns(),
  });
  const images = useListing<Image>({
    route: tab === "images" || (tab === "data" && !settled) ? "v1/images" : null,
    params: { node: name, omit: "digests" },
    scope: "images",
    columns: imageColumns(),
  });
  return (
    <Panel>
      {settled ? (
        <Tabs
          label={t.onThisNode}
          tabs={tabs.map((one) => [one, t.tabs[one]] as const)}
          value={tab}
          onChange={(next) => {
            setParams({ tab: next });
          }}
        >
          {tab === "data" && (
            <Deletable kind="data" node={name} listing={data} nameOf={({ path }) => path} />
          )}
          {tab === "images" && (
            <Deletable kind="images" node={name} listing={images} nameOf={imageName} />
          )}
          {tab === "mounts" && <Mounts node={name} />}
          {tab === "faults" && (
            <FaultTable
              scope="faults"
              label={t.tabs.faults}
              params={{ node: name, all: true }}
              empty={t.noFaults}
            />
          )}
          {(tab === "data" || tab === "images") && <Deletions node={name} />}
        </Tabs>
      ) : (
        <Pending live={{ warnings: [] }} height={220} />
      )}
    </Panel>
  );
}
