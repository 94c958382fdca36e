import { execFileSync } from "node:child_process";
import { expect, test } from "@playwright/test";
import { withQuery } from "../../src/base/query";
import { cordonCommand, entryOf, printable, shellWord } from "../../src/base/text";
import { cardPath, jobPath, nodePath, partsOf } from "../../src/route/paths";

test("controls are spelt out, and other text is left alone", () => {
  expect(printable("a\u202eb\u2066c\u001b[0m")).toBe("a\\u202eb\\u2066c\\u001b[0m");
  expect(printable("训练\n<b>é</b>")).toBe("训练\n<b>é</b>");
});

test("a shell reads a quoted word back as it was", () => {
  for (const word of ["gpu-1.example", "two words", "it's", "$HOME", "a;b", "*", ""]) {
    const read = execFileSync("sh", ["-c", `printf %s ${shellWord(word)}`], { encoding: "utf8" });
    expect(read).toBe(word);
  }
  expect(cordonCommand("gpu-1")).toBe("kubectl cordon gpu-1");
  expect(cordonCommand("-l")).toBe("kubectl cordon -- -l");
});

test("names survive paths and queries", () => {
  const name = "a/b?c#d%e f+g&h";
  expect(partsOf(nodePath(name))).toEqual(["nodes", name]);
  expect(partsOf(jobPath(name))).toEqual(["jobs", name]);
  const url = new URL(withQuery("x", { name: [name, "2"], a: null, b: "", c: 0 }), "http://host");
  expect([...url.searchParams]).toEqual([
    ["name", name],
    ["name", "2"],
    ["c", "0"],
  ]);
  expect(partsOf("nodes/%E0")).toBeNull();
});

test("a card has a page if a UUID or an index names it", () => {
  expect(cardPath({ node: "n", uuid: "GPU-1", index: 0 })).toBe("cards/GPU-1?node=n");
  expect(cardPath({ node: "n", uuid: null, index: 0 })).toBe("cards/n/0");
  expect(cardPath({ node: "n", uuid: null, index: null })).toBeNull();
});

test("a key from outside finds nothing that an object inherits", () => {
  expect(entryOf({ a: 1 }, "constructor")).toBeUndefined();
});
