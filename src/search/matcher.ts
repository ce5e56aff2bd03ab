import { without } from "./clauses.js";
import type { Clause, Engine, SiteStatistics } from "./engine.js";
import type { Plan } from "./plan.js";
import { COMPLETIONS, MORE_COMPLETIONS, Planner } from "./planner.js";
import type { Query } from "./query.js";
import { variantsOf } from "./synonyms.js";
import type { SearchSite } from "./types.js";

/** A site that has pages. */
export interface IndexedSite extends SearchSite {
  /** New whenever the version is seen to change. A version can come again, after a restore; an epoch cannot. */
  epoch: number;
  statistics: SiteStatistics;
  /** Some page has a boost of its own. */
  hasBoosts: boolean;
}

/** Pages of one site that answer a query in one way. No page is in two matches. */
export interface Match {
  site: IndexedSite;
  plan: Plan;
  /** Multiplies their scores. */
  worth: number;
}

const SYNONYM_WORTH = 0.85;
/** Little enough to put them after every page that has the word as typed. */
const COMPLETION_WORTH = 1e-4;
/** With fewer pages than this, the last word is also taken for the beginning of another. */
const FEW_PAGES = 10;

/** Decides which pages answer one query, by asking all the sites under one plan after another. */
export class Matcher {
  readonly query: Query;
  readonly matches: Match[] = [];
  readonly planners: Map<IndexedSite, Planner>;
  readonly #engine: Engine;
  readonly #count: (match: Match) => Promise<number>;
  readonly #taken = new Map<IndexedSite, Clause[]>();
  #pages = 0;

  /** `count` may stand in for the engine's own, where the caller is going to fetch the pages anyway. */
  constructor(engine: Engine, sites: IndexedSite[], query: Query, count?: (match: Match) => Promise<number>) {
    this.query = query;
    this.#engine = engine;
    this.#count = count ?? (async ({ site, plan }) => (await engine.frequencies(site.id, [plan.match]))[0] ?? 0);
    this.planners = new Map(sites.map((site) => [site, new Planner(engine, site.id, site.statistics, query)]));
  }

  /** Looks for pages with all the words, or synonyms or completions of them. Returns whether there are any. */
  async strictly(): Promise<boolean> {
    for (const [site, planner] of this.planners) {
      await this.#add(site, await planner.beginningOfTitle(), 1);
      await this.#add(site, await planner.exact(), 1);
      for (const variant of variantsOf(this.query, site.settings?.synonyms ?? [], site.statistics.stemmings)) {
        await this.#add(
          site,
          await new Planner(this.#engine, site.id, site.statistics, variant).exact(),
          SYNONYM_WORTH,
        );
      }
    }
    if (this.#pages < FEW_PAGES) await this.#addEach((planner) => planner.completed(COMPLETIONS), COMPLETION_WORTH);
    if (this.#pages === 0) await this.#addEach((planner) => planner.completed(MORE_COMPLETIONS), 1);
    return this.#pages > 0;
  }

  /** Looks for pages with some of a question's words. */
  async leniently(): Promise<boolean> {
    await this.#addEach((planner) => planner.partial(), 1);
    return this.#pages > 0;
  }

  async #addEach(planOf: (planner: Planner) => Promise<Plan | undefined>, worth: number): Promise<void> {
    for (const [site, planner] of this.planners) await this.#add(site, await planOf(planner), worth);
  }

  async #add(site: IndexedSite, plan: Plan | undefined, worth: number): Promise<void> {
    if (!plan) return;
    const taken = this.#taken.get(site) ?? [];
    const match = { site, worth, plan: { ...plan, match: without(plan.match, taken) } };
    const pages = await this.#count(match);
    if (pages === 0) return;
    this.matches.push(match);
    this.#taken.set(site, [...taken, plan.match]);
    this.#pages += pages;
  }
}
