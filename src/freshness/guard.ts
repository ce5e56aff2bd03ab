import { EMPTY, type Hold } from "./record.js";

export const DAY_MS = 86_400_000;
/** So that a daily run that starts a little early still counts as a day later. */
const JITTER_MS = 600_000;
const GUARD_PAGES = 10;
const GUARD_SHARE = 0.2;

export function isADayLater(then: number, now: number): boolean {
  return now - then >= DAY_MS - JITTER_MS;
}

/** Whether losing this many pages at once looks more like an accident than a decision. */
export function tripsGuard(count: number, sitePages: number): boolean {
  return count > GUARD_PAGES && count > sitePages * GUARD_SHARE;
}

export interface Replacement {
  /** What the URL now shows: a fingerprint, a redirect's end, or "empty". */
  likeness: string;
  /** The fingerprint of what it showed before. */
  copy: string;
}

/** Those that turned empty, or into the same thing as several pages that used to differ. */
export function lookalikes<Item extends Replacement>(replacements: readonly Item[]): Item[] {
  const formerly = new Map<string, Set<string>>();
  for (const { likeness, copy } of replacements) {
    formerly.set(likeness, (formerly.get(likeness) ?? new Set<string>()).add(copy));
  }
  return replacements.filter(({ likeness }) => likeness === EMPTY || (formerly.get(likeness)?.size ?? 0) > 2);
}

export interface Loss {
  kind: Hold;
  /** False for a duplicate URL, whose loss costs the site no page. */
  counts: boolean;
  /** Since when it has been held for this same cause. */
  heldSince: number | null;
}

export interface GuardContext {
  /** How many pages the site had when the run began. */
  sitePages: number;
  /** Pages that stay held because this run did not look at them. */
  standing: number;
  complete: boolean;
  now: number;
}

export interface GuardPlan<Item> {
  proceed: Item[];
  hold: Item[];
  reason: string;
}

/** Which of the losses that a run found may be carried out. */
export function planLosses<Item extends Loss>(
  losses: readonly Item[],
  { sitePages, standing, complete, now }: GuardContext,
): GuardPlan<Item> {
  if (!complete) return { proceed: [], hold: [...losses], reason: "the run was not complete" };
  const isDue = ({ heldSince }: Loss): boolean => heldSince !== null && isADayLater(heldSince, now);
  const recent = losses.filter((loss) => !isDue(loss));
  const count = standing + recent.filter((loss) => loss.counts).length;
  if (!tripsGuard(count, sitePages)) return { proceed: [...losses], hold: [], reason: "few enough to be deliberate" };
  return { proceed: losses.filter(isDue), hold: recent, reason: `${count} of ${sitePages} pages would go at once` };
}
