import { readHeads } from "../store/documents.js";
import type { Sql } from "../store/sql.js";
import { bestBetsFor } from "./best-bets.js";
import { without } from "./clauses.js";
import type { Engine } from "./engine.js";
import { countFacets } from "./facets.js";
import { filtered } from "./filters.js";
import { presentHit } from "./hit.js";
import { BOOSTED_KEY, urlKey } from "./keys.js";
import { lexiconFor } from "./lexicon.js";
import { type IndexedSite, type Match, Matcher } from "./matcher.js";
import { type Found, Ordering } from "./order.js";
import { EVERY_PAGE, inPieces } from "./plan.js";
import { parseQuery } from "./query.js";
import { RememberingEngine } from "./remembering-engine.js";
import { checkRequest } from "./request.js";
import { wantedOf } from "./snippet.js";
import { Texts } from "./texts.js";
import type { Filters, Hit, SearchRequest, SearchResult, SearchSite, Suggestions } from "./types.js";

const SUGGESTIONS = 8;
const MAX_SUGGESTIONS = 20;

function narrowed({ site, plan, worth }: Match, filters: Filters, pinned: Hit[]): Match {
  const pinnedKeys = pinned.map(({ url }) => urlKey(url));
  const boosts = plan.boosts.map((boost) =>
    boost.on === "page" ? { ...boost, clause: filtered(boost.clause, filters, site) } : boost,
  );
  return { site, worth, plan: { ...plan, boosts, match: without(filtered(plan.match, filters, site), pinnedKeys) } };
}

export class Searcher {
  readonly #sql: Sql;
  readonly #engine: RememberingEngine;
  readonly #texts: Texts;
  readonly #known = new Map<number, Pick<IndexedSite, "version" | "epoch" | "statistics" | "hasBoosts">>();
  #epochs = 0;

  constructor(sql: Sql, engine: Engine) {
    this.#sql = sql;
    this.#texts = new Texts(sql);
    this.#engine = new RememberingEngine(engine, (siteId) => this.#known.get(siteId)?.epoch);
  }

  async search(searched: SearchSite[], request: SearchRequest): Promise<SearchResult> {
    const { query, limit, offset, filters, facets, sort, browse } = checkRequest(request);
    const sites = await this.#indexed(searched);
    const ordering = new Ordering(this.#sql, this.#engine);
    const hasFilters = Object.keys(filters).length > 0;
    const browsing = query.trim() === "" && (browse || hasFilters);
    const plain = !hasFilters && sort === "relevance";

    // What the query means is settled before filters apply, so that choosing one only ever narrows the result.
    const count = plain ? async (match: Match) => (await ordering.retrieve(match)).total : undefined;
    const { matches, didYouMean } = browsing
      ? { matches: sites.map((site) => ({ site, plan: EVERY_PAGE, worth: 1 })) }
      : await this.#match(sites, query, count);
    const betsFor = async (text?: string) =>
      plain && text ? bestBetsFor(this.#sql, this.#texts, sites, parseQuery(text)) : [];
    const bets = await betsFor(query);
    const pinned = bets.length > 0 ? bets : await betsFor(didYouMean);
    const shown = plain && pinned.length === 0 ? matches : matches.map((match) => narrowed(match, filters, pinned));

    const first = pinned.slice(offset, offset + limit);
    const paging = [Math.max(0, offset - pinned.length), limit - first.length] as const;
    const { total, found } = await (sort === "relevance" && !browsing
      ? ordering.byRelevance(shown, ...paging)
      : ordering.by(sort === "date" ? "date" : "id", shown, ...paging));
    const hits = new Map<Found, Hit>();
    for (const match of shown) await this.#present(ordering, match, found, hits);
    return {
      query,
      total: pinned.length + total,
      hits: [...first, ...found.flatMap((each) => hits.get(each) ?? [])],
      ...(didYouMean && { didYouMean }),
      ...(facets.length > 0 && { facets: await countFacets(this.#engine, matches, filters, facets) }),
    };
  }

  async suggest(searched: SearchSite[], request: Pick<SearchRequest, "query" | "limit">): Promise<Suggestions> {
    const { query, limit } = checkRequest({ query: request.query, limit: request.limit ?? SUGGESTIONS });
    const sites = await this.#indexed(searched);
    const { completeQuery } = await import("./suggest.js");
    const complete = (text: string) => {
      const matcher = new Matcher(this.#engine, sites, parseQuery(text));
      return completeQuery(this.#sql, this.#engine, text, matcher, Math.min(limit, MAX_SUGGESTIONS));
    };
    const completions = await complete(query);
    if (completions.length > 0) return { query, suggestions: completions };
    const { didYouMean } = await this.#match(sites, query);
    const mended = didYouMean ? await complete(didYouMean) : [];
    return { query, suggestions: mended.length > 0 || !didYouMean ? mended : [didYouMean.trim()].slice(0, limit) };
  }

  async #indexed(sites: SearchSite[]): Promise<IndexedSite[]> {
    const indexed: IndexedSite[] = [];
    for (const site of sites) {
      let known = this.#known.get(site.id);
      if (known?.version !== site.version) {
        const statistics = await this.#engine.statistics(site.id);
        const [boosted] = statistics.pages > 0 ? await this.#engine.frequencies(site.id, [BOOSTED_KEY]) : [];
        known = { version: site.version, epoch: ++this.#epochs, statistics, hasBoosts: Boolean(boosted) };
        this.#known.set(site.id, known);
        for (const memory of [this.#engine, this.#texts]) memory.forget(site.id);
      }
      if (known.statistics.pages > 0) indexed.push({ ...site, ...known });
    }
    return indexed;
  }

  /** Tries the query as typed, then with its spelling mended, then for some of its words. */
  async #match(
    sites: IndexedSite[],
    text: string,
    count?: (match: Match) => Promise<number>,
  ): Promise<{ matches: Match[]; didYouMean?: string }> {
    const typed = new Matcher(this.#engine, sites, parseQuery(text), count);
    if (typed.query.wanted.length === 0 || sites.length === 0 || (await typed.strictly())) return typed;
    const { Speller } = await import("./spelling.js");
    const didYouMean = await new Speller(this.#sql, this.#engine).mend(text, typed);
    if (didYouMean) {
      const mended = new Matcher(this.#engine, sites, parseQuery(didYouMean), count);
      if ((await mended.strictly()) || (await mended.leniently())) return { matches: mended.matches, didYouMean };
    }
    await typed.leniently();
    return typed;
  }

  /** A page that a crawl has removed since it was found gets no hit. */
  async #present(ordering: Ordering, match: Match, found: Found[], hits: Map<Found, Hit>): Promise<void> {
    const own = new Map(found.filter((each) => each.match === match).map((each) => [each.id, each]));
    if (own.size === 0) return;
    const { site, plan } = match;
    const unweighed = [...own.values()].filter((each) => !each.weighed).map((each) => each.id);
    const late = await ordering.weigh(match, unweighed);
    const wanted = wantedOf(plan.words);
    const pieces = plan.words.flatMap(inPieces);
    for (const head of await readHeads(this.#sql, site.id, [...own.keys()])) {
      const each = own.get(head.id) as Found;
      const weighed = each.weighed ?? late.get(head.id);
      if (!weighed) continue;
      const lexicon = lexiconFor(weighed.stemming);
      let hit = await presentHit(this.#texts, site, head, weighed.places, wanted, lexicon);
      if (hit.highlights.length === 0 && pieces.length > plan.words.length) {
        const places = (await ordering.weigh(match, [head.id], pieces)).get(head.id)?.places ?? [];
        hit = await presentHit(this.#texts, site, head, places, wantedOf(pieces), lexicon);
      }
      hits.set(each, hit);
    }
  }
}
