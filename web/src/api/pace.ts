const USUAL_MS = 5000;
const LONGEST_MS = 120_000;

/**
 * How long to wait before asking again. One question takes at most a tenth of the server's time
 * and 50 kB a second. `slowness` is for answers that seldom change.
 */
export function pauseAfter(tookMs: number, bytes: number, slowness = 1): number {
  return Math.min(Math.max(USUAL_MS * slowness, tookMs * 10, bytes / 50), LONGEST_MS);
}

/** The same after a failure that may pass. */
export function pauseAfterFailures(count: number): number {
  return Math.min(1000 * 2 ** count, 8000);
}
