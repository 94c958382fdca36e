// A report's days and months are those of the server's zone, in which it gives its times.

export function zoned(time: string): string {
  return time.replace(/T(\d\d:\d\d):[\d.]+/, " $1 UTC").replace(/Z$/, "");
}

/** Such as 2026-03: `offset` months from that of `now`, in the zone that `sample` is written in. */
export function monthAt(now: number, sample: string, offset: number): string {
  const zone = /[+-]\d\d:\d\d$/.exec(sample)?.[0] ?? "Z";
  const local = new Date(now - Date.parse(`1970-01-01T00:00:00${zone}`));
  const first = Date.UTC(local.getUTCFullYear(), local.getUTCMonth() + offset);
  return new Date(first).toISOString().slice(0, 7);
}
