import type { SearchSettings } from "../site/search-settings.js";

export interface SearchSite {
  id: number;
  name: string;
  /** Changes whenever the site's index does. */
  version: number;
  /** The path that sections lie below: "/" by default. */
  folder?: string;
  /** What a best bet's path is relative to. */
  origin?: string | undefined;
  settings?: SearchSettings | undefined;
}

/**
 * By name: `site`, `section` (the first folder below the site's own), `language`, `type` (`html`, `pdf`, ...), `date`,
 * or a custom field. A page must have one of the values under every name, and none of those that start with "-".
 * A date is a year, a month, a day, or a range such as `2024-01..2024-06`, open at either end.
 */
export type Filters = Record<string, string[]>;

export interface SearchRequest {
  query: string;
  /** Hits to return: 10 by default, 0 for counts alone. */
  limit?: number;
  offset?: number;
  filters?: Filters;
  /** The filters to count values of; `*` stands for all that the sites have. */
  facets?: string[];
  /** `date`: newest first. */
  sort?: "relevance" | "date";
  /** An empty query finds nothing, unless this or a filter is set: then it finds every page. */
  browse?: boolean;
}

export interface Hit {
  site: string;
  /** Without a fragment: `section.anchor` has it. */
  url: string;
  title: string;
  /** Plain text. */
  snippet: string;
  /** `[start, end]` offsets into the snippet, in UTF-16 units, in order and apart. */
  highlights: [number, number][];
  /** Where in the page the match is, or null when it is at the top. */
  section: { heading: string; anchor: string | null } | null;
  /** Like `highlights`, into the title and the section's heading. */
  titleHighlights?: [number, number][];
  headingHighlights?: [number, number][];
  /** The page's value or values for each filter that it has, `site` and `date` aside. */
  fields?: Record<string, string[]>;
  /** `YYYY-MM-DD`. */
  date?: string;
  image?: string;
  /** The owner has pinned this hit to the query. */
  bestBet?: boolean;
}

export interface FacetValue {
  value: string;
  count: number;
}

export interface SearchResult {
  query: string;
  /** Matching pages. Paging reaches every one of them. */
  total: number;
  hits: Hit[];
  /** The query with its spelling mended. It is set when the query as typed finds nothing: the hits are then for this. */
  didYouMean?: string;
  /** For each filter asked for, its commonest values among the matches, counted as if it were not itself applied. */
  facets?: Record<string, FacetValue[]>;
}

export interface Suggestions {
  query: string;
  /** Whole queries that complete or mend this one, best first. Each finds at least one page. */
  suggestions: string[];
}
