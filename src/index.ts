import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { RunReport } from "./crawl/report.js";
import { UsageError } from "./errors.js";
import { Fts5Engine } from "./search/fts5.js";
import type { Searcher } from "./search/search.js";
import type { SearchRequest, SearchResult } from "./search/types.js";
import { type Described, Directory, describedOf, type SiteFlags } from "./service/directory.js";
import type { DoctorOptions, DoctorReport } from "./service/doctor/index.js";
import { type Explanation, explain } from "./service/explain.js";
import { heal } from "./service/healer.js";
import { Keys } from "./service/keys.js";
import { ResultHooks } from "./service/result-hooks.js";
import { checkMode, Runner, type RunOptions } from "./service/runner.js";
import { type SiteStatus, type SiteSummary, statusOf, summaryOf } from "./service/status.js";
import type { Config } from "./site/config.js";
import { parseTypedUrl } from "./site/url.js";
import { allDocuments } from "./store/documents.js";
import { Sqlite } from "./store/sqlite.js";
import { Store } from "./store/store.js";

export type * from "./crawl/plugins/types.js";
export type { Outcome, PageChange, Progress, RunReport } from "./crawl/report.js";
export { UsageError } from "./errors.js";
export type { Hit, SearchResult } from "./search/types.js";
export type { SiteSettings } from "./site/settings.js";
export type { DoctorOptions, DoctorReport, Explanation, SiteStatus, SiteSummary };

export interface OpenOptions {
  /** The data folder: `.freshdex` by default. It is created by the first run. */
  data?: string;
  /** The settings file: `freshdex.yaml` by default, if there is one. */
  config?: string;
  /** The clock, in milliseconds. */
  now?: () => number;
}

export type CrawlOptions = SiteFlags & RunOptions;

/** One site, several, or by default all. */
export interface SiteChoice {
  site?: string | string[];
}

export type SearchOptions = SiteChoice & Omit<SearchRequest, "query">;

export interface ExportedPage {
  site: string;
  url: string;
  title: string;
  description: string;
  language: string;
  text: string;
}

const DEFAULT_CONFIG = "freshdex.yaml";

/** An open data folder. Any number of runs and searches may use it at once. */
class Freshdex {
  readonly keys: Keys;
  readonly #store: Store;
  readonly #engine: Fts5Engine;
  readonly #directory: Directory;
  readonly #runner: Runner;
  readonly #resultHooks: ResultHooks;
  readonly #now: () => number;
  #searcher: Promise<Searcher> | undefined;

  constructor(folder: string, config: Config, now: () => number) {
    const sql = new Sqlite(join(folder, "freshdex.db"));
    this.#engine = new Fts5Engine(sql);
    this.#store = new Store(sql, this.#engine, folder);
    this.#directory = new Directory(sql, config.sites);
    this.#runner = new Runner(this.#store, now);
    this.#resultHooks = new ResultHooks(sql, now);
    this.#now = now;
    this.keys = new Keys(sql, this.#directory);
  }

  /**
   * Crawls the site with this name or start URL, creating it on first use; with neither, the only site.
   * Throws for bad options alone: whatever goes wrong in the run is in its report.
   */
  async crawl(target?: string, options: CrawlOptions = {}): Promise<RunReport> {
    return this.#runner.crawl(await this.#describe(target, options), options);
  }

  /** Throws the UsageError that `crawl` would, and does nothing else. */
  async check(target?: string, options: CrawlOptions = {}): Promise<void> {
    await this.#describe(target, options);
  }

  /** Crawls every site in turn, giving each report as it comes. */
  async *crawlAll(options: RunOptions = {}): AsyncGenerator<RunReport> {
    checkMode(options.mode);
    const sites = await this.#directory.all();
    const crawlable = sites.flatMap(({ described }) => described ?? []);
    if (crawlable.length === 0) describedOf(sites[0] ?? (await this.#directory.one(undefined)));
    for (const site of crawlable) if (!options.signal?.aborted) yield await this.#runner.crawl(site, options);
  }

  async search(query: string, { site, ...request }: SearchOptions = {}): Promise<SearchResult> {
    this.#searcher ??= import("./search/search.js").then(({ Searcher }) => new Searcher(this.#store.sql, this.#engine));
    const known = await this.#directory.some(site);
    const sites = known.flatMap(({ name, stored }) => {
      return stored?.pages ? [{ id: stored.id, name, version: stored.indexVersion }] : [];
    });
    return this.#resultHooks.adjust(known, await (await this.#searcher).search(sites, { ...request, query }));
  }

  /** Carries out the site's held removals. */
  async approve(site?: string): Promise<RunReport> {
    return this.#runner.approve(describedOf(await this.#directory.one(site)));
  }

  /** Asks for a few held pages of each site, and crawls the sites whose pages have come back. */
  heal(): Promise<RunReport[]> {
    return heal(this.#store.sql, this.#directory, this.#runner);
  }

  /** Why a URL is, or is not, in the index. */
  async explain(url: string, { site }: SiteChoice = {}): Promise<Explanation> {
    return explain(this.#store.sql, await this.#directory.some(site), parseTypedUrl(url, "URL"));
  }

  /** Samples any site, and says what makes its recrawls costly or stale. Throws if the URL leads to no page. */
  async doctor(url: string, options?: DoctorOptions): Promise<DoctorReport> {
    return (await import("./service/doctor/index.js")).doctor(url, options);
  }

  async sites(): Promise<SiteSummary[]> {
    return Promise.all((await this.#directory.all()).map((site) => summaryOf(this.#store, site)));
  }

  /** Stored sites that the settings file no longer lists. They are searched only by name. */
  async orphans(): Promise<SiteSummary[]> {
    return Promise.all((await this.#directory.orphans()).map((site) => summaryOf(this.#store, site)));
  }

  async status({ site }: SiteChoice = {}): Promise<SiteStatus[]> {
    return Promise.all((await this.#directory.some(site)).map((known) => statusOf(this.#store, known)));
  }

  /** Every searchable page, in URL order for each site. */
  async *export({ site }: SiteChoice = {}): AsyncGenerator<ExportedPage> {
    for (const { name, stored } of await this.#directory.some(site)) {
      for await (const document of stored ? allDocuments(this.#store.sql, stored.id) : []) {
        const { url, title, description, language, date, image, fields, text } = document;
        yield {
          url,
          title,
          text,
          description,
          language,
          ...(date && { date }),
          ...(image && { image }),
          ...(fields && { fields }),
          site: name,
        };
      }
    }
  }

  /** Erases all that is stored of a site. */
  async delete(site: string): Promise<void> {
    const { name, stored } = await this.#directory.one(site);
    const holder = stored && (await this.#store.delete(stored.id, this.#now()));
    if (holder) throw new Error(`${name} is busy with ${holder}. Stop that run first.`);
  }

  /** Stops any runs cleanly, and waits for them. */
  async close(): Promise<void> {
    await this.#runner.close();
    await this.#resultHooks.close();
    await this.#store.sql.close();
  }

  #describe(target: string | undefined, options: CrawlOptions): Promise<Described> {
    const { mode, force, dryRun, signal, onProgress, ...flags } = options;
    checkMode(mode);
    return this.#directory.describe(target, flags);
  }
}

export type { Freshdex };

export async function open({ data = ".freshdex", config, now = Date.now }: OpenOptions = {}): Promise<Freshdex> {
  if (data.trim() === "" || (existsSync(data) && !statSync(data).isDirectory())) {
    throw new UsageError(`--data: ${JSON.stringify(data)} is not a folder. Name a folder, new or existing.`);
  }
  const file = config ?? (existsSync(DEFAULT_CONFIG) ? DEFAULT_CONFIG : undefined);
  const settings = file === undefined ? { sites: [] } : await (await import("./site/config.js")).loadConfig(file);
  return new Freshdex(resolve(data), settings, now);
}
