import { expect, test } from "@playwright/test";
import type { MapNode } from "../../src/api/console_types";
import { pauseAfter } from "../../src/api/pace";
import { hit, layOut, step } from "../../src/pages/map/layout";
import { markOf } from "../../src/pages/parts/marks";
import { monthAt } from "../../src/pages/reports/zone";
import { matchOf, termsOf } from "../../src/ui/table/match";
import { sorted } from "../../src/ui/table/sort";

function cluster(nodes: number): MapNode[] {
  return Array.from({ length: nodes }, (_, i) => ({
    node: `n-${i}`,
    group: `g-${i % 3}`,
    states: i % 97 === 5 ? null : "h".repeat([8, 8, 1, 16, 64][i % 5] ?? 8),
    busy: null,
  }));
}

test("slow and large answers are asked for less often", () => {
  expect(pauseAfter(20, 10_000)).toBe(5000);
  expect(pauseAfter(2000, 10_000)).toBe(20_000);
  expect(pauseAfter(20, 1_000_000)).toBe(20_000);
});

test("a count that is not exact is never shown bare", () => {
  const cards = { total: 8, held: 2, free: 5 };
  expect(markOf({ ...cards, exact: true }, "free")).toBeNull();
  expect(markOf({ ...cards, exact: false }, "free")).toBe("at-least");
  expect(markOf({ ...cards, exact: false, marks: { free: "estimate" } }, "free")).toBe("estimate");
});

test("a filter says what the console's words stand for", () => {
  const terms = [
    ...termsOf("ok", { true: "Healthy", false: "Unhealthy" }),
    ...termsOf("shared", { true: "Shared", false: "Not shared" }),
    ...termsOf("state", { full: "全部占用", partial: "部分占用" }),
  ];
  expect(matchOf(" GPU-1  healthy", terms)).toBe("gpu-1 healthy|ok=true");
  expect(matchOf("health", terms)).toBe("health|ok=true|ok=false");
  expect(matchOf("not shared", terms)).toBe("not|shared=false shared|shared=false");
  expect(matchOf("占用", terms)).toBe("占用|state=full|state=partial");
  expect(matchOf("", terms)).toBe("");
});

test("a month turns when it does in the server's zone", () => {
  const now = Date.parse("2026-12-31T17:00:00Z");
  expect(monthAt(now, "2026-12-01T00:00:00Z", 0)).toBe("2026-12");
  expect(monthAt(now, "2026-12-01T00:00:00+08:00", 0)).toBe("2027-01");
  expect(monthAt(now, "2026-12-01T00:00:00+08:00", -1)).toBe("2026-12");
  expect(monthAt(now + 9 * 3600_000, "2026-12-01T00:00:00-05:00", 0)).toBe("2026-12");
});

test("what is unknown sorts last in either direction", () => {
  const names = ["gpu-10", null, "gpu-9"];
  expect(sorted(names, (name) => name, false)).toEqual(["gpu-9", "gpu-10", null]);
  expect(sorted(names, (name) => name, true)).toEqual(["gpu-10", "gpu-9", null]);
});

for (const size of [10, 200, 5000]) {
  test(`the map has a place of its own for each of ${size} nodes`, () => {
    const layout = layOut(cluster(size), 1000);
    expect(layout.tiles).toHaveLength(size);
    const misplaced = layout.tiles.filter(
      ({ x, y, width, height }, at) =>
        x + width > 1000 ||
        y + height > layout.height ||
        hit(layout, x, y)?.at !== at ||
        hit(layout, x + width - 1, y + height - 1)?.at !== at,
    );
    expect(misplaced).toEqual([]);
    expect(layout.tiles[step(layout, 0, "ArrowDown") ?? 0]?.y).toBeGreaterThan(10);
    expect(step(layout, 0, "ArrowUp")).toBe(0);
    expect(step(layout, 0, "End")).toBe(size - 1);
  });
}
