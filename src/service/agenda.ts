// What is due, for the keeper of `serve` and for a fleet's workers alike.
import { DAY_MS } from "../freshness/guard.js";
import type { Mode } from "../freshness/request.js";
import { type Due, nextFullRun } from "../freshness/schedule.js";
import { occurrences } from "../site/schedule-settings.js";
import { sitesWithDueNotices } from "../store/notifications.js";
import type { Sql } from "../store/sql.js";
import { countHeld } from "../store/urls.js";
import type { KnownSite } from "./directory.js";

export interface Appointment extends Due {
  mode: Mode;
}

const SAMPLE_HELD_MS = 3 * 60_000;
/** A run that could not even record its failure is not started again at once. */
const REST_AFTER_FAILURE_MS = 60_000;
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
  const solvent = credit ? credit.at + (Math.max(0, -credit.requests) / adaptive.requestsPerDay) * DAY_MS : 0;
  return [full, { mode: "adaptive", at: Math.max(at, solvent), reason: "it is between full runs" }];
}

export class Agenda {
  readonly #sql: Sql;
  readonly #now: () => number;
  /** Kept with what they were worked out from: a cron expression in a time zone is too slow for every tick. */
  readonly #appointments = new Map<string, { basis: string; list: Appointment[] }>();
  readonly #restingUntil = new Map<string, number>();
  readonly #sampledAt = new Map<string, number>();

  constructor(sql: Sql, now: () => number) {
    this.#sql = sql;
    this.#now = now;
  }

  /** The runs that are due. Whoever has waited longest comes first, so no site starves. */
  runs(sites: readonly KnownSite[]): (Appointment & { site: KnownSite })[] {
    const now = this.#now();
    const due = sites.flatMap((site) => {
      const appointment = !this.isResting(site) && this.#appointmentsOf(site).find(({ at }) => at <= now);
      return appointment ? [{ site, ...appointment }] : [];
    });
    return due.sort((a, b) => a.at - b.at);
  }

  /** The sites that have notifications to take. */
  async notified(sites: readonly KnownSite[]): Promise<KnownSite[]> {
    const ids = new Set(await sitesWithDueNotices(this.#sql, this.#now()));
    return sites.filter(({ stored }) => stored && ids.has(stored.id));
  }

  /** The sites whose turn it is to have their held pages looked at. Asking uses the turn up. */
  async toSample(sites: readonly KnownSite[]): Promise<KnownSite[]> {
    const now = this.#now();
    const due: KnownSite[] = [];
    for (const site of sites) {
      const sampledAt = this.#sampledAt.get(site.name);
      if (this.isResting(site) || now - (sampledAt ?? -Infinity) < SAMPLE_HELD_MS) continue;
      this.#sampledAt.set(site.name, now);
      if (sampledAt !== undefined && site.stored && (await countHeld(this.#sql, site.stored.id)) > 0) due.push(site);
    }
    return due;
  }

  restIfFailed({ site, outcome }: { site: string; outcome: string }): void {
    if (outcome === "failed") this.#restingUntil.set(site, this.#now() + REST_AFTER_FAILURE_MS);
  }

  isResting({ name }: KnownSite): boolean {
    return (this.#restingUntil.get(name) ?? 0) > this.#now();
  }

  #appointmentsOf(site: KnownSite): Appointment[] {
    const { schedule, timezone, adaptive } = site.described?.settings ?? {};
    const { lastFull, credit } = site.stored?.memory ?? {};
    const basis = JSON.stringify([schedule, timezone, adaptive, lastFull, credit]);
    let known = this.#appointments.get(site.name);
    if (known?.basis !== basis) {
      known = { basis, list: appointmentsOf(site) };
      this.#appointments.set(site.name, known);
    }
    return known.list;
  }
}
