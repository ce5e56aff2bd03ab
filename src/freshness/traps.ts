// Endless sets of URLs, told from large ones by whether they still lead to anything new.

import { mayBeInSeries, pathOf, withoutQuery } from "../site/url.js";
import { TextTable } from "../text-table.js";
import { FacetWatch } from "./facets.js";
import { DAY_MS } from "./guard.js";

export interface Trap {
  kind: "repeating path" | "endless calendar" | "endless series" | "endless copies" | "facet combinations";
  /** The exclude pattern that would end it. */
  exclude: string;
}

export interface Yield {
  url: string;
  /** Equal for pages that differ only in numbers and dates. */
  gist: number | null;
  fingerprint: string | null;
  foundOn: string | undefined;
  /** The URLs that the run first met on this page. */
  discovered: readonly string[];
}

/** How far the walk has come, inside one family of URLs, since a page that had something new. */
interface Trail {
  /** Pages in a row with no new kind of text and no new link out of the family. */
  barren: number;
  /** Pages in a row with no new link out of the family. */
  dry: number;
  /** The date of the last page that was not barren. */
  anchor: number | null;
}

const YEAR_MS = 366 * DAY_MS;
const MOST_SEGMENTS = 24;
const BARREN_QUERY_PAGES = 100;
const BARREN_PATH_PAGES = 1_000;
/** A real archive has gaps, but not so many empty pages. */
const BARREN_DATES = 50;
const MOST_UNSTUDIED = 20_000;
const COPIES_IN_A_ROW = 50;
const DRY_PAGES = 20_000;
const FUTURE_YEARS = 10;
const NO_TRAIL: Trail = { barren: 0, dry: 0, anchor: null };
const YEAR = "(19\\d\\d|2[01]\\d\\d)";
const MONTH_NAMES = "janfebmaraprmayjunjulaugsepoctnovdec";
const DATE_IN_URL = new RegExp(
  `(?<!\\d)${YEAR}(?:[-/_.](?:w|week[-/]?)(\\d\\d?)|[-/_.](\\d\\d?|[a-z]{3,9})(?:[-/_.](\\d\\d?))?|(0\\d|1[0-2])([0-3]\\d))(?=/?(?:$|[?&]|\\.\\w+$))`,
  "i",
);

/** The date that a URL ends in, or has among its parameters. An article's, with a slug after the date, has none. */
export function dateIn(url: string): number | null {
  const path = pathOf(url);
  const parameter = (names: string): string | undefined =>
    new RegExp(`[?&]\\w*(?:${names})=(\\d+)(?:&|$)`, "i").exec(path)?.[1];
  const stamp = /=\d{9}/.test(path) && parameter("time|date|day|\\bts?|stamp|start|from");
  if (stamp && stamp.length >= 9) return Number(stamp) * (stamp.length > 10 ? 1 : 1000);
  if (!/19\d\d|2[01]\d\d/.test(path)) return null;
  const [, year = parameter("year|yr|\\by"), week = parameter("week|\\bw"), month, day, compactMonth, compactDay] =
    DATE_IN_URL.exec(path) ?? [];
  if (year?.length !== 4) return null;
  if (week) return Date.UTC(Number(year), 0, Number(week) * 7 - 3);
  const written = month ?? compactMonth ?? parameter("month|mo|\\bm");
  const number = Number(written) || MONTH_NAMES.indexOf(written?.slice(0, 3).toLowerCase() ?? "?") / 3 + 1;
  if (!Number.isInteger(number) || number < 1 || number > 12) return null;
  return Date.UTC(Number(year), number - 1, Number(day ?? compactDay ?? 1));
}

/** All dated URLs are one family, since a calendar's months, weeks and days lead to each other. */
function familyOf(url: string): string | null {
  if (!mayBeInSeries(url)) return null;
  if (dateIn(url) !== null) return "dated";
  return pathOf(url)
    .replace(/=[^&]*/g, "=")
    .replace(/-?\d+/g, "*");
}

/** From the URL's first number on. */
function seriesPattern(url: string): string {
  const path = pathOf(url);
  return `${path.slice(0, DATE_IN_URL.exec(path)?.index ?? path.search(/-?\d+\D*$/)).replace(/=\d.*/, "=")}*`;
}

export function repeatingPath(url: string): Trap | null {
  const path = withoutQuery(pathOf(url));
  const segments = path.split("/");
  if (segments.length <= MOST_SEGMENTS && new Set(segments).size > segments.length - 2) return null;
  const repeated = segments.length <= MOST_SEGMENTS && /((?:\/[^/]+){1,4}?)\1\1(?=\/|$)/.exec(path)?.[1];
  if (repeated && !/^[/\d]+$/.test(repeated)) return { kind: "repeating path", exclude: `*${repeated.repeat(2)}*` };
  const often = segments.find((name) => /\D/.test(name) && segments.filter((other) => other === name).length > 4);
  if (often) return { kind: "repeating path", exclude: `*/${often}/*${often}/*` };
  if (segments.length <= MOST_SEGMENTS) return null;
  return { kind: "repeating path", exclude: `${segments.slice(0, 2).join("/")}${"/*".repeat(8)}` };
}

/** Any URL with this one's last parameter, or as deep as it is. */
function copiesPattern(url: string): string {
  const parameter = /[?&]([^=&]*=)[^&]*$/.exec(url)?.[1];
  const [, top, ...below] = pathOf(url).split("/");
  return parameter ? `*${parameter}*` : `/${top}${"/*".repeat(Math.max(1, below.length - 1))}`;
}

/** Learns from each visited page, and judges URLs that have never been fetched. */
export class TrapWatch {
  readonly #trails = new Map<string, Trail>();
  readonly #gists = new TextTable();
  readonly #facets = new FacetWatch();
  readonly #contents = new TextTable();
  /** Pages that repeat an earlier one, and yet lead to new URLs. */
  readonly #copies = new Set<string>();
  readonly #unstudied: Yield[] = [];
  #copiesInARow = 0;
  #barrenDates = 0;

  /** A recrawl that meets no new URL has nothing to judge, so pages are studied only once that is needed. */
  visited(page: Yield): void {
    if (this.#unstudied.push(page) >= MOST_UNSTUDIED) this.#catchUp();
  }

  #catchUp(): void {
    for (const page of this.#unstudied.splice(0)) this.#study(page);
  }

  #study({ url, gist, fingerprint, discovered, foundOn }: Yield): void {
    if (fingerprint === null) return;
    if (this.#contents.count(fingerprint) === 1) this.#copiesInARow = 0;
    else if (discovered.length > 0) {
      this.#copies.add(url);
      this.#copiesInARow++;
    }
    this.#facets.visited(url, discovered);
    const family = familyOf(url);
    if (family === null || discovered.some((other) => familyOf(other) !== family)) return;
    const isNovel = this.#gists.count(`${gist} ${family}`) === 1;
    if (family === "dated" && !isNovel) this.#barrenDates++;
    // Only a page that led to others can be on the way to a trap.
    if (discovered.length === 0) return;
    const before = (foundOn && familyOf(foundOn) === family && this.#trails.get(foundOn)) || NO_TRAIL;
    const anchor = isNovel ? dateIn(url) : (before.anchor ?? dateIn(foundOn ?? url) ?? dateIn(url));
    this.#trails.set(url, { barren: isNovel ? 0 : before.barren + 1, dry: before.dry + 1, anchor });
  }

  /** `reason` is the URL's stored one. Limits that depend on the order of a run do not move from one run to the next. */
  judge({ url, reason }: { url: string; reason: string }, foundOn: string | undefined, now: number): Trap | null {
    this.#catchUp();
    const trail = foundOn === undefined ? undefined : this.#trails.get(foundOn);
    const isCopy =
      foundOn !== undefined &&
      (this.#copiesInARow >= COPIES_IN_A_ROW || reason.includes("(endless copies)")) &&
      this.#copies.has(foundOn);
    if (isCopy) return repeatingPath(url) ?? { kind: "endless copies", exclude: copiesPattern(url) };
    const facets = this.#facets.patternFor(url, foundOn, reason.includes("(facet combinations)"));
    if (facets) return { kind: "facet combinations", exclude: facets };
    return repeatingPath(url) ?? (trail ? this.#series(url, trail, now) : null);
  }

  #series(url: string, { barren, dry, anchor }: Trail, now: number): Trap | null {
    const date = dateIn(url);
    const tooFar =
      date !== null &&
      ((barren > 0 && this.#barrenDates >= BARREN_DATES && Math.abs(date - (anchor ?? date)) > YEAR_MS) ||
        date > now + FUTURE_YEARS * YEAR_MS);
    if (tooFar) return { kind: "endless calendar", exclude: seriesPattern(url) };
    const endless = dry >= DRY_PAGES || barren >= (url.includes("?") ? BARREN_QUERY_PAGES : BARREN_PATH_PAGES);
    return endless ? { kind: "endless series", exclude: seriesPattern(url) } : null;
  }
}
