/** A condition on a page's terms, which are already analysed. `any` and `all` are never empty. */
export type Clause =
  | string
  /** Terms in a row, in either field of the entry unless one is named. */
  | { phrase: string[]; field?: "text" | "extra" }
  | { any: Clause[] }
  | { all: Clause[] }
  | { keep: Clause; without: Clause };

/** An engine may stop a boost at this many pages. Low ids go first: they lie nearest the start page. */
export const BOOSTED_PAGES = 100;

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
  /**
   * How many matching pages the engine should be ready to score. Past that it may favour those with low ids.
   * At 0 any pages will do, and it need count no others.
   */
  effort: number;
  /** The caller ranks this many again. If no more match, the engine need not score them. */
  reranked?: number;
  limit: number;
}

export interface Candidates {
  total: number;
  /** Best first, by BM25 scaled to at most 1, plus boosts. The same for the same index and retrieval. */
  best: [id: number, score: number][];
}

export interface Listing {
  /** `date`: newest first, then those without one. Ties go by id. */
  order: "id" | "date";
  except: number[];
  offset: number;
  limit: number;
}

export interface Listed {
  /** All matching pages, those excepted too. */
  total: number;
  /** `date` is empty if the page has none, or the order is by id. */
  pages: { id: number; date: string }[];
}

export interface TagCounts {
  total: number;
  tags: Map<string, number>;
}

export interface SiteStatistics {
  pages: number;
  words: number;
  stemmings: string[];
}

/** What final ranking knows of a page. The digests come back as they were put. */
export interface Profile {
  id: number;
  stemming: string;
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
  /**
   * Spellings within so many edits of the word (a swap is one) that begin a term, or would but for their last letter:
   * a stem may lack that. It may leave out those with two edits in the first four letters, or letters of another script.
   */
  nearSpellings(siteId: number, word: string, edits: number): Promise<string[]>;
  retrieve(siteId: number, retrieval: Retrieval): Promise<Candidates>;
  list(siteId: number, match: Clause, listing: Listing): Promise<Listed>;
  /** How many of the matching pages have each tag. */
  tally(siteId: number, match: Clause): Promise<TagCounts>;
  profiles(siteId: number, ids: number[]): Promise<Profile[]>;
}
