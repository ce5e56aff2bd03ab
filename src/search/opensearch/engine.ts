import type { Sql } from "../../store/sql.js";
import {
  BOOSTED_PAGES,
  type Boost,
  type Candidates,
  type Clause,
  type Engine,
  type Listed,
  type Listing,
  type Profile,
  type Retrieval,
  type SiteStatistics,
  type TagCounts,
} from "../engine.js";
import { walkNear } from "../term-walk.js";
import { type Cluster, ClusterError, type Problem } from "./cluster.js";
import { unfedRemovals } from "./progress.js";
import { fitted, inlinksMatching, matching, type Query, scoring } from "./queries.js";
import { LONGEST_LIST, ofSite } from "./schema.js";
import { THESE_PAGES, termRange } from "./tables.js";

const SCANNED_COMPLETIONS = 2_000;
/** Read at each seek, since the next one often lands among them. */
const TERMS_AHEAD = 400;
const ANSWER_PARTS = ["status", "error", "_shards.failed", "hits.total.value", "hits.hits.sort", "aggregations"];

interface Search {
  filter: Query[];
  should?: Query[];
  [option: string]: unknown;
}

interface Answer {
  status: number;
  error?: Problem;
  _shards?: { failed: number };
  hits?: { total?: { value: number }; hits?: { sort: (number | string)[] }[] };
  aggregations?: { tags: { buckets: { key: string; doc_count: number }[] } };
}

const totalOf = (answer?: Answer): number => answer?.hits?.total?.value ?? 0;
const rowsOf = <Row>(answer?: Answer): Row[] => answer?.hits?.hits?.map((hit) => hit.sort as Row) ?? [];

/** A fleet's engine. OpenSearch finds and scores pages; vocabulary, profiles and in-links come from PostgreSQL. */
export class OpenSearchEngine implements Engine {
  readonly #sql: Sql;
  readonly #cluster: Cluster;

  constructor(sql: Sql, cluster: Cluster) {
    this.#sql = sql;
    this.#cluster = cluster;
  }

  async statistics(siteId: number): Promise<SiteStatistics> {
    const [row] = await this.#sql.all<SiteStatistics>(
      `SELECT coalesce(sum(pages), 0) AS pages, coalesce(sum(words), 0) AS words,
         coalesce(array_agg(stemming ORDER BY pages DESC, stemming), '{}') AS stemmings
       FROM search_totals WHERE site_id = ? AND pages > 0`,
      siteId,
    );
    return row as SiteStatistics;
  }

  async frequencies(siteId: number, clauses: Clause[]): Promise<number[]> {
    const searches: Search[] = [];
    for (const clause of clauses) searches.push({ filter: [await this.#matching(siteId, clause)] });
    return (await this.#search(siteId, searches)).map(totalOf);
  }

  async completions(siteId: number, prefix: string, limit: number): Promise<string[]> {
    const rows = await this.#sql.all<{ term: string }>(
      `SELECT term FROM (
         SELECT * FROM search_terms WHERE term BETWEEN ? AND ? ORDER BY term LIMIT ${SCANNED_COMPLETIONS}
       ) AS scanned ORDER BY pages DESC, term LIMIT ?`,
      ...termRange(siteId, prefix),
      limit,
    );
    return rows.map(({ term }) => term.slice(ofSite(siteId, "").length));
  }

  nearSpellings(siteId: number, word: string, edits: number): Promise<string[]> {
    const site = ofSite(siteId, "");
    let read = { from: "", terms: [] as string[] };
    const seek = async (term: string): Promise<string | undefined> => {
      const from = site + term;
      let found = from >= read.from ? read.terms.find((each) => each >= from) : undefined;
      if (found === undefined) {
        // With an upper bound, the planner may choose to read and sort all the rest of the site's terms.
        const [row] = await this.#sql.all<{ terms: string }>(
          `SELECT array_to_string(ARRAY(
             SELECT term FROM search_terms WHERE term >= ? ORDER BY term LIMIT ${TERMS_AHEAD}), ' ') AS terms`,
          from,
        );
        read = { from, terms: row?.terms.split(" ") ?? [] };
        found = read.terms[0];
      }
      return found?.startsWith(site) ? found.slice(site.length) : undefined;
    };
    return walkNear(seek, word, edits);
  }

  async retrieve(siteId: number, { match, boosts, effort, limit }: Retrieval): Promise<Candidates> {
    const matches = await this.#matching(siteId, match);
    const ranked = { should: effort > 0 ? scoring(siteId, match) : [], sort: ["_score", "id"] };
    const lifting = await Promise.all(boosts.map((boost) => this.#lifted(siteId, boost)));
    const answers = await this.#search(siteId, [
      { ...ranked, filter: [matches], size: limit },
      ...lifting.map((lifted) => ({
        ...ranked,
        filter: [matches, lifted],
        size: BOOSTED_PAGES,
        track_total_hits: false,
      })),
    ]);
    const lists = answers.map((answer) => rowsOf<[score: number, id: number]>(answer));
    const highest = lists[0]?.[0]?.[0];
    const scores = new Map<number, number>();
    for (const [at, list] of lists.entries()) {
      const lift = boosts[at - 1]?.weight ?? 0;
      for (const [score, id] of list) scores.set(id, (scores.get(id) ?? (highest ? score / highest : 1)) + lift);
    }
    return { total: totalOf(answers[0]), best: [...scores].sort((a, b) => b[1] - a[1] || a[0] - b[0]).slice(0, limit) };
  }

  async list(siteId: number, match: Clause, { order, except, offset, limit }: Listing): Promise<Listed> {
    const filter = [await this.#matching(siteId, match)];
    const dated = order === "date";
    const [counted, listed] = await this.#search(siteId, [
      { filter },
      {
        filter: [...filter, { bool: { must_not: [{ terms: { id: except } }] } }],
        sort: dated ? [{ date: "desc" }, "id"] : ["id"],
        from: Math.min(offset, 2 ** 29),
        size: limit,
        track_total_hits: false,
      },
    ]);
    const pages = rowsOf<unknown[]>(listed).map((row) => ({
      id: Number(row.at(-1)),
      date: dated ? String(row[0]) : "",
    }));
    return { total: totalOf(counted), pages };
  }

  async tally(siteId: number, match: Clause): Promise<TagCounts> {
    const aggs = { tags: { terms: { field: "tags", size: LONGEST_LIST } } };
    const [answer] = await this.#search(siteId, [{ filter: [await this.#matching(siteId, match)], aggs }]);
    const buckets = answer?.aggregations?.tags.buckets ?? [];
    return { total: totalOf(answer), tags: new Map(buckets.map((bucket) => [bucket.key, bucket.doc_count])) };
  }

  profiles(siteId: number, ids: number[]): Promise<Profile[]> {
    const values = [siteId, JSON.stringify(ids)];
    return this.#sql.all<Profile>(
      `SELECT id, stemming, words, page.digest, depth, count AS inlinks, inlink.digest AS "inlinkDigest"
       FROM search_pages AS page LEFT JOIN (SELECT * FROM search_inlinks WHERE ${THESE_PAGES}) AS inlink USING (site_id, id)
       WHERE ${THESE_PAGES}`,
      ...values,
      ...values,
    );
  }

  #matching(siteId: number, clause: Clause): Promise<Query> {
    return fitted(matching(siteId, clause), async (part) => {
      const search = { filter: [part], sort: ["id"], size: LONGEST_LIST, track_total_hits: false };
      return rowsOf<[number]>((await this.#search(siteId, [search]))[0]).flat();
    });
  }

  async #lifted(siteId: number, { on, clause }: Boost): Promise<Query> {
    if (on === "page") return this.#matching(siteId, clause);
    const values: string[] = [];
    const rows = await this.#sql.all<{ id: number }>(
      `SELECT id FROM search_inlinks WHERE ${inlinksMatching(siteId, clause, values)} ORDER BY id LIMIT ${BOOSTED_PAGES}`,
      ...values,
    );
    return { terms: { id: rows.map(({ id }) => id) } };
  }

  /** One answer to each search. None counts a page that the store has removed, though OpenSearch may not know yet. */
  async #search(siteId: number, searches: Search[]): Promise<Answer[]> {
    if (searches.length === 0) return [];
    const removed = await unfedRemovals(this.#sql, siteId);
    // The fleet's first index is still being made.
    if (!removed) return searches.map(() => ({ status: 200 }));
    const hidden = removed.length > 0 ? [{ terms: { id: removed } }] : [];
    const lines = searches.flatMap(({ filter, should = [], ...options }) => [
      JSON.stringify({ routing: String(siteId) }),
      JSON.stringify({
        query: { bool: { filter, should, must_not: hidden } },
        size: 0,
        track_total_hits: true,
        stored_fields: "_none_",
        ...options,
      }),
    ]);
    const parts = ANSWER_PARTS.map((part) => `responses.${part}`);
    const path = `/${await this.#cluster.alias()}/_msearch?filter_path=${parts}`;
    const { responses } = await this.#cluster.request<{ responses: Answer[] }>("POST", path, lines);
    const failed = responses.find((answer) => answer.error || answer._shards?.failed);
    if (failed?.status === 404) {
      throw new ClusterError(`${this.#cluster.name} has lost the index. A worker, or the next crawl, rebuilds it`, 404);
    }
    if (failed) throw this.#cluster.refusal(failed.error ? failed.status : 503, failed.error);
    return responses;
  }
}
