import type { SearchResult } from "../search/types.js";

export interface SiteSummary {
  name: string;
  private: boolean;
  pages: number;
  crawling: boolean;
}

/** The part of the library that the server uses. */
export interface Backend {
  search(query: string, options: { site: string[]; limit?: number; offset?: number }): Promise<SearchResult>;
  sites(): Promise<SiteSummary[]>;
  keys: { allows(key: string | undefined, use: "search", site: string): Promise<boolean> };
}
