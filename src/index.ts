import { existsSync } from "node:fs";
import { type RunReport, unsearchable } from "./crawl/report.js";
import { messageOf, UsageError } from "./errors.js";
import type { Searcher } from "./search/search.js";
import { searchSiteOf } from "./search/sites.js";
import type { SearchRequest, SearchResult, Suggestions } from "./search/types.js";
import type { Admin } from "./service/admin/index.js";
import { Analytics } from "./service/analytics.js";
import { type Audience, audienceOf } from "./service/audience.js";
import type { Backing, Fleet } from "./service/backing.js";
import type { Backup, BackupOptions } from "./service/backup.js";
import { type ChangeOptions, type ChangePage, readChanges } from "./service/changes.js";
import { type Described, Directory, describedOf, type SiteFlags } from "./service/directory.js";
import type { DoctorOptions, DoctorReport } from "./service/doctor/index.js";
import { databaseIn, openEmbedded } from "./service/embedded.js";
import { type Explanation, explain } from "./service/explain.js";
import { type ExportedPage, exportPages } from "./service/export.js";
import type { IndexNow, Submission, Verdict } from "./service/indexnow.js";
import type { KeeperParts, KeepOptions } from "./service/keeper.js";
import { Keys } from "./service/keys.js";
import { Notifier, type NotifyReport, type Receipt } from "./service/notifier.js";
import { ResultHooks } from "./service/result-hooks.js";
import { type ActiveRun, checkMode, Runner, type RunOptions } from "./service/runner.js";
import { type SiteStatus, type SiteSummary, statusOf, summaryOf } from "./service/status.js";
import type { Config } from "./site/config.js";
import type { OpenSearchSettings } from "./site/fleet-settings.js";
import { parseTypedUrl } from "./site/url.js";
import type { Store } from "./store/store.js";

export type * from "./crawl/plugins/types.js";
export type { Outcome, PageChange, Progress, RunReport } from "./crawl/report.js";
export { UsageError } from "./errors.js";
export type { FacetValue, Filters, Hit, SearchResult, Suggestions } from "./search/types.js";
export type { QueryReport, ReportOptions } from "./service/analytics.js";
export { CursorTooOld, type FeedChange } from "./service/changes.js";
export type { SiteSettings } from "./site/settings.js";
export type {
  ActiveRun,
  Admin,
  Audience,
  ChangePage,
  DoctorOptions,
  DoctorReport,
  Explanation,
  ExportedPage,
  KeepOptions,
  NotifyReport,
  Receipt,
  SiteStatus,
  SiteSummary,
};

export interface OpenOptions {
  /** The data folder: `.freshdex` by default. It is created by the first run. */
  data?: string;
  /** The settings file: `freshdex.yaml` by default, if there is one. */
  config?: string;
  /** For a fleet, in place of the settings file's. */
  database?: string;
  opensearch?: string | OpenSearchSettings;
  /** The clock, in milliseconds. */
  now?: () => number;
}

export type CrawlOptions = SiteFlags & RunOptions;

/** One site, several, or by default all. */
export interface SiteChoice {
  site?: string | string[];
}

export type SearchOptions = SiteChoice & Omit<SearchRequest, "query">;

export type SuggestOptions = Pick<SearchOptions, "site" | "limit">;

const DEFAULT_CONFIG = "freshdex.yaml";

/** An open data folder. Any number of runs and searches may use it at once. */
class Freshdex {
  readonly keys: Keys;
  readonly analytics: Analytics;
  readonly #store: Store;
  readonly #backing: Backing;
  readonly #folder: string;
  readonly #directory: Directory;
  readonly #runner: Runner;
  readonly #resultHooks: ResultHooks;
  readonly #notifier: Notifier;
  #keeper: Promise<{ stop(): Promise<void> }> | undefined;
  #indexNow: Promise<IndexNow> | undefined;
  readonly #searchListeners = new Set<(durationMs: number) => void>();
  #closing: Promise<void> | undefined;
  readonly #now: () => number;
  #searcher: Promise<Searcher> | undefined;
  #admin: Promise<Admin> | undefined;

  constructor(backing: Backing, folder: string, config: Config, now: () => number) {
    const { sql } = backing.store;
    this.#backing = backing;
    this.#store = backing.store;
    this.#folder = folder;
    this.#directory = new Directory(sql, config.sites);
    this.#runner = new Runner(this.#store, now);
    this.#resultHooks = new ResultHooks(sql, now);
    this.#notifier = new Notifier(sql, this.#directory, this.#runner, now);
    this.#now = now;
    this.keys = new Keys(sql, this.#directory);
    this.analytics = new Analytics(sql, this.#directory, now);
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
    const started = performance.now();
    const { searcher, known, sites } = await this.#searching(site);
    const result = await this.#resultHooks.adjust(known, await searcher.search(sites, { ...request, query }));
    for (const listener of this.#searchListeners) listener(performance.now() - started);
    return result;
  }

  /** Whole queries that complete or mend this one: 8 by default, and at most 20. */
  async suggest(query: string, { site, ...request }: SuggestOptions = {}): Promise<Suggestions> {
    const { searcher, sites } = await this.#searching(site);
    return searcher.suggest(sites, { ...request, query });
  }

  /** Carries out the site's held removals. */
  async approve(site?: string): Promise<RunReport> {
    return this.#runner.approve(describedOf(await this.#directory.one(site)));
  }

  /** Stores a site's settings for its next run, as `crawl` would, without crawling. */
  async configure(site: string, flags: SiteFlags): Promise<void> {
    const [{ stored }, described] = [await this.#directory.one(site), await this.#directory.describe(site, flags)];
    if (stored) await this.#store.describe(stored.id, described);
  }

  /** The crawls that this instance has under way. */
  activeRuns(): ActiveRun[] {
    return this.#runner.active;
  }

  /** Stops this instance's or the fleet's crawl of the site, cleanly. False if there is none. */
  async stop(site?: string): Promise<boolean> {
    const { name, stored } = await this.#directory.one(site);
    const elsewhere = stored !== undefined && (await this.#store.askToStop(stored.id));
    return this.#runner.stop(name) || elsewhere;
  }

  /** Calls the listener with the report of every run, approval and batch of notifications. Gives its undoing. */
  onReport(listener: (report: RunReport) => void): () => void {
    this.#runner.listeners.add(listener);
    return () => this.#runner.listeners.delete(listener);
  }

  /** Calls the listener with the time that each search took. Gives its undoing. */
  onSearch(listener: (durationMs: number) => void): () => void {
    this.#searchListeners.add(listener);
    return () => this.#searchListeners.delete(listener);
  }

  /** Fetches just these URLs now, and resolves when they are searchable, with a report for each site. */
  async notify(urls: string | string[], { site }: SiteChoice = {}): Promise<NotifyReport[]> {
    const reports = await this.#notifier.notify([urls].flat(), site);
    const delay = await this.#store.searchable();
    return reports.map((report) => ({ ...report, ...unsearchable(report, delay) }));
  }

  /** Like `notify`, but resolves as soon as the URLs are queued durably, and passes over those of no site. */
  enqueue(urls: string[], { site }: SiteChoice = {}): Promise<Receipt> {
    return this.#notifier.accept(urls, site);
  }

  /** Like `enqueue`, for a stranger whose key has yet to be proved by the site. */
  async indexNow(submission: Submission): Promise<Verdict> {
    this.#indexNow ??= import("./service/indexnow.js").then(({ IndexNow }) => new IndexNow(this.#parts, this.keys));
    return (await this.#indexNow).submit(submission);
  }

  /**
   * Until the instance is closed: runs each site's schedule, retries notifications and watches held pages.
   * In a fleet the workers do that, and from here on this instance hands its runs and notifications to them.
   */
  async keepFresh(options: KeepOptions = {}): Promise<void> {
    const { fleet } = this.#backing;
    if (fleet) this.#runner.delegate = await fleet.delegate();
    else await this.#keep(async (parts) => new (await import("./service/keeper.js")).Keeper(parts, options));
  }

  /** In a fleet: makes this instance a worker, until it is closed. */
  async work(options: KeepOptions = {}): Promise<void> {
    const fleet = this.#fleet("worker");
    await this.#keep((parts) => fleet.work(parts, options));
  }

  /** In a fleet: takes in all that the data folder holds, with no recrawl. The folder stays as it is. */
  async migrate(): Promise<{ site: string; pages: number }[]> {
    const fleet = this.#fleet("migrate");
    const embedded = openEmbedded(this.#folder);
    return fleet.absorb(embedded.store, this.#parts).finally(embedded.close);
  }

  /** In a fleet: rebuilds the OpenSearch index from the database, while searches go on. */
  async reindex(): Promise<void> {
    await this.#fleet("reindex").rebuildIndex();
  }

  /** Additions, updates and removals in order, a page of them at a time. */
  async changes({ site, ...options }: SiteChoice & ChangeOptions = {}): Promise<ChangePage> {
    return readChanges(this.#store.sql, await this.#directory.some(site), site === undefined, options);
  }

  /** Why a URL is, or is not, in the index. */
  async explain(url: string, { site }: SiteChoice = {}): Promise<Explanation> {
    return explain(this.#store.sql, await this.#directory.some(site), parseTypedUrl(url, "URL"));
  }

  /** Samples a site, by name or any URL, and says what makes its recrawls costly or stale. Throws if it finds no page. */
  async doctor(target: string, options: DoctorOptions = {}): Promise<DoctorReport> {
    return (await import("./service/doctor/index.js")).doctor(target, options, await this.#directory.all());
  }

  /** What `/admin` shows and does: overviews, reports, the inspector, and changes that are safe to ask for from afar. */
  admin(): Promise<Admin> {
    this.#admin ??= import("./service/admin/index.js").then(({ Admin }) => new Admin(this.#parts, this.analytics));
    return this.#admin;
  }

  async sites(): Promise<SiteSummary[]> {
    return Promise.all((await this.#directory.all()).map((site) => summaryOf(this.#store, site)));
  }

  /** Who may search each site over HTTP. Cheap enough to ask for every request. */
  async audiences(): Promise<Audience[]> {
    return (await this.#directory.all()).map(audienceOf);
  }

  /** Stored sites that the settings file no longer lists. They are searched only by name. */
  async orphans(): Promise<SiteSummary[]> {
    return Promise.all((await this.#directory.orphans()).map((site) => summaryOf(this.#store, site)));
  }

  async status({ site }: SiteChoice = {}): Promise<SiteStatus[]> {
    return Promise.all((await this.#directory.some(site)).map((known) => statusOf(this.#store, known, this.#now())));
  }

  /** Every searchable page, in URL order for each site. */
  async *export({ site }: SiteChoice = {}): AsyncGenerator<ExportedPage> {
    yield* exportPages(this.#store.sql, await this.#directory.some(site));
  }

  /** Erases all that is stored of a site. */
  async delete(site: string): Promise<void> {
    const { name, stored } = await this.#directory.one(site);
    const holder = stored && (await this.#store.delete(stored.id, this.#now()));
    if (holder) throw new Error(`${name} is busy with ${holder}. Stop that run first.`);
  }

  /** Writes all that is stored, as of one moment, to a new file. Runs and searches go on meanwhile. */
  async backup(file: string, options: BackupOptions = {}): Promise<Backup> {
    return (await import("./service/backup.js")).backUp(this.#databaseFile("backup"), file, options);
  }

  /** Fills an empty data folder from a backup. */
  async restore(file: string, options: Pick<BackupOptions, "signal"> = {}): Promise<void> {
    await (await import("./service/backup.js")).restore(file, this.#databaseFile("restore"), options.signal);
  }

  /** Stops any runs cleanly, and waits for them. */
  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    await Promise.all([
      this.#keeper?.then((keeper) => keeper.stop(), messageOf),
      this.#indexNow?.then((indexNow) => indexNow.close(), messageOf),
      this.#notifier.close(),
      this.#runner.close(),
    ]);
    await this.#resultHooks.close();
    await this.analytics.close();
    await this.#backing.close();
  }

  get #parts(): KeeperParts {
    return {
      store: this.#store,
      directory: this.#directory,
      runner: this.#runner,
      notifier: this.#notifier,
      now: this.#now,
    };
  }

  async #keep(start: (parts: KeeperParts) => Promise<{ stop(): Promise<void> }>): Promise<void> {
    if (!this.#closing) this.#keeper ??= this.#runner.standBy().then(() => start(this.#parts));
    await this.#keeper;
  }

  #databaseFile(command: string): string {
    if (!this.#backing.fleet) return databaseIn(this.#folder);
    throw new UsageError(`${command}: a fleet keeps all in PostgreSQL. Use pg_dump and pg_restore, then reindex.`);
  }

  #fleet(command: string): Fleet {
    if (this.#backing.fleet) return this.#backing.fleet;
    throw new UsageError(`${command}: this is for a fleet. Set database and opensearch in the settings file.`);
  }

  async #searching(site: SiteChoice["site"]) {
    this.#searcher ??= import("./search/search.js").then(
      ({ Searcher }) => new Searcher(this.#store.sql, this.#backing.engine),
    );
    const known = await this.#directory.some(site);
    const sites = known.flatMap(({ stored, described }) => searchSiteOf(stored, described?.settings));
    return { searcher: await this.#searcher, known, sites };
  }

  #describe(target: string | undefined, options: CrawlOptions): Promise<Described> {
    const { mode, force, dryRun, signal, onProgress, ...flags } = options;
    checkMode(mode);
    return this.#directory.describe(target, flags);
  }
}

export type { Freshdex };

export async function open(options: OpenOptions = {}): Promise<Freshdex> {
  const { data = ".freshdex", database, opensearch, now = Date.now } = options;
  const file = options.config ?? (existsSync(DEFAULT_CONFIG) ? DEFAULT_CONFIG : undefined);
  const config: Config = file === undefined ? { sites: [] } : await (await import("./site/config.js")).loadConfig(file);
  const given =
    (database || opensearch) &&
    (await import("./site/fleet-settings.js")).parseFleetSettings(database, opensearch, ".", "");
  const fleet = given || config.fleet;
  return new Freshdex(
    fleet ? await (await import("./fleet/open.js")).openFleet(fleet) : openEmbedded(data),
    data,
    config,
    now,
  );
}
