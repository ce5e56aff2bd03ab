// What PostgreSQL keeps of a page for search: its profile, its share of the site's vocabulary, and its in-links.
import { randomUUID } from "node:crypto";
import type { Inlinks } from "../../store/session.js";
import { type Statement, statement, upsert } from "../../store/sql.js";
import { type IndexEntry, inlinkEntry } from "../entry.js";
import { LISTED_TERM_CHARS, ofSite, textOf } from "./schema.js";

export interface AnalysedPage {
  id: number;
  /** Tells this version of the page from any other. */
  stamp: string;
  entry: Omit<IndexEntry, "text" | "extra">;
  text: string;
  extra: string;
}

export function analysedPage(id: number, { text, extra, ...entry }: IndexEntry): AnalysedPage {
  return { id, stamp: randomUUID(), entry, text: textOf(text), extra: textOf(extra) };
}

export const THESE_PAGES = "site_id = ? AND id IN (SELECT value FROM json_each(?))";
const ADD_TERMS = "ON CONFLICT (term) DO UPDATE SET pages = search_terms.pages + excluded.pages";
const ADD_TOTALS = `ON CONFLICT (site_id, stemming) DO UPDATE
  SET pages = search_totals.pages + excluded.pages, words = search_totals.words + excluded.words`;
/** Outline, name and filter keys are only ever looked up whole. Accent keys, which begin with `=~`, are not. */
const WHOLE_KEY = /^(?:~|=(?!~))/;

const isListed = (term: string): boolean => term !== "" && term.length <= LISTED_TERM_CHARS;

function vocabularyOf({ text, extra }: AnalysedPage): string[] {
  const terms = new Set(text.split(" "));
  for (const term of extra.split(" ")) if (!WHOLE_KEY.test(term)) terms.add(term);
  return [...terms].filter(isListed);
}

export function deletePages(siteId: number, ids: number[]): Statement[] {
  if (ids.length === 0) return [];
  const these = [siteId, JSON.stringify(ids)];
  const terms = "unnest(string_to_array(vocabulary, ' ')) AS term";
  return [
    statement(
      `INSERT INTO search_terms SELECT ? || term, -count(*) FROM search_pages, ${terms}
       WHERE ${THESE_PAGES} GROUP BY term ${ADD_TERMS}`,
      ofSite(siteId, ""),
      ...these,
    ),
    statement(
      `WITH gone AS (DELETE FROM search_pages WHERE ${THESE_PAGES} RETURNING site_id, stemming, words, vocabulary),
       totals AS (
         INSERT INTO search_totals SELECT site_id, stemming, -count(*), -sum(words) FROM gone GROUP BY 1, 2 ${ADD_TOTALS}
       )
       DELETE FROM search_terms WHERE pages <= 0 AND term = ANY(ARRAY(SELECT DISTINCT ? || term FROM gone, ${terms}))`,
      ...these,
      ofSite(siteId, ""),
    ),
  ];
}

export function putPages(siteId: number, pages: AnalysedPage[]): Statement[] {
  if (pages.length === 0) return [];
  const ids = pages.map(({ id }) => id);
  const counts = new Map<string, number>();
  const rows = pages.map((page) => {
    const vocabulary = vocabularyOf(page);
    for (const term of vocabulary) counts.set(term, (counts.get(term) ?? 0) + 1);
    const { stemming, words, digest } = page.entry;
    return [siteId, page.id, page.stamp, stemming, words, digest, vocabulary.join(" ")];
  });
  return [
    ...deletePages(siteId, ids),
    { sql: "INSERT INTO search_pages VALUES (?, ?, ?, ?, ?, ?, ?)", rows },
    statement(
      `INSERT INTO search_totals SELECT site_id, stemming, count(*), sum(words) FROM search_pages
       WHERE ${THESE_PAGES} GROUP BY 1, 2 ${ADD_TOTALS}`,
      siteId,
      JSON.stringify(ids),
    ),
    statement(
      `INSERT INTO search_terms SELECT site || term, pages FROM (VALUES (?, ?, ?)) AS given (site, terms, counts),
       unnest(string_to_array(terms, ' '), string_to_array(counts, ' ')::int[]) AS each (term, pages) ${ADD_TERMS}`,
      ofSite(siteId, ""),
      [...counts.keys()].join(" "),
      [...counts.values()].join(" "),
    ),
  ];
}

export function putInlinks(siteId: number, items: Inlinks[]): Statement {
  return {
    sql: upsert("search_inlinks", ["site_id", "id"], ["depth", "count", "digest", "terms"]),
    rows: items.map(({ id, depth, count, texts }) => {
      const { terms, digest } = inlinkEntry(texts);
      // Terms hold no quotes or backslashes.
      const quoted = terms.split(" ").flatMap((term) => (isListed(term) ? `"${ofSite(siteId, term)}"` : []));
      return [siteId, id, depth, count, digest, `{${quoted}}`];
    }),
  };
}

export function deleteInlinks(siteId: number, ids: number[]): Statement[] {
  return ids.length > 0
    ? [statement(`DELETE FROM search_inlinks WHERE ${THESE_PAGES}`, siteId, JSON.stringify(ids))]
    : [];
}

/** The bounds of the site's terms that begin with the prefix. */
export const termRange = (siteId: number, prefix: string): [from: string, to: string] => [
  ofSite(siteId, prefix),
  ofSite(siteId, `${prefix}\u{10ffff}`),
];

export function deleteSite(siteId: number): Statement[] {
  return [
    statement("DELETE FROM search_terms WHERE term BETWEEN ? AND ?", ...termRange(siteId, "")),
    ...["search_pages", "search_totals", "search_inlinks"].map((table) =>
      statement(`DELETE FROM ${table} WHERE site_id = ?`, siteId),
    ),
  ];
}
