import { readHeads } from "../store/documents.js";
import type { Sql } from "../store/sql.js";
import { factorFinder, LIFT, liftsFor } from "./boosts.js";
import { BOOSTED_PAGES, type Engine, type Listed } from "./engine.js";
import { EvidenceReader, type Place } from "./evidence.js";
import type { Match } from "./matcher.js";
import { scoreOf } from "./rank.js";

export interface Found {
  match: Match;
  id: number;
  /** Known once the page has been weighed. */
  weighed?: Weighed;
}

export interface Weighed {
  score: number;
  places: Place[];
  stemming: string;
}

export interface Page {
  total: number;
  found: Found[];
}

interface Retrieved {
  total: number;
  ids: number[];
  factors: Map<number, number>;
}

/**
 * A match's pages come in three runs: the engine's best, ranked again here; its other candidates, in its order; then
 * the rest by id. None of that depends on the page asked for, so paging neither skips nor repeats.
 */
const RERANKED = 20;
const CANDIDATES = 200;

/** Puts the pages of one search in order. */
export class Ordering {
  readonly #sql: Sql;
  readonly #engine: Engine;
  readonly #retrieved = new Map<Match, Retrieved>();

  constructor(sql: Sql, engine: Engine) {
    this.#sql = sql;
    this.#engine = engine;
  }

  async retrieve(match: Match): Promise<Retrieved> {
    const known = this.#retrieved.get(match);
    if (known) return known;
    const { site, plan } = match;
    const lifts = liftsFor(site, plan.match);
    const limit = CANDIDATES + lifts.length * BOOSTED_PAGES;
    const retrieval = { ...plan, boosts: [...plan.boosts, ...lifts], reranked: RERANKED, limit };
    const { total, best } = await this.#engine.retrieve(site.id, retrieval);
    const factors = new Map<number, number>();
    const factorOf = factorFinder(site);
    const idsOf = () => best.map(([id]) => id);
    if (factorOf) {
      for (const head of await readHeads(this.#sql, site.id, idsOf())) factors.set(head.id, factorOf(head));
      const boosted = ([id, score]: [number, number]) => (score % LIFT) * (factors.get(id) ?? 1);
      best.sort((a, b) => boosted(b) - boosted(a));
    }
    const retrieved = { total, ids: idsOf().slice(0, CANDIDATES), factors };
    this.#retrieved.set(match, retrieved);
    return retrieved;
  }

  async weigh({ site, plan }: Match, ids: number[], words = plan.words): Promise<Map<number, Weighed>> {
    if (ids.length === 0) return new Map();
    const reader = new EvidenceReader({ ...plan, words }, site.statistics);
    const profiles = await this.#engine.profiles(site.id, ids);
    return new Map(
      profiles.map((profile) => {
        const evidence = reader.read(profile);
        // Whoever asks for a page by its name wants the top of it.
        const places = evidence.exactTitle || evidence.namesPage ? [] : evidence.places;
        return [profile.id, { places, score: scoreOf(evidence, profile), stemming: profile.stemming }];
      }),
    );
  }

  async byRelevance(matches: Match[], offset: number, limit: number): Promise<Page> {
    const answers = await Promise.all(matches.map(async (match) => ({ match, ...(await this.retrieve(match)) })));
    const scored = [];
    for (const { match, ids, factors } of limit > 0 ? answers : []) {
      for (const [id, weighed] of await this.weigh(match, ids.slice(0, RERANKED))) {
        scored.push({ match, id, weighed, score: weighed.score * match.worth * (factors.get(id) ?? 1) });
      }
    }
    const ranked: Found[] = scored.sort((a, b) => b.score - a.score || a.id - b.id);
    for (let rank = RERANKED; rank < CANDIDATES && ranked.length < offset + limit; rank++) {
      for (const { match, ids } of answers) {
        const id = ids[rank];
        if (id !== undefined) ranked.push({ match, id });
      }
    }
    const found = ranked.slice(offset, offset + limit);
    let skip = Math.max(0, offset - ranked.length);
    for (const { match, total, ids } of answers) {
      const rest = total - ids.length;
      if (found.length < limit && skip < rest) {
        const listing = { order: "id", except: ids, offset: skip, limit: limit - found.length } as const;
        const { pages } = await this.#engine.list(match.site.id, match.plan.match, listing);
        for (const { id } of pages) found.push({ match, id });
      }
      skip = Math.max(0, skip - rest);
    }
    return { total: answers.reduce((sum, answer) => sum + answer.total, 0), found };
  }

  /** Newest first, or else in the order of discovery, which puts the pages nearest the start first. */
  async by(order: "date" | "id", matches: Match[], offset: number, limit: number): Promise<Page> {
    const skipped = matches.length === 1 ? offset : 0;
    const listing = { order, except: [], offset: skipped, limit: offset - skipped + limit };
    const listed: (Found & Listed["pages"][number])[][] = [];
    let total = 0;
    for (const match of matches) {
      const { total: own, pages } = await this.#engine.list(match.site.id, match.plan.match, listing);
      total += own;
      listed.push(pages.map((page) => ({ ...page, match })));
    }
    const merged = listed.flat().sort((a, b) => Number(a.date < b.date) - Number(a.date > b.date) || a.id - b.id);
    return { total, found: merged.slice(offset - skipped, offset - skipped + limit) };
  }
}
