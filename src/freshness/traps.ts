// Endless sets of URLs, told from large ones by whether they still lead to anything new.
import { mayBeInSeries, pathOf, withoutQuery } from "../site/url.js";
import { DAY_MS } from "./guard.js";

export interface Trap {
  kind: "repeating path" | "endless calendar" | "endless series" | "facet combinations";
  /** The exclude pattern that would end it. */
  exclude: string;
}

export interface Yield {
  url: string;
  /** Equal for pages that differ only in numbers and dates. */
  gist: number | null;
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

interface Facets {
  values: Set<string>;
  shapes: Set<string>;
  combinations: Set<string>;
  /** Pages since one of them led to a new URL on another path. */
  dry: number;
}

const YEAR_MS = 366 * DAY_MS;
const MOST_SEGMENTS = 24;
const BARREN_QUERY_PAGES = 100;
const BARREN_PATH_PAGES = 1_000;
const DRY_PAGES = 20_000;
const FUTURE_YEARS = 10;
const PAGING = /^(?:page|paged|p|pg|start|offset|from|skip|limitstart)=\d+$/i;
const NO_TRAIL: Trail = { barren: 0, dry: 0, anchor: null };
const YEAR = "(19\\d\\d|2[01]\\d\\d)";
const MONTH_NAMES = "janfebmaraprmayjunjulaugsepoctnovdec";
const DATE_IN_URL = new RegExp(
  `(?<!\\d)${YEAR}(?:[-/_.](\\d\\d?|[a-z]{3,9})(?:[-/_.](\\d\\d?))?|(0\\d|1[0-2])([0-3]\\d)?)(?=/?(?:$|[?&]|\\.\\w+$))`,
  "i",
);

/** The date that a URL ends in, or has among its parameters. An article's, with a slug after the date, has none. */
export function dateIn(url: string): number | null {
  const path = pathOf(url);
  if (!/19\d\d|2[01]\d\d/.test(path)) return null;
  const parameter = (names: string): string | undefined =>
    new RegExp(`[?&]\\w*(?:${names})=(\\d+)(?:&|$)`, "i").exec(path)?.[1];
  const [, year = parameter("year|yr|\\by"), month, day, compactMonth, compactDay] = DATE_IN_URL.exec(path) ?? [];
  const written = month ?? compactMonth ?? parameter("month|mo|\\bm");
  const number = Number(written) || MONTH_NAMES.indexOf(written?.slice(0, 3).toLowerCase() ?? "?") / 3 + 1;
  if (year?.length !== 4 || !Number.isInteger(number) || number < 1 || number > 12) return null;
  return Date.UTC(Number(year), number - 1, Number(day ?? compactDay ?? 1));
}

/** All dated URLs are one family, since a calendar's months, weeks and days lead to each other. */
function familyOf(url: string): string | null {
  if (!mayBeInSeries(url)) return null;
  return dateIn(url) === null ? pathOf(url).replace(/-?\d+/g, "*") : "dated";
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

/** A query's filters, paging aside. A list of values counts as one filter for each. */
function filtersOf(url: string): string[] {
  const pairs = url.includes("?") ? url.slice(url.indexOf("?") + 1).split("&") : [];
  return pairs
    .filter((pair) => !PAGING.test(pair))
    .flatMap((pair) => {
      const [name, values = ""] = pair.split("=", 2);
      return values.split(/,|%2C|\||%7C|\+/).map((value) => `${name}=${value}`);
    });
}

/** Learns from each visited page, and judges URLs that have never been fetched. */
export class TrapWatch {
  readonly #trails = new Map<string, Trail>();
  readonly #gists = new Set<string>();
  readonly #facets = new Map<string, Facets>();

  visited({ url, gist, discovered }: Yield, foundOn: string | undefined): void {
    this.#noteFacets(url, discovered);
    const family = familyOf(url);
    if (family === null || discovered.some((other) => familyOf(other) !== family)) return;
    const isNovel = this.#gists.size < this.#gists.add(`${gist} ${family}`).size;
    // Only a page that led to others can be on the way to a trap.
    if (discovered.length === 0) return;
    const before = (foundOn && familyOf(foundOn) === family && this.#trails.get(foundOn)) || NO_TRAIL;
    const anchor = isNovel ? dateIn(url) : (before.anchor ?? dateIn(foundOn ?? url) ?? dateIn(url));
    this.#trails.set(url, { barren: isNovel ? 0 : before.barren + 1, dry: before.dry + 1, anchor });
  }

  judge(url: string, foundOn: string | undefined, now: number): Trap | null {
    const trail = foundOn === undefined ? undefined : this.#trails.get(foundOn);
    return repeatingPath(url) ?? (trail && this.#series(url, trail, now)) ?? this.#combinations(url, foundOn);
  }

  #series(url: string, { barren, dry, anchor }: Trail, now: number): Trap | null {
    const date = dateIn(url);
    const tooFar =
      date !== null &&
      ((barren > 0 && Math.abs(date - (anchor ?? date)) > YEAR_MS) || date > now + FUTURE_YEARS * YEAR_MS);
    if (tooFar) return { kind: "endless calendar", exclude: seriesPattern(url) };
    const endless = dry >= DRY_PAGES || barren >= (url.includes("?") ? BARREN_QUERY_PAGES : BARREN_PATH_PAGES);
    return endless ? { kind: "endless series", exclude: seriesPattern(url) } : null;
  }

  #noteFacets(url: string, discovered: readonly string[]): void {
    const filters = filtersOf(url).sort();
    if (filters.length === 0) return;
    const path = withoutQuery(url);
    const facets = this.#facets.get(path) ?? { values: new Set(), shapes: new Set(), combinations: new Set(), dry: 0 };
    this.#facets.set(path, facets);
    for (const filter of filters) facets.values.add(filter);
    facets.shapes.add(filters.map((filter) => filter.split("=", 1)).join());
    facets.combinations.add(
      url
        .split(/[?&]/)
        .filter((pair) => !PAGING.test(pair))
        .join(),
    );
    facets.dry = discovered.some((other) => withoutQuery(other) !== path) ? 0 : facets.dry + 1;
  }

  /** Filters in many mixes, far more than there are values, that have stopped leading anywhere. */
  #combinations(url: string, foundOn: string | undefined): Trap | null {
    const path = withoutQuery(url);
    const facets = foundOn && withoutQuery(foundOn) === path ? this.#facets.get(path) : undefined;
    if (!facets || facets.dry < 50 || facets.shapes.size < 4) return null;
    const filters = filtersOf(url);
    const isMix = filters.length > 1 && filters.every((filter) => facets.values.has(filter));
    if (!isMix || facets.combinations.size < 100 + 4 * facets.values.size) return null;
    return { kind: "facet combinations", exclude: `${pathOf(path)}?*${url.includes("&") ? "&*" : ""}` };
  }
}
