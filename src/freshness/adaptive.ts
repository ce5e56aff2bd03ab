// Which pages to look at between full runs. bench/scenarios/adaptive-simulation.js is where the constants come from.
import { DAY_MS } from "./guard.js";
import type { UrlRecord } from "./record.js";

export type ChangeHistory = Pick<UrlRecord, "watchedSince" | "edits" | "checkedAt">;

/** Before anything is seen of a page, it counts as having had this many edits in this many days. */
const PRIOR_EDITS = 0.4;
const PRIOR_DAYS = 4;
/** Older evidence fades, so that a page can change its habits. */
const WINDOW_DAYS = 180;
/** A request that is less likely than this to find anything is not worth making, whatever the budget. */
const LEAST_CHANCE = 0.005;

function watchedDays({ watchedSince, checkedAt }: Omit<ChangeHistory, "edits">): number {
  return Math.max(0, (checkedAt ?? 0) - (watchedSince ?? checkedAt ?? 0)) / DAY_MS;
}

/** Edits a day. A check that finds no change needs no write but its time. */
function changeRate(history: ChangeHistory): number {
  return (history.edits + PRIOR_EDITS) / (watchedDays(history) + PRIOR_DAYS);
}

/** The history once a check at `now` has found a change. */
export function afterChange(history: ChangeHistory, now: number): Pick<ChangeHistory, "watchedSince" | "edits"> {
  // One change may hide several edits: for a Poisson process, this many on average.
  const expected = (changeRate(history) * Math.max(now - (history.checkedAt ?? now), 1)) / DAY_MS;
  const edits = history.edits + expected / -Math.expm1(-expected);
  const days = watchedDays({ watchedSince: history.watchedSince ?? history.checkedAt, checkedAt: now });
  const kept = Math.min(1, WINDOW_DAYS / days);
  return { edits: edits * kept, watchedSince: Math.round(now - days * kept * DAY_MS) };
}

/** How a sitemap's lastmod has compared with what requests then found. */
export interface LastmodRecord {
  /** It moved, and the page had changed. */
  hits: number;
  /** It moved, and the page had not. */
  falseAlarms: number;
  /** The page changed, and it had not moved. */
  misses: number;
}

export const UNTRIED: LastmodRecord = { hits: 0, falseAlarms: 0, misses: 0 };
const REMEMBERED_OUTCOMES = 200;

export function afterOutcome(record: LastmodRecord, moved: boolean, changed: boolean): LastmodRecord {
  if (!moved && !changed) return record;
  const fade = 1 - 1 / REMEMBERED_OUTCOMES;
  return {
    hits: record.hits * fade + Number(moved && changed),
    falseAlarms: record.falseAlarms * fade + Number(moved && !changed),
    misses: record.misses * fade + Number(!moved && changed),
  };
}

export function judgeLastmod({
  hits,
  falseAlarms,
  misses,
}: LastmodRecord): "true" | "always moves" | "never moves" | "untried" {
  if (falseAlarms >= 10 && hits < falseAlarms / 4) return "always moves";
  if (misses >= 3 && misses > hits) return "never moves";
  return hits >= 3 ? "true" : "untried";
}

type Watched = ChangeHistory & Pick<UrlRecord, "depth" | "finds" | "lastmod" | "lastmodSeen" | "lastmodIsDay">;

export function lastmodMoved({ lastmod, lastmodSeen }: Watched): boolean {
  return lastmod !== null && lastmod !== lastmodSeen;
}

/** The share of a page's edits that its sitemap entry would not announce. */
function unannounced(page: Watched, record: LastmodRecord, now: number): number {
  // A date without a time hides further edits on that day, in any time zone.
  const blind = page.lastmod === null || (page.lastmodIsDay && now - page.lastmod < 2 * DAY_MS);
  if (blind || judgeLastmod(record) === "always moves") return 1;
  return (record.misses + 1) / (record.hits + record.misses + 2);
}

/** Pages near a start URL matter more, and most of all those on which new links appear. */
function importance({ depth, finds, edits }: Watched): number {
  return (1 + 1 / (1 + (depth ?? 3))) * (1 + (20 * Math.min(finds, edits)) / (edits + 1));
}

/**
 * The pages most worth a request now, best first. The mean wait of an edit is least when pages are visited in
 * proportion to the square root of their rates, which ranking by rate times age squared brings about.
 */
export function chooseRevisits<Page extends Watched>(
  pages: Iterable<Page>,
  budget: number,
  record: LastmodRecord,
  now: number,
): Page[] {
  const candidates: { page: Page; gain: number }[] = [];
  for (const page of budget >= 1 ? pages : []) {
    const days = (now - (page.checkedAt ?? 0)) / DAY_MS;
    const expected = changeRate(page) * days * unannounced(page, record, now) * importance(page);
    if (expected >= LEAST_CHANCE) candidates.push({ page, gain: expected * days });
  }
  return candidates
    .sort((a, b) => b.gain - a.gain)
    .slice(0, Math.floor(budget))
    .map(({ page }) => page);
}

/** Requests that adaptive runs may still make. It fills at the daily rate, and never holds more than a day's worth. */
export interface Credit {
  requests: number;
  at: number;
}

export function creditAt(credit: Credit | undefined, requestsPerDay: number, now: number): number {
  return Math.min(
    requestsPerDay,
    credit ? credit.requests + (requestsPerDay * Math.max(0, now - credit.at)) / DAY_MS : Infinity,
  );
}
