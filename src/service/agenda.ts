import type { Mode } from "../freshness/request.js";
import { type Due, nextFullRun } from "../freshness/schedule.js";
import { occurrences } from "../site/schedule-settings.js";
import type { KnownSite } from "./directory.js";

export interface Appointment extends Due {
  mode: Mode;
}

/** How often the keeper, or a fleet's worker, looks for what is due. */
export const TICK_MS = 1_000;
export const SAMPLE_HELD_MS = 3 * 60_000;
export const SITES_AT_ONCE = 4;

/** Adaptive runs of a site never take more than about a twentieth of the time. */
const REST_FACTOR = 20;

/** The runs that `serve` owes a site, the full one first. */
export function appointmentsOf({ described, stored }: KnownSite): Appointment[] {
  if (!described) return [];
  const { schedule, timezone, adaptive } = described.settings;
  const { lastFull, credit, adaptiveMs = 0 } = stored?.memory ?? {};
  // Even without a schedule, a run that was cut off is finished.
  if (schedule === "off")
    return lastFull && nextFullRun(lastFull, null).at === 0 ? [{ mode: "full", ...nextFullRun(lastFull, null) }] : [];
  const full: Appointment = {
    mode: "full",
    ...nextFullRun(lastFull, schedule ? occurrences(schedule, timezone) : null),
  };
  if (adaptive.everyMinutes === 0 || lastFull?.ending !== "complete") return [full];
  const at =
    Math.max(credit?.at ?? 0, lastFull.endedAt ?? 0) +
    Math.max(adaptive.everyMinutes * 60_000, adaptiveMs * REST_FACTOR);
  // A budget that is overdrawn is paid off first.
  const solvent = credit ? credit.at + (Math.max(0, -credit.requests) / adaptive.requestsPerDay) * 86_400_000 : 0;
  return [full, { mode: "adaptive", at: Math.max(at, solvent), reason: "it is between full runs" }];
}
