import { render } from "preact";

const root = document.getElementById("app");
if (root)
  render(
    <main aria-busy="false">
      <h1>xpuview</h1>
    </main>,
    root,
  );
