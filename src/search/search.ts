import { UsageError } from "../errors.js";
import { LIMITS } from "../limits.js";
import { readHeads } from "../store/documents.js";
import type { Sql } from "../store/sql.js";
import type { Candidates, Engine, SiteStatistics } from "./engine.js";
import { EvidenceReader, type Place } from "./evidence.js";
import { presentHit } from "./hit.js";
import { inPieces, type Plan, Planner } from "./plan.js";
import { parseQuery, type Query } from "./query.js";
import { scoreOf } from "./rank.js";
import { wantedOf } from "./snippet.js";
import type { Hit, SearchRequest, SearchResult, SearchSite } from "./types.js";

/** What one site has for the query. */
interface Answer extends Candidates {
  site: SearchSite;
  plan: Plan;
  statistics: SiteStatistics;
}

interface Found {
  answer: Answer;
  id: number;
  places?: Place[];
}

const MAX_LIMIT = 1_000;
/**
 * A site's pages come in three runs: the engine's best, ranked again here; its other candidates, in its order; then
 * the rest by id. None of that depends on the page asked for, so paging neither skips nor repeats.
 */
const RERANKED = 20;
const CANDIDATES = 200;

function validate({ query, limit = 10, offset = 0 }: SearchRequest): Required<SearchRequest> {
  if (typeof query !== "string") throw new UsageError("query: give a string");
  if (query.length > LIMITS.queryChars) {
    throw new UsageError(`query: ${query.length} characters is too long; the limit is ${LIMITS.queryChars}`);
  }
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT) {
    throw new UsageError(`limit: give a whole number from 1 to ${MAX_LIMIT}`);
  }
  if (!Number.isSafeInteger(offset) || offset < 0) throw new UsageError("offset: give a whole number, 0 or more");
  return { query, limit, offset };
}

export class Searcher {
  readonly #sql: Sql;
  readonly #engine: Engine;
  readonly #statistics = new Map<number, SiteStatistics & { version: number }>();

  constructor(sql: Sql, engine: Engine) {
    this.#sql = sql;
    this.#engine = engine;
  }

  /** Any string up to the length limit is a valid query. */
  async search(sites: SearchSite[], request: SearchRequest): Promise<SearchResult> {
    const { query, limit, offset } = validate(request);
    const answers = await this.#answers(sites, parseQuery(query));
    const found = await this.#page(answers, offset, limit);
    const hits = new Map<Found, Hit>();
    for (const answer of answers) await this.#present(answer, found, hits);
    return {
      query,
      total: answers.reduce((sum, answer) => sum + answer.total, 0),
      hits: found.flatMap((each) => hits.get(each) ?? []),
    };
  }

  async #statisticsOf({ id, version }: SearchSite): Promise<SiteStatistics> {
    let known = this.#statistics.get(id);
    if (known?.version !== version) {
      known = { ...(await this.#engine.statistics(id)), version };
      this.#statistics.set(id, known);
    }
    return known;
  }

  /** Asks all sites under one plan after another, and stops at the first that any page meets. */
  async #answers(sites: SearchSite[], query: Query): Promise<Answer[]> {
    const asked = [];
    for (const site of query.wanted.length > 0 ? sites : []) {
      const statistics = await this.#statisticsOf(site);
      if (statistics.pages === 0) continue;
      asked.push({ site, statistics, plans: new Planner(this.#engine, site.id, statistics, query).plans() });
    }
    const answers: Answer[] = [];
    for (let more = true; more && answers.length === 0; ) {
      more = false;
      for (const { site, statistics, plans } of asked) {
        const { done, value: plan } = await plans.next();
        more ||= !done;
        if (!plan) continue;
        const candidates = await this.#engine.retrieve(site.id, { ...plan, limit: CANDIDATES });
        if (candidates.total === 0) continue;
        answers.push({ ...candidates, site, plan, statistics });
      }
    }
    return answers;
  }

  async #weigh(
    answer: Answer,
    ids: number[],
    words = answer.plan.words,
  ): Promise<(Required<Found> & { score: number })[]> {
    if (ids.length === 0) return [];
    const reader = new EvidenceReader(words, answer.plan.name, answer.statistics);
    const profiles = await this.#engine.profiles(answer.site.id, ids);
    return profiles.map((profile) => {
      const evidence = reader.read(profile);
      // Whoever asks for a page by its title wants the top of it.
      const places = evidence.exactTitle ? [] : evidence.places;
      return { answer, id: profile.id, places, score: scoreOf(evidence, profile) };
    });
  }

  async #page(answers: Answer[], offset: number, limit: number): Promise<Found[]> {
    const weighed = await Promise.all(answers.map((answer) => this.#weigh(answer, answer.ids.slice(0, RERANKED))));
    const ranked: Found[] = weighed.flat().sort((a, b) => b.score - a.score || a.id - b.id);
    for (let rank = RERANKED; rank < CANDIDATES && ranked.length < offset + limit; rank++) {
      for (const answer of answers) {
        const id = answer.ids[rank];
        if (id !== undefined) ranked.push({ answer, id });
      }
    }
    const found = ranked.slice(offset, offset + limit);
    let skip = Math.max(0, offset - ranked.length);
    for (const answer of answers) {
      const rest = answer.total - answer.ids.length;
      if (found.length < limit && skip < rest) {
        const page = { except: answer.ids, offset: skip, limit: limit - found.length };
        for (const id of await this.#engine.list(answer.site.id, answer.plan.match, page)) found.push({ answer, id });
      }
      skip = Math.max(0, skip - rest);
    }
    return found;
  }

  /** A page that a crawl has removed since it was found gets no hit. */
  async #present(answer: Answer, found: Found[], hits: Map<Found, Hit>): Promise<void> {
    const own = new Map(found.filter((each) => each.answer === answer).map((each) => [each.id, each]));
    const { site, plan } = answer;
    const unweighed = [...own.values()].filter((each) => !each.places).map((each) => each.id);
    const weighed = new Map((await this.#weigh(answer, unweighed)).map(({ id, places }) => [id, places]));
    const wanted = wantedOf(plan.words);
    const pieces = plan.words.flatMap(inPieces);
    for (const head of await readHeads(this.#sql, site.id, [...own.keys()])) {
      const each = own.get(head.id) as Found;
      let hit = await presentHit(this.#sql, site, head, each.places ?? weighed.get(head.id) ?? [], wanted);
      if (hit.highlights.length === 0 && pieces.length > plan.words.length) {
        const [byPieces] = await this.#weigh(answer, [head.id], pieces);
        hit = await presentHit(this.#sql, site, head, byPieces?.places ?? [], wantedOf(pieces));
      }
      hits.set(each, hit);
    }
  }
}
