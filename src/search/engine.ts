/** A condition on a page's terms, which are already analysed. `any` and `all` are never empty. */
export type Clause =
  | string
  /** Terms in a row, in either field of the entry unless one is named. */
  | { phrase: string[]; field?: "text" | "extra" }
  | { any: Clause[] }
  | { all: Clause[] }
  | { keep: Clause; without: Clause };

/** Adds `weight` to the score of matching pages that also meet this clause, by their own terms or their in-links'. */
export interface Boost {
  clause: Clause;
  on: "page" | "inlinks";
  weight: number;
}

export interface Retrieval {
  /** Alone decides which pages count. */
  match: Clause;
  boosts: Boost[];
  /** How many matching pages the engine should be ready to score. Past that it may favour those with low ids. */
  effort: number;
  limit: number;
}

export interface Candidates {
  total: number;
  /** Best first, by BM25 scaled to at most 1, plus boosts. The same for the same index and retrieval. */
  ids: number[];
}

export interface SiteStatistics {
  pages: number;
  words: number;
  stemmings: string[];
}

/** What final ranking knows of a page. The digests come back as they were put. */
export interface Profile {
  id: number;
  words: number;
  digest: Uint8Array;
  depth: number | null;
  inlinks: number | null;
  inlinkDigest: Uint8Array | null;
}

/** Finds pages by their terms. Analysis, final ranking and snippets are not its business. */
export interface Engine {
  /** All zero for a site that has no index. Only a site with pages may be asked anything else. */
  statistics(siteId: number): Promise<SiteStatistics>;
  /** How many pages meet each clause. Large numbers may be estimates; zero is exact. */
  frequencies(siteId: number, clauses: Clause[]): Promise<number[]>;
  /** Terms that begin with the prefix, the commonest first. */
  completions(siteId: number, prefix: string, limit: number): Promise<string[]>;
  retrieve(siteId: number, retrieval: Retrieval): Promise<Candidates>;
  /** Matching pages in order of id, for paging beyond the candidates. */
  list(siteId: number, match: Clause, page: { except: number[]; offset: number; limit: number }): Promise<number[]>;
  profiles(siteId: number, ids: number[]): Promise<Profile[]>;
}
