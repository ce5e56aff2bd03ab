// Filters that a listing lets its visitors mix without end, in its query or as segments of its path.

import { pathOf, withoutQuery } from "../site/url.js";
import { TextTable } from "../text-table.js";

interface Filtered {
  /** The listing, as a URL. */
  base: string;
  filters: string[];
  inPath: boolean;
}

interface Listing {
  /** How many different ones it has shown. */
  filters: number;
  shapes: number;
  mixes: number;
  /** Pages since one of them led to a new URL outside the listing. */
  dry: number;
}

const PAGING = /^(?:page|paged|p|pg|start|offset|from|skip|limitstart)=\d+$/i;
const DRY_PAGES = 50;
const LEAST_SHAPES = 4;
/** More distinct segments than this are the names of pages. */
const MOST_PATH_FILTERS = 200;

/** Paging is no filter. A list of values counts as one filter for each. */
function filteredOf(url: string): Filtered {
  const path = withoutQuery(url);
  if (path === url) {
    const top = url.indexOf("/", url.indexOf("/", 8) + 1) + 1 || url.length;
    return { base: url.slice(0, top), filters: url.slice(top).split("/").filter(Boolean), inPath: true };
  }
  const pairs = url
    .slice(path.length + 1)
    .split("&")
    .filter((pair) => !PAGING.test(pair));
  const filters = pairs.flatMap((pair) => {
    const [name, values = ""] = pair.split("=", 2);
    return values.split(/,|%2C|\||%7C|\+/).map((value) => `${name}=${value}`);
  });
  return { base: `${path}?`, filters, inPath: false };
}

export class FacetWatch {
  /** Null for a folder that has turned out to hold ordinary pages. */
  readonly #listings = new Map<string, Listing | null>();
  // Each text in these begins with its listing's base.
  /** For each filter, the places at which it has stood, as bits. */
  readonly #places = new TextTable();
  readonly #shapes = new TextTable();
  readonly #mixes = new TextTable();

  visited(url: string, discovered: readonly string[]): void {
    const { base, filters, inPath } = filteredOf(url);
    const known = this.#listings.get(base);
    if (filters.length === 0 || known === null) return;
    const listing = known ?? { filters: 0, shapes: 0, mixes: 0, dry: 0 };
    filters.forEach((filter, place) => {
      const places = this.#places.get(base + filter);
      if (places === 0) listing.filters++;
      this.#places.set(base + filter, places | (1 << place));
    });
    const shape = inPath ? filters.length : filters.map((filter) => filter.split("=", 1)).sort();
    if (this.#shapes.count(base + shape) === 1) listing.shapes++;
    if (this.#mixes.count(base + filters) === 1) listing.mixes++;
    listing.dry = discovered.every((other) => other.startsWith(base)) ? listing.dry + 1 : 0;
    // A segment stands twice in one path in a tree of folders, and never among filters.
    const isOrdinary = inPath && (new Set(filters).size < filters.length || listing.filters > MOST_PATH_FILTERS);
    this.#listings.set(base, isOrdinary ? null : listing);
  }

  /** The exclude pattern, if the URL is one more mix of known filters where the mixes have stopped leading anywhere. */
  patternFor(url: string, foundOn: string | undefined, wasMix: boolean): string | null {
    const { base, filters, inPath } = filteredOf(url);
    const listing = foundOn?.startsWith(base) && this.#listings.get(base);
    if (!listing) return null;
    const pattern = `${pathOf(base)}*${inPath ? "/*/*" : url.includes("&") ? "&*" : ""}`;
    if (wasMix) return pattern;
    if (listing.dry < DRY_PAGES || listing.shapes < LEAST_SHAPES) return null;
    if (filters.length < 2 || listing.mixes < 100 + 4 * listing.filters) return null;
    // Versions, languages and page names also mix, but each keeps to its own place in the path.
    const isMixed = (places: number): boolean => (inPath ? places & (places - 1) : places) !== 0;
    return filters.every((filter) => isMixed(this.#places.get(base + filter))) ? pattern : null;
  }
}
