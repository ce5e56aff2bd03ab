export interface SearchSite {
  id: number;
  name: string;
  /** Changes whenever the site's index does. */
  version: number;
}

export interface SearchRequest {
  query: string;
  /** Hits to return: 10 by default. */
  limit?: number;
  offset?: number;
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
}

export interface SearchResult {
  query: string;
  /** Matching pages. Paging reaches every one of them. */
  total: number;
  hits: Hit[];
}
