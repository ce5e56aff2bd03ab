import { messageOf, UsageError } from "../errors.js";
import { DAY_MS } from "../freshness/guard.js";
import { normalizeUrl } from "../site/url.js";
import { addTallies, type CountKind, commonest, dailyTotals, hasPage, type Tally, TOTAL } from "../store/analytics.js";
import type { Sql } from "../store/sql.js";
import type { Directory } from "./directory.js";

export const KEPT_DAYS = 90;
/** For each site, day and kind. */
export const KEPT_SUBJECTS = 1_000;
const KEPT_QUERY_CHARS = 100;
/** How long a query waits for the next keystroke, and how often counts are written. */
const SETTLE_MS = 3_000;
const MOST_TYPISTS = 10_000;

export interface CountedQuery {
  site: readonly string[];
  query: string;
  found: boolean;
  /** Tells apart the clients that search at every keystroke. It is held in memory for moments, and never stored. */
  typist?: string;
}

export interface ReportOptions {
  site?: string;
  /** Today and the days before it, in UTC: 30 by default. */
  days?: number;
  /** The length of each list: 20 by default. */
  limit?: number;
}

export interface QueryReport {
  site: string;
  /** Every day of the period, oldest first. */
  days: { day: string; queries: number; withoutResults: number; clicks: number }[];
  queries: { query: string; count: number }[];
  withoutResults: { query: string; count: number }[];
  clicks: { url: string; count: number }[];
}

interface Asked {
  siteIds: number[];
  query: string;
  found: boolean;
  at: number;
}

function dayOf(ms: number): string {
  return new Date(ms).toISOString().slice(0, 10);
}

function subjectOf(query: string): string {
  const words = query
    .normalize()
    .toLowerCase()
    .replace(/[\s\p{Cc}]+/gu, " ");
  return words.trim().slice(0, KEPT_QUERY_CHARS).trimEnd().toWellFormed();
}

/** A query that may yet be typed on. `longest` is how it read before any deleting. */
interface Typing extends Asked {
  longest: Asked;
}

/** What a typist's next query makes of the one before: which of them is now final, and which may still change. */
function fold(earlier: Typing | undefined, asked: Asked): { final?: Asked; open?: Typing } {
  const open = { ...asked, longest: asked };
  // Decomposed, as a Hangul syllable grows letter by letter.
  const [before = "", after = ""] = [earlier?.query.normalize("NFD"), asked.query.normalize("NFD")];
  if (!earlier || asked.at - earlier.at >= SETTLE_MS || before === after) return { final: earlier, open };
  if (after.startsWith(before)) return { open };
  if (!before.startsWith(after)) return { final: earlier, open };
  // Deleting a little mends a query. Deleting it all gives up on one, which is just what the owner wants to hear of.
  return after.length > 1 ? { open: { ...asked, longest: earlier.longest } } : { final: earlier.longest };
}

function checkRange(name: string, value: number, most: number): void {
  if (!Number.isInteger(value) || value < 1 || value > most) {
    throw new UsageError(`${name}: give a whole number from 1 to ${most}.`);
  }
}

/** Counts in memory and writes in the background, so that no search waits on the writer. */
export class Analytics {
  readonly #sql: Sql;
  readonly #directory: Directory;
  readonly #now: () => number;
  /** Each typist's latest query, oldest first. */
  readonly #typing = new Map<string, Typing>();
  readonly #tallies = new Map<string, Tally>();
  #timer: NodeJS.Timeout | undefined;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(sql: Sql, directory: Directory, now: () => number) {
    this.#sql = sql;
    this.#directory = directory;
    this.#now = now;
  }

  /** Counts a query once for each site that it searched. */
  async countQuery({ site, query, found, typist }: CountedQuery): Promise<void> {
    const asked = { siteIds: await this.#idsOf(site), query, found, at: this.#now() };
    if (asked.siteIds.length === 0) return;
    this.#writeSoon();
    if (typist === undefined) return this.#settle(asked);
    const key = `${asked.siteIds} ${typist}`;
    const { final, open } = fold(this.#typing.get(key), asked);
    this.#typing.delete(key);
    if (final) this.#settle(final);
    if (open && this.#typing.size < MOST_TYPISTS) this.#typing.set(key, open);
    else if (open) this.#settle(open);
  }

  /** Counts a click for those of the sites that have this page. */
  async countClick({ site, url }: { site: readonly string[]; url: string }): Promise<void> {
    const page = normalizeUrl(url);
    if (!page) return;
    for (const siteId of await this.#idsOf(site)) {
      if (await hasPage(this.#sql, siteId, page)) this.#add(siteId, dayOf(this.#now()), "click", page);
    }
    this.#writeSoon();
  }

  async report({ site, days = 30, limit = 20 }: ReportOptions = {}): Promise<QueryReport> {
    checkRange("days", days, KEPT_DAYS);
    checkRange("limit", limit, KEPT_SUBJECTS);
    const { name, stored } = await this.#directory.one(site);
    await this.#flush();
    const siteId = stored?.id ?? 0;
    const start = this.#now() - (days - 1) * DAY_MS;
    const totals = await dailyTotals(this.#sql, siteId, dayOf(start));
    const total = (day: string, kind: CountKind) => totals.find((row) => row.day === day && row.kind === kind)?.count;
    const top = (kind: CountKind) => commonest(this.#sql, siteId, dayOf(start), kind, limit);
    return {
      site: name,
      days: Array.from({ length: days }, (_, index) => dayOf(start + index * DAY_MS)).map((day) => ({
        day,
        queries: total(day, "query") ?? 0,
        withoutResults: total(day, "miss") ?? 0,
        clicks: total(day, "click") ?? 0,
      })),
      queries: (await top("query")).map(({ subject, count }) => ({ query: subject, count })),
      withoutResults: (await top("miss")).map(({ subject, count }) => ({ query: subject, count })),
      clicks: (await top("click")).map(({ subject, count }) => ({ url: subject, count })),
    };
  }

  async close(): Promise<void> {
    await this.#flush(Number.POSITIVE_INFINITY);
    clearTimeout(this.#timer);
  }

  async #idsOf(names: readonly string[]): Promise<number[]> {
    return (await this.#directory.all()).flatMap(({ name, stored }) =>
      stored && names.includes(name) ? stored.id : [],
    );
  }

  #settle({ siteIds, query, found, at }: Asked): void {
    const subject = subjectOf(query);
    const day = dayOf(at);
    for (const siteId of subject ? siteIds : []) {
      this.#add(siteId, day, "query", subject);
      if (!found) this.#add(siteId, day, "miss", subject);
    }
  }

  #add(siteId: number, day: string, kind: CountKind, subject: string): void {
    const key = `${siteId} ${day} ${kind}`;
    const tally = this.#tallies.get(key) ?? { siteId, day, kind, counts: new Map<string, number>() };
    this.#tallies.set(key, tally);
    const { counts } = tally;
    for (const each of counts.has(subject) || counts.size <= KEPT_SUBJECTS ? [TOTAL, subject] : [TOTAL]) {
      counts.set(each, (counts.get(each) ?? 0) + 1);
    }
  }

  /** One write at a time: while the writer is busy, counts add up in memory and no queue grows. */
  #writeSoon(): void {
    this.#timer ??= setTimeout(async () => {
      await this.#flush();
      this.#timer = undefined;
      if (this.#typing.size + this.#tallies.size > 0) this.#writeSoon();
    }, SETTLE_MS).unref();
  }

  async #flush(settledBy = this.#now() - SETTLE_MS): Promise<void> {
    for (const [key, asked] of this.#typing) {
      if (asked.at > settledBy) break;
      this.#typing.delete(key);
      this.#settle(asked);
    }
    if (this.#tallies.size > 0) {
      const firstDay = dayOf(this.#now() - (KEPT_DAYS - 1) * DAY_MS);
      const statements = addTallies([...this.#tallies.values()], KEPT_SUBJECTS, firstDay);
      this.#tallies.clear();
      // A full disk costs these counts, and must not cost the server.
      this.#writing = this.#sql.write(statements).catch(messageOf);
    }
    await this.#writing;
  }
}
