// Filters that a listing lets its visitors mix without end, in its query or as segments of its path.
import { pathOf, withoutQuery } from "../site/url.js";

interface Filtered {
  /** The listing, as a URL. */
  base: string;
  filters: string[];
  inPath: boolean;
}

interface Listing {
  /** For each filter, the places at which it has stood, as bits. */
  places: Map<string, number>;
  shapes: Set<string>;
  mixes: Set<string>;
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

  visited(url: string, discovered: readonly string[]): void {
    const { base, filters, inPath } = filteredOf(url);
    const known = this.#listings.get(base);
    if (filters.length === 0 || known === null) return;
    const listing = known ?? { places: new Map(), shapes: new Set(), mixes: new Set(), dry: 0 };
    filters.forEach((filter, place) => {
      listing.places.set(filter, (listing.places.get(filter) ?? 0) | (1 << place));
    });
    listing.shapes.add(
      inPath
        ? String(filters.length)
        : filters
            .map((filter) => filter.split("=", 1))
            .sort()
            .join(),
    );
    listing.mixes.add(filters.join());
    listing.dry = discovered.every((other) => other.startsWith(base)) ? listing.dry + 1 : 0;
    // A segment stands twice in one path in a tree of folders, and never among filters.
    const isOrdinary = inPath && (new Set(filters).size < filters.length || listing.places.size > MOST_PATH_FILTERS);
    this.#listings.set(base, isOrdinary ? null : listing);
  }

  /** The exclude pattern, if the URL is one more mix of known filters where the mixes have stopped leading anywhere. */
  patternFor(url: string, foundOn: string | undefined, wasMix: boolean): string | null {
    const { base, filters, inPath } = filteredOf(url);
    const listing = foundOn?.startsWith(base) && this.#listings.get(base);
    if (!listing) return null;
    const pattern = `${pathOf(base)}*${inPath ? "/*/*" : url.includes("&") ? "&*" : ""}`;
    if (wasMix) return pattern;
    if (listing.dry < DRY_PAGES || listing.shapes.size < LEAST_SHAPES) return null;
    if (filters.length < 2 || listing.mixes.size < 100 + 4 * listing.places.size) return null;
    // Versions, languages and page names also mix, but each keeps to its own place in the path.
    const hasMoved = (places = 0): boolean => (places & (places - 1)) !== 0;
    if (!filters.every((filter) => (inPath ? hasMoved(listing.places.get(filter)) : listing.places.has(filter))))
      return null;
    return pattern;
  }
}
