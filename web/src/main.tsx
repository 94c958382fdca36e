import { options, render } from "preact";
import { printable } from "./base/text";
import { App } from "./shell/app";
import { installTooltips } from "./ui/tooltip";

// Every piece of text passes here, so that no page can forget to defuse the cluster's.
const earlier = options.vnode?.bind(options);
options.vnode = (vnode) => {
  const node = vnode as { props: unknown };
  if (typeof node.props === "string") node.props = printable(node.props);
  earlier?.(vnode);
};

installTooltips();
const root = document.getElementById("app");
if (root) render(<App />, root);
