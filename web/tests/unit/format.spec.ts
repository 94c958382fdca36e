import { expect, test } from "@playwright/test";
import { Format } from "../../src/i18n/format";

const en = new Format("en", "UTC");
const zh = new Format("zh-CN", "Asia/Shanghai");

test("what is not zero never reads as zero", () => {
  expect([0, 0.004, 0.005, 1234.567].map(en.count)).toEqual(["0", "<0.01", "0.01", "1,234.57"]);
  expect([0, 0.001, 2].map(en.fixed)).toEqual(["0.00", "<0.01", "2.00"]);
  expect([0, 0.004, 0.61, 1].map(en.percent)).toEqual(["0%", "<1%", "61%", "100%"]);
});

test("bytes are binary, and change unit before they would round to 1,024", () => {
  const sizes = [0, 1023, 1024, 1024 ** 2 - 1, 85_520_809_984, 620 * 1024 ** 3];
  expect(sizes.map(en.bytes)).toEqual(["0 B", "1,023 B", "1 KiB", "1 MiB", "79.6 GiB", "620 GiB"]);
});

test("a part loses its unit only beside a total of the same", () => {
  const GIB = 1024 ** 3;
  expect(en.bytesBeside(9 * GIB, 80 * GIB)).toBe("9");
  expect(en.bytesBeside(GIB / 2, 80 * GIB)).toBe("512 MiB");
  expect(en.bytesBeside(9 * GIB, null)).toBe("9 GiB");
});

test("spans are cut off, not rounded up", () => {
  const spans = [0, 0.4, 59.9, 60, 3599, 3600, 86_399, 90_061, -5];
  const words = ["0s", "<1s", "59s", "1m", "59m 59s", "1h", "23h 59m", "1d 1h", "0s"];
  expect(spans.map((seconds) => en.span(seconds))).toEqual(words);
  expect(en.span(90_061, 4)).toBe("1d 1h 1m 1s");
  expect([90, 300, 5400].map((seconds) => zh.span(seconds))).toEqual([
    "1分30秒",
    "5分钟",
    "1小时30分钟",
  ]);
});

test("times follow the language and zone, and have the year unless it is this one", () => {
  const time = Date.parse("2026-03-09T16:05:00Z");
  expect(en.moment(time, time)).toBe("Mar 9 16:05");
  expect(zh.moment(time, time)).toBe("3月10日 00:05");
  expect(en.moment(time, Date.parse("2027-01-01"))).toBe("Mar 9, 2026 16:05");
});

test("amounts of storage lose Kubernetes's spelling, and other quantities keep it", () => {
  const format = new Format("en");
  expect(format.quantity("ephemeral-storage", "95551679124")).toBe("89 GiB");
  expect(format.quantity("memory", "515566Mi")).toBe("503 GiB");
  expect(format.quantity("memory", "1500M")).toBe("1500M");
  expect(format.quantity("nvidia.com/gpumem", "81920")).toBe("81920");
});
