import { DAY_MS } from "./guard.js";

/** The latest full run. One that has no end was killed, or is still going. */
export interface LastFullRun {
  startedAt: number;
  endedAt?: number;
  ending?: "complete" | "troubled" | "stopped by the owner" | "interrupted";
}

export interface Due {
  at: number;
  reason: string;
}

const RETRY_MS = 3_600_000;

/**
 * When a site's next full run is due. `occurrenceAfter` is its cron expression, or null for every 24 hours.
 * However many turns were missed, one run makes up for them, and a turn that came during a run is skipped.
 */
export function nextFullRun(last: LastFullRun | undefined, occurrenceAfter: ((at: number) => number) | null): Due {
  if (!last) return { at: 0, reason: "it has had no full run" };
  if (last.endedAt === undefined || last.ending === "interrupted")
    return { at: 0, reason: "its last full run was interrupted" };
  const regular = occurrenceAfter
    ? { at: occurrenceAfter(last.endedAt), reason: "its schedule says so" }
    : { at: Math.max(last.startedAt + DAY_MS, last.endedAt), reason: "24 hours have passed since its last full run" };
  const retry = { at: last.endedAt + RETRY_MS, reason: "its last full run did not complete" };
  return last.ending === "troubled" && retry.at < regular.at ? retry : regular;
}
